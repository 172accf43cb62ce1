//! `okf-chunk`: finding the sources, and printing the chunks that the wiki does not have yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::walk::{Ignores, Walk};
use okf_bundle::{Root, Roots};
use okf_stream::{Output, input, note, trouble};
use okf_text::paths;

use crate::catalogue::{Catalogue, Reference};
use crate::records::{About, Chunk, Format};
use crate::source::{self, Document, Skipped, cut};

const IGNORE_FILES: &[&str] = &[".gitignore", ".okfignore", ".openwikiignore"];

/// Which sources are cut, and how.
#[derive(Clone, Default)]
pub struct ChunkOptions {
    /// Folders or files; with none, the paths on stdin
    pub sources: Vec<PathBuf>,
    /// The most tokens in a chunk
    pub budget: u32,
    /// Print the chunks that are done too
    pub force: bool,
}

/// Prints the new and changed chunks of the sources, in the order of their paths.
pub fn run(options: &ChunkOptions, roots: &Roots, root: &Arc<Root>, output: &mut Output) -> Result<()> {
    let mut references = Catalogue::references(root);
    let (mut files, mut named) = (BTreeSet::new(), Vec::new());
    for input::Named { path: operand, is_from_stdin, .. } in
        input::paths_or_stdin(&options.sources, "name a folder of sources")?
    {
        let path = roots.absolute(&operand);
        let file = source::file_of(root, &path);
        match path.metadata() {
            Ok(found) if found.is_dir() => files.extend(walk(root, &path)),
            Ok(_) => _ = files.insert(file.clone()),
            Err(_) if references.contains_key(&file) => {}
            Err(_) if is_from_stdin => note(format!("{}: skipped, no such file", operand.display())),
            Err(error) => trouble(format!("{}: {error}", operand.display())),
        }
        // A folder that is not there may be a slip, and must not withdraw all that came from it.
        named.extend((path.exists() || references.contains_key(&file)).then_some(path));
    }
    if files.iter().any(|file| !references.contains_key(file)) {
        // The page of a source may have been moved.
        references = Catalogue::read(root).references;
    }
    let is_gone = |file: &&String| {
        let path = source::path_of(root, file);
        !references[*file].is_gone
            && named.iter().any(|named| path.starts_with(named))
            && path.symlink_metadata().is_err()
    };
    files.extend(references.keys().filter(is_gone).cloned());
    output.each(std::iter::once(Vec::from_iter(files)), |file, records| {
        let shown = root.show_path(&source::path_of(root, &file));
        match chunks_of(options, root, &file, &references).context(shown) {
            Ok(chunks) => chunks.iter().for_each(|chunk| records.push(chunk)),
            Err(error) if error.is::<Skipped>() => note(error),
            Err(error) => trouble(error),
        }
    });
    Ok(())
}

fn walk(root: &Root, folder: &Path) -> Vec<String> {
    let top = root.work_tree.as_ref().filter(|top| folder.starts_with(top)).unwrap_or(&root.project);
    let holds_wiki = root.dir.starts_with(folder);
    let is_wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_ours = (holds_wiki && path.starts_with(&root.dir))
            || name.ends_with(".meta.json")
            || IGNORE_FILES.contains(&&*name);
        let is_generated = [".lock", "-lock.json", "-lock.yaml", ".min.js", ".min.css", "go.sum"]
            .iter()
            .any(|end| name.ends_with(end));
        let is_hidden = name.starts_with('.') && !okf_bundle::files::is_secret(Path::new(&*name));
        if !is_ours && (is_generated || is_hidden) && path.metadata().is_ok_and(|it| it.len() > 0) {
            note(format!(
                "{}: skipped, it is {}",
                root.show_path(path),
                if is_hidden { "hidden" } else { "generated" }
            ));
        }
        !is_ours && !is_generated && !is_hidden
    };
    let found = Walk::plain(folder, &Ignores::above(top, folder, IGNORE_FILES)).map(|file| folder.join(file));
    found.filter(is_wanted).map(|path| source::file_of(root, &path)).collect()
}

fn chunks_of(
    options: &ChunkOptions,
    root: &Root,
    file: &str,
    references: &BTreeMap<String, Reference>,
) -> Result<Vec<Chunk>> {
    let (path, reference, budget) = (source::path_of(root, file), references.get(file), options.budget as usize);
    let notice = |source: About, count| {
        let (hash, lead, text) = Default::default();
        Chunk {
            root: root.shown.clone(),
            path: root.show_path(&path),
            source,
            index: 0,
            count,
            hash,
            heading: None,
            lines: (0, 0),
            lead,
            text,
        }
    };
    if let Some(reference) = reference.filter(|_| path.symlink_metadata().is_err()) {
        return Ok(vec![notice(
            About { file: file.to_owned(), title: reference.title.clone(), hash: None, format: Format::Text, budget },
            0,
        )]);
    }
    let document = Document::open(root, file)?;
    let done = reference.filter(|reference| !options.force && !reference.is_gone);
    if done.is_some_and(|done| done.hash.as_ref() == Some(&document.hash)) {
        return Ok(Vec::new());
    }
    let pieces = cut::cut(&document, budget);
    anyhow::ensure!(!pieces.is_empty() || reference.is_some(), Skipped("it has no text"));
    let about = About {
        file: file.to_owned(),
        title: document.title,
        hash: Some(document.hash),
        format: document.format,
        budget,
    };
    let notice = notice(about, pieces.len());
    let due =
        pieces.into_iter().enumerate().filter(|(_, piece)| done.is_none_or(|done| !done.chunks.contains(&piece.hash)));
    let chunk = |(at, cut::Piece { heading, lines, lead, text, hash })| Chunk {
        index: at + 1,
        hash,
        heading,
        lines,
        lead,
        text,
        ..notice.clone()
    };
    let chunks: Vec<Chunk> = due.map(chunk).collect();
    Ok(if chunks.is_empty() { vec![notice] } else { chunks })
}

/// The language of a file, as a code fence names it.
pub(crate) fn language(file: &str) -> String {
    paths::extension(file).unwrap_or_default().to_lowercase()
}
