//! Whether two statements in the same words are about different things, because each takes its subject from its page.

use okf_text::{analyse, text};
use rustc_hash::FxHashSet;

use super::Pair;
use super::assertions::{Assertion, Assertions};
use crate::signals;

/// A sentence that opens with one of these is about the subject of its page.
const PRONOUNS: [&str; 8] = ["It", "Its", "They", "Their", "He", "She", "This", "These"];

/// A statement on its page.
pub type Placed<'a> = (&'a Assertions, &'a Assertion);

/// The terms of a name. `C++`, `A-` and `2.5` keep what tells them from their kin.
fn terms(name: &str) -> FxHashSet<String> {
    let key = text::name_key(name);
    let words = key
        .split('-')
        .filter(|word| word.len() == 1 || !analyse::is_stop_word(word));
    words.map(analyse::stem).collect()
}

pub fn differ(a: Placed, b: Placed) -> bool {
    // A row, a label or a fragment means nothing without what stands above it.
    if !a.1.is_prose || !b.1.is_prose {
        return true;
    }
    let said = &terms(&a.1.text) | &terms(&b.1.text);
    let titles = [a.0, b.0].map(|page| terms(&page.subject));
    let headings = [a.1, b.1].map(|statement| terms(&statement.heading));
    if are_siblings(&headings, &said) || are_siblings(&titles, &said) {
        return true;
    }
    if titles[0] == titles[1] {
        return false;
    }
    let opening: Vec<&str> = a.1.text.split(' ').take(2).collect();
    match opening.as_slice() {
        [first, ..] if PRONOUNS.contains(first) => true,
        // "The kettle", on two pages that each say that they are about a kettle.
        ["The", noun] if [a, b].into_iter().all(|it| is_of_kind(it, noun)) => true,
        _ => false,
    }
}

/// "Steel kettle" and "Glass kettle" name two things of a kind, unless the statement says which it means.
fn are_siblings([a, b]: &[FxHashSet<String>; 2], said: &FxHashSet<String>) -> bool {
    let adds_to = |own: &FxHashSet<String>, other: &FxHashSet<String>| {
        own.difference(other).any(|term| !said.contains(term))
    };
    let is_kind_named = a.intersection(b).any(|term| said.contains(term));
    !a.is_disjoint(b)
        && ((adds_to(a, b) && adds_to(b, a))
            || (is_kind_named && (adds_to(a, b) || adds_to(b, a)) && a.len().min(b.len()) > 1))
}

/// Whether a page's title, type, description or first sentence says that its subject is a thing of this kind.
fn is_of_kind((page, statement): Placed, noun: &str) -> bool {
    let first = page.statements.first();
    let lead = first.filter(|first| first.line != statement.line || first.text != statement.text);
    let lead = lead.map_or("", |lead| &lead.text);
    let repeats_it = page.about.contains(&statement.text);
    let about = if repeats_it { "" } else { &page.about };
    let described = format!("{} {about} {lead}", page.subject);
    !terms(noun).is_disjoint(&terms(&described))
}

/// A statement that many pages fill in differently is a form, and about each page's own subject.
pub fn set_templates_apart(pairs: &mut [Pair]) {
    const TEMPLATE: usize = 3;
    let is_twin = |pair: &Pair| signals::is_conflict(&pair.signals);
    let twins = pairs.iter().filter(|pair| is_twin(pair));
    let keys = twins.map(|twin| text::statement_key(&twin.other.statement));
    let fillings: FxHashSet<String> = keys.collect();
    if fillings.len() >= TEMPLATE {
        for pair in pairs.iter_mut().filter(|it| is_twin(it)) {
            signals::set_apart(&mut pair.signals);
            pair.likelihood = Some(0.1);
        }
    }
}
