//! Narrowing a stream of pages to those that changed, or to one worker's share.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use okf_bundle::git::Git;
use okf_bundle::{PageRef, Root};
use okf_stream::trouble;
use okf_text::paths;

/// The flags of `okf-ls` that choose among pages.
#[derive(clap::Args)]
pub struct NarrowArgs {
    /// Only pages changed since a git revision, committed or not
    #[arg(long, value_name = "REV")]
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
            Some(revision) => git.changed_since(revision)?,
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
