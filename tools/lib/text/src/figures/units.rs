//! Units, and the words and letters that scale a number.

use bigdecimal::BigDecimal;

use super::{currencies, raised};

/// The micro sign, and the Greek letter that it looks like.
const MICRO: [char; 2] = ['\u{b5}', '\u{3bc}'];
/// The Greek letter, and the ohm sign that looks like it.
const OHM: [char; 2] = ['\u{3a9}', '\u{2126}'];
/// In picofarads. A degree Fahrenheit has this size too, since `F` is either.
const FARAD: u64 = 1_000_000_000_000;

/// What a number counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// All that it may measure, with spaces between: `$` is one of several currencies.
    measures: &'static str,
    size: u64,
    /// 2 for the square of a length, and 3 for its cube.
    power: u32,
}

impl Unit {
    /// The unit that a word names.
    pub fn named(word: &str) -> Option<Unit> {
        let lower = word.to_lowercase().replace(MICRO[0], "μ");
        let singular = lower.strip_suffix('s').filter(|it| it.len() > 1);
        let fits =
            |spelling: &str| spelling == word || spelling == lower || Some(spelling) == singular;
        let listed = UNITS
            .iter()
            .find(|(.., spellings)| spellings.split(' ').any(fits));
        let currency =
            || currencies::meant_by(word).or_else(|| currencies::meant_by(&format!("{lower}s")));
        let (measures, size) = listed
            .map(|it| (it.0, it.1))
            .or_else(|| Some((currency()?, 1)))?;
        Some(Unit {
            measures,
            size,
            power: 1,
        })
    }

    /// What it most likely measures.
    pub fn measures(&self) -> &'static str {
        self.measures.split(' ').next().unwrap_or_default()
    }

    /// Whether it measures time. Months have no fixed length, and so are a measure of their own.
    pub fn is_time(self) -> bool {
        matches!(self.measures(), "time" | "month")
    }

    /// Whether the two may measure the same, and so can be converted into each other.
    pub fn is_like(&self, other: &Unit) -> bool {
        let mut measures = self.measures.split(' ');
        self.power == other.power && measures.any(|it| crate::text::is_among(other.measures, it))
    }

    /// Whether the two may be the same unit.
    pub fn may_be(&self, other: &Unit) -> bool {
        self.is_like(other) && self.size == other.size
    }

    pub(super) fn in_base(&self, number: &BigDecimal) -> BigDecimal {
        (0..self.power).fold(number.clone(), |it, _| it * BigDecimal::from(self.size))
    }

    /// The square or the cube of a length. Only here is `m` sure to be a metre.
    fn of_length(word: &str, power: u32) -> Option<Unit> {
        let unit = Unit::named(if word == "m" { "metre" } else { word })?;
        (unit.measures == "length").then_some(Unit { power, ..unit })
    }
}

