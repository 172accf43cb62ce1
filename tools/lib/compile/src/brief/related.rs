//! The pages that a text bears on.

use std::collections::BTreeMap;

use anyhow::Result;
use okf_ingest::catalogue::Entry;
use okf_text::{analyse, text};

use crate::wiki::Wiki;

/// So many pages are named in a brief, however large the wiki is.
const MOST: usize = 40;
const QUERY_WORDS: usize = 40;

/// How often a name stands in a text as whole words. Both have had their case folded.
pub fn mentions(text: &str, name: &str) -> usize {
    let joins = |c: char| text::is_word_char(c) && !text::is_unspaced(c);
    let is_whole = |(at, _): &(usize, &str)| {
        !text[..*at].ends_with(joins)
            && !text[at + name.len()..]
                .trim_start_matches('s')
                .starts_with(joins)
    };
    if name.is_empty() {
        0
    } else {
        text.match_indices(name).filter(is_whole).count()
    }
}

/// The words that a text uses most, of those that tell what it is about.
fn commonest(counts: &BTreeMap<&str, usize>) -> String {
    let is_telling = |word: &&str| {
        !analyse::is_stop_word(word) && word.len() > 2 && word.contains(char::is_alphabetic)
    };
    let mut words: Vec<&str> = counts.keys().copied().filter(is_telling).collect();
    words.sort_by_key(|word| std::cmp::Reverse(counts[word]));
    words[..words.len().min(QUERY_WORDS)].join(" ")
}

/// The likeliest first: those that cite one of `resources`, those that the text names, and those that share its words.
pub fn pages<'a>(wiki: &'a Wiki, about: &str, resources: &[String]) -> Result<Vec<&'a Entry>> {
    let folded = text::fold_case(about);
    let mut counts = BTreeMap::<&str, usize>::new();
    for (_, word) in text::words(&folded) {
        *counts.entry(word).or_default() += 1;
    }
    let current: Vec<&Entry> = wiki.pages().filter(|entry| !entry.is_deprecated).collect();
    let given = current
        .iter()
        .map(|entry| wiki.root().page(&entry.file))
        .collect();
    let scores = okf_rank::search::scores(&commonest(&counts), given, wiki.now);
    let scores: BTreeMap<String, f32> = scores
        .into_iter()
        .map(|(at, score)| (at.file, score))
        .collect();
    let best = scores.values().copied().fold(f32::MIN_POSITIVE, f32::max);
    // Most names have a first word that the text lacks, which is quick to tell.
    let may_stand = |name: &String| {
        text::words(name)
            .next()
            .is_some_and(|(_, it)| counts.contains_key(it) || it.contains(text::is_unspaced))
    };
    let weight = |entry: &Entry| {
        let names = entry
            .aliases
            .iter()
            .chain([&entry.title])
            .map(|it| text::fold_case(it));
        let times: usize = names
            .filter(may_stand)
            .map(|it| mentions(&folded, &it))
            .sum();
        let cites = entry.cites.iter().any(|it| resources.contains(it));
        f32::from(cites)
            + (times as f32).ln_1p() / 2.0
            + scores.get(&entry.file).map_or(0.0, |score| score / best)
    };
    let mut weighed: Vec<(f32, &Entry)> = current
        .into_iter()
        .map(|entry| (weight(entry), entry))
        .collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(weighed
        .into_iter()
        .take(MOST)
        .map(|(_, entry)| entry)
        .collect())
}
