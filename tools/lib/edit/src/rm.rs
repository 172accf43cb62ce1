//! `okf-rm`: removing pages that nothing needs any more.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use okf_bundle::markdown::BlockKind;
use okf_bundle::{Bundle, Root, paths, sidecar, text};
use okf_stream::{Refusal, note, parallel};

use crate::{Change, Plan};

/// Removes pages with their sidecars and their entries in indexes. Unless forced, it refuses while concepts link there.
pub fn change(root: &Arc<Root>, doomed: &BTreeSet<String>, force: bool) -> Result<Option<Change>> {
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    let inbound = parallel::map(bundle.pages().into_iter().filter(|file| !doomed.contains(*file)).collect(), |file| {
        let page = bundle.read(file);
        let links =
            bundle.links(file, &page).filter(|(_, target)| target.position.is_some() && doomed.contains(&target.file));
        let found: Vec<_> = links.map(|(link, target)| (link.span.start, target.file)).collect();
        (!found.is_empty()).then_some((file, page, found))
    });
    let mut linking = 0;
    for (file, page, found) in inbound.into_iter().flatten() {
        if paths::is_index(file) {
            let entries = page.body().blocks.iter().filter(|block| matches!(block.kind, BlockKind::Item(_)));
            let gone = entries.filter(|entry| found.binary_search_by_key(&entry.span.start, |it| it.0).is_ok());
            let edits = gone.map(|entry| (text::whole_lines(&page.text, entry.span.clone()), String::new())).collect();
            plan.replace(file, &page.text, text::splice(&page.text, edits));
        } else if paths::is_concept(file) {
            linking += 1;
            found.iter().for_each(|(at, target)| {
                note(format!("{}:{}: links to {}", root.show(file), page.line_of(*at), paths::id(target)))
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
        plan.delete(file)?;
        plan.delete(&sidecar::file_of(file))?;
    }
    let what = doomed
        .first()
        .filter(|_| doomed.len() == 1)
        .map_or(text::count(doomed.len(), "page"), |file| paths::id(file).to_owned());
    Ok(plan.into_change(format!("remove {what}")))
}
