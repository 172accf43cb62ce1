//! How a line starts: with a date, a time and a speaker, as in `[2031-06-09 14:30] Ida: …`, or with some of those.

use std::ops::Range;

use super::speakers::is_like_name;
use crate::language::Language;
use crate::period::Period;
use crate::relative::is_weekday;
use crate::{analyse, text};

/// A stamp and a speaker stand within so many bytes of the start of their line.
const OPENING: usize = 90;
/// The most words in the name of a speaker.
const NAME_WORDS: usize = 4;
/// The keys under which a line or a record gives its date.
const DATE_KEYS: &str = "date dated sent published timestamp written created_at";

#[derive(Default)]
pub struct Opening<'a> {
    pub date: Option<Period>,
    pub has_time: bool,
    /// Whether the line has nothing but a date, as `9 June 2031` and `Date: 9 June 2031` have.
    pub is_only_date: bool,
    pub label: Option<&'a str>,
    /// Whether no colon marks the label, as in `<Ida>` and `Ida 9:02 AM`. Other things look like those.
    pub is_bare: bool,
}

/// Whether the day or the month comes first in the stamps of one file, if any of them tells, and its language.
#[derive(Clone, Copy)]
pub struct DayFirst(Option<bool>, Language);

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || "-–—*_>[](),|".contains(c)
}

/// A text less the time of day that it starts with, if it does.
fn after_time(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(is_decoration);
    let text = text.strip_prefix("at ").unwrap_or(text);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || ":.+-Z".contains(c));
    let is_time = text[..text.len() - rest.len()]
        .trim_matches(':')
        .contains(':');
    let spaced = rest.trim_start_matches([' ', '\u{a0}', '\u{202f}']);
    let marks = ["am", "pm", "AM", "PM", "UTC"];
    let unmarked = marks.iter().find_map(|mark| spaced.strip_prefix(mark));
    let unmarked = unmarked.filter(|it| !it.starts_with(char::is_alphabetic));
    is_time.then(|| unmarked.unwrap_or(rest))
}

/// The few words before the first colon.
fn label_of(text: &str) -> Option<&str> {
    let (label, said) = text.split_once([':', '：'])?;
    let is_apart = said.is_empty() || said.starts_with([' ', '*', '_']) || !said.is_ascii();
    let label = label
        .split(['(', '['])
        .find(|it| it.contains(char::is_alphabetic))?;
    as_name(label).filter(|_| is_apart)
}

fn as_name(label: &str) -> Option<&str> {
    let label = label.trim_matches(is_decoration);
    let is_name = label.starts_with(|c: char| c.is_alphabetic() || c == '@')
        && label.split(' ').count() <= NAME_WORDS
        && !label.contains(['"', ',', '`', '|', '/']);
    is_name.then_some(label)
}

/// The name in `Ida (14:30): …`, or on a line such as `Ida 2:30 PM`, with whether it is bare.
fn name_before_time(line: &str) -> Option<(&str, bool)> {
    let (before, stamp) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
    let name =
        as_name(before).filter(|_| before.ends_with(is_decoration) && !before.contains(':'))?;
    let rest = after_time(stamp)?.trim_start_matches(is_decoration);
    let is_bracketed = before.ends_with(['(', '[']);
    match rest.is_empty() {
        true => is_like_name(name).then_some((name, true)),
        false => (is_bracketed && rest.starts_with(':')).then_some((name, false)),
    }
}

/// The name in `<Ida> …`, as IRC logs have it.
fn nickname(text: &str) -> Option<&str> {
    const TAGS: &str = "b br dd div dt hr i li p span td th tr";
    let within = text.trim_start_matches(is_decoration).strip_prefix('<')?;
    let (name, said) = within
        .trim_start_matches(['@', '+', ' '])
        .split_once("> ")?;
    let is_tag = text::is_among(TAGS, name) || said.contains("</");
    as_name(name).filter(|it| !is_tag && !it.contains(['=', ':', '@']))
}

/// The label that a text starts with, in any form, with whether it is bare.
fn any_label(text: &str) -> Option<(&str, bool)> {
    let bare = nickname(text).map(|it| (it, true));
    bare.or_else(|| name_before_time(text))
        .or_else(|| Some((label_of(text)?, false)))
}

/// The name in a heading such as `Ida`, `Ida:` or `Ida (14:30)`.
pub fn name_in_heading(heading: &str) -> Option<&str> {
    let timed = name_before_time(heading).map(|(name, _)| name);
    timed.or_else(|| as_name(heading.trim_end_matches(':')))
}

