//! CSV and TSV. They stay as they are, so that claims are pinned to the file's own lines.

use std::collections::BTreeMap;

use okf_bundle::Lines;
use okf_text::markdown::escape;
use okf_text::text;

use crate::records::{Sentence, Shape};

/// One record, and the line at which it starts, from 1.
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// A quoted cell may run over several.
    fn lines(&self) -> Lines {
        let breaks = self.cells.iter().flat_map(|cell| cell.matches('\n'));
        (self.line, self.line + breaks.count())
    }

    fn sentence(&self, separator: &str, shape: Shape) -> Sentence {
        let statement = text::one_line(&self.cells.join(separator));
        Sentence::new(statement, self.lines(), shape)
    }

    fn escaped_cells(&self) -> Vec<String> {
        let escaped = |cell: &String| escape::inline(&text::one_line(cell));
        self.cells.iter().map(escaped).collect()
    }
}

/// The layout of a delimited file. Its rows are read only by those who need them.
#[derive(Clone)]
pub struct Table {
    delimiter: u8,
    /// The line at which the head starts.
    pub head_line: usize,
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
        let sample: Vec<Row> = rows(text, delimiter).take(SAMPLE).collect();
        let (_, width) = usual_width(&sample);
        let names_columns = |row: &Row| {
            let filled = row.cells.iter().filter(|cell| !cell.trim().is_empty());
            row.cells.len() >= width && filled.count() * 2 > width
        };
        let head = sample.iter().position(names_columns).unwrap_or(0);
        let head_line = sample.get(head).map_or(1, |row| row.line);
        Table {
            delimiter,
            head_line,
            head,
        }
    }

    /// All the rows of the text that it was parsed from.
    pub fn rows(&self, text: &str) -> Vec<Row> {
        rows(text, self.delimiter).collect()
    }

    /// Whether a file of this name is one.
    pub fn is_one(file: &str) -> bool {
        okf_text::paths::extension(file).is_some_and(|it| text::is_among("csv tsv", it))
    }

    /// The notes above the head of a table, and then its rows.
    pub fn sentences(text: &str) -> Vec<Sentence> {
        let layout = Table::parse(text);
        let all = layout.rows(text);
        let (notes, rows) = all.split_at(layout.head);
        let table = escape::table(&Vec::from_iter(rows.iter().map(Row::escaped_cells)));
        let head = table.lines().next().unwrap_or_default().to_owned();
        let shape = Shape::Row { head };
        // A head with no row below it makes no table.
        let notes = if rows.len() < 2 { &all } else { notes };
        let notes = notes.iter().map(|row| row.sentence(" ", Shape::Paragraph));
        let written = table.lines().skip(2).zip(rows.iter().skip(1));
        let rows = written.map(|(markdown, row)| Sentence {
            markdown: Some(markdown.to_owned()),
            ..row.sentence(" | ", shape.clone())
        });
        notes.chain(rows).collect()
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let records = reader.into_records().flatten();
    let filled = records.filter(|record| record.iter().any(|cell| !cell.trim().is_empty()));
    filled.map(move |record| {
        // A record's position is before the blank lines above it.
        let position = record.position();
        let (byte, line) = position.map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let rest = &text.as_bytes()[byte..];
        let blank = rest.iter().take_while(|byte| **byte == b'\n').count();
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
    let by_count = counts.into_iter().map(|(width, count)| (count, width));
    by_count.max().unwrap_or((0, 1))
}
