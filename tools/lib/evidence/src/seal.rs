//! Hashes of what a reviewer was shown. An answer carries one, and counts only while the wiki still gives the same.

use std::collections::BTreeSet;

use okf_bundle::objection::Objection;
use okf_bundle::{Bundle, Lines, Page, contradiction, fingerprint};
use okf_text::hash::sha256;
use okf_text::{limits, secrets, text};

use crate::{Source, review};

/// An embedded page is shown with its own embeds, down to this depth.
pub const EMBED_DEPTH: usize = 2;

/// That of a page, its query, its pictures and what it embeds. Unlike a fingerprint it has the status, the links and the
/// citations too. It leaves out only what other reviewers add, and the numbers of lines that have moved.
pub fn of_page(bundle: &Bundle, file: &str, page: &Page) -> String {
    with_embeds(bundle, file, page, EMBED_DEPTH)
}

fn with_embeds(bundle: &Bundle, file: &str, page: &Page, depth: usize) -> String {
    let page = page.clone().without_line_links();
    let mut fields = page.front.entries().to_vec();
    fields.retain(|(key, _)| {
        !["verified", "stale_after", contradiction::KEY].contains(&key.as_str())
    });
    let targets = page
        .links()
        .iter()
        .filter(|it| it.is_shown_in(&page.text))
        .filter_map(|it| bundle.resolve(file, it));
    let of_target = |file: &String| match bundle.position(file).filter(|_| file.ends_with(".md")) {
        Some(_) => Some(with_embeds(
            bundle,
            file,
            &bundle.read(file),
            depth.checked_sub(1)?,
        )),
        None => bundle
            .root
            .read_named(&bundle.root.path(file), limits::PAGE)
            .ok()
            .map(sha256),
    };
    let whole = serde_json::json!([
        fields,
        review::query_fingerprint(&bundle.root.page(file), &page),
        text::with_newline(page.body_text().trim(), "\n"),
        Vec::from_iter(
            BTreeSet::from_iter(targets.map(|it| it.file))
                .iter()
                .map(of_target)
        ),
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