/// The three numbers of a date such as `25/03/2025` or `3/25/25` at the start of a line, and its length.
fn year_last(line: &str) -> Option<([i16; 3], usize)> {
    let length = line.len()
        - line
            .trim_start_matches(|c: char| c.is_ascii_digit() || "./".contains(c))
            .len();
    let parts: Vec<&str> = line[..length].split(['.', '/']).collect();
    let [first, second, year] = parts[..] else {
        return None;
    };
    let century = match year.len() {
        4 => 0,
        // Without a time after it, `1.2.10` is a version.
        2 if after_time(&line[length..]).is_some() => 2000,
        _ => return None,
    };
    let number = |digits: &str| digits.parse::<i16>().ok();
    let numbers = [number(first)?, number(second)?, number(year)? + century];
    (first.len() <= 2 && second.len() <= 2).then_some((numbers, length))
}

fn start_of(line: &str) -> &str {
    line[..line.floor_char_boundary(OPENING)].trim_start_matches(is_decoration)
}

impl DayFirst {
    pub fn of(text: &str, language: Language) -> DayFirst {
        let stamps = text.lines().filter_map(|line| year_last(start_of(line)));
        let mut telling = stamps.filter(|([first, second, _], _)| *first > 12 || *second > 12);
        let told = telling.next().map(|([first, ..], _)| first > 12);
        DayFirst(told.or(language.puts_day_first().then_some(true)), language)
    }

    /// The first date of a line, with its place.
    fn date_in(self, line: &str) -> Option<(Range<usize>, Period)> {
        let Some(([first, second, year], length)) = year_last(line) else {
            return Period::in_text_of(self.1, line);
        };
        let date = |month: i16, day: i16| Period::new(year, Some(month as i8), Some(day as i8));
        let period = match self.0 {
            Some(false) => date(first, second),
            None if first != second => Period::new(year, None, None),
            _ => date(second, first),
        };
        Some((0..length, period?))
    }
}

impl Opening<'_> {
    pub fn of(whole: &str, order: DayFirst) -> Opening<'_> {
        let line = start_of(whole);
        let Some((span, date)) = order.date_in(line) else {
            let label = any_label(after_time(line).unwrap_or(line));
            return Opening {
                label: label.map(|(name, _)| name),
                is_bare: label.is_some_and(|(_, is_bare)| is_bare),
                ..Opening::default()
            };
        };
        let (before, after) = (line[..span.start].trim_end(), &line[span.end..]);
        let timed = after_time(after);
        let rest = timed.unwrap_or(after);
        let is_keyed = text::words(before).all(|(_, word)| is_date_key(word) || is_weekday(word));
        // A mail's date ends in its zone.
        let is_zone =
            |word: &str| timed.is_some() && word.chars().count() <= 4 && !rest.contains(": ");
        let is_only_date = whole.len() < OPENING
            && nickname(rest).is_none()
            && ((is_keyed && text::words(rest).all(|(_, word)| is_zone(word)))
                || is_dateline(before, after, order.1));
        let follows_name = before.ends_with(['(', '['])
            && !before.contains(':')
            && rest.trim_start_matches(is_decoration).starts_with(':');
        let label = match before {
            _ if is_only_date => None,
            "" => nickname(rest).or_else(|| label_of(rest)),
            _ if follows_name => Some(before.trim_matches(is_decoration)),
            _ => label_of(line),
        };
        Opening {
            date: (before.is_empty() || follows_name || is_only_date).then_some(date),
            has_time: timed.is_some(),
            is_only_date,
            label,
            is_bare: false,
        }
    }

    /// A line of JSON, which is a message if it has a date under a usual key.
    pub fn of_record(line: &str) -> Option<Opening<'static>> {
        let record: serde_json::Map<String, serde_json::Value> = serde_json::from_str(line).ok()?;
        let mut dates = record.iter().filter(|(key, _)| is_date_key(key));
        let date = dates.find_map(|(_, value)| Period::of_field(value.as_str()?));
        Some(Opening {
            date,
            has_time: true,
            ..Opening::default()
        })
    }
}

/// Whether the words around a date only say where and when, in another language than English: "Datum: Dienstag, …",
/// "Bern, den …, 18.30 Uhr".
fn is_dateline(before: &str, after: &str, language: Language) -> bool {
    const LONGEST_PLACE: usize = 3;
    let language = if language.is_english() {
        Language::by_words(before)
    } else {
        language
    };
    let place = before.split_once(',').filter(|(place, _)| {
        place.starts_with(char::is_uppercase)
            && place.split(' ').count() <= LONGEST_PLACE
            && !place.contains(':')
    });
    let [before, after] =
        [place.map_or(before, |it| it.1), after].map(|it| language.gloss(it).text);
    // What would make it a deadline has been glossed, and so is no stop word of the language.
    let leads = |word: &str| {
        is_date_key(word)
            || is_weekday(word)
            || (language.is_stop_word(word) && !analyse::is_stop_word(word))
    };
    let follows = |word: &str| {
        word.starts_with(char::is_numeric)
            || is_weekday(word)
            || text::is_among("am pm to by", word)
    };
    !language.is_english()
        && text::words(&before).all(|it| leads(it.1))
        && text::words(&after).all(|it| follows(it.1))
}

fn is_date_key(word: &str) -> bool {
    text::is_among(DATE_KEYS, word)
}
