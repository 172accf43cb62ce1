//! Web pages. The page is parsed, its furniture is taken out, its tables and formulas are put in a form that survives,
//! and what is left is written as Markdown.

mod article;
mod exports;
mod formulas;
mod tables;

use anyhow::{Result, ensure};
use dom_query::{Document, NodeRef};
use htmd::element_handler::{Element, Handlers};
use html5ever::tendril::TendrilSink;
use okf_ingest::source::convert::{Converted, Facts};
use okf_text::text;

/// Elements may lie this deep within each other.
const DEEPEST: usize = 2000;
const NEVER_TEXT: &str = "head, script, style, noscript, template, svg, iframe, object, select, input:not([type=checkbox])";

/// The encoding that a page declares near its top.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_lowercase();
    let label = head
        .split_once("charset=")?
        .1
        .trim_start_matches(['"', '\''])
        .split(['"', '\'', ' ', ';', '/', '>'])
        .next()?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    encoding_rs::Encoding::for_label(label.as_bytes()).map(encoding_rs::Encoding::output_encoding)
}

/// Runs code that recurses once for each open tag.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(256 << 20, work)
}

/// The content of a page, with what the page says of itself.
pub fn read(html: &str) -> Result<Converted> {
    with_room(|| {
        let page = parse(html)?;
        let mut converted = describe(&page);
        let formulas = formulas::take_out(&page);
        page.select(NEVER_TEXT).remove();
        if !exports::keep_content(&page, &mut converted) {
            article::keep_content(&page, &mut converted);
        }
        converted.text = formulas::put_back(&to_markdown(&page)?, &formulas);
        Ok(converted)
    })
}

/// All that some HTML says, as the body of a mail needs it.
pub fn all_of(html: &str) -> Result<String> {
    with_room(|| {
        let page = parse(html)?;
        page.select(NEVER_TEXT).remove();
        to_markdown(&page)
    })
}

/// Each tag costs the parser a look at all that are open, so it is fed in pieces, and stopped once they are too many.
fn parse(html: &str) -> Result<Document> {
    const PIECE: usize = 16 << 10;
    let mut options = html5ever::ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Document::default(), options);
    let mut rest = html;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
        parser.process(piece.into());
        let open =
            std::iter::successors(Some(parser.tokenizer.sink.sink.root()), NodeRef::last_child)
                .count();
        ensure!(
            open <= DEEPEST,
            "past the limit of {DEEPEST} open HTML tags"
        );
        rest = after;
    }
    let page = parser.finish();
    let mut waiting: Vec<(NodeRef, usize)> = vec![(page.root(), 0)];
    while let Some((node, depth)) = waiting.pop() {
        ensure!(
            depth <= DEEPEST,
            "past the limit of {DEEPEST} open HTML tags"
        );
        waiting.extend(
            node.element_children()
                .into_iter()
                .map(|child| (child, depth + 1)),
        );
    }
    Ok(page)
}

fn describe(page: &Document) -> Converted {
    let first = |selector: &str, key: &str| {
        page.select(selector)
            .attr(key)
            .map(|it| text::one_line(&it))
            .filter(|it| !it.is_empty())
    };
    let date = first(
        "meta[property='article:published_time'], meta[name=date], meta[itemprop=datePublished]",
        "content",
    )
    .or_else(|| first("article time[datetime]", "datetime"));
    let url = first("link[rel=canonical]", "href")
        .or_else(|| first("meta[property='og:url']", "content"));
    let facts = Facts {
        date: date.map(|it| it.chars().take(10).collect()),
        author: first("meta[name=author]", "content"),
        url: url.filter(|url| url.contains("://")),
    };
    let title = first("meta[property='og:title']", "content")
        .or(Some(text::one_line(&page.select("head > title").text())));
    Converted {
        title: title.filter(|it| !it.is_empty()),
        facts,
        ..Converted::default()
    }
}

fn to_markdown(page: &Document) -> Result<String> {
    let converter = htmd::HtmlToMarkdown::builder()
        .options(htmd::options::Options {
            bullet_list_marker: htmd::options::BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            ..Default::default()
        })
        .add_handler(
            vec!["sup", "del", "s", "strike"],
            |handlers: &dyn Handlers, element: &Element| {
                // Left as bare text, these would change what is said.
                let inner = handlers.walk_children_content(element.node, element.context);
                let is_reference = inner.starts_with(['[', '\\']);
                Some(
                    if element.tag != "sup" {
                        format!("~~{inner}~~")
                    } else if is_reference {
                        inner.to_string()
                    } else {
                        format!("^{inner}")
                    }
                    .into(),
                )
            },
        )
        .build();
    for image in page.select("img").nodes() {
        let words = image.attr("alt").unwrap_or_default();
        if words.trim().is_empty() {
            image.remove_from_parent();
        } else if image
            .attr("src")
            .is_some_and(|address| address.starts_with("data:"))
        {
            image.rename("span");
            image.set_text(words);
        }
    }
    for link in page.select("a").nodes() {
        link.remove_attr("title");
        if link.attr("href").is_some_and(|href| {
            href.starts_with('#') || href.starts_with("javascript:") || href.starts_with("data:")
        }) {
            link.rename("span");
        }
    }
    for tick in page.select("input, div.checkbox").nodes() {
        let is_ticked = tick.has_attr("checked") || tick.has_class("checkbox-on");
        tick.replace_with_html(if is_ticked { "☑ " } else { "☐ " });
    }
    let grids = tables::take_out(page, &|html| Ok(converter.convert(html)?))?;
    let markdown = converter.convert(&*page.html())?;
    Ok(tables::put_back(markdown.trim(), &grids) + "\n")
}
