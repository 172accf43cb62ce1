//! The words of a question that is put to code. It may be a whole issue, with its examples and its traceback.

use okf_text::language::Language;
use okf_text::vocabulary::{Matcher, Vocabulary};
use okf_text::{analyse, identifiers, text};
use rustc_hash::FxHashMap;

use super::messages;

/// Past so many different words, the rest of a text is left out.
const MOST_TERMS: usize = 600;
/// A text with more is a report to be placed, and no question whose every word needs an answer.
const FEW_TERMS: usize = 14;

/// What a word gains for being repeated, by the logarithm, and for standing in the first line, which is the title.
const REPEAT_STRESS: f32 = 0.5;
const TITLE_STRESS: f32 = 5.0;

/// Any pair is rare, and its words have been counted already.
const PAIR_SHARE: f32 = 0.4;

const PYTHONS_TRACE: &str = "Traceback (most recent call last):";

pub struct Term {
    pub number: u32,
    /// How much the question dwells on it.
    pub stress: f32,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    /// Two words of what may be a message of the program. Most pairs stand nowhere, and that is no miss.
    Pair,
    Prose,
    /// It stands in code marks somewhere, has a hump, or comes before a bracket.
    Code,
}

/// The terms while they are gathered, each with how often it stands.
#[derive(Default)]
struct Words {
    found: Vec<(Term, f32)>,
    by_stem: FxHashMap<String, usize>,
    is_in_title: bool,
}

impl Words {
    fn add_line(&mut self, line: &str, vocabulary: &mut Vocabulary) {
        for name in identifiers::names(line) {
            let start = name.as_ptr().addr() - line.as_ptr().addr();
            let (before, after) = (&line[..start], &line[start + name.len()..]);
            let is_code = identifiers::is_code(name)
                || before.ends_with(['`', '.'])
                || after.starts_with(['`', '(']);
            identifiers::each_word(name, |word| {
                match is_code && word == name.trim_matches('_') {
                    true => self.add(word, Spelling::Code, vocabulary),
                    false if Language::ENGLISH.only_asks(word) => {}
                    false => self.add(word, Spelling::Prose, vocabulary),
                }
            });
        }
    }

    fn add(&mut self, word: &str, spelling: Spelling, vocabulary: &mut Vocabulary) {
        let stem = analyse::stem(word);
        if let Some(at) = self.by_stem.get(&stem) {
            let (term, times) = &mut self.found[*at];
            (term.spelling, *times) = (term.spelling.max(spelling), *times + 1.0);
        } else if self.found.len() < MOST_TERMS {
            self.by_stem.insert(stem, self.found.len());
            let stress = 1.0 + TITLE_STRESS * f32::from(self.is_in_title);
            let term = Term {
                number: vocabulary.add_word(word),
                stress: match spelling {
                    Spelling::Pair => stress * PAIR_SHARE,
                    _ => stress,
                },
                spelling,
            };
            self.found.push((term, 1.0));
        }
    }
}

/// Whether a line may have words that the program printed.
fn may_quote_program(line: &str) -> bool {
    let lower = line.to_lowercase();
    ["error", "exception", "warning", "panic", "fatal"]
        .iter()
        .any(|it| lower.contains(it))
        || (line.contains(['"', '“']) && !line.contains("File \""))
}

pub struct Query {
    pub text: String,
    pub terms: Vec<Term>,
}

/// A report less the comments of the form that it was written in.
fn without_forms(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next().unwrap_or_default().to_owned();
    let after = pieces.map(|it| it.split_once("-->").map_or(it, |(_, rest)| rest));
    Some(first + &String::from_iter(after))
        .filter(|it| it.contains(char::is_alphanumeric))
        .unwrap_or(text.to_owned())
}

/// Whether a line only says which version of something its writer has, as in `numpy: 1.17.2`. A list of those matches
/// nothing as well as the code that prints it.
fn lists_version(line: &str) -> bool {
    let words = Vec::from_iter(
        line.split([' ', '\t', '\r', ':', '='])
            .filter(|it| !it.is_empty()),
    );
    let is_version = |word: &str| {
        word == "None" || (word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
    };
    matches!(words[..], [_, it] | [_, it, _] | [_, _, it] if is_version(it))
        && !line.contains(" = ")
        && !line.contains('(')
}

impl Query {
    pub fn parse(text: &str, vocabulary: &mut Vocabulary) -> Query {
        let mut words = Words::default();
        let own = without_forms(text).replace(PYTHONS_TRACE, "");
        let lines = own
            .lines()
            .filter(|it| it.contains(char::is_alphanumeric))
            .enumerate();
        for (row, line) in lines.filter(|(row, line)| *row == 0 || !lists_version(line)) {
            words.is_in_title = row == 0 && !text.trim_start().starts_with(PYTHONS_TRACE);
            words.add_line(line, vocabulary);
            if may_quote_program(line) {
                messages::each_pair(line, |pair| words.add(pair, Spelling::Pair, vocabulary));
            }
        }
        let stressed = |(term, times): (Term, f32)| Term {
            stress: term.stress + REPEAT_STRESS * times.ln(),
            ..term
        };
        Query {
            text: text.to_owned(),
            terms: words.found.into_iter().map(stressed).collect(),
        }
    }

    /// The places among its terms of those that a text has.
    pub fn terms_in(&self, text: &str, matcher: &mut Matcher) -> Vec<usize> {
        let mut found = Vec::new();
        identifiers::each_word(text, |word| {
            matcher.each_term(word, |term| found.push(term))
        });
        messages::each_pair(text, |pair| {
            matcher.each_term(pair, |term| found.push(term))
        });
        let places = 0..self.terms.len();
        places
            .filter(|at| found.contains(&self.terms[*at].number))
            .collect()
    }

    pub fn is_report(&self) -> bool {
        self.terms
            .iter()
            .filter(|it| it.spelling != Spelling::Pair)
            .count()
            > FEW_TERMS
    }

    /// Whether it opens as a program's own output does, or with a place, and not with a person's words.
    pub fn is_bare_trace(&self) -> bool {
        let first = self
            .text
            .split_whitespace()
            .find(|it| it.contains(char::is_alphanumeric))
            .unwrap_or_default();
        [
            "Traceback",
            "File",
            "panic:",
            "goroutine",
            "thread",
            "Exception",
            "at",
        ]
        .contains(&first)
            || ["Error:", "Exception:", "Exception"]
                .iter()
                .any(|it| first.ends_with(it))
            || first
                .split_once(':')
                .is_some_and(|(path, _)| okf_outline::kinds::is_code(path))
    }

    /// Whether it asks about tests, which otherwise come after the code that they test.
    pub fn is_of_tests(&self) -> bool {
        !self.is_report()
            && identifiers::names(&self.text).any(|it| text::is_among("test tests tested", it))
    }
}
