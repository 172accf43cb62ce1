//! A number as some language writes it, in digits, words or both: `1.500`, `quatre-vingt-dix`, `1億2000万`.

use bigdecimal::{BigDecimal, ToPrimitive, Zero};

use super::atoms::{Atom, Kind};
use super::numerals::Part;
use super::sum::Sum;
use super::{Language, List, Trait};
use crate::figures;

/// No number is one word of more bytes, nor of more atoms.
const LONGEST: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Digits,
    Words,
    Ordinal,
    /// A scale with no number before it, which counts as one of it.
    Scale,
}

#[derive(Clone)]
pub(super) struct Number {
    /// The place of the atom after it.
    pub end: usize,
    /// None for a version, or a list.
    pub value: Option<BigDecimal>,
    pub form: Form,
    /// As the English reader knows it.
    pub english: String,
    /// The unit that ends its word, as in "zweijährig".
    pub unit: Option<String>,
}

/// Reads the numbers of one text.
pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub atoms: &'a [Atom],
    pub language: Language,
}

impl Reader<'_> {
    /// The digits at a place with the marks among them, as English has those, and where they end.
    fn digits(&self, start: usize) -> (String, usize) {
        let atoms = self.atoms;
        let (mut written, mut at) = (atoms[start].text.clone(), start + 1);
        let is_digits = |at: usize| atoms.get(at).filter(|it| it.kind == Kind::Digits);
        while let Some(next) = atoms.get(at).filter(|_| written.len() < LONGEST) {
            let gap = &self.text[atoms[at - 1].span.end..next.span.start];
            let may_group = atoms[start].text.len() <= 3 && !written.contains(['.', ',']);
            let after = is_digits(at + 1).filter(|it| it.is_glued && next.is_glued);
            // In "2021，500人" it is the comma of a sentence, unless the digits are as wide as it is.
            let is_wide = |it: &Atom| it.span.len() > it.text.len();
            let after = after.filter(|it| next.text != "," || is_wide(next) == is_wide(it));
            match after {
                Some(after) if ".,'".contains(&next.text) => {
                    written.extend([&*next.text, &after.text]);
                    at += 2;
                }
                _ if is_digits(at).is_some_and(|it| it.text.len() == 3)
                    && may_group
                    && matches!(gap, " " | "\u{a0}" | "\u{202f}" | "\u{2009}") =>
                {
                    written.extend([gap, &next.text]);
                    at += 1;
                }
                _ => break,
            }
        }
        let (whole, fraction) = written.split_once(',').unwrap_or((&written, "0"));
        let mut groups = whole.split('.');
        let first = groups.next().unwrap_or_default();
        let is_grouped =
            first.len() <= 3 && !first.starts_with('0') && groups.all(|it| it.len() == 3);
        let is_own =
            fraction.bytes().all(|it| it.is_ascii_digit()) && (is_grouped || first == whole);
        if is_own && self.language.has_decimal_comma() {
            written = written
                .replace('.', "_")
                .replace(',', ".")
                .replace('_', ",");
            // There a space is no sign of two numbers, and "1.250,-" has no cents.
            written = written.replace(char::is_whitespace, ",");
            let next = |ahead: usize| {
                atoms
                    .get(at + ahead)
                    .filter(|it| it.is_glued)
                    .map(|it| it.text.as_str())
            };
            at += 2 * usize::from(next(0) == Some(",") && matches!(next(1), Some("-" | "–")));
        }
        (written, at)
    }

    /// The parts that the word at a place has, where it ends, and any unit in it.
    fn parts(&self, at: usize) -> Option<(Vec<Part>, usize, Option<String>)> {
        let lexicon = self.language.table().lexicon();
        let (numerals, atom) = (&lexicon.numerals, self.atoms.get(at)?);
        if let Some(found) = numerals.longer.plain_at(self.atoms, at) {
            let part = numerals.parts.get(&found.meaning)?;
            return Some((vec![part.clone()], found.end, None));
        }
        if let Some(part) = numerals.parts.get(&atom.text) {
            return (*part != Part::Ending).then(|| (vec![part.clone()], at + 1, None));
        }
        let may_split = atom.text.len() <= LONGEST && self.language.has(Trait::Compounds);
        let (parts, unit) =
            may_split.then(|| numerals.split(&atom.text, &lexicon.units, true))??;
        Some((parts, at + 1, unit))
    }

    /// The Han digits from a place on, if they stand for those of a number one by one: 二〇二一.
    fn spelled_digits(&self, start: usize) -> String {
        let digit = |at: usize| match &self.parts(at)?.0[..] {
            [Part::Value(value)] if self.atoms[at].is_unspaced() => {
                char::from_digit(value.to_u32()?, 10)
            }
            _ => None,
        };
        (start..start + LONGEST).map_while(digit).collect()
    }

    /// The places after a decimal point in words, and where they end. In 三点五十分 it is the hour.
    fn fraction(&self, at: usize) -> Option<(BigDecimal, usize)> {
        self.language
            .lists(List::Point, &self.atoms.get(at)?.text)
            .then_some(())?;
        let digits = Some(self.spelled_digits(at + 1)).filter(|it| !it.is_empty())?;
        let end = at + 1 + digits.len();
        let is_ten = |it: &Part| matches!(it, Part::Scale { power: 1, .. });
        let goes_on = self.parts(end).is_some_and(|it| it.0.iter().any(is_ten));
        Some((
            format!("0.{digits}").parse().ok().filter(|_| !goes_on)?,
            end,
        ))
    }

    /// The number that starts at a place.
    pub fn at(&self, start: usize) -> Option<Number> {
        let (mut sum, mut at) = (Sum::default(), start);
        let mut best = None;
        let has_digits = self.atoms.get(start)?.kind == Kind::Digits;
        let spelled = Some(self.spelled_digits(start)).filter(|it| it.len() > 2);
        if has_digits || spelled.is_some() {
            let (english, end) =
                spelled.map_or_else(|| self.digits(start), |it| (it.clone(), start + it.len()));
            let value = figures::decimal(&english);
            let number = Number {
                end,
                value: value.clone(),
                form: Form::Digits,
                english,
                unit: None,
            };
            let Some(value) = value else {
                return Some(number);
            };
            sum = Sum::of(value);
            (best, at) = (Some(number), end);
        }
        let mut at_last_scale = None;
        let mut is_bare = !has_digits;
        while at - start < LONGEST && !sum.is_ordinal {
            let Some((end, unit)) = self.take(&mut sum, at, at == start) else {
                break;
            };
            let Some(end) = end else {
                // In "entre mil y dos mil", the 2 belongs to the second thousand.
                return at_last_scale.or(best);
            };
            is_bare &= sum.terms.iter().all(|it| {
                it.power > 0 && it.value == figures::power_of_ten(sum.scales.iter().sum())
            }) && !sum.scales.is_empty();
            let form = match () {
                () if has_digits => Form::Digits,
                () if sum.is_ordinal => Form::Ordinal,
                () if is_bare => Form::Scale,
                () => Form::Words,
            };
            let is_last = unit.is_some();
            at = end;
            best = Some(Number {
                end,
                value: Some(sum.value()),
                form,
                english: sum.english(has_digits),
                unit,
            });
            at_last_scale = best
                .clone()
                .filter(|_| !sum.scales.is_empty())
                .or(at_last_scale);
            if is_last {
                break;
            }
        }
        best
    }

    /// The place of the next part of a number, past any hyphen or joining word, and whether there is such a word.
    fn past_joint(&self, mut at: usize) -> Option<(usize, bool)> {
        let atoms = self.atoms;
        let is_hyphen = atoms.get(at)?.text == "-" && atoms[at - 1].kind == Kind::Word;
        at += usize::from(is_hyphen && atoms[at].is_glued && atoms.get(at + 1)?.kind == Kind::Word);
        let is_han = atoms[at].is_unspaced();
        let is_joint =
            |it: &Part| *it == Part::And || (is_han && *it == Part::Value(BigDecimal::zero()));
        let is_joined = self.parts(at).is_some_and(|it| it.0.iter().all(is_joint));
        // 30多万 is some 300,000.
        let link = self.language.table().lexicon().links.plain_at(atoms, at);
        let is_linked = is_han && link.is_some_and(|it| self.scale_at(it.end).is_some());
        at += usize::from(is_joined || is_linked);
        at += usize::from(is_joined && atoms.get(at)?.text == "-");
        Some((at, is_joined))
    }

    fn is_scale_at(&self, at: usize) -> bool {
        self.parts(at)
            .is_some_and(|it| matches!(it.0[..], [Part::Scale { .. }]))
    }

    /// The parts at a place, if they may go on from a number whose last scale has this power.
    fn next_parts(
        &self,
        at: usize,
        last_power: i64,
        is_joined: bool,
    ) -> Option<(Vec<Part>, usize, Option<String>)> {
        let atom = self.atoms.get(at)?;
        if atom.kind == Kind::Digits {
            let (digits, end) = self.digits(at);
            // "3万5000" is one number, but "2 Millionen 300" is likelier two.
            let goes_on =
                self.atoms[at - 1].kind == Kind::Syllable || (self.is_scale_at(end) && !is_joined);
            (goes_on && last_power > 0).then_some(())?;
            return Some((vec![Part::Value(figures::decimal(&digits)?)], end, None));
        }
        let (found, is_scale) = (self.parts(at)?, self.is_scale_at(at));
        // In "3 이상" and "만 19세", a syllable after a space starts another word.
        let is_apart = !atom.is_glued && !is_scale && last_power < 4;
        let is_a_word = atom.kind == Kind::Syllable
            && (is_apart || self.is_rather_a_word(at, found.1, is_scale));
        // "Cien y mil" are two numbers.
        let is_another = is_joined && is_scale && !atom.is_unspaced();
        (!is_a_word && !is_another).then_some(found)
    }

    /// Adds the word at a place to a sum, with what joins it. It gives where that ends, or none for a scale that does
    /// not fit, and the unit in the word.
    fn take(
        &self,
        sum: &mut Sum,
        at: usize,
        is_first: bool,
    ) -> Option<(Option<usize>, Option<String>)> {
        if let Some((fraction, end)) = self.fraction(at).filter(|_| !is_first) {
            *sum = Sum::of(sum.value() + fraction);
            return Some((Some(end), None));
        }
        let last_power = sum.terms.last().map_or(0, |it| it.power);
        let (at, is_joined) = if is_first {
            (at, false)
        } else {
            self.past_joint(at)?
        };
        let (parts, end, unit) = if is_first {
            self.parts(at)?
        } else {
            self.next_parts(at, last_power, is_joined)?
        };
        let is_elided = self.language.has(Trait::Elides)
            && !is_joined
            && last_power > 1
            && end == at + 1
            && !self.is_scale_at(end);
        let mut next = sum.clone();
        for (place, part) in parts.iter().enumerate() {
            let taken = match part {
                Part::Value(digit) if is_elided && *digit < 10 && digit.is_integer() => {
                    let value = digit * figures::power_of_ten(last_power - 1);
                    next.add(&value, false, true, self.language)
                }
                Part::Value(value) | Part::Ordinal(value) => {
                    next.add(value, place > 0, is_joined || place > 0, self.language)
                }
                Part::Scale {
                    power,
                    stands_alone,
                } => next.scale(*power, *stands_alone),
                Part::And => (place > 0 && place + 1 < parts.len()).then_some(()),
                Part::Ending => Some(()),
            };
            if taken.is_none() {
                return (!is_first && self.is_scale_at(at)).then_some((None, None));
            }
            next.is_ordinal |= matches!(part, Part::Ordinal(_) | Part::Ending);
        }
        // "Veinte segundos" has a unit, and is no twenty-second.
        if next.is_ordinal && !is_first && self.unit_at(at) {
            return None;
        }
        *sum = next;
        Some((Some(end), unit))
    }

    /// The English name of the scale at a place, and where that ends.
    pub fn scale_at(&self, start: usize) -> Option<(&'static str, usize)> {
        let (mut sum, mut at) = (0, start);
        while let Some((parts, end, None)) = self.parts(at).filter(|_| at < start + 3)
            && let [Part::Scale { power, .. }] = parts[..]
        {
            (sum, at) = (sum + power, end);
        }
        Some((figures::name_of_scale(sum)?, at))
    }

    fn unit_at(&self, at: usize) -> bool {
        self.language
            .table()
            .lexicon()
            .units
            .plain_at(self.atoms, at)
            .is_some()
    }

    /// Whether a numeral that would go on with a number is rather its unit or a particle: the 千 of 5千米, the 일 of
    /// 삼십일, the 이 of 삼십이다.
    fn is_rather_a_word(&self, at: usize, end: usize, is_scale: bool) -> bool {
        let units = &self.language.table().lexicon().units;
        let is_followed = self.unit_at(end) || self.parts(end).is_some();
        match units.plain_at(self.atoms, at) {
            Some(unit) => unit.end > end || !is_followed,
            None if self.atoms[at].is_unspaced() || is_scale => false,
            None => !is_followed,
        }
    }
}
