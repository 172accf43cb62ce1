//! Words of time whose day cannot be worked out: "the next day", "on Christmas Eve", "a year and a half ago".

use std::ops::Range;

use super::Relative;
use super::calendar::Unit;
use crate::text;

/// These give a time by themselves.
const VAGUE: &str = "ago earlier fortnight lately midweek overnight recently shortly soon";
/// Days that come once a year, or that only the speaker can date.
const FEASTS: &str = "advent anniversary birthday break carnival christmas day diwali easter eid eve halloween \
    hanukkah holiday holidays lent midsummer passover payday pentecost ramadan solstice thanksgiving valentine xmas \
    spring summer autumn fall winter";
/// Within three words before one of those, these make it a time: "on my 30th birthday".
const PREPOSITIONS: &str =
    "after around at before by during in last next on over since this till until";
/// Around a unit, these count from another day.
const BEFORE: &str = "following next previous same that";
const AFTER: &str = "after back before early late later prior";
/// Shortly before a unit, these pick some of its days: "the end of last month".
const PARTS: &str = "beginning end middle start";
/// How many days such words reach: a feast may be a year away.
const REACH: i64 = 400;
/// And how many, if they count years.
const REACH_OF_YEARS: i64 = 100 * 365;

/// Some words that give a time, but not to code.
pub struct Unplaced {
    pub span: Range<usize>,
    /// The most days that it may lie from the one on which it was said.
    pub reach: i64,
}

/// The first such words of a text, given the times that were `read` in it.
pub fn unplaced(text: &str, read: &[Relative]) -> Option<Unplaced> {
    let words = Vec::from_iter(text::words(text));
    let is = |at: usize, among| words.get(at).is_some_and(|it| text::is_among(among, it.1));
    let is_placed = |at: usize| {
        let mut sure = read.iter().filter(|it| it.is_when || it.is_exact);
        sure.any(|it| it.span.contains(&words[at].0.start))
    };
    let is_unit_at = |at: usize| words.get(at).is_some_and(|it| Unit::named(it.1).is_some());
    let ends = |at: usize| {
        let is_unit = is_unit_at(at) || is(at, "morning afternoon");
        let mut near = at.saturating_sub(3)..at;
        match () {
            () if is(at, VAGUE) => Some((near.start, at)),
            () if is(at, PARTS) && (at + 1..at + 4).any(is_unit_at) => Some((at, at)),
            () if is_unit && is(at + 1, AFTER) => Some((at, at + 1)),
            () if is_unit && at > 0 && is(at - 1, BEFORE) => Some((at - 1, at)),
            () if is(at, FEASTS) => Some((near.rfind(|it| is(*it, PREPOSITIONS))?, at)),
            () => None,
        }
    };
    let (first, last) = (0..words.len())
        .filter_map(ends)
        .find(|(_, last)| !is_placed(*last))?;
    let has_years = (first.saturating_sub(1)..=last).any(|it| is(it, "year years decades"));
    Some(Unplaced {
        span: words[first].0.start..words[last].0.end,
        reach: if has_years { REACH_OF_YEARS } else { REACH },
    })
}
