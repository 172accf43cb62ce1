//! Times that an English text gives from the day on which it was said: "yesterday", "last Friday", "two weeks ago".

mod calendar;
mod unplaced;

use std::ops::Range;

use jiff::civil::Date;

use crate::days::Days;
use crate::{figures, text};
use calendar::Unit;
pub use calendar::weekday_named;
pub use unplaced::{Unplaced, unplaced};

/// After one of these, "last" and "next" count from something else than today: "the last night", "my next week".
const DETERMINERS: &str = "the my our your his her their its a every each";
/// After one of these a time is the end of a span or the subject of a remark, and not when something happens.
const BOUNDS: &str = "about after before by for from like of since than till until";
/// After one of these a count is a rough one.
const ROUGHLY: &str = "about almost around nearly or over than to";
/// A larger count is no time that somebody remembers.
const MOST: i64 = 999;

/// Some words that give a time.
#[derive(Clone, Debug)]
pub struct Relative {
    pub span: Range<usize>,
    /// What it may mean, the usual reading first.
    pub readings: Vec<Days>,
    /// Whether it says when the thing of its clause happens. "For three years" and "since last week" do not.
    pub is_when: bool,
    /// Whether it has no reading but these. "A few weeks ago" has, and so has "last summer" in the south.
    pub is_exact: bool,
}

/// Whether a word names a day of the week.
pub fn is_weekday(word: &str) -> bool {
    weekday_named(word).is_some()
}

struct Reader<'a> {
    text: &'a str,
    words: Vec<(Range<usize>, &'a str)>,
    today: Date,
}

/// The times of a text that was `said` on a day, or on one of some days.
pub fn read(text: &str, said: Days) -> Vec<Relative> {
    let words = text::words(text).collect();
    let mut reader = Reader {
        text,
        words,
        today: said.first,
    };
    let mut all = reader.all();
    if said.count() > 1 {
        reader.today = said.last;
        for (early, late) in all.iter_mut().zip(reader.all()) {
            let first = early.readings.iter().map(|it| it.first).min();
            let last = late.readings.iter().map(|it| it.last).max();
            early.readings = Vec::from_iter(first.zip(last).map(|(a, b)| Days::new(a, b)));
            early.is_exact = false;
        }
    }
    all
}

