//! `repo://PATH#L3-L9`: a file of the project, or some of its lines.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use okf_text::paths;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::Root;

const SCHEME: &str = "repo://";
/// What JavaScript's `encodeURIComponent` encodes, as OpenWiki does, less the slash between segments.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// The first and the last of some lines, counted from 1.
pub type Lines = (usize, usize);

/// The lines of a file that is cited whole.
pub const ALL_LINES: Lines = (1, usize::MAX);

/// Whether two runs of lines have one in common.
pub fn overlap(a: Lines, b: Lines) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}

/// Lines as a citation spells them: `3`, or `3-5`.
pub fn spell_lines((from, to): Lines) -> String {
    if from == to {
        from.to_string()
    } else {
        format!("{from}-{to}")
    }
}

/// Reads `3`, `3-9`, `L3` or `L3-L9`.
pub fn parse_lines(text: &str) -> Option<Lines> {
    let (from, to) = text.split_once(['-', '–']).unwrap_or((text, text));
    let number = |text: &str| text.trim().trim_start_matches('L').parse::<u32>().ok();
    Some((number(from)? as usize, number(to)? as usize))
}

/// What a claim cites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Resource {
    /// The address of the file, as the `sources` of a page list it.
    pub file: String,
    /// None for the whole file.
    pub lines: Option<Lines>,
}

impl Resource {
    /// Any text is a resource, so that another tool's can be kept. Only [`Resource::path`] asks whether it is ours.
    pub fn parse(text: &str) -> Resource {
        let ranged = text.split_once('#').and_then(|(file, lines)| {
            let lines = parse_lines(lines).filter(|(from, to)| (1..=*to).contains(from))?;
            Some((file, Some(lines)))
        });
        let (file, lines) = ranged.unwrap_or((text, None));
        let file = file.to_owned();
        Resource { file, lines }
    }

    /// A whole file, by its path from the project.
    pub fn in_project(path: &str) -> Resource {
        let file = format!("{SCHEME}{}", utf8_percent_encode(path, ENCODED));
        Resource { file, lines: None }
    }

    /// A file, by its absolute path.
    pub fn of(root: &Root, path: &Path, lines: Option<Lines>) -> Result<Resource> {
        let inner = root.project_file_of(path).with_context(|| {
            let shown = root.show_path(path);
            format!("{shown}: not within the project (see --project)")
        })?;
        let file = Resource::in_project(&inner).file;
        Ok(Resource { file, lines })
    }

    /// The path of the file from the project, or else its address.
    pub fn name(&self) -> String {
        paths::decode(self.file.trim_start_matches(SCHEME)).into_owned()
    }

    /// The absolute path of the file.
    pub fn path(&self, root: &Root) -> Result<PathBuf> {
        ensure!(self.file.starts_with(SCHEME), "not a repo:// resource");
        ensure!(!self.file.contains('#'), "not a range of lines");
        let path = self.name();
        ensure!(
            !path.starts_with('/') && !path.split('/').any(|part| part == ".."),
            "it leaves the project"
        );
        Ok(root.project.join(paths::join("", &path)))
    }
}

impl std::fmt::Display for Resource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.file)?;
        match self.lines {
            Some((from, to)) => write!(formatter, "#L{from}-L{to}"),
            None => Ok(()),
        }
    }
}

impl From<String> for Resource {
    fn from(text: String) -> Resource {
        Resource::parse(&text)
    }
}

impl From<Resource> for String {
    fn from(resource: Resource) -> String {
        resource.to_string()
    }
}
