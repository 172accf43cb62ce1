//! Choosing the pairs that a writer's time is best spent on, and what they cost.

use okf_bundle::ledger;
use okf_text::markdown::escape;
use okf_text::{text, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Newer, Pair, Side};
use crate::signals::Signal;

/// What one scan may cost a writer, in tokens, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 100_000;
/// Below this likelihood a pair is seldom a conflict or an update, and is not worth asking about.
pub const FLOOR: f64 = 0.35;
/// A local model that is this sure of a conflict lifts a pair over the floor.
const SURE: f64 = 0.5;
/// One page may take this share of a budget, so that a small change costs little.
const PAGES_IN_A_BUDGET: usize = 20;
/// A statement that is like many others is general, and conflicts with few of them.
const PAIRS_OF_A_STATEMENT: usize = 3;
/// Two versions of a long source may differ in hundreds of figures, and a few flags say that as well.
const PAIRS_OF_AN_IMPORT: usize = 10;
/// A judge's brief has so many pairs at most.
pub const PAIRS_IN_A_TASK: usize = 40;
/// The instructions of one such brief, as Markdown. A test holds it to that.
pub const FRAME_TOKENS: usize = 263;

/// So much of a statement is enough to judge it by.
const LONGEST_QUOTE: usize = 2000;

/// A statement as a judge's brief prints it, with the id of its page.
pub fn printed_side(id: &str, date: Option<&String>, statement: &str) -> String {
    let date = date.map_or(String::new(), |it| format!(" ({})", escape::inline(it)));
    let said = escape::code(&text::shorten(statement, LONGEST_QUOTE));
    format!("{}{date}: {said}\n", escape::code(id))
}

/// Two of those as the item with this number.
pub fn printed_pair(number: usize, [a, b]: [String; 2]) -> String {
    format!("{number}.\nA. {a}B. {b}")
}

/// A pair as it is printed after so many others.
fn printed(pair: &Pair, before: usize) -> String {
    let side = |it: &Side| printed_side(&it.id, it.date.as_ref(), &it.statement);
    printed_pair(
        before % PAIRS_IN_A_TASK + 1,
        [&pair.this, &pair.other].map(side),
    ) + "\n"
}

/// The tokens of the briefs in which a writer judges these pairs.
pub fn cost(pairs: &[Pair]) -> usize {
    let of_task = |pairs: &[Pair]| {
        let items = pairs.iter().zip(0..).map(|(pair, at)| printed(pair, at));
        FRAME_TOKENS + tokens::count(&String::from_iter(items))
    };
    pairs.chunks(PAIRS_IN_A_TASK).map(of_task).sum()
}

/// A model that has read the pair knows best, but sees a contradiction between strangers, which code does not.
pub fn rank(pair: &Pair) -> f64 {
    let likelihood = pair.likelihood.unwrap_or(pair.score);
    match pair.conflict {
        Some(conflict) => (conflict + 1.0) / 2.0 * likelihood.sqrt(),
        None => likelihood,
    }
}

/// What is worth asking, and how much of it.
#[derive(Clone, Copy)]
pub struct Limits {
    /// In tokens. It is the most, and no aim.
    pub budget: usize,
    pub floor: f64,
}

/// What the pairs that have been chosen have used up.
#[derive(Default)]
struct Used {
    pairs: FxHashSet<String>,
    tokens: usize,
    tokens_by_page: FxHashMap<String, usize>,
    by_statement: FxHashMap<String, usize>,
    by_import: FxHashMap<String, usize>,
    /// Each piece of news, with a page on which it has met its likeliest statement.
    news: FxHashSet<(String, String)>,
}

/// The statement of a pair that tells of a change, and the page of the other.
fn news_of(pair: &Pair) -> Option<(String, String)> {
    let (news, old) = match pair
        .newer
        .filter(|_| pair.signals.contains(&Signal::Change))?
    {
        Newer::This => (&pair.this, &pair.other),
        Newer::Other => (&pair.other, &pair.this),
    };
    Some((news.statement.clone(), old.path.clone()))
}

impl Used {
    /// Takes a pair in, if it is new and there is room for it.
    fn take(&mut self, pair: &Pair, budget: usize) -> bool {
        let sides = [&pair.this, &pair.other];
        let key = ledger::pair_key(sides.map(|side| side.statement.as_str()));
        let is_imported = pair.signals.contains(&Signal::Imported);
        let count =
            |counts: &FxHashMap<String, usize>, key: &str| counts.get(key).copied().unwrap_or(0);
        let is_spent = |side: &&Side| {
            count(&self.by_statement, side.statement.as_str()) >= PAIRS_OF_A_STATEMENT
                || (is_imported && count(&self.by_import, side.path.as_str()) >= PAIRS_OF_AN_IMPORT)
        };
        let news = news_of(pair);
        if self.pairs.contains(&key)
            || news.as_ref().is_some_and(|it| self.news.contains(it))
            || sides.iter().any(is_spent)
            || count(&self.tokens_by_page, pair.this.path.as_str()) > budget / PAGES_IN_A_BUDGET
        {
            return false;
        }
        let before = self.pairs.len();
        let frame = FRAME_TOKENS * usize::from(before.is_multiple_of(PAIRS_IN_A_TASK));
        let own = tokens::count(&printed(pair, before));
        if self.tokens + frame + own > budget {
            return false;
        }
        self.pairs.insert(key);
        self.news.extend(news);
        self.tokens += frame + own;
        *self
            .tokens_by_page
            .entry(pair.this.path.clone())
            .or_default() += own;
        for side in sides {
            *self.by_statement.entry(side.statement.clone()).or_default() += 1;
            *self.by_import.entry(side.path.clone()).or_default() += usize::from(is_imported);
        }
        true
    }
}

/// The likeliest of some pairs within the limits, each once, the best first.
pub fn likeliest<T>(mut items: Vec<T>, pair_of: impl Fn(&T) -> &Pair, limits: Limits) -> Vec<T> {
    /// No pair is shorter, so with less room the rest need not be counted.
    const SHORTEST_PAIR: usize = 30;
    items.sort_by(|a, b| rank(pair_of(b)).total_cmp(&rank(pair_of(a))));
    let mut used = Used::default();
    items.retain(|item| {
        let pair = pair_of(item);
        let is_worth_asking = pair.likelihood.unwrap_or(pair.score) >= limits.floor
            || pair.conflict.is_some_and(|conflict| conflict >= SURE);
        is_worth_asking
            && used.tokens + SHORTEST_PAIR <= limits.budget
            && used.take(pair, limits.budget)
    });
    items
}
