//! The signs that some prose is not what its writer meant: it holds another part, or stops short.

use std::ops::{Range, RangeInclusive};

use okf_text::markdown::{self, Block, BlockKind};
use okf_text::{analyse, text};

use super::before::Before;
use super::prose::Prose;
use crate::reply::{self, Fault};

/// The block of Unicode for a script whose sentences end with no sign.
const THAI: RangeInclusive<char> = '\u{e00}'..='\u{e7f}';

/// All the faults of some prose. What the page had `before` is no fault of the reply's.
pub fn of(prose: &Prose, before: &Before) -> Vec<Fault> {
    let mut faults = stray_lines(prose, before);
    faults.extend(super::asides::of(prose, before));
    for block in &prose.page.body().blocks {
        let is_new_code = block.kind == BlockKind::Code && prose.is_new(&block.span, before);
        if is_new_code && holds_page(prose, block) {
            let why = "this code fence has the text of a page in it";
            faults.push((prose.line(block.span.start), why));
        }
    }
    let last_line = prose.text().rsplit('\n').next().unwrap_or_default().trim();
    let is_old = || before.text().lines().any(|line| line.trim() == last_line);
    if prose.part.may_be_cut_off && stops_short(prose) && !is_old() && faults.is_empty() {
        let why = "the reply seems to be cut off here; if it is whole, end it with a full stop";
        faults.push((prose.line(prose.end), why));
    }
    faults
}

/// The heads and the frontmatter that stand within the text.
fn stray_lines(prose: &Prose, before: &Before) -> Vec<Fault> {
    let lines: Vec<&str> = prose.text().lines().collect();
    let mut faults = Vec::new();
    for (number, (at, line)) in text::lines_with_offsets(prose.text(), 0).enumerate() {
        let is_below_rule = number == 0 || lines[number - 1].trim() == "---";
        let next = lines.get(number + 1);
        let goes_on = next.is_some_and(|next| next.contains(": ") || *next == "---");
        let why = match line {
            _ if prose.page.body().hidden.contains(at) => continue,
            _ if reply::is_head(line) => "this head is within the fence of another part",
            _ if is_below_rule && reply::is_field(line) && goes_on => {
                "frontmatter stands right below a head, between two lines `---`"
            }
            _ => continue,
        };
        if prose.is_new(&(at..at + line.len()), before) {
            faults.push((prose.line(at), why));
        }
    }
    faults
}

/// Whether a code block is a wrapper around the page, or has another part in it.
fn holds_page(prose: &Prose, block: &Block) -> bool {
    let (language, code) = markdown::code_of(&prose.page.text, block);
    let is_wrapper = block.span.start == 0 && text::is_among("markdown md", &language);
    is_wrapper || reply::holds_part(&code)
}

/// Whether it ends with a heading, or within a sentence or a row.
fn stops_short(prose: &Prose) -> bool {
    let body = prose.page.body();
    let ends_here = |span: &Range<usize>| span.start < prose.end && span.end >= prose.end;
    let written = |block: &Block| prose.written(&block.span).trim_end();
    match body.blocks.split_last() {
        Some((last, above)) if ends_here(&last.span) => {
            let above = above.last().filter(|it| it.kind != BlockKind::Paragraph);
            is_unfinished(last.kind, written(last), above.map(written))
        }
        _ => body.headings.last().is_some_and(|it| ends_here(&it.span)),
    }
}

/// Whether a block lacks its end. `above` is the block before it, unless that is a paragraph.
fn is_unfinished(kind: BlockKind, text: &str, above: Option<&str>) -> bool {
    let bars = |row: &str| row.matches('|').count();
    let is_unclosed = |open: char, close: char| text.rfind(open) > text.rfind(close);
    let last_word = text.rsplit(' ').next().unwrap_or_default();
    match kind {
        BlockKind::TableRow => above.is_some_and(|above| bars(above) > bars(text)),
        BlockKind::TableHead => true,
        BlockKind::Code | BlockKind::Html => false,
        _ if is_unclosed('[', ']') || is_unclosed('(', ')') => true,
        // An address, a tag, a formula and the name under a quotation take no full stop, and neither does Thai.
        _ if last_word.starts_with('#') || last_word.contains('@') => false,
        _ if text.ends_with('$') && text.matches('$').count().is_multiple_of(2) => false,
        _ if is_credit(text.lines().last().unwrap_or_default()) => false,
        _ if last_word.contains("://") || text.ends_with(|c| THAI.contains(&c)) => false,
        // Nor do the items of many lists.
        BlockKind::Item(_) if is_in_bare_list(text, above) => {
            is_open(text) && (leads_on(last_word) || text.ends_with(','))
        }
        _ => is_open(text),
    }
}

/// Whether a line says whose words stand above it.
fn is_credit(line: &str) -> bool {
    let line = line.trim_start_matches(['>', ' ']);
    line.starts_with(['—', '–']) || line.starts_with("-- ")
}

/// Whether the items of a list end with no full stop, to judge by the one above, or else by how short this one is.
fn is_in_bare_list(item: &str, above: Option<&str>) -> bool {
    match above {
        Some(above) => is_open(above) || above.ends_with("]]"),
        None => item.split(' ').count() < 3,
    }
}

/// Whether a text ends as no sentence does.
fn is_open(text: &str) -> bool {
    text.ends_with(|c: char| c.is_alphanumeric() || ",;:([-–—^|$€£/&，、：；（".contains(c))
}

/// Whether a word calls for another, as `of` and `the` do.
fn leads_on(word: &str) -> bool {
    analyse::is_stop_word(word) && word.starts_with(char::is_lowercase)
}
