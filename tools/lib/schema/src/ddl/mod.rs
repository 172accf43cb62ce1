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
use cursor::{Cursor, spell};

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

/// How the statements start that choose where a name with no schema is made.
const SCHEMA_SETTERS: &[&str] = &[
    "USE SCHEMA",
    "USE",
    "SET search_path =",
    "SET search_path TO",
];
/// The kinds of object that have a page.
const TABLE_KINDS: &[&str] = &["TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE"];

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
    let in_top = marks.into_iter().find(|(mark, _)| top.contains(mark));
    let in_text = || text_marks.into_iter().find(|(mark, _)| text.contains(mark));
    in_top.or_else(in_text).map(|(_, dialect)| dialect)
}

/// Why a statement cannot be read, if that shows before it is followed.
fn evident_fault(tokens: &[Token]) -> Option<&'static str> {
    let first = tokens.first()?;
    let count = |bracket| tokens.iter().filter(|token| token.is(bracket)).count();
    let runs_definitions = |token: &Token| {
        let text = token.text.to_uppercase();
        text.contains("ALTER TABLE") || text.contains("CREATE TABLE")
    };
    let is_garbled = |token: &Token| token.text.contains(char::REPLACEMENT_CHARACTER);
    if first.is_any(&["CREATE", "ALTER"]) && count("(") != count(")") {
        Some("its brackets do not pair up")
    } else if first.is("DO") && tokens.iter().any(runs_definitions) {
        Some("only a server can tell what it does")
    } else if first.is("CREATE") && tokens.iter().any(is_garbled) {
        Some("it is not UTF-8")
    } else {
        None
    }
}

