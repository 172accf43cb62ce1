//! `okf-bind | okf-run | okf-attest`.

use serde_json::{Value, json};

use crate::scratch::{CHECKOUT, NONE, Scratch};

pub const RUN: &str = "okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db";

/// Writes the computation `wiki/NAME.md`. JSON is YAML, so the parameters go in as they are.
pub fn computation(it: &Scratch, name: &str, runtime: &str, parameters: &Value, sql: &str) {
    it.write(&format!("wiki/{name}.sql"), sql);
    let front = format!(
        "type: Attested Computation\nruntime: {runtime}\nparameters: {parameters}\ncomputation: {name}.sql"
    );
    it.write(&format!("wiki/{name}.md"), format!("---\n{front}\n---\n"));
}

/// The verdict on each case, given in the form of `attest-cases.jsonl`.
pub fn verdicts(it: &Scratch, cases: &[Value], flags: &str) -> Vec<Value> {
    let run = |(at, case): (usize, &Value)| {
        let (runtime, sql) = (
            case["runtime"].as_str().unwrap(),
            case["sanctioned"].as_str().unwrap(),
        );
        computation(it, &format!("q{at}"), runtime, &case["parameters"], sql);
        let receipt = json!({ "job_id": "j", "executed_sql": case["executed"], "parameters": case["values"], "result": 1 });
        format!(
            "{}\n",
            json!({ "path": format!("wiki/q{at}.md"), "values": case["values"], "receipt": receipt })
        )
    };
    it.write(
        "runs",
        cases.iter().enumerate().map(run).collect::<String>(),
    );
    let verdicts = it.json(&format!("okf-attest {flags} runs || [ $? = 1 ]"));
    assert_eq!(verdicts.len(), cases.len());
    verdicts
}

fn case(runtime: &str, sanctioned: &str, executed: &str) -> Value {
    json!({ "runtime": runtime, "sanctioned": sanctioned, "executed": executed, "parameters": [], "values": {} })
}

#[test]
fn the_labelled_cases_get_their_verdicts() {
    let cases = std::fs::read_to_string(format!("{CHECKOUT}/tests/attest-cases.jsonl")).unwrap();
    let cases: Vec<Value> = cases
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for (case, verdict) in cases.iter().zip(verdicts(&Scratch::wiki(&[]), &cases, "")) {
        assert_eq!(
            verdict["ok"], case["ok"],
            "{}: {}",
            case["name"], verdict["reason"]
        );
    }
}

#[test]
fn what_a_parser_hides_is_still_a_difference() {
    let cases = [
        case("postgres", "SELECT 1", "SELECT 1 END; SELECT 2"),
        case("bigquery", r"SELECT '\x41'", "SELECT 'x41'"),
        case(
            "postgres",
            "SELECT a FROM t",
            "SELECT a FROM t -- note\rWHERE false",
        ),
        case("mysql", "SELECT a FROM t", "SELECT a FROM t /*! WHERE 0 */"),
        case("mysql", "SELECT a - 1 FROM t", "SELECT a --1\n- 1 FROM t"),
        case("bigquery", "SELECT a FROM t", "#legacySQL\nSELECT a FROM t"),
        case(
            "bigquery",
            "SELECT a FROM shop.Orders",
            "SELECT a FROM shop.orders",
        ),
        case("snowflake", "SELECT v:Name FROM t", "SELECT v:name FROM t"),
        case(
            "mysql",
            "SELECT (a | b) & c FROM t",
            "SELECT a | b & c FROM t",
        ),
        case(
            "sqlite",
            "SELECT a - (b - c) FROM t",
            "SELECT a - b - c FROM t",
        ),
        case("sqlite", "SELECT 2 / a FROM t", "SELECT 2.0 / a FROM t"),
        case(
            "postgres",
            "SELECT a FROM t WHERE b AND c",
            "SELECT a FROM t WHERE c AND b",
        ),
    ];
    for (case, verdict) in cases.iter().zip(verdicts(&Scratch::wiki(&[]), &cases, "")) {
        assert_eq!(verdict["code"], "sql-mismatch", "{case}");
    }
}

