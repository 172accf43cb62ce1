//! The schema of a dbt project. Its manifest has what people declared, and its catalog what the warehouse holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use okf_sql::Dialect;
use okf_sql::lex::lex;
use okf_stream::note;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{Column, Database, ForeignKey, Name, Table, name_of};
use crate::view;

#[derive(Deserialize)]
struct Heading {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    dbt_schema_version: String,
    adapter_type: Option<String>,
}

#[derive(Deserialize)]
struct Artifact<T> {
    nodes: BTreeMap<String, T>,
    sources: Option<BTreeMap<String, T>>,
}

/// A model, seed, snapshot, source or test of the manifest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Declared {
    resource_type: String,
    name: String,
    alias: Option<String>,
    identifier: Option<String>,
    database: Option<String>,
    schema: Option<String>,
    description: Option<String>,
    columns: serde_json::Map<String, Value>,
    constraints: Vec<Constraint>,
    config: Config,
    depends_on: Dependencies,
    #[serde(alias = "compiled_sql")]
    compiled_code: Option<String>,
    #[serde(alias = "raw_sql")]
    raw_code: Option<String>,
    test_metadata: Option<Test>,
    attached_node: Option<String>,
    column_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DeclaredColumn {
    description: Option<String>,
    data_type: Option<String>,
    constraints: Vec<Constraint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Constraint {
    #[serde(rename = "type")]
    kind: String,
    columns: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Config {
    materialized: Option<String>,
    /// A test that has one holds only for some rows.
    #[serde(rename = "where")]
    condition: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependencies {
    nodes: Vec<String>,
}

#[derive(Deserialize)]
struct Test {
    name: String,
    #[serde(default)]
    kwargs: Value,
}

/// A relation of the catalog.
#[derive(Deserialize)]
struct Built {
    metadata: BuiltRelation,
    columns: BTreeMap<String, BuiltColumn>,
}

#[derive(Deserialize)]
struct BuiltRelation {
    #[serde(rename = "type")]
    kind: String,
    database: Option<String>,
    schema: Option<String>,
    name: String,
    comment: Option<String>,
}

#[derive(Deserialize)]
struct BuiltColumn {
    #[serde(rename = "type")]
    data_type: String,
    index: u32,
    name: String,
    comment: Option<String>,
}

pub struct Project {
    path: PathBuf,
    engine: Option<Dialect>,
    /// Both by the unique id of each node.
    declared: BTreeMap<String, Declared>,
    built: BTreeMap<String, Built>,
}

fn nodes<T: DeserializeOwned>(text: &str) -> Result<impl Iterator<Item = (String, T)> + use<T>> {
    let artifact: Artifact<T> = serde_json::from_str(text)?;
    let sources = artifact.sources.unwrap_or_default();
    Ok(artifact.nodes.into_iter().chain(sources))
}

fn constrain(table: &mut Table, kind: &str, columns: Vec<String>) {
    match kind {
        "primary_key" => table.primary_key = columns,
        "unique" => table.unique.push(columns),
        "not_null" => {
            for name in &columns {
                if let Some(column) = table.column(name) {
                    column.is_required = true;
                }
            }
        }
        _ => {}
    }
}

impl Declared {
    fn is_ephemeral(&self) -> bool {
        self.config.materialized.as_deref() == Some("ephemeral")
    }

    fn table_name(&self) -> Name {
        let own = self.identifier.as_ref().or(self.alias.as_ref());
        let own = own.unwrap_or(&self.name);
        name_of([self.database.as_deref(), self.schema.as_deref(), Some(own)])
    }
}

impl DeclaredColumn {
    /// Gives the column of this name what the manifest says of it.
    fn add_to(self, table: &mut Table, name: &str) {
        // A column that is documented and not built is gone.
        if table.is_partial && table.column(name).is_none() {
            table.columns.push(Column::named(name.to_owned()));
        }
        let Some(column) = table.column(name) else {
            return;
        };
        if let Some(description) = self.description.filter(|it| !it.is_empty()) {
            column.comment = description;
        }
        if column.data_type.is_empty() {
            column.data_type = self.data_type.unwrap_or_default();
        }
        for constraint in &self.constraints {
            constrain(table, &constraint.kind, vec![name.to_owned()]);
        }
    }
}

impl Built {
    fn table(&self) -> Table {
        let about = &self.metadata;
        let (database, schema) = (about.database.as_deref(), about.schema.as_deref());
        let mut columns = Vec::from_iter(self.columns.values());
        columns.sort_by_key(|it| it.index);
        let column = |it: &BuiltColumn| Column {
            name: it.name.clone(),
            data_type: it.data_type.clone(),
            comment: it.comment.clone().unwrap_or_default(),
            ..Column::default()
        };
        Table {
            name: name_of([database, schema, Some(&about.name)]),
            is_view: about.kind.to_lowercase().contains("view"),
            comment: about.comment.clone().unwrap_or_default(),
            columns: columns.into_iter().map(column).collect(),
            ..Table::default()
        }
    }
}

impl Project {
    pub fn new(path: &Path) -> Project {
        Project {
            path: path.to_owned(),
            engine: None,
            declared: BTreeMap::new(),
            built: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, text: &str) -> Result<()> {
        let Heading { metadata } = serde_json::from_str(text)?;
        if metadata.dbt_schema_version.contains("/manifest/") {
            self.engine = metadata.adapter_type.as_deref().and_then(Dialect::named);
            self.declared.extend(nodes(text)?);
        } else if metadata.dbt_schema_version.contains("/catalog/") {
            self.built.extend(nodes(text)?);
        } else {
            bail!("of dbt's files, only manifest.json and catalog.json describe tables");
        }
        Ok(())
    }

    /// With no catalog, the columns are those that the model's query names.
    fn unbuilt(&self, node: &Declared) -> Table {
        let dialect = self.engine.unwrap_or(Dialect::Unknown);
        let sketch = || okf_sql::dbt::sketch(node.raw_code.as_ref()?);
        let sql = node.compiled_code.clone().or_else(sketch);
        let sql = sql.filter(|_| node.resource_type == "model");
        let tokens = lex(sql.as_deref().unwrap_or_default(), dialect, 1).unwrap_or_default();
        let (outputs, is_complete) = view::outputs(&tokens, dialect);
        let names = outputs.into_iter().map(|output| output.name);
        let materialized = node.config.materialized.as_deref();
        Table {
            is_view: materialized.is_some_and(|how| how.contains("view")),
            is_partial: !is_complete,
            columns: names.map(Column::named).collect(),
            ..Table::default()
        }
    }

    /// The tables that a model reads. An ephemeral model is none, and stands for those that it reads.
    fn reads(&self, node: &Declared) -> Vec<Name> {
        let mut waiting = Vec::from_iter(&node.depends_on.nodes);
        let mut seen = BTreeSet::new();
        let mut names = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            match self.declared.get(id).filter(|_| seen.insert(id)) {
                Some(other) if other.is_ephemeral() => waiting.extend(&other.depends_on.nodes),
                other => names.extend(other.map(Declared::table_name)),
            }
        }
        names.into_iter().collect()
    }

    fn table(&self, id: &str, node: &Declared) -> Table {
        let built = self.built.get(id);
        let mut table = built.map_or_else(|| self.unbuilt(node), Built::table);
        table.name = node.table_name();
        table.reads = self.reads(node);
        table.alias = Some(node.name.clone()).filter(|name| name != table.own_name());
        let description = node.description.clone().filter(|it| !it.is_empty());
        table.comment = description.unwrap_or(table.comment);
        for (name, declared) in &node.columns {
            let declared = DeclaredColumn::deserialize(declared).unwrap_or_default();
            declared.add_to(&mut table, name);
        }
        for constraint in &node.constraints {
            constrain(&mut table, &constraint.kind, constraint.columns.clone());
        }
        table
    }

    /// dbt declares most keys as tests.
    fn add_test(&self, node: &Declared, tables: &mut BTreeMap<&String, Table>) -> Option<()> {
        let test = node.test_metadata.as_ref()?;
        let others = &node.depends_on.nodes;
        let id = node.attached_node.as_ref().or(others.last())?;
        let table = tables.get_mut(id)?;
        let columns = vec![table.column(node.column_name.as_ref()?)?.name.clone()];
        if test.name == "relationships" {
            let other = others.iter().find(|other| *other != id).unwrap_or(id);
            let its_columns = Vec::from_iter(test.kwargs["field"].as_str().map(str::to_owned));
            table.foreign_keys.push(ForeignKey {
                name: None,
                columns,
                table: self.declared.get(other)?.table_name(),
                its_columns,
            });
        } else if node.config.condition.is_none() {
            constrain(table, &test.name, columns);
        }
        Some(())
    }

    pub fn finish(self) -> Database {
        let has_table = |node: &Declared| {
            ["model", "seed", "snapshot", "source"].contains(&node.resource_type.as_str())
                && !node.is_ephemeral()
        };
        let mut tables = BTreeMap::new();
        for (id, node) in self.declared.iter().filter(|(_, node)| has_table(node)) {
            tables.insert(id, self.table(id, node));
        }
        for node in self.declared.values() {
            self.add_test(node, &mut tables);
        }
        if self.declared.is_empty() {
            tables.extend(self.built.iter().map(|(id, built)| (id, built.table())));
        } else if self.built.is_empty() {
            note(format!(
                "{}: for every column and its type, also give the catalog.json of `dbt docs generate`",
                self.path.display()
            ));
        }
        // A source may be another name for a seed or a model.
        let mut seen = BTreeSet::new();
        let mut tables: Vec<Table> = tables.into_values().collect();
        tables.retain(|table| seen.insert(table.name.clone()));
        Database::new(&self.path, self.engine, tables)
    }
}