/// Whether a dump has the heading of its engine, and not the line that it ends with.
fn has_lost_its_end(text: &str) -> bool {
    let lacks = |heading, end| text.contains(heading) && !text.contains(end);
    lacks("-- PostgreSQL database dump", "dump complete")
        || lacks("-- MySQL dump", "-- Dump completed")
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
            let fault = statement
                .fault
                .or_else(|| evident_fault(tokens))
                .or_else(|| {
                    let is_read = self.statement(Cursor::new(tokens, dialect)).is_some();
                    (!is_read).then_some("it is malformed, or of another --dialect")
                });
            is_last_unread = fault.is_some();
            if let Some(fault) = fault {
                let start = spell(&tokens[..tokens.len().min(8)]);
                let start = text::shorten(&start, 60);
                let (path, line) = (path.display(), statement.line);
                trouble(format!("{path}:{line}: cannot read `{start}`: {fault}"));
                self.note_unread(tokens, dialect);
            }
        }
        if has_lost_its_end(text) || (is_last_unread && !text.trim_end().ends_with(';')) {
            self.database.is_cut_short = true;
        }
    }

    /// Keeps the first words of a statement that cannot be read, since one may name a table.
    fn note_unread(&mut self, tokens: &[Token], dialect: Dialect) {
        for token in tokens.iter().take_while(|token| !token.is("(")).take(20) {
            let name = token.unquoted(dialect);
            let own = name.rsplit('.').next().map(str::to_owned);
            self.database.unread.extend(own);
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
            let mut ends = virtual_tables.iter().filter_map(|it| name.strip_prefix(it));
            ends.any(|end| SHADOWS.split(' ').any(|shadow| shadow == end))
        };
        tables.retain(|it| !it.own_name().starts_with("sqlite_") && !is_shadow(it.own_name()));
        for column in tables.iter_mut().flat_map(|it| &mut it.columns) {
            let type_name = column.data_type.to_lowercase().replace('"', "");
            let choices = self.enumerations.get(&type_name);
            column.choices = choices.cloned().unwrap_or_default();
        }
        Database {
            tables,
            ..self.database
        }
    }

    fn qualified(&self, mut name: Name) -> Name {
        if name.len() == 1 {
            name.splice(..0, self.schema.clone());
        }
        name
    }

    fn table(&mut self, name: &Name) -> Option<&mut Table> {
        let in_schema = self.positions.get(&self.qualified(name.clone()));
        let at = in_schema.or_else(|| self.positions.get(name))?;
        self.tables[at].as_mut()
    }

    fn remove(&mut self, name: Name) -> Option<Table> {
        let name = self.qualified(name);
        let at = self.positions.get(&name)?;
        self.positions.remove(&name, at);
        self.tables[at].take()
    }

    fn insert(&mut self, table: Table) {
        let namesake = self.table(&table.name);
        if namesake.is_some_and(|other| other.name == table.name) {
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
            for mut item in cursor.items() {
                let from = item.name()?;
                item.require("TO")?;
                self.rename(from, item.name()?);
            }
        } else if cursor.take("ALTER TYPE") {
            self.alter_type(cursor);
        } else if cursor.take_any(SCHEMA_SETTERS).is_some() {
            let schema = cursor.name().and_then(|mut name| name.pop());
            self.schema = schema.filter(|schema| schema != "$user");
        } else {
            is_among(cursor.rest().first()?, OTHER_VERBS).then_some(())?;
        }
        Some(())
    }

    fn create(&mut self, mut cursor: Cursor) -> Option<()> {
        // Before the kind may come any number of options, as in MySQL's `ALGORITHM=… DEFINER=… SQL SECURITY …`.
        let is_kind =
            |it: &Token| is_among(it, "TABLE VIEW INDEX TYPE") || is_among(it, OTHER_OBJECTS);
        let at = cursor.rest().iter().take(24).position(is_kind)?;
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
            self.create_unique_index(cursor)?;
        } else if kind.is("SCHEMA") && cursor.dialect == Dialect::Snowflake {
            // There a new schema becomes the current one.
            self.schema = cursor.name()?.pop();
        } else if kind.is("TYPE")
            && let Some(name) = cursor.name()
            && cursor.take("AS ENUM")
        {
            let texts = cursor.group()?.iter().filter(|it| it.kind == Kind::Text);
            let values = texts.map(|text| text.unquoted(cursor.dialect)).collect();
            let name = name.join(".").to_lowercase();
            self.enumerations.insert(name, values);
        }
        Some(())
    }

    fn create_unique_index(&mut self, mut cursor: Cursor) -> Option<()> {
        let index = cursor.advance(cursor.distance_to("ON")?).last();
        let index = index.map(|token| token.unquoted(cursor.dialect));
        cursor.take("ON");
        cursor.take("ONLY");
        let name = cursor.name()?;
        cursor.advance(cursor.distance_to("(")?);
        let columns = cursor.names().filter(|_| !cursor.has_any(&["WHERE"]));
        if let Some(table) = self.table(&name) {
            table.add_unique(index, columns);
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
        let is_missing = |column: &&Column| table.column(&column.name).is_none();
        let missing: Vec<Column> = other.columns.iter().filter(is_missing).cloned().collect();
        table.columns.splice(..0, missing);
    }

    /// Reads the columns and constraints in the brackets that open here.
    fn define_items(&mut self, table: &mut Table, cursor: &mut Cursor) -> Option<()> {
        let mut items: Vec<Cursor> = cursor.group_items()?.collect();
        // Some engines allow a comma after the last item.
        items.pop_if(|last| last.rest().is_empty());
        for mut item in items {
            if item.take("LIKE") {
                self.copy_columns(table, &item.name()?);
            } else if definition::is_constraint(&item) {
                definition::constraint(table, item)?;
            } else {
                let column = definition::column(table, item)?;
                table.columns.push(column);
            }
        }
        Some(())
    }

    /// Reads all that follows the name of a table or a view.
    fn define(&mut self, table: &mut Table, mut cursor: Cursor) -> Option<()> {
        // Snowflake puts this ahead of the columns.
        if cursor.take("CLUSTER BY") {
            cursor.take("LINEAR");
            cursor.group();
        }
        let mut is_defined = cursor.is_at(&["("]);
        if is_defined {
            self.define_items(table, &mut cursor)?;
        }
        while !cursor.rest().is_empty() {
            if cursor.take("INHERITS") {
                let parents = cursor.group_items()?.map(|mut item| item.name());
                table.parents = parents.collect::<Option<_>>()?;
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
                let is_query = cursor.has_any(&["SELECT", "VALUES", "FROM", "TABLE"]);
                return is_query.then(|| self.define_by_query(table, cursor));
            } else {
                cursor.step();
            }
        }
        for parent in table.parents.clone() {
            self.copy_columns(table, &parent);
        }
        let has_columns = is_defined || table.is_partial || !table.parents.is_empty();
        (has_columns && !table.is_view).then_some(())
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
            let type_in = |name| Some(self.table(name)?.column(&copied)?.data_type.clone());
            let mut types: Vec<String> = table.reads.iter().filter_map(type_in).collect();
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
        if !is_of_column {
            cursor.take_any(TABLE_KINDS)?;
        }
        let mut name = cursor.name()?;
        let column = if is_of_column { name.pop() } else { None };
        cursor.require("IS")?;
        let comment = cursor.text().unwrap_or_default();
        let table = self.table(&name)?;
        match column {
            Some(column) => table.column(&column)?.comment = comment,
            None => table.comment = comment,
        }
        Some(())
    }
}
