//! What the citations of a reply name.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use okf_evidence::{Checker, Lines};
use okf_ingest::catalogue::Catalogue;
use okf_ingest::reference::Recorded;
use okf_ingest::source::places::Use;
use okf_ingest::source::{self, Found};
use okf_outline::Repository;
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
    /// The outlines of cited files that are not among the wiki's code.
    outlines: std::collections::BTreeMap<String, Repository>,
}

/// One thing that a mark cites.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: &'a str,
    pub lines: Option<Lines>,
    pub symbol: Option<&'a str>,
}

impl std::fmt::Display for Named<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.symbol {
            Some(symbol) => write!(formatter, "{}#{symbol}", self.name),
            None => formatter.write_str(&crate::inline::spell(self.name.to_owned(), self.lines)),
        }
    }
}

/// What is cited in `a.md:1-5, 12, b.md#L3, c.py#main, #Pot.pour`. None for a label that is an inline footnote, or `inferred`.
pub fn split_label(label: &str) -> Option<Vec<Named<'_>>> {
    let parse_lines = okf_evidence::resource::parse_lines;
    let mut named: Vec<Named> = Vec::new();
    for part in label
        .split([',', ';'])
        .map(|part| part.trim().trim_start_matches('~').trim_matches('`'))
    {
        let before = named.last().map(|it| it.name);
        let at = |name, lines| Named {
            name,
            lines,
            symbol: None,
        };
        let of = |name, symbol| Named {
            name,
            lines: None,
            symbol: Some(symbol),
        };
        let more_lines = before
            .zip(parse_lines(part.trim_start_matches('#')))
            .map(|(name, lines)| at(name, Some(lines)));
        let ranged = || {
            part.rsplit_once([':', '#'])
                .and_then(|(name, lines)| Some(at(name.trim(), Some(parse_lines(lines)?))))
        };
        let symbol = || {
            let (name, symbol) = part
                .split_once('#')
                .or(part.split_once(':'))
                .filter(|_| !part.contains("://"))?;
            let name = if name.is_empty() { before? } else { name };
            okf_outline::kinds::is_code(name).then(|| of(name, symbol.trim_start_matches(':')))
        };
        let is_file = paths::extension(part).is_some_and(|it| !it.is_empty() && !it.contains(' '))
            && !part.contains("://");
        let more_symbols = || {
            named
                .last()
                .filter(|it| it.symbol.is_some() && !part.contains(' '))
                .map(|it| of(it.name, part))
        };
        let found = more_lines
            .or_else(ranged)
            .or_else(symbol)
            .or(is_file.then(|| at(part, None)))
            .or_else(more_symbols)?;
        named.push(found);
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
            checker: Checker::of_copies(),
            opened: Vec::new(),
            all,
            taken: wiki.catalogue.blank(),
            outlines: Default::default(),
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

    /// The whole name and the lines of a symbol in an opened file.
    pub fn find_symbol(&mut self, at: usize, symbol: &str) -> Result<(String, Lines)> {
        let (root, repository) = (self.wiki.root(), self.wiki.repository());
        let file = source::file_of(root, &self.opened[at].path);
        if repository.file(&file).is_none() && !self.outlines.contains_key(&file) {
            self.outlines
                .insert(file.clone(), Repository::read(&root.project, &[&file])?);
        }
        let outline = self.outlines.get(&file).unwrap_or(repository).file(&file);
        match outline
            .context("it is generated or cannot be parsed, so cite its lines")?
            .find(symbol)
        {
            Ok((found, lines)) => Ok((found.name.clone(), lines)),
            Err(error) => {
                let elsewhere: Vec<String> = repository
                    .defining(symbol)
                    .filter(|it| it.0.path != file)
                    .take(3)
                    .map(|(other, it)| format!("{}#{}", other.path, it.name))
                    .collect();
                ensure!(
                    elsewhere.is_empty(),
                    "{error}; there is {}",
                    elsewhere.join(", ")
                );
                Err(error)
            }
        }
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
        let code: Vec<&Found> = self
            .wiki
            .found(Use::Code)
            .filter(|it| !path.is_file() && it.file.ends_with(&format!("/{name}")))
            .collect();
        ensure!(
            code.len() < 2,
            "several files have this name; give its path"
        );
        let path = if let Some(only) = code.first() {
            only.path(root)
        } else if path.is_file() || paths::leaves(name) {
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
