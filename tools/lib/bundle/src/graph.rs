//! Views of the whole link graph: orphans and wanted pages.

use std::collections::BTreeMap;

use okf_stream::{Record, parallel};
use okf_text::{paths, text};
use serde::Serialize;

use crate::links::{LinkRecord, State, Target};
use crate::{Bundle, Bundles, PageRef};

/// The page that a link keeps from being an orphan. Links from an index, a log or the page itself keep none.
pub fn vouched_for(from: &str, target: &Target) -> Option<usize> {
    target
        .position
        .filter(|_| !paths::is_reserved(from) && target.file != from)
}

/// For each file of the bundle, whether another concept links to it.
pub fn linked_to(bundle: &Bundle) -> Vec<bool> {
    let mut linked = vec![false; bundle.files.len()];
    for batch in bundle.concepts().chunks(4096) {
        let targets = parallel::map_apart(batch, |file| {
            let page = bundle.read(file);
            let links = bundle.links(file, &page);
            Vec::from_iter(links.filter_map(|(_, target)| vouched_for(file, &target)))
        });
        for position in targets.into_iter().flatten() {
            linked[position] = true;
        }
    }
    linked
}

/// The record of the first link from a page to each missing target, by the root and the folded id of that.
fn missing_from(bundle: &Bundle, at: &PageRef) -> BTreeMap<(String, String), Record> {
    let page = at.read().noting_unreadable(at);
    let place = at.place();
    let mut missing = BTreeMap::new();
    for (link, target) in bundle.links(&at.file, &page) {
        if target.state == State::Missing {
            let key = (place.root.clone(), text::fold_case(paths::id(&target.file)));
            missing.entry(key).or_insert_with(|| {
                let line = page.line_of(link.span.start);
                Record::of(&LinkRecord::new(bundle, &place, line, &link, &target))
            });
        }
    }
    missing
}

/// One `link` record for each missing target, with the `count` of pages that want it, most wanted first.
pub fn wanted(batches: impl Iterator<Item = Vec<PageRef>>) -> Vec<Record> {
    #[derive(Serialize)]
    struct Demand {
        count: usize,
    }
    let bundles = Bundles::default();
    let mut wanted = BTreeMap::new();
    for batch in batches {
        let missing = parallel::map(batch, |at| missing_from(&bundles.of(&at.root), &at));
        for (key, record) in missing.into_iter().flatten() {
            wanted.entry(key).or_insert((record, 0)).1 += 1;
        }
    }
    let mut wanted: Vec<(Record, usize)> = wanted.into_values().collect();
    wanted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let with_count = |(record, count): (Record, usize)| record.with(&Demand { count });
    wanted.into_iter().map(with_count).collect()
}
