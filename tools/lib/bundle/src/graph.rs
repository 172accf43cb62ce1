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
        let targets = |file: &str| {
            bundle
                .links(file, &bundle.read(file))
                .filter_map(|(_, it)| vouched_for(file, &it))
                .collect::<Vec<_>>()
        };
        parallel::map_apart(batch, |file| targets(file))
            .into_iter()
            .flatten()
            .for_each(|position| linked[position] = true);
    }
    linked
}

/// One `link` record for each missing target, with the `count` of pages that want it, most wanted first.
pub fn wanted(batches: impl Iterator<Item = Vec<PageRef>>) -> Vec<Record> {
    #[derive(Serialize)]
    struct Demand {
        count: usize,
    }
    let bundles = Bundles::default();
    let missing_from = |at: PageRef| {
        let (bundle, page, place) = (
            bundles.of(&at.root),
            at.read().noting_unreadable(&at),
            at.place(),
        );
        let mut missing = BTreeMap::new();
        for (link, target) in bundle
            .links(&at.file, &page)
            .filter(|(_, target)| target.state == State::Missing)
        {
            let record = || {
                Record::of(&LinkRecord::new(
                    &bundle,
                    &place,
                    page.line_of(link.span.start),
                    &link,
                    &target,
                ))
            };
            missing
                .entry((place.root.clone(), text::fold_case(paths::id(&target.file))))
                .or_insert_with(record);
        }
        missing
    };
    let mut wanted = BTreeMap::new();
    for (key, record) in batches
        .flat_map(|batch| parallel::map(batch, missing_from))
        .flatten()
    {
        wanted.entry(key).or_insert((record, 0)).1 += 1;
    }
    let mut wanted: Vec<(Record, usize)> = wanted.into_values().collect();
    wanted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    wanted
        .into_iter()
        .map(|(record, count)| record.with(&Demand { count }))
        .collect()
}
