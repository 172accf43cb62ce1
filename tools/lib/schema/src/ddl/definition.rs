//! The columns and constraints of a table, as `CREATE TABLE` and `ALTER TABLE` spell them.
//!
//! Engines add clauses with every release, so what is not known here is passed over, and never refused.

use okf_sql::Dialect;
use okf_sql::lex::{Kind, Token};

use super::cursor::{Cursor, outermost, spell};
use crate::model::{Column, ForeignKey, Table};

/// The words that end the type of a column.
const AFTER_TYPE: [&str; 27] = [
    "AS",
    "AUTOINCREMENT",
    "AUTO_INCREMENT",
    "AFTER",
    "CHARSET",
    "CHECK",
    "COLLATE",
    "COMMENT",
    "COMPRESSION",
    "CONSTRAINT",
    "DEFAULT",
    "ENCODE",
    "FIRST",
    "GENERATED",
    "IDENTITY",
    "INVISIBLE",
    "MASKING",
    "NOT",
    "NULL",
    "ON",
    "OPTIONS",
    "PRIMARY",
    "REFERENCES",
    "SRID",
    "STORAGE",
    "UNIQUE",
    "USING",
];

/// The type that comes next.
pub fn data_type(cursor: &mut Cursor) -> String {
    let rest = cursor.rest();
    let precedes = |at: usize, words: &[&str]| rest.get(at + 1).is_some_and(|it| it.is_any(words));
    let ends = |at: &usize| {
        rest[*at].is_any(&AFTER_TYPE)
            || (rest[*at].is("CHARACTER") && precedes(*at, &["SET"]))
            || (rest[*at].is("WITH") && precedes(*at, &["MASKING", "TAG"]))
    };
    spell(cursor.advance(outermost(rest).find(ends).unwrap_or(rest.len())))
}

fn reference(
    cursor: &mut Cursor,
    name: Option<String>,
    columns: Vec<String>,
) -> Option<ForeignKey> {
    Some(ForeignKey {
        name,
        columns,
        table: cursor.name()?,
        its_columns: cursor.names().unwrap_or_default(),
    })
}

/// Reads a column, and gives its table the keys that it declares.
pub fn column(table: &mut Table, mut cursor: Cursor) -> Option<Column> {
    let mut column = Column {
        name: cursor.word()?,
        data_type: data_type(&mut cursor),
        ..Column::default()
    };
    while !cursor.rest().is_empty() {
        if cursor.take("NOT NULL") {
            column.is_required = true;
        } else if cursor.take("PRIMARY KEY") {
            table.primary_key = vec![column.name.clone()];
        } else if cursor.take("UNIQUE") {
            table.unique.push(vec![column.name.clone()]);
        } else if cursor.take("REFERENCES") {
            let key = reference(&mut cursor, None, vec![column.name.clone()])?;
            table.foreign_keys.push(key);
        } else if cursor.is_at(&["COMMENT", "OPTIONS"]) {
            column.comment = cursor.comment().unwrap_or_default();
        } else {
            cursor.step();
        }
    }
    Some(column)
}

/// Whether an item is a constraint or an index. Outside MySQL a column may well be called `key`.
pub fn is_constraint(cursor: &Cursor) -> bool {
    let second = cursor.rest().get(1);
    let is_listing = |at: usize| match cursor.rest().get(at..) {
        Some([bracket, first, ..]) => bracket.is("(") && first.kind != Kind::Number,
        _ => false,
    };
    cursor.is_at(&["CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK"])
        || (cursor.is_at(&["KEY", "INDEX", "FULLTEXT", "SPATIAL"])
            && (cursor.dialect == Dialect::MySql || is_listing(1) || is_listing(2)))
        || (cursor.is_at(&["EXCLUDE", "PERIOD", "NOT"])
            && second.is_some_and(|it| it.is_any(&["USING", "(", "FOR", "NULL"])))
}

/// Gives a table the key that a constraint declares. None if it is malformed.
pub fn constraint(table: &mut Table, mut cursor: Cursor) -> Option<()> {
    let is_named =
        cursor.take("CONSTRAINT") && !cursor.is_at(&["PRIMARY", "FOREIGN", "UNIQUE", "CHECK"]);
    let name = if is_named { cursor.word() } else { None };
    let kind = cursor.advance(1).first()?;
    if kind.is("NOT")
        && cursor.take("NULL")
        && let Some(column) = cursor.word().and_then(|it| table.column(&it))
    {
        column.is_required = true;
    }
    cursor.advance(cursor.distance_to("(").unwrap_or(cursor.rest().len()));
    let columns = cursor.names();
    if kind.is("PRIMARY") {
        table.primary_key = columns.unwrap_or_default();
    } else if kind.is("UNIQUE") {
        table.add_unique(name, columns);
    } else if kind.is("FOREIGN") {
        cursor.require("REFERENCES")?;
        let key = reference(&mut cursor, name, columns?)?;
        table.foreign_keys.push(key);
    }
    Some(())
}

