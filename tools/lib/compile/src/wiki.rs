//! A wiki as the loop sees it: its pages, its sources, and the names by which a writer knows them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use okf_bundle::{Bundle, Root};
use okf_evidence::Checker;
use okf_ingest::catalogue::{Catalogue, Entry};
use okf_ingest::reference::Recorded;
use okf_ingest::source::convert::Converters;
use okf_ingest::source::places::{CodePlaces, Use};
use okf_ingest::source::{self, Document, Found, Survey};
use okf_outline::Repository;
use okf_stream::trouble;
use okf_text::hash::sha256;
use okf_text::{paths, text};

/// A wiki, read once.
pub struct Wiki {
    pub bundle: Bundle,
    pub catalogue: Catalogue,
    pub(crate) converters: Converters,
    pub(crate) now: Timestamp,
    /// The files and folders in which sources are looked for.
    operands: Vec<PathBuf>,
    /// What is found there, looked for once.
    found: OnceLock<Vec<(Found, Use)>>,
    repository: OnceLock<Repository>,
}

impl Wiki {
    /// With no `sources`, they are those of `okf.yaml`, or else the project's `sources/`.
    pub fn open(root: &Arc<Root>, sources: &[PathBuf], now: Timestamp) -> Result<Wiki> {
        ensure!(root.dir.is_dir(), "no wiki at {}", root.shown);
        let operands = if sources.is_empty() {
            source::usual_places(root)?
        } else {
            sources.to_vec()
        };
        for missing in sources.iter().filter(|path| !path.exists()) {
            trouble(format!(
                "{}: no such file or folder of sources",
                root.show_path(missing)
            ));
        }
        let bundle = Bundle::open(root);
        Ok(Wiki {
            catalogue: Catalogue::of(&bundle)?,
            bundle,
            converters: Converters::downstream()?,
            now,
            operands,
            found: OnceLock::new(),
            repository: OnceLock::new(),
        })
    }

    pub(crate) fn root(&self) -> &Arc<Root> {
        &self.bundle.root
    }

    /// The sources that a writer reads.
    pub(crate) fn sources(&self) -> Vec<Found> {
        self.found(Use::Document).cloned().collect()
    }

    /// The sources that are a body of code, as `okf-code` reads them.
    pub(crate) fn repository(&self) -> &Repository {
        self.repository.get_or_init(|| {
            let files: Vec<&String> = self.found(Use::Code).map(|it| &it.file).collect();
            Repository::read(&self.root().project, &files)
                .map_err(trouble)
                .unwrap_or_default()
        })
    }

    pub(crate) fn found(&self, wanted: Use) -> impl Iterator<Item = &Found> {
        let all = self.found.get_or_init(|| self.survey()).iter();
        all.filter(move |(_, own)| *own == wanted)
            .map(|(found, _)| found)
    }

    /// The sources under the operands, and those that are recorded and still there.
    fn survey(&self) -> Vec<(Found, Use)> {
        let root = self.root();
        let is_known = |file: &str| self.catalogue.references.contains_key(file);
        let mut survey = Survey::new(root, &is_known, false);
        let recorded = self
            .catalogue
            .references
            .iter()
            .map(|(file, it)| source::path_of(root, it.exported_in.as_ref().unwrap_or(file)));
        // A page may come from a stranger, so a source that only it names must lie within the project.
        let elsewhere = recorded.filter(|path| {
            !self.operands.iter().any(|it| path.starts_with(it)) && root.permit(path).is_ok()
        });
        for path in self
            .operands
            .iter()
            .cloned()
            .chain(elsewhere)
            .collect::<BTreeSet<_>>()
        {
            survey.add(&path);
        }
        let places = CodePlaces::among(root, &self.operands, survey.sources());
        survey
            .sources()
            .map(|found| (found.clone(), places.use_of(found)))
            .collect()
    }

    /// Reads a source. One that has no page yet is given one that `taken` does not have.
    pub(crate) fn open_source(&self, found: &Found, taken: &mut Catalogue) -> Result<Recorded> {
        let root = self.root();
        let shown = || root.show_path(&found.path(root));
        let document = Document::open(root, found, &self.converters).with_context(shown)?;
        let known = self.catalogue.references.get(&found.file);
        let page = known.map_or_else(
            || taken.reference_page(root, &document.about(0)),
            |it| it.page.clone(),
        );
        Recorded::new(root, document, page, known)
    }

    /// The name by which a reply cites a source: its path in `sources/` or the project, or for an exported page its title.
    pub(crate) fn source_name(&self, file: &str, title: &str) -> String {
        let inner = file
            .strip_prefix("sources/")
            .filter(|inner| !source::path_of(self.root(), inner).exists())
            .unwrap_or(file);
        if source::is_export_key(file)
            || inner.contains([',', ';', '[', ']', '|', '#', '~', '*', '`', ':'])
            || inner.contains(char::is_control)
        {
            format!(
                "{}@{}",
                text::slug(&text::shorten(title.trim_start_matches("Source: "), 30)),
                short_key(file)
            )
        } else {
            inner.to_owned()
        }
    }

    /// The name by which a reply cites the file of a `repo://` resource.
    pub(crate) fn resource_name(&self, resource: &str) -> String {
        let resource = resource.split('#').next().unwrap_or_default();
        match self
            .catalogue
            .references
            .iter()
            .find(|(_, it)| it.resource.as_deref() == Some(resource))
        {
            Some((file, reference)) => self.source_name(file, &reference.title),
            None => self.source_name(
                &paths::decode(resource.trim_start_matches("repo://")),
                "source",
            ),
        }
    }

    /// The concepts that a writer may write: all but the conventions.
    pub(crate) fn pages(&self) -> impl Iterator<Item = &Entry> {
        self.catalogue
            .entries
            .iter()
            .filter(|entry| !is_conventions(&entry.file))
    }
}

pub(crate) fn short_key(file: &str) -> String {
    sha256(file)[..6].to_owned()
}

/// Whether a file tells writers how to write, in our spelling or another tool's.
pub(crate) fn is_conventions(file: &str) -> bool {
    let name = paths::name(file);
    name.eq_ignore_ascii_case("conventions.md")
        || ["AGENTS.md", "CLAUDE.md", "INSTRUCTIONS.md", "WIKI.md"].contains(&name)
}

/// Has the checker see a source as it is now, also where the wiki's copy of it is older.
pub(crate) fn assume(checker: &Checker, root: &Root, source: &Recorded) -> Result<PathBuf> {
    let (path, _) = okf_evidence::resource::parse(root, &source.resource)?;
    let Document { title, facts, .. } = &source.document;
    let about: Vec<&str> = [Some(title), facts.date.as_ref(), facts.author.as_ref()]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    checker.assume(root, &path, source.document.evidence(), &about.join("\n"));
    Ok(path)
}
