//! Which task a writer is given: none that another has, none that is stuck, and none by an outdated cache.

use crate::compile::{accept, project, with_returns};
use crate::scratch::{NONE, Scratch};

fn with_sources(names: &str) -> Scratch {
    let it = project();
    it.ok(&format!(
        "for name in {names}; do echo \"Tea $name is hot.\" > sources/$name.md; done"
    ));
    it
}

#[test]
fn a_task_that_another_was_briefed_on_comes_last_for_half_an_hour() {
    let it = with_sources("a b");
    it.ok("export OKF_ACTOR=one/1; okf-todo --limit 1 wiki | okf-brief");
    let order = |flags: &str| {
        it.ok(&format!(
            r#"okf-todo {flags} --map '"\(.path) \(.taken_by)"' wiki"#
        ))
    };
    assert_eq!(
        order("--by two/1"),
        ["sources/b.md null", "sources/a.md one/1"]
    );
    for flags in ["--by one/1", "--by two/1 --now 2026-07-01T12:31:00Z"] {
        assert_eq!(order(flags), ["sources/a.md null", "sources/b.md null"]);
    }
    it.exits(
        0,
        "okf-todo wiki | okf-brief --by two/1",
        "one/1 has this task already",
    );
}

#[test]
fn writers_who_ask_at_one_moment_get_different_tasks() {
    let it = with_sources("a b c d");
    let ask = "okf-todo --by w$n/1 --limit 1 wiki | okf-brief --by w$n/1 --map .path";
    assert_eq!(
        it.ok(&format!("for n in 1 2 3 4; do {ask} & done | sort -u"))
            .len(),
        4
    );
}

#[test]
fn a_task_whose_brief_fails_does_not_hold_up_the_next() {
    let it = with_sources("a b");
    it.exits(
        2,
        "okf-todo --limit 1 wiki | okf-brief --budget 50",
        "raise --budget",
    );
    assert_eq!(
        it.ok("okf-todo --map .path wiki"),
        ["sources/b.md", "sources/a.md"]
    );
}

#[test]
fn a_name_that_a_reply_gives_no_page_is_not_asked_for_again() {
    let it = project();
    accept(
        &it,
        "",
        "=== a\nSee [[Oolong]].\n\n=== b\nSee [[Oolong]].\n",
    );
    accept(
        &it,
        &crate::compile::briefed(&it, "write"),
        "=== c\nIt is wet.\n",
    );
    assert_eq!(it.ok("okf-todo wiki"), NONE);
}

#[test]
fn what_was_found_finished_is_checked_again_once_any_of_its_files_changes() {
    let edits = [
        (
            "sed -i s/30/14/ sources/handbook.md",
            &["repair", "read"][..],
        ),
        ("rm sources/handbook.md", &["repair"]),
        ("rm wiki/.ledger/references/handbook.json", &["read"]),
        (
            "sed -i /^Customers/d wiki/policies/returns.md; sed -i /^Gift/d wiki/policies/returns.md",
            &["read"],
        ),
        ("rm wiki/.claims/policies/returns.json", &["read"]),
    ];
    for (edit, tasks) in edits {
        let it = with_returns().with("OKF_INDEX_FROM", "1");
        assert_eq!(it.ok("sleep 0.2; okf-todo wiki"), NONE);
        assert_eq!(it.ok("ls ~/.cache/okf-tools/index/*.memo").len(), 2);
        assert_eq!(
            it.ok(&format!("{edit}; sleep 0.2; okf-todo --map .op wiki")),
            tasks,
            "{edit}"
        );
    }
}
