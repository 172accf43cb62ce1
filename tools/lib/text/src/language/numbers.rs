//! A number as some language writes it, in digits, words or both: `1.500`, `quatre-vingt-dix`, `1億2000万`.

use bigdecimal::{BigDecimal, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::atoms::{self, Atom, Kind};
use super::phrases::{self, Phrases};
use super::{Language, List, Trait};
use crate::figures;

/// No number is one word of more bytes, nor of more atoms.
const LONGEST: usize = 80;

/// What a number is made of.
#[derive(Clone, PartialEq)]
enum Part {
    Value(BigDecimal),
    /// One that ends its number, and may not be meant as a figure.
    Ordinal(BigDecimal),
    Scale {
        power: i64,
        stands_alone: bool,
    },
    And,
    /// It makes an ordinal of what it follows.
    Ending,
}

/// The words for numbers in one language.
#[derive(Default)]
pub(super) struct Numerals {
    parts: FxHashMap<String, Part>,
    /// The spellings of more than one atom, each meaning itself as its table has it.
    longer: Phrases,
}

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

impl Numerals {
    fn add(&mut self, spelling: &str, part: Part) {
        for one in phrases::expanded(spelling) {
            match &atoms::of(&one)[..] {
                [only] => _ = self.parts.entry(only.text.clone()).or_insert(part.clone()),
                _ => self.longer.add(&one, spelling),
            }
        }
        self.parts.entry(spelling.to_owned()).or_insert(part);
    }

    pub fn add_number(&mut self, spelling: &str, meaning: &str) {
        let digits = meaning.trim_end_matches(char::is_alphabetic);
        let part = match digits.parse() {
            Ok(value) if digits == meaning => Part::Value(value),
            Ok(value) => Part::Ordinal(value),
            Err(_) if meaning == "and" => Part::And,
            Err(_) => Part::Ending,
        };
        self.add(spelling, part);
    }

    pub fn add_scale(&mut self, spelling: &str, meaning: &str) {
        let digits = meaning.trim_end_matches(" alone");
        let (power, stands_alone) = (digits.parse().unwrap_or(0), digits != meaning);
        self.add(
            spelling,
            Part::Scale {
                power,
                stands_alone,
            },
        );
    }

    /// The parts of a word that is written as one, and the unit that may end it.
    fn split(
        &self,
        word: &str,
        units: &Phrases,
        is_first: bool,
    ) -> Option<(Vec<Part>, Option<String>)> {
        let mut ends = Vec::from_iter(word.char_indices().map(|(at, c)| at + c.len_utf8()));
        ends.reverse();
        let split_at = |end: usize| {
            let (part, rest) = (self.parts.get(&word[..end])?, &word[end..]);
            (!is_first || !matches!(part, Part::And | Part::Ending)).then_some(())?;
            let (mut parts, unit) = match part {
                _ if rest.is_empty() => (Vec::new(), None),
                Part::Ordinal(_) | Part::Ending => return None,
                // A unit of one letter would make a number of any word that ends so.
                _ => self.split(rest, units, false).or_else(|| {
                    let unit = units.of_word(rest).filter(|_| rest.chars().count() > 2);
                    Some((Vec::new(), Some(unit?)))
                })?,
            };
            parts.insert(0, part.clone());
            Some((parts, unit))
        };
        ends.into_iter().find_map(split_at)
    }
}

/// The parts of a number so far. Each is smaller than the room that the one before it leaves.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<Term>,
    /// The powers of the scales that it ends in: 3 and 4 for 千万.
    scales: Vec<i64>,
    is_ordinal: bool,
}

#[derive(Clone)]
struct Term {
    value: BigDecimal,
    /// That of its scale, or 0.
    power: i64,
    room: BigDecimal,
}

impl Sum {
    fn value(&self) -> BigDecimal {
        self.terms.iter().map(|it| &it.value).sum()
    }

    fn push(&mut self, term: Term) -> Option<()> {
        let fits = self.terms.last().is_none_or(|it| term.value < it.room);
        fits.then(|| self.terms.push(term))
    }

    fn add(
        &mut self,
        value: &BigDecimal,
        is_within_word: bool,
        is_joined: bool,
        language: Language,
    ) -> Option<()> {
        let (small, last) = (
            value.to_u32().filter(|_| value.is_integer()),
            self.terms.last(),
        );
        let last_small = last
            .filter(|it| it.power == 0)
            .and_then(|it| it.value.to_u32());
        let has_twenties = language.has(Trait::Twenties);
        let (value, room) = match (last_small, small) {
            // "Dreizehn", "fünfundzwanzig"
            (Some(ones @ 1..=9), Some(tens @ 10..=90)) if is_within_word && tens % 10 == 0 => {
                self.terms.pop();
                (BigDecimal::from(ones + tens), 1)
            }
            (Some(4), Some(20)) if has_twenties => {
                self.terms.pop();
                (80.into(), 20)
            }
            (_, Some(60)) if has_twenties => (value.clone(), 20),
            (_, Some(whole @ 1..)) => {
                let room = [1000, 100, 10].into_iter().find(|it| whole % it == 0);
                (value.clone(), room.unwrap_or(1))
            }
            // "Ein halbes Jahr"
            (Some(1), None) if *value < 1 && !is_joined => {
                self.terms.pop();
                (value.clone(), 0)
            }
            // "Un millón y medio"
            (_, None) if *value < 1 => {
                let power = last.map_or(0, |it| it.power);
                (value * figures::power_of_ten(power), 0)
            }
            _ => (value.clone(), 0),
        };
        self.scales.clear();
        let room = room.into();
        self.push(Term {
            value,
            power: 0,
            room,
        })
    }

