//! The one writer: it locks bundles, checks changes against what they expect, and lands them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use okf_bundle::{Place, Root, files};
use okf_stream::{Exit, Output, Refusal, note, parallel, trouble};
use okf_text::hash::sha256;
use okf_text::{limits, paths};
use serde::Serialize;

use crate::change::{Action, Change, Edit};
use crate::guard;
use crate::journal::{self, Logged, Manifest, Replaced};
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

/// The files of one run, as the changes so far leave them.
type Steps = BTreeMap<String, (Replaced, Option<Content>)>;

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
                note(format!(
                    "{}: rolled back a write that was interrupted",
                    root.shown
                ));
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
            let mut steps = Steps::new();
            for (index, Replaced { file, old, new }) in manifest.files.into_iter().enumerate() {
                if transaction::hash_on_disk(&guard::writable(root, &file, true)?)? != new {
                    bail!(Refusal(format!(
                        "{} has been edited since that run; nothing was undone",
                        root.show(&file)
                    )));
                }
                let kept = run.dir.join(format!("old/{index}"));
                let content = old.as_ref().map(|_| read_content(&kept)).transpose()?;
                ensure!(
                    content.as_ref().map(|it| sha256(&it.bytes)) == old,
                    "{}: the kept copy is damaged",
                    root.show(&file)
                );
                steps.insert(
                    file.clone(),
                    (
                        Replaced {
                            file,
                            old: new,
                            new: old,
                        },
                        content,
                    ),
                );
            }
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

fn read_content(path: &std::path::Path) -> Result<Content> {
    let bytes = files::read(path, limits::LINE).with_context(|| path.display().to_string())?;
    Ok(Content {
        bytes,
        mode: Some(fs::metadata(path)?.permissions()),
    })
}

/// Adds the edits of one change to the run, if every one of them finds what it expects.
fn admit(root: &Root, edits: Vec<Edit>, by: &str, steps: &mut Steps) -> Result<()> {
    let by_file: BTreeMap<&str, &Edit> = edits
        .iter()
        .map(|edit| (edit.file.as_str(), edit))
        .collect();
    ensure!(by_file.len() == edits.len(), "one file is edited twice");
    for edit in edits
        .iter()
        .filter(|edit| edit.action == Action::Move || edit.from.is_some())
    {
        ensure!(
            edit.from
                .as_deref()
                .is_some_and(|from| by_file.contains_key(from)),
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
    let checked: Vec<_> = parallel::map(edits, check)
        .into_iter()
        .collect::<Result<_>>()?;
    steps.extend(checked);
    Ok(())
}

fn is_source(edit: &Edit) -> bool {
    matches!(
        edit.action,
        Action::Source { .. } | Action::BinarySource { .. }
    )
}

/// The file that an edit replaces, as the run so far leaves it. It is a conflict if that is not what the edit expects.
fn as_expected(root: &Root, edit: &Edit, steps: &Steps) -> Result<Option<Vec<u8>>> {
    let path = guard::writable(root, &edit.file, is_source(edit))?;
    ensure!(
        !is_source(edit) || edit.expect.is_none(),
        "{}: a raw source is never replaced",
        edit.file
    );
    let found = match steps.get(&edit.file) {
        Some((_, content)) => content.as_ref().map(|it| it.bytes.clone()),
        None => transaction::bytes_on_disk(&path)?,
    };
    if found.as_ref().map(sha256) != edit.expect {
        let what = if edit.expect.is_none() {
            "exists already"
        } else {
            "has changed since this change was made"
        };
        bail!(Refusal(format!(
            "conflict: {} {what}",
            root.show(&edit.file)
        )));
    }
    Ok(found)
}

/// What an edit makes of its file.
fn step(root: &Root, edit: Edit, steps: &Steps) -> Result<(String, (Replaced, Option<Content>))> {
    let origin = edit.from.as_deref().unwrap_or(&edit.file);
    let origin_path = guard::writable(root, origin, is_source(&edit))?;
    let planned = steps.get(origin).and_then(|(_, content)| content.as_ref());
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
        Action::BinarySource { base64 } => Some(base64::Engine::decode(
            &base64::prelude::BASE64_STANDARD,
            base64,
        )?),
        Action::Delete => None,
    };
    let replaced = Replaced {
        file: edit.file.clone(),
        old: steps
            .get(&edit.file)
            .map_or(edit.expect, |(replaced, _)| replaced.old.clone()),
        new: bytes.as_ref().map(sha256),
    };
    Ok((
        edit.file,
        (replaced, bytes.map(|bytes| Content { bytes, mode })),
    ))
}

fn land(
    root: &Arc<Root>,
    steps: Steps,
    changes: Vec<Logged>,
    undoes: Option<u64>,
    now: Timestamp,
) -> Result<Vec<Written>> {
    let (files, contents): (Vec<_>, Vec<_>) = steps
        .into_values()
        .filter(|(replaced, _)| replaced.old != replaced.new)
        .unzip();
    let written = |replaced: &Replaced| {
        let op = if replaced.old.is_none() {
            "created"
        } else if replaced.new.is_none() {
            "deleted"
        } else {
            "updated"
        };
        Written {
            place: root.page(&replaced.file).place(),
            op,
        }
    };
    let pages = files
        .iter()
        .filter(|it| it.file.ends_with(".md") && !paths::leaves(&it.file))
        .map(written)
        .collect();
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
