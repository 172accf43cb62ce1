//! What Unicode and CLDR know, by way of ICU4X.

use icu_datetime::input::Date;
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use icu_locale_core::Locale;
use icu_properties::props::{GeneralCategory, SentenceTerminal};
use icu_properties::{CodePointMapData, CodePointSetData};
use writeable::TryWriteable;

/// People also write a tag as the name of a locale: `pt_BR`.
pub(super) fn locale(tag: &str) -> Option<Locale> {
    tag.trim().replace('_', "-").parse().ok()
}

pub(super) fn has_decimal_comma(locale: &Locale) -> bool {
    let mut half = icu_decimal::input::Decimal::from(5);
    half.multiply_pow10(-1);
    let formatter = DecimalFormatter::try_new(locale.into(), Default::default());
    formatter.is_ok_and(|it| it.format(&half).to_string().contains(','))
}

/// Some days of 2024, each a month and a day, in a pattern of CLDR's.
fn spelled(tag: &str, pattern: &str, days: impl Iterator<Item = (u8, u8)>) -> Option<Vec<String>> {
    type Names<Calendar> = FixedCalendarDateTimeNames<Calendar, icu_datetime::fieldsets::YMDE>;
    let mut names = Names::try_new(locale(tag)?.into()).ok()?;
    let pattern: DateTimePattern = pattern.parse().ok()?;
    let formatter = names.include_for_pattern(&pattern).ok()?;
    let spell = |(month, day)| {
        let date = Date::try_new_gregorian(2024, month, day).ok()?;
        Some(formatter.format(&date).try_write_to_string().ok()?.into())
    };
    days.map(spell).collect()
}

/// The names of the months in some patterns, each with its number from 0.
pub(super) fn months(tag: &str, patterns: &[&str]) -> Vec<(usize, String)> {
    let names = patterns
        .iter()
        .map(|it| spelled(tag, it, (1..=12).map(|month| (month, 1))));
    let names = names.into_iter().flatten();
    let mut names = Vec::from_iter(names.flat_map(|it| it.into_iter().enumerate()));
    // "3月" is read by its digit.
    names.retain(|(_, it)| !it.contains(char::is_numeric));
    names
}

/// The names of the days of the week, from Monday, which 1 January 2024 was.
pub(super) fn weekdays(tag: &str) -> Vec<String> {
    spelled(tag, "EEEE", (1..=7).map(|day| (1, day))).unwrap_or_default()
}

/// The words for a thousand and more, in each of their forms, with their powers of ten.
pub(super) fn scales(tag: &str) -> Vec<(u8, String)> {
    let Some(locale) = locale(tag) else {
        return Vec::new();
    };
    let formatters = [
        CompactDecimalFormatter::try_new_long,
        CompactDecimalFormatter::try_new_short,
    ];
    let formatters = formatters.map(|new| new((&locale).into(), Default::default()));
    let mut all = Vec::new();
    for formatter in formatters.into_iter().flatten() {
        let powers =
            (3..=12).filter(|it| formatter.compact_exponent_for_magnitude((*it).into()) == *it);
        // Between them, these take each plural form.
        for (power, count) in powers.flat_map(|it| ["1", "2", "5", "1.5"].map(|count| (it, count)))
        {
            let written = count
                .parse()
                .ok()
                .and_then(|it| Some(formatter.format_with_exponent(&it, power).ok()?.to_string()));
            let word = written
                .unwrap_or_default()
                .trim_matches(|c| !crate::text::is_word_char(c) || char::is_numeric(c))
                .to_owned();
            // One letter may as well be a unit.
            all.extend((word.chars().count() > 2).then(|| (power, format!("{word}(.|)"))));
        }
    }
    all
}

/// The ASCII digit for a decimal digit of any script.
pub fn digit(c: char) -> Option<char> {
    if c.is_ascii() {
        return c.is_ascii_digit().then_some(c);
    }
    let categories = CodePointMapData::<GeneralCategory>::new();
    let is_digit = |it: &u32| categories.get32(*it) == GeneralCategory::DecimalNumber;
    // Unicode promises that each script has its ten in a row, from zero.
    let run = (0..=u32::from(c)).rev().take_while(is_digit).count();
    char::from_digit(run.checked_sub(1)? as u32 % 10, 10)
}

/// Whether a character may end a sentence, in any script.
#[inline]
pub fn ends_sentence(c: char) -> bool {
    match c.is_ascii() {
        true => matches!(c, '.' | '!' | '?'),
        false => CodePointSetData::new::<SentenceTerminal>().contains(c),
    }
}
