//! `okf-group`: folders for a flat wiki, as the communities of its graph of links and tags (the Louvain method).

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Bundles, PageRef, Place, graph};
use okf_stream::parallel;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// For pages that belong with no others.
const LEFTOVERS: &str = "misc";

/// A `page` record with its proposed folder.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "page")]
pub struct Grouped {
    #[serde(flatten)]
    place: Place,
    group: String,
}

/// Weighted edges, each stored once. Whole numbers keep the result the same on every machine.
type Edges = BTreeMap<(usize, usize), i64>;

/// A group for each page, in order.
pub fn groups(pages: &[PageRef]) -> Vec<Grouped> {
    let bundles = Bundles::default();
    // Numbered by path, so that the order of the input does not matter.
    let mut sorted: Vec<&PageRef> = pages.iter().collect();
    sorted.sort_by_key(|at| (&at.root.shown, &at.file));
    let number: FxHashMap<(&str, &str), usize> = sorted
        .iter()
        .enumerate()
        .map(|(number, at)| ((at.root.shown.as_str(), at.file.as_str()), number))
        .collect();
    let read = parallel::map(sorted.clone(), |at| {
        let (bundle, page) = (bundles.of(&at.root), at.read());
        let targets = bundle
            .links(&at.file, &page)
            .filter(|(_, target)| graph::vouched_for(&at.file, target).is_some());
        let linked: BTreeSet<usize> = targets
            .filter_map(|(_, target)| {
                number
                    .get(&(at.root.shown.as_str(), target.file.as_str()))
                    .copied()
            })
            .collect();
        (
            linked,
            page.tags()
                .iter()
                .map(|tag| text::slug(tag))
                .collect::<BTreeSet<_>>(),
        )
    });
    let (mut edges, mut tag_nodes, mut inbound) =
        (Edges::new(), BTreeMap::new(), vec![0usize; pages.len()]);
    for (from, (linked, tags)) in read.iter().enumerate() {
        for &to in linked {
            *edges.entry((from.min(to), from.max(to))).or_default() += 1;
            inbound[to] += 1;
        }
        for tag in tags {
            let next = pages.len() + tag_nodes.len();
            edges.insert((from, *tag_nodes.entry(tag).or_insert(next)), 2);
        }
    }
    let community = communities(pages.len() + tag_nodes.len(), edges);
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    (0..pages.len()).for_each(|page| members.entry(community[page]).or_default().push(page));
    let mut members: Vec<Vec<usize>> = members
        .into_values()
        .filter(|pages| pages.len() > 1)
        .collect();
    members.sort_by_key(|pages| std::cmp::Reverse(pages.len()));

    let mut tag_uses = FxHashMap::<&String, usize>::default();
    read.iter()
        .flat_map(|(_, tags)| tags)
        .for_each(|tag| *tag_uses.entry(tag).or_default() += 1);
    let (mut names, mut taken) = (
        vec![LEFTOVERS.to_owned(); pages.len()],
        BTreeSet::from([LEFTOVERS.to_owned()]),
    );
    for mut group in members {
        // The tag that is both common in the group and rare outside it; else the page that most others link to.
        let mut uses = BTreeMap::<&String, usize>::new();
        group
            .iter()
            .flat_map(|page| &read[*page].1)
            .for_each(|tag| *uses.entry(tag).or_default() += 1);
        let mut tags: Vec<(&String, usize)> = uses
            .into_iter()
            .filter(|(_, count)| *count > 1 && count * 10 >= group.len())
            .collect();
        tags.sort_by_key(|(tag, count)| std::cmp::Reverse(count * count * 100 / tag_uses[tag]));
        group.sort_by_key(|page| std::cmp::Reverse(inbound[*page]));
        let hubs = group
            .iter()
            .map(|page| text::slug(paths::name(sorted[*page].id())));
        let name = tags
            .iter()
            .map(|(tag, _)| (*tag).clone())
            .chain(hubs)
            .chain((2..).map(|number| format!("group-{number}")))
            .find(|name| taken.insert(name.clone()));
        group
            .iter()
            .for_each(|page| names[*page] = name.clone().unwrap_or_default());
    }
    pages
        .iter()
        .map(|at| Grouped {
            place: at.place(),
            group: names[number[&(at.root.shown.as_str(), at.file.as_str())]].clone(),
        })
        .collect()
}

/// The community of each node: nodes join neighbours while that helps, then communities do the same as nodes.
fn communities(nodes: usize, mut edges: Edges) -> Vec<usize> {
    let mut community: Vec<usize> = (0..nodes).collect();
    loop {
        let joined = join_neighbours(nodes, &edges);
        if joined
            .iter()
            .enumerate()
            .all(|(node, joined)| node == *joined)
        {
            return community;
        }
        community.iter_mut().for_each(|it| *it = joined[*it]);
        for ((a, b), weight) in std::mem::take(&mut edges) {
            *edges
                .entry((joined[a].min(joined[b]), joined[a].max(joined[b])))
                .or_default() += weight;
        }
    }
}

fn join_neighbours(nodes: usize, edges: &Edges) -> Vec<usize> {
    const MOST_ROUNDS: usize = 20;
    let (mut neighbours, mut degree) = (vec![Vec::new(); nodes], vec![0i64; nodes]);
    for (&(a, b), &weight) in edges {
        for (from, to) in [(a, b), (b, a)] {
            degree[from] += weight;
            neighbours[from].extend((from != to).then_some((to, weight)));
        }
    }
    let (total, mut weight_of): (i64, _) = (degree.iter().sum(), degree.clone());
    let mut community: Vec<usize> = (0..nodes).collect();
    for _ in 0..MOST_ROUNDS {
        let mut has_moved = false;
        for node in (0..nodes).filter(|node| !neighbours[*node].is_empty()) {
            let own = community[node];
            weight_of[own] -= degree[node];
            let mut ties = BTreeMap::from([(own, 0)]);
            neighbours[node]
                .iter()
                .for_each(|(other, weight)| *ties.entry(community[*other]).or_default() += weight);
            let gain = |(other, tie): &(usize, i64)| {
                (
                    tie * total - weight_of[*other] * degree[node],
                    *other == own,
                )
            };
            community[node] = ties
                .into_iter()
                .max_by_key(gain)
                .map_or(own, |(best, _)| best);
            weight_of[community[node]] += degree[node];
            has_moved |= community[node] != own;
        }
        if !has_moved {
            break;
        }
    }
    community
}
