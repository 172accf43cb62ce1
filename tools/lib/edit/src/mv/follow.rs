//! Keeping links and evidence on files that somebody else has moved.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Bundle, Page, Resource, files};
use okf_stream::parallel;
use okf_text::text;
use rustc_hash::FxHashMap;

use super::relink::{Relinker, ensure_unconcerned};
use crate::Plan;

/// A file, with its old text and its new one.
type Rewrite = (String, String, String);

/// Plans every page and sidecar that names one of some files, which are given by their old and new bundle paths.
/// `amend` is given each page first, and may change it too.
pub fn follow(
    plan: &mut Plan,
    now: &Bundle,
    moves: BTreeMap<String, String>,
    amend: &(dyn Fn(&str, Page) -> Result<Page> + Sync),
) -> Result<()> {
    let root = &now.root;
    let address = |file: &String| Some(Resource::of(root, &root.path(file), None).ok()?.file);
    let addresses = FxHashMap::from_iter(
        moves
            .iter()
            .filter_map(|(old, new)| address(old).zip(address(new))),
    );
    let before = Relinker::before(now, &moves);
    let relinker = Relinker::new(&before, moves.clone(), BTreeMap::new());
    let rewrite = |file: &str| -> Result<Vec<Rewrite>> {
        let page = now.read(file);
        ensure_unconcerned(now, file, &page, moves.keys())?;
        if !page.is_readable() || root.path(file).is_symlink() {
            return Ok(Vec::new());
        }
        let old = page.text.clone();
        let new = relinker.repair(&amend(file, page)?, file, file)?;
        let claims = with_evidence_moved(now, file, &new, &addresses)?;
        Ok(claims
            .into_iter()
            .chain((new != old).then(|| (file.to_owned(), old, new)))
            .collect())
    };
    // A source within the wiki is never written, wherever it lies.
    let sources = rustc_hash::FxHashSet::from_iter(moves.values().map(String::as_str));
    let pages = Vec::from_iter(now.pages().into_iter().filter(|it| !sources.contains(it)));
    for rewritten in parallel::map(pages, |file| rewrite(file).with_context(|| root.show(file))) {
        for (file, old, new) in rewritten? {
            plan.replace(&file, &old, new);
        }
    }
    now.ensure_all_read()
}

/// The sidecar of a page that will have this text, if any of its evidence gets a new address.
fn with_evidence_moved(
    bundle: &Bundle,
    page: &str,
    text: &str,
    addresses: &FxHashMap<String, String>,
) -> Result<Option<Rewrite>> {
    let Some(file) = sidecar::stored(&bundle.root, page, sidecar::file_of) else {
        return Ok(None);
    };
    crate::writable(&bundle.root, &file, false)?;
    let old = files::decode(bundle.store.read(&file)?)?;
    let (mut sidecar, mut is_changed) = (Sidecar::parse(&old)?, false);
    for citation in sidecar.claims.iter_mut().flat_map(|it| &mut it.citations) {
        if let Some(new) = addresses.get(&citation.resource.file) {
            citation.resource.file.clone_from(new);
            is_changed = true;
        }
    }
    if !is_changed {
        return Ok(None);
    }
    let new = text::with_newline(&sidecar.render(text)?, text::newline_of(&old));
    Ok(Some((file, old, new)))
}