    fn scale(&mut self, power: i64, stands_alone: bool) -> Option<()> {
        let kept = self.terms.iter().rposition(|it| it.power >= power);
        let scaled = self.terms.split_off(kept.map_or(0, |it| it + 1));
        let count = match scaled.is_empty() {
            true => stands_alone.then(|| BigDecimal::from(1))?,
            false => scaled.iter().map(|it| &it.value).sum(),
        };
        if scaled.len() != 1 {
            self.scales.clear();
        }
        self.scales.push(power);
        let room = figures::power_of_ten(power);
        let value = count * &room;
        self.push(Term { value, power, room })
    }

    fn english(&self, has_digits: bool) -> String {
        let value = self.value().normalized();
        let chain = self.scales.iter().sum();
        let powers = [chain].into_iter().chain(self.scales.last().copied());
        let mut named = powers.filter_map(|it| Some((it, figures::name_of_scale(it)?)));
        let small = value.to_u32().filter(|_| value.is_integer() && !has_digits);
        match named.next() {
            Some((power, name)) => {
                let count = (value * figures::power_of_ten(-power)).normalized();
                // A head may say "thousand" with no number, and "one" tells that from a figure in digits.
                let is_one = count == 1 && !has_digits;
                format!(
                    "{} {name}",
                    if is_one {
                        "one".to_owned()
                    } else {
                        count.to_plain_string()
                    }
                )
            }
            None if !has_digits && value.double() == 1 => "half".to_owned(),
            None => small
                .and_then(|it| figures::in_words(it, self.is_ordinal))
                .unwrap_or_else(|| value.to_plain_string()),
        }
    }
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
            sum.push(Term {
                value,
                power: 0,
                room: BigDecimal::zero(),
            });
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

    /// Adds the word at a place to a sum, with what joins it. It gives where that ends, or none for a scale that does
    /// not fit, and the unit in the word.
    fn take(
        &self,
        sum: &mut Sum,
        mut at: usize,
        is_first: bool,
    ) -> Option<(Option<usize>, Option<String>)> {
        let atoms = self.atoms;
        let mut next = sum.clone();
        let last_power = sum.terms.last().map_or(0, |it| it.power);
        let is_han = |at: usize| atoms.get(at).is_some_and(|it| it.is_unspaced());
        let mut is_joined = false;
        if !is_first {
            if let Some((fraction, end)) = self.fraction(at) {
                let value = sum.value() + fraction;
                sum.terms = vec![Term {
                    value,
                    power: 0,
                    room: BigDecimal::zero(),
                }];
                sum.scales.clear();
                return Some((Some(end), None));
            }
            let is_hyphen = atoms.get(at)?.text == "-" && atoms[at - 1].kind == Kind::Word;
            at += usize::from(
                is_hyphen && atoms[at].is_glued && atoms.get(at + 1)?.kind == Kind::Word,
            );
            let is_joint = |it: &Part| {
                *it == Part::And || (is_han(at) && *it == Part::Value(BigDecimal::zero()))
            };
            is_joined = self.parts(at).is_some_and(|it| it.0.iter().all(is_joint));
            // 30多万 is some 300,000.
            let link = self
                .language
                .table()
                .lexicon()
                .links
                .plain_at(atoms, at)
                .filter(|_| is_han(at));
            let is_scale = |at| self.scale_at(at).is_some();
            at += usize::from(is_joined || link.is_some_and(|it| is_scale(it.end)));
            at += usize::from(is_joined && atoms.get(at)?.text == "-");
        }
        let (parts, end, unit) = match atoms.get(at)?.kind {
            Kind::Digits => {
                let (digits, end) = self.digits(at);
                let is_scaled = self
                    .parts(end)
                    .is_some_and(|it| matches!(it.0[..], [Part::Scale { .. }]));
                // "3万5000" is one number, but "2 Millionen 300" is likelier two.
                let goes_on = atoms[at - 1].kind == Kind::Syllable || (is_scaled && !is_joined);
                (goes_on && last_power > 0).then_some(())?;
                (vec![Part::Value(figures::decimal(&digits)?)], end, None)
            }
            _ => self.parts(at)?,
        };
        let is_scale = matches!(parts[..], [Part::Scale { .. }]);
        // In "3 이상" and "만 19세", a syllable after a space starts another word.
        let is_apart = !is_first && atoms[at].kind == Kind::Syllable && !atoms[at].is_glued;
        let is_unit = !is_first
            && atoms[at].kind == Kind::Syllable
            && self.is_rather_a_word(at, end, is_scale);
        if is_unit
            || (is_joined && is_scale && !is_han(at))
            || (is_apart && !is_scale && last_power < 4)
        {
            return None;
        }
        let is_elided = self.language.has(Trait::Elides)
            && !is_joined
            && last_power > 1
            && end == at + 1
            && !self
                .parts(end)
                .is_some_and(|it| matches!(it.0[..], [Part::Scale { .. }]));
        for (place, part) in parts.iter().enumerate() {
            let taken = match part {
                Part::Value(digit) if is_elided && *digit < 10 && digit.is_integer() => next.add(
                    &(digit * figures::power_of_ten(last_power - 1)),
                    false,
                    true,
                    self.language,
                ),
                Part::Value(value) => {
                    next.add(value, place > 0, is_joined || place > 0, self.language)
                }
                Part::Ordinal(value) => {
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
                return (is_scale && !is_first).then_some((None, None));
            }
            next.is_ordinal |= matches!(part, Part::Ordinal(_) | Part::Ending);
        }
        // "Dix secondes" and "veinte segundos" have a unit, and "dos primeros" no twelfth.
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
