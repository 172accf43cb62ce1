//! The score of each symbol for a question. It is BM25 of the symbol plus BM25 of its whole file, where the best of each
//! has 1. Being named outright adds to that, and so does recent work on the file.

use okf_cache::postings::Posting;
use okf_outline::kinds;
use okf_text::analyse::{self, SATURATION};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{IN_NAME, IN_OUTER, IS_NAME, Index};
use super::pointers::Pointer;
use super::query::{Query, Spelling, Term};
use super::subjects::Subject;
use crate::candidates::At;

/// BM25's usual setting for how far length is evened out.
const LENGTH_SHARE: f32 = 0.75;
/// A word counts so many times in the name of a symbol, in that of its type, and in a statement about it.
const NAME_TIMES: f32 = 2.0;
const OUTER_TIMES: f32 = 1.0;
const LENT_TIMES: u16 = 2;
/// What a word adds for being the whole name of a symbol, if the question spells it as code and if it does not.
const WHOLE_NAME: (f32, f32) = (0.5, 0.15);
/// What a word adds to a file for standing in its name, and in its folders.
const IN_PATH: (f32, f32) = (2.0, 1.0);
/// What a file gains for being named, and a symbol of it. A traceback names many, and says less of each.
const NAMED: (f32, f32) = (0.4, 0.3);
/// The most that a file gains for having been worked on of late.
const CHURN: f32 = 0.3;
/// The share of the best score that the deepest frames of a traceback have at least.
const FRAME_SHARES: [f32; 3] = [0.95, 0.82, 0.7];
/// A test has the words of an issue more often than the code to change does, and so does an example.
const TEST_SHARE: f32 = 0.5;
const ASIDE_SHARE: f32 = 0.7;

/// The words of the question that a statement has, by their places in it, and what that statement is about.
pub struct Loan {
    pub statement: At,
    pub terms: Vec<usize>,
    pub subjects: Vec<Subject>,
}

/// How well each passage fits.
pub struct Ranking {
    pub scores: Vec<f32>,
    /// How much each term of the query tells, in its order. One that stands nowhere would tell most.
    pub weights: Vec<f32>,
}

/// The scores while they are summed.
struct Tally<'a> {
    index: &'a Index,
    /// The words of each file, and of a usual file and passage.
    sizes: Vec<f32>,
    usual_size: f32,
    usual_length: f32,
    of_passages: Vec<f32>,
    of_files: Vec<f32>,
}

impl Ranking {
    /// The share of the question that some of its terms are, given a test for their places.
    pub fn share_of(&self, is_among: impl Fn(&usize) -> bool) -> f32 {
        let among: f32 = (0..self.weights.len())
            .filter(is_among)
            .map(|it| self.weights[it])
            .sum();
        among / self.weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// `paths` are those of the files of the index.
    pub fn of(
        index: &Index,
        query: &Query,
        paths: &[&str],
        pointers: &[Pointer],
        loans: &[Loan],
    ) -> Ranking {
        let mut tally = Tally::new(index);
        let add = |(at, term): (usize, &Term)| {
            let lending = loans.iter().filter(|it| it.terms.contains(&at));
            tally.add(
                term,
                &with_loans(index, term, lending.flat_map(|it| &it.subjects)),
            )
        };
        let weights = query.terms.iter().enumerate().map(add).collect();
        let is_of_tests = query.is_of_tests();
        let share = |(path, score): (&&str, &f32)| match path {
            _ if *score == 0.0 && pointers.is_empty() => 0.0,
            path if kinds::is_test(path) && is_of_tests => 1.0,
            path if kinds::is_test(path) => TEST_SHARE,
            path if is_of_tests || kinds::is_aside(path) => ASIDE_SHARE,
            _ => 1.0,
        };
        let shares = Vec::from_iter(paths.iter().zip(&tally.of_files).map(share));
        tally.scale_to_best(&shares);
        tally.point(pointers);
        let fitting = tally
            .of_files
            .iter_mut()
            .zip(&index.churn)
            .filter(|(score, _)| **score > 0.0);
        fitting.for_each(|(score, churn)| *score += CHURN * churn);
        let mut scores = tally.joined(&shares);
        let frames = pointers
            .iter()
            .filter(|it| it.has_line && it.sureness == 1.0 && shares[it.file] > TEST_SHARE);
        raise_frames(
            &mut scores,
            frames.filter_map(|it| it.passage),
            query.is_bare_trace(),
        );
        Ranking { scores, weights }
    }
}

/// Puts the deepest frames near the best passage, or above it if nothing else was said.
fn raise_frames(scores: &mut [f32], frames: impl Iterator<Item = usize>, is_all: bool) {
    let best = scores.iter().copied().fold(0.0, f32::max) * if is_all { 1.1 } else { 1.0 };
    let mut seen = FxHashSet::default();
    for (at, share) in frames.filter(|it| seen.insert(*it)).zip(FRAME_SHARES) {
        scores[at] = scores[at].max(best * share);
    }
}

/// The postings of a term, as if the subjects of the statements that have it had it too.
fn with_loans<'a>(
    index: &Index,
    term: &Term,
    subjects: impl Iterator<Item = &'a Subject>,
) -> Vec<Posting> {
    let mut list = index.postings[term.number as usize].clone();
    for Subject { file, passage } in subjects {
        let text = passage.unwrap_or(index.files[*file].start) as u32;
        let at = list.binary_search_by_key(&text, |it| it.text);
        let at = at.unwrap_or_else(|at| {
            list.insert(
                at,
                Posting {
                    text,
                    weights: [0, 0],
                },
            );
            at
        });
        list[at].weights[0] = list[at].weights[0].saturating_add(LENT_TIMES);
    }
    list
}

