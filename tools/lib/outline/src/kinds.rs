//! What the path of a file says of it.

use okf_text::paths;

pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether its name is that of code, in any language.
pub fn is_code(path: &str) -> bool {
    const EXTENSIONS: &str = "rs py pyi js jsx mjs cjs ts tsx mts cts go c h cc cpp cxx hpp hh hxx cs java kt scala swift rb php sh \
                              bash zsh lua pl r sql ex exs erl hs ml zig dart vue svelte tf proto mk";
    is_among(
        EXTENSIONS,
        &paths::extension(path).unwrap_or_default().to_lowercase(),
    ) || is_among("Makefile Dockerfile", paths::name(path))
}

/// Whether some files are a body of code, and not documents with a script among them.
pub fn is_mostly_code<'a>(files: impl Iterator<Item = &'a str>) -> bool {
    let (code, others): (Vec<&str>, Vec<&str>) = files
        .filter(|it| !is_test(it) || is_code(it))
        .partition(|it| is_code(it));
    !code.is_empty() && code.len() * 2 >= others.len()
}

/// Whether it holds tests, or what only they use.
pub fn is_test(path: &str) -> bool {
    let name = paths::name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    paths::folder(path)
        .split('/')
        .any(|it| is_among("test tests __tests__ testdata spec benches fixtures", it))
        || stem.starts_with("test_")
        || is_among("tests conftest", stem)
        || ["_test", "_unittest", ".test", ".spec", "Test", "Tests"]
            .iter()
            .any(|it| stem.ends_with(it))
}

/// The name of a file, up to its first dot.
pub fn stem(path: &str) -> &str {
    paths::name(path).split('.').next().unwrap_or_default()
}

/// What a file of tests is named after: `core` for `test_core.py`.
pub fn tested_name(path: &str) -> &str {
    stem(path)
        .trim_start_matches("test_")
        .trim_end_matches("_test")
        .trim_end_matches("Test")
}
