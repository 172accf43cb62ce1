//! From operands and stdin to the pages that a tool works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_stream::input::{self, Item, Lines, Origin};
use okf_stream::{Record, note, trouble};
use okf_text::paths;
use rustc_hash::FxHashSet;

use crate::walk::{Listed, Walk};
use crate::{PageRef, Passage, Root, RootOptions, Roots, files};

/// How many pages are handed on at a time.
const BATCH: usize = 1024;

/// Folders and pages as the user named them. With none, they are read from stdin.
#[derive(Clone, Default)]
pub struct Operands {
    pub paths: Vec<PathBuf>,
    pub roots: RootOptions,
}

/// Which Markdown files count.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Leaves out indexes and logs, unless an operand or a record names one.
    Concepts,
    All,
    /// The concepts, and the passages of sources that records name: see [`Passage::named_by`].
    WithPassages,
}

impl Scope {
    fn includes(self, file: &str) -> bool {
        file.ends_with(".md") && (self == Scope::All || !paths::is_reserved(file))
    }
}

enum Target {
    Folder(PageRef),
    Page(PageRef),
    /// A path from stdin that is gone. It is no page, but the index of its folder may still list it.
    Deleted(PageRef),
}

impl Target {
    fn place(&self) -> &PageRef {
        let (Target::Folder(place) | Target::Page(place) | Target::Deleted(place)) = self;
        place
    }
}

type Batches<T> = Box<dyn Iterator<Item = Vec<T>>>;

impl Operands {
    /// The pages in batches, as they are found.
    pub fn stream(&self, scope: Scope) -> Result<Batches<PageRef>> {
        let may_repeat = !matches!(self.paths.as_slice(), [only] if only != Path::new("-"));
        Ok(expand(self.targets(scope)?, scope, may_repeat))
    }

    /// Reads all of stdin now, and leaves folders to be walked later. A writer takes its locks in between.
    pub fn drain(&self, scope: Scope) -> Result<Selection> {
        Ok(Selection {
            targets: self.targets(scope)?.flatten().collect(),
            scope,
        })
    }

    fn targets(&self, scope: Scope) -> Result<Batches<Target>> {
        let mut operands = self.paths.clone();
        if operands.is_empty() {
            input::require_stdin("name a folder or a page, or pipe pages in from okf-ls")?;
            operands.push("-".into());
        }
        let mut finder = Finder {
            roots: Roots::new(&self.roots)?,
            listed: Listed::default(),
            scope,
        };
        let (mut operands, mut stdin) = (operands.into_iter(), None::<Lines>);
        Ok(Box::new(std::iter::from_fn(move || {
            if let Some(lines) = stdin.as_mut().and_then(Iterator::next) {
                let target = |(origin, item)| finder.line(&origin, item);
                return Some(lines.into_iter().filter_map(target).collect());
            }
            let operand = operands.next()?;
            if operand == Path::new("-") {
                stdin = Lines::open(&[operand]).map_err(trouble).ok();
                return Some(Vec::new());
            }
            let mut batch = Vec::new();
            let next = operands.as_slice().iter().take(BATCH);
            let more = next.take_while(|it| *it != Path::new("-")).count();
            for operand in std::iter::once(operand).chain(operands.by_ref().take(more)) {
                batch.extend(finder.operand(&operand).map_err(trouble));
            }
            Some(batch)
        })))
    }
}

struct Finder {
    roots: Roots,
    listed: Listed,
    scope: Scope,
}

impl Finder {
    fn operand(&mut self, path: &Path) -> Result<Target> {
        let shown = path.display();
        let metadata = path.metadata().with_context(|| shown.to_string())?;
        let place = self.roots.locate(path, None)?;
        if metadata.is_dir() {
            return Ok(Target::Folder(place));
        }
        ensure!(place.file.ends_with(".md"), "{shown}: not a page (*.md)");
        Ok(Target::Page(place))
    }

    fn line(&mut self, origin: &Origin, item: Item) -> Option<Target> {
        let (path, record): (String, Option<Record>) = match item {
            Item::Path(path) => (path, None),
            Item::Record(record) => match record.text("path") {
                Some(path) => (path, Some(record)),
                None => {
                    trouble(format!("{origin}: the record has no `path`"));
                    return None;
                }
            },
        };
        let recorded = record.as_ref().and_then(|record| record.text("root"));
        let root = self.roots.of(Path::new(&path), recorded.as_deref());
        let root = root.map_err(trouble).ok()?;
        let absolute = self.roots.absolute(&path);
        if self.scope == Scope::WithPassages && record.is_some() {
            let (file, record) = (paths::between(&root.dir, &absolute), record.clone());
            let at = PageRef {
                record,
                ..root.page(file)
            };
            if Passage::named_by(&at).is_some() {
                return Some(Target::Page(at));
            }
        }
        let scope = record.as_ref().map_or(self.scope, |_| Scope::All);
        match root.file_of(&absolute) {
            Some(file) if scope.includes(&file) && self.listed.contains(&root, &file) => {
                on_disk(PageRef { root, file, record }, &path, &absolute)
            }
            _ => skip(&path, "not a page of the wiki"),
        }
    }
}

