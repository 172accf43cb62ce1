//! The callers and the tests of a file or a symbol. There are no types, so a symbol is known by its name.

use okf_bundle::Root;
use okf_evidence::Checker;
use okf_outline::{File, Repository, Symbol, kinds, users};
use okf_text::identifiers;
use serde::Serialize;

/// So many of the names that a file uses are listed.
const MOST_NAMES: usize = 5;
/// The methods that are called by the name of their type.
const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "constructor"];

/// A `use` record.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "use")]
pub struct Use {
    pub path: String,
    #[serde(rename = "test")]
    pub is_test: bool,
    /// Where a symbol is used: the one around that, and the line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// What is used of a file. A test has its first cases in front.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

fn shown(root: &Root, file: &str) -> String {
    root.show_path(&root.project.join(file))
}

pub fn of_file(repository: &Repository, place: usize, root: &Root) -> Vec<Use> {
    let record = |user: users::User| Use {
        path: shown(root, user.path),
        is_test: kinds::is_test(user.path),
        symbol: None,
        line: None,
        names: user
            .names
            .into_iter()
            .take(MOST_NAMES)
            .map(str::to_owned)
            .collect(),
    };
    users::of(repository, &[place])
        .into_iter()
        .map(record)
        .collect()
}

/// Each symbol that names one, in its own file and in those that use that. The surest come first.
pub fn of_symbol(
    repository: &Repository,
    place: usize,
    symbol: &Symbol,
    root: &Root,
    checker: &Checker,
) -> Vec<Use> {
    let (outer, own) = match symbol.split_name() {
        (outer, own) if CONSTRUCTORS.contains(&own) => {
            outer.rsplit_once('.').unwrap_or(("", outer))
        }
        parts => parts,
    };
    let (home, outer) = (
        &repository.files[place],
        outer.rsplit('.').next().unwrap_or_default(),
    );
    let reaches = |file: &&File| {
        let through = |other: usize| {
            repository.files[other].is_door()
                && repository.files[other]
                    .uses
                    .iter()
                    .any(|it| it.file == place)
        };
        file.path == home.path
            || file
                .uses
                .iter()
                .any(|it| it.file == place || through(it.file))
            || (file.has_grammar && kinds::share_package(&file.path, &home.path))
    };
    let has_namesake = repository.files.iter().any(|file| {
        file.symbols
            .iter()
            .any(|it| it.is_called(own) && (it.name != symbol.name || file.path != home.path))
    });
    let mut found = Vec::new();
    for file in repository.files.iter().filter(reaches) {
        let source = checker.source(root, &root.project.join(&file.path));
        let text = source.ok().and_then(|it| it.text(None)).unwrap_or_default();
        // A file's own function hides one of the same name.
        let is_hidden = outer.is_empty()
            && file.path != home.path
            && file
                .symbols
                .iter()
                .any(|it| it.name == own && it.sort != "declaration");
        let has = |text: &str, name: &str| {
            text.contains(name) && identifiers::names(text).any(|it| it == name)
        };
        if is_hidden || (has_namesake && !outer.is_empty() && !has(&text, outer)) {
            continue;
        }
        let lines = Vec::from_iter(text.lines());
        let mut users = Vec::new();
        for (number, line) in (1..)
            .zip(&lines)
            .filter(|(_, line)| has(line, own) && is_use(line, own, !outer.is_empty(), &file.path))
        {
            let user = file.around((number, number));
            let is_head = user.is_some_and(|it| {
                number <= it.head_end && it.head_end < it.lines.1 && it.is_called(own)
            });
            let is_itself = file.path == home.path && user.is_some_and(|it| it.name == symbol.name)
                || (file.path == home.path && number == symbol.lines.0);
            let is_import = user.is_none()
                && (file.imports.iter().any(|it| it.line == number) || !line.contains(['(', '=']));
            let is_doc = user.is_some_and(|it| {
                it.lines.0 < number && number <= it.head_end && line.contains('`')
            });
            let name = user.map(|it| it.name.clone());
            if is_head || is_itself || is_import || is_doc || users.contains(&name) {
                continue;
            }
            let around = user
                .and_then(|it| lines.get(it.first - 1..it.lines.1))
                .unwrap_or_default();
            let is_sure = !has_namesake
                || outer.is_empty()
                || name.as_ref().is_some_and(|it| has(it, outer))
                || around.iter().any(|it| has(it, outer));
            users.push(name.clone());
            found.push((
                !is_sure,
                Use {
                    path: shown(root, &file.path),
                    is_test: file.is_test() || user.is_some_and(|it| it.is_test),
                    symbol: name,
                    line: Some(number),
                    names: Vec::new(),
                },
            ));
        }
    }
    found.sort_by_key(|(is_unsure, it)| (*is_unsure, kinds::is_aside(&it.path)));
    found.into_iter().map(|(_, it)| it).collect()
}

/// Whether a line that has a name is code, and has it as a member if it is one. Java and C++ need no `this`.
fn is_use(line: &str, name: &str, is_member: bool, file: &str) -> bool {
    let is_comment = ["#", "//", "/*", "* "]
        .iter()
        .any(|it| line.trim_start().starts_with(it));
    let may_be_bare = kinds::has_bare_members(file);
    let is_reached = |(at, _): (usize, &str)| line[..at].ends_with(['.', ':', '>']);
    !is_comment && (!is_member || may_be_bare || line.match_indices(name).any(is_reached))
}
