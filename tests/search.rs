//! `okf-search`.

use serde_json::json;

use crate::scratch::{NONE, Scratch};

fn ids(it: &Scratch, query: &str) -> Vec<String> {
    it.ok(&format!("okf-search '{query}' --map .id wiki"))
}

#[test]
fn fields_weigh_more_than_the_body_and_deprecated_pages_less() {
    for field in [
        "title: Oolong tea",
        "aliases: [Oolong tea]",
        "tags: [oolong]",
        "description: Of oolong.",
    ] {
        let it = Scratch::wiki(&[("a", "Some oolong here."), ("z", "Nothing.")]);
        it.page("b", field, "Some words here.");
        assert_eq!(ids(&it, "oolong"), ["b", "a"], "{field}");
    }
    let it = Scratch::wiki(&[("b", "Oolong."), ("c", "# Title\n\n## Oolong\n")]);
    it.page("a", "status: deprecated", "Oolong.");
    assert_eq!(ids(&it, "oolong"), ["c", "b", "a"]);
}

#[test]
fn words_match_in_their_other_forms() {
    let it = Scratch::wiki(&[
        ("stem", "Refunded orders."),
        ("fold", "The Café in Straße."),
        ("zh", "顾客可以申请退款。"),
        ("ja", "返金のポリシーについて"),
        ("ko", "서울에서 만나요."),
        ("code", "Join on `order_id`."),
        ("words", "The id of an order."),
    ]);
    for (query, first) in [
        ("refunding", "stem"),
        ("cafe STRASSE", "fold"),
        ("退款", "zh"),
        ("ポリシー", "ja"),
        ("서울", "ko"),
        ("order_id", "code"),
    ] {
        assert_eq!(ids(&it, query)[0], first, "{query}");
    }
    assert_eq!(ids(&it, "absent"), NONE);
}

#[test]
fn a_phrase_must_stand_in_the_page() {
    let it = Scratch::wiki(&[("a", "Revenue, net."), ("b", "Our net\nrevenue.")]);
    assert_eq!(ids(&it, "\"net revenue\""), ["b"]);
}

#[test]
fn a_hit_has_its_best_line() {
    let it = Scratch::wiki(&[("a", "Tea.\n\nGreen **tea** is [steamed](b.md).\n")]);
    assert_eq!(
        it.json("okf-search 'steam tea' --map '[.line, .snippet]' wiki"),
        [json!([6, "Green tea is steamed."])]
    );
}

#[test]
fn it_ranks_what_it_is_given() {
    let it = Scratch::shop();
    assert_eq!(
        it.ok("okf-front --where '.type == \"Guide\"' wiki | okf-search refund --map .type"),
        ["Guide"]
    );
    assert_eq!(
        it.ok("okf-search daylight --sources sources --format paths wiki"),
        ["sources/warehouse-notes.txt"]
    );
    it.write("queries", "\u{feff}refund policy\r\n\r\nmargin\r\n");
    let hits = it.ok("okf-search --queries queries -k 1 --map '.query + \": \" + .id' wiki");
    assert_eq!(
        hits,
        ["refund policy: policies/refunds", "margin: metrics/margin"]
    );
}

#[test]
fn semantic_search_says_when_it_has_no_model() {
    Scratch::shop().exits(2, "okf-search --semantic tea wiki", "OKF_EMBED_MODEL");
}

#[test]
fn names_fields_signs_and_parts_of_words_are_found() {
    let it = Scratch::wiki(&[
        ("camel", "Call `parseXMLHeader` first."),
        ("cpp", "It is in C++17."),
        ("sharp", "It is in C#."),
        ("c", "It is written in C, as ever."),
        ("new", "Use v1.22.4 here."),
        ("old", "Use 4.22.1 or 22.4.1 here."),
        ("hebrew", "שָׁלוֹם"),
        ("long", "Fermentation takes days."),
    ]);
    it.page("kiln", "title: Firing\nowner: {team: [Potters]}", "Hot.");
    for (query, first) in [
        ("xml header", "camel"),
        ("parseHeader", "camel"),
        ("c++", "cpp"),
        ("C#", "sharp"),
        ("1.22.4", "new"),
        ("1.22", "new"),
        ("שלום", "hebrew"),
        ("fermentat*", "long"),
        ("kiln", "kiln"),
        ("potters", "kiln"),
    ] {
        assert_eq!(ids(&it, query)[0], first, "{query}");
    }
    assert_eq!(ids(&it, "C"), ["c"]);
    assert_eq!(
        it.exits(
            0,
            "okf-search fremantation wiki; okf-search fermnetation wiki",
            "did you mean fermentation?"
        ),
        NONE
    );
}

#[test]
fn hops_reach_pages_that_are_linked_or_named() {
    let it = Scratch::wiki(&[("noise", "Nothing.")]);
    it.page(
        "blend",
        "title: Morning Blend",
        "It is bought from Hill Estate, and packed [here](depot.md).",
    );
    it.page("estate", "title: Hill Estate (farm)", "Run by Ada Reed.");
    it.page("depot", "title: Depot", "By the river.");
    it.page("ada", "title: Ada Reed", "Born in 1970.");
    let found = |hops| {
        it.json(&format!(
            "okf-search --hops {hops} 'who grows morning blend' --map '[.id, .via]' wiki"
        ))
    };
    assert_eq!(found(0), [json!(["blend", null])]);
    assert_eq!(
        found(1)[1..],
        [json!(["depot", "blend"]), json!(["estate", "blend"])]
    );
    assert_eq!(found(2)[3], json!(["ada", "estate"]));
    // A page that was not given is not reached.
    assert_eq!(
        it.ok("okf-search --hops 1 blend --map .id wiki/blend.md wiki/ada.md"),
        ["blend"]
    );
}

#[test]
fn several_wikis_are_ranked_on_one_scale() {
    let it = Scratch::wiki(&[
        ("a", "Oolong."),
        ("b", "Oolong, and more."),
        ("c", "Nothing."),
    ]);
    let together = it.json("okf-search oolong --map '[.id, .score]' wiki");
    it.ok("mkdir other; cp wiki/okf.yaml other; mv wiki/b.md other");
    assert_eq!(
        it.json("okf-search oolong --map '[.id, .score]' other wiki"),
        together
    );
}

#[test]
fn sources_of_any_kind_are_searched_as_passages() {
    let it = Scratch::wiki(&[("a", "Nothing.")]);
    it.write(
        "sources/notes.md",
        "# Tea\n\nIt is green.\n\n# Cups\n\nThey are glazed.\n",
    );
    it.write("sources/mail.eml", "From: a@example.invalid\nSubject: Kiln\nContent-Transfer-Encoding: base64\n\nVGhlIGtpbG4gY3JhY2tlZC4=\n");
    assert_eq!(
        it.json("okf-search glazed --sources sources --map '[.path, .line, .lines[0]]' wiki"),
        [json!(["sources/notes.md", 7, 5])]
    );
    assert_eq!(
        it.ok("okf-search cracked --sources sources --map .snippet wiki"),
        ["The kiln cracked."]
    );
}
