//! Recording an audit: the claims that failed it, or a machine verification for a page whose claims all passed.

use anyhow::Result;
use okf_bundle::sidecar::{Sidecar, Tie};
use okf_bundle::{Bundle, Page, PageRef};
use okf_edit::{Plan, Stamp, WRITERS, front};
use okf_stream::{Record, note};
use okf_text::text;
use okf_text::yaml::Node;
use serde::Deserialize;

use crate::{Checker, State, claims_of};

const KEY: &str = "audit";

/// A `claim` record after `okf-llm audit`. One with no evidence to show has no answer.
#[derive(Deserialize)]
pub struct Audited {
    statement: String,
    answer: Option<Verdict>,
    #[serde(default)]
    model: String,
    #[serde(default)]
    evidence: Vec<Record>,
}

#[derive(Deserialize)]
struct Verdict {
    verdict: String,
    #[serde(default)]
    reason: String,
}

impl Audited {
    fn has_passed(&self) -> bool {
        self.answer
            .as_ref()
            .is_some_and(|answer| answer.verdict == "supported")
    }
}

/// The statements that a judge has found wanting, and that the page or its sidecar still makes.
pub fn unsupported<'a>(at: &PageRef, page: &'a Page) -> Vec<&'a str> {
    let failed = page
        .front
        .list(KEY)
        .iter()
        .filter(|it| it.text_of("verdict").is_some());
    let mut failed: Vec<&str> = failed.filter_map(|it| it.text_of("statement")).collect();
    if !failed.is_empty() {
        let sentences = crate::claims::Sentences::of(page);
        let sidecar = Sidecar::load(&at.root, &at.file).unwrap_or_default();
        let is_loose = |statement: &str| {
            sidecar
                .claims
                .iter()
                .any(|it| it.tie() == Tie::Loose && it.statement.trim() == statement)
        };
        failed.retain(|it| sentences.find(it, false).is_some() || is_loose(it));
    }
    failed
}

/// Plans what an audit of its claims changes in a page.
pub fn record(
    plan: &mut Plan,
    bundle: &Bundle,
    checker: &Checker,
    file: &str,
    audited: &[Audited],
    stamp: &Stamp,
) -> Result<()> {
    let page = plan.page(file)?;
    let claims = claims_of(checker, bundle, file, Some(&page))?;
    let is_settled = |entry: &Node| {
        let statement = entry.text_of("statement").unwrap_or_default();
        audited
            .iter()
            .any(|it| it.has_passed() && it.statement.trim() == statement)
            || claims.iter().all(|it| it.statement.trim() != statement)
    };
    let mut text = front::remove(&page.text, KEY, |entry| {
        entry.text_of("verdict").is_some() && is_settled(entry)
    })?;
    for (claim, verdict) in audited
        .iter()
        .filter(|it| !it.has_passed())
        .filter_map(|it| Some((it, it.answer.as_ref()?)))
    {
        let auditor = stamp.as_model(&claim.model).by;
        note(format!(
            "{}: {}: {}",
            plan.root.show(file),
            verdict.verdict,
            text::shorten(&claim.statement, 100)
        ));
        text = front::remove(&text, "verified", |event| {
            event.text_of("by") == Some(&auditor)
        })?;
        if page
            .front
            .list(KEY)
            .iter()
            .all(|entry| entry.text_of("statement") != Some(claim.statement.trim()))
        {
            let fields = [
                ("statement", &claim.statement),
                ("verdict", &verdict.verdict),
                ("reason", &verdict.reason),
                ("by", &auditor),
            ];
            text = front::add(
                &text,
                KEY,
                Node::mapping(fields.map(|(key, value)| (key, value.as_str()))),
            )?;
        }
    }
    // The claim and its evidence must still be what the model was shown.
    let has_passed = |claim: &crate::Claim| {
        let now: Vec<Option<String>> = claim
            .pieces
            .iter()
            .map(|piece| piece.text(checker, &bundle.root))
            .collect();
        let was_shown = |it: &Audited| {
            it.evidence.iter().zip(&now).all(|(shown, now)| {
                now.is_some() && shown.text("text").is_none_or(|it| Some(it) == *now)
            })
        };
        claim.state() < State::Stale
            && claim.problem.is_none()
            && audited
                .iter()
                .any(|it| it.statement == claim.statement && it.has_passed() && was_shown(it))
    };
    let model = audited
        .iter()
        .map(|it| it.model.as_str())
        .find(|model| !model.is_empty());
    if let Some(model) = model.filter(|_| {
        audited.iter().all(Audited::has_passed)
            && !claims.is_empty()
            && claims.iter().all(has_passed)
    }) {
        let verifier = stamp.as_model(model);
        if audited.iter().any(|it| has_written(&page, &it.model)) {
            note(format!(
                "{}: not verified, since {model} had a hand in writing it",
                plan.root.show(file)
            ));
        } else if !page
            .verifications()
            .any(|it| it.by == verifier.by && is_current(&page, &it))
        {
            text = front::add(
                &text,
                "verified",
                crate::review::entry(&plan.root.page(file), &page, &verifier),
            )?;
        }
    }
    plan.write(file, text)
}

fn is_current(page: &Page, review: &okf_bundle::meta::Verification) -> bool {
    let reviewed = review.entry.text_of(okf_bundle::fingerprint::PAGE_KEY);
    review.at >= page.updated() && reviewed.is_none_or(|it| it == page.fingerprint())
}

/// Whether a model wrote in a page, through whichever provider or tool.
fn has_written(page: &Page, model: &str) -> bool {
    let name = model.split_once(':').map_or(model, |(_, name)| name);
    let is_model = |writer: &str| {
        writer
            .strip_suffix(name)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '/']))
    };
    page.front
        .list(WRITERS)
        .iter()
        .filter_map(Node::text)
        .chain(page.generated_by())
        .any(is_model)
}
