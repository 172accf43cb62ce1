//! The best outline of some files that fits a number of tokens.

use std::collections::{BTreeMap, BTreeSet};

use okf_text::{text, tokens};

use crate::{File, summary};

/// A file's own line, or that of one of its symbols.
type Line = (usize, Option<usize>);

fn with_summary(head: &str, doc: &str) -> String {
    let said = summary(doc);
    format!(
        "{}{}{}\n",
        text::shorten(head, 140),
        if said.is_empty() { "" } else { "  # " },
        text::shorten(said, 100)
    )
}

fn render(files: &[&File], lines: &[Line]) -> String {
    let mut chosen = BTreeMap::<usize, BTreeSet<usize>>::new();
    for (file, symbol) in lines {
        chosen.entry(*file).or_default().extend(symbol);
    }
    let mut map = String::new();
    for (file, symbols) in chosen.iter().map(|(at, symbols)| (files[*at], symbols)) {
        map += &with_summary(&text::one_line(&file.path), &file.doc);
        let mut open = Vec::<&str>::new();
        for symbol in symbols.iter().map(|at| &file.symbols[*at]) {
            // What a symbol is nested in is shown with it, even where that is defined in another file.
            let outer: Vec<&str> = symbol
                .name
                .match_indices('.')
                .map(|(end, _)| &symbol.name[..end])
                .collect();
            for (depth, name) in outer
                .iter()
                .enumerate()
                .filter(|(depth, name)| open.get(*depth) != Some(name))
            {
                let signature = file
                    .symbols
                    .iter()
                    .find(|it| it.name == *name)
                    .map_or(*name, |it| &it.signature);
                map += &("  ".repeat(depth + 1) + &with_summary(signature, ""));
            }
            map += &("  ".repeat(outer.len() + 1) + &with_summary(&symbol.signature, &symbol.doc));
            open = outer;
            open.push(&symbol.name);
        }
    }
    map
}

/// Files and symbols by their rank, for as long as they fit. They are shown in the order of their paths and lines.
pub fn within(files: &[&File], budget: usize) -> String {
    let mut ranked = Vec::<(f32, Line)>::new();
    for (at, file) in files.iter().enumerate() {
        ranked.push((file.rank, (at, None)));
        let mut named = BTreeSet::new();
        let mut symbols: Vec<_> = file
            .symbols
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_test && !it.is_minor() && named.insert(&it.name))
            .collect();
        symbols.sort_by(|a, b| b.1.rank.total_cmp(&a.1.rank));
        // Each further symbol of a file tells less than the first of another.
        let weighed = symbols
            .into_iter()
            .zip(1u32..)
            .map(|((own, it), place)| (it.rank / (place as f32).sqrt(), (at, Some(own))));
        ranked.extend(weighed);
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lines: Vec<Line> = ranked
        .into_iter()
        .map(|(_, line)| line)
        .take(budget)
        .collect();
    let counts: Vec<usize> = (1..=lines.len()).collect();
    render(
        files,
        &lines[..counts
            .partition_point(|count| tokens::fits(&render(files, &lines[..*count]), budget))],
    )
}
