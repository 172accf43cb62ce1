//! What differs between two texts, cut down to what a reader needs to see.

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// The lines that are shown on each side of a change, where there is no room for all.
const CONTEXT: usize = 2;

/// For each word of the old text, and then of the new, whether the other lacks it.
fn changed(old: &[&str], new: &[&str]) -> [Vec<bool>; 2] {
    let mut marks = [vec![true; old.len()], vec![true; new.len()]];
    for op in capture_diff_slices(Algorithm::Myers, old, new) {
        if op.tag() == DiffTag::Equal {
            marks[0][op.old_range()].fill(false);
            marks[1][op.new_range()].fill(false);
        }
    }
    marks
}

/// For both texts, the places of the lines to show, each with whether it has changed. Of a text with more than `most`,
/// those are the lines around the changes.
pub fn lines(old: &[String], new: &[String], most: usize) -> [Vec<(usize, bool)>; 2] {
    let ops = capture_diff_slices(Algorithm::Myers, old, new);
    let changes = Vec::from_iter(ops.iter().filter(|op| op.tag() != DiffTag::Equal));
    let shown = |length: usize, range_of: fn(&DiffOp) -> std::ops::Range<usize>| {
        let ranges = Vec::from_iter(changes.iter().map(|op| range_of(op)));
        let is_near = |at: &usize| {
            ranges
                .iter()
                .any(|it| it.start <= at + CONTEXT && *at < it.end + CONTEXT)
        };
        let places = (0..length).filter(|at| length <= most || ranges.is_empty() || is_near(at));
        places
            .take(most)
            .map(|at| (at, ranges.iter().any(|it| it.contains(&at))))
            .collect()
    };
    [
        shown(old.len(), DiffOp::old_range),
        shown(new.len(), DiffOp::new_range),
    ]
}

/// Some sentences that have been taken out, put in or reworded.
#[derive(Serialize)]
pub struct Change {
    /// Runs of words, each with whether the other side lacks it.
    old: Vec<(bool, String)>,
    new: Vec<(bool, String)>,
    /// The sentences that stand there now.
    #[serde(skip)]
    pub sentences: Vec<String>,
}

fn runs(words: &[&str], marks: Vec<bool>) -> Vec<(bool, String)> {
    let marked = Vec::from_iter(marks.into_iter().zip(words));
    let runs = marked.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(|it| *it.1).collect()))
        .collect()
}

/// The places at which two lists of sentences differ.
pub fn sentences(old: &[String], new: &[String]) -> Vec<Change> {
    let ops = capture_diff_slices(Algorithm::Myers, old, new).into_iter();
    let change = |op: DiffOp| {
        let texts = [&old[op.old_range()], &new[op.new_range()]].map(|it| it.join("\n"));
        let words = texts.each_ref().map(|it| {
            let spaced = it.split_inclusive(char::is_whitespace);
            let apart =
                spaced.flat_map(|word| <[&str; 2]>::from(word.split_at(word.trim_end().len())));
            Vec::from_iter(apart.flat_map(okf_text::text::syllables_apart))
        });
        let [gone, come] = changed(&words[0], &words[1]);
        Change {
            old: runs(&words[0], gone),
            new: runs(&words[1], come),
            sentences: new[op.new_range()].to_vec(),
        }
    };
    ops.filter(|op| op.tag() != DiffTag::Equal)
        .map(change)
        .collect()
}
