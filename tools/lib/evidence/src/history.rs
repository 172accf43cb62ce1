//! What git knows of the past of sources: old versions, renames, and what else changed since.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use okf_bundle::Lines;
use okf_bundle::git::{Commit, FileChange, Git};
use okf_stream::{Cache, note};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Source;

/// How far back git is asked.
const MOST_COMMITS: usize = 2000;

fn at_most() -> String {
    format!("--max-count={MOST_COMMITS}")
}

/// For each path, the places of the changes that have it.
type Index = FxHashMap<String, Vec<usize>>;

fn index(changes: &[(usize, FileChange)], path: fn(&FileChange) -> &String) -> Index {
    let mut index = Index::default();
    for (at, (_, change)) in changes.iter().enumerate() {
        index.entry(path(change).clone()).or_default().push(at);
    }
    index
}

/// The changes to a work tree, newest first. Age 0 is the uncommitted work, age 1 the last commit.
pub struct History {
    git: Git,
    /// The hash and the subject of each commit, newest first.
    commits: Vec<(String, String)>,
    changes: Vec<(usize, FileChange)>,
    by_old_path: Index,
    by_path: Index,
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
        let ends = || self.shallow_ends.get_or_init(|| self.git.shallow_ends());
        commit.is_some_and(|(hash, _)| ends().contains(hash))
    }

    fn read(top: &Path, arguments: &[&str]) -> History {
        let git = Git::at(top);
        let log = git.log(arguments).map_err(note).unwrap_or_default();
        let mut uncommitted = if log.is_empty() {
            Vec::new()
        } else {
            git.diff(&["HEAD"]).map_err(note).unwrap_or_default()
        };
        let untracked = git.untracked().unwrap_or_default();
        uncommitted.extend(untracked.into_iter().map(FileChange::added));
        let mut changes = Vec::from_iter(uncommitted.into_iter().map(|change| (0, change)));
        let mut commits = Vec::new();
        for (age, commit) in (1..).zip(log) {
            commits.push((commit.hash, commit.subject));
            changes.extend(commit.changes.into_iter().map(|change| (age, change)));
        }
        History {
            git,
            commits,
            by_old_path: index(&changes, |change| &change.old_path),
            by_path: index(&changes, |change| &change.path),
            changes,
            blobs: Cache::default(),
            shallow_ends: OnceLock::new(),
        }
    }

    fn changes_of<'a>(
        &'a self,
        path: &str,
    ) -> impl Iterator<Item = &'a (usize, FileChange)> + use<'a> {
        let places = self.by_old_path.get(path).into_iter().flatten();
        places.map(|at| &self.changes[*at])
    }

    /// What `look` makes of the text that a change replaced.
    fn before<T>(&self, change: &FileChange, look: impl Fn(&Source) -> T) -> Option<T> {
        let id = change.old_blob.as_ref()?;
        let read = || self.git.blob(id).ok().map(Source::new);
        self.blobs.get(id.clone(), read).as_ref().as_ref().map(look)
    }

    /// Each change to a file, newest first and through its renames, with its age and the text that it replaced.
    pub fn versions(&self, path: &Path) -> impl Iterator<Item = (usize, Option<String>)> {
        let latest = |name: &str, from: usize| {
            let places = self.by_path.get(name)?;
            places.iter().copied().find(|at| *at >= from)
        };
        let earlier = move |at: &usize| latest(&self.changes[*at].1.old_path, at + 1);
        std::iter::successors(latest(&self.git.path_of(path), 0), earlier).map(|at| {
            let (age, change) = &self.changes[at];
            (*age, self.before(change, Source::unmasked))
        })
    }

    /// The files that have been deleted since the last commit. One that was moved is among them until it is staged.
    pub fn just_deleted(&self) -> impl Iterator<Item = PathBuf> {
        let uncommitted = self.changes.iter().take_while(|(age, _)| *age == 0);
        uncommitted
            .filter(|(_, it)| it.status == 'D')
            .map(|(_, it)| self.git.top.join(&it.old_path))
    }

    /// What `look` makes of a file as a commit has it.
    fn at<T>(&self, commit: &str, file: &str, look: impl Fn(&Source) -> T) -> Option<T> {
        // Git reads one name from each line.
        let id = Some(format!("{commit}:{file}")).filter(|it| !it.contains('\n'))?;
        let read = || self.git.blob(&id).ok().map(Source::new);
        self.blobs.get(id.clone(), read).as_ref().as_ref().map(look)
    }

    /// The subjects of the commits that made some lines of a file what they are `now`, newest first, since the last
    /// version that `was_right`. None if git cannot follow them back to such a version.
    pub fn changing(
        &self,
        path: &Path,
        now: &Source,
        lines: Lines,
        was_right: impl Fn(&Source) -> bool,
    ) -> Option<Vec<String>> {
        let file = self.git.path_of(path);
        let lines = committed(&self.git, &file, now, lines)?;
        let touching = self.git.log_of_lines(&file, lines, &[&at_most()]).ok()?;
        let is_right = |it: &&Commit| self.at(&it.hash, &file, &was_right) == Some(true);
        let base = format!("^{}", touching.iter().find(is_right)?.hash);
        // After a merge, the order of the log does not tell what came before that version.
        let since = self
            .git
            .run(&["rev-list", "--no-merges", "HEAD", &base, "--"])
            .ok()?;
        let later = touching
            .iter()
            .filter(|it| since.contains(&it.hash) && !is_right(it));
        Some(later.map(|it| it.subject.clone()).collect())
    }

    /// For each of some tests, the subject of the last commit before which a file passed it, and after which it did not.
    pub fn ending(&self, path: &Path, tests: &[&dyn Fn(&Source) -> bool]) -> Vec<String> {
        let last = |test: &&dyn Fn(&Source) -> bool| {
            self.changes_of(&self.git.path_of(path))
                .find_map(|(age, change)| {
                    let (hash, subject) = self.commits.get(age.checked_sub(1)?)?;
                    let ends = self.before(change, test)?
                        && self.at(hash, &change.path, test) != Some(true);
                    ends.then(|| subject.clone())
                })
        };
        let mut subjects = Vec::from_iter(tests.iter().filter_map(last));
        subjects.dedup();
        subjects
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
            .find_map(|(age, change)| Some((*age, self.before(change, &look)??)))
    }

    /// The files that changed at `age` or since, each with a test of whether it had something even before that.
    pub fn changed_since(&self, age: usize) -> impl Iterator<Item = (PathBuf, Earlier<'_>)> {
        let mut oldest = BTreeMap::new();
        let mut present_names = FxHashMap::default();
        for (_, change) in self.changes.iter().take_while(|(own, _)| *own <= age) {
            let present = *present_names.get(&change.path).unwrap_or(&&change.path);
            present_names.insert(&change.old_path, present);
            oldest.insert(present, change);
        }
        let history = self;
        let files = oldest.into_iter();
        files.map(move |(path, change)| {
            (
                self.git.top.join(path),
                Earlier {
                    history,
                    change,
                    age,
                },
            )
        })
    }
}

