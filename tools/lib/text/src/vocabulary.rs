//! The words that are being looked for, and finding them in a text of any language.
//!
//! A query is too short to tell its language, and a wiki may have several. So its words are kept as they were typed,
//! and are stemmed in the language of each text that they are held against.

use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::Language;
use crate::sieve::Sieve;
use crate::{analyse, text};

/// The numbers of the terms that each stem stands for.
type Stems = FxHashMap<String, Vec<u32>>;

/// The terms that are being looked for, each with a number.
pub struct Vocabulary {
    /// By their spellings.
    numbers: FxHashMap<String, u32>,
    /// As `analyse::stem` gives them.
    stems: Stems,
    /// The terms that were typed, which each language stems in its own way.
    words: Vec<(String, u32)>,
    /// Those in each other language that has been met.
    met: Mutex<Vec<(Language, Arc<Stems>)>>,
    /// The terms that stand for every word with this beginning.
    prefixes: Vec<(String, u32)>,
    /// This and the rest spare the stemmer most words of an English text. They hold for no other stemmer.
    pub sieve: Sieve,
    /// By the first two bytes of a word, whether it could stem to one of the terms.
    starts: Vec<bool>,
    /// By the same bytes, whether one of those terms is too short to have a head.
    short_starts: Vec<bool>,
    heads: FxHashSet<[u8; 4]>,
}

impl Default for Vocabulary {
    fn default() -> Vocabulary {
        Vocabulary {
            numbers: FxHashMap::default(),
            stems: Stems::default(),
            words: Vec::new(),
            met: Mutex::default(),
            prefixes: Vec::new(),
            sieve: Sieve::default(),
            starts: vec![false; 1 << 16],
            short_starts: vec![false; 1 << 16],
            heads: FxHashSet::default(),
        }
    }
}

/// The first two bytes of a word, in lower case, as one number.
#[inline]
fn start_of(word: &str) -> usize {
    let byte = |at: usize| usize::from(word.as_bytes().get(at).map_or(0, u8::to_ascii_lowercase));
    byte(0) << 8 | byte(1)
}

/// The starts under which a word is found: that of its spelling and that of its stem, which are mostly one.
pub fn starts_of(word: &str, language: Language) -> [usize; 2] {
    match language.is_english() && word.is_ascii() {
        true => [start_of(word); 2],
        false => [start_of(&text::fold(word)), start_of(&language.stem(word))],
    }
}

fn head_of(word: &str) -> Option<[u8; 4]> {
    word.as_bytes()
        .first_chunk()
        .map(|head| head.map(|it| it.to_ascii_lowercase()))
}

impl Vocabulary {
    /// The number of a term that is a stem already, which is added if it is new.
    pub fn add(&mut self, term: String) -> u32 {
        self.number(&term)
            .unwrap_or_else(|| self.add_as(term.clone(), term))
    }

    /// The number of the term for a word as it was typed.
    pub fn add_word(&mut self, word: &str) -> u32 {
        self.number_of_word(word).unwrap_or_else(|| {
            let number = self.add_as(key_of_word(word), analyse::stem(word));
            self.words.push((word.to_owned(), number));
            number
        })
    }

    fn add_as(&mut self, key: String, stem: String) -> u32 {
        self.starts[start_of(&stem)] = true;
        self.sieve.add(&stem);
        // The stemmer rewrites at most the last two letters of what it leaves.
        match head_of(&stem).filter(|_| stem.len() >= 6) {
            Some(head) => _ = self.heads.insert(head),
            None => match stem.len() {
                ..=3 => self.short_starts[start_of(&stem) & !0xff..][..256].fill(true),
                _ => self.short_starts[start_of(&stem)] = true,
            },
        }
        match stem.as_bytes() {
            // The stemmer keeps the first two letters, but for `dying` and its like, and what it cuts down to one.
            [first, b'i', b'e'] => self.starts[usize::from(*first) << 8 | usize::from(b'y')] = true,
            [first] => self.starts[usize::from(*first) << 8..][..256].fill(true),
            _ => {}
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(key, number);
        self.stems.entry(stem).or_default().push(number);
        number
    }

    /// The number of the term that stands for all words which start so.
    pub fn add_prefix(&mut self, prefix: &str) -> u32 {
        let prefix = text::fold(prefix);
        self.starts[start_of(&prefix)..][..if prefix.len() == 1 { 256 } else { 1 }].fill(true);
        let number = self.add(format!("{prefix}*"));
        if !self.prefixes.iter().any(|(_, known)| *known == number) {
            self.prefixes.push((prefix, number));
        }
        number
    }

    /// One of the `starts_of` any English word that could match a term.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        (0..self.starts.len()).filter(|start| self.starts[*start])
    }

    /// Those that a word of another language may have besides.
    pub fn starts_in(&self, language: Language) -> Vec<usize> {
        self.stems_in(language)
            .keys()
            .map(|it| start_of(it))
            .collect()
    }

    fn stems_in(&self, language: Language) -> Arc<Stems> {
        let mut met = self.met.lock().unwrap_or_else(|it| it.into_inner());
        if let Some((_, stems)) = met.iter().find(|it| it.0.is_like(language)) {
            return stems.clone();
        }
        let mut stems = Stems::default();
        for (word, number) in &self.words {
            stems.entry(language.stem(word)).or_default().push(*number);
        }
        let stems = Arc::new(stems);
        met.push((language, stems.clone()));
        stems
    }

