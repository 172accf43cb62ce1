//! A schema from the rows of `information_schema.columns`, as CSV or JSON.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::model::{Column, Database, Name, Table};

/// The schemas in which an engine describes itself.
const SYSTEM: [&str; 5] = [
    "information_schema",
    "mysql",
    "performance_schema",
    "pg_catalog",
    "sys",
];

const MOST_LINES_ABOVE: usize = 10;

/// The cells that have a value, by their heads in lower case.
struct Row(HashMap<String, String>);

impl Row {
    fn new<'a>(cells: impl Iterator<Item = (&'a str, String)>) -> Row {
        let given = cells.filter(|(_, cell)| !matches!(cell.trim(), "" | "NULL" | "\\N"));
        Row(given
            .map(|(head, cell)| (head.trim().to_lowercase(), cell))
            .collect())
    }

    fn first_of(&self, heads: &[&str]) -> Option<&str> {
        heads
            .iter()
            .find_map(|head| self.0.get(*head))
            .map(String::as_str)
    }

    fn data_type(&self) -> String {
        let plain = self
            .first_of(&["column_type", "full_data_type", "data_type"])
            .unwrap_or_default();
        let (length, precision) = (
            self.first_of(&["character_maximum_length"]),
            self.first_of(&["numeric_precision"]),
        );
        match (
            plain.to_lowercase().as_str(),
            self.first_of(&["udt_name"]),
            length,
            precision,
        ) {
            ("user-defined", Some(own), ..) => own.to_owned(),
            ("array", Some(own), ..) => format!("{}[]", own.trim_start_matches('_')),
            ("character varying" | "character" | "varchar" | "char", _, Some(length), _) => {
                format!("{plain}({length})")
            }
            ("numeric" | "decimal" | "number", .., Some(precision)) => format!(
                "{plain}({precision},{})",
                self.first_of(&["numeric_scale"]).unwrap_or("0")
            ),
            _ => plain.to_owned(),
        }
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Where the row of heads starts. A client or a spreadsheet may have put a few lines above it.
fn head_of(text: &str) -> Option<usize> {
    let is_head = |line: &str| {
        let heads: Vec<String> = line
            .split([',', ';', '\t', '|'])
            .map(|it| it.trim().trim_matches('"').to_lowercase())
            .collect();
        ["table_name", "column_name"]
            .iter()
            .all(|name| heads.iter().any(|it| it == name))
    };
    let mut top = okf_text::text::lines_with_offsets(text, 0)
        .take(MOST_LINES_ABOVE)
        .take_while(|(_, line)| !line.contains('('));
    top.find(|(_, line)| is_head(line)).map(|(at, _)| at)
}

/// Whether a text is rows, and no script.
pub fn has_form(text: &str) -> bool {
    is_json(text) || head_of(text).is_some()
}

/// Hands each row over with its line.
fn each_row(text: &str, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
    if is_json(text) {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        while let Some(value) = values.next().transpose()? {
            for row in value
                .as_array()
                .map_or(std::slice::from_ref(&value), Vec::as_slice)
            {
                let cells = row
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, cell)| !cell.is_null());
                let cells = cells.map(|(head, cell)| {
                    (
                        head.as_str(),
                        cell.as_str()
                            .map_or_else(|| cell.to_string(), str::to_owned),
                    )
                });
                take(Row::new(cells)).with_context(|| {
                    format!("line {}", text[..values.byte_offset()].lines().count())
                })?;
            }
        }
        return Ok(());
    }
    let (above, text) = text.split_at(head_of(text).unwrap_or(0));
    let delimiter = text
        .bytes()
        .find(|it| b",;\t|".contains(it))
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(text.as_bytes());
    let heads = reader.headers()?.clone();
    for record in reader.records() {
        let record = record?;
        let line = above.lines().count() as u64 + record.position().map_or(0, csv::Position::line);
        if record.iter().all(str::is_empty) {
            continue;
        }
        ensure!(
            record.len() == heads.len(),
            "line {line}: it has {} cells, and the head has {}",
            record.len(),
            heads.len()
        );
        take(Row::new(heads.iter().zip(record.iter().map(str::to_owned))))
            .with_context(|| format!("line {line}"))?;
    }
    Ok(())
}

pub fn read(path: &Path, text: &str) -> Result<Database> {
    let mut found = BTreeMap::<Name, (Table, Vec<(u32, Column)>)>::new();
    each_row(text, |row| {
        let (Some(own), Some(name)) = (
            row.first_of(&["table_name"]),
            row.first_of(&["column_name"]),
        ) else {
            bail!(
                "a row needs `table_name` and `column_name`, as information_schema.columns has them"
            );
        };
        let schema = row.first_of(&["table_schema"]);
        if schema.is_some_and(|it| SYSTEM.contains(&it.to_lowercase().as_str())) {
            return Ok(());
        }
        // MySQL calls its one catalogue `def`.
        let catalogue = row
            .first_of(&["table_catalog"])
            .filter(|it| *it != "def" && schema.is_some());
        let (table, columns) = found
            .entry(
                [catalogue, schema, Some(own)]
                    .into_iter()
                    .flatten()
                    .map(str::to_owned)
                    .collect(),
            )
            .or_default();
        ensure!(
            columns.iter().all(|(_, it)| it.name != name),
            "`{own}` has `{name}` twice; is `table_schema` left out?"
        );
        table.is_view |= row
            .first_of(&["table_type"])
            .is_some_and(|it| it.to_lowercase().contains("view"));
        table.comment = row
            .first_of(&["table_comment"])
            .unwrap_or(&table.comment)
            .to_owned();
        table
            .primary_key
            .extend((row.first_of(&["column_key"]) == Some("PRI")).then(|| name.to_owned()));
        let column = Column {
            name: name.to_owned(),
            data_type: row.data_type(),
            comment: row
                .first_of(&["column_comment", "comment", "description"])
                .unwrap_or_default()
                .to_owned(),
            is_required: row
                .first_of(&["is_nullable"])
                .is_some_and(|it| it.eq_ignore_ascii_case("no") || it == "false"),
            choices: Vec::new(),
        };
        let position = row.first_of(&["ordinal_position"]).map(|it| {
            it.trim_end_matches(".0")
                .parse()
                .with_context(|| format!("`{it}` is no ordinal_position"))
        });
        columns.push((position.transpose()?.unwrap_or(u32::MAX), column));
        Ok(())
    })?;
    let finish = |(name, (table, mut columns)): (Name, (Table, Vec<(u32, Column)>))| {
        columns.sort_by_key(|(position, _)| *position);
        Table {
            name,
            columns: columns.into_iter().map(|(_, column)| column).collect(),
            ..table
        }
    };
    Ok(Database {
        is_columns_only: true,
        ..Database::new(path, None, found.into_iter().map(finish).collect())
    })
}
