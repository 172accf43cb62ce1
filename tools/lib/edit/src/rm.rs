//! `okf-rm`: removing pages that nothing needs any more.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use okf_bundle::{Bundle, Page, Root};
use okf_stream::{Refusal, note, parallel};
use okf_text::markdown::{BlockKind, Link, Syntax, escape};
use okf_text::{paths, text};

use crate::{Change, Plan, Splice};

/// Removes pages with their sidecars and their entries in indexes. Unless forced, it refuses while concepts link there.
pub fn change(root: &Arc<Root>, doomed: &BTreeSet<String>, force: bool) -> Result<Option<Change>> {
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    let mut others = bundle.pages();
    others.retain(|file| !doomed.contains(*file));
    let inbound = parallel::map(others, |file| {
        let page = bundle.read(file);
        if !force {
            crate::mv::ensure_unconcerned(&bundle, file, &page, doomed.iter())?;
        }
        let found = links_to(&bundle, file, &page, doomed);
        Ok((!found.is_empty()).then_some((file, page, found)))
    });
    let inbound = inbound.into_iter().collect::<Result<Vec<_>>>()?;
    if !force {
        bundle.ensure_all_read()?;
    }
    let mut linking = 0;
    for (file, page, found) in inbound.into_iter().flatten() {
        if paths::is_reserved(file) {
            let in_body = found
                .iter()
                .filter(|(link, _)| link.syntax != Syntax::Field);
            let edits = in_body.map(|(link, _)| unlinked(file, &page, link));
            plan.replace(file, &page.text, text::splice(&page.text, edits.collect()));
        } else {
            linking += 1;
            note_links(&root.show(file), &page, &found);
        }
    }
    if linking > 0 && !force {
        let pages = text::count(linking, "page");
        bail!(Refusal(format!(
            "not removed: linked from {pages}; use okf-mv --merge, or --force"
        )));
    }
    for file in doomed {
        plan.delete_page(file)?;
    }
    let what = match doomed.first() {
        Some(only) if doomed.len() == 1 => paths::id(only).to_owned(),
        _ => text::count(doomed.len(), "page"),
    };
    Ok(plan.into_change(format!("remove {what}")))
}

/// The links of a page to any of these files, each with the file.
fn links_to(
    bundle: &Bundle,
    file: &str,
    page: &Page,
    doomed: &BTreeSet<String>,
) -> Vec<(Link, String)> {
    bundle
        .links(file, page)
        .filter(|(_, target)| target.position.is_some() && doomed.contains(&target.file))
        .map(|(link, target)| (link.into_owned(), target.file))
        .collect()
}

/// Tells of each line and target once.
fn note_links(shown: &str, page: &Page, links: &[(Link, String)]) {
    let places = links
        .iter()
        .map(|(link, target)| (page.line_of(link.span.start), paths::id(target)));
    for (line, target) in BTreeSet::from_iter(places) {
        note(format!("{shown}:{line}: links to {target}"));
    }
}

/// An entry of an index that is only about this link goes. Anywhere else the words stay, as text.
pub fn unlinked(file: &str, page: &Page, link: &Link) -> Splice {
    let body = page.body();
    match body.blocks_in(link.span.start..page.text.len()) {
        [entry, below @ ..]
            if paths::is_index(file)
                && matches!(entry.kind, BlockKind::Item(_))
                && entry.span.start == link.span.start
                && body.links_in(entry.span.clone()).len() == 1
                && below.first().is_none_or(|next| next.depth <= entry.depth) =>
        {
            let lines = text::whole_lines(&page.text, entry.span.clone());
            (lines, String::new())
        }
        _ => (link.span.clone(), escape::inline(&link.text)),
    }
}
