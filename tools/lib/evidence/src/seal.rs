//! Hashes of what a reviewer was shown. An answer carries one, and counts only while the wiki still gives the same.

use okf_bundle::objection::Objection;
use okf_bundle::{Lines, Page, PageRef, contradiction, fingerprint};
use okf_text::{secrets, text};

use crate::{Source, review};

/// That of a page and its query. Unlike a fingerprint it has the status, the links and the citations too. It leaves out
/// only what other reviewers add, and the numbers of lines that have moved.
pub fn of_page(at: &PageRef, page: &Page) -> String {
    let page = page.clone().without_line_links();
    let mut fields = page.front.entries().to_vec();
    fields.retain(|(key, _)| key != "verified" && key != contradiction::KEY);
    let whole = serde_json::json!([
        fields,
        review::query_fingerprint(at, &page),
        text::with_newline(page.body_text().trim(), "\n"),
    ]);
    // The hash is published, and must not let anyone try passwords against it.
    fingerprint::of(&secrets::mask(&whole.to_string()))
}

/// That of an approval, which overrules the open objections, and so must have been given in sight of them.
pub fn of_approval(of_page: &str, open: &[Objection]) -> String {
    let keys = String::from_iter(open.iter().map(Objection::key));
    fingerprint::of(&format!("{of_page}{keys}"))
}

/// That of some lines of a source. None if it has no such lines.
pub fn of_lines(source: &Source, lines: Lines) -> Option<String> {
    Some(fingerprint::of(source.text(Some(lines))?.trim_end()))
}
