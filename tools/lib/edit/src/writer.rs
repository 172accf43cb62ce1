//! The one writer: it locks bundles, checks changes against what they expect, and lands them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use okf_bundle::{Place, Root, files};
use okf_stream::{Exit, Output, Refusal, note, parallel, trouble};
use okf_text::hash::sha256;
use okf_text::{limits, paths};
use serde::Serialize;

use crate::change::{Action, Change, Edit};
use crate::guard;
use crate::journal::{self, Logged, Manifest, Replaced, Run};
use crate::transaction::{self, Content};

/// Holds the locks of some bundles.
pub struct Writer {
    roots: Vec<Arc<Root>>,
    _locks: Vec<File>,
}

/// What the writer did.
#[derive(Default)]
pub struct Outcome {
    written: Vec<Written>,
    conflicts: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "page")]
struct Written {
    #[serde(flatten)]
    place: Place,
    op: &'static str,
}

/// What a run makes of one file.
struct Step {
    replaced: Replaced,
    /// None for a file that goes.
    content: Option<Content>,
}

/// The files of one run, as the changes so far leave them.
type Steps = BTreeMap<String, Step>;

impl Writer {
    /// Waits for the locks, and rolls back whatever a killed writer left.
    pub fn lock(roots: &[Arc<Root>]) -> Result<Writer> {
        // One order for all, or two writers could each wait for the other. One lock for each real folder, likewise.
        let mut by_folder = BTreeMap::new();
        for root in roots {
            guard::outside_git(root)?;
            fs::create_dir_all(&root.dir).with_context(|| root.shown.clone())?;
            by_folder.insert(root.dir.canonicalize()?, root);
        }
        let lock = |root: &&Arc<Root>| {
            let lock = journal::lock(root)?;
            if transaction::recover(root)? {
                let shown = &root.shown;
                note(format!("{shown}: rolled back a write that was interrupted"));
            }
            Ok(lock)
        };
        Ok(Writer {
            roots: roots.to_vec(),
            _locks: by_folder.values().map(lock).collect::<Result<_>>()?,
        })
    }

    /// Rolls back what a killed writer left, for a reader that would take its half for work that is done.
    pub fn settle(root: &Arc<Root>) -> Result<()> {
        if root.is_half_written() {
            Writer::lock(std::slice::from_ref(root))?;
        }
        Ok(())
    }

    /// Applies changes in order, as one run for each bundle, and unlocks. A conflict leaves out only its own change.
    pub fn apply(self, mut changes: Vec<Change>, now: Timestamp) -> Outcome {
        let mut outcome = Outcome::default();
        for root in &self.roots {
            let (mut steps, mut logged) = (Steps::new(), Vec::new());
            for change in changes.extract_if(.., |change| change.root == root.shown) {
                let files = change.edits.iter().map(|edit| edit.file.clone()).collect();
                match admit(root, change.edits, &change.by, &mut steps) {
                    Ok(()) => logged.push(Logged {
                        op: change.op,
                        by: change.by,
                        summary: change.summary,
                        files,
                    }),
                    Err(error) if error.is::<Refusal>() => {
                        outcome.conflicts += 1;
                        note(format!("{error}; not applied: {}", change.summary));
                    }
                    Err(error) => trouble(format!("{error:#}; not applied: {}", change.summary)),
                }
            }
            match land(root, steps, logged, None, now) {
                Ok(written) => outcome.written.extend(written),
                Err(error) if error.is::<Refusal>() => {
                    outcome.conflicts += 1;
                    note(error);
                }
                Err(error) => trouble(error),
            }
        }
        outcome
    }

    /// Reverts the last run that has not been reverted, and unlocks.
    pub fn undo(self, now: Timestamp) -> Result<Outcome> {
        let root = self.roots.first().context("no wiki")?;
        if transaction::take_interrupted(root)? {
            note(
                "the last run was interrupted, and is taken back; another --undo takes back the one before it",
            );
            return Ok(Outcome::default());
        }
        let mut undone = Vec::new();
        for run in journal::runs(root)? {
            let manifest = journal::manifest(&run.dir)?;
            undone.extend(manifest.undoes);
            if manifest.undoes.is_some() || undone.contains(&run.number) {
                continue;
            }
            let steps = reversal(root, &run, manifest.files)?;
            let undoing = |it: Logged| Logged {
                op: "undo".into(),
                by: String::new(),
                summary: format!("undo: {}", it.summary),
                ..it
            };
            let logged = manifest.changes.into_iter().map(undoing).collect();
            return Ok(Outcome {
                written: land(root, steps, logged, Some(run.number), now)?,
                conflicts: 0,
            });
        }
        bail!(Refusal(format!("{}: nothing to undo", root.shown)))
    }
}

/// The steps that put back the files which a run replaced, if none has been edited since.
fn reversal(root: &Root, run: &Run, files: Vec<Replaced>) -> Result<Steps> {
    let mut steps = Steps::new();
    for (index, Replaced { file, old, new }) in files.into_iter().enumerate() {
        let shown = root.show(&file);
        if transaction::hash_on_disk(&guard::writable(root, &file, true)?)? != new {
            bail!(Refusal(format!(
                "{shown} has been edited since that run; nothing was undone"
            )));
        }
        let kept = journal::kept_file(&run.dir, index);
        let content = old.as_ref().map(|_| read_content(&kept)).transpose()?;
        let hash = content.as_ref().map(|content| sha256(&content.bytes));
        ensure!(hash == old, "{shown}: the kept copy is damaged");
        let (old, new) = (new, old);
        let replaced = Replaced { file, old, new };
        steps.insert(replaced.file.clone(), Step { replaced, content });
    }
    Ok(steps)
}

