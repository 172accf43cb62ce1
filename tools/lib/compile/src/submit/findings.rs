//! What is wrong with a reply. All of it is said at once, so that one more try can mend it all.

use std::sync::Arc;

use okf_bundle::Root;
use okf_text::text;
use serde::Serialize;

/// So much of a statement is enough for its writer to find it.
const LONGEST_QUOTE: usize = 120;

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
    pub hint: &'static str,
}

/// The name of a rule, and what mends a breach of it. One with no such hint is a warning, and refuses nothing.
#[derive(Clone, Copy)]
pub struct Rule(&'static str, &'static str);

pub const SECRET: Rule = Rule("secret", "say where it is kept, and leave it out");
pub const MALFORMED: Rule = Rule(
    "reply-malformed",
    "send the whole reply again, each part under a line `=== ID` or `=== ID#Heading`",
);
pub const UNRESOLVED: Rule = Rule(
    "citation-unresolved",
    "cite as ^[NAME:FROM-TO], with the name and the line numbers that the brief gave; put code between backticks",
);
pub const UNSUPPORTED: Rule = Rule(
    "sentence-unsupported",
    "cite the lines that say it, or correct it; if you worked it out, write ^[~NAME:LINES]",
);
pub const LOST: Rule = Rule(
    "claim-lost",
    "keep it, as `=== !add ID#Heading` does, or put its first words on a line under `=== !retract ID`; okf-brief PAGE shows the page",
);
pub const RESERVED: Rule = Rule(
    "field-reserved",
    "leave that out: the tools or a person keep it",
);
pub const DUPLICATE: Rule = Rule(
    "page-duplicate",
    "write to the page that exists, or give this one a title that tells them apart",
);
pub const OUTDATED: Rule = Rule(
    "task-outdated",
    "get the task and its brief again, and give --task the id on that brief's first line",
);
pub const IDLE: Rule = Rule(
    "task-unfinished",
    "do what the brief asks, or decline the task with a reason",
);
pub const OLDER: Rule = Rule(
    "update-older",
    "if it is your sentence that has been overtaken, send it under `=== !add ID#History`",
);
pub const DESCRIPTION_OVERRULED: Rule = Rule(
    "description-overruled",
    "also send `=== ID` with only frontmatter, and a new `description` in that",
);
pub const DOUBTFUL: Rule = Rule("sentence-doubtful", "");
pub const LEAD_OUTDATED: Rule = Rule("lead-outdated", "");
pub const LINK_MISSING: Rule = Rule("link-missing", "");
pub const PARAGRAPH_UNCITED: Rule = Rule("paragraph-uncited", "");
pub const SOURCE_UNCITED: Rule = Rule("source-uncited", "");
pub const DESCRIPTION_MISSING: Rule = Rule("description-missing", "");

/// A message, and the statement that it is about.
pub fn quoting(why: &str, statement: &str) -> String {
    format!("{why}: {}", text::shorten(statement, LONGEST_QUOTE))
}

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

    /// Adds a finding about a page or, with no `file`, about the reply.
    pub(super) fn add(
        &mut self,
        Rule(rule, hint): Rule,
        file: &str,
        line: usize,
        message: impl Into<String>,
    ) {
        self.all.push(Finding {
            root: self.root.shown.clone(),
            path: if file.is_empty() {
                "reply".into()
            } else {
                self.root.show(file)
            },
            line,
            rule,
            severity: if hint.is_empty() { "warning" } else { "error" },
            message: message.into(),
            hint,
        });
    }

    pub(super) fn has(&self, Rule(rule, _): Rule) -> bool {
        self.all.iter().any(|finding| finding.rule == rule)
    }

    /// Whether any of them refuses the reply.
    pub fn refuse(&self) -> bool {
        self.all.iter().any(|finding| finding.severity == "error")
    }
}
