//! What git knows of the past of sources: old versions, renames, and what else changed since.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use okf_bundle::git::{FileChange, Git};
use okf_stream::{Cache, note};
use rustc_hash::FxHashMap;

use crate::Source;

/// How far back git is asked.
const MOST_COMMITS: usize = 2000;

fn at_most() -> String {
    format!("--max-count={MOST_COMMITS}")
}

/// The changes to a work tree, newest first. Age 0 is the uncommitted work, age 1 the last commit.
pub struct History {
    git: Git,
    /// The hash and the subject of each commit, newest first.
    commits: Vec<(String, String)>,
    changes: Vec<(usize, FileChange)>,
    by_old_path: FxHashMap<String, Vec<usize>>,
    by_path: FxHashMap<String, Vec<usize>>,
    blobs: Cache<String, Option<Source>>,
    shallow_ends: OnceLock<Vec<String>>,
}

impl History {
    pub fn recent(top: &Path) -> History {
        History::read(top, &[&at_most()])
    }

    pub fn whole(top: &Path) -> History {
        History::read(top, &[])
    }

    /// Whether [`History::recent`] has left no commit out.
    pub fn is_whole(&self) -> bool {
        self.commits.len() < MOST_COMMITS
    }

    /// Whether the commit of this age is the last that a shallow clone has, so that what it shows as new may be old.
    pub fn is_cut_at(&self, age: usize) -> bool {
        let commit = age.checked_sub(1).and_then(|at| self.commits.get(at));
        commit.is_some_and(|(hash, _)| {
            self.shallow_ends
                .get_or_init(|| self.git.shallow_ends())
                .contains(hash)
        })
    }

    fn read(top: &Path, arguments: &[&str]) -> History {
        let git = Git::at(top);
        let commits = git.log(arguments).map_err(note).unwrap_or_default();
        let mut uncommitted = if commits.is_empty() {
            Vec::new()
        } else {
            git.diff(&["HEAD"]).map_err(note).unwrap_or_default()
        };
        uncommitted.extend(
            git.untracked()
                .unwrap_or_default()
                .into_iter()
                .map(FileChange::added),
        );
        let named = commits
            .iter()
            .map(|it| (it.hash.clone(), it.subject.clone()))
            .collect();
        let by_age = [uncommitted]
            .into_iter()
            .chain(commits.into_iter().map(|commit| commit.changes))
            .enumerate();
        let changes: Vec<_> = by_age
            .flat_map(|(age, changes)| changes.into_iter().map(move |change| (age, change)))
            .collect();
        let mut by_old_path = FxHashMap::<String, Vec<usize>>::default();
        let mut by_path = by_old_path.clone();
        for (at, (_, change)) in changes.iter().enumerate() {
            by_old_path
                .entry(change.old_path.clone())
                .or_default()
                .push(at);
            by_path.entry(change.path.clone()).or_default().push(at);
        }
        History {
            git,
            commits: named,
            changes,
            by_old_path,
            by_path,
            blobs: Cache::default(),
            shallow_ends: OnceLock::new(),
        }
    }

