//! Whether a table of a report is the whole result. Its rows may be in any order, and it may leave out columns.

use std::collections::HashMap;

use okf_text::figures::Amount;
use okf_text::text::{self, name_key};
use okf_text::yaml::Node;

use super::rows::Rows;
use super::shown::Judge;
use super::verdict::Objection;
use crate::figure::show;
use crate::value::decimal;

/// How people write that a cell has no value.
const NOTHING: [&str; 6] = ["", "-", "–", "—", "n/a", "null"];
/// Past this, rows that no key tells apart are compared in their order alone.
const MOST_ALIKE: usize = 200;

struct Comparison<'a> {
    heads: &'a [&'a str],
    result: &'a Rows<'a>,
    /// For each column of the table, that of the result.
    sources: Vec<usize>,
}

fn is_blank(cell: &str) -> bool {
    Amount::read(cell).is_some_and(|it| it.is_blank())
}

fn is_nothing(cell: &str) -> bool {
    NOTHING.contains(&cell.to_lowercase().as_str())
}

/// A head names its column. One that names none stands for the column in its place, if the widths agree.
fn sources(heads: &[&str], result: &Rows) -> Result<Vec<usize>, Objection> {
    let named: Vec<Option<usize>> = heads
        .iter()
        .map(|head| {
            result
                .columns
                .iter()
                .position(|it| name_key(it) == name_key(head))
        })
        .collect();
    let width = result.rows.first().map_or(result.columns.len(), Vec::len);
    let source = |(at, found): (usize, &Option<usize>)| {
        let in_place = (width == heads.len() || width == 0) && !named.contains(&Some(at));
        found.or(in_place.then_some(at)).ok_or_else(|| {
            let has = if result.columns.is_empty() {
                text::count(width, "column")
            } else {
                result.columns.join(", ")
            };
            Objection::refused(
                "column-missing",
                format!("the result has no column `{}`; it has {has}", heads[at]),
            )
        })
    };
    named.iter().enumerate().map(source).collect()
}

