//! `okf-chunk`: printing the chunks that the wiki does not have yet.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, Roots, files};
use okf_stream::{Output, input, note, trouble};
use okf_text::{limits, paths};

use crate::catalogue::{Catalogue, Reference};
use crate::records::{About, Chunk, Format};
use crate::source::convert::Converters;
use crate::source::places::{CodePlaces, Use};
use crate::source::{self, Document, Found, Skipped, Survey, cut};

/// The most tokens in a chunk, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 800;

/// Which sources are cut, and how.
pub struct ChunkOptions {
    /// Folders or files; with none, the paths on stdin.
    pub sources: Vec<PathBuf>,
    /// The most tokens in a chunk.
    pub budget: usize,
    /// Whether the chunks that are done are printed too.
    pub force: bool,
    pub converters: Converters,
    /// Whether, of a body of code, its tests and the files that are no code are passed over.
    pub only_modules: bool,
}

/// Prints the new and changed chunks of the sources, in the order of their paths.
pub fn run(
    options: &ChunkOptions,
    roots: &Roots,
    root: &Arc<Root>,
    output: &mut Output,
) -> Result<()> {
    okf_edit::Writer::settle(root)?;
    let mut references = Catalogue::references(root);
    let known: BTreeSet<String> = references.keys().cloned().collect();
    let is_known = |file: &str| known.contains(file);
    let mut survey = Survey::new(root, &is_known, true);
    for input::Named {
        path: operand,
        is_from_stdin,
        ..
    } in input::paths_or_stdin(&options.sources, "name a folder of sources")?
    {
        let path = roots.absolute(&operand);
        match path.metadata() {
            // A folder that is not there may be a slip, and must not withdraw all that came from it.
            Err(error) if !is_known(&source::file_of(root, &path)) || !files::is_missing(&path) => {
                if is_from_stdin && files::is_missing(&path) {
                    note(format!("{}: skipped, no such file", operand.display()));
                } else {
                    trouble(format!("{}: {error}", operand.display()));
                }
            }
            _ => survey.add(&path),
        }
    }
    if survey.sources().any(|found| !is_known(&found.file)) {
        // The page of a source may have been moved.
        references = Catalogue::read(root)?.references;
    }
    let places = CodePlaces::among(root, &options.sources, survey.sources());
    let is_wanted = |found: &&Found| {
        !options.only_modules
            || references.contains_key(&found.file)
            || match places.use_of(found) {
                Use::Document => true,
                Use::Code => !okf_outline::kinds::is_test(&found.file),
                Use::Accessory => false,
            }
    };
    let mut work: Vec<(Found, bool)> = survey
        .sources()
        .filter(is_wanted)
        .map(|found| (found.clone(), false))
        .collect();
    for (file, reference) in references.iter().filter(|(_, it)| !it.is_gone) {
        match survey.is_gone(file, reference.exported_in.as_deref()) {
            Ok(is_gone) => work.extend(is_gone.then(|| (Found::at(file), true))),
            Err(error) => trouble(format!("{file}: left as it is: {error:#}")),
        }
    }
    work.sort_by(|a, b| a.0.file.cmp(&b.0.file));
    output.each(std::iter::once(work), |(found, is_gone), records| {
        let reference = references.get(&found.file);
        if let Some(reference) = reference.filter(|_| is_gone) {
            return records.push(&withdrawal(root, &found, reference, options.budget));
        }
        match chunks_of(options, root, &found, reference)
            .with_context(|| root.show_path(&found.path(root)))
        {
            Ok(chunks) => chunks.iter().for_each(|chunk| records.push(chunk)),
            Err(error) if error.is::<Skipped>() => {
                note(&error);
                // The wiki may have the text of a list of passwords, from before it was known for one.
                if let Some(reference) =
                    reference.filter(|it| !it.is_gone && Skipped::is_for_secrets(&error))
                {
                    records.push(&withdrawal(root, &found, reference, options.budget));
                }
            }
            Err(error) => trouble(error),
        }
    });
    Ok(())
}

/// The chunk with no text, which only says that a source has changed.
fn notice(root: &Root, found: &Found, source: About, count: usize) -> Chunk {
    Chunk {
        root: root.shown.clone(),
        path: root.show_path(&found.path(root)),
        source,
        index: 0,
        count,
        hash: String::new(),
        heading: None,
        headings: Vec::new(),
        at: None,
        lines: (0, 0),
        lead: String::new(),
        text: String::new(),
    }
}

