//! The engines whose SQL we can compare, each with its default settings.

use sqlparser::dialect as parser;

/// The SQL of one engine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    BigQuery,
    Postgres,
    Sqlite,
    DuckDb,
    Snowflake,
    MySql,
    /// dbt on an engine that is not known: only what all of the others read alike is accepted.
    Unknown,
}

impl Dialect {
    /// The engines that we know, with their names.
    pub const ALL: &[(&str, Dialect)] = &[
        ("bigquery", Dialect::BigQuery),
        ("postgres", Dialect::Postgres),
        ("sqlite", Dialect::Sqlite),
        ("duckdb", Dialect::DuckDb),
        ("snowflake", Dialect::Snowflake),
        ("mysql", Dialect::MySql),
    ];

    /// The dialect of a `runtime`, or of a dbt adapter.
    pub fn named(name: &str) -> Option<Dialect> {
        let name = name
            .to_lowercase()
            .replace("postgresql", "postgres")
            .replace("sqlite3", "sqlite");
        Dialect::ALL
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, dialect)| *dialect)
    }

    pub(crate) fn parser(self) -> &'static dyn parser::Dialect {
        match self {
            Dialect::BigQuery => &parser::BigQueryDialect {},
            Dialect::Postgres => &parser::PostgreSqlDialect {},
            Dialect::Sqlite => &parser::SQLiteDialect {},
            Dialect::DuckDb => &parser::DuckDbDialect {},
            Dialect::Snowflake => &parser::SnowflakeDialect {},
            Dialect::MySql => &parser::MySqlDialect {},
            Dialect::Unknown => &parser::GenericDialect {},
        }
    }

    /// DuckDB's parser is PostgreSQL's: nested comments, `E''` strings, and operators of any length.
    pub(crate) fn lexes_like_postgres(self) -> bool {
        matches!(self, Dialect::Postgres | Dialect::DuckDb)
    }

    pub(crate) fn has_backslash_escapes(self) -> bool {
        matches!(
            self,
            Dialect::BigQuery | Dialect::MySql | Dialect::Snowflake
        )
    }

    pub(crate) fn has_case_sensitive_tables(self) -> bool {
        matches!(self, Dialect::BigQuery | Dialect::MySql | Dialect::Unknown)
    }
}

/// Words that are never a plain name: reserved in most engines, or a function that is called without brackets.
pub fn is_reserved(word: &str) -> bool {
    const WORDS: [&str; 85] = [
        "ALL",
        "AND",
        "ANY",
        "ARRAY",
        "AS",
        "ASC",
        "BETWEEN",
        "BY",
        "CASE",
        "CAST",
        "COLLATE",
        "CROSS",
        "CURRENT_CATALOG",
        "CURRENT_DATE",
        "CURRENT_ROLE",
        "CURRENT_SCHEMA",
        "CURRENT_TIME",
        "CURRENT_TIMESTAMP",
        "CURRENT_USER",
        "DEFAULT",
        "DESC",
        "DISTINCT",
        "ELSE",
        "END",
        "EXCEPT",
        "EXISTS",
        "FALSE",
        "FETCH",
        "FOLLOWING",
        "FOR",
        "FROM",
        "FULL",
        "GROUP",
        "HAVING",
        "ILIKE",
        "IN",
        "INNER",
        "INTERSECT",
        "INTERVAL",
        "INTO",
        "IS",
        "JOIN",
        "LATERAL",
        "LEFT",
        "LIKE",
        "LIMIT",
        "LOCALTIME",
        "LOCALTIMESTAMP",
        "NATURAL",
        "NOT",
        "NULL",
        "NULLS",
        "OFFSET",
        "ON",
        "ONLY",
        "OR",
        "ORDER",
        "OUTER",
        "OVER",
        "PARTITION",
        "PRECEDING",
        "QUALIFY",
        "RANGE",
        "RECURSIVE",
        "RIGHT",
        "ROWS",
        "SELECT",
        "SESSION_USER",
        "SYSTEM_USER",
        "TABLE",
        "THEN",
        "TRUE",
        "UNBOUNDED",
        "UNION",
        "USER",
        "USING",
        "UTC_DATE",
        "UTC_TIME",
        "UTC_TIMESTAMP",
        "VALUES",
        "WHEN",
        "WHERE",
        "WINDOW",
        "WITH",
        "XOR",
    ];
    WORDS
        .binary_search_by(|it| {
            it.bytes()
                .cmp(word.bytes().map(|byte| byte.to_ascii_uppercase()))
        })
        .is_ok()
}
