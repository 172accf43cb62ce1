//! `--about`: what is to be known of a file or a symbol before it is changed.

mod markdown;
mod uses;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::git::{Commit, Git};
use okf_bundle::resource::overlap;
use okf_bundle::{Lines, Root};
use okf_outline::Repository;
use okf_stream::{Output, note};
use okf_text::{paths, text, time};
use serde::Serialize;

use crate::answer::{Answer, Shown};
use crate::candidates::Candidates;
use crate::library::Library;
use crate::page::{Backing, Cited};
use crate::sources::Source;
use uses::Use;

/// The most commits that are named.
const MOST_COMMITS: usize = 5;
/// The headings under which a page warns.
const TRAPS: [&str; 5] = ["trap", "pitfall", "gotcha", "caveat", "warning"];

/// A `commit` record.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "commit")]
struct Change {
    commit: String,
    date: String,
    subject: String,
}

/// A statement, with the symbol that it is about. That is empty for the file as a whole.
#[derive(Clone)]
struct Said {
    symbol: String,
    line: usize,
    is_trap: bool,
    shown: Shown,
}

/// All that is told of one file or symbol.
#[derive(Clone)]
pub struct About {
    path: String,
    symbol: Option<(String, Lines)>,
    /// The most telling first, in each list.
    said: Vec<Said>,
    callers: Vec<Use>,
    tests: Vec<Use>,
    commits: Vec<Change>,
    is_code: bool,
    /// How many statements, callers and tests there is no room for.
    left_out: [usize; 3],
    /// It has no passages, and prints each statement.
    printer: Answer,
}

/// `FILE#SYMBOL` as its two parts. A name with a `#` in it may be that of a file.
fn split(subject: &str) -> (&str, Option<&str>) {
    let parts = subject.rsplit_once('#').or(subject.split_once("::"));
    match parts.filter(|_| !Path::new(subject).exists()) {
        Some((file, symbol)) => (file, Some(symbol).filter(|it| !it.is_empty())),
        None => (subject, None),
    }
}

/// The words by which the pages that only name a subject are found.
pub(crate) fn question(subject: &str) -> String {
    let (file, symbol) = split(subject);
    format!("{} {}", paths::name(file), symbol.unwrap_or_default())
}

/// The source with a path from here or from the project, or the only one whose path ends so.
fn source_named(library: &Library, file: &str) -> Result<usize> {
    let (all, here) = (&library.sources.all, std::env::current_dir()?);
    let tops = [&here]
        .into_iter()
        .chain(library.extent.roots.iter().map(|it| &it.project));
    if let Some(number) = tops
        .into_iter()
        .find_map(|top| library.sources.at(&paths::normalise(&top.join(file))))
    {
        return Ok(number);
    }
    let fitting = Vec::from_iter(
        (0..all.len()).filter(|at| Path::new(all[*at].found.location()).ends_with(file)),
    );
    match fitting[..] {
        _ if file.is_empty() => bail!("--about needs FILE or FILE#SYMBOL"),
        _ if Path::new(file).is_dir() => bail!("{file}: it is a folder; name a file"),
        _ if Path::new(file).exists() => bail!(
            "{file}: it is not among the wiki's code or documents; see `sources:` in okf.yaml"
        ),
        [only] => Ok(only),
        [] => bail!("{file}: no such file; give FILE or FILE#SYMBOL"),
        _ => {
            let some = Vec::from_iter(fitting.iter().take(5).map(|at| all[*at].path()));
            bail!(
                "{file}: several files have this name, such as {}",
                some.join(", ")
            )
        }
    }
}

impl About {
    pub(crate) fn of(subject: &str, mut candidates: Candidates) -> Result<About> {
        let (library, (file, name)) = (candidates.library, split(subject));
        let number = source_named(library, file)?;
        let (source, checker) = (
            &library.sources.all[number],
            library.collection.assessor.checker(),
        );
        let is_withdrawn = source
            .root
            .withdrawn()
            .keeps_out(&source.root, &source.found);
        ensure!(!is_withdrawn, "{file}: it has been withdrawn");
        let is_beside = |it: &&Source| {
            it.is_code && source.is_code && std::sync::Arc::ptr_eq(&it.root, &source.root)
        };
        let files = library.sources.all.iter().filter(is_beside);
        let files = Vec::from_iter(
            files
                .filter(|it| !it.root.withdrawn().keeps_out(&it.root, &it.found))
                .map(|it| &it.found.file),
        );
        let repository = Repository::read(&source.root.project, &files)?;
        let place = repository.position(&source.found.file);
        let find = |name: &str| {
            let outline = &repository.files[place.context("only code has symbols")?];
            outline
                .find(name)
                .map(|(symbol, lines)| (symbol.clone(), lines))
        };
        let symbol = name.map(find).transpose().with_context(|| source.path())?;
        let found = place.map(|place| match &symbol {
            Some((symbol, _)) => uses::of_symbol(&repository, place, symbol, &source.root, checker),
            None => uses::of_file(&repository, place, &source.root),
        });
        let (tests, callers) = found.into_iter().flatten().partition(|it| it.is_test);
        let symbol = symbol.map(|(it, lines)| (it.name, lines));
        candidates.read(library.citers[number].clone())?;
        let outline = place.map(|it| &repository.files[it]);
        let lines = symbol.as_ref().map(|it| it.1);
        About {
            path: source.path(),
            said: said_of(
                &candidates,
                &Target {
                    source: number,
                    outline,
                    lines,
                },
            ),
            commits: commits(source, lines, checker)
                .map_err(note)
                .unwrap_or_default(),
            printer: Answer::empty(&candidates),
            is_code: place.is_some(),
            left_out: [0; 3],
            symbol,
            callers,
            tests,
        }
        .fitted(candidates.recall.budget)
    }

