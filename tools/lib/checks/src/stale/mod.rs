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
        let chosen: Vec<&str> = self
            .bundle
            .concepts()
            .into_iter()
            .filter(|file| covers(file))
            .collect();
        let retired = terms::Retired::gather(self);
        let assessor = Assessor::new(self.now);
        assessor.note_successors(&self.bundle.root, &retired.superseding);
        let needs_standing = [
            &REVIEW_OUTDATED,
            &SOURCE_CHANGED,
            &DISPUTED,
            &SUPERSEDED,
            &STATEMENT_OVERTAKEN,
            &REVIEW_UNCHECKED,
            &CLAIM_UNSUPPORTED,
        ]
        .iter()
        .any(|rule| self.settings.wants(rule));
        let examine = |file: &str| {
            let page = self
                .bundle
                .read(file)
                .noting_unreadable(&self.bundle.root.page(file));
            let mut findings = Findings::of(file);
            self.expiry(&page, &mut findings);
            if page.is_deprecated() {
                return findings.found;
            }
            let standing = needs_standing.then(|| assessor.standing_in(self.bundle, file, &page));
            reviews(
                &page,
                standing.as_ref().and_then(|it| it.reviews.outdated()),
                &mut findings,
            );
            retired.check(&page, &mut findings);
            if let Some(standing) = standing {
                doubts(&page, standing, &mut findings);
            }
            findings.found
        };
        let mut findings: Vec<Finding> = parallel::map(chosen, examine)
            .into_iter()
            .flatten()
            .collect();
        for file in also.iter().filter(|file| {
            !paths::is_concept(file) || self.bundle.position(file).is_none() || !covers(file)
        }) {
            let mut found = Findings::of(file);
            retired.check(
                &self
                    .bundle
                    .read(file)
                    .noting_unreadable(&self.bundle.root.page(file)),
                &mut found,
            );
            findings.extend(found.found);
        }
        self.settings.grade(findings)
    }

    fn expiry(&self, page: &Page, findings: &mut Findings) {
        let line = || page.line_of_key("stale_after");
        match page.stale_after() {
            Some(Err(cause)) => {
                _ = findings.add(
                    &EXPIRED,
                    line(),
                    format!("counted as expired, for stale_after: {cause}"),
                )
            }
            Some(Ok(at)) if at <= self.now => {
                _ = findings.add(&EXPIRED, line(), format!("expired on {}", time::day(at)))
            }
            Some(Ok(at)) if at <= time::after(self.now, self.within) => {
                findings
                    .add(&EXPIRED, line(), format!("expires on {}", time::day(at)))
                    .severity = Severity::Note
            }
            _ => {}
        }
    }
}

fn doubts(page: &Page, standing: Standing, findings: &mut Findings) {
    if standing.reviews.is_out_of_sight() {
        findings.add(
            &REVIEW_UNCHECKED,
            page.line_of_key("verified"),
            "a shallow clone cannot check its review",
        );
    }
    if standing.doubts.contains(&Doubt::Unsupported) {
        findings.add(
            &CLAIM_UNSUPPORTED,
            page.line_of_key("audit"),
            "a judge has found a statement unsupported",
        );
    }
    if !standing.overtaken.is_empty() {
        for it in page
            .statements()
            .iter()
            .filter(|it| standing.overtaken.contains(&it.text))
        {
            let message = format!(
                "a later statement has replaced: {}",
                text::shorten(&it.text, 100)
            );
            findings.add(&STATEMENT_OVERTAKEN, page.line_of(it.span.start), message);
        }
    }
    for (line, change) in standing.changes {
        findings.add(&SOURCE_CHANGED, line, change);
    }
    if let Some(flag) = standing.flags.first() {
        findings.add(
            &DISPUTED,
            flag.line,
            format!("it has {}", text::count(standing.flags.len(), "open flag")),
        );
    }
    if let Some(successor) = standing.successor {
        findings.add(
            &SUPERSEDED,
            page.line_of_key("superseded_by"),
            format!("{successor} has replaced it"),
        );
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
    if let Some(author) = page.generated_by().filter(|author| {
        page.verifications()
            .filter(|it| it.trust() == trust)
            .all(|it| it.by == *author)
    }) {
        findings.add(
            &SELF_VERIFIED,
            page.line_of_key("verified"),
            format!("verified only by its author, {author}"),
        );
    }
}
