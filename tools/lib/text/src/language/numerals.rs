//! The words of which a language makes its numbers.

use bigdecimal::BigDecimal;
use rustc_hash::FxHashMap;

use super::atoms;
use super::phrases::{self, Phrases};

/// What a number is made of.
#[derive(Clone, PartialEq)]
pub(super) enum Part {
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
    pub parts: FxHashMap<String, Part>,
    /// The spellings of more than one atom, each meaning itself as its table has it.
    pub longer: Phrases,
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
    pub fn split(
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