#[test]
fn a_literal_stands_for_a_value_only_where_it_means_the_same() {
    let noon = json!("2026-01-01T12:00:00+05:00");
    let table = [
        (
            "postgres",
            "timestamp",
            &noon,
            "d >= $1",
            "d >= '2026-01-01T12:00:00+05:00'",
            false,
        ),
        (
            "postgres",
            "timestamp",
            &noon,
            "d >= $1",
            "d >= TIMESTAMP '2026-01-01T12:00:00+05:00'",
            false,
        ),
        (
            "postgres",
            "timestamp",
            &noon,
            "d >= $1",
            "d >= TIMESTAMPTZ '2026-01-01T12:00:00+05:00'",
            true,
        ),
        (
            "postgres",
            "integer",
            &json!(1),
            "d::date = e AND y = @p",
            "(d::date = e) AND (y = 1)",
            true,
        ),
        (
            "sqlite",
            "string",
            &json!("x*"),
            "s GLOB :p",
            "s GLOB 'x*'",
            true,
        ),
        (
            "sqlite",
            "boolean",
            &json!(true),
            "a IS NOT (:p)",
            "a IS NOT (TRUE)",
            false,
        ),
        (
            "mysql",
            "integer",
            &json!(1),
            "(a || b) AND c = ?",
            "a || b AND c = 1",
            false,
        ),
    ];
    let cases = table.map(|(runtime, kind, value, sanctioned, executed, ok)| {
        let [sanctioned, executed] =
            [sanctioned, executed].map(|filter| format!("SELECT 1 FROM t WHERE {filter}"));
        json!({
            "runtime": runtime, "sanctioned": sanctioned, "executed": executed, "ok": ok,
            "parameters": [{ "name": "p", "type": kind }], "values": { "p": value },
        })
    });
    for (case, verdict) in cases.iter().zip(verdicts(&Scratch::wiki(&[]), &cases, "")) {
        assert_eq!(verdict["ok"], case["ok"], "{case}: {}", verdict["reason"]);
    }
}

#[test]
fn a_figure_attests_as_an_exact_decimal() {
    let it = Scratch::shop();
    assert_eq!(
        it.ok(&format!("{RUN} | okf-attest --print-value")),
        ["400.00"]
    );
    assert_eq!(
        it.ok(&format!(
            "{RUN} | okf-attest --value 400 --strict --map .verdict"
        )),
        ["attested"]
    );
    assert_eq!(
        it.ok(&format!("{RUN} | okf-attest --map .checks.result")),
        ["unchecked"]
    );
    for (flags, code) in [
        ("--value 400.000000000000000001", "value-mismatch"),
        ("--strict", "unchecked"),
    ] {
        assert_eq!(
            it.exits(1, &format!("{RUN} | okf-attest {flags} --map .code"), ""),
            [code]
        );
    }
    assert_eq!(
        it.exits(
            1,
            &format!("{RUN} | okf-attest --value 4 --print-value"),
            "not attested"
        ),
        NONE
    );
}

