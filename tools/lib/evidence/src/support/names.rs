//! The names of a statement that its lines do not bear out.

use std::ops::Range;

use okf_text::figures::{self, Figure};
use okf_text::{analyse, relative, text};

use super::clauses::Clause;
use super::{Fault, Grounds};

/// So many letters at the start make two words forms of one name: "China" is in "Chinese".
const SHARED_START: usize = 5;
/// "An Italian firm" describes a thing, which lines about Milan bear out with no such word.
const ADJECTIVE_ENDINGS: [&str; 6] = ["ian", "ean", "ican", "ish", "ese", "ern"];

/// A word of a statement, after its span.
type Word<'a> = (Range<usize>, &'a str);

/// The names of a statement that the lines have in no form, and that they cannot be taken to speak of.
pub(super) fn name_faults(
    statement: &str,
    evidence: &str,
    settled: &[Range<usize>],
    clauses: &[Clause],
    grounds: &Grounds,
) -> Vec<Fault> {
    let mut lacking = names_lacking(statement, evidence);
    lacking.retain(|name| !settled.iter().any(|span| span.contains(&name.start)));
    let parties = grounds.parties.join("\n");
    // Of two, one is "I" and the other "you".
    let sure = if grounds.parties.len() <= 2 {
        &parties
    } else {
        ""
    };
    // Lines about Leeds are not about the Bristol of the line above.
    let has_rival = std::cell::LazyCell::new(|| {
        let known = format!("{statement}\n{sure}");
        let is_rival = |name: &str| !text::is_month(name) && !relative::is_weekday(name);
        clauses.iter().any(|clause| {
            let others = names_lacking(&clause.text, &known);
            others.into_iter().any(|name| is_rival(&clause.text[name]))
        })
    });
    let is_understood = |name: &str| {
        let is_in = |place: &str| {
            text::words(name).any(|(_, own)| text::words(place).any(|(_, it)| it == own))
        };
        is_in(sure) || ((is_in(&parties) || is_in(&grounds.above)) && !*has_rival)
    };
    let names = lacking.into_iter().map(|name| &statement[name]);
    names
        .filter(|name| !is_understood(name))
        .map(|name| Fault::Name(name.to_owned()))
        .collect()
}

fn names_lacking(statement: &str, evidence: &str) -> Vec<Range<usize>> {
    let words: Vec<Word> = text::words(statement).collect();
    let mut places: Vec<usize> = (0..words.len()).collect();
    places.retain(|at| is_name(statement, &words, *at));
    let mut lacking = Vec::new();
    for run in places.chunk_by(|a, b| are_joined(&words[*a], &words[*b])) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let name = &words[first..=last];
        let needs_no_word = match name {
            [only] => is_adjective(only, words.get(last + 1)),
            _ => has_initials(evidence, name),
        };
        // Lines often give only a part of a name, such as the surname.
        if !needs_no_word && !name.iter().any(|(_, word)| has_name(evidence, word)) {
            lacking.push(words[first].0.start..words[last].0.end);
        }
    }
    lacking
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

/// Whether a text has one word of a name in some form: "US" is in "United States", and a month in its dates.
pub(super) fn has_name(evidence: &str, name: &str) -> bool {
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
    let month = text::month_named(name).map(|at| at as u32 + 1);
    let is_date = |figure: &Figure| figure.dates().any(|it| Some(it.month) == month);
    words().any(is_form_of_it)
        || initials().contains(name.trim_end_matches('s'))
        || (month.is_some() && figures::read(evidence).iter().any(is_date))
}
