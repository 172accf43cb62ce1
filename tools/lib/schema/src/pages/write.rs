//! The page of one table.

use anyhow::Result;
use okf_bundle::table::{self, Catalogued};
use okf_bundle::{Page, Root, ledger};
use okf_edit::{Plan, Stamp, front, region};
use okf_sql::Dialect;
use okf_text::markdown::{escape, sentences};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::columns;
use crate::model::{ByName, Database, Name, Table, is_default};

const REGION: &str = "okf:keys";
const LONGEST_DESCRIPTION: usize = 240;
/// How many columns a description names, where the schema has no comment to give.
const COLUMNS_NAMED: usize = 6;

pub struct Writer<'a> {
    pub database: &'a Database,
    pub known_as: &'a str,
    pub pages: &'a ByName<&'a str>,
    pub stamp: &'a Stamp,
}

fn engine_name(engine: Dialect) -> Option<&'static str> {
    Some(match engine {
        Dialect::BigQuery => "BigQuery",
        Dialect::Postgres => "PostgreSQL",
        Dialect::Sqlite => "SQLite",
        Dialect::DuckDb => "DuckDB",
        Dialect::Snowflake => "Snowflake",
        Dialect::MySql => "MySQL",
        Dialect::Unknown => return None,
    })
}

fn kind(table: &Table) -> &'static str {
    if table.is_view { "View" } else { "Table" }
}

/// A name as people say it: with its schema, unless that is the default.
fn short_name(name: &[String]) -> String {
    name[name
        .len()
        .saturating_sub(if is_default(name) { 1 } else { 2 })..]
        .join(".")
}

