//! The schema that a script leaves behind: a dump, or a row of migrations.

mod changes;
pub mod cursor;
mod definition;

use std::collections::HashMap;
use std::path::Path;

use okf_sql::Dialect;
use okf_sql::lex::{Kind, Token};
use okf_sql::script::Script;
use okf_stream::trouble;
use okf_text::text;

use crate::model::{ByName, Column, Database, Name, Table};
use crate::view;
use cursor::{Cursor, spell, split_list};

/// What the statements that change no table start with.
const OTHER_VERBS: &str = "ABORT ALTER ANALYZE ATTACH BEGIN CALL CHANGE CHECKPOINT CLUSTER COMMENT COMMIT COPY DEALLOCATE \
    DECLARE DELETE DETACH DO DROP END EXECUTE FLUSH GRANT IMPORT INSERT INSTALL LOAD LOCK MERGE PRAGMA PREPARE REFRESH REINDEX \
    RELEASE REPLACE RESET REVOKE ROLLBACK SAVEPOINT SECURITY SELECT SET START TRUNCATE UNLOCK UPDATE VACUUM WITH";
/// What `CREATE` may make that has no page.
const OTHER_OBJECTS: &str = "ACCESS AGGREGATE CAST COLLATION CONSTRAINT CONVERSION DATA DATABASE DOMAIN EVENT EXTENSION FILE \
    FUNCTION LANGUAGE MACRO MODEL OPERATOR PIPE POLICY PROCEDURE PUBLICATION ROLE RULE SCHEMA SEQUENCE SERVER STAGE STATISTICS \
    STREAM SUBSCRIPTION TABLESPACE TAG TASK TEMP TEMPORARY TEXT TRANSFORM TRIGGER USER WAREHOUSE";

/// How the names end of the tables in which SQLite keeps a virtual one.
const SHADOWS: &str = "config content data docsize idx node parent rowid segdir segments stat";

fn is_among(token: &Token, words: &str) -> bool {
    words.split_whitespace().any(|word| token.is(word))
}

/// The engine that wrote a dump, if its heading or its table options tell.
pub fn engine_of(text: &str) -> Option<Dialect> {
    let top = &text[..text.floor_char_boundary(2000)];
    let marks = [
        ("PostgreSQL database", Dialect::Postgres),
        ("MySQL dump", Dialect::MySql),
        ("MariaDB dump", Dialect::MySql),
        ("PRAGMA ", Dialect::Sqlite),
    ];
    let text_marks = [
        (") ENGINE", Dialect::MySql),
        ("CREATE VIRTUAL TABLE", Dialect::Sqlite),
        ("create or replace TABLE ", Dialect::Snowflake),
    ];
    let marked = marks
        .into_iter()
        .find(|(mark, _)| top.contains(mark))
        .map(|(_, dialect)| dialect);
    marked.or_else(|| {
        text_marks
            .into_iter()
            .find(|(mark, _)| text.contains(mark))
            .map(|(_, dialect)| dialect)
    })
}

/// Follows the statements of a script.
pub struct Reader {
    database: Database,
    /// None where one was dropped.
    tables: Vec<Option<Table>>,
    positions: ByName<usize>,
    /// Where a name with no schema is made.
    schema: Option<String>,
    enumerations: HashMap<String, Vec<String>>,
}

impl Reader {
    pub fn new(path: &Path, engine: Option<Dialect>) -> Reader {
        Reader {
            database: Database::new(path, engine, Vec::new()),
            tables: Vec::new(),
            positions: ByName::default(),
            schema: None,
            enumerations: HashMap::new(),
        }
    }

