//! Replacing many files so that a crash leaves all of them old or all of them new.
//!
//! 1. In `pending/`, each new file is written out and each old one is hard-linked. Then the manifest appears.
//! 2. The new files are renamed into place, so that none is ever seen half written. An editor takes no lock, so each
//!    old file is checked just before it is replaced, and once more after all have been.
//! 3. `pending/` is renamed into `runs/`. This is the commit. A withdrawal removes its manifest instead, and then the rest.
//!
//! Each step is synced before the next. Whoever next finds a manifest in `pending/` renames the old files back,
//! which takes no space and so works on a full disk.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use okf_bundle::{Root, STATE_FOLDER, files};
use okf_stream::{Refusal, note, parallel};
use okf_text::hash::sha256;
use okf_text::{limits, paths};

use crate::guard;
use crate::journal::{self, MANIFEST, Manifest, Replaced};

/// Empty folders that serve as marks: one in the state folder, and one in a `pending/` that is an undo.
const INTERRUPTED: &str = "interrupted";
const UNDOING: &str = "undoing";

/// Most files are smaller than this, and so are read in one call.
const USUAL_FILE: usize = 16 << 10;

/// The new content of a file.
pub struct Content {
    pub bytes: Vec<u8>,
    pub mode: Option<Permissions>,
}

/// The hash of a file; none if it is not there.
pub fn hash_on_disk(path: &Path) -> Result<Option<String>> {
    Ok(bytes_on_disk(path)?.map(sha256))
}

pub fn bytes_on_disk(path: &Path) -> Result<Option<Vec<u8>>> {
    match files::read(path, limits::LINE) {
        Err(error) if files::is_absent(&error) => Ok(None),
        result => result.map(Some).with_context(|| path.display().to_string()),
    }
}

fn pending(root: &Root) -> PathBuf {
    root.path(STATE_FOLDER).join("pending")
}

/// A killed run that has been rolled back is still the last run to whoever asks for an undo, until another lands.
/// This says whether there is such a run, and forgets it.
pub fn take_interrupted(root: &Root) -> io::Result<bool> {
    match fs::remove_dir(root.path(STATE_FOLDER).join(INTERRUPTED)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}

/// Carries out a manifest, given the content of each of its files. On failure nothing has changed.
pub fn commit(root: &Root, mut manifest: Manifest, contents: &[Option<Content>]) -> Result<()> {
    let folders = folders_above(manifest.files.iter());
    let touched: Vec<PathBuf> = folders.iter().map(|folder| root.path(folder)).collect();
    let missing = folders.into_iter().filter(|it| !root.path(it).exists());
    manifest.made_folders = missing.map(str::to_owned).collect();
    let attempt = || -> Result<Vec<journal::Run>> {
        if manifest.withdraws() {
            journal::erase(root)?;
        }
        let kept_bytes = stage(root, &manifest, contents)?;
        swap(root, &manifest)?;
        sync_those_left(root, touched)?;
        take_interrupted(root)?;
        if manifest.withdraws() {
            fs::remove_file(pending(root).join(MANIFEST))?;
            return Ok(Vec::new());
        }
        Ok(journal::add_run(root, &pending(root), kept_bytes)?)
    };
    let runs = attempt().or_else(|error| {
        abandon(root).with_context(|| format!("{error:#}; and the rollback failed too"))?;
        Err(error.context(format!("nothing was written to {}", root.shown)))
    })?;
    let state = root.path(STATE_FOLDER);
    sync(&root.dir, vec![state.clone(), state.join("runs")])?;
    if manifest.withdraws() {
        return journal::erase(root)
            .with_context(|| format!("cannot empty {STATE_FOLDER}; run this again"));
    }
    journal::prune(runs)
        .unwrap_or_else(|error| note(format!("cannot prune {STATE_FOLDER}: {error}")));
    Ok(())
}

fn folders_above<'a>(files: impl Iterator<Item = &'a Replaced>) -> BTreeSet<&'a str> {
    files
        .flat_map(|it| paths::folders_above(&it.file))
        .collect()
}

