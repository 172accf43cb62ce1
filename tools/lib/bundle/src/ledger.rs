//! What must be remembered of a page, and fits neither the page nor its sidecar.
//!
//! Every part is a sorted set or map of short keys, so that two branches' ledgers merge key by key.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use okf_text::hash::sha256;
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::objection::Objection;
use crate::sidecar::load_beside;
use crate::{Bundle, Page, Root};

/// The folder of the ledgers, at the root.
pub const FOLDER: &str = ".ledger";

/// The ledger of a page, as a bundle path.
pub fn file_of(page: &str) -> String {
    format!("{FOLDER}/{}.json", paths::id(page))
}

/// The short key by which a ledger knows a text.
pub fn key(text: &str) -> String {
    sha256(text)[..12].to_owned()
}

/// The key of a statement, however it is marked up.
pub fn statement_key(statement: &str) -> String {
    key(&text::statement_key(statement))
}

/// The key of two statements, or of two pages, in either order.
pub fn pair_key(sides: [&str; 2]) -> String {
    let mut keys = sides.map(text::statement_key);
    keys.sort();
    key(&keys.join("\0"))
}

/// The ledger of one page. What it has of claims is changed through [`Claims`](crate::Claims).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The statements that a reply wrote, which a later one may reword.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub written: BTreeSet<String>,
    /// The statements whose support is doubtful, and that nobody has judged.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub doubtful: BTreeSet<String>,
    /// The statements that are worked out from their lines, and do not stand in them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub derived: BTreeSet<String>,
    /// For evidence in a converted source: its page, slide, sheet or time.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub places: BTreeMap<String, String>,
    /// For evidence in a source that gives its date: that date.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub dates: BTreeMap<String, String>,
    /// For evidence that was cited as a symbol of code: its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub symbols: BTreeMap<String, String>,
    /// The evidence that a statement rests on without citing it: the key of the one, and then of the other.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub implied: BTreeSet<String>,
    /// The paths and symbols that the page names in code marks, and that were there when it was written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
    /// The files of code that the page was written to explain. An overview has only `.`, and stands in for no part.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub covers: BTreeSet<String>,
    /// What a scan found, and nobody has judged.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub candidates: BTreeMap<String, Candidate>,
    /// What a writer made of each candidate.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub verdicts: BTreeMap<String, String>,
    /// The statements that a later one has overtaken, and that no writer has turned into history yet.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub superseded: BTreeMap<String, Successor>,
    /// The wordings of the page that may have come from a source which has been withdrawn.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub suspect: BTreeSet<String>,
    /// When a withdrawal last took words from the page, if it had been reviewed. Git has them, and no brief may.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn_at: Option<String>,
    /// What people wrote when they sent the page back.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub objections: BTreeMap<String, Objection>,
    /// Tasks that were put away, each with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub declined: BTreeMap<String, String>,
    /// On the page of a source: the passages that a writer has read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub read: BTreeSet<String>,
    /// The short and the repeated ones among those, each with what it stood under when it was read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub placed: BTreeSet<String>,
    /// The passages that are too long for one brief, each with how many of its bytes have been read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub begun: BTreeMap<String, usize>,
    /// The passages that a page came to cite.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub cited: BTreeSet<String>,
    /// The passages that a writer passed over on purpose.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped: BTreeSet<String>,
    /// On the page of a converted source: the hash of its file, if that was saved again with the same text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_as: Option<String>,
    /// On the page of a table: what was written from its schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<crate::table::Catalogued>,
    /// Keys that a later release added. They are written back as they came.
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

/// What has overtaken a statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Successor {
    /// The id of its page.
    pub page: String,
    pub statement: String,
    /// When that was said. It holds also once the statement has been reworded or has gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

/// Two statements that may conflict or, with no statements, two pages that may be about one thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The id of the other page.
    pub with: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statements: Option<[String; 2]>,
    /// When each of them held, as far as that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dates: Option<[Option<String>; 2]>,
    /// How likely it is, in thousandths.
    pub score: i64,
}

impl Ledger {
    /// Reads the text of a ledger.
    pub fn parse(text: &str) -> Result<Ledger> {
        serde_json::from_str(text.trim_start_matches('\u{feff}')).context("not a ledger")
    }

    /// The ledger of a page; an empty one if it has none.
    pub fn load(bundle: &Bundle, page: &str) -> Result<Ledger> {
        load_beside(bundle, page, file_of, Ledger::parse)
    }

    /// The text of the ledger.
    pub fn render(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// The statements of its page that a judge has found overtaken, each with what has replaced it. One that stands
    /// under `History` no longer claims to hold.
    pub fn overtaken(&self, page: &Page) -> Vec<(String, Successor)> {
        if self.superseded.is_empty() {
            return Vec::new();
        }
        let history = page.history();
        let mut overtaken = Vec::new();
        for statement in page.statements() {
            if !history.contains(&statement.span.start)
                && let Some(successor) = self.superseded.get(&statement_key(&statement.text))
            {
                overtaken.push((statement.text, successor.clone()));
            }
        }
        overtaken
    }

    /// Only what it has of which passages a writer has read.
    pub fn reading(self) -> Ledger {
        let Ledger {
            read,
            placed,
            skipped,
            ..
        } = self;
        Ledger {
            read,
            placed,
            skipped,
            ..Ledger::default()
        }
    }

    /// Those wordings under `suspect` that its page still has.
    pub fn suspects(&self, file: &str, page: &Page) -> Vec<crate::wordings::Wording> {
        let mut all = if self.suspect.is_empty() {
            Vec::new()
        } else {
            page.wordings(file)
        };
        all.retain(|it| self.suspect.contains(&it.key()));
        all
    }

    /// The same, less what only holds for as long as a claim stands.
    pub(crate) fn without_claims(&self) -> Ledger {
        Ledger {
            written: BTreeSet::new(),
            doubtful: BTreeSet::new(),
            derived: BTreeSet::new(),
            places: BTreeMap::new(),
            dates: BTreeMap::new(),
            symbols: BTreeMap::new(),
            implied: BTreeSet::new(),
            superseded: BTreeMap::new(),
            ..self.clone()
        }
    }
}

/// The pages that have a ledger on disk.
pub fn pages_with_ledgers(root: &Root) -> Vec<String> {
    crate::sidecar::pages_under(root, FOLDER)
}
