//! The tables that a wiki has pages for.

use std::collections::HashMap;

use okf_bundle::{Bundle, Page, table};
use okf_stream::parallel;
use okf_text::paths;

use crate::dialect::Dialect;

/// What the engines provide themselves.
const BUILT_IN: [&str; 8] = [
    "dbstat",
    "pragma_",
    "dual",
    "duckdb_",
    "information_schema",
    "pg_",
    "sqlite_",
    "__tables",
];
/// DuckDB reads a file where a table is named.
const FILES: [&str; 7] = ["csv", "gz", "json", "jsonl", "parquet", "tsv", "xlsx"];

/// The page of a table.
pub struct Entry {
    pub file: String,
    /// In lower case, with as much of its database and schema as is known.
    name: Vec<String>,
    engine: Option<Dialect>,
    pub columns: Vec<String>,
    is_complete: bool,
    pub is_deprecated: bool,
}

impl Entry {
    fn of(file: &str, page: &Page) -> Option<Entry> {
        let name = table::name(file, page)?
            .iter()
            .map(|it| it.to_lowercase())
            .collect();
        let columns: Vec<String> = table::listings(page)
            .into_iter()
            .flat_map(|it| it.columns)
            .map(|it| it.name)
            .collect();
        Some(Entry {
            file: file.to_owned(),
            name,
            engine: page
                .concept_type()
                .and_then(|it| Dialect::named(it.split(' ').next()?)),
            is_complete: !columns.is_empty()
                && page.front.text_of(table::COLUMNS_KEY) != Some("partial"),
            columns,
            is_deprecated: page.is_deprecated(),
        })
    }

    /// Whether the table surely has no such column. A page may list several in one row, or a field for its column.
    pub fn lacks(&self, column: &str) -> bool {
        let column = column.to_lowercase();
        let names = |listed: &String| {
            listed.to_lowercase() == column
                || listed
                    .to_lowercase()
                    .split(['.', ',', '/', ' '])
                    .any(|it| it == column)
        };
        self.is_complete && !self.columns.iter().any(names)
    }

    /// Whether it may lie where a query looks: what both say of the engine, the schema and the database agrees.
    fn is_beside(&self, name: &[String], dialect: Dialect) -> bool {
        let mut qualifiers = self.name.iter().rev().zip(name.iter().rev()).skip(1);
        (dialect == Dialect::Unknown || self.engine.is_none_or(|it| it == dialect))
            && qualifiers.all(|(own, asked)| *own == asked.to_lowercase())
    }
}

/// What else a query may call the table of a page. One that a person wrote may have the name only as its title.
fn other_names(file: &str, page: &Page) -> Vec<String> {
    let mut names = page.aliases();
    if page.front.get(table::NAME_KEY).is_none() {
        names.extend([
            page.title(file).to_owned(),
            paths::name(paths::id(file)).replace('-', "_"),
        ]);
    }
    names
}

/// The catalogue of a wiki.
#[derive(Default)]
pub struct Catalogue {
    all: Vec<Entry>,
    /// By the last part of each name, and by what else the page is called.
    named: HashMap<String, Vec<usize>>,
    /// The tables whose names end in `*`, each of which stands for many.
    sharded: Vec<usize>,
}

impl Catalogue {
    /// Reads every page, on threads of its own: the others may be waiting for it.
    pub fn of(bundle: &Bundle) -> Catalogue {
        let read = |file: &&str| {
            let page = Page::from_bytes(bundle.store.read(file));
            Some((Entry::of(file, &page)?, other_names(file, &page)))
        };
        let mut entries = Catalogue::default();
        for (entry, names) in parallel::map_apart(&bundle.concepts(), read)
            .into_iter()
            .flatten()
        {
            let last = entry.name.last().cloned().unwrap_or_default();
            entries
                .sharded
                .extend(last.ends_with('*').then_some(entries.all.len()));
            for name in names.into_iter().chain([last]) {
                let found = entries.named.entry(name.to_lowercase()).or_default();
                found.extend(Some(entries.all.len()).filter(|it| found.last() != Some(it)));
            }
            entries.all.push(entry);
        }
        entries
    }

    /// The pages that a name in a query may mean.
    pub(super) fn find(&self, name: &[String], dialect: Dialect) -> Vec<&Entry> {
        let last = name.last().map_or(String::new(), |it| it.to_lowercase());
        let is_shard = |at: &&usize| {
            self.all[**at]
                .name
                .last()
                .is_some_and(|it| last.starts_with(it.trim_end_matches('*')))
        };
        let positions = self
            .named
            .get(&last)
            .cloned()
            .unwrap_or_else(|| self.sharded.iter().filter(is_shard).copied().collect());
        let mut found: Vec<&Entry> = positions
            .into_iter()
            .map(|at| &self.all[at])
            .filter(|it| it.is_beside(name, dialect))
            .collect();
        if found.iter().any(|it| !it.is_deprecated) {
            found.retain(|it| !it.is_deprecated);
        }
        found
    }

    /// Whether the catalogue covers the place where a query looks for a table, so that its absence means something.
    pub(super) fn would_have(&self, name: &[String], dialect: Dialect) -> bool {
        let last = name.last().map_or(String::new(), |it| it.to_lowercase());
        let is_special = name.iter().any(|part| {
            BUILT_IN
                .iter()
                .any(|it| part.to_lowercase().starts_with(it))
        }) || last.contains('*')
            || (dialect == Dialect::DuckDb
                && FILES.contains(&last.rsplit('.').next().unwrap_or_default()));
        let covers = |entry: &Entry| {
            entry.is_beside(name, dialect) && (name.len() == 1 || entry.name.len() > 1)
        };
        !is_special && self.all.iter().any(covers)
    }
}
