//! Where a write may land, and who may make it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use okf_bundle::computation::Sanction;
use okf_bundle::sources::sources_folder;
use okf_bundle::{Page, Root, STATE_FOLDER};
use okf_stream::Refusal;
use okf_text::paths;

use crate::change::{Action, Edit};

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

/// The absolute path of `file`, if it lies within the root, outside `.git` and the journal, and behind no link.
/// A raw source may lie in the folder of sources instead.
pub fn writable(root: &Root, file: &str, may_be_source: bool) -> Result<PathBuf> {
    let sources = may_be_source.then(|| sources_folder(root));
    let (mut path, inner) = match &sources {
        Some(sources) if paths::is_within(file, sources) => {
            let name_start = sources.len() - "sources".len();
            (root.path(paths::folder(sources)), &file[name_start..])
        }
        _ => (root.dir.clone(), file),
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
        ensure_no_link(root, &path)?;
    }
    Ok(path)
}

/// Fails if there is a symbolic link at this path.
pub(crate) fn ensure_no_link(root: &Root, path: &Path) -> Result<()> {
    if path.is_symlink() {
        bail!("{}: refused, it is a symbolic link", root.show_path(path));
    }
    Ok(())
}

/// Fails if the root itself lies in `.git`.
pub fn outside_git(root: &Root) -> Result<()> {
    let is_in_git = root.dir.iter().any(|it| it.eq_ignore_ascii_case(".git"));
    ensure!(!is_in_git, "{}: refused, it lies in .git", root.shown);
    Ok(())
}

/// Whether an actor is a person.
pub(crate) fn is_person(actor: &str) -> bool {
    actor
        .strip_prefix("human:")
        .is_some_and(|name| !name.is_empty())
}

/// Refuses an edit that changes a sanctioned query, for an actor who is no person. `old` is the file until now, and
/// `moved` are the files that the change moves, in order. Anyone may propose a new query, or move one.
pub(crate) fn sanctions(root: &Root, edit: &Edit, old: &[u8], moved: &[String]) -> Result<()> {
    let text = match &edit.action {
        Action::Write { text } => text.as_str(),
        // Or it could be removed, and proposed again with another query.
        Action::Delete if moved.binary_search(&edit.file).is_err() => "",
        _ => return Ok(()),
    };
    let sanction = |text: &str| {
        // This spares nearly every page a parse.
        let may_be_one = text.contains("omputation") || text.contains("OMPUTATION");
        let page = may_be_one.then(|| Page::parse(text.to_owned()))?;
        let mut sanction = Sanction::of(&page.under(root.version()))?;
        // A move respells the path of the query.
        sanction.file.take_if(|_| !moved.is_empty());
        Some(sanction)
    };
    let changes_page =
        || sanction(&String::from_utf8_lossy(old)).is_some_and(|old| Some(old) != sanction(text));
    if edit.file.ends_with(".sql") || (edit.file.ends_with(".md") && changes_page()) {
        bail!(Refusal(format!(
            "{}: only a person changes a sanctioned query, with --by human:NAME",
            root.show(&edit.file)
        )));
    }
    Ok(())
}
