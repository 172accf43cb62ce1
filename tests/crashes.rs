//! Kills, full disks, files that cannot be read, and people who type while a tool runs.

use crate::scratch::{AS_A_USER, IMPORT, NONE, Scratch, pick, seeded_rng};

/// Runs a command that meets `fault` at one of its writes. Says whether it got that far, and gives its exit code.
pub fn with_fault(it: &Scratch, fault: &str, step: usize, command: &str) -> (bool, i32) {
    if !it.path("fault_at.so").exists() {
        it.ok("cc -shared -fPIC -o fault_at.so \"$CHECKOUT/tests/fault_at.c\" -ldl");
    }
    let setting = format!(
        "RAYON_NUM_THREADS=1 LD_PRELOAD=$PWD/fault_at.so FAULT_MARK=struck FAULT={fault} FAULT_AT={step}"
    );
    let ran = it.run(&format!("rm -f struck; {setting} {command}"));
    (it.path("struck").exists(), ran.code)
}

#[test]
fn after_a_fault_at_any_step_the_wiki_is_whole_and_undo_takes_back_one_run() {
    let it = Scratch::wiki(&[
        ("kettle", "See [cups](cups.md)."),
        ("cups", "See [the kettle](kettle.md)."),
    ]);
    let first = it.tree("wiki");
    it.ok("okf-set status=draft wiki -w; cp -a wiki saved; okf-mv wiki/kettle.md wiki/gear/kettle.md > move");
    let second = it.tree("wiki");
    it.ok("okf-apply move");
    let third = it.tree("wiki");
    let mut rng = seeded_rng();
    for fault in ["kill", "fail"] {
        for step in 1.. {
            it.ok("rm -rf wiki; cp -a saved wiki");
            let (has_struck, code) = with_fault(&it, fault, step, "okf-apply move");
            if !has_struck {
                assert!(step > 15 && it.tree("wiki") == third, "only {step} steps");
                break;
            }
            let has_begun = it.path("wiki/.okf-state/pending").exists() || it.tree("wiki") == third;
            assert!(
                code != 0 || it.tree("wiki") == third,
                "{fault} at {step} passed for a success"
            );
            if pick(&mut rng, &[true, false]) {
                it.ok("okf-set --unset absent wiki/cups.md -w");
                assert!(
                    [&second, &third].contains(&&it.tree("wiki")),
                    "{fault} at {step}"
                );
            }
            it.ok("okf-apply --undo wiki");
            assert_eq!(
                &it.tree("wiki"),
                if has_begun { &second } else { &first },
                "{fault} at {step}"
            );
        }
    }
}

#[test]
fn an_ingest_that_was_killed_is_finished_by_the_next() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/oolong.md",
        "## Oolong\n\nOolong is partly oxidised.\n",
    );
    it.ok("cp -a wiki saved; okf-chunk --root wiki sources | okf-ground | okf-draft --whole > changes; okf-apply changes");
    let whole = it.tree("wiki");
    for step in (1..).step_by(2) {
        it.ok("rm -rf wiki; cp -a saved wiki");
        if !with_fault(&it, "kill", step, "okf-apply changes").0 {
            break;
        }
        it.ok(IMPORT);
        assert_eq!(it.tree("wiki"), whole, "killed at {step}");
    }
}

#[test]
fn a_second_init_mends_one_that_ran_out_of_room() {
    let it = Scratch::new();
    it.run("trap '' XFSZ; git init -q a; ulimit -f 2; okf-init a 2>/dev/null");
    assert!(!it.path("a/Makefile").exists());
    assert_eq!(it.ok("okf-init a; okf-init b; diff -r -x .git a b"), NONE);
}

#[test]
fn a_line_that_is_typed_during_a_run_is_kept() {
    let it = Scratch::wiki(&[]);
    (0..600).for_each(|n| it.page(&format!("p{n:03}"), "", "Text.\n"));
    let wait_for_first = "until grep -q owner wiki/p000.md || ! kill -0 $! 2>/dev/null; do :; done";
    it.run(&format!(
        "okf-set owner=ops wiki -w & {wait_for_first}; echo Typed. >> wiki/p599.md; wait"
    ));
    it.has("wiki/p599.md", "Typed.");
}

#[test]
fn writers_that_take_different_folders_for_the_root_lose_nothing() {
    let it = Scratch::new();
    it.write("plain/a.md", "---\ntype: Note\n---\n");
    let writer = "{ okf-set key$n$kind=x $operand -w >/dev/null && echo key$n$kind || true; } &";
    let done = it.ok(&format!(
        "for n in 1 2 3 4 5 6 7 8; do kind=d operand=plain; {writer} kind=f operand=plain/a.md; {writer} done; wait"
    ));
    assert!(!done.is_empty());
    done.iter().for_each(|key| it.has("plain/a.md", key));
}

#[test]
fn a_page_that_cannot_be_opened_is_trouble_for_every_tool_that_needs_it() {
    let it = Scratch::wiki(&[
        ("tins", "Tins hold 100 grams."),
        ("locked", "See [tins](tins.md)."),
    ]);
    it.ok("chmod 000 wiki/locked.md");
    let readers = [
        "okf-stale",
        "okf-pairs",
        "okf-pairs --duplicates",
        "okf-index",
        "okf-search tins",
        "okf-links",
        "okf-claims",
        "okf-todo",
    ];
    let readers = readers.map(|tool| format!("{tool} wiki"));
    for command in readers.iter().map(String::as_str).chain([
        "okf-rm wiki/tins.md -w",
        "okf-mv wiki/tins.md wiki/cans.md -w",
    ]) {
        it.exits(2, &format!("{AS_A_USER} {command}"), "locked.md");
    }
    assert!(it.path("wiki/tins.md").exists());
}

#[test]
fn sources_that_cannot_be_listed_are_not_gone() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/vendor/tins.md",
        "## Tins\n\nTins hold 100 grams.\n",
    );
    it.ok(IMPORT);
    let before = it.tree("wiki");
    it.exits(
        2,
        &format!("chmod 000 sources/vendor; {AS_A_USER} {IMPORT}"),
        "sources/vendor",
    );
    it.ok("chmod 755 sources/vendor");
    assert_eq!(it.tree("wiki"), before);

    // A submodule that is not checked out is an empty folder, with a commit in git's index.
    it.ok("rm sources/vendor/tins.md; git init -q; git update-index --add --cacheinfo 160000,$(printf 1%.0s {1..40}),sources/vendor");
    it.exits(2, IMPORT, "not checked out");
    assert_eq!(it.tree("wiki"), before);
}
