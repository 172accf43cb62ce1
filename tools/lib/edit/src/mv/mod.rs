//! `okf-mv`: moving, merging and splitting pages, with every link repaired.

mod canvas;
mod follow;
mod merge;
mod relink;
mod split;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use okf_bundle::{Bundle, PageRef, Root, ledger, sidecar};
use okf_text::{paths, text};

use crate::{Change, Plan};
pub use follow::follow;
pub use merge::merge;
use relink::Relinker;
pub(crate) use relink::ensure_unconcerned;
pub use split::split;

/// The file that `to` means for `from`, as `mv` has it: a folder, or a path with a final slash, is moved into.
pub fn destination(from: &PageRef, to: &PageRef, ends_in_slash: bool) -> String {
    if to.root.path(&to.file).is_dir() || (ends_in_slash && !from.root.path(&from.file).is_dir()) {
        paths::join(&to.file, paths::name(&from.file))
    } else if from.file.ends_with(".md") && !to.file.ends_with(".md") {
        format!("{}.md", to.file)
    } else {
        to.file.clone()
    }
}

/// The move of a page into the folder that its record's `group` names, unless it is in a folder of that name already.
pub fn into_group(at: &PageRef) -> Result<(String, String)> {
    let group = at.record.as_ref().and_then(|record| record.text("group"));
    let group = group
        .with_context(|| format!("{}: it has no `group`; pipe in from okf-group", at.path()))?;
    let folder = paths::folder(&at.file);
    let to = if paths::name(folder) == group {
        at.file.clone()
    } else {
        paths::join(folder, &format!("{group}/{}", paths::name(&at.file)))
    };
    Ok((at.file.clone(), to))
}

/// Moves files and folders, each given by its old and its new bundle path.
pub fn rename(root: &Arc<Root>, pairs: &[(String, String)]) -> Result<Option<Change>> {
    let mut moves = BTreeMap::new();
    for (from, to) in pairs.iter().filter(|(from, to)| from != to) {
        ensure_movable(root, from, to)?;
        gather(root, from, to, &mut moves)?;
    }
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    let relinker = Relinker::new(&bundle, moves.clone(), BTreeMap::new());
    relinker.repair_all(&mut plan, &[])?;
    let mut listed = okf_bundle::walk::Listed::default();
    for (from, to) in moves.iter().filter(|(from, _)| !root.path(from).is_dir()) {
        plan.rename(from, to)?;
        if !listed.contains(root, from) && listed.contains(root, to) {
            let shown = root.show(to);
            okf_stream::note(format!(
                "{shown}: was ignored under its old name, and is not any more"
            ));
        }
        for file_of in [sidecar::file_of, ledger::file_of] {
            let stored = from
                .ends_with(".md")
                .then(|| sidecar::stored(root, from, file_of));
            if let Some(stored) = stored.flatten().filter(|it| *it != file_of(to)) {
                plan.rename(&stored, &file_of(to))?;
            }
        }
    }
    Ok(plan.into_change(match pairs {
        [(from, to)] => format!("move {} to {}", paths::id(from), paths::id(to)),
        _ => format!("move {}", text::count(pairs.len(), "page")),
    }))
}

fn ensure_movable(root: &Root, from: &str, to: &str) -> Result<()> {
    if paths::is_within(to, from) {
        bail!("{}: cannot be moved into itself", root.show(from));
    }
    if paths::is_reserved(to) && !paths::is_reserved(from) {
        bail!("{}: the format reserves this name", root.show(to));
    }
    if to.split('/').any(|part| part.starts_with('.')) {
        bail!("{}: a dot-name would hide it from the wiki", root.show(to));
    }
    crate::guard::ensure_linkable(to)
}

/// Lists a file, or a folder and all in it. Ignored files go along too: nothing may be left behind.
fn gather(root: &Root, from: &str, to: &str, moves: &mut BTreeMap<String, String>) -> Result<()> {
    let path = root.path(from);
    let metadata = path.symlink_metadata().with_context(|| root.show(from))?;
    if metadata.is_dir() {
        for entry in std::fs::read_dir(path)? {
            let Ok(name) = entry?.file_name().into_string() else {
                bail!("{}: holds a name that is not UTF-8", root.show(from));
            };
            let (from, to) = (format!("{from}/{name}"), format!("{to}/{name}"));
            gather(root, &from, &to, moves)?;
        }
    }
    moves.insert(from.to_owned(), to.to_owned());
    Ok(())
}
