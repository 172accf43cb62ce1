//! The passages of a source, by which the wiki remembers what has been read. Each is known by its words, so an edit
//! makes only its own passage unread.

use okf_bundle::resource::overlap;
use okf_bundle::{Lines, ledger};
use okf_text::hash::fixed_hash;

/// A run of lines with no blank one is cut once it is this long, where a line's hash says so.
const LONG_RUN: usize = 6;
/// A passage ends with the line that takes it past this size.
const LONGEST_BYTES: usize = 4000;

#[derive(Clone)]
pub struct Passage {
    pub lines: Lines,
    pub key: String,
    pub bytes: usize,
}

pub fn of(text: &str) -> Vec<Passage> {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let mut passages = Vec::new();
    let mut start = 0;
    let mut bytes = 0;
    for (at, line) in lines.iter().enumerate() {
        if line.is_empty() {
            start = at + 1;
            continue;
        }
        bytes += line.len() + 1;
        let ends_run = lines.get(at + 1).is_none_or(|next| next.is_empty());
        let is_cut = || at - start >= LONG_RUN && fixed_hash(line).is_multiple_of(8);
        if ends_run || bytes > LONGEST_BYTES || is_cut() {
            let key = ledger::key(&lines[start..=at].join("\n"));
            passages.push(Passage {
                lines: (start + 1, at + 1),
                key,
                bytes: std::mem::take(&mut bytes),
            });
            start = at + 1;
        }
    }
    passages
}

impl Passage {
    /// Whether it has a line in common with any of these ranges.
    pub fn is_within(&self, ranges: &[Lines]) -> bool {
        ranges.iter().any(|it| overlap(*it, self.lines))
    }
}

/// The lines of some passages, where those that only a blank line parts are joined.
pub fn ranges<'a>(passages: impl IntoIterator<Item = &'a Passage>) -> Vec<Lines> {
    let mut ranges: Vec<Lines> = Vec::new();
    for Passage { lines, .. } in passages {
        match ranges.last_mut() {
            Some(last) if lines.0 <= last.1 + 2 => last.1 = lines.1,
            _ => ranges.push(*lines),
        }
    }
    ranges
}
