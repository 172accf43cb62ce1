//! What a reader sees of a page, which is all that is searched of it.

use okf_rank::search::weights::{BODY, HEADING, OTHER_FIELD, Weights};
use okf_text::sieve;

use crate::html;

/// A result loads one piece of about this size, however long its page is.
const PIECE_BYTES: usize = 6000;
/// For a line whose words are counted as a field of the frontmatter.
const COUNTED_ELSEWHERE: Weights = [0, 0];
const HEADING_IN_BODY: Weights = [BODY[0], HEADING[1]];

/// A paragraph, an item, a heading, a row or a line of code.
pub struct Line {
    pub text: String,
    pub weights: Weights,
}

impl Line {
    pub fn is_of_body(&self) -> bool {
        self.weights[0] > 0
    }
}

pub struct Visible {
    /// At least one. The first line of the first is the title.
    pub pieces: Vec<Vec<Line>>,
    /// The words in its body.
    pub length: u32,
    /// The size of the last piece.
    bytes: usize,
}

impl Visible {
    /// `is_heading` says whether the page has its title as a heading too.
    pub fn new(title: &str, is_heading: bool, description: Option<&str>) -> Visible {
        let mut visible = Visible {
            pieces: vec![Vec::new()],
            length: 0,
            bytes: 0,
        };
        visible.add(
            title,
            if is_heading {
                HEADING_IN_BODY
            } else {
                COUNTED_ELSEWHERE
            },
        );
        visible.add(
            &description.unwrap_or_default().replace('`', ""),
            COUNTED_ELSEWHERE,
        );
        visible
    }

    pub fn add_body(&mut self, lines: &[html::Line]) {
        for line in lines {
            self.length += sieve::count_words(&line.text);
            self.add(
                &line.text,
                if line.is_heading {
                    HEADING_IN_BODY
                } else {
                    BODY
                },
            );
        }
    }

    pub fn add_field(&mut self, value: &str) {
        self.add(value, OTHER_FIELD);
    }

    fn add(&mut self, mut rest: &str, weights: Weights) {
        while !rest.is_empty() {
            let text;
            (text, rest) = rest.split_at(first_cut(rest));
            if self.bytes > 0 && self.bytes + text.len() > PIECE_BYTES {
                self.pieces.push(Vec::new());
                self.bytes = 0;
            }
            self.bytes += text.len() + 1;
            let last = self.pieces.len() - 1;
            self.pieces[last].push(Line {
                text: text.to_owned(),
                weights,
            });
        }
    }
}

/// Where a line that is longer than a piece is cut: after a sentence, or else after a word.
fn first_cut(line: &str) -> usize {
    if line.len() <= PIECE_BYTES {
        return line.len();
    }
    let start = &line[..line.floor_char_boundary(PIECE_BYTES)];
    let after = |sign: &&str| Some(start.rfind(*sign)? + sign.len());
    [". ", "。", " "]
        .iter()
        .find_map(after)
        .unwrap_or(start.len())
}
