//! The commit gate: judging what is staged, and only what the commit brings in.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::git::{FileChange, Staged};
use okf_bundle::{Anchors, Bundle, Part, config, sidecar};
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
        for page in changes
            .iter()
            .filter_map(|change| sidecar::page_of(&change.path))
        {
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
        let found = check(
            &self.after.0,
            &self.after.1,
            &|file| part.covers(file) && (whole || self.earlier.contains_key(file)),
            whole,
        );
        let earlier = |file: &str| {
            self.earlier
                .get(file)
                .map_or(file, String::as_str)
                .to_owned()
        };
        let concerned: FxHashSet<String> =
            found.iter().map(|finding| earlier(&finding.file)).collect();
        let mut debts = FxHashMap::<_, usize>::default();
        if !concerned.is_empty() {
            for old in check(
                &self.before.0,
                &self.before.1,
                &|file| concerned.contains(file),
                whole,
            ) {
                if *old.rule == FRONTMATTER_MISSING {
                    // A page that gains its first key had no type before either.
                    debts.insert((old.file.clone(), TYPE_MISSING.name, NO_TYPE.to_owned()), 1);
                }
                *debts
                    .entry((old.file, old.rule.name, old.message))
                    .or_default() += 1;
            }
        }
        let mut is_new = |finding: &Finding| {
            let debt = debts
                .get_mut(&(
                    earlier(&finding.file),
                    finding.rule.name,
                    finding.message.clone(),
                ))
                .filter(|count| **count > 0);
            debt.map(|count| *count -= 1).is_none()
                || ([&CONTRADICTION_UNRESOLVED, &SECRET].contains(&finding.rule)
                    && self.earlier.contains_key(&finding.file))
        };
        found
            .into_iter()
            .filter(|finding| is_new(finding))
            .collect()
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
        for finding in findings
            .iter_mut()
            .filter(|it| [&SIDECAR_INVALID, &MERGE_MARKER].contains(&it.rule))
        {
            if finding.severity == Severity::Warning {
                finding.severity = Severity::Error;
            }
        }
        let before = &self.before.0;
        for group in findings
            .chunk_by_mut(|a, b| a.file == b.file)
            .filter(|group| group.iter().any(|it| it.href.is_some()))
        {
            let file = self
                .earlier
                .get(&group[0].file)
                .unwrap_or(&group[0].file)
                .clone();
            let page = before.read(&file);
            let worked: FxHashSet<String> = before
                .links(&file, &page)
                .filter(|(_, target)| !target.state.is_broken())
                .map(|(link, _)| link.href.clone())
                .collect();
            for finding in group.iter_mut().filter(|finding| {
                finding
                    .href
                    .as_ref()
                    .is_some_and(|href| worked.contains(href))
            }) {
                finding.severity = Severity::Error;
                finding.message += "; the link worked before this commit";
            }
        }
        findings
    }

    /// Whether a finding could appear in a page that the commit does not touch. Most commits only edit prose,
    /// and then no other page need be read.
    fn reaches_other_pages(&self) -> bool {
        let (before, after) = (&self.before.0, &self.after.0);
        self.changes.iter().any(|change| match change.status {
            'D' | 'R' => true,
            _ if paths::leaves(&change.path) => false,
            'A' => true,
            _ if after.position(&change.path).is_none() || !change.path.ends_with(".md") => {
                paths::name(&change.path) == config::FILE
            }
            _ => {
                let (old, new) = (before.read(&change.path), after.read(&change.path));
                let names = |page: &okf_bundle::Page| {
                    (
                        page.title(&change.path).to_owned(),
                        page.aliases(),
                        page.is_deprecated(),
                    )
                };
                let targets = |bundle: &Bundle, page| {
                    bundle
                        .links(&change.path, page)
                        .filter_map(|(_, it)| it.position.map(|_| it.file))
                        .collect::<FxHashSet<_>>()
                };
                names(&old) != names(&new)
                    || !Anchors::of(&old).are_kept_in(&Anchors::of(&new))
                    || !targets(before, &old).is_subset(&targets(after, &new))
            }
        })
    }
}
