//! Small edits: adding to a section, and putting a text in the place of one statement or beside it.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, Statement};
use okf_edit::{prose, region};
use okf_text::markdown::{Block, BlockKind};
use okf_text::text;

use super::prose::Prose;
use super::sections;

/// The cells of a row. The bar in `[[page|words]]` parts none, and neither does one that is escaped.
pub fn cells(row: &str) -> usize {
    let row = row.trim().trim_start_matches('|').replace("\\|", "");
    let outside = row
        .split("[[")
        .map(|it| it.split_once("]]").map_or(it, |(_, after)| after));
    let outside = Vec::from_iter(outside).join("link");
    let is_cell = |last: &str| {
        !last.trim().is_empty() && !last.trim().starts_with(['^', '[']) || last.contains("](")
    };
    let (before, last) = outside.rsplit_once('|').unwrap_or(("", "cell"));
    before.matches('|').count() + usize::from(outside.contains('|')) + usize::from(is_cell(last))
}

/// What stands at a statement, on one line.
pub fn unwrapped(page: &Page, statement: &Statement) -> String {
    let lines = page.text[statement.span.clone()].lines();
    let quoting: &[char] = if statement.block.quoted {
        &[' ', '>']
    } else {
        &[' ']
    };
    Vec::from_iter(lines.map(|line| line.trim_start_matches(quoting).trim_end())).join(" ")
}

fn line_end(page: &Page, block: &Block) -> usize {
    let end = page.text[..block.span.end].trim_end().len();
    end + page.text[end..].find('\n').unwrap_or(page.text.len() - end)
}

fn with_lines_at(page: &Page, at: usize, lines: &str) -> String {
    text::splice(&page.text, vec![(at..at, format!("\n{lines}"))])
}

/// The rows that some prose has for the table of a row. None if it is no table, or has a head of its own.
fn rows_for<'a>(page: &Page, row: &Block, prose: &'a Prose) -> Result<Option<&'a str>> {
    let (Some(head), Some((own, rows))) = (page.body().head_of(row), prose.as_table()) else {
        return Ok(None);
    };
    let head = &page.text[head.span.clone()];
    if own.is_some_and(|own| text::name_key(own) != text::name_key(head)) {
        return Ok(None);
    }
    let fits = rows.lines().all(|it| cells(it) == cells(head));
    ensure!(
        fits,
        "each row needs the cells of its table: {}",
        text::one_line(head)
    );
    Ok(Some(rows))
}

/// Where the text under a heading lies, less its subsections unless they are `included`. None if it has no such heading.
fn section_named(page: &Page, heading: &str, included: bool) -> Result<Option<Range<usize>>> {
    if heading.is_empty() {
        return Ok(Some(sections::lead_of(page)));
    }
    let (body, end) = (page.body(), page.text.len());
    Ok(body.heading_named(heading)?.map(|at| {
        let next = body.headings.get(at + 1).filter(|_| !included);
        let end = next.map_or(body.section(at, end).end, |it| it.span.start);
        let start = body.headings[at].span.end;
        start..region::end_of_prose(page, start..end)
    }))
}

/// The page with some prose at the end of a section: rows in its last table, items in a list that closes it, and all
/// else below. A section that is not there is started.
pub fn added(page: &Page, heading: &str, prose: &Prose) -> Result<String> {
    let text = sections::without_heading(prose.text(), heading);
    ensure!(
        !text.trim().is_empty(),
        "there is nothing to add below this head"
    );
    let has_headings = !Page::plain(text.to_owned()).body().headings.is_empty();
    let section = section_named(page, heading, has_headings)?;
    let blocks = section
        .clone()
        .map_or(&[][..], |span| page.body().blocks_in(span));
    let mut rows = blocks
        .iter()
        .rev()
        .filter(|it| it.kind == BlockKind::TableRow);
    if let Some(last) = rows.next()
        && let Some(rows) = rows_for(page, last, prose)?
    {
        return Ok(with_lines_at(page, line_end(page, last), rows));
    }
    ensure!(
        !prose.is_bare_rows(),
        "that section has no table, so send the rows with their head"
    );
    let Some(section) = section else {
        return Ok(sections::with_new_section(page, heading, text));
    };
    let is_item = |block: Option<&Block>| {
        block.is_some_and(|it| matches!(it.kind, BlockKind::Item(_)) && !it.quoted)
    };
    Ok(match blocks.last() {
        Some(last)
            if is_item(Some(last))
                && is_item(prose.page.body().blocks.first())
                && !has_headings =>
        {
            with_lines_at(page, line_end(page, last), text)
        }
        _ => region::insert_blocks(&page.text, section.end, text),
    })
}

