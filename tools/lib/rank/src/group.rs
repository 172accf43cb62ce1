//! `okf-group`: folders for a flat wiki, as the communities of its graph of links and tags (the Louvain method).

use std::cmp::Reverse;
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

fn edge(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

/// A page as a node of the graph.
struct Node<'a> {
    at: &'a PageRef,
    /// The numbers of the pages that it links to.
    linked: BTreeSet<usize>,
    tags: BTreeSet<String>,
}

/// The number of each page, by its wiki and its file.
type Numbers<'a> = FxHashMap<(&'a str, &'a str), usize>;

fn key(at: &PageRef) -> (&str, &str) {
    (&at.root.shown, &at.file)
}

impl<'a> Node<'a> {
    fn read(at: &'a PageRef, bundles: &Bundles, numbers: &Numbers) -> Node<'a> {
        let (bundle, page) = (bundles.of(&at.root), at.read());
        let mut linked = BTreeSet::new();
        for (_, target) in bundle.links(&at.file, &page) {
            if graph::vouched_for(&at.file, &target).is_some() {
                linked.extend(numbers.get(&(&at.root.shown, &target.file)));
            }
        }
        let tags = page.tags().iter().map(|tag| text::slug(tag)).collect();
        Node { at, linked, tags }
    }
}

/// A group for each page, in order.
pub fn groups(pages: &[PageRef]) -> Vec<Grouped> {
    let bundles = Bundles::default();
    // Numbered by path, so that the order of the input does not matter.
    let mut sorted: Vec<&PageRef> = pages.iter().collect();
    sorted.sort_by_key(|at| key(at));
    let numbers: Numbers = sorted.iter().map(|at| key(at)).zip(0..).collect();
    let nodes = parallel::map(sorted, |at| Node::read(at, &bundles, &numbers));
    let names = names(&nodes, members(&nodes));
    let grouped = |at: &PageRef| Grouped {
        place: at.place(),
        group: names[numbers[&key(at)]].clone(),
    };
    pages.iter().map(grouped).collect()
}

/// The pages of each community that has several, the largest first. Tags are nodes too, numbered after the pages.
fn members(pages: &[Node]) -> Vec<Vec<usize>> {
    let mut edges = Edges::new();
    let mut tag_nodes = BTreeMap::new();
    for (from, page) in pages.iter().enumerate() {
        for &to in &page.linked {
            *edges.entry(edge(from, to)).or_default() += 1;
        }
        for tag in &page.tags {
            let next = pages.len() + tag_nodes.len();
            edges.insert((from, *tag_nodes.entry(tag).or_insert(next)), 2);
        }
    }
    let community = communities(pages.len() + tag_nodes.len(), edges);
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    for (page, &community) in community[..pages.len()].iter().enumerate() {
        members.entry(community).or_default().push(page);
    }
    let mut members = Vec::from_iter(members.into_values().filter(|pages| pages.len() > 1));
    members.sort_by_key(|pages| Reverse(pages.len()));
    members
}

/// How many of some pages have each tag.
fn tag_uses<'a>(pages: impl Iterator<Item = &'a Node<'a>>) -> BTreeMap<&'a String, usize> {
    let mut uses = BTreeMap::new();
    for tag in pages.flat_map(|page| &page.tags) {
        *uses.entry(tag).or_default() += 1;
    }
    uses
}

/// The name of each page's group.
fn names(pages: &[Node], groups: Vec<Vec<usize>>) -> Vec<String> {
    let all_uses = tag_uses(pages.iter());
    let mut inbound = vec![0usize; pages.len()];
    for &to in pages.iter().flat_map(|page| &page.linked) {
        inbound[to] += 1;
    }
    let mut names = vec![LEFTOVERS.to_owned(); pages.len()];
    let mut taken = BTreeSet::from([LEFTOVERS.to_owned()]);
    for mut group in groups {
        // The tag that is both common in the group and rare outside it; else the page that most others link to.
        let mut tags = Vec::from_iter(tag_uses(group.iter().map(|page| &pages[*page])));
        tags.retain(|(_, count)| *count > 1 && count * 10 >= group.len());
        tags.sort_by_key(|(tag, count)| Reverse(count * count * 100 / all_uses[tag]));
        let tags = tags.into_iter().map(|(tag, _)| tag.clone());
        group.sort_by_key(|page| Reverse(inbound[*page]));
        let name_of = |page: &usize| text::slug(paths::name(pages[*page].at.id()));
        let numbered = (2..).map(|number| format!("group-{number}"));
        let mut candidates = tags.chain(group.iter().map(name_of)).chain(numbered);
        let name = candidates.find(|name| taken.insert(name.clone()));
        for page in group {
            names[page] = name.clone().unwrap_or_default();
        }
    }
    names
}

/// The community of each node: nodes join neighbours while that helps, then communities do the same as nodes.
fn communities(nodes: usize, mut edges: Edges) -> Vec<usize> {
    let mut community: Vec<usize> = (0..nodes).collect();
    loop {
        let joined = join_neighbours(nodes, &edges);
        if joined.iter().copied().eq(0..nodes) {
            return community;
        }
        community.iter_mut().for_each(|it| *it = joined[*it]);
        for ((a, b), weight) in std::mem::take(&mut edges) {
            *edges.entry(edge(joined[a], joined[b])).or_default() += weight;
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
    let total: i64 = degree.iter().sum();
    let mut weight_of = degree.clone();
    let mut community: Vec<usize> = (0..nodes).collect();
    for _ in 0..MOST_ROUNDS {
        let mut has_moved = false;
        for node in (0..nodes).filter(|node| !neighbours[*node].is_empty()) {
            let own = community[node];
            weight_of[own] -= degree[node];
            let mut ties = BTreeMap::from([(own, 0)]);
            for &(other, weight) in &neighbours[node] {
                *ties.entry(community[other]).or_default() += weight;
            }
            let gain = |other: usize, tie: i64| tie * total - weight_of[other] * degree[node];
            let merit = |&(other, tie): &(usize, i64)| (gain(other, tie), other == own);
            let best = ties.into_iter().max_by_key(merit);
            community[node] = best.map_or(own, |(best, _)| best);
            weight_of[community[node]] += degree[node];
            has_moved |= community[node] != own;
        }
        if !has_moved {
            break;
        }
    }
    community
}
