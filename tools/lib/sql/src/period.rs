//! Years, quarters and months: those that a sentence names, and those that a query was run for.

use okf_text::text;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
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

    pub fn a_year_earlier(self) -> Period {
        match self {
            Period::Year(year) => Period::Year(year - 1),
            other => other,
        }
    }

    /// That which one word names: `2026`, `FY26`, `Q2`, `March` or `Mar`.
    pub fn of_word(word: &str) -> Option<Period> {
        let digits = word.strip_prefix("FY").unwrap_or(word);
        let month = || {
            MONTHS
                .iter()
                .zip(1..)
                .find(|(name, _)| text::is_month(word) && name.starts_with(word))
        };
        match (digits.parse::<i16>(), digits.len()) {
            (Ok(year @ 1900..2200), 4) => Some(Period::Year(year)),
            (Ok(year), 2) if digits != word => Some(Period::Year(2000 + year)),
            _ => match word.strip_prefix('Q').map(str::parse) {
                Some(Ok(quarter @ 1..=4)) => Some(Period::Quarter(quarter)),
                _ => month().map(|(_, number)| Period::Month(number)),
            },
        }
    }
}

/// The periods that a text names, each with its place.
pub fn named_in(text: &str) -> Vec<(usize, Period)> {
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
        periods.push((span.start, period));
        // "2025/26" goes by either year.
        if let Period::Year(year) = period
            && after
                .strip_prefix(['/', '–'])
                .is_some_and(|it| it.starts_with(&format!("{:02}", (year + 1) % 100)))
        {
            periods.push((span.start, Period::Year(year + 1)));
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
            periods.extend([first, last].map(|it| Period::Month(it.month())));
        }
        [only, ..] => periods.push(Period::Year(only.year())),
    }
    periods
}

/// A period that is named, and one of its kind that was asked for, if none of that kind is both.
pub fn clash(named: &[Period], asked: &[Period]) -> Option<(Period, Period)> {
    named.iter().find_map(|period| {
        let alike = || asked.iter().filter(|it| it.is_like(*period));
        alike()
            .next()
            .filter(|_| !alike().any(|it| named.contains(it)))
            .map(|it| (*period, *it))
    })
}
