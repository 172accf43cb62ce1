//! What each brief has shown. A reply that was written from pages which have changed since would undo that change.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::time::SystemTime;

use anyhow::Result;
use okf_bundle::{Page, Root, Statement, ledger};
use okf_text::hash::sha256;
use okf_text::text;
use serde::{Deserialize, Serialize};

use crate::task::Task;
use crate::{inline, state};

const FOLDER: &str = "briefs";

/// A statement to which a brief has given a number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbered {
    pub file: String,
    pub statement: String,
    /// How often the page has the same words above it.
    pub repeats: usize,
}

impl Numbered {
    /// The statement at a place among the sentences of a page.
    pub fn at(file: &str, sentences: &[Statement], at: usize) -> Numbered {
        let statement = sentences[at].text.clone();
        Numbered {
            file: file.to_owned(),
            repeats: sentences[..at]
                .iter()
                .filter(|it| it.text == statement)
                .count(),
            statement,
        }
    }

    /// What it has in common with every other spelling.
    pub fn key(&self) -> String {
        text::statement_key(&self.statement)
    }

    /// Its sentence in the page, if it is still there. An edit may have taken one of those above it away.
    pub fn find<'p>(&self, page: &'p Page) -> Option<Statement<'p>> {
        let (all, key) = (page.statements().into_iter(), self.key());
        let same = all.filter(|it| text::statement_key(&it.text) == key);
        same.take(self.repeats + 1).last()
    }
}

/// One brief of a task.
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
    /// The same for only the keys that a reply may set.
    #[serde(default)]
    pub fronts: BTreeMap<String, String>,
    /// In the order of their numbers, which start at 1.
    #[serde(default)]
    pub numbered: Vec<Numbered>,
    pub at: SystemTime,
    /// Whether a reply to it has been refused as outdated, so that its writer has had cause to ask for another.
    #[serde(default)]
    pub is_spent: bool,
}

/// The id of a task, from its own or that of one of its briefs.
pub fn task_of(id: &str) -> &str {
    id.split_once('.').map_or(id, |(task, _)| task)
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
        let read = |entry: DirEntry| state::load(&entry.path());
        let entries = fs::read_dir(state::folder(root, FOLDER))
            .into_iter()
            .flatten()
            .flatten();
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

    /// Whether it showed the frontmatter of a page as that is now.
    pub fn has_front_of(&self, file: &str, page: &Page) -> bool {
        self.fronts.get(file) == Some(&sha256(inline::front(page)))
    }

    pub(crate) fn save(&self, root: &Root) -> Result<()> {
        let own = ledger::key(&format!("{}{:?}", self.id, self.by));
        let name = ledger::key(&self.task.task) + if self.id.is_empty() { "" } else { &own };
        state::save(root, &state::folder(root, FOLDER).join(name), self)
    }
}
