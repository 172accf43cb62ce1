//! Putting new blocks in place of the import's sentences in a page, and leaving all else where it is.
//!
//! A block whose sentences stand in the page already is not touched, so a note that a person has put into it stays in
//! its place. Any other is written anew, after the block before it.

use std::collections::BTreeMap;

use okf_bundle::{Page, Statement, links};
use okf_edit::{prose, region};
use okf_text::markdown::{self, Block, BlockKind};
use okf_text::text;
use rustc_hash::FxHashSet;

/// All that a source says with a sentence. Emphasis and links to pages may have been added by a person.
#[derive(PartialEq)]
struct Meaning {
    words: String,
    place: (BlockKind, usize),
    table_head: Option<String>,
    addresses: Vec<String>,
}

impl Meaning {
    fn of(page: &Page, sentence: &Statement) -> Meaning {
        let within = page.body().links_in(sentence.span.clone());
        let hrefs = within.iter().map(|link| link.href.clone());
        let head = page.body().head_of(sentence.block);
        Meaning {
            words: sentence.text.clone(),
            place: (sentence.block.kind, sentence.block.depth),
            table_head: head.map(|head| markdown::plain_text(&page.text[head.span.clone()])),
            addresses: hrefs.filter(|href| links::has_scheme(href)).collect(),
        }
    }

    fn of_each(page: &Page, sentences: &[Statement]) -> Vec<Meaning> {
        sentences.iter().map(|it| Meaning::of(page, it)).collect()
    }
}

/// The start of the line after a block, and after the list or table that it is part of.
fn line_after(page: &Page, block: &Block) -> usize {
    let end_of = |it: &Block| page.text[..it.span.end].trim_end().len();
    let mut end = end_of(block);
    for next in page.body().blocks_in(end..page.text.len()) {
        if page.text[end..next.span.start].matches('\n').count() > 1 && next.depth == 0 {
            break;
        }
        end = end_of(next);
    }
    text::whole_lines(&page.text, end..end).end
}

/// How the import's sentences in a page compare with the blocks that are to take their place.
struct Comparison<'a> {
    /// For each block that stands, the number of its sentences.
    standing: Vec<Option<usize>>,
    /// The sentences that are in none of those.
    gone: Vec<&'a Statement<'a>>,
}

fn compare<'a>(page: &Page, old: &'a [Statement], blocks: &[String]) -> Comparison<'a> {
    let meanings = Meaning::of_each(page, old);
    let (mut standing, mut gone) = (Vec::new(), Vec::new());
    let mut passed = 0;
    for block in blocks.iter().cloned().map(Page::plain) {
        let wanted = Meaning::of_each(&block, &block.claimable());
        let mut runs = meanings[passed..].windows(wanted.len().max(1));
        let found = runs.position(|run| run == wanted);
        if let Some(skipped) = found {
            gone.extend(&old[passed..passed + skipped]);
            passed += skipped + wanted.len();
        }
        standing.push(found.map(|_| wanted.len()));
    }
    gone.extend(&old[passed..]);
    Comparison { standing, gone }
}

/// The start of the line on which a block starts, or the table that it is a row of.
fn line_before(page: &Page, block: &Block) -> usize {
    let start = page.body().head_of(block).unwrap_or(block).span.start;
    text::whole_lines(&page.text, start..start).start
}

/// The page with `blocks` in place of the sentences whose keys are `owned`.
pub fn replace(page: &Page, owned: &FxHashSet<String>, blocks: &[String]) -> String {
    let is_owned = |it: &Statement| owned.contains(&text::statement_key(&it.text));
    let old: Vec<Statement> = page.claimable().into_iter().filter(is_owned).collect();
    let Comparison { standing, gone } = compare(page, &old, blocks);
    let top = old.first().map(|first| line_before(page, first.block));

    let page = Page::parse(text::splice(&page.text, prose::removals(page, &gone)));
    let mut kept = page.claimable().into_iter().filter(is_owned);
    let mut at = top.unwrap_or_else(|| region::end_of_prose(&page, 0..page.text.len()));
    let mut added = BTreeMap::<usize, Vec<&str>>::new();
    for (block, standing) in blocks.iter().zip(standing) {
        let Some(count) = standing else {
            let place = page.text.floor_char_boundary(at);
            added.entry(place).or_default().push(block);
            continue;
        };
        if let Some(last) = kept.nth(count - 1) {
            at = line_after(&page, last.block);
        }
    }
    let insert = |text: String, (at, blocks): (usize, Vec<&str>)| {
        region::insert_blocks(&text, at, &blocks.join("\n\n"))
    };
    added.into_iter().rev().fold(page.text.clone(), insert)
}
