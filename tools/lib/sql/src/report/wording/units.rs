//! The units and scales that stand beside a figure.

use anyhow::{Result, ensure};
use okf_text::figures::{Amount, Unit};

use super::{OTHER, clause_before};

/// The units and scales on both sides of a figure, each around the digit 1.
pub fn beside(before: &str, after: &str) -> Result<Vec<String>> {
    let (rest, sign) = currency_ending(before);
    let minus = rest.strip_suffix(['-', '−', '–']);
    ensure!(
        !minus.is_some_and(|it| it.is_empty() || it.ends_with([' ', '('])),
        "a minus stands before the link; put it in the link's text"
    );
    let mut beside = Vec::from_iter((!sign.is_empty()).then(|| format!("{sign}1")));
    match unit_opening(after) {
        Some(unit) if Amount::read(&format!("{sign}1 {unit}")).is_some() => {
            beside = vec![format!("{sign}1 {unit}")]
        }
        Some(unit) => beside.push(format!("1 {unit}")),
        None => {}
    }
    // "(USD)" and "(in thousands)", on either side
    let clause = clause_before(before);
    let opening = after.trim_start().strip_prefix('(').into_iter();
    let brackets = opening
        .chain(clause.split('(').skip(1))
        .filter_map(|it| it.split_once(')'));
    let brackets = brackets
        .map(|(inner, _)| format!("({inner})"))
        .filter(|it| !it.contains([OTHER, ';']));
    beside.extend(brackets.filter(|it| Amount::of_head(it).is_some()));
    // "Revenue in dollars was"
    let named = clause
        .split(" in ")
        .skip(1)
        .filter_map(unit_opening)
        .map(|it| format!("1 {it}"));
    beside.extend(named.filter(|it| Amount::read(it).is_some()));
    Ok(beside)
}

/// What follows the unit with which a text opens, or else the text.
pub fn after_unit(text: &str) -> &str {
    unit_opening(text)
        .and_then(|unit| text.split_once(unit))
        .map_or(text, |(_, rest)| rest)
}

/// The sign or code of a currency with which a text ends, and what stands before that.
pub fn currency_ending(text: &str) -> (&str, &str) {
    let trimmed = text.trim_end();
    let start = trimmed
        .trim_end_matches(|c: char| !c.is_whitespace() && !"(|-−–~/\"".contains(c) && c != OTHER)
        .len();
    let (rest, sign) = trimmed.split_at(start);
    // In `[40](…) € [12](…)` it belongs to the number before it.
    let is_taken = trimmed.len() < text.len()
        && rest
            .trim_end()
            .ends_with(|c: char| c == OTHER || c.is_ascii_digit());
    let is_currency = !sign.contains(|c: char| c.is_ascii_digit() || c == '?')
        && Amount::read(&format!("{sign}1")).is_some_and(|it| it.is_measured());
    if is_currency && !is_taken {
        (rest, sign)
    } else {
        (text, "")
    }
}

/// The longest run of words at the start of a text that is a scale, a unit or both.
fn unit_opening(text: &str) -> Option<&str> {
    const LONGEST: usize = 40;
    let is_spaced = text.starts_with(char::is_whitespace);
    let text = text.strip_prefix('-').unwrap_or(text).trim_start();
    let text = text.strip_prefix("in ").unwrap_or(text);
    let is_whole = |end: &usize| {
        let (words, rest) = text.split_at(*end);
        // The `B` of "B2B" and the `M` of "M&A" are no scales, "year-on-year" has no unit, and "€5" is another number.
        let is_letter = is_spaced && words.len() == 1 && words.starts_with(char::is_alphabetic);
        !rest.starts_with(|c: char| c == OTHER || c.is_alphanumeric() || "-&".contains(c))
            && !words.ends_with([' ', '.'])
            && !words.contains(|c: char| c.is_ascii_digit() || c == '?')
            && (!is_letter || "kKmMB".contains(words))
    };
    let ends = (1..=text.len().min(LONGEST))
        .rev()
        .filter(|it| text.is_char_boundary(*it));
    ends.filter(is_whole).map(|end| &text[..end]).find(|words| {
        Amount::read(&format!("1 {words}")).is_some_and(|it| it.is_measured())
            || Unit::named(words).is_some()
    })
}
