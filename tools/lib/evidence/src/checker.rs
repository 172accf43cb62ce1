//! The state of one piece of evidence.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use okf_bundle::{Citation, Lines, Page, Resource, Root, files};
use okf_stream::{Cache, trouble};
use okf_text::limits;
use serde::{Deserialize, Serialize};

use crate::Source;
use crate::history::History;
use crate::locate::{self, Copy};
use crate::original::Originals;
use crate::version::{Block, Hash, Version};

/// How evidence stands, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Fresh,
    Moved,
    Unpinned,
    Stale,
    Unresolved,
}

/// Where evidence is now.
#[derive(Clone, Debug)]
pub struct Found {
    pub state: State,
    /// The absolute path of the file; none for a source that is no file.
    pub path: Option<PathBuf>,
    pub lines: Option<Lines>,
    /// Why its present text cannot be had: it is unresolved, or it lies in the copy of a file that has changed.
    pub reason: Option<String>,
}

impl Found {
    pub(crate) fn at(state: State, path: &Path, lines: Option<Lines>) -> Found {
        Found {
            state,
            path: Some(path.to_owned()),
            lines,
            reason: None,
        }
    }

    pub(crate) fn lost(path: Option<&Path>, reason: impl std::fmt::Display) -> Found {
        Found {
            state: State::Unresolved,
            path: path.map(Path::to_owned),
            lines: None,
            reason: Some(format!("{reason:#}")),
        }
    }

    fn span(state: State, path: &Path, span: Range<usize>) -> Found {
        Found::at(state, path, Some((span.start + 1, span.end)))
    }
}

/// Checks evidence. Each source is read once, and git is asked only when something is not where it was.
#[derive(Default)]
pub struct Checker {
    sources: Cache<(usize, PathBuf), Result<Arc<Source>, String>>,
    histories: Cache<PathBuf, History>,
    layouts: Cache<PathBuf, crate::setting::Layout>,
    absences: okf_bundle::absence::Absences,
    originals: Originals,
    takes_copies_as_they_are: bool,
    whole_histories: Cache<PathBuf, History>,
}

impl Checker {
    /// A checker that does not compare kept copies with their originals. It is for the writer's loop, where a changed
    /// original is a task of its own, whose reply brings the copy up to date.
    pub fn of_copies() -> Checker {
        Checker {
            takes_copies_as_they_are: true,
            ..Checker::default()
        }
    }

    /// The page that records the source of which a file is the kept copy.
    pub fn page_of_copy(&self, root: &Root, path: &Path) -> Option<Page> {
        self.originals.page_of(root, path).map(|(_, page)| page)
    }

    /// Where the source lies that a page records, from the project. None for an exported page that is gone.
    pub fn original_of(&self, root: &Root, page: &Page) -> Option<String> {
        self.originals.location(root, page)
    }

    /// What has become of the original, if a file is a kept copy that no longer stands for it.
    pub fn change_behind(&self, root: &Root, path: &Path) -> Option<String> {
        (!self.takes_copies_as_they_are).then(|| self.originals.change(root, path))?
    }

    /// A file that a page of `root` cites.
    pub fn source(&self, root: &Root, path: &Path) -> Result<Arc<Source>> {
        let read = || {
            ensure!(!path.is_symlink(), "it is a symbolic link");
            let error = match root.read_named(path, limits::PAGE) {
                Ok(bytes) => return Ok(bytes),
                Err(error) if files::is_absent(&error) => {
                    self.absences.is_gone(path).err().context("no such file")?
                }
                Err(error) if files::is_disk_failure(&error) => error,
                Err(refusal) => return Err(refusal),
            };
            trouble(format!("{}: {error}", root.show_path(path)));
            Err(error)
        };
        let source = self
            .sources
            .get((std::ptr::from_ref(root).addr(), path.to_owned()), || {
                read()
                    .map(|bytes| Arc::new(Source::new(bytes)))
                    .map_err(|it| it.to_string())
            });
        source.as_ref().clone().map_err(anyhow::Error::msg)
    }

    /// Takes a file to have this text, title and date, as it will once a change has landed. Nothing may have asked for it yet.
    pub fn assume(&self, root: &Root, path: &Path, bytes: Vec<u8>, about: &str) {
        let source = Arc::new(Source::new(bytes));
        self.layouts.get(path.to_owned(), || {
            crate::setting::Layout::of(path, source.text(None).unwrap_or_default(), about)
        });
        self.sources
            .get((std::ptr::from_ref(root).addr(), path.to_owned()), || {
                Ok(source)
            });
    }

