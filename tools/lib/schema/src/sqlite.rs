//! The schema of an SQLite file, as SQLite itself reports it.

use std::path::Path;

use anyhow::Result;
use okf_sql::Dialect;
use okf_sql::lex::lex;
use okf_stream::trouble;
use rusqlite::{Connection, OpenFlags, Row};

use crate::ddl::cursor::split_list;
use crate::model::{Column, Database, ForeignKey, Table};
use crate::view;

fn rows<T>(
    connection: &Connection,
    query: &str,
    name: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection
        .prepare(query)?
        .query_map([name], read)?
        .collect::<Result<_, _>>()?)
}

/// SQLite has no comments on columns, so people put `-- …` at the ends of their lines, and it keeps those.
fn add_comments(table: &mut Table, sql: &str) {
    for (number, line) in sql.lines().enumerate() {
        let is_code = |(at, _): &(usize, &str)| lex(&line[..*at], Dialect::Sqlite, 1).is_ok();
        let Some((at, _)) = line.match_indices("--").find(is_code) else {
            continue;
        };
        let (tokens, comment) = (
            lex(&line[..at], Dialect::Sqlite, 1).unwrap_or_default(),
            line[at + 2..].trim().to_owned(),
        );
        if number == 0 && tokens.last().is_some_and(|it| it.is("(")) {
            table.comment = comment;
        } else if let Some(column) = split_list(&tokens)
            .into_iter()
            .rev()
            .find_map(<[_]>::first)
            .and_then(|it| table.column(&it.unquoted(Dialect::Sqlite)))
        {
            column.comment = comment;
        }
    }
}

fn describe(connection: &Connection, name: &str, is_view: bool, sql: &str) -> Result<Table> {
    let mut table = Table {
        name: vec![name.to_owned()],
        is_view,
        ..Table::default()
    };
    // A hidden column of 1 is the machinery of a virtual table; 2 and 3 are generated columns.
    let query = "SELECT name, type, \"notnull\", pk FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid";
    let mut columns = rows(connection, query, name, |row| {
        Ok((
            Column {
                name: row.get(0)?,
                data_type: row.get(1)?,
                is_required: row.get(2)?,
                ..Column::default()
            },
            row.get::<_, u32>(3)?,
        ))
    })?;
    table.columns = columns.iter().map(|(column, _)| column.clone()).collect();
    columns.sort_by_key(|(_, place)| *place);
    table.primary_key = columns
        .into_iter()
        .filter(|(_, place)| *place > 0)
        .map(|(column, _)| column.name)
        .collect();

    let query = "SELECT seq, \"table\", \"from\", \"to\" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq";
    for (place, other, from, to) in rows(connection, query, name, |row| {
        <(u32, String, String, Option<String>)>::try_from(row)
    })? {
        if place == 0 {
            table.foreign_keys.push(ForeignKey {
                name: None,
                columns: Vec::new(),
                table: vec![other],
                its_columns: Vec::new(),
            });
        }
        if let Some(key) = table.foreign_keys.last_mut() {
            key.columns.push(from);
            key.its_columns.extend(to);
        }
    }

    let query = "SELECT name FROM pragma_index_list(?) WHERE \"unique\" AND NOT partial AND origin <> 'pk' ORDER BY name";
    for index in rows(connection, query, name, |row| row.get::<_, String>(0))? {
        let columns = rows(
            connection,
            "SELECT name FROM pragma_index_info(?) ORDER BY seqno",
            &index,
            |row| row.get::<_, Option<String>>(0),
        )?;
        table
            .unique
            .extend(columns.into_iter().collect::<Option<Vec<_>>>());
    }

    if is_view {
        let tokens = lex(sql, Dialect::Sqlite, 1).unwrap_or_default();
        let query = tokens
            .iter()
            .position(|it| it.is("AS"))
            .map_or(&[][..], |at| &tokens[at + 1..]);
        table.reads = view::tables(query, Dialect::Sqlite);
    } else {
        add_comments(&mut table, sql);
    }
    Ok(table)
}

pub fn read(path: &Path) -> Result<Database> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut database = Database {
        is_file: true,
        ..Database::new(path, Some(Dialect::Sqlite), Vec::new())
    };
    let query = "SELECT name, type = 'view', sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
        AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = ?) ORDER BY name";
    for (name, is_view, sql) in rows(&connection, query, "shadow", |row| {
        <(String, bool, String)>::try_from(row)
    })? {
        match describe(&connection, &name, is_view, &sql) {
            Ok(table) => database.tables.push(table),
            Err(error) => {
                trouble(format!("{}: `{name}` is left out: {error}", path.display()));
                database.unread.push(name);
            }
        }
    }
    Ok(database)
}