/// The page with some prose after a statement or, unless it `stays`, in its place.
pub fn beside(page: &Page, old: &Statement, prose: &Prose, stays: bool) -> Result<String> {
    let (block, text) = (old.block, prose.text());
    if text.trim().is_empty() {
        return without(page, &[old]);
    }
    if let Some(rows) = rows_for(page, block, prose)? {
        return Ok(match stays {
            true => with_lines_at(page, line_end(page, block), rows),
            false => text::splice(&page.text, vec![(old.span.clone(), rows.to_owned())]),
        });
    }
    ensure!(
        !prose.is_bare_rows(),
        "that statement is no row of a table, so send a sentence"
    );
    if let Some(words) = prose
        .as_one_block()
        .filter(|_| block.kind != BlockKind::TableRow)
    {
        let given = prose
            .page
            .body()
            .blocks
            .first()
            .and_then(|it| box_of(&prose.page, it.span.start));
        return Ok(within_block(page, old, (given, &words), stays));
    }
    let goes_on = |it: &Block| it.kind == BlockKind::TableRow || (block.depth > 0 && it.depth > 0);
    let end = line_end(page, last_of_run(page, block, goes_on));
    let longer = Page::parse(region::insert_blocks(
        &page.text,
        (end + 1).min(page.text.len()),
        text,
    ));
    let all = longer.statements();
    let same = all.iter().find(|it| it.span.start == old.span.start);
    match same.context("that statement cannot be changed alone")? {
        _ if stays => Ok(longer.text.clone()),
        same => without(&longer, &[same]),
    }
}

/// The check box that stands before a place.
pub fn box_of(page: &Page, at: usize) -> Option<&'static str> {
    ["[ ] ", "[x] ", "[X] "]
        .into_iter()
        .find(|it| page.text[..at].ends_with(it))
}

/// As `beside`, for the words of one paragraph or item, with the check box that they came with.
fn within_block(
    page: &Page,
    old: &Statement,
    (given, words): (Option<&str>, &str),
    stays: bool,
) -> String {
    let (block, Range { start, end }) = (old.block, old.span.clone());
    let (is_item, own) = (
        matches!(block.kind, BlockKind::Item(_)),
        box_of(page, block.span.start),
    );
    let bullet_end = block.span.start - own.map_or(0, str::len);
    if stays && is_item {
        let bullet =
            &page.text[text::whole_lines(&page.text, block.span.clone()).start..bullet_end];
        let last = last_of_run(page, block, |it| is_within_item(it, block));
        return with_lines_at(
            page,
            line_end(page, last),
            &format!("{bullet}{}{words}", given.unwrap_or_default()),
        );
    }
    let mut edits = vec![if stays {
        (end..end, format!(" {words}"))
    } else {
        (start..end, words.to_owned())
    }];
    edits.extend(
        given
            .filter(|_| is_item)
            .map(|it| (bullet_end..block.span.start, it.to_owned())),
    );
    text::splice(&page.text, edits)
}

fn is_within_item(block: &Block, item: &Block) -> bool {
    block.depth > item.depth
        || (block.depth == item.depth && !matches!(block.kind, BlockKind::Item(_)))
}

/// The last of the blocks that go on from one, within its section.
fn last_of_run<'p>(
    page: &'p Page,
    block: &'p Block,
    goes_on: impl Fn(&Block) -> bool,
) -> &'p Block {
    let mut headings = page.body().headings.iter().map(|it| it.span.start);
    let end = headings
        .find(|start| *start > block.span.start)
        .unwrap_or(page.text.len());
    let below = page.body().blocks_in(block.span.start + 1..end).iter();
    below.take_while(|it| goes_on(it)).last().unwrap_or(block)
}

/// The page less some statements, and less a heading that has stood over nothing else.
pub fn without(page: &Page, going: &[&Statement]) -> Result<String> {
    for Statement { block, span, .. } in going {
        let is_whole_item = matches!(block.kind, BlockKind::Item(_))
            && span.len() >= page.text[block.span.clone()].trim_end().len();
        let has_more = last_of_run(page, block, |it| is_within_item(it, block)).span != block.span;
        ensure!(
            !is_whole_item || !has_more,
            "that item has others under it, so replace it, or send its section"
        );
    }
    let shorter = Page::parse(text::splice(&page.text, prose::removals(page, going)));
    let (old, new) = (page.body(), shorter.body());
    let is_bare = |page: &Page, at: usize| {
        let (start, body) = (page.body().headings[at].span.end, page.body());
        let end = region::end_of_prose(page, start..body.section(at, page.text.len()).end);
        page.text[start..end]
            .trim()
            .is_empty()
            .then(|| body.headings[at].span.start..end)
    };
    let places = (0..new.headings.len())
        .filter(|at| old.headings.len() == new.headings.len() && new.headings[*at].level > 1);
    let emptied =
        places.filter_map(|at| is_bare(&shorter, at).filter(|_| is_bare(page, at).is_none()));
    Ok(text::splice(
        &shorter.text,
        emptied.map(|span| (span, String::new())).collect(),
    ))
}
