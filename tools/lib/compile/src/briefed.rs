//! What each brief has shown. A reply that was written from pages which have changed since would undo that change.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use okf_bundle::{Page, Root, STATE_FOLDER, files, ledger};
use okf_stream::user_cache;
use okf_text::hash::sha256;
use okf_text::limits;
use serde::{Deserialize, Serialize};

use crate::task::Task;

/// One brief of a task. It is kept beside the journal, which git does not see.
#[derive(Serialize, Deserialize)]
pub struct Briefed {
    /// As much of the task as the brief had room for.
    pub task: Task,
    /// The id of the task, a full stop, and what tells this brief from others of that task.
    #[serde(default)]
    pub id: String,
    /// Who asked for it, if that was said.
    #[serde(default)]
    pub by: Option<String>,
    /// The hash of each page that it showed.
    pub shown: BTreeMap<String, String>,
    pub at: SystemTime,
    /// Whether a reply to it has been refused as outdated, so that its writer has had cause to ask for another.
    #[serde(default)]
    pub is_spent: bool,
}

/// The id of a task, from its own or that of one of its briefs.
pub fn task_of(id: &str) -> &str {
    id.split_once('.').map_or(id, |(task, _)| task)
}

fn folder(root: &Root) -> PathBuf {
    root.path(STATE_FOLDER).join("briefs")
}

impl Briefed {
    /// The briefs that a reply may have been written from, the last of them last.
    ///
    /// The id of a brief names that brief. The id of a task names the last that this writer was given, if the writer
    /// is known. Otherwise it may mean any, and the reply has to fit them all.
    pub fn answered(root: &Root, id: &str, by: &str) -> Vec<Briefed> {
        let mut all = Briefed::kept(root, task_of(id));
        if id != task_of(id) {
            all.retain(|it| it.id == id);
        } else if let Some(own) = all.iter().rposition(|it| it.by.as_deref() == Some(by)) {
            return vec![all.remove(own)];
        } else if all.iter().any(|it| !it.is_spent) {
            all.retain(|it| !it.is_spent);
        }
        all
    }

    /// All the briefs of a task that can be read, the oldest first.
    fn kept(root: &Root, task: &str) -> Vec<Briefed> {
        let key = ledger::key(task);
        let is_of_task = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with(&key);
        let read = |entry: DirEntry| {
            serde_json::from_slice(&files::read(&entry.path(), limits::LINE).ok()?).ok()
        };
        let entries = fs::read_dir(folder(root)).into_iter().flatten().flatten();
        let mut all: Vec<Briefed> = entries.filter(is_of_task).filter_map(read).collect();
        all.sort_by_key(|brief| brief.at);
        all
    }

    /// Whether a page was not as it is now when this was written. Of one that it did not show, only the time can tell.
    pub fn predates(&self, root: &Root, file: &str, now: Option<&Page>) -> bool {
        if let Some(hash) = self.shown.get(file) {
            return now.is_none_or(|page| sha256(&page.text) != *hash);
        }
        let modified = root.path(file).metadata().and_then(|it| it.modified());
        modified.is_ok_and(|time| time > self.at)
    }

    pub(crate) fn save(&self, root: &Root) -> Result<()> {
        let own = ledger::key(&format!("{}{:?}", self.id, self.by));
        let name = ledger::key(&self.task.task) + if self.id.is_empty() { "" } else { &own };
        let path = folder(root).join(name);
        let is_link = path.ancestors().take(3).any(|it| it.is_symlink());
        ensure!(
            !is_link,
            "{}: refused, it is a symbolic link",
            root.show_path(&path)
        );
        user_cache::keep(&path, &serde_json::to_vec(self)?);
        let ignore = root.path(STATE_FOLDER).join(".gitignore");
        if !ignore.exists() {
            user_cache::keep(&ignore, b"*\n");
        }
        Ok(())
    }
}
