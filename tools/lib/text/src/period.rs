//! When something was said, as exactly as that is known: a day, a month or a year.

use std::fmt;
use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::days::Days;
use crate::language::Language;
use crate::{figures, text};

/// The years that a run of digits in a name is taken for.
const YEARS: Range<i16> = 1900..2200;

/// A day, a month or a year. They sort by their starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Period {
    pub year: i16,
    month: Option<i8>,
    day: Option<i8>,
}

impl Period {
    /// None if the calendar has no such day.
    pub fn new(year: i16, month: Option<i8>, day: Option<i8>) -> Option<Period> {
        Date::new(year, month.unwrap_or(1), day.unwrap_or(1)).ok()?;
        Some(Period { year, month, day })
    }

    /// Reads `2031`, `2031-06` or `2031-06-09`, and nothing else.
    fn of_digits(text: &str) -> Option<Period> {
        let mut parts = text.splitn(3, '-');
        let year = parts.next().filter(|it| it.len() == 4)?.parse().ok()?;
        let mut next = || parts.next().map(str::parse).transpose().ok();
        Period::new(year, next()?, next()?)
    }

    /// The value of a field that is meant to be a date, however it is spelled.
    pub fn of_field(text: &str) -> Option<Period> {
        let year = || Period::of_digits(&figures::first_date(text)?);
        Period::in_name(text).or_else(year)
    }

    /// The first date of a text that has a month and a year, with its place. A year alone may be any number.
    /// One that may be either of two days gives its year.
    pub fn in_text(text: &str) -> Option<(Range<usize>, Period)> {
        Period::in_text_of(Language::ENGLISH, text)
    }

    /// The same in a text of some language. One line may still be in another.
    pub fn in_text_of(language: Language, text: &str) -> Option<(Range<usize>, Period)> {
        may_have_year(text).then_some(())?;
        let language = if language.is_english() {
            Language::by_words(text)
        } else {
            language
        };
        let figures = language.gloss(text).figures().into_iter();
        let mut dates = figures.filter(|figure| figure.dates().next().is_some());
        dates.find_map(|mut figure| {
            figure.readings.dedup();
            let period = Period::of_digits(&figure.as_date(text)?)?;
            Some((figure.span, period))
        })
    }

    /// The date in a path or a title, where it may also be spelled `20310609`, `2031_06` or `june-2031`.
    pub fn in_name(name: &str) -> Option<Period> {
        let runs: Vec<(usize, &str)> = digit_runs(name).collect();
        (may_have_year(name) || runs.iter().any(|(_, digits)| digits.len() > 4)).then_some(())?;
        let spelled = Period::in_text(&with_capitals(name)).map(|(_, period)| period);
        let year_first = (0..runs.len()).find_map(|at| year_first(name, &runs[at..]));
        Period::most_exact([spelled, year_first])
    }

    /// The first of some dates, or a later one that lies within it and so says more.
    pub fn most_exact(dates: impl IntoIterator<Item = Option<Period>>) -> Option<Period> {
        let dates = dates.into_iter().flatten();
        dates.reduce(|own, next| if own.holds(next) { next } else { own })
    }

    /// All its days.
    pub fn days(self) -> Days {
        let last = match (self.month, self.day) {
            (None, _) => self.start().last_of_year(),
            (_, None) => self.start().last_of_month(),
            _ => self.start(),
        };
        Days::new(self.start(), last)
    }

    fn holds(self, other: Period) -> bool {
        self.first_day() <= other.first_day() && other.last_day() <= self.last_day()
    }

    fn start(self) -> Date {
        Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)).unwrap_or_default()
    }

    /// Its first day, as a count of days.
    pub fn first_day(self) -> i64 {
        day_number(self.start())
    }

    /// Its last day, in the same count.
    pub fn last_day(self) -> i64 {
        day_number(self.days().last)
    }

    /// Its last second, in UTC.
    pub fn end(self) -> Timestamp {
        let days = self.last_day() + 1 - day_number(Date::constant(1970, 1, 1));
        Timestamp::from_second(days * 86_400 - 1).unwrap_or(Timestamp::MAX)
    }

    /// Whether all of it lies after all of the other.
    pub fn is_after(self, other: Period) -> bool {
        self.first_day() > other.last_day()
    }
}

