//! The figures in a text, by their values: `$5k` is `$5,000`, `3 March 2026` is `2026-03-03`, and `20 MB` is not `20 GB`.

mod amount;
mod currencies;
mod dates;
mod numerals;
mod raised;
mod ranges;
mod units;

use std::ops::Range;

use bigdecimal::BigDecimal;

use crate::language::Language;
use crate::text;
pub use amount::{Amount, Measure};
pub use dates::Date;
pub(crate) use dates::full_year;
pub(crate) use numerals::{decimal, spelled as in_words};
pub use raised::lowered;
pub use units::{Unit, scale_named};
pub(crate) use units::{name_of_scale, power_of_ten};

/// One way to read a figure.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(BigDecimal),
    Date(Date),
    /// A version or a time of day, which is the same only if it is spelled the same.
    Code(String),
}

/// How a figure is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Digits,
    Words,
    /// A word that may not be meant as a figure: "one", "second", "half", "the 1990s".
    Loose,
    /// The digits of a name, as in `SHA-256`.
    Name,
}

/// A number, a date or a time, as it stands in a text.
#[derive(Clone, Debug)]
pub struct Figure {
    pub span: Range<usize>,
    /// The plain reading first. `5m` may also be five million, and `03/04/2026` either of two days.
    pub readings: Vec<Value>,
    pub unit: Option<Unit>,
    pub form: Form,
    /// The power of ten that a word such as "million" gave it.
    pub scale: i64,
    /// The numbers that it may only seem to be made of: `16 400` may be two.
    pub parts: Vec<BigDecimal>,
    /// Whether its first reading is a power. Any other takes the raised digits for a note: `40^2`.
    pub is_power: bool,
}

impl Figure {
    fn new(span: Range<usize>, readings: Vec<Value>, form: Form) -> Figure {
        Figure {
            span,
            readings,
            unit: None,
            form,
            scale: 0,
            parts: Vec::new(),
            is_power: false,
        }
    }

    /// The readings that are numbers.
    pub fn numbers(&self) -> impl Iterator<Item = &BigDecimal> {
        self.readings.iter().filter_map(|it| {
            if let Value::Number(number) = it {
                Some(number)
            } else {
                None
            }
        })
    }

    /// Its numbers times a power of ten, as readings.
    pub fn scaled(&self, power: i64) -> Vec<Value> {
        let scaled = |it: &BigDecimal| Value::Number(it * units::power_of_ten(power));
        self.numbers().map(scaled).collect()
    }

    /// The readings that are dates.
    pub fn dates(&self) -> impl Iterator<Item = &Date> {
        self.readings.iter().filter_map(|it| {
            if let Value::Date(date) = it {
                Some(date)
            } else {
                None
            }
        })
    }

    /// The figure of this text as `2026-03-23`, `2026-03` or `2026`. One that may be either of two days gives its year.
    pub fn as_date(&self, text: &str) -> Option<String> {
        match Vec::from_iter(self.dates())[..] {
            [] => {
                let year = text[self.span.clone()].parse::<u32>().ok();
                Some(year.filter(|it| (1500..=2200).contains(it))?.to_string())
            }
            [Date { year, month, day }] => {
                let day = day.map_or(String::new(), |day| format!("-{day:02}"));
                Some(format!("{}-{month:02}{day}", (*year)?))
            }
            [date, ..] => Some(date.year?.to_string()),
        }
    }

    /// Whether two figures can be read as the same. A unit counts only where both have one, and 2 hours are 120 minutes.
    pub fn equals(&self, other: &Figure) -> bool {
        match (&self.unit, &other.unit) {
            _ if self.is_power
                && other.is_power
                && self.readings.first() != other.readings.first() =>
            {
                false
            }
            (Some(own), Some(theirs)) => {
                let is_same = |number: &BigDecimal| {
                    other
                        .numbers()
                        .any(|it| own.in_base(number) == theirs.in_base(it))
                };
                own.is_like(theirs) && self.numbers().any(is_same)
            }
            _ => self.readings.iter().any(|it| other.readings.contains(it)),
        }
    }

    /// Whether this equals the other only by a guess at what the raised digits of that are: 8 or 64 for `8^2`.
    pub fn guesses_at(&self, other: &Figure) -> bool {
        let [_, Value::Number(base)] = &other.readings[..] else {
            return false;
        };
        let is_power = self.readings.contains(&other.readings[0]);
        let is_base = self.numbers().any(|it| it == base);
        other.is_power
            && !self.is_power
            && is_power != is_base
            && (is_power || *base <= raised::LARGEST_PLAIN_BASE)
    }

