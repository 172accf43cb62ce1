//! The paths and symbols that a page names in code marks.
//!
//! Its ledger lists those that were there when they were written, each under the hash of the name and the file that it
//! meant. A symbol has witnesses too: the hashes of the lines that define it. While those stand, no grammar is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use okf_bundle::{Bundle, Ledger, Page, Root, Statement, files, ledger};
use okf_outline::{File, Repository, Symbol};
use okf_text::hash::fixed_hash;
use okf_text::markdown::{self, escape};
use okf_text::{identifiers, paths};
use rustc_hash::FxHashMap;

use crate::{Checker, Piece, Source};

/// What a ledger has under `names`.
type Listed = BTreeMap<String, String>;

/// How often each line of a file stands in it, by its hash.
#[derive(Default)]
pub(super) struct LineCounts(FxHashMap<u32, usize>);

impl LineCounts {
    fn of(source: &Source) -> LineCounts {
        let mut counts = LineCounts::default();
        for line in source.unmasked().lines() {
            *counts.0.entry(LineCounts::hash(line)).or_default() += 1;
        }
        counts
    }

    fn hash(line: &str) -> u32 {
        fixed_hash(line.trim_start_matches('\u{feff}').trim()) as u32
    }

    /// A line with the number of its twins, since `def run(self):` may stand in every class.
    fn witness(&self, line: &str) -> String {
        let hash = LineCounts::hash(line);
        format!("{hash:x}*{}", self.0.get(&hash).unwrap_or(&0))
    }

    fn has(&self, witness: &str) -> bool {
        let holds = |(hash, times): (&str, &str)| {
            let now = self.0.get(&u32::from_str_radix(hash, 16).ok()?)?;
            Some(*now >= times.parse().ok()?)
        };
        witness.split_once('*').and_then(holds).unwrap_or(false)
    }
}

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
    /// The names of a page that are gone.
    pub fn names_gone(&self, bundle: &Bundle, file: &str, page: &Page) -> Vec<Gone> {
        let ledger = Ledger::load(bundle, file).unwrap_or_default();
        self.gone_among(&bundle.root, &ledger.names, page)
    }

    pub(crate) fn gone_among(&self, root: &Root, listed: &Listed, page: &Page) -> Vec<Gone> {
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
            it.meant_by(name)
                .is_some_and(|own| !own.is_minor() || identifiers::is_code(name))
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

    /// The names that a statement gives, that its `old` evidence had in its code, and that none of the `new` has. The
    /// second list has those that may have left, where git does not have the old text.
    pub fn names_left(
        &self,
        root: &Root,
        (page, statement): (&Page, &Statement),
        old: &[Piece],
        new: &[Piece],
    ) -> [Vec<String>; 2] {
        let marked = markdown::code_spans(&page.text[statement.span.clone()]).join(" ");
        let bare = identifiers::names(&statement.text).filter(|it| identifiers::is_code(it));
        let mut names = BTreeSet::from_iter(identifiers::names(&marked).chain(bare));
        let is_in_text = |text: Option<String>, name: &str| {
            text.is_some_and(|it| identifiers::names(&it).any(|it| it == name))
        };
        let is_code = |piece: &&Piece| okf_outline::kinds::is_code(&piece.resource.file);
        let [mut left, mut unknown] = [Vec::new(), Vec::new()];
        for piece in old.iter().filter(|it| it.is_lost()).filter(is_code) {
            let Some(pinned) = &piece.pinned else {
                continue;
            };
            let (stretch, text) = (self.as_pinned(root, pinned), self.said_before(root, pinned));
            let was_code = |name: &str| stretch.as_ref().is_some_and(|it| it.has_name(name));
            // A name that was in the code has left it even if a comment still remembers it.
            let stays =
                |name: &str, new: &Piece| match self.as_found(root, new).filter(|_| was_code(name))
                {
                    Some(now) => now.has_name(name),
                    None => is_in_text(new.text(self, root), name),
                };
            let names_place = |name: &str, new: &Piece| {
                is_in_text(
                    Some(format!(
                        "{} {}",
                        new.resource.name(),
                        new.symbol().unwrap_or_default()
                    )),
                    name,
                )
            };
            names.retain(|name| {
                let is_missing = new
                    .iter()
                    .all(|it| !stays(name, it) && !names_place(name, it));
                let list = match &text {
                    Some(_) if is_missing && is_in_text(text.clone(), name) => &mut left,
                    None if is_missing => &mut unknown,
                    _ => return true,
                };
                list.push((*name).to_owned());
                false
            });
        }
        [left, unknown]
    }
}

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
                .gone_among(self.root, old, page)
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
            let line = lines.find(|line| identifiers::names(line).any(|it| it == own));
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