    pub fn add(&mut self, path: &Path, text: &str) {
        // DuckDB reads as PostgreSQL does, and keeps the case of names.
        let dialect = self.database.engine.unwrap_or(if text.contains("TABLE `") {
            Dialect::MySql
        } else {
            Dialect::DuckDb
        });
        let mut is_last_unread = false;
        for statement in Script::new(text, dialect) {
            let tokens = &statement.tokens;
            let is_balanced = tokens.iter().filter(|it| it.is("(")).count()
                == tokens.iter().filter(|it| it.is(")")).count();
            let is_definition = tokens
                .first()
                .is_some_and(|it| it.is_any(&["CREATE", "ALTER"]));
            let fault = statement
                .fault
                .or((is_definition && !is_balanced).then_some("its brackets do not pair up"));
            let runs_definitions = |it: &Token| {
                ["ALTER TABLE", "CREATE TABLE"]
                    .iter()
                    .any(|words| it.text.to_uppercase().contains(words))
            };
            let is_procedure =
                tokens.first().is_some_and(|it| it.is("DO")) && tokens.iter().any(runs_definitions);
            let is_garbled = tokens.first().is_some_and(|it| it.is("CREATE"))
                && tokens
                    .iter()
                    .any(|it| it.text.contains(char::REPLACEMENT_CHARACTER));
            let fault = fault
                .or(is_procedure.then_some("only a server can tell what it does"))
                .or(is_garbled.then_some("it is not UTF-8"));
            let fault = fault.or_else(|| {
                self.statement(Cursor::new(tokens, dialect))
                    .is_none()
                    .then_some("it is malformed, or of another --dialect")
            });
            is_last_unread = fault.is_some();
            if let Some(fault) = fault {
                let start = spell(&tokens[..tokens.len().min(8)]);
                trouble(format!(
                    "{}:{}: cannot read `{}`: {fault}",
                    path.display(),
                    statement.line,
                    text::shorten(&start, 60)
                ));
                let names = tokens.iter().take_while(|it| !it.is("(")).take(20);
                self.database.unread.extend(
                    names.flat_map(|it| it.unquoted(dialect).rsplit('.').next().map(str::to_owned)),
                );
            }
        }
        let has_lost_its_end = [
            ("-- PostgreSQL database dump", "dump complete"),
            ("-- MySQL dump", "-- Dump completed"),
        ];
        if has_lost_its_end
            .iter()
            .any(|(first, last)| text.contains(first) && !text.contains(last))
            || (is_last_unread && !text.trim_end().ends_with(';'))
        {
            self.database.is_cut_short = true;
        }
    }

    pub fn finish(self) -> Database {
        let mut tables: Vec<Table> = self.tables.into_iter().flatten().collect();
        let virtual_tables: Vec<String> = tables
            .iter()
            .filter(|it| it.is_partial && it.columns.is_empty())
            .map(|it| format!("{}_", it.own_name()))
            .collect();
        let is_shadow = |name: &str| {
            virtual_tables
                .iter()
                .filter_map(|it| name.strip_prefix(it))
                .any(|end| SHADOWS.split(' ').any(|it| it == end))
        };
        tables.retain(|it| !it.own_name().starts_with("sqlite_") && !is_shadow(it.own_name()));
        for column in tables.iter_mut().flat_map(|it| &mut it.columns) {
            column.choices = self
                .enumerations
                .get(&column.data_type.to_lowercase().replace('"', ""))
                .cloned()
                .unwrap_or_default();
        }
        Database {
            tables,
            ..self.database
        }
    }

    fn qualified(&self, name: Name) -> Name {
        self.schema
            .iter()
            .filter(|_| name.len() == 1)
            .cloned()
            .chain(name.iter().cloned())
            .collect()
    }

    fn table(&mut self, name: &Name) -> Option<&mut Table> {
        let at = self
            .positions
            .get(&self.qualified(name.clone()))
            .or_else(|| self.positions.get(name))?;
        self.tables[at].as_mut()
    }

    fn remove(&mut self, name: Name) -> Option<Table> {
        let name = self.qualified(name);
        let at = self.positions.get(&name)?;
        self.positions.remove(&name, at);
        self.tables[at].take()
    }

    fn insert(&mut self, table: Table) {
        if self
            .table(&table.name)
            .is_some_and(|it| it.name == table.name)
        {
            self.remove(table.name.clone());
        }
        self.positions.insert(&table.name, self.tables.len());
        self.tables.push(Some(table));
    }

