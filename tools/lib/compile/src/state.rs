//! What the loop remembers between its commands. It lies beside the journal, which git does not see.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use okf_bundle::{Root, STATE_FOLDER, files};
use okf_stream::user_cache;
use okf_text::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A brief is answered within this time, or never.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The folder for one kind of file.
pub fn folder(root: &Root, kind: &str) -> PathBuf {
    root.path(STATE_FOLDER).join(kind)
}

/// What a file holds, if it can be read.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&files::read(path, limits::LINE).ok()?).ok()
}

/// Refuses a file of such a folder that would lead out of the wiki, and keeps the folder from git.
pub fn prepare(root: &Root, path: &Path) -> Result<()> {
    let is_link = path.ancestors().take(3).any(|it| it.is_symlink());
    ensure!(
        !is_link,
        "{}: refused, it is a symbolic link",
        root.show_path(path)
    );
    let ignore = root.path(STATE_FOLDER).join(".gitignore");
    if !ignore.exists() {
        user_cache::keep(&ignore, b"*\n");
    }
    Ok(())
}

/// Stores a file whose name is a hash. One in sixteen also clears its folder of what is too old.
pub fn save(root: &Root, path: &Path, value: &impl Serialize) -> Result<()> {
    prepare(root, path)?;
    user_cache::keep(path, &serde_json::to_vec(value)?);
    let folder = path
        .parent()
        .filter(|_| path.to_string_lossy().ends_with('0'));
    for entry in folder
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
    {
        let saved = entry.metadata().and_then(|it| it.modified());
        if saved.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
