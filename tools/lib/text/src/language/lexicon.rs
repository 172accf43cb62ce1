//! The sections of one language's table, with the names that CLDR gives it, ready to be looked up.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::numerals::Numerals;
use super::phrases::Phrases;
use super::table::{List, Table};
use super::{atoms, cldr};
use crate::text;

const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];
/// The meaning of a spelling that is to stay as it is.
pub(super) const AS_IT_IS: &str = "-";

#[derive(Default)]
pub(super) struct Lexicon {
    pub numerals: Numerals,
    pub units: Phrases,
    /// What may stand between a number and its unit.
    pub links: Phrases,
    pub phrases: Phrases,
    /// In full and in short.
    pub months: Phrases,
    negations: Phrases,
    /// Those that are spelled in one way.
    pub negating: FxHashSet<&'static str>,
}

impl Lexicon {
    pub fn of(table: &Table) -> Lexicon {
        let mut lexicon = Lexicon::default();
        for (section, spelling, meaning) in table.entries() {
            match section {
                "[numbers]" => lexicon.numerals.add_number(spelling, meaning),
                "[scales]" => lexicon.numerals.add_scale(spelling, meaning),
                "[units]" => lexicon.units.add(spelling, meaning),
                "[negations]" => lexicon.negations.add(spelling, meaning),
                _ => lexicon.phrases.add(spelling, meaning),
            }
            if section == "[negations]" && meaning != AS_IT_IS {
                lexicon.negating.insert(spelling);
            }
            if text::MONTHS.contains(&meaning) {
                lexicon.months.add(spelling, meaning);
            }
        }
        // English is what the others are glossed into.
        if table.tag == super::Language::ENGLISH.tag() {
            return lexicon;
        }
        if !table.has_sections() {
            for (power, word) in cldr::scales(table.tag) {
                lexicon.numerals.add_scale(&word, &power.to_string());
            }
        }
        for link in table.facts().list(List::Of).split_whitespace() {
            lexicon.links.add(link, AS_IT_IS);
        }
        // In a date and by itself, a month may have two forms.
        for (in_full, patterns) in [(true, ["MMMM", "LLLL"]), (false, ["MMM", "LLL"])] {
            for (number, name) in cldr::months(table.tag, &patterns) {
                let (name, english) = (name.trim_end_matches('.'), text::MONTHS[number]);
                if in_full {
                    lexicon.phrases.add(name, english);
                    lexicon.months.add(name, english);
                } else {
                    // People shorten to three letters where CLDR has four, or the whole name.
                    let three = String::from_iter(name.chars().take(3));
                    lexicon
                        .months
                        .add(&format!("({name}|{three})(.|)"), english);
                }
            }
        }
        for (name, english) in cldr::weekdays(table.tag).iter().zip(WEEKDAYS) {
            lexicon.phrases.add(name, english);
        }
        lexicon
    }

    /// Whether an English word names a month or a day of the week.
    pub fn is_of_calendar(english: &str) -> bool {
        WEEKDAYS.contains(&english) || text::MONTHS.contains(&english)
    }

    pub fn negations(&self, text: &str) -> Vec<Range<usize>> {
        let (atoms, mut all, mut at) = (atoms::of(text), Vec::new(), 0);
        while at < atoms.len() {
            let found = self.negations.plain_at(&atoms, at);
            let end = found.as_ref().map_or(at + 1, |it| it.end);
            if found.is_some_and(|it| it.meaning != AS_IT_IS) {
                // The verb within "ne … pas" is no part of the negation.
                let mut own = atoms[at..end].iter();
                let is_around = own.len() > 2 && own.all(|it| it.kind != atoms::Kind::Syllable);
                let first = if is_around { end - 1 } else { at };
                all.push(atoms[first].span.start..atoms[end - 1].span.end);
            }
            at = end;
        }
        all
    }
}
