//! When two tokens are the same: case is folded, and quotes are dropped, only where the engine does so.

use sqlparser::keywords::ALL_KEYWORDS;

use super::{Role, Unit};
use crate::dialect::{Dialect, is_reserved};
use crate::lex::{Kind, Token};

/// With one of these in a query, the names of columns can end up in its data.
const SHOWS_NAMES: [&str; 10] = [
    "{",
    "ALIAS",
    "TO_JSON",
    "TO_JSON_STRING",
    "ROW_TO_JSON",
    "JSON_GROUP_OBJECT",
    "UNPIVOT",
    "STRUCT_PACK",
    "COLUMNS",
    "JSON",
];
const FILE_ENDINGS: [&str; 9] = [
    "csv", "tsv", "parquet", "json", "jsonl", "ndjson", "xlsx", "db", "duckdb",
];

/// BigQuery's own functions with a dot in their names.
const NAMESPACES: [&str; 5] = ["SAFE", "NET", "ML", "HLL_COUNT", "KEYS"];
/// MySQL takes these for its own functions only if the bracket follows at once.
const SPACE_SENSITIVE: [&str; 29] = [
    "ADDDATE",
    "BIT_AND",
    "BIT_OR",
    "BIT_XOR",
    "CAST",
    "COUNT",
    "CURDATE",
    "CURTIME",
    "DATE_ADD",
    "DATE_SUB",
    "EXTRACT",
    "GROUP_CONCAT",
    "MAX",
    "MID",
    "MIN",
    "NOW",
    "POSITION",
    "STD",
    "STDDEV",
    "STDDEV_POP",
    "STDDEV_SAMP",
    "SUBDATE",
    "SUBSTR",
    "SUBSTRING",
    "SUM",
    "SYSDATE",
    "TRIM",
    "VARIANCE",
    "VAR_POP",
];

/// Words that some engine reads as syntax where an alias without `AS` could stand.
pub fn is_risky_alias(word: &str) -> bool {
    const WORDS: [&str; 22] = [
        "ISNULL",
        "NOTNULL",
        "ASOF",
        "ANTI",
        "SEMI",
        "POSITIONAL",
        "STRAIGHT_JOIN",
        "SAMPLE",
        "TABLESAMPLE",
        "PIVOT",
        "UNPIVOT",
        "MINUS",
        "INDEXED",
        "PRECISION",
        "VARYING",
        "YEAR",
        "MONTH",
        "DAY",
        "HOUR",
        "MINUTE",
        "SECOND",
        "DIRECTED",
    ];
    WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// For each token, whether it is a word whose case matters.
pub fn exact_words(tokens: &[Token], roles: Option<&[Role]>, dialect: Dialect) -> Vec<bool> {
    use Dialect::*;
    let shows_names = matches!(dialect, BigQuery | DuckDb | Unknown)
        && tokens.iter().any(|token| token.is_any(&SHOWS_NAMES));
    let (mut in_path, mut in_stage, mut in_table) = (false, false, false);
    let is_exact = |(at, token): (usize, &Token)| {
        let (before, after) = (at.checked_sub(1).map(|it| &tokens[it]), tokens.get(at + 1));
        let follows = |texts: &[&str]| before.is_some_and(|it| it.is_any(texts));
        let role = roles.map_or(Role::Other, |roles| roles[at]);
        // The path of a stage, `@stage/a/b`, runs to the next space.
        in_stage = token.text.starts_with('@') || (in_stage && !token.spaced);
        in_path = in_stage
            || follows(&[":"])
            || (in_path && (follows(&[".", "["]) || token.is_any(&[".", "[", "]"])))
            || (follows(&["]", ")"]) && token.is("."));
        in_table = role == Role::Table
            || (in_table
                && !token.spaced
                && (token.is_any(&["-", "."])
                    || follows(&["-", "."])
                    || before.is_some_and(|it| it.kind == Kind::Number)));
        let (is_dotted, is_call) = (
            follows(&["."]) || after.is_some_and(|it| it.is(".")),
            after.is_some_and(|it| it.is("(")),
        );
        let is_builtin = || {
            token.is_any(&NAMESPACES) && tokens.get(at + 3).is_some_and(|it| it.is("("))
                || (is_call && at >= 2 && tokens[at - 2].is_any(&NAMESPACES))
        };
        let is_keyword = || {
            if roles.is_some() {
                ALL_KEYWORDS
                    .binary_search(&token.text.to_ascii_uppercase().as_str())
                    .is_ok()
            } else {
                is_reserved(&token.text)
            }
        };
        match (dialect, role) {
            _ if !matches!(token.kind, Kind::Word | Kind::Quoted) => false,
            (Postgres | Sqlite, _) => false,
            (Snowflake | Unknown, _) if in_path => true,
            (Snowflake, _) => false,
            (_, Role::Column | Role::ColumnAlias) if shows_names => {
                role == Role::ColumnAlias || !is_keyword()
            }
            // DuckDB reads `FROM sales.csv` as a file.
            (DuckDb, Role::Table) => {
                token.text.contains(['.', '/'])
                    || (1..=4).any(|ahead| {
                        tokens
                            .get(at + ahead)
                            .is_some_and(|it| it.is_any(&FILE_ENDINGS))
                    })
            }
            (DuckDb, _) => {
                (follows(&["."]) && role != Role::Column && !is_call)
                    || (shows_names && role == Role::Other && !is_keyword() && !is_call)
            }
            (BigQuery, Role::TableAlias | Role::Qualifier)
            | (_, Role::Column | Role::ColumnAlias) => false,
            (BigQuery, Role::Other) if is_dotted && !in_table => !is_builtin(),
            (_, Role::Other) => {
                in_table
                    || is_dotted
                    || !(is_call || is_keyword())
                    || (follows(&["FROM", "JOIN", "TABLE", "MODEL"])
                        && !is_call
                        && !is_reserved(&token.text))
            }
            _ => dialect.has_case_sensitive_tables(),
        }
    };
    tokens.iter().enumerate().map(is_exact).collect()
}

/// How many units on each side say the same thing, if those at the front do.
pub fn same(ours: &[Unit], theirs: &[Unit], dialect: Dialect) -> Option<(usize, usize)> {
    let (a, b) = (ours.first()?, theirs.first()?);
    let (x, y) = (a.token, b.token);
    let is_same = match (x.kind, y.kind) {
        (Kind::Word, Kind::Word) => {
            let touches = |units: &[Unit]| {
                units
                    .get(1)
                    .is_some_and(|it| it.token.is("(") && !it.token.spaced)
            };
            let is_same_call = dialect != Dialect::MySql
                || !x.is_any(&SPACE_SENSITIVE)
                || touches(ours) == touches(theirs);
            is_same_call && (x.text == y.text || (!a.is_exact && !b.is_exact && x.is(&y.text)))
        }
        (Kind::Symbol, Kind::Symbol) => {
            x.text == y.text || (x.is_any(&["!=", "<>"]) && y.is_any(&["!=", "<>"]))
        }
        _ if x.kind == y.kind && x.text == y.text => true,
        (Kind::Word | Kind::Quoted, Kind::Word | Kind::Quoted)
            if a.role == b.role && a.role != Role::Other =>
        {
            if dialect == Dialect::BigQuery && a.role == Role::Table {
                let ((left, left_length), (right, right_length)) =
                    (table_path(ours), table_path(theirs));
                return (left == right).then_some((left_length, right_length));
            }
            is_same_name(a, b, dialect)
        }
        _ => false,
    };
    is_same.then_some((1, 1))
}

fn unquoted<'a>(token: &'a Token) -> &'a str {
    if token.kind == Kind::Quoted {
        &token.text[1..token.text.len() - 1]
    } else {
        &token.text
    }
}

