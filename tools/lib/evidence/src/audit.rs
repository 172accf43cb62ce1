//! Recording an audit: the claims that failed it, or a machine verification for a page whose claims all passed.

use anyhow::Result;
use okf_bundle::claims::{AUDIT, audited_statement};
use okf_bundle::meta::WRITERS;
use okf_bundle::sidecar::Sidecar;
use okf_bundle::{Bundle, Page, PageRef, Placement};
use okf_edit::{Plan, Stamp, front};
use okf_stream::{Record, note};
use okf_text::text;
use okf_text::yaml::Node;
use serde::Deserialize;

use crate::{Checked, Checker, State};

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
    /// Whether it passed, and the claim and its evidence are still what the model was shown.
    fn vouches_for(&self, claim: &Checked, checker: &Checker, bundle: &Bundle) -> bool {
        let was_shown = |(shown, piece): (&Record, &crate::Piece)| {
            let now = piece.text(checker, &bundle.root);
            now.is_some() && shown.text("text").is_none_or(|it| Some(it) == now)
        };
        self.statement == claim.statement
            && self.has_passed()
            && claim.state() < State::Stale
            && claim.problem.is_none()
            && self.evidence.iter().zip(&claim.pieces).all(was_shown)
    }

    fn has_passed(&self) -> bool {
        self.answer
            .as_ref()
            .is_some_and(|answer| answer.verdict == "supported")
    }
}

/// The statements that a judge has found wanting, and that the page or its sidecar still makes.
pub fn unsupported<'a>(at: &PageRef, page: &'a Page) -> Vec<&'a str> {
    let mut failed: Vec<&str> = page
        .front
        .list(AUDIT)
        .iter()
        .filter_map(audited_statement)
        .collect();
    if !failed.is_empty() {
        let sentences = crate::sentences::Sentences::of(page);
        let sidecar = Sidecar::load(&Bundle::unlisted(&at.root), &at.file).unwrap_or_default();
        let is_loose = |statement: &str| {
            sidecar
                .claims
                .iter()
                .any(|it| it.placement() == Placement::Loose && it.statement.trim() == statement)
        };
        failed.retain(|it| sentences.find(it).is_some() || is_loose(it));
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
    let (page, mut claims) = (plan.page(file)?, plan.claims(file)?);
    let checked = crate::check(checker, bundle, &claims, Some(&page));
    let mut text = page.text.clone();
    for it in audited {
        let (Some(answer), Some(claim)) = (&it.answer, claims.find(&it.statement)) else {
            continue;
        };
        if it.has_passed() {
            claim.verdicts.failed_audit = None;
            continue;
        }
        let (auditor, shown) = (stamp.as_model(&it.model).by, plan.root.show(file));
        note(format!(
            "{shown}: {}: {}",
            answer.verdict,
            text::shorten(&it.statement, 100)
        ));
        text = front::remove(&text, "verified", |event| {
            event.text_of("by") == Some(&auditor)
        })?;
        claim.fail_audit(&answer.verdict, &answer.reason, &auditor);
    }
    let has_passed = |claim: &Checked| {
        audited
            .iter()
            .any(|it| it.vouches_for(claim, checker, bundle))
    };
    let is_sound = audited.iter().all(Audited::has_passed)
        && !checked.is_empty()
        && checked.iter().all(has_passed);
    if let Some(Audited { model, .. }) = audited.iter().find(|it| is_sound && !it.model.is_empty())
    {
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
            let review = crate::review::entry(&plan.root.page(file), &page, &verifier);
            text = front::add(&text, "verified", review)?;
        }
    }
    plan.write(file, text)?;
    plan.save_claims(&claims)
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
