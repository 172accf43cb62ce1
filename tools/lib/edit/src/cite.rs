//! The three parts of an OKF citation: the `sources` entry, the mark, and the footnote.

use anyhow::Result;
use okf_bundle::{Claim, Page};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use crate::{front, region};

/// A label like `wanted` that no source and no footnote of these pages has.
pub fn free_label(wanted: &str, pages: &[&Page]) -> String {
    let is_taken = |label: &String| {
        pages.iter().any(|page| {
            page.sources().any(|source| source.id == Some(label))
                || page
                    .body()
                    .footnotes
                    .iter()
                    .any(|footnote| footnote.label.eq_ignore_ascii_case(label))
                || page
                    .body()
                    .markers
                    .iter()
                    .any(|marker| page.text[marker.label.clone()] == **label)
        })
    };
    let labels = (1..).map(|number| {
        if number == 1 {
            wanted.to_owned()
        } else {
            format!("{wanted}-{number}")
        }
    });
    labels
        .into_iter()
        .find(|label| !is_taken(label))
        .unwrap_or_default()
}

/// Makes sure that `sources` has an entry with an id for a resource. Gives the page and that id.
pub fn ensure_source(page: &str, resource: &str, title: Option<&str>) -> Result<(String, String)> {
    let page = Page::parse(page.to_owned());
    let listed = page
        .sources()
        .find(|source| source.resource == Some(resource) && !source.entry.entries().is_empty());
    if let Some(id) = listed
        .as_ref()
        .and_then(|source| source.id)
        .filter(|id| !id.contains([' ', '[', ']']))
    {
        return Ok((page.text.clone(), id.to_owned()));
    }
    let name = paths::decode(paths::name(resource));
    let id = free_label(
        &text::slug(name.rsplit_once('.').map_or(&name, |(stem, _)| stem)),
        &[&page],
    );
    let unnamed = page.front.list("sources").iter().position(|it| {
        listed
            .as_ref()
            .is_some_and(|listed| listed.entry == it && listed.id.is_none())
    });
    let text = match unnamed {
        Some(at) => front::edit(
            &page.text,
            &[
                front::Step::Key("sources"),
                front::Step::Index(at),
                front::Step::Key("id"),
            ],
            Some(&id.as_str().into()),
        )?,
        None => front::add(
            &page.text,
            "sources",
            Node::mapping(
                [("id", id.as_str()), ("resource", resource)]
                    .into_iter()
                    .chain(title.map(|title| ("title", title))),
            ),
        )?,
    };
    Ok((text, id))
}

/// Defines a footnote at the end of the page, unless it is defined. `markdown` is its text.
pub fn ensure_footnote(page: String, label: &str, markdown: &str) -> String {
    let page = Page::parse(page);
    if page
        .body()
        .footnotes
        .iter()
        .any(|footnote| footnote.label == label)
    {
        return page.text;
    }
    with_footnotes(&page, &format!("[^{label}]: {markdown}"))
}

/// The page with some definitions of footnotes at its end, right below any that are there.
pub fn with_footnotes(page: &Page, lines: &str) -> String {
    if region::end_of_prose(page, 0..page.text.len()) < page.text.len() {
        return [page.text.trim_end(), page.newline(), lines, page.newline()].concat();
    }
    region::insert_blocks(&page.text, page.text.len(), lines)
}

/// Removes the definitions of these footnotes, where no mark uses them any more.
pub fn drop_unused_footnotes(page: String, labels: &[String]) -> String {
    let page = Page::parse(page);
    let is_used = |label: &str| {
        page.body()
            .markers
            .iter()
            .any(|marker| page.text[marker.label.clone()] == *label)
    };
    let unused = page
        .body()
        .footnotes
        .iter()
        .filter(|it| labels.contains(&it.label) && !is_used(&it.label));
    // Markdown counts a line that someone added right below a footnote as part of it. Only indented ones are.
    let own_lines = |span: std::ops::Range<usize>| {
        let mut below = text::lines_with_offsets(&page.text[..span.end], span.start).skip(1);
        span.start
            ..below
                .find(|(_, line)| !line.starts_with(char::is_whitespace))
                .map_or(span.end, |(at, _)| at)
    };
    let edits: Vec<_> = unused
        .map(|it| {
            (
                own_lines(text::whole_lines(&page.text, it.span.clone())),
                String::new(),
            )
        })
        .collect();
    if edits.is_empty() {
        page.text
    } else {
        text::splice(&page.text, edits).trim_end().to_owned() + page.newline()
    }
}

/// Removes the footnotes and the `sources` that have these labels, where no mark and none of the claims uses them.
pub fn drop_unused(page: String, labels: &[String], claims: &[Claim]) -> Result<String> {
    let page = drop_unused_footnotes(page, labels);
    let is_cited = |file: &str| claims.iter().any(|claim| claim.cites(file));
    let has_lost_mark =
        |id: &str| labels.iter().any(|label| label == id) && !page.contains(&format!("[^{id}]"));
    front::remove(&page, "sources", |entry| {
        entry.text_of("id").is_some_and(has_lost_mark)
            && !entry.text_of("resource").is_some_and(is_cited)
    })
}
