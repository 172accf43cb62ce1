//! The days that "last", "this", "next" and "ago" mean, seen from one day. Where people differ, each reading is given.

use jiff::Span;
use jiff::civil::{Date, Weekday};

use crate::days::{Days, shifted};
use crate::text;

/// The names of each day of the week, from Monday.
const WEEKDAYS: [&str; 7] = [
    "monday mon",
    "tuesday tue tues",
    "wednesday wed weds",
    "thursday thu thur thurs",
    "friday fri",
    "saturday sat",
    "sunday sun",
];
/// The seasons of the north, each with its first month.
const SEASONS: [(&str, i8); 4] = [
    ("spring", 3),
    ("summer", 6),
    ("autumn fall", 9),
    ("winter", 12),
];

/// The day of the week that a word names, in full or in short.
pub fn weekday_named(word: &str) -> Option<Weekday> {
    let at = WEEKDAYS.iter().position(|it| text::is_among(it, word))?;
    Weekday::from_monday_zero_offset(at as i8).ok()
}

/// What times are counted in, or what comes round again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Year,
    Weekday(Weekday),
    /// A part of each year: its first month, and how many it has.
    Months(i8, i8),
}

fn months_on(day: Date, count: i64) -> Date {
    Span::new()
        .try_months(count)
        .map_or(day, |it| day.saturating_add(it))
}

impl Unit {
    pub fn named(word: &str) -> Option<Unit> {
        let units = [
            ("day days night nights evening", Unit::Day),
            ("week weeks wk wks", Unit::Week),
            ("weekend weekends", Unit::Weekend),
            ("month months", Unit::Month),
            ("year years yr yrs", Unit::Year),
        ];
        let seasons = SEASONS.map(|(names, first)| (names, Unit::Months(first, 3)));
        let singular = word.strip_suffix('s').unwrap_or(word);
        let mut all = units.into_iter().chain(seasons);
        let unit =
            all.find(|(names, _)| text::is_among(names, word) || text::is_among(names, singular));
        let month = || text::month_named(word).map(|at| Unit::Months(at as i8 + 1, 1));
        unit.map(|(_, unit)| unit)
            .or_else(|| weekday_named(word).map(Unit::Weekday))
            .or_else(month)
    }

    /// What a word after a count measures in, and how many of those it is.
    pub fn counted(word: &str) -> Option<(Unit, i64)> {
        match () {
            () if text::is_among("fortnight fortnights", word) => Some((Unit::Week, 2)),
            () if text::is_among("decade decades", word) => Some((Unit::Year, 10)),
            () => Some((Unit::named(word)?, 1)),
        }
    }

    /// The one that lies `count` after the last which began on or before `today`.
    fn nth(self, today: Date, count: i64) -> Days {
        let weekly = |start: Weekday, length: i64| {
            let first = shifted(today, 7 * count - i64::from(today.weekday().since(start)));
            Days::new(first, shifted(first, length - 1))
        };
        match self {
            Unit::Day => Days::only(shifted(today, count)),
            Unit::Week => weekly(Weekday::Monday, 7),
            Unit::Weekend => weekly(Weekday::Saturday, 2),
            Unit::Weekday(day) => weekly(day, 1),
            Unit::Month => Days::month_of(months_on(today, count)),
            Unit::Year => Days::year_of(months_on(today, 12 * count)),
            Unit::Months(start, length) => {
                let since = i64::from((today.month() - start).rem_euclid(12));
                let first = months_on(today.first_of_month(), 12 * count - since);
                Days::new(
                    first,
                    months_on(first, i64::from(length) - 1).last_of_month(),
                )
            }
        }
    }

    /// This day of a week, or this month of a year. None if those days are no week, or no year.
    pub fn within(self, days: Days) -> Option<Days> {
        let fits = match self {
            Unit::Weekday(_) => days.count() == 7,
            Unit::Months(..) => days == Days::year_of(days.first),
            _ => false,
        };
        fits.then(|| self.nth(days.last, 0))
    }

    /// Whether one follows on another with no gap.
    fn is_measure(self) -> bool {
        matches!(self, Unit::Day | Unit::Week | Unit::Month | Unit::Year)
    }

    /// "Last" for a `step` of -1 and "next" for 1. On a Saturday, "last Friday" is yesterday or eight days ago.
    pub fn beside(self, today: Date, step: i64) -> Vec<Days> {
        let is_within = self.nth(today, 0).meets(Days::only(today));
        let count = if step < 0 && !is_within { 0 } else { step };
        let nearest = self.nth(today, count);
        let around = match self {
            Unit::Months(..) => Days::year_of(today),
            _ => Unit::Week.nth(today, 0),
        };
        let is_in_this = match self {
            // To some, a week starts on Sunday.
            Unit::Weekday(_) if today.weekday() == Weekday::Sunday && step > 0 => true,
            Unit::Weekend if step < 0 => nearest.widened(1).meets(Days::only(today)),
            _ => nearest.meets(around),
        };
        let other = match self {
            // "Last week" is also the last seven days.
            Unit::Week => Some(Days::new(shifted(today, step), shifted(today, 7 * step))),
            _ => (!self.is_measure() && is_in_this).then(|| self.nth(today, count + step)),
        };
        [nearest].into_iter().chain(other).collect()
    }

    /// "This week", or "on Friday", which may have been or be to come.
    pub fn around(self, today: Date) -> Vec<Days> {
        let own = self.nth(today, 0);
        match self {
            Unit::Week => vec![own, Days::only(today).widened(3)],
            Unit::Weekday(day) if day == today.weekday() => {
                [0, -1, 1].map(|it| self.nth(today, it)).into()
            }
            _ if own.meets(Days::only(today)) => vec![own],
            _ => vec![own, self.nth(today, 1)],
        }
    }

    /// So many from today, or with a negative count so many ago: the very day, and what people round to it.
    pub fn away(self, today: Date, count: i64) -> Vec<Days> {
        let rounded = |day: Date, slack| {
            [
                Days::only(day),
                Days::only(day).widened(slack),
                self.nth(today, count),
            ]
        };
        match self {
            Unit::Day => vec![self.nth(today, count)],
            Unit::Week => rounded(shifted(today, 7 * count), 3).into(),
            Unit::Month => rounded(months_on(today, count), 10).into(),
            Unit::Year => rounded(months_on(today, 12 * count), 90).into(),
            _ => {
                let further = |near: Days| self.nth(near.first, count - count.signum());
                self.beside(today, count.signum())
                    .into_iter()
                    .map(further)
                    .collect()
            }
        }
    }
}