#[test]
fn a_tampered_run_is_refused_with_what_differs() {
    let it = Scratch::shop();
    for (tampering, reason) in [
        (
            "s/FROM orders/FROM staging/g",
            "line 2: expected orders, found staging",
        ),
        (
            r#"s/"values":{"year":2026}/"values":{"year":2025}/"#,
            "`year` is claimed to be 2025, but the run bound 2026",
        ),
        (r#"s/"job_id"/"job"/"#, "the receipt has no `job_id`"),
        (
            r#"s/"job_id"/"status":"failed","job_id"/"#,
            "its status is failed",
        ),
        (
            r#"s/"receipt"/"other"/"#,
            "the run has no receipt; pipe it through okf-run",
        ),
    ] {
        assert_eq!(
            it.exits(
                1,
                &format!("{RUN} | sed '{tampering}' | okf-attest --map .reason"),
                ""
            ),
            [reason]
        );
    }
}

#[test]
fn a_failure_upstream_never_passes() {
    let it = Scratch::shop();
    it.exits(2, ": | okf-attest", "no runs");
    it.exits(
        1,
        &format!("{RUN} > run; okf-attest --value 3 run > refused || okf-attest refused"),
        "",
    );
    let lost = RUN.replace("shop.db", "gone.db");
    assert_eq!(
        it.exits(
            1,
            &format!("{lost} | okf-attest --map .code"),
            "unable to open"
        ),
        ["run-failed"]
    );
}

#[test]
fn values_are_checked_and_never_become_sql() {
    let it = Scratch::shop();
    for (values, message) in [
        ("", "required"),
        ("'year=1 OR 1'", "not of type integer"),
        ("year=1 x=2", "not a parameter"),
    ] {
        it.exits(
            2,
            &format!("okf-bind wiki/computations/revenue.md {values}"),
            message,
        );
    }
    let parameters = json!([{ "name": "status", "type": "string" }]);
    computation(
        &it,
        "count",
        "sqlite",
        &parameters,
        "SELECT count(*) FROM orders WHERE status = :status",
    );
    let count = |value| {
        format!(
            "okf-bind wiki/count.md \"status={value}\" | okf-run --sqlite shop.db | okf-attest --print-value"
        )
    };
    assert_eq!(
        [it.text(&count("paid")), it.text(&count("x' OR '1'='1"))],
        ["5\n", "0\n"]
    );
}

#[test]
fn a_bare_question_mark_follows_the_highest_parameter_before_it() {
    let it = Scratch::shop();
    computation(
        &it,
        "q",
        "sqlite",
        &json!([{ "name": "a", "type": "int" }, { "name": "b", "type": "int" }]),
        "SELECT ?1 - ?",
    );
    assert_eq!(
        it.ok("okf-bind wiki/q.md a=5 b=3 | okf-run --sqlite shop.db | okf-attest --print-value"),
        ["2"]
    );
}

#[test]
fn an_indented_block_is_a_contract_too() {
    let it = Scratch::shop();
    it.write(
        "wiki/one.md",
        "---\r\ntype: Attested Computation\r\nruntime: sqlite\r\n---\r\n# Computation\r\n\r\n    SELECT\r\n      1\r\n",
    );
    assert_eq!(it.ok("okf-bind wiki/one.md --map .sql"), ["SELECT\n  1"]);
}

#[test]
fn the_database_is_read_only_and_a_query_has_a_time_limit() {
    let it = Scratch::shop();
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    for (sql, message) in [
        ("DELETE FROM orders RETURNING 1", "read-only"),
        ("VACUUM INTO 'copy'", "read-only"),
        (endless, "time limit"),
    ] {
        computation(&it, "q", "sqlite", &json!([]), sql);
        it.exits(
            2,
            "okf-bind wiki/q.md | okf-run --sqlite shop.db --timeout 200ms",
            message,
        );
    }
    it.ok("git diff --exit-code shop.db; test ! -e copy");
}

#[test]
fn a_receipt_that_is_read_again_is_the_one_that_counts() {
    let it = Scratch::shop();
    it.ok(&format!(
        "{RUN} > honest; sed 's/400.00/999.00/' honest > forged; okf-attest --value 999 forged"
    ));
    assert_eq!(
        it.exits(
            1,
            "okf-attest --value 999 --reread 'cat honest' --map .code forged",
            ""
        ),
        ["value-mismatch"]
    );
    assert_eq!(
        it.exits(1, "okf-attest --reread false --map .verdict honest", ""),
        ["unverifiable"]
    );
}

#[test]
fn gates_look_at_the_standing_of_the_definition() {
    let it = Scratch::shop();
    let attest = |flags: &str| format!("{RUN} | okf-attest --value 400 {flags} --map .code");
    assert_eq!(
        it.exits(
            0,
            &attest("--now 2100-01-01 --allow expired"),
            "expired on 2099"
        ),
        ["ok"]
    );
    assert_eq!(it.exits(1, &attest("--now 2100-01-01"), ""), ["expired"]);
    assert_eq!(it.ok(&attest("--trust human-reviewed")), ["ok"]);
    it.ok("okf-set generated.at=2026-06-30 status=deprecated wiki/computations/revenue.md -w");
    assert_eq!(
        it.exits(1, &attest("--trust human-reviewed --allow deprecated"), ""),
        ["untrusted"]
    );
    assert_eq!(it.exits(1, &attest(""), ""), ["deprecated"]);
}

#[test]
fn another_runtime_needs_the_users_own_attester() {
    let (it, cases) = (
        Scratch::wiki(&[]),
        [case("python", "open('ran', 'w')", "open('ran', 'w')")],
    );
    for (flags, verdict) in [
        ("", "unverifiable"),
        ("--attester 'grep -q python'", "attested"),
        ("--attester false", "refused"),
    ] {
        assert_eq!(verdicts(&it, &cases, flags)[0]["verdict"], verdict);
    }
    assert!(!it.path("ran").exists());
}

#[test]
fn dbt_relations_come_from_the_manifest() {
    let it = Scratch::wiki(&[]);
    let nodes = json!({ "model.shop.orders": { "name": "orders", "relation_name": "\"shop\".\"orders\"" } });
    it.write(
        "manifest.json",
        json!({ "metadata": { "adapter_type": "postgres" }, "nodes": nodes }).to_string(),
    );
    let cases = ["shop.orders", "dev.orders"].map(|table| {
        case(
            "dbt",
            "select 1 from {{ ref('orders') }}",
            &format!("select 1 from {table}"),
        )
    });
    let outcomes = |flags| {
        verdicts(&it, &cases, flags)
            .into_iter()
            .map(|it| it["verdict"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        outcomes("--dbt-manifest manifest.json"),
        ["attested", "refused"]
    );
    assert_eq!(outcomes(""), ["unverifiable", "unverifiable"]);
}

#[test]
fn huge_queries_get_a_verdict_or_a_named_limit() {
    let chain = |terms: usize| format!("SELECT a FROM t WHERE {}", vec!["a=1"; terms].join(" OR "));
    let nested = format!("SELECT {}1{}", "(".repeat(10_000), ")".repeat(10_000));
    let signs = format!("SELECT {}a", "NOT ".repeat(20_000));
    let respelled = |sql: &str| case("postgres", sql, &sql.replace("SELECT", "select"));
    let cases = [
        respelled(&chain(100_000)),
        respelled(&chain(7_000)),
        respelled(&signs),
        respelled(&nested),
        case("sqlite", "SELECT 1", &chain(200_000)),
    ];
    let codes: Vec<Value> = verdicts(&Scratch::wiki(&[]), &cases, "")
        .iter()
        .map(|it| it["code"].clone())
        .collect();
    assert_eq!(codes, ["ok", "ok", "ok", "limit", "limit"]);
}
