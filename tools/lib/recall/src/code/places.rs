//! The places in the code that an answer names, and the statements that go with them.

use anyhow::Result;
use okf_bundle::resource::overlap;
use rustc_hash::FxHashMap;

use super::ranking::{Loan, Ranking};
use super::subjects::Subject;
use super::{Code, Query, excerpt, pointers};
use crate::answer::Shown;
use crate::candidates::{At, Candidates};
use crate::{Purpose, floor};

/// The most files that are named at the usual budget, and the most symbols of the best of them and of any other.
const MOST_FILES: f32 = 6.0;
const MOST_SYMBOLS: (usize, usize) = (3, 2);
/// The share of the best score that a file needs to be named, and that of its file's best which a further symbol needs.
const FLOORS: (f32, f32) = (0.25, 0.85);
/// For a question, a place is only named unless it has this share of the best score, and of the words that the fullest has.
const NEAR_SHARE: f32 = 0.75;
/// A long text is about something else unless this share of it stands anywhere in the code.
const KNOWN_SHARE: f32 = 0.5;
/// The most lines that are shown of the best place, of one that is near that, and to a model.
const MOST_LINES: (usize, usize, usize) = (16, 3, 60);
/// The most statements that go with the best place, and with any other.
const MOST_STATEMENTS: (usize, usize) = (3, 1);

/// What the code has for one question.
#[derive(Default)]
pub struct Places {
    /// The best of each file, the best first, and then further ones. The best has the score 1.
    pub shown: Vec<Shown>,
    /// What the wiki says of them.
    pub statements: Vec<At>,
    /// The share of the question that the fullest of them has.
    pub share: f32,
    /// Whether the question is a whole report.
    pub is_report: bool,
    /// Whether the best passage of prose is a statement about code.
    pub is_best_of_code: bool,
}

struct Finder<'a, 'c> {
    code: &'a Code,
    query: &'a Query,
    candidates: &'a mut Candidates<'c>,
}

impl Places {
    /// The places for the question of this number.
    pub fn of(code: &Code, number: usize, candidates: &mut Candidates) -> Result<Places> {
        if candidates.question.is_for_news() {
            return Ok(Places::default());
        }
        let in_code = candidates.question.those(|it| code.has(&it.spelled));
        // Code has no date.
        if !candidates.recall.window.admits(None) {
            candidates.has_undated |= in_code != 0;
            return Ok(Places::default());
        }
        candidates.anywhere |= in_code;
        let query = &code.queries[number];
        Finder {
            code,
            query,
            candidates,
        }
        .find()
    }
}

impl Finder<'_, '_> {
    fn find(self) -> Result<Places> {
        let (index, query, library) = (&self.code.index, self.query, self.candidates.library);
        let sources = &library.sources.all[index.first..];
        let paths = Vec::from_iter(sources.iter().map(|it| it.found.location()));
        let (loans, pointers) = (self.loans(), pointers::of(&query.text, &paths, index));
        let ranking = Ranking::of(index, query, &paths, &pointers, &loans);
        let is_known = || self.share_known(&ranking, &loans) >= KNOWN_SHARE;
        let is_report = pointers.iter().any(|it| it.has_line) || (query.is_report() && is_known());
        let best = self.best(&ranking, &loans);
        // A page that has no word of the question may still have something to say of these.
        let citers = best
            .iter()
            .flat_map(|it| &library.citers[index.first + index.file_of(*it)]);
        self.candidates.read(citers.copied().collect())?;
        Ok(self.places(&best, &ranking, is_report))
    }

