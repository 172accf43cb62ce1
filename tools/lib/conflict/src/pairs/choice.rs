//! Choosing the pairs that a writer's time is best spent on.

use okf_bundle::ledger;
use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pair, Side};

/// What one scan may cost a writer, in tokens, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 100_000;
/// One page may take this share of a budget, so that a small change costs little.
const PAGES_IN_A_BUDGET: usize = 20;
/// Below this, a pair has hardly more than a word in common.
const LEAST_LIKELIHOOD: f64 = 0.05;
/// Below this a pair is seldom about one fact, so such pairs may take only a small share of a budget.
const LIKELY: f64 = 0.25;
const UNLIKELY_IN_A_BUDGET: usize = 50;

/// The key of two statements, or of two pages, in either order.
pub fn key_of(sides: [&str; 2]) -> String {
    let mut keys = sides.map(text::statement_key);
    keys.sort();
    ledger::key(&keys.join("\0"))
}

/// About the tokens of a pair in a brief, with its share of the instructions, and without the lines of its sources.
pub fn cost(pair: &Pair) -> usize {
    let bytes = |side: &Side| side.id.len() + side.statement.len();
    (bytes(&pair.this) + bytes(&pair.other)) / 4 + 40
}

/// A model that has read the pair knows best, but sees a contradiction between strangers, which code does not.
pub fn rank(pair: &Pair) -> f64 {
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
        let likelihood = pair.likelihood.unwrap_or(pair.score);
        let is_likely = pair
            .conflict
            .map_or(likelihood >= LIKELY, |conflict| conflict > 0.0);
        let allowed = if is_likely {
            budget
        } else {
            budget / UNLIKELY_IN_A_BUDGET
        };
        if spent + cost(pair) > allowed || likelihood < LEAST_LIKELIHOOD {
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
