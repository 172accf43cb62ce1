//! The user's cache folder. Each file in it appears whole or not at all, and any of them may be deleted.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::note;

// Each of these has words of sources, so a withdrawal must know them all.
/// The folder for what our readers made of documents.
pub const READINGS: &str = "read";
/// The folder for what the user's converters made of them.
pub const CONVERSIONS: &str = "converted";
/// The folder for what was worked out from pages and sources.
pub const FACTS: &str = "index";
/// Within the folder of a model: its answers, its vectors, and the lists of those.
pub const ANSWERS: &str = "answers";
pub const VECTORS: &str = "vectors";
pub const VECTOR_KEYS: &str = "vector-keys";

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
