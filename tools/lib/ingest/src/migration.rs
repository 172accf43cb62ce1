//! Sources that format 0.1 converted. It kept their text, and no hash of their files, and its readers laid the text out
//! in another way. So what is the same in the two readings is told by its words alone.

use anyhow::Result;
use okf_bundle::{Citation, Lines, Root, files};
use okf_edit::Plan;
use okf_text::{limits, markdown, text};

use crate::catalogue::{Entry, Reference};
use crate::recorded::Recorded;
use crate::source::Document;

/// The words of a text, each with its line.
fn words(text: &str) -> (Vec<String>, Vec<usize>) {
    let of_line = |(line, number): (&str, usize)| {
        let plain = markdown::plain_text(line.trim_start_matches(['#', '>', '-', '*', ' ']));
        // A sign or a separator is part of a figure.
        let is_edge = |c: char| !c.is_alphanumeric() && !"-−$€£%".contains(c);
        let parts = plain.split([' ', '|']);
        let folded = parts.map(|part| text::fold(part.trim_matches(is_edge)));
        let words = folded.filter(|word| word.contains(char::is_alphanumeric));
        Vec::from_iter(words.map(|word| (word, number)))
    };
    text.lines().zip(1..).flat_map(of_line).unzip()
}

/// The text that format 0.1 kept of a source.
fn kept_text(root: &Root, known: &Reference, document: &Document) -> Option<String> {
    let copy = known
        .copy(root, &document.found.file)
        .filter(|_| known.file_hash.is_none() && document.file_hash.is_some())?;
    files::read_text(&root.path(&copy), limits::PAGE).ok()
}

/// Whether the wiki has a source as it is now. A better reader is no reason to take it in again.
pub fn is_unchanged(root: &Root, known: &Reference, document: &Document) -> bool {
    kept_text(root, known, document).is_some_and(|kept| words(&kept).0 == words(&document.text).0)
}

/// Before the kept text is replaced: pins each claim on it to where its words stand in the new one. A claim whose words
/// are not there goes stale.
pub fn carry_claims(
    plan: &mut Plan,
    source: &Recorded,
    known: Option<&Reference>,
    citing: &[&Entry],
) -> Result<()> {
    let Some(kept) = known.and_then(|it| kept_text(&plan.root, it, &source.document)) else {
        return Ok(());
    };
    let old = okf_evidence::Source::new(kept.into_bytes());
    let (new, lines) = words(&source.document.text);
    let find = |citation: &Citation| -> Option<Lines> {
        let was = old.find(&citation.version, citation.resource.lines?.0)?;
        let (sought, _) = words(&old.text(Some(was))?);
        let mut runs = new.windows(sought.len().max(1));
        let at = runs.position(|run| run == sought)?;
        Some((lines[at], lines[at + sought.len() - 1]))
    };
    citing
        .iter()
        .try_for_each(|page| source.repin(plan, &page.file, find))
}
