//! What a query that finds nothing may have meant.

use okf_text::text;
use okf_text::vocabulary::Vocabulary;

use super::Corpus;

/// The spellings that are one slip of the hand away, the commonest slips first.
fn slips(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    let spelled = |at: usize, new: &[char], old: usize| {
        String::from_iter([&letters[..at], new, &letters[at + old..]].concat())
    };
    let mut slips: Vec<String> = (1..letters.len())
        .map(|at| spelled(at - 1, &[letters[at], letters[at - 1]], 2))
        .collect();
    slips.extend((0..letters.len()).map(|at| spelled(at, &[], 1)));
    for letter in ('a'..='z').chain(letters.iter().copied().filter(|it| !it.is_ascii())) {
        slips.extend((0..=letters.len()).map(|at| spelled(at, &[letter], 0)));
        slips.extend((0..letters.len()).map(|at| spelled(at, &[letter], 1)));
    }
    slips
}

/// The query with each word replaced by the nearest that some page has, if that changes any.
pub fn near_miss(query: &str, corpus: &Corpus) -> Option<String> {
    const MOST_WORDS: usize = 8;
    let folded = text::fold_case(query);
    let is_plain = |word: &str| {
        (4..=30).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic)
    };
    let words = text::words(&folded).filter(|(_, word)| is_plain(word));
    let mut vocabulary = Vocabulary::default();
    let mut term_of = |word: &str| vocabulary.add_word(word);
    let mut spellings = Vec::new();
    for (span, word) in words.take(MOST_WORDS) {
        let slips = Vec::from_iter(slips(word).into_iter().map(|slip| (term_of(&slip), slip)));
        spellings.push((span, term_of(word), slips));
    }
    let postings = (!spellings.is_empty()).then(|| corpus.gather(&vocabulary).postings)?;
    let pages_with = |term: u32| postings[term as usize].len();
    let mut edits = Vec::new();
    for (span, typed, slips) in spellings {
        if pages_with(typed) == 0 {
            let found = slips.into_iter().filter(|(term, _)| pages_with(*term) > 0);
            let best = found.rev().max_by_key(|(term, _)| pages_with(*term));
            edits.extend(best.map(|(_, slip)| (span, slip)));
        }
    }
    (!edits.is_empty()).then(|| text::splice(&folded, edits))
}
