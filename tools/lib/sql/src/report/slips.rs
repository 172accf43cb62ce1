//! What a writer meant as a figure, or as part of one, and CommonMark does not read so.

use std::ops::Range;

use okf_bundle::Page;
use okf_text::figures::{self, Amount, Form};
use okf_text::markdown::Link;
use okf_text::text;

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

/// Whether the words of a link hold a number or a blank. The year that it asks for, or that its `title` has, is none.
pub fn shows_number(link: &Link, title: &str) -> bool {
    let known = format!("{} {title}", okf_text::paths::decode(&link.href));
    let is_period = |word: &str| crate::period::Period::of_word(word).is_some();
    let is_name = |word: &str| {
        let is_known = text::words(&known).any(|(_, it)| it == word);
        (is_period(word) && (is_known || word.starts_with('Q')))
            || text::words(title).any(|(_, it)| it == word)
    };
    let words = text::words(&link.text).map(|(_, word)| word);
    let rest: Vec<&str> = words.filter(|word| !is_name(word)).collect();
    let is_blank = |word: &str| word.contains('?') && Amount::read(word).is_some();
    link.text != link.href
        && (rest.iter().any(|word| word.contains(char::is_numeric))
            || link.text.split(' ').any(is_blank)
            || figures::read(&rest.join(" "))
                .iter()
                .any(|it| it.form == Form::Words))
}
