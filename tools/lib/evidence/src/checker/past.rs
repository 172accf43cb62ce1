//! What changed evidence used to say, and the commits that changed it.

use std::path::Path;

use okf_bundle::{Citation, Lines, Root, files};
use okf_text::identifiers;

use super::clues::original;
use super::{Checker, has_hash};
use crate::Source;
use crate::code::grown;
use crate::version::{Block, Version};

impl Checker {
    /// What pinned evidence said, if git has a version of its file in which it stands.
    pub fn said_before(&self, root: &Root, evidence: &Citation) -> Option<String> {
        self.last_seen(root, evidence, |old, lines| old.text(lines))
    }

    /// The subjects of the commits that have changed pinned evidence, newest first. `now` are its lines today.
    pub fn commits_behind(
        &self,
        root: &Root,
        evidence: &Citation,
        now: Option<Lines>,
    ) -> Option<Vec<String>> {
        let (path, history) = (evidence.resource.path(root).ok()?, self.history(root)?);
        let has_it = |source: &Source| match evidence.resource.lines {
            Some((from, _)) => source
                .find(&evidence.version, from)
                .is_some_and(|it| grown(evidence, source, it).is_none()),
            None => Version::parse(&evidence.version)
                .is_some_and(|it| matches!(it, Version::File(hash) if has_hash(source, &hash))),
        };
        let source = self.source(root, &path).ok();
        let by_lines = now
            .zip(source)
            .and_then(|(lines, source)| history.changing(&path, &source, lines, has_it));
        let own = evidence.symbol.as_deref().map(okf_outline::own_name);
        let has_name =
            |source: &Source| own.is_some_and(|it| identifiers::has_name(&source.unmasked(), it));
        Some(by_lines.unwrap_or_else(|| history.ending(&path, &[&has_name, &has_it])))
    }

    /// What `take` makes of the last version of a file in which some evidence stood, and of its lines there.
    pub(crate) fn last_seen<T>(
        &self,
        root: &Root,
        evidence: &Citation,
        take: impl Fn(&Source, Option<Lines>) -> Option<T>,
    ) -> Option<T> {
        let path = evidence.resource.path(root).ok()?;
        let history = self.history(root)?;
        if files::is_secret(Path::new(&root.project_file_of(&path)?)) {
            return None;
        }
        let take_if_open = |old: &Source, lines| {
            let is_open = files::only_secrets(&path, old.unmasked().as_bytes()).is_none();
            is_open.then(|| take(old, lines))?
        };
        let (_, taken) = match Version::parse(&evidence.version)? {
            Version::File(hash) => history.search(&path, |old| {
                has_hash(old, &hash).then(|| take_if_open(old, None))?
            }),
            Version::Lines(hash, shape) => {
                let block = Block::decode(hash, shape)?;
                history.search(&path, |old| {
                    let start = original(&block, old, evidence.resource.lines?.0 - 1)?;
                    take_if_open(old, Some((start + 1, start + block.len())))
                })
            }
        }?;
        Some(taken)
    }
}
