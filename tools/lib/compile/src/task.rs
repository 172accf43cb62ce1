//! The `task` record, and what a brief of it has shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use okf_bundle::{Root, files, ledger};
use okf_evidence::Lines;
use okf_stream::user_cache;
use okf_text::hash::sha256;
use okf_text::limits;
use okf_text::text::shell_word;
use serde::{Deserialize, Serialize};

/// The kinds of work, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Resolve,
    Repair,
    Read,
    Write,
    Merge,
    Judge,
    Review,
}

impl Op {
    /// Each kind, with its name.
    pub const ALL: &[(&str, Op)] = &[
        ("resolve", Op::Resolve),
        ("repair", Op::Repair),
        ("read", Op::Read),
        ("write", Op::Write),
        ("merge", Op::Merge),
        ("judge", Op::Judge),
        ("review", Op::Review),
    ];

    /// The name in records.
    pub fn name(self) -> &'static str {
        Op::ALL
            .iter()
            .find(|(_, op)| *op == self)
            .map_or("", |(name, _)| name)
    }

    /// Who does such work.
    pub fn worker(self) -> &'static str {
        if matches!(self, Op::Resolve | Op::Review) {
            "person"
        } else {
            "writer"
        }
    }
}

/// A piece of work.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "task")]
pub struct Task {
    pub root: String,
    /// The same for as long as the work is.
    pub task: String,
    pub op: Op,
    #[serde(rename = "for")]
    pub worker: String,
    pub path: String,
    pub why: String,
    /// About what its brief costs.
    pub tokens: usize,
    /// The pages that it is about, as bundle paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Reading>,
    /// For `write`: the name that has no page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// For `write`: the files of code to explain, the highest in rank first, or `.` for an overview.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

/// What is to be read of one source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    #[serde(flatten)]
    pub found: okf_ingest::source::Found,
    /// The hash of its text.
    pub hash: String,
    pub lines: Vec<Lines>,
}

/// A statement whose support is doubtful or, with `other`, two that may conflict. Each has its page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub key: String,
    pub this: (String, String),
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<(String, String)>,
    /// When each of the two held, as far as that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dates: Option<[Option<String>; 2]>,
}

/// What the instructions, the conventions and the form of a reply cost, about.
const FRAME_TOKENS: usize = 1200;

impl Task {
    /// A task whose id follows from `identity`, and whose brief has about `bytes` besides its frame.
    pub(crate) fn new(
        root: &Root,
        op: Op,
        identity: &str,
        path: String,
        why: String,
        bytes: usize,
    ) -> Task {
        Task {
            root: root.shown.clone(),
            task: format!("{}-{}", op.name(), &sha256(identity)[..10]),
            op,
            worker: op.worker().into(),
            path,
            why,
            tokens: FRAME_TOKENS + bytes / 4,
            pages: Vec::new(),
            reads: Vec::new(),
            name: None,
            code: Vec::new(),
            questions: Vec::new(),
        }
    }

    /// The command by which a person settles it, or a writer takes it up.
    pub fn command(&self, wiki: &str) -> String {
        let path = |at: usize| {
            let page = self.pages.get(at).map_or("", String::as_str);
            shell_word(format!("{wiki}/{page}").trim_start_matches("./"))
        };
        match self.op {
            Op::Resolve => format!(
                "okf-flag --resolve {} {} --because 'REASON' -w",
                path(0),
                path(1)
            ),
            Op::Review => format!("okf-set --verify --by human:NAME {} -w", path(0)),
            _ => format!(
                "okf-todo --where '.task == \"{}\"' {} | okf-brief",
                self.task,
                shell_word(wiki)
            ),
        }
    }

    /// Whether it asks for an overview of the code.
    pub(crate) fn is_overview(&self) -> bool {
        self.code == [crate::code::EVERYTHING]
    }

    /// The task, about these pages.
    pub(crate) fn about(self, pages: Vec<String>) -> Task {
        Task { pages, ..self }
    }
}

/// The last brief of a task. A reply that was written from pages which have changed since would undo that change.
#[derive(Serialize, Deserialize)]
pub struct Briefed {
    pub task: Task,
    /// The hash of each page that it showed.
    pub shown: BTreeMap<String, String>,
    pub at: std::time::SystemTime,
}

impl Briefed {
    fn path(root: &Root, id: &str) -> PathBuf {
        root.path(okf_bundle::STATE_FOLDER)
            .join("briefs")
            .join(ledger::key(id))
    }

    /// The last brief of a task, if there was one in this checkout.
    pub fn load(root: &Root, id: &str) -> Option<Briefed> {
        serde_json::from_slice(&files::read(&Briefed::path(root, id), limits::LINE).ok()?).ok()
    }

    /// Keeps this beside the journal, which git does not see.
    pub(crate) fn save(&self, root: &Root) -> Result<()> {
        let path = Briefed::path(root, &self.task.task);
        ensure!(
            !path.ancestors().take(3).any(Path::is_symlink),
            "{}: refused, it is a symbolic link",
            root.show_path(&path)
        );
        let ignore = root.path(okf_bundle::STATE_FOLDER).join(".gitignore");
        user_cache::keep(&path, &serde_json::to_vec(self)?);
        if !ignore.exists() {
            user_cache::keep(&ignore, b"*\n");
        }
        Ok(())
    }
}
