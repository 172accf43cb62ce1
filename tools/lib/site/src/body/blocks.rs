//! The blocks that Obsidian knows and CommonMark does not: one with an `^id`, and a formula between lines of `$$`.

use std::ops::Range;

use okf_bundle::Page;
use okf_text::text;
use pulldown_cmark::{Event, Parser, Tag};

use super::events::OPTIONS;

/// The id at the end of a line by which Obsidian links to its block.
pub fn block_id(line: &str) -> Option<&str> {
    let word = line.split_whitespace().next_back()?;
    let id = word.strip_prefix('^')?;
    (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')).then_some(word)
}

/// The block that has an id: an item with all below it, or else a whole paragraph, list, table or quotation. An id that
/// stands alone is that of the block above it.
pub fn with_id(page: &Page, id: &str) -> Option<Range<usize>> {
    let mut lines = text::lines_with_offsets(&page.text, page.body_start);
    let (start, line) = lines.find(|(start, line)| {
        block_id(line).is_some_and(|it| it.eq_ignore_ascii_case(id))
            && !page.body().hidden.contains(*start)
    })?;
    let is_alone = line.trim_end().len() == id.len();
    let last = match is_alone {
        true => page.text[..start].trim_end().len().checked_sub(1)?,
        false => start + line.trim_end().len() - 1,
    };
    let mut around = Vec::new();
    for (event, span) in Parser::new_ext(page.body_text(), OPTIONS).into_offset_iter() {
        let span = page.body_start + span.start..page.body_start + span.end;
        if let Event::Start(tag) = event
            && span.contains(&last)
        {
            around.push((tag, span));
        }
    }
    let (outermost, whole) = around.first()?;
    let is_of_item = !is_alone && matches!(outermost, Tag::List(_));
    let item = around
        .iter()
        .rfind(|(tag, _)| is_of_item && *tag == Tag::Item);
    Some(match item {
        Some((_, span)) => text::whole_lines(
            &page.text,
            span.start..page.text[..span.end].trim_end().len(),
        ),
        None if is_alone => whole.start..start,
        None => whole.clone(),
    })
}

/// What indents the lines of a span as far as its first. Without it, an inner item is a list of its own.
pub fn margins(page: &Page, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let is_code = page
        .body()
        .hidden
        .contains(span.start + indent(&page.text[span.clone()]));
    let margin = if is_code {
        0
    } else {
        indent(&page.text[span.clone()])
    };
    let lines = text::lines_with_offsets(&page.text[..span.end], span.start);
    lines
        .map(move |(start, line)| start..start + indent(line).min(margin))
        .filter(|it| !it.is_empty())
}

/// A line less the marks of the quotations that it stands in.
fn unquoted(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>']).trim_end()
}

/// The formulas of several lines, with their `$$`. CommonMark would end one at a line that looks like an item.
pub fn formulas(page: &Page) -> Vec<Range<usize>> {
    let (mut found, mut open, mut is_in_prose) = (Vec::new(), None, false);
    if !page.body_text().contains("$$") {
        return found;
    }
    for (start, line) in text::lines_with_offsets(&page.text, page.body_start) {
        let (words, end) = (unquoted(line), start + line.trim_end().len());
        let has_sign = words.matches("$$").count() % 2 == 1;
        match open {
            Some(from) if has_sign => {
                found.extend(words.ends_with("$$").then_some(from..end));
                open = None;
            }
            Some(_) if words.starts_with(['#', '`']) => open = None,
            Some(_) => {}
            None if words.is_empty() => is_in_prose = false,
            None if !has_sign || page.body().hidden.contains(end - 1) => {}
            None if words.starts_with("$$") && !is_in_prose => open = Some(end - words.len()),
            None => is_in_prose = !is_in_prose,
        }
    }
    found
}

/// The TeX of one of those.
pub fn tex_of(page: &Page, formula: Range<usize>) -> String {
    let line = text::whole_lines(&page.text, formula.clone()).start;
    let is_quoted = page.text[line..formula.start].contains('>');
    let lines = page.text[formula.start + 2..formula.end - 2].lines();
    let lines = lines.map(|it| if is_quoted { unquoted(it) } else { it.trim() });
    Vec::from_iter(lines).join("\n").trim().to_owned()
}
