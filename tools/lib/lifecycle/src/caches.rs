//! Clearing the user's cache of a source that is withdrawn.
//!
//! An entry is known by the hash of a question or a path, and a model's answer has a source in other words. So nothing
//! tells which entries came from one source, and all go that could have.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::Root;
use okf_bundle::sources::moves::records_on_disk;
use okf_edit::{Change, WITHDRAW};
use okf_ingest::source::convert;
use okf_stream::user_cache;
use rustc_hash::FxHashSet;

/// The shortest hash by which anything in the cache is named.
const HASH_DIGITS: usize = 12;

/// Runs `land`, which applies these changes to their wikis. If one withdraws anything, the cache is cleared before, so
/// that a kill leaves no more than the next run clears, and after, since a reader may have filled it meanwhile.
pub fn around<T>(
    roots: &[Arc<Root>],
    changes: Vec<Change>,
    land: impl FnOnce(Vec<Change>) -> Result<T>,
) -> Result<T> {
    let withdraws = |root: &&Arc<Root>| {
        changes
            .iter()
            .any(|it| it.op == WITHDRAW && it.root == root.shown)
    };
    let roots = Vec::from_iter(roots.iter().filter(withdraws));
    roots.iter().try_for_each(|root| clear(root))?;
    let landed = land(changes);
    roots.iter().try_for_each(|root| clear(root))?;
    landed
}

/// Clears all but the downloaded models, and what a converter made of other projects' files and this one's sources.
pub fn clear(root: &Root) -> Result<()> {
    let Some(top) = user_cache::folder() else {
        return Ok(());
    };
    let mut doomed = [
        entries(&top.join(user_cache::READINGS))?,
        entries(&top.join(user_cache::FACTS))?,
    ]
    .concat();
    for model in entries(&top)? {
        doomed.extend(
            [
                user_cache::ANSWERS,
                user_cache::VECTORS,
                user_cache::VECTOR_KEYS,
            ]
            .map(|it| model.join(it)),
        );
    }
    doomed.extend(conversions(root, &top.join(user_cache::CONVERSIONS))?);
    doomed.iter().try_for_each(|path| {
        remove(path).with_context(|| format!("cannot clear {}", path.display()))
    })
}

fn conversions(root: &Root, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut all = entries(folder)?;
    let records = if all.is_empty() {
        Vec::new()
    } else {
        records_on_disk(root)
    };
    let current = records.iter().filter(|it| it.resource.is_some());
    let (needed, own) = (
        FxHashSet::from_iter(current.flat_map(|it| it.hashes())),
        convert::project_key(root),
    );
    all.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split_once('-')
            .is_none_or(|(project, hash)| project == own && !needed.contains(hash))
    });
    Ok(all)
}

/// What we have put into a folder, which the user may share with other programs: all that is named by a hash, and what
/// a writer that was killed has left.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.bytes().take_while(u8::is_ascii_hexdigit).count() >= HASH_DIGITS
            || (name.starts_with(".tmp") && path.is_file())
    };
    Ok(listing(folder)?.into_iter().filter(is_ours).collect())
}

fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
        listing => listing
            .and_then(|all| all.map(|it| Ok(it?.path())).collect())
            .with_context(|| format!("cannot clear {}", folder.display())),
    }
}

fn remove(path: &Path) -> std::io::Result<()> {
    match if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    } {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(()),
        removed => removed,
    }
}
