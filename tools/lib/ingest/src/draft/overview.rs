//! The page that lists the modules of a code base.

use anyhow::{Context, Result};
use okf_bundle::Page;
use okf_edit::{Plan, Stamp, front, region};
use okf_text::markdown::escape;
use okf_text::{paths, text};

use crate::catalogue::Entry;
use crate::reference::link;

pub const OVERVIEW: &str = "overview.md";

/// Plans the page that lists every module under its folder.
pub fn overview<'a>(
    plan: &mut Plan,
    entries: impl Iterator<Item = &'a Entry>,
    stamp: &Stamp,
) -> Result<()> {
    let mut modules: Vec<&Entry> = entries
        .filter(|it| it.concept_type == "Module" && it.is_drafted && !it.is_deprecated)
        .collect();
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
            listing += &format!("{}{about}\n", link(entry, OVERVIEW));
        }
        listing.push('\n');
    }
    let title = "Overview of the code";
    let fields = [
        ("type", "Overview".into()),
        ("title", title.into()),
        ("description", "Every module, by folder.".into()),
    ];
    let old = plan.read(OVERVIEW)?;
    let page = old
        .clone()
        .unwrap_or_else(|| front::render::page(fields, &(escape::heading(1, title) + "\n")));
    let text = region::fill(&Page::parse(page), crate::catalogue::LISTING, &listing)
        .with_context(|| plan.root.show(OVERVIEW))?;
    if old.as_ref() == Some(&text) {
        Ok(())
    } else {
        plan.write(OVERVIEW, stamp.generated(&text)?)
    }
}
