//! The `task` record.

use okf_bundle::objection::Objection;
use okf_bundle::{Lines, Root};
use okf_text::hash::sha256;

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
    Split,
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
        ("split", Op::Split),
        ("judge", Op::Judge),
        ("review", Op::Review),
    ];

    /// The name in records.
    pub fn name(self) -> &'static str {
        let named = Op::ALL.iter().find(|(_, op)| *op == self);
        named.map_or("", |(name, _)| name)
    }

    /// Who does such work.
    pub fn worker(self) -> &'static str {
        match self {
            Op::Resolve | Op::Review => "person",
            _ => "writer",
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
    /// For `write`: the owner's question that no page answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<Unanswered>,
    /// For `repair`, if its page has several: the keys of its own statements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// For `review`: the correction that may no longer hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correction: Option<Doubted>,
    /// For `repair` and `review`: the notes with which people have sent the page back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objections: Vec<Objection>,
    /// Another writer who has been briefed on it lately.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_by: Option<String>,
}

/// A line of `questions.jsonl`, with the lines of the sources that answer it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unanswered {
    pub question: String,
    pub expect: Vec<String>,
    pub lines: Vec<(okf_ingest::source::Found, Vec<Lines>)>,
}

/// A correction whose source has changed in the lines that it overrules.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doubted {
    pub path: String,
    pub statement: String,
    /// What stands there now. It is empty if the lines are gone.
    pub now: String,
    /// Its source, from the project, and where those lines are.
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub lines: Option<Lines>,
    /// The command by which a person says that it still holds.
    pub affirm: String,
}

/// What is to be read of one source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    #[serde(flatten)]
    pub found: okf_ingest::source::Found,
    /// The hash of its text.
    pub hash: String,
    pub lines: Vec<Lines>,
    /// Where a brief had no room for a whole passage: the byte of it before which that brief stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stops_at: Option<usize>,
    /// The size of those lines.
    #[serde(skip)]
    pub bytes: usize,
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

/// The `code` of an overview, and what its ledger has under `covers`.
pub(crate) const EVERYTHING: &str = ".";
/// What the instructions, the conventions and the form of a reply cost, about.
const FRAME_TOKENS: usize = 900;

impl Task {
    /// A task whose id follows from `identity`, and whose brief has about `bytes` besides its frame.
    pub(crate) fn new(root: &Root, op: Op, identity: &str, why: String, bytes: usize) -> Task {
        Task {
            root: root.shown.clone(),
            task: format!("{}-{}", op.name(), &sha256(identity)[..10]),
            op,
            worker: op.worker().into(),
            path: String::new(),
            why,
            tokens: FRAME_TOKENS + bytes / 4,
            pages: Vec::new(),
            reads: Vec::new(),
            name: None,
            code: Vec::new(),
            questions: Vec::new(),
            asked: None,
            only: Vec::new(),
            correction: None,
            objections: Vec::new(),
            taken_by: None,
        }
    }

    /// The command by which a person settles a contradiction, or approves a page.
    pub(crate) fn command(&self, wiki: &str) -> String {
        let [first, second] = [0, 1].map(|at| {
            let page = self.pages.get(at).map_or("", String::as_str);
            shell_word(format!("{wiki}/{page}").trim_start_matches("./"))
        });
        match self.op {
            Op::Resolve => format!("okf-flag --resolve {first} {second} --because 'REASON' -w"),
            _ => format!("okf-set --verify --by human:NAME {first} -w"),
        }
    }

    /// Whether it asks for an overview of the code.
    pub(crate) fn is_overview(&self) -> bool {
        self.code == [EVERYTHING]
    }

    /// The task, about these pages. The first is its `path`.
    pub(crate) fn about(mut self, root: &Root, pages: Vec<String>) -> Task {
        self.path = pages.first().map_or(String::new(), |page| root.show(page));
        self.pages = pages;
        self
    }
}
