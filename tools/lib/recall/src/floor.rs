//! The score that a passage needs to be worth its tokens, as a share of the best.

use crate::USUAL_BUDGET;
use crate::candidates::Candidates;
use crate::cover::Cover;
use crate::index::Match;
use crate::question::{Question, Words};

/// For a passage that brings something. It rises to the next as the answer grows.
const BRINGING: f32 = 0.25;
/// For one with only a part of the words that another has, and what is added if that has the whole question.
const PARTIAL: (f32, f32) = (0.6, 0.1);
/// For one that only shares the title of the best.
const BARE: f32 = 0.85;
/// No floor is higher for what somebody says in a chat, since people seldom name what they talk about.
const TALK: f32 = 0.38;
/// A passage brings something if it has this share of what the fullest has, or new words of this share of the question
/// and half of what the fullest has.
const FULL_SHARE: f32 = 0.9;
const NEW_SHARE: f32 = 0.2;
/// The most by which a large budget divides the floors.
const MOST_LATITUDE: f32 = 3.0;

/// Whoever asks for more than the usual budget has seen the best already, and wants what fits less well.
pub fn latitude(budget: usize) -> f32 {
    (budget as f32 / USUAL_BUDGET as f32)
        .powi(4)
        .clamp(1.0, MOST_LATITUDE)
}

pub struct Floor<'a> {
    question: &'a Question,
    cover: &'a Cover,
    best: Match,
    latitude: f32,
}

impl<'a> Floor<'a> {
    pub fn of(candidates: &'a Candidates, cover: &'a Cover) -> Floor<'a> {
        Floor {
            question: candidates.question,
            cover,
            best: candidates
                .ranked
                .first()
                .map(|it| it.found)
                .unwrap_or_default(),
            latitude: latitude(candidates.recall.budget),
        }
    }

    /// Whether a passage reaches it, when those before have the words `seen` and take a share of the budget.
    pub fn admits(&self, found: &Match, seen: Words, spent: f32) -> bool {
        let (share_of, fullest) = (|words| self.question.share_of(words), self.cover.share);
        let is_in_time = found.is_timely || !self.best.is_timely;
        let is_full = share_of(found.near) >= FULL_SHARE * fullest && is_in_time;
        let is_new =
            share_of(found.had & !seen) >= NEW_SHARE && share_of(found.had) >= fullest / 2.0;
        let floor = match is_full || is_new || found.needs_no_words {
            true => BRINGING + (PARTIAL.0 - BRINGING) * spent.min(1.0),
            false if found.near & !self.best.in_title == 0 && !found.is_timely => BARE,
            false => PARTIAL.0 + PARTIAL.1 * fullest,
        };
        let floor = if found.is_talk && is_in_time {
            floor.min(TALK)
        } else {
            floor
        };
        found.score >= floor / self.latitude * self.best.score
    }

    /// Whether a larger budget would let a passage in.
    pub fn may_admit(&self, found: &Match, seen: Words) -> bool {
        let widest = Floor {
            latitude: MOST_LATITUDE,
            ..*self
        };
        !self.cover.is_miss() && widest.admits(found, seen, 0.0)
    }
}
