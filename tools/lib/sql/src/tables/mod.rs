//! The tables behind a computation: which ones its query reads, and whether the catalogue has them.

mod catalogue;
mod reads;
mod scope;

use okf_bundle::links::State;
use okf_bundle::{Bundle, Page, Place, table};
use okf_text::paths;
use serde::Serialize;

use crate::contract::Contract;
use crate::dialect::Dialect;
use crate::lex::{self, Kind, Token};
use crate::{compare, dbt};

pub use catalogue::Catalogue;
use catalogue::Entry;
pub use reads::Reads;

/// A `link` record from a computation to a table.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "link")]
pub struct TableLink<'a> {
    #[serde(flatten)]
    place: Place,
    line: usize,
    syntax: &'static str,
    href: String,
    text: String,
    /// The id of the table's page. A table that has none is `external`.
    pub target: Option<&'a str>,
    state: State,
    hint: Option<()>,
    /// Those of the page's columns that the query may read.
    columns: Vec<&'a str>,
}

/// Why a query can never run.
pub struct Fault {
    pub kind: FaultKind,
    pub line: usize,
    pub message: String,
    pub hint: Option<String>,
}

/// What a query names that is not there.
#[derive(Clone, Copy)]
pub enum FaultKind {
    Parameter,
    Table,
    Column,
}

/// The query of a computation.
pub struct Query<'a> {
    bundle: &'a Bundle,
    file: &'a str,
    contract: Contract,
    dialect: Dialect,
    reads: Reads,
    /// The placeholders that no parameter is declared for, with their lines in the query.
    undeclared: Vec<(String, usize)>,
}

/// The placeholders that are surely meant for a parameter, and have none.
fn undeclared(tokens: &[Token], contract: &Contract, dialect: Dialect) -> Vec<(String, usize)> {
    let has_variables = tokens.iter().any(|it| it.is_any(&[":=", ";", "INTO"]));
    let holes = compare::find_holes(tokens, &contract.parameters);
    let is_undeclared = |at: &usize| {
        let token = &tokens[*at];
        let is_slice = *at > 0 && tokens[at - 1].is("[");
        // After `@` may also come a variable, a stage or a number to take the size of.
        let is_other = token.text.starts_with("@@")
            || (token.text.starts_with('@')
                && (has_variables
                    || !matches!(
                        dialect,
                        Dialect::BigQuery | Dialect::Sqlite | Dialect::MySql
                    )));
        token.kind == Kind::Placeholder && holes[*at].is_none() && !is_slice && !is_other
    };
    (0..tokens.len())
        .filter(is_undeclared)
        .map(|at| (tokens[at].text.to_string(), tokens[at].line))
        .collect()
}

