//! The lines by which a symbol is shown: its first, and those that have the most of a question.

use okf_bundle::Lines;
use okf_evidence::Checker;
use okf_text::{identifiers, text};

use crate::sources::Source;

/// Where a line is cut short.
const LONGEST_LINE: usize = 200;

/// The text of a file with its corrections, and with no secret. None if it has been withdrawn, or cannot be read.
pub fn text_of(checker: &Checker, source: &Source) -> Option<String> {
    let path = source.found.path(&source.root);
    checker.corrected_text(&source.root, &path, &|it| it.label())
}

/// At most `most` of some lines, each with its number. `terms_in` gives the terms of the question that a line has, as
/// places in `weights`.
pub fn of(
    text: &str,
    (from, to): Lines,
    name: Option<&str>,
    most: usize,
    terms_in: &mut dyn FnMut(&str) -> Vec<usize>,
    weights: &[f32],
) -> Vec<(usize, String)> {
    let all = (1..)
        .zip(text.lines())
        .take(to)
        .skip(from.saturating_sub(1));
    let all = Vec::from_iter(all.filter(|(_, line)| !line.trim().is_empty()));
    let own = name.map(okf_outline::own_name);
    let is_remark = |line: &str| line.trim_start().starts_with(['/', '*', '#', '@']);
    let head = all.iter().position(|(_, line)| {
        !is_remark(line) && own.is_some_and(|it| identifiers::has_name(line, it))
    });
    let mut taken = match all.len() <= most {
        true => Vec::from_iter(0..all.len()),
        false => Vec::from_iter(head),
    };
    let terms = Vec::from_iter(all.iter().map(|(_, line)| terms_in(line)));
    while taken.len() < most.min(all.len()) {
        // A word tells less each time that it is shown.
        let times = |term: &usize| taken.iter().filter(|at| terms[**at].contains(term)).count();
        let worth = |at: usize| {
            terms[at]
                .iter()
                .map(|it| weights[*it] / (1 + 2 * times(it)) as f32)
                .sum::<f32>()
        };
        let others = (0..all.len())
            .rev()
            .filter(|at| !taken.contains(at))
            .map(|at| (at, worth(at)));
        match others.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, worth)) if worth > 0.0 || taken.is_empty() => taken.push(at),
            _ => break,
        }
    }
    taken.sort_unstable();
    let indent = |at: &usize| {
        all[*at]
            .1
            .bytes()
            .take_while(|it| b" \t".contains(it))
            .count()
    };
    let margin = taken.iter().map(indent).min().unwrap_or(0);
    let shown = |at: usize| {
        (
            all[at].0,
            text::shorten(all[at].1[margin..].trim_end(), LONGEST_LINE).into_owned(),
        )
    };
    taken.into_iter().map(shown).collect()
}
