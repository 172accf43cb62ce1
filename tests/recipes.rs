//! The recipes that share work out give the wiki that a single run gives.

use crate::scratch::Scratch;

/// Fails unless a script leaves the shop, with more contradictions planted, as the plain scan does.
pub fn assert_same_as_one_scan(prepare: impl Fn(Scratch) -> Scratch, script: &str) {
    let [single, shared] = ["okf-pairs wiki | okf-flag -w", script].map(|script| {
        let it = prepare(Scratch::shop());
        (0..9).for_each(|n| {
            it.page(
                &format!("n{n}"),
                "",
                &format!(
                    "Garden {} sends us {n} chests a year.",
                    ["north", "south", "west"][n % 3]
                ),
            )
        });
        it.ok(script);
        it.has("wiki/n0.md", "contradictions");
        it.tree("wiki")
    });
    assert_eq!(single, shared);
}

#[test]
fn make_shares_a_scan_among_shards() {
    assert_same_as_one_scan(
        |it| it,
        "make -j3 -f \"$CHECKOUT/examples/recipes/shards.mk\" SHARDS=3",
    );
}
