//! What the words around a figure say of it: its unit and scale, which way it went, and when.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::Page;
use okf_text::figures::{Amount, Unit};
use okf_text::markdown::{self, BlockKind, Spans, table};
use okf_text::text;
use serde::{Deserialize, Serialize};

use crate::period;

/// What stands for the figure itself in its sentence, and for any other. Unicode leaves both to private use.
const OWN: char = '\u{e000}';
const OTHER: char = '\u{e001}';
/// How far a sentence is followed on each side, in bytes.
const REACH: usize = 600;

const UP: &str = "up rise rises rose risen rising grow grows grew grown increase increases increased increasing \
    gain gains gained climbed jumped jump surged soared improved higher more above plus";
const DOWN: &str = "down fall falls fell fallen falling drop drops dropped decline declines declined declining decrease \
    decreases decreased decreasing shrank shrunk shrinks slipped slid sank dipped plunged slumped contracted reduced \
    reduction loss deficit lower less fewer below minus negative";
/// What may stand between such a word and its figure. In "fell to", the figure is a level and not the fall.
const BETWEEN: &str = "by of a an about around roughly nearly almost some just only over another further approximately \
    sharply slightly again";
/// These say which way only after a figure, as in "8% lower". Before one they compare: "more than", "below".
const ONLY_AFTER: &str = "higher more above lower less fewer below";
/// These may follow a figure.
const AFTER: &str =
    "up down rise increase gain jump fall drop decline decrease reduction loss deficit";

/// Which way a figure is said to have gone.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// That which a word names.
    pub fn of_word(word: &str) -> Option<Direction> {
        [(UP, Direction::Up), (DOWN, Direction::Down)]
            .into_iter()
            .find_map(|(words, direction)| is_among(words, word).then_some(direction))
    }
}

/// The part of a run that comes from the words around its link.
#[derive(Default, Serialize)]
pub struct Wording {
    /// Each unit or scale, with `; ` between.
    #[serde(skip_serializing_if = "Option::is_none")]
    beside: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Direction>,
    /// The years, quarters and months that the figure is said to be of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    periods: Vec<String>,
}

pub(crate) fn is_among(words: &str, word: &str) -> bool {
    words
        .split_whitespace()
        .any(|it| it.eq_ignore_ascii_case(word))
}

impl Wording {
    /// That of the figure at `link`, which is one of `figures`.
    pub fn around(
        page: &Page,
        link: &Range<usize>,
        shown: &str,
        figures: &Spans,
    ) -> Result<Wording> {
        let words = words_around(page, link, figures);
        let (before, after) = words.split_once(OWN).unwrap_or_default();
        let head = head_above(page, link.start);
        let mut beside = units(before, after)?;
        beside.extend(head.clone().filter(|it| Amount::of_head(it).is_some()));

        let is_row = head.is_some();
        let sentence = markdown::sentences(&words)
            .into_iter()
            .find(|it| it.contains(&before.len()));
        let sentence = sentence
            .filter(|_| !is_row)
            .map_or(&words[..], |it| &words[it]);
        let (before, after) = sentence.split_once(OWN).unwrap_or_default();
        let is_count = beside.is_empty() && Amount::read(shown).is_some_and(|it| !it.is_measured());
        let direction = direction_before(before).or_else(|| direction_after(after, is_count));
        let mut periods = periods(before, after, direction.is_some());
        periods.extend(
            head.iter()
                .flat_map(|it| period::named_in(it))
                .map(|(_, it)| it),
        );
        Ok(Wording {
            beside: (!beside.is_empty()).then(|| beside.join("; ")),
            direction,
            periods: periods.iter().map(ToString::to_string).collect(),
        })
    }

    /// That of an attested table, whose heads may name a year.
    pub fn of_heads<'a>(heads: impl Iterator<Item = &'a str>) -> Wording {
        Wording {
            periods: heads
                .flat_map(period::named_in)
                .map(|(_, it)| it.to_string())
                .collect(),
            ..Wording::default()
        }
    }
}

/// The text of a link's block as a reader sees it, with a sign for each figure.
fn words_around(page: &Page, link: &Range<usize>, figures: &Spans) -> String {
    let (text, body) = (&page.text, page.body());
    let block = body.blocks_in(0..link.start + 1).last();
    let block = block.filter(|it| it.span.contains(&link.start) && it.kind != BlockKind::Html);
    let whole = block.map_or_else(
        || text::whole_lines(text, link.clone()),
        |it| it.span.clone(),
    );
    let start = text.floor_char_boundary(whole.start.max(link.start.saturating_sub(REACH)));
    let end = text.floor_char_boundary(whole.end.max(link.end).min(link.end + REACH));
    let local = |span: &Range<usize>| span.start.max(start) - start..span.end.min(end) - start;
    let sign = |span: &Range<usize>| {
        (
            local(span),
            if span == link { OWN } else { OTHER }.to_string(),
        )
    };
    let mut edits: Vec<_> = figures.overlapping(start..end).iter().map(sign).collect();
    let others = body
        .links_in(start..end)
        .iter()
        .filter(|it| !figures.contains(it.span.start));
    edits.extend(others.map(|it| (local(&it.span), markdown::escape::inline(&it.text))));
    let markers = body
        .markers
        .iter()
        .filter(|it| (start..end).contains(&it.span.start));
    edits.extend(markers.map(|it| (local(&it.span), String::new())));
    let marked = text::splice(&text[start..end].replace([OWN, OTHER], "\u{fffd}"), edits);
    markdown::plain_text(&marked.replace("\n>", "\n"))
        .replace("~~", "")
        .replace("==", "")
}

