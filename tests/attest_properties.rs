//! Against real SQLite: two queries that attest as one never give different rows.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use rusqlite::types::Value as Cell;
use serde_json::json;

use crate::attest::verdicts;
use crate::scratch::{Scratch, pick, seeded_rng};

const ATOMS: [&str; 14] = [
    "a", "b", "t.c", "\"a\"", "\"x\"", "1", "2", "2.0", "'x'", "'X'", "NULL", ":n", ":n", "abs(b)",
];
const OPERATORS: [&str; 20] = [
    "+", "-", "*", "/", "%", "=", "<>", "<", ">=", "AND", "OR", "||", "&", "|", "<<", "IS",
    "IS NOT", "LIKE", "-", "AND",
];

fn expression(rng: &mut TestRng, depth: usize) -> String {
    let (shape, operator) = (rng.random_range(0..10), pick(rng, &OPERATORS));
    if depth == 0 || shape == 0 {
        return pick(rng, &ATOMS).to_owned();
    }
    let [x, y, z] = std::array::from_fn(|_| expression(rng, depth - 1));
    match shape {
        1 => format!("NOT {x}"),
        2 => format!("- {x}"),
        3 => format!("{x} BETWEEN {y} AND {z}"),
        4..=6 => format!("( {x} {operator} {y} )"),
        _ => format!("{x} {operator} {y}"),
    }
}

/// One edit of the kind that a formatter makes, or that only looks like one.
fn respell(rng: &mut TestRng, words: &mut Vec<String>, value: i64) {
    let at = rng.random_range(1..words.len());
    match (rng.random_range(0..6), words[at].as_str()) {
        (_, ":n") => words[at] = value.to_string(),
        (_, "(") => {
            let mut depth = 0;
            let closes = |word: &String| {
                depth += i32::from(word == "(") - i32::from(word == ")");
                depth == 0
            };
            if let Some(length) = words[at..].iter().position(closes) {
                words.remove(at + length);
                words.remove(at);
            }
        }
        (0..=2, _) => {
            words.insert(words.len().min(at + pick(rng, &[1, 3, 3, 5])), ")".into());
            words.insert(at, "(".into());
        }
        (3, word) => words[at] = word.to_uppercase(),
        (4, word) => words[at] = word.replace('"', "").replace("<>", "!="),
        _ => words[at] += "/* note */",
    }
}

#[test]
fn no_attested_pair_differs() {
    let (mut rng, database) = (
        seeded_rng(),
        rusqlite::Connection::open_in_memory().unwrap(),
    );
    let table = "CREATE TABLE t(a, b, c); INSERT INTO t VALUES (3, 1, 0), (1, 2, 'x'), (0, -2, 2), (7, NULL, 1), (2, 5, 'X')";
    database.execute_batch(table).unwrap();
    let rows = |sql: &str, value: i64| -> Option<Vec<Cell>> {
        let mut query = database.prepare(sql).ok()?;
        (1..=query.parameter_count())
            .try_for_each(|at| query.raw_bind_parameter(at, value))
            .ok()?;
        query
            .raw_query()
            .mapped(|row| row.get(0))
            .collect::<Result<_, _>>()
            .ok()
    };
    let mut cases = Vec::new();
    while cases.len() < 3000 {
        let (value, [shown, filter, order]) = (
            pick(&mut rng, &[1, -1, 2]),
            [2, 2, 1].map(|depth| expression(&mut rng, depth)),
        );
        let sanctioned = match rng.random_range(0..3) {
            0 => format!("SELECT {shown} FROM t"),
            1 => format!("SELECT a FROM t WHERE {filter}"),
            _ => format!("SELECT a FROM t ORDER BY {order}"),
        };
        let mut words: Vec<String> = sanctioned.split(' ').map(str::to_owned).collect();
        (0..rng.random_range(1..3)).for_each(|_| respell(&mut rng, &mut words, value));
        let executed = words.join(" ");
        if let Some((expected, found)) = rows(&sanctioned, value)
            .zip(rows(&executed, value))
            .filter(|_| executed != sanctioned)
        {
            cases.push(json!({
                "runtime": "sqlite", "sanctioned": sanctioned, "executed": executed, "agree": expected == found,
                "parameters": [{ "name": "n", "type": "integer" }], "values": { "n": value },
            }));
        }
    }
    let verdicts = verdicts(&Scratch::wiki(&[]), &cases, "");
    let attested: Vec<_> = cases
        .iter()
        .zip(&verdicts)
        .filter(|(_, verdict)| verdict["ok"] == true)
        .map(|it| it.0)
        .collect();
    attested
        .iter()
        .for_each(|case| assert_eq!(case["agree"], true, "{case}"));
    // Both outcomes must be common, or the test shows nothing.
    let differing = cases.iter().filter(|case| case["agree"] == false).count();
    assert!(
        attested.len() > 1000 && differing > 50,
        "{} attested, {differing} differ",
        attested.len()
    );
}
