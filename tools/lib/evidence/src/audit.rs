//! Recording an audit: the claims that failed it, or a machine verification for a page whose claims all passed.

use anyhow::Result;
use okf_bundle::claims::{AUDIT, audited_statement};
use okf_bundle::meta::{Verification, WRITERS};
use okf_bundle::sidecar::Sidecar;
use okf_bundle::{Bundle, Page, PageRef, Placement};
use okf_edit::{Plan, Stamp, front};
use okf_stream::{Record, note};
use okf_text::text;
use okf_text::yaml::Node;
use serde::Deserialize;

use crate::sentences::Sentences;
use crate::{Checked, Checker, Piece, State};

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
        let was_shown = |(shown, piece): (&Record, &Piece)| {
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
        matches!(&self.answer, Some(answer) if answer.verdict == "supported")
    }
}

/// The statements that a judge has found wanting, and that the page or its sidecar still makes.
pub fn unsupported<'a>(at: &PageRef, page: &'a Page) -> Vec<&'a str> {
    let entries = page.front.list(AUDIT).iter();
    let mut failed: Vec<&str> = entries.filter_map(audited_statement).collect();
    if !failed.is_empty() {
        let sentences = Sentences::of(page);
        let sidecar = Sidecar::load(&Bundle::unlisted(&at.root), &at.file).unwrap_or_default();
        let mut loose = sidecar.claims;
        loose.retain(|claim| claim.placement() == Placement::Loose);
        let is_loose = |statement: &str| loose.iter().any(|it| it.statement.trim() == statement);
        failed.retain(|statement| sentences.find(statement).is_some() || is_loose(statement));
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
    let mut claims = plan.claims(file)?;
    let checked = crate::check(checker, bundle, &claims, Some(&page));
    let mut text = page.text.clone();
    for item in audited {
        let (Some(answer), Some(claim)) = (&item.answer, claims.find(&item.statement)) else {
            continue;
        };
        if item.has_passed() {
            claim.verdicts.failed_audit = None;
            continue;
        }
        let shown = plan.root.show(file);
        let statement = text::shorten(&item.statement, 100);
        note(format!("{shown}: {}: {statement}", answer.verdict));
        let auditor = stamp.as_model(&item.model).by;
        let is_by_auditor = |event: &Node| event.text_of("by") == Some(&auditor);
        text = front::remove(&text, "verified", is_by_auditor)?;
        claim.fail_audit(&answer.verdict, &answer.reason, &auditor);
    }
    let is_vouched_for = |claim: &Checked| {
        let vouches = |item: &Audited| item.vouches_for(claim, checker, bundle);
        audited.iter().any(vouches)
    };
    let is_sound = audited.iter().all(Audited::has_passed)
        && !checked.is_empty()
        && checked.iter().all(is_vouched_for);
    if is_sound && let Some(review) = verification(&plan.root.page(file), &page, audited, stamp) {
        text = front::add(&text, "verified", review)?;
    }
    plan.write(file, text)?;
    plan.save_claims(&claims)
}

/// The `verified` entry for a page whose claims have all passed, unless it has one, or its auditor wrote in it.
fn verification(at: &PageRef, page: &Page, audited: &[Audited], stamp: &Stamp) -> Option<Node> {
    let model = &audited.iter().find(|item| !item.model.is_empty())?.model;
    let verifier = stamp.as_model(model);
    if audited.iter().any(|item| has_written(page, &item.model)) {
        let shown = at.root.show(&at.file);
        note(format!(
            "{shown}: not verified, since {model} had a hand in writing it"
        ));
        return None;
    }
    let mut own = page.verifications().filter(|it| it.by == verifier.by);
    let is_verified = own.any(|review| is_current(page, &review));
    (!is_verified).then(|| crate::review::entry(at, page, &verifier))
}

fn is_current(page: &Page, review: &Verification) -> bool {
    let reviewed = review.entry.text_of(okf_bundle::fingerprint::PAGE_KEY);
    review.at >= page.updated() && reviewed.is_none_or(|it| it == page.fingerprint())
}

/// Whether a model wrote in a page, through whichever provider or tool.
fn has_written(page: &Page, model: &str) -> bool {
    let name = model.split_once(':').map_or(model, |(_, name)| name);
    let is_model = |writer: &str| {
        let provider = writer.strip_suffix(name);
        provider.is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '/']))
    };
    let writers = page.front.list(WRITERS).iter().filter_map(Node::text);
    writers.chain(page.generated_by()).any(is_model)
}
