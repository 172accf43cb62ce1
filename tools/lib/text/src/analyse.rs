//! From text to search terms.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text;

const STOP_WORDS: [&str; 72] = [
    "a", "about", "also", "an", "and", "are", "as", "at", "be", "been", "but", "by", "can", "did",
    "do", "does", "for", "from", "had", "has", "have", "he", "her", "his", "how", "i", "if", "in",
    "into", "is", "it", "its", "me", "my", "no", "not", "of", "on", "or", "our", "s", "she",
    "should", "so", "such", "than", "that", "the", "their", "then", "there", "these", "they",
    "this", "those", "to", "was", "we", "were", "what", "when", "where", "which", "while", "who",
    "whom", "why", "will", "with", "would", "you", "your",
];

/// How a word stands to its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The next word of the text.
    Word,
    /// A whole `order_id`, after its parts; or a pair of characters in a script with no spaces.
    Compound,
}

/// Calls `emit` for each word. ASCII words come as they stand, others folded. Link destinations are left out.
pub fn scan(text: &str, mut emit: impl FnMut(&str, Part)) {
    static IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(&first) = bytes.get(at) {
        if !IN_WORD[usize::from(first)] {
            let opens_destination = first == b']' && bytes.get(at + 1) == Some(&b'(');
            at += 1 + if opens_destination {
                memchr::memchr3(b')', b'\n', b' ', &bytes[at..bytes.len().min(at + 500)])
                    .unwrap_or(0)
            } else {
                0
            };
            continue;
        }
        let start = at;
        at += alphanumeric_run(&bytes[at..]);
        if bytes
            .get(at)
            .is_some_and(|byte| IN_WORD[usize::from(*byte)])
        {
            at += bytes[at..]
                .iter()
                .take_while(|byte| IN_WORD[usize::from(**byte)])
                .count();
            scan_mixed(&text[start..at], &mut emit);
            if let Some(signs) = signs_at(bytes, at).filter(|_| bytes[at - 1].is_ascii_alphabetic())
            {
                emit(&text[at - 1..at + signs], Part::Compound);
            }
        } else if let Some(signs) = signs_at(bytes, at) {
            // `C++` is not `C`, but `Notepad++` is a notepad.
            if at - start > 1 || !first.is_ascii_alphabetic() {
                emit(&text[start..at], Part::Word);
                emit(&text[start..at + signs], Part::Compound);
            } else {
                emit(&text[start..at + signs], Part::Word);
            }
        } else {
            emit(&text[start..at], Part::Word);
            at += usize::from(bytes.get(at) == Some(&b' '));
        }
    }
}

/// The length of the `++` of `C++`, or the `#` of `C#`, if that stands at the end of a word.
#[inline]
fn signs_at(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'+', b'+', ..] => Some(2),
        [b'#', next, ..] if next.is_ascii_alphanumeric() => None,
        [b'#', ..] => Some(1),
        _ => None,
    }
}

/// How many ASCII letters and digits the bytes start with. Sixteen are tested at once, since a loop over single
/// bytes costs a mispredicted branch at the end of every word.
#[inline]
fn alphanumeric_run(bytes: &[u8]) -> usize {
    const EACH: u128 = u128::MAX / 255;
    const HIGH: u128 = EACH * 0x80;
    // In a byte below 128, adding 128 - n sets the high bit exactly if the byte is at least n.
    let within = |block: u128, first: u8, last: u8| {
        (block + EACH * u128::from(128 - first)) & !(block + EACH * u128::from(127 - last))
    };
    let mut length = 0;
    while let Some(block) = bytes[length..]
        .first_chunk()
        .map(|block| u128::from_le_bytes(*block))
    {
        let low = block & !HIGH;
        let others =
            (block | !(within(low | (EACH * 0x20), b'a', b'z') | within(low, b'0', b'9'))) & HIGH;
        if others != 0 {
            return length + others.trailing_zeros() as usize / 8;
        }
        length += 16;
    }
    length
        + bytes[length..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count()
}

/// Korean has spaces, but joins its particles to the word before them.
fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

fn scan_mixed(run: &str, emit: &mut impl FnMut(&str, Part)) {
    let folded = text::fold(run);
    for (_, word) in text::words(&folded) {
        let (mut start, mut previous) = (0, None);
        for (at, c) in word
            .char_indices()
            .filter(|(_, c)| text::is_unspaced(*c) || is_hangul(*c))
        {
            if start < at {
                emit(&word[start..at], Part::Word);
                previous = None;
            }
            start = at + c.len_utf8();
            emit(&word[at..start], Part::Word);
            if let Some(previous) = previous.replace(at) {
                emit(&word[previous..start], Part::Compound);
            }
        }
        if start < word.len() {
            emit(&word[start..], Part::Word);
        }
    }
    let identifiers = folded
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .map(|it| it.trim_matches('_'));
    identifiers
        .filter(|it| it.contains('_'))
        .for_each(|identifier| emit(identifier, Part::Compound));
}

/// The term for a word.
pub fn stem(word: &str) -> String {
    let lower = word.to_ascii_lowercase();
    if lower.len() > 40 || lower.contains('_') {
        lower
    } else {
        Stemmer::create(Algorithm::English)
            .stem(&lower)
            .into_owned()
    }
}

/// Whether a word is too common to tell texts apart.
pub fn is_stop_word(word: &str) -> bool {
    word.len() <= 6
        && STOP_WORDS
            .binary_search(&word.to_ascii_lowercase().as_str())
            .is_ok()
}

/// The terms of a text that carry meaning, in order.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    scan(text, |word, _| {
        terms.extend((!is_stop_word(word)).then(|| stem(word)))
    });
    terms
}

