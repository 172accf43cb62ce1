//! What a repository of code defines, how its files lean on each other, and the parts that they fall into.
//!
//! The grammars are in `okf-code` alone. Other tools get a [`Repository`] by running it.
//!
//! ```
//! use okf_outline::{File, Repository, Symbol};
//!
//! let brew = Symbol { name: "brew".into(), signature: "def brew(tea)".into(), ..Symbol::default() };
//! let repository = Repository { files: vec![File { path: "pot.py".into(), symbols: vec![brew], ..File::default() }] };
//! assert_eq!(okf_outline::map::within(&repository.files.iter().collect::<Vec<_>>(), 100), "pot.py\n  def brew(tea)\n");
//! ```

pub mod foreign;
pub mod kinds;
pub mod map;
pub mod parts;
pub mod tokens;
pub mod users;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use okf_stream::process;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The argument by which `okf-code` reads a JSON list of paths from stdin, and prints a [`Repository`].
pub const WHOLE: &str = "--repository";

/// A definition outside the body of any function.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Symbol {
    /// With those that it is nested in, as `Context.invoke`.
    pub name: String,
    pub sort: String,
    pub lines: (usize, usize),
    /// The first line of the comments and annotations above it.
    pub first: usize,
    /// The last line of its signature, or of its docstring.
    pub head_end: usize,
    /// The lines of its docstring.
    pub docstring: Option<(usize, usize)>,
    pub signature: String,
    /// The first paragraph of its documentation.
    pub doc: String,
    pub is_public: bool,
    pub is_test: bool,
    /// Its share of all references, weighed by who makes them.
    pub rank: f32,
}

impl Symbol {
    /// The lines that a citation of it pins.
    pub fn span(&self) -> (usize, usize) {
        (self.first, self.lines.1)
    }

    /// Whether it is a field, a variant or a plain variable. It can be cited, and no outline lists it.
    pub fn is_minor(&self) -> bool {
        match self.sort.as_str() {
            "variable" => !self.name.starts_with(char::is_uppercase),
            sort => matches!(sort, "field" | "variant"),
        }
    }

    /// Whether it holds a value, and no code to run and no type.
    pub fn is_value(&self) -> bool {
        matches!(
            self.sort.as_str(),
            "constant" | "variable" | "field" | "variant"
        )
    }

    /// Whether it is what a reader means by `name`: its whole name, or an end of that.
    pub fn is_called(&self, name: &str) -> bool {
        is_called(&self.name, name)
    }

    /// The name of what it is nested in, and its own.
    pub fn split_name(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }
}

/// Whether `name` is a whole name, or an end of it.
pub fn is_called(whole: &str, name: &str) -> bool {
    let outer = whole.strip_suffix(name);
    outer.is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

/// A name without those that it is nested in: `invoke`, of `Context.invoke`.
pub fn own_name(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |it| it.1)
}

/// The first sentence of some documentation.
pub fn summary(doc: &str) -> &str {
    okf_text::markdown::sentences(doc)
        .first()
        .map_or("", |span| &doc[span.clone()])
}

/// An import, and the file of the repository that it means.
#[derive(Clone, Serialize, Deserialize)]
pub struct Import {
    pub line: usize,
    pub name: String,
    pub target: Option<String>,
}

/// What one file takes from another.
#[derive(Clone, Serialize, Deserialize)]
pub struct Use {
    /// The place of the other file in the repository.
    pub file: usize,
    pub weight: f32,
    /// The places, among that file's symbols, of those that it names.
    pub symbols: Vec<usize>,
}

/// A file of code. One in a language with no grammar has only its path and size.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub bytes: usize,
    pub has_grammar: bool,
    pub doc: String,
    pub doc_lines: Option<(usize, usize)>,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Import>,
    pub uses: Vec<Use>,
    pub rank: f32,
}

