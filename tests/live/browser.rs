//! The site in Chromium. `browser.mjs` is the reader.

use crate::site::{HOSTILE, aged_shop};

#[test]
#[ignore = "needs Chromium and Node"]
fn a_reader_can_search_follow_links_and_open_evidence() {
    let it = aged_shop();
    it.write("wiki/hostile.md", HOSTILE);
    it.ok("okf-site --review --out public wiki; node \"$CHECKOUT/tests/live/browser.mjs\" public");
}
