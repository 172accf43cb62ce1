//! What a prompt is filled from: a record, and what it lacks from disk.

use anyhow::{Context, Result, ensure};
use okf_bundle::meta::PageRecord;
use okf_bundle::{PageRef, Resource, Roots};
use okf_evidence::Checker;
use okf_stream::Record;

/// The page that a `page` or `claim` record is about.
pub fn place_of(roots: &mut Roots, record: &Record) -> Option<PageRef> {
    let is_about_page = matches!(record.text("kind").as_deref(), Some("page" | "claim"));
    let path = record.text("path").filter(|_| is_about_page)?;
    roots.locate(path, record.text("root").as_deref()).ok()
}

/// Whether a piece of evidence has no text, and gives no cause for that.
fn lacks_text(piece: &Record) -> bool {
    piece.raw("text").is_none()
        && piece.text("state").as_deref() != Some("unresolved")
        && piece.text("reason").is_none()
}

fn text_of(piece: &Record, at: &PageRef, checker: &Checker) -> Option<String> {
    let name = piece.text("now").or(piece.text("resource"))?;
    let path = Resource::parse(&name).path(&at.root).ok()?;
    let source = checker.source(&at.root, &path).ok()?;
    source.text(piece.get("lines"))
}

/// A page with its frontmatter and body, or a claim with the text of its evidence.
pub fn completed(record: &Record, at: Option<&PageRef>, checker: &Checker) -> Result<Record> {
    let Some(at) = at else {
        return Ok(record.clone());
    };
    if let Some(mut evidence) = record.get::<Vec<Record>>("evidence") {
        for piece in evidence.iter_mut().filter(|piece| lacks_text(piece)) {
            piece.set("text", &text_of(piece, at, checker));
        }
        let mut claim = record.clone();
        claim.set("evidence", &evidence);
        return Ok(claim);
    }
    if record.raw("body").is_some() {
        return Ok(record.clone());
    }
    ensure!(at.file.ends_with(".md"), "not a page");
    let path = at.root.path(&at.file);
    at.root.permit(&path).context("cannot read it")?;
    let page = at.read();
    let is_readable = page.error.as_ref().is_none_or(|error| !error.unreadable);
    ensure!(is_readable, "cannot read it");
    let whole = PageRecord::new(at, &page, jiff::Timestamp::now());
    Ok(Record::of(&whole.with_body(Some(page.body_text()))).with(record))
}
