//! The contract that every tool keeps: input, root, output, exit codes and limits.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::scratch::{NONE, Scratch, note};

fn three() -> Scratch {
    Scratch::wiki(&[("b", "[a](a.md)"), ("a", ""), ("a/z", "")])
}

#[test]
fn a_walk_is_sorted_and_a_stream_keeps_its_order() {
    let it = three();
    assert_eq!(
        it.ok("okf-ls wiki")[0],
        r#"{"kind":"page","root":"wiki","path":"wiki/a.md","id":"a"}"#
    );
    assert_eq!(it.ok("okf-ls --map .id wiki"), ["a", "a/z", "b"]);
    assert_eq!(
        it.ok("printf 'wiki/b.md\\r\\nwiki/a.md\\n\\nwiki/b.md' | okf-front --map .id"),
        ["b", "a"]
    );
    assert_eq!(
        it.ok("cd wiki/a; okf-ls --map '.root + \" \" + .path'"),
        [".. z.md"]
    );
}

#[test]
fn stdin_is_read_only_without_operands() {
    let it = three();
    assert_eq!(
        it.ok("echo nonsense | okf-front --map .id wiki/b.md"),
        ["b"]
    );
    assert_eq!(
        it.ok("echo wiki/a.md | okf-front --map .id wiki/b.md -"),
        ["b", "a"]
    );
    assert_eq!(
        it.ok(": | okf-ls; : | okf-lint; : | okf-index; : | okf-pack; : | okf-apply"),
        NONE
    );
    for tool in [
        "front", "lint", "links", "stale", "claims", "index", "pairs", "apply", "attest", "flag",
        "pin",
    ] {
        it.exits(2, &format!("okf-{tool}"), "no input");
    }
}

#[test]
fn deleted_paths_and_other_files_are_skipped_with_a_note() {
    let list = "printf 'wiki/gone.md\\nwiki/okf.yaml\\nwiki/a.md\\n' | okf-front --map .id";
    assert_eq!(three().exits(0, list, "wiki/gone.md: skipped"), ["a"]);
}

#[test]
fn a_bad_line_is_trouble_after_the_rest_is_done() {
    let it = three();
    assert_eq!(
        it.exits(
            2,
            "printf '{\"path\":\\nwiki/a.md\\n' | okf-front --map .id",
            "stdin:1: not a JSON"
        ),
        ["a"]
    );
    assert_eq!(
        it.exits(2, "okf-front --map .id nowhere wiki/a.md", "nowhere"),
        ["a"]
    );
    it.exits(2, "okf-front --where '.type == Note' wiki", "Note");
}

