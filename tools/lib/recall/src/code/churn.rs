//! How much each file has been worked on of late. Of files that fit a question alike, that one is the likelier meant.

use std::path::PathBuf;

use okf_bundle::git::Git;
use rustc_hash::FxHashMap;

use crate::sources::Source;

/// So many of the last commits count. One with more files than this is a sweep, and tells nothing of any.
const COMMITS: usize = 100;
const MOST_FILES: usize = 20;
/// A file has half the most with so many commits.
const HALF: f32 = 3.0;

/// From 0 to 1, for each of some sources. With no git, all have none.
pub fn of(sources: &[Source]) -> Vec<f32> {
    let mut times = FxHashMap::<PathBuf, f32>::default();
    let mut tops = Vec::from_iter(sources.iter().filter_map(|it| it.root.work_tree.as_deref()));
    tops.dedup();
    for top in tops {
        let commits = Git::at(top).files_of_last(COMMITS).unwrap_or_default();
        for file in commits.iter().filter(|it| it.len() <= MOST_FILES).flatten() {
            *times.entry(top.join(file)).or_default() += 1.0;
        }
    }
    let share = |source: &Source| {
        let own = (!times.is_empty()).then(|| times.get(&source.found.path(&source.root)));
        own.flatten().map_or(0.0, |times| times / (times + HALF))
    };
    sources.iter().map(share).collect()
}
