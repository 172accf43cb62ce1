//! The statements of a section of a source, each with its markup, its lines and its place in the layout.

use std::ops::Range;

use okf_bundle::{Lines, Page, Statement};
use okf_text::markdown::{self, Block, BlockKind, escape};
use okf_text::text;

use crate::records::{Sentence, Shape};
use crate::tex;

/// The check boxes of list items, each with the sign that stands for it.
const BOXES: [(&str, &str); 3] = [("[ ] ", "☐ "), ("[x] ", "☑ "), ("[X] ", "☑ ")];

/// Put before a line of TeX, this keeps it from opening a block of Markdown.
const GOES_ON: &str = "\u{e001}";

/// A statement on one line, with what it needs from around it: its check box, and the addresses of its links.
fn standing_alone(page: &Page, span: Range<usize>, is_quoted: bool) -> String {
    // `$a[1]$` has an index, even where `[1]` is defined as a link.
    let formulas = markdown::Spans::new(tex::formulas_in(&page.text[span.clone()]));
    let by_reference = page.body().links_in(span.clone()).iter().filter(|link| {
        let is_within =
            link.span.end <= span.end && !formulas.contains(link.span.start - span.start);
        !link.by_name && is_within && page.text[link.span.clone()].ends_with(']')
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
    text::one_line(&line.replace(GOES_ON, ""))
}

/// The statements, code blocks and HTML of some Markdown, which stands at `lines` of its source. `lead` is what it
/// needs to be read alone.
pub fn sentences(lead: &str, markdown: &str, lines: Lines) -> Vec<Sentence> {
    let page = with_display_formulas_unbroken(as_plain_prose(&format!("{lead}{markdown}")));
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
            statement: statement.text.replace(GOES_ON, ""),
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

/// In a formula on several lines, `+ c` is no item of a list, `=` underlines no heading, and a blank line ends nothing.
/// Its comments go, since it will be written on one line.
fn with_display_formulas_unbroken(page: Page) -> Page {
    let mut edits = Vec::new();
    for formula in tex::display_formulas(&page) {
        let lines = page.text[formula.clone()].lines().map(without_tex_comment);
        let lines = Vec::from_iter(lines.map(|line| line.trim_start_matches([' ', '\t'])));
        edits.push((formula, lines.join(&format!("\n{GOES_ON}"))));
    }
    if edits.is_empty() {
        return page;
    }
    Page::plain(text::splice(&page.text, edits))
}

fn without_tex_comment(line: &str) -> &str {
    let mut signs = line.match_indices('%').map(|(at, _)| at);
    let is_comment = |at: &usize| !line[..*at].ends_with(|c: char| c == '\\' || c.is_ascii_digit());
    &line[..signs.find(is_comment).unwrap_or(line.len())]
}

/// The statements and code blocks of a page. A full stop within TeX ends no sentence.
fn with_formulas_whole(page: &Page) -> Vec<Statement<'_>> {
    let mut all = page.claimable();
    all.retain(|it| !it.text.trim().is_empty());
    let by_block = all.chunk_by_mut(|a, b| a.block.span == b.block.span);
    for statements in by_block.filter(|it| it[0].block.kind != BlockKind::Code) {
        let block = &statements[0].block.span;
        let formulas = tex::formulas_in(&page.text[block.clone()]);
        for Statement { span, .. } in statements {
            if let Some(cut) = formulas
                .iter()
                .find(|it| it.contains(&(span.end - block.start)))
            {
                span.end = block.start + cut.end;
            }
        }
    }
    all.dedup_by(|next, kept| {
        let is_cut = next.span.start < kept.span.end;
        if is_cut {
            kept.span.end = kept.span.end.max(next.span.end);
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
