//! The one writer: conflicts, guards, crashes and undo.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Instant;

use proptest::prelude::Rng;
use serde_json::json;

use crate::scratch::{NONE, Scratch, note, seeded_rng};

#[test]
fn saved_changes_are_reviewed_and_applied_later() {
    let it = Scratch::wiki(&[("a", ""), ("b", "")]);
    let before = it.tree("wiki");
    assert!(
        it.text("okf-set x=new wiki > changes; okf-apply --diff changes")
            .contains("\n+x: new\n")
    );
    assert_eq!(it.tree("wiki"), before);
    assert_eq!(
        it.ok("okf-apply --where '.edits[0].file == \"b.md\"' --map .id changes"),
        ["b"]
    );
    assert_eq!(
        (it.read("wiki/a.md"), it.read("wiki/b.md")),
        (note("", ""), note("x: new", ""))
    );
    assert_eq!(
        it.ok("git init -q; git status --porcelain wiki/.okf-state"),
        NONE
    );
}

#[test]
fn a_conflict_names_the_page_and_changes_nothing() {
    let it = Scratch::wiki(&[("a", ""), ("b", "[a](a.md)")]);
    it.ok("okf-mv wiki/a.md wiki/c.md > changes; echo edited >> wiki/b.md");
    let before = it.tree("wiki");
    it.exits(1, "okf-apply changes", "conflict: wiki/b.md");
    assert_eq!(it.tree("wiki"), before);
}

#[test]
fn nothing_is_written_outside_the_root_into_git_or_through_a_link() {
    let it = Scratch::wiki(&[]);
    it.ok("mkdir elsewhere; ln -s ../elsewhere wiki/linked");
    let absolute = it.path("elsewhere/x.md").display().to_string();
    for file in [
        "../x.md",
        "a/../../x.md",
        &absolute,
        ".git/hooks/x",
        "a/.GIT/x",
        ".okf-state/x",
        "linked/x.md",
        "../sources/../x",
    ] {
        for action in ["write", "source"] {
            let edits = [
                json!({ "file": "fine.md", "action": "write", "text": "" }),
                json!({ "file": file, "action": action, "text": "" }),
            ];
            it.write(
                "change",
                json!({ "kind": "change", "root": "wiki", "summary": "s", "edits": edits })
                    .to_string(),
            );
            it.exits(2, "okf-apply change", "refused");
        }
    }
    assert_eq!(
        it.tree(".").into_keys().collect::<Vec<_>>(),
        ["./change", "./wiki/okf.yaml"]
    );
}

