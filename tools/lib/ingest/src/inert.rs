//! Markdown from a source, made safe for a page: it keeps its emphasis, code, TeX and web links, and can open no wiki
//! link, citation, flag or HTML. Its only links to pages are those to the pages of other sources.

use std::collections::BTreeMap;
use std::ops::Range;

use okf_bundle::Page;
use okf_text::markdown::escape;
use okf_text::{paths, text};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

/// What may open a link or a citation.
const OPENERS: [&str; 5] = ["[[", "[^", "^[", "](", "]["];

/// The TeX in some Markdown, less any in which a Markdown reader could see a flag, a comment or code.
pub fn formulas_in(markdown: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if markdown.contains('$') {
        let events =
            Parser::new_ext(markdown, pulldown_cmark::Options::ENABLE_MATH).into_offset_iter();
        let formulas = events
            .filter(|(event, _)| matches!(event, Event::InlineMath(_) | Event::DisplayMath(_)));
        spans.extend(formulas.map(|(_, span)| span));
    }
    for (opening, closing) in [("\\(", "\\)"), ("\\[", "\\]")] {
        let closed =
            |(at, _): (usize, &str)| Some(at..at + markdown[at..].find(closing)? + closing.len());
        spans.extend(markdown.match_indices(opening).map_while(closed));
    }
    spans.extend(
        markdown
            .match_indices("\\begin{")
            .map_while(|(at, _)| environment(markdown, at)),
    );
    let is_inert = |tex: &str| {
        // `\[[edit](url)\]` is a link between escaped brackets, and one after `$5` follows a price.
        let is_bracketed = tex.starts_with("\\[") && !tex.starts_with("\\[ ");
        let is_price = tex
            .strip_prefix('$')
            .is_some_and(|rest| rest.starts_with(char::is_numeric));
        let has_link =
            (is_bracketed || is_price) && OPENERS.iter().any(|opener| tex.contains(opener));
        !has_link && !tex.contains("%%") && !tex.contains('`') && escape::defuse_flags(tex) == tex
    };
    spans.retain(|span| is_inert(&markdown[span.clone()]));
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| next.start < kept.end);
    spans
}

/// The formulas that start a line and take several, outside code and quotations. A Markdown parser finds them only if
/// no line of theirs looks like Markdown.
pub fn display_formulas(page: &Page) -> Vec<Range<usize>> {
    /// An opening with no end must not swallow the text up to the next formula.
    const LONGEST: usize = 4000;
    let (mut spans, mut start) = (Vec::<Range<usize>>::new(), 0);
    for line in page.text.split_inclusive('\n') {
        let at = start + line.len() - line.trim_start().len();
        start += line.len();
        let rest = &page.text[at..page.text.floor_char_boundary(at + LONGEST)];
        let up_to = |closing: &str| Some(rest[2..].find(closing)? + 2 + closing.len());
        let length = match line.trim() {
            _ if spans.last().is_some_and(|last| at < last.end) => None,
            "\\[" => up_to("\\]"),
            opening if opening.starts_with("$$") => up_to("$$"),
            opening if opening.starts_with("\\begin{") => environment(rest, 0).map(|it| it.end),
            _ => None,
        };
        let is_formula = |length: &usize| !page.body().hidden.contains(at) && at + length > start;
        spans.extend(length.filter(is_formula).map(|length| at..at + length));
    }
    spans
}

/// The span of the `\begin{NAME}` at this place, up to its `\end{NAME}`.
fn environment(markdown: &str, at: usize) -> Option<Range<usize>> {
    let (name, _) = markdown[at + "\\begin".len()..].split_once('}')?;
    let closing = format!("\\end{name}}}");
    Some(at..at + markdown[at..].find(&closing)? + closing.len())
}

/// TeX that can open no link and no citation. It means the same, since it ignores spaces.
fn without_openers(tex: &str) -> String {
    let mut places = Vec::new();
    for (at, _) in tex.match_indices(['[', ']', '^']) {
        let opens = OPENERS.iter().any(|opener| tex[at..].starts_with(opener));
        places.extend(opens.then(|| (at + 1..at + 1, " ".to_owned())));
    }
    text::splice(tex, places)
}

/// TeX in which no `<` can open a tag.
fn without_tags(tex: &str) -> String {
    let opens_tag = |(at, _): &(usize, &str)| {
        !tex[at + 1..].starts_with(|c: char| " =\\".contains(c) || c.is_ascii_digit())
    };
    let openings = tex.match_indices('<').filter(opens_tag);
    let edits = openings.map(|(at, _)| (at..at + 1, "\\lt ".to_owned()));
    text::splice(tex, edits.collect())
}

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
        let formulas = formulas_in(&line);
        let set_aside = formulas
            .iter()
            .map(|span| (span.clone(), STAND_IN.to_string()));
        let mut safe = self.without_formulas(&text::splice(&line, set_aside.collect()));
        for span in formulas {
            safe = safe.replacen(STAND_IN, &without_tags(&without_openers(&line[span])), 1);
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
