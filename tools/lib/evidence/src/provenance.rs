//! Whether the sources of a page have moved on. File times are never asked: a clone resets them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use okf_bundle::git::Git;
use okf_bundle::links::State as LinkState;
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Page, Root, files};
use okf_stream::{Cache, trouble};
use okf_text::hash::sha256;
use okf_text::time::{day, parse_instant};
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
        let root = &bundle.root;
        let Sources {
            mut changes,
            mut cited,
            pinned,
        } = self.claims(bundle, file, page);
        let read_at = page
            .updated()
            .max(page.last_verified(Trust::MachineConfirmed));

        for (source, resource) in page
            .sources()
            .filter_map(|source| source.resource.map(|resource| (source, resource)))
        {
            let line = || page.line_of_value("sources", resource);
            let target = match resource
                .strip_prefix("[[")
                .and_then(|it| it.strip_suffix("]]"))
            {
                Some(_) => bundle
                    .links(file, page)
                    .find(|(link, _)| link.by_name && resource[2..].starts_with(&link.href))
                    .map(|it| it.1),
                None => bundle.field(file, resource),
            };
            let target = target.filter(|it| {
                matches!(
                    it.state,
                    LinkState::Ok | LinkState::Outside | LinkState::MissingAnchor
                ) && it.file != file
            });
            cited.extend(
                target
                    .as_ref()
                    .filter(|it| it.position.is_some() && paths::is_concept(&it.file))
                    .map(|it| (it.file.clone(), line())),
            );
            // Where claims are pinned to a source, they know better than any date.
            let path = target
                .map(|target| root.path(&target.file))
                .filter(|path| !pinned.contains(path));
            let modified = source
                .entry
                .text_of("last_modified")
                .and_then(|at| parse_instant(at).ok());
            let hash = source
                .entry
                .text_of("hash")
                .map(|it| it.trim_start_matches("sha256:"))
                .filter(|it| it.len() == 64);
            let reason = match (modified.zip(read_at), path) {
                (Some((modified, read_at)), _) if modified > read_at => {
                    Some(format!("was modified on {}, after the page", day(modified)))
                }
                (_, Some(path)) if let Some(hash) = hash => {
                    match root.read_named(&path, limits::PAGE) {
                        Ok(bytes) => (sha256(bytes) != hash)
                            .then(|| "no longer has its recorded hash".to_owned()),
                        Err(error) => files::is_disk_failure(&error)
                            .then(|| format!("cannot be read: {error}"))
                            .inspect(|why| trouble(format!("{resource} {why}"))),
                    }
                }
                (_, Some(path)) => self.newer_in_git(root, &path, &root.path(file), read_at),
                _ => None,
            };
            if let Some(reason) = reason {
                changes.push((line(), format!("its source {resource} {reason}")));
            }
        }
        cited.sort();
        cited.dedup_by(|a, b| a.0 == b.0);
        Sources {
            changes,
            cited,
            pinned,
        }
    }

    /// One change for each source whose claims have lost their evidence.
    fn claims(&self, bundle: &Bundle, own: &str, page: &Page) -> Sources {
        let claims = match claims_of(&self.checker, bundle, own, Some(page)) {
            Ok(claims) => claims,
            Err(error) => {
                trouble(error);
                return Sources {
                    changes: vec![(1, "its claims cannot be read".into())],
                    ..Sources::default()
                };
            }
        };
        let (mut pinned, mut cited, mut changed) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (claim, piece) in claims
            .iter()
            .flat_map(|claim| claim.pieces.iter().map(move |piece| (claim, piece)))
        {
            pinned.extend(
                piece
                    .found
                    .path
                    .clone()
                    .filter(|path| piece.pinned.is_some() && !pinned.contains(path)),
            );
            let line = claim
                .sentence
                .as_ref()
                .map_or(1, |sentence| page.line_of(sentence.span.start));
            let file = piece
                .found
                .path
                .as_ref()
                .and_then(|path| path.strip_prefix(&bundle.root.dir).ok()?.to_str());
            let concept = file
                .filter(|it| paths::is_concept(it) && *it != own && bundle.position(it).is_some());
            cited.extend(concept.map(|it| (it.to_owned(), line)));
            if piece.found.state >= State::Stale && piece.is_checkable() {
                changed
                    .entry(piece.resource.split('#').next().unwrap_or_default())
                    .or_insert((line, 0))
                    .1 += 1;
            }
        }
        let in_words = |(resource, (line, count))| {
            (
                line,
                format!(
                    "the evidence for {} has changed or gone in {resource}",
                    text::count(count, "claim")
                ),
            )
        };
        Sources {
            changes: changed.into_iter().map(in_words).collect(),
            cited,
            pinned,
        }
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
