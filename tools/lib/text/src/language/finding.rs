//! What stands at one place of a text: a phrase of its table, or a number with its unit.

use std::ops::Range;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::atoms::{self, Kind};
use super::lexicon::{AS_IT_IS, Lexicon};
use super::numbers::{Form, Number, Reader};
use super::phrases::{Filling, Found};
use crate::figures::{self, Unit};
use crate::text;

impl Reader<'_> {
    fn lexicon(&self) -> &'static Lexicon {
        self.language.table().lexicon()
    }

    /// The longest phrase or quantity at a place.
    pub fn found_at(&self, at: usize) -> Option<Found> {
        let number = self.is_start(at).then(|| self.at(at)).flatten();
        let fill = |name: &str, place: usize| match name {
            _ if place != at => self.fill(name, place, || self.at(place)),
            _ => self.fill(name, place, || number.clone()),
        };
        let phrase = self.lexicon().phrases.at(self.atoms, at, fill);
        // The numeral of "A1.2.2021" or "x86" is a part of a name.
        let phrase = phrase.filter(|it| !self.is_within_name(at) && !self.cuts_a_number(it.end));
        let quantity = number.and_then(|it| self.quantity(at, it));
        let quantity = quantity.or_else(|| self.measure(at));
        [quantity, phrase]
            .into_iter()
            .flatten()
            .max_by_key(|it| it.end)
    }

    fn is_within_name(&self, at: usize) -> bool {
        let atom = &self.atoms[at];
        at > 0
            && atom.is_glued
            && atom.kind == Kind::Digits
            && self.atoms[at - 1].kind == Kind::Word
    }

    /// Whether a place is after the point of `3.4.2021` or `1.5`.
    fn cuts_a_number(&self, at: usize) -> bool {
        let next = self
            .atoms
            .get(at)
            .filter(|it| it.is_glued && it.kind == Kind::Digits);
        next.is_some()
            && at > 1
            && self.atoms[at - 1].text == "."
            && self.atoms[at - 2].kind == Kind::Digits
    }

    fn is_article(&self, at: usize) -> bool {
        self.language.is_stop_word(&self.atoms[at].text)
    }

    /// Whether a number may start here. Korean has spaces, so there one starts only where a word does.
    fn is_start(&self, at: usize) -> bool {
        let atom = &self.atoms[at];
        atom.kind != Kind::Sign && (atom.is_unspaced() || atoms::is_edge(self.atoms, at))
    }

    /// Whether a place follows the bracket or the colon of a head, perhaps with "in": `(in Mio. €)`, `单位：万元`.
    fn is_in_head(&self, at: usize) -> bool {
        let mut before = self.atoms[..at].iter().rev();
        let mut nearest = before.next();
        if nearest.is_some_and(|it| it.kind == Kind::Word && self.language.is_stop_word(&it.text)) {
            nearest = before.next();
        }
        nearest.is_some_and(|it| "([:|".contains(&it.text))
    }

    /// The unit at a place, perhaps after a hyphen or an "of".
    fn unit(&self, at: usize) -> Option<Found> {
        let Lexicon { units, links, .. } = self.lexicon();
        let is_hyphen = self.atoms.get(at)?.text == "-" && self.atoms[at].is_glued;
        let linked = links.plain_at(self.atoms, at).map(|it| it.end);
        let starts = [Some(at), linked, is_hyphen.then_some(at + 1)];
        starts
            .into_iter()
            .flatten()
            .find_map(|it| units.plain_at(self.atoms, it))
    }

    /// A scale or a unit with no number, as the head of a table gives it to those below.
    fn measure(&self, at: usize) -> Option<Found> {
        let scale = self
            .scale_at(at)
            .filter(|_| self.atoms[at].kind == Kind::Word || self.is_in_head(at));
        let Some((name, end)) = scale else {
            let unit = self.lexicon().units.plain_at(self.atoms, at)?;
            let is_closed = self
                .atoms
                .get(unit.end)
                .is_some_and(|it| ")]|".contains(&it.text));
            return (is_closed && self.is_in_head(at)).then_some(unit);
        };
        Some(match self.unit(end).filter(|it| it.meaning != AS_IT_IS) {
            Some(unit) => Found {
                meaning: format!("{name} {}", unit.meaning),
                ..unit
            },
            None => Found {
                end,
                meaning: name.to_owned(),
            },
        })
    }

    /// A number with its unit.
    fn quantity(&self, at: usize, number: Number) -> Option<Found> {
        let Number {
            end,
            form,
            mut english,
            ..
        } = number;
        let unit = number.unit.map(|meaning| Found { end, meaning });
        let unit = unit
            .or_else(|| self.unit(end))
            .filter(|_| !self.is_within_name(at));
        let first = &self.atoms[at];
        if form == Form::Scale
            && self.is_in_head(at)
            && (unit.is_some() || first.kind == Kind::Syllable)
        {
            return None;
        }
        // The numerals of these scripts are also parts of other words: 四川, 사원.
        if first.kind == Kind::Syllable {
            // 三四千 is three to four thousand.
            let next = self
                .at(end)
                .filter(|it| first.is_unspaced() && end == at + 1 && it.end > end + 1);
            if next.is_some() && form == Form::Words {
                return Some(Found {
                    end,
                    meaning: english + " to",
                });
            }
            let is_han = first.is_unspaced();
            let is_spaced = self.atoms.get(end).is_some_and(|it| !it.is_glued);
            let is_sure = match unit {
                Some(_) => is_han || is_spaced || end > at + 1 || form == Form::Scale,
                None => is_han && end > at + 1 && form != Form::Scale,
            };
            if !is_sure {
                // An ordinal bears a number out, and is not itself held against the lines.
                let small = number.value?.to_u32().filter(|_| is_han)?;
                return figures::in_words(small, true).map(|meaning| Found { end, meaning });
            }
        }
        match unit {
            Some(unit) if unit.meaning != AS_IT_IS => {
                english.extend([" ", &unit.meaning]);
                Some(Found {
                    end: unit.end,
                    meaning: english,
                })
            }
            _ => Some(Found {
                end,
                meaning: english,
            }),
        }
    }

    /// What a blank stands for at a place, where `number` reads the one that starts there.
    fn fill(&self, name: &str, at: usize, number: impl Fn() -> Option<Number>) -> Option<Filling> {
        let (lexicon, atom) = (self.lexicon(), self.atoms.get(at)?);
        let one = |name, found: Found| Some((found.end, vec![(name, found.meaning)]));
        // The parts of a date have points between them, and so are not read as one number.
        let whole = |lengths: &[usize], range: Range<u32>| {
            let (value, end) = match atom.kind {
                Kind::Digits if lengths.contains(&atom.text.len()) => {
                    (atom.text.parse().ok()?, at + 1)
                }
                Kind::Digits => return None,
                _ => {
                    // In "a las cinco y media" the hour is five.
                    let first = || {
                        Reader {
                            atoms: &self.atoms[..=at],
                            ..*self
                        }
                        .at(at)
                    };
                    let number = number().filter(|it| it.unit.is_none())?;
                    let is_whole =
                        |it: &Number| it.value.as_ref().is_some_and(BigDecimal::is_integer);
                    let number = Some(number).filter(is_whole).or_else(first)?;
                    (
                        number.value.filter(BigDecimal::is_integer)?.to_u32()?,
                        number.end,
                    )
                }
            };
            range.contains(&value).then_some((value, end))
        };
        let spelled =
            |name, (value, end): (u32, usize)| Some((end, vec![(name, value.to_string())]));
        match name {
            "d" => spelled("d", whole(&[1, 2], 1..32).filter(|_| !self.is_article(at))?),
            "h" => spelled("h", whole(&[1, 2], 0..25)?),
            "h2" => spelled("h2", whole(&[1, 2], 0..25)?),
            "h-1" => {
                let (hour, end) = whole(&[1, 2], 1..13)?;
                spelled("h", (if hour == 1 { 12 } else { hour - 1 }, end))
            }
            "cents" => {
                let (cents, end) = whole(&[], 1..100).filter(|_| !self.is_article(at))?;
                Some((end, vec![("cents", format!("{cents:02}"))]))
            }
            "y" => spelled("y", whole(&[4], 1000..2200)?),
            "yy" => {
                let (year, end) = whole(&[2], 0..100)?;
                spelled("yy", (figures::full_year(year), end))
            }
            "m" | "m2" => {
                let lengths = if self.atoms[at - 1].kind == Kind::Syllable {
                    &[1, 2][..]
                } else {
                    &[2]
                };
                let (minute, end) = whole(lengths, 0..60)?;
                Some((
                    end,
                    vec![(if name == "m" { "m" } else { "m2" }, format!("{minute:02}"))],
                ))
            }
            "mo" => {
                let (month, end) = whole(&[1, 2], 1..13)?;
                Some((
                    end,
                    vec![("mo", text::MONTHS[month as usize - 1].to_owned())],
                ))
            }
            "month" => one("month", lexicon.months.plain_at(self.atoms, at)?),
            "u" => one("u", self.unit(at).filter(|it| it.meaning != AS_IT_IS)?),
            "t" => {
                let unit = lexicon.units.plain_at(self.atoms, at);
                let mut unit =
                    unit.filter(|it| Unit::named(&it.meaning).is_some_and(Unit::is_time));
                unit.iter_mut().for_each(|it| _ = it.meaning.pop());
                let named = lexicon.phrases.plain_at(self.atoms, at);
                one(
                    "t",
                    named
                        .filter(|it| Lexicon::is_of_calendar(&it.meaning))
                        .or(unit)?,
                )
            }
            "n" => {
                let number = number().filter(|it| it.unit.is_none() && it.form != Form::Ordinal)?;
                let value = number.value?.normalized();
                let half = (&value + BigDecimal::new(5.into(), 1)).to_plain_string();
                Some((
                    number.end,
                    vec![
                        ("n", number.english),
                        ("digits", value.to_plain_string()),
                        ("half", half),
                    ],
                ))
            }
            era => {
                let start: u32 = era.strip_prefix("y+")?.parse().ok()?;
                let (year, end) = whole(&[1, 2, 3], 1..200)?;
                spelled("y", (start + year, end))
            }
        }
    }
}
