//! Where a write may land.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use okf_bundle::{Root, STATE_FOLDER};
use okf_text::paths;

/// Fails unless links can name a new page or folder at this path.
pub fn ensure_linkable(file: &str) -> Result<()> {
    let is_odd =
        |part: &str| part.contains(char::is_control) || paths::id(part).trim() != paths::id(part);
    ensure!(
        !file.split('/').any(is_odd),
        "{file:?}: refused, no link could name it; leave out control characters and outer spaces"
    );
    Ok(())
}

/// The folder for raw sources, as a bundle path. The LM Studio plugin keeps it inside its root.
pub fn sources_folder(root: &Root) -> String {
    let top = if root.path("WIKI.md").is_file() {
        &root.dir
    } else {
        &root.project
    };
    paths::between(&root.dir, &top.join("sources"))
}

/// The absolute path of `file`, if it lies within the root, outside `.git` and the journal, and behind no link.
/// A raw source may lie in the folder of sources instead.
pub fn writable(root: &Root, file: &str, may_be_source: bool) -> Result<PathBuf> {
    let sources = may_be_source.then(|| sources_folder(root));
    let (mut path, inner) = match sources
        .as_deref()
        .filter(|sources| paths::is_within(file, sources))
    {
        Some(sources) => (
            root.path(paths::folder(sources)),
            &file[sources.len() - "sources".len()..],
        ),
        None => (root.dir.clone(), file),
    };
    outside_git(root)?;
    for segment in inner.split('/') {
        ensure!(
            !matches!(segment, "" | "." | "..") && !segment.contains('\0'),
            "{file}: refused, not a plain path within {}",
            root.shown
        );
        let is_reserved = [".git", STATE_FOLDER]
            .iter()
            .any(|name| segment.eq_ignore_ascii_case(name));
        ensure!(!is_reserved, "{file}: refused, it lies in {segment}");
        path.push(segment);
        ensure!(
            !path.is_symlink(),
            "{}: refused, it is a symbolic link",
            root.show_path(&path)
        );
    }
    Ok(path)
}

/// Fails if the root itself lies in `.git`.
pub fn outside_git(root: &Root) -> Result<()> {
    ensure!(
        !root
            .dir
            .iter()
            .any(|part| part.eq_ignore_ascii_case(".git")),
        "{}: refused, it lies in .git",
        root.shown
    );
    Ok(())
}
