//! An inverted index of short texts, for only the terms that will be asked about.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analyse::{self, Vocabulary};

/// How many postings one query walks. Its commoner terms only add to the candidates that the rarer ones found.
const WALKED: usize = 2500;
const CANDIDATES: usize = 300;

pub struct Inverted {
    /// For each term, the numbers of the texts that have it, in order.
    postings: Vec<Vec<u32>>,
    /// The terms of each text.
    lengths: Vec<u16>,
    /// The number of the first text of each page, and then of all texts.
    firsts: Vec<usize>,
    usual_length: f32,
}

/// The best few of some scored texts, best first; of equals, the earlier.
pub fn best(mut scored: Vec<(usize, f32)>) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if scored.len() > CANDIDATES {
        scored.select_nth_unstable_by(CANDIDATES, order);
        scored.truncate(CANDIDATES);
    }
    scored.sort_unstable_by(order);
    scored
}

impl Inverted {
    pub fn build(vocabulary: &Vocabulary, files: &[&str], texts_of: impl Fn(&str) -> Vec<String> + Sync) -> Inverted {
        let mut index = Inverted {
            postings: vec![Vec::new(); vocabulary.size()],
            lengths: Vec::new(),
            firsts: vec![0],
            usual_length: 1.0,
        };
        let analyse = |matcher: &mut analyse::Matcher, file: &&str| {
            let analyse_text = |text: String| {
                let (mut terms, mut length) = (Vec::new(), 0u16);
                analyse::scan(&text, |word, _| {
                    length = length.saturating_add(1);
                    terms.extend(matcher.term(word));
                });
                terms.sort_unstable();
                terms.dedup();
                (terms, length)
            };
            texts_of(file).into_iter().map(analyse_text).collect::<Vec<_>>()
        };
        for batch in files.chunks(8192) {
            for texts in
                batch.par_iter().with_min_len(512).map_init(|| vocabulary.matcher(), analyse).collect::<Vec<_>>()
            {
                for (terms, length) in texts {
                    terms.iter().for_each(|term| index.postings[*term as usize].push(index.lengths.len() as u32));
                    index.lengths.push(length);
                }
                index.firsts.push(index.lengths.len());
            }
        }
        index.usual_length =
            (index.lengths.iter().map(|it| f64::from(*it)).sum::<f64>() / index.size().max(1) as f64).max(1.0) as f32;
        index
    }

    pub fn size(&self) -> usize {
        self.lengths.len()
    }

    pub fn numbers_of(&self, page: usize) -> Range<usize> {
        self.firsts[page]..self.firsts[page + 1]
    }

    pub fn number(&self, page: usize, index: usize) -> usize {
        self.firsts[page] + index
    }

    /// The page of a text, and its place among the page's.
    pub fn place(&self, number: usize) -> (usize, usize) {
        let page = self.firsts.partition_point(|first| *first <= number) - 1;
        (page, number - self.firsts[page])
    }

    /// The texts most like one with these terms, by BM25, as shares of what a perfect match would get.
    pub fn rank(&self, terms: &[u32]) -> Vec<(usize, f32)> {
        let mut terms = terms.to_vec();
        terms.sort_unstable_by_key(|term| (self.postings[*term as usize].len(), *term));
        terms.dedup();
        let lists: Vec<(&[u32], f32)> = terms
            .iter()
            .map(|term| &self.postings[*term as usize][..])
            .map(|list| (list, analyse::rarity(self.size(), list.len())))
            .collect();
        let rare = lists
            .iter()
            .scan(0, |walked, (list, _)| Some(std::mem::replace(walked, *walked + list.len())))
            .take_while(|walked| *walked < WALKED)
            .count();
        let mut sums = FxHashMap::<u32, f32>::default();
        for (list, rarity) in &lists[..rare] {
            list.iter().take(4 * WALKED).for_each(|number| *sums.entry(*number).or_default() += rarity);
        }
        let evened =
            |number: usize| 2.2 / (1.0 + 1.2 * (0.5 + 0.5 * f32::from(self.lengths[number]) / self.usual_length));
        let mut candidates =
            best(sums.into_iter().map(|(number, sum)| (number as usize, sum * evened(number as usize))).collect());
        let perfect: f32 = lists.iter().map(|(_, rarity)| rarity).sum();
        for (number, score) in &mut candidates {
            let common: f32 = lists[rare..]
                .iter()
                .filter(|(list, _)| list.binary_search(&(*number as u32)).is_ok())
                .map(|(_, rarity)| rarity)
                .sum();
            *score = (*score + common * evened(*number)) / perfect;
        }
        best(candidates)
    }
}
