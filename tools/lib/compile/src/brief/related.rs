//! The pages that a text bears on.

use std::collections::BTreeMap;

use okf_bundle::PageRef;
use okf_ingest::catalogue::Entry;
use okf_text::{analyse, text};

use crate::wiki::Wiki;

/// So many pages are named in a brief, however large the wiki is.
const MOST: usize = 40;
/// So many of the commonest words of a text are searched for.
const QUERY_WORDS: usize = 40;

/// How often a name stands in a text as whole words. Both have had their case folded.
pub fn mentions(text: &str, name: &str) -> usize {
    if name.is_empty() {
        return 0;
    }
    let joins = |c: char| text::is_word_char(c) && !text::is_unspaced(c);
    let is_whole = |(at, _): &(usize, &str)| {
        let after = text[at + name.len()..].trim_start_matches('s');
        !text[..*at].ends_with(joins) && !after.starts_with(joins)
    };
    text.match_indices(name).filter(is_whole).count()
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

/// How well some pages answer a query, by their files. The best has 1.
fn search(wiki: &Wiki, query: &str, among: &[&Entry]) -> BTreeMap<String, f32> {
    let pages = among.iter().map(|entry| wiki.root().page(&entry.file));
    let scores = okf_rank::search::scores(query, pages.collect(), wiki.now);
    let all = scores.iter().map(|(_, score)| *score);
    let best = all.fold(f32::MIN_POSITIVE, f32::max);
    let share = |(at, score): (PageRef, f32)| (at.file, score / best);
    scores.into_iter().map(share).collect()
}

fn counts_of(folded: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for (_, word) in text::words(folded) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

/// The likeliest first: those that cite one of `resources`, those that the text names, and those that share its words.
pub fn pages<'a>(wiki: &'a Wiki, about: &str, resources: &[String]) -> Vec<&'a Entry> {
    let current: Vec<&Entry> = wiki.current_pages().collect();
    let query = commonest(&counts_of(&text::fold_case(about)));
    ordered(wiki, about, resources, &search(wiki, &query, &current))
}

/// The same, given how well the words of each page fit, from 0 to 1.
pub fn ordered<'a>(
    wiki: &'a Wiki,
    about: &str,
    resources: &[String],
    scores: &BTreeMap<String, f32>,
) -> Vec<&'a Entry> {
    let folded = text::fold_case(about);
    let counts = counts_of(&folded);
    // Most names have a first word that the text lacks, which is quick to tell.
    let may_stand = |name: &String| {
        let first = text::words(name).next();
        first.is_some_and(|(_, word)| counts.contains_key(word) || word.contains(text::is_unspaced))
    };
    let weight = |entry: &Entry| {
        let names = entry.aliases.iter().chain([&entry.title]);
        let names = names.map(|name| text::fold_case(name)).filter(may_stand);
        let times: usize = names.map(|name| mentions(&folded, &name)).sum();
        let cites = entry.cites.iter().any(|cited| resources.contains(cited));
        let score = scores.get(&entry.file).unwrap_or(&0.0);
        f32::from(cites) + (times as f32).ln_1p() / 2.0 + score
    };
    let mut weighed = Vec::from_iter(wiki.current_pages().map(|entry| (weight(entry), entry)));
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    weighed.truncate(MOST);
    weighed.into_iter().map(|(_, entry)| entry).collect()
}
