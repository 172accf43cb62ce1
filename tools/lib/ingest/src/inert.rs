//! Markdown from a source, made safe for a page: it keeps its emphasis, code, TeX and web links, and can open no wiki
//! link, citation, flag or HTML. Its only links to pages are those to the pages of other sources.

use std::collections::BTreeMap;

use okf_text::markdown::escape;
use okf_text::{paths, text};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use crate::tex;

/// The page that records each source, by what the source is known by.
pub type SourcePages = BTreeMap<String, String>;

/// Copies one source to one page, so that its links to other sources lead to their pages.
pub struct SourceLinks<'a> {
    pub pages: &'a SourcePages,
    pub source: &'a str,
    pub page: &'a str,
}

impl SourceLinks<'_> {
    /// A line of Markdown, made safe. TeX is set aside meanwhile, since escapes would spoil it.
    pub fn inline(&self, markdown: &str) -> String {
        const STAND_IN: char = '\u{e000}';
        let line = text::one_line(markdown).replace(STAND_IN, "");
        let formulas = tex::formulas_in(&line);
        let set_aside = formulas
            .iter()
            .map(|span| (span.clone(), STAND_IN.to_string()));
        let mut safe = self.without_formulas(&text::splice(&line, set_aside.collect()));
        for span in formulas {
            safe = safe.replacen(STAND_IN, &tex::inert(&line[span]), 1);
        }
        safe
    }

    fn without_formulas(&self, markdown: &str) -> String {
        // The word in front keeps the text from opening a block.
        let source = format!("x {}", text::one_line(markdown));
        let mut safe = String::new();
        let mut open_links = Vec::<Option<String>>::new();
        for event in TextMergeStream::new(Parser::new(&source)) {
            match event {
                Event::Text(words) if safe.is_empty() => {
                    safe = format!("x{}", escape::inline(words.get(1..).unwrap_or_default()))
                }
                Event::InlineHtml(tag) if tag.starts_with("<br") || tag.starts_with("<!--") => {
                    safe.push(' ')
                }
                Event::Text(words) | Event::InlineHtml(words) => safe += &escape::inline(&words),
                Event::Code(code) => safe += &escape::code(&code),
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => safe += "**",
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => safe += "*",
                Event::Start(Tag::Link { dest_url, .. }) if open_links.is_empty() => {
                    let destination = self.destination(&dest_url);
                    safe.extend(destination.is_some().then_some('['));
                    open_links.push(destination);
                }
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) => open_links.push(None),
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    safe.extend(open_links.pop().flatten().map(|url| format!("]({url})")))
                }
                _ => {}
            }
        }
        if !markdown.contains("\\~") {
            // What the source has struck out stays so.
            safe = safe.replace("\\~\\~", "~~");
        }
        let safe = safe[1.min(safe.len())..].trim();
        escape::defuse_flags(&safe.replace("[^", "[\\^").replace("\\[\\^", "\\[^"))
    }

    /// Where a link of the source leads from the page, if it may stay a link.
    fn destination(&self, href: &str) -> Option<String> {
        if is_web_address(href) {
            return Some(format!("<{href}>"));
        }
        let path = paths::relative(paths::folder(self.page), self.page_of_source(href)?);
        Some(paths::encode(&path))
    }

    fn page_of_source(&self, href: &str) -> Option<&String> {
        let (pages, own) = (self.pages, self.source);
        let path = paths::decode(okf_bundle::links::split_href(href, false).0);
        let page = pages
            .get(&paths::join(paths::folder(own), &path))
            .or_else(|| pages.get(&*path).filter(|_| path.contains(':')));
        page.filter(|page| *page != self.page)
    }

    /// A table row, made safe.
    pub fn row(&self, row: &str) -> String {
        // A bar within a cell is escaped even inside code.
        let cells = row.trim().replace("\\|", "\u{fffc}");
        let cells = cells.strip_prefix('|').unwrap_or(&cells);
        let cells = cells.strip_suffix('|').unwrap_or(cells).split('|');
        let cells = cells.map(|cell| self.inline(cell).replace('\u{fffc}', "\\|"));
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    }
}

fn is_web_address(url: &str) -> bool {
    (url.starts_with("https://") || url.starts_with("http://"))
        && !url.contains(['<', '>', '\\', '|', '[', '^', '`'])
        && !url.contains("%%")
}
