//! A bundle as it is staged in git's index, and as it was before.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_text::{limits, paths};

use super::{FileChange, Git};
use crate::catalog::Store;
use crate::walk::Listed;
use crate::{Bundle, Root};

/// The commit that is about to be made.
pub struct Staged {
    /// What the commit changes anywhere in the work tree, by paths from the bundle's root.
    pub changes: Vec<FileChange>,
    git: Arc<Git>,
    root: Arc<Root>,
    /// The blob of each staged file, by its path from the top.
    blobs: BTreeMap<String, String>,
    changes_from_top: Vec<FileChange>,
}

impl Staged {
    /// Reads git's index.
    pub fn read(root: &Arc<Root>) -> Result<Staged> {
        let git = Git::around(root)?;
        let (listing, changes) = rayon::join(
            || git.run(&["ls-files", "-z", "--stage"]),
            || git.diff(&["--cached"]),
        );
        let (listing, changes_from_top) = (listing?, changes?);
        let entries = listing
            .split_terminator('\0')
            .filter_map(|entry| entry.split_once('\t'));
        let blobs = entries.filter_map(|(about, path)| {
            // The blob of a symbolic link holds its destination, which is no page.
            let blob = if about.starts_with("120000") {
                ""
            } else {
                about.split(' ').nth(1)?
            };
            Some((path.to_owned(), blob.to_owned()))
        });
        let folder = git.path_of(&root.dir);
        let local = |change: &FileChange| FileChange {
            path: paths::relative(&folder, &change.path),
            old_path: paths::relative(&folder, &change.old_path),
            ..change.clone()
        };
        let changes = changes_from_top.iter().map(local).collect();
        Ok(Staged {
            changes,
            git: Arc::new(git),
            root: root.clone(),
            blobs: blobs.collect(),
            changes_from_top,
        })
    }

    /// The bundle as it is in the last commit, and as it will be in the next.
    pub fn before_and_after(self) -> (Bundle, Bundle) {
        let mut before = self.blobs.clone();
        for change in &self.changes_from_top {
            before.remove(&change.path);
        }
        for change in &self.changes_from_top {
            if let Some(blob) = &change.old_blob {
                before.insert(change.old_path.clone(), blob.clone());
            }
        }
        rayon::join(|| self.bundle(before), || self.bundle(self.blobs.clone()))
    }

    /// The bundle in a work tree that has these blobs.
    fn bundle(&self, blobs: BTreeMap<String, String>) -> Bundle {
        let folder = self.git.path_of(&self.root.dir);
        let mut listed = Listed::default();
        let files = blobs
            .keys()
            .filter(|path| paths::is_within(path, &folder))
            .map(|path| path[folder.len()..].trim_start_matches('/'))
            .filter(|file| listed.contains(&self.root, file))
            .map(str::to_owned)
            .collect();
        let snapshot = Snapshot {
            git: self.git.clone(),
            root: self.root.clone(),
            folder,
            blobs,
        };
        Bundle::with_store(&self.root, files, snapshot)
    }
}

struct Snapshot {
    git: Arc<Git>,
    root: Arc<Root>,
    folder: String,
    blobs: BTreeMap<String, String>,
}

impl Store for Snapshot {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        let absent = || std::io::Error::from(std::io::ErrorKind::NotFound);
        let blob = self.blobs.get(&paths::join(&self.folder, file));
        match blob.ok_or_else(absent).context("not staged")?.as_str() {
            "" => self.root.read_named(&self.root.path(file), limits::PAGE),
            blob => self.git.blob(blob),
        }
    }

    fn has(&self, path: &str) -> bool {
        let from_top = paths::join(&self.folder, path);
        // What git has no say in is as it is on disk: other repositories, and an editor's settings.
        if paths::leaves(&from_top) || from_top.is_empty() || path == ".obsidian" {
            return self.root.path(path).exists();
        }
        let below = format!("{from_top}/");
        let next = || self.blobs.range(below.clone()..).next();
        self.blobs.contains_key(&from_top) || next().is_some_and(|(it, _)| it.starts_with(&below))
    }
}