    fn places(&self, best: &[usize], ranking: &Ranking, is_report: bool) -> Places {
        let (index, recall, loans) = (&self.code.index, self.candidates.recall, self.loans());
        let top = best.first().map_or(1.0, |it| ranking.scores[*it]);
        let share_of = |at: &usize| self.share_of(*at, ranking, &loans);
        let share = best.iter().map(share_of).fold(0.0, f32::max);
        let least = NEAR_SHARE / floor::latitude(recall.budget);
        let is_near = |at: &usize| {
            let score = ranking.scores[*at];
            is_report || score == top || (score >= top * least && share_of(at) >= share * least)
        };
        let show = |(place, at): (usize, &usize)| {
            let is_further = best[..place]
                .iter()
                .any(|it| index.file_of(*it) == index.file_of(*at));
            let most = match recall.purpose {
                Purpose::Model | Purpose::Writer => MOST_LINES.2,
                Purpose::Reader if place == 0 => MOST_LINES.0,
                Purpose::Reader if is_near(at) => MOST_LINES.1,
                Purpose::Reader if is_further => return None,
                Purpose::Reader => 1,
            };
            self.show(*at, most, ranking, top)
        };
        let near = Vec::from_iter(best.iter().copied().filter(is_near));
        let best_prose = self.candidates.ranked.first().map(|it| it.at);
        Places {
            shown: best.iter().enumerate().filter_map(show).collect(),
            statements: self.statements(&near, ranking, &loans),
            is_best_of_code: loans.iter().any(|it| Some(it.statement) == best_prose),
            is_report,
            share,
        }
    }

    /// What each statement of the pages that have been read lends to code.
    fn loans(&self) -> Vec<Loan> {
        let (mut matcher, mut loans) = (self.code.vocabulary.matcher(), Vec::new());
        for &number in self.candidates.statements.keys() {
            let page = self.candidates.library.page(number);
            for (place, backing) in page.backings.iter().enumerate() {
                let subjects = self.code.index.subjects(backing);
                if !subjects.is_empty() && backing.successor.is_none() && !page.is_history(place) {
                    let terms = self
                        .query
                        .terms_in(&page.passages[place].text, &mut matcher);
                    loans.push(Loan {
                        statement: At::Page(number, place),
                        terms,
                        subjects,
                    });
                }
            }
        }
        loans
    }

    /// Whether a passage is among what was named, or what the named pages are about.
    fn is_in_extent(&self, at: usize, loans: &[Loan]) -> bool {
        let index = &self.code.index;
        let is_named = |(source, lines): &(usize, _)| {
            *source == index.first + index.file_of(at) && overlap(*lines, index.entries[at].lines())
        };
        let is_subject = |loan: &Loan| loan.subjects.iter().any(|it| it.passage == Some(at));
        let named = self.candidates.library.named_lines.as_ref();
        named.is_none_or(|named| named.iter().any(is_named) || loans.iter().any(is_subject))
    }

    /// The passages that are worth showing.
    fn best(&self, Ranking { scores, .. }: &Ranking, loans: &[Loan]) -> Vec<usize> {
        let recall = self.candidates.recall;
        let latitude = floor::latitude(recall.budget);
        let mut all = Vec::from_iter(
            (0..scores.len()).filter(|at| scores[*at] > 0.0 && self.is_in_extent(*at, loans)),
        );
        let top = all.iter().map(|at| scores[*at]).fold(0.0, f32::max);
        all.retain(|at| scores[*at] >= top * FLOORS.0 / latitude);
        all.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        if !self.query.is_of_tests() {
            // However well a test fits, it is seldom where a change starts.
            let sources = &self.candidates.library.sources.all[self.code.index.first..];
            let is_test = |at: usize| {
                okf_outline::kinds::is_test(sources[self.code.index.file_of(at)].found.location())
            };
            all.sort_by_cached_key(|at| scores[*at] < top && is_test(*at));
        }
        let (mut firsts, mut further) = (Vec::new(), Vec::new());
        // For each file: its best score, and how many more of its symbols may be shown.
        let mut files = FxHashMap::<usize, (f32, usize)>::default();
        for at in all {
            let file = self.code.index.file_of(at);
            match files.get_mut(&file) {
                Some((best, room @ 1..)) if scores[at] >= *best * FLOORS.1 / latitude => {
                    *room -= 1;
                    further.push(at);
                }
                None if firsts.len() < (MOST_FILES * latitude) as usize => {
                    let most = if firsts.is_empty() {
                        MOST_SYMBOLS.0
                    } else {
                        MOST_SYMBOLS.1
                    };
                    files.insert(file, (scores[at], (most as f32 * latitude) as usize - 1));
                    firsts.push(at);
                }
                _ => {}
            }
        }
        firsts.into_iter().chain(further).collect()
    }

