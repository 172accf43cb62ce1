//! `okf-pairs`.

use serde_json::json;

use crate::scratch::{NONE, Scratch};

#[test]
fn one_page_is_compared_with_the_whole_wiki() {
    let near = "okf-pairs -k 1 --where '.signals | index(\"near-identical\")' --map '[.line, .other.id, .other.line, .signals[0]]'";
    assert_eq!(
        Scratch::shop().json(&format!("{near} wiki/guides/support.md")),
        [json!([16, "policies/refunds", 13, "number"])]
    );
}

#[test]
fn code_and_deprecated_pages_assert_nothing() {
    let it = Scratch::wiki(&[
        ("a", "Parcels leave at 15 sharp."),
        ("b", "```\nParcels leave at 16 sharp.\n```\n"),
    ]);
    it.page("c", "status: deprecated", "Parcels leave at 17 sharp.");
    assert_eq!(it.ok("okf-pairs wiki"), NONE);
}

#[test]
fn duplicates_are_found_by_name_alias_resource_or_text() {
    let it = Scratch::wiki(&[
        ("short", "# Fernleaf"),
        ("long", "# Fernleaf Tea Traders LLC"),
        ("other", "# Ferns"),
    ]);
    it.page("vat", "title: VAT\naliases: [Sales tax]", "");
    it.page("tax", "title: Sales tax", "");
    for (id, title) in [("r1", "Orders"), ("r2", "Purchases")] {
        it.page(
            id,
            &format!("title: {title}\nresource: https://example.invalid/orders"),
            "",
        );
        it.page(
            &format!("t{id}"),
            "",
            "Loose leaves stay fresh when kept cool, dry and dark, sealed inside small metal tins.",
        );
    }
    let pairs =
        it.ok("okf-pairs --duplicates --map '[.id, .other.id, .signals[0]] | join(\" \")' wiki");
    assert_eq!(
        pairs,
        [
            "long short name",
            "r1 r2 resource",
            "tax vat alias",
            "tr1 tr2 text"
        ]
    );
}

#[test]
fn pages_from_one_template_do_not_contradict_each_other() {
    let it = Scratch::wiki(&[]);
    (1..5).for_each(|n| {
        it.page(
            &format!("customer-{n}"),
            "",
            &format!("The contract runs for {n}0 months."),
        )
    });
    assert_eq!(it.ok("okf-pairs wiki | okf-flag"), NONE);
}
