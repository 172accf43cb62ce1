//! Finding one's way on the site: the home page, the feed and the lists. Its search is in `live/browser.rs`.

use crate::scratch::Scratch;
use crate::site::assert_links_hold;

#[test]
fn the_home_page_introduces_the_wiki() {
    let it = Scratch::wiki(&[
        ("overview", "Start with [[tea]]."),
        ("conventions", "Purpose: what the *tasters* know."),
    ]);
    it.write(
        "sources/may.md",
        "---\ndate: 2026-05-04\n---\nThe tea came from Uji.\n",
    );
    it.write(
        "sources/june.md",
        "---\ndate: 2026-06-09\n---\nThe pots are blue.\n",
    );
    it.ok("printf '=== pots\\nThe pots are blue.^[june.md:4]\\n=== tea\\nThe tea came from Uji.^[may.md:4]\\n' | okf-submit --root wiki -w
           okf-set --verify --by human:me wiki/tea.md -w; okf-site --out public wiki");
    let home = it.read("public/index.html");
    let mut rest = home.as_str();
    for words in [
        "what the tasters know.",
        "Where to start",
        "overview.html",
        "tea.html",
        "What is new",
        "9 June 2026",
        "The pots are blue.",
        "4 May 2026",
        "How the pages stand",
    ] {
        rest = rest
            .split_once(words)
            .unwrap_or_else(|| panic!("{words}: {home}"))
            .1;
    }
    it.ok("okf-set private:=true wiki/conventions.md -w; okf-site --out public wiki");
    it.lacks("public/index.html", "tasters");
}

#[test]
fn the_feed_says_what_happened_to_each_page() {
    let it = Scratch::wiki(&[
        ("edited", "Tea."),
        ("from", "A longer text, by which git knows it."),
    ]);
    it.page(
        "dated",
        "last_updated: 2026-02-03\ndescription: \"A bell \\a rings \\uFFFF.\"",
        "Tea.",
    );
    it.commit();
    it.page("late", "timestamp: 2001-01-01", "Tea.");
    it.ok("echo More. >> wiki/edited.md; mv wiki/from.md wiki/moved.md");
    it.commit();
    it.page("waiting", "timestamp: 2001-01-01", "Tea.");
    it.ok("okf-site --out public wiki");
    let feed = it.read("public/feed.xml");
    for (page, event) in [
        ("edited", "edited"),
        ("moved", "moved"),
        ("late", "new"),
        ("waiting", "new"),
        ("dated", "updated"),
    ] {
        let entry = feed
            .split("<entry>")
            .find(|it| it.contains(&format!("<title>{page}<")))
            .unwrap();
        assert!(
            entry.contains(&format!("term=\"{event}\"")) && !entry.contains("2001-"),
            "{entry}"
        );
    }
    assert!(feed.contains("2026-02-03") && !feed.contains(['\u{7}', '\u{ffff}']));
}

#[test]
fn a_long_list_has_letters_and_a_pager_at_both_ends() {
    let it = Scratch::wiki(&[]);
    for at in 0..250 {
        it.page(
            &format!("f/p{at}"),
            &format!("title: {} {at}", ["apple", "Élan", "Zinc", "4x4"][at % 4]),
            "Tea.",
        );
    }
    it.ok("okf-site --out public wiki");
    let list = it.read("public/f/index.html");
    for words in [">#</a>", ">A</a>", ">E</a>", ">Z</a>", "rel=\"next\""] {
        assert_eq!(list.matches(words).count(), 2, "{words}");
    }
    assert_links_hold(&it);
}

#[test]
fn a_tag_is_one_list_in_any_case() {
    let it = Scratch::wiki(&[]);
    it.page("a", "tags: [Tea, TEA]", "Hot.");
    it.page("b", "tags: [tea]", "Cold.");
    it.ok("okf-site --out public wiki");
    it.has("public/-/tags.html", "Tea</a><p>2 pages");
    assert_links_hold(&it);
}

#[test]
fn a_question_finds_the_page_of_its_subject() {
    let it = Scratch::wiki(&[]);
    it.page(
        "a",
        "title: Kiln",
        "It is hot, and stands in the yard behind the house.",
    );
    it.page(
        "b",
        "title: Kiln rota\ntags: [kiln]",
        "The kiln, the kiln, the kiln.",
    );
    it.page("c", "title: 扩散模型", "它生成图像。");
    it.page(
        "d",
        "title: 问题",
        "什么是训练？什么是推理？扩散模型是什么？",
    );
    for (question, page) in [("what is a kiln?", "a"), ("什么是扩散模型", "c")] {
        assert_eq!(
            it.ok(&format!("okf-search -k 1 '{question}' wiki --map .id")),
            [page]
        );
    }
}
