//! Years, quarters and months: those that a sentence names, and those that a query was run for.

use std::ops::Range;

use okf_text::text::{self, MONTHS};

const ORDINALS: [&str; 4] = ["first", "second", "third", "fourth"];

#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Year(i16),
    Quarter(i8),
    Month(i8),
}

impl std::fmt::Display for Period {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Period::Year(year) => write!(formatter, "{year}"),
            Period::Quarter(quarter) => write!(formatter, "Q{quarter}"),
            Period::Month(month) => formatter.write_str(MONTHS[*month as usize - 1]),
        }
    }
}

impl Period {
    /// Whether both are years, both quarters or both months.
    pub fn is_like(self, other: Period) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    /// A year and the one before it; nothing for a quarter or a month.
    pub fn with_year_before(self) -> Vec<Period> {
        match self {
            Period::Year(year) => vec![self, Period::Year(year - 1)],
            _ => Vec::new(),
        }
    }

    /// That which one word names: `2026`, `FY26`, `Q2`, `March` or `Mar`.
    pub fn of_word(word: &str) -> Option<Period> {
        let digits = word.strip_prefix("FY").unwrap_or(word);
        match (digits.parse::<i16>(), digits.len()) {
            (Ok(year @ 1900..2200), 4) => Some(Period::Year(year)),
            (Ok(year), 2) if digits != word => Some(Period::Year(2000 + year)),
            _ => match word.strip_prefix('Q').map(str::parse) {
                Some(Ok(quarter @ 1..=4)) => Some(Period::Quarter(quarter)),
                _ => text::month_named(word).map(|at| Period::Month(at as i8 + 1)),
            },
        }
    }
}

/// The periods that a text names, each with its place.
pub fn named_in(text: &str) -> Vec<(Range<usize>, Period)> {
    let mut periods = Vec::new();
    for (span, word) in text::words(text) {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let ordinal = ORDINALS
            .iter()
            .zip(1..)
            .find(|(it, _)| word.eq_ignore_ascii_case(it));
        let quarter =
            ordinal.filter(|_| after.get(1..).is_some_and(|it| it.starts_with("quarter")));
        let is_amount = before.ends_with(['€', '$', '£', '¥']) || after.starts_with('%');
        let Some(period) = quarter
            .map(|(_, it)| Period::Quarter(it))
            .or(Period::of_word(word))
            .filter(|_| !is_amount)
        else {
            continue;
        };
        // "30 June" is a day, and says nothing of how long a period was.
        let is_day =
            |word: Option<&str>| word.is_some_and(|it| it.len() <= 2 && it.parse::<u8>().is_ok());
        let has_day = is_day(
            before
                .trim_end()
                .rsplit(|c: char| !c.is_alphanumeric())
                .next(),
        ) || is_day(
            after
                .trim_start()
                .split(|c: char| !c.is_alphanumeric())
                .next(),
        );
        if matches!(period, Period::Month(_)) && has_day {
            continue;
        }
        periods.push((span.clone(), period));
        let Period::Year(year) = period else {
            continue;
        };
        let digits = after
            .get(1..)
            .and_then(|it| it.split(|c: char| !c.is_ascii_digit() && c != '-').next());
        match (
            after.chars().next(),
            digits
                .filter(|it| it.len() == 2)
                .and_then(|it| it.parse::<i8>().ok()),
        ) {
            // "2025/26" goes by either year.
            (Some('/' | '-'), Some(next)) if i16::from(next) == (year + 1) % 100 => {
                periods.push((span, Period::Year(year + 1)))
            }
            (Some('-'), Some(month @ 1..=12)) => periods.push((span, Period::Month(month))),
            _ => {}
        }
    }
    periods
}

/// The periods that some named values ask for. A bare number is one only if its name says so.
pub fn asked_by(values: &[(String, String)]) -> Vec<Period> {
    let (mut periods, mut days) = (Vec::new(), Vec::<jiff::civil::Date>::new());
    for (name, value) in values {
        let is_called = |names: &[&str]| names.iter().any(|it| name.to_lowercase().contains(it));
        let capitalised =
            value.get(..1).unwrap_or_default().to_uppercase() + value.get(1..).unwrap_or_default();
        if let Some(day) = value.get(..10).and_then(|it| it.parse().ok()) {
            days.push(day);
        } else if let Ok(first) = format!("{value}-01").parse::<jiff::civil::Date>() {
            periods.extend([Period::Year(first.year()), Period::Month(first.month())]);
        } else if let Ok(number) = value.parse::<i16>() {
            periods.extend(match number {
                1..=12 if name.eq_ignore_ascii_case("month") || name.ends_with("_month") => {
                    Some(Period::Month(number as i8))
                }
                1..=4 if is_called(&["qtr"]) || name.to_lowercase().ends_with("quarter") => {
                    Some(Period::Quarter(number as i8))
                }
                1900..2200
                    if is_called(&["year", "yr", "fy", "period", "season", "jahr", "ann"])
                        || name == "y" =>
                {
                    Some(Period::Year(number))
                }
                _ => None,
            });
        } else if is_called(&["year", "fy", "quarter", "qtr", "month", "period"]) {
            periods.extend(named_in(&capitalised).into_iter().map(|(_, it)| it));
        }
    }
    days.sort();
    match days[..] {
        [] => {}
        // A range often ends on the first day that is not in it.
        [first, .., last] if first < last => {
            let last = if last.day() == 1 {
                last.yesterday().unwrap_or(last)
            } else {
                last
            };
            periods.extend([first, last].map(|it| Period::Year(it.year())));
            let is_quarter = first.month() % 3 == 1
                && (last.year(), last.month()) == (first.year(), first.month() + 2);
            if is_quarter {
                periods.push(Period::Quarter(last.month() / 3));
            } else if (first.year(), first.month()) == (last.year(), last.month()) {
                periods.push(Period::Month(first.month()));
            }
        }
        [only, ..] => periods.push(Period::Year(only.year())),
    }
    periods
}

/// A period that is named, and one that was asked for in its place. With `is_whole_year`, nothing but a year was asked.
pub fn clash(named: &[Period], asked: &[Period], is_whole_year: bool) -> Option<(Period, Period)> {
    let apart = |periods: &[Period]| -> (Vec<Period>, Vec<Period>) {
        periods.iter().partition(|it| matches!(it, Period::Year(_)))
    };
    let ((named_years, named_parts), (asked_years, mut asked_parts)) = (apart(named), apart(asked));
    let differ = |named: &[Period], asked: &[Period]| {
        named
            .first()
            .copied()
            .zip(asked.first().copied())
            .filter(|_| !asked.iter().any(|it| named.contains(it)))
    };
    if is_whole_year {
        asked_parts.clone_from(&asked_years);
    }
    // "April to June" may be a quarter, or a fiscal year.
    let is_range =
        named_parts.len() > 1 && !asked_parts.iter().any(|it| it.is_like(named_parts[0]));
    differ(&named_years, &asked_years).or(differ(&named_parts, &asked_parts).filter(|_| !is_range))
}
