//! The draft of OKF 0.3 is read where the root index declares it, and 0.2 is what is written.

use crate::scratch::{NONE, Scratch};

/// What a command prints for the same pages under 0.2, and under 0.3.
fn under_both(pages: &[(&str, &str)], command: &str) -> [String; 2] {
    ["0.2", "0.3"].map(|version| {
        let it = Scratch::wiki(&[]);
        it.write(
            "wiki/index.md",
            format!("---\nokf_version: \"{version}\"\n---\n"),
        );
        pages
            .iter()
            .for_each(|(id, text)| it.write(&format!("wiki/{id}.md"), text));
        it.run(&format!("{command} --format text"))
            .out
            .trim_end()
            .replace('\n', "; ")
    })
}

#[test]
fn a_review_from_before_the_content_earns_no_tier() {
    let page = "---\ntype: Note\ngenerated: { by: a/1, at: 2026-03-01T00:00:00Z }\nverified: { by: human:a, at: 2026-02-01T00:00:00Z }\n---\n";
    assert_eq!(
        under_both(&[("a", page)], "okf-front wiki --map .trust"),
        ["human-reviewed", "unverified"]
    );
}

#[test]
fn a_file_with_no_type_is_only_a_warning() {
    let command = "okf-lint wiki --only type-missing --map .severity";
    assert_eq!(
        under_both(&[("a", "---\ntitle: A\n---\n")], command),
        ["error", "warning"]
    );
}

#[test]
fn a_scalar_is_one_tag_and_a_path_starts_at_its_file() {
    let pages = [
        (
            "sub/a",
            "---\ntype: Note\ntags: black, green\nresource: b.md\n---\n",
        ),
        ("b", ""),
    ];
    assert_eq!(
        under_both(&pages, "okf-front wiki/sub --map '.tags[]'"),
        ["black; green", "black, green"]
    );
    assert_eq!(
        under_both(&pages, "okf-links wiki/sub --map .state"),
        ["ok", "missing"]
    );
}

#[test]
fn nothing_is_attested_without_an_attester() {
    let page = "---\ntype: Attested Computation\nruntime: sqlite\n---\n### Computation\n\n```sql\nSELECT 7\n```\n";
    let command = "okf-bind wiki/a.md | okf-run --sqlite \"$CHECKOUT/examples/shop/shop.db\" | okf-attest --map .ok";
    let [earlier, draft] = under_both(&[("a", page)], command);
    assert!(earlier == "true" && draft != "true", "{earlier}, {draft}");
}

#[test]
fn a_successor_is_a_link_that_a_move_repairs_and_the_roots_keys_are_kept() {
    let it = Scratch::wiki(&[("new", "")]);
    it.page("old", "status: deprecated\nsuperseded_by: new.md", "");
    it.write(
        "wiki/index.md",
        "---\nokf_version: \"0.2\"\ntitle: Tea\nlicense: MIT\n---\n",
    );
    it.ok("okf-mv wiki/new.md wiki/now/new.md -w; okf-index -w wiki");
    it.has("wiki/old.md", "superseded_by: now/new.md");
    it.has("wiki/index.md", "title: Tea\nlicense: MIT");
    assert_eq!(it.ok("okf-lint --only index-structure wiki"), NONE);
}
