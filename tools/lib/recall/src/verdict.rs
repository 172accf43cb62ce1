//! How well the best passages cover a question, and so how much is worth showing.

use crate::candidates::{Candidate, Candidates};
use crate::question::Words;
use crate::{Purpose, USUAL_BUDGET};

/// The passages among which the one that covers the most is looked for.
const LEADERS: usize = 10;
/// It is a miss if the words that stand nowhere are this share of the question, or the best passage has less than this.
const LOST_SHARE: f32 = 0.4;
const LEAST_COVER: f32 = 0.25;
/// The weight of a word that one passage in fifty has. Of a long question, a passage with more than that is no miss.
const USUAL_WORD: f32 = 4.0;
/// After a miss, so many of the nearest passages are shown, if they have this share of the question.
const NEAREST: f32 = 3.0;
const NEAR_COVER: f32 = 0.3;
/// Below this share, the reader is told what the best passage lacks.
const GOOD_COVER: f32 = 0.7;
/// The share of the best score that a passage needs, when the best has none of the question and when it has all.
const FLOOR: (f32, f32) = (0.15, 0.5);
/// A larger budget lowers the floor, down to this share of it.
const LOWEST_FLOOR: f32 = 0.45;

pub struct Verdict {
    pub is_miss: bool,
    /// The words that stand nowhere.
    pub nowhere: Words,
    /// The other words that the best passage lacks, if they are many.
    pub apart: Words,
    /// The least score of a passage that is shown.
    pub floor: f32,
    /// The same for any budget.
    pub lowest_floor: f32,
    /// The most passages that are chosen.
    pub most: usize,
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
            .powi(2);
        let best = ranked.first().map_or(0.0, |it| it.found.score);
        let is_choosy = recall.purpose != Purpose::Model && !question.is_for_news();
        let floor = best * (FLOOR.0 + (FLOOR.1 - FLOOR.0) * cover) * f32::from(is_choosy);
        let is_timely = |it: &Candidate| {
            question
                .time
                .zip(it.date)
                .is_some_and(|(time, date)| time.nearness(date) > 0.5)
        };
        let is_near = cover >= NEAR_COVER || ranked.first().is_some_and(is_timely);
        Verdict {
            is_miss,
            nowhere,
            apart: if cover < GOOD_COVER {
                question.needed() & !covered & !nowhere
            } else {
                0
            },
            floor: floor * room.recip().max(LOWEST_FLOOR),
            lowest_floor: floor * LOWEST_FLOOR,
            most: match is_miss && is_choosy {
                true => (NEAREST * room) as usize * usize::from(is_near),
                false => usize::MAX,
            },
        }
    }
}
