//! Views of the whole link graph: orphans, wanted pages and pictures.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use okf_stream::{Record, parallel};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::links::{LinkRecord, State, Target};
use crate::meta::Trust;
use crate::{Bundle, Bundles, PageRef, paths, text};

/// The page that a link keeps from being an orphan. Links from an index, a log or the page itself keep none.
pub fn vouched_for(from: &str, target: &Target) -> Option<usize> {
    target.position.filter(|_| !paths::is_reserved(from) && target.file != from)
}

/// For each file of the bundle, whether another concept links to it.
pub fn linked_to(bundle: &Bundle) -> Vec<bool> {
    let mut linked = vec![false; bundle.files.len()];
    for batch in bundle.concepts().chunks(4096) {
        let targets = |file: &str| {
            bundle.links(file, &bundle.read(file)).filter_map(|(_, it)| vouched_for(file, &it)).collect::<Vec<_>>()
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
        let (bundle, page, place) = (bundles.of(&at.root), at.read().noting_unreadable(&at), at.place());
        let mut missing = BTreeMap::new();
        for (link, target) in bundle.links(&at.file, &page).filter(|(_, target)| target.state == State::Missing) {
            let record =
                || Record::of(&LinkRecord::new(&bundle, &place, page.line_of(link.span.start), &link, &target));
            missing.entry((place.root.clone(), text::fold_case(paths::id(&target.file)))).or_insert_with(record);
        }
        missing
    };
    let mut wanted = BTreeMap::new();
    for (key, record) in batches.flat_map(|batch| parallel::map(batch, missing_from)).flatten() {
        wanted.entry(key).or_insert((record, 0)).1 += 1;
    }
    let mut wanted: Vec<(Record, usize)> = wanted.into_values().collect();
    wanted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    wanted.into_iter().map(|(record, count)| record.with(&Demand { count })).collect()
}

/// Draws `link` and `page` records for Graphviz, or else for Mermaid. Fill shows trust; a red border, staleness.
pub fn picture(
    records: &[Record],
    roots: &mut crate::Roots,
    now: Timestamp,
    for_graphviz: bool,
) -> anyhow::Result<String> {
    let (mut numbers, mut edges, mut drawing) = (FxHashMap::default(), BTreeSet::new(), String::new());
    for record in records {
        let root = roots.named(record.text("root").as_deref())?;
        let mut node = |id: String, exists: bool| {
            let next = numbers.len();
            *numbers.entry((root.shown.clone(), id.clone())).or_insert_with(|| {
                let at = root.page(format!("{id}.md"));
                let page = (exists && root.path(&at.file).is_file()).then(|| at.read());
                let fill = match page.as_ref().map(|page| page.trust()) {
                    Some(Trust::HumanReviewed) => "#b7e4c7",
                    Some(Trust::MachineConfirmed) => "#bde0fe",
                    Some(Trust::Unverified) => "#e9ecef",
                    None => "#ffffff",
                };
                let border = if !exists || page.is_some_and(|page| page.is_stale(now)) { "#d00000" } else { "#6c757d" };
                let label: String = id.chars().map(|c| spell(c, for_graphviz)).collect();
                drawing += &if for_graphviz {
                    format!("  n{next} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{border}\"];\n")
                } else {
                    format!("  n{next}[\"{label}\"]\n  style n{next} fill:{fill},stroke:{border}\n")
                };
                next
            })
        };
        let Some(from) = record.text("id").map(|id| node(id, true)) else { continue };
        let to = record.text("target").map(|id| (id, true)).or(record.text("wanted").map(|id| (id, false)));
        edges.extend(to.map(|(id, exists)| (from, node(id, exists))).filter(|(from, to)| from != to));
    }
    drawing.extend(edges.iter().map(|(from, to)| {
        if for_graphviz { format!("  n{from} -> n{to};\n") } else { format!("  n{from} --> n{to}\n") }
    }));
    Ok(if for_graphviz {
        format!("digraph wiki {{\n  rankdir=LR;\n  node [shape=box, style=filled];\n{drawing}}}\n")
    } else {
        format!("flowchart LR\n{drawing}")
    })
}

/// Both languages take numeric entities in labels, which keeps every name plain text.
fn spell(c: char, for_graphviz: bool) -> String {
    match c {
        _ if c.is_alphanumeric() || " /-_.".contains(c) => c.to_string(),
        '\\' if for_graphviz => "\\\\".into(),
        _ => format!("{}#{};", if for_graphviz { "&" } else { "" }, u32::from(c)),
    }
}
