//! The two pages that list others: the record of a source, and the overview of a code base.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use okf_bundle::{Page, files};
use okf_edit::{Plan, Stamp, front, region};
use okf_stream::Record;
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{limits, paths, text};

use super::intake::{Intake, Progress};
use crate::catalogue::Entry;
use crate::source;

pub const OVERVIEW: &str = "overview.md";

fn link(entry: &Entry, from: &str) -> String {
    format!("- {}", escape::link(&entry.title, paths::folder(from), &entry.file))
}

/// Writes a listing into its region, with fields set or, if null, removed. The page is stamped if anything changed.
fn update(
    plan: &mut Plan,
    file: &str,
    blank: String,
    listing: &str,
    fields: Vec<(&str, Node)>,
    stamp: &Stamp,
) -> Result<()> {
    let old = plan.read(file)?;
    let mut text = region::fill(&Page::parse(old.clone().unwrap_or(blank)), "okf:pages", listing)?;
    for (key, value) in fields {
        text = if value == Node::Null { front::unset(&text, key)? } else { front::set(&text, key, value)? };
    }
    if old.as_ref() == Some(&text) { Ok(()) } else { plan.write(file, stamp.generated(&text)?) }
}

fn blank(page_type: &str, title: &str, description: &str) -> String {
    front::render::page(
        [("type", page_type.into()), ("title", title.into()), ("description", description.into())],
        &(escape::heading(1, title) + "\n"),
    )
}

/// Plans the page of a source: where it came from, which chunks are done, and the pages that draw on it.
pub fn reference(plan: &mut Plan, intake: &Intake, drafted: &BTreeMap<&str, Entry>, stamp: &Stamp) -> Result<()> {
    let (about, file) = (&intake.about, intake.reference.as_str());
    let old = Page::parse(plan.read(file)?.unwrap_or_default());
    let mut citing: Vec<&Entry> = intake
        .touched()
        .filter_map(|file| drafted.get(file.as_str()))
        .filter(|it| it.cites.contains(&intake.resource))
        .collect();
    citing.sort_by_cached_key(|entry| {
        (old.text.find(&link(entry, file)).unwrap_or(usize::MAX), intake.pages.get(&entry.file).map(|it| it.order))
    });
    let listing = match citing.as_slice() {
        _ if intake.is_gone() => "This source is gone.".to_owned(),
        [] => "No page draws on this source.".to_owned(),
        _ => citing.iter().fold("Pages that draw on this source:\n\n".to_owned(), |listing, entry| {
            listing + &link(entry, file) + "\n"
        }),
    };
    let or_null = |text: Option<String>| text.map_or(Node::Null, Node::Text);
    let origin = origin(&source::path_of(&plan.root, &format!("{}.meta.json", about.file)))
        .or(old.front.text_of("origin").map(str::to_owned));
    let done = intake.chunks.iter().filter(|chunk| chunk.2 != Progress::Due).map(|chunk| chunk.1.as_str());
    let mut fields = vec![
        ("source", about.file.as_str().into()),
        ("resource", or_null(Some(intake.resource.clone()).filter(|_| !intake.is_gone()))),
        ("origin", or_null(origin)),
        (
            "source_hash",
            or_null(about.hash.as_ref().filter(|_| intake.is_complete()).map(|hash| format!("sha256:{hash}"))),
        ),
        // One text, since a list of hashes would take a line each.
        (
            "chunks",
            Node::Text(
                Some(done.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()).unwrap_or_else(|| "none".into()),
            ),
        ),
    ];
    if intake.is_gone() || old.is_deprecated() {
        fields.push(("status", or_null(intake.is_gone().then(|| "deprecated".into()))));
    }
    let title = format!("Source: {}", about.title);
    let description = format!("The record of {}, and the pages made from it.", about.file.trim_start_matches("../"));
    update(plan, file, blank("Source", &title, &description), &listing, fields, stamp)
        .with_context(|| plan.root.show(file))?;
    intake.copy.clone().map_or(Ok(()), |(file, text)| plan.write(&file, text))
}

/// The `origin` that `okf-put --source` keeps beside a source.
fn origin(path: &std::path::Path) -> Option<String> {
    serde_json::from_str::<Record>(&files::read_text(path, limits::FRONTMATTER).ok()?).ok()?.text("origin")
}

/// Plans the page that lists every module under its folder.
pub fn overview<'a>(plan: &mut Plan, entries: impl Iterator<Item = &'a Entry>, stamp: &Stamp) -> Result<()> {
    let mut modules: Vec<&Entry> =
        entries.filter(|it| it.concept_type == "Module" && it.is_drafted && !it.is_deprecated).collect();
    modules.sort_by_key(|entry| (paths::folder(&entry.title), &entry.title));
    let mut listing = String::new();
    for folder in modules.chunk_by(|a, b| paths::folder(&a.title) == paths::folder(&b.title)) {
        listing += &format!(
            "{}\n\n",
            escape::heading(
                2,
                Some(paths::folder(&folder[0].title)).filter(|it| !it.is_empty()).unwrap_or("Top folder")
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
    let blank = blank("Overview", "Overview of the code", "Every module, by folder.");
    update(plan, OVERVIEW, blank, &listing, Vec::new(), stamp).with_context(|| plan.root.show(OVERVIEW))
}
