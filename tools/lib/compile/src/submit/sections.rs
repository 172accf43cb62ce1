//! Putting the text of a part in its place in a page.

use anyhow::Result;
use okf_bundle::Page;
use okf_edit::region;
use okf_text::markdown::escape;
use okf_text::text;

/// The page with a new body, or with the old one if there is none.
pub fn with_body(page: &Page, body: &str) -> String {
    let front = &page.text[..page.body_start];
    let has_gap = page.body_text().starts_with('\n') || page.body_text().is_empty();
    let gap = if has_gap && !front.is_empty() {
        "\n"
    } else {
        ""
    };
    if body.is_empty() {
        page.text.clone()
    } else {
        format!("{front}{gap}{body}\n")
    }
}

/// The page with a section and its subsections replaced, or with it added at the end. With no heading, it is what
/// stands between the title and the first section. Also says whether it was only added.
pub fn with_section(page: &Page, heading: &str, text: &str) -> Result<(String, bool)> {
    let (body, whole) = (page.body(), page.text.len());
    let (start, end) = match body.heading_named(heading)? {
        _ if heading.is_empty() => {
            let mut headings = body.headings.iter();
            let title = page.opening_heading().and_then(|_| headings.next());
            let start = title.map_or(page.body_start, |it| it.span.end);
            (
                start,
                headings.next().map_or_else(
                    || region::end_of_prose(page, start..whole),
                    |it| it.span.start,
                ),
            )
        }
        Some(at) => (
            body.headings[at].span.end,
            region::end_of_prose(page, body.section(at, whole)),
        ),
        None => {
            // Writers are asked to put the present state first, so a new section goes above the history.
            let history = body
                .headings
                .iter()
                .rfind(|it| it.level <= 2)
                .filter(|it| it.text == "History");
            let at =
                history.map_or_else(|| region::end_of_prose(page, 0..whole), |it| it.span.start);
            let section = format!(
                "{}\n\n{}",
                escape::heading(2, heading),
                without_heading(text, heading)
            );
            return Ok((region::insert_blocks(&page.text, at, &section), true));
        }
    };
    let repeated = if heading.is_empty() {
        page.opening_heading().unwrap_or_default()
    } else {
        heading
    };
    let emptied = text::splice(&page.text, vec![(start..end, String::new())]);
    Ok((
        region::insert_blocks(&emptied, start, without_heading(text, repeated)),
        false,
    ))
}

/// Writers often repeat the heading that the head of the part has named.
fn without_heading<'a>(text: &'a str, heading: &str) -> &'a str {
    let page = Page::plain(text.to_owned());
    let first = page.body().headings.first();
    let repeated = first
        .filter(|it| it.span.start == 0 && text::name_key(&it.text) == text::name_key(heading));
    text[repeated.map_or(0, |it| it.span.end)..].trim_matches('\n')
}
