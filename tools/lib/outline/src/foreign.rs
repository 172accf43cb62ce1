//! Telling a project's own code from what it has taken from others, and from what a program has made.

use std::path::Path;

use okf_text::paths;

use crate::kinds::is_among;

/// The folders whose names leave no doubt.
const FOLDERS: &str = "vendored _vendor third_party third-party thirdparty node_modules bower_components site-packages";
/// The files beside which a package manager puts its `vendor`.
const MANIFESTS: &str = "go.mod composer.json Cargo.toml Gemfile package.json";
/// The folders in which a `vendor` holds libraries.
const SHELVES: &str = "assets static public lib libs js scripts deps";
/// How the names of the files start that come with other people's code.
const PAPERS: [&str; 6] = [
    "licen",
    "copying",
    "modules.txt",
    "vendor.txt",
    "autoload.php",
    ".cargo-checksum",
];
const BUILT: [&str; 8] = [
    ".min.js",
    ".bundle.js",
    "_pb2.py",
    "_pb2_grpc.py",
    ".pb.go",
    ".pb.cc",
    ".pb.h",
    ".generated.ts",
];

/// Whether a file below `top` is someone else's code, or made by a program.
pub fn is_foreign(top: &Path, file: &str) -> bool {
    is_built(file) || folder_of(top, file).is_some()
}

/// Whether its name says that a program made it.
pub fn is_built(file: &str) -> bool {
    BUILT.iter().any(|it| file.ends_with(it))
}

/// The outermost folder of other people's code that holds a file below `top`.
pub fn folder_of<'a>(top: &Path, file: &'a str) -> Option<&'a str> {
    let mut folders = file.match_indices('/').map(|(end, _)| &file[..end]);
    folders.find_map(|folder| match paths::name(folder) {
        "vendor" => vendored(top, folder, file),
        name => is_among(FOLDERS, name).then_some(folder),
    })
}

/// A shop has vendors too, so a folder of that name must show by its place or its papers that it is no package of ours.
fn vendored<'a>(top: &Path, folder: &'a str, file: &'a str) -> Option<&'a str> {
    let (outer, path) = (paths::folder(folder), top.join(folder));
    let is_in_package = paths::extension(file).is_some_and(|it| is_among("java kt scala", it))
        || ["__init__.py", "mod.rs"]
            .iter()
            .any(|it| path.join(it).exists());
    let has_usual_place = || {
        outer.is_empty()
            || is_among(SHELVES, paths::name(outer))
            || MANIFESTS
                .split(' ')
                .any(|it| top.join(outer).join(it).exists())
    };
    let around = paths::folders_above(file).filter(|it| paths::is_within(it, folder));
    let by_place = (!is_in_package && has_usual_place()).then_some(folder);
    by_place.or_else(|| around.filter(|it| has_papers(&top.join(it))).last())
}

fn has_papers(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        PAPERS.iter().any(|it| name.starts_with(it))
            && (name == "autoload.php" || !crate::kinds::is_code(&name))
    })
}
