//! Dates and times of day.

use super::{Figure, Form, Value};

/// A month, with its day or its year or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub year: Option<u32>,
    pub month: u32,
    pub day: Option<u32>,
}

/// Reads from the start of a text. Each method gives none, and takes nothing, if its thing is not there.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn number(&mut self, lengths: std::ops::RangeInclusive<usize>, most: u32) -> Option<u32> {
        let (digits, rest) = self
            .0
            .split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits
            .parse()
            .ok()
            .filter(|number| lengths.contains(&digits.len()) && *number <= most)?;
        self.0 = rest;
        Some(number)
    }

    fn take(&mut self, among: &[&str]) -> Option<()> {
        self.0 = among.iter().find_map(|it| self.0.strip_prefix(it))?;
        Some(())
    }

    fn day(&mut self) -> Option<u32> {
        let day = self.number(1..=2, 31)?;
        self.take(&["st", "nd", "rd", "th"]);
        Some(day)
    }

    fn month(&mut self) -> Option<u32> {
        let (word, rest) = self
            .0
            .split_at(self.0.bytes().take_while(u8::is_ascii_alphabetic).count());
        let at = crate::text::month_named(word)?;
        self.0 = rest
            .strip_prefix('.')
            .filter(|_| word.len() <= 4 && word != "May")
            .unwrap_or(rest);
        Some(at as u32 + 1)
    }

    fn year_after_gap(&mut self) -> Option<u32> {
        self.attempt(|it| {
            it.take(&[", ", " of ", " ", "-", "\n"])
                .and_then(|()| it.number(4..=4, 9999))
        })
    }

    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }
}

/// The date or time that starts here.
pub(super) fn read(text: &str, start: usize) -> Option<Figure> {
    let mut cursor = Cursor(&text[start..]);
    let readings = [year_first, year_last, day_first, month_first, time]
        .into_iter()
        .find_map(|form| cursor.attempt(form))?;
    Some(Figure::new(
        start..text.len() - cursor.0.len(),
        readings,
        Form::Digits,
    ))
}

fn date(year: Option<u32>, month: u32, day: Option<u32>) -> Option<Value> {
    ((1..=12).contains(&month) && day != Some(0)).then_some(Value::Date(Date { year, month, day }))
}

fn year_first(cursor: &mut Cursor) -> Option<Vec<Value>> {
    let year = cursor.number(4..=4, 9999)?;
    cursor.take(&["-", "/"])?;
    let month = cursor.number(2..=2, 12)?;
    cursor.take(&["-", "/"])?;
    let day = cursor.number(2..=2, 31)?;
    cursor.attempt(|it| {
        it.take(&["T"])
            .filter(|()| it.0.starts_with(|c: char| c.is_ascii_digit()))
    });
    Some(vec![date(Some(year), month, Some(day))?])
}

/// The year that two digits stand for.
pub(crate) fn full_year(year: u32) -> u32 {
    const LAST_CENTURY: u32 = 70;
    year + if year < LAST_CENTURY { 2000 } else { 1900 }
}

/// The day or the month may come first.
fn year_last(cursor: &mut Cursor) -> Option<Vec<Value>> {
    let first = cursor.number(1..=2, 31)?;
    cursor.take(&["/", ".", "-"])?;
    let second = cursor.number(1..=2, 31)?;
    let has_slash = cursor.0.starts_with('/');
    cursor.take(&["/", ".", "-"])?;
    let short = |it: &mut Cursor| {
        let year = it
            .number(2..=2, 99)
            .filter(|_| has_slash && !it.0.starts_with('/'));
        year.map(full_year)
    };
    let year = Some(cursor.number(4..=4, 9999).or_else(|| short(cursor))?);
    let readings: Vec<Value> = [
        date(year, second, Some(first)),
        date(year, first, Some(second)),
    ]
    .into_iter()
    .flatten()
    .collect();
    Some(readings).filter(|it| !it.is_empty())
}

fn day_first(cursor: &mut Cursor) -> Option<Vec<Value>> {
    let day = cursor.day()?;
    // "3. August 2021" is German, which so few words do not tell.
    let has_point = cursor.take(&[". "]).is_some();
    if !has_point {
        cursor.take(&[" of ", " ", "-", "\n", "\u{a0}"])?;
    }
    let month = cursor.month()?;
    let year = cursor.year_after_gap();
    (year.is_some() || !has_point).then_some(())?;
    Some(vec![date(year, month, Some(day))?])
}

fn month_first(cursor: &mut Cursor) -> Option<Vec<Value>> {
    let month = cursor.month()?;
    let day = cursor.attempt(|it| it.take(&[" ", "\n", "\u{a0}"]).and_then(|()| it.day()));
    let year = cursor.year_after_gap();
    day.or(year)?;
    Some(vec![date(year, month, day)?])
}

/// `14:30`, `2:30 pm` or `9am`. With no "am" or "pm", an hour before noon may be either.
fn time(cursor: &mut Cursor) -> Option<Vec<Value>> {
    let hour = cursor.number(1..=2, 24)?;
    let minute = cursor.attempt(|it| it.take(&[":"]).and_then(|()| it.number(2..=2, 59)));
    let mut is_marked = |marks: &[&str]| {
        let marked = cursor.attempt(|it| {
            it.take(&[" ", "\n", "\u{a0}", "\u{202f}"]);
            it.take(marks)
                .filter(|()| !it.0.starts_with(char::is_alphanumeric))
        });
        marked.is_some()
    };
    let hours = if is_marked(&["am", "a.m.", "AM"]) {
        vec![hour % 12]
    } else if is_marked(&["pm", "p.m.", "PM"]) {
        vec![hour % 12 + 12]
    } else {
        minute?;
        [hour]
            .into_iter()
            .chain((1..12).contains(&hour).then_some(hour + 12))
            .collect()
    };
    Some(
        hours
            .into_iter()
            .map(|hour| Value::Code(format!("{hour}:{:02}", minute.unwrap_or(0))))
            .collect(),
    )
}
