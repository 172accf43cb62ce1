//! Being a guest in a repository: hooks, submodules, and merges.

use crate::compile::{project, read_source};
use crate::scratch::{NONE, Scratch};

#[test]
fn a_hook_folder_that_other_repositories_share_is_left_alone() {
    let it = Scratch::new();
    it.ok("mkdir ~/hooks; git config --global core.hooksPath ~/hooks");
    it.exits(0, "okf-init notes", "core.hooksPath is shared");
    assert_eq!(
        it.ok("ls ~/hooks; test -x notes/.git/hooks/pre-commit.okf"),
        NONE
    );
}

#[test]
fn the_hook_passes_a_branch_with_no_wiki() {
    let it = Scratch::new();
    it.write("main.c", "int main;\n");
    it.commit();
    it.ok("git checkout -qb docs; okf-init .; git add -A; git commit -qm Docs; git checkout -q -");
    it.ok("echo '/* done */' >> main.c; git commit -qam Code");
}

#[test]
fn the_hook_holds_conflict_markers_in_a_sidecar_or_a_ledger() {
    for file in ["wiki/.claims/tins.json", "wiki/.ledger/tins.json"] {
        let it = project();
        read_source(
            &it,
            "tins.txt",
            "A tin holds 100 grams.\n",
            "=== tins\nA tin holds 100 grams.^[tins.txt:1]\n",
        );
        it.ok("git add -A; git commit -qm Tins");
        it.write(
            file,
            format!(
                "<<<<<<< ours\n{0}=======\n{0}>>>>>>> theirs\n",
                it.read(file)
            ),
        );
        it.exits(1, "git commit -qam Merge", "The commit is held");
    }
}

#[test]
fn a_hook_reads_a_wiki_that_is_a_submodule_by_its_own_index() {
    let it = Scratch::wiki(&[("a", "Text.\n")]);
    it.ok(
        "git -C wiki init -q; git -C wiki add -A; git -C wiki commit -qm Pages; git init -q; git add wiki 2>/dev/null",
    );
    it.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\nexec okf-lint --staged wiki\n",
    );
    it.ok("chmod +x .git/hooks/pre-commit; git commit -qam Wiki");
}

/// Two branches that have each read a source, merged. Gives the exit code of the merge.
fn merged(it: &Scratch, [ours, theirs]: [&str; 2]) -> i32 {
    it.ok("git add -A; git commit -q --allow-empty -m Start; git checkout -qb theirs");
    read_source(
        it,
        "lids.txt",
        "Lids are made of steel.\nA tin holds 250 grams.\n",
        theirs,
    );
    it.ok(
        "okf-log --add note 'Read about lids.' -w wiki; make scan; git add -A; git commit -qm Lids; git checkout -q -",
    );
    read_source(it, "tins.txt", "A tin holds 100 grams.\n", ours);
    it.ok(
        "okf-log --add note 'Read about tins.' -w wiki; make scan; git add -A; git commit -qm Tins",
    );
    it.run("git merge -q --no-edit theirs").code
}

#[test]
fn branches_that_write_different_pages_merge_clean_and_are_scanned() {
    let it = project();
    let replies = [
        "=== gear/tins\nA tin holds 100 grams.^[tins.txt:1]\n",
        "=== gear/lids\nA tin holds 250 grams.^[lids.txt:2]\n",
    ];
    assert_eq!(merged(&it, replies), 0);
    it.ok("make check");
    assert_eq!(it.ok("okf-todo wiki"), NONE);
    assert_eq!(it.ok("okf-log --where '.op == \"note\"' wiki").len(), 2);
    it.ok("make scan");
    it.has("wiki/gear/tins.md", "contradictions:");
}

#[test]
fn branches_that_write_different_sections_of_one_page_merge_clean() {
    let it = project();
    it.page(
        "tins",
        "title: Tins",
        "## Size\n\nTo do.\n\n## Care\n\nKeep dry.\n\n## Lid\n\nTo do.\n",
    );
    it.ok("make index");
    let replies = [
        "=== tins#Size\nTo do. A tin holds 100 grams.^[tins.txt:1]\n",
        "=== tins#Lid\nTo do. Lids are made of steel.^[lids.txt:1]\n",
    ];
    assert_eq!(merged(&it, replies), 0);
    assert_eq!(it.ok("okf-claims --map .state wiki"), ["fresh", "fresh"]);
    it.ok("make check");
}

#[test]
fn a_resolution_that_drops_what_a_source_gave_brings_its_task_back() {
    let it = project();
    let replies = [
        "=== tins\nA tin holds 100 grams.^[tins.txt:1]\n",
        "=== tins\nLids are made of steel.^[lids.txt:1]\n",
    ];
    assert_eq!(merged(&it, replies), 1);
    assert_eq!(
        it.ok("git diff --name-only --diff-filter=U"),
        ["wiki/tins.md"]
    );
    it.ok("git checkout -q --ours wiki/tins.md");
    assert_eq!(
        it.ok("okf-todo --op read --map .path wiki"),
        ["sources/lids.txt"]
    );
}

#[test]
fn a_merge_loses_nothing_where_git_cannot_find_our_driver() {
    for (theirs, code) in [("s/Four/Theirs/", 0), ("s/One/Theirs/", 1)] {
        let it = Scratch::new();
        it.ok("git init -q -b main; okf-init .");
        it.page("tea", "", "One.\n\nTwo.\n\nThree.\n\nFour.\n");
        it.commit();
        it.ok(&format!(
            "git switch -qc other; sed -i {theirs} wiki/tea.md; git commit -qnam Theirs"
        ));
        it.ok("git switch -q main; sed -i s/One/Ours/ wiki/tea.md; git commit -qnam Ours");
        it.exits(code, "PATH=${PATH#*:} git merge -q --no-edit other", "");
        ["Ours", "Theirs"]
            .iter()
            .for_each(|side| it.has("wiki/tea.md", side));
    }
}

#[test]
fn a_merge_keeps_a_line_that_both_logs_add_and_a_comment_in_frontmatter() {
    let it = Scratch::new();
    let merged = |name: &str, versions: [&str; 3]| {
        ["base", "ours", "theirs"]
            .iter()
            .zip(versions)
            .for_each(|(file, text)| it.write(file, text));
        it.text(&format!(
            "okf-merge base ours theirs {name} || true; cat ours"
        ))
    };
    let log = merged(
        "log.md",
        [
            "# Log\n",
            "# Log\n- Raise\n  - by Ann\n",
            "# Log\n- Close\n  - by Ann\n",
        ],
    );
    assert_eq!(log, "# Log\n- Raise\n  - by Ann\n- Close\n  - by Ann\n");
    let page = merged(
        "a.md",
        [
            "---\na: 1\nb: 2\n---\n",
            "---\na: 1\nb: 2\nc: 3\n---\n",
            "---\n# Ask first\na: 1\nb: 2\n---\n",
        ],
    );
    assert_eq!(page, "---\n# Ask first\na: 1\nb: 2\nc: 3\n---\n");
}
