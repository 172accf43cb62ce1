//! `okf-chunk`: cutting the sources that are new or have changed.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, Roots, files};
use okf_stream::{Output, input, note, trouble};
use okf_text::limits;

use crate::catalogue::{Catalogue, Entry, Reference};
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
    let cutter = Chunker {
        options,
        root,
        catalogue: &catalogue,
    };
    output.each(
        std::iter::once(cutter.sources(roots)?),
        |(found, is_gone), records| {
            let known = catalogue
                .references
                .get(&found.file)
                .filter(|it| !it.is_gone);
            let withdrawal = known.map(|known| cutter.notice(&found, known, None));
            let shown = || root.show_path(&found.path(root));
            match (!is_gone).then(|| cutter.chunks(&found).with_context(shown)) {
                Some(Ok(chunks)) => chunks.iter().for_each(|chunk| records.push(chunk)),
                Some(Err(error)) if error.is::<Skipped>() => {
                    note(&error);
                    // The wiki may have the text of a list of passwords, from before it was known for one.
                    withdrawal
                        .iter()
                        .filter(|_| Skipped::is_for_secrets(&error))
                        .for_each(|it| records.push(it));
                }
                Some(Err(error)) => trouble(error),
                None => withdrawal.iter().for_each(|it| records.push(it)),
            }
        },
    );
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
        let (root, references) = (self.root, &self.catalogue.references);
        let is_known = |file: &str| references.contains_key(file);
        let mut survey = Survey::new(root, &is_known, true);
        for operand in input::paths_or_stdin(&self.options.sources, "name a folder of sources")? {
            let (path, shown) = (roots.absolute(&operand.path), operand.path.display());
            let is_missing = files::is_missing(&path);
            match path.metadata() {
                // A folder that is not there may be a slip, and must not withdraw all that came from it.
                Err(_) if is_missing && is_known(&source::file_of(root, &path)) => {
                    survey.add(&path)
                }
                Err(_) if is_missing && operand.is_from_stdin => {
                    note(format!("{shown}: skipped, no such file"))
                }
                Err(error) => trouble(format!("{shown}: {error}")),
                Ok(_) => survey.add(&path),
            }
        }
        let places = CodePlaces::among(root, &self.options.sources, survey.sources());
        let is_wanted = |found: &&Found| match places.use_of(found) {
            _ if !self.options.only_modules || is_known(&found.file) => true,
            Use::Document => true,
            Use::Code => !okf_outline::kinds::is_test(&found.file),
            Use::Accessory => false,
        };
        let mut all: Vec<_> = survey
            .sources()
            .filter(is_wanted)
            .map(|it| (it.clone(), false))
            .collect();
        for (file, reference) in references.iter().filter(|(_, it)| !it.is_gone) {
            match survey.is_gone(file, reference.exported_in.as_deref()) {
                Ok(is_gone) => all.extend(is_gone.then(|| (Found::at(file), true))),
                Err(error) => trouble(format!("{file}: left as it is: {error:#}")),
            }
        }
        all.sort_by(|a, b| a.0.file.cmp(&b.0.file));
        Ok(all)
    }

    /// All the chunks of a source, or none if the wiki has it as it is.
    fn chunks(&self, found: &Found) -> Result<Vec<Chunk>> {
        let (root, bytes) = (self.root, Document::bytes(self.root, found)?);
        Skipped::if_only_secrets(found.location(), &bytes)?;
        let known = self.catalogue.references.get(&found.file);
        let done = known.filter(|it| self.is_done(found, it));
        let relisting = |known: &Reference| {
            let is_due = !known.lists(&self.catalogue.citing(known));
            Vec::from_iter(is_due.then(|| self.notice(found, known, known.hash.clone())))
        };
        let has_bytes = |it: &&Reference| {
            it.has_file(root, &bytes)
                .unwrap_or_else(|| it.hash == source::hash_of_text(&bytes))
        };
        if let Some(known) = done.filter(has_bytes) {
            return Ok(relisting(known));
        }
        let document = Document::of(root, found, bytes, &self.options.converters)?;
        let has_text =
            |it: &Reference| it.file_hash.is_none() && it.hash.as_ref() == Some(&document.hash);
        if let Some(known) =
            done.filter(|it| has_text(it) || crate::migration::is_unchanged(root, it, &document))
        {
            return Ok(relisting(known));
        }
        let pieces = cut::cut(&document, self.options.budget);
        let blank = self.blank(found, document.about(self.options.budget), pieces.len());
        document
            .warnings
            .iter()
            .for_each(|it| note(format!("{}: {it}", blank.path)));
        if pieces.is_empty() {
            ensure!(known.is_some(), Skipped("it has no text"));
            return Ok(vec![blank]);
        }
        let chunk = |(
            cut::Piece {
                heading,
                lines,
                lead,
                text,
                hash,
            },
            index,
        )| {
            let (headings, at) = (document.headings_above(lines.0), document.place_of(lines));
            Chunk {
                index,
                hash,
                heading,
                headings,
                at,
                lines,
                lead,
                text,
                ..blank.clone()
            }
        };
        Ok(pieces.into_iter().zip(1..).map(chunk).collect())
    }

    /// Whether the import has finished with a source, unless that has changed.
    fn is_done(&self, found: &Found, known: &Reference) -> bool {
        // The record must lead to the original, or the claims on its copy would count as stale.
        let has_moved = known
            .exported_in
            .as_ref()
            .is_some_and(|it| files::is_missing(&source::path_of(self.root, it)));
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
        note(format!(
            "{}: taken in again, since {why}",
            self.root.show_path(&found.path(self.root))
        ));
        false
    }

    /// The chunk with no text for a source that has not been read. It has no `hash` if it is gone.
    fn notice(&self, found: &Found, known: &Reference, hash: Option<String>) -> Chunk {
        let (file, title, budget) = (found.file.clone(), known.title.clone(), self.options.budget);
        self.blank(
            found,
            About {
                file,
                title,
                hash,
                budget,
                ..About::default()
            },
            0,
        )
    }

    fn blank(&self, found: &Found, source: About, count: usize) -> Chunk {
        let (root, path) = (
            self.root.shown.clone(),
            self.root.show_path(&found.path(self.root)),
        );
        Chunk {
            root,
            path,
            source,
            count,
            ..Chunk::default()
        }
    }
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
