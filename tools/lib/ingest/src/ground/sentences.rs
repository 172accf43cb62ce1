//! The statements of a section of a source, each with its markup, its lines and its place in the layout.

use std::ops::Range;

use okf_bundle::{Lines, Page, Statement};
use okf_text::markdown::{self, Block, BlockKind, escape};
use okf_text::text;

use crate::records::{Sentence, Shape};

/// The check boxes of list items, each with the sign that stands for it.
const BOXES: [(&str, &str); 3] = [("[ ] ", "☐ "), ("[x] ", "☑ "), ("[X] ", "☑ ")];

/// A statement on one line, with what it needs from around it: its check box, and the addresses of its links.
fn standing_alone(page: &Page, span: Range<usize>, is_quoted: bool) -> String {
    let by_reference = page.body().links_in(span.clone()).iter().filter(|link| {
        !link.by_name && link.span.end <= span.end && page.text[link.span.clone()].ends_with(']')
    });
    let spelled_out = by_reference.map(|link| {
        let inline = format!("[{}](<{}>)", escape::inline(&link.text), link.href);
        let within = link.span.start - span.start..link.span.end - span.start;
        (within, inline)
    });
    let written = text::splice(&page.text[span.clone()], spelled_out.collect());
    let before = &page.text[..span.start];
    let check_box = BOXES.iter().find(|(mark, _)| before.ends_with(mark));
    let mut line = check_box.map_or("", |(_, sign)| sign).to_owned();
    for part in written.lines() {
        let part = if is_quoted {
            part.trim_start_matches([' ', '>'])
        } else {
            part.trim()
        };
        let is_joined = line.ends_with(text::is_unspaced) && part.starts_with(text::is_unspaced);
        line.extend([if is_joined { "" } else { " " }, part]);
    }
    text::one_line(&line)
}

/// The statements, code blocks and HTML of some Markdown, which stands at `lines` of its source. `lead` is what it
/// needs to be read alone.
pub fn sentences(lead: &str, markdown: &str, lines: Lines) -> Vec<Sentence> {
    let page = as_plain_prose(&format!("{lead}{markdown}"));
    let body = page.body();
    let shift = lead.lines().count();
    let line =
        |offset: usize| (lines.0 + page.line_of(offset).saturating_sub(shift + 1)).min(lines.1);
    let lines_of = |span: &Range<usize>| (line(span.start), line(span.end.saturating_sub(1)));
    let blocks_of = |kind| body.blocks.iter().filter(move |block| block.kind == kind);
    let heads: Vec<&Block> = blocks_of(BlockKind::TableHead).collect();
    let mut all = Vec::new();
    for statement in with_formulas_whole(&page) {
        let above = &heads[..heads.partition_point(|head| head.span.start < statement.span.start)];
        let head = above.last().map(|head| page.text[head.span.clone()].trim());
        all.push(Sentence {
            shape: shape_of(&page, &statement, head.unwrap_or_default()),
            markdown: markup_of(&page, &statement),
            lines: lines_of(&statement.span),
            statement: statement.text,
        });
    }
    for block in blocks_of(BlockKind::Html).filter(|it| !body.comments.contains(it.span.start)) {
        let words = markdown::plain_text(&page.text[block.span.clone()]);
        if words.contains(char::is_alphanumeric) {
            let lines = lines_of(&block.span);
            all.push(Sentence::new(words, lines, Shape::Paragraph));
        }
    }
    all.sort_by_key(|sentence| sentence.lines.0);
    all
}

/// A statement as it is written, unless that is code or follows from its words.
fn markup_of(page: &Page, statement: &Statement) -> Option<String> {
    if statement.block.kind == BlockKind::Code {
        return None;
    }
    let written = standing_alone(page, statement.span.clone(), statement.block.quoted);
    let has_markup =
        written != escape::inline(&statement.text) || written.contains(['|', '\\', '$']);
    has_markup.then_some(written)
}

/// The source's own footnotes are prose like any other, and what it has between `%%` is still its text.
fn as_plain_prose(markdown: &str) -> Page {
    let page = Page::plain(markdown.replace("\n[^", "\n\\[^"));
    let is_fence = |at: &usize| {
        let comment = page.body().comments.around(*at);
        comment.is_some_and(|span| span.start == *at || span.end == at + 2)
    };
    let marks = page.text.match_indices("%%").map(|(at, _)| at);
    let fences = marks.filter(is_fence);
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
        let has_end = |formula: &Range<usize>| formula.contains(&(kept.span.end - block.start));
        let is_cut = next.block.span == *block && formulas().iter().any(has_end);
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