/// The share of the terms of a text that another has too.
pub fn share_in(text: &str, other: &str) -> f32 {
    let (own, theirs) = (terms(text), terms(other));
    let shared = own.iter().filter(|term| theirs.contains(term));
    shared.count() as f32 / own.len().max(1) as f32
}

/// The terms that are being looked for, each with a number.
pub struct Vocabulary {
    numbers: FxHashMap<String, u32>,
    /// The terms that stand for every word with this beginning.
    prefixes: Vec<(String, u32)>,
    pub sieve: crate::sieve::Sieve,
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
            prefixes: Vec::new(),
            sieve: Default::default(),
            starts: vec![false; 1 << 16],
            short_starts: vec![false; 1 << 16],
            heads: FxHashSet::default(),
        }
    }
}

/// The first two bytes of a word, in lower case, as one number.
#[inline]
pub fn start_of(word: &str) -> usize {
    let byte = |at: usize| usize::from(word.as_bytes().get(at).map_or(0, u8::to_ascii_lowercase));
    byte(0) << 8 | byte(1)
}

fn head_of(word: &str) -> Option<[u8; 4]> {
    word.as_bytes()
        .first_chunk()
        .map(|head| head.map(|it| it.to_ascii_lowercase()))
}

impl Vocabulary {
    /// The number of a term, which is added if it is new.
    pub fn add(&mut self, term: String) -> u32 {
        self.starts[start_of(&term)] = true;
        self.sieve.add(&term);
        // The stemmer rewrites at most the last two letters of what it leaves.
        match head_of(&term).filter(|_| term.len() >= 6) {
            Some(head) => _ = self.heads.insert(head),
            None => match term.len() {
                ..=3 => self.short_starts[start_of(&term) & !0xff..][..256].fill(true),
                _ => self.short_starts[start_of(&term)] = true,
            },
        }
        match term.as_bytes() {
            // The stemmer keeps the first two letters, but for `dying` and its like, and what it cuts down to one.
            [first, b'i', b'e'] => self.starts[usize::from(*first) << 8 | usize::from(b'y')] = true,
            [first] => self.starts[usize::from(*first) << 8..][..256].fill(true),
            _ => {}
        }
        let next = self.numbers.len() as u32;
        *self.numbers.entry(term).or_insert(next)
    }

    /// The number of the term that stands for all words which start so.
    pub fn add_prefix(&mut self, prefix: &str) -> u32 {
        let prefix = prefix.to_ascii_lowercase();
        self.starts[start_of(&prefix)..][..if prefix.len() == 1 { 256 } else { 1 }].fill(true);
        let number = self.add(format!("{prefix}*"));
        if !self.prefixes.iter().any(|(_, known)| *known == number) {
            self.prefixes.push((prefix, number));
        }
        number
    }

    /// The `start_of` any word that could match a term.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        (0..self.starts.len()).filter(|start| self.starts[*start])
    }

    /// The number of a term that has been added.
    pub fn number(&self, term: &str) -> Option<u32> {
        self.numbers.get(term).copied()
    }

    /// The number of terms.
    pub fn size(&self) -> usize {
        self.numbers.len()
    }

    /// Something that looks words up, and remembers them: stemming costs far more than hashing.
    pub fn matcher(&self) -> Matcher<'_> {
        Matcher {
            vocabulary: self,
            known: FxHashMap::default(),
        }
    }
}

/// Looks words up in a vocabulary.
pub struct Matcher<'a> {
    vocabulary: &'a Vocabulary,
    known: FxHashMap<String, Option<u32>>,
}

impl<'a> Matcher<'a> {
    /// The vocabulary that it looks in.
    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.vocabulary
    }

    /// Calls `take` with the term for a word, and with each prefix that the word has.
    #[inline]
    pub fn each_term(&mut self, word: &str, mut take: impl FnMut(u32)) {
        if !self.vocabulary.starts[start_of(word)] {
            return;
        }
        if let Some(term) = self.term(word) {
            take(term);
        }
        for (prefix, term) in &self.vocabulary.prefixes {
            if word
                .get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
            {
                take(*term);
            }
        }
    }

    /// The number of the term for a word.
    #[inline]
    pub fn term(&mut self, word: &str) -> Option<u32> {
        let Vocabulary {
            starts,
            short_starts,
            heads,
            ..
        } = self.vocabulary;
        let start = start_of(word);
        if !starts[start]
            || !(short_starts[start] || head_of(word).is_some_and(|it| heads.contains(&it)))
        {
            return None;
        }
        self.known.get(word).copied().unwrap_or_else(|| {
            let number = self.vocabulary.numbers.get(&stem(word)).copied();
            self.known.insert(word.to_owned(), number);
            number
        })
    }
}

/// BM25's usual setting for how soon repeats of a term stop counting.
pub const SATURATION: f32 = 1.2;

/// BM25's weight for a term that `with` of `total` texts have.
pub fn rarity(total: usize, with: usize) -> f32 {
    ((total.saturating_sub(with) as f32 + 0.5) / (with as f32 + 0.5)).ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_where_a_plain_loop_ends_it() {
        for (byte, at) in (0..=255u8).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut bytes = b"azAZ09mM".repeat(5);
            bytes[at] = byte;
            assert_eq!(
                alphanumeric_run(&bytes),
                bytes
                    .iter()
                    .take_while(|it| it.is_ascii_alphanumeric())
                    .count()
            );
        }
    }

    #[test]
    fn stop_words_are_sorted() {
        assert!(STOP_WORDS.is_sorted());
    }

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
                let number = vocabulary.add(stem(&word));
                assert_eq!(
                    vocabulary.matcher().term(&word.to_uppercase()),
                    Some(number),
                    "{word}"
                );
            }
        }
    }
}