    /// Some lines of a file, or all of it, with what they stand under.
    pub fn grounds(
        &self,
        root: &Root,
        path: &Path,
        lines: Option<Lines>,
    ) -> Option<crate::support::Grounds> {
        let source = self.source(root, path).ok()?;
        let layout = self.layouts.get(path.to_owned(), || {
            // The page of a converted source has its title and date.
            let page = self.page_of_copy(root, path);
            let about: Vec<&str> = page
                .iter()
                .flat_map(|page| ["title", "date", "author"].map(|key| page.front.text_of(key)))
                .flatten()
                .collect();
            crate::setting::Layout::of(
                path,
                source.text(None).unwrap_or_default(),
                &about.join("\n"),
            )
        });
        Some(crate::support::Grounds {
            lines: source.text(lines)?,
            is_code: okf_outline::kinds::is_code(&path.to_string_lossy()),
            setting: layout.setting(lines.map_or(1, |(from, _)| from)),
        })
    }

    pub(crate) fn history(&self, root: &Root) -> Option<Arc<History>> {
        root.work_tree
            .as_ref()
            .map(|top| self.histories.get(top.clone(), || History::recent(top)))
    }

    /// The history back to the first commit, however long that takes.
    pub(crate) fn whole_history(&self, root: &Root) -> Option<Arc<History>> {
        let (top, recent) = (root.work_tree.as_ref()?, self.history(root)?);
        Some(if recent.is_whole() {
            recent
        } else {
            self.whole_histories
                .get(top.clone(), || History::whole(top))
        })
    }

    /// Pins some lines of a file as they are now, or with none the whole file.
    pub fn pin(&self, root: &Root, path: &Path, lines: Option<Lines>) -> Result<Citation> {
        let (resource, shown) = (Resource::of(root, path, lines)?, root.show_path(path));
        let source = self
            .source(root, path)
            .map_err(|error| error.context(shown.clone()))?;
        let version = source
            .pin(lines)
            .ok_or_else(|| anyhow!("{shown}: no such lines; it has {}", source.line_count()))?;
        Ok(Citation::new(resource, version))
    }

    /// Checks pinned evidence against the files as they are.
    pub fn check(&self, root: &Root, evidence: &Citation) -> Found {
        self.with_original(root, self.find(root, evidence))
    }

    /// What stands in a copy is stale once the original has changed, since nobody has seen what that says now.
    pub(crate) fn with_original(&self, root: &Root, found: Found) -> Found {
        let path = found
            .path
            .as_ref()
            .filter(|_| found.state < State::Unresolved);
        match path.and_then(|path| self.change_behind(root, path)) {
            None => found,
            reason => Found {
                state: State::Stale,
                reason,
                ..found
            },
        }
    }

    fn find(&self, root: &Root, evidence: &Citation) -> Found {
        let (path, lines) = match evidence.resource.path(root) {
            Ok(path) => (path, evidence.resource.lines),
            Err(error) => return Found::lost(None, error),
        };
        let source = self.source(root, &path);
        let found = match (Version::parse(&evidence.version), lines) {
            (Some(Version::File(hash)), None) => {
                self.check_file(root, &path, source.as_deref().ok(), &hash)
            }
            (Some(Version::Lines(hash, _)), Some((from, to)))
                if source
                    .as_ref()
                    .is_ok_and(|it| it.raw.hash(from - 1..to) == Some(hash)) =>
            {
                Some(Found::at(State::Fresh, &path, lines))
            }
            (Some(Version::Lines(hash, shape)), Some((from, _)))
                if let Some(block) = Block::decode(hash, shape) =>
            {
                self.check_block(root, &path, source.as_ref().ok().cloned(), &block, from - 1)
            }
            _ => return Found::lost(Some(&path), "its version cannot be read"),
        };
        found.unwrap_or_else(|| {
            Found::lost(
                Some(&path),
                source.map_or_else(|error| error.to_string(), |_| "the lines are gone".into()),
            )
        })
    }

    /// What pinned evidence said, if git has a version of its file in which it stands.
    pub fn said_before(&self, root: &Root, evidence: &Citation) -> Option<String> {
        self.last_seen(root, evidence).map(|(_, text)| text)
    }

