//! Cutting a source into chunks: at every heading, and then between blocks or definitions until each fits.
//!
//! A cut is chosen by the hash of the line after it, not by counting from the top, so an edit moves few other cuts.

use std::ops::Range;

use okf_bundle::Lines;
use okf_text::hash::{fixed_hash, sha256};
use okf_text::markdown::BlockKind;
use okf_text::tokens;

use super::{Document, code};
use crate::records::Format;

/// One chunk of a source.
pub struct Piece {
    pub heading: Option<String>,
    pub lines: Lines,
    pub lead: String,
    pub text: String,
    pub hash: String,
}

/// The seam of a line that goes on a quoted field of a table.
const WITHIN_RECORD: u8 = 0;

struct Cutter<'a> {
    document: &'a Document,
    lines: Vec<&'a str>,
    /// For each line, how good a place the gap above it is to cut: the higher the better.
    seams: Vec<u8>,
    /// For each line within a code block or a table, the lines that open that.
    leads: Vec<Range<usize>>,
    budget: usize,
    pieces: Vec<Piece>,
}

/// The chunks of a source, each within `budget` tokens unless it is one record of a table.
pub fn cut(document: &Document, budget: usize) -> Vec<Piece> {
    let lines: Vec<&str> = document.text.split_inclusive('\n').collect();
    let after_gap = |at: usize| {
        if lines[at - 1].trim().is_empty() {
            2
        } else {
            u8::from(lines[at - 1].trim_end().ends_with(['.', '。']))
        }
    };
    let seams = (0..lines.len())
        .map(|at| if at == 0 { 0 } else { after_gap(at) })
        .collect();
    let mut cutter = Cutter {
        document,
        leads: vec![0..0; lines.len()],
        lines,
        seams,
        budget,
        pieces: Vec::new(),
    };
    cutter.find_seams();
    let outline = &document.outline;
    let headings = outline
        .body()
        .headings
        .iter()
        .map(|it| (outline.line_of(it.span.start) - 1, Some(it.text.trim())));
    let starts: Vec<(usize, Option<&str>)> =
        [(0, None), (outline.line_of(outline.body_start) - 1, None)]
            .into_iter()
            .chain(headings)
            .collect();
    for (at, (start, heading)) in starts.iter().enumerate() {
        cutter.divide(
            *start..starts.get(at + 1).map_or(cutter.lines.len(), |next| next.0),
            *heading,
        );
    }
    cutter.pieces
}

