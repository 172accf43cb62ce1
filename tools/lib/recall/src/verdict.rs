//! How well the best passages cover a question, and so how much is worth showing.

use crate::candidates::{Candidate, Candidates};
use crate::index::Match;
use crate::question::{Question, Words};
use crate::{Purpose, USUAL_BUDGET};

/// The passages among which the one that covers the most is looked for.
const LEADERS: usize = 10;
/// It is a miss if the words that stand nowhere are this share of the question, or no passage has more than this.
const LOST_SHARE: f32 = 0.4;
const LEAST_COVER: f32 = 0.25;
/// The weight of a word that one passage in fifty has. Of a long question, a passage with more than that is no miss.
const USUAL_WORD: f32 = 4.0;
/// After a miss, so many of the nearest passages are shown.
const NEAREST: f32 = 3.0;
/// The share of the question that they need, if a word is missing and if a name is.
const NEAR_COVER: (f32, f32) = (0.33, 0.6);
/// Below this share, the reader is told what the fullest passage lacks.
const GOOD_COVER: f32 = 0.6;
/// Below that if a word stands nowhere, and below this in any case, the answer is weak.
const POOR_COVER: f32 = 0.4;
/// The share of the best score that a passage needs if it brings something, and if it has only a part of the words
/// that another has. The first rises to the second as the answer grows.
const FLOOR: (f32, f32) = (0.25, 0.6);
/// A passage brings something if it has this share of what the fullest has, or new words of this share of the question
/// and half of what the fullest has.
const FULL_SHARE: f32 = 0.9;
const NEW_SHARE: f32 = 0.2;
/// The floor for a passage that only shares the title of the best one.
const BARE_FLOOR: f32 = 0.85;
/// A larger budget lowers the floor, down to this share of it.
const LOWEST_FLOOR: f32 = 0.33;

pub struct Verdict {
    pub is_miss: bool,
    /// Whether so little of the question is found together that the reader is told first, as of a miss.
    pub is_weak: bool,
    /// The words that stand nowhere.
    pub nowhere: Words,
    /// The other words that the fullest passage lacks, if they are many.
    pub apart: Words,
    /// The most passages that are chosen.
    pub most: usize,
    /// The share of the question that the fullest passage has.
    cover: f32,
    /// The words in the title of the best passage.
    subject: Words,
    /// Whether the best passage is of the time that the question names.
    is_timely: bool,
    /// The score against which floors are measured. With 0, there is none.
    best: f32,
    /// The share of a floor that the budget leaves.
    strictness: f32,
}

impl Verdict {
    pub fn of(candidates: &Candidates) -> Verdict {
        let Candidates {
            question,
            recall,
            ranked,
            ..
        } = candidates;
        let cover_of = |it: &Candidate| question.share_of(it.found.near);
        let leaders = ranked.iter().take(LEADERS).rev();
        let fullest = leaders.max_by(|a, b| cover_of(a).total_cmp(&cover_of(b)));
        let (cover, covered) = fullest.map_or((0.0, 0), |it| (cover_of(it), it.found.near));
        let nowhere = question.needed() & !candidates.anywhere;
        let of_date = question.those(|word| word.is_of_date);
        let has_no_such_time =
            of_date & !candidates.anywhere != 0 && ranked.iter().all(|it| !it.found.is_timely);
        let lacks_name = nowhere & question.those(|word| word.is_name) != 0;
        let lacks_words = nowhere != 0 && question.share_of(nowhere) >= LOST_SHARE;
        let is_scattered = cover < LEAST_COVER
            && question.weight_of(covered) < question.weight_of(nowhere).max(USUAL_WORD);
        // With embeddings, an answer may be in other words.
        let is_miss = ranked.is_empty()
            || lacks_name
            || ((lacks_words || is_scattered) && recall.embedder.is_none());

        let room = (recall.budget as f32 / USUAL_BUDGET as f32)
            .max(1.0)
            .powi(4)
            .min(LOWEST_FLOOR.recip());
        let is_choosy = recall.purpose != Purpose::Model && !question.is_for_news();
        let is_timely = ranked.first().is_some_and(|it| it.found.is_timely);
        let is_near = cover * room
            >= if lacks_name {
                NEAR_COVER.1
            } else {
                NEAR_COVER.0
            };
        Verdict {
            is_miss,
            nowhere: nowhere
                | if has_no_such_time {
                    of_date & !candidates.anywhere
                } else {
                    0
                },
            is_timely,
            apart: if cover < GOOD_COVER {
                question.needed() & !covered & !nowhere
            } else {
                0
            },
            most: match is_miss && is_choosy {
                true if is_timely && covered != 0 && !lacks_name => {
                    (NEAREST * room * room * 2.0) as usize
                }
                true => (NEAREST * room * room.sqrt()) as usize * usize::from(is_near),
                false => usize::MAX,
            },
            cover,
            subject: ranked.first().map_or(0, |it| it.found.in_title),
            is_weak: cover < if nowhere == 0 { POOR_COVER } else { GOOD_COVER }
                && recall.embedder.is_none(),
            best: ranked
                .first()
                .filter(|_| is_choosy)
                .map_or(0.0, |it| it.found.score),
            strictness: room.recip(),
        }
    }

    /// Whether a passage is worth its tokens, when those before it have the words `seen` and take a share of the budget.
    pub fn is_worth(&self, question: &Question, found: &Match, seen: Words, spent: f32) -> bool {
        let is_full = question.share_of(found.near) >= FULL_SHARE * self.cover;
        let is_new = question.share_of(found.had & !seen) >= NEW_SHARE
            && question.share_of(found.had) >= self.cover / 2.0;
        let is_bare = found.near & !self.subject == 0 && !found.is_timely;
        let is_in_time = found.is_timely || !self.is_timely;
        let floor = match (is_full && is_in_time) || is_new || found.needs_no_words {
            true => FLOOR.0 + (FLOOR.1 - FLOOR.0) * spent.min(1.0),
            false if is_bare => BARE_FLOOR,
            false => FLOOR.1 + CERTAIN_FLOOR * self.cover,
        };
        found.score >= floor * self.strictness * self.best
    }

    /// Whether a larger budget could let a passage in.
    pub fn may_be_worth(&self, found: &Match) -> bool {
        !self.is_miss && found.score >= FLOOR.1 * LOWEST_FLOOR * self.best
    }
}