    /// Prints it as records: `passage`, `use` and `commit`.
    pub fn print(&self, output: &mut Output) {
        self.said.iter().for_each(|it| output.print(&it.shown));
        self.callers
            .iter()
            .chain(&self.tests)
            .for_each(|it| output.print(it));
        self.commits.iter().for_each(|it| output.print(it));
    }
}

/// What is asked about.
struct Target<'a> {
    source: usize,
    outline: Option<&'a okf_outline::File>,
    lines: Option<Lines>,
}

impl Target<'_> {
    /// A claim is about the constants that it rests on, and not about each function that its code calls.
    fn is_value(&self, cited: &Cited) -> bool {
        let symbol = self
            .outline
            .zip(cited.symbol.as_ref())
            .and_then(|(file, name)| file.find(name).ok());
        symbol.is_some_and(|(it, _)| it.is_value())
    }

    /// The symbol of it that a statement is about, with its line, and whether the statement cites that.
    fn meant_by(&self, backing: &Backing) -> Option<(String, usize, bool)> {
        let cited = backing
            .cited
            .iter()
            .filter(|it| it.source == Some(self.source) && (!it.is_implied || self.is_value(it)))
            .map(|it| {
                let around = || Some(self.outline?.around(it.lines?)?.name.clone());
                (it.symbol.clone().or_else(around), it.lines, !it.is_implied)
            });
        let named = backing
            .named
            .iter()
            .filter(|it| it.0 == self.source)
            .map(|(_, name)| {
                let symbol = name.as_ref().and_then(|name| self.outline?.meant_by(name));
                (
                    symbol.map(|it| it.name.clone()),
                    symbol.map(|it| it.span()),
                    false,
                )
            });
        // What is said of a whole class is not said of each of its methods.
        let is_within =
            |(name, lines, _): &(Option<String>, Option<Lines>, bool)| match (self.lines, lines) {
                (Some(own), Some(lines)) => {
                    overlap(own, *lines) && (name.is_none() || own.0 <= lines.0 && lines.1 <= own.1)
                }
                (own, _) => own.is_none(),
            };
        let all = cited.chain(named).filter(is_within);
        let (name, lines, is_cited) = all.min_by_key(|it| it.0.is_none())?;
        let line = lines.filter(|_| name.is_some()).map_or(0, |it| it.0);
        Some((name.unwrap_or_default(), line, is_cited))
    }
}

/// The traps first, and then what cites the target before what only names it.
fn said_of(candidates: &Candidates, target: &Target) -> Vec<Said> {
    let mut all = Vec::new();
    for &number in candidates.statements.keys() {
        let page = candidates.library.page(number);
        for (place, (passage, backing)) in page.passages.iter().zip(&page.backings).enumerate() {
            let holds = !page.is_history(place) && candidates.recall.window.admits(passage.date);
            let Some((symbol, line, is_cited)) = target.meant_by(backing).filter(|_| holds) else {
                continue;
            };
            let warns = |head: &str| TRAPS.iter().any(|it| head.to_lowercase().contains(it));
            let is_trap = passage
                .under
                .iter()
                .any(|it| it.is_heading && warns(&it.text));
            let shown = Shown {
                symbol: Some(symbol.clone()).filter(|it| !it.is_empty()),
                ..candidates.show_statement(number, place)
            };
            all.push((
                (!is_trap, !is_cited),
                Said {
                    symbol,
                    line,
                    is_trap,
                    shown,
                },
            ));
        }
    }
    all.sort_by_key(|it| it.0);
    all.into_iter().map(|(_, it)| it).collect()
}

/// The last commits that changed a source, or these lines of it.
fn commits(
    source: &Source,
    lines: Option<Lines>,
    checker: &okf_evidence::Checker,
) -> Result<Vec<Change>> {
    let root: &Root = &source.root;
    let Ok(git) = Git::around(root) else {
        return Ok(Vec::new());
    };
    let (path, most) = (
        source.found.path(root),
        format!("--max-count={MOST_COMMITS}"),
    );
    let file = git.path_of(&path);
    let log = match lines {
        None => git.log(&[&most, "--no-merges", "--follow", "--", &file])?,
        Some(lines) => {
            match okf_evidence::committed(&git, &file, &*checker.source(root, &path)?, lines) {
                Some(lines) => git.log_of_lines(&file, lines, &[&most, "--no-merges"])?,
                None => Vec::new(),
            }
        }
    };
    // The last commit of a shallow clone seems to have written everything.
    let ends = git.shallow_ends();
    let change = |it: Commit| Change {
        date: time::day(it.at).to_string(),
        subject: okf_text::secrets::masked(text::one_line(&it.subject)),
        commit: it.hash,
    };
    Ok(log
        .into_iter()
        .filter(|it| !ends.contains(&it.hash))
        .map(change)
        .collect())
}