/// The units that are no currency: what each measures, its size, and its spellings. One with a capital must be written so; the others may be in any case.
const UNITS: &[(&str, u64, &str)] = &[
    // A pound is money or a weight, and its sign and its abbreviation are not.
    ("GBP EGP lb", 1, "pound"),
    ("lb", 1, "lb"),
    ("percent", 100, "% percent pct pp"),
    ("percent", 10, "‰ permille"),
    ("percent", 1, "bps"),
    ("byte", 1, "byte"),
    ("byte", 1_000, "kb kilobyte"),
    ("byte", 1_000_000, "mb megabyte"),
    ("byte", 1_000_000_000, "gb gigabyte"),
    ("byte", 1_000_000_000_000, "tb terabyte"),
    ("byte", 1 << 10, "kib"),
    ("byte", 1 << 20, "mib"),
    ("byte", 1 << 30, "gib"),
    ("time", 1, "μs microsecond"),
    ("time", 1_000, "ms millisecond"),
    ("time", 1_000_000, "sec second"),
    ("time", 60_000_000, "min minute"),
    ("time", 3_600_000_000, "h hr hour"),
    ("time", 86_400_000_000, "day"),
    ("time", 604_800_000_000, "week"),
    ("month", 1, "month"),
    ("month", 12, "year yr"),
    ("length", 1, "μm micrometre micrometer micron"),
    ("length", 1_000, "mm millimetre millimeter"),
    ("length", 10_000, "cm centimetre centimeter"),
    ("length", 1_000_000, "metre meter"),
    ("length", 1_000_000_000, "km kilometre kilometer"),
    ("length", 25_400, "inch inches"),
    ("length", 304_800, "ft foot feet"),
    ("length", 1_609_344_000, "mi mile"),
    ("mass", 1, "μg ug mcg microgram"),
    ("mass", 1_000, "mg milligram"),
    ("mass", 1_000_000, "g gram"),
    ("mass", 1_000_000_000, "kg kilo kilogram"),
    ("mass", 1_000_000_000_000, "tonne"),
    ("mass", 500_000_000, "jin"),
    // In Japanese and Korean, a kilo is as often a kilometre.
    ("mass length", 1_000_000_000, "kiro"),
    ("volume", 1, "μl microlitre microliter"),
    ("volume", 1_000, "ml millilitre milliliter"),
    ("volume", 1_000_000, "l litre liter"),
    ("power", 1, "W watt"),
    ("power", 1_000, "kw kilowatt"),
    ("power", 1_000_000, "MW megawatt"),
    ("celsius", 1, "°c celsius"),
    ("fahrenheit", FARAD, "°f fahrenheit"),
    ("fahrenheit capacitance", FARAD, "F"),
    ("capacitance", 1, "pF picofarad"),
    ("capacitance", 1_000, "nF nanofarad"),
    ("capacitance", 1_000_000, "μf uF microfarad"),
    ("capacitance", 1_000_000_000, "mF millifarad"),
    ("capacitance", FARAD, "farad"),
    ("resistance", 1, "m\u{3a9} m\u{2126} milliohm"),
    ("resistance", 1_000, "ω ohm"),
    ("resistance", 1_000_000, "kω kohm kilohm kiloohm"),
    ("resistance", 1_000_000_000, "M\u{3a9} M\u{2126} megohm"),
    ("voltage", 1, "mV millivolt"),
    ("voltage", 1_000, "V volt"),
    ("voltage", 1_000_000, "kV kilovolt"),
    ("frequency", 1, "hz hertz"),
    ("frequency", 1_000, "khz kilohertz"),
    ("frequency", 1_000_000, "mhz megahertz"),
    ("frequency", 1_000_000_000, "ghz gigahertz"),
];

/// The currency that ends a text, and the length of its sign or code with any space after it.
pub(super) fn currency_before(text: &str) -> Option<(Unit, usize)> {
    let trimmed = text.strip_suffix([' ', '\u{a0}']).unwrap_or(text);
    // A sign may have its country in front, as `US$` has, and a code is three capitals.
    let signs = (1..=5)
        .rev()
        .filter_map(|length| trimmed.get(trimmed.len().checked_sub(length)?..));
    let is_sign = |sign: &&str| {
        let is_whole = !sign.starts_with(char::is_alphabetic)
            || !trimmed[..trimmed.len() - sign.len()].ends_with(char::is_alphabetic);
        !sign.contains(char::is_lowercase) && is_whole && currencies::meant_by(sign).is_some()
    };
    let sign = signs.into_iter().find(is_sign)?;
    // The sign in `40 € 12` belongs to the number before it.
    let follows_number = trimmed.len() < text.len()
        && trimmed[..trimmed.len() - sign.len()]
            .trim_end()
            .ends_with(|c: char| c.is_ascii_digit());
    Some((
        Unit::named(sign).filter(|_| !follows_number)?,
        text.len() - trimmed.len() + sign.len(),
    ))
}

