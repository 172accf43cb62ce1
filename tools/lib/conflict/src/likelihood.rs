//! How much a pair is worth a reader's time, as far as code can tell. It only orders pairs, and is no probability.
//!
//! Two statements are about one fact if they share rare words. But nearness alone finds statements that agree, and most
//! of all those that were copied from each other. So it is weighed by what speaks for a conflict: two values for one
//! kind of thing, a word that one side denies and the other has, or the same rare words in other sentences.

use crate::reading::Reading;
use crate::signals::{self, Signal};

/// Sharing as much as this many words that stand nowhere else is all that can be asked.
const FULL_OVERLAP: f64 = 5.0;

/// About the cosine of two wordings of one fact.
const FULL_COSINE: f64 = 0.83;

/// What is known of two statements.
pub struct Clues<'a> {
    pub readings: [&'a Reading; 2],
    pub signals: &'a [Signal],
    /// Whether both are whole sentences.
    pub is_prose: bool,
    /// The cosine of their embeddings, if there are any.
    pub cosine: Option<f32>,
}

impl Clues<'_> {
    /// From 0 to 1. `rarity` is 1 for a term that only one statement has.
    pub fn likelihood(&self, rarity: impl Fn(&str) -> f64) -> f64 {
        if signals::is_conflict(self.signals) {
            return 1.0;
        }
        let [a, b] = self.readings;
        let mut shared: Vec<&String> = a.terms.iter().filter(|it| b.terms.contains(it)).collect();
        shared.sort_unstable();
        shared.dedup();
        let overlap = shared.iter().map(|term| rarity(term)).sum::<f64>() / FULL_OVERLAP;
        let nearness = match self.cosine {
            Some(cosine) => {
                (overlap.sqrt() * (f64::from(cosine.max(0.0)) / FULL_COSINE).powi(2)).min(1.0)
            }
            None => overlap.min(1.0),
        };
        let is_other_subject = self.signals.contains(&Signal::OtherSubject);
        let halved = |is_halved: bool| if is_halved { 0.5 } else { 1.0 };
        let weighed =
            nearness * self.opposition() * halved(is_other_subject) * halved(!self.is_prose);
        (weighed * 1e3).round() / 1e3
    }

    fn opposition(&self) -> f64 {
        let [a, b] = self.readings;
        let own_words = [a.words_not_in(b), b.words_not_in(a)];
        // One word in place of another may be its opposite.
        if own_words == [1, 1] && a.words.len() == b.words.len() && self.signals.is_empty() {
            return 0.6;
        }
        let differs = |it: &Signal| matches!(it, Signal::Number | Signal::Date | Signal::Negation);
        let weight = if a.has_rival_value(b) || a.denies(b) || b.denies(a) {
            1.0
        } else if self.signals.iter().any(differs) {
            0.8
        } else if own_words.contains(&0) {
            0.1
        } else {
            0.6
        };
        weight * (1.0 - 0.8 * copied_share(&a.terms, &b.terms))
    }
}

/// How many of the shorter text's pairs of neighbouring terms the other has too.
fn copied_share(a: &[String], b: &[String]) -> f64 {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let is_copied = |own: &&[String]| longer.windows(2).any(|theirs| theirs == *own);
    let copied = shorter.windows(2).filter(is_copied).count();
    copied as f64 / shorter.len().saturating_sub(1).max(1) as f64
}
