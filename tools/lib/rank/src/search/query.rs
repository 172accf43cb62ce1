//! A query: its terms, its phrases, and the line of a page that answers it best.

use std::ops::Range;

use okf_bundle::Page;
use okf_text::analyse::{self, Part};
use okf_text::identifiers::{self, Extra};
use okf_text::language::{self, Language};
use okf_text::vocabulary::{Matcher, Vocabulary};
use okf_text::{markdown, text};
use rustc_hash::FxHashSet;

const SNIPPET: usize = 200;

pub struct Query {
    pub text: String,
    pub terms: Vec<u32>,
    /// Runs of terms that a hit must have.
    pub phrases: Vec<Vec<u32>>,
    pub name: u64,
    /// The name of what it asks about.
    pub subject: u64,
    /// A name in camelCase or a dotted number with one of its parts, which is looked for only if no page has the whole.
    parts: Vec<(u32, u32)>,
}

/// The words that end in a star, with their places.
fn prefixes(text: &str) -> Vec<(Range<usize>, &str)> {
    let is_prefix = |(span, _): &(Range<usize>, &str)| {
        // Two stars, or one on each side, are emphasis.
        text[span.end..].starts_with('*')
            && !text[span.end..].starts_with("**")
            && text[..span.start].split(' ').all(|it| !it.starts_with('*'))
    };
    text::words(text).filter(is_prefix).collect()
}

/// The terms between each pair of quotation marks.
fn phrases(text: &str, vocabulary: &mut Vocabulary) -> Vec<Vec<u32>> {
    let mut phrases = Vec::new();
    for quoted in language::quotations(text).0 {
        let mut phrase = Vec::new();
        analyse::scan(quoted, |word, part| {
            phrase.extend((part == Part::Word).then(|| vocabulary.add_word(word)))
        });
        phrases.extend(Some(phrase).filter(|phrase| !phrase.is_empty()));
    }
    phrases
}

impl Query {
    /// Its `language` says which words are too common to look for.
    pub fn parse(text: &str, language: Language, vocabulary: &mut Vocabulary) -> Query {
        let prefixes = prefixes(text);
        let cuts = prefixes.iter().map(|it| (it.0.clone(), String::new()));
        let rest = text::splice(text, cuts.collect());
        let (mut terms, mut parts, mut plain) = (Vec::new(), Vec::new(), rest.clone());
        let mut add = |word: &str| vocabulary.add_word(word);
        identifiers::scan(&rest, |extra| match extra {
            Extra::Hump { part, whole } if !analyse::is_stop_word(part) => {
                parts.push((add(whole), add(part)))
            }
            Extra::Dotted {
                number,
                is_whole: true,
            } => {
                terms.push(add(number));
                parts.extend(number.split('.').map(|digits| (add(number), add(digits))));
                plain = plain.replacen(number, " ", 1);
            }
            _ => {}
        });
        // Two forms of a word count once.
        let mut stems = FxHashSet::default();
        analyse::scan(&plain, |word, _| {
            if !language.is_stop_word(word) && stems.insert(language.stem(word)) {
                terms.push(vocabulary.add_word(word));
            }
        });
        for (_, prefix) in prefixes {
            terms.push(vocabulary.add_prefix(prefix));
        }
        if terms.is_empty() {
            analyse::scan(text, |word, _| terms.push(vocabulary.add_word(word)));
        }
        terms.sort_unstable();
        terms.dedup();
        Query {
            text: text.to_owned(),
            terms,
            phrases: phrases(text, vocabulary),
            name: super::document::name_hash(text),
            subject: super::document::name_hash(language.subject_of(text)),
            parts,
        }
    }

    /// Looks for the parts of each name that no page has.
    pub fn fall_back(&mut self, is_found: impl Fn(u32) -> bool) {
        let missing = self.parts.iter().filter(|(whole, _)| !is_found(*whole));
        self.terms.extend(missing.map(|(_, part)| part));
        self.terms.sort_unstable();
        self.terms.dedup();
    }

    /// The terms of the query that a text has, each once.
    pub fn terms_in(&self, text: &str, matcher: &mut Matcher) -> Vec<u32> {
        let mut found = Vec::new();
        let mut look_up = |word: &str| {
            matcher.each_term(word, |term| {
                if self.terms.contains(&term) && !found.contains(&term) {
                    found.push(term);
                }
            });
        };
        analyse::scan(text, |word, _| look_up(word));
        identifiers::grouped_numbers(text).for_each(|(_, digits)| look_up(&digits));
        identifiers::scan(
            text,
            |(Extra::Hump { part: word, .. } | Extra::Dotted { number: word, .. })| look_up(word),
        );
        found
    }

    pub fn has_phrases(&self, text: &str, matcher: &mut Matcher) -> bool {
        let mut words = Vec::new();
        if !self.phrases.is_empty() {
            analyse::scan(text, |word, part| {
                if part == Part::Word {
                    let mut terms = Vec::new();
                    matcher.each_term(word, |term| terms.push(term));
                    words.push(terms);
                }
            });
        }
        self.phrases.iter().all(|phrase| {
            words
                .windows(phrase.len())
                .any(|run| run.iter().zip(phrase).all(|(own, term)| own.contains(term)))
        })
    }

    /// The line with the rarest terms, and its text around the first of them. Prose wins over headings and frontmatter.
    pub fn best_line(
        &self,
        page: &Page,
        matcher: &mut Matcher,
        rarity: impl Fn(u32) -> f32,
    ) -> (usize, String) {
        let mut best = (f32::MIN, 1, "");
        for (index, (offset, line)) in text::lines_with_offsets(&page.text, 0).enumerate() {
            if !line.contains(char::is_alphanumeric) {
                continue;
            }
            let found = self.terms_in(line, matcher);
            let is_front = offset + line.len() <= page.body_start;
            let line = line.trim_start_matches('\u{feff}');
            let share = if is_front {
                0.5
            } else if line.starts_with('#') {
                0.9
            } else {
                1.0
            };
            let has_phrases =
                !self.phrases.is_empty() && !found.is_empty() && self.has_phrases(line, matcher);
            let boost = if has_phrases { 2.0 } else { 1.0 };
            let score = share * (found.into_iter().map(&rarity).sum::<f32>() * boost + 1e-6);
            if score > best.0 {
                best = (score, index + 1, line.trim());
            }
        }
        let (_, number, line) = best;
        (number, self.snippet(line, matcher))
    }

    /// The words of a line, from a little before the first term if it is long.
    fn snippet(&self, line: &str, matcher: &mut Matcher) -> String {
        let plain = if line.len() < 1 << 16 {
            markdown::plain_text(line)
        } else {
            line.to_owned()
        };
        let first = text::words(&plain).find(|(_, word)| !self.terms_in(word, matcher).is_empty());
        let start = match first {
            Some((span, _)) if span.start > SNIPPET / 2 && plain.len() > SNIPPET => {
                let before = &plain[..plain.floor_char_boundary(span.start - SNIPPET / 4)];
                before.rfind(' ').map_or(span.start, |space| space + 1)
            }
            _ => 0,
        };
        let ellipsis = if start > 0 { "…" } else { "" };
        format!("{ellipsis}{}", text::shorten(&plain[start..], SNIPPET))
    }
}