/// Step 1. Gives the room that the old files and the manifest take.
fn stage(root: &Root, manifest: &Manifest, contents: &[Option<Content>]) -> Result<u64> {
    let pending = pending(root);
    if manifest.undoes.is_some() {
        fs::create_dir_all(pending.join(UNDOING))?;
    }
    fs::create_dir_all(pending.join("old"))?;
    fs::create_dir_all(pending.join("new"))?;
    let stage_one = |index: usize| -> io::Result<(u64, Vec<PathBuf>)> {
        let replaced = &manifest.files[index];
        let (mut kept, mut written) = (0, Vec::new());
        if replaced.old.is_some() {
            let path = root.path(&replaced.file);
            let old = journal::kept_file(&pending, index);
            kept = journal::room_for(fs::metadata(&path)?.len());
            if fs::hard_link(&path, &old).is_err() {
                fs::copy(&path, &old)?;
                written.push(old);
            }
        }
        if let Some(content) = &contents[index] {
            let new = pending.join(format!("new/{index}"));
            fs::write(&new, &content.bytes)?;
            if let Some(mode) = &content.mode {
                fs::set_permissions(&new, mode.clone())?;
            }
            written.push(new);
        }
        Ok((kept, written))
    };
    let (mut kept_bytes, mut unsynced) = (0, Vec::new());
    for staged in parallel::map((0..contents.len()).collect(), stage_one) {
        let (kept, written) = staged?;
        kept_bytes += kept;
        unsynced.extend(written);
    }
    let draft = pending.join("run.part");
    let json = serde_json::to_vec(manifest)?;
    kept_bytes += journal::room_for(json.len() as u64);
    fs::write(&draft, json)?;
    unsynced.extend([pending.join("old"), draft.clone()]);
    sync(&pending, unsynced)?;
    fs::rename(draft, pending.join(MANIFEST))?;
    sync(&pending, vec![pending.clone(), root.path(STATE_FOLDER)])?;
    Ok(kept_bytes)
}

/// Step 2.
fn swap(root: &Root, manifest: &Manifest) -> Result<()> {
    let pending = pending(root);
    let files = &manifest.files;
    for folder in &manifest.made_folders {
        fs::create_dir_all(root.path(folder)).with_context(|| root.show(folder))?;
    }
    let for_each = |step: &(dyn Fn((usize, &Replaced)) -> Result<()> + Sync)| {
        let done = parallel::map(files.iter().enumerate().collect(), step);
        done.into_iter().collect::<Result<()>>()
    };
    for_each(&|(index, replaced)| {
        let path = root.path(&replaced.file);
        let held = hold(&path);
        ensure_unedited(root, replaced, &path, held.as_ref())?;
        let done = match replaced.new {
            Some(_) => fs::rename(pending.join(format!("new/{index}")), path),
            None => fs::remove_file(path),
        };
        done.with_context(|| root.show(&replaced.file))
    })?;
    // The kept file is the old one itself, so it shows what an editor that had it open has written since.
    for_each(&|(index, replaced)| match replaced.old {
        Some(_) => ensure_unedited(root, replaced, &journal::kept_file(&pending, index), None),
        None => Ok(()),
    })?;
    let is_deleted = |it: &&Replaced| it.new.is_none() && !paths::leaves(&it.file);
    remove_if_empty(root, folders_above(files.iter().filter(is_deleted)));
    Ok(())
}

/// A file that is `held` is read through that handle, for as long as it is still the one at `path`.
fn ensure_unedited(
    root: &Root,
    replaced: &Replaced,
    path: &Path,
    held: Option<&File>,
) -> Result<()> {
    let is_unedited = match held {
        Some(file) => {
            let mut bytes = Vec::with_capacity(USUAL_FILE);
            file.take(limits::LINE.bytes as u64)
                .read_to_end(&mut bytes)?;
            Some(sha256(bytes)) == replaced.old && is_at(file, path)
        }
        None => hash_on_disk(path)? == replaced.old,
    };
    if !is_unedited {
        let shown = root.show(&replaced.file);
        bail!(Refusal(format!(
            "conflict: {shown} was edited during this run"
        )));
    }
    Ok(())
}

fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    matches!((file.metadata(), path.metadata()), (Ok(own), Ok(there)) if own.ino() == there.ino())
}

/// Locks one file while it is checked and replaced. In a folder that is not marked as a wiki, two writers may take
/// different folders for the root, and so hold different locks. Another program's lock is waited for only briefly.
fn hold(path: &Path) -> Option<File> {
    for _ in 0..1000 {
        let file = File::open(path).ok()?;
        match file.try_lock() {
            Ok(()) if is_at(&file, path) => return Some(file),
            Err(fs::TryLockError::Error(_)) => return None,
            _ => std::thread::sleep(std::time::Duration::from_millis(2)),
        }
    }
    None
}

fn remove_if_empty(root: &Root, folders: BTreeSet<&str>) {
    // In reverse a folder comes before its parent. Removing one that has files fails, as it should.
    for folder in folders.iter().rev().filter(|folder| !folder.is_empty()) {
        _ = fs::remove_dir(root.path(folder));
    }
}

/// Syncs those of some folders that have not been removed.
fn sync_those_left(root: &Root, folders: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
    let left = folders.into_iter().filter(|folder| folder.exists());
    sync(&root.dir, left.collect())
}

/// Makes files and folders durable. Past a few, one flush of the whole file system is far cheaper than one for each.
fn sync(within: &Path, paths: Vec<PathBuf>) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if paths.len() > 64 {
        return Ok(rustix::fs::syncfs(File::open(within)?)?);
    }
    let _ = within;
    paths
        .iter()
        .try_for_each(|path| File::open(path)?.sync_all())
}

/// Rolls back the run of a writer that was killed. Says whether there was one that had begun to replace files.
pub fn recover(root: &Root) -> Result<bool> {
    if !pending(root).exists() {
        return Ok(false);
    }
    if !pending(root).join(UNDOING).exists() {
        fs::create_dir_all(root.path(STATE_FOLDER).join(INTERRUPTED))?;
    }
    abandon(root)
}

fn abandon(root: &Root) -> Result<bool> {
    let pending = pending(root);
    let had_begun = pending.join(MANIFEST).exists();
    if had_begun {
        roll_back(root, &journal::manifest(&pending)?)?;
        fs::remove_file(pending.join(MANIFEST))?;
    }
    if pending.exists() {
        fs::remove_dir_all(pending)?;
    }
    Ok(had_begun)
}

fn roll_back(root: &Root, manifest: &Manifest) -> Result<()> {
    let mut restored = BTreeSet::new();
    for (index, replaced) in manifest.files.iter().enumerate() {
        // The journal may have come with a stranger's bundle, so its paths are checked as a change's are.
        let path = guard::writable(root, &replaced.file, true)?;
        let now = hash_on_disk(&path)?;
        let old = journal::kept_file(&pending(root), index);
        let folder = root.path(paths::folder(&replaced.file));
        if now == replaced.old {
            continue;
        } else if now != replaced.new {
            let shown = root.show(&replaced.file);
            note(format!(
                "{shown}: edited by someone else, and left as it is"
            ));
        } else if replaced.old.is_none() {
            fs::remove_file(&path)?;
        } else if old.symlink_metadata().is_ok_and(|it| it.is_file()) {
            fs::create_dir_all(&folder)?;
            fs::rename(old, &path)?;
        }
        restored.insert(folder);
    }
    let made = manifest.made_folders.iter().map(String::as_str);
    let made = made.filter(|folder| guard::writable(root, folder, true).is_ok());
    remove_if_empty(root, made.collect());
    Ok(sync_those_left(root, restored)?)
}
