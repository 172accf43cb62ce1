//! How two statements differ, as far as code can tell.

use okf_bundle::contradiction::Severity;
use okf_text::{analyse, text};
use serde::{Deserialize, Serialize};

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
    tests
        .into_iter()
        .filter(|(_, holds)| *holds)
        .map(|(signal, _)| signal)
        .collect()
}
const NEGATIONS: [&str; 6] = ["not", "no", "never", "cannot", "without", "non"];
const UNSPACED_NEGATIONS: [char; 4] = ['不', '没', '未', '无'];
/// Words that come and go with a negation, or with the style of the writer.
const FILLERS: [&str; 12] = [
    "a", "an", "the", "do", "does", "did", "always", "any", "longer", "is", "are", "all",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const NUMBERS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const TENS: [&str; 7] = [
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];

#[derive(Default)]
struct Reading {
    words: Vec<String>,
    /// Each number or date, with whether it is a date.
    values: Vec<(String, bool)>,
    negations: usize,
}

fn read(statement: &str) -> Reading {
    let mut reading = Reading::default();
    let spelled_out = statement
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
    let mut follows_value = false;
    for written in spaced
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric))
    {
        let word = written.trim_matches(|c: char| !c.is_alphanumeric());
        let lower = text::fold(word);
        let named = number_in_words(&lower);
        let lower = lower
            .strip_prefix(['v', 'q'])
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            .unwrap_or(&lower)
            .to_owned();
        let is_date = text::is_month(word) && (word != "May" || !reading.words.is_empty())
            || WEEKDAYS.contains(&lower.trim_end_matches('s'));
        let is_value =
            is_date || named.is_some() || lower.starts_with(|c: char| c.is_ascii_digit());
        if is_value {
            let sign = if written.starts_with(['-', '−']) {
                "-"
            } else {
                ""
            };
            let value = named.map_or_else(
                || sign.to_owned() + &canonical(&lower, is_date),
                |number| number.to_string(),
            );
            let is_year = value.len() == 4 && matches!(value.parse::<u16>(), Ok(1500..=2200));
            let is_date = is_date || is_year || value.matches(['-', '/']).count() == 2;
            let value = value.parse::<jiff::civil::Date>().map_or(value, |date| {
                let mut parts =
                    ["%-d", "%Y", "%b"].map(|part| date.strftime(part).to_string().to_lowercase());
                parts.sort_unstable();
                parts.join(" ")
            });
            match reading
                .values
                .last_mut()
                .filter(|last| follows_value && (last.1 || is_date))
            {
                // `3 March 2026` is one date, and the same as `March 3, 2026`.
                Some(last) => {
                    let mut parts: Vec<&str> = last.0.split(' ').chain([value.as_str()]).collect();
                    parts.sort_unstable();
                    *last = (parts.join(" "), true);
                }
                None => reading.values.push((value, is_date)),
            }
        } else if NEGATIONS.contains(&lower.as_str()) || lower.starts_with(UNSPACED_NEGATIONS) {
            reading.negations += 1;
            reading.words.extend(
                [("cannot", "can"), ("without", "with")]
                    .iter()
                    .filter(|it| it.0 == lower)
                    .map(|it| it.1.to_owned()),
            );
        } else if !FILLERS.contains(&lower.as_str()) {
            reading.words.push(analyse::stem(&lower));
        }
        follows_value = is_value;
    }
    reading
}

fn number_in_words(word: &str) -> Option<usize> {
    let part = |part: &str| {
        NUMBERS.iter().position(|it| *it == part).or_else(|| {
            TENS.iter()
                .position(|it| *it == part)
                .map(|at| 30 + 10 * at)
        })
    };
    word.split('-').map(part).sum()
}

/// One spelling for `1,000.50` and `1000.5`, and for `Mar` and `March`.
fn canonical(value: &str, is_name: bool) -> String {
    let plain = if value
        .split(',')
        .skip(1)
        .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3)
    {
        value.replace(',', "")
    } else {
        value.to_owned()
    };
    match plain.split_once('.') {
        _ if is_name => value.chars().take(3).collect(),
        Some((_, fraction))
            if fraction.bytes().all(|it| it == b'0')
                || (fraction.len() == 2 && fraction.ends_with('0')) =>
        {
            plain.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => plain,
    }
}

/// `number`, `date` and `negation` where the two differ in those; and `near-identical` if that one thing is all.
pub fn of(a: &str, b: &str) -> Vec<Signal> {
    let (a, b) = (read(a), read(b));
    let differing: Vec<_> = a
        .values
        .iter()
        .zip(&b.values)
        .filter(|(a, b)| a.0 != b.0)
        .collect();
    let (in_date, in_number) = (
        differing.iter().any(|(a, b)| a.1 && b.1),
        differing.iter().any(|(a, b)| !(a.1 && b.1)),
    );
    let in_negation = a.negations % 2 != b.negations % 2;
    // Two figures that both differ are about two things, such as the revenue of two years.
    let is_one_difference =
        a.values.len() == b.values.len() && differing.len() + usize::from(in_negation) == 1;
    let only_in = |a: &Reading, b: &Reading| {
        a.words
            .iter()
            .filter(|word| !b.words.contains(word))
            .count()
    };
    // One may add a word here and there, but where each has a word of its own they speak of different things.
    let is_near = is_one_difference && a.words.len().max(b.words.len()) <= 200 && {
        let (extra_a, extra_b, shortest) = (
            only_in(&a, &b),
            only_in(&b, &a),
            a.words.len().min(b.words.len()),
        );
        shortest >= 2 && extra_a.min(extra_b) == 0 && extra_a.max(extra_b) * 5 <= shortest
    };
    holding([
        (Signal::Number, in_number),
        (Signal::Date, in_date),
        (Signal::Negation, in_negation),
        (Signal::NearIdentical, is_near),
    ])
}

/// Takes back that a pair is near-identical, where its statements turn out to be about different things.
pub fn set_apart(signals: &mut Vec<Signal>) {
    signals.retain(|signal| *signal != Signal::NearIdentical);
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
