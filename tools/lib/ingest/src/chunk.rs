//! `okf-chunk`: cutting the sources that are new or have changed.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, Roots, files};
use okf_stream::{Output, Records, input, note, trouble};
use okf_text::limits;

use crate::catalogue::{Catalogue, Entry, Reference};
use crate::migration;
use crate::records::{About, Chunk};
use crate::source::convert::Converters;
use crate::source::places::{CodePlaces, Use};
use crate::source::{self, Document, Found, Skipped, Survey, cut};

/// Which sources are cut, and how.
pub struct ChunkOptions {
    /// Folders or files; with none, the paths on stdin.
    pub sources: Vec<PathBuf>,
    /// The most tokens in a chunk.
    pub budget: usize,
    /// Whether the sources that are done are cut too.
    pub force: bool,
    pub converters: Converters,
    /// Whether, of a body of code, its tests and the files that are no code are passed over.
    pub only_modules: bool,
}

/// Prints the chunks of the new and changed sources, in the order of their paths.
pub fn run(
    options: &ChunkOptions,
    roots: &Roots,
    root: &Arc<Root>,
    output: &mut Output,
) -> Result<()> {
    okf_edit::Writer::settle(root)?;
    let catalogue = Catalogue::read(root)?;
    let chunker = Chunker {
        options,
        root,
        catalogue: &catalogue,
    };
    let sources = chunker.sources(roots)?;
    output.each(std::iter::once(sources), |(found, is_gone), records| {
        if is_gone {
            chunker.print_withdrawal(&found, records)
        } else {
            chunker.print_chunks(&found, records)
        }
    });
    Ok(())
}

struct Chunker<'a> {
    options: &'a ChunkOptions,
    root: &'a Arc<Root>,
    catalogue: &'a Catalogue,
}

