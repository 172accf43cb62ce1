//! The statements of a page: its sentences and table rows.

use std::ops::Range;

use okf_text::markdown::{Block, BlockKind, Marker, code_of, escape, plain_text, sentences};
use okf_text::text;

use crate::Page;

/// A sentence or table row, with the citation marks that follow it.
#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub span: Range<usize>,
    /// Its words, without markup or citation marks.
    pub text: String,
    pub block: &'a Block,
    pub markers: &'a [Marker],
}

impl Statement<'_> {
    /// Where a further citation mark goes: in a table row, that is within the last cell.
    pub fn end_of_words(&self, page: &str) -> usize {
        let written = &page[self.span.clone()];
        let words = match self.block.kind {
            BlockKind::TableRow => written.trim_end_matches('|').trim_end(),
            _ => written,
        };
        self.span.start + words.len()
    }
}

impl Page {
    /// The prose of the page, statement by statement. Code, comments and footnote definitions are not prose.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let body = self.body();
        let mut statements = Vec::new();
        for block in &body.blocks {
            let source = &self.text[block.span.clone()];
            let spans = match block.kind {
                BlockKind::Paragraph | BlockKind::Item(_) => sentences(source),
                BlockKind::TableRow => std::iter::once(0..source.trim_end().len()).collect(),
                _ => continue,
            };
            for span in spans {
                let span = span.start + block.span.start..span.end + block.span.start;
                let after = |offset| {
                    body.markers
                        .partition_point(|marker| marker.span.start < offset)
                };
                let markers = &body.markers[after(span.start)..after(span.end)];
                let mut text = without_marks(self, span.clone(), markers, block.quoted);
                if block.kind == BlockKind::TableRow {
                    text = text.trim_matches(['|', ' ']).to_owned();
                }
                if text.contains(char::is_alphanumeric) {
                    statements.push(Statement {
                        span,
                        text,
                        block,
                        markers,
                    });
                }
            }
        }
        statements
    }

    /// The span of the section `History`, in any language, whose statements no longer claim to hold. It may be empty.
    pub fn history(&self) -> Range<usize> {
        let body = self.body();
        let mut titles = body.headings.iter().map(|heading| heading.text.trim());
        let at = titles.position(okf_text::language::is_history);
        at.map_or(0..0, |at| body.section(at, self.text.len()))
    }

    /// The keys of the statements in that section.
    pub fn keys_in_history(&self) -> Vec<String> {
        let history = Some(self.history()).filter(|it| !it.is_empty());
        let within = |span: Range<usize>| {
            self.statements()
                .into_iter()
                .filter(move |it| span.contains(&it.span.start))
        };
        let statements = history.into_iter().flat_map(within);
        statements.map(|it| text::statement_key(&it.text)).collect()
    }

    /// The statements and the code blocks together: all that a claim can stand for.
    pub fn claimable(&self) -> Vec<Statement<'_>> {
        let mut all = self.statements();
        let blocks = self.body().blocks.iter();
        let code = blocks.filter(|block| block.kind == BlockKind::Code);
        all.extend(code.map(|block| Statement {
            span: block.span.clone(),
            text: code_of(&self.text, block).1.trim_end().to_owned(),
            block,
            markers: &[],
        }));
        all.sort_by_key(|statement| statement.span.start);
        all
    }
}

/// The plain words of a span: no citation marks and no comments, and of a link only its text.
fn without_marks(page: &Page, span: Range<usize>, markers: &[Marker], quoted: bool) -> String {
    let (text, body) = (&page.text, page.body());
    let local = |inner: &Range<usize>| {
        inner.start.max(span.start) - span.start..inner.end.min(span.end) - span.start
    };
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for marker in markers {
        let before = text[span.start..marker.span.start].trim_end_matches(' ');
        let start = span.start + before.len();
        edits.push((local(&(start..marker.span.end)), String::new()));
    }
    for link in body.links_in(span.clone()) {
        edits.push((local(&link.span), escape::inline(&link.text)));
    }
    for comment in body.comments.overlapping(span.clone()) {
        edits.push((local(comment), String::new()));
    }
    let source = text::splice(&text[span.clone()], edits);
    if !quoted {
        return plain_text(&source);
    }
    let lines = source.lines().map(|it| it.trim_start_matches([' ', '>']));
    plain_text(&lines.collect::<Vec<_>>().join(" "))
}
