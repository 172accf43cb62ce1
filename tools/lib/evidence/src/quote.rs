//! Finding a quotation in a text, forgiving white space and typography and nothing else. What is struck out is not there.

use std::ops::Range;

use okf_text::language::Language;
use okf_text::negation;
use okf_text::{figures, text};

use okf_bundle::Lines;

use crate::struck::Struck;

/// A text prepared for finding quotations in it.
pub struct Quotable {
    bare: String,
    /// Where each line ends in `bare`.
    line_ends: Vec<usize>,
    /// Where white space was dropped from it.
    gaps: Vec<usize>,
}

/// Drops what copying changes: case, the shape of quotes and dashes, and emphasis marks.
fn bare(word: &str) -> String {
    let same = |c: char| match c {
        '‘' | '’' | '‚' | '“' | '”' | '„' | '«' | '»' | '"' | '′' => Some('\''),
        '‐'..='―' | '−' => Some('-'),
        '*' | '_' | '`' | '\\' | '\u{ad}' | '\u{200b}' | '\u{feff}' => None,
        _ => Some(c),
    };
    let signs = [
        ("…", "..."),
        ("≥", ">="),
        ("≤", "<="),
        ("≠", "!="),
        ("×", "x"),
        ("→", "->"),
        ("±", "+/-"),
        ("≈", "~"),
    ];
    let is_plain = word.is_ascii() && !word.contains('<');
    let mut typed = if is_plain {
        word.to_owned()
    } else {
        with_carets(word)
    };
    if !word.is_ascii() {
        for (sign, keys) in signs {
            typed = typed.replace(sign, keys);
        }
    }
    let bare: String = text::fold(&typed).chars().filter_map(same).collect();
    bare.replace("--", "-")
}

/// A text with `10^5` for `10⁵` and `10<sup>5</sup>`. Folded, they would be 105.
pub(crate) fn with_carets(text: &str) -> String {
    let mut typed = String::with_capacity(text.len());
    let mut was_raised = false;
    for c in text.chars() {
        let lowered = figures::lowered(c);
        typed.extend((lowered.is_some() && !was_raised).then_some('^'));
        typed.push(lowered.unwrap_or(c));
        was_raised = lowered.is_some();
    }
    let mut pieces = typed.split("<sup>");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        let is_number = piece.starts_with(|c: char| c.is_ascii_digit() || "-−".contains(c));
        all + if is_number { "^" } else { "" } + &piece.replacen("</sup>", "", 1)
    })
}

/// A text without its marks such as `[4]` and `[2, 7]`, which whoever quotes it leaves out. `items[4]` stays.
pub fn without_reference_marks(text: &str) -> String {
    text::splice(text, reference_marks(text))
}

/// The edits that take those marks out.
pub(crate) fn reference_marks(text: &str) -> Vec<(std::ops::Range<usize>, String)> {
    let is_inner = |byte: &u8| byte.is_ascii_digit() || b", -\\".contains(byte);
    let mark = |(at, _): (usize, &str)| {
        let length = text[at + 1..].bytes().take_while(is_inner).count();
        let is_mark = (1..12).contains(&length)
            && text[at + 1 + length..].starts_with(']')
            && !text[..at].ends_with(char::is_alphanumeric)
            && !text[..at].trim_end().ends_with(['=', ':']);
        is_mark.then(|| (at..at + length + 2, String::new()))
    };
    text.match_indices('[').filter_map(mark).collect()
}

impl Quotable {
    /// Prepares a text.
    pub fn new(text: &str) -> Quotable {
        Quotable::of_all(&Struck::of(text).standing())
    }

    fn of_all(text: &str) -> Quotable {
        let mut quotable = Quotable {
            bare: String::new(),
            line_ends: Vec::new(),
            gaps: Vec::new(),
        };
        for line in text.lines() {
            for word in line.trim_start_matches(['>', ' ']).split_whitespace() {
                quotable.bare += &bare(word);
                quotable.gaps.push(quotable.bare.len());
            }
            quotable.line_ends.push(quotable.bare.len());
        }
        quotable
    }

