//! `okf-index`.

use crate::scratch::{NONE, Scratch};

#[test]
fn every_folder_gets_an_index_whose_lines_are_links() {
    let it = Scratch::wiki(&[("sub/deep/b", "# B")]);
    it.page(
        "a (1)",
        "title: 'A] [x'\ndescription: \"See [[b]].\\nNow.\"",
        "",
    );
    it.exits(1, "okf-index --fail wiki", "");
    it.ok("okf-index -w wiki; okf-index --fail wiki");
    let listing = "# Note\n\n* [A\\] \\[x](a%20%281%29.md) - See \\[\\[b\\]\\]. Now.\n\n# Subdirectories\n\n* [sub](sub/index.md) - 1 page\n";
    assert_eq!(
        it.read("wiki/index.md"),
        format!(
            "---\nokf_version: \"0.2\"\n---\n\n<!-- okf:index -->\n\n{listing}\n<!-- /okf:index -->\n"
        )
    );
    it.has("wiki/sub/deep/index.md", "* [B](b.md)\n");
    it.assert_sound();
}

#[test]
fn prose_around_a_marked_region_stays() {
    for marker in ["okf:index", "wiki:pages:auto"] {
        let it = Scratch::wiki(&[("a", "")]);
        it.write(
            "wiki/index.md",
            format!("Welcome.\r\n\r\n<!-- {marker} -->\r\nold\r\n<!-- /{marker} -->\r\nBye."),
        );
        it.ok("okf-index -w wiki");
        let region =
            format!("<!-- {marker} -->\r\n\r\n# Note\r\n\r\n* [a](a.md)\r\n\r\n<!-- /{marker} -->");
        assert_eq!(
            it.read("wiki/index.md"),
            format!("Welcome.\r\n\r\n{region}\r\nBye.")
        );
    }
}

#[test]
fn an_unmarked_index_is_taken_over_only_if_it_has_no_prose() {
    let it = Scratch::wiki(&[("sub/a", "")]);
    it.write(
        "wiki/index.md",
        "# Folders\n\n* [Sub](sub/) - All about tea\n* [Gone](gone.md)\n",
    );
    it.write("wiki/sub/index.md", "Read [a](a.md) first.\n");
    it.ok("okf-index -w wiki; okf-index --fail wiki");
    it.has("wiki/index.md", "* [sub](sub/index.md) - All about tea\n");
    it.lacks("wiki/index.md", "Gone");
    it.has(
        "wiki/sub/index.md",
        "Read [a](a.md) first.\n\n<!-- okf:index -->",
    );
}

#[test]
fn a_stream_refreshes_only_its_folders_and_those_above() {
    let it = Scratch::wiki(&[("x/a", ""), ("y/b", "")]);
    assert_eq!(
        it.ok("echo wiki/x/a.md | okf-index --format paths"),
        ["wiki/index.md", "wiki/x/index.md"]
    );
}

#[test]
fn shards_keep_to_the_budget_and_are_no_concepts() {
    let it = Scratch::wiki(&[]);
    let page = |n: usize| {
        let tag = ["green", "black", "herbal"][n % 3];
        it.page(
            &format!("teas/p{n}"),
            &format!("title: Tea {n}\ntags: [{tag}]\ndescription: A {tag} tea from garden {n}."),
            "",
        );
    };
    (0..400).for_each(page);
    it.ok("okf-index --budget 400 -w wiki");
    let indexes: Vec<String> = it
        .tree("wiki")
        .into_iter()
        .filter(|(file, _)| file.ends_with("index.md"))
        .map(|it| it.1)
        .collect();
    assert!(indexes.iter().all(|text| {
        tiktoken_rs::cl100k_base_singleton()
            .encode_ordinary(text)
            .len()
            <= 400
    }));
    assert_eq!(indexes.concat().matches("[Tea ").count(), 400);
    it.has("wiki/teas/index.md", "herbal");
    assert_eq!(
        it.ok("okf-index wiki; okf-lint --level orphan=off wiki"),
        NONE
    );
    assert_eq!(
        (
            it.ok("okf-ls wiki").len(),
            it.ok("okf-links --orphans wiki").len()
        ),
        (400, 400)
    );
    page(400);
    let changed = it.ok("okf-index -w wiki").len();
    assert!(
        changed <= 7 && indexes.len() > 25,
        "{changed} of {}",
        indexes.len()
    );
    it.ok("okf-index --budget 0 -w wiki; test ! -e wiki/teas/index.d");
}

#[test]
fn an_index_with_odd_fences_of_its_own_does_not_grow() {
    for written in [
        "```a``` is code.\n",
        "~~~\n```\n~~~\n",
        "````\n```\n````\n",
        "```\nnever closed\n",
    ] {
        let it = Scratch::wiki(&[("a", "")]);
        it.write("wiki/index.md", format!("Start here.\n\n{written}"));
        let (code, why) = if written.contains("never closed") {
            (2, "never closed")
        } else {
            (0, "")
        };
        it.exits(code, "okf-index -w wiki", why);
        let first = it.read("wiki/index.md");
        assert_eq!(first.contains("(a.md)"), code == 0, "{first}");
        it.exits(code, "okf-index -w wiki", why);
        assert_eq!(it.read("wiki/index.md"), first);
    }
}
