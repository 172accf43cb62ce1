//! The `change` record: what editors print and the writer reads.

use serde::{Deserialize, Serialize};

/// Edits that land together or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "change")]
pub struct Change {
    pub root: String,
    pub summary: String,
    /// The kind of work, for the log: `ingest`, `move` and so on.
    #[serde(default)]
    pub op: String,
    #[serde(default)]
    pub by: String,
    pub edits: Vec<Edit>,
}

/// The `op` of a change that takes a source's words out of the wiki. The writer keeps nothing of what that replaces.
pub const WITHDRAW: &str = "withdraw";

/// What happens to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    /// The file from the current directory, for people and filters. The writer goes by `file`.
    #[serde(default)]
    pub path: String,
    /// The file from the root.
    pub file: String,
    /// The SHA-256 of the bytes to be replaced; null if there must be no such file.
    pub expect: Option<String>,
    /// The file that this one was moved from, whose mode it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(flatten)]
    pub action: Action,
}

impl Edit {
    /// Whether it stores a raw source.
    pub(crate) fn is_source(&self) -> bool {
        matches!(
            self.action,
            Action::Source { .. } | Action::BinarySource { .. }
        )
    }
}

/// The new state of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Write {
        text: String,
    },
    /// The bytes of `from`, which the same change deletes.
    Move,
    Delete,
    /// A new raw source: the one write that may lie outside the root.
    Source {
        text: String,
    },
    /// The same, for a source that is not text.
    #[serde(rename = "binary-source")]
    BinarySource {
        base64: String,
    },
}