impl File {
    /// The lines of the symbol with this name, or with this end of a name. Overloads that stand together count as one.
    pub fn find(&self, name: &str) -> Result<(&Symbol, (usize, usize))> {
        let name = name.trim().trim_end_matches("()").replace("::", ".");
        let is_exact = self.symbols.iter().any(|it| it.name == name);
        let fits = |it: &&Symbol| {
            if is_exact {
                it.name == name
            } else {
                it.is_called(&name)
            }
        };
        // Of namesakes, a definition comes before a field, and that before a declaration.
        let order = |it: &Symbol| (it.sort == "declaration", it.is_minor());
        let first = self.symbols.iter().filter(fits).map(order).min();
        let fits = |it: &&Symbol| fits(it) && Some(order(it)) == first;
        let mut names: Vec<&str> = self
            .symbols
            .iter()
            .filter(fits)
            .map(|it| it.name.as_str())
            .collect();
        names.dedup();
        anyhow::ensure!(
            self.has_grammar,
            "there is no grammar for its language, so cite its lines"
        );
        anyhow::ensure!(
            names.len() < 2,
            "several symbols have that name: {}",
            names.join(", ")
        );
        let together: Vec<&Symbol> = self
            .symbols
            .iter()
            .skip_while(|it| !fits(it))
            .take_while(fits)
            .collect();
        let (first, last) = together
            .first()
            .zip(together.last())
            .with_context(|| format!("it defines no `{name}`"))?;
        Ok((first, (first.first, last.lines.1)))
    }

    /// The first symbol that prose may mean by a name. That may start with the module, or with `self`.
    pub fn meant_by(&self, mut name: &str) -> Option<&Symbol> {
        let is_module = |word: &str| {
            ["self", "this", "crate"].contains(&word)
                || self.path.split(['/', '.']).any(|it| it == word)
        };
        loop {
            let called = self.symbols.iter().filter(|it| it.is_called(name));
            if let Some(symbol) = called.min_by_key(|it| (it.is_minor(), it.name != name)) {
                return Some(symbol);
            }
            (_, name) = name.split_once('.').filter(|it| is_module(it.0))?;
        }
    }

    /// Its symbols, less the minor ones.
    pub fn chief_symbols(&self) -> impl DoubleEndedIterator<Item = &Symbol> + Clone {
        self.symbols.iter().filter(|it| !it.is_minor())
    }

    /// The innermost of those that has all these lines.
    pub fn around(&self, (from, to): (usize, usize)) -> Option<&Symbol> {
        self.chief_symbols()
            .rfind(|it| it.first <= from && to <= it.lines.1)
    }

    /// Whether it is the file through which its folder is imported.
    pub fn is_door(&self) -> bool {
        matches!(
            kinds::stem(&self.path),
            "__init__" | "lib" | "mod" | "index"
        )
    }

    /// Whether it holds tests.
    pub fn is_test(&self) -> bool {
        kinds::is_test(&self.path)
    }
}

/// Files of code, in the order of their paths.
#[derive(Default, Serialize, Deserialize)]
pub struct Repository {
    pub files: Vec<File>,
}

impl Repository {
    /// Has `okf-code` read these files and folders. Their paths start at `top`, and so do those of the result.
    pub fn read(top: &Path, paths: &[impl Serialize]) -> Result<Repository> {
        if paths.is_empty() {
            return Ok(Repository::default());
        }
        ask(WHOLE, top, &paths, Duration::from_secs(3600))
    }

    /// For a tool that can do without symbols: if there are none to be had, that is said, and it goes on.
    pub fn read_or_note(top: &Path, paths: &[impl Serialize]) -> Repository {
        Repository::read(top, paths)
            .map_err(|error| okf_stream::note(format!("{error:#}")))
            .unwrap_or_default()
    }

    /// The place of a file.
    pub fn position(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by(|it| it.path.as_str().cmp(path))
            .ok()
    }

    /// The file at a path.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.position(path).map(|at| &self.files[at])
    }

    /// The files that define a symbol of this name, with that symbol.
    pub fn defining<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a File, &'a Symbol)> {
        self.files
            .iter()
            .filter(|it| !it.symbols.is_empty())
            .filter_map(move |file| Some((file, file.find(name).ok()?.0)))
    }

    /// The files that use one, each with what it takes, those that take most first.
    pub fn users_of(&self, file: usize) -> Vec<(&File, &Use)> {
        let mut users: Vec<_> = self
            .files
            .iter()
            .filter_map(|it| Some((it, it.uses.iter().find(|it| it.file == file)?)))
            .collect();
        users.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
        users
    }
}

/// Puts a question to `okf-code`, which is run in `top`.
fn ask<T: DeserializeOwned>(
    flag: &str,
    top: &Path,
    question: &impl Serialize,
    patience: Duration,
) -> Result<T> {
    let mut command = process::sibling("okf-code");
    let finished = process::run(
        command.arg(flag).current_dir(top),
        serde_json::to_vec(question)?,
        patience,
    );
    let finished = finished.context("code is read by okf-code, which must be installed")?;
    // It has said what it could not read, and has read the rest.
    serde_json::from_str(&finished.stdout)
        .with_context(|| format!("okf-code failed ({})", finished.status))
}
