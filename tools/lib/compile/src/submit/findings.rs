//! What is wrong with a reply. All of it is said at once, so that one more try can mend it all.

use std::sync::Arc;

use okf_bundle::Root;
use serde::Serialize;

/// A `finding` record, whose line is one of the reply.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "finding")]
pub struct Finding {
    pub root: String,
    pub path: String,
    pub line: usize,
    pub rule: &'static str,
    pub severity: &'static str,
    pub message: String,
    pub hint: String,
}

/// Each rule that refuses a reply, with what would mend it.
const ERRORS: [(&str, &str); 8] = [
    ("secret", "say where it is kept, and leave it out"),
    (
        "reply-malformed",
        "start each part with a line `=== ID` or `=== ID#Heading`, as the brief shows",
    ),
    (
        "citation-unresolved",
        "cite as ^[NAME:FROM-TO], with the name and the line numbers that the brief gave",
    ),
    (
        "sentence-unsupported",
        "cite the lines that say it, or correct it; if you worked it out, write ^[~NAME:LINES]",
    ),
    (
        "claim-lost",
        "keep it, or put its first words on a line under `=== !retract ID`; okf-brief PAGE shows the page",
    ),
    (
        "field-reserved",
        "leave that out: the tools or a person keep it",
    ),
    (
        "page-duplicate",
        "write to the page that exists, or give this one a title that tells them apart",
    ),
    ("task-outdated", "get the task and its brief again"),
];

/// The findings of one reply.
pub struct Findings {
    pub all: Vec<Finding>,
    root: Arc<Root>,
}

impl Findings {
    pub(super) fn new(root: &Arc<Root>) -> Findings {
        Findings {
            all: Vec::new(),
            root: root.clone(),
        }
    }

    /// Adds a finding about a page or, with no `file`, about the reply. A rule that is not among the errors is a warning.
    pub(super) fn add(
        &mut self,
        rule: &'static str,
        file: &str,
        line: usize,
        message: impl Into<String>,
    ) -> &mut Finding {
        let hint = ERRORS
            .iter()
            .find(|(name, _)| *name == rule)
            .map(|(_, hint)| *hint);
        self.all.push_mut(Finding {
            root: self.root.shown.clone(),
            path: if file.is_empty() {
                "reply".into()
            } else {
                self.root.show(file)
            },
            line,
            rule,
            severity: if hint.is_some() { "error" } else { "warning" },
            message: message.into(),
            hint: hint.unwrap_or_default().to_owned(),
        })
    }

    /// Whether any of them refuses the reply.
    pub fn refuse(&self) -> bool {
        self.all.iter().any(|finding| finding.severity == "error")
    }
}
