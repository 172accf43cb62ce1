//! What an import names, and which file of the repository that is.

use std::path::Path;

use okf_bundle::files;
use okf_text::{limits, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::language::Language;

/// One thing that is imported, as the file spells it.
#[derive(Serialize, Deserialize)]
pub struct Written {
    pub line: usize,
    pub name: String,
    /// A path in an expression, which leads to a file as an import does.
    pub is_implied: bool,
}

/// `a::{b, c::{d}}` as `a::b` and `a::c::d`.
fn flattened(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let word = piece
            .trim_end_matches(['{', '}', ','])
            .lines()
            .rfind(|it| !it.trim().is_empty())
            .unwrap_or_default();
        let word = word.split_whitespace().next().unwrap_or_default();
        let whole = prefixes.last().cloned().unwrap_or_default() + word;
        if piece.ends_with('{') {
            prefixes.push(whole);
        } else if !word.is_empty() {
            paths.push(
                whole
                    .trim_end_matches("::self")
                    .trim_end_matches("::*")
                    .to_owned(),
            );
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

pub fn written(language: Language, text: &str, line: usize, is_implied: bool) -> Vec<Written> {
    let last_word = || {
        text.trim_end_matches([';', ' '])
            .rsplit(' ')
            .next()
            .unwrap_or_default()
    };
    let names = match language {
        Language::Rust if text.ends_with(';') => vec![format!("self::{}", last_word())],
        Language::Rust => flattened(text),
        Language::Java => vec![last_word().to_owned()],
        Language::Python => {
            let plain: String = text
                .lines()
                .map(|it| {
                    it.split('#')
                        .next()
                        .unwrap_or_default()
                        .replace(['(', ')', '\\'], " ")
                        + " "
                })
                .collect();
            let (module, names) = plain
                .strip_prefix("from")
                .and_then(|it| it.split_once(" import "))
                .unwrap_or(("", plain.trim_start_matches("import")));
            let (module, names) = (
                module.trim(),
                names
                    .split(',')
                    .filter_map(|it| it.split_whitespace().next()),
            );
            let dot = if module.is_empty() || module.ends_with('.') {
                ""
            } else {
                "."
            };
            names
                .map(|name| {
                    if name == "*" {
                        module.to_owned()
                    } else {
                        format!("{module}{dot}{name}")
                    }
                })
                .collect()
        }
        _ => vec![text.trim_matches(['"', '\'', '`', '<', '>']).to_owned()],
    };
    names
        .into_iter()
        .map(|name| Written {
            line,
            name,
            is_implied,
        })
        .collect()
}

/// The files of a repository, arranged for finding what an import means.
pub struct Resolver<'a> {
    files: FxHashSet<&'a str>,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    by_folder: FxHashMap<&'a str, Vec<&'a str>>,
    /// The folder of each Rust crate, Go module and npm package, by its name.
    packages: Vec<(String, &'a str, &'a str)>,
    /// The folders that hold a top-level package of Python.
    python_roots: Vec<&'a str>,
}

fn package_name(manifest: &str, text: &str) -> Option<String> {
    let value = |key: &str| {
        text.lines()
            .find_map(|line| line.strip_prefix(key))
            .map(|it| it.trim_matches([' ', '\t', '=', '"']))
    };
    match manifest {
        "go.mod" => value("module").map(str::to_owned),
        "Cargo.toml" => value("name").map(|it| it.replace('-', "_")),
        _ => serde_json::from_str::<okf_stream::Record>(text)
            .ok()?
            .text("name"),
    }
}

impl<'a> Resolver<'a> {
    pub fn new(top: &Path, all: &'a [String]) -> Resolver<'a> {
        let files = all.iter().map(String::as_str).collect();
        let (by_name, by_folder, packages, python_roots) = Default::default();
        let mut resolver = Resolver {
            files,
            by_name,
            by_folder,
            packages,
            python_roots,
        };
        for file in all {
            let (name, folder) = (paths::name(file), paths::folder(file));
            resolver.by_name.entry(name).or_default().push(file);
            resolver.by_folder.entry(folder).or_default().push(file);
            if matches!(name, "go.mod" | "Cargo.toml" | "package.json") {
                let text =
                    files::read_text(&top.join(file), limits::FRONTMATTER).unwrap_or_default();
                resolver
                    .packages
                    .extend(package_name(name, &text).map(|it| (it, name, folder)));
            }
            if name == "__init__.py"
                && !resolver.is_package(paths::folder(folder))
                && !okf_outline::kinds::is_test(file)
            {
                resolver.python_roots.push(paths::folder(folder));
            }
        }
        resolver.python_roots.push("src");
        resolver.python_roots.dedup();
        resolver
            .packages
            .sort_by_key(|(name, ..)| std::cmp::Reverse(name.len()));
        resolver
    }

    fn is_package(&self, folder: &str) -> bool {
        self.files
            .contains(paths::join(folder, "__init__.py").as_str())
    }

    /// The first file that is `stem` with one of these endings.
    fn with_ending(&self, stem: &str, endings: &[&str]) -> Option<&'a str> {
        endings.iter().find_map(|ending| {
            self.files
                .get(format!("{stem}{ending}").trim_start_matches('/'))
                .copied()
        })
    }

    /// The file whose path ends so. Of several, the one that shares most of its path with `from`.
    fn ending_in(&self, from: &str, ending: &str) -> Option<&'a str> {
        let fits = |it: &&str| {
            it.strip_suffix(ending)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let shared = |it: &&str| {
            it.split('/')
                .zip(from.split('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        self.by_name
            .get(paths::name(ending))?
            .iter()
            .copied()
            .filter(fits)
            .rev()
            .max_by_key(shared)
    }

    /// The folder of the package that a name starts with, and the rest of the name.
    fn in_package<'n>(&self, manifest: &str, name: &'n str) -> Option<(&'a str, &'n str)> {
        let packages = self.packages.iter().filter(|(_, own, _)| *own == manifest);
        packages
            .into_iter()
            .find(|(package, ..)| paths::is_within(name, package))
            .map(|(package, _, folder)| (*folder, &name[package.len()..]))
    }

    /// The files of a folder that are in one language.
    pub fn beside(&self, folder: &str, language: Language) -> Vec<&'a str> {
        self.by_folder
            .get(folder)
            .into_iter()
            .flatten()
            .copied()
            .filter(|it| Language::of(it) == Some(language))
            .collect()
    }

    /// The files that an import means: one, or all those of a package.
    pub fn resolve(&self, language: Language, from: &str, name: &str) -> Vec<&'a str> {
        let folder = paths::folder(from);
        Vec::from_iter(match language {
            Language::Rust => self.rust(from, name),
            Language::Python => self.python(folder, name),
            Language::C | Language::Cpp => self
                .with_ending(&paths::join(folder, name), &[""])
                .or_else(|| self.ending_in(from, name)),
            Language::Go => {
                let package = self
                    .in_package("go.mod", name)
                    .map(|(top, rest)| self.beside(&paths::join(top, rest), language));
                return package
                    .into_iter()
                    .flatten()
                    .filter(|it| !it.ends_with("_test.go"))
                    .collect();
            }
            Language::Java => {
                let path = name.replace('.', "/");
                let outwards = std::iter::successors(Some(path.as_str()), |it| {
                    Some(paths::folder(it)).filter(|it| it.contains('/'))
                });
                let class = outwards
                    .into_iter()
                    .find_map(|it| self.ending_in(from, &format!("{it}.java")));
                if let (None, Some(package)) = (class, path.strip_suffix("/*")) {
                    let folders = self
                        .by_folder
                        .keys()
                        .filter(|it| **it == package || it.ends_with(&format!("/{package}")));
                    return folders
                        .min()
                        .map_or(Vec::new(), |it| self.beside(it, language));
                }
                class
            }
            _ => self.script(from, name),
        })
    }

    fn script(&self, from: &str, name: &str) -> Option<&'a str> {
        const ENDINGS: [&str; 13] = [
            "",
            ".ts",
            ".tsx",
            ".js",
            ".jsx",
            ".mjs",
            ".cjs",
            ".mts",
            ".d.ts",
            "/index.ts",
            "/index.tsx",
            "/index.js",
            "/index.jsx",
        ];
        // TypeScript names a file by what it is compiled to.
        let at = |stem: String| {
            let bare = [".js", ".mjs", ".jsx"]
                .iter()
                .find_map(|it| stem.strip_suffix(it));
            self.with_ending(&stem, &ENDINGS)
                .or_else(|| self.with_ending(bare?, &ENDINGS))
        };
        let in_sources = |top: &str, rest: &str| {
            at(paths::join(&paths::join(top, "src"), rest)).or_else(|| at(paths::join(top, rest)))
        };
        if name.starts_with('.') {
            at(paths::join(paths::folder(from), name))
        } else if let Some(rest) = name.strip_prefix("@/").or(name.strip_prefix("~/")) {
            paths::folders_above(from).find_map(|top| in_sources(top, rest))
        } else {
            self.in_package("package.json", name)
                .and_then(|(top, rest)| in_sources(top, rest))
        }
    }

    fn python(&self, folder: &str, name: &str) -> Option<&'a str> {
        let rest = name.trim_start_matches('.');
        let (dots, path) = (name.len() - rest.len(), rest.replace('.', "/"));
        let module = |top: &str, path: &str| {
            self.with_ending(&paths::join(top, path), &[".py", "/__init__.py", ".pyi"])
        };
        // The last name may be a module, or something in one.
        let within = |top: &str| {
            module(top, &path).or_else(|| {
                (dots > 0 || path.contains('/')).then(|| module(top, paths::folder(&path)))?
            })
        };
        if dots > 0 {
            return within(&paths::join(folder, &"../".repeat(dots - 1)));
        }
        let above = [folder]
            .into_iter()
            .chain(paths::folders_above(folder))
            .filter(|it| !self.is_package(it));
        above
            .chain(self.python_roots.iter().copied())
            .find_map(within)
    }

    fn rust(&self, from: &str, name: &str) -> Option<&'a str> {
        const FILES: [&str; 4] = [".rs", "/mod.rs", "/lib.rs", "/main.rs"];
        let is_top = matches!(paths::name(from), "mod.rs" | "lib.rs" | "main.rs");
        let mut module = if is_top {
            paths::folder(from)
        } else {
            from.trim_end_matches(".rs")
        }
        .to_owned();
        let mut found = None;
        for (at, segment) in name.split("::").enumerate() {
            let inner = match segment {
                "self" => continue,
                "crate" => paths::folders_above(from)
                    .find(|it| self.with_ending(it, &FILES[2..]).is_some())?
                    .to_owned(),
                "super" => paths::folder(&module).to_owned(),
                _ if at == 0
                    && let Some((top, _)) = self.in_package("Cargo.toml", segment) =>
                {
                    paths::join(top, "src")
                }
                _ => paths::join(&module, segment),
            };
            let Some(file) = self.with_ending(&inner, &FILES) else {
                break;
            };
            (module, found) = (inner, Some(file));
        }
        found
    }
}
