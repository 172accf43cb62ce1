//! Counting tokens, for budgets.
//!
//! No estimate from bytes or words holds on hashes, code and Chinese at once, so this is a real tokenizer
//! (`cl100k_base`, which newer ones seldom exceed) plus a margin for the others. It loads on first use.

/// Long runs without a space take the tokenizer quadratic time; a cut costs at most a token or two.
const PIECE: usize = 2000;

/// The tokens in a text, with a margin of 5%.
pub fn count(text: &str) -> usize {
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    let (mut rest, mut tokens) = (text, 0usize);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
        tokens += tokenizer.encode_ordinary(piece).len();
        rest = after;
    }
    tokens + tokens.div_ceil(20)
}

/// Starts loading the tokenizer, for a caller that has much to read before it counts. Failing to only costs time.
pub fn load_meanwhile() {
    _ = std::thread::Builder::new().spawn(|| count("."));
}

/// Whether a text is within a budget. Very short and very long texts are told without counting.
pub fn fits(text: &str, budget: usize) -> bool {
    text.len() + text.len().div_ceil(20) <= budget
        || (text.len() / 32 <= budget && count(text) <= budget)
}

/// Cuts a text into pieces within a budget, at the largest break that serves: line, sentence, word or character.
pub fn split(text: &str, budget: usize) -> Vec<&str> {
    split_until(text, budget.saturating_mul(6), |piece| fits(piece, budget))
}

/// As `split` without counting, for a text of which little will be kept. Most pieces are well within the budget.
pub fn split_roughly(text: &str, budget: usize) -> Vec<&str> {
    split_until(text, budget.saturating_mul(2), |_| true)
}

fn split_until(text: &str, most_bytes: usize, is_small: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let mut end = rest
            .floor_char_boundary(most_bytes)
            .max(rest.ceil_char_boundary(1));
        loop {
            if end < rest.len() {
                let breaks = ["\n\n", "\n", ". ", "。", " "]
                    .iter()
                    .filter_map(|it| Some(rest[..end].rfind(it)? + it.len()));
                end = breaks.into_iter().find(|at| *at > end / 2).unwrap_or(end);
            }
            let shorter = rest.floor_char_boundary(end * 3 / 4);
            if shorter == 0 || is_small(&rest[..end]) {
                break;
            }
            end = shorter;
        }
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    pieces
}