/// Where some lines of a file are in the last commit, which is what git follows. None if they are all new.
pub fn committed(git: &Git, file: &str, now: &Source, (from, to): Lines) -> Option<Lines> {
    let id = Some(format!("HEAD:{file}")).filter(|it| !it.contains('\n'))?;
    let old = Source::new(git.blob(&id).ok()?);
    let span = crate::locate::follow_diff(now, from.checked_sub(1)?..to, &old).span;
    (!span.is_empty()).then_some((span.start + 1, span.end))
}

/// A file as it was before a run of changes.
pub struct Earlier<'a> {
    history: &'a History,
    change: &'a FileChange,
    age: usize,
}

impl Earlier<'_> {
    /// Whether the file, which has this text now, was there back then under any name. Git misses a rename that is not staged.
    pub fn was_there(&self, now: &Source) -> bool {
        /// Two documents may share a few lines by their form.
        const MANY_LINES: usize = 10;
        let text = now.whole_text();
        let lines =
            FxHashSet::from_iter(text.lines().filter(|it| it.contains(char::is_alphanumeric)));
        let is_it = |old: &Source| {
            old.whole_text()
                .lines()
                .filter(|it| lines.contains(it))
                .count()
                >= MANY_LINES
        };
        let mut deleted = self
            .history
            .changes
            .iter()
            .take_while(|(age, _)| *age <= self.age)
            .filter(|(_, it)| it.status == 'D');
        self.change.old_blob.is_some()
            || deleted.any(|(_, it)| self.history.before(it, is_it) == Some(true))
    }

    /// Whether the file, unless it is `origin` under a new name, passed `test` back then.
    pub fn already(&self, origin: &Path, test: impl Fn(&Source) -> bool) -> bool {
        self.history.git.top.join(&self.change.old_path) != origin
            && self.history.before(self.change, test) == Some(true)
    }
}
