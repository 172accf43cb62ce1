//! Finding the root of a wiki from an operand or a record, and the project around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_stream::note;
use okf_text::paths;
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::{PageRef, Root};

/// What the user has said of where a wiki and its project are. What is not said is found.
#[derive(Clone, Default)]
pub struct RootOptions {
    pub root: Option<PathBuf>,
    pub project: Option<PathBuf>,
}

/// Finds the roots of operands and records, each once.
pub struct Roots {
    options: RootOptions,
    current: PathBuf,
    opened: FxHashMap<PathBuf, Arc<Root>>,
    marked_above: FxHashMap<PathBuf, Option<PathBuf>>,
}

impl Roots {
    /// Fails if the current directory is gone.
    pub fn new(options: &RootOptions) -> Result<Roots> {
        let current = std::env::current_dir().context("no current directory")?;
        Ok(Roots {
            options: options.clone(),
            current,
            opened: FxHashMap::default(),
            marked_above: FxHashMap::default(),
        })
    }

    /// Makes a path from the current directory absolute.
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        paths::normalise(&self.current.join(path))
    }

    /// As `absolute`, but git prints its paths from the top of the work tree, wherever it is run.
    pub fn absolute_or_from_git(&self, path: &Path) -> PathBuf {
        let absolute = self.absolute(path);
        match work_tree_of(&self.current).map(|top| top.join(path)) {
            Some(from_top) if from_top.exists() && !absolute.exists() => {
                paths::normalise(&from_top)
            }
            _ => absolute,
        }
    }

    /// The root for a tool that was given no page: `--root`, the record's, or the one around the current directory.
    pub fn named(&mut self, recorded: Option<&str>) -> Result<Arc<Root>> {
        self.of(Path::new("."), recorded)
    }

    /// The root for a tool that writes new pages. Unlike `named` it never takes a plain folder for a wiki unasked:
    /// with no root at or above the current directory, a marked `wiki/` below it will do, and otherwise it fails.
    pub fn for_new_pages(&mut self) -> Result<Arc<Root>> {
        if self.options.root.is_some() || marked_root(&self.current)?.is_some() {
            return self.named(None);
        }
        let below = self.current.join("wiki");
        ensure!(
            marked_root(&below)?.is_some(),
            "no wiki here: name its folder with --root, or make one with okf-init"
        );
        self.open(below, false)
    }

    /// The root of `operand`, given the `root` of its record if it had one.
    pub fn of(&mut self, operand: &Path, recorded: Option<&str>) -> Result<Arc<Root>> {
        if let Some(named) = self.options.root.as_deref().or(recorded.map(Path::new)) {
            return self.open(self.absolute(named), named.is_absolute());
        }
        let path = self.absolute(operand);
        let is_folder = path.is_dir();
        let folder = if is_folder {
            &path
        } else {
            path.parent().unwrap_or(&path)
        };
        if !self.marked_above.contains_key(folder) {
            self.marked_above
                .insert(folder.to_owned(), marked_root(folder)?);
        }
        let unmarked = if is_folder || !path.starts_with(&self.current) {
            folder
        } else {
            &self.current
        };
        let dir = self.marked_above[folder]
            .clone()
            .unwrap_or_else(|| unmarked.to_owned());
        self.open(dir, operand.is_absolute())
    }

    /// The root of a folder that must exist.
    pub fn of_folder(&mut self, folder: &Path) -> Result<Arc<Root>> {
        ensure!(folder.is_dir(), "{}: not a folder", folder.display());
        self.of(folder, None)
    }

    /// The place of `operand` in its bundle, whether or not the file exists.
    pub fn locate(&mut self, operand: impl AsRef<Path>, recorded: Option<&str>) -> Result<PageRef> {
        let operand = operand.as_ref();
        let root = self.of(operand, recorded)?;
        let file = root.file_of(&self.absolute(operand));
        let outside = || format!("{}: not within the root {}", operand.display(), root.shown);
        Ok(root.page(file.with_context(outside)?))
    }

    /// The page that a word names: a path from the current directory, or failing that an id in the wiki at hand.
    pub fn locate_page(&mut self, word: &Path, recorded: Option<&str>) -> Result<PageRef> {
        if word.exists() {
            return self.locate(word, recorded);
        }
        let id = word.to_string_lossy();
        let file = format!("{}.md", paths::id(id.trim_start_matches('/')));
        let root = match recorded {
            Some(_) => self.named(recorded),
            None => self.for_new_pages(),
        };
        match root {
            Ok(root) if root.path(&file).is_file() => Ok(root.page(file)),
            _ => self.locate(word, recorded),
        }
    }

    fn open(&mut self, dir: PathBuf, absolute: bool) -> Result<Arc<Root>> {
        if let Some(root) = self.opened.get(&dir) {
            return Ok(root.clone());
        }
        let work_tree = work_tree_of(&dir).map(Path::to_owned);
        let project = match &self.options.project {
            Some(project) => self.absolute(project),
            None => project_of(&dir, work_tree.as_deref())?,
        };
        let shown_from = (!absolute).then(|| self.current.clone());
        let root = Root::new(dir, project, work_tree, shown_from);
        if root.is_half_written() {
            note(format!(
                "{}: half written, since a write was interrupted; okf-apply --undo rolls it back",
                root.shown
            ));
        }
        let opened = self.opened.entry(root.dir.clone());
        Ok(opened.or_insert(Arc::new(root)).clone())
    }
}

/// The top of the git work tree that a path lies in.
pub(crate) fn work_tree_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|dir| dir.join(".git").exists())
}

fn project_of(dir: &Path, work_tree: Option<&Path>) -> Result<PathBuf> {
    let usual = if work_tree == Some(dir) {
        dir
    } else {
        dir.parent().unwrap_or(dir)
    };
    let Some(named) = Config::in_folder(dir)?.project else {
        return Ok(usual.to_owned());
    };
    let project = paths::normalise(&dir.join(&named));
    let file = dir.join("okf.yaml");
    // A bundle may come from a stranger, so it cannot widen what its pages may read.
    let real = project
        .canonicalize()
        .with_context(|| format!("{}: project: {named}", file.display()))?;
    let is_inside = real.starts_with(work_tree.unwrap_or(usual).canonicalize()?);
    ensure!(
        is_inside,
        "{}: `project: {named}` leaves the git work tree; pass --project to allow that",
        file.display()
    );
    Ok(project)
}

fn marked_root(folder: &Path) -> Result<Option<PathBuf>> {
    for dir in folder.ancestors() {
        if Config::in_folder(dir)?.root || has_other_mark(dir) {
            return Ok(Some(dir.to_owned()));
        }
    }
    let has_index = |dir: &&Path| dir.join("index.md").is_file();
    let outermost = folder.ancestors().take_while(has_index).last();
    Ok(outermost.map(Path::to_owned))
}

/// Whether a folder is a vault of Obsidian's, or declares a version of the format.
fn has_other_mark(dir: &Path) -> bool {
    dir.join(".obsidian").is_dir() || crate::root::declared_version(dir).is_some()
}

/// Whether a folder itself says that it is the top of a wiki.
pub fn is_marked(dir: &Path) -> bool {
    Config::in_folder(dir).is_ok_and(|config| config.root) || has_other_mark(dir)
}

/// Whether a folder is the top of a bundle.
pub fn is_root(folder: &Path) -> bool {
    folder
        .canonicalize()
        .is_ok_and(|folder| marked_root(&folder).is_ok_and(|root| root == Some(folder)))
}
