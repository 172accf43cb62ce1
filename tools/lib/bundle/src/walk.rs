//! Listing files in the order of their paths, less what ignore files and dot-names hide.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use okf_stream::{note, trouble};
use okf_text::paths;
use rustc_hash::FxHashMap;

use crate::Root;

/// The ignore files that hold for the pages of a bundle.
const PAGE_IGNORES: &[&str] = &[".gitignore", ".okfignore"];

/// The ignore rules in force in one folder: its own, then those above it.
#[derive(Clone)]
pub struct Ignores {
    names: &'static [&'static str],
    rules: Vec<Arc<Gitignore>>,
}

impl Ignores {
    /// The rules that files called `names` set from `top` down to the parent of `dir`.
    pub fn above(top: &Path, dir: &Path, names: &'static [&'static str]) -> Ignores {
        let above: Vec<&Path> = dir
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(top))
            .collect();
        above.iter().rev().fold(
            Ignores {
                names,
                rules: Vec::new(),
            },
            |ignores, dir| ignores.enter(dir, |name| dir.join(name).is_file()),
        )
    }

    fn enter(&self, dir: &Path, has: impl Fn(&str) -> bool) -> Ignores {
        let mut inner = self.clone();
        for name in self.names.iter().filter(|name| has(name)) {
            let mut builder = GitignoreBuilder::new(dir);
            match builder.add(dir.join(name)) {
                Some(error) if error.is_io() => trouble(error),
                Some(error) => note(error),
                None => {}
            }
            inner
                .rules
                .extend(builder.build().map(Arc::new).map_err(note));
        }
        inner
    }

    fn hides(&self, dir: &Path, name: &str, is_folder: bool) -> bool {
        if self.rules.is_empty() {
            return false;
        }
        let path = dir.join(name);
        let nearest = self
            .rules
            .iter()
            .rev()
            .map(|rules| rules.matched(&path, is_folder))
            .find(|it| !it.is_none());
        nearest.is_some_and(|rule| rule.is_ignore())
    }
}

/// Whether an ignore file in the project or its work tree hides a file, or a folder above it within the project.
pub fn is_ignored(root: &Root, path: &Path) -> bool {
    let top = root.work_tree.as_ref().unwrap_or(&root.project);
    let mut steps = path
        .ancestors()
        .take_while(|it| it.starts_with(&root.project) && *it != root.project);
    steps.any(|step| {
        let name = step.file_name().unwrap_or_default().to_string_lossy();
        let folder = step.parent().unwrap_or(step);
        Ignores::above(top, step, &[".gitignore"]).hides(folder, &name, step != path)
    })
}

fn page_ignores(root: &Root, folder: &str) -> Ignores {
    Ignores::above(
        root.work_tree.as_ref().unwrap_or(&root.dir),
        &root.path(folder),
        PAGE_IGNORES,
    )
}

/// A depth-first walk that holds one listing for each level, never the whole tree.
pub struct Walk {
    top: std::path::PathBuf,
    /// Set when walking a bundle, where dot-files and raw sources are no pages and links must stay in the project.
    root: Option<Arc<Root>>,
    levels: Vec<(Ignores, std::vec::IntoIter<String>)>,
    /// The folders that could not be listed.
    pub unlisted: Vec<String>,
}

impl Walk {
    /// Every file of a bundle at or below `folder`, as bundle paths.
    pub fn bundle(root: &Arc<Root>, folder: &str) -> Walk {
        let mut walk = Walk {
            top: root.dir.clone(),
            root: Some(root.clone()),
            levels: Vec::new(),
            unlisted: Vec::new(),
        };
        walk.enter(folder, &page_ignores(root, folder));
        walk
    }

    /// Every file below `dir`, dot-files and symbolic links included, as paths from it.
    pub fn plain(dir: &Path, ignores: &Ignores) -> Walk {
        let mut walk = Walk {
            top: dir.to_owned(),
            root: None,
            levels: Vec::new(),
            unlisted: Vec::new(),
        };
        walk.enter("", ignores);
        walk
    }

    /// All that is left to walk, with the folders of the present level listed side by side.
    pub fn all(&mut self) -> Vec<String> {
        const FEWEST_FOLDERS: usize = 16;
        let has_many = |(_, paths): &mut (_, std::vec::IntoIter<String>)| {
            paths
                .as_slice()
                .iter()
                .filter(|it| it.ends_with('/'))
                .count()
                >= FEWEST_FOLDERS
        };
        let mut files = Vec::new();
        if let Some((ignores, paths)) = self.levels.pop_if(has_many) {
            let below = |path: &String| {
                let levels = vec![(ignores.clone(), vec![path.clone()].into_iter())];
                let mut walk = Walk {
                    top: self.top.clone(),
                    root: self.root.clone(),
                    levels,
                    unlisted: Vec::new(),
                };
                (walk.by_ref().collect::<Vec<_>>(), walk.unlisted)
            };
            for (found, unlisted) in okf_stream::parallel::map_apart(paths.as_slice(), below) {
                files.extend(found);
                self.unlisted.extend(unlisted);
            }
        }
        files.extend(self);
        files
    }

