//! What an ingest needs to know of the pages that are there: their names, their sources, and what is done.

use std::collections::BTreeMap;
use std::sync::Arc;

use okf_bundle::walk::Walk;
use okf_bundle::{Bundle, Page, Root};
use okf_stream::parallel;
use okf_text::{paths, text};
use rustc_hash::FxHashSet;

/// The folder of the pages that record sources.
pub const REFERENCES: &str = "references";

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
}

impl Reference {
    fn read(file: &str, page: &Page) -> Option<(String, Reference)> {
        let (front, owned) = (&page.front, |text: &str| text.to_owned());
        let reference = Reference {
            page: file.to_owned(),
            title: page.title(file).to_owned(),
            hash: front.text_of("source_hash").map(|hash| owned(hash.trim_start_matches("sha256:"))),
            chunks: front.get("chunks")?.words().into_iter().collect(),
            resource: front.text_of("resource").map(owned),
            is_gone: page.is_deprecated(),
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
}

impl Entry {
    pub fn read(file: &str, page: &Page) -> Entry {
        Entry {
            file: file.to_owned(),
            title: page.title(file).to_owned(),
            aliases: page.aliases(),
            concept_type: page.concept_type().unwrap_or_default().to_owned(),
            description: page.description().unwrap_or_default().to_owned(),
            cites: page.sources().filter_map(|source| source.resource.map(str::to_owned)).collect(),
            is_deprecated: page.is_deprecated(),
            is_drafted: page.is_drafted(),
        }
    }
}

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
    pub fn read(root: &Arc<Root>) -> Catalogue {
        let mut catalogue = Catalogue::default();
        if !root.dir.is_dir() {
            return catalogue;
        }
        let bundle = Bundle::open(root);
        catalogue.taken = bundle.files.iter().map(|file| text::fold_case(file)).collect();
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
        catalogue
    }

    /// Only the pages of sources that lie where they are put, which is quick in a wiki of any size.
    pub fn references(root: &Arc<Root>) -> BTreeMap<String, Reference> {
        let files = root.path(REFERENCES).is_dir().then(|| Walk::bundle(root, REFERENCES)).into_iter().flatten();
        let read = |file: String| Reference::read(&file, &root.page(&file).read());
        parallel::map(files.filter(|file| paths::is_concept(file)).collect(), read).into_iter().flatten().collect()
    }

    /// Takes a path for a new page that no other file has, nor a kept copy of a source beside it.
    pub fn new_file(&mut self, root: &Root, folder: &str, name: &str) -> String {
        let stem = paths::join(folder, &text::slug(name));
        let stems = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        let is_free = |file: String| !self.taken.contains(&file) && root.path(&file).symlink_metadata().is_err();
        let stem = stems
            .into_iter()
            .find(|stem| is_free(format!("{stem}.md")) && is_free(format!("{stem}.txt")))
            .unwrap_or_default();
        self.taken.insert(format!("{stem}.md"));
        format!("{stem}.md")
    }
}