impl Cutter<'_> {
    fn find_seams(&mut self) {
        if self.document.format == Format::Code {
            for (start, at) in code::definitions(&self.lines) {
                self.seams[start] = if self.lines[at].starts_with([' ', '\t']) {
                    3
                } else {
                    4
                };
            }
        }
        if let Some(table) = &self.document.table {
            self.seams.fill(WITHIN_RECORD);
            let head_end = table.rows.get(table.head + 1).map_or(0, |row| row.line - 1);
            for (index, row) in table.rows.iter().enumerate() {
                // The head stays with the first row below it.
                self.seams[row.line - 1] = if index == table.head + 1 { 1 } else { 2 };
                if index > table.head {
                    self.leads[row.line - 1] = table.rows[table.head].line - 1..head_end;
                }
            }
        }
        let (outline, mut head) = (&self.document.outline, 0..0);
        for block in &outline.body().blocks {
            let (first, last) = (
                outline.line_of(block.span.start) - 1,
                outline.line_of(block.span.end.saturating_sub(1)),
            );
            let Some(line) = self.lines.get(first) else {
                continue;
            };
            self.seams[first] = if block.kind == BlockKind::TableRow {
                2
            } else if block.depth > 0 {
                3
            } else {
                4
            };
            match block.kind {
                BlockKind::TableHead => head = first..first + 2,
                BlockKind::TableRow => self.leads[first] = head.clone(),
                BlockKind::Code if line.trim_start().starts_with(['`', '~']) => self
                    .leads
                    .iter_mut()
                    .take(last)
                    .skip(first + 1)
                    .for_each(|it| *it = first..first + 1),
                _ => {}
            }
        }
    }

    fn divide(&mut self, mut span: Range<usize>, heading: Option<&str>) {
        let lines = self.lines.get(span.clone()).unwrap_or_default();
        let has_text = |line: &&str| !line.trim().is_empty();
        let (first, last) = (
            lines.iter().position(has_text),
            lines.iter().rposition(has_text),
        );
        span = span.start + first.unwrap_or(0)..span.start + last.map_or(0, |at| at + 1);
        if span.is_empty() {
            return;
        }
        let whole = self.lines[span.clone()].concat();
        let is_one_record = self.document.table.is_some()
            && whole.len() < 32 * self.budget
            && self.seams[span.start + 1..span.end]
                .iter()
                .all(|seam| *seam == WITHIN_RECORD);
        if span.len() > 1 && !is_one_record && !tokens::fits(&whole, self.budget) {
            let seam = self.best_seam(span.clone(), whole.len());
            drop(whole);
            self.divide(span.start..seam, heading);
            return self.divide(seam..span.end, heading);
        }
        self.add(span, &whole, heading);
    }

    /// Adds some lines as one chunk, or one long line as several.
    fn add(&mut self, span: Range<usize>, whole: &str, heading: Option<&str>) {
        // Claims are pinned to whole lines, so an edit anywhere in a long line changes the hash of each part of it.
        let lead = self.definitions_for(&span)
            + &self
                .lines
                .get(self.leads[span.start].clone())
                .unwrap_or_default()
                .concat();
        let context = sha256(format!(
            "{}\0{lead}\0{}",
            heading.unwrap_or_default(),
            whole.trim_end()
        ));
        let parts = if span.len() > 1 {
            vec![whole]
        } else {
            tokens::split(whole, self.budget)
        };
        for (number, part) in parts.into_iter().enumerate() {
            let hash = sha256(format!("{context}{number}\0{}", part.trim_end()))[..16].to_owned();
            let (heading, lines) = (heading.map(str::to_owned), (span.start + 1, span.end));
            self.pieces.push(Piece {
                heading,
                lines,
                lead: lead.clone(),
                text: part.to_owned(),
                hash,
            });
        }
    }

    /// The `[label]: address` lines that the links within some lines refer to.
    fn definitions_for(&self, lines: &Range<usize>) -> String {
        let (outline, body) = (&self.document.outline, self.document.outline.body());
        let from = |line: usize| {
            body.links
                .partition_point(|link| outline.line_of(link.span.start) <= line)
        };
        let links = &body.links[from(lines.start)..from(lines.end)];
        let used = body
            .definitions
            .iter()
            .filter(|it| links.iter().any(|link| link.destination == it.destination));
        used.map(|it| format!("{}\n\n", outline.text[it.span.clone()].trim()))
            .collect()
    }

    /// Of the best seams that leave a tenth of the bytes on each side, the one whose line hashes lowest.
    fn best_seam(&self, span: Range<usize>, size: usize) -> usize {
        let offsets = span.clone().scan(0, |offset, at| {
            Some((
                at,
                std::mem::replace(offset, *offset + self.lines[at].len()),
            ))
        });
        let candidates: Vec<(usize, usize)> = offsets
            .skip(1)
            .filter(|(at, _)| !self.lines[*at].trim().is_empty())
            .collect();
        let rank = |(at, offset): &(usize, usize)| {
            let off_centre = offset.abs_diff(size / 2) * 10 / size;
            let cuts_record = self.document.table.is_some() && self.seams[*at] == WITHIN_RECORD;
            (
                cuts_record,
                off_centre >= 4,
                std::cmp::Reverse(self.seams[*at]),
                off_centre >= 2,
            )
        };
        let best = candidates.iter().map(rank).min();
        // The nearness to the middle keeps a file of identical lines from being peeled one line at a time.
        let fitting = candidates.iter().filter(|it| Some(rank(it)) == best);
        fitting
            .min_by_key(|(at, offset)| {
                (
                    fixed_hash(self.lines[*at].trim_end()),
                    offset.abs_diff(size / 2),
                )
            })
            .map_or(span.end - 1, |it| it.0)
    }
}
