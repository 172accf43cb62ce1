//! The page of one file of code, with no writer: its own doc, its public symbols, and its neighbours.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::{Page, Root};
use okf_edit::region;
use okf_evidence::Checker;
use okf_outline::{File, Repository, Symbol, Use, summary};
use okf_text::markdown::escape;
use okf_text::paths;

use crate::inert::SourcePages;
use crate::records::{Sentence, Shape};

/// The region with the links to other modules. It changes when they do, and the rest only when this file does.
pub const NEIGHBOURS: &str = "okf:uses";
/// So many modules are listed under each heading.
const MOST_NEIGHBOURS: usize = 20;
/// So many of the names that are used stand after each.
const MOST_NAMES: usize = 5;

/// The outlines of those among some files of the project that are code.
pub fn outlines<'a>(root: &Root, files: impl Iterator<Item = &'a String>) -> Repository {
    let is_readable = |file: &&String| {
        okf_outline::kinds::is_code(file) && crate::source::path_of(root, file).is_file()
    };
    let files: BTreeSet<&String> = files.filter(is_readable).collect();
    corrected(
        root,
        Repository::read_or_note(&root.project, &Vec::from_iter(files)),
    )
}

/// Outlines with each correction in the place of the docs and the signatures that it overrules.
pub fn corrected(root: &Root, mut code: Repository) -> Repository {
    let checker = Checker::default();
    let is_corrected = |file: &&mut File| {
        root.corrections()
            .iter()
            .any(|it| it.tie.source == file.path)
    };
    for file in code.files.iter_mut().filter(is_corrected) {
        for overruled in checker
            .overruled(root, &crate::source::path_of(root, &file.path))
            .iter()
        {
            let said = format!("({}) {}", overruled.label(), overruled.correction.statement);
            if file.doc_lines.is_some_and(|it| overruled.touches(it)) {
                file.doc.clone_from(&said);
            }
            for symbol in file
                .symbols
                .iter_mut()
                .filter(|it| overruled.touches((it.first, it.head_end)))
            {
                symbol.doc.clone_from(&said);
                if overruled.touches((symbol.lines.0, symbol.lines.0)) {
                    symbol.signature.clone_from(&symbol.name);
                }
            }
        }
    }
    code
}

/// The outline of a file, if it is in a language whose grammar is known.
pub(crate) fn outline<'a>(code: &'a Repository, file: &str) -> Option<&'a File> {
    code.file(file).filter(|outline| outline.has_grammar)
}

fn public_symbols(file: &File) -> impl Iterator<Item = &Symbol> {
    file.chief_symbols()
        .filter(|it| it.is_public && !it.is_test)
}

fn is_outermost(symbol: &&Symbol) -> bool {
    !symbol.name.contains('.')
}

/// What a file says of itself, or else what it chiefly defines.
pub(crate) fn description(file: &File) -> String {
    let mut chief: Vec<&Symbol> = public_symbols(file).filter(is_outermost).collect();
    chief.sort_by(|a, b| b.rank.total_cmp(&a.rank));
    let names: Vec<&str> = chief.iter().take(4).map(|it| it.name.as_str()).collect();
    match summary(&file.doc) {
        "" if names.is_empty() => format!("The module {}.", file.path),
        "" if chief.len() > names.len() => format!("Defines {} and more.", names.join(", ")),
        "" => format!("Defines {}.", names.join(", ")),
        said => crate::import::short(said),
    }
}

/// What a file says of itself or else what it defines, and then its public symbols.
pub(crate) fn sentences(file: &File) -> Vec<Sentence> {
    let mut named = BTreeSet::new();
    // Of several overloads, the one with a doc speaks for all.
    let is_spoken_for = |symbol: &Symbol| {
        let speaks = |other: &Symbol| other.name == symbol.name && !other.doc.is_empty();
        symbol.doc.is_empty() && file.symbols.iter().any(speaks)
    };
    let shown = public_symbols(file).filter(|symbol| !is_spoken_for(symbol));
    let shown: Vec<&Symbol> = shown.filter(|it| named.insert(it.name.as_str())).collect();
    let mut sentences = Vec::from_iter(lead(file));
    for symbol in shown.iter().filter(|it| !named.contains(it.split_name().0)) {
        add_with_members(symbol, &shown, 1, &mut sentences);
    }
    sentences
}