    /// The number of a stem that has been added.
    pub fn number(&self, term: &str) -> Option<u32> {
        self.numbers.get(term).copied()
    }

    /// The number of a word that has been added.
    pub fn number_of_word(&self, word: &str) -> Option<u32> {
        self.number(&key_of_word(word))
    }

    /// The number of terms.
    pub fn size(&self) -> usize {
        self.numbers.len()
    }

    /// Something that looks words up, and remembers them: stemming costs far more than hashing.
    pub fn matcher(&self) -> Matcher<'_> {
        let met = self.met.lock().unwrap_or_else(|it| it.into_inner());
        Matcher {
            vocabulary: self,
            languages: met
                .iter()
                .map(|it| it.0)
                .chain([Language::ENGLISH])
                .collect(),
            known: FxHashMap::default(),
        }
    }
}

/// No stem has a space. The capital stays, since Turkish has another small letter for it.
fn key_of_word(word: &str) -> String {
    let lower = word.split('I').map(text::fold_case);
    format!(" {}", Vec::from_iter(lower).join("I"))
}

/// Looks words up in a vocabulary.
pub struct Matcher<'a> {
    vocabulary: &'a Vocabulary,
    /// Those that a word may be in. At first they are all that the vocabulary had met.
    languages: Vec<Language>,
    known: FxHashMap<Language, FxHashMap<String, Vec<u32>>>,
}

impl<'a> Matcher<'a> {
    /// The vocabulary that it looks in.
    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.vocabulary
    }

    /// Takes the words of `each_term` to be in this language, where they were in any that has been met.
    pub fn speak(&mut self, language: Language) {
        self.languages = vec![language];
    }

    /// Calls `take` with each term that a word matches, perhaps more than once.
    #[inline]
    pub fn each_term(&mut self, word: &str, mut take: impl FnMut(u32)) {
        for at in 0..self.languages.len() {
            self.each_term_in(self.languages[at], word, &mut take);
        }
    }

    /// Calls `take` once with each term that a word of a text in this language matches.
    #[inline]
    pub fn each_term_in(&mut self, language: Language, word: &str, take: impl FnMut(u32)) {
        if language.is_english() && !self.vocabulary.may_match(word) {
            return;
        }
        let known = self.known.entry(language).or_default();
        match known.get(word) {
            Some(terms) => terms.iter().copied().for_each(take),
            None => {
                let terms = self.vocabulary.terms_for(language, word);
                terms.iter().copied().for_each(take);
                known.insert(word.to_owned(), terms);
            }
        }
    }
}

impl Vocabulary {
    /// Whether a word of an English text is worth stemming. One beyond ASCII may fold to anything.
    #[inline]
    fn may_match(&self, word: &str) -> bool {
        let start = start_of(word);
        let has_prefix = |(prefix, _): &(String, u32)| {
            let own = word.get(..prefix.len());
            own.is_some_and(|it| it.eq_ignore_ascii_case(prefix))
        };
        let has_head = || head_of(word).is_some_and(|it| self.heads.contains(&it));
        start & 0x8080 != 0
            || (self.starts[start]
                && (self.short_starts[start]
                    || has_head()
                    || !word.is_ascii()
                    || self.prefixes.iter().any(has_prefix)))
    }

    fn terms_for(&self, language: Language, word: &str) -> Vec<u32> {
        let mut terms = Vec::new();
        if language.is_english() {
            terms.extend(self.stems.get(&analyse::stem(word)).into_iter().flatten());
        } else {
            terms.extend(
                self.stems_in(language)
                    .get(&language.stem(word))
                    .into_iter()
                    .flatten(),
            );
            // A word that is typed with no accents finds any, and the English terms of a text have their forms too.
            let is_bare = |number: &&u32| {
                let typed = self.words.binary_search_by_key(*number, |it| it.1);
                typed.map_or(true, |at| self.words[at].0.is_ascii())
            };
            let bare = self.stems.get(&analyse::stem(word)).into_iter().flatten();
            terms.extend(bare.filter(is_bare));
        }
        let prefixes = self.prefixes.iter();
        terms.extend(
            prefixes
                .filter(|it| text::fold(word).starts_with(&it.0))
                .map(|it| it.1),
        );
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_letters_never_hide_a_match() {
        let letters = "abdeilsty";
        let starts = letters
            .chars()
            .flat_map(|a| letters.chars().map(move |b| format!("{a}{b}")))
            .chain(letters.chars().map(String::from))
            .chain(["tab", "oval", "sobil"].map(String::from));
        for start in starts {
            for ending in [
                "",
                "s",
                "ing",
                "ed",
                "ies",
                "ied",
                "ly",
                "ying",
                "y",
                "eed",
                "ational",
                "bility",
                "ibilities",
                "ization",
                "ivity",
                "ency",
            ] {
                let word = format!("{start}{ending}");
                let mut vocabulary = Vocabulary::default();
                let number = vocabulary.add_word(&word);
                let mut found = Vec::new();
                vocabulary
                    .matcher()
                    .each_term(&word.to_uppercase(), |it| found.push(it));
                assert_eq!(found, [number], "{word}");
            }
        }
    }
}
