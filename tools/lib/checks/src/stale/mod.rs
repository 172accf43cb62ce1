//! `okf-stale`: the queue of pages to reread.

mod sources;
mod terms;

use std::time::Duration;

use jiff::Timestamp;
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Page};
use okf_stream::parallel;
use okf_text::{paths, time};
use rustc_hash::{FxHashMap, FxHashSet};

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

/// What was found in one page, and the pages that it names as its sources.
struct Examined {
    findings: Vec<Finding>,
    cited: Vec<(String, usize)>,
}

impl Stale<'_> {
    /// The findings in the concepts that `covers` accepts, and retired terms in the files `also` beyond them.
    pub fn run(&self, covers: &(dyn Fn(&str) -> bool + Sync), also: &[String]) -> Vec<Finding> {
        let chosen: Vec<String> =
            self.bundle.concepts().into_iter().filter(|file| covers(file)).map(str::to_owned).collect();
        let (retired, provenance) = (terms::Retired::gather(self), sources::Provenance::new(self.bundle));
        let examine = |file: String| {
            let (page, mut findings) =
                (self.bundle.read(&file).noting_unreadable(&self.bundle.root.page(&file)), Findings::of(&file));
            let mut cited = Vec::new();
            self.expiry(&page, &mut findings);
            if !page.is_deprecated() {
                reviews(&page, &mut findings);
                retired.check(&page, &mut findings);
                if self.settings.wants(&SOURCE_CHANGED) {
                    cited = provenance.check(&page, &mut findings);
                }
            }
            let findings = findings.found;
            (file, Examined { findings, cited })
        };
        // The sources of the chosen pages are examined too, and theirs in turn, since staleness is handed down.
        let (mut examined, mut next) = (FxHashMap::<String, Examined>::default(), chosen.clone());
        while !next.is_empty() {
            let round = parallel::map(next, examine);
            let cited: FxHashSet<String> =
                round.iter().flat_map(|(_, it)| &it.cited).map(|(file, _)| file.clone()).collect();
            examined.extend(round);
            next = cited.into_iter().filter(|file| !examined.contains_key(file)).collect();
        }
        hand_down(&mut examined);
        let mut findings: Vec<Finding> =
            chosen.iter().filter_map(|file| examined.remove(file)).flat_map(|it| it.findings).collect();
        for file in
            also.iter().filter(|file| !paths::is_concept(file) || self.bundle.position(file).is_none() || !covers(file))
        {
            let mut found = Findings::of(file);
            retired.check(&self.bundle.read(file).noting_unreadable(&self.bundle.root.page(file)), &mut found);
            findings.extend(found.found);
        }
        self.settings.grade(findings)
    }

    fn expiry(&self, page: &Page, findings: &mut Findings) {
        let line = || page.line_of_key("stale_after");
        match page.stale_after() {
            Some(Err(cause)) => {
                _ = findings.add(&EXPIRED, line(), format!("counted as expired, for stale_after: {cause}"))
            }
            Some(Ok(at)) if at <= self.now => {
                _ = findings.add(&EXPIRED, line(), format!("expired on {}", time::day(at)))
            }
            Some(Ok(at)) if at <= time::after(self.now, self.within) => {
                findings.add(&EXPIRED, line(), format!("expires on {}", time::day(at))).severity = Severity::Note
            }
            _ => {}
        }
    }
}

/// Marks each page whose source is an expired page, or one whose own source has changed.
fn hand_down(examined: &mut FxHashMap<String, Examined>) {
    let mut citing = FxHashMap::<String, Vec<(String, usize)>>::default();
    for (file, page) in examined.iter() {
        page.cited
            .iter()
            .for_each(|(source, line)| citing.entry(source.clone()).or_default().push((file.clone(), *line)));
    }
    let is_stale = |page: &Examined| {
        page.findings
            .iter()
            .any(|it| *it.rule == SOURCE_CHANGED || (*it.rule == EXPIRED && it.severity > Severity::Note))
    };
    let mut stale: std::collections::BTreeSet<String> =
        examined.iter().filter(|(_, page)| is_stale(page)).map(|(file, _)| file.clone()).collect();
    while let Some(source) = stale.pop_first() {
        for (file, line) in citing.remove(&source).unwrap_or_default() {
            if let Some(page) = examined.get_mut(&file) {
                page.findings.push(SOURCE_CHANGED.at(&file, line, format!("its source {source} is itself stale")));
            }
            stale.insert(file);
        }
    }
}

/// A review that gives only its day may have been at any time of that day.
fn is_day_of(day: Timestamp, instant: Timestamp) -> bool {
    time::parse_instant(&time::day(instant)) == Ok(day)
}

/// Whether the verifications of a page still mean what they seem to.
pub(crate) fn reviews(page: &Page, findings: &mut Findings) {
    let trust = page.trust();
    if trust == Trust::Unverified {
        return;
    }
    if let Some((reviewed, updated)) = page
        .last_verified(trust)
        .zip(page.updated())
        .filter(|(reviewed, updated)| reviewed < updated && !is_day_of(*reviewed, *updated))
    {
        findings.add(
            &REVIEW_OUTDATED,
            page.line_of_key("verified"),
            format!("changed on {}, after its last review on {}", time::day(updated), time::day(reviewed)),
        );
    }
    if let Some(author) = page
        .generated_by()
        .filter(|author| page.verifications().filter(|it| it.trust() == trust).all(|it| it.by == *author))
    {
        findings.add(&SELF_VERIFIED, page.line_of_key("verified"), format!("verified only by its author, {author}"));
    }
}
