//! `repo://PATH#L3-L9`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, sidecar};
use okf_text::paths;

/// The first and the last of some lines, counted from 1.
pub type Lines = (usize, usize);

/// Reads `3`, `3-9`, `L3` or `L3-L9`.
pub fn parse_lines(text: &str) -> Option<Lines> {
    let (from, to) = text.split_once(['-', '–']).unwrap_or((text, text));
    let number = |text: &str| {
        text.trim()
            .trim_start_matches('L')
            .parse::<u32>()
            .ok()
            .map(|it| it as usize)
    };
    number(from).zip(number(to))
}

/// The absolute path and the lines that a resource names.
pub fn parse(root: &Root, resource: &str) -> Result<(PathBuf, Option<Lines>)> {
    let rest = resource
        .strip_prefix("repo://")
        .context("not a repo:// resource")?;
    let (path, lines) = match rest.split_once('#') {
        Some((path, lines)) => (
            path,
            Some(
                parse_lines(lines)
                    .filter(|(from, to)| (1..=*to).contains(from))
                    .context("not a range of lines")?,
            ),
        ),
        None => (rest, None),
    };
    let path = paths::decode(path);
    ensure!(
        !path.starts_with('/') && !path.split('/').any(|part| part == ".."),
        "it leaves the project"
    );
    Ok((root.project.join(paths::join("", &path)), lines))
}

/// The resource for an absolute path.
pub fn spell(root: &Root, path: &std::path::Path, lines: Option<Lines>) -> Result<String> {
    let inner = root.project_file_of(path).with_context(|| {
        format!(
            "{}: not within the project (see --project)",
            root.show_path(path)
        )
    })?;
    Ok(sidecar::resource_of(&inner)
        + &lines.map_or(String::new(), |(from, to)| format!("#L{from}-L{to}")))
}
