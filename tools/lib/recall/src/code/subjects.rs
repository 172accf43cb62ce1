//! The code that a statement is about: what it cites, and what it names.

use super::Index;
use crate::page::Backing;

/// A file, and perhaps one of its passages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub file: usize,
    pub passage: Option<usize>,
}

impl Index {
    /// The subjects of a statement, each once.
    pub fn subjects(&self, backing: &Backing) -> Vec<Subject> {
        let file_of = |source: Option<usize>| source?.checked_sub(self.first);
        let by_name = |file: usize, name: &str| {
            let is_it = |(_, own): &(usize, &str)| {
                !own.is_empty()
                    && (okf_outline::is_called(own, name) || okf_outline::is_called(name, own))
            };
            self.named(file)
                .filter(is_it)
                .min_by_key(|it| it.1 != name)
                .map(|it| it.0)
        };
        let cited = backing.cited.iter().filter_map(|it| {
            let file = file_of(it.source)?;
            let by_lines = || self.around(file, it.lines?);
            let passage = it
                .symbol
                .as_ref()
                .and_then(|name| by_name(file, name))
                .or_else(by_lines);
            Some(Subject { file, passage })
        });
        let named = backing.named.iter().filter_map(|(source, name)| {
            let file = file_of(Some(*source))?;
            let passage = name.as_ref().and_then(|name| by_name(file, name));
            Some(Subject { file, passage })
        });
        let mut all = Vec::from_iter(cited.chain(named));
        all.sort_unstable();
        all.dedup();
        all
    }
}
