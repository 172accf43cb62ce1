//! The lines that define a symbol, by their hashes. While those stand, it is there, and no grammar need be asked.

use okf_text::hash::fixed_hash;
use rustc_hash::FxHashMap;

use crate::Source;

/// How often each line of a file stands in it, by its hash.
#[derive(Default)]
pub struct LineCounts(FxHashMap<u32, usize>);

impl LineCounts {
    pub fn of(source: &Source) -> LineCounts {
        let mut counts = LineCounts::default();
        for line in source.unmasked().lines() {
            *counts.0.entry(LineCounts::hash(line)).or_default() += 1;
        }
        counts
    }

    fn hash(line: &str) -> u32 {
        fixed_hash(line.trim_start_matches('\u{feff}').trim()) as u32
    }

    /// A line with the number of its twins, since `def run(self):` may stand in every class.
    pub fn witness(&self, line: &str) -> String {
        let hash = LineCounts::hash(line);
        format!("{hash:x}*{}", self.0.get(&hash).unwrap_or(&0))
    }

    pub fn has(&self, witness: &str) -> bool {
        let holds = |(hash, times): (&str, &str)| {
            let now = self.0.get(&u32::from_str_radix(hash, 16).ok()?)?;
            Some(*now >= times.parse().ok()?)
        };
        witness.split_once('*').and_then(holds).unwrap_or(false)
    }
}