#[test]
fn modes_are_kept() {
    let it = Scratch::wiki(&[("a", "")]);
    it.ok("chmod 640 wiki/a.md; okf-set x=y wiki/a.md -w; okf-mv wiki/a.md wiki/b.md -w");
    assert_eq!(
        it.path("wiki/b.md")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn undo_goes_back_run_by_run_and_refuses_to_lose_an_edit() {
    let it = Scratch::shop();
    let before = it.tree("wiki");
    it.ok("okf-mv wiki/metrics wiki/kpi -w; okf-set x=y wiki -w; okf-apply --undo wiki; okf-apply --undo wiki");
    assert_eq!(it.tree("wiki"), before);
    it.exits(1, "okf-apply --undo wiki", "nothing to undo");
    it.exits(
        1,
        "okf-set x=y wiki -w; echo mine >> wiki/metrics/margin.md; okf-apply --undo wiki",
        "metrics/margin.md",
    );
    it.has("wiki/metrics/revenue.md", "x: \"y\"");
}

#[test]
fn old_runs_are_pruned() {
    let it = Scratch::wiki(&[("a", "")]);
    it.ok("okf-set x=1 wiki -w; okf-set x=2 wiki -w; touch -t 200001010000 wiki/.okf-state/runs/00000001-*");
    assert_eq!(
        it.ok("okf-set x=3 wiki -w > /dev/null; ls wiki/.okf-state/runs")
            .len(),
        2
    );
}

#[test]
fn concurrent_writers_lose_nothing() {
    let it = Scratch::wiki(&[("a", "")]);
    it.ok(
        "for n in $(seq 20); do okf-set key$n=x wiki/a.md -w & okf-log --add query \"entry $n\" -w wiki & done; wait",
    );
    assert_eq!(it.ok("okf-front --map '.front | length - 1' wiki"), ["20"]);
    assert_eq!(it.ok("okf-log --where '.op == \"query\"' wiki").len(), 20);
}

#[test]
fn a_write_that_runs_out_of_room_changes_nothing() {
    let it = Scratch::wiki(&[("a", ""), ("b", &"long line\n".repeat(9000))]);
    let before = it.tree("wiki");
    it.exits(
        2,
        "trap '' XFSZ; ulimit -f 20; okf-set x=y wiki -w",
        "nothing was written",
    );
    assert_eq!(it.tree("wiki"), before);
    assert_eq!(it.ok("okf-set x=y wiki -w").len(), 2);
}

#[test]
fn a_killed_move_leaves_the_old_tree_or_the_new() {
    let it = Scratch::wiki(&[]);
    for n in 0..40 {
        it.page(&format!("old/p{n}"), "", &format!("[next](/q{n}.md)"));
        it.page(&format!("q{n}"), "", &format!("[back](old/p{n}.md)"));
    }
    let old = it.tree("wiki");
    it.ok("okf-mv wiki/old wiki/new > there");
    let started = Instant::now();
    it.ok("okf-apply there");
    let (mut duration, new) = (started.elapsed(), it.tree("wiki"));
    it.ok("okf-mv wiki/new wiki/old > back");
    let (mut rng, mut is_new, mut interrupted) = (seeded_rng(), true, 0);
    for _ in 0..200 {
        let script = format!("exec okf-apply {}", if is_new { "back" } else { "there" });
        let mut child = it.command(&script).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * (rng.next_u32() % 100) / 100);
        // The span of the delays follows the time that a move takes, however busy the machine is.
        duration = duration.mul_f64(if child.try_wait().unwrap().is_some() {
            0.8
        } else {
            1.03
        });
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(
            it.tree("wiki")
                .iter()
                .all(|(file, text)| [&old, &new].iter().any(|tree| tree.get(file) == Some(text)))
        );
        // Any writer recovers, even one with nothing to write.
        interrupted += usize::from(
            it.run("okf-set --unset absent wiki/q0.md -w")
                .err
                .contains("rolled back"),
        );
        let tree = it.tree("wiki");
        assert!(tree == old || tree == new);
        is_new = tree == new;
    }
    assert!(interrupted > 0, "no kill fell within a write");
}

/// What the first release wrote: a saved change, and the journal of a run that was cut off after one of its two files.
#[test]
fn the_first_formats_of_changes_and_of_the_journal_stay_readable() {
    const OLD: &str = "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4";
    const NEW: &str = "11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437";
    let it = Scratch::wiki(&[]);
    for (file, text) in [
        ("a.md", "new"),
        ("b.md", "old"),
        (".okf-state/pending/old/0", "old"),
    ] {
        it.write(&format!("wiki/{file}"), text);
    }
    let files = ["a.md", "b.md"].map(|file| json!({ "file": file, "old": OLD, "new": NEW }));
    let run = json!({ "version": 1, "at": "2026-01-01T00:00:00Z", "undoes": null, "changes": [], "files": files, "made_folders": [] });
    it.write("wiki/.okf-state/pending/run.json", run.to_string());
    let edit = json!({ "path": "wiki/b.md", "file": "b.md", "expect": OLD, "action": "write", "text": "saved" });
    it.write(
        "change",
        json!({ "kind": "change", "root": "wiki", "summary": "s", "op": "put", "by": "a/1", "edits": [edit] })
            .to_string(),
    );
    it.exits(0, "okf-apply change", "rolled back");
    assert_eq!(
        [it.read("wiki/a.md"), it.read("wiki/b.md")],
        ["old", "saved"]
    );
}