fn read_content(path: &std::path::Path) -> Result<Content> {
    let bytes = files::read(path, limits::LINE).with_context(|| path.display().to_string())?;
    let mode = Some(fs::metadata(path)?.permissions());
    Ok(Content { bytes, mode })
}

/// Adds the edits of one change to the run, if every one of them finds what it expects.
fn admit(root: &Root, edits: Vec<Edit>, by: &str, steps: &mut Steps) -> Result<()> {
    let files: BTreeSet<&String> = edits.iter().map(|edit| &edit.file).collect();
    ensure!(files.len() == edits.len(), "one file is edited twice");
    for edit in &edits {
        let is_complete = match &edit.from {
            Some(from) => files.contains(from),
            None => edit.action != Action::Move,
        };
        ensure!(
            is_complete,
            "{}: `from` must be a file of the same change",
            edit.file
        );
    }
    let mut moved: Vec<String> = edits.iter().flat_map(|edit| edit.from.clone()).collect();
    moved.sort();
    let check = |edit: Edit| {
        let found = as_expected(root, &edit, steps)?;
        if let Some(old) = found.filter(|_| !guard::is_person(by)) {
            guard::sanctions(root, &edit, &old, &moved)?;
        }
        step(root, edit, steps)
    };
    let checked: Result<Vec<Step>> = parallel::map(edits, check).into_iter().collect();
    for step in checked? {
        steps.insert(step.replaced.file.clone(), step);
    }
    Ok(())
}

/// The file that an edit replaces, as the run so far leaves it. It is a conflict if that is not what the edit expects.
fn as_expected(root: &Root, edit: &Edit, steps: &Steps) -> Result<Option<Vec<u8>>> {
    let path = guard::writable(root, &edit.file, edit.is_source())?;
    ensure!(
        !edit.is_source() || edit.expect.is_none(),
        "{}: a raw source is never replaced",
        edit.file
    );
    let found = match steps.get(&edit.file) {
        Some(step) => step.content.as_ref().map(|it| it.bytes.clone()),
        None => transaction::bytes_on_disk(&path)?,
    };
    if found.as_ref().map(sha256) != edit.expect {
        let what = match edit.expect {
            None => "exists already",
            Some(_) => "has changed since this change was made",
        };
        let shown = root.show(&edit.file);
        bail!(Refusal(format!("conflict: {shown} {what}")));
    }
    Ok(found)
}

/// What an edit makes of its file.
fn step(root: &Root, edit: Edit, steps: &Steps) -> Result<Step> {
    let origin = edit.from.as_deref().unwrap_or(&edit.file);
    // The file of an edit has been checked as it was read.
    let origin_path = match &edit.from {
        Some(from) => guard::writable(root, from, edit.is_source())?,
        None => root.path(origin),
    };
    let planned = steps.get(origin).and_then(|step| step.content.as_ref());
    let mode = planned.map_or_else(
        || fs::metadata(&origin_path).ok().map(|it| it.permissions()),
        |it| it.mode.clone(),
    );
    let bytes = match edit.action {
        Action::Write { text } | Action::Source { text } => Some(text.into_bytes()),
        Action::Move => match planned {
            Some(content) => Some(content.bytes.clone()),
            None if !origin_path.exists() => {
                bail!(Refusal(format!("conflict: {} is gone", root.show(origin))))
            }
            None => Some(read_content(&origin_path)?.bytes),
        },
        Action::BinarySource { base64 } => Some(BASE64_STANDARD.decode(base64)?),
        Action::Delete => None,
    };
    let earlier = steps.get(&edit.file);
    let replaced = Replaced {
        file: edit.file,
        old: earlier.map_or(edit.expect, |step| step.replaced.old.clone()),
        new: bytes.as_ref().map(sha256),
    };
    let content = bytes.map(|bytes| Content { bytes, mode });
    Ok(Step { replaced, content })
}

/// Commits the steps that alter a file, as one run. Gives the pages among them.
fn land(
    root: &Arc<Root>,
    steps: Steps,
    changes: Vec<Logged>,
    undoes: Option<u64>,
    now: Timestamp,
) -> Result<Vec<Written>> {
    let (files, contents): (Vec<_>, Vec<_>) = steps
        .into_values()
        .filter(|step| step.replaced.old != step.replaced.new)
        .map(|step| (step.replaced, step.content))
        .unzip();
    let written = |replaced: &Replaced| Written {
        place: root.page(&replaced.file).place(),
        op: match (&replaced.old, &replaced.new) {
            (None, _) => "created",
            (_, None) => "deleted",
            _ => "updated",
        },
    };
    let is_page = |it: &&Replaced| it.file.ends_with(".md") && !paths::leaves(&it.file);
    let pages = files.iter().filter(is_page).map(written).collect();
    if !files.is_empty() {
        let manifest = Manifest {
            version: journal::VERSION,
            at: now.to_string(),
            undoes,
            changes,
            files,
            made_folders: Vec::new(),
        };
        transaction::commit(root, manifest, &contents)?;
    }
    Ok(pages)
}

impl Outcome {
    /// Prints a record for each page that was written. A conflict is exit 1.
    pub fn report(self, mut output: Output) -> Result<Exit> {
        self.written.iter().for_each(|page| output.print(page));
        Ok(output.finish()?.refuse_if(self.conflicts > 0))
    }
}
