//! The quotations, negations and names of a statement that its lines do not bear out.

use okf_bundle::Page;
use okf_text::negation::Polarity;
use okf_text::{analyse, figures, markdown, text};

use super::Fault;
use crate::quote::Quotable;

pub(super) fn quotation_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let pieces: Vec<&str> = statement.split(['"', '“', '”']).collect();
    if pieces.len().is_multiple_of(2) {
        return Vec::new();
    }
    let quotable =
        std::cell::LazyCell::new(|| Quotable::of_page(&Page::plain(evidence.to_owned())));
    let quotations = pieces
        .into_iter()
        .skip(1)
        .step_by(2)
        .map(|words| words.trim_matches([' ', ',', ';', ':', '.', '!', '?']));
    let is_missing = |words: &&str| {
        words.contains(char::is_alphanumeric)
            && quotable
                .iter()
                .all(|form| form.find_shortened(words).is_empty())
    };
    // One word in quotation marks is a name or a term, more than a quotation.
    let fault = |words: &str| {
        if words.contains(' ') {
            Fault::Quotation(words.to_owned())
        } else {
            Fault::Name(words.to_owned())
        }
    };
    quotations.filter(is_missing).map(fault).collect()
}

/// Compares the statement with the sentence of the lines that shares the most words with it.
pub(super) fn negation_fault(statement: &str, lines: &str, setting: &str) -> Option<Fault> {
    let stated = Polarity::of(statement);
    let paragraphs = lines
        .split("\n\n")
        .flat_map(|it| it.split("\n|"))
        .flat_map(|it| it.split("\n- "));
    let sentences: Vec<Polarity> = paragraphs
        .flat_map(|it| {
            markdown::sentences(it)
                .into_iter()
                .map(|span| Polarity::of(&it[span]))
        })
        .collect();
    let shared = |sentence: &Polarity| stated.terms().filter(|term| sentence.has(term)).count();
    // Of two that fit as well, the one that agrees is meant.
    let nearest = sentences
        .iter()
        .max_by_key(|it| (shared(it), it.has_negation == stated.has_negation))?;
    let around = Polarity::of(setting);
    let is_own_words = stated
        .terms()
        .all(|term| nearest.has(term) || around.has(term));
    // A statement that has little in common with any sentence is no paraphrase, and its negation says nothing.
    let is_paraphrase =
        shared(nearest) * 2 >= stated.terms().filter(|term| !around.has(term)).count();
    if stated.has_negation {
        let is_added = !nearest.has_negation
            && !sentences
                .iter()
                .any(|it| it.denied.iter().any(|term| stated.has(term)));
        // A heading such as "Not allowed", or a cell that says "no", negates what stands under it.
        let is_certain = is_own_words
            && !around.has_negation
            && !sentences
                .iter()
                .any(|it| it.has_negation && shared(it) == 0);
        return (is_added && is_paraphrase).then_some(if is_certain {
            Fault::Reversal
        } else {
            Fault::Negation
        });
    }
    // "It is red, not blue" bears out "It is red": only a denied word that the statement affirms is a dropped negation.
    let is_dropped = |term: &String| stated.has(term) && !nearest.affirmed.contains(term);
    if nearest.denied.iter().any(is_dropped) {
        return Some(if is_own_words {
            Fault::Reversal
        } else {
            Fault::Negation
        });
    }
    let covers_denial =
        nearest.has_negation && !is_own_words && shared(nearest) * 2 >= nearest.terms().count();
    covers_denial.then_some(Fault::Negation)
}

/// A name is a word with a capital that does not open the sentence, or that opens it with another such word.
pub(super) fn name_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    const SHARED_START: usize = 5;
    const ADJECTIVE_ENDINGS: [&str; 6] = ["ian", "ean", "ican", "ish", "ese", "ern"];
    let known: Vec<String> = text::words(evidence)
        .map(|(_, word)| text::fold(word))
        .collect();
    let initials: String = text::words(evidence)
        .filter_map(|(_, word)| word.chars().next().filter(|c| c.is_uppercase()))
        .collect();
    let names: Vec<String> = text::words(evidence)
        .filter(|(_, word)| word.starts_with(char::is_uppercase))
        .map(|(_, word)| text::fold(word))
        .collect();
    // "China" is in "Chinese", and "US" in "United States".
    let is_known = |name: &str| {
        let folded = text::fold(name);
        let start = &folded[..folded.floor_char_boundary(SHARED_START)];
        let stem = analyse::stem(&folded);
        let has_root = |root: &str| names.iter().any(|it| it.starts_with(root));
        known.iter().any(|word| {
            *word == folded
                || (folded.len() >= SHARED_START && word.starts_with(start))
                || analyse::stem(word) == stem
        }) || folded.get(..SHARED_START - 1).is_some_and(has_root)
            || initials.contains(name.trim_end_matches('s'))
    };
    let words: Vec<_> = text::words(statement).collect();
    let is_capitalised = |at: usize| {
        words.get(at).is_some_and(|(_, word)| {
            word.starts_with(char::is_uppercase) && word.chars().count() > 1
        })
    };
    let opens = |at: usize| {
        at == 0 || statement[words[at - 1].0.end..words[at].0.start].contains([':', '|', '.'])
    };
    let is_name = |at: usize| {
        is_capitalised(at)
            && (!opens(at)
                || (is_capitalised(at + 1) && words[at + 1].0.start == words[at].0.end + 1))
    };
    let mut faults = Vec::new();
    let places: Vec<usize> = (0..words.len())
        .filter(|at| is_name(*at) && !analyse::is_stop_word(words[*at].1))
        .collect();
    // Lines often give only a part of a name, such as the surname.
    for name in places.chunk_by(|a, b| words[*b].0.start == words[*a].0.end + 1) {
        let has_date = |at: &usize| {
            text::is_month(words[*at].1)
                && figures::read(evidence)
                    .iter()
                    .any(|it| it.dates().next().is_some())
        };
        let abbreviated: String = name
            .iter()
            .filter_map(|at| words[*at].1.chars().next())
            .collect();
        let is_abbreviated = name.len() > 1
            && text::words(&evidence.replace('.', "")).any(|(_, word)| word == abbreviated);
        // "An Italian firm" describes a thing, which lines about Milan bear out with no such word.
        let is_adjective = match name {
            [only] => {
                ADJECTIVE_ENDINGS
                    .iter()
                    .any(|end| words[*only].1.ends_with(end))
                    && words.get(only + 1).is_some_and(|(_, next)| {
                        next.starts_with(char::is_lowercase) && !analyse::is_stop_word(next)
                    })
            }
            _ => false,
        };
        if !is_abbreviated
            && !is_adjective
            && !name.iter().any(|at| is_known(words[*at].1) || has_date(at))
        {
            faults.push(Fault::Name(
                statement[words[name[0]].0.start..words[name[name.len() - 1]].0.end].to_owned(),
            ));
        }
    }
    faults
}
