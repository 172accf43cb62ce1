//! The cells of a table, with their places, so that one can be read or replaced.

use std::ops::Range;

use super::{Block, BlockKind, marks};

/// A row as it stands in the text.
pub struct Row {
    /// From its first character to its last.
    pub span: Range<usize>,
    /// Each without the spaces around it. A row may have fewer than the head, or more.
    pub cells: Vec<Range<usize>>,
}

fn row(text: &str, block: &Block) -> Row {
    let span = block.span.start..block.span.start + text[block.span.clone()].trim_end().len();
    let bars = text[span.clone()]
        .match_indices('|')
        .map(|(at, _)| span.start + at);
    let (mut cells, mut start) = (Vec::new(), span.start);
    for end in bars
        .filter(|at| marks::is_unescaped(text.as_bytes(), *at))
        .chain([span.end])
    {
        let cell = &text[start..end];
        let is_outside = cell.trim().is_empty() && (start == span.start || end == span.end);
        let from = start
            + if cell.trim().is_empty() {
                cell.len().min(1)
            } else {
                cell.len() - cell.trim_start().len()
            };
        let from = text.floor_char_boundary(from);
        cells.extend((!is_outside).then(|| from..from + cell.trim().len()));
        start = (end + 1).min(span.end);
    }
    Row { span, cells }
}

/// The rows of the table that `blocks` starts with, its head first. None if it starts with something else.
pub fn rows(text: &str, blocks: &[Block]) -> Vec<Row> {
    let belongs = |(at, block): &(usize, &Block)| {
        block.kind
            == if *at == 0 {
                BlockKind::TableHead
            } else {
                BlockKind::TableRow
            }
    };
    blocks
        .iter()
        .enumerate()
        .take_while(belongs)
        .map(|(_, block)| row(text, block))
        .collect()
}

/// The words of a cell as a reader sees them.
pub fn words(cell: &str) -> String {
    // The bar keeps `- 4` and `1. a` from being read as lists.
    let line = format!("|{}", cell.replace("\\|", "|"));
    let events = pulldown_cmark::Parser::new(&line);
    let pieces = events.filter_map(|event| match event {
        pulldown_cmark::Event::Text(piece) | pulldown_cmark::Event::Code(piece) => {
            Some(piece.into_string())
        }
        _ => None,
    });
    let words: String = pieces.collect();
    let words = words.strip_prefix('|').unwrap_or(&words);
    words
        .split("[^")
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}
