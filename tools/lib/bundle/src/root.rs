//! The top folder of a wiki: paths from it, and what its pages may have us read.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use okf_text::language::Usual;
use okf_text::limits::Limit;
use okf_text::paths;

use crate::sources::corrections::Correction;
use crate::sources::moves::Moves;
use crate::sources::withdrawn::Withdrawn;
use crate::{Page, Version, files, language, ledger, renames, sidecar};

/// The folder of the lock and the journal, at the root.
pub const STATE_FOLDER: &str = ".okf-state";

/// The top folder of a bundle. All its paths are absolute.
#[derive(Debug)]
pub struct Root {
    pub dir: PathBuf,
    pub project: PathBuf,
    /// The top of the git work tree around the root.
    pub work_tree: Option<PathBuf>,
    /// The root as records spell it.
    pub shown: String,
    /// The current directory, unless the user gave absolute paths and so gets them back.
    shown_from: Option<PathBuf>,
    fence: OnceLock<Vec<PathBuf>>,
    version: OnceLock<Version>,
    language: OnceLock<Option<Usual>>,
    history: History,
}

/// What has happened to the sources and the pages of a wiki. Each part is looked up when it is first asked for.
#[derive(Debug, Default)]
struct History {
    withdrawn: OnceLock<Withdrawn>,
    corrections: OnceLock<Vec<Arc<Correction>>>,
    moves: OnceLock<Moves>,
    has_sidecars: OnceLock<bool>,
    renames: OnceLock<BTreeMap<String, String>>,
}

impl Root {
    /// With `shown_from`, paths are shown from that folder; without, they are absolute.
    pub(crate) fn new(
        dir: PathBuf,
        project: PathBuf,
        work_tree: Option<PathBuf>,
        shown_from: Option<PathBuf>,
    ) -> Root {
        let mut root = Root {
            dir,
            project,
            work_tree,
            shown: String::new(),
            shown_from,
            fence: OnceLock::new(),
            version: OnceLock::new(),
            language: OnceLock::new(),
            history: History::default(),
        };
        root.shown = root.show_path(&root.dir);
        root
    }

    /// The version of the format that the root index declares.
    pub fn version(&self) -> Version {
        *self.version.get_or_init(|| {
            let declared = declared_version(&self.dir).unwrap_or_default();
            let parts = declared.split(['.', '-']);
            let numbers: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
            if numbers.as_slice() >= [0, 3].as_slice() {
                Version::Draft
            } else {
                Version::Stable
            }
        })
    }

    /// The language that its pages are taken to be in, where they do not tell.
    pub fn language(&self) -> Usual {
        self.known_language().unwrap_or_default()
    }

    /// The same, unless nothing in the wiki tells it yet.
    pub fn known_language(&self) -> Option<Usual> {
        *self.language.get_or_init(|| {
            let pages = language::some_files(&self.dir, &["md"]);
            language::of_wiki(self, pages.iter().map(String::as_str))
        })
    }

