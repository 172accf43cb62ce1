//! What attestation refuses unasked: a lapsed definition, a change that is no person's, a doubtful instant.

use serde_json::json;

use crate::attest::{RUN, computation};
use crate::scratch::Scratch;

#[test]
fn an_exception_is_named_and_hides_nothing_else() {
    let it = Scratch::shop();
    let attest = |flags: &str| {
        it.json(&format!("{RUN} | okf-attest {flags} || true"))
            .remove(0)
    };
    it.ok("okf-set status=deprecated stale_after=2020-01-01 wiki/computations/revenue.md -w");
    assert_eq!(attest("")["code"], "deprecated");
    assert_eq!(attest("--allow deprecated")["code"], "expired");
    assert_eq!(
        attest("--allow deprecated,expired --value 1")["code"],
        "value-mismatch"
    );
    let allowed = attest("--allow deprecated,expired --value 400");
    assert_eq!(
        json!([
            allowed["ok"],
            allowed["allowed"],
            allowed["checks"]["freshness"]
        ]),
        json!([true, ["deprecated", "expired"], "fail"])
    );
    it.replace("wiki/computations/revenue.md", "/ 100.0", "/ 50.0");
    assert_eq!(
        attest("--allow deprecated,expired")["code"],
        "review-outdated"
    );
    it.exits(
        2,
        "okf-attest --allow sql-mismatch /dev/null",
        "invalid value",
    );
}

#[test]
fn only_a_person_changes_a_sanctioned_query() {
    let it = Scratch::shop();
    let page = "wiki/computations/revenue.md";
    let doubled = format!("sed 's/100.0/50.0/' {page} | okf-put --root wiki computations/revenue");
    for change in [
        format!("{doubled} -w"),
        format!("{doubled} --by agent/1 | okf-apply"),
        format!("okf-set type=Note {page} -w"),
        format!("okf-rm --force {page} -w"),
        format!("okf-set parameters:=[] {page} -w"),
        "okf-set computation=other.sql wiki/computations/margin.md -w".to_owned(),
    ] {
        it.exits(1, &change, "only a person changes a sanctioned query");
    }
    it.ok(&format!("git diff --quiet; okf-set tags+=money {page} -w; okf-mv wiki/computations/margin.sql wiki/margin.sql -w"));
    it.ok(&format!("{doubled} --by human:ann -w"));
    it.has(page, "/ 50.0");
}

#[test]
fn an_instant_gives_one_figure_however_it_and_the_data_are_spelled() {
    let it = Scratch::wiki(&[]);
    let parameters = json!([{ "name": "since", "type": "datetime" }]);
    let figure = |since: &str| {
        format!(
            "okf-bind wiki/q.md 'since={since}' | okf-run --sqlite db | okf-attest --print-value"
        )
    };
    computation(
        &it,
        "q",
        "sqlite",
        &parameters,
        "SELECT COUNT(*) FROM orders WHERE placed > :since",
    );
    for form in [
        "2018-04-09 HH:00:00",
        "2018-04-09THH:00:00Z",
        "2018-04-09THH:00:00.000+00:00",
    ] {
        let rows = ["08", "10", "12"]
            .map(|hour| format!("('{}')", form.replace("HH", hour)))
            .join(", ");
        let script = format!(
            "DROP TABLE IF EXISTS orders; CREATE TABLE orders (placed); INSERT INTO orders VALUES {rows}"
        );
        rusqlite::Connection::open(it.path("db"))
            .unwrap()
            .execute_batch(&script)
            .unwrap();
        for since in [
            "2018-04-09 10:00:00",
            "2018-04-09T10:00",
            "2018-04-09T12:00:00+02:00",
        ] {
            assert_eq!(it.ok(&figure(since)), ["1"], "{form}: {since}");
        }
    }
    computation(
        &it,
        "q",
        "sqlite",
        &parameters,
        "SELECT COUNT(*) FROM orders WHERE datetime(placed) > :since",
    );
    it.exits(1, &figure("2018-04-09 10:00"), "put datetime() around both");
    computation(
        &it,
        "q",
        "sqlite",
        &parameters,
        "SELECT COUNT(*) FROM orders WHERE placed > :since",
    );
    for stored in ["1523268000", "'2018-04-09T12:00:00+02:00'"] {
        let database = rusqlite::Connection::open(it.path("db")).unwrap();
        database
            .execute_batch(&format!("UPDATE orders SET placed = {stored}"))
            .unwrap();
        it.exits(
            1,
            &figure("2018-04-09 11:00"),
            "do not hold them as text in UTC",
        );
    }
    it.ok("okf-bind wiki/q.md since=2018-04-09T12:00+02:00 | okf-run --exec 'tee asked'");
    it.has("asked", "\"since\":\"2018-04-09 10:00:00\"");
}

#[test]
fn a_receipt_or_its_query_must_show_the_parameters() {
    let it = Scratch::wiki(&[]);
    computation(
        &it,
        "q",
        "sqlite",
        &json!([{ "name": "year", "type": "integer" }]),
        "SELECT :year",
    );
    for (executed, code) in [("SELECT :year", "unchecked"), ("SELECT 2026", "ok")] {
        let receipt = json!({ "executed_sql": executed, "result": 2026 });
        it.write(
            "run",
            json!({ "path": "wiki/q.md", "values": { "year": 2026 }, "receipt": receipt })
                .to_string(),
        );
        assert_eq!(it.ok("okf-attest --map .code run || true"), [code]);
    }
}
