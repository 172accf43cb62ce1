//! The embedded engine.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use okf_text::hash::sha256;
use okf_text::limits;
use okf_text::yaml::Node;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::{Value as Sql, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::contract::Contract;
use crate::instants::{CONVERT, Spelling};
use crate::value::{self, Value};

/// Runs one query, read-only and with its values bound, and gives the receipt.
pub fn run(
    database: &Path,
    contract: &Contract,
    sql: &str,
    values: &[Value],
    timeout: Duration,
) -> Result<Node> {
    let mut connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    // Or SQLite would take the quoted name of a column that is gone for a string, and sum it to 0.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::PAGE.bytes as i32)?;
    let started = Instant::now();
    connection.progress_handler(1000, Some(move || started.elapsed() > timeout))?;
    let (columns, mut rows) = query_however_spelled(&mut connection, contract, sql, values)
        .map_err(|error| {
            match error
                .downcast_ref::<rusqlite::Error>()
                .and_then(|it| it.sqlite_error_code())
            {
                Some(ErrorCode::OperationInterrupted) => {
                    anyhow::anyhow!("the query passed the time limit of {timeout:?} (--timeout)")
                }
                _ => anyhow::anyhow!("{error}"),
            }
        })?;
    let result = if rows.len() == 1 {
        rows.remove(0)
    } else {
        Node::List(rows)
    };
    let parameters = contract.named(values);
    // SQLite keeps no jobs, so the id only names what ran and what came of it.
    let job = format!(
        "sqlite:{}",
        &sha256(serde_json::to_string(&(sql, &parameters, &result))?)[..16]
    );
    let fields = [
        ("job_id", job.as_str().into()),
        ("executed_sql", sql.into()),
        ("parameters", parameters),
        ("columns", columns),
        ("result", result),
    ];
    Ok(Node::Map(
        fields
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    ))
}

/// Binds each instant as the data spells them. Where that has several ways, they must all give one result.
fn query_however_spelled(
    connection: &mut Connection,
    contract: &Contract,
    sql: &str,
    values: &[Value],
) -> Result<(Node, Vec<Node>)> {
    if values.iter().all(|it| it.instant().is_none()) {
        return query(connection, contract, sql, values);
    }
    let mut results = Vec::new();
    for spelling in Spelling::met_by(connection, sql)? {
        let values: Vec<Value> = values.iter().map(|it| it.spelled(&spelling)).collect();
        results.push(query(connection, contract, sql, &values)?);
    }
    results.dedup();
    results.pop().filter(|_| results.is_empty()).with_context(|| {
        format!("its result depends on how an instant is spelled, since SQLite compares them as text; {CONVERT}")
    })
}

fn query(
    connection: &Connection,
    contract: &Contract,
    sql: &str,
    values: &[Value],
) -> Result<(Node, Vec<Node>)> {
    let mut statement = connection.prepare(sql)?;
    ensure!(
        statement.readonly() && statement.column_count() > 0,
        "only a query can be run: the database is read-only"
    );

    for index in 1..=statement.parameter_count() {
        let name = statement.parameter_name(index).unwrap_or("?").to_owned();
        let parameter = crate::compare::parameter_of(&name, index - 1, &contract.parameters)
            .with_context(|| format!("`{name}` is not a declared parameter"))?;

        statement.raw_bind_parameter(index, bindable(&values[parameter])?)?;
    }
    let (columns, count) = (
        Node::texts(statement.column_names()),
        statement.column_count(),
    );
    let (mut found, mut rows, mut size) = (statement.raw_query(), Vec::new(), 0);
    while let Some(row) = found.next()? {
        let cells = (0..count)
            .map(|column| cell(row.get_ref(column)?))
            .collect::<Result<Vec<_>>>()?;
        size += cells
            .iter()
            .map(|cell| cell.text().map_or(0, str::len) + 16)
            .sum::<usize>();
        ensure!(
            size <= limits::PAGE.bytes,
            "the result is past the limit of 32 MiB for a receipt"
        );
        rows.push(Node::List(cells));
    }
    Ok((columns, rows))
}

fn bindable(value: &Value) -> Result<Sql> {
    Ok(match value {
        Value::Null => Sql::Null,
        Value::Boolean(truth) => Sql::Integer(i64::from(*truth)),
        Value::Integer(integer) => Sql::Integer(*integer),
        Value::Text(text) | Value::Time(_, text) => Sql::Text(text.clone()),
        Value::Decimal(digits) => {
            // SQLite has no decimal type. A number that its floats would change is refused, not rounded.
            let real: f64 = digits.parse()?;
            ensure!(
                value::decimal(&real.to_string()) == value::decimal(digits),
                "{digits} has more digits than SQLite can hold"
            );
            Sql::Real(real)
        }
    })
}

fn cell(value: ValueRef) -> Result<Node> {
    Ok(match value {
        ValueRef::Null => Node::Null,
        ValueRef::Integer(integer) => Node::Literal(integer.to_string()),
        ValueRef::Real(real) => Node::plain(&format!("{real:?}")),
        ValueRef::Text(bytes) => std::str::from_utf8(bytes)?.into(),
        ValueRef::Blob(_) => bail!("the result holds a blob; select hex() of it"),
    })
}