    /// The subjects of the commits that have changed pinned evidence, newest first. `now` are its lines today.
    pub fn commits_behind(
        &self,
        root: &Root,
        evidence: &Citation,
        now: Option<Lines>,
    ) -> Option<Vec<String>> {
        let (age, _) = self.last_seen(root, evidence)?;
        let path = evidence.resource.path(root).ok()?;
        Some(self.history(root)?.subjects(&path, age, now))
    }

    /// The age of the change that ended some evidence, and its text until then.
    fn last_seen(&self, root: &Root, evidence: &Citation) -> Option<(usize, String)> {
        let (path, lines) = (evidence.resource.path(root).ok()?, evidence.resource.lines);
        let history = self.history(root)?;
        let inner = root
            .project_file_of(&path)
            .filter(|inner| !files::is_secret(Path::new(inner)));
        let is_open =
            |old: &&Source| files::only_secrets(&path, old.unmasked().as_bytes()).is_none();
        match Version::parse(&evidence.version).filter(|_| inner.is_some())? {
            Version::File(hash) => history.search(&path, |old| {
                Some(old)
                    .filter(|old| has_hash(old, &hash))
                    .filter(is_open)?
                    .text(None)
            }),
            Version::Lines(hash, shape) => {
                let block = Block::decode(hash, shape)?;
                history.search(&path, |old| {
                    let start = original(&block, old, lines?.0 - 1)?;
                    Some(old)
                        .filter(is_open)?
                        .text(Some((start + 1, start + block.len())))
                })
            }
        }
    }

    fn check_file(
        &self,
        root: &Root,
        path: &Path,
        source: Option<&Source>,
        hash: &Hash,
    ) -> Option<Found> {
        if let Some(source) = source {
            return Some(Found::at(
                if has_hash(source, hash) {
                    State::Fresh
                } else {
                    State::Stale
                },
                path,
                None,
            ));
        }
        let history = self.history(root).filter(|_| files::is_missing(path))?;
        let renamed = history
            .renamed(path)
            .and_then(|new| Some((self.source(root, &new).ok()?, new)));
        let by_git = renamed.map(|(source, new)| {
            Found::at(
                if has_hash(&source, hash) {
                    State::Moved
                } else {
                    State::Stale
                },
                &new,
                None,
            )
        });
        by_git.or_else(|| {
            self.elsewhere(root, path, &history, |source| {
                has_hash(source, hash).then_some(())
            })
            .map(|(new, ())| Found::at(State::Moved, &new, None))
        })
    }

    /// The one other file into which something went since it was last seen in `path`.
    fn elsewhere<T>(
        &self,
        root: &Root,
        path: &Path,
        history: &History,
        look: impl Fn(&Source) -> Option<T>,
    ) -> Option<(PathBuf, T)> {
        let age = history.search(path, &look).map_or(0, |(age, _)| age);
        // Pages quote their sources, and a quotation is not the evidence.
        let is_candidate = |other: &Path| {
            other != path
                && other.starts_with(&root.project)
                && (path.starts_with(&root.dir)
                    || root.dir == root.project
                    || !other.starts_with(&root.dir))
        };
        let mut arrivals = history
            .changed_since(age)
            .filter(|(other, _)| is_candidate(other))
            .filter_map(|(other, earlier)| {
                let found = look(&*self.source(root, &other).ok()?)?;
                (!earlier.already(path, |old| look(old).is_some())).then_some((other, found))
            });
        arrivals.next().filter(|_| arrivals.next().is_none())
    }

