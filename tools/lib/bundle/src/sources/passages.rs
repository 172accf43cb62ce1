//! The passages of a source, by which the wiki remembers what has been read. Each is known by its words, so an edit
//! makes only its own passage unread. "Status: banned" means little alone, so it is also known by its place.

use okf_text::hash::fixed_hash;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::resource::overlap;
use crate::{Ledger, Lines, ledger};

/// A run of lines with no blank one is cut once it is this long, where a line's hash says so.
const LONG_RUN: usize = 6;
/// A passage ends with the line that takes it past this size.
const LONGEST_BYTES: usize = 4000;
/// A passage of up to this size takes its subject from what it stands under.
const SHORT: usize = 120;
/// A line of its own of up to this size, that is no sentence, heads what follows it.
const LONGEST_LABEL: usize = 60;
/// The level of such a line, which is below that of any heading. With no colon and no emphasis it is lower still.
const LABEL: usize = 7;

/// A question heads its answers, below all else.
const QUESTION: usize = 9;

#[derive(Clone, Serialize, Deserialize)]
pub struct Passage {
    pub lines: Lines,
    pub key: String,
    pub bytes: usize,
    /// The key of its words in their place, if it is short or repeated.
    pub place: Option<String>,
    is_repeated: bool,
    /// The nearest heading above it: its passage and its line.
    heading: Option<(usize, usize)>,
}

/// The passages of a text.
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
            passages.push(Passage {
                lines: (start + 1, at + 1),
                key: ledger::key(&lines[start..=at].join("\n")),
                bytes: std::mem::take(&mut bytes),
                place: None,
                is_repeated: false,
                heading: None,
            });
            start = at + 1;
        }
    }
    let headed = under_headings(&mut passages, &lines);
    give_places(&mut passages, &headed);
    passages
}

/// The level of a line that heads what follows it.
fn level_of(line: &str, is_alone: bool) -> Option<usize> {
    let title = line.trim_start_matches('#');
    if title.len() < line.len() && title.starts_with(' ') {
        return Some(line.len() - title.len());
    }
    if line.ends_with(['?', '？']) {
        return Some(QUESTION);
    }
    let is_sentence = line.ends_with(['.', '!', '?', '。']) || line.contains(": ");
    let is_item = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with(['-', '+', '.', ')', '|'])
        || line.trim_start().starts_with("* ");
    let is_marked = line.ends_with([':', '：', '*', '_']);
    (line.len() <= LONGEST_LABEL && !is_sentence && !is_item && (is_alone || is_marked))
        .then_some(LABEL + usize::from(!is_marked))
}

/// Gives each passage its heading, and a hash of its words with all the headings above them.
fn under_headings(passages: &mut [Passage], lines: &[&str]) -> Vec<u64> {
    // Each open heading: its level, its passage with its line, and a hash of it with those around it.
    let mut open: Vec<(usize, (usize, usize), u64)> = Vec::new();
    let mut hashes = Vec::new();
    for (at, passage) in passages.iter_mut().enumerate() {
        let own = &lines[passage.lines.0 - 1..passage.lines.1];
        let level = |line: &str| level_of(line, own.len() == 1);
        let within = |open: &[(usize, (usize, usize), u64)], words: &str| {
            fixed_hash(words) ^ open.last().map_or(0, |it| it.2.rotate_left(1))
        };
        open.retain(|it| level(own[0]).is_none_or(|level| it.0 < level));
        passage.heading = open.last().map(|it| it.1);
        hashes.push(within(&open, &passage.key));
        for (number, line) in (passage.lines.0..).zip(own) {
            let Some(level) = level(line) else { continue };
            open.retain(|it| it.0 < level);
            // A new title gives nothing a new subject.
            if at > 0 || level > 1 {
                open.push((level, (at, number), within(&open, line)));
            }
        }
    }
    hashes
}

/// Passages that are alike under one heading are told apart by how far they stand below the last that is not.
fn give_places(passages: &mut [Passage], headed: &[u64]) {
    let (mut by_words, mut by_heading) = (FxHashMap::default(), FxHashMap::default());
    for (passage, hash) in passages.iter().zip(headed) {
        *by_words.entry(passage.key.clone()).or_insert(0) += 1;
        *by_heading.entry(*hash).or_insert(0) += 1;
    }
    let (mut anchor, mut distance) = (0, 0);
    for (at, (passage, hash)) in passages.iter_mut().zip(headed).enumerate() {
        (anchor, distance) = match by_heading[hash] {
            1 => (*hash, 0),
            _ => (anchor, distance + 1),
        };
        passage.is_repeated = by_words[&passage.key] > 1;
        // The first always has one, so that a ledger with none is known to have kept none.
        let needs_one = passage.is_repeated || passage.bytes <= SHORT || at == 0;
        passage.place = needs_one.then(|| ledger::key(&format!("{hash} {anchor} {distance}")));
    }
}

/// For each passage, whether the ledger of its source lacks it, or has it only in another place.
pub fn unread(all: &[Passage], ledger: &Ledger) -> Vec<bool> {
    let is_read = |passage: &Passage| ledger.read.contains(&passage.key);
    // With no places on record, a passage that has gone may have become any of those that are repeated.
    let has_lost_one = ledger.placed.is_empty() && {
        let present = FxHashSet::from_iter(all.iter().map(|it| &it.key));
        ledger.read.iter().any(|key| !present.contains(key))
    };
    let (mut unread, mut is_renamed) = (Vec::<bool>::new(), Vec::<bool>::new());
    for (at, passage) in all.iter().enumerate() {
        let renamed = passage
            .heading
            .is_some_and(|(it, _)| !is_read(&all[it]) || is_renamed[it]);
        let is_elsewhere = match &passage.place {
            _ if ledger.placed.is_empty() => {
                passage.is_repeated && (has_lost_one || unread.last() == Some(&true))
            }
            Some(place) if !ledger.placed.contains(place) => {
                passage.is_repeated || (!renamed && at > 0 && passage.bytes <= SHORT)
            }
            _ => false,
        };
        is_renamed.push(renamed);
        unread.push(!is_read(passage) || is_elsewhere);
    }
    unread
}

impl Passage {
    /// The line that a short one takes its subject from.
    pub fn lead(&self) -> Option<usize> {
        self.heading
            .filter(|_| self.bytes <= SHORT)
            .map(|(_, line)| line)
    }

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
