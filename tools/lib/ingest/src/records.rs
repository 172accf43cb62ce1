//! The records that pass between the stages of an ingest.

use okf_evidence::Lines;
use okf_text::markdown::escape;
use serde::{Deserialize, Serialize};

/// How the text of a source is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Code,
    Data,
}

/// One version of a source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// Its path from the project, or its id in an export, which is what it is known by.
    pub file: String,
    /// For a page of an export: its path from the project, and that of the operand under which it was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exported: Option<(String, String)>,
    pub title: String,
    /// The hash of its text; none for a source that is gone.
    pub hash: Option<String>,
    pub format: Format,
    /// The budget to which it was cut, so that it can be cut again in the same places.
    pub budget: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// A piece of a source. One with no text only says that the source has changed, or is gone.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "chunk")]
pub struct Chunk {
    pub root: String,
    pub path: String,
    pub source: About,
    /// Its place among the `count` chunks of the source, from 1.
    pub index: usize,
    pub count: usize,
    pub hash: String,
    pub heading: Option<String>,
    /// The headings that it stands under, outermost first and its own last.
    #[serde(default)]
    pub headings: Vec<String>,
    /// Its page, slide, sheet, message or time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    pub lines: Lines,
    /// What it needs to be read alone: the definitions of its links, and the opening of a code block or table.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub lead: String,
    pub text: String,
}

/// A page-to-be, with what one chunk says of it; or the source itself, with the chunks that were answered.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename = "concept")]
pub struct Concept {
    pub root: String,
    pub path: String,
    pub id: String,
    #[serde(rename = "type")]
    pub concept_type: String,
    pub title: String,
    pub source: About,
    /// The index of the chunk, and the place of this record among those that it gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<(usize, usize)>,
    pub claims: Vec<Claim>,
    /// The start of the page as it stands, for a model to go on from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub present: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered: Option<Vec<Answered>>,
    /// The model that chose the claims.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extracted_by: Option<String>,
}

/// A chunk that was read to its end, and how many concept records it gave.
#[derive(Serialize, Deserialize)]
pub struct Answered {
    pub index: usize,
    pub concepts: usize,
}

/// A statement, with the lines of the source that it rests on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub statement: String,
    pub lines: Lines,
    /// The statement with the markup that the source gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    #[serde(default)]
    pub shape: Shape,
}

impl Claim {
    pub fn new(statement: String, lines: Lines, shape: Shape) -> Claim {
        Claim {
            statement,
            lines,
            markdown: None,
            shape,
        }
    }
}

/// How a statement is set in the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    Paragraph,
    /// It goes on in the block of the statement before it.
    Continued,
    Quotation,
    Item {
        depth: usize,
        number: Option<u64>,
    },
    Row {
        head: String,
    },
    Code {
        language: String,
    },
}

impl Claim {
    /// The statement with its markup; for a code block, the code.
    pub(crate) fn as_markdown(&self) -> String {
        match &self.shape {
            Shape::Code { .. } => self.statement.clone(),
            _ => self
                .markdown
                .clone()
                .unwrap_or_else(|| escape::inline(&self.statement)),
        }
    }
}
