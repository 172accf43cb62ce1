//! Which words of an English sentence stand under a negation.

use crate::{analyse, text};

const NEGATIONS: [&str; 10] = [
    "not", "no", "never", "cannot", "without", "neither", "nor", "none", "nobody", "nothing",
];
const UNSPACED_NEGATIONS: [char; 4] = ['不', '没', '未', '无'];
/// Words that come and go with a negation.
const FILLERS: [&str; 8] = [
    "any", "longer", "yet", "ever", "always", "all", "being", "even",
];

/// The terms of a sentence, and those of them that a negation stands right before.
#[derive(Default)]
pub struct Polarity {
    pub affirmed: Vec<String>,
    pub denied: Vec<String>,
    pub has_negation: bool,
}

impl Polarity {
    /// In "Dogs are not allowed on the beach", `allow` is denied, and `dog` and `beach` are affirmed.
    pub fn of(sentence: &str) -> Polarity {
        let spelled_out = sentence
            .replace('’', "'")
            .replace("can't", "cannot")
            .replace("won't", "will not")
            .replace("n't", " not");
        let spaced: String = spelled_out
            .chars()
            .flat_map(|c| {
                if text::is_unspaced(c) {
                    vec![' ', c, ' ']
                } else {
                    vec![c]
                }
            })
            .collect();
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
            if (NEGATIONS.contains(&lower.as_str()) && !is_other_use)
                || lower.starts_with(UNSPACED_NEGATIONS)
            {
                polarity.has_negation = true;
                denies_next = true;
            } else if !analyse::is_stop_word(&lower) && !FILLERS.contains(&lower.as_str()) {
                let terms = if std::mem::take(&mut denies_next) {
                    &mut polarity.denied
                } else {
                    &mut polarity.affirmed
                };
                terms.push(analyse::stem(&lower));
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
