//! The page that lists the modules of a code base.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Page, Root};
use okf_edit::{Change, Plan, Stamp, region};
use okf_text::markdown::escape;
use okf_text::{paths, text};

use crate::catalogue::{Catalogue, Entry, LISTING};
use crate::layout::blank_page;

const OVERVIEW: &str = "overview.md";

/// The change that lists every module under its folder, if one is among the pages that have just been `drafted`.
pub fn change(
    root: &Arc<Root>,
    catalogue: &Catalogue,
    drafted: Vec<Entry>,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let is_module = |it: &Entry| it.concept_type == "Module" && it.is_section_page;
    if !drafted.iter().any(is_module) {
        return Ok(None);
    }
    let entries = catalogue.entries.iter().chain(&drafted);
    let mut now: BTreeMap<&String, &Entry> = entries.map(|entry| (&entry.file, entry)).collect();
    now.retain(|_, entry| is_module(entry) && !entry.is_deprecated);
    let listing = listing(now.into_values().collect());
    let title = "Overview of the code";
    let blank = || blank_page("Overview", title, "Every module, by folder.");
    let mut plan = Plan::new(root);
    let old = plan.read(OVERVIEW)?;
    let page = Page::parse(old.clone().unwrap_or_else(blank));
    let text = region::fill(&page, LISTING, &listing).with_context(|| root.show(OVERVIEW))?;
    if old.as_ref() != Some(&text) {
        plan.write(OVERVIEW, stamp.generated(&text)?)?;
    }
    Ok(plan.into_change("list the modules"))
}

fn listing(mut modules: Vec<&Entry>) -> String {
    modules.sort_by_key(|entry| (paths::folder(&entry.title), &entry.title));
    let mut listing = String::new();
    for folder in modules.chunk_by(|a, b| paths::folder(&a.title) == paths::folder(&b.title)) {
        let name = match paths::folder(&folder[0].title) {
            "" => "Top folder",
            name => name,
        };
        listing += &format!("{}\n\n", escape::heading(2, name));
        for entry in folder {
            let about = if entry.description == entry.title {
                String::new()
            } else {
                format!(": {}", escape::prose(&text::one_line(&entry.description)))
            };
            listing += &format!("{}{about}\n", entry.item_on(OVERVIEW));
        }
        listing.push('\n');
    }
    listing
}
