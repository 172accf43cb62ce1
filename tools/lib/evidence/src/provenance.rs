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

use crate::{Checker, Piece, State, claims_of};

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
    /// The statements whose lines are overruled, each with what is right.
    pub corrected: Vec<Corrected>,
    /// The concepts that the page rests on.
    pub cited: Vec<(String, usize)>,
    /// The files that claims are pinned to.
    pub(crate) pinned: Vec<PathBuf>,
}

/// A statement that rests on lines which have been corrected, and that no writer has mended yet.
#[derive(Clone, serde::Serialize)]
pub struct Corrected {
    pub statement: String,
    pub correction: String,
}

impl Sources {
    /// Notes the file in which a piece of evidence lies. The page `own` cites it at this line.
    fn add_file_of(&mut self, piece: &Piece, bundle: &Bundle, own: &str, line: usize) {
        let Some(path) = &piece.found.path else {
            return;
        };
        if piece.pinned.is_some() && !self.pinned.contains(path) {
            self.pinned.push(path.clone());
        }
        let inner = path.strip_prefix(&bundle.root.dir).ok();
        if let Some(file) = inner.and_then(Path::to_str)
            && paths::is_concept(file)
            && file != own
            && bundle.position(file).is_some()
        {
            self.cited.push((file.to_owned(), line));
        }
    }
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
            if let Some(target) = &target
                && target.position.is_some()
                && paths::is_concept(&target.file)
            {
                sources.cited.push((target.file.clone(), line()));
            }
            // Where claims are pinned to a source, they know better than any date.
            let path = target.map(|it| bundle.root.path(&it.file));
            let path = path.filter(|it| !sources.pinned.contains(it));
            let at = bundle.root.page(file);
            if let Some(change) = self.change_of(&at, page, source.entry, path) {
                let message = format!("its source {resource} {change}");
                sources.changes.push((line(), message));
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
        let verified = page.last_verified(Trust::MachineConfirmed);
        let read_at = page.updated().max(verified);
        if let Some(Ok(modified)) = entry.text_of("last_modified").map(parse_instant)
            && read_at.is_some_and(|read_at| modified > read_at)
        {
            return Some(format!("was modified on {}, after the page", day(modified)));
        }
        let (root, path) = (&at.root, path?);
        let hash = entry.text_of("hash");
        let hash = hash.map(|hash| hash.trim_start_matches("sha256:"));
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
            let message = "its claims cannot be read".to_owned();
            sources.changes.push((1, message));
            return sources;
        };
        // For each file: the line of the first claim that it has failed, and how many it has.
        let mut changed = BTreeMap::new();
        for claim in &claims {
            let line = claim.start().map_or(1, |start| page.line_of(start));
            for piece in &claim.pieces {
                if piece.found.state >= State::Stale && piece.is_checkable() {
                    changed.entry(&piece.resource.file).or_insert((line, 0)).1 += 1;
                }
                sources.add_file_of(piece, bundle, own, line);
                sources
                    .corrected
                    .extend(piece.found.correction.iter().map(|it| Corrected {
                        statement: okf_text::secrets::masked(claim.statement.clone()),
                        correction: it.statement.clone(),
                    }));
            }
        }
        for (file, (line, count)) in changed {
            let claims = text::count(count, "claim");
            let message = format!("the evidence for {claims} has changed or gone in {file}");
            sources.changes.push((line, message));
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
                let day = day(*at);
                format!("was changed on {day}, in a later commit than the page")
            }),
            _ => Some("has uncommitted changes".to_owned()),
        }
    }
}

/// The other file that an entry under `sources` names, by a path or a `[[name]]`, if it is there.
fn listed_file(bundle: &Bundle, file: &str, page: &Page, resource: &str) -> Option<Target> {
    let target = match resource.strip_prefix("[[").filter(|it| it.ends_with("]]")) {
        Some(name) => {
            let mut links = bundle.links(file, page);
            let (_, target) =
                links.find(|(link, _)| link.by_name && name.starts_with(&link.href))?;
            target
        }
        None => bundle.field(file, resource)?,
    };
    (!matches!(target.state, LinkState::Missing | LinkState::External) && target.file != file)
        .then_some(target)
}

fn ages(git: &Git) -> anyhow::Result<Ages> {
    let mut ages = Ages::default();
    for path in git.changed_since("HEAD")? {
        ages.insert(git.top.join(path), (0, None));
    }
    for (age, commit) in (1..).zip(git.log(&[])?) {
        for change in &commit.changes {
            let path = git.top.join(&change.path);
            ages.entry(path).or_insert((age, Some(commit.at)));
        }
    }
    Ok(ages)
}
