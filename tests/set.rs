//! `okf-set` changes what it is asked to, and no other byte.

use proptest::prelude::*;

use crate::scratch::{NONE, Scratch, seeded};

#[track_caller]
fn edited(before: &str, arguments: &str) -> String {
    let it = Scratch::new();
    it.write("a.md", before);
    it.ok(&format!("okf-set {arguments} a.md -w"));
    it.read("a.md")
}

#[test]
fn comments_quotes_order_and_line_ends_stay() {
    let page = "\u{feff}---\r\n# Why\r\nwhen: 2026-01-05  # a day\r\nstatus: 'draft' # for now\r\nv: &v 1.10\r\nw: *v\r\n---\r\nBody";
    assert_eq!(
        edited(page, "status=stable"),
        page.replace("'draft'", "stable")
    );
    assert_eq!(
        edited(page, "--unset when"),
        page.replace("when: 2026-01-05  # a day\r\n", "")
    );
    assert_eq!(
        edited(page, "n:=2.50"),
        page.replace("*v\r\n", "*v\r\nn: 2.50\r\n")
            .replace("\nn:", "\n\"n\":")
    );
}

#[test]
fn lists_keep_their_style() {
    for (before, arguments, after) in [
        (
            "tags: [a,\n  b] # mine",
            "tags+=c",
            "tags: [a,\n  b, c] # mine",
        ),
        (
            "tags:\n- a # first\n- b",
            "tags+=c tags-=b",
            "tags:\n- a # first\n- c",
        ),
        ("tags: a, b", "tags+=c tags+=a", "tags: [a, b, c]"),
        (
            "executor:\n    resource: x # r",
            "executor.resource=z",
            "executor:\n    resource: z # r",
        ),
    ] {
        assert_eq!(
            edited(&format!("---\n{before}\n---\n"), arguments),
            format!("---\n{after}\n---\n")
        );
    }
}

#[test]
fn a_verification_needs_an_actor() {
    let it = Scratch::wiki(&[]);
    it.page("a", "verified: { by: process:nightly, at: 2026-01-01 }", "");
    it.exits(2, "okf-set --verify wiki -w", "--by");
    it.ok("okf-set --verify --by human:me wiki -w");
    assert_eq!(
        it.ok("okf-front --map '.trust, .front.verified[].by' wiki"),
        ["human-reviewed", "process:nightly", "human:me"]
    );
}

#[test]
fn a_vault_is_made_conformant_and_a_broken_page_is_left_alone() {
    let it = Scratch::wiki(&[("typed", "")]);
    it.write("wiki/bare.md", "# Bare\n");
    it.ok("okf-front --where '.type == null' wiki | okf-set type=Memo -w; okf-lint wiki");
    assert_eq!(it.read("wiki/bare.md"), "---\ntype: Memo\n---\n# Bare\n");
    assert_eq!(
        it.ok("okf-set type=Memo --where '.type == \"Memo\"' wiki"),
        NONE
    );
    it.page("broken", "a: b: c", "");
    assert_eq!(
        it.exits(2, "okf-set x=1 wiki -w --map .id", "wiki/broken.md"),
        ["bare", "typed"]
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_value_stays_text(value in "(no|1\\.10|null|~|---|\\[\\[a\\]\\]|[ -~]|[\n\t\u{85}\u{2028}é]|: | #){1,4}") {
        let it = Scratch::wiki(&[("a", "Body")]).with("VALUE", &value);
        let page = it.json("okf-set \"one=$VALUE\" \"list+=$VALUE\" wiki -w > /dev/null; okf-front --body wiki").remove(0);
        assert_eq!(page["front"], serde_json::json!({ "type": "Note", "one": value, "list": [value] }));
        assert_eq!(page["body"], "Body");
    }
}

#[test]
fn a_list_of_types_and_a_lone_verification_are_kept() {
    let it = Scratch::wiki(&[]);
    it.write(
        "wiki/a.md",
        "---\ntype: [City]\nverified:\n  by: human:me # first\n  at: 2026-01-01\n---\n",
    );
    it.ok("okf-set type=Note --verify --by process:check wiki -w");
    let verified = "verified:\n  - by: human:me # first\n    at: 2026-01-01\n  - { by: process:check, at: \"2026-07-01T12:00:00Z\", x-okf-page: sha256:8398876c0c49b3c80bed59fa }\n";
    assert_eq!(
        it.read("wiki/a.md"),
        format!("---\ntype: Note\n{verified}types: [City]\n---\n")
    );
}

#[test]
fn a_key_that_is_nested_too_deep_is_refused_by_the_limits_name() {
    let it = Scratch::wiki(&[("a", "")]);
    it.exits(
        2,
        &format!("okf-set {}k=1 wiki", "k.".repeat(20_000)),
        "limit",
    );
}