/// The head of the column, if a place lies in a table.
fn head_above(page: &Page, at: usize) -> Option<String> {
    let above = page.body().blocks_in(0..at + 1);
    let row = above
        .last()
        .filter(|it| it.kind == BlockKind::TableRow && it.span.contains(&at))?;
    let head = above.iter().rfind(|it| it.kind == BlockKind::TableHead)?;
    let rows = table::rows(&page.text, &[head.clone(), row.clone()]);
    let column = rows
        .get(1)?
        .cells
        .iter()
        .position(|cell| cell.contains(&at))?;
    Some(table::words(&page.text[rows[0].cells.get(column)?.clone()]))
}

/// The units and scales on both sides of a figure, each around the digit 1.
fn units(before: &str, after: &str) -> Result<Vec<String>> {
    let (rest, sign) = currency_ending(before);
    let minus = rest.strip_suffix(['-', '−', '–']);
    ensure!(
        !minus.is_some_and(|it| it.is_empty() || it.ends_with([' ', '('])),
        "a minus stands before the link; put it in the link's text"
    );
    let mut beside = Vec::from_iter((!sign.is_empty()).then(|| format!("{sign}1")));
    match unit_opening(after) {
        Some(unit) if Amount::read(&format!("{sign}1 {unit}")).is_some() => {
            beside = vec![format!("{sign}1 {unit}")]
        }
        Some(unit) => beside.push(format!("1 {unit}")),
        None => {}
    }
    // "(USD)", "(in thousands)"
    let bracket = after
        .trim_start()
        .strip_prefix('(')
        .and_then(|it| it.split_once(')'));
    let bracket = bracket
        .map(|(inner, _)| format!("({inner})"))
        .filter(|it| !it.contains([OTHER, ';']));
    beside.extend(bracket.filter(|it| Amount::of_head(it).is_some()));
    Ok(beside)
}

/// The sign or code of a currency with which a text ends, and what stands before that.
fn currency_ending(text: &str) -> (&str, &str) {
    let trimmed = text.trim_end();
    let start = trimmed
        .trim_end_matches(|c: char| !c.is_whitespace() && !"(|-−–~/\"".contains(c) && c != OTHER)
        .len();
    let (rest, sign) = trimmed.split_at(start);
    // In `[40](…) € [12](…)` it belongs to the number before it.
    let is_taken = trimmed.len() < text.len()
        && rest
            .trim_end()
            .ends_with(|c: char| c == OTHER || c.is_ascii_digit());
    let is_currency = !sign.contains(|c: char| c.is_ascii_digit() || c == '?')
        && Amount::read(&format!("{sign}1")).is_some_and(|it| it.is_measured());
    if is_currency && !is_taken {
        (rest, sign)
    } else {
        (text, "")
    }
}

/// The longest run of words at the start of a text that is a scale, a unit or both.
fn unit_opening(text: &str) -> Option<&str> {
    const LONGEST: usize = 40;
    let is_spaced = text.starts_with(char::is_whitespace);
    let text = text.strip_prefix('-').unwrap_or(text).trim_start();
    let text = text.strip_prefix("in ").unwrap_or(text);
    let is_whole = |end: &usize| {
        let (words, rest) = text.split_at(*end);
        // Neither the `B` of "B2B" nor the `T` of "T-shirts" is a scale, and the `€` of "€5" is another number's.
        let is_letter = is_spaced && words.len() == 1 && words.starts_with(char::is_alphabetic);
        !rest.starts_with(|c: char| c == OTHER || c.is_alphanumeric())
            && !words.ends_with([' ', '.'])
            && !words.contains(|c: char| c.is_ascii_digit() || c == '?')
            && !(is_letter && (rest.starts_with('-') || !"kKmMB".contains(words)))
    };
    let ends = (1..=text.len().min(LONGEST))
        .rev()
        .filter(|it| text.is_char_boundary(*it));
    ends.filter(is_whole).map(|end| &text[..end]).find(|words| {
        Amount::read(&format!("1 {words}")).is_some_and(|it| it.is_measured())
            || Unit::named(words).is_some()
    })
}