impl Chunker<'_> {
    /// The sources under the operands, each with whether it is gone.
    fn sources(&self, roots: &Roots) -> Result<Vec<(Found, bool)>> {
        let is_known = |file: &str| self.is_known(file);
        let mut survey = Survey::new(self.root, &is_known, true);
        self.add_operands(roots, &mut survey)?;
        let places = CodePlaces::among(self.root, &self.options.sources, survey.sources());
        let wanted = survey.sources().filter(|it| self.is_wanted(it, &places));
        let mut all: Vec<_> = wanted.map(|found| (found.clone(), false)).collect();
        let references = self.catalogue.references.iter();
        for (file, reference) in references.filter(|(_, reference)| !reference.is_gone) {
            match survey.is_gone(file, reference.exported_in.as_deref()) {
                Ok(is_gone) => all.extend(is_gone.then(|| (Found::at(file), true))),
                Err(error) => trouble(format!("{file}: left as it is: {error:#}")),
            }
        }
        all.sort_by(|a, b| a.0.file.cmp(&b.0.file));
        Ok(all)
    }

    fn add_operands(&self, roots: &Roots, survey: &mut Survey) -> Result<()> {
        for operand in input::paths_or_stdin(&self.options.sources, "name a folder of sources")? {
            let (path, shown) = (roots.absolute(&operand.path), operand.path.display());
            let is_missing = files::is_missing(&path);
            match path.metadata() {
                // A folder that is not there may be a slip, and must not withdraw all that came from it.
                Err(_) if is_missing && self.is_known(&source::file_of(self.root, &path)) => {
                    survey.add(&path)
                }
                Err(_) if is_missing && operand.is_from_stdin => {
                    note(format!("{shown}: skipped, no such file"))
                }
                Err(error) => trouble(format!("{shown}: {error}")),
                Ok(_) => survey.add(&path),
            }
        }
        Ok(())
    }

    fn is_known(&self, file: &str) -> bool {
        self.catalogue.references.contains_key(file)
    }

    fn is_wanted(&self, found: &Found, places: &CodePlaces) -> bool {
        match places.use_of(found) {
            _ if !self.options.only_modules || self.is_known(&found.file) => true,
            Use::Document => true,
            Use::Code => !okf_outline::kinds::is_test(&found.file),
            Use::Accessory => false,
        }
    }

    fn print_chunks(&self, found: &Found, records: &mut Records) {
        match self.chunks(found).with_context(|| self.show(found)) {
            Ok(chunks) => chunks.iter().for_each(|chunk| records.push(chunk)),
            Err(error) if error.is::<Skipped>() => {
                note(&error);
                // The wiki may have the text of a list of passwords, from before it was known for one.
                if Skipped::is_for_secrets(&error) {
                    self.print_withdrawal(found, records);
                }
            }
            Err(error) => trouble(error),
        }
    }

    /// Says that a source is gone, if the wiki still has it.
    fn print_withdrawal(&self, found: &Found, records: &mut Records) {
        if let Some(known) = self.catalogue.references.get(&found.file)
            && !known.is_gone
        {
            records.push(&self.notice(found, known, None));
        }
    }

    /// All the chunks of a source, or none if the wiki has it as it is.
    fn chunks(&self, found: &Found) -> Result<Vec<Chunk>> {
        let bytes = Document::bytes(self.root, found)?;
        Skipped::if_only_secrets(found.location(), &bytes)?;
        let known = self.catalogue.references.get(&found.file);
        let done = known.filter(|known| self.is_done(found, known));
        if let Some(done) = done.filter(|done| has_bytes(self.root, done, &bytes)) {
            return Ok(self.relisting(found, done));
        }
        let document = Document::of(self.root, found, bytes, &self.options.converters)?;
        if let Some(done) = done.filter(|done| has_text(self.root, done, &document)) {
            return Ok(self.relisting(found, done));
        }
        let pieces = cut::cut(&document, self.options.budget);
        let blank = self.blank(found, document.about(self.options.budget), pieces.len());
        for warning in &document.warnings {
            note(format!("{}: {warning}", blank.path));
        }
        if pieces.is_empty() {
            ensure!(known.is_some(), Skipped("it has no text"));
            return Ok(vec![blank]);
        }
        let chunk = |(piece, index): (cut::Piece, usize)| Chunk {
            index,
            hash: piece.hash,
            heading: piece.heading,
            headings: document.headings_above(piece.lines.0),
            at: document.place_of(piece.lines),
            lines: piece.lines,
            lead: piece.lead,
            text: piece.text,
            ..blank.clone()
        };
        Ok(pieces.into_iter().zip(1..).map(chunk).collect())
    }

    /// Whether the import has finished with a source, unless that has changed.
    fn is_done(&self, found: &Found, known: &Reference) -> bool {
        // The record must lead to the original, or the claims on its copy would count as stale.
        let is_missing = |export: &str| files::is_missing(&source::path_of(self.root, export));
        let has_moved = known.exported_in.as_deref().is_some_and(is_missing);
        if self.options.force || known.is_gone || known.hash.is_none() || has_moved {
            return false;
        }
        let why = match page_that_lost_it(self.catalogue, known) {
            Some(page) => format!("{} no longer cites it", page.file),
            None if keeps_secret(self.root, found, known) => {
                "the wiki's text of it has a secret".to_owned()
            }
            None => return true,
        };
        note(format!("{}: taken in again, since {why}", self.show(found)));
        false
    }

    /// For a source that has not changed: a notice, if other pages cite it than its page lists.
    fn relisting(&self, found: &Found, known: &Reference) -> Vec<Chunk> {
        let is_due = !known.lists(&self.catalogue.citing(known));
        Vec::from_iter(is_due.then(|| self.notice(found, known, known.hash.clone())))
    }

    /// The chunk with no text for a source that has not been read. It has no `hash` if it is gone.
    fn notice(&self, found: &Found, known: &Reference, hash: Option<String>) -> Chunk {
        let source = About {
            file: found.file.clone(),
            title: known.title.clone(),
            hash,
            budget: self.options.budget,
            ..About::default()
        };
        self.blank(found, source, 0)
    }

    fn blank(&self, found: &Found, source: About, count: usize) -> Chunk {
        Chunk {
            root: self.root.shown.clone(),
            path: self.show(found),
            source,
            count,
            ..Chunk::default()
        }
    }

    fn show(&self, found: &Found) -> String {
        self.root.show_path(&found.path(self.root))
    }
}

/// Whether the wiki has a source as it is, as far as can be told without converting it.
fn has_bytes(root: &Root, known: &Reference, bytes: &[u8]) -> bool {
    let has_file = known.has_file(root, bytes);
    has_file.unwrap_or_else(|| known.hash == source::hash_of_text(bytes))
}

/// Whether the wiki has a source as it is, by its text.
fn has_text(root: &Root, known: &Reference, document: &Document) -> bool {
    let has_hash = known.file_hash.is_none() && known.hash.as_ref() == Some(&document.hash);
    has_hash || migration::is_unchanged(root, known, document)
}

/// The page of a section that no longer cites the source which lists it has lost what that gave, as when a merge keeps
/// one side.
fn page_that_lost_it<'a>(catalogue: &'a Catalogue, known: &Reference) -> Option<&'a Entry> {
    let entries = &catalogue.entries;
    let entry =
        |file: &String| Some(&entries[entries.binary_search_by(|it| it.file.cmp(file)).ok()?]);
    let has_lost = |it: &&Entry| {
        it.is_section_page && !known.resource.iter().any(|own| it.cites.contains(own))
    };
    known.listed.iter().filter_map(entry).find(has_lost)
}

/// Whether the page or the kept copy of a source has a secret, as those may that were written with fewer patterns.
fn keeps_secret(root: &Root, found: &Found, reference: &Reference) -> bool {
    let copy = reference.copy(root, &found.file);
    let kept = std::iter::once(&reference.page).chain(&copy);
    let mut texts = kept.flat_map(|file| files::read_text(&root.path(file), limits::PAGE));
    texts.any(|text| !okf_text::secrets::find(&text).is_empty())
}
