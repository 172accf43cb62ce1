//! `okf-lint`: one pass over the pages, then the rules that need them all.

mod body;
mod few;
mod fields;
mod queries;
mod whole;

use std::sync::OnceLock;

use jiff::Timestamp;
use okf_bundle::links::State;
use okf_bundle::{Bundle, Page, graph};
use okf_cache::sketch::Traits;
use okf_sql::tables::Catalogue;
use okf_stream::parallel;
use okf_text::paths;

use crate::finding::Findings;
use crate::rules::{
    ANCHOR_MISSING, FRONTMATTER_MISSING, LINK_MISSING, PAGE_UNREADABLE, SECRET, TYPE_MISSING,
};
use crate::{Finding, Settings, Severity};

/// What a lint is about.
pub struct Lint<'a> {
    pub bundle: &'a Bundle,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

/// What one page gives to the rules about the whole.
#[derive(Default)]
pub(crate) struct Facts {
    /// The positions of the files that it links to.
    targets: Vec<usize>,
    traits: Traits,
}

impl Lint<'_> {
    /// The findings in the files that `covers` accepts. Without `whole`, other pages are read only as links need them.
    pub fn run(&self, covers: &(dyn Fn(&str) -> bool + Sync), whole: bool) -> Vec<Finding> {
        let mut tally = (whole && whole::RULES.iter().any(|rule| self.settings.wants(rule)))
            .then(|| whole::Tally::new(self.bundle));
        let mut findings = self.gather(covers, tally.as_mut());
        if let Some(tally) = tally {
            let orphaned = whole::orphaned_sidecars(self.bundle);
            let all = tally.findings().into_iter().chain(orphaned);
            findings.extend(all.filter(|finding| covers(&finding.file)));
        }
        self.settings.grade(findings)
    }

    /// The findings of single pages. For a tally, all pages are read.
    fn gather(
        &self,
        covers: &(dyn Fn(&str) -> bool + Sync),
        mut tally: Option<&mut whole::Tally>,
    ) -> Vec<Finding> {
        let mut pages = self.bundle.pages();
        pages.retain(|file| tally.is_some() || covers(file));
        let folders = [okf_bundle::sidecar::FOLDER, okf_bundle::ledger::FOLDER];
        let has_sidecars = folders.iter().any(|folder| self.bundle.store.has(folder));
        let catalogue = OnceLock::new();
        let mut findings = Vec::new();
        for batch in pages.chunks(8192) {
            let results = parallel::map(batch.to_vec(), |file| {
                self.page(file, covers(file), has_sidecars, &catalogue)
            });
            for (file, (found, facts)) in batch.iter().zip(results) {
                findings.extend(found);
                if let Some(tally) = &mut tally {
                    tally.add(file, facts);
                }
            }
        }
        findings
    }

    fn page(
        &self,
        file: &str,
        is_covered: bool,
        has_sidecars: bool,
        catalogue: &OnceLock<Catalogue>,
    ) -> (Vec<Finding>, Facts) {
        let page = self.bundle.read(file);
        let mut findings = Findings::of(file);
        let mut facts = Facts {
            traits: Traits::of(&page),
            targets: Vec::new(),
        };
        for (link, target) in self.bundle.links(file, &page) {
            facts.targets.extend(if paths::is_index(file) {
                target.position
            } else {
                graph::vouched_for(file, &target)
            });
            facts.traits.links_by_name |= link.by_name;
            if is_covered && target.state.is_broken() {
                let line = page.line_of(link.span.start);
                let (rule, what) = if target.state == State::Missing {
                    (&LINK_MISSING, "nothing is at")
                } else {
                    (&ANCHOR_MISSING, "no heading or id fits")
                };
                let finding = findings.add(rule, line, format!("{what} `{}`", link.href));
                finding.href = Some(link.href.clone());
                let likely = (target.state == State::Missing)
                    .then(|| self.bundle.likely_target(&target.file))
                    .flatten();
                let root = &self.bundle.root;
                let may_be_source = target.state == State::Missing
                    && (paths::leaves(&target.file) || link.href.starts_with("repo://"));
                finding.hint = match may_be_source
                    .then(|| root.moves().from(root, &root.path(&target.file)))
                    .flatten()
                {
                    Some(new) => Some(format!(
                        "it has moved to {}; make ingest follows it",
                        new.location()
                    )),
                    None if link.href.starts_with("repo://") && may_be_source => Some("if the file is gone, okf-todo has the repairs; okf-rm --source takes out what it gave".into()),
 None => likely.map(|likely| format!("did you mean /{likely}?")),
                };
            }
        }
        if is_covered {
            self.content(&page, has_sidecars, &mut findings);
            queries::check(self.bundle, catalogue, &page, &mut findings);
        }
        (findings.found, facts)
    }

    fn content(&self, page: &Page, has_sidecars: bool, findings: &mut Findings) {
        if let Some(error) = page.error.as_ref().filter(|error| error.unreadable) {
            findings.add(&PAGE_UNREADABLE, error.line, error.cause());
            return;
        }
        body::merge_markers(page, findings);
        if self.settings.wants(&SECRET) {
            body::secrets(page, findings);
        }
        match paths::name(findings.file) {
            "index.md" => body::index(page, findings),
            "log.md" => body::log(page, findings),
            _ => {
                fields::check(self, page, findings);
                if page.version == okf_bundle::Version::Draft {
                    // From 0.3 on such a file is merely no concept.
                    let is_untyped = |it: &&mut Finding| {
                        [&TYPE_MISSING, &FRONTMATTER_MISSING].contains(&it.rule)
                    };
                    for finding in findings.found.iter_mut().filter(is_untyped) {
                        finding.severity = Severity::Warning;
                    }
                }
                body::concept(self, page, findings);
                if has_sidecars {
                    body::sidecar(self.bundle, page, findings);
                }
            }
        }
    }
}