    /// None if it cannot be read.
    fn statement(&mut self, mut cursor: Cursor) -> Option<()> {
        if cursor.take("CREATE") {
            return self.create(cursor);
        } else if cursor.take("ALTER TABLE") || cursor.take("ALTER FOREIGN TABLE") {
            return self.alter(cursor);
        } else if cursor.take("COMMENT ON") {
            self.comment(cursor);
        } else if cursor.take("DROP") {
            return self.drop(cursor);
        } else if cursor.take("RENAME TABLE") {
            for mut item in split_list(cursor.rest())
                .into_iter()
                .map(|it| Cursor::new(it, cursor.dialect))
            {
                self.rename(item.name()?, item.take("TO").then(|| item.name())??);
            }
        } else if cursor.take("ALTER TYPE") {
            self.alter_type(cursor);
        } else if [
            "USE SCHEMA",
            "USE",
            "SET search_path =",
            "SET search_path TO",
        ]
        .iter()
        .any(|it| cursor.take(it))
        {
            self.schema = cursor
                .name()
                .and_then(|mut it| it.pop())
                .filter(|it| it != "$user");
        } else {
            is_among(cursor.rest().first()?, OTHER_VERBS).then_some(())?;
        }
        Some(())
    }

    fn create(&mut self, mut cursor: Cursor) -> Option<()> {
        // Before the kind may come any number of options, as in MySQL's `ALGORITHM=… DEFINER=… SQL SECURITY …`.
        let at =
            cursor.rest().iter().take(24).position(|it| {
                is_among(it, "TABLE VIEW INDEX TYPE") || is_among(it, OTHER_OBJECTS)
            })?;
        let (kind, options) = cursor.advance(at + 1).split_last()?;
        let is_optional = cursor.take("IF NOT EXISTS");
        if kind.is_any(&["TABLE", "VIEW"]) && !cursor.is_at(&["FUNCTION"]) {
            let mut table = Table {
                name: self.qualified(cursor.name()?),
                is_view: kind.is("VIEW"),
                is_materialized: options.iter().any(|it| it.is("MATERIALIZED")),
                ..Table::default()
            };
            self.define(&mut table, cursor)?;
            if !(is_optional && self.table(&table.name).is_some()) {
                self.insert(table);
            }
        } else if kind.is("INDEX") && options.iter().any(|it| it.is("UNIQUE")) {
            let index = cursor
                .advance(cursor.rest().iter().position(|it| it.is("ON"))? + 1)
                .iter()
                .nth_back(1)
                .map(|it| it.unquoted(cursor.dialect));
            cursor.take("ONLY");
            let name = cursor.name()?;
            cursor.advance(cursor.rest().iter().position(|it| it.is("("))?);
            let columns = cursor
                .names()
                .filter(|_| !cursor.rest().iter().any(|it| it.is("WHERE")));
            if let Some(table) = self.table(&name) {
                table.unique_names.extend(index.zip(columns.clone()));
                table.unique.extend(columns);
            }
        } else if kind.is("SCHEMA") && cursor.dialect == Dialect::Snowflake {
            // There a new schema becomes the current one.
            self.schema = cursor.name()?.pop();
        } else if kind.is("TYPE")
            && let Some(name) = cursor.name()
            && cursor.take("AS ENUM")
        {
            let values = cursor
                .group()?
                .iter()
                .filter(|it| it.kind == Kind::Text)
                .map(|it| it.unquoted(cursor.dialect));
            self.enumerations
                .insert(name.join(".").to_lowercase(), values.collect());
        }
        Some(())
    }

    /// Gives a table the columns of another that it lacks, ahead of its own.
    fn copy_columns(&mut self, table: &mut Table, from: &Name) {
        let Some(other) = self.table(from) else {
            table.is_partial = true;
            return;
        };
        table.is_partial |= other.is_partial;
        let missing: Vec<Column> = other
            .columns
            .iter()
            .filter(|it| table.column(&it.name).is_none())
            .cloned()
            .collect();
        table.columns.splice(..0, missing);
    }

