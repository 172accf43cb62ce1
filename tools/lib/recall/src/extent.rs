//! What a question is put to: some wikis with their sources, or only some of their pages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use okf_bundle::walk::{Ignores, Walk};
use okf_bundle::{Operands, PageRef, Passage, Root, Roots, Scope, Selection, is_marked};
use okf_outline::kinds;
use okf_rank::search::Corpus;
use okf_stream::input;
use okf_text::paths;
use rustc_hash::FxHashSet;

/// The pages and sources that may be shown.
pub struct Extent {
    pub(crate) roots: Vec<Arc<Root>>,
    /// All the pages of those wikis, which say where the sources are and how rare a word is.
    pub(crate) corpus: Corpus,
    /// The paths of the pages that were named, unless whole wikis were.
    pub(crate) named: Option<FxHashSet<String>>,
    /// The files and folders of sources that were named in place of pages.
    pub(crate) named_places: Vec<PathBuf>,
    /// Where sources are looked for, if not in the usual places.
    pub(crate) places: Vec<PathBuf>,
}

/// The wiki of a project that is none itself.
fn wiki_of(project: &Path) -> Option<PathBuf> {
    Some(project.join("wiki")).filter(|wiki| is_marked(wiki) && !is_marked(project))
}

/// The wiki in whose `sources/` a file or a folder lies, or whose code it is.
fn wiki_beside(path: &Path) -> Option<PathBuf> {
    let sources = path.ancestors().find(|it| it.ends_with("sources"));
    let of_documents = sources.and_then(|it| wiki_of(it.parent()?));
    of_documents
        .or_else(|| wiki_of_code(path))
        .filter(|_| path.exists())
}

fn wiki_of_code(path: &Path) -> Option<PathBuf> {
    let wiki = path
        .ancestors()
        .skip(1)
        .take_while(|it| !is_marked(it))
        .find_map(wiki_of);
    let is_code = || match path.is_dir() {
        true => {
            let files = Vec::from_iter(Walk::plain(
                path,
                &Ignores::above(path, path, &[".gitignore"]),
            ));
            kinds::is_mostly_code(files.iter().map(String::as_str))
        }
        false => kinds::is_code(&path.to_string_lossy()),
    };
    wiki.filter(|_| !is_marked(path) && is_code())
}

impl Extent {
    /// A whole wiki.
    pub fn of_wiki(root: &Arc<Root>) -> Extent {
        Extent::of_wikis(vec![root.clone()])
    }

    /// What some operands name, or stdin does. With neither, it is the wiki here.
    pub fn named_by(operands: &Operands, sources: &[PathBuf]) -> Result<Extent> {
        let mut roots = Roots::new(&operands.roots)?;
        let absolute = |all: &[PathBuf]| Vec::from_iter(all.iter().map(|it| roots.absolute(it)));
        let (named, sources, here) = (
            absolute(&operands.paths),
            absolute(sources),
            roots.absolute("."),
        );
        let mut whole = |wiki: &Path| {
            let root = roots.of_folder(paths::between(&here, wiki).as_ref())?;
            anyhow::Ok(Extent::of_wiki(&root))
        };
        let beside: Option<Vec<PathBuf>> = named.iter().map(|it| wiki_beside(it)).collect();
        // Taken for pages, a project or its sources would be searched only in part.
        let extent = match (&named[..], beside.as_deref()) {
            ([], _) if !input::has_stdin()? => Extent::of_wiki(&roots.for_new_pages()?),
            ([project], _) if let Some(wiki) = wiki_of(project) => whole(&wiki)?,
            (_, Some([wiki, ..])) => Extent {
                named: Some(FxHashSet::default()),
                named_places: named,
                ..whole(wiki)?
            },
            _ => Extent::of(operands.drain(Scope::WithPassages)?),
        };
        Ok(extent.with_sources(sources))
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
            named_places: Vec::new(),
            places: Vec::new(),
        }
    }

    /// What the user named. Anything less than whole wikis narrows it to those pages, and the lines that they cite.
    fn of(selection: Selection) -> Extent {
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
