//! Where sentences end, and what their words are.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};

use super::{Spans, blocks, emphasis};
use crate::language::{self, Language, List};
use crate::text;

/// The words of some inline Markdown, on one line. `10<sup>5</sup>` is `10^5` and `101<sub>2</sub>` is `101_2`, since
/// the bare digits would be another number.
pub fn plain_text(markdown: &str) -> String {
    let line = text::one_line(markdown);
    if !line.bytes().any(|byte| b"*_`[<\\&".contains(&byte)) {
        return line;
    }
    // The word in front keeps a leading `1.` or `#` from opening a block.
    let mut plain = String::with_capacity(line.len());
    let mut shift = None;
    for event in Parser::new(&format!("x {}", emphasis::padded(&line))) {
        match event {
            Event::Text(piece) | Event::Code(piece) => {
                let joins_digits = plain.ends_with(|c: char| c.is_ascii_digit())
                    && piece.starts_with(|c: char| c.is_ascii_digit() || "-−–+".contains(c));
                plain.extend(shift.take().filter(|_| joins_digits));
                plain += &piece;
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => plain.push(' '),
            Event::InlineHtml(tag) if tag.starts_with("<sup") => shift = Some('^'),
            Event::InlineHtml(tag) if tag.starts_with("<sub") => shift = Some('_'),
            Event::InlineHtml(tag) if tag.starts_with("</su") => shift = None,
            _ => {}
        }
    }
    let plain = if line.is_ascii() {
        plain
    } else {
        emphasis::unpadded(&plain)
    };
    text::one_line(plain.get(1..).unwrap_or_default())
}

/// What some inline Markdown has in code marks.
pub fn code_spans(markdown: &str) -> Vec<String> {
    if !markdown.contains('`') {
        return Vec::new();
    }
    let code = |event| match event {
        Event::Code(code) => Some(code.to_string()),
        _ => None,
    };
    Parser::new(&format!("x {}", text::one_line(markdown)))
        .filter_map(code)
        .collect()
}

/// The spans of the sentences in a paragraph. Closing quotes and citation marks stay with the sentence before them.
pub fn sentences(paragraph: &str) -> Vec<Range<usize>> {
    let mut unbreakable: Option<Spans> = None;
    let (mut spans, mut start) = (Vec::new(), paragraph.len() - paragraph.trim_start().len());
    let mut looked_to = 0;
    for (at, stop) in paragraph.match_indices(language::ends_sentence) {
        if at < start.max(looked_to) {
            continue;
        }
        let end = past_closers(paragraph, at + stop.len());
        looked_to = end;
        let next = paragraph[end..].trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let is_spaced = paragraph[end..].starts_with(char::is_whitespace) || !stop.is_ascii();
        let is_cited = paragraph[..end].ends_with(']');
        let goes_on = next.starts_with(char::is_lowercase)
            || ["— ", "– ", "- "].iter().any(|dash| next.starts_with(dash))
            || (next.starts_with("$$") && paragraph[start..at].matches("$$").count() % 2 == 1)
            || (stop == "." && is_abbreviation(&paragraph[start..at]));
        if next.is_empty()
            || !is_spaced
            || (goes_on && !is_cited)
            || is_in_brackets(paragraph, start, end)
            || (!is_cited
                && matches!(stop, "." | "．")
                && is_within_figure(&paragraph[start..], at - start, next))
        {
            continue;
        }
        let has_markup = || paragraph.contains(['*', '_', '`', '[']);
        if !unbreakable
            .get_or_insert_with(|| {
                if has_markup() {
                    blocks::unbreakable(paragraph)
                } else {
                    Spans::default()
                }
            })
            .contains(end)
        {
            spans.push(start..end);
            start = paragraph.len() - next.len();
        }
    }
    spans.extend(Some(start..paragraph.trim_end().len()).filter(|span| !span.is_empty()));
    spans
}

/// Whether what was taken for two sentences may well be one, as at `excl. VAT` and `max. 2`.
pub fn may_be_one_sentence(first: &str, second: &str) -> bool {
    const BEFORE_WORDS: &str = "excl incl esp resp ca";
    const SHORTEST_SENTENCE: usize = 3;
    let word = first.trim_end_matches('.').rsplit([' ', '(']).next();
    let word = word.unwrap_or_default().to_lowercase();
    let is_short = word.chars().count() <= 4 && word.chars().all(char::is_alphabetic);
    BEFORE_WORDS.split(' ').any(|known| known == word)
        || (is_short && second.starts_with(|c: char| c.is_ascii_digit()))
        || first.matches('(').count() > first.matches(')').count()
        || (second.is_ascii() && second.split(' ').count() < SHORTEST_SENTENCE)
}

fn past_closers(text: &str, mut at: usize) -> usize {
    loop {
        let rest = text[at..].trim_start_matches([
            '.', '!', '?', '"', '\'', '”', '’', '»', ')', '*', '_', '」', '）', '』',
        ]);
        // German closes with the marks that others open with, and French puts a space before its own.
        let mut closed = ["“", "‘", "«", " »", "\u{a0}»", "\u{202f}»"]
            .iter()
            .filter_map(|it| rest.strip_prefix(it));
        let ends = |it: &&str| {
            it.chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || "[^".contains(c))
        };
        let rest = closed.find(ends).unwrap_or(rest);
        at = text.len() - rest.len();
        let mark = rest.trim_start_matches(' ');
        let length = (mark.starts_with("[^") || mark.starts_with("^["))
            .then(|| mark.bytes().take(2000).position(|byte| byte == b']'));
        match length.flatten() {
            Some(length) => at = text.len() - mark.len() + length + 1,
            None => return at,
        }
    }
}

