//! A negation that a statement adds to its lines or drops from them, in a language that may put it anywhere in a clause.

use okf_text::language::Language;
use okf_text::negation::Assertion;

use super::{Fault, clauses};

fn shared(own: &Assertion, other: &Assertion) -> usize {
    own.terms
        .iter()
        .filter(|it| other.terms.contains(it))
        .count()
}

/// Whether one says much of what the other does.
fn are_near(own: &Assertion, other: &Assertion) -> bool {
    let shared = shared(own, other);
    shared > 0 && shared * 3 >= own.terms.len().min(other.terms.len())
}

/// It is certain only if the two have the same words, and one negation between them.
pub(super) fn fault(
    language: Language,
    statement: &str,
    lines: &str,
    setting: &str,
) -> Option<Fault> {
    let sentences = Vec::from_iter(clauses::sentences(lines));
    let whole = Assertion::of(language, statement);
    let mut twins = sentences
        .iter()
        .map(|it| (Assertion::of(language, it), it))
        .filter(|it| it.0.words == whole.words);
    if twins
        .clone()
        .any(|it| it.0.negations == whole.negations && is_alike(language, statement, it.1))
    {
        return None;
    }
    let is_headed = !language.negations(setting).is_empty();
    if let Some((twin, sentence)) = twins.next() {
        let is_question = sentence.trim_end().ends_with(['?', '？']);
        let is_certain = twin.negations + whole.negations == 1
            && !is_question
            && !(is_headed && whole.negations == 1);
        return Some(if is_certain {
            Fault::Reversal
        } else {
            Fault::Negation
        });
    }
    let known = Vec::from_iter(
        sentences
            .iter()
            .flat_map(|it| Assertion::in_sentence(language, it)),
    );
    let (denied, affirmed): (Vec<_>, Vec<_>) = known.iter().partition(|it| it.negations > 0);
    let is_reversed = |own: &Assertion| match own.negations {
        0 => denied.iter().any(|other| {
            // "Es ist rot, nicht blau" bears out "Es ist rot".
            let is_only_denied = |term: &String| {
                other.terms.contains(term) && !affirmed.iter().any(|it| it.terms.contains(term))
            };
            let is_rather_affirmed = || {
                affirmed
                    .iter()
                    .any(|it| shared(own, it) > 2 * shared(own, other) + 1)
            };
            are_near(own, other) && own.terms.iter().any(is_only_denied) && !is_rather_affirmed()
        }),
        count => {
            let best = |among: &[&Assertion]| among.iter().map(|it| shared(own, it)).max();
            let has_more = |it: &&Assertion| it.negations != count && it.terms == own.terms;
            let is_added = match best(&denied) {
                None => !is_headed,
                Some(most) => {
                    best(&affirmed).is_some_and(|it| it > most + 1 || (most == 0 && it > 0))
                }
            };
            is_added || denied.iter().any(has_more)
        }
    };
    let stated = Assertion::in_sentence(language, statement);
    stated.iter().any(is_reversed).then_some(Fault::Negation)
}

/// Whether two sentences of the same words have their negations in the same clauses.
fn is_alike(language: Language, one: &str, other: &str) -> bool {
    let denied = |sentence| {
        let clauses = Assertion::in_sentence(language, sentence).into_iter();
        Vec::from_iter(
            clauses
                .filter(|it| it.negations > 0)
                .flat_map(|it| it.terms),
        )
    };
    let (one, other) = (denied(one), denied(other));
    one.iter().all(|it| other.contains(it)) || other.iter().all(|it| one.contains(it))
}
