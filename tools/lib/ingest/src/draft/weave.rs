//! Setting a source's blocks in a page. What stands there as the source has it stays, with whatever people put around
//! it. The rest of the old reading goes, and new sentences go in beside their neighbours.
//!
//! Say the source had `A. B. C.` and now has `A. X. C.`, and a person has put a note after `A.` First the old and the
//! new sentences are aligned, as a diff aligns lines: `A.` and `C.` stand, and `B.` is cut out. Then the loom goes
//! through the new sentences in order, and sets each that does not stand right after the last that does. The page ends
//! up as `A. X. Note. C.`, and no byte of `A.`, `C.` or the note has been written again.

use std::ops::Range;

use okf_bundle::{Page, Statement, links};
use okf_edit::{prose, region};
use okf_text::markdown::{self, BlockKind};
use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::{Block, Fresh, Run, Unit, ends_sentence, head_words, marker, render};
use crate::records::Shape;

/// One source's new reading, and the keys of the claims that the page had before it.
pub struct Reading<'a> {
    pub blocks: &'a [Block],
    pub mark: &'a str,
    /// The drafted claims. One that no longer stands was changed or removed by a person, and is not written again.
    pub owned: &'a FxHashSet<String>,
    /// Those of them that this reading replaces.
    pub outgoing: &'a FxHashSet<String>,
}

/// All that a source says with a sentence: its words, its table's head or its list marker, and its web addresses.
type Meaning = (String, String, Vec<String>);

/// The head of the table that a row is in.
fn head_of<'a>(page: &'a Page, row: &markdown::Block) -> Option<&'a markdown::Block> {
    if row.kind != BlockKind::TableRow {
        return None;
    }
    page.body()
        .blocks_in(0..row.span.start)
        .iter()
        .rfind(|it| it.kind == BlockKind::TableHead)
}

/// What stands before a block on its line.
fn opening<'a>(page: &'a Page, block: &markdown::Block) -> &'a str {
    &page.text[text::whole_lines(&page.text, block.span.clone()).start..block.span.start]
}

fn addresses(links: &[markdown::Link]) -> Vec<String> {
    links
        .iter()
        .filter(|link| links::has_scheme(&link.href))
        .map(|link| link.href.clone())
        .collect()
}

fn meaning_in_page(page: &Page, it: &Statement) -> Meaning {
    let setting = match head_of(page, it.block) {
        Some(head) => head_words(&page.text[head.span.clone()]),
        None if matches!(it.block.kind, BlockKind::Item(_)) => {
            opening(page, it.block).trim().to_owned()
        }
        None => String::new(),
    };
    (
        it.text.clone(),
        setting,
        addresses(page.body().links_in(it.span.clone())),
    )
}

fn meaning_in_source(block: &Block, unit: &Unit) -> Meaning {
    let setting = match &block.shape {
        Shape::Row { head } => head_words(head),
        Shape::Item { number, .. } => marker(*number),
        _ => String::new(),
    };
    (
        unit.statement.clone(),
        setting,
        addresses(Page::plain(unit.markdown.clone()).links()),
    )
}