/// What a page that stdin named as `path` turns out to be.
fn on_disk(page: PageRef, path: &str, absolute: &Path) -> Option<Target> {
    let is_permitted = || page.root.permit(absolute).is_ok();
    match absolute.symlink_metadata() {
        Ok(found) if found.is_file() || (found.is_symlink() && is_permitted()) => {
            Some(Target::Page(page))
        }
        Ok(_) => skip(path, "not a file of the project"),
        Err(error) if !files::is_missing(absolute) => {
            trouble(format!("{path}: {error}"));
            None
        }
        Err(_) => {
            skip(path, "no such file");
            Some(Target::Deleted(page))
        }
    }
}

/// Says why a path is passed over, and gives no target.
fn skip(path: &str, why: &str) -> Option<Target> {
    note(format!("{path}: skipped, {why}"));
    None
}

fn expand(mut targets: Batches<Target>, scope: Scope, may_repeat: bool) -> Batches<PageRef> {
    let mut waiting = Vec::new().into_iter();
    let mut walk: Option<(Arc<Root>, Walk)> = None;
    let mut seen = FxHashSet::default();
    Box::new(std::iter::from_fn(move || {
        let mut batch = Vec::new();
        if walk.is_none() && waiting.len() == 0 {
            waiting = targets.next()?.into_iter();
        }
        while batch.len() < BATCH {
            if let Some((root, files)) = &mut walk {
                match files.find(|file| scope.includes(file)) {
                    Some(file) => batch.push(root.page(file)),
                    None => walk = None,
                }
                continue;
            }
            match waiting.next() {
                Some(Target::Folder(it)) => {
                    walk = Some((it.root.clone(), Walk::bundle(&it.root, &it.file)))
                }
                Some(Target::Page(page)) => batch.push(page),
                Some(Target::Deleted(_)) => {}
                None => break,
            }
        }
        if may_repeat {
            let identity = |at: &PageRef| {
                let passage = (scope == Scope::WithPassages).then(|| Passage::named_by(at));
                let lines = passage.flatten().map(|it| it.lines);
                (Arc::as_ptr(&at.root), Box::<str>::from(&*at.file), lines)
            };
            batch.retain(|page| seen.insert(identity(page)));
        }
        Some(batch)
    }))
}

/// Everything that the input named.
pub struct Selection {
    targets: Vec<Target>,
    scope: Scope,
}

/// What the input named within one bundle.
pub struct Part {
    pub root: Arc<Root>,
    /// The folders that were named whole.
    pub folders: Vec<String>,
    /// Files that were named one by one, deleted ones included.
    pub files: FxHashSet<String>,
}

impl Part {
    /// Whether the input named this file or a folder above it.
    pub fn covers(&self, file: &str) -> bool {
        let holds_it = |folder: &String| paths::is_within(file, folder);
        self.folders.iter().any(holds_it) || self.files.contains(file)
    }
}

impl Selection {
    /// The selection by bundle, in the order in which the bundles first came up.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for target in &self.targets {
            let PageRef { root, file, .. } = target.place();
            let known = parts.iter().position(|part| Arc::ptr_eq(&part.root, root));
            let at = known.unwrap_or_else(|| {
                parts.push(Part {
                    root: root.clone(),
                    folders: Vec::new(),
                    files: FxHashSet::default(),
                });
                parts.len() - 1
            });
            match target {
                Target::Folder(_) => parts[at].folders.push(file.clone()),
                _ => _ = parts[at].files.insert(file.clone()),
            }
        }
        parts
    }

    /// The one folder that was named, if nothing else was.
    pub fn only_folder(&self) -> Option<&PageRef> {
        match self.targets.as_slice() {
            [Target::Folder(folder)] => Some(folder),
            _ => None,
        }
    }

    /// Whether whole folders were named, and no single pages.
    pub fn is_of_folders(&self) -> bool {
        self.targets
            .iter()
            .all(|it| matches!(it, Target::Folder(_)))
    }

    /// The roots of the selection.
    pub fn roots(&self) -> Vec<Arc<Root>> {
        self.parts().into_iter().map(|part| part.root).collect()
    }

    /// The pages in batches, each page once.
    pub fn batches(self) -> Batches<PageRef> {
        let may_repeat = self.targets.len() > 1;
        let targets = Box::new(std::iter::once(self.targets));
        expand(targets, self.scope, may_repeat)
    }

    /// The pages of each bundle, each once.
    pub fn pages_by_root(self) -> Vec<(Arc<Root>, Vec<PageRef>)> {
        let (roots, mut pages) = (self.roots(), self.pages());
        let with_pages = |root: Arc<Root>| {
            let own = pages.extract_if(.., |at| Arc::ptr_eq(&at.root, &root));
            (root.clone(), own.collect())
        };
        roots.into_iter().map(with_pages).collect()
    }

    /// The pages, each once.
    pub fn pages(self) -> Vec<PageRef> {
        self.batches().flatten().collect()
    }
}
