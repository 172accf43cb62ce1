//! Which language a text is in.
//!
//! The detector is sure of a paragraph, and seldom of one sentence. But a claim is one sentence, so there the words
//! that the tables know choose among the languages, and the usual one wins a tie.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use whatlang::Script;

use super::known::{bit_of, knowing};
use super::sample::{DETECTOR, Sample};
use super::{Language, List};
use crate::text;

/// From so many Han characters on, Japanese has some of its own among them.
const FEWEST_HAN: usize = 20;
/// By more than so many words a language must lead the usual one. It is more for one that cannot be checked, and less where
/// nothing speaks for the usual one.
const LEAD: f64 = 1.0;

/// What a text is taken to be in, where it does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usual {
    pub language: Language,
    pub basis: Basis,
}

/// Why a language is the usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Basis {
    /// Nothing has told another, so a little does.
    #[default]
    Nothing,
    /// It is that of the text around.
    Detected,
    /// A tag says so, and no detection is wanted.
    Set,
}

impl Usual {
    /// A language that was detected.
    pub fn detected(language: Language) -> Usual {
        Usual {
            language,
            basis: Basis::Detected,
        }
    }

    /// One that a tag has set.
    pub fn set(language: Language) -> Usual {
        Usual {
            language,
            basis: Basis::Set,
        }
    }

    /// The same for a text that the tag does not speak for.
    pub fn unset(self) -> Usual {
        if self.basis == Basis::Set {
            Usual::detected(self.language)
        } else {
            self
        }
    }

    /// The language of a text.
    pub fn of(self, text: &str) -> Language {
        self.within(text, None).language
    }

    /// What is usual within a text, which may have a tag of its own.
    pub fn within(self, text: &str, tag: Option<&str>) -> Usual {
        let own = tag.and_then(Language::tagged).map(Usual::set);
        let told = || Language::marking(text).or_else(|| Language::told(&Sample::of(text), self));
        match own {
            Some(own) => own,
            None if self.basis == Basis::Set => self,
            None => match told() {
                Some(it) if it.is_like(self.language) => Usual::detected(self.language),
                Some(it) => Usual::detected(it),
                None => self,
            },
        }
    }
}

impl Language {
    /// The language of a text, or the `usual` one if it is too short to tell.
    pub fn of(text: &str, usual: Language) -> Language {
        Usual::detected(usual).of(text)
    }

    /// The same by the tables alone, among the languages that are checked. It is quick enough for every line of a text.
    pub fn by_words(text: &str) -> Language {
        let is_marker = |word| Language::ENGLISH.lists(List::Markers, word);
        if text.is_ascii() && text.split(' ').any(is_marker) {
            return Language::ENGLISH;
        }
        let sample = Sample::of(text);
        let stray = || Language::ENGLISH.for_word(&sample.words.concat());
        let votes = sample.votes();
        let leader = votes.leaders(Language::checked()).into_iter().next();
        leader
            .filter(|it| votes.of(*it) >= 1.0)
            .unwrap_or_else(stray)
    }

    /// The language of most of some texts. None if they tell nothing.
    pub fn commonest(texts: &[String]) -> Option<Language> {
        let told = |text: &str| {
            let told = Usual::default().within(text, None);
            (told.basis != Basis::Nothing).then_some(told.language)
        };
        let each = Vec::from_iter(texts.iter().filter_map(|it| told(it)));
        let count = |language: &&Language| each.iter().filter(|it| it == language).count();
        let commonest = each.iter().rev().max_by_key(count).copied();
        commonest.or_else(|| told(&texts.join("\n")))
    }

    /// Whether a text has several words that are no names, and none that this language is known to have.
    pub fn is_strange(self, text: &str) -> bool {
        let sample = Sample::of(text);
        let long = sample.plain.iter().filter(|it| it.len() > 2);
        long.count() > 1 && sample.votes().of(self) < 1.0
    }

    /// Whether so few of the words of a short text are known that it may as well be in a language with no table.
    pub fn is_unsure_of(self, text: &str) -> bool {
        const LONG: usize = 25;
        let mut sample = Sample::of(text);
        sample
            .plain
            .retain(|it| it.len() > 1 && !it.starts_with(text::is_syllable));
        sample.plain.sort_unstable();
        sample.plain.dedup();
        let (known, all) = (sample.votes().of(self), sample.plain.len());
        let is_outvoted = || {
            let guess = sample.detected(&Vec::from_iter(Language::all()));
            guess.is_none_or(|(it, _)| !it.is_like(self))
        };
        (3..LONG).contains(&all) && known < 3.0 && known * 5.0 <= all as f64 * 2.0 && is_outvoted()
    }

