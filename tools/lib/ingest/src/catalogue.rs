//! What an ingest needs to know of the pages that are there: their names, their sources, and what is done.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use okf_bundle::sources::{EXPORTED_IN, FILE_HASH, references_folder};
use okf_bundle::walk::Walk;
use okf_bundle::{Bundle, Page, Root, sidecar};
use okf_stream::parallel;
use okf_text::{paths, text};
use rustc_hash::FxHashSet;

use crate::records::{About, Format};
use crate::source::name_in_words;

/// The two regions of the page of a source: the pages that draw on the source, and the text of the source.
pub const LISTING: &str = "okf:pages";
pub const IMPORT: &str = "okf:import";

/// The links in the listing. The rest of the page may be long, and is not parsed.
fn listed_in(file: &str, page: &Page) -> Vec<String> {
    let after = page
        .body_text()
        .split_once(&format!("<!-- {LISTING} -->"))
        .unwrap_or_default()
        .1;
    let listing = Page::plain(after.split("<!--").next().unwrap_or_default().to_owned());
    listing
        .links()
        .iter()
        .map(|link| paths::join(paths::folder(file), &paths::decode(&link.href)))
        .collect()
}

/// The page of a source. It is the only record of what has been ingested.
pub struct Reference {
    pub page: String,
    pub title: String,
    /// The hash of the text, once every chunk of it is done.
    pub hash: Option<String>,
    pub chunks: FxHashSet<String>,
    /// The `repo://` resource that claims are pinned to.
    pub resource: Option<String>,
    pub is_gone: bool,
    /// The hash of the file that the text was converted from.
    pub file_hash: Option<String>,
    /// For a page of an export, the operand under which it was found.
    pub exported_in: Option<String>,
    /// Whether the page holds the text of the source.
    pub is_import: bool,
    /// The pages that it lists as drawing on the source.
    pub listed: Vec<String>,
}

impl Reference {
    /// The text that the wiki keeps of the source, as a bundle path, if claims are pinned to that.
    pub fn copy(&self, root: &Root, source: &str) -> Option<String> {
        let resource = self
            .resource
            .as_ref()
            .filter(|it| **it != sidecar::resource_of(source))?;
        root.file_of(&okf_evidence::resource::parse(root, resource).ok()?.0)
            .filter(|file| file.ends_with(".txt"))
    }

    /// Whether these are the bytes that its text was converted from. None if it has no hash of those.
    pub fn has_file(&self, root: &Root, bytes: &[u8]) -> Option<bool> {
        Some(okf_evidence::is_recorded_file(
            root,
            &self.page,
            self.file_hash.as_ref()?,
            bytes,
        ))
    }

    fn read(file: &str, page: &Page) -> Option<(String, Reference)> {
        let (front, owned) = (&page.front, |text: &str| text.to_owned());
        let reference = Reference {
            page: file.to_owned(),
            title: page.title(file).to_owned(),
            hash: front
                .text_of("source_hash")
                .map(|hash| owned(hash.trim_start_matches("sha256:"))),
            chunks: front.get("chunks")?.words().into_iter().collect(),
            resource: front.text_of("resource").map(owned),
            is_gone: page.is_deprecated(),
            file_hash: front
                .text_of(FILE_HASH)
                .map(|hash| owned(hash.trim_start_matches("sha256:"))),
            exported_in: front.text_of(EXPORTED_IN).map(owned),
            is_import: page.text.contains(&format!("<!-- {IMPORT} -->")),
            listed: listed_in(file, page),
        };
        Some((owned(front.text_of("source")?), reference))
    }
}

/// A concept that is not the page of a source.
pub struct Entry {
    pub file: String,
    pub title: String,
    pub aliases: Vec<String>,
    pub concept_type: String,
    pub description: String,
    /// The resources in its `sources`.
    pub cites: Vec<String>,
    pub is_deprecated: bool,
    /// Whether an ingest made the page.
    pub is_drafted: bool,
    pub tags: Vec<String>,
    /// Whether it may have a link by name.
    pub links_by_name: bool,
}

