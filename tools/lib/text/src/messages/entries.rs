//! The headings that date the entries of a diary or a log.

use crate::figures;
use crate::period::Period;
use crate::relative::{is_weekday, weekday_named};
use crate::text;

/// The date of a heading that is that of a message or an entry: `Ida (2031-06-09)`, or `9 June 2031`.
pub(super) fn date_of_entry(heading: &str) -> Option<Period> {
    let (span, date) = Period::in_text(heading)?;
    let is_first = text::words(&heading[..span.start]).all(|(_, word)| is_weekday(word));
    let is_in_brackets = heading[..span.start].contains('(') && heading.trim_end().ends_with(')');
    (is_first || is_in_brackets).then_some(date)
}

/// The date of a heading such as `Monday, 9 June`, in a diary of some year.
pub(super) fn day_in_year(heading: &str, year: i16) -> Option<Period> {
    let figure = figures::read(heading).into_iter().next()?;
    let date = figure.dates().find(|it| it.year.is_none())?;
    let before = text::words(&heading[..figure.span.start]);
    let mut before = before.filter(|(_, word)| *word != "the");
    let weekday = match before.next() {
        Some((_, word)) => Some(weekday_named(word).filter(|_| before.next().is_none())?),
        None => None,
    };
    let on = |year| Period::new(year, Some(date.month as i8), Some(date.day? as i8));
    // A diary may run over the turn of its year, which the day of the week shows.
    let mut near = [0, 1, -1].into_iter().filter_map(|it| on(year + it));
    near.find(|it| Some(it.days().first.weekday()) == weekday)
        .or(on(year))
}

/// The date of a heading that is only the name of a month.
pub(super) fn month_in_year(heading: &str, year: i16) -> Option<Period> {
    let month = text::month_named(heading.trim())?;
    Period::new(year, Some(month as i8 + 1), None)
}

/// The year that a title names.
pub(super) fn year_in(title: &str) -> Option<i16> {
    Period::of_field(title).map(|it| it.year)
}
