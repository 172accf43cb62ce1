//! Links as real wikis have them, and the views of the graph.

use crate::scratch::{NONE, Scratch};

fn wiki() -> Scratch {
    let headings = "# Set-up & Use!\n# Twice\n# Twice\n<a id=\"old\"></a>\n\nA block. ^block\n";
    let it = Scratch::wiki(&[
        ("a/b", headings),
        ("my page", ""),
        ("f(1)", ""),
        ("Node.js 2.0", ""),
        ("cafe\u{301}", ""),
    ]);
    it.page("delta-lake", "title: The Lakehouse\naliases: [DL]", "");
    for file in [
        "wiki/a/sub/index.md",
        "wiki/a/q.sql",
        "wiki/img/pic.png",
        "src/main.rs",
    ] {
        it.write(file, "");
    }
    it
}

#[track_caller]
fn resolved(it: &Scratch, front: &str, body: &str) -> Vec<String> {
    it.page("a/from", front, body);
    it.ok(r#"okf-links --map '[.state, .target, .hint] | map(values) | join(" ")' wiki/a/from.md"#)
}

#[test]
fn each_spelling_leads_to_its_target() {
    let it = wiki();
    let to_b = [
        "[x](/a/b.md)",
        "[x](../a/b.md)",
        "[x](b)",
        "[x](b.md?x=1)",
        "[x](b.md#set-up--use)",
        "[x](b.md#twice-1)",
        "[x](b.md#old)",
        "[x][ref]\n\n[ref]: b.md",
        "[two\nlines](b.md)",
        "[a [b] c](b.md)",
        "[x](b.md \"title\")",
        "[[B]]",
        "[[b|label]]",
        "| h |\n|---|\n| [[b\\|label]] |",
        "| h |\n|---|\n| [[b|label]] |",
        "[[b#Set-up & Use]]",
        "[[b#^block]]",
        "[[a/b]]",
        "<a href=\"b.md\">x</a>",
    ];
    for link in to_b {
        assert_eq!(resolved(&it, "", link), ["ok a/b"], "{link}");
    }
    for (link, expected) in [
        ("[x](sub/)", "ok a/sub/index"),
        ("[x](/my%20page.md)", "ok my page"),
        ("[x](</my page.md>)", "ok my page"),
        ("[x](/f(1).md)", "ok f(1)"),
        ("[x](q.sql)", "ok a/q.sql"),
        ("![x](/img/pic.png)", "ok img/pic.png"),
        ("![[pic.png]]", "ok img/pic.png"),
        ("[[Node.js 2.0]]", "ok Node.js 2.0"),
        ("[[CAFÉ]]", "ok cafe\u{301}"),
        ("# Here\n[[#Here]]", "ok a/from"),
        ("# Set-up & Use\n[[from#set up use]]", "ok a/from"),
        ("Text. ^mine\n\n[x](from.md#^mine)", "ok a/from"),
        ("[x](#twice-1)", "missing-anchor a/from"),
        ("# Here\n[x](b.md#here)", "missing-anchor a/b"),
        ("[x](b.md#twice-2)", "missing-anchor a/b"),
        ("[x](https://example.com/a.md)", "external"),
        ("[x](../../src/main.rs)", "outside"),
        ("[x](../../src/gone.rs)", "missing"),
        ("[x](/wiki/a/b.md)", "missing a/b"),
        ("[x](/delta-lakes.md)", "missing delta-lake"),
    ] {
        assert_eq!(resolved(&it, "", link), [expected], "{link}");
    }
}

#[test]
fn code_and_comments_hold_no_links() {
    let body = "`[[a]]` <!-- [x](b.md) --> %% [[c]]\n\n[x](d.md) %% grep '[[:space:]]'\n\n```\n[[e]]\n```\n\n    [[f]]\n";
    assert_eq!(resolved(&wiki(), "", body), NONE);
}

#[test]
fn a_name_matches_a_slug_title_or_alias_if_only_one_fits() {
    let it = wiki();
    it.page("a/from", "", "[[Delta Lake]] [[the lakehouse]] [[DL]]");
    assert_eq!(
        it.ok("okf-links --map .matched wiki/a/from.md"),
        ["slug", "title", "alias"]
    );
    it.page("other", "aliases: [DL]", "");
    assert_eq!(resolved(&it, "", "[[DL]]"), ["missing"]);
    it.page("other", "title: Twin\naliases: [twin, TWIN]", "");
    assert_eq!(resolved(&it, "", "[[Twin]]"), ["ok other"]);
}

#[test]
fn of_two_namesakes_the_exact_path_wins_then_the_folder_then_the_shortest() {
    let it = Scratch::wiki(&[("x/y/n", ""), ("z/n", "")]);
    assert_eq!(resolved(&it, "", "[[n]]"), ["ok z/n"]);
    it.page("a/n", "", "");
    assert_eq!(resolved(&it, "", "[[n]]"), ["ok a/n"]);
    it.page("n", "", "");
    assert_eq!(resolved(&it, "", "[[n]]"), ["ok n"]);
    assert!(!it.ok("okf-lint --only name-collision wiki").is_empty());
}

#[test]
fn fields_are_links_where_they_hold_a_path() {
    let it = wiki();
    for front in [
        "employer: \"[[b]]\"",
        "up: [[b]]",
        "sources: [{ id: x, resource: b.md }]",
        "sources: [b]",
        "sources: [{ file: a/b.md, hash: x }]",
        "computation: a/b.md",
        "executor: { resource: /a/b.md }",
        "attester:\n  resource: ./b.md",
    ] {
        assert_eq!(resolved(&it, front, ""), ["ok a/b"], "{front}");
        assert_eq!(it.ok("okf-links --map .syntax wiki/a/from.md"), ["field"]);
    }
    assert_eq!(
        resolved(&it, "sources: [{ resource: all queries in project X }]", ""),
        NONE
    );
}

#[test]
fn backlinks_orphans_and_wanted_pages() {
    let it = Scratch::wiki(&[
        ("a", "[[b]]\n[[rare]] [[common]]"),
        ("b", "[[common]] [[common]]"),
        ("c", "[[c]]"),
    ]);
    it.write("wiki/index.md", "* [[a]]\n* [[c]]\n");
    assert_eq!(
        it.ok("okf-links --to b --map '[.id, .line]' wiki"),
        [r#"["a",4]"#]
    );
    assert_eq!(it.ok("okf-links --orphans --map .id wiki"), ["a", "c"]);
    assert_eq!(it.ok("okf-links --orphans wiki/b.md"), NONE);
    assert_eq!(
        it.ok("okf-links --wanted --map '[.wanted, .count]' wiki"),
        [r#"["common",2]"#, r#"["rare",1]"#]
    );
}

#[test]
fn a_picture_shows_trust_and_staleness_and_keeps_names_as_text() {
    let it = Scratch::wiki(&[("q\"]", "")]);
    it.page(
        "a",
        "verified: { by: human:me }\nstale_after: 2020-01-01",
        "[x](q%22%5D.md)",
    );
    let dot = it.text("okf-links --format dot wiki");
    assert!(
        dot.contains(r##"n0 [label="a", fillcolor="#b7e4c7", color="#d00000"]"##)
            && dot.contains("n0 -> n1")
    );
    assert!(
        it.text("okf-links --format mermaid wiki")
            .contains("n1[\"q#34;#93;\"]")
    );
}

#[test]
fn mentions_are_names_in_prose_that_lack_a_link() {
    let it = Scratch::wiki(&[(
        "a",
        "`Green Tea` is code.\n\nWe sell green\ntea, Green Tea and [cups](cups.md). Cups break. So do Twins.\n",
    )]);
    for (id, title) in [
        ("green", "Green Tea"),
        ("tea", "Tea"),
        ("cups", "Cups"),
        ("t1", "Twins"),
        ("t2", "Twins"),
    ] {
        it.page(id, &format!("title: {title}"), "Words.");
    }
    assert_eq!(
        it.json("okf-links --mentions --map '[.id, .line, .text, .target]' wiki"),
        [serde_json::json!(["a", 6, "green tea", "green"])]
    );
    it.write("sources/new.txt", "We sell more, and cups break.\n");
    assert!(
        it.text("okf-todo --op read wiki | okf-brief")
            .contains("a: \"green tea\" could link to green")
    );
}