#[test]
fn unknown_keys_travel_on_as_they_were_spelled() {
    let printed = three().text(r#"echo '{"path":"wiki/a.md","mine":1.10}' | okf-front | okf-ls"#);
    assert!(
        printed.contains(r#""mine":1.10"#) && printed.contains(r#""type":"Note""#),
        "{printed}"
    );
}

#[test]
fn filters_limits_and_gates() {
    let it = three();
    assert_eq!(
        it.ok("okf-ls --where '.id | startswith(\"a\")' --format paths wiki"),
        ["wiki/a.md", "wiki/a/z.md"]
    );
    assert_eq!(
        it.exits(0, "okf-ls --limit 1 --map .id wiki", "--limit 1"),
        ["a"]
    );
    assert_eq!(it.run("okf-ls --limit 3 wiki").err, "");
    it.exits(1, "okf-ls --fail wiki", "");
    it.ok("okf-ls --fail --where false wiki");
}

#[test]
fn the_root_is_the_nearest_mark() {
    for (mark, text) in [
        ("top/okf.yaml", "root: true"),
        ("top/index.md", "---\nokf_version: 0.2\n---\n"),
        ("top/.obsidian/app.json", "{}"),
        ("top/index.md", "# An unbroken run of indexes"),
    ] {
        let it = Scratch::new();
        it.write("top/sub/a.md", note("", ""));
        assert_eq!(
            it.ok("okf-ls --map .id top/sub top/sub/a.md"),
            ["a", "top/sub/a"]
        );
        it.write("top/sub/index.md", "");
        it.write(mark, text);
        assert_eq!(it.ok("okf-ls --map .id top/sub"), ["sub/a"], "{mark}");
        assert_eq!(it.ok("okf-ls --root . --map .id top/sub"), ["top/sub/a"]);
    }
}

#[test]
fn hidden_and_ignored_files_are_no_pages() {
    let it = Scratch::new();
    for file in [
        "a b",
        "Log",
        "index",
        "log",
        ".trash/x",
        "drafts/x",
        "secret",
        "sources/raw",
        "WIKI",
    ] {
        it.write(&format!(".okf/{file}.md"), "");
    }
    it.write(".okf/.gitignore", "drafts/\n");
    it.write(".okf/.okfignore", "secret.md\r\n");
    assert_eq!(it.ok("okf-ls --map .id .okf"), ["Log", "WIKI", "a b"]);
    assert_eq!(
        it.ok("okf-ls --all --map .id .okf"),
        ["Log", "WIKI", "a b", "index", "log"]
    );
}

#[test]
fn changed_pages_and_shards() {
    let it = three();
    it.commit();
    it.page("a", "", "edited");
    it.page("né w", "", "");
    assert_eq!(it.ok("okf-ls --since HEAD --map .id wiki"), ["a", "né w"]);
    assert_eq!(
        it.ok("git add wiki/n*; okf-ls --staged --map .id wiki"),
        ["né w"]
    );
    assert_eq!(
        it.ok("git diff --cached --name-only | okf-front --map .id"),
        ["né w"]
    );
    it.exits(2, "okf-ls --since nonsense wiki", "no revision");
    // The hash is fixed, so that workers of different releases agree.
    assert_eq!(
        it.ok("for k in 1 2 3; do okf-ls --shard $k/3 --map .id wiki; echo -; done")
            .join(","),
        "-,a,a/z,b,-,né w,-"
    );
    it.exits(2, "okf-ls --shard 0/3 wiki", "K from 1 to N");
}

#[test]
fn the_bytes_do_not_depend_on_the_threads_and_a_closed_pipe_is_fine() {
    let it = Scratch::wiki(&[]);
    for n in 0..1200 {
        it.page(
            &format!("f{}/p{n}", n % 7),
            "",
            &format!("Page {n} has [[p{}]] and [[gone{n}]].", n / 2),
        );
    }
    for tool in [
        "okf-front",
        "okf-links",
        "okf-lint",
        "okf-search page",
        "okf-group",
        "okf-index",
    ] {
        let with = |threads| it.text(&format!("RAYON_NUM_THREADS={threads} {tool} wiki"));
        assert!(with(1) == with(5), "{tool}");
    }
    assert_eq!(it.run("okf-ls wiki | okf-front | head -1").err, "");
    assert_eq!(it.ok("okf-ls wiki | okf-front | head -1").len(), 1);
}

#[test]
fn output_is_flushed_while_input_idles() {
    let it = three();
    let mut child = it
        .command("okf-front --map .id")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"wiki/a.md\n")
        .unwrap();
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap(),
        "\"a\""
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn text_cannot_steer_a_terminal() {
    let it = Scratch::wiki(&[]);
    it.page("a", "title: \"\\e[2Jgone\"", "");
    assert_eq!(
        it.ok("okf-front --format text wiki"),
        [r"wiki/a.md  Note  unverified  stable  \u{1b}[2Jgone"]
    );
}

#[test]
fn input_past_a_limit_is_refused_by_name_under_a_memory_cap() {
    let it = Scratch::wiki(&[]);
    std::fs::File::create(it.path("wiki/huge.md"))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
    let levels: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    it.page("aliases", &format!("a0: &a0 laughs\n{levels}"), "");
    it.page("deep", &format!("a: {}", "[".repeat(100_000)), "");
    it.page("long", &format!("a: {}", "x".repeat(2 << 20)), "");
    let errors = it.ok("ulimit -d 100000; RAYON_NUM_THREADS=2 okf-front --map .error wiki");
    let names = [
        "1 MiB for frontmatter",
        "nesting limit of 64",
        "32 MiB for a page",
        "1 MiB for frontmatter",
    ];
    assert!(
        errors.len() == 4
            && errors
                .iter()
                .zip(names)
                .all(|(error, name)| error.contains(name)),
        "{errors:?}"
    );
    it.exits(
        2,
        "head -c 300000000 /dev/zero | okf-front",
        "256 MiB for an input line",
    );
}

#[test]
fn a_page_cannot_have_a_tool_read_secrets_or_leave_the_project() {
    let it = Scratch::wiki(&[("a", "Key.^[../prod.env:1] Home.^[../../beyond.txt:1]")]);
    it.write("prod.env", "hunter2\n");
    it.write("../beyond.txt", "hunter2\n");
    it.ok("ln -s ../../beyond.txt wiki/linked.md");
    assert!(
        !it.text("okf-claims --evidence wiki; okf-front --body wiki")
            .contains("hunter2")
    );
    assert_eq!(
        it.ok("okf-claims --map .state wiki"),
        ["unresolved", "unresolved"]
    );
    it.write("wiki/okf.yaml", "root: true\nproject: ../..\n");
    it.exits(2, "okf-claims wiki", "pass --project");
}

#[test]
fn text_for_people_has_no_control_character() {
    let it = Scratch::wiki(&[("a\u{9b}2J", "")]);
    let shown = it.text("okf-ls --format text wiki");
    assert!(
        shown.contains("2J") && !shown.contains('\u{9b}'),
        "{shown:?}"
    );
}

#[test]
fn a_wiki_of_many_folders_is_listed_whole_and_in_order() {
    let it = Scratch::wiki(&[("top", "[[deep-39]] [[hidden]]\n")]);
    (0..40).for_each(|at| it.page(&format!("f{at}/inner/deep-{at}"), "", "[[top]]\n"));
    it.page("f7/hidden", "", "[[top]]\n");
    it.write("wiki/.okfignore", "hidden.md\n");
    assert_eq!(
        it.ok("okf-links --map .id wiki | uniq"),
        it.ok("okf-ls --map .id wiki")
    );
    assert_eq!(it.ok("okf-links --broken --map .href wiki"), ["hidden"]);
}
