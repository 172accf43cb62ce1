//! `okf-lint --staged`, the commit gate.

use crate::scratch::{NONE, Scratch};

const GATE: &str =
    r#"okf-lint --staged --level orphan=off --map '"\(.id) \(.severity) \(.rule)"' wiki"#;

fn indebted() -> Scratch {
    let it = Scratch::wiki(&[("a", "[b](b.md#part) [old](old.md)"), ("b", "# Part")]);
    it.write("wiki/untyped.md", "Old debt.\n");
    it.commit();
    it
}

#[test]
fn old_debt_never_blocks_even_in_an_edited_or_renamed_page() {
    let it = indebted();
    it.ok("echo more >> wiki/a.md; git mv wiki/untyped.md wiki/renamed.md; git add -A");
    assert_eq!(it.ok(GATE), NONE);
}

#[test]
fn the_index_is_judged_and_not_the_work_tree() {
    let it = indebted();
    it.write("wiki/new.md", "No type.");
    assert_eq!(it.ok(GATE), NONE);
    it.ok("git add -A");
    it.page("new", "", "Mended, but not staged.");
    assert_eq!(it.exits(1, GATE, ""), ["new error frontmatter-missing"]);
}

#[test]
fn breaking_a_link_in_an_untouched_page_is_an_error() {
    let it = indebted();
    it.ok("git rm -q --cached wiki/b.md");
    assert_eq!(it.exits(1, GATE, ""), ["a error link-missing"]);
    it.page("b", "", "# Renamed");
    it.ok("git add -A");
    assert_eq!(it.exits(1, GATE, ""), ["a error anchor-missing"]);
}

#[test]
fn a_link_to_a_page_not_yet_written_is_a_warning() {
    let it = indebted();
    it.ok("echo ' [[later]]' >> wiki/a.md; git add -A");
    assert_eq!(it.ok(GATE), ["a warning link-missing"]);
    it.exits(1, "okf-lint --staged --strict wiki", "");
}

#[test]
fn an_old_hard_contradiction_blocks_only_its_own_page() {
    let it = indebted();
    it.page("c", "status: contradicted", "");
    it.commit();
    assert_eq!(
        it.ok(&format!("echo >> wiki/a.md; git add -A; {GATE}")),
        NONE
    );
    assert_eq!(
        it.exits(1, &format!("echo >> wiki/c.md; git add -A; {GATE}"), ""),
        ["c error contradiction-unresolved"]
    );
}

#[test]
fn the_first_commit_is_judged_too() {
    let it = Scratch::wiki(&[]);
    it.write("wiki/a.md", "");
    assert_eq!(
        it.exits(1, &format!("git init -q; git add -A; {GATE}"), ""),
        ["a error frontmatter-missing"]
    );
}
