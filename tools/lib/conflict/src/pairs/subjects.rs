//! Whether two statements in the same words are about one thing, or each takes its subject from its page or its day.

use std::sync::LazyLock;

use okf_text::period::Period;
use okf_text::{analyse, text};
use rustc_hash::FxHashSet;

use super::Pair;
use super::assertions::{Assertion, Assertions};
use super::choice::FLOOR;
use crate::said::{self, Said};
use crate::signals::{self, Signal};
use crate::telling::Who;

/// A sentence that opens with one of these is about the subject of its page.
const PRONOUNS: &str = "it its they their he his she her this these";
/// In a title these say what kind of text it is, and not what it is about.
const KINDS_OF_TEXT: &str = "brochure faq guide handbook introduction leaflet manual memo minutes newsletter notes \
    overview readme rules summary";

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

/// Whether two statements in the same words are about one thing.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Subject {
    Same,
    /// Code cannot tell, so it raises no flag and leaves the pair to a judge.
    Unclear,
    Other,
}

impl Subject {
    pub fn of(a: Placed, b: Placed, is_one_page: bool) -> Subject {
        if a.1.code.is_one_with(&b.1.code) {
            return Subject::Same;
        }
        let sides = [a, b].map(|it| it.0.said(it.1));
        let has_pronouns = (sides.iter()).all(|it| matches!(it.telling.who, Who::Pronoun { .. }));
        if has_pronouns && said::are_of_other_people(sides) {
            return Subject::Other;
        }
        match [by_days(sides), by_places(a, b, is_one_page)] {
            [first, second] if first > second => first,
            [_, second] => second,
        }
    }

    /// The likelihood of a pair of such twins.
    pub fn likelihood(self) -> f64 {
        match self {
            Subject::Same => 1.0,
            Subject::Unclear => FLOOR,
            Subject::Other => FLOOR / 3.0,
        }
    }

    /// That of twins with one word for another. Code cannot tell an opposite from a synonym, so it is never sure.
    pub fn likelihood_of_one_word(self) -> f64 {
        self.likelihood().min(0.5)
    }
}

/// "The committee met on 3 March" in the minutes of that day is no rival of the next month's.
fn by_days(sides @ [a, b]: [Said; 2]) -> Subject {
    let values = [
        a.reading.values_not_in(b.reading),
        b.reading.values_not_in(a.reading),
    ];
    let may_recur = (sides.iter()).all(|it| it.telling.is_event && !it.telling.is_once);
    match values.each_ref().map(|it| it.first()) {
        [Some(own), Some(theirs)]
            if a.is_frame(own) && b.is_frame(theirs) && (own.opens || a.occasion != b.occasion) =>
        {
            Subject::Other
        }
        [Some(own), _] if own.is_date && may_recur => {
            match said::can_recur(sides) && said::are_of_other_days(sides) {
                true => Subject::Other,
                false => Subject::Unclear,
            }
        }
        // Two sources may give two dates for one founding.
        [Some(own), _] if own.is_date && !a.telling.points => Subject::Same,
        _ if said::are_of_other_days(sides) => Subject::Other,
        _ => Subject::Same,
    }
}

/// The terms of a title or a heading. A day in it says when its statements were made, and not what they are about.
fn undated_terms(name: &str) -> FxHashSet<String> {
    // A title that was made of the name of a file has spaces for its hyphens.
    if Period::in_name(name)
        .or_else(|| Period::in_name(&name.replace(' ', "-")))
        .is_none()
    {
        return terms(name);
    }
    let words = text::words(name).map(|(_, word)| word);
    let is_of_date = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || text::month_named(word).is_some()
    };
    words
        .filter(|word| !is_of_date(word))
        .flat_map(terms)
        .collect()
}

fn by_places(a: Placed, b: Placed, is_one_page: bool) -> Subject {
    let said = &terms(&a.1.text) | &terms(&b.1.text);
    let titles = [a.0, b.0].map(|page| undated_terms(&page.subject));
    let headings = [a.1, b.1].map(|statement| undated_terms(&statement.heading));
    let is_lead = |it: &Placed| it.1.heading.is_empty() || it.1.heading == it.0.title;
    let opening: Vec<&str> = a.1.text.split(' ').take(2).collect();
    let leans = opening
        .first()
        .is_some_and(|it| text::is_among(PRONOUNS, it));
    // A page is named for its subject. The title of a document is seldom the subject of its sentences.
    let by_titles = match (a.0.is_import || b.0.is_import) && !leans {
        true => Subject::Unclear,
        false => Subject::Other,
    };
    if are_siblings(&headings, &said) {
        let are_titles = [a, b].iter().all(is_lead);
        return if are_titles {
            by_titles
        } else {
            Subject::Other
        };
    }
    if are_siblings(&titles, &said) {
        return by_titles;
    }
    if !a.1.is_prose || !b.1.is_prose {
        return of_fragments(a, b, titles[0] == titles[1]);
    }
    if is_one_page {
        // Each section may be about a thing of its own, unless the statement names that of one.
        let is_one_thing = headings[0] == headings[1]
            || [a, b].iter().any(is_lead)
            || headings.iter().any(|it| !it.is_disjoint(&said));
        return if is_one_thing && !leans {
            Subject::Same
        } else {
            Subject::Unclear
        };
    }
    match opening.as_slice() {
        _ if terms(&a.0.subject) == terms(&b.0.subject) => Subject::Same,
        _ if leans => Subject::Other,
        // "The kettle", on two pages that each say that they are about a kettle.
        ["The", noun] if [a, b].into_iter().all(|it| is_of_kind(it, noun)) => by_titles,
        _ => Subject::Same,
    }
}

/// A row, a label or a fragment means nothing without what stands above it. Still, a later one may be an update.
fn of_fragments(a: Placed, b: Placed, has_one_title: bool) -> Subject {
    match has_one_title && a.0.said(a.1).occasion != b.0.said(b.1).occasion {
        true => Subject::Unclear,
        false => Subject::Other,
    }
}

/// "Steel kettle" and "Glass kettle" name two things of a kind, unless the statement says which it means.
fn are_siblings([a, b]: &[FxHashSet<String>; 2], said: &FxHashSet<String>) -> bool {
    static OF_TEXTS: LazyLock<FxHashSet<String>> = LazyLock::new(|| terms(KINDS_OF_TEXT));
    let adds_to = |own: &FxHashSet<String>, other: &FxHashSet<String>| {
        (own.difference(other)).any(|term| !said.contains(term) && !OF_TEXTS.contains(term))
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
    set_fillings_apart(pairs, |pair| {
        let is_unclear =
            pair.signals.contains(&Signal::OtherSubject) && pair.likelihood >= Some(FLOOR);
        is_unclear || signals::is_conflict(&pair.signals)
    });
    // They are counted apart, or two rewordings of a statement would hide its one rival.
    set_fillings_apart(pairs, |pair| pair.signals.contains(&Signal::OneWord));
}

fn set_fillings_apart(pairs: &mut [Pair], is_twin: impl Fn(&Pair) -> bool) {
    const TEMPLATE: usize = 3;
    let twins = pairs.iter().filter(|pair| is_twin(pair));
    let keys = twins.map(|twin| text::statement_key(&twin.other.statement));
    let fillings: FxHashSet<String> = keys.collect();
    if fillings.len() >= TEMPLATE {
        for pair in pairs.iter_mut().filter(|it| is_twin(it)) {
            signals::set_apart(&mut pair.signals);
            pair.likelihood = Some(Subject::Other.likelihood());
        }
    }
}
