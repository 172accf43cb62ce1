//! The commit gate: judging what is staged, and only what the commit brings in.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::git::{FileChange, Staged};
use okf_bundle::{Anchors, Bundle, Page, Part, config, sidecar};
use okf_stream::note;
use okf_text::paths;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::Lint;
use crate::rules::{
    CONTRADICTION_UNRESOLVED, FRONTMATTER_MISSING, MERGE_MARKER, NO_TYPE, SECRET, SIDECAR_INVALID,
    TYPE_MISSING,
};
use crate::{Finding, RuleChoice, Settings, Severity};

/// A bundle before and after the staged changes.
pub struct Commit {
    before: (Bundle, Settings),
    after: (Bundle, Settings),
    changes: Vec<FileChange>,
    /// The earlier name of each file that the commit touches.
    earlier: BTreeMap<String, String>,
}

/// How often each finding was there before the commit, by its file, rule and message.
type Debts = FxHashMap<(String, &'static str, String), usize>;

fn debts(old: Vec<Finding>) -> Debts {
    let mut debts = Debts::default();
    for old in old {
        if *old.rule == FRONTMATTER_MISSING {
            // A page that gains its first key had no type before either.
            debts.insert((old.file.clone(), TYPE_MISSING.name, NO_TYPE.to_owned()), 1);
        }
        let key = (old.file, old.rule.name, old.message);
        *debts.entry(key).or_default() += 1;
    }
    debts
}

impl Commit {
    /// Reads git's index.
    pub fn read(part: &Part, choice: &RuleChoice) -> Result<Commit> {
        let staged = Staged::read(&part.root)?;
        let changes = staged.changes.clone();
        let (before, after) = staged.before_and_after();
        // A commit must be able to mend a broken okf.yaml.
        let old_settings =
            Settings::load(&before, choice).unwrap_or_else(|_| Settings::without_files(choice));
        let settings = Settings::load(&after, choice)?;
        if changes.is_empty() {
            note("nothing is staged, so nothing was checked; without --staged, the work tree is");
        }
        let mut earlier: BTreeMap<_, _> = changes
            .iter()
            .map(|change| (change.path.clone(), change.old_path.clone()))
            .collect();
        // A change to a sidecar is a change to its page.
        for page in changes.iter().filter_map(|it| sidecar::page_of(&it.path)) {
            earlier.entry(page.clone()).or_insert(page);
        }
        Ok(Commit {
            before: (before, old_settings),
            after: (after, settings),
            changes,
            earlier,
        })
    }

    /// The findings of `check` that are new with this commit. It is given the files to look at.
    pub fn new_findings(
        &self,
        part: &Part,
        check: impl Fn(&Bundle, &Settings, &(dyn Fn(&str) -> bool + Sync), bool) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let whole = self.reaches_other_pages();
        let is_touched = |file: &str| self.earlier.contains_key(file);
        let covers = |file: &str| part.covers(file) && (whole || is_touched(file));
        let (bundle, settings) = &self.after;
        let mut found = check(bundle, settings, &covers, whole);
        if found.is_empty() {
            return found;
        }
        let earlier = |finding: &Finding| self.earlier_name(&finding.file).to_owned();
        let concerned: FxHashSet<String> = found.iter().map(earlier).collect();
        let (bundle, settings) = &self.before;
        let old = check(bundle, settings, &|file| concerned.contains(file), whole);
        let mut debts = debts(old);
        found.retain(|finding| {
            let key = (earlier(finding), finding.rule.name, finding.message.clone());
            let Some(debt) = debts.get_mut(&key).filter(|count| **count > 0) else {
                return true;
            };
            *debt -= 1;
            [&CONTRADICTION_UNRESOLVED, &SECRET].contains(&finding.rule)
                && is_touched(&finding.file)
        });
        found
    }

    fn earlier_name<'a>(&'a self, file: &'a str) -> &'a str {
        self.earlier.get(file).map_or(file, String::as_str)
    }

    /// The lint findings of this commit. A link that it breaks is an error.
    pub fn lint(&self, part: &Part, now: Timestamp) -> Vec<Finding> {
        let mut findings = self.new_findings(part, |bundle, settings, covers, whole| {
            Lint {
                bundle,
                settings,
                now,
            }
            .run(covers, whole)
        });
        // Half a merge is never meant, and no tool can read a sidecar that holds one.
        for finding in &mut findings {
            if [&SIDECAR_INVALID, &MERGE_MARKER].contains(&finding.rule)
                && finding.severity == Severity::Warning
            {
                finding.severity = Severity::Error;
            }
        }
        for of_page in findings.chunk_by_mut(|a, b| a.file == b.file) {
            self.raise_broken_links(of_page);
        }
        findings
    }

    /// Makes errors of those findings in one page that are about a link which worked before.
    fn raise_broken_links(&self, findings: &mut [Finding]) {
        let Some(first) = findings.iter().find(|finding| finding.href.is_some()) else {
            return;
        };
        let before = &self.before.0;
        let file = self.earlier_name(&first.file);
        let page = before.read(file);
        let worked: FxHashSet<String> = before
            .links(file, &page)
            .filter(|(_, target)| !target.state.is_broken() && !self.moves_source(&target.file))
            .map(|(link, _)| link.href.clone())
            .collect();
        for finding in findings {
            if finding.href.as_ref().is_some_and(|it| worked.contains(it)) {
                finding.severity = Severity::Error;
                finding.message += "; the link worked before this commit";
            }
        }
    }

    /// Whether a file is a source that has only moved. The wiki follows it, and the next import respells what names it.
    fn moves_source(&self, file: &str) -> bool {
        let root = &self.after.0.root;
        let is_renamed = || {
            paths::leaves(file)
                && self
                    .changes
                    .iter()
                    .any(|it| it.status == 'R' && it.old_path == file)
        };
        !self.after.0.store.has(file)
            && (is_renamed() || root.moves().from(root, &root.path(file)).is_some())
    }

    /// Whether a finding could appear in a page that the commit does not touch. Most commits only edit prose,
    /// and then no other page need be read.
    fn reaches_other_pages(&self) -> bool {
        let after = &self.after.0;
        self.changes.iter().any(|change| match change.status {
            'D' | 'R' => true,
            _ if paths::leaves(&change.path) => false,
            'A' => true,
            _ if after.position(&change.path).is_none() || !change.path.ends_with(".md") => {
                paths::name(&change.path) == config::FILE
            }
            _ => self.edit_reaches_others(&change.path),
        })
    }

    /// Whether an edit changes the names of a page, or drops one of its anchors or links.
    fn edit_reaches_others(&self, file: &str) -> bool {
        let (before, after) = (&self.before.0, &self.after.0);
        let (old, new) = (before.read(file), after.read(file));
        let names = |it: &Page| (it.title(file).to_owned(), it.aliases(), it.is_deprecated());
        let targets = |bundle: &Bundle, page| -> FxHashSet<_> {
            let links = bundle.links(file, page);
            links
                .filter_map(|(_, it)| it.position.map(|_| it.file))
                .collect()
        };
        names(&old) != names(&new)
            || !Anchors::of(&old).are_kept_in(&Anchors::of(&new))
            || !targets(before, &old).is_subset(&targets(after, &new))
    }
}
