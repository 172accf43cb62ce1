//! Finding, in one pass, where a text names any of very many things.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{analyse, text};

/// The most words in a name that is looked for.
const LONGEST: usize = 16;

/// The words of a text with their hashes. Signs belong to their word, and in a script with no spaces each character is one.
fn hashed_words(prose: &str) -> impl Iterator<Item = (Range<usize>, u64)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + prose[from..].find(text::is_word_char)?;
        let rest = &prose[start..];
        let length = rest
            .find(|c| !text::is_word_char(c) || text::is_unspaced(c))
            .unwrap_or(rest.len());
        let length = length.max(rest.ceil_char_boundary(1));
        from = start + rest.len() - rest[length..].trim_start_matches(['+', '#']).len();
        Some((
            start..from,
            FxBuildHasher.hash_one(text::fold(&prose[start..from])),
        ))
    })
}

fn extended(key: u64, word: u64) -> u64 {
    FxBuildHasher.hash_one((key, word))
}

/// The keys under which a name is found: its own, and for `Mercury (planet)` that of `Mercury`.
pub fn keys(name: &str) -> impl Iterator<Item = u64> {
    let bare = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once(" ("))
        .map(|(bare, _)| bare);
    let is_telling = |name: &&str| {
        name.chars().nth(1).is_some()
            && text::words(name)
                .any(|(_, word)| !analyse::is_stop_word(word) && word.contains(char::is_alphabetic))
    };
    let names = [name].into_iter().chain(bare).filter(is_telling);
    names.map(|name| hashed_words(name).fold(0, |key, (_, word)| extended(key, word)))
}

/// Things, by the keys of their names.
#[derive(Default)]
pub struct Names(FxHashMap<u64, Vec<usize>>);

impl FromIterator<(u64, usize)> for Names {
    fn from_iter<I: IntoIterator<Item = (u64, usize)>>(named: I) -> Names {
        let mut names = Names::default();
        for (key, thing) in named {
            let things = names.0.entry(key).or_default();
            if things.last() != Some(&thing) {
                things.push(thing);
            }
        }
        names
    }
}

impl Names {
    /// Each name in the text, with the things that have it. Of names that overlap, the first and longest counts.
    pub fn find(&self, prose: &str) -> Vec<(Range<usize>, &[usize])> {
        let words: Vec<_> = hashed_words(prose).collect();
        let (mut found, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let (mut key, mut longest) = (0, None);
            for (last, (_, word)) in words.iter().enumerate().skip(at).take(LONGEST) {
                key = extended(key, *word);
                longest = self.0.get(&key).map(|things| (last, things)).or(longest);
            }
            found.extend(
                longest.map(|(last, things)| {
                    (words[at].0.start..words[last].0.end, things.as_slice())
                }),
            );
            at = longest.map_or(at, |(last, _)| last) + 1;
        }
        found
    }
}
