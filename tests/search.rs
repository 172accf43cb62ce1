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
