//! Putting new blocks in place of the import's sentences in a page, and leaving all else where it is.
//!
//! A block whose sentences stand in the page already is not touched, so a note that a person has put into it stays in
//! its place. Any other is written anew, after the block before it.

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
        let hrefs = page
            .body()
            .links_in(sentence.span.clone())
            .iter()
            .map(|it| it.href.clone());
        Meaning {
            words: sentence.text.clone(),
            place: (sentence.block.kind, sentence.block.depth),
            table_head: head_of(page, sentence.block)
                .map(|it| markdown::plain_text(&page.text[it.span.clone()])),
            addresses: hrefs.filter(|it| links::has_scheme(it)).collect(),
        }
    }
}

fn head_of<'a>(page: &'a Page, row: &Block) -> Option<&'a Block> {
    let above = page.body().blocks_in(0..row.span.start);
    (row.kind == BlockKind::TableRow)
        .then(|| above.iter().rfind(|it| it.kind == BlockKind::TableHead))?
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

/// The page with `blocks` in place of the sentences whose keys are `owned`.
pub fn replace(page: &Page, owned: &FxHashSet<String>, blocks: &[String]) -> String {
    let is_owned = |it: &Statement| owned.contains(&text::statement_key(&it.text));
    let old: Vec<Statement> = page.claimable().into_iter().filter(is_owned).collect();
    let meanings: Vec<Meaning> = old.iter().map(|it| Meaning::of(page, it)).collect();
    let (mut gone, mut passed) = (Vec::new(), 0);
    // For each block that stands, the number of its sentences.
    let mut standing = Vec::new();
    for block in blocks.iter().map(|it| Page::plain(it.clone())) {
        let wanted: Vec<Meaning> = block
            .claimable()
            .iter()
            .map(|it| Meaning::of(&block, it))
            .collect();
        let found = meanings[passed..]
            .windows(wanted.len().max(1))
            .position(|it| it == wanted);
        if let Some(skipped) = found {
            gone.extend(&old[passed..passed + skipped]);
            passed += skipped + wanted.len();
        }
        standing.push(found.map(|_| wanted.len()));
    }
    gone.extend(&old[passed..]);
    let first = old
        .first()
        .map(|it| head_of(page, it.block).unwrap_or(it.block).span.start);
    let top = first.map(|at| text::whole_lines(&page.text, at..at).start);

    let page = Page::parse(text::splice(&page.text, prose::removals(page, &gone)));
    let mut kept = page.claimable().into_iter().filter(is_owned);
    let mut at = top.unwrap_or_else(|| region::end_of_prose(&page, 0..page.text.len()));
    let mut added = std::collections::BTreeMap::<usize, Vec<&str>>::new();
    for (block, standing) in blocks.iter().zip(standing) {
        match standing {
            Some(count) => {
                at = kept
                    .nth(count - 1)
                    .map_or(at, |last| line_after(&page, last.block))
            }
            None => added
                .entry(page.text.floor_char_boundary(at))
                .or_default()
                .push(block),
        }
    }
    let insert = |text: String, (at, blocks): (usize, Vec<&str>)| {
        region::insert_blocks(&text, at, &blocks.join("\n\n"))
    };
    added.into_iter().rev().fold(page.text.clone(), insert)
}
