//! Adding up the parts of a number.

use bigdecimal::{BigDecimal, ToPrimitive};

use super::{Language, Trait};
use crate::figures;

/// The parts of a number so far. Each is smaller than the room that the one before it leaves.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub terms: Vec<Term>,
    /// The powers of the scales that it ends in: 3 and 4 for 千万.
    pub scales: Vec<i64>,
    pub is_ordinal: bool,
}

#[derive(Clone)]
pub(super) struct Term {
    pub value: BigDecimal,
    /// That of its scale, or 0.
    pub power: i64,
    room: BigDecimal,
}

impl Sum {
    /// A number that only a scale may follow.
    pub fn of(value: BigDecimal) -> Sum {
        let (power, room) = (0, 0.into());
        Sum {
            terms: vec![Term { value, power, room }],
            ..Sum::default()
        }
    }

    pub fn value(&self) -> BigDecimal {
        self.terms.iter().map(|it| &it.value).sum()
    }

    fn push(&mut self, term: Term) -> Option<()> {
        let fits = self.terms.last().is_none_or(|it| term.value < it.room);
        fits.then(|| self.terms.push(term))
    }

    pub fn add(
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

    pub fn scale(&mut self, power: i64, stands_alone: bool) -> Option<()> {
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

    pub fn english(&self, has_digits: bool) -> String {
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
