//! `okf-log`: history, derived from git or the journal so that it never conflicts in a merge.

mod file;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use okf_bundle::git::Git;
use okf_bundle::{Part, Root};
use okf_text::paths;
use okf_text::time::parse_instant;
use serde::Serialize;

use crate::journal;
pub use file::{add, derived_words, render};

/// An `entry` record.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "entry")]
pub struct Entry {
    root: String,
    #[serde(serialize_with = "as_text")]
    at: Timestamp,
    by: Option<String>,
    op: String,
    message: String,
    /// Ids, as the pages are called now.
    pages: Vec<String>,
    /// `git`, `journal` or `log`.
    from: &'static str,
    /// The commit, or the number of the run and of the change in it.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
}

fn as_text<S: serde::Serializer>(at: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(at)
}

/// The history of some pages or folders, newest first. `since` is an instant or a git revision.
pub fn history(part: &Part, since: Option<&str>) -> Result<Vec<Entry>> {
    let root = &part.root;
    let git = Git::around(root).ok();
    let revision = since.filter(|since| parse_instant(since).is_err());
    let find_commit = |revision| {
        let commit = git.as_ref().and_then(|git| git.commit(revision));
        commit.with_context(|| format!("--since {revision}: neither a date nor a git revision"))
    };
    let commit = revision.map(find_commit).transpose()?;
    let mut start = since.and_then(|since| parse_instant(since).ok());
    let mut entries = match &git {
        Some(git) => from_git(root, git, commit.as_deref())?,
        None => Vec::new(),
    };
    if let Some((git, commit)) = git.as_ref().zip(commit.as_deref()) {
        start = git.log(&["-1", commit])?.first().map(|commit| commit.at);
    } else if entries.is_empty() {
        entries = from_journal(root)?;
    }
    let is_recent = |entry: &Entry| start.is_none_or(|start| entry.at >= start);
    entries.retain_mut(|entry| {
        entry.pages.retain(|id| part.covers(&format!("{id}.md")));
        !entry.pages.is_empty() && (commit.is_some() || is_recent(entry))
    });
    let known: Vec<_> = entries.iter().map(|it| it.reference.clone()).collect();
    let is_new = |entry: &Entry| {
        entry.reference.is_none()
            || (known.is_empty() && since.is_none())
            || (git.is_none() && !known.contains(&entry.reference))
    };
    let logged = file::entries(part).into_iter();
    entries.extend(logged.filter(|entry| is_new(entry) && is_recent(entry)));
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
    Ok(entries)
}

fn from_git(root: &Root, git: &Git, after: Option<&str>) -> Result<Vec<Entry>> {
    let folder = git.path_of(&root.dir);
    let range = after.map_or("HEAD".to_owned(), |commit| format!("{commit}..HEAD"));
    let mut present_names = BTreeMap::<String, String>::new();
    let mut entries = Vec::new();
    for mut commit in git.log(&[&range, "--", if folder.is_empty() { "." } else { &folder }])? {
        let changes = &mut commit.changes;
        changes.retain(|change| paths::is_concept(&change.path));
        let mut pages = Vec::new();
        for change in changes.iter() {
            let renamed = present_names.get(&change.path);
            let present = renamed.unwrap_or(&change.path).clone();
            pages.push(paths::id(&paths::relative(&folder, &present)).to_owned());
            present_names.insert(change.old_path.clone(), present);
        }
        let all = |status| changes.iter().all(|change| change.status == status);
        let ops = [('A', "create"), ('D', "remove"), ('R', "move")];
        let shared = ops.into_iter().find(|(status, _)| all(*status));
        let inferred = shared.map_or("update", |(_, op)| op);
        entries.push(Entry {
            root: root.shown.clone(),
            at: commit.at,
            by: Some(commit.author),
            op: commit.operation.unwrap_or_else(|| inferred.to_owned()),
            message: commit.subject,
            pages,
            from: "git",
            reference: commit.hash.get(..12).map(str::to_owned),
        });
    }
    Ok(entries)
}

fn from_journal(root: &Root) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for run in journal::runs(root)? {
        let manifest = journal::manifest(&run.dir)?;
        let at = parse_instant(&manifest.at).map_err(anyhow::Error::msg)?;
        for (index, change) in manifest.changes.into_iter().enumerate().rev() {
            let files = change.files.iter();
            let concepts = files.filter(|file| paths::is_concept(file) && !paths::leaves(file));
            entries.push(Entry {
                root: root.shown.clone(),
                at,
                by: Some(change.by).filter(|by| !by.is_empty()),
                op: change.op,
                message: change.summary,
                pages: concepts.map(|file| paths::id(file).to_owned()).collect(),
                from: "journal",
                reference: Some(format!("{}.{index}", run.number)),
            });
        }
    }
    Ok(entries)
}
