//! Amounts and dates, written from CLDR's patterns in any two of the languages that are checked.

use icu_datetime::fieldsets::YMD;
use icu_datetime::input::Date;
use icu_datetime::{FixedCalendarDateTimeFormatter, options::Length};
use icu_decimal::input::Decimal;
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use icu_locale_core::Locale;
use okf_evidence::support::{self, Grounds, Said, Support};
use proptest::prelude::*;

use crate::scratch::seeded;

/// A sentence of each language, from which it must be detected.
const FRAMES: [(&str, &str); 11] = [
    ("en", "The list gives {} for the entry."),
    ("de", "Die Liste nennt {} für den Eintrag."),
    ("fr", "La liste donne {} pour cette entrée."),
    ("es", "La lista indica {} para el registro."),
    ("pt", "A lista indica {} para o registro do sistema."),
    ("it", "La lista indica {} per il record della tabella."),
    ("nl", "De lijst geeft {} voor het item."),
    ("ru", "Список указывает {} для этой записи."),
    ("zh", "清单上写的是{}。"),
    ("ja", "リストには{}と書かれています。"),
    ("ko", "목록에는 {} 라고 적혀 있습니다."),
];

/// A language, by its place in `FRAMES`, and which of its patterns is used.
#[derive(Clone, Copy, Debug)]
struct Style(usize, usize);

impl Style {
    fn locale(self) -> Locale {
        FRAMES[self.0].0.parse().unwrap()
    }

    fn sentence(self, figure: &str) -> String {
        FRAMES[self.0].1.replace("{}", figure)
    }

    /// A compact pattern rounds, unless it is given the digits to show.
    fn amount(self, digits: u32, power: i16) -> String {
        let mut value = Decimal::from(digits);
        value.multiply_pow10(power);
        value.trim_start();
        value.trim_end();
        let (locale, options) = (self.locale(), Default::default());
        let compact = match self.1 {
            0 => {
                let plain = DecimalFormatter::try_new(locale.into(), Default::default());
                return self.sentence(&plain.unwrap().format(&value).to_string());
            }
            1 => CompactDecimalFormatter::try_new_long(locale.into(), options),
            _ => CompactDecimalFormatter::try_new_short(locale.into(), options),
        };
        let compact = compact.unwrap();
        let exponent = compact.compact_exponent_for_magnitude(value.nonzero_magnitude_start());
        value.multiply_pow10(-i16::from(exponent));
        value.trim_start();
        value.trim_end();
        self.sentence(
            &compact
                .format_with_exponent(&value, exponent)
                .unwrap()
                .to_string(),
        )
    }

    fn date(self, (year, month, day): (i32, u8, u8)) -> String {
        // In digits, an English date may be either of two days.
        let short = if self.0 == 0 {
            Length::Medium
        } else {
            Length::Short
        };
        let fields = YMD::for_length([Length::Long, Length::Medium, short][self.1]);
        let formatter = FixedCalendarDateTimeFormatter::try_new(self.locale().into(), fields);
        let date = Date::try_new_gregorian(year, month, day).unwrap();
        self.sentence(&formatter.unwrap().format(&date).to_string())
    }
}

fn style() -> impl Strategy<Value = Style> {
    (0..FRAMES.len(), 0..3usize).prop_map(|(language, pattern)| Style(language, pattern))
}

fn check(statement: &str, line: &str, is_true: bool) -> Result<(), TestCaseError> {
    let grounds = Grounds {
        said: vec![Said::of(line)],
        ..Grounds::default()
    };
    let support = support::check(statement, &grounds);
    prop_assert_eq!(
        support == Support::Passes,
        is_true,
        "{} :: {} :: {:?}",
        line,
        statement,
        support
    );
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_amount_passes_in_any_language_and_no_other_does(
        (source, page) in (style(), style()),
        digits in 1..10_000u32,
        power in -2..11i16,
        (place, step) in (0..4u32, 1..10u32),
        shift in prop::sample::select(vec![-4, -3, -1, 1, 3, 4i16]),
    ) {
        let line = source.amount(digits, power);
        check(&page.amount(digits, power), &line, true)?;
        let digit = digits / 10u32.pow(place) % 10;
        let other = digits - digit * 10u32.pow(place) + (digit + step) % 10 * 10u32.pow(place);
        check(&page.amount(other, power), &line, false)?;
        check(&page.amount(digits, power + shift), &line, false)?;
    }

    #[test]
    fn a_date_passes_in_any_language_and_no_other_does(
        (source, page) in (style(), style()),
        (year, month, day) in (1975..2060, 1..=12u8, 1..=28u8),
        step in 1..10u8,
    ) {
        let line = source.date((year, month, day));
        check(&page.date((year, month, day)), &line, true)?;
        check(&page.date((year + i32::from(step), month, day)), &line, false)?;
        check(&page.date((year, (month + step - 1) % 12 + 1, day)), &line, false)?;
        check(&page.date((year, month, (day + step - 1) % 28 + 1)), &line, false)?;
    }
}
