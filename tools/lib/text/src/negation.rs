//! Which words of a sentence stand under a negation. In English that is the word after it. Other languages may put
//! theirs anywhere in its clause, so there a whole clause is denied or affirmed.

use crate::analyse::{self, Part};
use crate::language::{Language, List};
use crate::text;

/// Before a shorter root, those letters are no prefix, as in "into" and "unit".
const SHORTEST_ROOT: usize = 4;

/// Whether an English word in lower case negates.
pub fn is_negation(word: &str) -> bool {
    Language::ENGLISH.negates(word)
}

/// Whether a text in some language has one.
pub fn is_in(language: Language, prose: &str) -> bool {
    match language.is_english() {
        true => Polarity::of(prose).has_negation,
        false => !language.negations(prose).is_empty(),
    }
}

/// Whether an English word in lower case only comes and goes with a negation, as "any" does.
pub fn is_filler(word: &str) -> bool {
    Language::ENGLISH.lists(List::Fillers, word)
}

/// The opposite of a folded word, if it looks like one with a negating prefix.
pub fn without_prefix(language: Language, word: &str) -> Option<&str> {
    let mut prefixes = language.list(List::Prefixes).map(text::fold);
    let root = prefixes.find_map(|it| word.strip_prefix(&it));
    root.filter(|root| root.chars().count() >= SHORTEST_ROOT)
}

/// An English text in which each negation is a word of its own.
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

/// A clause in any language, apart from its negations.
pub struct Assertion {
    pub negations: usize,
    /// Those that carry meaning. Where words have no spaces, each is a pair of characters.
    pub terms: Vec<String>,
    /// All its other words, less those that come and go with a negation.
    pub words: Vec<String>,
}

impl Assertion {
    /// That of one clause.
    pub fn of(language: Language, clause: &str) -> Assertion {
        let negations = language.negations(clause);
        let mut assertion = Assertion {
            negations: negations.len(),
            terms: Vec::new(),
            words: Vec::new(),
        };
        let cuts = negations.into_iter().map(|it| (it, String::new()));
        analyse::scan(&text::splice(clause, cuts.collect()), |word, part| {
            let lower = language.lower(word);
            if language.lists(List::Fillers, &lower) {
                return;
            }
            let is_half = part == Part::Word && word.starts_with(text::is_syllable);
            if !is_half && !language.is_stop_word(word) {
                assertion.terms.push(language.stem(word));
            }
            assertion
                .words
                .extend((part == Part::Word).then_some(lower));
        });
        assertion
    }

    /// Those of each clause of a sentence.
    pub fn in_sentence(language: Language, sentence: &str) -> Vec<Assertion> {
        let words = text::words(sentence).flat_map(|(_, run)| text::syllables_apart(run));
        let joints = words.filter(|it| language.lists(List::Joints, it));
        let mut starts =
            Vec::from_iter(joints.map(|it| it.as_ptr().addr() - sentence.as_ptr().addr()));
        let marks = sentence.match_indices([',', ';', '(', ')', '，', '；', '（', '）']);
        let marks = marks.filter(|(at, it)| {
            !sentence[at + it.len()..].starts_with(char::is_numeric) || it.len() > 1
        });
        starts.extend(marks.map(|(at, _)| at).chain([0, sentence.len()]));
        starts.sort_unstable();
        let clauses = starts
            .windows(2)
            .map(|it| Assertion::of(language, &sentence[it[0]..it[1]]));
        clauses.collect()
    }
}

/// The terms of an English sentence, and those of them that a negation stands right before.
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
            if is_negation(&lower) && !is_other_use {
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
