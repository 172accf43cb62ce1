//! The two names that the format keeps for itself. An index and a log list pages, withheld ones too, and the site has
//! lists of its own. So only what a person wrote in them is published.

use std::ops::Range;

use okf_bundle::Page;
use okf_bundle::links::{self, State};
use okf_text::markdown::{Block, BlockKind, Link, Spans};
use okf_text::{paths, text};

use crate::comments;
use crate::site::Site;

/// A longer list is no choice of where to start, but a catalogue.
const MOST_ENTRIES: usize = 30;
/// An entry of a log has its date within so many of its first bytes.
const DATE_BYTES: usize = 40;

/// Whether a `log.md` is a log, and not a note that happens to have the name.
pub fn is_log(page: &Page) -> bool {
    let body = page.body();
    let headings = body.headings.iter().map(|it| it.text.as_str());
    let mut starts = headings.chain(body.blocks.iter().map(|it| &page.text[it.span.clone()]));
    // However a date is written, it has a year.
    let is_dated = |start: &str| {
        let mut numbers =
            start[..start.floor_char_boundary(DATE_BYTES)].split(|c: char| !c.is_ascii_digit());
        numbers
            .any(|it| matches!(it.len(), 4 | 8) && (it.starts_with("19") || it.starts_with("20")))
    };
    let may_name_pages = body.blocks.iter().any(is_listed)
        || body.links.iter().any(|it| !links::has_scheme(&it.href));
    let is_said_or_seems = page
        .concept_type()
        .map_or(may_name_pages, |it| it.to_lowercase().contains("log"));
    is_said_or_seems
        || body.blocks.is_empty()
        || page.text.contains("<!-- okf:")
        || starts.any(is_dated)
}

/// An index less its lists of pages. None if that leaves no prose.
pub fn prose_of(site: &Site, file: &str, page: Page) -> Option<Page> {
    let generated = okf_rank::index::generated(&page).map_err(|error| {
        okf_stream::note(format!(
            "{}: left out: {error}",
            site.bundle.root.show(file)
        ));
    });
    let region = generated.ok()?.map(|(region, _)| region.inner);
    let page = without(page, Vec::from_iter(region));
    let blocks = &page.body().blocks;
    let is_prose = |it: &Block| {
        !is_entry(&page, it) && it.kind != BlockKind::TableHead && !is_comment(&page, it)
    };
    blocks.iter().find(|it| is_prose(it))?;
    let mut dropped = telling_of(&page, |link| is_withheld(site, file, link));
    if !dropped.is_empty() {
        let path = site.bundle.root.show(file);
        okf_stream::note(format!(
            "{path}: left out what it says of pages that are not published"
        ));
    }
    let entries = Vec::from_iter((0..blocks.len()).filter(|at| is_entry(&page, &blocks[*at])));
    if entries.len() > MOST_ENTRIES {
        dropped.extend(entries.into_iter().map(|at| with_its_own(&page, at)));
    }
    dropped.extend(headings_over(&page, &Spans::new(dropped.clone())));
    let page = without_empty_parts(without(page, dropped));
    let has_words = page.body().blocks.iter().any(|it| !is_comment(&page, it));
    has_words.then_some(page)
}

/// Whether a link leads to a page or a folder that the site does not have.
fn is_withheld(site: &Site, file: &str, link: &Link) -> bool {
    site.bundle.resolve(file, link).is_some_and(|it| {
        let is_page = it.file.ends_with(".md") || paths::extension(&it.file).is_none();
        ![State::External, State::Missing].contains(&it.state)
            && is_page
            && site.number(&it.file).is_none()
            && site.folder_at(&it.file).is_none()
    })
}

fn is_listed(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Item(_) | BlockKind::TableRow)
}

/// Whether a block is an item or a row with no word in front of its link.
fn is_entry(page: &Page, block: &Block) -> bool {
    let first = page.body().links_in(block.span.clone()).first();
    is_listed(block)
        && first.is_some_and(|it| {
            !page.text[block.span.start..it.span.start].contains(char::is_alphabetic)
        })
}

