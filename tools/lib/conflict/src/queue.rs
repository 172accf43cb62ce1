//! What a scan leaves for a writer to judge. It is kept in the ledgers, so that `okf-todo` needs only the files.
//!
//! The likeliest pairs are chosen first, and only then are those dropped that have been judged. So a second scan of the
//! same pages chooses the same pairs, and asks nothing.

use anyhow::Result;
use okf_bundle::ledger::{self, Candidate};
use okf_edit::Plan;
use okf_text::paths;

use crate::pairs::Pair;
use crate::pairs::choice::rank;
pub use crate::pairs::choice::{
    FRAME_TOKENS, PAIRS_IN_A_TASK, USUAL_BUDGET, cost, likeliest, printed_pair, printed_side,
};
use crate::signals::Signal;

/// Puts a pair into the ledger of the first of its pages. Says whether it is new: neither queued nor judged.
pub fn add(plan: &mut Plan, files: [String; 2], pair: &Pair) -> Result<bool> {
    let [this, other] = files;
    let mut sides = [(this, &pair.this), (other, &pair.other)];
    sides.sort_by(|a, b| (&a.0, &a.1.statement).cmp(&(&b.0, &b.1.statement)));
    let [(page, own), (other, theirs)] = sides;
    let is_duplicate = pair.signals.contains(&Signal::Duplicate);
    let key = if is_duplicate {
        ledger::pair_key([&page, &other])
    } else {
        ledger::pair_key([&own.statement, &theirs.statement])
    };
    for file in [&page, &other] {
        let ledger = plan.ledger(file)?;
        if ledger.verdicts.contains_key(&key) || ledger.candidates.contains_key(&key) {
            return Ok(false);
        }
    }
    let candidate = Candidate {
        with: paths::id(&other).to_owned(),
        statements: (!is_duplicate).then(|| [own.statement.clone(), theirs.statement.clone()]),
        dates: Some([own.date.clone(), theirs.date.clone()])
            .filter(|dates| dates.iter().any(Option::is_some)),
        score: (rank(pair) * 1000.0) as i64,
    };
    plan.edit_ledger(&page, |ledger| _ = ledger.candidates.insert(key, candidate))?;
    Ok(true)
}

/// Keeps a verdict in the ledgers of both pages, for as long as both statements stand.
pub fn keep_verdict(plan: &mut Plan, sides: &[(String, String); 2], verdict: &str) -> Result<()> {
    let key = ledger::pair_key([&sides[0].1, &sides[1].1]);
    for (page, _) in sides {
        plan.edit_ledger(page, |ledger| {
            ledger.candidates.remove(&key);
            ledger.verdicts.insert(key.clone(), verdict.to_owned());
        })?;
    }
    Ok(())
}
