//! Putting the text of a part in its place in a page.

use std::ops::Range;

use anyhow::Result;
use okf_bundle::Page;
use okf_edit::region;
use okf_text::markdown::{Heading, escape};
use okf_text::text;

/// The page with a new body, or with the old one if there is none.
pub fn with_body(page: &Page, body: &str) -> String {
    if body.is_empty() {
        return page.text.clone();
    }
    let front = &page.text[..page.body_start];
    let old = page.body_text();
    let has_gap = !front.is_empty() && (old.starts_with('\n') || old.is_empty());
    let gap = if has_gap { "\n" } else { "" };
    format!("{front}{gap}{body}\n")
}

/// The page with a section and its subsections replaced, or with it added at the end. With no heading, it is what
/// stands between the title and the first section. Also says whether it was only added.
pub fn with_section(page: &Page, heading: &str, text: &str) -> Result<(String, bool)> {
    let body = page.body();
    let (old, heading) = match body.heading_named(heading)? {
        _ if heading.is_empty() => (lead_of(page), page.opening_heading().unwrap_or_default()),
        Some(at) => {
            let end = region::end_of_prose(page, body.section(at, page.text.len()));
            (body.headings[at].span.end..end, heading)
        }
        None => return Ok((with_new_section(page, heading, text), true)),
    };
    let emptied = text::splice(&page.text, vec![(old.clone(), String::new())]);
    let text = without_heading(text, heading);
    Ok((region::insert_blocks(&emptied, old.start, text), false))
}

/// What stands between the title and the first section.
pub fn lead_of(page: &Page) -> Range<usize> {
    let mut headings = page.body().headings.iter();
    let title = page.opening_heading().and_then(|_| headings.next());
    let start = title.map_or(page.body_start, |title| title.span.end);
    match headings.next() {
        Some(first) => start..first.span.start,
        None => start..region::end_of_prose(page, start..page.text.len()),
    }
}

pub fn with_new_section(page: &Page, heading: &str, text: &str) -> String {
    let text = without_heading(text, heading);
    with_sections(page, &format!("{}\n\n{text}", escape::heading(2, heading)))
}

/// Writers are asked to put the present state first, so new sections go above the history.
pub fn with_sections(page: &Page, sections: &str) -> String {
    let at = match page.body().headings.iter().rfind(|it| it.level <= 2) {
        Some(last) if okf_text::language::is_history(&last.text) => last.span.start,
        _ => region::end_of_prose(page, 0..page.text.len()),
    };
    region::insert_blocks(&page.text, at, sections)
}

/// Writers often repeat the heading that the head of the part has named.
pub fn without_heading<'a>(text: &'a str, heading: &str) -> &'a str {
    let page = Page::plain(text.to_owned());
    let is_repeated = |first: &&Heading| {
        first.span.start == 0 && text::name_key(&first.text) == text::name_key(heading)
    };
    let repeated = page.body().headings.first().filter(is_repeated);
    text[repeated.map_or(0, |first| first.span.end)..].trim_matches('\n')
}
