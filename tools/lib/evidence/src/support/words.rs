//! The quotations, negations and names of a statement that its lines do not bear out.

use std::collections::BTreeSet;

use okf_bundle::Page;
use okf_text::negation::{self, Polarity};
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

fn polarities(lines: &str) -> Vec<Polarity> {
    let blocks = lines
        .split("\n\n")
        .flat_map(|it| it.split("\n|"))
        .flat_map(|it| it.split("\n- "));
    let of_block = |block| {
        markdown::sentences(block)
            .into_iter()
            .map(move |it| Polarity::of(&block[it]))
    };
    blocks.flat_map(of_block).collect()
}

/// A word of the statement that the lines have only with a negating prefix, or only without. "Inflammable" shows that
/// this is no more than a doubt.
pub(super) fn prefix_fault(statement: &str, evidence: &str) -> Option<Fault> {
    let [stated, known] = [statement, evidence]
        .map(|it| BTreeSet::from_iter(text::words(it).map(|(_, word)| text::fold(word))));
    let reverses = |these: &BTreeSet<String>, those: &BTreeSet<String>| {
        let mut roots = these
            .difference(those)
            .filter_map(|word| negation::without_prefix(word));
        roots.any(|root| those.contains(root) && !these.contains(root))
    };
    let is_spelled_out =
        Polarity::of(statement).has_negation != Polarity::of(evidence).has_negation;
    ((reverses(&stated, &known) || reverses(&known, &stated)) && !is_spelled_out)
        .then_some(Fault::Negation)
}

/// Compares the statement with the sentence of the lines that shares the most words with it.
pub(super) fn negation_fault(statement: &str, lines: &str, setting: &str) -> Option<Fault> {
    let stated = Polarity::of(statement);
    let sentences = polarities(lines);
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

/// So many letters at the start make two words forms of one name: "China" is in "Chinese".
const SHARED_START: usize = 5;
/// "An Italian firm" describes a thing, which lines about Milan bear out with no such word.
const ADJECTIVE_ENDINGS: [&str; 6] = ["ian", "ean", "ican", "ish", "ese", "ern"];

/// A name is a word with a capital that does not open the sentence, or that opens it with another such word.
pub(super) fn name_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let words: Vec<_> = text::words(statement).collect();
    let is_capitalised = |at: usize| {
        words
            .get(at)
            .is_some_and(|(_, it)| it.starts_with(char::is_uppercase) && it.chars().count() > 1)
    };
    let are_joined = |a: usize, b: usize| words[b].0.start == words[a].0.end + 1;
    let opens = |at: usize| {
        at == 0 || statement[words[at - 1].0.end..words[at].0.start].contains([':', '|', '.'])
    };
    let is_name = |&at: &usize| {
        is_capitalised(at)
            && !analyse::is_stop_word(words[at].1)
            && (!opens(at) || (is_capitalised(at + 1) && are_joined(at, at + 1)))
    };
    let is_adjective = |at: usize| {
        let is_noun =
            |word: &str| word.starts_with(char::is_lowercase) && !analyse::is_stop_word(word);
        ADJECTIVE_ENDINGS
            .iter()
            .any(|end| words[at].1.ends_with(end))
            && words.get(at + 1).is_some_and(|(_, next)| is_noun(next))
    };
    let places: Vec<usize> = (0..words.len()).filter(is_name).collect();
    let mut faults = Vec::new();
    for name in places.chunk_by(|a, b| are_joined(*a, *b)) {
        let (first, last) = (name[0], name[name.len() - 1]);
        let initials: String = name
            .iter()
            .filter_map(|at| words[*at].1.chars().next())
            .collect();
        let is_abbreviated =
            || text::words(&evidence.replace('.', "")).any(|(_, word)| word == initials);
        let needs_no_word = if first == last {
            is_adjective(first)
        } else {
            is_abbreviated()
        };
        // Lines often give only a part of a name, such as the surname.
        if !needs_no_word && !name.iter().any(|at| has_name(evidence, words[*at].1)) {
            faults.push(Fault::Name(
                statement[words[first].0.start..words[last].0.end].to_owned(),
            ));
        }
    }
    faults
}

/// Whether a text has one word of a name in some form: "US" is in "United States", and a month in any date.
fn has_name(evidence: &str, name: &str) -> bool {
    let folded = text::fold(name);
    let (start, stem) = (
        &folded[..folded.floor_char_boundary(SHARED_START)],
        analyse::stem(&folded),
    );
    let is_form_of_it = |written: &str| {
        let word = text::fold(written);
        let shares_root = folded
            .get(..SHARED_START - 1)
            .is_some_and(|it| word.starts_with(it));
        (folded.len() >= SHARED_START && word.starts_with(start))
            || (shares_root && written.starts_with(char::is_uppercase))
            || analyse::stem(&word) == stem
    };
    let words = || text::words(evidence).map(|(_, word)| word);
    let initials = || {
        words()
            .filter_map(|it| it.chars().next())
            .filter(|c| c.is_uppercase())
    };
    let has_date = || {
        figures::read(evidence)
            .iter()
            .any(|it| it.dates().next().is_some())
    };
    words().any(is_form_of_it)
        || initials()
            .collect::<String>()
            .contains(name.trim_end_matches('s'))
        || (text::is_month(name) && has_date())
}
