//! The TeX in a source: where it stands, and how it is kept from acting as Markdown.

use std::ops::Range;

use okf_bundle::Page;
use okf_text::markdown::escape;
use okf_text::text;
use pulldown_cmark::{Event, Parser};

/// What may open a link or a citation.
const OPENERS: [&str; 5] = ["[[", "[^", "^[", "](", "]["];

/// The TeX in some Markdown, less any in which a Markdown reader could see a flag, a comment or code.
pub fn formulas_in(markdown: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if markdown.contains('$') {
        let events =
            Parser::new_ext(markdown, pulldown_cmark::Options::ENABLE_MATH).into_offset_iter();
        let formulas = events
            .filter(|(event, _)| matches!(event, Event::InlineMath(_) | Event::DisplayMath(_)));
        spans.extend(formulas.map(|(_, span)| span));
    }
    for (opening, closing) in [("\\(", "\\)"), ("\\[", "\\]")] {
        let closed =
            |(at, _): (usize, &str)| Some(at..at + markdown[at..].find(closing)? + closing.len());
        spans.extend(markdown.match_indices(opening).map_while(closed));
    }
    spans.extend(
        markdown
            .match_indices("\\begin{")
            .map_while(|(at, _)| environment(markdown, at)),
    );
    let is_inert = |tex: &str| {
        // `\[[edit](url)\]` is a link between escaped brackets, and one after `$5` follows a price.
        let is_bracketed = tex.starts_with("\\[") && !tex.starts_with("\\[ ");
        let is_price = tex
            .strip_prefix('$')
            .is_some_and(|rest| rest.starts_with(char::is_numeric));
        let has_link = (is_bracketed || is_price)
            && (OPENERS.iter().any(|opener| tex.contains(opener)) || tex.ends_with("[$"));
        !has_link && !tex.contains("%%") && !tex.contains('`') && escape::defuse_flags(tex) == tex
    };
    spans.retain(|span| is_inert(&markdown[span.clone()]));
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| next.start < kept.end);
    spans
}

/// The formulas that take several lines, outside code and quotations. A Markdown parser finds them only if
/// no line of theirs looks like Markdown.
pub fn display_formulas(page: &Page) -> Vec<Range<usize>> {
    /// An opening with no end must not swallow the text up to the next formula.
    const LONGEST: usize = 4000;
    let (mut spans, mut start) = (Vec::<Range<usize>>::new(), 0);
    for line in page.text.split_inclusive('\n') {
        let late = late_opening(line);
        let column = late.unwrap_or(line.len() - line.trim_start().len());
        let at = start + column;
        start += line.len();
        let rest = &page.text[at..page.text.floor_char_boundary(at + LONGEST)];
        let up_to = |closing: &str| Some(rest[2..].find(closing)? + 2 + closing.len());
        let length = match line[column..].trim() {
            _ if spans.last().is_some_and(|last| at < last.end) => None,
            "\\[" => up_to("\\]"),
            opening if opening.starts_with("$$") => up_to("$$"),
            opening if opening.starts_with("\\begin{") => environment(rest, 0).map(|it| it.end),
            _ => None,
        };
        // After words, `$$` may be a price, so it must close within its paragraph.
        let is_one_paragraph =
            |length: &usize| rest[..*length].lines().all(|it| !it.trim().is_empty());
        let length = length.filter(|length| late.is_none() || is_one_paragraph(length));
        let is_formula = |length: &usize| !page.body().hidden.contains(at) && at + length > start;
        spans.extend(length.filter(is_formula).map(|length| at..at + length));
    }
    spans
}

/// Where a line of words opens a formula that it does not close.
fn late_opening(line: &str) -> Option<usize> {
    let dollars = line
        .rfind("$$")
        .filter(|_| line.matches("$$").count() % 2 == 1);
    let at = dollars.or(line.trim_end().strip_suffix("\\[").map(str::len))?;
    line.starts_with(char::is_alphabetic).then_some(at)
}

/// The span of the `\begin{NAME}` at this place, up to its `\end{NAME}`.
fn environment(markdown: &str, at: usize) -> Option<Range<usize>> {
    let (name, _) = markdown[at + "\\begin".len()..].split_once('}')?;
    let closing = format!("\\end{name}}}");
    Some(at..at + markdown[at..].find(&closing)? + closing.len())
}

/// Whether some Markdown has TeX, which plain text would spoil.
pub fn has_formula(markdown: &str) -> bool {
    !formulas_in(markdown).is_empty()
}

/// A formula as it may stand in a page.
pub fn inert(tex: &str) -> String {
    without_tags(&without_openers(tex))
}

/// TeX that can open no link and no citation. It means the same, since it ignores spaces.
fn without_openers(tex: &str) -> String {
    let mut places = Vec::new();
    for (at, _) in tex.match_indices(['[', ']', '^']) {
        let opens = OPENERS.iter().any(|opener| tex[at..].starts_with(opener));
        places.extend(opens.then(|| (at + 1..at + 1, " ".to_owned())));
    }
    text::splice(tex, places)
}

/// TeX in which no `<` can open a tag.
fn without_tags(tex: &str) -> String {
    let opens_tag = |(at, _): &(usize, &str)| {
        !tex[at + 1..].starts_with(|c: char| " =\\".contains(c) || c.is_ascii_digit())
    };
    let openings = tex.match_indices('<').filter(opens_tag);
    let edits = openings.map(|(at, _)| (at..at + 1, "\\lt ".to_owned()));
    text::splice(tex, edits.collect())
}