/// The words of a clause, outward from the figure. A clause ends at a mark, or at another figure.
fn clause_before(before: &str) -> impl Iterator<Item = &str> {
    let clause = before
        .rsplit([',', ';', '|', OTHER])
        .next()
        .unwrap_or_default();
    clause
        .rsplit(|c: char| !c.is_alphanumeric() && !"↑↓▲▼".contains(c))
        .filter(|it| !it.is_empty())
}

fn direction_before(before: &str) -> Option<Direction> {
    let before = currency_ending(before).0;
    let of_word = |word: &str| match word {
        "↑" | "▲" => Some(Direction::Up),
        "↓" | "▼" => Some(Direction::Down),
        word => Direction::of_word(word).filter(|_| !is_among(ONLY_AFTER, word)),
    };
    let before = before
        .trim_end()
        .trim_end_matches("more than")
        .trim_end_matches("less than");
    let between: Vec<&str> = clause_before(before)
        .take_while(|it| is_among(BETWEEN, it))
        .collect();
    let mut others = clause_before(before).skip(between.len());
    // "Sales fell in the north by", "lower by"
    if between.iter().any(|it| it.eq_ignore_ascii_case("by")) {
        others.find_map(Direction::of_word)
    } else {
        // After "Increase:" the figure has its own sign.
        of_word(others.next()?).filter(|_| !before.ends_with([':', '(']))
    }
}

/// A count is followed by what it counts, as in "3 lower tiers", so there the word must end its phrase.
fn direction_after(after: &str, is_count: bool) -> Option<Direction> {
    let unit = unit_opening(after).and_then(|unit| after.split_once(unit));
    let rest = unit.map_or(after, |(_, rest)| rest).trim_start();
    let rest = ["year-on-year ", "year-over-year "]
        .iter()
        .find_map(|it| rest.strip_prefix(it))
        .unwrap_or(rest);
    let (word, rest) = rest.split_at(
        rest.find(|c: char| !c.is_alphabetic() && c != '-')
            .unwrap_or(rest.len()),
    );
    let next = rest.trim_start();
    let ends_phrase = !next.starts_with(char::is_alphabetic)
        || next.starts_with("than")
        || is_among("more fewer", word);
    // In "€400 up from €250" and "€400 down 8%" the word is about what follows it.
    let looks_on = is_among("up down", word)
        && !next.starts_with("on ")
        && next.starts_with(|c: char| c.is_alphanumeric() || c == OTHER);
    let may_follow = is_among(ONLY_AFTER, word) || is_among(AFTER, word);
    Direction::of_word(word).filter(|_| may_follow && !looks_on && (!is_count || ends_phrase))
}

/// The periods that a sentence gives a figure. One right after it is its own, and one right after another is not.
fn periods(before: &str, after: &str, is_change: bool) -> Vec<period::Period> {
    const LEADS: &str = "in for of during all the fiscal year";
    /// "Up 8% on 2025" is a figure of 2026.
    const COMPARES: &str = "on from since than over against versus vs compared";
    const EARLIER: [&str; 7] = [
        "year before",
        "year earlier",
        "previous year",
        "prior year",
        "last year",
        "year ago",
        "preceding year",
    ];
    let is_attached = |between: &str| {
        let between = unit_opening(between)
            .and_then(|it| between.split_once(it))
            .map_or(between, |it| it.1);
        !between.contains([',', ';', '|', OTHER])
            && text::words(between)
                .all(|(_, word)| is_among(LEADS, word) || !period::named_in(word).is_empty())
    };
    let is_anothers = |above: &str| {
        above
            .rsplit_once(OTHER)
            .is_some_and(|(_, between)| is_attached(between))
    };
    let is_compared = |above: &str| {
        is_change
            && clause_before(above)
                .take(4)
                .any(|it| is_among(COMPARES, it))
    };

    let later = period::named_in(after)
        .into_iter()
        .map(|(at, it)| (&after[..at], it));
    let later = later.filter(|(above, _)| !is_anothers(above) && !is_compared(above));
    let (own, mut others): (Vec<_>, Vec<_>) = later.partition(|(above, _)| is_attached(above));
    let earlier = period::named_in(before)
        .into_iter()
        .map(|(at, it)| (&before[..at], it));
    others.extend(earlier.filter(|(above, _)| !is_anothers(above)));
    others.retain(|(_, other)| !own.iter().any(|(_, it)| it.is_like(*other)));

    let clause = [
        before.rsplit([',', ';', OTHER]).next(),
        after.split([',', ';', OTHER]).next(),
    ];
    let looks_back = clause
        .iter()
        .flatten()
        .any(|words| EARLIER.iter().any(|it| words.contains(it)));
    let others = others.into_iter().map(|(_, it)| {
        if looks_back && !is_change {
            it.a_year_earlier()
        } else {
            it
        }
    });
    own.into_iter().map(|(_, it)| it).chain(others).collect()
}
