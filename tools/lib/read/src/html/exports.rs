//! The pages that Notion and Confluence export, whose content is known by its markup.

use dom_query::Document;
use okf_ingest::source::convert::Converted;
use okf_text::text;

/// Says whether this is such a page, and if so leaves only its title and content.
pub fn keep_content(page: &Document, converted: &mut Converted) -> bool {
    if page.select("article.page > .page-body").exists() {
        notion(page, converted);
    } else if page.select(".aui-page-panel #main-content").exists() {
        confluence(page, converted);
    } else {
        return false;
    }
    true
}

fn notion(page: &Document, converted: &mut Converted) {
    page.select("nav, .page-header-icon, .page-cover-image, .icon, .breadcrumb")
        .remove();
    converted.title =
        Some(text::one_line(&page.select("h1.page-title").text())).filter(|it| !it.is_empty());
    // Each item is a list of its own, which would be set as many lists of one.
    for list in page.select("ul + ul, ol + ol").nodes() {
        if let Some(above) = list.prev_element_sibling() {
            for item in list.element_children() {
                above.append_child(&item);
            }
            list.remove_from_parent();
        }
    }
}

fn confluence(page: &Document, converted: &mut Converted) {
    let named = |selector: &str| {
        Some(text::one_line(&page.select_single(selector).text())).filter(|it| !it.is_empty())
    };
    // The heading is `Space : Page`, and on the page that lists the space, the same words in every export.
    let heading = named("#title-text").unwrap_or_default();
    let space = named("#breadcrumbs li").map(|space| format!("{space} : "));
    let title = space
        .and_then(|space| heading.strip_prefix(&space))
        .or(heading.split_once(" : ").map(|(_, title)| title));
    let title = title
        .map(str::to_owned)
        .or(converted.title.take())
        .unwrap_or(heading);
    page.select("#title-heading").set_text(&title);
    converted.title = Some(title);
    converted.facts.author = named(".page-metadata .author");
    converted.facts.date =
        named(".page-metadata").and_then(|line| Some(line.rsplit_once(" on ")?.1.to_owned()));
    page.select("#breadcrumb-section, #footer, .page-metadata, .toc-macro, .aui-icon")
        .remove();
}