/// The word or sign at the start of a text, after a space or a hyphen, and where it ends.
pub(super) fn next_word(text: &str) -> (&str, usize) {
    let rest = text
        .strip_prefix([' ', '\u{a0}', '\u{202f}', '-', '\n'])
        .unwrap_or(text);
    let sign = rest
        .chars()
        .next()
        .filter(|c| "%‰€$£°¥₽₩₹".contains(*c) || MICRO.contains(c))
        .map_or(0, char::len_utf8);
    let letters = if sign == 0 || rest.starts_with(['°', MICRO[0], MICRO[1]]) {
        let is_letter = |c: char| c.is_ascii_alphabetic() || OHM.contains(&c);
        rest.len() - sign - rest[sign..].trim_start_matches(is_letter).len()
    } else {
        0
    };
    (
        &rest[..sign + letters],
        text.len() - rest.len() + sign + letters,
    )
}

/// The unit that a length makes with the raised 2 or 3 in the text `after` it, and where that ends.
pub(super) fn raised_length(word: &str, after: &str) -> Option<(Unit, usize)> {
    // After a whole word, as in `40 miles^2`, it is a note.
    let is_symbol = word.chars().count() <= 2;
    // As in `m2`.
    let flat = after
        .strip_prefix(['2', '3'])
        .filter(|it| !it.starts_with(char::is_alphanumeric));
    let flat = flat.map(|_| (after[..1].to_owned(), 1));
    let (number, length) = raised::at_start(after).or(flat).filter(|_| is_symbol)?;
    let power = number.parse().ok().filter(|it| matches!(it, 2 | 3))?;
    Some((Unit::of_length(word, power)?, length))
}

/// The unit at the start of a text, and where it ends.
pub(super) fn unit_after(text: &str) -> Option<(Unit, usize)> {
    let (word, end) = next_word(text);
    let (second, more) = next_word(&text[end..]);
    match (word, second) {
        _ if let Some((unit, length)) = raised_length(word, &text[end..]) => {
            Some((unit, end + length))
        }
        ("square" | "sq", _) => Some((Unit::of_length(second, 2)?, end + more)),
        ("cubic", _) => Some((Unit::of_length(second, 3)?, end + more)),
        ("per", "cent") => Some((Unit::named("%")?, end + more)),
        ("degrees" | "working" | "business" | "calendar", _) => {
            Some((Unit::named(second)?, end + more))
        }
        // The sign in `3 $5 notes` belongs to the number after it.
        _ if text[end..].starts_with(|c: char| c.is_ascii_digit()) => None,
        _ => Some((Unit::named(word)?, end)),
    }
}

/// The powers of ten that have names, the usual name first. China's two are known in English by their pinyin.
const SCALES: [(i64, &str); 9] = [
    (2, "hundred"),
    (3, "thousand thousands k"),
    (4, "wan"),
    (5, "lakh"),
    (6, "million millions m mn mln mio"),
    (7, "crore"),
    (8, "yi"),
    (9, "billion billions b bn bln"),
    (12, "trillion trillions tn trn"),
];

/// The power of ten that a word or a letter stands for.
pub fn scale_named(word: &str) -> Option<i64> {
    let is_named = |it: &&(i64, &str)| it.1.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    Some(SCALES.iter().find(is_named)?.0)
}

/// The word for a thousand or more.
pub(crate) fn name_of_scale(power: i64) -> Option<&'static str> {
    let (_, names) = SCALES.iter().find(|it| it.0 == power && power > 2)?;
    names.split(' ').next()
}

/// The words for scales and units.
pub(super) fn words() -> impl Iterator<Item = &'static str> {
    let scales = SCALES.iter().filter_map(|it| it.1.split(' ').next());
    let units = UNITS.iter().flat_map(|it| it.2.split(' '));
    let money = ["cent", "dollar", "euro", "yuan", "yen"];
    scales.chain(units).chain(money).filter(|it| it.len() > 2)
}

pub(crate) fn power_of_ten(power: i64) -> BigDecimal {
    BigDecimal::new(1.into(), -power)
}
