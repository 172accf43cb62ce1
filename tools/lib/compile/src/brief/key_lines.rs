//! Which lines of a part its brief shows.

use okf_bundle::Lines;
use okf_outline::{File, Symbol};
use okf_text::identifiers;
use rustc_hash::FxHashSet;

/// So much of a body is shown, and of a doc.
const LONGEST_BODY: usize = 120;
const LONGEST_DOC: usize = 5;
/// A type with more lines is shown by its head, and its members stand for themselves.
const LONGEST_TYPE: usize = 40;
/// What is shown of a file that has no symbols.
const OPENING_LINES: usize = 60;
/// A body is worth more the longer it is, up to so many lines. What is most used is often a helper of one line, of
/// which the map says all, while the main flow is in long functions.
const FULL_BODY: usize = 60;

/// Some lines that are shown together or not at all.
pub struct KeyLines {
    /// The place of their file among those given.
    pub file: usize,
    pub ranges: Vec<Lines>,
}

/// What is worth showing of some files with these texts, the best first. Whole files come last.
pub fn of(files: &[&File], texts: &[String]) -> Vec<KeyLines> {
    let mut ranked = Vec::<(f32, usize, Vec<Lines>)>::new();
    let symbols = files.iter().flat_map(|it| it.chief_symbols());
    let defined = FxHashSet::from_iter(symbols.map(|it| it.split_name().1));
    for (at, (file, text)) in files.iter().zip(texts).enumerate() {
        let lines = Vec::from_iter(text.lines());
        let symbols = file.chief_symbols().filter(|symbol| !symbol.is_test);
        let mut own = Vec::from_iter(symbols.map(|symbol| weigh(file, symbol, &lines, &defined)));
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Each further symbol of a file tells less than the first of another.
        for ((worth, ranges), place) in own.into_iter().zip(1u32..) {
            ranked.push((worth / (place as f32).powf(0.25), at, ranges));
        }
        if file.symbols.is_empty() {
            ranked.push((file.rank.powf(0.25), at, vec![(1, OPENING_LINES)]));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.into_iter().map(|(_, at, ranges)| (at, ranges));
    let whole = texts.iter().map(|text| vec![(1, text.lines().count())]);
    let all = best.chain(whole.enumerate());
    all.map(|(file, ranges)| KeyLines { file, ranges })
        .collect()
}

/// What it is worth to show a symbol, given the names that its part has `defined`, and the lines by which it is shown. A
/// long doc is cut, to leave room for the code.
fn weigh(
    file: &File,
    symbol: &Symbol,
    text: &[&str],
    defined: &FxHashSet<&str>,
) -> (f32, Vec<Lines>) {
    let ((start, last), first) = (symbol.lines, symbol.first);
    let head_end = symbol
        .docstring
        .map_or(symbol.head_end, |(from, to)| to.min(from + LONGEST_DOC));
    let mut ranges = vec![(first, start.min(first + LONGEST_DOC)), (start, head_end)];
    let is_member = |other: &Symbol| other.lines.0 > start && other.lines.1 <= last;
    let body = match last.saturating_sub(symbol.head_end) {
        lines if lines > LONGEST_TYPE && file.chief_symbols().any(is_member) => 0,
        lines => lines.min(LONGEST_BODY),
    };
    ranges.extend((body > 0).then_some((symbol.head_end + 1, symbol.head_end + body)));
    let size = match symbol.is_value() {
        true => 3,
        false => (body + 1).min(FULL_BODY),
    };
    // The methods of a type that is much used are reached through it, and seldom by their names.
    let outer = file
        .symbols
        .iter()
        .find(|it| it.name == symbol.split_name().0);
    let rank = symbol.rank
        + outer
            .filter(|_| symbol.is_public)
            .map_or(0.0, |it| it.rank / 4.0);
    let code = text
        .get(symbol.head_end..symbol.head_end + body)
        .unwrap_or_default();
    let calls = code
        .iter()
        .flat_map(|line| line.split_inclusive('('))
        .filter_map(|it| identifiers::names(it.strip_suffix('(')?).last());
    // What calls much of the part is its main flow.
    let is_function = matches!(symbol.sort.as_str(), "function" | "method");
    let reach = FxHashSet::from_iter(calls.filter(|it| is_function && defined.contains(it))).len();
    (
        rank.powf(0.25) * size as f32 * (reach as f32 + 1.0).sqrt(),
        ranges,
    )
}

/// In order, with those that overlap or nearly touch as one.
pub fn joined(mut ranges: Vec<Lines>) -> Vec<Lines> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let joins = next.0 <= kept.1 + 3;
        kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
        joins
    });
    ranges
}