    /// Reads all that follows the name of a table or a view.
    fn define(&mut self, table: &mut Table, mut cursor: Cursor) -> Option<()> {
        let mut is_defined = false;
        // Snowflake puts this ahead of the columns.
        if cursor.take("CLUSTER BY") {
            cursor.take("LINEAR");
            cursor.group();
        }
        if cursor.is_at(&["("]) {
            let items = split_list(cursor.group()?);
            // Some engines allow a comma after the last item.
            for item in items
                .split_last()
                .filter(|(last, _)| last.is_empty())
                .map_or(&items[..], |(_, others)| others)
            {
                let mut item = Cursor::new(item, cursor.dialect);
                if item.take("LIKE") {
                    self.copy_columns(table, &item.name()?);
                } else if definition::is_constraint(&item) {
                    definition::constraint(table, item)?;
                } else {
                    let column = definition::column(table, item)?;
                    table.columns.push(column);
                }
            }
            is_defined = true;
        }
        while !cursor.rest().is_empty() {
            if cursor.take("INHERITS") {
                table.parents = split_list(cursor.group()?)
                    .into_iter()
                    .map(|it| Cursor::new(it, cursor.dialect).name())
                    .collect::<Option<_>>()?;
            } else if cursor.take("PARTITION OF") {
                table.parents = vec![cursor.name()?];
            } else if cursor.take("LIKE") || cursor.take("CLONE") {
                self.copy_columns(table, &cursor.name()?);
                is_defined = true;
            } else if cursor.take("WITH PARTITION COLUMNS")
                || (!is_defined && (cursor.take("OF") || cursor.take("USING")))
            {
                table.is_partial = true;
            } else if cursor.is_at(&["COMMENT", "OPTIONS"]) {
                table.comment = cursor.comment().unwrap_or_default();
            } else if cursor.take("AS") || cursor.is_at(&["SELECT"]) {
                cursor
                    .rest()
                    .iter()
                    .any(|it| it.is_any(&["SELECT", "VALUES", "FROM", "TABLE"]))
                    .then_some(())?;
                self.define_by_query(table, cursor);
                return Some(());
            } else {
                cursor.step();
            }
        }
        table
            .parents
            .clone()
            .iter()
            .for_each(|parent| self.copy_columns(table, parent));
        (!table.is_view && (is_defined || table.is_partial || !table.parents.is_empty()))
            .then_some(())
    }

    fn define_by_query(&mut self, table: &mut Table, query: Cursor) {
        table.reads = view::tables(query.rest(), query.dialect);
        if !table.columns.is_empty() {
            return;
        }
        let (outputs, is_complete) = view::outputs(query.rest(), query.dialect);
        table.is_partial = !is_complete;
        for output in outputs {
            let copied = output.copies.unwrap_or_default();
            let mut types: Vec<String> = table
                .reads
                .iter()
                .filter_map(|it| Some(self.table(it)?.column(&copied)?.data_type.clone()))
                .collect();
            types.dedup();
            let data_type = types.pop().filter(|_| types.is_empty()).unwrap_or_default();
            table.columns.push(Column {
                name: output.name,
                data_type,
                ..Column::default()
            });
        }
    }

    fn comment(&mut self, mut cursor: Cursor) -> Option<()> {
        let is_of_column = cursor.take("COLUMN");
        (is_of_column
            || ["TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE"]
                .iter()
                .any(|it| cursor.take(it)))
        .then_some(())?;
        let mut name = cursor.name()?;
        let column = if is_of_column { name.pop() } else { None };
        let (comment, table) = (
            cursor
                .take("IS")
                .then(|| cursor.text())?
                .unwrap_or_default(),
            self.table(&name)?,
        );
        match column {
            Some(column) => table.column(&column)?.comment = comment,
            None => table.comment = comment,
        }
        Some(())
    }
}
