//! `okf-flag`, on pairs with and without a judge's answer.

use crate::scratch::{NONE, Scratch};

const RESOLVE: &str = "okf-flag --resolve wiki/a.md wiki/b.md --because 'Two shops.' -w";

fn disagreeing() -> Scratch {
    Scratch::wiki(&[
        ("a", "Parcels leave the warehouse at 15 sharp.\n"),
        ("b", "Parcels leave the warehouse at 16 sharp.\n"),
    ])
}

fn judged(pairs: &str, verdict: &str) -> String {
    format!(
        "okf-pairs {pairs} --map '. + {{answer: {{verdict: \"{verdict}\", reason: \"Why.\"}}}}' wiki | okf-flag -w"
    )
}

fn flags(it: &Scratch) -> Vec<String> {
    it.ok("okf-front --map '.front.contradictions[]? | [.with, .severity, .status] | join(\" \")' wiki")
}

#[test]
fn with_no_model_a_near_twin_is_a_soft_flag_on_both_pages_once() {
    let it = disagreeing();
    it.ok("okf-pairs wiki | okf-flag -w; okf-lint wiki");
    assert_eq!(
        flags(&it),
        ["/b.md soft unresolved", "/a.md soft unresolved"]
    );
    assert_eq!(it.ok("okf-pairs wiki | okf-flag"), NONE);
    assert_eq!(
        it.ok("okf-pairs --flagged --map .other.id wiki"),
        ["b", "a"]
    );
    it.ok(&judged("--flagged", "none"));
    assert_eq!(flags(&it), ["/b.md soft resolved", "/a.md soft resolved"]);
}

#[test]
fn a_hard_one_blocks_until_it_is_resolved() {
    let it = disagreeing();
    it.ok("okf-init .");
    it.exits(
        1,
        &format!("{} --notify 'cat >> alerts'", judged("", "hard")),
        "hard contradiction",
    );
    assert_eq!(it.read("alerts").lines().count(), 1);
    it.exits(
        1,
        "git add -A; git commit -qm Save",
        "contradiction-unresolved",
    );
    it.exits(2, "make ingest", "gate");
    it.exits(1, &judged("--flagged", "none"), "hard contradiction");
    it.ok(&format!(
        "{RESOLVE}; make ingest; git add -A; git commit -qm Save"
    ));
    it.has("wiki/b.md", "resolution: Two shops.");
    assert_eq!(it.ok(&judged("", "hard")), NONE);
    it.replace("wiki/b.md", "16 sharp.\n", "17 sharp.\n");
    it.exits(2, RESOLVE, "no flag is open");
}

#[test]
fn a_changed_statement_is_flagged_anew() {
    let it = disagreeing();
    it.ok(&format!(
        "okf-pairs wiki | okf-flag -w; {RESOLVE}; sed -i '$s/16/17/' wiki/b.md"
    ));
    it.exits(1, &judged("", "hard"), "17 sharp");
}

#[test]
fn a_pair_that_failed_is_trouble_and_no_verdict() {
    let it = disagreeing();
    it.exits(
        2,
        "okf-pairs --map '. + {error: \"cut off\"}' wiki | okf-flag -w",
        "not judged: cut off",
    );
    assert_eq!(flags(&it), NONE);
}
