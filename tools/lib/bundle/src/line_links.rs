//! The links by which a footnote leads to the lines that its claims cite: ` · [L3-L5](../sources/a.md?plain=1#L3-L5)`.
//! That of a symbol has its name in front of the lines.
//!
//! They are made from the sidecar, for people. They are no words of the page, and are judged with their claims.

use std::ops::Range;

use okf_text::markdown::{Footnote, Link, escape};
use okf_text::{paths, text};

use crate::resource::parse_lines;
use crate::{Lines, Page};

/// What stands before each of them.
const SEPARATOR: char = '·';
/// GitHub renders files of these kinds, and shows their lines only with `?plain=1`. VS Code ignores the query.
const RENDERED: &str = "md markdown mdown mkdn mkd mdx rmd qmd rst rest adoc asciidoc asc org textile rdoc creole \
    mediawiki wiki pod csv tsv ipynb svg geojson topojson mmd mermaid";

/// A link to some lines of a file. They sort by their lines.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineLink {
    pub lines: Lines,
    /// The way from the page to the file, as a destination spells it.
    path: String,
    /// The name as which they were cited, if they are code.
    symbol: Option<String>,
}

impl LineLink {
    /// `way` leads from the page's folder to the file.
    pub fn new(way: &str, lines: Lines, symbol: Option<String>) -> LineLink {
        let path = paths::encode(way);
        LineLink {
            lines,
            path,
            symbol,
        }
    }

    /// What a link of a page leads to, if it is one of these, and its span from before its separator.
    pub fn read(page: &Page, link: &Link) -> Option<(LineLink, Range<usize>)> {
        let is_named = || {
            page.text
                .get(link.span.start..)
                .is_some_and(|it| it.starts_with("[`"))
        };
        let (symbol, range) = match link.text.rsplit_once(" ").filter(|_| is_named()) {
            Some((symbol, range)) => (Some(symbol.to_owned()), range),
            None => (None, link.text.as_str()),
        };
        let lines = parse_lines(range.strip_prefix('L')?)?;
        let path = link.href.strip_suffix(range)?.strip_suffix('#')?;
        let path = path.trim_end_matches("?plain=1").to_owned();
        let before = page.text.get(..link.span.start)?.trim_end();
        let start = before.strip_suffix(SEPARATOR)?.trim_end().len();
        Some((
            LineLink {
                lines,
                path,
                symbol,
            },
            start..link.span.end,
        ))
    }
}

impl std::fmt::Display for LineLink {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lines = match self.lines {
            (from, to) if from == to => format!("L{from}"),
            (from, to) => format!("L{from}-L{to}"),
        };
        let path = &self.path;
        let is_rendered = paths::extension(path).is_some_and(|it| text::is_among(RENDERED, it));
        let query = if is_rendered { "?plain=1" } else { "" };
        let name = self
            .symbol
            .as_ref()
            .map_or(String::new(), |it| escape::code(it) + " ");
        write!(
            formatter,
            " {SEPARATOR} [{name}{lines}]({path}{query}#{lines})"
        )
    }
}

impl Page {
    /// Those in the footnotes of its `sources`, each with that label and its span.
    pub fn line_links(&self) -> Vec<(&str, LineLink, Range<usize>)> {
        // This spares most pages a full parse.
        let is_one = |link| LineLink::read(self, link).is_some();
        if !self.text.contains(SEPARATOR) || !self.links().iter().any(is_one) {
            return Vec::new();
        }
        let (body, mut found) = (self.body(), Vec::new());
        for footnote in &body.footnotes {
            let label = footnote.label.as_str();
            if self.source_with_id(label).is_some() {
                let links = body.links_in(footnote.span.clone()).iter();
                let own = links.filter_map(|link| LineLink::read(self, link));
                found.extend(own.map(|(link, span)| (label, link, span)));
            }
        }
        found
    }

    /// Where the first line of a footnote's text ends. A formatter may have put that below its label.
    pub fn end_of_first_line(&self, footnote: &Footnote) -> usize {
        let written = &self.text[footnote.span.clone()];
        let (_, said) = written.split_once("]:").unwrap_or_default();
        let said = said.trim_start();
        let first = said.lines().next().unwrap_or_default().trim_end();
        match said {
            "" => footnote.span.start + written.trim_end().len(),
            _ => footnote.span.end - said.len() + first.len(),
        }
    }

    /// The page as it reads without its links to lines.
    pub fn without_line_links(self) -> Page {
        let spans = self.line_links().into_iter().map(|(.., span)| span);
        let edits = Vec::from_iter(spans.map(|span| (span, String::new())));
        if edits.is_empty() {
            return self;
        }
        Page::parse(text::splice(&self.text, edits)).under(self.version)
    }
}
