//! The passages that may answer one question, with their scores.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::Result;
use okf_bundle::resource::overlap;
use okf_cache::postings::{self, Counter};
use okf_cache::{Fact, Shelf};
use okf_text::period::Period;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{self, Index, Kind, Match};
use crate::library::{Library, Role};
use crate::meaning::Nearness;
use crate::question::{Question, Words};
use crate::{Purpose, Recall, leads};

/// For each token of the budget, one passage of the sources is considered for so many, and one page for so many.
const TOKENS_PER_LINE: usize = 8;
const TOKENS_PER_PAGE: usize = 75;
/// However small the budget is, the choice is made as widely as for this one.
const LEAST_BUDGET: usize = 1500;
/// The imported pages in which a person's additions are looked for.
const MOST_IMPORTS: usize = 2;

/// Which passage: one of the sources' by its number in their index, or a statement by its page and its place there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum At {
    Page(usize, usize),
    Source(usize),
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub at: At,
    pub found: Match,
    pub date: Option<Period>,
}

impl Candidate {
    /// The best first, and of equals the newest.
    pub fn order(&self, other: &Candidate) -> Ordering {
        let by_score = other.found.score.total_cmp(&self.found.score);
        by_score
            .then(other.date.cmp(&self.date))
            .then(self.at.cmp(&other.at))
    }
}

pub struct Candidates<'a> {
    pub library: &'a Library<'a>,
    pub question: &'a Question,
    pub recall: &'a Recall,
    nearness: Option<Nearness<'a>>,
    /// For every page, from 0 to 1.
    pub page_scores: Vec<f32>,
    /// For every passage of the sources.
    pub lines: Vec<Match>,
    /// The best score among them.
    pub best_line: f32,
    /// For the pages that have been read, each of their statements.
    pub statements: BTreeMap<usize, Vec<Match>>,
    /// For each passage of the sources that those cite, the statements that do.
    pub citing: FxHashMap<usize, Vec<At>>,
    /// The other passages that those pages lead to: where evidence has changed, and what an import copied.
    pub behind: FxHashSet<usize>,
    /// Those that may be shown, the best first.
    pub ranked: Vec<Candidate>,
    /// The words that stand in anything that may be shown.
    pub anywhere: Words,
    /// Whether `--since` has left out something that fits, only because it has no date.
    pub has_undated: bool,
}

