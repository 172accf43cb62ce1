//! Taking statements out of a body, and leaving no empty husk behind.

use std::ops::Range;

use okf_bundle::{Page, Statement};
use okf_text::markdown::{Block, BlockKind};
use okf_text::text;

/// The edits that remove these statements. A block that has nothing else goes whole, and so does a table with no row left.
pub fn removals(page: &Page, doomed: &[&Statement]) -> Vec<(Range<usize>, String)> {
    let source = &page.text;
    let (mut spans, mut emptied) = (Vec::new(), Vec::new());
    for group in doomed.chunk_by(|a, b| a.block.span == b.block.span) {
        let block = &group[0].block.span;
        if let Some(inner) = within_block(source, block, group) {
            spans.extend(inner);
        } else {
            emptied.push(block.start);
            spans.push(text::whole_lines(source, block.clone()));
        }
    }
    spans.extend(bare_table_heads(page, &emptied));
    let removal = |span| (span, String::new());
    joined(source, spans).into_iter().map(removal).collect()
}

/// What goes with some statements of one block. None if no word of it would be left.
fn within_block(
    source: &str,
    block: &Range<usize>,
    doomed: &[&Statement],
) -> Option<Vec<Range<usize>>> {
    let with_space = |statement: &&Statement| {
        let after = source[statement.span.end..block.end].trim_start();
        statement.span.start..block.end - after.len()
    };
    let mut spans: Vec<_> = doomed.iter().map(with_space).collect();
    let cut = |it: &Range<usize>| (it.start - block.start..it.end - block.start, String::new());
    let left = text::splice(&source[block.clone()], spans.iter().map(cut).collect());
    if !left.contains(char::is_alphanumeric) {
        return None;
    }
    // The space before a last sentence goes with it.
    let mut tail = block.end;
    for span in spans.iter().rev() {
        if span.end == tail {
            tail = span.start;
        }
    }
    spans.push(source[..tail].trim_end().len()..tail);
    Some(spans)
}

/// The head and the rule of each table that loses all its rows. `emptied` has the starts of the blocks that go.
fn bare_table_heads(page: &Page, emptied: &[usize]) -> Vec<Range<usize>> {
    let blocks = &page.body().blocks;
    let line_start = |block: &Block| text::whole_lines(&page.text, block.span.clone()).start;
    let mut spans = Vec::new();
    for (at, head) in blocks.iter().enumerate() {
        if head.kind != BlockKind::TableHead {
            continue;
        }
        let below = blocks[at + 1..].iter();
        let mut rows = below.take_while(|block| block.kind == BlockKind::TableRow);
        if let Some(first) = rows.clone().next()
            && rows.all(|row| emptied.binary_search(&row.span.start).is_ok())
        {
            spans.push(line_start(head)..line_start(first));
        }
    }
    spans
}

/// The spans in order, with those that touch made one. Whole lines below a blank one take the blank lines after them.
fn joined(source: &str, mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for mut span in spans.into_iter().filter(|span| !span.is_empty()) {
        if let Some(last) = joined.pop_if(|last| last.end >= span.start) {
            span = last.start..span.end.max(last.end);
        }
        let has_blank_above =
            source[..span.start].ends_with("\n\n") || source[..span.start].ends_with("\n\r\n");
        if has_blank_above && source[..span.end].ends_with('\n') {
            span.end = source.len() - source[span.end..].trim_start_matches(['\r', '\n']).len();
        }
        joined.push(span);
    }
    joined
}
