//! The `verdict` record.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use okf_bundle::Place;
use okf_text::yaml::Node;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Sql,
    Parameters,
    Result,
    Unit,
    Freshness,
    Trust,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Pass,
    Fail,
    Unchecked,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Attested,
    Refused,
    Unverifiable,
}

/// The codes that `--allow` can name. After any other, the figure is known to be wrong or the checks cannot go on.
pub const ALLOWABLE: [&str; 11] = [
    "expired",
    "deprecated",
    "disputed",
    "evidence-changed",
    "overtaken",
    "unsupported",
    "review-outdated",
    "review-unchecked",
    "untrusted",
    "unchecked",
    "period-mismatch",
];

pub const NO_FIGURE: &str = "no figure was given to check";

/// Why a run is not attested.
pub struct Objection {
    outcome: Outcome,
    pub code: &'static str,
    reason: String,
}

impl Objection {
    /// Something is shown to be wrong.
    pub fn refused(code: &'static str, reason: impl Display) -> Objection {
        Objection {
            outcome: Outcome::Refused,
            code,
            reason: format!("{reason:#}"),
        }
    }

    fn mark(&self) -> Mark {
        match self.outcome {
            Outcome::Refused => Mark::Fail,
            _ => Mark::Unchecked,
        }
    }

    /// The same, with the place that it is about.
    pub fn within(self, place: String) -> Objection {
        Objection {
            reason: format!("{place}: {}", self.reason),
            ..self
        }
    }

    /// Something cannot be shown to be right.
    pub fn unverifiable(code: &'static str, reason: impl Display) -> Objection {
        Objection {
            outcome: Outcome::Unverifiable,
            ..Objection::refused(code, reason)
        }
    }
}

/// The verdict on one run.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "verdict")]
pub struct Verdict {
    #[serde(flatten)]
    place: Option<Place>,
    pub ok: bool,
    verdict: Outcome,
    code: &'static str,
    pub reason: String,
    checks: BTreeMap<Check, Mark>,
    /// The figure, once it has passed its check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<Node>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The codes that would have refused it, had the user not allowed them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    allowed: BTreeSet<&'static str>,
    #[serde(skip)]
    objections: Vec<Objection>,
    /// What speaks against the definition, once that has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) doubts: Option<Vec<okf_evidence::Doubt>>,
    /// The engine's own receipt, which takes the place of the one that was handed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) receipt: Option<Node>,
    /// What a report should show.
    #[serde(skip)]
    pub(crate) corrected: Option<Node>,
}

impl Verdict {
    pub(super) fn new(place: Option<Place>) -> Verdict {
        let checks = [
            Check::Sql,
            Check::Parameters,
            Check::Result,
            Check::Freshness,
        ]
        .map(|check| (check, Mark::Unchecked))
        .into();
        Verdict {
            place,
            ok: false,
            verdict: Outcome::Refused,
            code: "",
            reason: String::new(),
            checks,
            value: None,
            warnings: Vec::new(),
            allowed: BTreeSet::new(),
            objections: Vec::new(),
            doubts: None,
            receipt: None,
            corrected: None,
        }
    }

    /// Notes how a check came out. With its result comes whether there was anything to check.
    pub(super) fn record<T>(
        &mut self,
        check: Check,
        result: Result<(T, bool), Objection>,
    ) -> Result<T, Objection> {
        let mark = match &result {
            Ok((_, true)) => Mark::Pass,
            Ok((_, false)) => Mark::Unchecked,
            Err(objection) => objection.mark(),
        };
        self.checks.insert(check, mark);
        result.map(|(value, _)| value)
    }

    pub(super) fn pass(&mut self, check: Check) {
        self.checks.insert(check, Mark::Pass);
    }

    /// Raises an objection after which the other checks can go on, so that allowing it hides none of theirs.
    pub(super) fn object(&mut self, check: Check, objection: Objection) {
        if self.checks.get(&check) != Some(&Mark::Fail) {
            self.checks.insert(check, objection.mark());
        }
        self.objections.push(objection);
    }

    /// The verdict is that of `fatal`, or else of the first objection that the user has not allowed.
    pub(super) fn close(mut self, fatal: Option<Objection>, allow: &[&str]) -> Verdict {
        let objections = std::mem::take(&mut self.objections).into_iter();
        let (allowed, standing): (Vec<_>, Vec<_>) =
            objections.partition(|it| allow.contains(&it.code));
        if let Some(objection) = fatal.or(standing.into_iter().next()) {
            (self.verdict, self.code, self.reason, self.value) =
                (objection.outcome, objection.code, objection.reason, None);
            return self;
        }
        for objection in allowed {
            self.warnings.push(format!(
                "allowed as {}: {}",
                objection.code, objection.reason
            ));
            self.allowed.insert(objection.code);
        }
        let has_no_figure = self.checks.get(&Check::Result) == Some(&Mark::Unchecked);
        let remarks = ["the sanctioned computation ran"]
            .into_iter()
            .chain(has_no_figure.then_some(NO_FIGURE));
        self.reason =
            Vec::from_iter(remarks.chain(self.warnings.iter().map(String::as_str))).join("; ");
        (self.ok, self.verdict, self.code) = (true, Outcome::Attested, "ok");
        self
    }

    /// The figure as it is printed, if the run attests.
    pub fn figure(&self) -> Option<String> {
        self.value.as_ref().map(crate::figure::show)
    }
}