impl<'a> Candidates<'a> {
    pub fn gather(
        library: &'a Library,
        question: &'a Question,
        recall: &'a Recall,
        nearness: Option<Nearness<'a>>,
    ) -> Result<Candidates<'a>> {
        let mut all = Candidates {
            library,
            question,
            recall,
            page_scores: page_scores(library, question, nearness.as_ref()),
            nearness,
            lines: Vec::new(),
            best_line: 0.0,
            statements: BTreeMap::new(),
            citing: FxHashMap::default(),
            behind: FxHashSet::default(),
            ranked: Vec::new(),
            anywhere: 0,
            has_undated: false,
        };
        all.score_lines();
        let lines = all.best_lines();
        all.read(all.best_pages(&lines))?;
        leads::follow(&mut all)?;
        all.read_companions()?;
        all.rank(&lines);
        Ok(all)
    }

    fn most(&self, tokens_each: usize) -> usize {
        self.recall.budget.max(LEAST_BUDGET) / tokens_each
    }

    /// What the words and the meaning of a question make of the passages of an index.
    fn matches(&self, index: &Index, cosines: Option<Vec<f32>>) -> Vec<Match> {
        let mut matches = index.matches(self.question);
        if let Some((nearness, cosines)) = self.nearness.as_ref().zip(cosines) {
            nearness.add(index, self.question, &cosines, &mut matches);
        }
        index.prefer(self.question, &mut matches);
        if self.question.is_for_news() {
            let news = matches.iter_mut().zip(&index.traits);
            news.for_each(|(found, traits)| found.score = f32::from(!traits.is_envelope));
        }
        matches
    }

    fn score_lines(&mut self) {
        let (library, index) = (self.library, &self.library.sources.index);
        self.lines = self.matches(index, self.nearness.as_ref().map(Nearness::of_sources));
        for (source, passages) in index.files.iter().enumerate() {
            let is_original = library.sources.all[source].original == source;
            let is_named = |named: &Vec<(usize, _)>| {
                named.binary_search_by_key(&source, |it| it.0).is_ok()
                    || !library.citers[source].is_empty()
            };
            let may_be_shown = is_original && library.named_lines.as_ref().is_none_or(is_named);
            for at in passages.clone() {
                let (date, found) = (index.traits[at].date, &mut self.lines[at]);
                if !may_be_shown || !self.recall.window.admits(date) {
                    self.has_undated |= may_be_shown && date.is_none() && found.score > 0.0;
                    *found = Match::default();
                }
            }
        }
    }

    pub fn line(&self, at: usize) -> Candidate {
        let date = self.library.sources.index.traits[at].date;
        Candidate {
            at: At::Source(at),
            found: self.lines[at],
            date,
        }
    }

    /// The best passages of the sources, and for each set of words the newest that has it, however many are better.
    fn best_lines(&self) -> Vec<usize> {
        let order = |a: &usize, b: &usize| self.line(*a).order(&self.line(*b));
        let mut best: Vec<usize> = (0..self.lines.len())
            .filter(|at| self.lines[*at].score > 0.0)
            .collect();
        let mut newest = FxHashMap::<Words, usize>::default();
        for &at in &best {
            let known = newest.entry(self.lines[at].had).or_insert(at);
            let key = |at: usize| (self.line(at).date, self.lines[at].score);
            *known = if key(at) > key(*known) { at } else { *known };
        }
        let most = self.most(TOKENS_PER_LINE);
        let mut newest: Vec<usize> = newest.into_values().collect();
        for list in [&mut best, &mut newest] {
            if list.len() > most {
                list.select_nth_unstable_by(most, order);
                list.truncate(most);
            }
        }
        best.extend(newest);
        best.sort_by(order);
        best.dedup();
        best
    }

    /// The pages that fit best, and those that cite the sources of the best lines.
    fn best_pages(&self, lines: &[usize]) -> Vec<usize> {
        let (library, most) = (self.library, self.most(TOKENS_PER_PAGE));
        let by_score = |a: &usize, b: &usize| self.page_scores[*b].total_cmp(&self.page_scores[*a]);
        let best = |role: Role, most: usize| {
            let fits = |page: &usize| {
                library.roles[*page] == role
                    && (self.page_scores[*page] > 0.0 || self.recall.purpose == Purpose::Model)
            };
            let mut pages: Vec<usize> = (0..library.roles.len()).filter(fits).collect();
            pages.sort_by(by_score);
            pages.into_iter().take(most)
        };
        let mut pages: Vec<usize> = best(Role::Own, most)
            .chain(best(Role::Import, MOST_IMPORTS))
            .collect();
        let mut seen = FxHashSet::default();
        let sources = lines.iter().map(|at| library.sources.index.place_of(*at).0);
        let mut citers = Vec::new();
        for source in sources.filter(|source| seen.insert(*source)) {
            let mut own = library.citers[source].clone();
            own.sort_by(by_score);
            citers.extend(own);
        }
        let mut seen: FxHashSet<usize> = pages.iter().copied().collect();
        pages.extend(
            citers
                .into_iter()
                .filter(|page| seen.insert(*page))
                .take(most * 4),
        );
        pages
    }

    /// Scores the statements of some pages.
    pub fn read(&mut self, mut numbers: Vec<usize>) -> Result<()> {
        numbers.sort_unstable();
        numbers.dedup();
        numbers.retain(|it| {
            !self.statements.contains_key(it) && self.library.roles[*it] != Role::LeftOut
        });
        if numbers.is_empty() {
            return Ok(());
        }
        let pages = self.library.pages(&numbers);
        self.behind
            .extend(pages.iter().flat_map(|it| it.copied.clone()).flatten());
        let files: Vec<&str> = pages.iter().map(|it| it.at.file.as_str()).collect();
        let describe = |at: usize, counter: &mut Counter| {
            counter.speak(
                pages[at]
                    .page
                    .language(pages[at].at.root.language())
                    .language,
            );
            Fact::lasting(index::describe(
                &pages[at].names(),
                &pages[at].passages,
                counter,
            ))
        };
        let gathered = postings::gather(&Shelf::none(&files), self.library.vocabulary, describe);
        let index = Index::new(Kind::Pages, gathered.facts, gathered.postings);
        let cosines = self.nearness.as_ref().map(|it| it.of_statements(&pages));
        let matches = self.matches(&index, cosines.transpose()?);
        for (number, own) in numbers.into_iter().zip(&index.files) {
            let scored = matches[own.clone()].iter().enumerate();
            let scored = scored
                .map(|(at, found)| self.joined(number, at, *found))
                .collect();
            self.statements.insert(number, scored);
        }
        Ok(())
    }

    /// Reads the pages that replace or contradict what has been read, since that is not shown without them.
    fn read_companions(&mut self) -> Result<()> {
        loop {
            let (library, known) = (self.library, self.statements.len());
            let mut wanted = Vec::new();
            for &number in self.statements.keys() {
                let page = library.page(number);
                let mut files = Vec::from_iter(library.collection.successor(number));
                for backing in &page.backings {
                    files.extend(backing.successor.iter().map(|it| format!("{}.md", it.page)));
                    files.extend(backing.opponents.iter().map(|(file, _)| file.clone()));
                }
                wanted.extend(
                    files
                        .iter()
                        .filter_map(|file| library.beside(&page.at, file)),
                );
            }
            self.read(wanted)?;
            if self.statements.len() == known {
                return Ok(());
            }
        }
    }

    /// A passage that has been scored.
    pub fn get(&self, at: At) -> Candidate {
        match at {
            At::Source(line) => self.line(line),
            At::Page(page, place) => Candidate {
                at,
                found: self.statements[&page][place],
                date: self.library.page(page).passages[place].date,
            },
        }
    }

    /// Whether a passage of the sources is among those that the named pages cite, if pages were named.
    fn is_in_extent(&self, line: usize) -> bool {
        let index = &self.library.sources.index;
        let is_named = |(source, lines): &(usize, _)| {
            index.files[*source].contains(&line) && overlap(*lines, index.traits[line].lines)
        };
        let named = self.library.named_lines.as_ref();
        named.is_none_or(|named| {
            self.citing.contains_key(&line)
                || self.behind.contains(&line)
                || named.iter().any(is_named)
        })
    }

    fn rank(&mut self, best_lines: &[usize]) {
        let mut lines: FxHashSet<usize> = best_lines.iter().copied().collect();
        if self.recall.purpose == Purpose::Model {
            let named = self.library.named_lines.iter().flatten();
            let named = named
                .flat_map(|(source, lines)| self.library.sources.index.at_lines(*source, *lines));
            lines.extend(named.take(self.most(TOKENS_PER_LINE)));
        }
        lines.extend(self.citing.keys());
        lines.retain(|line| self.is_in_extent(*line));
        self.best_line = lines
            .iter()
            .fold(0.0, |best, at| self.lines[*at].score.max(best));
        let mut ranked: Vec<Candidate> = lines.into_iter().map(|line| self.lent_to(line)).collect();
        for (page, statements) in &self.statements {
            ranked.extend((0..statements.len()).map(|at| self.get(At::Page(*page, at))));
        }
        ranked.retain(|it| it.found.score > 0.0 && self.recall.window.admits(it.date));
        ranked.sort_by(Candidate::order);

        let is_unread = |(page, _): (usize, usize)| !self.statements.contains_key(&page);
        let in_unread = self
            .question
            .those(|word| self.library.pages_with(word).any(is_unread));
        let lines = self
            .lines
            .iter()
            .filter(|_| self.library.named_lines.is_none());
        let found = lines.chain(ranked.iter().map(|it| &it.found));
        self.anywhere = found.fold(in_unread, |all, it| all | it.had);
        self.ranked = ranked;
    }
}

/// How well each page fits as a whole, where the best has 1.
fn page_scores(library: &Library, question: &Question, nearness: Option<&Nearness>) -> Vec<f32> {
    let (collection, query) = (library.collection, &question.query);
    let mut scores = collection.scores(query);
    library
        .hops
        .boost_named(query, library.vocabulary, &mut scores);
    if let Some(nearness) = nearness {
        nearness.blend_pages(&mut scores);
    }
    scores.truncate(library.roles.len());
    if question.is_for_news() {
        // The later a page's own date, the likelier it has news. Those that cite what is new are read in any case.
        let newness = |date: Option<Period>| date.map_or(1.0, |it| it.first_day() as f32);
        let dated = scores.iter_mut().zip(&collection.documents);
        dated.for_each(|(score, document)| *score = newness(document.date));
    }
    let own = scores
        .iter()
        .zip(&library.roles)
        .filter(|(_, role)| **role == Role::Own);
    let best = own.fold(f32::MIN_POSITIVE, |best, (score, _)| best.max(*score));
    scores.iter().map(|score| (score / best).min(1.0)).collect()
}
