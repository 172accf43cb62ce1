//! Taking statements out of a body, and leaving no empty husk behind.

use std::ops::Range;

use okf_bundle::{Page, Statement};
use okf_text::markdown::{Block, BlockKind};
use okf_text::text;

/// The edits that remove these statements. A block that has nothing else goes whole, and so does a table with no row left.
pub fn removals(page: &Page, doomed: &[&Statement]) -> Vec<(Range<usize>, String)> {
    let (source, blocks) = (&page.text, &page.body().blocks);
    let (mut spans, mut emptied) = (Vec::new(), Vec::new());
    for group in doomed.chunk_by(|a, b| a.block.span == b.block.span) {
        let block = &group[0].block.span;
        let inner: Vec<_> = group
            .iter()
            .map(|it| it.span.start..block.end - source[it.span.end..block.end].trim_start().len())
            .collect();
        let left = text::splice(
            &source[block.clone()],
            inner
                .iter()
                .map(|it| (it.start - block.start..it.end - block.start, String::new()))
                .collect(),
        );
        if left.contains(char::is_alphanumeric) {
            // The space before a last sentence goes with it.
            let tail = inner.iter().rev().fold(block.end, |tail, span| {
                if span.end == tail { span.start } else { tail }
            });
            spans.extend(inner);
            spans.push(source[..tail].trim_end().len()..tail);
        } else {
            emptied.push(block.start);
            spans.push(text::whole_lines(source, block.clone()));
        }
    }
    for (at, head) in blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.kind == BlockKind::TableHead)
    {
        let rows: Vec<&Block> = blocks[at + 1..]
            .iter()
            .take_while(|block| block.kind == BlockKind::TableRow)
            .collect();
        if let Some(first) = rows.first().filter(|_| {
            rows.iter()
                .all(|row| emptied.binary_search(&row.span.start).is_ok())
        }) {
            spans.push(
                text::whole_lines(source, head.span.clone()).start
                    ..text::whole_lines(source, first.span.clone()).start,
            );
        }
    }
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
        .into_iter()
        .map(|span| (span, String::new()))
        .collect()
}
