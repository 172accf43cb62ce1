//! An amount as a report shows it, such as `-$1.2M` or `8 %`, and a blank for one, such as `$?.?M`.
//!
//! Unlike the figures of prose, which may be read in several ways, an amount has one reading or is refused.

use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};

use super::currencies;
use super::units::power_of_ten;
use crate::language::Language;

const MINUSES: [char; 3] = ['-', '−', '–'];
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];
const MOST_BYTES: usize = 100;

/// What an amount says that it counts.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Plain,
    Percent,
    /// The codes of the currencies that its sign may mean.
    Money(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sign {
    None,
    Plus,
    Minus(char),
    /// As accountants write a loss: `($400)` or `$(400)`.
    Brackets,
}

/// The digits of an amount, and the marks among them.
#[derive(Clone, Debug)]
struct Digits {
    /// Without any mark. A blank has `?` among them.
    all: String,
    places: usize,
    point: char,
    /// The mark between groups, and the size of those before the last: 2 in `12,34,567`.
    grouping: Option<(char, usize)>,
}

/// An amount or a blank, with its form.
#[derive(Clone, Debug)]
pub struct Amount {
    /// What it counts.
    pub measure: Measure,
    sign: Sign,
    /// A `~` or the like, which says no more than rounding does.
    hedge: String,
    /// Whether the sign stands after the currency, as in `$-4`.
    is_sign_inner: bool,
    prefix: String,
    digits: Digits,
    suffix: String,
    scale: i64,
    /// Whether its only mark may as well be a point as stand between thousands.
    is_ambiguous: bool,
}

impl Digits {
    /// With `has_comma`, a comma is known to be the point.
    fn read(written: &str, has_comma: bool) -> Option<Digits> {
        let is_digit = |c: char| c.is_ascii_digit() || c == '?';
        let marks: Vec<char> = written.chars().filter(|c| !is_digit(*c)).collect();
        let mut groups: Vec<&str> = written.split(|c| !is_digit(c)).collect();
        let all = groups.concat();
        let may_be_grouped = |groups: &[&str]| {
            let (first, middle) = (groups[0], &groups[1..groups.len() - 1]);
            let size = middle.first().map_or(3, |it| it.len());
            let fits = (1..=size).contains(&first.len())
                && !first.starts_with('0')
                && (2..=3).contains(&size)
                && middle.iter().all(|it| it.len() == size)
                && groups[groups.len() - 1].len() == 3;
            fits.then_some(size)
        };
        let point = match marks[..] {
            [] => None,
            ['.'] => (!has_comma || may_be_grouped(&groups).is_none()).then_some('.'),
            [','] => (has_comma || may_be_grouped(&groups).is_none()).then_some(','),
            [first, .., last] if first != last => Some(last).filter(|it| matches!(it, '.' | ',')),
            _ => None,
        };
        let places = point.and_then(|_| groups.pop()).map_or(0, str::len);
        let grouping = match &marks[..groups.len() - 1] {
            [] => None,
            between @ [mark, ..] if between.iter().all(|it| it == mark) => {
                Some((*mark, may_be_grouped(&groups)?))
            }
            _ => return None,
        };
        let point = point.unwrap_or(if has_comma || matches!(grouping, Some(('.', _))) {
            ','
        } else {
            '.'
        });
        Some(Digits {
            all,
            places,
            point,
            grouping,
        })
    }

    fn write(&self, size: &BigDecimal) -> String {
        let plain = size.to_plain_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let mut written = String::new();
        for (at, digit) in whole.char_indices() {
            let left = whole.len() - at;
            let starts_group =
                |(_, size): &(char, usize)| at > 0 && left >= 3 && (left - 3) % size == 0;
            written.extend(self.grouping.filter(starts_group).map(|(mark, _)| mark));
            written.push(digit);
        }
        if self.places > 0 {
            written += &format!("{}{fraction:0<width$}", self.point, width = self.places);
        }
        written
    }
}

fn split_sign(text: &str) -> (Sign, &str) {
    match text.chars().next() {
        Some('+') => (Sign::Plus, &text[1..]),
        Some(minus) if MINUSES.contains(&minus) => (Sign::Minus(minus), &text[minus.len_utf8()..]),
        _ => (Sign::None, text),
    }
}

/// The power of ten and the measure that the words after the digits give in a language.
fn read_suffix_in(suffix: &str, language: Language) -> Option<(i64, Measure)> {
    let glossed = |language: Language| read_suffix(&language.gloss_after_number(suffix));
    // A report may be too short to tell its language. But in English `mi` is no million, and `mil` no thousand.
    let is_short =
        suffix.trim().len() <= 3 && suffix.trim().bytes().all(|it| it.is_ascii_lowercase());
    glossed(language).or_else(|| {
        glossed(Some(Language::by_words(&format!("1 {suffix}"))).filter(|_| !is_short)?)
    })
}

/// The same in English.
fn read_suffix(suffix: &str) -> Option<(i64, Measure)> {
    let measure = |words: &str| match words.to_lowercase().as_str() {
        "" | "x" | "×" => Some(Measure::Plain),
        "%" | "percent" | "per cent" | "pct" | "pp" | "percentage points" => Some(Measure::Percent),
        _ => currencies::meant_by(words).map(Measure::Money),
    };
    let suffix = suffix.trim();
    if let Some(measure) = measure(suffix) {
        return Some((0, measure));
    }
    if ["bp", "bps", "basis points"].contains(&suffix) {
        return Some((-2, Measure::Percent));
    }
    let (word, rest) = suffix.split_at(suffix.bytes().take_while(u8::is_ascii_alphabetic).count());
    let scale = match word.to_lowercase().as_str() {
        // In prose these would be millimetres and tonnes, but an amount is no length or weight.
        "mm" => 6,
        "t" => 12,
        _ => super::units::scale_named(word)?,
    };
    let rest = rest
        .strip_prefix('.')
        .filter(|_| word.len() == 3)
        .unwrap_or(rest)
        .trim();
    Some((scale, measure(rest.strip_prefix("of ").unwrap_or(rest))?))
}

impl Amount {
    /// Reads a text that is one amount or one blank, and nothing else.
    pub fn read(text: &str) -> Option<Amount> {
        let in_its_own = || {
            let language =
                Some(text).filter(|it| it.starts_with(|c: char| c.is_ascii_digit() || c == '?'));
            Amount::read_in(text, Language::by_words(language?))
        };
        Amount::read_in(text, Language::ENGLISH).or_else(in_its_own)
    }

    /// The same where its language is known, and so its decimal mark and what a billion is.
    pub fn read_in(text: &str, language: Language) -> Option<Amount> {
        let text = Some(text.trim()).filter(|it| it.len() <= MOST_BYTES)?;
        let (hedge, text) =
            text.split_at(text.len() - text.trim_start_matches(['~', '≈', ' ']).len());
        let bracketed = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let (outer, text) =
            bracketed.map_or_else(|| split_sign(text), |inner| (Sign::Brackets, inner));
        let is_digit = |c: char| c.is_ascii_digit() || c == '?';
        let (first, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
        let start = first - usize::from(text[..first].ends_with('.'));
        let (before, written, after) = (&text[..start], &text[start..end], &text[end..]);
        let (prefix, (inner, stray), suffix) =
            match before.strip_suffix('(').zip(after.strip_prefix(')')) {
                Some((prefix, suffix)) => (prefix, (Sign::Brackets, ""), suffix),
                None => {
                    let prefix = before.trim_end_matches(|c| c == '+' || MINUSES.contains(&c));
                    (prefix, split_sign(&before[prefix.len()..]), after)
                }
            };
        let is_number = written
            .chars()
            .all(|c| is_digit(c) || ".,'’".contains(c) || SPACES.contains(&c));
        if !is_number || !stray.is_empty() || (outer != Sign::None && inner != Sign::None) {
            return None;
        }
        (prefix.trim().is_empty() || currencies::meant_by(prefix.trim()).is_some()).then_some(())?;
        let (scale, after) = read_suffix_in(suffix, language)?;
        let measure = match (prefix.trim(), after) {
            ("", after) => after,
            (before, Measure::Plain) => Measure::Money(currencies::meant_by(before)?),
            // `$400 CAD`
            (before, Measure::Money(code)) if currencies::meant_by(before)?.contains(code) => {
                Measure::Money(code)
            }
            _ => return None,
        };
        let digits = Digits::read(written, language.has_decimal_comma())?;
        let has_one_mark_before_three = digits.all.len() + 1 == written.len()
            && (4..=6).contains(&digits.all.len())
            && !written.starts_with(['0', '.']);
        // Where a comma is the point, a sign of money follows the digits, or is not that of the dollar or the pound.
        let is_continental = suffix.contains('€') || suffix.contains("Mio");
        let is_ambiguous = has_one_mark_before_three
            && language.is_english()
            && match digits.grouping {
                None if is_continental => digits.places == 3,
                None => {
                    digits.places == 3
                        && scale == 0
                        && measure != Measure::Percent
                        && !prefix.contains(['$', '£'])
                }
                Some((',', _)) => is_continental,
                Some(_) => false,
            };
        Some(Amount {
            measure,
            sign: if inner == Sign::None { outer } else { inner },
            hedge: hedge.to_owned(),
            is_sign_inner: inner != Sign::None,
            prefix: prefix.to_owned(),
            digits,
            suffix: suffix.to_owned(),
            scale,
            is_ambiguous,
        })
    }

    /// The unit and scale in the head of a column, as in `Net (€k)` or `Sales in millions`, as an amount of one.
    pub fn of_head(head: &str) -> Option<Amount> {
        let gloss = Language::by_words(head).gloss(head);
        let head = gloss.text.as_str();
        let bracketed = head
            .rsplit_once(['(', '['])
            .map(|(_, it)| it.trim_end_matches([')', ']']));
        let ends = head
            .match_indices(' ')
            .map(|(at, _)| &head[at..])
            .chain([head]);
        // Alone, a letter is more often a name, as in `Plan B`.
        let is_telling =
            |words: &&str| words.trim().len() > 1 || !words.contains(char::is_alphabetic);
        bracketed
            .into_iter()
            .filter(|it| is_telling(it) || matches!(*it, "k" | "K" | "M"))
            .chain(ends.filter(is_telling))
            .find_map(|words| {
                let words = words
                    .trim()
                    .trim_start_matches("in ")
                    .replace(['\'', '’', ','], "")
                    .replace("000s", "k")
                    .replace("000", "k");
                let words = words
                    .replace("illions", "illion")
                    .replace("thousands", "thousand")
                    .replace(" of ", " ")
                    .replace(" in ", " ");
                let mut cuts = (0..=words.len()).filter(|at| {
                    words.is_char_boundary(*at)
                        && !words.contains(|c: char| c.is_ascii_digit() || c == '?')
                });
                cuts.find_map(|at| Amount::read(&format!("{}1{}", &words[..at], &words[at..])))
                    .filter(|it| it.sign == Sign::None && it.is_measured())
            })
    }

    /// This amount, with the scale and the measure of another where it has none of its own. None if it has another scale.
    pub fn within(mut self, other: &Amount) -> Option<Amount> {
        if self.scale == 0 && self.measure != Measure::Percent {
            self.scale = other.scale;
        }
        if self.measure == Measure::Plain {
            self.measure = other.measure.clone();
        }
        (other.scale == 0 || other.scale == self.scale).then_some(self)
    }

    /// Whether it has a unit or a scale.
    pub fn is_measured(&self) -> bool {
        self.scale != 0 || self.measure != Measure::Plain
    }

    /// This amount as "down" or "a loss of" leaves it: with no sign of its own.
    pub fn unsigned(self) -> Amount {
        Amount {
            sign: Sign::None,
            ..self
        }
    }

    /// Whether its only mark may be a point, or stand between thousands.
    pub fn is_ambiguous(&self) -> bool {
        self.is_ambiguous
    }

    /// Whether it has `?` for a digit.
    pub fn is_blank(&self) -> bool {
        self.digits.all.contains('?')
    }

    fn is_negative(&self) -> bool {
        matches!(self.sign, Sign::Minus(_) | Sign::Brackets)
    }

    fn with_places(&self, places: usize) -> Option<BigDecimal> {
        let size =
            self.digits.all.parse::<BigDecimal>().ok()? * power_of_ten(self.scale - places as i64);
        Some(if self.is_negative() { -size } else { size })
    }

    /// Both numbers that it may be, if there are two.
    pub fn readings(&self) -> Option<[BigDecimal; 2]> {
        self.is_ambiguous.then_some(())?;
        Some([self.with_places(3)?, self.with_places(0)?])
    }

    /// Whether it is `exact`, rounded to the digits shown. An exact half may go either way.
    pub fn shows(&self, exact: &BigDecimal) -> bool {
        let half = BigDecimal::from(5) * power_of_ten(self.scale - self.digits.places as i64 - 1);
        // `-0.0%` claims a fall, though its digits do not.
        let sign_fits = match self.sign {
            Sign::None => true,
            Sign::Plus => !exact.is_negative(),
            Sign::Minus(_) | Sign::Brackets => exact.is_negative(),
        };
        let is_near = self
            .with_places(self.digits.places)
            .is_some_and(|shown| (shown - exact).abs() <= half);
        sign_fits && is_near && !self.is_ambiguous
    }

    /// `exact` in the form of this amount.
    pub fn write(&self, exact: &BigDecimal) -> String {
        let rounded = (exact * power_of_ten(-self.scale))
            .with_scale_round(self.digits.places as i64, RoundingMode::HalfUp);
        let (hedge, prefix, digits, suffix) = (
            &self.hedge,
            &self.prefix,
            self.digits.write(&rounded.abs()),
            &self.suffix,
        );
        let sign = match self.sign {
            _ if rounded.is_zero() => String::new(),
            Sign::Plus if rounded.is_positive() => "+".to_owned(),
            _ if rounded.is_positive() => String::new(),
            Sign::Brackets if self.is_sign_inner => {
                return format!("{hedge}{prefix}({digits}){suffix}");
            }
            Sign::Brackets => return format!("{hedge}({prefix}{digits}{suffix})"),
            Sign::Minus(minus) => minus.to_string(),
            Sign::None | Sign::Plus => "-".to_owned(),
        };
        if self.is_sign_inner {
            format!("{hedge}{prefix}{sign}{digits}{suffix}")
        } else {
            format!("{hedge}{sign}{prefix}{digits}{suffix}")
        }
    }
}