/// How often a word counts in a text of this length, where the usual is 1.
fn evened(times: f32, length: f32) -> f32 {
    times / (1.0 - LENGTH_SHARE + LENGTH_SHARE * length)
}

fn saturated(times: f32) -> f32 {
    times * (SATURATION + 1.0) / (times + SATURATION)
}

/// The sum of the first of two weights for a word in a name, and the second for one in what is around that.
fn by_place(posting: &Posting, (name, outer): (f32, f32)) -> f32 {
    let elsewhere = posting.weights[1];
    name * f32::from(elsewhere % IS_NAME >= IN_NAME)
        + outer * f32::from(elsewhere % IN_NAME >= IN_OUTER)
}

impl<'a> Tally<'a> {
    fn new(index: &'a Index) -> Tally<'a> {
        let size = |own: &std::ops::Range<usize>| {
            index.entries[own.clone()]
                .iter()
                .map(|it| it.length as f32)
                .sum()
        };
        let sizes: Vec<f32> = index.files.iter().map(size).collect();
        let total = sizes.iter().sum::<f32>().max(1.0);
        Tally {
            usual_size: total / sizes.len() as f32,
            usual_length: total / index.entries.len() as f32,
            of_passages: vec![0.0; index.entries.len()],
            of_files: vec![0.0; sizes.len()],
            index,
            sizes,
        }
    }

    /// Counts a term, and gives its weight.
    fn add(&mut self, term: &Term, list: &[Posting]) -> f32 {
        let (index, mut by_file, mut rest) = (self.index, Vec::new(), list);
        while let Some(first) = rest.first() {
            let file = index.file_of(first.text as usize);
            let (own, others) = rest
                .split_at(rest.partition_point(|it| (it.text as usize) < index.files[file].end));
            let (path, passages) =
                own.split_at(usize::from(first.text as usize == index.files[file].start));
            by_file.push((file, path, passages));
            rest = others;
        }
        let among_files = |with: usize| term.stress * analyse::rarity(self.sizes.len(), with);
        let in_files = among_files(by_file.len());
        let in_paths = among_files(by_file.iter().filter(|it| !it.1.is_empty()).count());
        let weight = term.stress * analyse::rarity(index.entries.len(), list.len());
        let is_name = |it: &Posting| it.weights[1] >= IS_NAME;
        let namesakes = list.iter().filter(|it| is_name(it)).count().max(1) as f32;
        let as_name = if term.spelling == Spelling::Code {
            WHOLE_NAME.0
        } else {
            WHOLE_NAME.1
        } / namesakes.sqrt();
        for (file, path, passages) in by_file {
            for posting in passages {
                let at = posting.text as usize;
                let times = evened(
                    posting.weights[0].into(),
                    index.entries[at].length as f32 / self.usual_length,
                );
                let times = times + by_place(posting, (NAME_TIMES, OUTER_TIMES));
                self.of_passages[at] +=
                    weight * (saturated(times) + as_name * f32::from(is_name(posting)));
            }
            let times = path
                .iter()
                .chain(passages)
                .map(|it| f32::from(it.weights[0]))
                .sum();
            self.of_files[file] += in_files
                * saturated(evened(times, self.sizes[file] / self.usual_size))
                + path
                    .iter()
                    .map(|it| in_paths * by_place(it, IN_PATH))
                    .sum::<f32>();
        }
        match term.spelling {
            Spelling::Pair if list.is_empty() => 0.0,
            _ => weight,
        }
    }

    /// Makes 1 of the best of each kind, given the share that each file keeps.
    fn scale_to_best(&mut self, shares: &[f32]) {
        let (mut passage, mut file) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
        for ((own, score), share) in self.index.files.iter().zip(&self.of_files).zip(shares) {
            passage = self.of_passages[own.clone()]
                .iter()
                .fold(passage, |best, it| best.max(it * share));
            file = file.max(score * share);
        }
        self.of_passages.iter_mut().for_each(|it| *it /= passage);
        self.of_files.iter_mut().for_each(|it| *it /= file);
    }

    fn point(&mut self, pointers: &[Pointer]) {
        let (mut files, mut passages) = (FxHashMap::<usize, f32>::default(), FxHashMap::default());
        for Pointer {
            file,
            passage,
            sureness,
            ..
        } in pointers
        {
            let own = files.entry(*file).or_default();
            *own = own.max(*sureness);
            passages.extend(passage.map(|it| (it, *sureness)));
        }
        let spread = (files.len() as f32).sqrt();
        files
            .into_iter()
            .for_each(|(at, it)| self.of_files[at] += NAMED.0 * it / spread);
        passages
            .into_iter()
            .for_each(|(at, it)| self.of_passages[at] += NAMED.1 * it);
    }

    /// The score of each passage, with that of its file.
    fn joined(mut self, shares: &[f32]) -> Vec<f32> {
        for ((own, of_file), share) in self.index.files.iter().zip(self.of_files).zip(shares) {
            let scores = self.of_passages[own.clone()]
                .get_mut(1..)
                .unwrap_or_default();
            // A file that only its path speaks for is shown by its first passage.
            let is_blank = scores.iter().all(|it| *it == 0.0);
            let fitting = scores
                .iter_mut()
                .enumerate()
                .filter(|(at, it)| **it > 0.0 || (is_blank && *at == 0));
            fitting.for_each(|(_, score)| *score = (*score + of_file) * share);
        }
        self.of_passages
    }
}
