//! Which way the words beside a figure say that it went.

use okf_text::text::is_among;
use serde::{Deserialize, Serialize};

use super::units::{after_unit, currency_ending};
use super::{OTHER, clause_before};

const UP: &str = "up rise rises rose risen rising grow grows grew grown increase increases increased increasing \
    gain gains gained climbed jumped jump surged soared higher more above plus";
const DOWN: &str = "down fall falls fell fallen falling drop drops dropped decline declines declined declining decrease \
    decreases decreased decreasing shrank shrunk shrinks slipped slid sank dipped plunged slumped contracted cut lowered reduced \
    reduction loss deficit lower less fewer below minus negative";
/// What may stand between such a word and its figure. In "fell to", the figure is a level and not the fall.
const BETWEEN: &str = "by of a an about around roughly nearly almost some just only over another further approximately \
    sharply slightly again";
/// These say which way only after a figure, as in "8% lower". Before one they compare: "more than", "below".
const ONLY_AFTER: &str = "higher more above lower less fewer below";
/// These may stand between a figure and such a word, as "year-on-year" does.
const SPANS: &str = "yoy y/y qoq q/q mom annual yearly quarterly monthly sequential overall net";
/// These may follow a figure.
const AFTER: &str =
    "up down rise increase gain jump fall drop decline decrease reduction loss deficit";

/// Which way a figure is said to have gone.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// That which a word names.
    pub fn of_word(word: &str) -> Option<Direction> {
        [(UP, Direction::Up), (DOWN, Direction::Down)]
            .into_iter()
            .find_map(|(words, direction)| is_among(words, word).then_some(direction))
    }
}

/// That which a sentence gives its figure. A count is followed by what it counts, so around it more words are innocent.
pub fn said(before: &str, after: &str, is_count: bool) -> Option<Direction> {
    let after = after_unit(after).trim_start();
    let has_object = is_count && after.starts_with(char::is_alphabetic);
    leading(currency_ending(before).0.trim_end(), has_object).or_else(|| following(after, is_count))
}

fn words_backward(clause: &str) -> impl Iterator<Item = &str> {
    clause
        .rsplit(|c: char| !c.is_alphanumeric() && !"↑↓▲▼".contains(c))
        .filter(|it| !it.is_empty())
}

fn leading(before: &str, has_object: bool) -> Option<Direction> {
    let before = before
        .trim_end_matches("more than")
        .trim_end_matches("less than");
    // In "down by a full" and "fell a sharp", any one word may follow the article.
    let before = match before.rsplit_once(' ') {
        Some((rest, word))
            if (rest.ends_with(" a") || rest.ends_with(" an"))
                && Direction::of_word(word).is_none() =>
        {
            rest
        }
        _ => before,
    };
    let between: Vec<&str> = words_backward(clause_before(before))
        .take_while(|it| is_among(BETWEEN, it))
        .collect();
    let has = |word: &str| between.iter().any(|it| it.eq_ignore_ascii_case(word));
    let own = before.rsplit([';', '|', OTHER]).next().unwrap_or_default();
    let others: Vec<&str> = words_backward(own).skip(between.len()).take(8).collect();
    // "Sales fell in the north, by", "lower by"
    if has("by") {
        return others.into_iter().find_map(Direction::of_word);
    }
    let near = *others.first().filter(|_| !own.trim_end().ends_with(','))?;
    match near {
        "↑" | "▲" => Some(Direction::Up),
        "↓" | "▼" => Some(Direction::Down),
        _ if is_among("up down", near) => Direction::of_word(near),
        // After "Increase:" the figure has its own sign, and in "the bank declined 4 payments" nothing fell.
        _ if before.ends_with([':', '('])
            || is_among(ONLY_AFTER, near)
            || (has_object && !has("of")) =>
        {
            None
        }
        // "A decline in sales of"
        _ => Direction::of_word(near).or_else(|| {
            let noun = others
                .windows(2)
                .take(4)
                .find(|pair| pair[0] == "in" && has("of"))?;
            Direction::of_word(noun[1])
        }),
    }
}

fn following(after: &str, is_count: bool) -> Option<Direction> {
    let is_span =
        |word: &str| word.contains("-on-") || word.contains("-over-") || is_among(SPANS, word);
    let after = after
        .split_once(' ')
        .filter(|(word, _)| is_span(word))
        .map_or(after, |(_, rest)| rest);
    let (word, rest) = after.split_at(
        after
            .find(|c: char| !c.is_alphabetic() && c != '-')
            .unwrap_or(after.len()),
    );
    let next = rest.trim_start();
    let ends_phrase = !next.starts_with(char::is_alphabetic)
        || next.starts_with("than")
        || is_among("more fewer", word);
    // In "€400 up from €250" and "€400 down 8%" the word is about what follows it.
    let looks_on = is_among("up down", word)
        && !next.starts_with("on ")
        && !next
            .split(' ')
            .next()
            .is_some_and(|it| is_span(it.trim_end_matches(['.', ','])))
        && next.starts_with(|c: char| c.is_alphanumeric() || c == OTHER);
    let may_follow = is_among(ONLY_AFTER, word) || is_among(AFTER, word);
    Direction::of_word(word).filter(|_| may_follow && !looks_on && (!is_count || ends_phrase))
}
