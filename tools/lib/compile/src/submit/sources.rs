//! What the citations of a reply name.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use okf_evidence::{Checker, Lines};
use okf_ingest::catalogue::Catalogue;
use okf_ingest::reference::Recorded;
use okf_ingest::source::{self, Found};
use okf_text::paths;

use crate::wiki::{self, Wiki};

/// A file that a reply may cite.
pub struct Cited {
    /// The file that claims are pinned to.
    pub path: PathBuf,
    pub resource: String,
    pub title: String,
    /// The page that a footnote leads to: that of a source, or a cited page itself.
    pub page: Option<String>,
    /// Only for one of the wiki's sources, and not for any other file of the project.
    pub recorded: Option<Recorded>,
}

/// The files that one reply cites, each read once.
pub struct Sources<'a> {
    wiki: &'a Wiki,
    pub checker: Checker,
    pub opened: Vec<Cited>,
    all: Vec<Found>,
    taken: Catalogue,
}

/// The names and lines in `a.md:1-5, 12, b.md#L3`. None for a label that is an inline footnote, or `inferred`.
pub fn split_label(label: &str) -> Option<Vec<(&str, Option<Lines>)>> {
    let parse_lines = okf_evidence::resource::parse_lines;
    let mut named: Vec<(&str, Option<Lines>)> = Vec::new();
    for part in label
        .split([',', ';'])
        .map(|part| part.trim().trim_start_matches('~').trim_matches('`'))
    {
        let ranged = part
            .rsplit_once([':', '#'])
            .and_then(|(name, lines)| Some((name.trim(), Some(parse_lines(lines)?))));
        let is_file = || {
            paths::extension(part).is_some_and(|it| !it.is_empty() && !it.contains(' '))
                && !part.contains("://")
        };
        named.push(match (parse_lines(part), named.last()) {
            (Some(lines), Some((name, _))) => (name, Some(lines)),
            _ => ranged.or_else(|| is_file().then_some((part, None)))?,
        });
    }
    Some(named)
}

impl<'a> Sources<'a> {
    pub fn new(wiki: &'a Wiki, of_task: impl Iterator<Item = Found>) -> Sources<'a> {
        let mut all: Vec<Found> = of_task.collect();
        let others: Vec<Found> = wiki
            .sources()
            .into_iter()
            .filter(|it| !all.iter().any(|own| own.file == it.file))
            .collect();
        all.extend(others);
        Sources {
            wiki,
            checker: Checker::default(),
            opened: Vec::new(),
            all,
            taken: wiki.catalogue.blank(),
        }
    }

    /// The pages of the wiki's sources that have been opened. They may not be written yet.
    pub fn pages(&self) -> impl Iterator<Item = &String> {
        self.opened
            .iter()
            .filter_map(|it| Some(&it.recorded.as_ref()?.page))
    }

    /// The place of a source among those opened.
    pub fn open_source(&mut self, found: &Found) -> Result<usize> {
        let is_it = |it: &Cited| {
            it.recorded
                .as_ref()
                .is_some_and(|it| it.document.found.file == found.file)
        };
        if let Some(at) = self.opened.iter().position(is_it) {
            return Ok(at);
        }
        let recorded = self.wiki.open_source(found, &mut self.taken)?;
        self.opened.push(Cited {
            path: wiki::assume(&self.checker, self.wiki.root(), &recorded)?,
            resource: recorded.resource.clone(),
            title: recorded.document.title.clone(),
            page: Some(recorded.page.clone()),
            recorded: Some(recorded),
        });
        Ok(self.opened.len() - 1)
    }

    /// The place among those opened of the file that a citation names.
    pub fn open(&mut self, name: &str) -> Result<usize> {
        let root = self.wiki.root();
        let path = source::path_of(root, name);
        let key = name.rsplit_once('@').map(|(_, key)| key);
        let is_named = |it: &&Found| {
            it.location() == name
                || it.file == name
                || key.is_some_and(|key| key == wiki::short_key(&it.file))
        };
        let exact = self.all.iter().find(is_named).or_else(|| {
            self.all
                .iter()
                .find(|it| it.file.strip_prefix("sources/") == Some(name) && !path.is_file())
        });
        let by_ending: Vec<&Found> = self
            .all
            .iter()
            .filter(|it| !path.is_file() && it.location().ends_with(&format!("/{name}")))
            .collect();
        ensure!(
            exact.is_some() || by_ending.len() < 2,
            "several sources have this name; give its path"
        );
        if let Some(found) = exact.or(by_ending.first().copied()).cloned() {
            return self.open_source(&found);
        }
        let path = if path.is_file() || paths::leaves(name) {
            path
        } else {
            root.path(name.trim_start_matches('/'))
        };
        if let Some(at) = self.opened.iter().position(|it| it.path == path) {
            return Ok(at);
        }
        self.checker.source(root, &path)?;
        let resource = okf_evidence::resource::spell(root, &path, None)?;
        let recorded = self
            .wiki
            .catalogue
            .references
            .values()
            .find(|it| it.resource.as_ref() == Some(&resource));
        let page = recorded
            .map(|it| it.page.clone())
            .or(root.file_of(&path).filter(|file| paths::is_concept(file)));
        let title = recorded.map_or_else(|| source::file_of(root, &path), |it| it.title.clone());
        self.opened.push(Cited {
            path,
            resource,
            title,
            page,
            recorded: None,
        });
        Ok(self.opened.len() - 1)
    }
}
