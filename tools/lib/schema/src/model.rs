//! A schema, whatever it was read from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use okf_sql::Dialect;

/// The parts of a table's name: as much of its database and schema as is known, and its own.
pub type Name = Vec<String>;

/// The tables of one database.
pub struct Database {
    /// The first file that it was read from.
    pub path: PathBuf,
    pub engine: Option<Dialect>,
    pub tables: Vec<Table>,
    /// Whether that file is the database itself.
    pub is_file: bool,
    /// Whether that is a list of columns, which says nothing of foreign keys or materialised views.
    pub is_columns_only: bool,
    /// The words of statements that could not be read. A table that is named among them may still be there.
    pub unread: Vec<String>,
    /// Whether the input ends in the middle of something, so that any table may be missing from it.
    pub is_cut_short: bool,
}

impl Database {
    pub(crate) fn new(path: &Path, engine: Option<Dialect>, tables: Vec<Table>) -> Database {
        Database {
            path: path.to_owned(),
            engine,
            tables,
            is_file: false,
            is_columns_only: false,
            unread: Vec::new(),
            is_cut_short: false,
        }
    }
}

/// A table or a view.
#[derive(Clone, Default)]
pub struct Table {
    pub name: Name,
    /// What dbt calls it, if that is another name.
    pub alias: Option<String>,
    pub is_view: bool,
    pub is_materialized: bool,
    pub comment: String,
    pub columns: Vec<Column>,
    /// Whether it may have more columns than these.
    pub is_partial: bool,
    pub primary_key: Vec<String>,
    pub unique: Vec<Vec<String>>,
    /// The names of those that have one, by which a migration drops them.
    pub unique_names: Vec<(String, Vec<String>)>,
    pub foreign_keys: Vec<ForeignKey>,
    /// The tables that a view or a model is made from.
    pub reads: Vec<Name>,
    /// The tables that it inherits from, or is a partition of.
    pub parents: Vec<Name>,
}

/// A column of a table.
#[derive(Clone, Default)]
pub struct Column {
    pub name: String,
    /// As the schema spells it; empty if it does not say.
    pub data_type: String,
    pub comment: String,
    pub is_required: bool,
    /// The values of its type, if that is an enumeration.
    pub choices: Vec<String>,
}

/// Columns that name a row of another table.
#[derive(Clone, PartialEq)]
pub struct ForeignKey {
    /// That of the constraint, if it has one.
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub table: Name,
    pub its_columns: Vec<String>,
}

impl Column {
    /// A column of which only the name is known.
    pub(crate) fn named(name: String) -> Column {
        Column {
            name,
            ..Column::default()
        }
    }
}

impl Table {
    pub(crate) fn own_name(&self) -> &str {
        self.name.last().map_or("", String::as_str)
    }

    pub(crate) fn column(&mut self, name: &str) -> Option<&mut Column> {
        let names = || self.columns.iter().map(|column| &column.name);
        let exact = names().position(|other| other == name);
        let at = exact.or_else(|| names().position(|other| other.eq_ignore_ascii_case(name)))?;
        self.columns.get_mut(at)
    }

    /// Adds a unique key, unless it is over an expression and so has no `columns`.
    pub(crate) fn add_unique(&mut self, name: Option<String>, columns: Option<Vec<String>>) {
        self.unique_names.extend(name.zip(columns.clone()));
        self.unique.extend(columns);
    }
}

/// Finds things by the name of a table, however much of it is given.
pub struct ByName<T>(HashMap<String, Vec<(Name, T)>>);

impl<T> Default for ByName<T> {
    fn default() -> Self {
        ByName(HashMap::new())
    }
}

fn last_folded(name: &[String]) -> String {
    name.last().map_or(String::new(), |it| it.to_lowercase())
}

impl<T: Copy + PartialEq> ByName<T> {
    fn namesakes(&mut self, name: &[String]) -> &mut Vec<(Name, T)> {
        self.0.entry(last_folded(name)).or_default()
    }

    pub fn insert(&mut self, name: &[String], value: T) {
        self.namesakes(name).push((name.to_vec(), value));
    }

    pub fn remove(&mut self, name: &[String], value: T) {
        self.namesakes(name).retain(|(_, other)| *other != value);
    }

    /// Those whose names agree with this one as far as both go, the closest first.
    pub fn all(&self, name: &[String]) -> Vec<T> {
        let agrees = |other: &Name| {
            let mut parts = other.iter().rev().zip(name.iter().rev());
            parts.all(|(a, b)| a.to_lowercase() == b.to_lowercase())
        };
        let namesakes = self.0.get(&last_folded(name)).into_iter().flatten();
        let mut found: Vec<_> = namesakes.filter(|(other, _)| agrees(other)).collect();
        found.sort_by_key(|(other, _)| {
            (
                other != name,
                other.last() != name.last(),
                other.len().abs_diff(name.len()),
                !is_default(other),
            )
        });
        found.into_iter().map(|(_, value)| *value).collect()
    }

    pub fn get(&self, name: &[String]) -> Option<T> {
        self.all(name).first().copied()
    }

    /// What a name means in the definition of the table `from`: first of all, a table in the same schema.
    pub fn seen_from(&self, from: &[String], name: &[String]) -> Option<T> {
        self.get(&beside(from, name)).or_else(|| self.get(name))
    }
}

/// A name with the qualifiers that it lacks taken from that of a neighbour.
pub fn beside(neighbour: &[String], name: &[String]) -> Name {
    let lacking = neighbour.len().saturating_sub(name.len());
    [&neighbour[..lacking], name].concat()
}

/// The name that some parts make, of which any may be unknown.
pub fn name_of(parts: [Option<&str>; 3]) -> Name {
    parts.into_iter().flatten().map(str::to_owned).collect()
}

/// The schema in a name, if it has one.
pub fn schema_of(name: &[String]) -> Option<&str> {
    name.iter().rev().nth(1).map(String::as_str)
}

/// Whether a table lies where a name with no schema is looked for.
pub fn is_default(name: &[String]) -> bool {
    schema_of(name).is_none_or(|it| ["public", "main", "dbo"].contains(&it.to_lowercase().as_str()))
}
