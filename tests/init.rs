//! `okf-init`, and the Makefile and hook that it writes.

use crate::scratch::{NONE, Scratch};

#[test]
fn a_new_project_works_from_ingest_to_commit() {
    let it = Scratch::new();
    it.ok("okf-init .; make check; cp \"$CHECKOUT\"/examples/shop/sources/* sources");
    it.ok("make ingest status check; git add -A; git commit -qm Ingest");
    it.assert_sound();
    assert_eq!(it.ok("okf-init .; make -s ingest refresh; git status --porcelain"), NONE);
    it.replace("sources/handbook.md", "# Shop handbook\n", "# Shop handbook\n\n\n");
    it.ok("make refresh");
    it.assert_sound();
    it.exits(1, "git rm -q wiki/concepts/shipping.md; git commit -qm Break", "worked before this commit");
    it.ok("git reset -q --hard; echo 'We use Ghost.' >> wiki/conventions.md");
    it.replace("wiki/okf.yaml", "retired: []", "retired: [Ghost]");
    it.exits(1, "git commit -qam Retire", "retired-term");
}

#[test]
fn nothing_that_is_there_is_overwritten() {
    let it = Scratch::new();
    it.ok("git init -q");
    let theirs = ["Makefile", ".git/hooks/pre-commit", "wiki/index.md", "wiki/okf.yaml"];
    theirs.iter().chain(&["AGENTS.md"]).for_each(|file| it.write(file, "# theirs\n"));
    it.exits(0, "okf-init .", "okf.mk");
    assert!(theirs.iter().all(|file| it.read(file) == "# theirs\n"));
    it.has("AGENTS.md", "# theirs\n\n<!-- okf:guide -->");
    let first = it.tree(".");
    it.exits(0, "okf-init .", "in place already");
    assert_eq!(it.tree("."), first);
}

#[test]
fn the_example_has_the_same_makefile() {
    let it = Scratch::new();
    assert_eq!(it.ok("okf-init .; diff Makefile \"$CHECKOUT/examples/shop/Makefile\""), NONE);
}
