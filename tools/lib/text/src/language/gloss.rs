//! A text with its figures, dates and times put into English, for the readers that know no other language.
//!
//! Only those words change, and each change keeps its place, so that a message can quote what was written.

use std::ops::Range;

use super::atoms::{self, Atom, Kind};
use super::lexicon::AS_IT_IS;
use super::numbers::Reader;
use super::phrases::Found;
use super::{Language, cldr};
use crate::figures::{self, Figure};
use crate::text;

/// The gloss of a text.
pub struct Gloss<'a> {
    pub text: String,
    written: &'a str,
    /// Each span that was replaced, after the span of what took its place.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Gloss<'a> {
    /// Where a span of the gloss was written.
    pub fn place(&self, span: &Range<usize>) -> Range<usize> {
        let written = |at: usize, is_end: bool| {
            let is_before = |it: &(Range<usize>, _)| it.0.start < at + usize::from(!is_end);
            let before = &self.changes[..self.changes.partition_point(is_before)];
            match before.last() {
                Some((new, old)) if at >= new.end => old.end + at - new.end,
                Some((_, old)) => {
                    if is_end {
                        old.end
                    } else {
                        old.start
                    }
                }
                None => at,
            }
        };
        let start = written(span.start, false);
        start..written(span.end, true).max(start)
    }

    /// Some words of the gloss as they were written.
    pub fn as_written(&self, words: &str) -> Option<&'a str> {
        let is_whole = |at: &usize| {
            !self.text[..*at].ends_with(char::is_numeric)
                && !self.text[at + words.len()..].starts_with(char::is_numeric)
        };
        let start = self
            .text
            .match_indices(words)
            .map(|it| it.0)
            .find(is_whole)?;
        self.written.get(self.place(&(start..start + words.len())))
    }

    /// Whether it has put any figure into English.
    pub fn has_figures_of_its_own(&self) -> bool {
        let is_figure =
            |(new, _): &(Range<usize>, _)| self.text[new.clone()].contains(char::is_numeric);
        self.changes.iter().any(is_figure)
    }

    /// The figures of the text, with their places as it was written.
    pub fn figures(&self) -> Vec<Figure> {
        let mut all = figures::read(&self.text);
        all.iter_mut().for_each(|it| it.span = self.place(&it.span));
        all
    }

    /// Puts new words in the place of a span, which lies after all that were replaced before.
    fn replace(&mut self, span: Range<usize>, new: &str) {
        let copied = self.changes.last().map_or(0, |it| it.1.end);
        self.text += &self.written[copied..span.start];
        let start = self.text.len();
        self.text += new;
        self.changes.push((start..self.text.len(), span));
    }
}

impl Language {
    /// The gloss of a text. Words in a script that is not its own are read in the usual language of that script.
    pub fn gloss(self, written: &str) -> Gloss<'_> {
        let mut gloss = Gloss {
            text: String::new(),
            written,
            changes: Vec::new(),
        };
        let is_foreign = |c: char| !c.is_ascii() && (c.is_alphabetic() || cldr::digit(c).is_some());
        if !self.is_english() || self.swaps_marks || written.contains(is_foreign) {
            let atoms = atoms::of(written);
            let mut words = atoms
                .iter()
                .filter(|it| it.is_letters() && !it.text.is_ascii());
            let stray = words.find_map(|it| Some(self.for_word(&it.text)).filter(|it| *it != self));
            let stray = stray.filter(|it| it.is_checked() && !it.is_english());
            let reader = |language| Reader {
                text: written,
                atoms: &atoms,
                language,
            };
            Glosser {
                own: reader(self),
                stray: stray.map(reader),
            }
            .write(&mut gloss);
        }
        gloss.text += &written[gloss.changes.last().map_or(0, |it| it.1.end)..];
        gloss
    }

    /// The gloss of a text that follows a number, and so may start with its scale or its unit.
    pub fn gloss_after_number(self, text: &str) -> String {
        /// It is no day, hour or year.
        const ANY: &str = "777";
        let whole = format!("{ANY}{text}");
        let gloss = self.gloss(&whole).text;
        gloss.strip_prefix(ANY).unwrap_or(text).to_owned()
    }
}

struct Glosser<'a> {
    own: Reader<'a>,
    stray: Option<Reader<'a>>,
}

impl Glosser<'_> {
    fn found_at(&self, at: usize) -> Option<Found> {
        let atoms = self.own.atoms;
        let is_its = |reader: &Reader, it: &Atom| {
            it.is_letters() && self.own.language.for_word(&it.text) == reader.language
        };
        let stray = self.stray.as_ref().and_then(|reader| {
            let found = reader.found_at(at)?;
            atoms[at..found.end]
                .iter()
                .any(|it| is_its(reader, it))
                .then_some(found)
        });
        // English has its own reader, which needs only ASCII digits.
        let is_needed = !self.own.language.is_english() || atoms[at].kind == Kind::Digits;
        let own = is_needed.then(|| self.own.found_at(at)).flatten();
        [stray, own].into_iter().flatten().max_by_key(|it| it.end)
    }

    fn write(&self, gloss: &mut Gloss) {
        let (atoms, written) = (self.own.atoms, self.own.text);
        let (mut at, mut last) = (0, ' ');
        while let Some(atom) = atoms.get(at) {
            let found = self.found_at(at);
            let end = found.as_ref().map_or(at + 1, |it| it.end);
            let span = atom.span.start..atoms[end - 1].span.end;
            let old = &written[span.clone()];
            let new = match found.as_ref().filter(|it| it.meaning != AS_IT_IS) {
                Some(found) => &found.meaning,
                None if atom.kind == Kind::Sign && old != "’" => &atom.text,
                None => old,
            };
            let first = new.chars().next().unwrap_or(' ');
            if atom.is_glued && needs_space(last, first, &written[..span.start], old != new) {
                gloss.replace(span.start..span.start, " ");
            }
            if new != old {
                gloss.replace(span, new);
            }
            (at, last) = (end, new.chars().next_back().unwrap_or(' '));
        }
    }
}

/// Whether two characters of a gloss must stand apart, though what they were written as did not.
fn needs_space(last: char, first: char, before: &str, is_replaced: bool) -> bool {
    let written_last = before.chars().next_back().unwrap_or(' ');
    let is_unspaced = |c: char| text::is_syllable(c) || "，。、：；！？）".contains(c);
    match () {
        () if text::is_syllable(last) && text::is_syllable(first) => false,
        () if is_unspaced(written_last) => first.is_alphanumeric() || "-−+(<>$".contains(first),
        () if first == '(' => is_replaced,
        () if text::is_syllable(first) => last.is_alphanumeric() || last == '%',
        // The 3 of `A3` stays a part of its name.
        () => is_replaced && last.is_alphanumeric() && first.is_alphabetic(),
    }
}