impl Entry {
    pub fn read(file: &str, page: &Page) -> Entry {
        Entry {
            file: file.to_owned(),
            title: page.title(file).to_owned(),
            aliases: page.aliases(),
            concept_type: page.concept_type().unwrap_or_default().to_owned(),
            description: page.description().unwrap_or_default().to_owned(),
            cites: page
                .sources()
                .filter_map(|source| source.resource.map(str::to_owned))
                .collect(),
            is_deprecated: page.is_deprecated(),
            is_drafted: page.is_drafted(),
            tags: page.tags(),
            links_by_name: page.body_text().contains("[["),
        }
    }
}

/// The pages of a wiki, as far as an ingest needs them.
#[derive(Default)]
pub struct Catalogue {
    pub entries: Vec<Entry>,
    /// By the path of each source from the project.
    pub references: BTreeMap<String, Reference>,
    /// Every path in use, in lower case, since some file systems do not tell the cases apart.
    taken: FxHashSet<String>,
}

impl Catalogue {
    /// Reads every concept of a wiki, which need not exist yet.
    pub fn read(root: &Arc<Root>) -> Result<Catalogue> {
        if root.dir.is_dir() {
            Catalogue::of(&Bundle::open(root))
        } else {
            Ok(Catalogue::default())
        }
    }

    /// Reads every concept of a bundle. A page that cannot be opened may be the record of a source, so that fails.
    pub fn of(bundle: &Bundle) -> Result<Catalogue> {
        let taken = bundle
            .files
            .iter()
            .map(|file| text::fold_case(file))
            .collect();
        let mut catalogue = Catalogue {
            taken,
            ..Catalogue::default()
        };
        let read = |file: &str| {
            let page = bundle.read(file);
            Reference::read(file, &page).ok_or_else(|| Box::new(Entry::read(file, &page)))
        };
        for read in parallel::map(bundle.concepts(), read) {
            match read {
                Ok((source, reference)) => _ = catalogue.references.insert(source, reference),
                Err(entry) => catalogue.entries.push(*entry),
            }
        }
        bundle.ensure_all_read()?;
        Ok(catalogue)
    }

    /// The page that records a source: the one that does, or else a new one.
    pub fn reference_page(&mut self, root: &Root, source: &About) -> String {
        if let Some(known) = self.references.get(&source.file) {
            return known.page.clone();
        }
        let is_known_by_title =
            source.exported.is_some() || matches!(source.format, Format::Code | Format::Data);
        let name = if is_known_by_title {
            source.title.clone()
        } else {
            name_in_words(&source.file)
        };
        self.new_file(root, references_folder(root), &name)
    }

    /// A catalogue that only knows which paths are taken, to give out new ones.
    pub fn blank(&self) -> Catalogue {
        Catalogue {
            taken: self.taken.clone(),
            ..Catalogue::default()
        }
    }

    /// The page that records each source.
    pub fn source_pages(&self) -> BTreeMap<String, String> {
        self.references
            .iter()
            .map(|(file, reference)| (file.clone(), reference.page.clone()))
            .collect()
    }

    /// Only the pages of sources that lie where they are put, which is quick in a wiki of any size.
    pub fn references(root: &Arc<Root>) -> BTreeMap<String, Reference> {
        let folder = references_folder(root);
        let files = root
            .path(folder)
            .is_dir()
            .then(|| Walk::bundle(root, folder))
            .into_iter()
            .flatten();
        let read = |file: String| Reference::read(&file, &root.page(&file).read());
        parallel::map(files.filter(|file| paths::is_concept(file)).collect(), read)
            .into_iter()
            .flatten()
            .collect()
    }

    /// Takes a path for a new page that no other file has, nor a kept copy of a source beside it.
    pub fn new_file(&mut self, root: &Root, folder: &str, name: &str) -> String {
        let stem = paths::join(folder, &text::slug(name));
        let stems = (1..).map(|number| {
            if number == 1 {
                stem.clone()
            } else {
                format!("{stem}-{number}")
            }
        });
        let is_free = |file: String| {
            !self.taken.contains(&text::fold_case(&file))
                && root.path(&file).symlink_metadata().is_err()
        };
        let stem = stems
            .into_iter()
            .find(|stem| is_free(format!("{stem}.md")) && is_free(format!("{stem}.txt")))
            .unwrap_or_default();
        self.taken.insert(text::fold_case(&format!("{stem}.md")));
        format!("{stem}.md")
    }
}