    /// Whether its table has a word.
    pub fn knows(self, word: &str) -> bool {
        knowing(word)[0] & bit_of(self) != 0
    }

    /// The language that stands for all which are not known.
    pub fn unknown() -> Language {
        Language::all().last().unwrap_or_default()
    }

    /// Most pages of a large English wiki are told here, at next to no cost.
    fn marking(text: &str) -> Option<Language> {
        /// The first so many bytes must have so many markers.
        const ENOUGH: [(usize, usize); 2] = [(1000, 3), (3000, 7)];
        static MARKERS: LazyLock<Vec<Finder>> = LazyLock::new(|| {
            let finder = |word| Finder::new(&format!(" {word} ")).into_owned();
            Language::ENGLISH.list(List::Markers).map(finder).collect()
        });
        let has_enough = |(length, count): (usize, usize)| {
            let start = &text.as_bytes()[..text.len().min(length)];
            let mut found = MARKERS.iter().flat_map(|it| it.find_iter(start));
            // In a line or two, they may all be in one title that is quoted.
            let count = if text.len() < 300 { count + 1 } else { count };
            found.nth(count - 1).is_some() && bytes_beyond_ascii(start) * 10 < start.len()
        };
        ENOUGH
            .into_iter()
            .any(has_enough)
            .then_some(Language::ENGLISH)
    }

    /// None if the sample tells nothing, or too little to leave the usual language.
    fn told(sample: &Sample, usual: Usual) -> Option<Language> {
        let script = super::script_of(Some(&sample.words.concat()).filter(|it| !it.is_empty())?)?;
        if !usual.language.table().is_written_in(script) {
            let language = Language::usual_in(script)?;
            return Language::told(
                sample,
                Usual {
                    language,
                    basis: Basis::Nothing,
                },
            )
            .or(Some(language));
        }
        let (basis, usual, votes) = (usual.basis, usual.language, sample.votes());
        let written_so =
            Vec::from_iter(Language::all().filter(|it| it.table().is_written_in(script)));
        let is_ahead = written_so.iter().all(|it| votes.of(*it) <= votes.of(usual));
        let is_plainly = votes.of(usual) * 5.0 >= sample.plain.len().max(4) as f64;
        // The detector is sure that any few Han characters are Chinese, and they may be Japanese.
        let is_few = script == Script::Mandarin && sample.words.len() < FEWEST_HAN;
        if is_ahead && (is_plainly || is_few) {
            return Some(usual);
        } else if is_few {
            return votes.leaders(written_so.into_iter()).first().copied();
        }
        let has_accents = script == Script::Latin && sample.plain.concat().contains(|c| c > 'µ');
        let best = sample.likeliest(&written_so, &votes, has_accents)?;
        let duel = sample.detected(&[best, usual]);
        let duel = duel.map_or(
            0.0,
            |(it, confidence)| if it == best { confidence } else { -confidence },
        );
        let lead = votes.of(best) - votes.of(usual) + DETECTOR * duel + f64::from(has_accents);
        // The detector alone takes a list of English terms for French.
        let has_sign =
            votes.of(best) > 0.0 || has_accents || best.is_english() || script != Script::Latin;
        let needed = match (basis, best.is_checked()) {
            _ if best.is_like(usual) => return (votes.of(usual) >= 1.0).then_some(usual),
            (Basis::Nothing, true) if has_sign => LEAD / 2.0,
            (Basis::Nothing, false) if has_sign => LEAD,
            (Basis::Nothing, _) => LEAD * 1.5,
            _ if !has_sign => return None,
            (_, true) => LEAD,
            (_, false) => LEAD * 2.0,
        };
        (lead > needed).then_some(best)
    }
}

fn bytes_beyond_ascii(bytes: &[u8]) -> usize {
    // Sums that fit a byte are added many at a time.
    let sums = bytes
        .chunks(192)
        .map(|it| it.iter().map(|byte| byte >> 7).sum::<u8>());
    sums.map(usize::from).sum()
}
