//! The two names that the format keeps for itself. An index and a log list pages, withheld ones too, and the site has
//! lists of its own. So only what a person wrote in them is published.

use std::ops::Range;

use okf_bundle::Page;
use okf_bundle::links::State;
use okf_text::markdown::{Block, BlockKind, Link};
use okf_text::{paths, text, time};

use crate::comments;
use crate::site::Site;

/// A longer list is no choice of where to start, but a catalogue.
const MOST_ENTRIES: usize = 30;

/// Whether a `log.md` is a log, and not a note that happens to have the name.
pub fn is_log(page: &Page) -> bool {
    let body = page.body();
    let headings = body.headings.iter().map(|it| it.text.as_str());
    let mut starts = headings.chain(body.blocks.iter().map(|it| &page.text[it.span.clone()]));
    let is_dated = |start: &str| {
        let day = start
            .trim_start_matches(|c: char| !c.is_alphanumeric())
            .get(..10);
        day.is_some_and(|it| it.contains('-') && time::parse_instant(it).is_ok())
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
    let body = page.body();
    let is_listed = |block: &Block| matches!(block.kind, BlockKind::Item(_) | BlockKind::TableRow);
    let is_entry = |block: &&Block| {
        let first = body.links_in(block.span.clone()).first();
        is_listed(block)
            && first.is_some_and(|it| {
                !page.text[block.span.start..it.span.start].contains(char::is_alphabetic)
            })
    };
    let is_prose = |block: &Block| {
        !is_entry(&block) && block.kind != BlockKind::TableHead && !is_comment(&page, block)
    };
    let entries = body.blocks.iter().filter(is_entry).count();
    body.blocks.iter().find(|it| is_prose(it))?;
    let is_withheld = |link: &Link| {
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
    };
    let (mut dropped, mut below) = (Vec::new(), usize::MAX);
    for block in &body.blocks {
        let names_withheld =
            is_listed(block) && body.links_in(block.span.clone()).iter().any(is_withheld);
        let goes =
            block.depth > below || names_withheld || (entries > MOST_ENTRIES && is_entry(&block));
        below = if !goes {
            usize::MAX
        } else if block.depth > 0 {
            below.min(block.depth)
        } else {
            usize::MAX
        };
        dropped.extend(goes.then(|| text::whole_lines(&page.text, block.span.clone())));
    }
    let page = without_empty_parts(without(page, dropped));
    page.body()
        .blocks
        .iter()
        .any(|it| !is_comment(&page, it))
        .then_some(page)
}

fn is_comment(page: &Page, block: &Block) -> bool {
    comments::without(&page.text[block.span.clone()])
        .trim()
        .is_empty()
}

fn without(page: Page, spans: Vec<Range<usize>>) -> Page {
    let version = page.version;
    let edits = Vec::from_iter(spans.into_iter().map(|it| (it, String::new())));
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
