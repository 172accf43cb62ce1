//! Finding the code of a project, which is then what its wiki is about.

use std::collections::BTreeMap;
use std::path::Path;

use okf_bundle::walk::{Ignores, Walk};
use okf_outline::{foreign, kinds};
use okf_text::paths;

/// The folders at the top of a project that hold documents.
const DOCUMENTS: [&str; 3] = ["sources", "doc", "docs"];
/// The files there that only say how it is built.
const RECIPES: [&str; 3] = ["Makefile", "Dockerfile", "okf.mk"];
/// Those that only set up a tool, and do not say so in their names.
const SETTINGS: [&str; 3] = ["setup.py", "noxfile.py", "conftest.py"];

/// The folders and files of a project that are code. None if the project is not mostly that.
pub fn places(dir: &Path, wiki: &str) -> Vec<String> {
    let mut by_top = BTreeMap::<String, Vec<String>>::new();
    let ignores = Ignores::above(dir, dir, &[".gitignore", ".okfignore"]);
    for file in Walk::plain(dir, &ignores) {
        let top = file.split('/').next().unwrap_or_default();
        let is_apart = top.starts_with('.')
            || top == wiki
            || DOCUMENTS.contains(&top)
            || RECIPES.contains(&top);
        // As `eslint.config.mjs` does, a file at the top may only set up a tool.
        let is_setting = top == file && (file.contains(".config.") || SETTINGS.contains(&top));
        if !is_apart && !is_setting && !foreign::is_foreign(dir, &file) {
            by_top.entry(top.to_owned()).or_default().push(file);
        }
    }
    let (code, others): (Vec<_>, Vec<_>) =
        by_top.into_iter().partition(|(_, files)| is_code(files));
    let has_folder = code.iter().any(|(top, files)| files[0] != *top);
    let within = others
        .iter()
        .filter(|_| has_folder)
        .flat_map(|(top, files)| places_in(top, files));
    let mut places = Vec::from_iter(code.iter().map(|(top, _)| top.clone()).chain(within));
    places.sort_unstable();
    places
}

fn is_code(files: &[String]) -> bool {
    kinds::is_mostly_code(files.iter().map(String::as_str))
}

/// The code in a folder that mostly holds other things, such as settings.
fn places_in(folder: &str, files: &[String]) -> Vec<String> {
    let mut by_place = BTreeMap::<&str, Vec<String>>::new();
    for file in files.iter().filter(|it| it.len() > folder.len()) {
        let start = folder.len() + 1;
        let end = file[start..].find('/').map_or(file.len(), |at| start + at);
        by_place.entry(&file[..end]).or_default().push(file.clone());
    }
    let of_place = |(place, files): (&str, Vec<String>)| match is_code(&files) {
        _ if DOCUMENTS.contains(&paths::name(place)) || RECIPES.contains(&paths::name(place)) => {
            Vec::new()
        }
        true => vec![place.to_owned()],
        false => places_in(place, &files),
    };
    by_place.into_iter().flat_map(of_place).collect()
}

/// The lines of `okf.yaml` that list them.
pub fn setting(places: &[String]) -> String {
    let item = |place: &String| format!("  - {}\n", serde_json::Value::from(place.as_str()));
    let items: String = places.iter().map(item).collect();
    format!(
        "\n# What the wiki is about, from the project's top: its code, and any documents.\nsources:\n{items}  - \"sources\"\n"
    )
}
