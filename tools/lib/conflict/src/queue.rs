//! What a scan leaves for a writer to judge. It is kept in the ledgers, so that `okf-todo` needs only the files.

use anyhow::Result;
use okf_bundle::ledger::{self, Candidate};
use okf_edit::Plan;
use okf_text::{paths, text};

use crate::pairs::Pair;
use crate::signals::Signal;

/// Below this likeness, a differing number or negation is nearly always about something else.
const LEAST_SCORE: f64 = 0.4;

/// The key of two statements, or of two pages, in either order.
pub fn key_of(sides: [&str; 2]) -> String {
    let mut keys = sides.map(text::statement_key);
    keys.sort();
    ledger::key(&keys.join("\0"))
}

/// Puts a pair into the ledger of the first of its pages, unless it is unlikely or has been judged.
pub fn add(plan: &mut Plan, mut sides: [(String, String); 2], pair: &Pair) -> Result<()> {
    let is_duplicate = pair.signals.contains(&Signal::Duplicate);
    let differs = pair
        .signals
        .iter()
        .any(|it| matches!(it, Signal::Number | Signal::Date | Signal::Negation));
    if !is_duplicate && !(differs && pair.score >= LEAST_SCORE) {
        return Ok(());
    }
    sides.sort();
    let [(page, statement), (other, other_statement)] = sides;
    let key = if is_duplicate {
        key_of([&page, &other])
    } else {
        key_of([&statement, &other_statement])
    };
    if plan.ledger(&other)?.verdicts.contains_key(&key) {
        return Ok(());
    }
    let statements = (!is_duplicate).then_some([statement, other_statement]);
    let candidate = Candidate {
        with: paths::id(&other).to_owned(),
        statements,
        score: (pair.score * 1000.0) as i64,
    };
    plan.edit_ledger(&page, |ledger| {
        if !ledger.verdicts.contains_key(&key) {
            ledger.candidates.entry(key).or_insert(candidate);
        }
    })
}
