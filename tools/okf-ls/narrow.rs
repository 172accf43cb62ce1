//! Narrowing a stream of pages to those that changed, or to one worker's share.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use okf_bundle::git::Git;
use okf_bundle::{PageRef, Root};
use okf_stream::trouble;
use okf_text::{paths, time};

/// The flags of `okf-ls` that choose among pages.
#[derive(clap::Args)]
pub struct NarrowArgs {
    /// Only pages changed since a git revision or a date, committed or not
    #[arg(long, value_name = "REV|DATE")]
    since: Option<String>,
    /// Only pages with changes in git's index
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Only the Kth of N fixed shares, counted from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<okf_cli::Shard>,
}

impl NarrowArgs {
    /// Drops the pages that were not asked for.
    pub fn apply(
        self,
        batches: impl Iterator<Item = Vec<PageRef>>,
    ) -> impl Iterator<Item = Vec<PageRef>> {
        let mut changed = HashMap::<String, HashSet<String>>::default();
        batches.map(move |mut batch| {
            if let Some(shard) = self.shard {
                batch.retain(|at| shard.has(at.id()));
            }
            if self.staged || self.since.is_some() {
                let ask = |root: &Root| self.changed(root).map_err(trouble).unwrap_or_default();
                batch.retain(|at| {
                    changed
                        .entry(at.root.shown.clone())
                        .or_insert_with(|| ask(&at.root))
                        .contains(&at.file)
                });
            }
            batch
        })
    }

    fn changed(&self, root: &Root) -> Result<HashSet<String>> {
        let git = Git::around(root)?;
        let files = match &self.since {
            Some(since) => changed_since(&git, since)?,
            None => git
                .diff(&["--cached"])?
                .into_iter()
                .map(|change| change.path)
                .collect(),
        };
        let folder = git.path_of(&root.dir);
        Ok(files
            .iter()
            .map(|file| paths::relative(&folder, file))
            .collect())
    }
}

/// The files that differ from what they were at a revision or a time. A tag may look like a date, and comes first.
fn changed_since(git: &Git, since: &str) -> Result<Vec<String>> {
    if since == "HEAD" || git.commit(since).is_some() {
        return git.changed_since(since);
    }
    let start = time::parse_instant(since)
        .map_err(|why| anyhow::anyhow!("git knows no revision `{since}`, and {why}"))?;
    if git.commit("HEAD").is_none() {
        return git.changed_since("HEAD");
    }
    // By the first parent, so that an old branch counts from the day on which it was merged.
    let before = format!("--min-age={}", start.as_second().max(1) - 1);
    match git
        .run(&["rev-list", "-1", "--first-parent", &before, "HEAD", "--"])?
        .trim()
    {
        "" => {
            let all = git.run(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])?;
            Ok(all.split_terminator('\0').map(str::to_owned).collect())
        }
        commit => git.changed_since(commit),
    }
}