/// Its lines are few, so that most edits leave the claim alone.
fn lead(file: &File) -> Option<Sentence> {
    if let Some(lines) = file.doc_lines.filter(|_| !file.doc.is_empty()) {
        let said = escape::prose_with_code(&file.doc);
        return Some(Sentence::written(said, lines, Shape::Paragraph));
    }
    let outermost = file.chief_symbols().filter(is_outermost);
    let largest = outermost
        .filter(|symbol| !symbol.is_test)
        .max_by_key(|symbol| (symbol.is_public, symbol.lines.1 - symbol.lines.0))?;
    let name = escape::code(&largest.name);
    let said = format!("This module defines the {} {name}.", largest.sort);
    let (line, _) = largest.lines;
    Some(Sentence::written(said, (line, line), Shape::Paragraph))
}

fn add_with_members(
    symbol: &Symbol,
    shown: &[&Symbol],
    depth: usize,
    sentences: &mut Vec<Sentence>,
) {
    let mut item = escape::code(&symbol.signature);
    let (outer, _) = symbol.split_name();
    if depth == 1 && !outer.is_empty() {
        item += &format!(" in {}", escape::code(outer));
    }
    if !summary(&symbol.doc).is_empty() {
        item += &format!(": {}", escape::prose_with_code(summary(&symbol.doc)));
    }
    let lines = (symbol.first, symbol.head_end);
    let number = None;
    let shape = Shape::Item { depth, number };
    sentences.push(Sentence::written(item, lines, shape));
    for member in shown.iter().filter(|it| it.split_name().0 == symbol.name) {
        add_with_members(member, shown, depth + 1, sentences);
    }
}

/// The page of a module, with links to the modules that it uses and that use it.
pub(crate) fn with_neighbours(
    text: &str,
    file: &str,
    code: &Repository,
    pages: &SourcePages,
) -> Result<String> {
    let Some((at, page)) = code.position(file).zip(pages.get(file)) else {
        return Ok(text.to_owned());
    };
    let item = |other: &File, names: Vec<String>| {
        let title = crate::source::path_as_title(&other.path);
        let link = escape::link(title, paths::folder(page), pages.get(&other.path)?);
        let colon = if names.is_empty() { "" } else { ": " };
        Some(format!("- {link}{colon}{}\n", names.join(", ")))
    };
    let own = &code.files[at];
    let mut uses: Vec<&Use> = own.uses.iter().collect();
    uses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let uses = uses.into_iter().map(|used| (&code.files[used.file], used));
    let uses = uses.filter_map(|(other, used)| item(other, names_used(used, other)));
    let users = code.users_of(at).into_iter();
    let users = users.filter_map(|(user, used)| item(user, names_used(used, own)));
    let links = section("Uses", uses.collect()) + &section("Used by", users.collect());
    let old = Page::parse(text.to_owned());
    if links.is_empty() && region::find(&old, NEIGHBOURS)?.is_none() {
        return Ok(old.text);
    }
    region::fill(&old, NEIGHBOURS, &links)
}

/// The first few outermost names that are used of the file which defines them, each as code.
fn names_used(used: &Use, defining: &File) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = used.symbols.iter().map(|at| &defining.symbols[*at].name);
    let outermost = names.map(|name| name.split('.').next().unwrap_or_default());
    let distinct = outermost.filter(|name| seen.insert(*name));
    distinct.take(MOST_NAMES).map(escape::code).collect()
}

/// The first of some list items under a heading; nothing if there are none.
fn section(heading: &str, mut items: Vec<String>) -> String {
    let rest = items.len().saturating_sub(MOST_NEIGHBOURS);
    items.truncate(MOST_NEIGHBOURS);
    items.sort();
    items.extend((rest > 0).then(|| format!("- and {rest} more\n")));
    if items.is_empty() {
        String::new()
    } else {
        format!("## {heading}\n\n{}\n", items.concat())
    }
}

/// The page of a module that is gone.
pub(crate) fn without_neighbours(text: String) -> Result<String> {
    let page = Page::parse(text);
    if region::find(&page, NEIGHBOURS)?.is_some() {
        region::fill(&page, NEIGHBOURS, "")
    } else {
        Ok(page.text)
    }
}