impl Comparison<'_> {
    fn cell(&self, row: usize, column: usize) -> &Node {
        self.result.rows[row]
            .get(self.sources[column])
            .copied()
            .unwrap_or(&Node::Null)
    }

    fn words(&self, row: usize, column: usize) -> String {
        match self.cell(row, column) {
            Node::Null => "NULL".to_owned(),
            cell => text::one_line(&show(cell)),
        }
    }

    /// The columns that say which row is which: those of text, or else the first, if it is whole numbers such as years.
    fn keys(&self, body: &[Vec<&str>]) -> Vec<usize> {
        let is_text = |column: &usize| {
            (0..self.result.rows.len()).any(|row| {
                self.cell(row, *column)
                    .text()
                    .is_some_and(|it| decimal(it.trim()).is_none())
            })
        };
        let mut keys: Vec<usize> = (0..self.heads.len()).filter(is_text).collect();
        let is_whole = |cell: &str| cell.parse::<u64>().is_ok();
        let is_numbered = body.iter().all(|row| is_whole(row[0]))
            && (0..self.result.rows.len()).all(|row| is_whole(&self.words(row, 0)));
        if self.heads.len() > 1 && !keys.contains(&0) && is_numbered {
            keys.insert(0, 0);
        }
        keys.retain(|column| !body.iter().any(|row| is_blank(row[*column])));
        keys
    }

    fn corrected(
        &self,
        judge: &mut Judge,
        shown: &str,
        row: usize,
        column: usize,
    ) -> Result<String, Objection> {
        let (cell, words) = (self.cell(row, column), self.words(row, column));
        let is_number = decimal(&words).is_some();
        match cell {
            Node::Null if is_nothing(shown) => Ok(shown.to_owned()),
            Node::Null => Err(Objection::refused(
                "value-null",
                format!("the report shows {shown}, but the run gave NULL"),
            )),
            _ if shown == "?"
                && judge.fills
                && (!is_number
                    || matches!(cell, Node::Text(_))
                        && words.starts_with('0')
                        && !words.contains('.')) =>
            {
                Ok(words)
            }
            _ if is_number && Amount::read(shown).is_some() => judge.amount(
                shown,
                cell,
                self.result.columns.get(self.sources[column]).copied(),
            ),
            _ if text::one_line(shown) == words => Ok(shown.to_owned()),
            _ => Err(Objection::refused(
                "value-mismatch",
                format!(
                    "the report shows `{shown}`, but the run gave `{}`",
                    text::shorten(&words, 60)
                ),
            )),
        }
    }

    fn corrected_row(
        &self,
        judge: &mut Judge,
        shown: &[&str],
        row: usize,
    ) -> Result<Node, Objection> {
        let cells = shown.iter().enumerate().map(|(column, cell)| {
            let place = || {
                format!(
                    "in the row of `{}`, under `{}`",
                    shown[0], self.heads[column]
                )
            };
            self.corrected(judge, cell, row, column)
                .map_err(|objection| objection.within(place()))
        });
        Ok(Node::texts(cells.collect::<Result<Vec<_>, _>>()?))
    }

    /// For each row of the table, the row of the result that it shows or comes closest to.
    fn partners(&self, judge: &Judge, body: &[Vec<&str>]) -> Result<Vec<usize>, Objection> {
        let keys = self.keys(body);
        let key = |cell: &str| {
            if is_nothing(cell) {
                String::new()
            } else {
                text::one_line(cell)
            }
        };
        let mut unmatched = HashMap::<Vec<String>, Vec<usize>>::new();
        for row in 0..self.result.rows.len() {
            unmatched
                .entry(
                    keys.iter()
                        .map(|column| key(&self.words(row, *column)))
                        .collect(),
                )
                .or_default()
                .push(row);
        }
        let mut trial = Judge {
            fills: false,
            ..*judge
        };
        let mut agreement = |shown: &[&str], row: usize| {
            (0..shown.len())
                .filter(|at| self.corrected(&mut trial, shown[*at], row, *at).is_ok())
                .count()
        };
        let mut partners = vec![None; body.len()];
        // Rows that agree in full are paired first, so that a wrong one takes no other's partner.
        for least in [self.heads.len(), 0] {
            for (shown, partner) in body
                .iter()
                .zip(&mut partners)
                .filter(|(_, it)| it.is_none())
            {
                let alike = unmatched
                    .entry(keys.iter().map(|column| key(shown[*column])).collect())
                    .or_default();
                let tried = if alike.len() > MOST_ALIKE {
                    1
                } else {
                    alike.len()
                };
                let best = (0..tried)
                    .rev()
                    .map(|at| (agreement(shown, alike[at]), at))
                    .max_by_key(|(count, _)| *count);
                *partner = best
                    .filter(|(count, _)| *count >= least)
                    .map(|(_, at)| alike.remove(at));
            }
        }
        if let Some((shown, _)) = body.iter().zip(&partners).find(|(_, it)| it.is_none()) {
            return Err(Objection::refused(
                "row-extra",
                format!(
                    "the table has a row that the result lacks: {}",
                    shown.join(" | ")
                ),
            ));
        }
        match unmatched.into_values().flatten().min() {
            Some(row) => {
                let cells: Vec<String> = (0..self.heads.len())
                    .map(|column| self.words(row, column))
                    .collect();
                Err(Objection::refused(
                    "row-missing",
                    format!("the table lacks a row of the result: {}", cells.join(" | ")),
                ))
            }
            None => Ok(partners.into_iter().flatten().collect()),
        }
    }
}

/// What the table should show: `shown` itself, unless it is filled. Its first row is its head.
pub fn check(judge: &mut Judge, shown: &[Node], result: &Rows) -> Result<Node, Objection> {
    let rows: Vec<Vec<&str>> = shown
        .iter()
        .map(|row| {
            row.items()
                .iter()
                .map(|it| it.text().unwrap_or_default())
                .collect()
        })
        .collect();
    let is_table = |(heads, body): &(&Vec<&str>, &[Vec<&str>])| {
        !heads.is_empty() && body.iter().all(|row| row.len() == heads.len())
    };
    let (heads, body) = rows
        .split_first()
        .filter(is_table)
        .ok_or_else(|| Objection::refused("value-mismatch", "`shown` is no table"))?;
    let comparison = Comparison {
        heads,
        result,
        sources: sources(heads, result)?,
    };
    let pairs: Vec<(&Vec<&str>, usize)> = match body {
        [pattern] if judge.fills && pattern.iter().all(|it| is_blank(it)) => {
            (0..result.rows.len()).map(|row| (pattern, row)).collect()
        }
        _ => body.iter().zip(comparison.partners(judge, body)?).collect(),
    };
    let corrected = pairs
        .into_iter()
        .map(|(shown, row)| comparison.corrected_row(judge, shown, row));
    Ok(Node::List(
        [Ok(Node::texts(heads))]
            .into_iter()
            .chain(corrected)
            .collect::<Result<_, _>>()?,
    ))
}