fn codes<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    names
        .into_iter()
        .map(|it| escape::code(it.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn description(table: &Table) -> String {
    let comment = text::one_line(&table.comment);
    if let Some(first) = sentences(&comment).first() {
        return text::shorten(&comment[first.clone()], LONGEST_DESCRIPTION).into_owned();
    }
    let mut names: Vec<String> = table
        .columns
        .iter()
        .take(COLUMNS_NAMED)
        .map(|it| it.name.clone())
        .collect();
    names.extend(
        table
            .columns
            .len()
            .checked_sub(COLUMNS_NAMED)
            .filter(|more| *more > 0)
            .map(|more| text::count(more, "more column")),
    );
    let kind = kind(table).to_lowercase();
    text::one_line(&match names.split_last() {
        None => format!("A {kind} whose columns are not known."),
        Some((only, [])) => format!("A {kind} of {only}."),
        Some((last, others)) => format!("A {kind} of {} and {last}.", others.join(", ")),
    })
}

impl Writer<'_> {
    fn concept_type(&self, table: &Table) -> String {
        self.database
            .engine
            .and_then(engine_name)
            .map_or(kind(table).to_owned(), |engine| {
                format!("{engine} {}", kind(table))
            })
    }

    fn resource(&self, root: &Root, table: &Table) -> String {
        let file = std::path::absolute(&self.database.path)
            .ok()
            .filter(|_| self.database.is_file);
        let parts: Vec<String> = table.name.iter().map(|it| paths::encode(it)).collect();
        match (
            file.and_then(|it| root.project_file_of(&paths::normalise(&it))),
            self.database.engine,
            &parts[..],
        ) {
            (Some(file), ..) => okf_bundle::Resource::in_project(&file).file,
            (_, Some(Dialect::BigQuery), [project, dataset, own]) => format!(
                "https://bigquery.googleapis.com/v2/projects/{project}/datasets/{dataset}/tables/{own}"
            ),
            (_, engine, _) => format!(
                "urn:{}:{}",
                engine
                    .and_then(engine_name)
                    .unwrap_or("table")
                    .to_lowercase(),
                parts.join(".")
            ),
        }
    }

    fn link(&self, table: &Table, file: &str, other: &Name) -> String {
        match self.pages.seen_from(&table.name, other) {
            Some(page) => escape::link(&short_name(other), paths::folder(file), page),
            None => escape::code(&other.join(".")),
        }
    }

    /// What the schema says beyond the columns.
    fn keys(&self, table: &Table, file: &str) -> String {
        let links = |names: &[Name]| {
            names
                .iter()
                .map(|it| self.link(table, file, it))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut items = Vec::new();
        let mut add = |label: &str, what: String| {
            let item = format!("- {label} {what}");
            items.extend((!what.is_empty() && !items.contains(&item)).then_some(item));
        };
        add("Primary key:", codes(&table.primary_key));
        for key in table
            .foreign_keys
            .iter()
            .filter(|it| !it.columns.is_empty())
        {
            let theirs = if key.its_columns.is_empty() {
                String::new()
            } else {
                format!(" ({})", codes(&key.its_columns))
            };
            add(
                "Foreign key:",
                format!(
                    "{} to {}{theirs}",
                    codes(&key.columns),
                    self.link(table, file, &key.table)
                ),
            );
        }
        table
            .unique
            .iter()
            .filter(|it| **it != table.primary_key)
            .for_each(|key| add("Unique:", codes(key)));
        add(
            "Never null:",
            codes(
                table
                    .columns
                    .iter()
                    .filter(|it| it.is_required && !table.primary_key.contains(&it.name))
                    .map(|it| &it.name),
            ),
        );
        for column in &table.columns {
            add(
                &format!("{} is one of", escape::code(&column.name)),
                codes(&column.choices),
            );
        }
        add("Part of", links(&table.parents));
        add("Made from", links(&table.reads));
        let paragraphs = table.comment.replace("\r\n", "\n");
        let paragraphs = paragraphs
            .split("\n\n")
            .map(|it| escape::line_start(&escape::prose_with_code(&text::one_line(it))));
        let about = paragraphs
            .filter(|it| !it.is_empty() && text::one_line(&table.comment) != description(table))
            .collect::<Vec<_>>()
            .join("\n\n");
        let sections = [
            ("About", about),
            (
                if table.is_view { "Lineage" } else { "Keys" },
                items.join("\n"),
            ),
        ];
        sections
            .iter()
            .filter(|(_, body)| !body.is_empty())
            .map(|(title, body)| format!("# {title}\n\n{body}\n\n"))
            .collect()
    }

    fn first_text(&self, root: &Root, table: &Table) -> String {
        let mut entries = vec![
            ("type", self.concept_type(table).as_str().into()),
            (
                "title",
                text::one_line(&short_name(&table.name)).as_str().into(),
            ),
            ("description", description(table).as_str().into()),
            ("resource", self.resource(root, table).as_str().into()),
            (
                table::NAME_KEY,
                table::spell_name(&table.name).as_str().into(),
            ),
        ];
        entries.extend(
            table
                .alias
                .iter()
                .map(|alias| ("aliases", Node::texts([alias]))),
        );
        front::render::page(entries, &format!("# Schema\n\n{}\n", columns::EMPTY_TABLE))
    }

    fn with_front(
        &self,
        page: &Page,
        mut text: String,
        table: &Table,
        before: &Catalogued,
    ) -> Result<String> {
        let has_our_description = page
            .description()
            .is_none_or(|it| ledger::key(it) == before.description);
        // The words of an earlier comment are worth more than a list of columns.
        let says_less = table.comment.is_empty()
            && page.description().is_some_and(|it| {
                table.is_partial || !(it.starts_with("A table ") || it.starts_with("A view "))
            });
        if has_our_description && !says_less && page.description() != Some(&description(table)) {
            text = front::set(&text, "description", description(table).as_str())?;
        }
        if table.is_view && page.concept_type().is_some_and(|it| it.ends_with("Table")) {
            text = front::set(&text, "type", self.concept_type(table).as_str())?;
        }
        if before.gone && page.is_deprecated() {
            text = front::unset(&text, "status")?;
        }
        match (
            table.is_partial,
            page.front.text_of(table::COLUMNS_KEY) == Some("partial"),
        ) {
            (true, false) => front::set(&text, table::COLUMNS_KEY, "partial"),
            (false, true) => front::unset(&text, table::COLUMNS_KEY),
            _ => Ok(text),
        }
    }

    /// Plans the page of a table, and says whether it changes.
    pub fn write(&self, plan: &mut Plan, table: &Table, file: &str) -> Result<bool> {
        let (old, before) = (
            plan.read(file)?,
            plan.ledger(file)?.table.unwrap_or_default(),
        );
        let page = Page::parse(
            old.clone()
                .unwrap_or_else(|| self.first_text(&plan.root, table)),
        );
        let listed = Page::parse(columns::update(&page, table, &before.comments));
        let keys = self.keys(table, file);
        let is_left = if region::find(&listed, REGION)?.is_some() {
            self.database.is_columns_only
        } else {
            keys.is_empty()
        };
        let text = if is_left {
            listed.text
        } else {
            region::fill(&listed, REGION, &keys)?
        };
        // A default, a comment or the query of a view may hold a password.
        let text = okf_text::secrets::masked(self.with_front(&page, text, table, &before)?);
        let has_changed = old.as_ref() != Some(&text);
        if has_changed {
            plan.write(file, self.stamp.generated(&text)?)?;
        }
        let written = Page::parse(text);
        let comment_key = |column: &crate::model::Column| match column.comment.is_empty() {
            true => before.comments.get(&column.name).cloned(),
            false => Some(ledger::key(&columns::prose(&column.comment))),
        };
        let catalogued = Catalogued {
            database: self.known_as.to_owned(),
            description: Some(description(table))
                .filter(|it| written.description() == Some(it))
                .map_or(before.description.clone(), |it| ledger::key(&it)),
            comments: table
                .columns
                .iter()
                .filter_map(|it| Some((it.name.clone(), comment_key(it)?)))
                .collect(),
            gone: false,
            materialized: table.is_materialized,
        };
        plan.edit_ledger(file, |ledger| ledger.table = Some(catalogued))?;
        Ok(has_changed)
    }
}
