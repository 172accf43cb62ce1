//! The files of code that some operands name or hold, and the repository around them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use okf_bundle::walk::{Ignores, Walk};
use okf_outline::{foreign, kinds};
use okf_stream::trouble;
use okf_text::paths;

const IGNORE_FILES: &[&str] = &[".gitignore", ".okfignore"];

pub struct Found {
    /// The work tree; failing that the current folder, or the folder that was named if that lies elsewhere.
    pub top: PathBuf,
    /// The files to read, as paths from the top, in order.
    pub code: Vec<String>,
    /// Those, and all others that an import may mean.
    pub all: Vec<String>,
    /// The folders of someone else's code that were passed over.
    pub vendored: BTreeSet<String>,
}

pub fn find(current: &Path, operands: &[PathBuf]) -> Found {
    let absolute: Vec<PathBuf> = operands
        .iter()
        .map(|it| paths::normalise(&current.join(it)))
        .collect();
    let first = absolute.first().map_or(current, |it| {
        if it.is_dir() {
            it
        } else {
            it.parent().unwrap_or(it)
        }
    });
    let work_tree = first.ancestors().find(|it| it.join(".git").exists());
    let top = work_tree
        .unwrap_or(if first.starts_with(current) {
            current
        } else {
            first
        })
        .to_owned();
    let below = |folder: &Path| {
        let from_top = paths::between(&top, folder);
        let whole = |file: &str| paths::join("", &format!("{from_top}/{file}"));
        let (mut own, mut vendored) = (Vec::new(), BTreeSet::new());
        for file in Walk::plain(folder, &Ignores::above(&top, folder, IGNORE_FILES)) {
            match foreign::folder_of(folder, &file) {
                Some(other) => vendored.extend(kinds::is_code(&file).then(|| whole(other))),
                None => own.extend((!foreign::is_built(&file)).then(|| whole(&file))),
            }
        }
        (own.into_iter(), vendored)
    };
    let (mut code, mut vendored) = (Vec::new(), BTreeSet::new());
    for (operand, path) in operands.iter().zip(&absolute) {
        match path
            .metadata()
            .with_context(|| operand.display().to_string())
        {
            Ok(found) if found.is_dir() => {
                let (own, others) = below(path);
                code.extend(own.filter(|it| kinds::is_code(it) && !top.join(it).is_symlink()));
                vendored.extend(others);
            }
            Ok(_) => code.push(paths::between(&top, path)),
            Err(error) => trouble(error),
        }
    }
    code.sort_unstable();
    code.dedup();
    let mut all = code.clone();
    // Outside a work tree the current folder may be a whole home.
    let around = if work_tree.is_some() {
        vec![top.as_path()]
    } else {
        absolute
            .iter()
            .filter_map(|it| {
                if it.is_dir() {
                    Some(it.as_path())
                } else {
                    it.parent()
                }
            })
            .collect()
    };
    for folder in around.iter().collect::<BTreeSet<_>>() {
        all.extend(below(folder).0);
    }
    all.extend(
        ["go.mod", "Cargo.toml", "package.json"]
            .map(String::from)
            .into_iter()
            .filter(|it| top.join(it).is_file()),
    );
    all.sort_unstable();
    all.dedup();
    Found {
        top,
        code,
        all,
        vendored,
    }
}

/// Whether a file says at its top that a program wrote it, or has been minified.
pub fn is_generated(source: &str) -> bool {
    let says_so = |line: &str| {
        let lower = line.trim_start().to_lowercase();
        let is_comment = ["//", "/*", "*", "#", "--"]
            .iter()
            .any(|mark| lower.starts_with(mark));
        is_comment
            && (lower.contains("@generated")
                || (lower.contains("generated") && lower.contains("do not edit")))
    };
    source.lines().take(30).any(says_so)
        || (source.len() > 5000 && source.len() / source.lines().count() > 1000)
}
