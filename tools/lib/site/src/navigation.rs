//! The tree, the breadcrumbs and the graph around a page. Each shows a fixed number of things, however large the wiki.

use okf_text::{paths, text};
use serde::Serialize;

use crate::badge::Tone;
use crate::site::{Anchor, Site, folder_address, href, top_address};

/// The most folders, and the most pages, that the tree shows of one folder.
const MOST_SHOWN: usize = 14;
pub const MOST_NEIGHBOURS: usize = 5;

#[derive(Default, Serialize)]
pub struct Branch {
    link: Anchor,
    is_folder: bool,
    is_current: bool,
    children: Vec<Branch>,
}

/// The part of a list around one place in it.
fn around<T>(all: &[T], place: Option<usize>) -> &[T] {
    let centred = place.unwrap_or(0).saturating_sub(MOST_SHOWN / 2);
    let start = centred.min(all.len().saturating_sub(MOST_SHOWN));
    &all[start..all.len().min(start + MOST_SHOWN)]
}

/// What is in `folder`, opened down to the file `from`.
pub fn tree(site: &Site, folder: &str, from: &str) -> Vec<Branch> {
    let Some(content) = site.folders.get(folder) else {
        return Vec::new();
    };
    let inner: Vec<&String> = content.folders.iter().collect();
    let open = inner.iter().position(|inner| paths::is_within(from, inner));
    let of_folder = |inner: &&String| Branch {
        link: site.folder_item(from, inner),
        is_folder: true,
        is_current: from == folder_address(inner),
        children: match paths::is_within(from, inner) {
            true => tree(site, inner, from),
            false => Vec::new(),
        },
    };
    let mut branches: Vec<Branch> = around(&inner, open).iter().map(of_folder).collect();
    let id = from.strip_suffix(".html");
    let own = id.and_then(|id| site.number(&format!("{id}.md")));
    let place = own.and_then(|own| content.pages.binary_search(&own).ok());
    branches.extend(around(&content.pages, place).iter().map(|&page| Branch {
        link: site.link(from, page),
        is_current: own == Some(page),
        ..Branch::default()
    }));
    let hidden = inner.len() + content.pages.len() - branches.len();
    branches.extend((hidden > 0).then(|| more(folder, from, hidden)));
    branches
}

/// The branch that leads to the whole list of a folder.
fn more(folder: &str, from: &str, hidden: usize) -> Branch {
    let list = match folder {
        "" => top_address(),
        _ => folder_address(folder),
    };
    let mut branch = Branch::default();
    branch.link.title = format!("{hidden} more…");
    branch.link.href = href(from, &list);
    branch
}

/// The folders above a file, from the top.
pub fn crumbs(site: &Site, from: &str) -> Vec<Anchor> {
    let is_crumb =
        |folder: &&str| site.folders.contains_key(*folder) && folder_address(folder) != from;
    let above = paths::folders_above(from).filter(is_crumb);
    let mut crumbs: Vec<_> = above.map(|folder| site.folder_item(from, folder)).collect();
    crumbs.reverse();
    crumbs
}

/// One row of the graph. Those that link to the page stand above it, and those that it links to below.
#[derive(Serialize)]
pub struct Node {
    label: String,
    link: Option<Anchor>,
    tone: Tone,
}

pub fn graph(site: &Site, number: usize) -> Vec<Node> {
    let entry = &site.entries[number];
    let node = |other: usize| Node {
        label: text::shorten(&site.entries[other].title, 26).into_owned(),
        link: (other != number).then(|| site.link(&entry.address, other)),
        tone: site.badges(other).last().map_or(Tone::Plain, |it| it.tone),
    };
    let most_linked = |all: &[usize]| {
        let mut all = all.to_vec();
        all.sort_by_key(|it| std::cmp::Reverse(site.entries[*it].incoming.len()));
        all.into_iter().take(MOST_NEIGHBOURS)
    };
    most_linked(&entry.incoming)
        .chain([number])
        .chain(most_linked(&entry.outgoing))
        .map(node)
        .collect()
}
