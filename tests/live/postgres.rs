//! The PostgreSQL executor, against a real server.

use serde_json::json;

use super::setting;
use crate::attest::computation;
use crate::scratch::Scratch;

const RUN: &str = "okf-run --exec '\"$CHECKOUT/examples/executors/postgres\"'";

#[test]
#[ignore = "needs PostgreSQL"]
fn figures_attest_and_values_stay_values() {
    let it = ["PGHOST", "PGUSER", "PGDATABASE"]
        .iter()
        .fold(Scratch::wiki(&[]), |it, name| it.with(name, &setting(name)));
    it.ok("psql -qc \"CREATE TABLE orders AS SELECT * FROM (VALUES (2026, 'paid', 0.1), (2026, 'paid', 12345678901234567890.2), \
        (2026, 'it''s', 5), (2025, 'paid', 7)) AS v(year, status, amount)\"");
    let parameters =
        json!([{ "name": "year", "type": "integer" }, { "name": "status", "type": "string" }]);
    computation(
        &it,
        "sum",
        "postgres",
        &parameters,
        "SELECT coalesce(sum(amount), 0) AS total\nFROM orders WHERE year = $1 AND status = $2;",
    );
    for (status, total) in [
        ("paid", "12345678901234567890.3\n"),
        ("it's", "5\n"),
        ("x' OR true --", "0\n"),
    ] {
        let run = format!(
            "okf-bind wiki/sum.md year=2026 \"status={status}\" | {RUN} | okf-attest --strict --print-value"
        );
        assert_eq!(it.text(&run), total);
    }
    let tampered = format!(
        "okf-bind wiki/sum.md year=2026 status=paid | sed 's/year = /year <= /' | {RUN} | okf-attest --map .reason"
    );
    assert_eq!(it.exits(1, &tampered, ""), ["line 2: expected =, found <="]);
    computation(
        &it,
        "drop",
        "postgres",
        &json!([]),
        "DELETE FROM orders RETURNING 1",
    );
    it.exits(2, &format!("okf-bind wiki/drop.md | {RUN}"), "read-only");
}
