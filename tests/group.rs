//! `okf-group`.

use crate::scratch::{NONE, Scratch};

#[test]
fn linked_and_tagged_pages_move_together() {
    let it = Scratch::wiki(&[
        ("alone", ""),
        ("orders", "[[invoices]]"),
        ("invoices", "[r](refunds.md) [[orders]]"),
        ("refunds", "[[orders]]"),
    ]);
    ["sencha", "matcha", "gyokuro"]
        .iter()
        .for_each(|tea| it.page(tea, "tags: [Green tea]", ""));
    assert_eq!(
        it.ok("okf-group wiki | sort"),
        it.ok("okf-ls --format paths wiki | sort -r | okf-group | sort")
    );
    it.ok("okf-group wiki | okf-mv --by-group -w");
    let moved = "green-tea/gyokuro green-tea/matcha green-tea/sencha misc/alone orders/invoices orders/orders orders/refunds";
    assert_eq!(it.ok("okf-ls --map .id wiki").join(" "), moved);
    assert_eq!(
        it.ok("okf-links --broken wiki; okf-group wiki | okf-mv --by-group"),
        NONE
    );
}
