//! A whole bundle: the list of its files, and what links need to know of them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, bail};
use okf_stream::{Cache, trouble};
use okf_text::{limits, paths, text};
use rustc_hash::FxHashMap;

use crate::names::{Names, Suggestions};
use crate::walk::Walk;
use crate::{Anchors, Page, Root, files};

/// Where the content of a bundle comes from: the disk, git, or a planned edit.
pub trait Store: Send + Sync {
    /// The bytes of a file.
    fn read(&self, file: &str) -> Result<Vec<u8>>;
    /// Whether there is a file or folder that is not in the list: an ignored one, or one beyond the bundle.
    fn has(&self, path: &str) -> bool;
}

/// The work tree.
pub struct Disk(pub Arc<Root>);

impl Store for Disk {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        // A sidecar is many times the size of its page.
        let limit = match file.starts_with(crate::sidecar::FOLDER) {
            true => limits::LINE,
            false => limits::PAGE,
        };
        files::read(&self.0.path(file), limit)
    }

    fn has(&self, path: &str) -> bool {
        self.0.path(path).exists()
    }
}

/// The files of a bundle. Names, titles and anchors are gathered only when a link needs them.
pub struct Bundle {
    pub root: Arc<Root>,
    /// Every file, in order.
    pub files: Vec<String>,
    pub store: Box<dyn Store>,
    positions: FxHashMap<Box<str>, usize>,
    pub(crate) source_folders: OnceLock<Vec<String>>,
    names: OnceLock<Names>,
    /// Pages that were read for their names, by position, until they are asked for.
    held: OnceLock<Vec<Mutex<Option<Page>>>>,
    titles: OnceLock<Names>,
    suggestions: OnceLock<Suggestions>,
    anchors: Cache<usize, Anchors>,
    /// The files and folders that are there, and that the disk would not give.
    failures: Mutex<BTreeSet<String>>,
}

impl Bundle {
    /// Lists the bundle on disk.
    pub fn open(root: &Arc<Root>) -> Bundle {
        let mut walk = Walk::bundle(root, "");
        let bundle = Bundle::with_store(root, walk.all(), Disk(root.clone()));
        Bundle {
            failures: Mutex::new(walk.unlisted.into_iter().collect()),
            ..bundle
        }
    }

    /// The bundle on disk with no file listed, for a caller that knows the paths of those that it reads.
    pub fn unlisted(root: &Arc<Root>) -> Bundle {
        Bundle::with_store(root, Vec::new(), Disk(root.clone()))
    }

    /// A bundle of these files.
    pub fn with_store(
        root: &Arc<Root>,
        mut files: Vec<String>,
        store: impl Store + 'static,
    ) -> Bundle {
        files.sort_unstable();
        files.dedup();
        let names = files.iter().map(|file| file.as_str().into());
        Bundle {
            root: root.clone(),
            positions: names.zip(0..).collect(),
            files,
            store: Box::new(store),
            source_folders: OnceLock::new(),
            names: OnceLock::new(),
            held: OnceLock::new(),
            titles: OnceLock::new(),
            suggestions: OnceLock::new(),
            anchors: Cache::default(),
            failures: Mutex::default(),
        }
    }

    /// The place of a file in `files`.
    pub fn position(&self, file: &str) -> Option<usize> {
        self.positions.get(file).copied()
    }

    /// The files below a folder.
    pub fn below(&self, folder: &str) -> &[String] {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let from = &self.files[self.files.partition_point(|file| *file < prefix)..];
        &from[..from.partition_point(|file| file.starts_with(&prefix))]
    }

    /// The Markdown files, indexes and logs included.
    pub fn pages(&self) -> Vec<&str> {
        let files = self.files.iter().map(String::as_str);
        files.filter(|file| file.ends_with(".md")).collect()
    }

    /// The pages that are concepts.
    pub fn concepts(&self) -> Vec<&str> {
        let files = self.files.iter().map(String::as_str);
        files.filter(|file| paths::is_concept(file)).collect()
    }

    /// Reads a page. A bad one comes back with `error` set; a failure of the disk is also trouble, once.
    pub fn read(&self, file: &str) -> Page {
        if let Some(page) = self.held(file).and_then(|mut place| place.take()) {
            return page;
        }
        let bytes = self.store.read(file);
        if let Err(error) = &bytes
            && files::is_disk_failure(error)
            && self.failures().insert(file.to_owned())
        {
            trouble(format!("{}: {error}", self.root.show(file)));
        }
        Page::from_bytes(bytes).under(self.root.version())
    }

    /// The place where a page is kept until it is asked for, if pages are kept.
    fn held(&self, file: &str) -> Option<MutexGuard<'_, Option<Page>>> {
        self.held.get()?[self.position(file)?].lock().ok()
    }

    fn failures(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails if anything could not be read so far. An edit that rests on all the pages must not go ahead on some.
    pub fn ensure_all_read(&self) -> Result<()> {
        match self.failures().first() {
            Some(file) => bail!(
                "nothing is changed, since {} could not be read",
                self.root.show(file)
            ),
            None => Ok(()),
        }
    }

    /// The files by their names.
    pub(crate) fn names(&self) -> &Names {
        let key = |file: &String| vec![text::name_key(paths::name(paths::id(file)))];
        self.names
            .get_or_init(|| Names::new(self.files.iter().map(key).collect()))
    }

    /// Spares the reading of every page for its names, for a caller that has the `name_keys` of each file.
    pub fn note_names(&self, keys: Vec<Vec<String>>) {
        self.titles.get_or_init(|| Names::new(keys));
    }

    /// For a caller that is about to read every page: any that a link makes us read first is kept for it.
    pub fn will_read_all(self) -> Bundle {
        self.held
            .get_or_init(|| self.files.iter().map(|_| Mutex::default()).collect());
        self
    }

    /// The files by their titles and aliases. The first call reads every concept.
    pub(crate) fn titles(&self) -> &Names {
        const MOST_HELD_BYTES: usize = 48 << 20;
        let held_bytes = AtomicUsize::new(0);
        let of_file = |file: &String| {
            let Some(page) = paths::is_concept(file).then(|| self.read(file)) else {
                return Vec::new();
            };
            let keys = page.name_keys(file);
            // The parsed frontmatter of a short page outweighs its text.
            if held_bytes.fetch_add(page.text.len() + 2048, Ordering::Relaxed) < MOST_HELD_BYTES
                && let Some(mut place) = self.held(file)
            {
                *place = Some(page);
            }
            keys
        };
        self.titles
            .get_or_init(|| Names::new(okf_stream::parallel::map_apart(&self.files, of_file)))
    }

    pub(crate) fn suggestions(&self) -> &Suggestions {
        self.suggestions
            .get_or_init(|| Suggestions::new(self.names()))
    }

    /// The anchors of the page at a position.
    pub(crate) fn anchors(&self, position: usize) -> Arc<Anchors> {
        self.anchors
            .get(position, || Anchors::of(&self.read(&self.files[position])))
    }
}

/// The bundles of a stream, each listed once.
#[derive(Default)]
pub struct Bundles(Cache<usize, Bundle>);

impl Bundles {
    /// As `of`, for a caller that is about to read every page.
    pub fn to_be_read(&self, root: &Arc<Root>) -> Arc<Bundle> {
        self.0.get(Arc::as_ptr(root).addr(), || {
            Bundle::open(root).will_read_all()
        })
    }

    /// The bundle at a root.
    pub fn of(&self, root: &Arc<Root>) -> Arc<Bundle> {
        self.0.get(Arc::as_ptr(root).addr(), || Bundle::open(root))
    }
}
