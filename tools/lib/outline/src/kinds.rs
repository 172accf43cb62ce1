//! What the path of a file says of it.

use okf_text::paths;

/// Whether a word is one of some that have spaces between them. Unlike in prose, the case counts.
pub fn is_among(list: &str, word: &str) -> bool {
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
    /// What a program carries with it, and nobody reads: translations, pictures, fonts and styles.
    const ASSETS: &str = "po pot mo png gif svg ico woff woff2 ttf otf eot css scss less map snap";
    let is_asset = |path: &str| paths::extension(path).is_some_and(|it| is_among(ASSETS, it));
    let (code, others): (Vec<&str>, Vec<&str>) = files
        .filter(|it| (!is_test(it) || is_code(it)) && !is_asset(it))
        .partition(|it| is_code(it));
    !code.is_empty() && code.len() * 2 >= others.len()
}

/// Whether it holds tests, or what only they use.
pub fn is_test(path: &str) -> bool {
    let name = paths::name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    paths::folder(path).split('/').any(|it| {
        is_among(
            "test tests unittest unittests __tests__ testdata spec benches fixtures",
            it,
        )
    }) || stem.starts_with("test_")
        || is_among("tests conftest", stem)
        || ["_test", "_unittest", ".test", ".spec", "Test", "Tests"]
            .iter()
            .any(|it| stem.ends_with(it))
}

/// Whether it only shows or measures the code, or may be a copy of another project's.
pub fn is_aside(path: &str) -> bool {
    let mut folders = paths::folder(path).split('/');
    folders.any(|it| {
        is_among(
            "example examples sample samples demo demos doc docs tutorials bench benchmarks extern cextern external externals",
            it,
        )
    })
}

/// Whether two files see each other with no import, as those of one folder do in Go and Java.
pub fn share_package(a: &str, b: &str) -> bool {
    let language = paths::extension(a).filter(|it| is_among("go java", it));
    language.is_some() && language == paths::extension(b) && paths::folder(a) == paths::folder(b)
}

/// Whether code in one file can name what the other defines, by their languages.
pub fn are_akin(a: &str, b: &str) -> bool {
    const FAMILIES: [&str; 4] = [
        "py pyi",
        "js jsx mjs cjs ts tsx mts cts vue svelte",
        "c h cc cpp cxx hpp hh hxx",
        "java kt scala",
    ];
    let [a, b] = [a, b].map(|it| paths::extension(it).unwrap_or_default());
    a == b || FAMILIES.iter().any(|it| is_among(it, a) && is_among(it, b))
}

/// Whether a method in it names another of its type with no `self` or `this`.
pub fn has_bare_members(path: &str) -> bool {
    paths::extension(path).is_some_and(|it| is_among("java cc cpp cxx h hpp hh hxx", it))
}

/// Whether a line of code looks like one of a comment, where there is no grammar to ask.
pub fn is_comment(line: &str) -> bool {
    let bare = line.trim();
    ["# ", "#:", "//", "/*", "* "]
        .iter()
        .any(|it| bare.starts_with(it))
        || is_among("# * */", bare)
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