    /// Finds that language among pages that have been listed already, unless it is known.
    pub fn tell_language_by<'a>(&self, pages: impl Iterator<Item = &'a str>) {
        self.language.get_or_init(|| language::of_wiki(self, pages));
    }

    /// The same for its sources, which are in any language whatever is set.
    pub fn language_of_sources(&self) -> Usual {
        self.language().unset()
    }

    /// The sources that are not to be taken in again.
    pub fn withdrawn(&self) -> &Withdrawn {
        self.history.withdrawn.get_or_init(|| Withdrawn::load(self))
    }

    /// The corrections that are in force, the oldest first.
    pub fn corrections(&self) -> &[Arc<Correction>] {
        self.history
            .corrections
            .get_or_init(|| Correction::all(self))
    }

    /// The same wiki with these corrections in force, as they will be once a change has landed.
    pub fn with_corrections(&self, all: Vec<Arc<Correction>>) -> Arc<Root> {
        let mut root = Root::new(
            self.dir.clone(),
            self.project.clone(),
            self.work_tree.clone(),
            self.shown_from.clone(),
        );
        root.history.corrections = all.into();
        Arc::new(root)
    }

    /// What changes with any withdrawal or correction, for a cache of facts about sources.
    pub fn amendments(&self) -> u64 {
        let said = |it: &Arc<Correction>| {
            (
                it.key(),
                it.tie.source.clone(),
                it.tie.overrules.version.clone(),
            )
        };
        let corrections = Vec::from_iter(self.corrections().iter().map(said));
        rustc_hash::FxBuildHasher.hash_one((self.withdrawn(), corrections))
    }

    /// The sources that have moved since the last import. It reads all pages, so ask only about a file that is missing.
    pub fn moves(&self) -> &Moves {
        self.history.moves.get_or_init(|| Moves::on_disk(self))
    }

    /// The pages that were renamed without their sidecars, each with its old name. It lists all sidecars.
    pub fn renames(&self) -> &BTreeMap<String, String> {
        self.history.renames.get_or_init(|| renames::find(self))
    }

    /// Whether any page has a sidecar or a ledger.
    pub(crate) fn has_sidecars(&self) -> bool {
        let has = || {
            [sidecar::FOLDER, ledger::FOLDER]
                .iter()
                .any(|it| self.path(it).is_dir())
        };
        *self.history.has_sidecars.get_or_init(has)
    }

    /// Whether a writer was killed after it had begun to replace files.
    pub fn is_half_written(&self) -> bool {
        let state = self.path(STATE_FOLDER);
        let is_unlocked = || {
            std::fs::File::open(state.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_ok())
        };
        state.join("pending/run.json").exists() && is_unlocked()
    }

    /// The absolute path of a file of the bundle.
    pub fn path(&self, file: &str) -> PathBuf {
        if paths::leaves(file) {
            paths::normalise(&self.dir.join(file))
        } else {
            self.dir.join(file)
        }
    }

    /// The path that opens a file of the bundle from the current directory.
    pub fn show(&self, file: &str) -> String {
        match self.shown.as_str() {
            "." if !file.is_empty() => file.to_owned(),
            shown if file.is_empty() || shown.ends_with("..") || paths::leaves(file) => {
                self.show_path(&self.path(file))
            }
            shown => [shown.trim_end_matches('/'), file].join("/"),
        }
    }

    /// The path that opens an absolute path from the current directory.
    pub fn show_path(&self, path: &Path) -> String {
        match &self.shown_from {
            Some(current) => paths::between(current, path),
            None => paths::normalise(path).to_string_lossy().into_owned(),
        }
    }

    /// The way from a folder to a file, by their bundle paths. Either may lie beyond the bundle.
    pub fn way(&self, folder: &str, file: &str) -> String {
        paths::between(&self.path(folder), &self.path(file))
    }

    /// The bundle path of an absolute path, if it lies within the bundle.
    pub fn file_of(&self, path: &Path) -> Option<String> {
        within(&self.dir, path)
    }

    /// The path from the project, if it lies within the project.
    pub fn project_file_of(&self, path: &Path) -> Option<String> {
        within(&self.project, path)
    }

    /// Fails unless a page may have us read `path`: within the project or its work tree, and no secret.
    pub fn permit(&self, path: &Path) -> Result<()> {
        let real = path.canonicalize()?;
        let fence = self.fence.get_or_init(|| {
            let tops = [&self.dir, &self.project]
                .into_iter()
                .chain(&self.work_tree);
            tops.filter_map(|top| top.canonicalize().ok()).collect()
        });
        let inner = fence.iter().find_map(|top| real.strip_prefix(top).ok());
        let inner = inner.context("it lies beyond the project")?;
        ensure!(
            !files::is_secret(inner),
            "files of this name usually hold secrets"
        );
        Ok(())
    }

    /// Reads a file that a page names.
    pub fn read_named(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.permit(path)?;
        let bytes = files::read(path, limit)?;
        files::only_secrets(path, &bytes).map_or(Ok(bytes), |why| Err(anyhow::anyhow!(why)))
    }
}

/// The `okf_version` of the index in a folder.
pub(crate) fn declared_version(folder: &Path) -> Option<String> {
    use std::io::Read;
    // A flat index can run to megabytes; its frontmatter is in the first few lines.
    const HEAD: u64 = 16 << 10;
    let index = Some(folder.join("index.md")).filter(|index| index.is_file())?;
    let mut head = Vec::new();
    let file = std::fs::File::open(index).ok()?;
    file.take(HEAD).read_to_end(&mut head).ok()?;
    let page = Page::parse(String::from_utf8_lossy(&head).into_owned());
    let version = page.front.get("okf_version")?;
    Some(version.text().unwrap_or_default().to_owned())
}

fn within(top: &Path, path: &Path) -> Option<String> {
    if let Ok(inner) = path.strip_prefix(top) {
        return inner.to_str().map(str::to_owned);
    }
    // The two may reach one folder by different links.
    let real = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
    let inner = real.strip_prefix(top.canonicalize().ok()?).ok()?;
    inner.to_str().map(str::to_owned)
}
