//! A computation knows its tables: the links to them, and the names that they lack.

use serde_json::json;

use crate::attest::computation;
use crate::scratch::{NONE, Scratch};

fn catalogued() -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write("db.sql", "CREATE TABLE sales.orders (id int, net int, day date, items json); CREATE TABLE sales.people (id int, name text);");
    it.ok("okf-schema -w db.sql");
    it
}

#[test]
fn a_with_name_is_no_table_but_in_its_own_definition() {
    let it = catalogued();
    for (runtime, sql, tables) in [
        (
            "postgres",
            "WITH people AS (SELECT net FROM orders) SELECT * FROM people",
            "orders",
        ),
        (
            "postgres",
            "WITH orders AS (SELECT * FROM orders) SELECT 1 FROM orders",
            "orders",
        ),
        (
            "postgres",
            "WITH RECURSIVE t AS (SELECT 1 UNION ALL SELECT 1 FROM t) SELECT extract(year FROM now()) FROM t, generate_series(1, 2)",
            "",
        ),
        (
            "postgres",
            "SELECT (WITH people AS (SELECT 1) SELECT 1 FROM people) FROM sales.people",
            "sales.people",
        ),
        (
            "bigquery",
            "SELECT 1 FROM `my-shop.sales.orders` o, o.items, UNNEST([1]) JOIN other-1.x.y USING (id)",
            "my-shop.sales.orders other-1.x.y",
        ),
        ("duckdb", "SELECT 1 FROM 'a.csv', read_parquet('b')", ""),
        (
            "dbt",
            "{{ config(x='y') }} SELECT net FROM {{ ref('orders') }}, {{ source('a', 'people') }} WHERE id = {{ var('n') }}",
            "orders people",
        ),
    ] {
        computation(&it, "q", runtime, &json!([]), sql);
        assert_eq!(
            it.ok("okf-links --where '.syntax == \"query\"' --map .href wiki/q.md")
                .join(" "),
            tables,
            "{sql}"
        );
    }
    computation(
        &it,
        "q",
        "postgres",
        &json!([]),
        "SELECT name, sum(o.net) FROM orders o JOIN people USING (id) JOIN fx.rates ON true",
    );
    let links =
        it.ok("okf-links --where '.syntax == \"query\"' --map '[.target, .state, .columns]' wiki");
    assert_eq!(
        links,
        [
            r#"["tables/orders","ok",["id","net"]]"#,
            r#"["tables/people","ok",["id","name"]]"#,
            r#"[null,"external",[]]"#
        ]
    );
    assert_eq!(it.ok("OKF_INDEX_FROM=1 okf-links --to tables/orders --where '.columns | index(\"net\")' --map .id wiki"), ["q"]);
}

#[test]
fn lint_reports_only_what_is_surely_not_there() {
    let it = catalogued();
    let lint = |runtime: &str, sql: &str| {
        computation(
            &it,
            "q",
            runtime,
            &json!([{ "name": "year", "type": "integer" }]),
            sql,
        );
        it.ok("okf-lint --level orphan=off --map .rule wiki/q.md")
    };
    for (runtime, sql, rule) in [
        (
            "sqlite",
            "SELECT net FROM orders WHERE id = :yr",
            "parameter-undeclared",
        ),
        ("postgres", "SELECT $1, $2", "parameter-undeclared"),
        (
            "postgres",
            "SELECT 1 FROM sales.order_lines",
            "table-unknown",
        ),
        (
            "sqlite",
            "SELECT SUM(\"gross\") AS gross FROM orders",
            "column-unknown",
        ),
        (
            "postgres",
            "SELECT o.name FROM orders o, people, unnest(o.items) i",
            "column-unknown",
        ),
        (
            "postgres",
            "WITH t AS (SELECT gross FROM orders) SELECT * FROM t",
            "column-unknown",
        ),
        (
            "mysql",
            "SELECT x FROM (SELECT gross AS x FROM orders) t",
            "column-unknown",
        ),
        (
            "postgres",
            "SELECT id FROM orders ORDER BY gross",
            "column-unknown",
        ),
    ] {
        assert_eq!(lint(runtime, sql), [rule], "{sql}");
    }
    for (runtime, sql) in [
        (
            "postgres",
            "SELECT NET AS n, items[:2], o, current_date, ctid FROM Orders o WHERE EXISTS (SELECT 1 FROM people WHERE name > day::text) ORDER BY n",
        ),
        ("postgres", "SELECT rate FROM orders, fx.rates"),
        ("postgres", "SELECT relname FROM pg_class"),
        (
            "postgres",
            "SELECT count(*), sum(net)::int FROM orders ORDER BY count, sum",
        ),
        ("mysql", "SELECT net 'x' FROM orders ORDER BY x"),
        (
            "postgres",
            "SELECT id AS k FROM orders UNION SELECT id FROM people ORDER BY k",
        ),
        (
            "postgres",
            "WITH t AS (SELECT 1 AS k) SELECT k FROM t, orders",
        ),
        ("postgres", "SELECT k FROM orders AS o(k)"),
        (
            "bigquery",
            "SELECT DATE_TRUNC(day, MONTH), items.sku, _TABLE_SUFFIX, @year FROM orders",
        ),
        (
            "bigquery",
            "DECLARE n INT64 DEFAULT 1; SELECT n FROM orders",
        ),
        (
            "duckdb",
            "SELECT list_transform([1], x -> x + 1) FROM orders",
        ),
        ("mysql", "SELECT @n := @n + 1, \"text\" FROM orders"),
        (
            "sqlite",
            "SELECT rowid, net FROM orders WHERE this is no SQL",
        ),
    ] {
        assert_eq!(lint(runtime, sql), NONE, "{sql}");
    }
}

#[test]
fn a_renamed_column_is_reported_at_its_line_and_never_summed_as_a_string() {
    let it = Scratch::shop();
    it.replace("wiki/tables/orders.md", "`net_cents`", "`net_in_cents`");
    let found =
        it.ok("okf-lint --only column-unknown --map '[.line, .hint]' wiki/computations/revenue.md");
    let line = it
        .read("wiki/computations/revenue.md")
        .lines()
        .position(|it| it.contains("net_cents"))
        .unwrap()
        + 1;
    assert_eq!(
        found,
        [format!("[{line},\"did you mean `net_in_cents`?\"]")]
    );
    it.replace(
        "wiki/computations/revenue.md",
        "net_cents",
        "\"net_in_cents\"",
    );
    it.exits(
        2,
        "okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db",
        "no such column",
    );
}
