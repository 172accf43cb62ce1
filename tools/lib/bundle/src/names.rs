//! Tables of names: exact ones, and ones that forgive a typo.

use std::hash::BuildHasher;

use okf_text::text;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Positions of files, by the key of a name.
pub(crate) struct NameIndex(FxHashMap<String, Vec<usize>>);

impl NameIndex {
    pub(crate) fn new(names: impl Iterator<Item = (String, usize)>) -> NameIndex {
        let mut index = FxHashMap::<String, Vec<usize>>::default();
        for (key, position) in names {
            let positions = index.entry(key).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
        NameIndex(index)
    }

    pub(crate) fn get(&self, name: &str) -> &[usize] {
        self.0.get(&text::name_key(name)).map_or(&[], Vec::as_slice)
    }
}

/// Positions of files, by the hashes of their titles and aliases. There are many of these and few are looked up, and
/// every thread waits for the table, so no key is copied into it.
pub(crate) struct Titles(Vec<(u64, usize)>);

impl Titles {
    /// From the keys of each file.
    pub(crate) fn new(keys: &[Vec<String>]) -> Titles {
        let mut hashed: Vec<_> = (keys.iter().enumerate())
            .flat_map(|(at, keys)| keys.iter().map(move |key| (hash(key), at)))
            .collect();
        hashed.sort_unstable();
        hashed.dedup();
        Titles(hashed)
    }

    /// The files that have `key` among the `keys` that the table was made from.
    pub(crate) fn find(&self, keys: &[Vec<String>], key: &str) -> Vec<usize> {
        let sought = hash(key);
        self.0[self.0.partition_point(|it| it.0 < sought)..]
            .iter()
            .take_while(|it| it.0 == sought)
            .map(|it| it.1)
            .filter(|&at| keys[at].iter().any(|it| it == key))
            .collect()
    }
}

fn hash(key: &str) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// All names, sorted from the front and from the back. A name with one typo is a neighbour in one of the two orders.
pub(crate) struct Suggestions([Vec<(String, usize)>; 2]);

impl Suggestions {
    pub(crate) fn new(names: &NameIndex) -> Suggestions {
        Suggestions([false, true].map(|backwards| {
            let mut sorted: Vec<_> = names
                .0
                .iter()
                .map(|(key, positions)| (oriented(key, backwards), positions[0]))
                .collect();
            sorted.sort_unstable();
            sorted
        }))
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<usize> {
        const NEIGHBOURS: usize = 3;
        const LEAST_LIKENESS: f64 = 0.7;
        let key = text::name_key(name);
        let candidates = self
            .0
            .iter()
            .zip([false, true])
            .flat_map(|(sorted, backwards)| {
                let key = oriented(&key[..key.floor_char_boundary(200)], backwards);
                let at = sorted.partition_point(|(other, _)| *other < key);
                let near =
                    &sorted[at.saturating_sub(NEIGHBOURS)..sorted.len().min(at + NEIGHBOURS)];
                let length = key.chars().count();
                // Names of very different lengths cannot be alike, and comparing them is the dear part.
                let may_be_alike = move |(other, _): &&(String, usize)| {
                    let other = other.chars().count();
                    (length.min(other) + 1) as f64 >= length.max(other) as f64 * LEAST_LIKENESS
                };
                near.iter()
                    .filter(may_be_alike)
                    .map(move |(other, position)| {
                        (strsim::normalized_levenshtein(&key, other), *position)
                    })
            });
        candidates
            .filter(|it| it.0 >= LEAST_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
            .map(|it| it.1)
    }
}

fn oriented(key: &str, backwards: bool) -> String {
    if backwards {
        key.chars().rev().collect()
    } else {
        key.to_owned()
    }
}
