//! Pages that were renamed in an editor, and have left their sidecars and ledgers under the old name.

use std::collections::{BTreeMap, BTreeSet};

use okf_stream::parallel;
use okf_text::{limits, paths, text};
use rustc_hash::FxHashMap;

use crate::sidecar::{self, Sidecar};
use crate::sources::{SourcePage, passages};
use crate::walk::{Ignores, Walk};
use crate::{Ledger, Page, Resource, Root, files, ledger};

/// The name that a page had, if its sidecar and its ledger still lie under that.
pub fn former_name<'a>(root: &'a Root, page: &str) -> Option<&'a String> {
    // Listing the sidecars costs more than most commands do, so only a page that should have some gives cause.
    let may_be_heir = root.has_sidecars() && unattended(root, page).is_some();
    may_be_heir.then(|| root.renames().get(page))?
}

/// A page that cites files of the project, and has neither a sidecar nor a ledger.
fn unattended(root: &Root, page: &str) -> Option<Page> {
    let beside = [sidecar::file_of(page), ledger::file_of(page)];
    let has_neither = beside.iter().all(|it| files::is_missing(&root.path(it)));
    let bytes = has_neither.then(|| files::read(&root.path(page), limits::PAGE).ok())??;
    memchr::memmem::find(&bytes, b"repo://")?;
    Some(Page::from_bytes(Ok(bytes)))
}

/// For each such page, its old name: that of the claims of which it has the most, and at least half.
pub(crate) fn find(root: &Root) -> BTreeMap<String, String> {
    let stored = [
        sidecar::pages_with_sidecars(root),
        ledger::pages_with_ledgers(root),
    ]
    .concat();
    let orphans = BTreeSet::from_iter(
        stored
            .into_iter()
            .filter(|it| files::is_missing(&root.path(it))),
    );
    if orphans.is_empty() {
        return BTreeMap::new();
    }
    let remembered = BTreeMap::from_iter(orphans.iter().map(|it| (it, keys_kept_of(root, it))));
    let mut having = FxHashMap::<&String, Vec<&String>>::default();
    for (orphan, keys) in &remembered {
        keys.iter()
            .for_each(|key| having.entry(key).or_default().push(orphan));
    }
    let walk = Walk::plain(&root.dir, &Ignores::above(&root.dir, &root.dir, &[]));
    let pages = Vec::from_iter(walk.filter(|it| paths::is_concept(it)));
    let keys = parallel::map_apart(&pages, |file| {
        Some(keys_of(root, file, &unattended(root, file)?))
    });
    let mut pairs = Vec::new();
    for (page, keys) in pages.iter().zip(&keys) {
        let mut counts = BTreeMap::<&String, usize>::new();
        let orphans = keys
            .iter()
            .flatten()
            .filter_map(|key| having.get(key))
            .flatten();
        orphans.for_each(|it| *counts.entry(it).or_default() += 1);
        counts.retain(|orphan, count| *count * 2 >= remembered[orphan].len());
        pairs.extend(counts.into_iter().map(|(orphan, count)| {
            (
                std::cmp::Reverse((count, paths::name(page) == paths::name(orphan))),
                page,
                orphan,
            )
        }));
    }
    pairs.sort();
    let (mut renames, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (_, page, orphan) in pairs {
        if !renames.contains_key(page) && taken.insert(orphan) {
            renames.insert(page.clone(), orphan.clone());
        }
    }
    renames
}

/// The keys of the claims that a page made. The record of a source may make none, and is known by what has been read.
fn keys_kept_of(root: &Root, page: &str) -> BTreeSet<String> {
    let read =
        |file: String| files::without_mark(root.read_named(&root.path(&file), limits::LINE)?);
    let sidecar = read(sidecar::file_of(page)).and_then(|it| Sidecar::parse(&it));
    match sidecar.unwrap_or_default().claims {
        none if none.is_empty() => {
            read(ledger::file_of(page))
                .and_then(|it| Ledger::parse(&it))
                .unwrap_or_default()
                .read
        }
        claims => claims.iter().map(|it| it.key()).collect(),
    }
}

/// The keys of both kinds that a page has now.
fn keys_of(root: &Root, file: &str, page: &Page) -> BTreeSet<String> {
    let source = || {
        let path = Resource::parse(&SourcePage::of(file, page)?.resource?)
            .path(root)
            .ok()?;
        files::without_mark(root.read_named(&path, limits::PAGE).ok()?).ok()
    };
    let of_source = passages::of(&source().unwrap_or_default())
        .into_iter()
        .map(|it| it.key);
    let sentences = page
        .claimable()
        .into_iter()
        .map(|it| text::statement_key(&it.text));
    sentences.chain(of_source).collect()
}
