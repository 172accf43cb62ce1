//! The spellings that may be either of two figures.

use okf_text::figures::{self, Figure};
use okf_text::text;

use super::Fault;
use super::values::figure_faults;

/// A figure that the lines lack is only in doubt if it is there once `1.500` is read the other way. `marks` are those
/// that may be so mistaken.
pub(super) fn minding_marks(fault: Fault, evidence: &str, marks: &[char]) -> Fault {
    let swapped = |text: &str| {
        let figures = figures::read(text).into_iter();
        let swaps = figures.filter_map(|figure| {
            let written = &text[figure.span.clone()];
            let digits = written.trim_matches(|c: char| !c.is_ascii_digit());
            let (whole, rest) = digits.split_once(marks)?;
            let at = figure.span.start + written.find(digits)? + whole.len();
            let other = if text[at..].starts_with('.') {
                ","
            } else {
                "."
            };
            (whole.len() <= 3 && rest.len() == 3 && whole != "0")
                .then(|| (at..at + 1, other.to_owned()))
        });
        text::splice(text, swaps.collect())
    };
    let has = |figure: &str, evidence: &str| figure_faults(figure, evidence, &[]).is_empty();
    match fault {
        Fault::Figure(it)
            if !has(&it, evidence)
                && (has(&it, &swapped(evidence)) || has(&swapped(&it), evidence)) =>
        {
            Fault::Mark(it)
        }
        other => other,
    }
}

/// Whether a figure such as `4B` equals another only if its capital is no scale.
pub(super) fn drops_letter(figure: &Figure, text: &str, other: &Figure) -> bool {
    let is_scaled = |it: &Figure| it.readings.last() == figure.readings.last();
    figure.scale > 0
        && text[figure.span.clone()].ends_with(['M', 'B', 'T'])
        && figure.readings.len() == 2
        && other.unit.is_none()
        && !is_scaled(other)
}

/// Whether it is such as `1.500 €`. Those who put the sign last have a point between their thousands.
pub(super) fn is_either_amount(written: &str) -> bool {
    let digits = written.strip_suffix('€').map(str::trim_end);
    let parts = digits.and_then(|it| it.split_once('.'));
    parts.is_some_and(|(whole, rest)| {
        whole != "0" && whole.len() <= 3 && rest.len() == 3 && rest.parse::<u16>().is_ok()
    })
}

/// Whether it is such as `03/04/2026`.
pub(super) fn is_either_day(figure: &Figure) -> bool {
    figure.dates().min() != figure.dates().max()
}
