//! `okf-stale`: the queue of pages to reread.

pub mod diff;
mod terms;

use std::time::Duration;

use jiff::Timestamp;
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Page};
use okf_evidence::{Assessor, Doubt, Standing};
use okf_stream::parallel;
use okf_text::{paths, text, time};

use crate::finding::Findings;
use crate::rules::*;
use crate::{Finding, Settings, Severity};

/// The rules that need the standing of a page, which is costly to assess.
static STANDING_RULES: [&Rule; 8] = [
    &REVIEW_OUTDATED,
    &SOURCE_CHANGED,
    &NAME_GONE,
    &DISPUTED,
    &SUPERSEDED,
    &STATEMENT_OVERTAKEN,
    &REVIEW_UNCHECKED,
    &CLAIM_UNSUPPORTED,
];

/// What a search for stale pages is about.
pub struct Stale<'a> {
    pub bundle: &'a Bundle,
    pub settings: &'a Settings,
    pub now: Timestamp,
    /// Also report what expires this soon.
    pub within: Duration,
}

impl Stale<'_> {
    /// The findings in the concepts that `covers` accepts, and retired terms in the files `also` beyond them.
    pub fn run(&self, covers: &(dyn Fn(&str) -> bool + Sync), also: &[String]) -> Vec<Finding> {
        let mut chosen = self.bundle.concepts();
        chosen.retain(|file| covers(file));
        let retired = terms::Retired::gather(self);
        let assessor = Assessor::new(self.now);
        assessor.note_successors(&self.bundle.root, &retired.superseding);
        let needs_standing = STANDING_RULES.iter().any(|rule| self.settings.wants(rule));
        let examine = |file: &str| {
            let page = self.read(file);
            let mut findings = Findings::of(file);
            self.expiry(&page, &mut findings);
            if page.is_deprecated() {
                return findings.found;
            }
            let standing = needs_standing.then(|| assessor.standing_in(self.bundle, file, &page));
            let outdated = standing.as_ref().and_then(|it| it.reviews.outdated());
            reviews(&page, outdated, &mut findings);
            retired.check(&page, &mut findings);
            if let Some(standing) = standing {
                doubts(&page, standing, &mut findings);
            }
            findings.found
        };
        let by_page = parallel::map(chosen, examine);
        let mut findings: Vec<Finding> = by_page.into_iter().flatten().collect();
        let was_chosen = |file: &str| {
            paths::is_concept(file) && self.bundle.position(file).is_some() && covers(file)
        };
        for file in also.iter().filter(|file| !was_chosen(file)) {
            let mut found = Findings::of(file);
            retired.check(&self.read(file), &mut found);
            findings.extend(found.found);
        }
        self.settings.grade(findings)
    }

    fn read(&self, file: &str) -> Page {
        let page = self.bundle.read(file);
        page.noting_unreadable(&self.bundle.root.page(file))
    }

    fn expiry(&self, page: &Page, findings: &mut Findings) {
        let line = || page.line_of_key("stale_after");
        match page.stale_after() {
            Some(Err(cause)) => {
                let message = format!("counted as expired, for stale_after: {cause}");
                findings.add(&EXPIRED, line(), message);
            }
            Some(Ok(at)) if at <= self.now => {
                findings.add(&EXPIRED, line(), format!("expired on {}", time::day(at)));
            }
            Some(Ok(at)) if at <= time::after(self.now, self.within) => {
                let message = format!("expires on {}", time::day(at));
                findings.add(&EXPIRED, line(), message).severity = Severity::Note;
            }
            _ => {}
        }
    }
}

fn doubts(page: &Page, standing: Standing, findings: &mut Findings) {
    if standing.reviews.is_out_of_sight() {
        let message = "a shallow clone cannot check its review";
        findings.add(&REVIEW_UNCHECKED, page.line_of_key("verified"), message);
    }
    if standing.doubts.contains(&Doubt::Unsupported) {
        let message = "a judge has found a statement unsupported";
        findings.add(&CLAIM_UNSUPPORTED, page.line_of_key("audit"), message);
    }
    if !standing.overtaken.is_empty() {
        for statement in page.statements() {
            if standing.overtaken.contains(&statement.text) {
                let line = page.line_of(statement.span.start);
                let shown = text::shorten(&statement.text, 100);
                let message = format!("a later statement has replaced: {shown}");
                findings.add(&STATEMENT_OVERTAKEN, line, message);
            }
        }
    }
    for (line, change) in standing.changes {
        findings.add(&SOURCE_CHANGED, line, change);
    }
    for gone in standing.gone {
        findings.add(&NAME_GONE, page.line_of(gone.start), gone.why);
    }
    if let Some(flag) = standing.flags.first() {
        let flags = text::count(standing.flags.len(), "open flag");
        findings.add(&DISPUTED, flag.line, format!("it has {flags}"));
    }
    if let Some(successor) = standing.successor {
        let message = format!("{successor} has replaced it");
        findings.add(&SUPERSEDED, page.line_of_key("superseded_by"), message);
    }
}

/// Whether the verifications of a page still mean what they seem to.
pub(crate) fn reviews(page: &Page, outdated: Option<&str>, findings: &mut Findings) {
    if let Some(why) = outdated {
        findings.add(&REVIEW_OUTDATED, page.line_of_key("verified"), why);
    }
    let trust = page.trust();
    if trust == Trust::Unverified {
        return;
    }
    let mut best = page.verifications().filter(|it| it.trust() == trust);
    if let Some(author) = page.generated_by()
        && best.all(|verification| verification.by == author)
    {
        let message = format!("verified only by its author, {author}");
        findings.add(&SELF_VERIFIED, page.line_of_key("verified"), message);
    }
}