    /// A page as it is written, and as it reads: without its citation marks and the destinations of its links.
    pub fn of_page(page: &okf_bundle::Page) -> [Quotable; 2] {
        let mut edits = Vec::new();
        for link in &page.body().links {
            if !page.text[link.span.clone()].contains('\n') {
                edits.push((link.span.clone(), link.text.clone()));
            }
        }
        for marker in &page.body().markers {
            edits.push((marker.span.clone(), String::new()));
        }
        let read = without_reference_marks(&text::splice(&page.text, edits));
        [Quotable::new(&page.text), Quotable::new(&read)]
    }

    /// Every place where a quotation stands, by lines from 1.
    pub fn find(&self, quote: &str) -> Vec<Lines> {
        let spans = self.spans(quote);
        spans.iter().map(|span| self.lines(span)).collect()
    }

    fn lines(&self, span: &Range<usize>) -> Lines {
        let line = |offset: usize| self.line_ends.partition_point(|end| *end <= offset) + 1;
        (line(span.start), line(span.end - 1))
    }

    fn spans(&self, quote: &str) -> Vec<Range<usize>> {
        // Tildes in a quotation may be those of code, or show what its source has struck.
        match self.spans_of(&Quotable::of_all(quote).bare) {
            none if none.is_empty() => self.spans_of(&Quotable::new(quote).bare),
            spans => spans,
        }
    }

    fn spans_of(&self, quote: &str) -> Vec<Range<usize>> {
        let quote = quote.trim_matches(['\'', '.']);
        if !quote.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let matches = self.bare.match_indices(quote);
        let spans = matches.map(|(at, _)| at..at + quote.len());
        spans.filter(|it| !self.cuts(it.start, it.end)).collect()
    }

    /// As `find`, where an ellipsis may stand for words that are left out, unless a negation is among them.
    pub fn find_shortened(&self, quote: &str) -> Vec<Lines> {
        let whole = self.find(quote);
        let spelled = quote
            .replace('…', "...")
            .replace(". . .", "...")
            .replace("[...]", "...");
        let parts = spelled
            .split("...")
            .filter(|part| part.contains(char::is_alphanumeric));
        let mut parts = parts.map(|part| self.spans(part));
        let Some(starts) = parts.next().filter(|_| whole.is_empty()) else {
            return whole;
        };
        let spans = parts.fold(starts, |spans, next| {
            let extended = |span: Range<usize>| {
                let next = next.iter().find(|it| it.start >= span.end)?;
                let left_out = self.spaced(span.end..next.start);
                (!negation::is_in(Language::by_words(&left_out), &left_out))
                    .then_some(span.start..next.end)
            };
            spans.into_iter().filter_map(extended).collect()
        });
        spans.iter().map(|span| self.lines(span)).collect()
    }

    /// A part of the text, with the spaces between its words.
    fn spaced(&self, span: Range<usize>) -> String {
        let gaps = self.gaps.iter().filter(|gap| span.contains(gap));
        let spaces = gaps.map(|gap| (gap - span.start..gap - span.start, " ".to_owned()));
        // "Can" is no quotation of "can't" or "cannot", and the cut leaves only the end of the word.
        text::splice(&self.bare[span.clone()], spaces.collect()).replacen("'t ", " not ", 1)
    }

    /// Whether a match says something else than the text: `30` does not stand in `1,300`, nor `safe` in `unsafe`.
    fn cuts(&self, start: usize, end: usize) -> bool {
        let gaps = &self.gaps;
        let word_start = gaps[..gaps.partition_point(|gap| *gap <= start)].last();
        let word_end = gaps.get(gaps.partition_point(|gap| *gap < end));
        let before = &self.bare[*word_start.unwrap_or(&0)..start];
        let found = &self.bare[start..end];
        let after = &self.bare[end..*word_end.unwrap_or(&end)];
        let is_letter = |c: char| c.is_alphabetic() && !text::is_unspaced(c);
        let is_digit = |c: char| c.is_ascii_digit();
        let is_raised = before
            .trim_end_matches('-')
            .strip_suffix('^')
            .is_some_and(|it| it.ends_with(is_digit));
        let head = before.strip_suffix(['.', ',']).unwrap_or(before);
        let tail = after.strip_prefix(['.', ',']).unwrap_or(after);
        (found.starts_with(is_letter) && before.ends_with(is_letter))
            || (found.starts_with(is_digit)
                && (before == "-" || head.ends_with(is_digit) || is_raised))
            || (found.ends_with(is_digit) && tail.starts_with(is_digit))
    }
}
