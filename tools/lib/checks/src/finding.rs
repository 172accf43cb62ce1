//! One thing that is wrong, in one place.

use okf_bundle::{Place, Root};
use okf_text::paths;
use serde::Serialize;

use crate::rules::{Rule, Severity};

/// A finding. Its message holds no line number, so that it is the same finding after the lines above it change.
#[derive(Clone, Debug)]
pub struct Finding {
    /// A bundle path.
    pub file: String,
    pub line: usize,
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    /// A better hint than the rule's own.
    pub hint: Option<String>,
    /// The destination of the link that it is about.
    pub href: Option<String>,
}

/// The findings of one file.
pub(crate) struct Findings<'a> {
    pub file: &'a str,
    pub found: Vec<Finding>,
}

impl Findings<'_> {
    pub fn of(file: &str) -> Findings<'_> {
        Findings {
            file,
            found: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        rule: &'static Rule,
        line: usize,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.found.push_mut(rule.at(self.file, line, message))
    }
}

impl Rule {
    pub(crate) fn at(
        &'static self,
        file: &str,
        line: usize,
        message: impl Into<String>,
    ) -> Finding {
        Finding {
            file: file.to_owned(),
            line,
            rule: self,
            severity: self.severity,
            message: message.into(),
            hint: None,
            href: None,
        }
    }
}

/// A `finding` record.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "finding")]
pub struct FindingRecord<'a> {
    #[serde(flatten)]
    place: Place,
    line: usize,
    rule: &'static str,
    severity: Severity,
    message: &'a str,
    hint: &'a str,
}

impl Finding {
    /// The record of a finding in the bundle at `root`.
    pub fn record(&self, root: &Root) -> FindingRecord<'_> {
        let place = Place {
            root: root.shown.clone(),
            path: root.show(&self.file),
            id: paths::id(&self.file).to_owned(),
        };
        let hint = self.hint.as_deref().unwrap_or(self.rule.hint);
        FindingRecord {
            place,
            line: self.line,
            rule: self.rule.name,
            severity: self.severity,
            message: &self.message,
            hint,
        }
    }
}