impl Reading<'_> {
    fn units(&self) -> impl Iterator<Item = (&Block, &Unit)> {
        self.blocks
            .iter()
            .flat_map(|block| block.units.iter().map(move |unit| (block, unit)))
    }

    /// The sentences of the old reading, each with the number of the unit that it still is, in the same order.
    fn align<'a>(
        &self,
        page: &Page,
        statements: &'a [Statement],
    ) -> Vec<(&'a Statement<'a>, Option<usize>)> {
        let is_old = |it: &&Statement| {
            let is_cited =
                it.block.kind == BlockKind::Code || page.text[it.span.clone()].contains(self.mark);
            is_cited && self.outgoing.contains(&text::statement_key(&it.text))
        };
        let mut old: Vec<_> = statements
            .iter()
            .filter(is_old)
            .map(|it| (it, None))
            .collect();
        let was: Vec<Meaning> = old
            .iter()
            .map(|(it, _)| meaning_in_page(page, it))
            .collect();
        let now: Vec<Meaning> = self
            .units()
            .map(|(block, unit)| meaning_in_source(block, unit))
            .collect();
        for operation in similar::capture_diff_slices(similar::Algorithm::Myers, &was, &now) {
            if operation.tag() == similar::DiffTag::Equal {
                operation
                    .old_range()
                    .zip(operation.new_range())
                    .for_each(|(at, unit)| old[at].1 = Some(unit));
            }
        }
        old
    }

    /// The page with this reading in it.
    pub fn weave(&self, page: &Page) -> String {
        let statements = page.claimable();
        let aligned = self.align(page, &statements);
        let gone: Vec<&Statement> = aligned
            .iter()
            .filter(|(_, unit)| unit.is_none())
            .map(|(it, _)| *it)
            .collect();
        let removals = prose::removals(page, &gone);
        let vacated = removals
            .first()
            .map(|(span, _)| text::whole_lines(&page.text, span.start..span.start).start);
        let mut withheld = self.owned.clone();
        aligned
            .iter()
            .for_each(|(it, _)| _ = withheld.remove(&text::statement_key(&it.text)));
        let page = Page::parse(text::splice(&page.text, removals));
        let statements = page.claimable();
        let kept: FxHashMap<usize, &Statement> = self
            .align(&page, &statements)
            .into_iter()
            .filter_map(|(it, unit)| Some((unit?, it)))
            .collect();
        let mut others: FxHashMap<String, &Statement> = statements
            .iter()
            .rev()
            .map(|it| (text::statement_key(&it.text), it))
            .collect();
        kept.values()
            .for_each(|it| _ = others.remove(&text::statement_key(&it.text)));
        let fate = |(number, (block, unit)): (usize, (&Block, &Unit))| {
            // Other sentences cannot join one that stands in a table or in code.
            let can_be_joined =
                |it: &Statement| matches!(it.block.kind, BlockKind::Paragraph | BlockKind::Item(_));
            match kept.get(&number).or(others.get(&unit.key)) {
                Some(found) if block.units.len() == 1 || can_be_joined(found) => {
                    Fate::Stands(found)
                }
                None if !withheld.contains(&unit.key) => Fate::New,
                _ => Fate::Withheld,
            }
        };
        let fates: Vec<Fate> = self.units().enumerate().map(fate).collect();
        let mut loom = Loom {
            page: &page,
            mark: self.mark,
            vacated,
            previous: None,
            waiting: Vec::new(),
            edits: Vec::new(),
        };
        let mut fates = fates.into_iter();
        self.blocks
            .iter()
            .for_each(|block| loom.take(block, fates.by_ref().take(block.units.len()).collect()));
        loom.set_waiting(None);
        text::splice(&page.text, loom.edits)
    }
}

enum Fate<'a> {
    Stands(&'a Statement<'a>),
    New,
    Withheld,
}

/// Goes through the blocks in order, and finds the place of each that is new.
struct Loom<'a> {
    page: &'a Page,
    mark: &'a str,
    /// The line at which the first sentence of the old reading was taken out.
    vacated: Option<usize>,
    /// The last block of the page in which something of the source stands.
    previous: Option<&'a markdown::Block>,
    waiting: Vec<Fresh<'a>>,
    edits: Vec<(Range<usize>, String)>,
}

/// Words with no full stop would run into the next sentence.
fn gap_after(markdown: &str) -> &'static str {
    if ends_sentence(markdown) { " " } else { "\n\n" }
}

impl<'a> Loom<'a> {
    fn insert(&mut self, at: usize, new: &str) {
        self.edits
            .push((at..at, text::with_newline(new, self.page.newline())));
    }

    fn end_of(&self, span: &Range<usize>) -> usize {
        self.page.text[..span.end].trim_end().len()
    }

    fn line_of(&self, block: &markdown::Block) -> usize {
        block.span.start - opening(self.page, block).len()
    }

    /// The line at which a block starts, or the table that it is a row of.
    fn top_of(&self, block: &markdown::Block) -> usize {
        self.line_of(head_of(self.page, block).unwrap_or(block))
    }

