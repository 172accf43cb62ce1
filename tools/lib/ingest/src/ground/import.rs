//! With no model: a section is a concept, and its statements are the claims.

use okf_bundle::{Page, Statement};
use okf_text::markdown::{self, BlockKind};
use okf_text::text;

use super::Topic;
use crate::chunk::language;
use crate::records::{Chunk, Claim, Format, Shape};
use crate::source::{code, plain};

pub fn topics(chunk: &Chunk) -> Vec<Topic> {
    let as_listing = || {
        vec![Claim::new(
            chunk.text.trim_end().to_owned(),
            chunk.lines,
            Shape::Code { language: language(&chunk.source.file) },
        )]
    };
    let claims = match chunk.source.format {
        Format::Code => Some(code::claims(&chunk.text, chunk.lines.0))
            .filter(|claims| !claims.is_empty() || chunk.count > 1)
            .unwrap_or_else(as_listing),
        Format::Data => as_listing(),
        Format::Markdown => prose(chunk, &chunk.text),
        Format::Text => {
            let (first, rest) = chunk.text.split_once('\n').unwrap_or((&chunk.text, ""));
            let is_heading = chunk.heading.as_deref() == Some(&text::one_line(first.trim_start_matches(['#', ' '])));
            prose(chunk, &plain::as_markdown(&if is_heading { format!("\n{rest}") } else { chunk.text.clone() }, false))
        }
    };
    let title =
        chunk.heading.as_deref().map(unnumbered).filter(|title| !title.is_empty()).unwrap_or(&chunk.source.title);
    vec![Topic { title: text::one_line(title), concept_type: "Concept".into(), claims }]
}

/// A heading without the `4.1` in front of it. A year or a quantity stays.
fn unnumbered(heading: &str) -> &str {
    let is_number = |word: &str| {
        word.contains(['.', ')'])
            && word.split(['.', ')']).all(|part| part.len() <= 2 && part.bytes().all(|it| it.is_ascii_digit()))
    };
    heading.split_once(' ').filter(|(first, _)| is_number(first)).map_or(heading, |(_, rest)| rest.trim())
}

/// A statement on one line, with what it needs from around it: its check box, and the addresses of its links.
fn standing_alone(page: &Page, span: std::ops::Range<usize>, is_quoted: bool) -> String {
    let by_reference = page
        .body()
        .links_in(span.clone())
        .iter()
        .filter(|link| !link.by_name && link.span.end <= span.end && page.text[link.span.clone()].ends_with(']'));
    let spelled_out = by_reference.map(|link| {
        let inline = format!("[{}](<{}>)", markdown::escape::inline(&link.text), link.href);
        (link.span.start - span.start..link.span.end - span.start, inline)
    });
    let written = text::splice(&page.text[span.clone()], spelled_out.collect());
    let boxes = [("[ ] ", "☐ "), ("[x] ", "☑ "), ("[X] ", "☑ ")];
    let mut line = boxes.iter().find(|it| page.text[..span.start].ends_with(it.0)).map_or("", |it| it.1).to_owned();
    for part in written.lines().map(|part| if is_quoted { part.trim_start_matches([' ', '>']) } else { part.trim() }) {
        let is_joined = line.ends_with(text::is_unspaced) && part.starts_with(text::is_unspaced);
        line.extend([if is_joined { "" } else { " " }, part]);
    }
    text::one_line(&line)
}

fn prose(chunk: &Chunk, markdown: &str) -> Vec<Claim> {
    // The source's own footnotes are prose like any other, and what it hides between `%%` is still its text.
    let page = Page::plain(format!("{}{markdown}", chunk.lead).replace("\n[^", "\n\\[^"));
    let (shift, text) = (chunk.lead.lines().count(), &page.text);
    let line = |offset: usize| (chunk.lines.0 + page.line_of(offset).saturating_sub(shift + 1)).min(chunk.lines.1);
    let heads: Vec<_> = page.body().blocks.iter().filter(|block| block.kind == BlockKind::TableHead).collect();
    let claim = |statement: Statement| {
        let (span, block) = (statement.span, statement.block);
        let shape = match block.kind {
            BlockKind::Code => Shape::Code { language: markdown::code_of(text, block).0 },
            BlockKind::TableRow => {
                let head = heads.iter().rfind(|head| head.span.start < span.start);
                Shape::Row { head: head.map_or("", |head| text[head.span.clone()].trim()).to_owned() }
            }
            _ if span.start > block.span.start => Shape::Continued,
            BlockKind::Item(number) => Shape::Item { depth: block.depth, number },
            _ if block.quoted => Shape::Quotation,
            _ => Shape::Paragraph,
        };
        let markdown = (block.kind != BlockKind::Code).then(|| standing_alone(&page, span.clone(), block.quoted));
        let lines = (line(span.start), line(span.end.saturating_sub(1)));
        Claim {
            markdown: markdown.filter(|it| *it != statement.text || it.contains('|')),
            ..Claim::new(statement.text, lines, shape)
        }
    };
    let mut claims: Vec<Claim> =
        page.claimable().into_iter().filter(|it| !it.text.trim().is_empty()).map(claim).collect();
    for block in page
        .body()
        .blocks
        .iter()
        .filter(|it| it.kind == BlockKind::Html && !page.body().comments.contains(it.span.start))
    {
        let words = markdown::plain_text(&text[block.span.clone()]);
        let lines = (line(block.span.start), line(block.span.end.saturating_sub(1)));
        claims.extend(words.contains(char::is_alphanumeric).then(|| Claim::new(words, lines, Shape::Paragraph)));
    }
    claims.sort_by_key(|claim| claim.lines.0);
    claims
}
