//! The numbers by which a reply names the statements of its brief: `=== !overtaken 12 15`, and `{12}`.

use std::ops::Range;

use okf_bundle::contradiction::Severity;

/// No brief has more statements, so a longer range is a slip.
const MOST: usize = 2000;

/// What a reply says of some statements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Replace,
    Overtaken,
    Contradicted(Severity),
    Confirm,
    Retract,
}

/// What a head with this command and this rest says. None if it is no command that takes numbers.
pub(super) fn of_head(
    command: &str,
    rest: &str,
) -> Option<Result<(Verb, Vec<usize>), &'static str>> {
    let rest = rest.to_lowercase();
    let (verb, rest) = match command {
        "replace" => (Verb::Replace, rest),
        "overtaken" | "overtakes" => (Verb::Overtaken, rest),
        "contradicted" | "contradicts" => {
            let severity = if rest.contains("hard") {
                Severity::Hard
            } else {
                Severity::Soft
            };
            (
                Verb::Contradicted(severity),
                rest.replacen(severity.name(), "", 1),
            )
        }
        "confirm" => (Verb::Confirm, rest),
        "retract" if list(&rest).is_some() => (Verb::Retract, rest),
        _ => return None,
    };
    let why = "this head has only the numbers of statements, such as `12 15`; a sentence goes on the line below";
    Some(list(&rest).map(|numbers| (verb, numbers)).ok_or(why))
}

/// The numbers in `3, {5} 7-9`, each once.
fn list(text: &str) -> Option<Vec<usize>> {
    let mut numbers = Vec::new();
    let items = text.split([' ', ',', ':', '{', '}', '(', ')', '`', '*']);
    for item in items.filter(|it| !it.is_empty() && *it != "and") {
        let item = item.trim_end_matches('.');
        let (from, to) = item.split_once(['-', '–']).unwrap_or((item, item));
        let (from, to): (usize, usize) = (from.parse().ok()?, to.parse().ok()?);
        (to.checked_sub(from)? < MOST && numbers.len() < MOST).then_some(())?;
        let new = Vec::from_iter((from..=to).filter(|it| !numbers.contains(it)));
        numbers.extend(new);
    }
    (!numbers.is_empty()).then_some(numbers)
}

/// The number in `{12}`.
pub fn braced(text: &str) -> Option<usize> {
    let digits = text.strip_prefix('{')?.strip_suffix('}')?;
    digits
        .parse()
        .ok()
        .filter(|_| !digits.starts_with(['+', '0']))
}

/// Each `{12}` in a text, with its span.
pub fn braced_in(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let end = start
            + 2
            + text[start + 1..]
                .bytes()
                .take_while(u8::is_ascii_digit)
                .count();
        Some((start..end, braced(text.get(start..end)?)?))
    })
}
