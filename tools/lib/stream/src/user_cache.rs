//! The user's cache folder. Each file in it appears whole or not at all, and any of them may be deleted.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::note;

/// `OKF_CACHE_DIR`, or else `okf-tools` under `XDG_CACHE_HOME` or `~/.cache`.
pub fn folder() -> Option<PathBuf> {
    let named = |variable| {
        std::env::var_os(variable)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let usual = || named("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    named("OKF_CACHE_DIR").or_else(|| Some(usual()?.join("okf-tools")))
}

/// Whether `OKF_NO_INDEX` asks for all that is known of files to be worked out again. What a model or a user's converter
/// made is kept all the same, since it may not come out the same twice.
pub fn is_turned_off() -> bool {
    std::env::var_os("OKF_NO_INDEX").is_some_and(|it| !it.is_empty() && it != "0")
}

/// Stores a file. A failure costs only time, and is said once.
pub fn keep(path: &Path, bytes: &[u8]) {
    static TOLD: std::sync::Once = std::sync::Once::new();
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        Ok(file.persist(path).map(drop)?)
    };
    if let Err(error) = write() {
        TOLD.call_once(|| {
            note(format!(
                "answers are not being cached: {}: {error}",
                path.display()
            ))
        });
    }
}
