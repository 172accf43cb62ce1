//! Which words of an English sentence stand under a negation.

use crate::{analyse, text};

const NEGATIONS: [&str; 11] = [
    "not", "no", "non", "never", "cannot", "without", "neither", "nor", "none", "nobody", "nothing",
];
const UNSPACED_NEGATIONS: [char; 4] = ['不', '没', '未', '无'];
/// What turns a word into its opposite, often enough to raise a doubt.
const PREFIXES: [&str; 7] = ["non", "un", "dis", "in", "im", "ir", "il"];
/// Before a shorter root, those letters are no prefix, as in "into" and "unit".
const SHORTEST_ROOT: usize = 4;
/// Words that come and go with a negation.
const FILLERS: [&str; 8] = [
    "any", "longer", "yet", "ever", "always", "all", "being", "even",
];

/// Whether a word in lower case negates.
pub fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || word.starts_with(UNSPACED_NEGATIONS)
}

/// Whether a word in lower case only comes and goes with a negation, as "any" does.
pub fn is_filler(word: &str) -> bool {
    FILLERS.contains(&word)
}

/// The opposite of a word in lower case, if it looks like one with a negating prefix.
pub fn without_prefix(word: &str) -> Option<&str> {
    let root = PREFIXES.iter().find_map(|it| word.strip_prefix(it));
    root.filter(|root| root.len() >= SHORTEST_ROOT)
}

/// A text in which each negation is a word of its own.
pub fn spelled_out(prose: &str) -> String {
    let prose = prose
        .replace('’', "'")
        .replace("can't", "cannot")
        .replace("won't", "will not");
    let mut spaced = String::with_capacity(prose.len());
    for c in prose.replace("n't", " not").replace("non-", "non ").chars() {
        match text::is_unspaced(c) {
            true => spaced.extend([' ', c, ' ']),
            false => spaced.push(c),
        }
    }
    spaced
}

/// The terms of a sentence, and those of them that a negation stands right before.
#[derive(Default)]
pub struct Polarity {
    pub affirmed: Vec<String>,
    pub denied: Vec<String>,
    /// Both kinds, as they follow each other.
    pub in_order: Vec<String>,
    pub has_negation: bool,
}

impl Polarity {
    /// In "Dogs are not allowed on the beach", `allow` is denied, and `dog` and `beach` are affirmed.
    pub fn of(sentence: &str) -> Polarity {
        let spaced = spelled_out(sentence);
        let mut polarity = Polarity::default();
        let mut denies_next = false;
        let mut end_of_last = 0;
        for (span, word) in text::words(&spaced) {
            let lower = text::fold(word);
            let after = &spaced[span.end..];
            denies_next &= !spaced[end_of_last..span.start].contains([',', ';', ':', '|', '(']);
            end_of_last = span.end;
            // "Not only" adds, "No. 5" numbers, and a capital within a sentence is part of a name.
            let is_other_use = after.starts_with(" only")
                || after.starts_with(" just")
                || (lower == "no" && after.starts_with(['.', '-']))
                || (word.starts_with(char::is_uppercase)
                    && word != "NOT"
                    && spaced[..span.start].ends_with([' ', '"'])
                    && spaced[..span.start]
                        .trim_end()
                        .ends_with(char::is_alphanumeric));
            if is_negation(&lower) && !(is_other_use && lower.is_ascii()) {
                polarity.has_negation = true;
                denies_next = true;
            } else if !analyse::is_stop_word(&lower) && !is_filler(&lower) {
                let terms = if std::mem::take(&mut denies_next) {
                    &mut polarity.denied
                } else {
                    &mut polarity.affirmed
                };
                let term = analyse::stem(&lower);
                terms.push(term.clone());
                polarity.in_order.push(term);
            }
        }
        polarity
    }

    /// Whether the sentence has a term, affirmed or denied.
    pub fn has(&self, term: &String) -> bool {
        self.affirmed.contains(term) || self.denied.contains(term)
    }

    /// All its terms.
    pub fn terms(&self) -> impl Iterator<Item = &String> {
        self.affirmed.iter().chain(&self.denied)
    }
}