    fn enter(&mut self, folder: &str, outer: &Ignores) {
        let dir = self.top.join(folder);
        let mut entries = Vec::new();
        let listed = std::fs::read_dir(&dir).and_then(|mut listing| {
            listing.try_for_each(|entry| {
                let entry = entry?;
                match entry.file_name().into_string() {
                    Ok(name) => entries.push((name, entry.file_type()?)),
                    Err(_) => trouble(format!(
                        "{}: skipped, its name is not UTF-8",
                        entry.path().display()
                    )),
                }
                Ok(())
            })
        });
        if let Err(error) = listed {
            trouble(format!("{}: {error}", dir.display()));
            self.unlisted.push(folder.to_owned());
        }
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let (ignores, has_raw_sources) = (
            outer.enter(&dir, has),
            self.root.is_some() && has("WIKI.md"),
        );
        let mut paths = Vec::with_capacity(entries.len());
        for (name, kind) in entries {
            let hidden = name.starts_with('.')
                && (kind.is_dir()
                    || self.root.is_some() && !name.ends_with(".md")
                    || name.starts_with("._"));
            if hidden
                || (has_raw_sources && name == "sources")
                || ignores.hides(&dir, &name, kind.is_dir())
            {
                continue;
            }
            // With its slash a folder sorts where the paths of its files do.
            let path = [
                folder,
                if folder.is_empty() { "" } else { "/" },
                &name,
                if kind.is_dir() { "/" } else { "" },
            ]
            .concat();
            if !kind.is_symlink() || self.follows(&path) {
                paths.push(path);
            }
        }
        paths.sort_unstable();
        self.levels.push((ignores, paths.into_iter()));
    }

    fn follows(&self, link: &str) -> bool {
        let Some(root) = &self.root else { return true };
        let path = root.path(link);
        let permitted = if path.is_dir() {
            Err(anyhow::anyhow!("it leads to a folder"))
        } else {
            root.permit(&path)
        };
        permitted
            .map_err(|error| {
                note(format!(
                    "{}: symbolic link not followed: {error}",
                    root.show(link)
                ))
            })
            .is_ok()
    }
}

impl Iterator for Walk {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        loop {
            let (ignores, paths) = self.levels.last_mut()?;
            match paths.next() {
                None => _ = self.levels.pop(),
                Some(path) if !path.ends_with('/') => return Some(path),
                Some(path) => {
                    let ignores = ignores.clone();
                    self.enter(path.trim_end_matches('/'), &ignores);
                }
            }
        }
    }
}

/// Says of single files whether a walk of their bundle would list them.
#[derive(Default)]
pub struct Listed {
    /// The rules within each folder seen so far; none for a folder that is itself hidden.
    folders: FxHashMap<std::path::PathBuf, Option<Ignores>>,
}

impl Listed {
    /// Whether `file` is part of its bundle.
    pub fn contains(&mut self, root: &Root, file: &str) -> bool {
        let folder = paths::folder(file);
        self.within(root, folder).is_some_and(|rules| {
            rules.rules.is_empty() || !rules.hides(&root.path(folder), paths::name(file), false)
        })
    }

    fn within(&mut self, root: &Root, folder: &str) -> Option<&Ignores> {
        let dir = root.path(folder);
        if !self.folders.contains_key(&dir) {
            let outer = if folder.is_empty() {
                Some(page_ignores(root, ""))
            } else {
                let (parent, name) = (root.path(paths::folder(folder)), paths::name(folder));
                let hidden = name.starts_with('.')
                    || (name == "sources" && parent.join("WIKI.md").is_file());
                self.within(root, paths::folder(folder))
                    .filter(|it| !hidden && !it.hides(&parent, name, true))
                    .cloned()
            };
            self.folders.insert(
                dir.clone(),
                outer.map(|outer| outer.enter(&dir, |name| dir.join(name).is_file())),
            );
        }
        self.folders.get(&dir)?.as_ref()
    }
}

/// The text files that these operands name or hold, wherever they lie, as paths from a root. None holds secrets.
pub fn text_files(root: &Root, operands: &[std::path::PathBuf]) -> anyhow::Result<Vec<String>> {
    let mut found = Vec::new();
    for operand in operands {
        let path = paths::normalise(&std::path::absolute(operand)?);
        if anyhow::Context::with_context(path.metadata(), || operand.display().to_string())?
            .is_dir()
        {
            let ignores = Ignores::above(
                root.work_tree.as_ref().unwrap_or(&root.project),
                &path,
                PAGE_IGNORES,
            );
            let files = Walk::plain(&path, &ignores).filter(|file| {
                !paths::name(file).starts_with('.') && !file.ends_with(".meta.json")
            });
            found.extend(
                files
                    .map(|file| path.join(file))
                    .filter(|path| !path.is_symlink()),
            );
        } else {
            found.push(path);
        }
    }
    found.retain(|path| match crate::files::reason_to_skip(path) {
        Some(reason) => {
            note(format!("{}: skipped, {reason}", root.show_path(path)));
            false
        }
        None => true,
    });
    Ok(found
        .iter()
        .map(|path| paths::between(&root.dir, path))
        .collect())
}
