//! What a claim rests on without citing it: the constants and functions of the same file that its lines use.

use okf_bundle::Lines;
use okf_bundle::resource::overlap;
use okf_outline::{File, Symbol};
use okf_text::{analyse, identifiers, text};
use rustc_hash::FxHashSet;

use super::said::{self, Terms};
use crate::Source;

/// A function with at most so many lines in its body does one thing, so any change to it changes that.
pub(super) const SHORT: usize = 8;
/// The most symbols that one citation brings along.
const MOST: usize = 4;
/// A long function has a word or two of any sentence by chance.
const BY_CHANCE: usize = 2;
/// The words for a quantity, which code spells in digits.
const QUANTITIES: &str = "twice double doubles triple triples half halves two three four five six seven eight nine ten \
    eleven twelve twenty thirty sixty hundred thousand percent second seconds minute minutes hour hours day days week weeks";

/// A sentence, beside the lines that it cites.
struct Sentence<'a> {
    text: &'a str,
    /// Its terms, less the name of what it cites.
    terms: Terms,
    /// Those of them that the cited code lacks.
    open: Terms,
    /// Whether a quantity is among those.
    has_open_quantity: bool,
}

/// The symbols of a file that some of its lines use, and that bear on the words of a statement, the likeliest first.
/// Those that are `known` to do so still do, for as long as they are used.
pub fn by<'a>(
    file: &'a File,
    source: &Source,
    lines: Lines,
    statement: &str,
    known: &[&str],
) -> Vec<&'a Symbol> {
    let owner = file.around(lines);
    let text_of = |lines: Lines| code_on(file, source, lines);
    let sentence = Sentence::new(statement, owner, &text_of(lines));
    let mut used = used_by(file, &text_of(lines), owner);
    // A helper may have its figure from a constant in its turn.
    let further = used
        .iter()
        .flat_map(|it| used_by(file, &text_of(body(it)), Some(it)));
    let further = Vec::from_iter(further.filter(|it| is_constant(it)));
    used.extend(further);
    let mut seen = FxHashSet::default();
    used.retain(|it| !overlap(it.span(), lines) && seen.insert(&it.name));
    let weighed = used.into_iter().map(|it| {
        let weight = sentence.weight_of(it, &text_of(body(it)));
        (weight + usize::from(known.contains(&it.name.as_str())), it)
    });
    let mut bearing = Vec::from_iter(weighed.filter(|(weight, _)| *weight > 0));
    bearing.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
    bearing.into_iter().take(MOST).map(|(_, it)| it).collect()
}

/// Some lines, less those of comments and docstrings.
fn code_on(file: &File, source: &Source, (from, to): Lines) -> String {
    let docstrings = Vec::from_iter(
        file.symbols
            .iter()
            .filter_map(|it| it.docstring)
            .filter(|it| overlap(*it, (from, to))),
    );
    let text = source.text(Some((from, to))).unwrap_or_default();
    let is_code = |(at, line): &(usize, &str)| {
        !okf_outline::kinds::is_comment(line)
            && docstrings.iter().all(|it| !overlap(*it, (*at, *at)))
    };
    Vec::from_iter(
        (from..)
            .zip(text.lines())
            .filter(is_code)
            .map(|(_, line)| line),
    )
    .join("\n")
}

/// Whether it is a value that stands by itself, and no field that a constructor fills.
fn is_constant(symbol: &Symbol) -> bool {
    symbol.is_value()
        && (symbol.sort != "field" || !symbol.split_name().1.contains(char::is_lowercase))
}

/// The lines of a symbol without its signature and its doc, where it has any others.
pub(super) fn body(symbol: &Symbol) -> Lines {
    match symbol.head_end < symbol.lines.1 && !symbol.is_value() {
        true => (symbol.head_end + 1, symbol.lines.1),
        false => symbol.lines,
    }
}

/// The values and functions that some code names. Of members with one name, that of the user's own type is meant.
fn used_by<'a>(file: &'a File, code: &str, user: Option<&Symbol>) -> Vec<&'a Symbol> {
    let names: FxHashSet<&str> = identifiers::names(code).collect();
    let is_within = |outer: &str| {
        let inner = user.and_then(|it| it.name.strip_prefix(outer));
        inner.is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    let named = file.symbols.iter().filter(|it| {
        let is_of_use =
            it.is_value() || matches!(it.sort.as_str(), "function" | "method" | "macro");
        is_of_use && !it.is_test && names.contains(it.split_name().1)
    });
    let is_meant = |symbol: &&Symbol| {
        let (outer, own) = symbol.split_name();
        let is_alone = || named.clone().filter(|it| it.split_name().1 == own).count() == 1;
        outer.is_empty()
            || is_within(outer)
            || names.contains(outer)
            || (!symbol.is_value() && is_alone())
    };
    named.clone().filter(is_meant).collect()
}

impl<'a> Sentence<'a> {
    fn new(text: &'a str, owner: Option<&Symbol>, cited: &str) -> Sentence<'a> {
        let terms = &said::set_of(text) - &said::set_of(owner.map_or("", |it| &it.name));
        let open = &terms - &said::set_of(cited);
        let is_quantity = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit()) || text::is_among(QUANTITIES, word)
        };
        let is_open = |word: &str| said::terms(word).iter().any(|it| open.contains(it));
        Sentence {
            has_open_quantity: text::words(text)
                .any(|(_, word)| is_quantity(word) && is_open(word)),
            text,
            terms,
            open,
        }
    }

    /// How many signs there are that it draws on a symbol with this code.
    fn weight_of(&self, symbol: &Symbol, code: &str) -> usize {
        let own = symbol.split_name().1;
        let (mut name, said) = (said::set_of(own), said::set_of(code));
        // Prose has the parts of a name.
        name.retain(|it| !identifiers::is_code(own) || *it != analyse::stem(own.trim_matches('_')));
        let explained = said.intersection(&self.open).count();
        let is_named = identifiers::has_name(self.text, own);
        let in_name = name.intersection(&self.terms).count();
        let has_number =
            identifiers::names(code).any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        let gives_quantity = usize::from(self.has_open_quantity && has_number);
        let (from, to) = body(symbol);
        let has_literal = has_number || code.contains(['"', '\'']);
        let gives_name = || {
            let is_open = |name: &str| {
                said::terms(name)
                    .last()
                    .is_some_and(|it| self.open.contains(it))
            };
            let mut names =
                identifiers::names(self.text).filter(|it| identifiers::is_code(it) && is_open(it));
            names.any(|name| identifiers::has_name(code, name))
        };
        let (is_named, is_called_so) = (
            usize::from(is_named),
            usize::from(in_name == name.len().max(1)),
        );
        match symbol.is_value() {
            // Its words count even if the cited code has them too, as a message that lists them does.
            true if is_constant(symbol) => {
                said.intersection(&self.terms).count() + gives_quantity + in_name + is_named
            }
            true => usize::from(has_literal) * (explained + gives_quantity.min(in_name)),
            false if to - from < SHORT => explained + gives_quantity + is_named.max(is_called_so),
            false => {
                usize::from(gives_name())
                    + (explained + is_named.min(explained)).saturating_sub(BY_CHANCE)
            }
        }
    }
}
