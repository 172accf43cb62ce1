//! The paths and symbols that a page names in code marks.
//!
//! Its ledger lists those that were there when they were written, each under the hash of the name and the file that it
//! meant. A symbol has its witnesses too.

mod listing;
mod witness;

use std::collections::BTreeMap;
use std::path::Path;

use okf_bundle::{Ledger, Page, Root, Statement, files, ledger};
use okf_outline::File;
use okf_text::markdown::{self, escape};
use okf_text::{identifiers, paths};

use crate::Checker;
pub use listing::Project;
pub(super) use witness::LineCounts;

/// What a ledger has under `names`.
type Listed = BTreeMap<String, String>;

/// A name that a statement gives, and that means nothing any more.
#[derive(Clone)]
pub struct Gone {
    pub statement: String,
    /// Where the statement starts in its page.
    pub start: usize,
    pub name: String,
    /// The file or folder that it meant, from the project.
    pub file: String,
    /// What has become of it, as in "`total` is no longer in `cart.py`".
    pub why: String,
}

/// What a statement has in code marks that could be a path or a symbol. `a.py#f`, `a.py::f` and `a.py:3` are taken apart.
fn given_by(page: &Page, statement: &Statement) -> Vec<String> {
    let mut names = Vec::new();
    for span in markdown::code_spans(&page.text[statement.span.clone()]) {
        let bare = span
            .split(['(', '[', '<'])
            .next()
            .unwrap_or_default()
            .trim();
        let has_path = |(path, _): &(&str, &str)| paths::extension(path).is_some();
        let (first, second) = bare
            .split_once(['#', ':'])
            .filter(has_path)
            .unwrap_or((bare, ""));
        for name in [first, second.trim_start_matches(':')] {
            let name = name
                .trim_start_matches('@')
                .trim_start_matches("./")
                .trim_end_matches(['/', '!']);
            let is_one = name.contains(char::is_alphabetic) && !name.contains(char::is_whitespace);
            names.extend(is_one.then(|| name.replace("::", ".")));
        }
    }
    names
}

/// The files that a name is listed for, each with its witnesses. A path has none.
fn entries<'a>(listed: &'a Listed, name: &str) -> Vec<(&'a str, &'a str)> {
    let start = ledger::key(name) + " ";
    let own = listed.range(start.clone()..);
    own.map_while(|(key, it)| Some((key.strip_prefix(&start)?, it.as_str())))
        .collect()
}

/// The statements of a page that claim to hold.
fn holding(page: &Page) -> Vec<Statement<'_>> {
    let (mut all, history) = (page.statements(), page.history());
    all.retain(|it| !history.contains(&it.span.start));
    all
}

/// What each statement of a page names: its start, a file from the project, and perhaps a symbol of that.
pub fn given(ledger: &Ledger, page: &Page) -> Vec<(usize, String, Option<String>)> {
    let mut all = Vec::new();
    for (statement, names) in with_entries(&ledger.names, page) {
        for (name, files) in names {
            let place = |(file, witnesses): &(&str, &str)| {
                (
                    statement.span.start,
                    (*file).to_owned(),
                    (!witnesses.is_empty()).then(|| name.clone()),
                )
            };
            all.extend(files.files.iter().map(place));
        }
    }
    all
}

/// The files that a name may mean in one statement, each with its witnesses.
struct Meanings<'a> {
    files: Vec<(&'a str, &'a str)>,
    /// Whether the statement names those files too.
    is_tied: bool,
}

/// The statements of a page, each with the names that it gives and what they meant.
fn with_entries<'a, 'p>(
    listed: &'a Listed,
    page: &'p Page,
) -> Vec<(Statement<'p>, Vec<(String, Meanings<'a>)>)> {
    let of_statement = |statement: Statement<'p>| {
        let names = given_by(page, &statement);
        let all = names.iter().flat_map(|name| entries(listed, name));
        let named = Vec::from_iter(all.filter(|it| it.1.is_empty()).map(|it| it.0));
        let meanings = |name: String| {
            let mut files = entries(listed, &name);
            let is_tied = files.iter().any(|it| named.contains(&it.0));
            files.retain(|it| !is_tied || named.contains(&it.0));
            (name, Meanings { files, is_tied })
        };
        (statement, names.into_iter().map(meanings).collect())
    };
    let statements = (!listed.is_empty()).then(|| holding(page));
    statements.into_iter().flatten().map(of_statement).collect()
}

impl Checker {
    /// The names of a page that are gone, of those that its ledger has `listed`.
    pub fn names_gone(&self, root: &Root, listed: &Listed, page: &Page) -> Vec<Gone> {
        let mut gone = Vec::new();
        for (statement, names) in with_entries(listed, page) {
            for (name, meanings) in &names {
                let lost = self.why_gone(root, name, meanings);
                gone.extend(lost.map(|(file, why)| Gone {
                    statement: statement.text.clone(),
                    start: statement.span.start,
                    name: name.clone(),
                    file: file.to_owned(),
                    why: format!("{} {why}", escape::code(name)),
                }));
            }
        }
        gone
    }

    /// The file that a name meant, and what has become of it. A symbol may move, unless it is tied to its file.
    fn why_gone<'a>(
        &self,
        root: &Root,
        name: &str,
        meanings: &Meanings<'a>,
    ) -> Option<(&'a str, String)> {
        let own = &meanings.files;
        let &(file, witnesses) = own.first()?;
        if own
            .iter()
            .any(|(file, it)| self.stands(root, name, file, it))
        {
            return None;
        }
        if witnesses.is_empty() {
            let new = self
                .history(root)
                .and_then(|it| it.renamed(&root.project.join(file)));
            return match new.and_then(|it| root.project_file_of(&it)) {
                Some(new) if Path::new(&new).ends_with(name) => None,
                Some(new) => Some((file, format!("is {} now", escape::code(&new)))),
                None => Some((file, "is gone".to_owned())),
            };
        }
        let (repository, was) = (self.readings.repository(root), escape::code(file));
        let mut files = repository.files.iter();
        let is_heir = |it: &&File| {
            it.meant_by(name).is_some_and(|own| {
                !own.is_minor() || name.contains('.') || identifiers::is_code(name)
            })
        };
        match files.find(|it| it.is_test() == okf_outline::kinds::is_test(file) && is_heir(it)) {
            Some(_) if !meanings.is_tied => None,
            Some(other) => Some((
                file,
                format!(
                    "is no longer in {was}, and one of that name is in {}",
                    escape::code(&other.path)
                ),
            )),
            None => Some((file, format!("is no longer defined in {was}"))),
        }
    }

    fn stands(&self, root: &Root, name: &str, file: &str, witnesses: &str) -> bool {
        // A ledger may come from a stranger, and must not ask what lies outside the project.
        let path = root.project.join(file);
        if paths::leaves(file) || file.starts_with('/') {
            return true;
        }
        if files::is_missing(&path) || witnesses.is_empty() {
            return !files::is_missing(&path) || self.absences.is_gone(&path).is_err();
        }
        let Ok(source) = self.source(root, &path) else {
            return false;
        };
        let counts = self
            .readings
            .line_counts
            .get(path.clone(), || LineCounts::of(&source));
        let is_defined = || {
            let tokens = self.readings.tokens(&path, &source.unmasked());
            tokens.is_some_and(|it| it.outline.meant_by(name).is_some())
        };
        witnesses.split(' ').all(|it| counts.has(it)) || is_defined()
    }
}
