//! The three parts of an OKF citation: the `sources` entry, the mark, and the footnote.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use okf_bundle::{Author, Citation, Claim, Claims, LineLink, Page, Root};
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
        page.source_with_id(label).is_some()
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

/// The links to lines that each footnote has, with its label.
pub(crate) type LineLinks = BTreeSet<(String, LineLink)>;

/// The page with footnotes that lead to the lines to which its claims are pinned, and to no others. An import is its
/// source's own text, and needs no way there.
pub(crate) fn with_cited_lines(page: Page, root: &Root, claims: &Claims) -> String {
    let mut labels = BTreeMap::<&str, Vec<&str>>::new();
    for (file, label) in page.sources().filter_map(|it| it.resource.zip(it.id)) {
        labels.entry(file).or_default().push(label);
    }
    let written = claims.all.iter().filter(|it| it.author != Author::Import);
    let mut links = LineLinks::new();
    for citation in written
        .flat_map(|claim| &claim.citations)
        .filter(|it| !it.is_implied)
    {
        let link = line_link(root, &claims.page, citation);
        for label in labels.get(&*citation.resource.file).into_iter().flatten() {
            links.extend(link.clone().map(|link| ((*label).to_owned(), link)));
        }
    }
    if links == line_links_of(&page) {
        return page.text;
    }
    with_line_links(&page.without_line_links(), &links)
}

pub(crate) fn line_links_of(page: &Page) -> LineLinks {
    let links = page.line_links().into_iter();
    links
        .map(|(label, link, _)| (label.to_owned(), link))
        .collect()
}

/// None for a page of the wiki: any write may move its lines, and Obsidian would take the link for a new page's name.
fn line_link(root: &Root, page: &str, cited: &Citation) -> Option<LineLink> {
    let path = cited.resource.path(root).ok()?;
    if root.file_of(&path).is_some_and(|it| paths::is_concept(&it)) {
        return None;
    }
    let way = paths::between(&root.path(paths::folder(page)), &path);
    Some(LineLink::new(
        &way,
        cited.resource.lines?,
        cited.symbol.clone(),
    ))
}

/// A page that has no links to lines, with these after the first line of their footnotes.
pub(crate) fn with_line_links(page: &Page, links: &LineLinks) -> String {
    let mut spelled = BTreeMap::<&str, String>::new();
    for (label, link) in links {
        *spelled.entry(label).or_default() += &link.to_string();
    }
    let mut edits = Vec::new();
    let footnotes = (!links.is_empty()).then(|| &page.body().footnotes);
    for footnote in footnotes.into_iter().flatten() {
        let end = page.end_of_first_line(footnote);
        let opened = page.body().links_in(footnote.span.start..end).iter();
        let end = opened.map(|link| link.span.end).fold(end, usize::max);
        edits.extend(spelled.remove(&*footnote.label).map(|it| (end..end, it)));
    }
    text::splice(&page.text, edits)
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
