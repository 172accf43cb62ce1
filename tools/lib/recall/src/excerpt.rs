//! Cutting a long passage around what a question asks for.

use std::collections::BTreeSet;
use std::ops::Range;

use okf_text::vocabulary::Vocabulary;
use okf_text::{markdown, text};

use crate::passage::{Passage, Shape};
use crate::question::{Question, Words};

/// A passage of more bytes than this is cut to about so many. A row has more room, since its cells go by their order.
const LONG: usize = 640;
const SHORT: usize = 400;
const LONG_ROW: usize = 3000;
/// A sentence of more bytes than this is taken in pieces.
const PIECE: usize = 320;

/// The sentences of a text, each with the words of the question that it has.
struct Pieces<'a> {
    question: &'a Question,
    all: Vec<(Range<usize>, Words)>,
}

impl<'a> Pieces<'a> {
    fn of(text: &str, question: &'a Question, vocabulary: &Vocabulary) -> Pieces<'a> {
        let (mut all, mut matcher) = (Vec::new(), vocabulary.matcher());
        for sentence in markdown::sentences(text) {
            let mut start = sentence.start;
            while start < sentence.end {
                let rest = &text[start..sentence.end];
                let most = rest.floor_char_boundary(PIECE);
                let gap = ["\n", ", ", " "].iter().find_map(|it| {
                    Some(rest[..most].rfind(it).filter(|at| *at > most / 2)? + it.len())
                });
                let length = gap.filter(|_| most < rest.len()).unwrap_or(most);
                all.push((
                    start..start + length,
                    question.found_in(&rest[..length], &mut matcher),
                ));
                start += length;
            }
        }
        Pieces { question, all }
    }

    fn bytes(&self, chosen: &BTreeSet<usize>) -> usize {
        chosen.iter().map(|at| self.all[*at].0.len()).sum()
    }

    /// The piece with the most of the question, and then those that add to it, while there is room.
    fn best(&self) -> BTreeSet<usize> {
        let (mut chosen, mut open) = (BTreeSet::new(), Words::MAX);
        loop {
            let worth = |at: &usize| self.question.weight_of(self.all[*at].1 & open);
            let next = (0..self.all.len())
                .rev()
                .max_by(|a, b| worth(a).total_cmp(&worth(b)));
            let is_wanted = |at: &usize| {
                chosen.is_empty()
                    || (worth(at) > 0.0 && self.bytes(&chosen) + self.all[*at].0.len() <= LONG)
            };
            let Some(next) = next.filter(is_wanted) else {
                return chosen;
            };
            chosen.insert(next);
            open &= !self.all[next].1;
        }
    }

    /// Adds what follows the chosen pieces, and then what comes before.
    fn widen(&self, chosen: &mut BTreeSet<usize>) {
        let matching = Vec::from_iter(chosen.iter().copied());
        let steps = [1, -1, 2, 3].into_iter();
        for (step, at) in steps.flat_map(|step| matching.iter().map(move |at| (step, *at))) {
            let Some(next) = at
                .checked_add_signed(step)
                .filter(|it| *it < self.all.len())
            else {
                continue;
            };
            let is_joined = step < 2 || chosen.contains(&(next - 1));
            if is_joined && self.bytes(chosen) + self.all[next].0.len() <= SHORT {
                chosen.insert(next);
            }
        }
    }

    /// The chosen pieces, with a mark wherever something is left out.
    fn joined(&self, text: &str, chosen: &BTreeSet<usize>) -> String {
        let chosen = Vec::from_iter(chosen.iter().copied());
        let mut parts = Vec::from_iter((chosen.first() != Some(&0)).then_some("…"));
        for run in chosen.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (run[0], run[run.len() - 1]);
            parts.push(text[self.all[first].0.start..self.all[last].0.end].trim_end());
            parts.extend((last + 1 < self.all.len()).then_some("…"));
        }
        parts.join(" ")
    }
}

/// The sentences of a text that have the words of a question.
pub fn matching(text: &str, question: &Question, vocabulary: &Vocabulary) -> String {
    let pieces = Pieces::of(text, question, vocabulary);
    pieces.joined(text, &pieces.best())
}

/// The text of a passage. A long one is cut around its match, and is then on one line.
pub fn of(passage: &Passage, question: &Question, vocabulary: &Vocabulary) -> String {
    let ticked = passage
        .is_done
        .map(|is_done| if is_done { "[x] " } else { "[ ] " });
    ticked.unwrap_or_default().to_owned() + &shortened(passage, question, vocabulary)
}

fn shortened(passage: &Passage, question: &Question, vocabulary: &Vocabulary) -> String {
    if passage.text.len()
        <= if passage.shape == Shape::Row {
            LONG_ROW
        } else {
            LONG
        }
    {
        return passage.text.clone();
    }
    // Much of a long line may be the addresses of its links.
    let is_linked = passage.shape != Shape::Listing && passage.text.contains("](");
    let plain = is_linked.then(|| markdown::plain_text(&passage.text));
    let text = plain.as_ref().unwrap_or(&passage.text);
    let pieces = Pieces::of(text, question, vocabulary);
    let mut chosen = pieces.best();
    pieces.widen(&mut chosen);
    text::one_line(&pieces.joined(text, &chosen))
}
