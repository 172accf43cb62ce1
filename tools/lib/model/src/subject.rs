//! What a prompt is filled from: a record, and what it lacks from disk.

use anyhow::{Context, Result, ensure};
use okf_bundle::meta::PageRecord;
use okf_bundle::{PageRef, Resource, Roots};
use okf_evidence::Checker;
use okf_stream::Record;

/// The page that a `page` or `claim` record is about.
pub fn place_of(roots: &mut Roots, record: &Record) -> Option<PageRef> {
    let is_about_page = matches!(record.text("kind").as_deref(), Some("page" | "claim"));
    roots
        .locate(
            record.text("path").filter(|_| is_about_page)?,
            record.text("root").as_deref(),
        )
        .ok()
}

/// A page with its frontmatter and body, or a claim with the text of its evidence.
pub fn completed(record: &Record, at: Option<&PageRef>, checker: &Checker) -> Result<Record> {
    let Some(at) = at else {
        return Ok(record.clone());
    };
    if let Some(mut evidence) = record.get::<Vec<Record>>("evidence") {
        for piece in evidence.iter_mut().filter(|it| {
            it.raw("text").is_none()
                && it.text("state").as_deref() != Some("unresolved")
                && it.text("reason").is_none()
        }) {
            let named = piece
                .text("now")
                .or(piece.text("resource"))
                .and_then(|it| Resource::parse(&it).path(&at.root).ok());
            piece.set(
                "text",
                &named.and_then(|path| {
                    checker
                        .source(&at.root, &path)
                        .ok()?
                        .text(piece.get("lines"))
                }),
            );
        }
        let mut claim = record.clone();
        claim.set("evidence", &evidence);
        return Ok(claim);
    }
    if record.raw("body").is_some() {
        return Ok(record.clone());
    }
    ensure!(at.file.ends_with(".md"), "not a page");
    at.root
        .permit(&at.root.path(&at.file))
        .context("cannot read it")?;
    let page = at.read();
    ensure!(
        page.error.as_ref().is_none_or(|error| !error.unreadable),
        "cannot read it"
    );
    Ok(Record::of(
        &PageRecord::new(at, &page, jiff::Timestamp::now()).with_body(Some(page.body_text())),
    )
    .with(record))
}
