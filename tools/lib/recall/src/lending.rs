//! Claims and the lines that they cite raise each other, since either may have the words of a question.

use crate::Purpose;
use crate::candidates::{At, Candidate, Candidates};
use crate::index::Match;

/// The share of its score that a statement owes to how well its whole page fits.
const PAGE_SHARE: f32 = 0.4;
/// What a claim and a line are worth for each other, and what the lesser of the two scores adds.
const LENT_SHARE: f32 = 0.8;
const BOTH_SHARE: f32 = 0.45;
/// A citation of more passages than this says less of each.
const FEW_CITED: f32 = 3.0;
/// What is out of date counts so much.
const REPLACED_SHARE: f32 = 0.6;

impl Candidates<'_> {
    /// How a statement fits, given its page and its evidence.
    pub fn joined(&mut self, number: usize, at: usize, mut found: Match) -> Match {
        let (page, sources) = (self.library.page(number), &self.library.sources);
        let backing = &page.backings[at];
        let changed = backing.cited.iter().filter(|it| !it.stands);
        self.behind
            .extend(changed.flat_map(|it| it.passages(sources)));
        let standing = backing.cited.iter().filter(|it| it.stands);
        let cited: Vec<usize> = standing.flat_map(|it| it.passages(sources)).collect();
        cited.iter().for_each(|line| {
            self.citing
                .entry(*line)
                .or_default()
                .push(At::Page(number, at))
        });
        if !self.recall.window.admits(page.passages[at].date) {
            self.has_undated |= page.passages[at].date.is_none() && found.score > 0.0;
            return Match::default();
        }
        let own = found.score * (1.0 - PAGE_SHARE + PAGE_SHARE * self.page_scores[number]);
        // A paragraph tells of many things, and lends only to the claim that is about those in the question.
        let lent = |line: &usize| {
            let Match { score, said, .. } = self.lines[*line];
            let shared = self.question.weight_of(said & found.had)
                / self.question.weight_of(said).max(f32::MIN_POSITIVE);
            score * (BOTH_SHARE + (1.0 - BOTH_SHARE) * shared)
        };
        let lent = cited.iter().map(lent).fold(0.0, f32::max) * LENT_SHARE * breadth(cited.len());
        found.score = own.max(lent) + BOTH_SHARE * own.min(lent);
        if self.question.is_for_news() {
            return Match {
                score: 1.0,
                ..found
            };
        }
        if self.recall.purpose == Purpose::Model {
            found.score = found.score.max(f32::MIN_POSITIVE);
        }
        // An import whose source is out of reach is only an old copy of that.
        if backing.successor.is_some()
            || page.page.records_source()
            || self.library.collection.is_superseded(number)
        {
            found.score *= REPLACED_SHARE;
        }
        found
    }

    /// A passage of the sources, with what the claims on it lend it.
    pub fn lent_to(&self, line: usize) -> Candidate {
        let mut candidate = self.line(line);
        let lent = |at: &At| match *at {
            At::Page(page, place) => {
                let cited = &self.library.page(page).backings[place].cited;
                let count = cited
                    .iter()
                    .map(|it| it.passages(&self.library.sources).len())
                    .sum();
                self.get(*at).found.score * breadth(count).powi(2) * LENT_SHARE
            }
            At::Source(_) => 0.0,
        };
        if self.question.is_for_news() {
            return candidate;
        }

        let least = if self.recall.purpose == Purpose::Model {
            f32::MIN_POSITIVE
        } else {
            0.0
        };
        let lent = self.citing.get(&line).into_iter().flatten().map(lent);
        candidate.found.score = lent.fold(candidate.found.score.max(least), f32::max);
        candidate
    }
}

/// How much a citation of so many passages says of each, from 1 down.
fn breadth(passages: usize) -> f32 {
    (FEW_CITED / passages as f32).min(1.0).sqrt()
}