/// The lists of columns in the keys of a table.
fn keys(table: &mut Table) -> impl Iterator<Item = &mut Vec<String>> {
    let foreign = table.foreign_keys.iter_mut().map(|it| &mut it.columns);
    let named = table.unique_names.iter_mut().map(|(_, columns)| columns);
    let unique = table.unique.iter_mut().chain(named);
    unique.chain(foreign).chain([&mut table.primary_key])
}

/// Drops a key by its name, or by the one that PostgreSQL gives a key that has none.
pub fn drop_constraint(table: &mut Table, name: &str) {
    let own = table.own_name().to_owned();
    let is_dropped = |other: &str| other.eq_ignore_ascii_case(name);
    let is_made_for =
        |columns: &[String], end: &str| is_dropped(&format!("{own}_{}_{end}", columns.join("_")));
    table.foreign_keys.retain(|key| match &key.name {
        Some(given) => !is_dropped(given),
        None => !is_made_for(&key.columns, "fkey"),
    });
    let named = table.unique_names.iter().rfind(|(it, _)| is_dropped(it));
    let named = named.map(|(_, columns)| columns);
    let is_meant = |key: &Vec<String>| Some(key) == named || is_made_for(key, "key");
    if let Some(at) = table.unique.iter().position(is_meant) {
        table.unique.remove(at);
    }
    if is_dropped(&format!("{own}_pkey")) {
        table.primary_key.clear();
    }
}

/// Puts a column in the place of the one called `old`.
fn replace(table: &mut Table, old: &str, new: Column) -> Option<()> {
    for name in keys(table).flatten() {
        if name.eq_ignore_ascii_case(old) {
            name.clone_from(&new.name);
        }
    }
    *table.column(old)? = new;
    Some(())
}

/// Does to a table what one action of `ALTER TABLE` does to its columns and keys.
pub fn alter(table: &mut Table, mut cursor: Cursor) -> Option<()> {
    let verb = cursor.advance(1).first()?;
    let is_of_column =
        cursor.take("COLUMN") || !(is_constraint(&cursor) || cursor.is_at(&["PARTITION"]));
    let is_optional = cursor.take("IF EXISTS") || cursor.take("IF NOT EXISTS");
    if is_of_column {
        alter_column(table, verb, is_optional, cursor)
    } else {
        alter_constraint(table, verb, cursor)
    }
}

fn alter_constraint(table: &mut Table, verb: &Token, mut cursor: Cursor) -> Option<()> {
    if verb.is("ADD") && is_constraint(&cursor) {
        constraint(table, cursor)?;
    } else if verb.is("DROP") && cursor.take("PRIMARY KEY") {
        table.primary_key.clear();
    } else if verb.is("DROP") {
        let is_name = |token: &&Token| !token.is_any(&["CASCADE", "RESTRICT"]);
        let name = cursor.rest().iter().rfind(is_name)?;
        drop_constraint(table, &name.unquoted(cursor.dialect));
    }
    Some(())
}

/// Drops a column, and empties the keys that it is part of.
fn drop_column(table: &mut Table, name: &str) {
    let is_dropped = |other: &String| other.eq_ignore_ascii_case(name);
    table.columns.retain(|column| !is_dropped(&column.name));
    for key in keys(table).filter(|key| key.iter().any(is_dropped)) {
        key.clear();
    }
}

fn alter_column(
    table: &mut Table,
    verb: &Token,
    is_optional: bool,
    mut cursor: Cursor,
) -> Option<()> {
    if verb.is("ADD")
        && let Some(items) = cursor.group_items()
    {
        for item in items {
            let added = column(table, item)?;
            table.columns.push(added);
        }
    } else if verb.is("ADD") {
        let added = column(table, cursor)?;
        if !(is_optional && table.column(&added.name).is_some()) {
            table.columns.push(added);
        }
    } else if verb.is("DROP") {
        drop_column(table, &cursor.word()?);
    } else if verb.is("RENAME") {
        let old = cursor.word()?;
        let renamed = Column {
            name: cursor.take("TO").then(|| cursor.word())??,
            ..table.column(&old)?.clone()
        };
        replace(table, &old, renamed)?;
    } else if verb.is_any(&["MODIFY", "CHANGE"]) {
        let old = if verb.is("CHANGE") {
            cursor.word()?
        } else {
            cursor.clone().word()?
        };
        let new = column(table, cursor)?;
        replace(table, &old, new)?;
    } else if verb.is("ALTER")
        && let Some(column) = cursor.word().and_then(|it| table.column(&it))
    {
        if cursor.take("TYPE") || cursor.take("SET DATA TYPE") {
            column.data_type = data_type(&mut cursor);
        }
        column.is_required =
            (column.is_required || cursor.take("SET NOT NULL")) && !cursor.take("DROP NOT NULL");
    }
    Some(())
}
