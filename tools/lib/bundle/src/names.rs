//! The index of names, and the one that forgives a typo.

use std::hash::BuildHasher;

use okf_text::text;
use rustc_hash::FxBuildHasher;

/// Things by their names, such as files by their file names or pages by their titles and aliases. A thing is known by
/// its position.
pub struct Names {
    /// The `name_key` of each name of each thing.
    keys: Vec<Vec<String>>,
    /// Sorted. There are many names and few are looked up, and every thread waits for this, so no key is copied into it.
    by_hash: Vec<(u64, usize)>,
}

impl Names {
    /// From the `name_key`s of each thing.
    pub fn new(keys: Vec<Vec<String>>) -> Names {
        let mut by_hash: Vec<_> = (keys.iter().enumerate())
            .flat_map(|(at, keys)| {
                keys.iter()
                    .map(move |key| (FxBuildHasher.hash_one(key), at))
            })
            .collect();
        by_hash.sort_unstable();
        by_hash.dedup();
        Names { keys, by_hash }
    }

    /// All that have a name, in order.
    pub fn all(&self, name: &str) -> Vec<usize> {
        let key = text::name_key(name);
        let sought = FxBuildHasher.hash_one(&key);
        self.by_hash[self.by_hash.partition_point(|(hash, _)| *hash < sought)..]
            .iter()
            .take_while(|(hash, _)| *hash == sought)
            .map(|(_, at)| *at)
            .filter(|at| self.keys[*at].contains(&key))
            .collect()
    }

    /// The thing that a name means. One that two things have means neither.
    pub fn only(&self, name: &str) -> Option<usize> {
        <[usize; 1]>::try_from(self.all(name))
            .ok()
            .map(|[only]| only)
    }

    /// Whether a name is the first that a thing has, as a title is.
    pub(crate) fn is_first(&self, thing: usize, name: &str) -> bool {
        self.keys[thing].first() == Some(&text::name_key(name))
    }
}

/// All names, sorted from the front and from the back. A name with one typo is a neighbour in one of the two orders.
pub(crate) struct Suggestions([Vec<(String, usize)>; 2]);

impl Suggestions {
    pub(crate) fn new(names: &Names) -> Suggestions {
        Suggestions([false, true].map(|backwards| {
            let mut sorted: Vec<_> = (names.keys.iter().enumerate())
                .flat_map(|(at, keys)| keys.iter().map(move |key| (oriented(key, backwards), at)))
                .collect();
            sorted.sort_unstable();
            sorted.dedup_by(|next, kept| next.0 == kept.0);
            sorted
        }))
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<usize> {
        const NEIGHBOURS: usize = 3;
        const LEAST_LIKENESS: f64 = 0.7;
        let key = text::name_key(name);
        let key = &key[..key.floor_char_boundary(200)];
        let length = key.chars().count();
        // Names of very different lengths cannot be alike, and comparing them is the dear part.
        let may_be_alike = |(other, _): &&(String, usize)| {
            let other = other.chars().count();
            (length.min(other) + 1) as f64 >= length.max(other) as f64 * LEAST_LIKENESS
        };
        let orders = self.0.iter().zip([false, true]);
        let candidates = orders.flat_map(|(sorted, backwards)| {
            let key = oriented(key, backwards);
            let at = sorted.partition_point(|(other, _)| *other < key);
            let near = &sorted[at.saturating_sub(NEIGHBOURS)..sorted.len().min(at + NEIGHBOURS)];
            let alike = near.iter().filter(may_be_alike);
            alike.map(move |(other, thing)| (strsim::normalized_levenshtein(&key, other), *thing))
        });
        candidates
            .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
            .map(|(_, thing)| thing)
    }
}

fn oriented(key: &str, backwards: bool) -> String {
    if backwards {
        key.chars().rev().collect()
    } else {
        key.to_owned()
    }
}
