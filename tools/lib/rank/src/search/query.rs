//! A query: its terms, its phrases, and the line of a page that answers it best.

use okf_bundle::Page;
use okf_text::analyse::{self, Matcher, Part, Vocabulary};
use okf_text::{markdown, text};

const SNIPPET: usize = 200;

pub struct Query {
    pub text: String,
    pub terms: Vec<u32>,
    /// Runs of terms that a hit must have.
    pub phrases: Vec<Vec<u32>>,
    pub name: u64,
}

impl Query {
    pub fn parse(text: &str, vocabulary: &mut Vocabulary) -> Query {
        let mut terms = analyse::terms(text);
        if terms.is_empty() {
            analyse::scan(text, |word, _| terms.push(analyse::stem(word)));
        }
        let mut terms: Vec<u32> = terms.into_iter().map(|term| vocabulary.add(term)).collect();
        terms.sort_unstable();
        terms.dedup();
        let pieces: Vec<&str> = text.split(['"', '“', '”']).collect();
        let mut phrases = Vec::new();
        // After an odd quotation mark there is no phrase.
        for quoted in pieces[..pieces.len() - 1].iter().skip(1).step_by(2) {
            let mut phrase = Vec::new();
            analyse::scan(quoted, |word, part| {
                phrase.extend((part == Part::Word).then(|| vocabulary.add(analyse::stem(word))))
            });
            phrases.extend(Some(phrase).filter(|phrase| !phrase.is_empty()));
        }
        Query {
            text: text.to_owned(),
            terms,
            phrases,
            name: super::document::name_hash(text),
        }
    }

    pub fn has_phrases(&self, text: &str, matcher: &mut Matcher) -> bool {
        let mut words = Vec::new();
        if !self.phrases.is_empty() {
            analyse::scan(text, |word, part| {
                words.extend((part == Part::Word).then(|| matcher.term(word)))
            });
        }
        self.phrases.iter().all(|phrase| {
            words
                .windows(phrase.len())
                .any(|run| run.iter().copied().eq(phrase.iter().copied().map(Some)))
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
        for (index, (offset, line)) in text::lines_with_offsets(&page.text, 0)
            .enumerate()
            .filter(|(_, (_, line))| line.contains(char::is_alphanumeric))
        {
            let mut found = Vec::new();
            analyse::scan(line, |word, _| {
                found.extend(
                    matcher
                        .term(word)
                        .filter(|term| self.terms.contains(term) && !found.contains(term)),
                )
            });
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
            let score = share
                * (found.into_iter().map(&rarity).sum::<f32>()
                    * if has_phrases { 2.0 } else { 1.0 }
                    + 1e-6);
            if score > best.0 {
                best = (score, index + 1, line.trim());
            }
        }
        let mut is_term = |word: &str| {
            let mut is_term = false;
            analyse::scan(word, |word, _| {
                is_term |= matcher
                    .term(word)
                    .is_some_and(|term| self.terms.contains(&term))
            });
            is_term
        };
        let plain = if best.2.len() < 1 << 16 {
            markdown::plain_text(best.2)
        } else {
            best.2.to_owned()
        };
        let first = text::words(&plain).find(|(_, word)| is_term(word));
        let lead = first
            .map(|(span, _)| span.start)
            .filter(|at| *at > SNIPPET / 2 && plain.len() > SNIPPET);
        let start = lead.map_or(0, |at| {
            plain[..plain.floor_char_boundary(at - SNIPPET / 4)]
                .rfind(' ')
                .map_or(at, |space| space + 1)
        });
        (
            best.1,
            format!(
                "{}{}",
                if start > 0 { "…" } else { "" },
                text::shorten(&plain[start..], SNIPPET)
            ),
        )
    }
}
