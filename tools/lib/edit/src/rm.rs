//! `okf-rm`: removing pages that nothing needs any more.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use okf_bundle::{Bundle, Root};
use okf_stream::{Refusal, note, parallel};
use okf_text::markdown::{BlockKind, Link, Syntax, escape};
use okf_text::{paths, text};

use crate::{Change, Plan};

/// Removes pages with their sidecars and their entries in indexes. Unless forced, it refuses while concepts link there.
pub fn change(root: &Arc<Root>, doomed: &BTreeSet<String>, force: bool) -> Result<Option<Change>> {
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    let inbound = parallel::map(
        bundle
            .pages()
            .into_iter()
            .filter(|file| !doomed.contains(*file))
            .collect(),
        |file| {
            let page = bundle.read(file);
            if !force {
                crate::mv::ensure_unconcerned(&bundle, file, &page, doomed.iter())?;
            }
            let links = bundle
                .links(file, &page)
                .filter(|(_, target)| target.position.is_some() && doomed.contains(&target.file));
            let found: Vec<_> = links
                .map(|(link, target)| (link.into_owned(), target.file))
                .collect();
            Ok((!found.is_empty()).then_some((file, page, found)))
        },
    );
    let inbound = inbound.into_iter().collect::<Result<Vec<_>>>()?;
    if !force {
        bundle.ensure_all_read()?;
    }
    let mut linking = 0;
    for (file, page, found) in inbound.into_iter().flatten() {
        if paths::is_reserved(file) {
            let edits = found
                .iter()
                .filter(|(link, _)| link.syntax != Syntax::Field)
                .map(|(link, _)| unlinked(file, &page, link));
            plan.replace(file, &page.text, text::splice(&page.text, edits.collect()));
        } else {
            linking += 1;
            let places: BTreeSet<_> = found
                .iter()
                .map(|(link, target)| (page.line_of(link.span.start), paths::id(target)))
                .collect();
            places.iter().for_each(|(line, target)| {
                note(format!("{}:{line}: links to {target}", root.show(file)))
            });
        }
    }
    if linking > 0 && !force {
        bail!(Refusal(format!(
            "not removed: linked from {}; use okf-mv --merge, or --force",
            text::count(linking, "page")
        )));
    }
    for file in doomed {
        plan.delete_page(file)?;
    }
    let what = doomed
        .first()
        .filter(|_| doomed.len() == 1)
        .map_or(text::count(doomed.len(), "page"), |file| {
            paths::id(file).to_owned()
        });
    Ok(plan.into_change(format!("remove {what}")))
}

/// An entry of an index that is only about this link goes. Anywhere else the words stay, as text.
fn unlinked(file: &str, page: &okf_bundle::Page, link: &Link) -> (std::ops::Range<usize>, String) {
    let body = page.body();
    match body.blocks_in(link.span.start..page.text.len()) {
        [entry, below @ ..]
            if paths::is_index(file)
                && matches!(entry.kind, BlockKind::Item(_))
                && entry.span.start == link.span.start
                && body.links_in(entry.span.clone()).len() == 1
                && below.first().is_none_or(|next| next.depth <= entry.depth) =>
        {
            (
                text::whole_lines(&page.text, entry.span.clone()),
                String::new(),
            )
        }
        _ => (link.span.clone(), escape::inline(&link.text)),
    }
}
