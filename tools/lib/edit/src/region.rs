//! Generated text between two comments, and adding text to a body.

use std::ops::Range;

use anyhow::{Result, bail};
use okf_bundle::Page;
use okf_text::text;

/// A marked region of a page.
pub struct Region {
    /// The opening comment.
    pub opening: Range<usize>,
    /// Everything between the two comments.
    pub inner: Range<usize>,
}

/// The region between `<!-- name -->` and `<!-- /name -->`. Markers that are shown in code, or within a line, do not count.
pub fn find(page: &Page, name: &str) -> Result<Option<Region>> {
    let marker = |wanted: &str, from: usize| {
        text::lines_with_offsets(&page.text, from).find_map(|(at, line)| {
            let words = line.trim_end().strip_prefix("<!--")?.strip_suffix("-->")?;
            let is_wanted = words.split_whitespace().next() == Some(wanted);
            (is_wanted && page.body().comments.contains(at)).then(|| at..at + line.trim_end().len())
        })
    };
    let Some(opening) = marker(name, page.body_start) else {
        return Ok(None);
    };
    let Some(closing) = marker(&format!("/{name}"), opening.end) else {
        let line = page.line_of(opening.start);
        bail!("line {line}: `<!-- {name} -->` is never closed with `<!-- /{name} -->`");
    };
    let inner = opening.end..closing.start;
    Ok(Some(Region { opening, inner }))
}

/// The page with `content` as its region called `name`, which is added at the end if it has none.
pub fn fill(page: &Page, name: &str, content: &str) -> Result<String> {
    let inner = format!("\n\n{}\n\n", content.trim_end());
    let Some(region) = find(page, name)? else {
        let region = format!("<!-- {name} -->{inner}<!-- /{name} -->");
        return append(&page.text, name, &region);
    };
    let inner = text::with_newline(&inner, page.newline());
    Ok(text::splice(&page.text, vec![(region.inner, inner)]))
}

/// Adds a region, markers and all, at the end. Within an open fence it would never be found, and be added on each run.
pub fn append(text: &str, name: &str, region: &str) -> Result<String> {
    let markers = format!("<!-- {name} -->\n\n<!-- /{name} -->");
    let with_markers = insert_blocks(text, text.len(), &markers);
    if find(&Page::parse(with_markers), name)?.is_none() {
        bail!("a code block or a comment is never closed, so nothing can be added below it");
    }
    Ok(insert_blocks(text, text.len(), region))
}

/// Inserts blocks of Markdown at the start of a line or the end of the text, with a blank line on each side.
pub fn insert_blocks(text: &str, at: usize, blocks: &str) -> String {
    let blocks = text::with_newline(&padded(text, at, blocks), text::newline_of(text));
    [&text[..at], &blocks, &text[at..]].concat()
}

/// Blocks with the line ends that they need at that place of a text.
pub fn padded(text: &str, at: usize, blocks: &str) -> String {
    let (before, after) = text.split_at(at);
    let line_ends = before[before.trim_end().len()..].matches('\n').count();
    let above = if before.trim_start_matches('\u{feff}').is_empty() {
        0
    } else {
        2usize.saturating_sub(line_ends)
    };
    let below = if after.is_empty() || after.starts_with(['\r', '\n']) {
        1
    } else {
        2
    };
    let blocks = blocks.trim_matches(['\r', '\n']);
    "\n".repeat(above) + blocks + &"\n".repeat(below)
}

/// Where the prose within a span ends: before any footnote definitions that close it.
pub fn end_of_prose(page: &Page, within: Range<usize>) -> usize {
    let footnotes = page.body().footnotes.iter().rev();
    let mut end = within.end;
    for footnote in footnotes.filter(|it| within.contains(&it.span.start)) {
        let gap = page.text.get(footnote.span.end.min(end)..end);
        if !gap.is_some_and(|gap| gap.trim().is_empty()) {
            break;
        }
        end = footnote.span.start;
    }
    end
}