/// The lines of a block and of all that goes with it: the whole of its item or its quotation, or what it is the label of.
fn with_its_own(page: &Page, at: usize) -> Range<usize> {
    let blocks = &page.body().blocks;
    let block = &blocks[at];
    let is_of_item =
        |it: &Block| it.depth > block.depth || (it.depth == block.depth && !is_listed(it));
    let goes_with =
        |it: &&Block| (block.quoted && it.quoted) || (block.depth > 0 && is_of_item(it));
    let above = blocks[..=at].iter().rev().take_while(goes_with).count();
    let first = if block.quoted {
        at + 1 - above
    } else {
        at.saturating_sub(above)
    };
    let is_all_of_it = |link: &Link| {
        let letters = |span: Range<usize>| page.text[span].matches(char::is_alphabetic).count();
        letters(link.span.clone()) == letters(block.span.clone())
    };
    let is_label = block.kind == BlockKind::Paragraph
        && block.depth == 0
        && page
            .body()
            .links_in(block.span.clone())
            .iter()
            .any(is_all_of_it);
    let below = blocks[at + 1..]
        .iter()
        .take_while(goes_with)
        .count()
        .max(usize::from(is_label));
    let last = blocks.get(at + below).unwrap_or(block);
    let mut span = text::whole_lines(&page.text, blocks[first].span.start..last.span.end);
    // A heading within an item is no block. It is indented further than the item's mark.
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = indent(&page.text[span.clone()]);
    let rest = page.text[span.end..].split_inclusive('\n');
    let within =
        rest.take_while(|it| block.depth > 0 && (it.trim().is_empty() || indent(it) > margin));
    span.end += within.map(str::len).sum::<usize>();
    span
}

/// The headings below which all is `dropped`, down to the next heading or rule.
fn headings_over(page: &Page, dropped: &Spans) -> Vec<Range<usize>> {
    let body = page.body();
    let is_rule =
        |line: &str| line.trim().len() > 2 && line.trim().chars().all(|c| "-*_ ".contains(c));
    let headed = (0..body.headings.len()).filter_map(|at| {
        let (heading, end) = (
            &body.headings[at].span,
            body.section(at, page.text.len()).end,
        );
        let mut lines = text::lines_with_offsets(&page.text[..end], heading.end);
        let end = lines
            .find(|(_, it)| is_rule(it))
            .map_or(end, |(start, _)| start);
        let blocks = body.blocks_in(heading.end..end);
        (!blocks.is_empty() && blocks.iter().all(|it| dropped.contains(it.span.start)))
            .then_some(heading.start..end)
    });
    headed.collect()
}

/// All that tells of a page which is withheld: each block that links to it, and each section whose heading does.
fn telling_of(page: &Page, is_withheld: impl Fn(&Link) -> bool) -> Vec<Range<usize>> {
    let body = page.body();
    let names_withheld = |span: &Range<usize>| body.links_in(span.clone()).iter().any(&is_withheld);
    let headings = (0..body.headings.len()).filter(|at| names_withheld(&body.headings[*at].span));
    let blocks = (0..body.blocks.len()).filter(|at| names_withheld(&body.blocks[*at].span));
    let sections = headings.map(|at| body.section(at, page.text.len()));
    sections
        .chain(blocks.map(|at| with_its_own(page, at)))
        .collect()
}

fn is_comment(page: &Page, block: &Block) -> bool {
    comments::without(&page.text[block.span.clone()])
        .trim()
        .is_empty()
}

fn without(page: Page, spans: Vec<Range<usize>>) -> Page {
    let version = page.version;
    let joined = Spans::new(spans);
    let edits = joined
        .overlapping(0..page.text.len())
        .iter()
        .map(|it| (it.clone(), String::new()))
        .collect();
    Page::parse(text::splice(&page.text, edits)).under(version)
}

/// The page less the heads of tables that have no rows left, and then the headings that have nothing below them.
fn without_empty_parts(page: Page) -> Page {
    let blocks = &page.body().blocks;
    let is_bare = |(at, block): &(usize, &Block)| {
        block.kind == BlockKind::TableHead
            && blocks
                .get(at + 1)
                .is_none_or(|it| it.kind != BlockKind::TableRow)
    };
    let with_rule = |(_, head): (usize, &Block)| {
        let line = text::whole_lines(&page.text, head.span.clone());
        line.start..text::whole_lines(&page.text, line.end..line.end).end
    };
    let heads = blocks
        .iter()
        .enumerate()
        .filter(is_bare)
        .map(with_rule)
        .collect();
    let page = without(page, heads);
    let body = page.body();
    let sections = (0..body.headings.len()).map(|at| body.section(at, page.text.len()));
    let empty = sections.filter(|it| {
        body.blocks_in(it.clone())
            .iter()
            .all(|block| is_comment(&page, block))
    });
    let empty = empty.collect();
    without(page, empty)
}