    /// Whether this is the other, rounded to the digits that this shows, as "1.2 million" is 1,234,567.
    pub fn rounds(&self, other: &Figure) -> bool {
        let is_rounding = |shown: &BigDecimal| {
            let places = shown.normalized().fractional_digit_count();
            other.numbers().any(|exact| {
                exact.with_scale_round(places, bigdecimal::RoundingMode::HalfUp) == *shown
            })
        };
        self.unit
            .zip(other.unit)
            .is_none_or(|(own, theirs)| own.may_be(&theirs))
            && self.numbers().any(is_rounding)
    }

    /// Whether this is the other with a scale that a heading gives, as "4 million" is the 4 under "Millions".
    pub fn scales(&self, other: &Figure, heading: &str) -> bool {
        let gives_it = |(span, word): (Range<usize>, &str)| {
            let before = &heading[..span.start];
            // "Cases per million" are not millions, and the scale of "2 million" is that number's alone.
            let is_taken = before.ends_with("per ")
                || before.trim_end_matches(' ').ends_with(char::is_numeric);
            let power = units::scale_named(word.trim_end_matches('s')).filter(|_| !is_taken);
            let power = power.filter(|it| *it == self.scale || word.len() > 1);
            power.is_some_and(|power| {
                other
                    .scaled(power)
                    .iter()
                    .any(|it| self.readings.contains(it))
            })
        };
        self.scale > 0 && other.scale == 0 && text::words(heading).any(gives_it)
    }
}

/// The English words of which figures are made.
pub(crate) fn words() -> impl Iterator<Item = &'static str> {
    numerals::words().chain(units::words())
}

/// The first date of a text, as [`Figure::as_date`] spells it.
pub fn first_date(text: &str) -> Option<String> {
    let gloss = Language::by_words(text).gloss(text);
    read(&gloss.text)
        .iter()
        .find_map(|it| it.as_date(&gloss.text))
}

/// Every figure of a text, in order.
pub fn read(text: &str) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..]
        .find(|c: char| c.is_ascii_alphanumeric() || "½¼¾".contains(c) || lowered(c).is_some())
        .map(|it| at + it)
    {
        let floor = figures.last().map_or(0, |it| it.span.end);
        let found = raised::on_a_word(text, floor, start)
            .or_else(|| dates::read(text, start))
            .or_else(|| numerals::read(text, start));
        let word = text[start..]
            .find(|c: char| !c.is_alphabetic())
            .unwrap_or(text.len() - start);
        at = found
            .as_ref()
            .map_or(text.ceil_char_boundary(start + word.max(1)), |figure| {
                figure.span.end
            });
        if let Some(mut figure) = found {
            if let Some(earlier) = figures.last_mut() {
                ranges::share(text, earlier, &mut figure);
            }
            figures.push(figure);
        }
    }
    figures
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(text: &str) -> Figure {
        let figures = read(text);
        assert_eq!(figures.len(), 1, "{text}: {figures:?}");
        figures[0].clone()
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [
            ("$5k", "5,000 dollars"),
            ("16 400", "16,400"),
            ("4 million", "4,000,000"),
            ("£1.5bn", "1500 million pounds"),
            ("twenty-five", "25"),
            ("two hundred and six", "206"),
            ("minus 18", "−18"),
            ("2 hours", "120 minutes"),
            ("3 March 2026", "2026-03-03"),
            ("March 3rd, 2026", "3 Mar 2026"),
            ("1.234,50 €", "EUR 1234.5"),
            ("8%", "8 per cent"),
            ("2:30 pm", "14:30"),
            ("v2.3", "2.3"),
            ("a 30-day", "30 days"),
            (".5", "0.50"),
            ("-$40", "$-40"),
        ] {
            assert!(only(a).equals(&only(b)), "{a} and {b}");
        }
    }

    #[test]
    fn a_sign_a_scale_or_a_unit_makes_another_value() {
        for (a, b) in [
            ("18", "-18"),
            ("4 million", "4 billion"),
            ("20 MB", "20 GB"),
            ("$40", "€40"),
            ("30 days", "30 months"),
            ("5%", "5 days"),
            ("3 March 2026", "4 March 2026"),
            ("1.2.3", "1.2.4"),
            ("20 °C", "20 °F"),
            ("$4M", "$4"),
            ("9 am", "9 pm"),
        ] {
            assert!(!only(a).equals(&only(b)), "{a} and {b}");
        }
    }

    #[test]
    fn a_dash_between_numbers_or_after_a_name_is_no_sign() {
        assert!(read("10-14 days")[1].equals(&only("14")));
        assert!(only("SHA-256").equals(&only("256")));
    }
}
