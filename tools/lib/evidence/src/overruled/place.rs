//! Where the lines of a correction are in a text, also once they have been edited. Git is not asked, so every clone
//! finds the same.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use okf_bundle::resource::overlap;
use okf_bundle::sources::corrections::{Correction, Landmarks};
use okf_bundle::{Citation, Lines, ledger};
use okf_text::analyse;

use crate::Source;
use crate::checker::follow_within;
use crate::version::Block;

/// A line that stands more often than this under one heading is not told apart by headings.
const MOST_TWINS: usize = 100;
/// The words of a longer passage are not kept, and it is found by its surroundings alone.
const MOST_WORDS: usize = 200;
/// Enough of a hash to tell the words of one passage from others.
const WORD_DIGITS: usize = 6;
/// An edit may make a passage longer by so many lines. More than that is new text beside it.
const GROWTH: usize = 1;

type Words = BTreeSet<String>;

/// The lines, and whether they have changed. None if they are gone.
pub fn of(correction: &Correction, source: &Source) -> Option<(Lines, bool)> {
    let (pinned, marks) = (&correction.tie.overrules, &correction.tie.landmarks);
    let is_under = |start| {
        marks
            .under
            .as_ref()
            .is_none_or(|it| *it == heading_above(source, start))
    };
    let block = Block::of(&pinned.version)?;
    let length = block.len();
    let around = match follow_within(source, pinned, is_under) {
        Some((lines, false)) => return Some((lines, false)),
        found => found.map(|(lines, _)| lines),
    };
    let (old, said) = (
        Words::from_iter(marks.words.split_whitespace().map(str::to_owned)),
        words_of(&correction.statement),
    );
    let wrong = &old - &said;
    let mut runs = runs_with(source, length, &old);
    // With one neighbour alone, or among new text, another passage may have slid into its place.
    runs.retain(|(_, shared)| shared.len() > marks.rival);
    runs.sort_by_key(|((from, to), shared)| (Reverse(shared.len()), to - from));
    let is_within = |lines: &Lines| around.is_some_and(|it| overlap(it, *lines));
    // Away from its place, it must have most of its words, and the wrong ones still.
    let is_it = |(lines, shared): &&(Lines, Words)| {
        shared.len() > old.len() / 2 && !shared.is_disjoint(&wrong) && is_under(lines.0 - 1)
    };
    let by_words = || runs.iter().find(is_it).map(|(lines, _)| *lines);
    let is_between = block.between_contexts(source).is_some();
    let in_place = || around.filter(|(from, to)| is_between && to - from < length + GROWTH);
    let likeliest = || runs.iter().map(|(lines, _)| *lines).find(is_within);
    let reworded_in_place = || by_words().filter(is_within).and(in_place());
    Some((
        reworded_in_place()
            .or_else(by_words)
            .or_else(in_place)
            .or_else(likeliest)?,
        true,
    ))
}

/// Where another text has some pinned lines, with the same lines on both sides. Less may be there by chance.
pub fn in_other(source: &Source, pinned: &Citation) -> Option<Lines> {
    let block = Block::of(&pinned.version)?;
    let copy = block
        .copies(source)
        .into_iter()
        .find(|it| it.context == 2)?;
    Some((copy.start + 1, copy.start + block.len()))
}

/// What will tell some lines, which have just been pinned, once the text has changed.
pub fn landmarks(source: &Source, pinned: &Citation) -> Landmarks {
    let (Some((from, to)), Some(block)) = (pinned.resource.lines, Block::of(&pinned.version))
    else {
        return Landmarks::default();
    };
    let (heading, twins) = (heading_above(source, from - 1), block.copies(source));
    let has_twin = twins
        .iter()
        .take(MOST_TWINS)
        .any(|it| heading_above(source, it.start) != heading);
    let words = Some(words_of(&source.text(Some((from, to))).unwrap_or_default()))
        .filter(|it| it.len() <= MOST_WORDS)
        .unwrap_or_default();
    let others = runs_with(source, block.len(), &words)
        .into_iter()
        .filter(|((first, last), _)| *last < from || to < *first);
    Landmarks {
        under: has_twin.then_some(heading),
        rival: others.map(|(_, shared)| shared.len()).max().unwrap_or(0),
        words: Vec::from_iter(words).join(" "),
    }
}

fn words_of(text: &str) -> Words {
    // The number of an item is no word of it.
    let bare = text
        .lines()
        .map(|line| &line[super::opening_of(line).len()..]);
    let terms = bare
        .flat_map(analyse::terms)
        .filter(|it| !analyse::is_stop_word(it));
    terms
        .map(|it| ledger::key(&it)[..WORD_DIGITS].to_owned())
        .collect()
}

/// Each run of up to so many lines that starts and ends with some of these words, and those that it has. One that has been
/// wrapped anew goes on for as long as its lines are mostly those words, and bring more of them.
fn runs_with(source: &Source, length: usize, words: &Words) -> Vec<(Lines, Words)> {
    let text = source
        .text(None)
        .filter(|_| !words.is_empty())
        .unwrap_or_default();
    let of_line = |(number, line): (usize, &str)| {
        let own = words_of(line);
        let shared = &own & words;
        (!shared.is_empty()).then(|| (number, shared.len() * 2 > own.len(), shared))
    };
    let lines = Vec::from_iter((1..).zip(text.lines()).filter_map(of_line));
    let run = |(at, (first, is_wrapped, _)): (usize, &(usize, bool, Words))| {
        let (mut last, mut all) = (*first, Words::new());
        for (line, is_mostly, shared) in &lines[at..] {
            let goes_on = *is_wrapped && *is_mostly && *line == last + 1 && !shared.is_subset(&all);
            if *line >= first + length && !goes_on {
                break;
            }
            last = *line;
            all.extend(shared.iter().cloned());
        }
        ((*first, last), all)
    };
    lines.iter().enumerate().map(run).collect()
}

/// A hash of the last heading or label among the first so many lines of a text. In a chat that names the speaker.
fn heading_above(source: &Source, lines: usize) -> String {
    let above = source.text(Some((1, lines))).unwrap_or_default();
    let heading = above
        .lines()
        .rfind(|it| super::opening_of(it).starts_with('#') || it.trim_end().ends_with(':'));
    ledger::key(heading.unwrap_or_default())
}
