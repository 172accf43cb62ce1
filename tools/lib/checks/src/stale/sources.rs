//! Whether the sources of a page have moved on. File times are never asked: a clone resets them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use jiff::Timestamp;
use okf_bundle::git::Git;
use okf_bundle::links::State as LinkState;
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Page};
use okf_evidence::{Checker, State, claims_of};
use okf_stream::note;
use okf_text::hash::sha256;
use okf_text::time::{day, parse_instant};
use okf_text::{limits, paths, text};
use rustc_hash::FxHashMap;

use crate::finding::Findings;
use crate::rules::SOURCE_CHANGED;

pub(super) struct Provenance<'a> {
    bundle: &'a Bundle,
    checker: Checker,
    /// For each file, how many commits ago its content last changed, and when. Uncommitted work is 0, at no time.
    ages: OnceLock<FxHashMap<PathBuf, (usize, Option<Timestamp>)>>,
}

impl Provenance<'_> {
    pub fn new(bundle: &Bundle) -> Provenance<'_> {
        Provenance { bundle, checker: Checker::default(), ages: OnceLock::new() }
    }

    /// Adds the findings of a page. Gives the concepts that it names as sources, each with the line.
    pub fn check(&self, page: &Page, findings: &mut Findings) -> Vec<(String, usize)> {
        let (root, file) = (&self.bundle.root, findings.file);
        let (pinned, mut cited) = self.claims(page, findings);
        let read_at = page.updated().max(page.last_verified(Trust::MachineConfirmed));

        for (source, resource) in page.sources().filter_map(|source| source.resource.map(|resource| (source, resource)))
        {
            let line = || page.line_of_value("sources", resource);
            let target = match resource.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")) {
                Some(_) => self
                    .bundle
                    .links(file, page)
                    .find(|(link, _)| link.by_name && resource[2..].starts_with(&link.href))
                    .map(|it| it.1),
                None => self.bundle.field(file, resource),
            };
            let target = target.filter(|it| {
                matches!(it.state, LinkState::Ok | LinkState::Outside | LinkState::MissingAnchor) && it.file != file
            });
            cited.extend(
                target
                    .as_ref()
                    .filter(|it| it.position.is_some() && paths::is_concept(&it.file))
                    .map(|it| (it.file.clone(), line())),
            );
            // Where claims are pinned to a source, they know better than any date.
            let path = target.map(|target| root.path(&target.file)).filter(|path| !pinned.contains(path));
            let modified = source.entry.text_of("last_modified").and_then(|at| parse_instant(at).ok());
            let hash =
                source.entry.text_of("hash").map(|it| it.trim_start_matches("sha256:")).filter(|it| it.len() == 64);
            let reason = match (modified.zip(read_at), path) {
                (Some((modified, read_at)), _) if modified > read_at => {
                    Some(format!("was modified on {}, after the page", day(modified)))
                }
                (_, Some(path)) if let Some(hash) = hash => root
                    .read_named(&path, limits::PAGE)
                    .ok()
                    .filter(|bytes| sha256(bytes) != hash)
                    .map(|_| "no longer has its recorded hash".to_owned()),
                (_, Some(path)) => self.newer_in_git(&path, &root.path(file), read_at),
                _ => None,
            };
            if let Some(reason) = reason {
                findings.add(&SOURCE_CHANGED, line(), format!("its source {resource} {reason}"));
            }
        }
        cited.sort();
        cited.dedup_by(|a, b| a.0 == b.0);
        cited
    }

    /// One finding for each source whose claims have lost their evidence. Gives the files that claims are pinned to,
    /// and the concepts that they cite, each with the line.
    fn claims(&self, page: &Page, findings: &mut Findings) -> (Vec<PathBuf>, Vec<(String, usize)>) {
        let claims = claims_of(&self.checker, self.bundle, findings.file, Some(page)).map_err(note).unwrap_or_default();
        let (mut pinned, mut cited, mut changed) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (claim, piece) in claims.iter().flat_map(|claim| claim.pieces.iter().map(move |piece| (claim, piece))) {
            pinned.extend(piece.found.path.clone().filter(|path| piece.pinned.is_some() && !pinned.contains(path)));
            let line = claim.sentence.as_ref().map_or(1, |sentence| page.line_of(sentence.span.start));
            let file =
                piece.found.path.as_ref().and_then(|path| path.strip_prefix(&self.bundle.root.dir).ok()?.to_str());
            let concept =
                file.filter(|it| paths::is_concept(it) && *it != findings.file && self.bundle.position(it).is_some());
            cited.extend(concept.map(|it| (it.to_owned(), line)));
            if piece.found.state >= State::Stale && piece.is_checkable() {
                changed.entry(piece.resource.split('#').next().unwrap_or_default()).or_insert((line, 0)).1 += 1;
            }
        }
        for (resource, (line, count)) in changed {
            findings.add(
                &SOURCE_CHANGED,
                line,
                format!("the evidence for {} has changed or gone in {resource}", text::count(count, "claim")),
            );
        }
        (pinned, cited)
    }

    fn newer_in_git(&self, source: &PathBuf, page: &PathBuf, read_at: Option<Timestamp>) -> Option<String> {
        let ages = self.ages.get_or_init(|| {
            Git::around(&self.bundle.root).ok().and_then(|git| ages(&git).map_err(note).ok()).unwrap_or_default()
        });
        match (ages.get(source)?, ages.get(page)?.0) {
            ((age, _), page_age) if *age >= page_age => None,
            ((_, Some(at)), _) => read_at
                .is_none_or(|read_at| read_at < *at)
                .then(|| format!("was changed on {}, in a later commit than the page", day(*at))),
            _ => Some("has uncommitted changes".to_owned()),
        }
    }
}

fn ages(git: &Git) -> anyhow::Result<FxHashMap<PathBuf, (usize, Option<Timestamp>)>> {
    let mut ages: FxHashMap<_, _> =
        git.changed_since("HEAD")?.into_iter().map(|path| (git.top.join(path), (0, None))).collect();
    for (index, commit) in git.log(&[])?.into_iter().enumerate() {
        commit
            .changes
            .iter()
            .for_each(|change| _ = ages.entry(git.top.join(&change.path)).or_insert((index + 1, Some(commit.at))));
    }
    Ok(ages)
}
