//! Whether the sources of a page have moved on. File times are never asked: a clone resets them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use okf_bundle::git::Git;
use okf_bundle::links::{State as LinkState, Target};
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Page, PageRef, Root, files};
use okf_stream::{Cache, trouble};
use okf_text::hash::sha256;
use okf_text::time::{day, parse_instant};
use okf_text::yaml::Node;
use okf_text::{limits, paths, text};
use rustc_hash::FxHashMap;

use crate::{Checker, State, claims_of};

/// For each file, how many commits ago its content last changed, and when. Uncommitted work is 0, at no time.
type Ages = FxHashMap<PathBuf, (usize, Option<Timestamp>)>;

/// Looks into the sources of pages.
#[derive(Default)]
pub struct Provenance {
    pub checker: Checker,
    ages: Cache<PathBuf, Ages>,
}

/// What became of the sources of one page. Each item has its line in the page.
#[derive(Default)]
pub struct Sources {
    /// What has changed, in words.
    pub changes: Vec<(usize, String)>,
    /// The concepts that the page rests on.
    pub cited: Vec<(String, usize)>,
    /// The files that claims are pinned to.
    pinned: Vec<PathBuf>,
}

impl Provenance {
    /// Checks the claims of a page, and the sources that it only lists.
    pub fn check(&self, bundle: &Bundle, file: &str, page: &Page) -> Sources {
        let mut sources = self.claims(bundle, file, page);
        for source in page.sources() {
            let Some(resource) = source.resource else {
                continue;
            };
            let line = || page.line_of_value("sources", resource);
            let target = listed_file(bundle, file, page, resource);
            let concept = target
                .as_ref()
                .filter(|it| it.position.is_some() && paths::is_concept(&it.file));
            sources
                .cited
                .extend(concept.map(|it| (it.file.clone(), line())));
            // Where claims are pinned to a source, they know better than any date.
            let path = target.map(|it| bundle.root.path(&it.file));
            let path = path.filter(|it| !sources.pinned.contains(it));
            if let Some(change) = self.change_of(&bundle.root.page(file), page, source.entry, path)
            {
                sources
                    .changes
                    .push((line(), format!("its source {resource} {change}")));
            }
        }
        sources.cited.sort();
        sources.cited.dedup_by(|a, b| a.0 == b.0);
        sources
    }

    /// What has become of an entry under `sources` since the page was written: by its date, its hash, or else git.
    fn change_of(
        &self,
        at: &PageRef,
        page: &Page,
        entry: &Node,
        path: Option<PathBuf>,
    ) -> Option<String> {
        let read_at = page
            .updated()
            .max(page.last_verified(Trust::MachineConfirmed));
        let modified = entry
            .text_of("last_modified")
            .and_then(|it| parse_instant(it).ok());
        if let Some(modified) = modified.filter(|it| read_at.is_some_and(|read_at| *it > read_at)) {
            return Some(format!("was modified on {}, after the page", day(modified)));
        }
        let (root, path) = (&at.root, path?);
        let hash = entry
            .text_of("hash")
            .map(|it| it.trim_start_matches("sha256:"));
        let Some(hash) = hash.filter(|it| it.len() == 64) else {
            return self.newer_in_git(root, &path, &root.path(&at.file), read_at);
        };
        match root.read_named(&path, limits::PAGE) {
            Ok(bytes) => {
                (sha256(bytes) != hash).then(|| "no longer has its recorded hash".to_owned())
            }
            Err(error) => files::is_disk_failure(&error)
                .then(|| format!("cannot be read: {error}"))
                .inspect(|why| trouble(format!("{} {why}", root.show_path(&path)))),
        }
    }

    /// One change for each source whose claims have lost their evidence.
    fn claims(&self, bundle: &Bundle, own: &str, page: &Page) -> Sources {
        let mut sources = Sources::default();
        let Ok(claims) = claims_of(&self.checker, bundle, own, Some(page)).map_err(trouble) else {
            sources
                .changes
                .push((1, "its claims cannot be read".into()));
            return sources;
        };
        // For each file: the line of the first claim that it has failed, and how many it has.
        let mut changed = BTreeMap::new();
        for claim in &claims {
            let line = claim
                .sentence
                .as_ref()
                .map_or(1, |it| page.line_of(it.span.start));
            for piece in &claim.pieces {
                if piece.found.state >= State::Stale && piece.is_checkable() {
                    changed.entry(&piece.resource.file).or_insert((line, 0)).1 += 1;
                }
                let Some(path) = &piece.found.path else {
                    continue;
                };
                if piece.pinned.is_some() && !sources.pinned.contains(path) {
                    sources.pinned.push(path.clone());
                }
                let file = path
                    .strip_prefix(&bundle.root.dir)
                    .ok()
                    .and_then(Path::to_str);
                let concept = file.filter(|it| {
                    paths::is_concept(it) && *it != own && bundle.position(it).is_some()
                });
                sources
                    .cited
                    .extend(concept.map(|it| (it.to_owned(), line)));
            }
        }
        for (file, (line, count)) in changed {
            let claims = text::count(count, "claim");
            sources.changes.push((
                line,
                format!("the evidence for {claims} has changed or gone in {file}"),
            ));
        }
        sources
    }

    fn newer_in_git(
        &self,
        root: &Root,
        source: &Path,
        page: &Path,
        read_at: Option<Timestamp>,
    ) -> Option<String> {
        let top = root.work_tree.as_ref()?;
        let ages = self.ages.get(top.clone(), || {
            ages(&Git::at(top)).map_err(trouble).unwrap_or_default()
        });
        match (ages.get(source)?, ages.get(page)?.0) {
            ((age, _), page_age) if *age >= page_age => None,
            ((_, Some(at)), _) => read_at.is_none_or(|read_at| read_at < *at).then(|| {
                format!(
                    "was changed on {}, in a later commit than the page",
                    day(*at)
                )
            }),
            _ => Some("has uncommitted changes".to_owned()),
        }
    }
}

/// The other file that an entry under `sources` names, by a path or a `[[name]]`, if it is there.
fn listed_file(bundle: &Bundle, file: &str, page: &Page, resource: &str) -> Option<Target> {
    let target = match resource.strip_prefix("[[").filter(|it| it.ends_with("]]")) {
        Some(name) => {
            bundle
                .links(file, page)
                .find(|(link, _)| link.by_name && name.starts_with(&link.href))?
                .1
        }
        None => bundle.field(file, resource)?,
    };
    (!matches!(target.state, LinkState::Missing | LinkState::External) && target.file != file)
        .then_some(target)
}

fn ages(git: &Git) -> anyhow::Result<Ages> {
    let mut ages: FxHashMap<_, _> = git
        .changed_since("HEAD")?
        .into_iter()
        .map(|path| (git.top.join(path), (0, None)))
        .collect();
    for (index, commit) in git.log(&[])?.into_iter().enumerate() {
        commit.changes.iter().for_each(|change| {
            _ = ages
                .entry(git.top.join(&change.path))
                .or_insert((index + 1, Some(commit.at)))
        });
    }
    Ok(ages)
}
