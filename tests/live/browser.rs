//! The site in browsers. `browser.mjs` is a reader, `search.mjs` types queries, and `review.mjs` is a reviewer.

use crate::scratch::{NONE, Scratch};
use crate::site::{HOSTILE, aged_shop};

#[test]
#[ignore = "needs Chromium and Node"]
fn a_reader_can_search_follow_links_and_open_evidence() {
    let it = aged_shop();
    it.write("wiki/hostile.md", HOSTILE);
    it.ok("okf-site --review --out public wiki; node \"$CHECKOUT/tests/live/browser.mjs\" public");
}

/// What the site finds for each query: the count, the ids and the first sentence.
fn in_browser(it: &Scratch, queries: &[&str]) -> Vec<serde_json::Value> {
    it.write("queries", queries.join("\n"));
    it.json("okf-site --out public wiki > /dev/null; node \"$CHECKOUT/tests/live/search.mjs\" public < queries")
}

fn library() -> Scratch {
    let long = format!(
        "{}The heron nests by the weir.\n",
        "Rain fell on the roof all day.\n\n".repeat(900)
    );
    let it = Scratch::wiki(&[("weather", &long)]);
    for (id, front, body) in [
        (
            "kiln",
            "title: Kiln",
            "It fires pots at 1,200 degrees, and cools for a day.",
        ),
        (
            "firing",
            "title: Firing the kiln",
            "A kiln is loaded by two. The kiln is fired on Fridays. Mind the kiln.",
        ),
        (
            "glaze",
            "title: Glazes\naliases: [Enamel]",
            "Pots are dipped, and then fired again. A day cools them.",
        ),
        (
            "old",
            "title: Wood stove\nsuperseded_by: api.md",
            "It burnt birch.",
        ),
        (
            "api",
            "title: The API",
            "Call fetchInvoiceTotals with an order_id, from C++ or Python 3.12.",
        ),
        (
            "c",
            "title: C",
            "An order has an id. Python 3 is 12 years old. Fetch the invoice.",
        ),
        (
            "de",
            "title: Verträge\nlang: de",
            "Die Verträge werden jedes Jahr im März erneuert.",
        ),
        ("zh-a", "title: 扩散模型", "它通过逐步去噪来生成图像。"),
        (
            "zh-b",
            "title: 常见问题",
            "什么是训练？什么是推理？扩散模型是什么时候出现的？天上有气球。",
        ),
    ] {
        it.page(id, front, body);
    }
    it
}

#[test]
#[ignore = "needs Chromium and Node"]
fn the_site_ranks_as_the_terminal_does() {
    let it = library();
    let queries = [
        "kiln",
        "Firing the kiln",
        "what is a kiln?",
        "enamel",
        "fired pots",
        "dipping",
        "birch",
        "1200",
        "\"cools for a day\"",
        "\"a day cools\"",
        "\"day a\"",
        "order_id",
        "invoice",
        "fetchInvoiceSums",
        "C++",
        "3.12",
        "Vertrage",
        "fri*",
        "the",
        "扩散模型",
        "什么是扩散模型",
    ];
    for (query, found) in queries.iter().zip(in_browser(&it, &queries)) {
        let at_terminal = it.run(&format!(
            "okf-search '{query}' wiki --map .id --format text"
        ));
        assert_eq!(
            found["ids"],
            serde_json::json!(Vec::from_iter(at_terminal.out.lines())),
            "{query}"
        );
    }
}

#[test]
#[ignore = "needs Chromium and Node"]
fn a_result_has_the_sentence_that_answers() {
    let found = in_browser(
        &library(),
        &[
            "heron",
            "\"nests by the weir\"",
            "Firing the ki",
            "什么是扩散模型",
            "天气",
            "\"nests on the weir\"",
        ],
    );
    for it in &found[..2] {
        assert_eq!(
            (&it["sentence"], &it["count"]),
            (&"The heron nests by the weir.".into(), &"1 page".into())
        );
    }
    assert_eq!(
        [&found[2]["ids"][0], &found[3]["ids"][0]],
        ["firing", "zh-a"]
    );
    for it in &found[4..] {
        assert_eq!(it["count"], "No page has those words.");
    }
}

fn review_in(browser: &str) {
    let it = aged_shop();
    it.replace("wiki/tables/orders.md", "One row", "A row is recorded");
    it.ok("okf-set --verify --by human:ida wiki/tables/orders.md -w");
    it.commit();
    it.replace("wiki/tables/orders.md", "is recorded", "is kept");
    it.ok(
        "sed -i 's/severity: soft/severity: hard/' wiki/policies/refunds.md wiki/guides/support.md",
    );
    assert_eq!(it.ok("okf-todo --for person wiki").len(), 3);
    it.ok(&format!(
        "okf-site --review --out public wiki; mkdir downloads; node \"$CHECKOUT/tests/live/review.mjs\" {browser} public downloads
         OKF_ACTOR=agent/1 okf-review --root wiki downloads/review-*.json -w; okf-site --review --out public wiki"
    ));
    assert_eq!(it.ok("okf-todo --for person wiki"), NONE);
    it.has("public/-/review.html", "No question waits for a person.");
    for page in ["metrics/margin", "tables/orders", "policies/gift-cards"] {
        it.has(
            &format!("public/{page}.html"),
            "Checked by Zoë Adler (a person) on 1 July 2026.",
        );
    }
    it.has(
        "public/metrics/margin.html",
        "Its date of expiry is 1 May 2098.",
    );
    it.has(
        "public/policies/gift-cards.html",
        "Gift cards expire after five years.",
    );
    let mut to_mend = it.ok("okf-todo --op repair wiki --map .path");
    to_mend.sort();
    assert_eq!(
        to_mend,
        [
            "guides/publishing",
            "guides/support",
            "policies/gift-cards",
            "policies/shipping"
        ]
        .map(|it| format!("wiki/{it}.md"))
    );
}

#[test]
#[ignore = "needs Chromium and Node"]
fn a_person_reviews_the_shop_in_chromium() {
    review_in("chromium");
}

#[test]
#[ignore = "needs Firefox and Node"]
fn a_person_reviews_the_shop_in_firefox() {
    review_in("firefox");
}
