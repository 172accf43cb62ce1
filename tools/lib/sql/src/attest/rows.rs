//! A result as rows and columns, whichever shape its executor gave it, and picking a cell from it.

use okf_bundle::figure::{Address, in_words};
use okf_text::text;
use okf_text::yaml::Node;

use super::verdict::Objection;
use crate::value::decimal;

pub struct Rows<'a> {
    /// Empty if the receipt does not name them.
    pub columns: Vec<&'a str>,
    pub rows: Vec<Vec<&'a Node>>,
}

impl<'a> Rows<'a> {
    pub fn of(receipt: &'a Node) -> Rows<'a> {
        let result = receipt.get("result").unwrap_or(&Node::Null);
        let named = receipt
            .list("columns")
            .iter()
            .filter_map(|it| it.text().or(it.text_of("name")));
        let mut columns: Vec<&str> = named.collect();
        let is_row = |node: &Node| matches!(node, Node::List(_) | Node::Map(_));
        let rows = match result {
            Node::List(items)
                if items.is_empty() || items.iter().any(is_row) || columns.len() == 1 =>
            {
                items.iter().collect()
            }
            row => vec![row],
        };
        if let (Some(Node::Map(first)), true) = (rows.first(), columns.is_empty()) {
            columns = first.iter().map(|(name, _)| name.as_str()).collect();
        }
        let cells = |row: &'a Node| match row {
            Node::List(cells) => cells.iter().collect(),
            Node::Map(_) => columns
                .iter()
                .map(|name| row.get(name).unwrap_or(&Node::Null))
                .collect(),
            cell => vec![cell],
        };
        Rows {
            rows: rows.into_iter().map(cells).collect(),
            columns,
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.rows.first().map_or(self.columns.len(), Vec::len)
    }

    /// The position of the one column with this name. Case counts only where it tells two apart.
    fn column(&self, name: &str) -> Result<usize, Objection> {
        let among = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.columns.len())
                .filter(|at| fits(self.columns[*at]))
                .collect()
        };
        let exact = among(&|it| it == name);
        let reason = match (if exact.is_empty() {
            among(&|it| it.eq_ignore_ascii_case(name))
        } else {
            exact
        })[..]
        {
            [only] => return Ok(only),
            [] if self.columns.is_empty() => {
                format!("the receipt has no `columns`, so `{name}` cannot be found")
            }
            [] => format!(
                "the result has no column `{name}`; it has {}",
                self.columns.join(", ")
            ),
            _ => format!("the result has several columns called `{name}`"),
        };
        Err(Objection::refused("column-missing", reason))
    }

    /// Whether any row has this text in a column.
    pub fn has_value(&self, column: &str, value: &str) -> bool {
        let is_value = |cell: &&Node| cell.text().is_some_and(|it| it.eq_ignore_ascii_case(value));
        self.column(column).is_ok_and(|at| {
            self.rows
                .iter()
                .any(|row| row.get(at).is_some_and(is_value))
        })
    }

    /// The cell that a figure names, with the name of its column.
    pub fn pick(&self, address: &Address) -> Result<(&'a Node, Option<&'a str>), Objection> {
        let which = if address.keys.is_empty() {
            String::new()
        } else {
            format!(" where {}", in_words(&address.keys))
        };
        let no_row = || Objection::refused("row-missing", format!("the result has no row{which}"));
        // An empty result may not even name its columns.
        self.rows.first().ok_or_else(no_row)?;
        let column = match &address.column {
            Some(name) => self.column(name)?,
            // Several rows are the graver fault, and are named below.
            None if self.width() > 1 && self.rows.len() == 1 => {
                let example = self.columns.last().unwrap_or(&"COLUMN");
                let reason = format!(
                    "the row has {} cells; name one, as in #{example}",
                    self.width()
                );
                return Err(Objection::refused("column-ambiguous", reason));
            }
            None => 0,
        };
        let mut rows: Vec<&Vec<&Node>> = self.rows.iter().collect();
        for (name, wanted) in &address.keys {
            let at = self.column(name)?;
            // The text `007` is not `7`, but a number has many spellings.
            rows.retain(|row| match row.get(at) {
                Some(Node::Text(cell)) => cell == wanted,
                Some(Node::Literal(cell)) => {
                    cell == wanted || decimal(cell).is_some_and(|it| Some(it) == decimal(wanted))
                }
                _ => false,
            });
        }
        let name = self.columns.get(column).copied();
        match rows[..] {
            [] => Err(no_row()),
            [row] => match row.get(column) {
                None | Some(Node::Null) => {
                    let what = name.map_or("the result".to_owned(), |it| format!("`{it}`"));
                    Err(Objection::refused(
                        "value-null",
                        format!("{what} is NULL{which}, and NULL is no amount"),
                    ))
                }
                Some(cell) => Ok((cell, name)),
            },
            _ => {
                let reason = format!(
                    "the result has {}{which}; name one by its keys, as in #COLUMN&KEY=VALUE",
                    text::count(rows.len(), "row")
                );
                Err(Objection::refused("row-ambiguous", reason))
            }
        }
    }
}
