//! The page that lists the modules of a code base.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Page, Root};
use okf_edit::{Change, Plan, Stamp, front, region};
use okf_text::markdown::escape;
use okf_text::{paths, text};

use crate::catalogue::{Catalogue, Entry, LISTING};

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
    let now: BTreeMap<&String, &Entry> = catalogue
        .entries
        .iter()
        .chain(&drafted)
        .map(|it| (&it.file, it))
        .collect();
    let listing = listing(
        now.into_values()
            .filter(|it| is_module(it) && !it.is_deprecated)
            .collect(),
    );
    let (mut plan, title) = (Plan::new(root), "Overview of the code");
    let fields = [
        ("type", "Overview"),
        ("title", title),
        ("description", "Every module, by folder."),
    ];
    let blank = || {
        front::render::page(
            fields.map(|(key, it)| (key, it.into())),
            &(escape::heading(1, title) + "\n"),
        )
    };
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
        listing += &format!(
            "{}\n\n",
            escape::heading(
                2,
                Some(paths::folder(&folder[0].title))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("Top folder")
            )
        );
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
