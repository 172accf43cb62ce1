//! What recall gives for one question, and the `passage` record.

use okf_bundle::Lines;
use okf_evidence::Doubt;
use okf_ingest::source::Found;
use okf_stream::{Output, Record, note};
use serde::Serialize;

use crate::candidates::Candidates;
use crate::cover::{Cover, Outcome};
use crate::passage::Head;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Page,
    #[default]
    Source,
}

/// A statement that has replaced another, corrects it or contradicts it.
#[derive(Clone, Serialize)]
pub struct Other {
    pub path: String,
    pub text: Option<String>,
    pub date: Option<String>,
}

/// Where a statement is cited from, as a reader would open it.
#[derive(Clone)]
pub struct Whence {
    pub path: String,
    pub lines: Option<Lines>,
    pub symbol: Option<String>,
}

/// A `passage` record.
#[derive(Clone, Default, Serialize)]
#[serde(tag = "kind", rename = "passage")]
pub struct Shown {
    pub query: String,
    pub from: Origin,
    pub root: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Of code, the symbol that it is. With `--about`, the one that a statement is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub lines: Lines,
    pub text: String,
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub under: Vec<Head>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trust: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<Record>>,
    pub doubts: Vec<Doubt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<Other>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected_by: Option<Other>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disputed_by: Vec<Other>,
    /// Some other places at which the same words stand, as `path:line`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    pub score: f64,
    #[serde(skip)]
    pub source: Option<Found>,
    #[serde(skip)]
    pub(crate) cited: Vec<Whence>,
    /// Of a place in the code: the lines of its text, each with its number.
    #[serde(skip)]
    pub(crate) code: Vec<(usize, String)>,
    /// The place of a statement among those of its page.
    #[serde(skip)]
    pub place: usize,
    #[serde(skip)]
    pub(crate) is_prose: bool,
    #[serde(skip)]
    pub(crate) is_draft: bool,
    /// Whether it has all the words of the question that the best passage has.
    #[serde(skip)]
    pub(crate) is_on_subject: bool,
}

impl Shown {
    /// What a reader sees with its text: its title, what it stands under, its speaker and its date.
    pub fn setting(&self) -> String {
        let heads = self.under.iter().map(|it| &it.text);
        let all = self
            .title
            .iter()
            .chain(heads)
            .chain(&self.speaker)
            .chain(&self.date);
        Vec::from_iter(all.map(String::as_str)).join("\n")
    }
}

/// The evidence for one question.
#[derive(Clone)]
pub struct Answer {
    pub question: String,
    /// The best first.
    pub passages: Vec<Shown>,
    pub(crate) budget: usize,
    pub(crate) is_miss: bool,
    /// The words that stand nowhere, and those that stand only apart from the others.
    pub(crate) nowhere: Vec<String>,
    pub(crate) apart: Vec<String>,
    /// Whether a larger budget would let weaker passages in, and whether this one has left good ones out.
    pub(crate) has_more: bool,
    pub(crate) is_cut: bool,
    pub(crate) has_undated: bool,
    /// Whether there was no page and no source to search.
    pub(crate) had_nothing: bool,
    pub(crate) window: crate::Window,
}

impl Answer {
    /// An answer with no passage, that lacks nothing.
    pub(crate) fn empty(candidates: &Candidates) -> Answer {
        Answer {
            question: candidates.question.text.clone(),
            passages: Vec::new(),
            budget: candidates.recall.budget,
            is_miss: false,
            nowhere: Vec::new(),
            apart: Vec::new(),
            has_more: false,
            is_cut: false,
            has_undated: candidates.has_undated,
            had_nothing: candidates.library.is_empty(),
            window: candidates.recall.window,
        }
    }

    /// The same, with what was not found.
    pub(crate) fn new(candidates: &Candidates, cover: &Cover, has_more: bool) -> Answer {
        Answer {
            is_miss: cover.outcome != Outcome::Found,
            nowhere: candidates.question.spellings(cover.nowhere),
            apart: candidates.question.spellings(cover.apart),
            has_more,
            ..Answer::empty(candidates)
        }
    }

    /// Prints its passages as records. A miss is said on stderr.
    pub fn print(&self, output: &mut Output) {
        if self.is_miss {
            note(format!(
                "{}: {}",
                okf_text::text::shorten(&self.question, 80),
                self.miss()
            ));
        }
        self.passages.iter().for_each(|it| output.print(it));
    }
}
