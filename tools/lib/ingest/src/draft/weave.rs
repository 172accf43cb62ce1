//! Setting a source's sentences in a page: those that stand there stay, and new ones go in beside their neighbours.

use std::ops::Range;

use okf_bundle::markdown::{self, BlockKind, Statement, escape};
use okf_bundle::{Page, text};
use okf_edit::region;
use okf_evidence::Lines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inert::Scribe;
use super::wording::Sentence;
use crate::records::Shape;

/// A sentence as it will be written, and as it will be read back.
pub struct Unit {
    markdown: String,
    pub statement: String,
    pub key: String,
    pub evidence: Vec<Lines>,
}

/// A paragraph, list item, table row or code block.
pub struct Block {
    shape: Shape,
    pub units: Vec<Unit>,
}

/// Makes sentences safe and cites them with `mark`. Their statements come from parsing the result, as a reader will.
pub fn blocks(sentences: &[Sentence], mark: &str, scribe: &mut Scribe) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for sentence in sentences {
        let (mut shape, mut above) = (sentence.shape.clone(), String::new());
        let written = match &mut shape {
            Shape::Code { language } => vec![escape::code_block(language, &sentence.text)],
            Shape::Row { head } => {
                let cells = Scribe { linked: FxHashSet::default(), ..*scribe }.row(head, "");
                *head = format!("{cells}\n|{}\n", "---|".repeat(cells.replace("\\|", "").matches('|').count() - 1));
                above = head.clone();
                vec![scribe.row(&sentence.text, mark)]
            }
            _ => {
                let safe = scribe.inline(&sentence.text);
                markdown::sentences(&safe).into_iter().map(|span| escape::line_start(&safe[span]) + mark).collect()
            }
        };
        let unit = |markdown: String| {
            let statement = Page::plain(format!("{above}{markdown}")).claimable().pop()?.text;
            Some(Unit {
                markdown,
                key: text::statement_key(&statement),
                statement,
                evidence: sentence.evidence.clone(),
            })
        };
        let units: Vec<Unit> = written.into_iter().filter_map(unit).collect();
        let can_go_on = |block: &&mut Block| {
            !matches!(block.shape, Shape::Row { .. } | Shape::Code { .. })
                && block.units.last().is_some_and(|it| ends_sentence(&it.markdown))
        };
        match blocks.last_mut().filter(|_| shape == Shape::Continued).filter(can_go_on) {
            Some(block) => block.units.extend(units),
            None => blocks.push(Block { shape, units }),
        }
    }
    blocks
}

fn ends_sentence(markdown: &str) -> bool {
    markdown::sentences(&format!("{markdown} Next")).len() > 1
}

/// Words with no full stop would run into the next sentence.
fn gap_after(markdown: &str) -> &'static str {
    if ends_sentence(markdown) { " " } else { "\n\n" }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Item,
    Row,
    Other,
}

fn kind_of(block: &markdown::Block) -> Kind {
    match block.kind {
        BlockKind::Item(_) => Kind::Item,
        BlockKind::TableRow => Kind::Row,
        _ => Kind::Other,
    }
}

