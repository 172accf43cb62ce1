//! What a writer meant as a figure, or as part of one, and CommonMark does not read so.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::Page;
use okf_text::figures::Amount;

/// The words after a figure that are part of it, though a space comes between.
const SPACED: [&str; 7] = [
    "%", "€", "billion", "million", "percent", "thousand", "trillion",
];

/// The unit and the scale that stand around a link, as in `$[1.2](…)M`, as an amount of one.
pub fn beside(text: &str, link: Range<usize>) -> Result<Option<String>> {
    let (before, after) = (
        text[..link.start].trim_end_matches('*'),
        text[link.end..].trim_start_matches('*'),
    );
    let sign = &before[before.trim_end_matches(['$', '€', '£', '¥', '₹']).len()..];
    let minus = before[..before.len() - sign.len()].strip_suffix(['-', '−']);
    ensure!(
        !minus.is_some_and(|it| it.is_empty() || it.ends_with([' ', '\n', '(', '*'])),
        "a minus stands before the link; put it in the link's text"
    );
    let rest = after.trim_start_matches([' ', '\u{a0}']);
    let word = &rest[..rest.len()
        - rest
            .trim_start_matches(|c: char| c.is_alphabetic() || "%€".contains(c))
            .len()];
    let word = if rest.len() == after.len() || SPACED.contains(&word) {
        word
    } else {
        ""
    };
    Ok([format!("{sign}1 {word}"), format!("{sign}1")]
        .into_iter()
        .find(|it| Amount::read(it).is_some())
        .filter(|it| it.trim() != "1"))
}

/// Where a link or a comment is misspelled, and how.
pub fn misspelled(page: &Page) -> Vec<(usize, &'static str)> {
    let (text, body) = (&page.text, page.body());
    let is_linked = |at: usize| {
        body.links_in(0..at + 1)
            .last()
            .is_some_and(|link| link.span.contains(&at))
    };
    let is_broken = |at: &usize| {
        let destination = text[*at..].split([')', '\n']).next().unwrap_or_default();
        destination.contains(".md") && destination.contains('=') && !body.hidden.contains(*at)
    };
    let links = text
        .match_indices("](")
        .chain(text.match_indices("] ("))
        .map(|(at, _)| at)
        .filter(is_broken);
    let links = links.map(|at| {
        (
            at,
            "a space keeps this from being a link; within an address, write %20",
        )
    });
    let is_mark = |comment: &&Range<usize>| {
        let letters = text[(*comment).clone()]
            .chars()
            .filter(char::is_ascii_alphabetic)
            .take("okfattest".len());
        letters
            .collect::<String>()
            .eq_ignore_ascii_case("okfattest")
    };
    let comments = body
        .comments
        .overlapping(0..text.len())
        .iter()
        .filter(is_mark);
    let all =
        links.chain(comments.map(|it| (it.start, "expected <!-- okf:attest PATH?NAME=VALUE -->")));
    all.filter(|(at, _)| *at >= page.body_start && !is_linked(*at))
        .collect()
}

/// Where a blank stands that no figure has filled.
pub fn blank_left(page: &Page) -> Option<usize> {
    let (text, body) = (&page.text, page.body());
    let is_blank = |at: &usize| {
        let is_edge = |c: char| c.is_whitespace() || "[]|*".contains(c);
        let start = text[..*at].trim_end_matches(|c| !is_edge(c)).len();
        let word = text[start..]
            .split(is_edge)
            .next()
            .unwrap_or_default()
            .trim_end_matches(['.', ',', ';', ':']);
        // A question may end in a number, and a lone `?` is a blank only at the start of a link.
        let is_more_than_marks =
            !word.trim_matches(['?', '(', ')']).is_empty() || text[..start].ends_with('[');
        is_more_than_marks
            && !word.contains(|c: char| c.is_ascii_digit())
            && word.matches('?').count()
                > usize::from(word.contains(char::is_alphabetic) && word.ends_with('?'))
            && Amount::read(word).is_some()
    };
    text.match_indices('?')
        .map(|(at, _)| at)
        .filter(|at| *at >= page.body_start && !body.hidden.contains(*at))
        .find(is_blank)
}
