//! The words of a question that is put to code. It may be a whole issue, with its examples and its traceback.

use okf_text::language::Language;
use okf_text::vocabulary::{Matcher, Vocabulary};
use okf_text::{analyse, identifiers};
use rustc_hash::FxHashMap;

/// Past so many different words, the rest of a text is left out.
const MOST_TERMS: usize = 600;
/// A text with more is a report to be placed, and no question whose every word needs an answer.
const FEW_TERMS: usize = 14;

/// What a word gains for being repeated, by the logarithm, and for standing in the first line, which is the title.
const REPEAT_STRESS: f32 = 0.5;
const TITLE_STRESS: f32 = 5.0;

pub struct Term {
    pub number: u32,
    /// How much the question dwells on it.
    pub stress: f32,
    /// Whether it is spelled as code somewhere: in code marks, with a hump, or before a bracket.
    pub is_code: bool,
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
        let mut by_stem = FxHashMap::<String, usize>::default();
        // Each term with how often it stands, and its first line.
        let mut found = Vec::<(Term, f32, usize)>::new();
        let own = without_forms(text);
        let lines = own.lines().filter(|it| !it.trim().is_empty());
        for (row, line) in lines
            .enumerate()
            .filter(|(row, line)| *row == 0 || !lists_version(line))
        {
            for name in identifiers::names(line) {
                let start = name.as_ptr().addr() - line.as_ptr().addr();
                let (before, after) = (&line[..start], &line[start + name.len()..]);
                let is_code = identifiers::is_code(name)
                    || before.ends_with(['`', '.'])
                    || after.starts_with(['`', '(']);
                let whole = name.trim_matches('_');
                identifiers::each_word(name, |word| {
                    if Language::ENGLISH.only_asks(word) && !(is_code && word == whole) {
                        return;
                    }
                    let at = *by_stem.entry(analyse::stem(word)).or_insert(found.len());
                    if at == found.len() && at < MOST_TERMS {
                        let number = vocabulary.add_word(word);
                        found.push((
                            Term {
                                number,
                                stress: 0.0,
                                is_code: false,
                            },
                            0.0,
                            row,
                        ));
                    }
                    if let Some((term, times, _)) = found.get_mut(at) {
                        term.is_code |= is_code && word == whole;
                        *times += 1.0;
                    }
                });
            }
        }
        let stressed = |(term, times, row): (Term, f32, usize)| Term {
            stress: 1.0 + REPEAT_STRESS * times.ln() + TITLE_STRESS * f32::from(row == 0),
            ..term
        };
        Query {
            text: text.to_owned(),
            terms: found.into_iter().map(stressed).collect(),
        }
    }

    /// The places among its terms of those that a text has.
    pub fn terms_in(&self, text: &str, matcher: &mut Matcher) -> Vec<usize> {
        let mut found = Vec::new();
        identifiers::each_word(text, |word| {
            matcher.each_term(word, |term| found.push(term))
        });
        let places = 0..self.terms.len();
        places
            .filter(|at| found.contains(&self.terms[*at].number))
            .collect()
    }

    pub fn is_report(&self) -> bool {
        self.terms.len() > FEW_TERMS
    }

    /// Whether it asks about tests, which otherwise come after the code that they test.
    pub fn is_of_tests(&self) -> bool {
        !self.is_report() && analyse::terms(&self.text).iter().any(|it| it == "test")
    }
}
