//! What stands around a figure and gives it a sense: "a loss of 640" is -640, and `≤ 5` is not `≥ 5`.

use okf_text::figures::{Figure, Value};
use okf_text::text;

/// Before a figure or after it, these make it one below zero.
const DOWN: &str = "decline declined declines decrease decreased decreases deficit dipped down drop dropped drops fall \
    fallen falling falls fell less lose loses losing loss losses lost lower negative overdraft overdrawn owed owes \
    reduced reduction shortfall shrank shrunk contracted contraction";
/// These make it one above.
const UP: &str = "earned earns gain gained gains grew grown grows increase increased increases positive profit profits \
    rise risen rises rose surplus up";
/// These may stand between such a word and its figure. After "to" or "from" stands a level, and no change.
const BETWEEN: &str =
    "a about almost an approximately around by is nearly of roughly some totalled totaled was were";
/// So many bytes before a figure are looked at.
const NEAR: usize = 60;

/// The side of zero.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Below,
    Above,
}

/// The end of the line before a figure.
fn before<'a>(figure: &Figure, text: &'a str) -> &'a str {
    let start = figure.span.start;
    let near = &text[text.floor_char_boundary(start.saturating_sub(NEAR))..start];
    near.rsplit('\n').next().unwrap_or_default()
}

fn side_named(word: &str) -> Option<Side> {
    let below = text::is_among(DOWN, word).then_some(Side::Below);
    below.or(text::is_among(UP, word).then_some(Side::Above))
}

/// The first few words of the clause after a figure.
fn later<'a>(figure: &Figure, text: &'a str) -> Vec<&'a str> {
    let after = &text[figure.span.end..];
    let after = &after[..after.floor_char_boundary(NEAR)];
    let clause = after
        .split(|c: char| !c.is_alphabetic() && !" °".contains(c))
        .next();
    let words = text::words(clause.unwrap_or_default());
    words.map(|(_, word)| word).take(4).collect()
}

/// Whether it is said in so many words to be below zero.
pub(super) fn is_below_zero(figure: &Figure, text: &str) -> bool {
    let is_below = |it: &[&str]| matches!(it, ["below", "zero" | "freezing"]);
    later(figure, text).windows(2).any(is_below)
}

/// The side on which a plus or some words put a figure.
pub(super) fn side(figure: &Figure, text: &str) -> Option<Side> {
    let (before, later) = (before(figure, text), later(figure, text));
    if is_below_zero(figure, text) || later.starts_with(&["in", "the", "red"]) {
        return Some(Side::Below);
    }
    if before.ends_with('+') {
        return Some(Side::Above);
    }
    // As in "a negative margin of 3%".
    if before
        .split_whitespace()
        .rev()
        .take(4)
        .any(|it| it == "negative")
    {
        return Some(Side::Below);
    }
    let mut earlier = before.split_whitespace().rev();
    let word = earlier.find(|it| !text::is_among(BETWEEN, it));
    word.and_then(side_named)
        .or_else(|| side_named(later.first()?))
}

/// Lets a figure that words put below zero be read so too.
pub(super) fn add_sign(figure: &mut Figure, text: &str) {
    if side(figure, text) == Some(Side::Below) {
        let positive = figure.numbers().filter(|it| **it > 0);
        let negated = Vec::from_iter(positive.map(|it| Value::Number(-it)));
        figure.readings.extend(negated);
    }
}

/// A sign that makes a figure a limit.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub is_upper: bool,
    pub is_inclusive: bool,
}

impl Limit {
    pub fn of(figure: &Figure, text: &str) -> Option<Limit> {
        let before = before(figure, text).trim_end();
        let sign = before.rsplit([' ', '(', '|', '\u{a0}']).next()?;
        let (is_upper, is_inclusive) = match sign {
            _ if sign.ends_with(['≤', '⩽']) || sign.ends_with("<=") => (true, true),
            _ if sign.ends_with(['≥', '⩾']) || sign.ends_with(">=") => (false, true),
            "<" => (true, false),
            // At the start of a line it marks a quotation.
            ">" if before.contains(|c| !"> ".contains(c)) => (false, false),
            _ => return None,
        };
        Some(Limit {
            is_upper,
            is_inclusive,
        })
    }
}
