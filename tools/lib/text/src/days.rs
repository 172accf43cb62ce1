//! A run of days in the calendar.

use std::fmt;

use jiff::Span;
use jiff::civil::Date;

/// The days from one to another, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

/// The day that lies `count` days after another, or the last that the calendar has.
pub(crate) fn shifted(day: Date, count: i64) -> Date {
    Span::new()
        .try_days(count)
        .map_or(day, |it| day.saturating_add(it))
}

impl Days {
    /// The days between two, in either order.
    pub fn new(one: Date, other: Date) -> Days {
        Days {
            first: one.min(other),
            last: one.max(other),
        }
    }

    /// One day.
    pub fn only(day: Date) -> Days {
        Days::new(day, day)
    }

    /// The month that a day is in.
    pub fn month_of(day: Date) -> Days {
        Days::new(day.first_of_month(), day.last_of_month())
    }

    /// The year that a day is in.
    pub fn year_of(day: Date) -> Days {
        Days::new(day.first_of_year(), day.last_of_year())
    }

    /// How many there are.
    pub fn count(self) -> i64 {
        self.last.duration_since(self.first).as_hours() / 24 + 1
    }

    /// Whether the two have a day in common.
    pub fn meets(self, other: Days) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// These, with so many more on each side.
    pub fn widened(self, count: i64) -> Days {
        Days::new(shifted(self.first, -count), shifted(self.last, count))
    }

    /// Each of them.
    pub fn each(self) -> impl Iterator<Item = Date> {
        self.first
            .series(Span::new().days(1))
            .take_while(move |it| *it <= self.last)
    }
}

impl fmt::Display for Days {
    /// `9 June 2031`, `June 2031`, `2031`, or two days with "to" between them.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [first, last] = [self.first, self.last].map(|it| it.strftime("%-d %B %Y"));
        match *self {
            days if days.first == days.last => write!(formatter, "{first}"),
            days if days == Days::month_of(days.first) => {
                write!(formatter, "{}", days.first.strftime("%B %Y"))
            }
            days if days == Days::year_of(days.first) => write!(formatter, "{}", days.first.year()),
            _ => write!(formatter, "{first} to {last}"),
        }
    }
}