fn withdrawal(root: &Root, found: &Found, reference: &Reference, budget: usize) -> Chunk {
    let about = About {
        file: found.file.clone(),
        exported: None,
        title: reference.title.clone(),
        hash: None,
        format: Format::Text,
        budget,
        date: None,
        author: None,
        url: None,
    };
    notice(root, found, about, 0)
}

/// Whether a converted file is the one that the wiki has. A better reader is no reason to take it in again.
pub fn is_unchanged(root: &Root, found: &Found, bytes: &[u8], reference: &Reference) -> bool {
    match (reference.has_file(root, bytes), &reference.hash) {
        (Some(is_same), _) => is_same,
        (None, Some(hash)) => {
            let kept = reference
                .copy(root, &found.file)
                .and_then(|copy| files::read_text(&root.path(&copy), limits::PAGE).ok());
            Document::is_as_first_released(found, bytes, hash, kept)
        }
        (None, None) => false,
    }
}

/// A page that no longer cites the source which lists it has lost what that gave, as when a merge keeps one side.
fn page_that_lost_it<'a>(root: &Arc<Root>, reference: &'a Reference) -> Option<&'a String> {
    reference
        .listed
        .iter()
        .filter(|file| root.path(file).is_file())
        .find(|file| {
            let page = root.page(*file).read();
            page.is_drafted()
                && page
                    .sources()
                    .all(|source| source.resource != reference.resource.as_deref())
        })
}

/// Whether the page or the kept copy of a source has a secret, as those may that were written with fewer patterns.
fn keeps_secret(root: &Root, found: &Found, reference: &Reference) -> bool {
    let kept = [
        Some(reference.page.clone()),
        reference.copy(root, &found.file),
    ];
    let mut texts = kept
        .iter()
        .flatten()
        .flat_map(|file| files::read_text(&root.path(file), limits::PAGE));
    texts.any(|text| !okf_text::secrets::find(&text).is_empty())
}

fn chunks_of(
    options: &ChunkOptions,
    root: &Arc<Root>,
    found: &Found,
    reference: Option<&Reference>,
) -> Result<Vec<Chunk>> {
    let shown = root.show_path(&found.path(root));
    let bytes = Document::bytes(root, found)?;
    Skipped::if_only_secrets(found.location(), &bytes)?;
    let mut done = reference.filter(|reference| !options.force && !reference.is_gone);
    if let Some(page) = done.and_then(|done| page_that_lost_it(root, done)) {
        note(format!(
            "{shown}: taken in again, since {page} no longer cites it"
        ));
        done = None;
    }
    if done.is_some_and(|done| keeps_secret(root, found, done)) {
        note(format!(
            "{shown}: taken in again, since the wiki's text of it has a secret"
        ));
        done = None;
    }
    // The record must lead to the original, or the claims on its copy would count as stale.
    let old_export = done.and_then(|done| done.exported_in.as_ref());
    let has_moved =
        old_export.is_some_and(|it| files::is_missing(&crate::source::path_of(root, it)));
    if done.is_some_and(|done| {
        done.hash.is_some() && !has_moved && is_unchanged(root, found, &bytes, done)
    }) {
        return Ok(Vec::new());
    }
    let document = Document::of(root, found, bytes, &options.converters)?;
    if done.is_some_and(|done| {
        done.hash.as_ref() == Some(&document.hash) && done.file_hash.is_none() && !has_moved
    }) {
        return Ok(Vec::new());
    }
    for warning in &document.warnings {
        note(format!("{shown}: {warning}"));
    }
    let pieces = cut::cut(&document, options.budget);
    ensure!(
        !pieces.is_empty() || reference.is_some(),
        Skipped("it has no text")
    );
    let notice = notice(root, found, document.about(options.budget), pieces.len());
    let mut chunks = Vec::new();
    for (
        at,
        cut::Piece {
            heading,
            lines,
            lead,
            text,
            hash,
        },
    ) in pieces.into_iter().enumerate()
    {
        if done.is_none_or(|done| !done.chunks.contains(&hash)) {
            let headings = document.headings_above(lines.0);
            chunks.push(Chunk {
                index: at + 1,
                hash,
                heading,
                headings,
                at: document.place_of(lines),
                lines,
                lead,
                text,
                ..notice.clone()
            });
        }
    }
    Ok(if chunks.is_empty() {
        vec![notice]
    } else {
        chunks
    })
}

/// The language of a file, as a code fence names it.
pub(crate) fn language(file: &str) -> String {
    paths::extension(file).unwrap_or_default().to_lowercase()
}