/// `` `a.b.c` `` and `` `a`.b.c `` are one table in BigQuery.
fn table_path(units: &[Unit]) -> (String, usize) {
    let length = 1 + units[1..]
        .chunks_exact(2)
        .take_while(|pair| pair[0].token.is(".") && pair[1].role == Role::Table)
        .count()
        * 2;
    (
        units[..length]
            .iter()
            .map(|unit| unquoted(unit.token))
            .collect(),
        length,
    )
}

/// Whether two names, at least one of them in quotes, are the same.
fn is_same_name(a: &Unit, b: &Unit, dialect: Dialect) -> bool {
    let (x, y) = (unquoted(a.token), unquoted(b.token));
    let is_plain = |unit: &Unit, name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !(unit.token.kind == Kind::Word && is_reserved(name))
    };
    let stored = |unit: &Unit, name: &str| match (unit.token.kind, dialect) {
        (Kind::Word, Dialect::Postgres) => name.to_ascii_lowercase(),
        (Kind::Word, Dialect::Snowflake) if !unit.is_exact => name.to_ascii_uppercase(),
        _ => name.to_owned(),
    };
    // Where no column has that name, SQLite takes "text" for a string; so only a bare twin proves it a name.
    let may_be_text = |unit: &Unit| {
        dialect == Dialect::Sqlite && unit.role == Role::Column && unit.token.text.starts_with('"')
    };
    is_plain(a, x)
        && is_plain(b, y)
        && match dialect {
            Dialect::Unknown => false,
            Dialect::Postgres | Dialect::Snowflake => stored(a, x) == stored(b, y),
            _ => {
                let case_matters = a.is_exact || b.is_exact || (may_be_text(a) && may_be_text(b));
                if case_matters {
                    x == y
                } else {
                    x.eq_ignore_ascii_case(y)
                }
            }
        }
}
