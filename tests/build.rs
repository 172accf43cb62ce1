//! What keeps the build short. An update of one library can undo it, and nothing else would tell.

use std::collections::BTreeSet;
use std::process::Command;

use crate::scratch::{CHECKOUT, Scratch};

/// Each library that a target of the Makefile compiles, as `NAME VERSION FEATURES`.
fn libraries(target: &str, edges: &str) -> BTreeSet<String> {
    let recipe = Scratch::new().text(&format!("make -sn -C \"$CHECKOUT\" {target}"));
    let cargo = recipe.lines().find(|it| it.starts_with("cargo ")).unwrap();
    let flags = cargo.split(' ').skip(2).take_while(|it| *it != "--bin");
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--prefix", "none"])
        .args(["--format", "{p} {f}", "--edges", edges])
        .args(flags)
        .current_dir(CHECKOUT)
        .output()
        .unwrap();
    assert!(tree.status.success(), "{tree:?}");
    let listed = String::from_utf8(tree.stdout).unwrap();
    let libraries = listed.lines().filter(|it| !it.starts_with("okf-tools "));
    // The mark is on a library that was listed before.
    libraries
        .map(|it| it.trim_end_matches(" (*)").to_owned())
        .collect()
}

#[test]
fn the_tests_use_the_libraries_as_the_demo_compiled_them() {
    let demo = libraries("demo", "normal,build");
    let test = libraries("test", "normal,build,dev");
    assert!(demo.iter().any(|it| it.starts_with("serde ")));
    assert_eq!(Vec::from_iter(demo.difference(&test)), [""; 0]);
}

#[test]
fn a_large_library_is_compiled_in_one_version() {
    let compiled = libraries("test", "normal,build,dev");
    for name in ["html5ever ", "cssparser ", "jiff ", "zip "] {
        let versions = Vec::from_iter(compiled.iter().filter(|it| it.starts_with(name)));
        assert_eq!(versions.len(), 1, "{name}: {versions:?}");
    }
}
