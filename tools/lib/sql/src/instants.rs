//! How an instant is spelled for an engine, so that the way in which it was typed cannot change a figure.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::Value;

/// What mends a query whose result depends on a spelling.
pub const CONVERT: &str = "put datetime() around both the column and the parameter";

/// A way to spell instants, by an example. SQLite compares them as text, so a parameter must be spelled as its data is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling(String);

impl Spelling {
    /// What SQLite's own `datetime()` gives, and every engine reads.
    pub fn usual() -> Spelling {
        Spelling("0000-00-00 00:00:00".into())
    }

    /// The same, with its zone.
    pub fn zoned() -> Spelling {
        Spelling("0000-00-00 00:00:00+00:00".into())
    }

    fn of(stored: &str) -> Option<Spelling> {
        let is_instant = stored.get(4..5) == Some("-")
            && stored.is_ascii()
            && okf_text::time::parse_instant(stored).is_ok();
        is_instant.then(|| Spelling(stored.replace(|c: char| c.is_ascii_digit(), "0")))
    }

    /// The instant in UTC. It has more digits than the example only where they are not zeros.
    pub fn write(&self, instant: Timestamp) -> String {
        let zone = self
            .0
            .get(11..)
            .and_then(|time| time.find(['Z', 'z', '+', '-', ' ']));
        let (example, zone) = self.0.split_at(zone.map_or(self.0.len(), |at| at + 11));
        let separator = example.get(10..11).unwrap_or(" ");
        let full = instant
            .strftime(&format!("%Y-%m-%d{separator}%H:%M:%S.%9f"))
            .to_string();
        let is_enough = |length: &usize| {
            full.get(*length..)
                .is_some_and(|rest| !rest.contains(|c: char| ('1'..='9').contains(&c)))
        };
        let mut lengths = [example.len(), 19, 23, 26]
            .into_iter()
            .filter(|it| *it >= example.len());
        let length = lengths.find(is_enough).unwrap_or(full.len());
        format!("{}{}", &full[..length], zone.replace('-', "+"))
    }

    /// Those that a query may compare a parameter with: that of each column which it reads, and SQLite's own.
    pub fn met_by(connection: &mut Connection, sql: &str) -> Result<BTreeSet<Spelling>> {
        let columns = Arc::new(Mutex::new(BTreeSet::new()));
        let seen = columns.clone();
        connection.authorizer(Some(move |context: AuthContext| {
            if let AuthAction::Read {
                table_name,
                column_name,
            } = context.action
            {
                let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
                seen.insert(
                    [table_name, column_name].map(|it| format!("\"{}\"", it.replace('"', "\"\""))),
                );
            }
            Authorization::Allow
        }))?;
        let prepared = connection.prepare(sql).map(drop);
        connection.authorizer(None::<fn(AuthContext) -> Authorization>)?;
        prepared?;
        let sample = |[table, column]: &[String; 2]| {
            let first = format!("SELECT {column} FROM {table} WHERE {column} <> '' LIMIT 1");
            connection
                .query_row(&first, [], |row| row.get::<_, Value>(0))
                .ok()
        };
        let columns = columns.lock().unwrap_or_else(PoisonError::into_inner);
        let samples: Vec<Value> = columns.iter().filter_map(sample).collect();
        let texts = samples.iter().filter_map(|it| {
            if let Value::Text(text) = it {
                Some(text)
            } else {
                None
            }
        });
        let (sql, texts) = (
            sql.to_lowercase(),
            Vec::from_iter(texts.filter(|it| Spelling::of(it).is_some())),
        );
        let converts = [
            "datetime(",
            "julianday(",
            "unixepoch(",
            "strftime(",
            "date(",
        ]
        .iter()
        .any(|it| sql.contains(it));
        let is_offset = |text: &&String| {
            text.get(11..)
                .and_then(|it| it.rsplit_once(['+', '-']))
                .is_some_and(|(_, zone)| zone.contains(|c| ('1'..='9').contains(&c)))
        };
        ensure!(
            converts || (texts.is_empty() == samples.is_empty() && !texts.iter().any(is_offset)),
            "SQLite compares instants as text, and its columns do not hold them as text in UTC; {CONVERT}"
        );
        let mut spellings: BTreeSet<Spelling> =
            texts.iter().filter_map(|it| Spelling::of(it)).collect();
        if spellings.is_empty() || sql.contains("datetime(") {
            spellings.insert(Spelling::usual());
        }
        Ok(spellings)
    }
}
