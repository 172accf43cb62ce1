//! What was wrong with a wiki when it was adopted. The gates leave it out, so that they hold only what is new.
//!
//! It is a line for each fault, so that it can be read, and shortened as the faults are mended.

use std::collections::BTreeSet;

use okf_stream::trouble;
use okf_text::{limits, text};

use crate::{Root, files};

/// The name of the file, at the root.
pub const FILE: &str = ".okf-debt";

const HEADER: &str = "# What was wrong when okf-init adopted this wiki. --new leaves it out. Delete a line to have it reported again.\n";

/// The recorded faults.
#[derive(Default)]
pub struct Debt(BTreeSet<String>);

fn finding_line(id: &str, rule: &str) -> String {
    format!("{rule}\t{}", text::one_line(id))
}

impl Debt {
    /// The debt of a wiki; none if it has no such file.
    pub fn load(root: &Root) -> Debt {
        match files::read_text(&root.path(FILE), limits::PAGE) {
            Ok(text) => Debt(text.lines().map(str::to_owned).collect()),
            Err(error) => {
                if !files::is_absent(&error) {
                    trouble(format!("{}: {error:#}", root.show(FILE)));
                }
                Debt::default()
            }
        }
    }

    /// Records that a page breaks a rule.
    pub fn add_finding(&mut self, id: &str, rule: &str) {
        self.0.insert(finding_line(id, rule));
        if rule == "frontmatter-missing" {
            // A page that gains its first key had no type before either.
            self.0.insert(finding_line(id, "type-missing"));
        }
    }

    /// Records that a claim has lost its evidence.
    pub fn add_claim(&mut self, id: &str) {
        self.add_finding(id, "claim");
    }

    /// Whether a page broke a rule already.
    pub fn has_finding(&self, id: &str, rule: &str) -> bool {
        self.0.contains(&finding_line(id, rule))
    }

    /// Whether a claim had lost its evidence already.
    pub fn has_claim(&self, id: &str) -> bool {
        self.has_finding(id, "claim")
    }

    /// The text of the file, unless there is no debt.
    pub fn render(&self) -> Option<String> {
        let add_line = |text: String, line: &String| text + line + "\n";
        (!self.0.is_empty()).then(|| self.0.iter().fold(HEADER.to_owned(), add_line))
    }
}
