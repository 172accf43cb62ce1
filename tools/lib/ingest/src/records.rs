//! The records that pass between the stages of an ingest.

use anyhow::{Result, bail};
use okf_bundle::Lines;
use okf_bundle::sources::Found;
use okf_stream::Record;
use okf_text::paths;
use serde::{Deserialize, Serialize};

/// A record of this kind, unless an earlier stage has failed on it.
pub(crate) fn read<T: serde::de::DeserializeOwned>(record: &Record, kind: &str) -> Result<T> {
    if let Some(error) = record.error() {
        bail!("failed earlier: {error}");
    }
    record.parse(kind)
}

/// How the text of a source is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    #[default]
    Text,
    Code,
    Data,
}

/// One version of a source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The budget to which it was cut.
    pub budget: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What the wiki still knows it by, if it has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    /// The files that only repeat it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<String>,
}

impl About {
    /// The source, as a walk finds it.
    pub(crate) fn found(&self) -> Found {
        Found {
            file: self.file.clone(),
            exported: self.exported.clone(),
        }
    }

    /// Its path from the project.
    pub(crate) fn location(&self) -> &str {
        self.exported.as_ref().map_or(&self.file, |(path, _)| path)
    }
}

/// A piece of a source. One with no text says that the source is empty, has moved or is gone, or that it has other
/// copies or other pages cite it now.
#[derive(Clone, Default, Serialize, Deserialize)]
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

/// A section with the page that it would have; or the source itself, with the chunks that were read.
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
    #[serde(flatten)]
    pub section: Section,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered: Option<Vec<Answered>>,
}

/// What stands between one heading of a source and the next.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    /// What its page knows it by, wherever it moves and whatever it comes to say.
    #[serde(rename = "section")]
    pub key: String,
    /// The headings that it stands under, outermost first and its own last. The source's title is none of them.
    pub headings: Vec<String>,
    /// The headings between the section before and its own text, each with its level.
    pub opens: Vec<(usize, String)>,
    pub lines: Lines,
    pub claims: Vec<Sentence>,
}

/// A chunk that was read to its end, and how many concept records it gave.
#[derive(Serialize, Deserialize)]
pub struct Answered {
    pub index: usize,
    pub concepts: usize,
}

/// A statement, with the lines of the source that it rests on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sentence {
    pub statement: String,
    pub lines: Lines,
    /// The statement with the markup that the source gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    #[serde(default)]
    pub shape: Shape,
}

impl Sentence {
    /// A sentence with no markup.
    pub fn new(statement: String, lines: Lines, shape: Shape) -> Sentence {
        Sentence {
            statement,
            lines,
            markdown: None,
            shape,
        }
    }

    /// A sentence, from the Markdown that it is written in.
    pub(crate) fn written(markdown: String, lines: Lines, shape: Shape) -> Sentence {
        let statement = okf_text::markdown::plain_text(&markdown);
        Sentence {
            statement,
            lines,
            markdown: Some(markdown),
            shape,
        }
    }

    /// The whole text of a file as one code block.
    pub(crate) fn listing(text: &str, file: &str) -> Sentence {
        let text = text.trim_end();
        let language = paths::extension(file).unwrap_or_default().to_lowercase();
        let lines = (1, text.lines().count());
        Sentence::new(text.to_owned(), lines, Shape::Code { language })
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
