//! The two names that the format keeps for itself. An index and a log list pages, withheld ones too, and the site has
//! lists of its own. So only what a person wrote in them is published.

use std::ops::Range;

use okf_bundle::Page;
use okf_bundle::links::State;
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
    body.blocks.is_empty() || page.text.contains("<!-- okf:") || starts.any(is_dated)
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
    let dropped = entries_to_drop(&page, |link| is_withheld(site, file, link));
    let page = without_empty_parts(without(page, dropped));
    let has_words = page.body().blocks.iter().any(|it| !is_comment(&page, it));
    has_words.then_some(page)
}

/// Whether a link leads to a page or a folder that the site does not have.
fn is_withheld(site: &Site, file: &str, link: &Link) -> bool {
    site.bundle.resolve(file, link).is_some_and(|it| {
        let folder = if paths::is_index(&it.file) {
            paths::folder(&it.file)
        } else {
            &it.file
        };
        let is_page = it.file.ends_with(".md") || paths::extension(&it.file).is_none();
        it.state != State::External
            && is_page
            && site.number(&it.file).is_none()
            && !site.folders.contains_key(folder)
    })
}

fn is_listed(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Item(_) | BlockKind::TableRow)
}

/// Whether no word stands in front of a link on its line.
fn opens_line(page: &Page, link: &Link) -> bool {
    let line = text::whole_lines(&page.text, link.span.clone());
    !page.text[line.start..link.span.start].contains(char::is_alphabetic)
}

fn is_entry(page: &Page, block: &Block) -> bool {
    let first = page.body().links_in(block.span.clone()).first();
    is_listed(block) && first.is_some_and(|it| opens_line(page, it))
}

/// All that tells of a page which is withheld: its item with those below it, its row, its section, or the lines that it
/// opens. In a catalogue, every entry.
fn entries_to_drop(page: &Page, is_withheld: impl Fn(&Link) -> bool) -> Vec<Range<usize>> {
    let body = page.body();
    let names_withheld = |span: &Range<usize>| body.links_in(span.clone()).iter().any(&is_withheld);
    let is_catalogue = body.blocks.iter().filter(|it| is_entry(page, it)).count() > MOST_ENTRIES;
    let headings = (0..body.headings.len()).filter(|at| names_withheld(&body.headings[*at].span));
    let mut dropped = Vec::from_iter(headings.map(|at| body.section(at, page.text.len())));
    for (at, block) in body.blocks.iter().enumerate() {
        if is_listed(block)
            && (names_withheld(&block.span) || (is_catalogue && is_entry(page, block)))
        {
            let is_within = |it: &&Block| {
                it.depth > block.depth
                    || (block.depth > 0 && it.depth == block.depth && !is_listed(it))
            };
            let last = body.blocks[at + 1..]
                .iter()
                .take_while(is_within)
                .last()
                .filter(|_| block.depth > 0);
            dropped.push(block.span.start..last.unwrap_or(block).span.end);
        } else {
            let opening = Vec::from_iter(
                body.links_in(block.span.clone())
                    .iter()
                    .filter(|it| opens_line(page, it)),
            );
            for (at, link) in opening.iter().enumerate().filter(|(_, it)| is_withheld(it)) {
                let next = opening
                    .get(at + 1)
                    .map(|it| text::whole_lines(&page.text, it.span.clone()).start);
                dropped.push(
                    link.span.start
                        ..next
                            .filter(|it| *it > link.span.start)
                            .unwrap_or(block.span.end),
                );
            }
        }
    }
    dropped
        .into_iter()
        .map(|it| text::whole_lines(&page.text, it))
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
