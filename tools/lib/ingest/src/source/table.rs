//! CSV and TSV. They stay as they are, so that claims are pinned to the file's own lines.

use std::collections::BTreeMap;

use okf_text::markdown::escape;
use okf_text::text;

use crate::records::{Sentence, Shape};

/// One record, and the line at which it starts, from 1.
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

/// A delimited file.
pub struct Table {
    pub rows: Vec<Row>,
    /// The row that names the columns. Any above it are a title or notes.
    pub head: usize,
}

impl Table {
    /// The delimiter is the one that gives the most rows of one width: spreadsheets write semicolons in many countries.
    pub fn parse(text: &str) -> Table {
        const SAMPLE: usize = 50;
        let widest =
            |delimiter: &u8| usual_width(&rows(text, *delimiter).take(SAMPLE).collect::<Vec<_>>());
        let delimiter = b",|;\t".iter().copied().max_by_key(widest).unwrap_or(b',');
        let rows: Vec<Row> = rows(text, delimiter).collect();
        let (_, width) = usual_width(&rows[..rows.len().min(SAMPLE)]);
        let names_columns = |row: &Row| {
            let filled = row
                .cells
                .iter()
                .filter(|cell| !cell.trim().is_empty())
                .count();
            row.cells.len() >= width && filled * 2 > width
        };
        Table {
            head: rows
                .iter()
                .take(SAMPLE)
                .position(names_columns)
                .unwrap_or(0),
            rows,
        }
    }

    /// Whether a file of this name is one.
    pub fn is_one(file: &str) -> bool {
        okf_text::paths::extension(file).is_some_and(|it| text::is_among("csv tsv", it))
    }

    /// The notes above its head, and then its rows.
    pub fn sentences(&self) -> Vec<Sentence> {
        let (notes, rows) = self.rows.split_at(self.head);
        let lines = |row: &Row| {
            (
                row.line,
                row.line
                    + row
                        .cells
                        .iter()
                        .map(|it| it.matches('\n').count())
                        .sum::<usize>(),
            )
        };
        let note = |row: &Row| {
            Sentence::new(
                text::one_line(&row.cells.join(" ")),
                lines(row),
                Shape::Paragraph,
            )
        };
        let cells = |row: &Row| {
            row.cells
                .iter()
                .map(|it| escape::inline(&text::one_line(it)))
                .collect()
        };
        let table = escape::table(&Vec::from_iter(rows.iter().map(cells)));
        let head = table.lines().next().unwrap_or_default();
        let row = |(written, row): (&str, &Row)| Sentence {
            markdown: Some(written.to_owned()),
            ..Sentence::new(
                text::one_line(&row.cells.join(" | ")),
                lines(row),
                Shape::Row {
                    head: head.to_owned(),
                },
            )
        };
        // A head with no row below it makes no table.
        let notes = if rows.len() < 2 { &self.rows } else { notes };
        notes
            .iter()
            .map(note)
            .chain(table.lines().skip(2).zip(rows.iter().skip(1)).map(row))
            .collect()
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .flatten()
        .filter(|record| record.iter().any(|cell| !cell.trim().is_empty()))
        .map(move |record| {
            // A record's position is before the blank lines above it.
            let (byte, line) = record
                .position()
                .map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
            let blank = text.as_bytes()[byte..]
                .iter()
                .take_while(|it| **it == b'\n')
                .count();
            Row {
                line: line + blank,
                cells: record.iter().map(str::to_owned).collect(),
            }
        })
}

/// How many rows have the commonest width above one, and that width.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::<usize, usize>::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *counts.entry(row.cells.len()).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|(width, count)| (count, width))
        .max()
        .unwrap_or((0, 1))
}