    fn is_about(&self, loan: &Loan, at: usize) -> bool {
        let subject = Subject {
            file: self.code.index.file_of(at),
            passage: Some(at),
        };
        loan.subjects.contains(&subject)
    }

    /// The share of the question that stands anywhere in the code, or in what is said of it.
    fn share_known(&self, ranking: &Ranking, loans: &[Loan]) -> f32 {
        let stands = |place: &usize| {
            !self.code.index.postings[self.query.terms[*place].number as usize].is_empty()
                || loans.iter().any(|it| it.terms.contains(place))
        };
        ranking.share_of(stands)
    }

    /// The share of the question that a passage has, with its path and what is said of it.
    fn share_of(&self, at: usize, ranking: &Ranking, loans: &[Loan]) -> f32 {
        let index = &self.code.index;
        let texts = [at, index.files[index.file_of(at)].start];
        let has = |place: &usize| {
            let list = &index.postings[self.query.terms[*place].number as usize];
            let stands = |text: &usize| {
                list.binary_search_by_key(text, |it| it.text as usize)
                    .is_ok()
            };
            texts.iter().any(stands)
                || loans
                    .iter()
                    .any(|it| it.terms.contains(place) && self.is_about(it, at))
        };
        ranking.share_of(has)
    }

    /// For each place, the statements about it that have the most of the question.
    fn statements(&self, places: &[usize], ranking: &Ranking, loans: &[Loan]) -> Vec<At> {
        let weight = |loan: &Loan| {
            loan.terms
                .iter()
                .map(|it| ranking.weights[*it])
                .sum::<f32>()
        };
        let of_place = |(place, at): (usize, &usize)| {
            let mut own = Vec::from_iter(
                loans
                    .iter()
                    .filter(|it| self.is_about(it, *at) && (place == 0 || it.terms.len() > 1)),
            );
            own.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
            let most = if place == 0 {
                MOST_STATEMENTS.0
            } else {
                MOST_STATEMENTS.1
            };
            own.into_iter().take(most).map(|it| it.statement)
        };
        places.iter().enumerate().flat_map(of_place).collect()
    }

    fn show(&self, at: usize, most: usize, ranking: &Ranking, top: f32) -> Option<Shown> {
        let (index, library) = (&self.code.index, self.candidates.library);
        let source = &library.sources.all[index.first + index.file_of(at)];
        let text = excerpt::text_of(library.collection.assessor.checker(), source)?;
        let (lines, name, mut matcher) = (
            index.entries[at].lines(),
            index.name_of(at),
            self.code.vocabulary.matcher(),
        );
        let mut terms_in = |line: &str| self.query.terms_in(line, &mut matcher);
        let code = excerpt::of(&text, lines, name, most, &mut terms_in, &ranking.weights);
        let follows = |a: &(usize, String), b: &(usize, String)| {
            text.lines()
                .take(b.0 - 1)
                .skip(a.0)
                .all(|it| it.trim().is_empty())
        };
        let runs = code
            .chunk_by(follows)
            .map(|run| Vec::from_iter(run.iter().map(|it| it.1.as_str())).join("\n"));
        Some(Shown {
            query: self.query.text.clone(),
            root: source.root.shown.clone(),
            path: source.path(),
            symbol: name.map(str::to_owned),
            lines,
            text: Vec::from_iter(runs).join("\n…\n"),
            code,
            source: Some(source.found.clone()),
            score: f64::from(ranking.scores[at] / top),
            ..Shown::default()
        })
    }
}
