//! The `verdict` record.

use std::collections::BTreeMap;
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
            Err(objection) if objection.outcome == Outcome::Refused => Mark::Fail,
            _ => Mark::Unchecked,
        };
        self.checks.insert(check, mark);
        result.map(|(value, _)| value)
    }

    /// Reports an objection, and lets the run go on.
    pub(super) fn warn(&mut self, objection: Objection) -> Result<(), Objection> {
        self.warnings.push(objection.reason);
        Ok(())
    }

    pub(super) fn close(mut self, objection: Option<Objection>, is_strict: bool) -> Verdict {
        let gaps = [
            (Check::Parameters, "the receipt does not say what was bound"),
            (Check::Result, "no figure was given to check"),
            (Check::Unit, "the computation declares no unit"),
            (
                Check::Trust,
                "the definition has no date to compare its review with",
            ),
        ];
        let gaps: Vec<String> = gaps
            .iter()
            .filter(|(check, _)| self.checks.get(check) == Some(&Mark::Unchecked))
            .map(|(_, gap)| (*gap).to_owned())
            .collect();
        match objection.or_else(|| {
            (is_strict && !gaps.is_empty())
                .then(|| Objection::unverifiable("unchecked", gaps.join("; ")))
        }) {
            Some(objection) => {
                (self.verdict, self.code, self.reason, self.value) =
                    (objection.outcome, objection.code, objection.reason, None)
            }
            None => {
                let reason = [
                    vec!["the sanctioned computation ran".to_owned()],
                    gaps,
                    self.warnings.clone(),
                ]
                .concat()
                .join("; ");
                (self.ok, self.verdict, self.code, self.reason) =
                    (true, Outcome::Attested, "ok", reason);
            }
        }
        self
    }

    /// The figure as it is printed, if the run attests.
    pub fn figure(&self) -> Option<String> {
        self.value.as_ref().map(crate::figure::show)
    }
}
