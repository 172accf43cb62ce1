//! Whether a table of a report is the whole result. Its rows may be in any order, and it may leave out columns.

use std::collections::HashMap;

use okf_text::figures::Amount;
use okf_text::text::{self, name_key};
use okf_text::yaml::Node;

use super::rows::Rows;
use super::shown::{Beside, Judge};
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
    /// For each, the unit and scale that its head gives.
    units: Vec<Beside>,
    /// For each, whether the result has names or codes there, and no amounts.
    is_text: Vec<bool>,
}

fn is_blank(cell: &str) -> bool {
    Amount::read(cell).is_some_and(|it| it.is_blank())
}

fn is_nothing(cell: &str) -> bool {
    NOTHING.contains(&cell.to_lowercase().as_str())
}

/// Whether a cell is words, or digits that are a code, as `02134` is.
fn is_text(cell: &Node) -> bool {
    cell.text().is_some_and(|it| {
        decimal(it.trim()).is_none() || (it.len() > 1 && it.starts_with('0') && !it.contains('.'))
    })
}

/// Whether a name is another with only such words added as leave it the same thing. "Total orders" are `orders`, and
/// "Orders cancelled" are not.
fn only_qualifies(longer: &[String], shorter: &[String]) -> bool {
    let is_all = |words: &mut dyn Iterator<Item = &String>, among: &str| {
        let among = okf_text::analyse::terms(among);
        words.filter(|it| !among.contains(it)).count() == 0
    };
    let added = || longer.iter().filter(|it| !shorter.contains(it));
    // A column called `net` is short for the net amount.
    let is_short_for = is_all(&mut shorter.iter(), "net gross total")
        && is_all(&mut added(), "amount revenue sales value");
    !shorter.is_empty()
        && shorter.iter().all(|it| longer.contains(it))
        && (is_short_for
            || is_all(
                &mut added(),
                "total sum count number num no n name code id net gross",
            ))
}

/// The column that a head names, or else the only one that has its words, or that it only qualifies.
pub fn named_by(head: &str, columns: &[&str]) -> Option<usize> {
    let words = |name: &str| {
        let name = name.replace('_', " ");
        let is_telling = |word: &&str| {
            let is_unit = word.len() > 1 && Amount::of_head(word).is_some();
            !is_unit
                && !["in", "of", "the"].contains(word)
                && crate::period::Period::of_word(word).is_none()
        };
        let telling: Vec<&str> = text::words(&name)
            .map(|(_, it)| it)
            .filter(is_telling)
            .collect();
        okf_text::analyse::terms(&telling.join(" "))
    };
    let bare = head
        .rsplit_once(['(', '['])
        .filter(|_| !Beside::of_head(head).is_empty());
    let own = words(bare.map_or(head, |(name, _)| name));
    let has_all =
        |some: &[String], all: &[String]| !all.is_empty() && all.iter().all(|it| some.contains(it));
    let only = |fits: &dyn Fn(&[String]) -> bool| {
        let mut fitting = (0..columns.len()).filter(|at| fits(&words(columns[*at])));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let exact = columns.iter().position(|it| name_key(it) == name_key(head));
    exact
        .or_else(|| only(&|it| has_all(it, &own) && has_all(&own, it)))
        .or_else(|| only(&|it| only_qualifies(it, &own) || only_qualifies(&own, it)))
}

/// For each head, the column of the result. Their order says nothing, since a table may have its own.
fn sources(heads: &[&str], result: &Rows) -> Result<Vec<usize>, Objection> {
    // An empty result may not even name its columns.
    if result.width() == 0 {
        return Ok((0..heads.len()).collect());
    }
    let named: Vec<Option<usize>> = heads
        .iter()
        .map(|head| named_by(head, &result.columns))
        .collect();
    let source = |(head, found): (&&str, &Option<usize>)| {
        // Beside `Net`, the head `Net share` does not mean `net` too.
        let is_meant = |at: &usize| {
            name_key(result.columns[*at]) == name_key(head)
                || named.iter().filter(|it| *it == found).count() == 1
        };
        found.filter(is_meant).ok_or_else(|| {
            let reason = match result.columns.join(", ") {
                names if names.is_empty() => {
                    format!("the receipt has no `columns`, so `{head}` cannot be found")
                }
                names => format!("the head `{head}` names no column; the result has {names}"),
            };
            Objection::refused("column-missing", reason)
        })
    };
    heads.iter().zip(&named).map(source).collect()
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
        let mut keys: Vec<usize> = (0..self.heads.len())
            .filter(|column| self.is_text[*column])
            .collect();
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
        let is_number = !self.is_text[column] && decimal(&words).is_some();
        match cell {
            Node::Null if is_nothing(shown) => Ok(shown.to_owned()),
            Node::Null if judge.fills && is_blank(shown) => Ok("—".to_owned()),
            Node::Null => Err(Objection::refused(
                "value-null",
                format!("the report shows {shown}, but the run gave NULL"),
            )),
            // What names a row is never rounded.
            _ if shown == "?"
                && judge.fills
                && (!is_number || (column == 0 && self.heads.len() > 1)) =>
            {
                Ok(words)
            }
            _ if is_number && Amount::read(shown).is_some() => judge.amount(
                shown,
                &self.units[column],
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
                    self.words(row, 0),
                    self.heads[column]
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
            undeclared: None,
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
    let sources = sources(heads, result)?;
    // A total may stand among years, and `n/a` among amounts: there each cell speaks for itself.
    let is_all_text = |source: &usize| {
        let mut cells = result
            .rows
            .iter()
            .filter_map(|row| row.get(*source))
            .filter(|it| ***it != Node::Null);
        cells.clone().all(|it| is_text(it))
            || cells.any(|it| is_text(it) && it.text().and_then(decimal).is_some())
    };
    let is_text = sources.iter().map(is_all_text).collect();
    let comparison = Comparison {
        heads,
        result,
        sources,
        units: heads.iter().map(|it| Beside::of_head(it)).collect(),
        is_text,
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
