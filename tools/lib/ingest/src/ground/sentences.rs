//! The statements of a section of a source, each with its markup, its lines and its place in the layout.

use std::ops::Range;

use okf_bundle::{Lines, Page, Statement};
use okf_text::markdown::{self, BlockKind, escape};
use okf_text::text;

use crate::records::{Sentence, Shape};

/// A statement on one line, with what it needs from around it: its check box, and the addresses of its links.
fn standing_alone(page: &Page, span: Range<usize>, is_quoted: bool) -> String {
    let by_reference = page.body().links_in(span.clone()).iter().filter(|link| {
        !link.by_name && link.span.end <= span.end && page.text[link.span.clone()].ends_with(']')
    });
    let spelled_out = by_reference.map(|link| {
        let inline = format!("[{}](<{}>)", escape::inline(&link.text), link.href);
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
pub fn sentences(lead: &str, markdown: &str, lines: Lines) -> Vec<Sentence> {
    let (page, shift) = (
        as_plain_prose(&format!("{lead}{markdown}")),
        lead.lines().count(),
    );
    let line =
        |offset: usize| (lines.0 + page.line_of(offset).saturating_sub(shift + 1)).min(lines.1);
    let lines_of = |span: &Range<usize>| (line(span.start), line(span.end.saturating_sub(1)));
    let heads = page
        .body()
        .blocks
        .iter()
        .filter(|it| it.kind == BlockKind::TableHead);
    let heads: Vec<&Range<usize>> = heads.map(|it| &it.span).collect();
    let sentence = |it: Statement| {
        let head = heads[..heads.partition_point(|head| head.start < it.span.start)].last();
        let shape = shape_of(
            &page,
            &it,
            head.map_or("", |head| page.text[(*head).clone()].trim()),
        );
        let markdown = (it.block.kind != BlockKind::Code)
            .then(|| standing_alone(&page, it.span.clone(), it.block.quoted));
        Sentence {
            markdown: markdown.filter(|written| {
                *written != escape::inline(&it.text) || written.contains(['|', '\\', '$'])
            }),
            ..Sentence::new(it.text, lines_of(&it.span), shape)
        }
    };
    let mut all: Vec<Sentence> = with_formulas_whole(&page)
        .into_iter()
        .map(sentence)
        .collect();
    let body = page.body();
    for block in body
        .blocks
        .iter()
        .filter(|it| it.kind == BlockKind::Html && !body.comments.contains(it.span.start))
    {
        let words = markdown::plain_text(&page.text[block.span.clone()]);
        all.extend(
            words
                .contains(char::is_alphanumeric)
                .then(|| Sentence::new(words, lines_of(&block.span), Shape::Paragraph)),
        );
    }
    all.sort_by_key(|it| it.lines.0);
    all
}

/// The source's own footnotes are prose like any other, and what it has between `%%` is still its text.
fn as_plain_prose(markdown: &str) -> Page {
    let page = Page::plain(markdown.replace("\n[^", "\n\\[^"));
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
    let escapes: Vec<_> = fences.map(|at| (at..at + 2, "\\%\\%".to_owned())).collect();
    if escapes.is_empty() {
        page
    } else {
        Page::plain(text::splice(&page.text, escapes))
    }
}

/// The statements and code blocks of a page. A full stop within TeX ends no sentence.
fn with_formulas_whole(page: &Page) -> Vec<Statement<'_>> {
    let mut all = page.claimable();
    all.retain(|it| !it.text.trim().is_empty());
    all.dedup_by(|next, kept| {
        let block = &kept.block.span;
        let formulas = || crate::inert::formulas_in(&page.text[block.clone()]);
        let is_cut = next.block.span == *block
            && formulas()
                .iter()
                .any(|it| it.contains(&(kept.span.end - block.start)));
        if is_cut {
            kept.span.end = next.span.end;
            kept.text += &format!(" {}", next.text);
        }
        is_cut
    });
    all
}

/// `head` is that of the last table before it.
fn shape_of(page: &Page, Statement { span, block, .. }: &Statement, head: &str) -> Shape {
    match block.kind {
        BlockKind::Code => Shape::Code {
            language: markdown::code_of(&page.text, block).0,
        },
        BlockKind::TableRow => Shape::Row {
            head: head.to_owned(),
        },
        _ if span.start > block.span.start => Shape::Continued,
        BlockKind::Item(number) => Shape::Item {
            depth: block.depth,
            number,
        },
        _ if block.quoted => Shape::Quotation,
        _ => Shape::Paragraph,
    }
}
