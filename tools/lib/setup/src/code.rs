//! Finding the code of a project, which is then what its wiki is about.

use std::collections::BTreeMap;
use std::path::Path;

use okf_bundle::walk::{Ignores, Walk};
use okf_outline::kinds;

/// The folders and files at the top of a project that are code. None if the project is not mostly that.
pub fn places(dir: &Path, wiki: &str) -> Vec<String> {
    let mut by_top = BTreeMap::<String, Vec<String>>::new();
    for file in Walk::plain(
        dir,
        &Ignores::above(dir, dir, &[".gitignore", ".okfignore"]),
    ) {
        let top = file.split('/').next().unwrap_or_default();
        let is_apart = top.starts_with('.')
            || [
                wiki,
                "sources",
                "doc",
                "docs",
                "Makefile",
                "Dockerfile",
                "okf.mk",
            ]
            .contains(&top);
        // As `eslint.config.mjs` does, a file at the top may only set up a tool.
        let is_setting = top == file
            && (file.contains(".config.")
                || ["setup.py", "noxfile.py", "conftest.py"].contains(&top));
        if !is_apart && !is_setting && !kinds::is_foreign(&file) {
            by_top.entry(top.to_owned()).or_default().push(file);
        }
    }
    by_top.retain(|_, files| kinds::is_mostly_code(files.iter().map(String::as_str)));
    by_top.into_keys().collect()
}

/// The lines of `okf.yaml` that list them.
pub fn setting(places: &[String]) -> String {
    let items: String = places
        .iter()
        .map(|it| format!("  - {}\n", serde_json::Value::from(it.as_str())))
        .collect();
    format!(
        "\n# What the wiki is about, from the project's top: its code, and any documents.\nsources:\n{items}  - \"sources\"\n"
    )
}
