//! The page of one file of code, with no writer: its own doc, its public symbols, and its neighbours.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::{Page, Root};
use okf_edit::region;
use okf_evidence::Lines;
use okf_outline::{File, Repository, Symbol, summary};
use okf_text::markdown::escape;
use okf_text::{paths, text};

use crate::inert::SourcePages;

/// The region with the links to other modules. It changes when they do, and the rest only when this file does.
const NEIGHBOURS: &str = "okf:uses";
const MOST_NEIGHBOURS: usize = 20;
const MOST_NAMES: usize = 5;

/// The outlines of those among some files of the project that are code.
pub fn outlines<'a>(root: &Root, files: impl Iterator<Item = &'a String>) -> Repository {
    let is_readable = |file: &&String| {
        okf_outline::kinds::is_code(file) && crate::source::path_of(root, file).is_file()
    };
    let files: BTreeSet<&String> = files.filter(is_readable).collect();
    Repository::read_or_note(&root.project, &Vec::from_iter(files))
}

fn is_shown(symbol: &&Symbol) -> bool {
    symbol.is_public && !symbol.is_test
}

/// What a file says of itself, or else what it chiefly defines.
pub(crate) fn description(file: &File) -> String {
    let mut chief: Vec<&Symbol> = file
        .symbols
        .iter()
        .filter(is_shown)
        .filter(|it| !it.name.contains('.'))
        .collect();
    chief.sort_by(|a, b| b.rank.total_cmp(&a.rank));
    let names: Vec<&str> = chief.iter().take(4).map(|it| it.name.as_str()).collect();
    match summary(&file.doc) {
        "" if names.is_empty() => format!("The module {}.", file.path),
        "" => format!(
            "Defines {}{}.",
            names.join(", "),
            if chief.len() > names.len() {
                " and more"
            } else {
                ""
            }
        ),
        said => text::shorten(said, 160).into_owned(),
    }
}

/// The opening paragraph, and the lines that bear it out. They are few, so that most edits leave the claim alone.
pub(crate) fn lead(file: &File) -> Option<(String, Lines)> {
    if let Some(lines) = file.doc_lines.filter(|_| !file.doc.is_empty()) {
        return Some((
            escape::line_start(&escape::prose_with_code(&file.doc)),
            lines,
        ));
    }
    let outermost = file
        .symbols
        .iter()
        .filter(|it| !it.is_test && !it.name.contains('.'));
    let largest = outermost.max_by_key(|it| (it.is_public, it.lines.1 - it.lines.0))?;
    let said = format!(
        "This module defines the {} {}.",
        largest.sort,
        escape::code(&largest.name)
    );
    Some((said, (largest.lines.0, largest.lines.0)))
}

/// The public symbols, each under the one that it is a member of.
pub(crate) fn listing(file: &File) -> String {
    let mut named = BTreeSet::new();
    // Of several overloads, the one with a doc speaks for all.
    let is_spoken_for = |it: &Symbol| {
        it.doc.is_empty()
            && file
                .symbols
                .iter()
                .any(|other| other.name == it.name && !other.doc.is_empty())
    };
    let shown: Vec<&Symbol> = file
        .symbols
        .iter()
        .filter(is_shown)
        .filter(|it| !is_spoken_for(it) && named.insert(it.name.as_str()))
        .collect();
    fn below<'a>(
        shown: &[&'a Symbol],
        is_member: &dyn Fn(&'a str) -> bool,
        depth: usize,
    ) -> String {
        let item = |symbol: &&'a Symbol| {
            let (outer, said) = (
                symbol.split_name().0,
                escape::prose_with_code(summary(&symbol.doc)),
            );
            let within = if depth == 0 && !outer.is_empty() {
                format!(" in {}", escape::code(outer))
            } else {
                String::new()
            };
            let members = below(shown, &|outer| outer == symbol.name, depth + 1);
            let colon = if said.is_empty() { "" } else { ": " };
            format!(
                "{}- {}{within}{colon}{said}\n{members}",
                "  ".repeat(depth),
                escape::code(&symbol.signature)
            )
        };
        shown
            .iter()
            .filter(|it| is_member(it.split_name().0))
            .map(item)
            .collect()
    }
    match below(&shown, &|outer| !named.contains(outer), 0) {
        items if items.is_empty() => items,
        items => format!("## Public symbols\n\n{items}"),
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
    let item = |other: &File, defining: &File, symbols: &[usize]| {
        let mut seen = BTreeSet::new();
        let names = symbols.iter().map(|at| {
            defining.symbols[*at]
                .name
                .split('.')
                .next()
                .unwrap_or_default()
        });
        let names: Vec<String> = names
            .filter(|it| seen.insert(*it))
            .take(MOST_NAMES)
            .map(escape::code)
            .collect();
        let title = crate::source::path_as_title(&other.path);
        let link = escape::link(title, paths::folder(page), pages.get(&other.path)?);
        Some(format!(
            "- {link}{}{}\n",
            if names.is_empty() { "" } else { ": " },
            names.join(", ")
        ))
    };
    let own = &code.files[at];
    let mut uses: Vec<_> = own.uses.iter().collect();
    uses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let uses = uses
        .iter()
        .filter_map(|it| item(&code.files[it.file], &code.files[it.file], &it.symbols))
        .collect();
    let users = code
        .users_of(at)
        .into_iter()
        .filter_map(|(user, it)| item(user, own, &it.symbols))
        .collect();
    let section = |(heading, mut items): (&str, Vec<String>)| {
        let rest = items.len().saturating_sub(MOST_NEIGHBOURS);
        items.truncate(MOST_NEIGHBOURS);
        items.sort();
        items.extend((rest > 0).then(|| format!("- and {rest} more\n")));
        (!items.is_empty()).then(|| format!("## {heading}\n\n{}\n", items.concat()))
    };
    let links: String = [("Uses", uses), ("Used by", users)]
        .into_iter()
        .filter_map(section)
        .collect();
    let old = Page::parse(text.to_owned());
    if links.is_empty() && region::find(&old, NEIGHBOURS)?.is_none() {
        return Ok(old.text);
    }
    region::fill(&old, NEIGHBOURS, &links)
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