    fn take(&mut self, block: &'a Block, fates: Vec<Fate<'a>>) {
        let Some(anchor) = fates.iter().find_map(|fate| {
            if let Fate::Stands(it) = fate {
                Some(*it)
            } else {
                None
            }
        }) else {
            let new = block
                .units
                .iter()
                .zip(&fates)
                .filter(|(_, fate)| matches!(fate, Fate::New));
            let words = new
                .map(|(unit, _)| unit.markdown.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            return self
                .waiting
                .extend((!words.is_empty()).then_some((&block.shape, words)));
        };
        self.set_waiting(Some(anchor.block));
        let mut behind: Option<&Statement> = None;
        for (Unit { markdown, .. }, fate) in block.units.iter().zip(fates) {
            match (fate, behind) {
                (Fate::Stands(found), _) => {
                    let (at, mark) = (found.end_of_words(&self.page.text), self.mark);
                    let is_cited = self.page.text[found.span.clone()].contains(mark)
                        || self.edits.contains(&(at..at, mark.into()));
                    if found.block.kind != BlockKind::Code && !is_cited {
                        self.insert(at, mark);
                    }
                    behind = Some(found);
                }
                (Fate::Withheld, _) => {}
                (Fate::New, Some(behind)) => {
                    let is_last = self.end_of(&behind.span) == self.end_of(&behind.block.span);
                    let below = if is_last {
                        ""
                    } else {
                        gap_after(markdown).trim_matches(' ')
                    };
                    self.insert(
                        behind.span.end,
                        &[
                            gap_after(&self.page.text[behind.span.clone()]),
                            markdown,
                            below,
                        ]
                        .concat(),
                    );
                }
                (Fate::New, None) => {
                    self.insert(anchor.span.start, &[markdown, gap_after(markdown)].concat())
                }
            }
        }
        self.previous = Some(anchor.block);
    }

    /// The list or table that a block of the page is in.
    fn run_at(&self, block: &markdown::Block) -> Run {
        let opening = opening(self.page, block);
        match head_of(self.page, block) {
            Some(head) => Run::Table(head_words(&self.page.text[head.span.clone()])),
            None if matches!(block.kind, BlockKind::Item(_)) && !block.quoted => {
                let margin = opening.len() - opening.trim_start().len();
                Run::List(
                    (1..block.depth)
                        .map(|level| margin * level / (block.depth - 1))
                        .chain([opening.len()])
                        .collect(),
                )
            }
            None => Run::None,
        }
    }

    /// Places the blocks that come between `previous` and `next`.
    fn set_waiting(&mut self, next: Option<&markdown::Block>) {
        let (mut waiting, page) = (std::mem::take(&mut self.waiting), self.page);
        let above = self.previous.map_or(Run::None, |it| self.run_at(it));
        let first_vacant = self.vacated.filter(|at| {
            self.previous.is_none() && next.is_none_or(|next| *at < self.top_of(next))
        });
        let at_vacancy = first_vacant.and_then(|at| {
            page.body()
                .blocks_in(at..page.text.len())
                .first()
                .filter(|it| self.line_of(it) == at)
        });
        let next = if first_vacant.is_some() {
            at_vacancy
        } else {
            next
        };
        // What goes on the list or table above stays with it, and likewise for the one below.
        let continuing = waiting
            .iter()
            .take_while(|(shape, _)| above.takes(shape))
            .count();
        let below = next.map_or(Run::None, |it| self.run_at(it));
        let leading = waiting[continuing..]
            .iter()
            .rev()
            .take_while(|(shape, _)| below.takes(shape))
            .count();
        let leading = waiting.split_off(waiting.len() - leading);
        let rest = waiting.split_off(continuing);
        if let Some(previous) = self.previous {
            self.insert(self.end_of(&previous.span), &render(&waiting, above));
        }
        if !rest.is_empty() {
            // Nothing else may go into the middle of a table.
            let table_end = |row: &markdown::Block| {
                let rows = page
                    .body()
                    .blocks_in(row.span.start..page.text.len())
                    .iter();
                rows.take_while(|it| row.kind == BlockKind::TableRow && it.kind == row.kind)
                    .last()
                    .unwrap_or(row)
                    .span
                    .clone()
            };
            let at = match (self.previous, next) {
                (Some(previous), _) => text::whole_lines(&page.text, table_end(previous)).end,
                (None, Some(next)) => self.top_of(next),
                (None, None) => {
                    first_vacant.unwrap_or_else(|| region::end_of_prose(page, 0..page.text.len()))
                }
            };
            self.insert(
                at,
                &region::padded(&page.text, at, &render(&rest, Run::None)),
            );
        }
        if let Some(next) = next.filter(|_| !leading.is_empty()) {
            let run = if let Run::List(_) = below {
                Run::None
            } else {
                below
            };
            self.insert(
                self.line_of(next),
                &format!("{}\n", render(&leading, run).trim_start_matches('\n')),
            );
        }
    }
}
