//! Frontmatter as real wikis have it.

use serde_json::{Value, json};

use crate::scratch::Scratch;

#[track_caller]
fn read(text: &str) -> Value {
    let it = Scratch::new();
    it.write("file name.md", text);
    it.json("okf-front --body .").remove(0)
}

#[track_caller]
fn field(yaml: &str, key: &str) -> Value {
    let page = read(&format!("---\n{yaml}\n---\n"));
    assert_eq!(page["error"], Value::Null);
    page[key].clone()
}

#[test]
fn a_page_needs_no_frontmatter_and_no_type() {
    let page = read("# First *heading*\n\nIntro\n");
    assert_eq!(
        [
            &page["front"],
            &page["type"],
            &page["title"],
            &page["status"],
            &page["trust"],
            &page["error"]
        ],
        [
            &json!({}),
            &Value::Null,
            &json!("First heading"),
            &json!("stable"),
            &json!("unverified"),
            &Value::Null
        ]
    );
    assert_eq!(read("")["title"], "file name");
    assert_eq!(field("type: [a, b]", "front")["type"], json!(["a", "b"]));
}

#[test]
fn invalid_yaml_gives_the_line_of_the_file_and_the_body() {
    for bad in [
        "title: Plan: two",
        "- @handle",
        "title: \"a \"b\" c\"",
        "<<<<<<< HEAD\na: 1\n=======\n>>>>>>> x",
    ] {
        let page = read(&format!("---\ntype: Note\n{bad}\n---\nBody\n"));
        let error = page["error"].as_str().unwrap();
        assert!(error.starts_with("line 3: invalid YAML"), "{bad}: {error}");
        assert_eq!(page["body"], "Body\n");
    }
    let unclosed = read("---\ntype: Note\n\nBody\n");
    assert!(unclosed["error"].as_str().unwrap().contains("never closed"));
    assert!(unclosed["body"].as_str().unwrap().contains("Body"));
}

#[test]
fn templates_and_unquoted_links_are_no_failure() {
    assert_eq!(
        field("created: {{date}}\nup: [[Home]]", "front")["up"],
        json!([["Home"]])
    );
}

#[test]
fn tags_in_every_spelling() {
    for tags in [
        "a, b",
        "\"[a, b]\"",
        "[a, null, b]",
        "\n  - a\n  -\n  - '#b'",
        "['#a', b]",
        "\"#a #b\"",
        "[a,\n  b]",
    ] {
        assert_eq!(
            field(&format!("tags: {tags}"), "tags"),
            json!(["a", "b"]),
            "{tags}"
        );
    }
}

#[test]
fn text_is_kept_as_typed() {
    for title in ["1.10", "2026", "no", "0x1DA9430", "1e3", "007", "TRUE"] {
        assert_eq!(field(&format!("title: {title}"), "title"), title);
        assert_eq!(
            field(&format!("slow: &path 1\ntitle: {title}"), "title"),
            title
        );
    }
    assert_eq!(
        field("aliases: [0x1DA9430]", "front")["aliases"][0],
        "0x1DA9430"
    );
    assert_eq!(field("summary: Short.", "description"), "Short.");
    assert_eq!(field("a: &x Shared\ntitle: *x", "title"), "Shared");
}

#[test]
fn the_time_of_the_last_change() {
    for key in ["timestamp", "updated", "updatedAt"] {
        assert_eq!(
            field(&format!("{key}: 2026-01-05T10:00:00+01:00"), "updated"),
            "2026-01-05T09:00:00Z"
        );
    }
    assert_eq!(
        field(
            "updated: 2020-01-01\ngenerated: { by: a/1, at: 2026-01-05 }",
            "updated"
        ),
        "2026-01-05T00:00:00Z"
    );
}

#[test]
fn a_page_is_stale_from_its_instant_on() {
    for (instant, is_stale) in [
        ("2026-07-01", true),
        ("2026-07-02", false),
        ("2026-07-01T12:00:00", true),
        ("2026-07-01 12:00:01", false),
        ("2026-07-01T13:00:00+02:00", true),
        ("2026-07-01T12:00:00.5Z", false),
        ("05/01/2030", true),
    ] {
        assert_eq!(
            field(&format!("stale_after: {instant}"), "stale"),
            is_stale,
            "{instant}"
        );
    }
}

#[test]
fn trust_needs_a_named_verifier() {
    for (verified, trust) in [
        ("{ by: human:me, at: 2026-01-01 }", "human-reviewed"),
        ("[{ by: process:a }, { by: human:me }]", "human-reviewed"),
        ("[{ by: agent/1, at: 2026-01-01 }]", "machine-confirmed"),
        ("2026-01-01", "unverified"),
        ("true", "unverified"),
    ] {
        assert_eq!(
            field(&format!("verified: {verified}"), "trust"),
            trust,
            "{verified}"
        );
    }
}

#[test]
fn other_statuses_are_kept() {
    assert_eq!(field("status: active", "status"), "active");
    assert_eq!(
        field("status: [\"[[Published]]\"]", "status"),
        "[[Published]]"
    );
}

#[test]
fn files_as_windows_saves_them() {
    assert_eq!(read("\u{feff}---\r\ntitle: Café\r\n---")["title"], "Café");
    let it = Scratch::wiki(&[("good", "")]);
    it.write("wiki/latin.md", b"---\ntitle: Caf\xe9\n---\n");
    assert_eq!(
        it.ok("okf-front --map .error wiki"),
        ["null", "line 2: not UTF-8; save the file as UTF-8"]
    );
}

#[test]
fn only_a_heading_that_heads_the_whole_page_is_its_title() {
    let it = Scratch::wiki(&[
        ("a", "# Assam\n\n## Taste\n"),
        ("b", "Intro.\n\n## Taste\n"),
        ("c", "## Taste\n\n## Price\n"),
    ]);
    assert_eq!(it.ok("okf-front --map .title wiki"), ["Assam", "b", "c"]);
}