/// Whether a square bracket is open here, as in `[[St. Louis]]`.
fn is_in_brackets(text: &str, start: usize, at: usize) -> bool {
    let is_bracket = |byte: &&u8| matches!(byte, b'[' | b']');
    text.as_bytes()[start..at]
        .iter()
        .rev()
        .take(200)
        .find(is_bracket)
        == Some(&b'[')
        && text.as_bytes()[at..].iter().take(200).find(is_bracket) == Some(&b']')
}

/// Whether the point at a place of a text belongs to a date, an ordinal or a short word of some other language than
/// English: "am 3. März", "2021. 3. 3.", "4 Mio. Euro". `next` is what follows it.
fn is_within_figure(text: &str, at: usize, next: &str) -> bool {
    const NEAR: usize = 200;
    let is_gap = |c: char| c.is_whitespace() || "(*'’".contains(c);
    let start = text.floor_char_boundary(at.saturating_sub(NEAR));
    let mut words = text[start..at].rsplit(is_gap);
    let word = words.next().unwrap_or_default();
    let has_figure = next.starts_with(char::is_numeric);
    let around = || &text[start..text.floor_char_boundary(at + NEAR)];
    // The text around a sentence changes as it is cited, so as little as can be hangs on its language.
    let is_listed = |list: List, word: &str| {
        let is_in = |it: &str| language::any_lists(list, it);
        word.len() <= 12
            && (is_in(word)
                || (!word.ends_with(char::is_uppercase) && is_in(&text::fold_case(word))))
    };
    let is_foreign = || !Language::by_words(around()).is_english();
    if !word.ends_with(char::is_numeric) {
        return is_listed(List::Short, word)
            || (has_figure && is_listed(List::ShortBeforeDigits, word) && is_foreign());
    }
    if text[at..].starts_with('．') {
        return has_figure;
    }
    let digits = |it: &str| it.bytes().take_while(u8::is_ascii_digit).count();
    let (earlier, mut later) = (words.next().unwrap_or_default(), next.split(is_gap));
    let (first, second) = (
        later.next().unwrap_or_default(),
        later.next().unwrap_or_default(),
    );
    let is_date = |parts: [&str; 3]| {
        parts[..2]
            .iter()
            .all(|it| it.trim_end_matches('.').len() == digits(it))
            && matches!(parts.map(digits), [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4])
    };
    let noun = first.trim_end_matches(|c: char| !c.is_alphabetic());
    let noun = noun.split(['.', '^', '[']).next().unwrap_or_default();
    let is_before_noun = is_listed(List::AfterOrdinals, noun)
        && (!text::is_month(noun) || digits(second) == 4 || is_foreign());
    let is_short = word.bytes().rev().take_while(u8::is_ascii_digit).count() <= 3;
    (first.ends_with('.') && is_date([word, first, second]))
        || (earlier.ends_with('.') && is_date([earlier, word, first]))
        || (is_short
            && (is_before_noun || (is_listed(List::BeforeOrdinals, earlier) && is_foreign())))
}

fn is_abbreviation(before: &str) -> bool {
    let length: usize = before
        .chars()
        .rev()
        .take(12)
        .take_while(|c| c.is_alphanumeric() || *c == '.')
        .map(char::len_utf8)
        .sum();
    let (lead, word) = before.split_at(before.len() - length);
    let stands_alone = lead.is_empty() || lead.ends_with([' ', '\n', '(', '"']);
    let is_initials = word
        .split('.')
        .all(|part| part.chars().count() == 1 && part.starts_with(char::is_alphabetic));
    let is_list_number = lead.is_empty() && word.len() < 3 && word.parse::<u8>().is_ok();
    stands_alone
        && (is_initials
            || is_list_number
            || Language::ENGLISH.lists(List::Short, &word.to_ascii_lowercase()))
}