fn day_number(date: Date) -> i64 {
    date.duration_since(Date::ZERO).as_hours() / 24
}

/// Chinese and Japanese may write one with no ASCII digit.
fn may_have_year(text: &str) -> bool {
    digit_runs(text).any(|(_, digits)| digits.len() == 4) || text.contains('年')
}

fn digit_runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    let runs = runs.filter(|digits| !digits.is_empty());
    runs.map(|digits| (digits.as_ptr().addr() - text.as_ptr().addr(), digits))
}

/// Names are often in lower case and have no spaces, and a month is known by its capital.
fn with_capitals(name: &str) -> String {
    let name = name.replace('_', " ").replace("-", " - ");
    let capital = |(span, word): (Range<usize>, &str)| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        (span, first.to_uppercase() + &rest.to_lowercase())
    };
    let spelled = text::splice(&name, text::words(&name).map(capital).collect());
    let apart = spelled.replace(" - ", " ");
    let has_month = text::words(&spelled).any(|(_, word)| text::is_month(word))
        || (apart != spelled && Language::by_words(&apart).names_a_month_in(&apart));
    spelled.replace(" - ", if has_month { " " } else { "-" })
}

/// The date that starts with the first of these runs of digits.
fn year_first(name: &str, runs: &[(usize, &str)]) -> Option<Period> {
    let (start, digits) = *runs.first()?;
    let year = digits.get(..4)?.parse().ok();
    let year = year.filter(|year| YEARS.contains(year))?;
    // A camera or a recorder may add the time of day.
    if matches!(digits.len(), 8 | 12 | 14) {
        return Period::new(year, digits[4..6].parse().ok(), digits[6..8].parse().ok());
    }
    let part = |at: usize| {
        let (from, digits) = *runs.get(at)?;
        let is_joined = from == start + 2 + 3 * at && name[..from].ends_with(['-', '_', '.', '/']);
        digits
            .parse()
            .ok()
            .filter(|_| is_joined && digits.len() == 2)
    };
    let month = part(1).filter(|_| digits.len() == 4)?;
    // `2011-12` may as well be a season.
    let is_season = part(2).is_none() && i16::from(month) == year % 100 + 1;
    // `2031-07-4432` is the number of an order.
    let goes_on = part(2).is_none() && runs.get(2).is_some_and(|(from, _)| *from == start + 8);
    Period::new(year, Some(month), part(2)).filter(|_| !is_season && !goes_on)
}

impl std::str::FromStr for Period {
    type Err = String;

    /// Reads what a user gives to a flag.
    fn from_str(text: &str) -> Result<Period, String> {
        let spelled = || {
            let (span, period) = Period::in_text(text)?;
            (span.start == 0 && period.month.is_some()).then_some(period)
        };
        let period = Period::of_digits(text).or_else(spelled);
        period.ok_or_else(|| "expected a date such as 2031-06-09, 2031-06 or 2031".to_owned())
    }
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04}", self.year)?;
        let mut parts = self.month.into_iter().chain(self.day);
        parts.try_for_each(|part| write!(formatter, "-{part:02}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_date_in_any_usual_spelling() {
        for (name, date) in [
            ("2031-06-09-minutes.md", "2031-06-09"),
            ("minutes_2031_06_09", "2031-06-09"),
            ("scan20310609.pdf", "2031-06-09"),
            ("2031/06/09/notes.md", "2031-06-09"),
            ("minutes-2031-06.md", "2031-06"),
            ("minutes-9-june-2031.md", "2031-06-09"),
            ("minutes-2031-06-09-june.md", "2031-06-09"),
            ("Minutes of June 9th, 2031", "2031-06-09"),
            ("june_2031", "2031-06"),
            ("25.06.2031", "2031-06-25"),
            ("06.06.2031", "2031-06-06"),
            ("03-04-2031", "2031"),
        ] {
            let found = Period::in_name(name).map(|it| it.to_string());
            assert_eq!(found.as_deref(), Some(date), "{name}");
        }
    }

    #[test]
    fn other_numbers_are_no_date() {
        for name in [
            "rfc-2119",
            "Windows 2000",
            "invoice-12345678",
            "season-2011-12",
            "2031-02-30",
            "PO-2031-07-4432",
            "june",
        ] {
            assert_eq!(Period::in_name(name), None, "{name}");
        }
    }
}
