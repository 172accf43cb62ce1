//! Tables of names: exact ones, and ones that forgive a typo.

use okf_text::text;
use rustc_hash::FxHashMap;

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
                near.iter().map(move |(other, position)| {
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
