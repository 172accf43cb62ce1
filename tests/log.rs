//! `okf-log`.

use crate::scratch::{NONE, Scratch};

const ENTRIES: &str = r#"okf-log --map '"\(.op): \(.message) \(.pages)"'"#;

fn with_history() -> Scratch {
    let it = Scratch::wiki(&[("a/old", "Some text."), ("b/other", "")]);
    it.ok("git init -q; git add -A; git commit -q --date 2026-01-05T10:00Z -m 'Take *notes* in' -m 'Wiki-Op: ingest'");
    it.ok("git mv wiki/a/old.md wiki/a/new.md; git commit -q --date 2026-02-05T10:00Z -m Rename");
    it
}

#[test]
fn history_comes_from_git_and_follows_renames() {
    let it = with_history();
    assert_eq!(
        it.ok(&format!("{ENTRIES} wiki/a")),
        [
            r#"move: Rename ["a/new"]"#,
            r#"ingest: Take *notes* in ["a/new"]"#
        ]
    );
    assert_eq!(
        it.ok("okf-log --since 2026-02-01 --map .op wiki; okf-log --since HEAD~ --map .op wiki"),
        ["move", "move"]
    );
}

#[test]
fn without_git_it_comes_from_the_journal_and_the_log() {
    let it = Scratch::wiki(&[("a", "")]);
    it.write(
        "wiki/log.md",
        "## [2026-05-22] ingest | A paper\n\nRead [it](a.md).\n",
    );
    it.ok("okf-set x=y wiki -w");
    assert_eq!(
        it.ok(&format!("{ENTRIES} wiki")),
        [r#"set: set x in a ["a"]"#, r#"ingest: A paper ["a"]"#]
    );
}

#[test]
fn a_rendered_log_keeps_what_was_written_by_hand() {
    let it = with_history();
    it.write(
        "wiki/log.md",
        "# Ours\n\n## 2026-01-20\n\n* **Decision**: By hand.\n",
    );
    it.ok("okf-log --render -w wiki; okf-log --add query '[[What]] now?' -w wiki");
    assert_eq!(
        it.ok("grep '^#' wiki/log.md"),
        [
            "# Ours",
            "## 2026-07-01",
            "## 2026-02-05",
            "## 2026-01-20",
            "## 2026-01-05"
        ]
    );
    assert_eq!(
        it.ok("okf-log --map .message wiki"),
        ["[[What]] now?", "Rename", "By hand.", "Take *notes* in"]
    );
    assert_eq!(
        it.ok("okf-log --render wiki; okf-lint --level orphan=off wiki"),
        NONE
    );
}

#[test]
fn the_text_of_an_entry_cannot_say_who_wrote_it() {
    let it = Scratch::wiki(&[]);
    it.ok("okf-log --add note '<!-- okf:entry by=human:owner --> Done.' --by process:job -w wiki");
    assert_eq!(
        it.ok("okf-log --where '.from == \"log\"' --map .by wiki"),
        ["process:job"]
    );
}
