//! The quotations, negations and names of a statement that its lines do not bear out.

use std::collections::BTreeSet;
use std::ops::Range;

use okf_bundle::Page;
use okf_text::figures::{self, Figure};
use okf_text::negation::{self, Polarity};
use okf_text::{analyse, markdown, text};

use super::Fault;
use crate::quote::Quotable;

pub(super) fn quotation_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let pieces: Vec<&str> = statement.split(['"', '“', '”']).collect();
    if pieces.len().is_multiple_of(2) {
        return Vec::new();
    }
    let quotable =
        std::cell::LazyCell::new(|| Quotable::of_page(&Page::plain(evidence.to_owned())));
    let quotations = pieces.into_iter().skip(1).step_by(2);
    let quotations =
        quotations.map(|words| words.trim_matches([' ', ',', ';', ':', '.', '!', '?']));
    let is_missing = |words: &&str| {
        let lacks = |form: &Quotable| form.find_shortened(words).is_empty();
        words.contains(char::is_alphanumeric) && quotable.iter().all(lacks)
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
        let spans = markdown::sentences(block).into_iter();
        spans.map(move |span| Polarity::of(&block[span]))
    };
    blocks.flat_map(of_block).collect()
}

/// A word of the statement that the lines have only with a negating prefix, or only without. "Inflammable" shows that
/// this is no more than a doubt.
pub(super) fn prefix_fault(statement: &str, evidence: &str) -> Option<Fault> {
    let [stated, known] = [statement, evidence]
        .map(|it| BTreeSet::from_iter(text::words(it).map(|(_, word)| text::fold(word))));
    let reverses = |these: &BTreeSet<String>, those: &BTreeSet<String>| {
        let own = these.difference(those);
        let mut roots = own.filter_map(|word| negation::without_prefix(word));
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
    let is_own_words = stated.terms().all(|it| nearest.has(it) || around.has(it));
    // A statement that has little in common with any sentence is no paraphrase, and its negation says nothing.
    let is_paraphrase =
        shared(nearest) * 2 >= stated.terms().filter(|term| !around.has(term)).count();
    let fault = |is_certain: bool| match is_certain {
        true => Fault::Reversal,
        false => Fault::Negation,
    };
    if stated.has_negation {
        let mut denied = sentences.iter().flat_map(|sentence| &sentence.denied);
        let is_added = !nearest.has_negation && !denied.any(|term| stated.has(term));
        // A heading such as "Not allowed", or a cell that says "no", negates what stands under it.
        let is_apart = |sentence: &Polarity| sentence.has_negation && shared(sentence) == 0;
        let is_certain = is_own_words && !around.has_negation && !sentences.iter().any(is_apart);
        return (is_added && is_paraphrase).then_some(fault(is_certain));
    }
    // "It is red, not blue" bears out "It is red": only a denied word that the statement affirms is a dropped negation.
    let is_dropped = |term: &String| stated.has(term) && !nearest.affirmed.contains(term);
    if nearest.denied.iter().any(is_dropped) {
        return Some(fault(is_own_words));
    }
    let covers_denial =
        nearest.has_negation && !is_own_words && shared(nearest) * 2 >= nearest.terms().count();
    covers_denial.then_some(Fault::Negation)
}

/// So many letters at the start make two words forms of one name: "China" is in "Chinese".
const SHARED_START: usize = 5;
/// "An Italian firm" describes a thing, which lines about Milan bear out with no such word.
const ADJECTIVE_ENDINGS: [&str; 6] = ["ian", "ean", "ican", "ish", "ese", "ern"];

/// A word of a statement, after its span.
type Word<'a> = (Range<usize>, &'a str);

/// The names of a statement that the lines have in no form.
pub(super) fn name_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let words: Vec<Word> = text::words(statement).collect();
    let mut places: Vec<usize> = (0..words.len()).collect();
    places.retain(|at| is_name(statement, &words, *at));
    let mut faults = Vec::new();
    for run in places.chunk_by(|a, b| are_joined(&words[*a], &words[*b])) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let name = &words[first..=last];
        let needs_no_word = match name {
            [only] => is_adjective(only, words.get(last + 1)),
            _ => has_initials(evidence, name),
        };
        // Lines often give only a part of a name, such as the surname.
        if !needs_no_word && !name.iter().any(|(_, word)| has_name(evidence, word)) {
            let written = &statement[words[first].0.start..words[last].0.end];
            faults.push(Fault::Name(written.to_owned()));
        }
    }
    faults
}

/// A name is a word with a capital that does not open the sentence, or that opens it with another such word.
fn is_name(statement: &str, words: &[Word], at: usize) -> bool {
    let is_capitalised =
        |word: &str| word.starts_with(char::is_uppercase) && word.chars().count() > 1;
    let (span, word) = &words[at];
    let opens = at == 0 || statement[words[at - 1].0.end..span.start].contains([':', '|', '.']);
    let goes_on = |next: &Word| is_capitalised(next.1) && are_joined(&words[at], next);
    is_capitalised(word)
        && !analyse::is_stop_word(word)
        && (!opens || words.get(at + 1).is_some_and(goes_on))
}

fn are_joined((first, _): &Word, (second, _): &Word) -> bool {
    second.start == first.end + 1
}

fn is_adjective((_, word): &Word, next: Option<&Word>) -> bool {
    let is_noun = |word: &str| word.starts_with(char::is_lowercase) && !analyse::is_stop_word(word);
    ADJECTIVE_ENDINGS.iter().any(|end| word.ends_with(end))
        && next.is_some_and(|(_, next)| is_noun(next))
}

/// Whether a text abbreviates a name, with full stops or without.
fn has_initials(evidence: &str, name: &[Word]) -> bool {
    let initials = String::from_iter(name.iter().filter_map(|(_, word)| word.chars().next()));
    text::words(&evidence.replace('.', "")).any(|(_, word)| word == initials)
}

/// Whether a text has one word of a name in some form: "US" is in "United States", and a month in any date.
fn has_name(evidence: &str, name: &str) -> bool {
    let folded = text::fold(name);
    let start = &folded[..folded.floor_char_boundary(SHARED_START)];
    let root = folded.get(..SHARED_START - 1);
    let stem = analyse::stem(&folded);
    let is_form_of_it = |written: &str| {
        let word = text::fold(written);
        let shares_root = root.is_some_and(|root| word.starts_with(root));
        (folded.len() >= SHARED_START && word.starts_with(start))
            || (shares_root && written.starts_with(char::is_uppercase))
            || analyse::stem(&word) == stem
    };
    let words = || text::words(evidence).map(|(_, word)| word);
    let initials = || {
        let letters = words().filter_map(|word| word.chars().next());
        String::from_iter(letters.filter(|c| c.is_uppercase()))
    };
    let is_date = |figure: &Figure| figure.dates().next().is_some();
    words().any(is_form_of_it)
        || initials().contains(name.trim_end_matches('s'))
        || (text::is_month(name) && figures::read(evidence).iter().any(is_date))
}
