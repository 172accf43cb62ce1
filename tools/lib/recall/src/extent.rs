//! What a question is put to: some wikis with their sources, or only some of their pages.

use std::path::PathBuf;
use std::sync::Arc;

use okf_bundle::walk::Walk;
use okf_bundle::{PageRef, Passage, Root, Selection};
use okf_rank::search::Corpus;
use okf_text::paths;
use rustc_hash::FxHashSet;

/// The pages and sources that may be shown.
pub struct Extent {
    pub(crate) roots: Vec<Arc<Root>>,
    /// All the pages of those wikis, which say where the sources are and how rare a word is.
    pub(crate) corpus: Corpus,
    /// The paths of the pages that were named, unless whole wikis were.
    pub(crate) named: Option<FxHashSet<String>>,
    /// Where sources are looked for, if not in the usual places.
    pub(crate) places: Vec<PathBuf>,
}

impl Extent {
    /// A whole wiki.
    pub fn of_wiki(root: &Arc<Root>) -> Extent {
        Extent::of_wikis(vec![root.clone()])
    }

    fn of_wikis(roots: Vec<Arc<Root>>) -> Extent {
        let pages_of = |root: &Arc<Root>| -> Vec<PageRef> {
            let files = Walk::bundle(root, "").filter(|file| paths::is_concept(file));
            files.map(|file| root.page(file)).collect()
        };
        let corpus = Corpus {
            pages: roots.iter().flat_map(pages_of).collect(),
            passages: Vec::new(),
            is_of_folders: true,
        };
        Extent {
            roots,
            corpus,
            named: None,
            places: Vec::new(),
        }
    }

    /// What the user named. Anything less than whole wikis narrows it to those pages, and the lines that they cite.
    pub fn of(selection: Selection) -> Extent {
        let mut extent = Extent::of_wikis(selection.roots());
        let parts = selection.parts();
        if parts
            .iter()
            .all(|part| part.folders.iter().any(String::is_empty))
        {
            return extent;
        }
        let listed: FxHashSet<String> = extent.corpus.pages.iter().map(PageRef::path).collect();
        let mut named = FxHashSet::default();
        for at in selection.pages() {
            if let Some(passage) = Passage::named_by(&at) {
                extent.corpus.passages.push(passage);
            } else if named.insert(at.path()) && !listed.contains(&at.path()) {
                extent.corpus.pages.push(at);
            }
        }
        Extent {
            named: Some(named),
            ..extent
        }
    }

    /// The same, with the sources under these absolute paths. With none, they are in the usual places.
    pub fn with_sources(self, places: Vec<PathBuf>) -> Extent {
        Extent { places, ..self }
    }

    /// Whether a page may be shown. The conventions tell how to write, and are no knowledge.
    pub(crate) fn has(&self, at: &PageRef) -> bool {
        match &self.named {
            Some(named) => named.contains(&at.path()),
            None => !paths::is_conventions(&at.file),
        }
    }
}
