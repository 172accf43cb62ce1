//! How two statements differ, as far as code can tell.

use okf_bundle::contradiction::Severity;
use serde::{Deserialize, Serialize};

use crate::reading::{Reading, VERSION, Value};

/// A reason to look at a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    /// The statements differ in a number, a date or a negation.
    Number,
    Date,
    Negation,
    /// That one difference is all.
    NearIdentical,
    /// They differ only in one word or one name.
    OneWord,
    /// They seem to be about different things.
    OtherSubject,
    /// The later of them tells of a change.
    Change,
    /// One of them is the text of a source that no writer has read.
    Imported,
    /// The pages share a name, an alias, a resource or most of their text.
    Name,
    Alias,
    Resource,
    Text,
    /// So they may be two pages for one thing.
    Duplicate,
    /// A flag is open on the pair. Its severity follows.
    Flagged,
    #[serde(untagged)]
    Severity(Severity),
    /// One that another program added.
    #[serde(untagged)]
    Other(String),
}

impl std::fmt::Display for Signal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

/// The signals whose conditions hold.
pub(crate) fn holding<const N: usize>(tests: [(Signal, bool); N]) -> Vec<Signal> {
    let held = tests.into_iter().filter(|(_, holds)| *holds);
    held.map(|(signal, _)| signal).collect()
}

/// `number`, `date` and `negation` where the two differ in those. Then `other-subject` if a number that names a thing
/// is among the differences, or `near-identical` if one difference is all.
pub fn of(a: &str, b: &str) -> Vec<Signal> {
    between(&Reading::of(a), &Reading::of(b))
}

pub(crate) fn between(a: &Reading, b: &Reading) -> Vec<Signal> {
    const LONGEST: usize = 200;
    let own = a.values_not_in(b);
    let theirs = b.values_not_in(a);
    let differing = || own.iter().zip(&theirs);
    let in_number = differing().any(|(a, b)| !(a.is_date && b.is_date));
    let in_date = differing().any(|(a, b)| a.is_date && b.is_date);
    let in_negation = a.is_negated != b.is_negated;
    // In other words, two versions are as often what is stated: "It needs Runtime 12.2".
    let names = |it: &&Value| it.names_a_thing && (it.counts != VERSION || a.words == b.words);
    let is_other_subject = own.iter().any(names) && theirs.iter().any(names);
    // Two figures that both differ are about two things, such as the revenue of two years.
    let is_one_difference = own.len() == theirs.len() && own.len() + usize::from(in_negation) == 1;
    let may_be_name = own.iter().chain(&theirs).any(|it| it.names_a_thing);
    let is_short = a.words.len().max(b.words.len()) <= LONGEST;
    let is_near_identical = is_one_difference && !may_be_name && is_short && have_same_words(a, b);
    holding([
        (Signal::Number, in_number),
        (Signal::Date, in_date),
        (Signal::Negation, in_negation),
        (Signal::OtherSubject, is_other_subject),
        (Signal::NearIdentical, is_near_identical),
    ])
}

/// One may add a word here and there, but not a subject. With a negation, a word more is a condition or an aside.
fn have_same_words(a: &Reading, b: &Reading) -> bool {
    let shortest = a.words.len().min(b.words.len());
    if a.is_negated != b.is_negated {
        return shortest >= 2 && a.words == b.words;
    }
    let extra = [a.words_not_in(b), b.words_not_in(a)];
    let adds_little = extra.contains(&0) && (extra[0] + extra[1]) * 5 <= shortest;
    shortest >= 2 && adds_little && a.words.first() == b.words.first()
}

/// Notes that two statements turn out to be about different things.
pub fn set_apart(signals: &mut Vec<Signal>) {
    signals.retain(|signal| !matches!(signal, Signal::NearIdentical | Signal::OtherSubject));
    signals.push(Signal::OtherSubject);
}

/// Whether the signals alone are reason to raise a flag.
pub fn is_conflict(signals: &[Signal]) -> bool {
    signals.contains(&Signal::NearIdentical)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_difference_is_a_conflict() {
        for (a, b, signal) in [
            (
                "Refunds are paid within 30 days.",
                "Refunds are paid within fourteen days.",
                "number",
            ),
            (
                "The shop opened on 3 March 2021.",
                "The shop opened on April 9, 2021.",
                "date",
            ),
            (
                "Keep the dough at -18 degrees.",
                "Keep the dough at 18 degrees.",
                "number",
            ),
            ("The client needs v2.3.", "The client needs v2.4.", "number"),
            (
                "Staff get twenty-five days off.",
                "Staff get thirty days off.",
                "number",
            ),
            ("Gift cards expire.", "Gift cards don't expire.", "negation"),
            (
                "Staff can work remotely.",
                "Staff cannot work remotely.",
                "negation",
            ),
            ("退款在30天内处理。", "退款在14天内处理。", "number"),
        ] {
            assert_eq!(
                serde_json::json!(of(a, b)),
                serde_json::json!([signal, "near-identical"]),
                "{a}"
            );
        }
    }

    #[test]
    fn other_subjects_and_other_spellings_are_none() {
        for (a, b) in [
            (
                "Revenue in 2025 was 10 million.",
                "Revenue in 2026 was 12 million.",
            ),
            (
                "Standard delivery takes 5 days.",
                "Express delivery takes 2 days.",
            ),
            ("The limit is $1,000.00 a day.", "The limit is $1000 a day."),
            (
                "It opened on 3 March 2021 in Leeds.",
                "It opened on Mar 3, 2021 in Leeds.",
            ),
            (
                "The shop opens on 2026-03-03.",
                "The shop opens on 3 March 2026.",
            ),
            (
                "Retries stop after five attempts.",
                "Retries stop after 5 attempts.",
            ),
        ] {
            assert!(!is_conflict(&of(a, b)), "{a}");
        }
    }
}
