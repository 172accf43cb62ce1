//! The three parts of an OKF citation: the `sources` entry, the mark, and the footnote.

use anyhow::Result;
use okf_bundle::{Claim, Page};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use crate::front::{self, Step};
use crate::region;

/// Whether a mark of the page has this label.
pub(crate) fn has_mark(page: &Page, label: &str) -> bool {
    let mut marks = page.body().markers.iter();
    marks.any(|mark| page.text[mark.label.clone()] == *label)
}

/// Whether the page defines a footnote with just this label.
pub(crate) fn has_footnote(page: &Page, label: &str) -> bool {
    page.body().footnotes.iter().any(|it| it.label == label)
}

/// Gives the nth entry of `sources` this id.
pub(crate) fn set_source_id(page: &str, index: usize, id: &str) -> Result<String> {
    let path = [Step::Key("sources"), Step::Index(index), Step::Key("id")];
    front::edit(page, &path, Some(&id.into()))
}

/// A label like `wanted` that no source and no footnote of these pages has.
pub fn free_label(wanted: &str, pages: &[&Page]) -> String {
    let has_label = |page: &Page, label: &str| {
        let footnotes = || page.body().footnotes.iter();
        page.sources().any(|source| source.id == Some(label))
            || footnotes().any(|footnote| footnote.label.eq_ignore_ascii_case(label))
            || has_mark(page, label)
    };
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let mut labels = std::iter::once(wanted.to_owned()).chain(numbered);
    let free = labels.find(|label| !pages.iter().any(|page| has_label(page, label)));
    free.unwrap_or_default()
}

/// Makes sure that `sources` has an entry with an id for a resource. Gives the page and that id.
pub fn ensure_source(page: &str, resource: &str, title: Option<&str>) -> Result<(String, String)> {
    let page = Page::parse(page.to_owned());
    let listed = page
        .sources()
        .find(|source| source.resource == Some(resource) && !source.entry.entries().is_empty());
    if let Some(id) = listed.as_ref().and_then(|source| source.id)
        && !id.contains([' ', '[', ']'])
    {
        return Ok((page.text.clone(), id.to_owned()));
    }
    let name = paths::decode(paths::name(resource));
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let id = free_label(&text::slug(stem), &[&page]);
    let unnamed = listed.filter(|source| source.id.is_none());
    let entries = page.front.list("sources");
    let text = match unnamed.and_then(|source| entries.iter().position(|it| it == source.entry)) {
        Some(index) => set_source_id(&page.text, index, &id)?,
        None => {
            let mut fields = vec![("id", id.as_str()), ("resource", resource)];
            fields.extend(title.map(|title| ("title", title)));
            front::add(&page.text, "sources", Node::mapping(fields))?
        }
    };
    Ok((text, id))
}

/// Defines a footnote at the end of the page, unless it is defined. `markdown` is its text.
pub fn ensure_footnote(page: String, label: &str, markdown: &str) -> String {
    let page = Page::parse(page);
    if has_footnote(&page, label) {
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
    let mut edits = Vec::new();
    for footnote in &page.body().footnotes {
        if labels.contains(&footnote.label) && !has_mark(&page, &footnote.label) {
            let lines = text::whole_lines(&page.text, footnote.span.clone());
            // Markdown counts a line that someone added right below a footnote as part of it. Only indented ones are.
            let mut below = text::lines_with_offsets(&page.text[..lines.end], lines.start).skip(1);
            let added = below.find(|(_, line)| !line.starts_with(char::is_whitespace));
            let end = added.map_or(lines.end, |(at, _)| at);
            edits.push((lines.start..end, String::new()));
        }
    }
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
