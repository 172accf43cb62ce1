//! The files that the citations of a reply name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Citation, Lines, Resource};
use okf_evidence::Checker;
use okf_ingest::catalogue::NewFiles;
use okf_ingest::recorded::Recorded;
use okf_ingest::source::places::Use;
use okf_ingest::source::{self, Found};
use okf_outline::Repository;
use okf_text::{paths, text};

use crate::reply::Cite;
use crate::wiki::{self, Wiki};

/// The files that one reply cites, each read once.
pub struct Sources<'a> {
    wiki: &'a Wiki,
    pub checker: Checker,
    /// Those of the wiki's sources that have been opened, in that order.
    pub opened: Vec<Recorded>,
    /// All of the wiki's sources, those of the task first.
    all: Vec<Found>,
    /// The file that claims are pinned to, for each name that has been looked up.
    named: BTreeMap<String, PathBuf>,
    new_pages: NewFiles,
    /// The outlines of cited files that are not among the wiki's code.
    outlines: BTreeMap<String, Repository>,
}

impl<'a> Sources<'a> {
    pub fn new(wiki: &'a Wiki, of_task: impl Iterator<Item = Found>) -> Sources<'a> {
        let mut all: Vec<Found> = of_task.collect();
        let others = wiki
            .sources()
            .into_iter()
            .filter(|it| all.iter().all(|own| own.file != it.file));
        all.extend(Vec::from_iter(others));
        Sources {
            wiki,
            checker: Checker::of_copies(),
            opened: Vec::new(),
            all,
            named: BTreeMap::new(),
            new_pages: wiki.catalogue.new_files(),
            outlines: BTreeMap::new(),
        }
    }

    /// The pages of the sources that have been opened. They may not be written yet.
    pub fn pages(&self) -> impl Iterator<Item = &String> {
        self.opened.iter().map(|it| &it.page)
    }

    /// Reads one of the wiki's sources, unless that has been done.
    pub fn open_source(&mut self, found: &Found) -> Result<&Recorded> {
        let at = self
            .opened
            .iter()
            .position(|it| it.document.found.file == found.file);
        let at = at.unwrap_or(self.opened.len());
        if at == self.opened.len() {
            self.opened.push(
                self.wiki
                    .open_source(found, &mut self.new_pages, &self.checker)?,
            );
        }
        Ok(&self.opened[at])
    }

    /// The file that claims are pinned to, for the name in a citation.
    pub fn open(&mut self, name: &str) -> Result<PathBuf> {
        if let Some(path) = self.named.get(name) {
            return Ok(path.clone());
        }
        let root = self.wiki.root();
        let path = match self.source_named(name)?.cloned() {
            Some(found) => self.open_source(&found)?.resource.path(root)?,
            None => self.other_file(name)?,
        };
        self.checker.source(root, &path)?;
        self.named.insert(name.to_owned(), path.clone());
        Ok(path)
    }

    /// By its path, by the end of that, or by its title or its name less the extension.
    fn source_named(&self, name: &str) -> Result<Option<&Found>> {
        let key = name.rsplit_once('@').map(|(_, key)| key);
        let is_exact = |it: &&Found| {
            it.location() == name
                || it.file == name
                || key.is_some_and(|key| key == wiki::short_key(&it.file))
        };
        let exact = self.all.iter().find(is_exact);
        if exact.is_some() || source::path_of(self.wiki.root(), name).is_file() {
            return Ok(exact);
        }
        let (ending, title) = (format!("/{name}"), text::name_key(name));
        let has_title = |it: &Found| {
            let stem = paths::name(it.location())
                .rsplit_once('.')
                .unwrap_or_default()
                .0;
            let known = self
                .wiki
                .catalogue
                .references
                .get(&it.file)
                .map(|it| it.title.trim_start_matches("Source: "));
            [stem]
                .into_iter()
                .chain(known)
                .any(|it| !it.is_empty() && text::name_key(it) == title)
        };
        let tests: [&dyn Fn(&Found) -> bool; 3] = [
            &|it| it.file.strip_prefix("sources/") == Some(name),
            &|it| it.location().ends_with(&ending),
            &|it| paths::extension(name).is_none() && has_title(it),
        ];
        let mut fitting = tests
            .iter()
            .map(|fits| Vec::from_iter(self.all.iter().filter(|it| fits(it))));
        let fitting = fitting.find(|all| !all.is_empty()).unwrap_or_default();
        ensure!(
            fitting.len() < 2,
            "several sources have this name; give its path"
        );
        Ok(fitting.first().copied())
    }

    /// Any file of the project, code by the end of its path, or a page.
    fn other_file(&self, name: &str) -> Result<PathBuf> {
        let (root, ending) = (self.wiki.root(), format!("/{name}"));
        let path = source::path_of(root, name);
        if path.is_file() || paths::leaves(name) {
            return Ok(path);
        }
        let code: Vec<&Found> = self
            .wiki
            .found(Use::Code)
            .filter(|it| it.file.ends_with(&ending))
            .collect();
        ensure!(
            code.len() < 2,
            "several files have this name; give its path"
        );
        Ok(code.first().map_or_else(
            || root.path(name.trim_start_matches('/')),
            |only| only.path(root),
        ))
    }

    /// Pins what a citation names, as it is now.
    pub fn pin(&mut self, cite: &Cite) -> Result<Citation> {
        let (root, path) = (self.wiki.root(), self.open(&cite.name)?);
        let symbol = cite
            .symbol
            .as_ref()
            .map(|it| self.find_symbol(&source::file_of(root, &path), it));
        let (symbol, lines) = symbol.transpose()?.unzip();
        let mut citation = self.checker.pin(root, &path, lines.or(cite.lines))?;
        citation.symbol = symbol;
        Ok(
            match self
                .opened
                .iter()
                .find(|it| it.resource.file == citation.resource.file)
            {
                Some(source) => source.placed(citation),
                None => citation,
            },
        )
    }

    /// The whole name and the lines of a symbol in a file of the project.
    fn find_symbol(&mut self, file: &str, symbol: &str) -> Result<(String, Lines)> {
        let (root, repository) = (self.wiki.root(), self.wiki.repository());
        if repository.file(file).is_none() && !self.outlines.contains_key(file) {
            self.outlines
                .insert(file.to_owned(), Repository::read(&root.project, &[file])?);
        }
        let outline = self.outlines.get(file).unwrap_or(repository).file(file);
        let found = outline
            .context("it is generated or cannot be parsed, so cite its lines")?
            .find(symbol);
        found
            .map(|(found, lines)| (found.name.clone(), lines))
            .or_else(|error| {
                let others = repository
                    .defining(symbol)
                    .filter(|(other, _)| other.path != file)
                    .take(3);
                let others: Vec<String> = others
                    .map(|(other, it)| format!("{}#{}", other.path, it.name))
                    .collect();
                ensure!(others.is_empty(), "{error}; there is {}", others.join(", "));
                Err(error)
            })
    }

    /// What a footnote calls a cited file, and the page that it leads to: that of a source, or a cited page itself.
    pub fn title_and_page(&self, resource: &Resource) -> (String, Option<String>) {
        let root = self.wiki.root();
        if let Some(source) = self
            .opened
            .iter()
            .find(|it| it.resource.file == resource.file)
        {
            return (source.document.title.clone(), Some(source.page.clone()));
        }
        match self.wiki.catalogue.source_of(resource) {
            Some((_, known)) => (
                known.title.trim_start_matches("Source: ").to_owned(),
                Some(known.page.clone()),
            ),
            None => (
                resource.name(),
                resource
                    .path(root)
                    .ok()
                    .and_then(|it| root.file_of(&it))
                    .filter(|it| paths::is_concept(it)),
            ),
        }
    }
}
