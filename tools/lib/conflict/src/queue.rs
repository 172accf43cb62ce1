//! What a scan leaves for a writer to judge. It is kept in the ledgers, so that `okf-todo` needs only the files.
//!
//! The likeliest pairs are chosen first, and only then are those dropped that have been judged. So a second scan of the
//! same pages chooses the same pairs, and asks nothing.

use anyhow::Result;
use okf_bundle::ledger::{self, Candidate};
use okf_edit::Plan;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pairs::Pair;
use crate::signals::Signal;

/// What one scan may cost a writer, in tokens, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 100_000;
/// One page may take this share of a budget, so that a small change costs little.
const PAGES_IN_A_BUDGET: usize = 20;
/// Below this, a pair has hardly more than a word in common.
const LEAST_LIKELIHOOD: f64 = 0.05;

/// The key of two statements, or of two pages, in either order.
pub fn key_of(sides: [&str; 2]) -> String {
    let mut keys = sides.map(text::statement_key);
    keys.sort();
    ledger::key(&keys.join("\0"))
}

/// About the tokens of a pair in a brief, with its share of the instructions, and without the lines of its sources.
pub fn cost(pair: &Pair) -> usize {
    let bytes: usize = [&pair.this, &pair.other]
        .iter()
        .map(|side| side.id.len() + side.statement.len())
        .sum();
    bytes / 4 + 40
}

/// A model that has read the pair knows best, but sees a contradiction between strangers, which code does not.
fn rank(pair: &Pair) -> f64 {
    let likelihood = pair.likelihood.unwrap_or(pair.score);
    match pair.conflict {
        Some(conflict) => (conflict + 1.0) / 2.0 * likelihood.sqrt(),
        None => likelihood,
    }
}

/// The likeliest of some pairs that fit a budget of tokens, each once, the best first.
pub fn likeliest<T>(mut items: Vec<T>, pair_of: impl Fn(&T) -> &Pair, budget: usize) -> Vec<T> {
    items.sort_by(|a, b| rank(pair_of(b)).total_cmp(&rank(pair_of(a))));
    let mut seen = FxHashSet::default();
    let mut by_page = FxHashMap::<String, usize>::default();
    let mut spent = 0;
    items.retain(|item| {
        let pair = pair_of(item);
        if spent + cost(pair) > budget || pair.likelihood.unwrap_or(pair.score) < LEAST_LIKELIHOOD {
            return false;
        }
        let on_page = by_page.entry(pair.this.path.clone()).or_default();
        let is_chosen = *on_page <= budget / PAGES_IN_A_BUDGET
            && seen.insert(key_of([&pair.this.statement, &pair.other.statement]));
        if is_chosen {
            spent += cost(pair);
            *on_page += cost(pair);
        }
        is_chosen
    });
    items
}

/// Puts a pair into the ledger of the first of its pages. Says whether it is new: neither queued nor judged.
pub fn add(plan: &mut Plan, files: [String; 2], pair: &Pair) -> Result<bool> {
    let [this, other] = files;
    let mut sides = [(this, &pair.this), (other, &pair.other)];
    sides.sort_by(|a, b| (&a.0, &a.1.statement).cmp(&(&b.0, &b.1.statement)));
    let [(page, own), (other, theirs)] = sides;
    let is_duplicate = pair.signals.contains(&Signal::Duplicate);
    let key = if is_duplicate {
        key_of([&page, &other])
    } else {
        key_of([&own.statement, &theirs.statement])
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
    let key = key_of([&sides[0].1, &sides[1].1]);
    for (page, _) in sides {
        plan.edit_ledger(page, |ledger| {
            ledger.candidates.remove(&key);
            ledger.verdicts.insert(key.clone(), verdict.to_owned());
        })?;
    }
    Ok(())
}