impl Reader<'_> {
    fn all(&self) -> Vec<Relative> {
        let forms = [
            Self::compound,
            Self::counted,
            Self::named_day,
            Self::beside,
            Self::by_name,
            Self::day_of_month,
        ];
        let mut all: Vec<Relative> = Vec::new();
        for (at, (span, _)) in self.words.iter().enumerate() {
            if all.last().is_some_and(|it| it.span.end > span.start) {
                continue;
            }
            if let Some(mut found) = forms.iter().find_map(|form| form(self, at)) {
                let is_possessive = self.text[found.span.end..].starts_with(['\'', '’']);
                found.is_when &= !self.follows(at, BOUNDS) && !is_possessive;
                let joined = all.last().and_then(|last| self.joined(last, &found));
                all.truncate(all.len() - usize::from(joined.is_some()));
                all.push(joined.unwrap_or(found));
            }
        }
        all
    }

    /// The word `ahead` of the one at a place, if nothing but a space or a hyphen stands between any of them.
    fn word(&self, at: usize, ahead: usize) -> &str {
        let is_joined = |pair: &[(Range<usize>, &str)]| {
            self.text[pair[0].0.end..pair[1].0.start]
                .chars()
                .all(|c| c.is_whitespace() || c == '-')
        };
        let run = self
            .words
            .get(at..=at + ahead)
            .filter(|it| it.windows(2).all(is_joined));
        run.map_or("", |run| run[ahead].1)
    }

    /// Whether the words from a place on are each among their own choices.
    fn has(&self, at: usize, choices: &[&str]) -> bool {
        (0..)
            .zip(choices)
            .all(|(ahead, among)| text::is_among(among, self.word(at, ahead)))
    }

    fn follows(&self, at: usize, among: &str) -> bool {
        at > 0 && self.has(at - 1, &[among]) && !self.word(at - 1, 1).is_empty()
    }

    fn found(&self, at: usize, length: usize, readings: Vec<Days>) -> Relative {
        let span = self.words[at].0.start..self.words[at + length - 1].0.end;
        Relative {
            span,
            readings,
            is_when: true,
            is_exact: true,
        }
    }

    fn named_day(&self, at: usize) -> Option<Relative> {
        let forms: [(&[&str], i64); 7] = [
            (&["day night", "before", "yesterday last"], -2),
            (&["day", "after", "tomorrow"], 2),
            (&["yesterday yday"], -1),
            (&["tomorrow tmrw tmr"], 1),
            (&["today tonight"], 0),
            (&["this", "morning afternoon evening"], 0),
            (&["other", "day night"], 0),
        ];
        let (words, count) = forms.into_iter().find(|(words, _)| self.has(at, words))?;
        if words[0] == "other" {
            let vague = self.between(Unit::Day, -2, -14);
            let found = Relative {
                is_exact: false,
                ..self.found(at, 2, vague)
            };
            return self.follows(at, "the").then_some(found);
        }
        Some(self.found(at, words.len(), Unit::Day.away(self.today, count)))
    }

    /// "Last week", "this past Friday", "next summer", "the week before last".
    fn beside(&self, at: usize) -> Option<Relative> {
        for (words, count) in [(["before", "last"], -2), (["after", "next"], 2)] {
            if self.has(at + 1, &words)
                && Unit::named(self.word(at, 3)).is_none()
                && let Some(unit) = Unit::named(self.word(at, 0))
            {
                return Some(self.found(at, 3, unit.away(self.today, count)));
            }
        }
        let steps = [("last past", -1), ("next coming", 1), ("this", 0)];
        let (_, step) = steps
            .into_iter()
            .find(|(words, _)| self.has(at, &[words]))?;
        let unit = Unit::named(self.word(at, 1))
            .filter(|_| !self.has(at + 2, &["of"]) || self.word(at, 2).is_empty())?;
        let readings = match step {
            0 => unit.around(self.today),
            _ => unit.beside(self.today, step),
        };
        let mut found = self.found(at, 2, readings);
        found.is_exact = !matches!(unit, Unit::Months(_, 3));
        if self.follows(at, DETERMINERS) || self.word(at, 1).ends_with('s') {
            (found.is_when, found.is_exact) = (false, false);
            // "In the past year" runs up to today.
            found.readings.extend(self.between(unit, 0, step));
            return (unit != Unit::Day).then_some(found);
        }
        Some(found)
    }

    /// "On Tuesday", "over the weekend", "in March".
    fn by_name(&self, at: usize) -> Option<Relative> {
        let word = self.word(at, 0);
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let is_dated = is_number(self.word(at, 1))
            || text::is_month(self.word(at, 1))
            || (is_weekday(word) && self.is_before_date(at));
        let is_short = word.len() <= "thurs".len();
        let unit = Unit::named(word).filter(|unit| match unit {
            // "Sat" and "sun" are other words too, and a day with its date needs no working out.
            Unit::Weekday(_) => {
                !is_dated
                    && (!is_short || self.follows(at, "on"))
                    && !self.follows(at, "every each")
            }
            Unit::Weekend => self.follows(at, "the"),
            Unit::Months(_, 1) => {
                (self.follows(at, "in since until by")
                    || self.has(at + 1, &["last next this", "year"]))
                    && !is_dated
            }
            _ => false,
        })?;
        let is_when = matches!(unit, Unit::Weekday(_)) && !self.follows(at, DETERMINERS);
        let found = self.found(at, 1, unit.around(self.today));
        Some(Relative {
            is_when,
            is_exact: self.follows(at, "on"),
            ..found
        })
    }

    /// Whether a comma and a date follow a word, as in "Tue, 11 March".
    fn is_before_date(&self, at: usize) -> bool {
        let mut next = self.words[at + 1..].iter().take(2);
        self.text[self.words[at].0.end..].starts_with(", ") && next.any(|it| text::is_month(it.1))
    }

    /// "A week from tomorrow", "a year ago today", "the day after next Friday": a count from another time.
    fn compound(&self, at: usize) -> Option<Relative> {
        let the_day = self
            .has(at, &["the", "day night"])
            .then_some((2, Unit::Day, 1, 1));
        let (length, unit, least, most) = the_day.or_else(|| self.amount(at))?;
        // "For two weeks from Monday" starts on Monday.
        let link = Some(self.word(at, length))
            .filter(|_| !self.follows(at, "for once twice times days hours"))?;
        let (step, links) = match () {
            () if the_day.is_some() && !text::is_among("after before", link) => return None,
            () if text::is_among("ago before", link) => (-1, 1),
            () if text::is_among("after from", link) => (1, 1),
            () if unit == Unit::Week && text::is_among("on today tomorrow", link) => (1, 0),
            () => return None,
        };
        let start = length + links + usize::from(self.word(at, length + links) == "on");
        let forms = [Self::named_day, Self::beside, Self::by_name];
        let mut forms = forms.iter().filter(|_| !self.word(at, start).is_empty());
        let from = forms.find_map(|form| form(self, at + start))?;
        // In "two years ago in March" or "on a Friday", the second time lies within the first.
        if link == "ago" && (!from.is_when || start > length + links) {
            return None;
        }
        let moved = |days: &Days| {
            let ends = [
                (days.first, least),
                (days.last, least),
                (days.first, most),
                (days.last, most),
            ];
            let ends = ends.map(|(day, count)| unit.away(day, step * count).first().copied());
            let ends = ends.into_iter().flatten();
            ends.reduce(|a, b| Days::new(a.first.min(b.first), a.last.max(b.last)))
        };
        Some(Relative {
            span: self.words[at].0.start..from.span.end,
            readings: from.readings.iter().filter_map(moved).collect(),
            is_when: true,
            is_exact: from.is_exact && least == most && links > 0 && !self.follows(at, ROUGHLY),
        })
    }

    /// A count with its unit: how many words they have, the unit, and the least and the most that is meant.
    fn amount(&self, at: usize) -> Option<(usize, Unit, i64, i64)> {
        let (length, least, most) = self.count(at)?;
        let (unit, size) = Unit::counted(self.word(at, length))?;
        // The end of "half a year" or "a week and two days" is not all of it.
        let is_rest = self.follows(at, "half")
            || (self.follows(at, "and")
                && at > 1
                && Unit::counted(self.words[at - 2].1).is_some()
                && !self.follows(at - 2, "last this next on"));
        (!is_rest).then_some((length + 1, unit, least * size, most * size))
    }

    /// "On the 11th".
    fn day_of_month(&self, at: usize) -> Option<Relative> {
        let word = Some(self.word(at, 0)).filter(|_| self.follows(at, "the"))?;
        let digits = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|end| word.strip_suffix(end))?;
        let day: i8 = digits
            .parse()
            .ok()
            .filter(|_| !text::is_among("of", self.word(at, 1)))?;
        let near = Days::only(self.today).widened(30).each();
        let readings = Vec::from_iter(near.filter(|it| it.day() == day).map(Days::only));
        Some(Relative {
            is_when: false,
            ..self.found(at, 1, readings)
        })
    }

    /// "Two days ago", "a few years back", "in a week", "for 3 years".
    fn counted(&self, at: usize) -> Option<Relative> {
        let (length, unit, least, most) = self.amount(at)?;
        let next = self.word(at, length);
        let (step, more, is_when) = match () {
            () if text::is_among("ago back", next) => (-1, 1, true),
            () if self.has(at + length, &["from", "now"])
                && !self.word(at, length + 1).is_empty() =>
            {
                (1, 2, true)
            }
            // These may count from another day, or tell how long a thing takes.
            () if text::is_among("later", next) || self.follows(at, "in") => (1, 0, false),
            () if self.follows(at, "for been past last") => (-1, 0, false),
            () => return None,
        };
        let readings = match least == most {
            true => unit.away(self.today, step * least),
            false => self.between(unit, step * least, step * most),
        };
        let is_exact = least == most && !self.follows(at, ROUGHLY);
        Some(Relative {
            is_when,
            is_exact,
            ..self.found(at, length + more, readings)
        })
    }

    /// How many words a count has, and the least and the most that it means.
    fn count(&self, at: usize) -> Option<(usize, i64, i64)> {
        let forms: [(&[&str], i64, i64); 4] = [
            (&["couple", "of"], 2, 3),
            (&["couple"], 2, 3),
            (&["few several some"], 2, 7),
            (&["a an"], 1, 1),
        ];
        if let Some((words, least, most)) = forms.into_iter().find(|(it, ..)| self.has(at, it)) {
            return Some((words.len(), least, most));
        }
        let length = (1..=2).find(|it| Unit::counted(self.word(at, *it)).is_some())?;
        let written = &self.text[self.words[at].0.start..self.words[at + length - 1].0.end];
        let figure = figures::read(written)
            .pop()
            .filter(|it| it.span == (0..written.len()))?;
        let count = figure.numbers().next()?.to_string().parse().ok()?;
        (1..=MOST)
            .contains(&count)
            .then_some((length, count, count))
    }

    /// All the days from one count to another.
    fn between(&self, unit: Unit, one: i64, other: i64) -> Vec<Days> {
        let end = |count| {
            unit.away(self.today, count)
                .first()
                .map_or(self.today, |it| it.first)
        };
        vec![Days::new(end(one), end(other))]
    }

    /// "Tuesday last week", "next week on Tuesday" and "August last year" are one time each.
    fn joined(&self, first: &Relative, second: &Relative) -> Option<Relative> {
        let gap = self.text[first.span.end..second.span.start].trim_matches([' ', ',']);
        let named = |it: &Relative| Unit::named(&self.text[it.span.clone()]);
        let pair = named(first)
            .map(|it| (it, second))
            .or(named(second).map(|it| (it, first)));
        let (part, whole) = pair.filter(|_| ["", "in", "of", "on"].contains(&gap))?;
        let readings = Vec::from_iter(whole.readings.iter().filter_map(|it| part.within(*it)));
        let span = first.span.start..second.span.end;
        (!readings.is_empty()).then_some(Relative {
            span,
            readings,
            is_when: whole.is_when,
            is_exact: whole.is_exact,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some words, said on Tuesday 11 March 2025, and all that they may mean.
    const CASES: &str = "last night | 10 March 2025
the day before yesterday | 9 March 2025
a week from tomorrow | 19 March 2025
a week ago today | 4 March 2025
a year ago yesterday | 10 March 2024
two days before yesterday | 8 March 2025
the day before last Friday | 6 March 2025
two weeks from next Tuesday | 1 April 2025
for two weeks from tomorrow | 25 February 2025, 22 February 2025 to 28 February 2025, 24 February 2025 to 2 March 2025, 12 March 2025
a fortnight tomorrow | 26 March 2025
half a year ago | -
a week and two days ago | -
TOMORROW | 12 March 2025
last Fri | 7 March 2025
last Monday | 10 March 2025, 3 March 2025
last Tuesday | 4 March 2025
next Friday | 14 March 2025, 21 March 2025
on Thursday | 6 March 2025, 13 March 2025
Thursday next week | 20 March 2025, 13 March 2025
last weekend | 8 March 2025 to 9 March 2025
two weekends ago | 1 March 2025 to 2 March 2025
twenty-one days ago | 18 February 2025
a couple of days ago | 8 March 2025 to 9 March 2025
last month | February 2025
next year | 2026
last November | November 2024
August last year | August 2024
last summer | 1 June 2024 to 31 August 2024
on the 2nd | 2 March 2025, 2 April 2025
the last night of the trip | -
every Friday | -
we sat in the sun | -
at last. Week two | -
99999999999 years ago | -";

    #[test]
    fn each_phrase_has_its_readings() {
        let said = Days::only(Date::constant(2025, 3, 11));
        for (words, meant) in CASES.lines().filter_map(|it| it.split_once(" | ")) {
            let readings = read(words, said).into_iter().flat_map(|it| it.readings);
            assert_eq!(
                Vec::from_iter(readings.map(|it| it.to_string())).join(", "),
                meant.trim_matches('-'),
                "{words}"
            );
        }
    }

    #[test]
    fn the_ends_of_the_calendar_are_not_passed() {
        for day in [Date::MIN, Date::MAX] {
            let found = read(
                "999 years ago, next winter, in 999 weeks, on the 1st",
                Days::only(day),
            );
            assert_eq!(found.len(), 4);
        }
    }
}
