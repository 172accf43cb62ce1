//! The places in the code and the passages of prose as one answer. The two are ranked apart, so they are compared by how
//! much of the question each has.

use super::Places;
use crate::Purpose;
use crate::answer::{Answer, Shown};
use crate::candidates::Candidates;
use crate::chooser::Chooser;
use crate::cover::{Cover, Outcome};

/// Code answers a question if one place has this share of it.
const ANSWERING_SHARE: f32 = 0.5;
/// The share that it needs to be shown beside an answer in prose, and to be the nearest after a miss.
const BESIDE_SHARE: f32 = 0.6;
const NEAREST_SHARE: f32 = 0.1;
/// So many passages of prose come before the code that a question finds, or follow what a report does.
const BESIDE_CODE: usize = 2;

/// What an answer opens with.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    Prose,
    Code,
    /// Code, for a text that is to be placed, and whose every word need not be found.
    Report,
}

pub struct Blend<'a> {
    places: Places,
    cover: &'a Cover,
    candidates: &'a Candidates<'a>,
    lead: Lead,
}

impl<'a> Blend<'a> {
    pub fn new(places: Places, cover: &'a Cover, candidates: &'a Candidates) -> Blend<'a> {
        let is_in_prose = cover.outcome == Outcome::Found;
        // A long question may as well be about the documents beside the code.
        let is_of_documents = is_in_prose && !places.is_best_of_code && cover.share > places.share;
        let lead = match places.is_report && !places.shown.is_empty() && !is_of_documents {
            true => Lead::Report,
            false if is_in_prose => Lead::Prose,
            false => Lead::Code,
        };
        Blend {
            places,
            cover,
            candidates,
            lead,
        }
    }

    /// The most passages of prose that are shown for their own sake.
    pub fn most_prose(&self) -> usize {
        if self.lead == Lead::Report {
            BESIDE_CODE
        } else {
            usize::MAX
        }
    }

    /// Puts the places among some groups of prose, with what is said of them.
    pub fn add_to(&self, prose: &mut Vec<Vec<Shown>>, chooser: &mut Chooser) {
        let Places {
            shown,
            statements,
            share,
            ..
        } = &self.places;
        let least = match self.lead {
            _ if self.candidates.recall.purpose != Purpose::Reader => 0.0,
            Lead::Report => 0.0,
            Lead::Code => NEAREST_SHARE,
            Lead::Prose => BESIDE_SHARE,
        };
        if *share < least {
            return;
        }
        let best = prose
            .iter()
            .flatten()
            .fold(1.0, |best, it| it.score.max(best));
        let last = shown.iter().fold(1.0, |last, it| it.score.min(last));
        // Their scores are put just below the best of the prose, or all above it.
        let (at, scale) = match self.lead {
            Lead::Prose => (BESIDE_CODE.min(prose.len()), best * 0.99),
            Lead::Code | Lead::Report => (0, best * 1.01 / last),
        };
        let scaled = |it: &Shown| {
            let score = (it.score * scale * 1e4).round() / 1e4;
            vec![Shown {
                score,
                ..it.clone()
            }]
        };
        let statements = statements
            .iter()
            .map(|at| chooser.group_for(self.candidates.get(*at)));
        let groups = shown
            .iter()
            .map(scaled)
            .chain(statements.filter(|it| !it.is_empty()));
        prose.splice(at..at, groups);
    }

    /// An answer with no passage yet. What the prose lacks is no miss if the code has it.
    pub fn answer(&self, has_more: bool) -> Answer {
        if self.lead == Lead::Report {
            return Answer::empty(self.candidates);
        }
        let mut answer = Answer::new(self.candidates, self.cover, has_more);
        let lacks_name = self.cover.nowhere & self.candidates.question.those(|it| it.is_name) != 0;
        if self.places.share >= ANSWERING_SHARE && !lacks_name {
            (answer.is_miss, answer.apart) = (false, Vec::new());
        }
        answer
    }
}
