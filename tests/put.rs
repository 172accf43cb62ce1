//! `okf-put`: pages and raw sources from stdin.

use crate::scratch::{NONE, Scratch, note};

#[test]
fn a_fenced_page_is_unwrapped_and_stamped_only_when_its_body_changes() {
    let it = Scratch::wiki(&[]);
    it.write("page", format!("```markdown\n{}```\n", note("", "Text.\n")));
    it.ok("okf-put --root wiki a/b --by agent/1 -w < page");
    assert_eq!(
        it.read("wiki/a/b.md"),
        note(
            "generated: { by: agent/1, at: \"2026-07-01T12:00:00Z\" }",
            "Text.\n"
        )
    );
    assert_eq!(
        it.ok("okf-put --root wiki a/b --now 2027-01-01 < page"),
        NONE
    );
    it.ok("echo Other. | okf-put --root wiki a/b --now 2027-01-01 -w");
    assert_eq!(
        it.ok("okf-front --map '.type, .updated' wiki"),
        ["Note", "2027-01-01T00:00:00Z"]
    );
}

#[test]
fn what_would_damage_the_wiki_is_refused() {
    let it = Scratch::wiki(&[]);
    for (id, text, message) in [
        ("a", note("title: a: b", ""), "line 3"),
        ("a", note("", &note("", "")), "second frontmatter"),
        ("a", String::new(), "empty"),
        ("../a", note("", ""), "refused"),
    ] {
        it.write("page", text);
        it.exits(2, &format!("okf-put --root wiki {id} -w < page"), message);
    }
    assert_eq!(it.tree(".").len(), 2);
}

#[test]
fn text_is_appended_to_a_page_or_a_section() {
    let it = Scratch::wiki(&[("a", "# One\n\n- a\n\n# Two\n\nText.[^n]\n\n[^n]: Note\n")]);
    it.ok("echo '- b' | okf-put a --section One -w; echo End. | okf-put a --append -w");
    it.has(
        "wiki/a.md",
        "# One\n\n- a\n- b\n\n# Two\n\nText.[^n]\n\nEnd.\n\n[^n]: Note\n",
    );
}

#[test]
fn a_raw_source_is_never_replaced() {
    let it = Scratch::wiki(&[]);
    it.ok("echo said | okf-put --root wiki --source call.txt --origin 'a \"call\"' -w");
    it.has("sources/call.txt.meta.json", r#""origin": "a \"call\"""#);
    it.exits(
        1,
        "echo other | okf-put --root wiki --source call.txt -w",
        "never replaced",
    );
    it.exits(
        2,
        "echo other | okf-put --root wiki --source ../call.txt -w",
        "refused",
    );
    assert_eq!(it.read("sources/call.txt"), "said\n");
}

#[test]
fn rewriting_a_page_does_not_clear_its_flags() {
    let it = Scratch::wiki(&[]);
    it.page(
        "a",
        "contradictions: [{ with: b.md, severity: hard }]",
        "Old.",
    );
    it.ok("printf -- '---\\ntype: Note\\n---\\nNew.\\n' | okf-put wiki/a.md -w");
    it.has("wiki/a.md", "New.");
    it.exits(1, "okf-lint wiki", "");
}

#[test]
fn frontmatter_in_a_fence_is_the_pages_one_frontmatter() {
    let it = Scratch::wiki(&[]);
    it.write(
        "reply",
        "```yaml\n---\ntype: Guide\n---\n```\n\nBoil the water.\n",
    );
    assert_eq!(
        it.ok("okf-put --root wiki tea -w < reply | okf-front --map .type"),
        ["Guide"]
    );
    it.lacks("wiki/tea.md", "```");
}
