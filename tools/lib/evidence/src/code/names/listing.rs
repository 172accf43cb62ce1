//! Finding what the names of a page mean, when it is written.

use okf_bundle::{Page, Root, ledger};
use okf_outline::{File, Repository, Symbol};
use okf_text::{identifiers, paths};

use super::{LineCounts, Listed, entries, given_by, holding};
use crate::{Checker, Source};

/// What the names of a page may mean.
pub struct Project<'a> {
    pub root: &'a Root,
    pub checker: &'a Checker,
    pub repository: &'a Repository,
    /// The files that every clone has.
    pub files: &'a [String],
}

impl Project<'_> {
    /// What the ledger of a page is to list, given what it did. A name that is gone stays so while the page gives it.
    pub fn names_in(&self, page: &Page, cited: &[String], old: &Listed) -> Listed {
        let mut listed = Listed::new();
        let mut add = |name: &str, file: &str, witnesses: String| {
            listed
                .entry(format!("{} {file}", ledger::key(name)))
                .or_insert(witnesses);
        };
        let mut gone = Vec::new();
        for statement in holding(page) {
            let names = given_by(page, &statement);
            let paths = Vec::from_iter(names.iter().map(|name| self.path_for(name)));
            let named = Vec::from_iter(paths.iter().flatten().cloned());
            for (name, path) in names.iter().zip(&paths) {
                match path {
                    Some(path) => add(name, path, String::new()),
                    None => match self.symbol_for(name, &named, cited) {
                        Some((file, symbol)) => add(name, &file.path, self.witnesses(file, symbol)),
                        None => gone.push(name.clone()),
                    },
                }
            }
        }
        // That it is defined elsewhere does not mend a statement which still names its old file.
        gone.extend(
            self.checker
                .names_gone(self.root, old, page)
                .into_iter()
                .map(|it| it.name),
        );
        for name in &gone {
            entries(old, name)
                .into_iter()
                .for_each(|(file, it)| add(name, file, it.to_owned()));
        }
        listed
    }

    /// The file or folder with this path, or the one file that ends so. A plain word is none, though a folder is called so.
    fn path_for(&self, name: &str) -> Option<String> {
        let is_whole =
            |file: &String| file == name || (name.contains('/') && paths::is_within(file, name));
        if self.files.iter().any(is_whole) {
            return Some(name.to_owned());
        }
        let ending = name.contains(['.', '/']).then(|| format!("/{name}"))?;
        let mut fitting = self.files.iter().filter(|it| it.ends_with(&ending));
        fitting.next().filter(|_| fitting.next().is_none()).cloned()
    }

    /// It is looked for in the files that its statement has `named`, then in those that are `cited`, then anywhere. A
    /// plain word may as well be an argument or a value, and is taken for a symbol only near at hand.
    fn symbol_for(
        &self,
        name: &str,
        named: &[String],
        cited: &[String],
    ) -> Option<(&File, &Symbol)> {
        let is_plain =
            !identifiers::is_code(name) && !name.contains(|c: char| c == '.' || c.is_uppercase());
        let files = |paths: &[String]| {
            Vec::from_iter(paths.iter().filter_map(|it| self.repository.file(it)))
        };
        let near = files(named).into_iter().chain(files(cited));
        let anywhere = self
            .repository
            .files
            .iter()
            .filter(|it| !is_plain && (!it.is_test() || name.starts_with("test")));
        let mut found = near
            .chain(anywhere)
            .filter_map(|it| Some((it, it.meant_by(name)?)));
        found.find(|(_, symbol)| !is_plain || !symbol.is_minor())
    }

    /// The lines that define a symbol and those around it.
    fn witnesses(&self, file: &File, symbol: &Symbol) -> String {
        let source = self
            .checker
            .source(self.root, &self.root.project.join(&file.path));
        let source = source.unwrap_or_else(|_| Source::new(Vec::new()).into());
        let counts = LineCounts::of(&source);
        let is_around = |it: &&Symbol| {
            symbol
                .name
                .strip_prefix(&it.name)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        let witness = |it: &Symbol| {
            let own = it.split_name().1;
            let mut lines = (it.lines.0..=it.lines.1).filter_map(|at| source.line(at));
            let line = lines.find(|line| identifiers::has_name(line, own));
            // With no such line, it is one that never stands.
            line.map_or("-".to_owned(), |it| counts.witness(&it))
        };
        Vec::from_iter(
            file.symbols
                .iter()
                .filter(is_around)
                .chain([symbol])
                .map(witness),
        )
        .join(" ")
    }
}
