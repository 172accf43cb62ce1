//! The order in which one writer is given tasks. Those that another has, or that could not be done, go to the back.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::{Root, ledger};
use serde::{Deserialize, Serialize};

use crate::state;
use crate::task::Task;

/// How long a writer has a task that it was briefed on.
const HELD_FOR: Duration = Duration::from_mins(30);
/// How long a task may take to pass through the pipe from `okf-todo` to `okf-brief`.
const HANDED_OVER_IN: Duration = Duration::from_secs(3);
const FOLDER: &str = "held";

/// Why a task is not the next for everyone.
#[derive(Serialize, Deserialize)]
enum Hold {
    /// It is on its way to be briefed. The time is the machine's, whatever `--now` says.
    Offered {
        by: String,
        at: SystemTime,
    },
    Briefed {
        by: String,
        at: SystemTime,
    },
    /// Its brief failed, or a reply was accepted and left it to be done.
    Stuck {
        at: SystemTime,
    },
}

/// The tasks of a wiki, as one writer sees them.
pub struct Queue<'a> {
    pub root: &'a Root,
    /// The writer, if it has said who it is.
    pub by: Option<&'a str>,
    pub now: Timestamp,
}

impl Queue<'_> {
    fn file_of(&self, task: &Task) -> PathBuf {
        state::folder(self.root, FOLDER).join(ledger::key(&task.task))
    }

    /// The hold on a task, unless it has run out or is this writer's own.
    fn hold_on(&self, task: &Task) -> Option<Hold> {
        let is_other = |by: &str| Some(by) != self.by;
        let is_within = |now: SystemTime, at: &SystemTime, most| {
            now.duration_since(*at).unwrap_or_else(|it| it.duration()) < most
        };
        state::load(&self.file_of(task)).filter(|hold| match hold {
            Hold::Offered { by, at } => {
                is_other(by) && is_within(SystemTime::now(), at, HANDED_OVER_IN)
            }
            Hold::Briefed { by, at } => is_other(by) && is_within(self.now.into(), at, HELD_FOR),
            Hold::Stuck { at } => is_within(self.now.into(), at, HELD_FOR),
        })
    }

    /// Gives tasks to `take` in their order, until that says that it wants no more. If the writer takes `only_one`,
    /// no other who asks at the same moment is given it.
    pub fn hand_out(
        &self,
        tasks: impl Iterator<Item = Task>,
        only_one: bool,
        mut take: impl FnMut(&Task) -> bool,
    ) {
        let taker = self.by.filter(|_| only_one);
        let (mut taken, mut stuck) = (Vec::new(), Vec::new());
        for mut task in tasks {
            let _lock = taker.and_then(|_| self.lock());
            match self.hold_on(&task) {
                Some(Hold::Stuck { .. }) => stuck.push(task),
                Some(Hold::Offered { by, .. } | Hold::Briefed { by, .. }) => {
                    task.taken_by = Some(by);
                    taken.push(task);
                }
                None if take(&task) => {}
                None => return taker.map_or((), |by| self.offer(&task, by)),
            }
        }
        _ = taken.iter().chain(&stuck).all(take);
    }

    /// A wiki that cannot be written to has no lock, and is listed all the same.
    fn lock(&self) -> Option<File> {
        let folder = state::folder(self.root, FOLDER);
        state::prepare(self.root, &folder.join("any")).ok()?;
        fs::create_dir_all(&folder).ok()?;
        File::open(folder).ok().filter(|it| it.lock().is_ok())
    }

    fn offer(&self, task: &Task, by: &str) {
        let file = self.file_of(task);
        let is_own =
            matches!(state::load(&file), Some(Hold::Briefed { by: known, .. }) if known == by);
        if !is_own && file.parent().is_some_and(|it| it.is_dir()) {
            let (by, at) = (by.to_owned(), SystemTime::now());
            _ = state::save(self.root, &file, &Hold::Offered { by, at });
        }
    }

    /// Notes that this writer is briefed on a task. If another was first, it stays theirs, and that one is named.
    pub fn take(&self, task: &Task) -> Result<Option<String>> {
        let (file, at) = (self.file_of(task), self.now.into());
        match (self.hold_on(task), self.by.map(str::to_owned)) {
            (Some(Hold::Briefed { by, .. }), _) => return Ok(Some(by)),
            (_, Some(by)) => state::save(self.root, &file, &Hold::Briefed { by, at })?,
            _ => {}
        }
        Ok(None)
    }

    /// Keeps a task from standing in the way of the others.
    pub fn put_back(&self, task: &Task) -> Result<()> {
        state::save(
            self.root,
            &self.file_of(task),
            &Hold::Stuck {
                at: self.now.into(),
            },
        )
    }
}