impl<'a> Query<'a> {
    /// The query of a page, if it is a computation in an SQL that we can read.
    pub fn of(bundle: &'a Bundle, file: &'a str, page: &Page) -> Option<Query<'a>> {
        page.is_computation().then_some(())?;
        let contract = Contract::of(
            &bundle.root.page(file),
            Page::parse(page.text.clone()).under(page.version),
        )
        .ok()?;
        let is_dbt = contract.runtime.eq_ignore_ascii_case("dbt");
        let dialect = if is_dbt {
            Dialect::Unknown
        } else {
            Dialect::named(&contract.runtime)?
        };
        let sql = if is_dbt {
            dbt::sketch(&contract.code)?
        } else {
            contract.code.clone()
        };
        let tokens = lex::lex(&sql, dialect, 1).ok()?;
        let undeclared = if is_dbt {
            Vec::new()
        } else {
            undeclared(&tokens, &contract, dialect)
        };
        Some(Query {
            bundle,
            file,
            reads: Reads::of(&tokens, dialect).unwrap_or_default(),
            contract,
            dialect,
            undeclared,
        })
    }

    /// The line of the page for a line of the query.
    fn line(&self, in_query: usize) -> usize {
        let page = &self.contract.page;
        let wanted = self
            .contract
            .code
            .lines()
            .nth(in_query.saturating_sub(1))
            .unwrap_or_default()
            .trim();
        let heading = page
            .body()
            .headings
            .iter()
            .find(|it| it.text.trim().eq_ignore_ascii_case("computation"));
        let found =
            heading.and_then(|it| Some(it.span.end + page.text[it.span.end..].find(wanted)?));
        found
            .filter(|_| page.front.get("computation").is_none())
            .map_or_else(|| page.line_of_key("computation"), |at| page.line_of(at))
    }

    /// A link for each table that it reads.
    pub fn links<'c>(&self, catalogue: &'c Catalogue) -> Vec<TableLink<'c>> {
        let mut links = Vec::new();
        for (index, read) in self.reads.tables.iter().enumerate() {
            let is_read =
                |column: &&String| {
                    read.is_starred
                        || self.reads.columns.iter().any(|it| {
                            it.among.contains(&index) && it.name.eq_ignore_ascii_case(column)
                        })
                };
            let link = |entry: Option<&'c Entry>| TableLink {
                place: self.bundle.root.page(self.file).place(),
                line: self.line(read.line),
                syntax: "query",
                href: table::spell_name(&read.name),
                text: read.name.last().cloned().unwrap_or_default(),
                target: entry.map(|it| paths::id(&it.file)),
                state: if entry.is_some() {
                    State::Ok
                } else {
                    State::External
                },
                hint: None,
                columns: entry
                    .into_iter()
                    .flat_map(|it| &it.columns)
                    .filter(is_read)
                    .map(String::as_str)
                    .collect(),
            };
            match &catalogue.find(&read.name, self.dialect)[..] {
                [] => links.push(link(None)),
                entries => links.extend(entries.iter().map(|entry| link(Some(entry)))),
            }
        }
        links
    }

    /// What it names that is surely not there.
    pub fn faults(&self, catalogue: &Catalogue) -> Vec<Fault> {
        let mut faults = Vec::<Fault>::new();
        let mut add = |kind, line, message: String, hint| {
            if faults.iter().all(|it| it.message != message) {
                faults.push(Fault {
                    kind,
                    line: self.line(line),
                    message,
                    hint,
                });
            }
        };
        for (name, line) in &self.undeclared {
            let declared = self.contract.parameters.iter().map(|it| it.name.as_str());
            add(
                FaultKind::Parameter,
                *line,
                format!("the query uses `{name}`, which is not among its parameters"),
                likely(&name[1..], declared),
            );
        }
        let found: Vec<Vec<&Entry>> = self
            .reads
            .tables
            .iter()
            .map(|it| catalogue.find(&it.name, self.dialect))
            .collect();
        for (read, entries) in self.reads.tables.iter().zip(&found) {
            let name = table::spell_name(&read.name);
            if entries.is_empty() && catalogue.would_have(&read.name, self.dialect) {
                add(
                    FaultKind::Table,
                    read.line,
                    format!("the query reads `{name}`, and the catalogue has no such table"),
                    None,
                );
            } else if let Some(entry) = entries
                .first()
                .filter(|_| entries.iter().all(|it| it.is_deprecated))
            {
                add(
                    FaultKind::Table,
                    read.line,
                    format!(
                        "the query reads `{name}`, and {} is deprecated",
                        paths::id(&entry.file)
                    ),
                    None,
                );
            }
        }
        for column in self
            .reads
            .columns
            .iter()
            .filter(|it| it.is_sure && it.among.iter().all(|table| !found[*table].is_empty()))
        {
            let entries = || column.among.iter().flat_map(|table| &found[*table]);
            if entries().all(|it| it.lacks(&column.name)) {
                let pages: Vec<&str> = entries().map(|it| paths::id(&it.file)).collect();
                let message = format!(
                    "the query reads `{}`, which is no column of {}",
                    column.name,
                    pages.join(" or ")
                );
                add(
                    FaultKind::Column,
                    column.line,
                    message,
                    likely(
                        &column.name,
                        entries().flat_map(|it| &it.columns).map(String::as_str),
                    ),
                );
            }
        }
        faults
    }
}

fn likely<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let scored = known.map(|it| {
        (
            strsim::jaro_winkler(&name.to_lowercase(), &it.to_lowercase()),
            it,
        )
    });
    let (_, best) = scored
        .filter(|(score, _)| *score > 0.85)
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean `{best}`?"))
}
