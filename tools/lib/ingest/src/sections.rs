//! The statements of a section of a source, each with its markup, its lines and its place in the layout.

use okf_bundle::{Page, Statement};
use okf_evidence::Lines;
use okf_text::markdown::{self, BlockKind};
use okf_text::text;

use crate::records::{Claim, Shape};

/// A statement on one line, with what it needs from around it: its check box, and the addresses of its links.
fn standing_alone(page: &Page, span: std::ops::Range<usize>, is_quoted: bool) -> String {
    let by_reference = page.body().links_in(span.clone()).iter().filter(|link| {
        !link.by_name && link.span.end <= span.end && page.text[link.span.clone()].ends_with(']')
    });
    let spelled_out = by_reference.map(|link| {
        let inline = format!(
            "[{}](<{}>)",
            markdown::escape::inline(&link.text),
            link.href
        );
        (
            link.span.start - span.start..link.span.end - span.start,
            inline,
        )
    });
    let written = text::splice(&page.text[span.clone()], spelled_out.collect());
    let boxes = [("[ ] ", "☐ "), ("[x] ", "☑ "), ("[X] ", "☑ ")];
    let mut line = boxes
        .iter()
        .find(|it| page.text[..span.start].ends_with(it.0))
        .map_or("", |it| it.1)
        .to_owned();
    for part in written.lines().map(|part| {
        if is_quoted {
            part.trim_start_matches([' ', '>'])
        } else {
            part.trim()
        }
    }) {
        let is_joined = line.ends_with(text::is_unspaced) && part.starts_with(text::is_unspaced);
        line.extend([if is_joined { "" } else { " " }, part]);
    }
    text::one_line(&line)
}

/// The statements, code blocks and HTML of some Markdown, which stands at `lines` of its source. `lead` is what it
/// needs to be read alone.
pub fn claims(lead: &str, markdown: &str, lines: Lines) -> Vec<Claim> {
    // The source's own footnotes are prose like any other, and what it has between `%%` is still its text.
    let page = Page::plain(format!("{lead}{markdown}").replace("\n[^", "\n\\[^"));
    let is_fence = |at: &usize| {
        page.body()
            .comments
            .around(*at)
            .is_some_and(|it| it.start == *at || it.end == at + 2)
    };
    let fences = page
        .text
        .match_indices("%%")
        .map(|(at, _)| at)
        .filter(is_fence);
    let page = Page::plain(text::splice(
        &page.text,
        fences.map(|at| (at..at + 2, "\\%\\%".to_owned())).collect(),
    ));
    let shift = lead.lines().count();
    let text = &page.text;
    let line =
        |offset: usize| (lines.0 + page.line_of(offset).saturating_sub(shift + 1)).min(lines.1);
    let heads: Vec<_> = page
        .body()
        .blocks
        .iter()
        .filter(|block| block.kind == BlockKind::TableHead)
        .collect();
    let claim = |statement: Statement| {
        let (span, block) = (statement.span, statement.block);
        let shape = match block.kind {
            BlockKind::Code => Shape::Code {
                language: markdown::code_of(text, block).0,
            },
            BlockKind::TableRow => {
                let head = heads.iter().rfind(|head| head.span.start < span.start);
                Shape::Row {
                    head: head
                        .map_or("", |head| text[head.span.clone()].trim())
                        .to_owned(),
                }
            }
            _ if span.start > block.span.start => Shape::Continued,
            BlockKind::Item(number) => Shape::Item {
                depth: block.depth,
                number,
            },
            _ if block.quoted => Shape::Quotation,
            _ => Shape::Paragraph,
        };
        let markdown = (block.kind != BlockKind::Code)
            .then(|| standing_alone(&page, span.clone(), block.quoted));
        let lines = (line(span.start), line(span.end.saturating_sub(1)));
        Claim {
            markdown: markdown.filter(|it| *it != statement.text || it.contains('|')),
            ..Claim::new(statement.text, lines, shape)
        }
    };
    let mut claims: Vec<Claim> = page
        .claimable()
        .into_iter()
        .filter(|it| !it.text.trim().is_empty())
        .map(claim)
        .collect();
    for block in
        page.body().blocks.iter().filter(|it| {
            it.kind == BlockKind::Html && !page.body().comments.contains(it.span.start)
        })
    {
        let words = markdown::plain_text(&text[block.span.clone()]);
        let lines = (
            line(block.span.start),
            line(block.span.end.saturating_sub(1)),
        );
        claims.extend(
            words
                .contains(char::is_alphanumeric)
                .then(|| Claim::new(words, lines, Shape::Paragraph)),
        );
    }
    claims.sort_by_key(|claim| claim.lines.0);
    claims
}