    /// Finds a block that is not at `hint` any more. The surest explanation that fits is taken:
    ///
    /// 1. It stands unchanged with its context on both sides, so lines were added or removed above: moved.
    /// 2. Git's diff leads to a copy, or there is one copy and it is no twin: moved. A twin is a copy that was there
    ///    before, as when one of two lines `retries = 3` becomes `retries = 5`.
    /// 3. It has turned up in one other file: moved there.
    /// 4. Something else stands between its contexts, or where the diff leads: stale.
    fn check_block(
        &self,
        root: &Root,
        pinned: &Path,
        source: Option<Arc<Source>>,
        block: &Block,
        hint: usize,
    ) -> Option<Found> {
        let whole = |start: usize| start..start + block.len();
        let moved =
            |path: &Path, copy: Copy| Some(Found::span(State::Moved, path, whole(copy.start)));
        let (path, source) = match source {
            Some(source)
                if source
                    .forms()
                    .any(|form| form.has(whole(hint), &block.hash)) =>
            {
                return Some(Found::span(State::Fresh, pinned, whole(hint)));
            }
            Some(source) => (pinned.to_owned(), Some(source)),
            None if !files::is_missing(pinned) => return None,
            None => {
                let path = self
                    .history(root)?
                    .renamed(pinned)
                    .unwrap_or_else(|| pinned.to_owned());
                (path.clone(), self.source(root, &path).ok())
            }
        };
        let copies = source.as_ref().map_or(Vec::new(), |it| block.copies(it));
        if let Some(copy) = best_copy(&copies).filter(|copy| copy.context == 2) {
            return moved(&path, copy);
        }
        let history = self.history(root);
        let clues = source
            .as_ref()
            .map(|it| Clues::of(block, hint, it, history.as_deref(), pinned));
        let clues = clues.unwrap_or_default();
        if let Some(copy) = clues.own_copy(block, &copies) {
            return moved(&path, copy);
        }
        // A backup or a quotation of the old text must not hide an edit that was made in place.
        let is_backup = |copy: &Copy| {
            copy.context > 0 && clues.between.as_ref().is_some_and(|it| !it.is_empty())
        };
        if let Some(history) = history.filter(|_| copies.is_empty() && !clues.is_edit)
            && let Some((other, copy)) =
                self.elsewhere(root, pinned, &history, |it| best_copy(&block.copies(it)))
            && !is_backup(&copy)
        {
            return moved(&other, copy);
        }
        let guess = || block.likeliest(source.as_ref().filter(|_| copies.is_empty())?);
        let span = clues.between.or(clues.by_diff).or_else(guess)?;
        (!span.is_empty()).then(|| Found::span(State::Stale, &path, span))
    }
}

/// What a file and its history tell of a block that is not where it was pinned.
#[derive(Default)]
struct Clues {
    /// What stands between its two contexts.
    between: Option<Range<usize>>,
    /// Whether that looks like an edit of it.
    is_replaced: bool,
    /// Where git's diff leads.
    by_diff: Option<Range<usize>>,
    is_edit: bool,
    /// How many copies the file had when the block was last seen.
    old_copies: Option<usize>,
}

impl Clues {
    fn of(
        block: &Block,
        hint: usize,
        source: &Source,
        history: Option<&History>,
        pinned: &Path,
    ) -> Clues {
        let follow = |old: &Source| {
            let start = original(block, old, hint)?;
            let trace = locate::follow_diff(old, start..start + block.len(), source);
            Some((trace, block.copies(old).len()))
        };
        let (trace, old_copies) = history
            .and_then(|it| Some(it.search(pinned, follow)?.1))
            .unzip();
        let between = block.between_contexts(source);
        Clues {
            is_replaced: between
                .as_ref()
                .is_some_and(|it| it.len() == block.len() || block.resembles(source, it)),
            between,
            is_edit: trace.as_ref().is_some_and(|it| it.is_edit),
            by_diff: trace.map(|it| it.span),
            old_copies,
        }
    }

    /// The copy that is the block on the move. One that was always there is its twin.
    fn own_copy(&self, block: &Block, copies: &[Copy]) -> Option<Copy> {
        let is_twin = |copy: &Copy| match self.old_copies {
            Some(before) => before > copies.len() || (self.is_edit && copy.context == 0),
            None => copy.context == 0 && self.is_replaced,
        };
        let is_followed = |copy: &Copy| self.by_diff == Some(copy.start..copy.start + block.len());
        let followed = copies.iter().copied().find(is_followed);
        followed.or(best_copy(copies).filter(|copy| !is_twin(copy)))
    }
}

fn has_hash(source: &Source, hash: &Hash) -> bool {
    source.forms().any(|form| form.whole_hash() == *hash)
}

/// The only copy, or the only one with the most context.
fn best_copy(copies: &[Copy]) -> Option<Copy> {
    copies.first().copied().filter(|first| {
        copies
            .get(1)
            .is_none_or(|second| second.context < first.context)
    })
}

/// Where the block stood in an old version. Without any of its context, a copy may be of a time after it changed.
fn original(block: &Block, old: &Source, hint: usize) -> Option<usize> {
    let copies = block.copies(old);
    let at_hint = copies.iter().find(|copy| copy.start == hint).copied();
    at_hint
        .or_else(|| best_copy(&copies).filter(|copy| copy.context > 0))
        .map(|copy| copy.start)
}