/// Blocks as Markdown, each with the line ends that part it from the one before. Gives the kind of the last too.
fn render(blocks: &[&Block], mut last: Kind, skipped: &impl Fn(&Unit) -> bool) -> (String, Kind) {
    let (mut markdown, mut indents, mut last_head) = (String::new(), Vec::<usize>::new(), None);
    for block in blocks {
        let words = block
            .units
            .iter()
            .filter(|unit| !skipped(unit))
            .map(|unit| unit.markdown.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        let (kind, opening) = match &block.shape {
            _ if words.is_empty() => continue,
            Shape::Item { depth, number } => {
                // An item whose parent is not here cannot be nested: four spaces would make it code.
                indents.truncate(if last == Kind::Item { depth.saturating_sub(1) } else { 0 });
                let opening = " ".repeat(indents.last().copied().unwrap_or(0))
                    + &number.map_or("- ".to_owned(), |it| format!("{it}. "));
                indents.push(opening.len());
                (Kind::Item, opening)
            }
            Shape::Row { head } => {
                let goes_on = last == Kind::Row && last_head.is_none_or(|it| it == head);
                (last, last_head) = (if goes_on { Kind::Row } else { Kind::Other }, Some(head));
                (Kind::Row, if goes_on { String::new() } else { head.clone() })
            }
            Shape::Quotation => (Kind::Other, "> ".to_owned()),
            _ => (Kind::Other, String::new()),
        };
        markdown.extend([if kind == last && kind != Kind::Other { "\n" } else { "\n\n" }, &opening, &words]);
        last = kind;
    }
    (markdown, last)
}

/// The page with the blocks in it. `owned` are the keys of the drafted claims, and `outgoing` those about to be withdrawn.
/// An owned sentence that no longer stands was changed or removed by a person, and is not written again.
pub fn weave(
    page: &Page,
    blocks: &[Block],
    mark: &str,
    owned: &FxHashSet<String>,
    outgoing: &FxHashSet<String>,
) -> String {
    let statements = page.claimable();
    let standing: FxHashMap<String, &Statement> =
        statements.iter().rev().map(|it| (text::statement_key(&it.text), it)).collect();
    let skipped = |unit: &Unit| owned.contains(&unit.key) || standing.contains_key(&unit.key);
    let end_of = |span: &Range<usize>| page.text[..span.end].trim_end().len();
    let (mut edits, mut waiting) = (Vec::<(Range<usize>, String)>::new(), Vec::<&Block>::new());
    let mut insert = |at: usize, new: String| edits.push((at..at, text::with_newline(&new, page.newline())));
    let mut previous: Option<&markdown::Block> = None;
    // What has no neighbour above it goes where the old reading of the source began.
    let first_outgoing =
        outgoing.iter().filter_map(|key| standing.get(key)).map(|it| it.block).min_by_key(|it| it.span.start);
    for block in blocks.iter().map(Some).chain([None]) {
        // Other sentences cannot join one that stands in a table or in code.
        let is_alone = block.is_some_and(|block| block.units.len() == 1);
        let place = |unit: &Unit| {
            standing
                .get(&unit.key)
                .filter(|it| is_alone || matches!(it.block.kind, BlockKind::Paragraph | BlockKind::Item(_)))
        };
        let anchor = block.and_then(|block| block.units.iter().find_map(place));
        if let Some(block) = block.filter(|_| anchor.is_none()) {
            waiting.push(block);
            continue;
        }
        let next = [first_outgoing, anchor.map(|it| it.block)].into_iter().flatten().min_by_key(|it| it.span.start);
        match (previous, next) {
            (Some(previous), _) => insert(end_of(&previous.span), set_after(&waiting, kind_of(previous), &skipped)),
            (None, Some(next)) => insert(
                text::whole_lines(&page.text, next.span.clone()).start,
                set_before(&waiting, kind_of(next), &skipped),
            ),
            (None, None) => {
                let (new, _) = render(&waiting, Kind::Other, &skipped);
                return if new.is_empty() {
                    page.text.clone()
                } else {
                    region::insert_blocks(&page.text, region::end_of_prose(page, 0..page.text.len()), &new)
                };
            }
        }
        waiting.clear();
        let Some((block, anchor)) = block.zip(anchor) else { break };
        let mut behind: Option<&Statement> = None;
        for unit in &block.units {
            match (place(unit), behind) {
                (Some(found), _) => {
                    if found.block.kind != BlockKind::Code && !page.text[found.span.clone()].contains(mark) {
                        insert(found.end_of_words(&page.text), mark.to_owned());
                    }
                    behind = Some(found);
                }
                _ if skipped(unit) => {}
                (None, Some(behind)) => {
                    let is_last = end_of(&behind.span) == end_of(&behind.block.span);
                    let below = if is_last { "" } else { gap_after(&unit.markdown).trim_matches(' ') };
                    insert(
                        behind.span.end,
                        [gap_after(&page.text[behind.span.clone()]), &unit.markdown, below].concat(),
                    );
                }
                (None, None) => insert(anchor.span.start, format!("{}{}", unit.markdown, gap_after(&unit.markdown))),
            }
        }
        previous = Some(anchor.block);
    }
    text::splice(&page.text, edits)
}

fn set_after(blocks: &[&Block], kind: Kind, skipped: &impl Fn(&Unit) -> bool) -> String {
    let (new, last) = render(blocks, kind, skipped);
    // A list or table may go on below, and must not run into a paragraph.
    if kind != Kind::Other && last != kind { new + "\n" } else { new }
}

fn set_before(blocks: &[&Block], kind: Kind, skipped: &impl Fn(&Unit) -> bool) -> String {
    match render(blocks, if kind == Kind::Row { kind } else { Kind::Other }, skipped) {
        (new, _) if new.is_empty() => new,
        (new, last) => {
            new.trim_start_matches('\n').to_owned() + if last == kind && kind != Kind::Other { "\n" } else { "\n\n" }
        }
    }
}