    fn changes_of<'a>(
        &'a self,
        path: &str,
    ) -> impl Iterator<Item = &'a (usize, FileChange)> + use<'a> {
        self.by_old_path
            .get(path)
            .into_iter()
            .flatten()
            .map(|at| &self.changes[*at])
    }

    fn before(&self, change: &FileChange) -> Option<Arc<Option<Source>>> {
        let id = change.old_blob.as_ref()?;
        Some(
            self.blobs
                .get(id.clone(), || self.git.blob(id).ok().map(Source::new)),
        )
    }

    /// Each change to a file, newest first and through its renames, with its age and the text that it replaced.
    pub fn versions(&self, path: &Path) -> impl Iterator<Item = (usize, Option<String>)> {
        let latest = |name: &str, from: usize| {
            self.by_path
                .get(name)?
                .iter()
                .copied()
                .find(|at| *at >= from)
        };
        let earlier = move |at: &usize| latest(&self.changes[*at].1.old_path, at + 1);
        std::iter::successors(latest(&self.git.path_of(path), 0), earlier).map(|at| {
            let (age, change) = &self.changes[at];
            (
                *age,
                self.before(change)
                    .and_then(|old| old.as_ref().as_ref().map(Source::unmasked)),
            )
        })
    }

    /// The files that have been deleted since the last commit. One that was moved is among them until it is staged.
    pub fn just_deleted(&self) -> impl Iterator<Item = PathBuf> {
        let uncommitted = self.changes.iter().take_while(|(age, _)| *age == 0);
        uncommitted
            .filter(|(_, it)| it.status == 'D')
            .map(|(_, it)| self.git.top.join(&it.old_path))
    }

    /// The subjects of the commit at `age`, and of those since that changed a file, or these lines of it.
    pub fn subjects(
        &self,
        path: &Path,
        age: usize,
        lines: Option<okf_bundle::Lines>,
    ) -> Vec<String> {
        let file = self.git.path_of(path);
        let ages: Vec<usize> = self
            .changes_of(&file)
            .map(|(own, _)| *own)
            .filter(|own| *own <= age)
            .collect();
        // Git follows the lines of a commit, so an uncommitted edit would have it follow others.
        let follow = |(from, to)| {
            self.git
                .run(&[
                    "log",
                    "--no-patch",
                    "--format=%H",
                    &at_most(),
                    &format!("-L{from},{to}:{file}"),
                ])
                .ok()
        };
        let touching = lines
            .filter(|_| ages.len() > 1 && !ages.contains(&0))
            .and_then(follow);
        let subject = |own: usize| {
            let (hash, subject) = self.commits.get(own.checked_sub(1)?)?;
            (own == age || touching.as_ref().is_none_or(|it| it.contains(hash)))
                .then(|| subject.clone())
        };
        ages.into_iter().filter_map(subject).collect()
    }

    /// The name that a file has now, if git saw it renamed.
    pub fn renamed(&self, path: &Path) -> Option<PathBuf> {
        let (mut name, mut newer_than) = (self.git.path_of(path), usize::MAX);
        while let Some((age, change)) = self
            .changes_of(&name)
            .find(move |(age, it)| it.status == 'R' && *age < newer_than)
        {
            (name, newer_than) = (change.path.clone(), *age);
        }
        (newer_than != usize::MAX).then(|| self.git.top.join(name))
    }

    /// The first result of `look` on the old versions of a file, newest first, with the age of the change that ended it.
    pub fn search<T>(
        &self,
        path: &Path,
        look: impl Fn(&Source) -> Option<T>,
    ) -> Option<(usize, T)> {
        self.changes_of(&self.git.path_of(path))
            .find_map(|(age, change)| Some((*age, look(self.before(change)?.as_ref().as_ref()?)?)))
    }

    /// The files that changed at `age` or since, each with a test of whether it had something even before that.
    pub fn changed_since(&self, age: usize) -> impl Iterator<Item = (PathBuf, Earlier<'_>)> {
        let (mut oldest, mut present_names) =
            (std::collections::BTreeMap::new(), FxHashMap::default());
        for (_, change) in self.changes.iter().take_while(|(it, _)| *it <= age) {
            let present = present_names
                .get(&change.path)
                .copied()
                .unwrap_or(&change.path);
            present_names.insert(&change.old_path, present);
            oldest.insert(present, change);
        }
        oldest.into_iter().map(|(path, change)| {
            (
                self.git.top.join(path),
                Earlier {
                    history: self,
                    change,
                },
            )
        })
    }
}

/// A file as it was before a run of changes.
pub struct Earlier<'a> {
    history: &'a History,
    change: &'a FileChange,
}

impl Earlier<'_> {
    /// Whether the file, unless it is `origin` under a new name, passed `test` back then.
    pub fn already(&self, origin: &Path, test: impl Fn(&Source) -> bool) -> bool {
        self.history.git.top.join(&self.change.old_path) != origin
            && self
                .history
                .before(self.change)
                .is_some_and(|old| old.as_ref().as_ref().is_some_and(test))
    }
}
