//! An inverted index of short texts, for only the terms that will be asked about.

use std::ops::Range;

use okf_cache::postings::{self, Posting};
use okf_cache::{Fact, Shelf};
use okf_text::analyse;
use okf_text::vocabulary::Vocabulary;
use rustc_hash::FxHashMap;

/// How many postings one query walks. Its commoner terms only add to the candidates that the rarer ones found.
const WALKED: usize = 2500;
/// How many texts a query gives at most.
const CANDIDATES: usize = 300;

/// A statement often says only "it", so a term in the title of its page tells more than one in its words.
const SUBJECT_WEIGHT: f32 = 2.0;

/// What is indexed of a page.
#[derive(Default)]
pub struct Texts {
    /// It counts as a field of each text.
    pub subject: String,
    pub texts: Vec<String>,
    /// Whether the page says that it replaces another.
    pub supersedes: bool,
}

pub struct Inverted {
    /// For each term, the texts that have it, in order.
    postings: Vec<Vec<Posting>>,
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
    /// `texts_of` reads a file of the shelf. Beside the index comes each file's `supersedes`.
    pub fn build(
        shelf: &Shelf,
        vocabulary: &Vocabulary,
        texts_of: impl Fn(&str) -> Fact<Texts> + Sync,
    ) -> (Inverted, Vec<bool>) {
        let gathered = postings::gather(shelf, vocabulary, |file, counter| {
            let Fact { value: page, lasts } = texts_of(shelf.files()[file]);
            let count = |text: &String| {
                let mut length = 0u16;
                analyse::scan(text, |word, _| {
                    length = length.saturating_add(1);
                    counter.add(word, [1, 0]);
                });
                analyse::scan(&page.subject, |word, _| counter.add(word, [0, 1]));
                counter.end_text();
                length
            };
            let lengths: Vec<u16> = page.texts.iter().map(count).collect();
            let value = (lengths, page.supersedes);
            Fact { value, lasts }
        });
        let (mut lengths, mut firsts) = (Vec::<u16>::new(), vec![0]);
        for (of_page, _) in &gathered.facts {
            lengths.extend(of_page);
            firsts.push(lengths.len());
        }
        let total: f64 = lengths.iter().copied().map(f64::from).sum();
        let index = Inverted {
            postings: gathered.postings,
            usual_length: (total / lengths.len().max(1) as f64).max(1.0) as f32,
            lengths,
            firsts,
        };
        let supersedes = gathered.facts.iter().map(|(_, supersedes)| *supersedes);
        (index, supersedes.collect())
    }

    pub fn size(&self) -> usize {
        self.lengths.len()
    }

    /// From 1, for a term that one text has, down towards 0.
    pub fn rarity(&self, term: u32) -> f64 {
        let weight = |with: usize| (self.size() as f64 / with.max(1) as f64).ln_1p();
        weight(self.postings[term as usize].len()) / weight(1)
    }

    /// The `most` rarest of some terms that more than one text has.
    pub fn rarest_shared(&self, terms: &[u32], most: usize) -> Vec<u32> {
        let texts = |term: &u32| self.postings[*term as usize].len();
        let mut shared = terms.to_vec();
        shared.retain(|term| texts(term) > 1);
        shared.sort_by_key(texts);
        shared.truncate(most);
        shared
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

    /// How much of a term's rarity a text earns, from 0 to 1.
    fn share(&self, posting: Posting) -> f32 {
        let length = f32::from(self.lengths[posting.text as usize]) / self.usual_length;
        let [in_text, in_subject] = posting.weights.map(|weight| f32::from(weight > 0));
        let count = SUBJECT_WEIGHT * in_subject + in_text / (0.5 + 0.5 * length);
        count / (count + analyse::SATURATION)
    }

    /// The texts most like one with these terms, by BM25F, scaled to lie between 0 and 1.
    pub fn rank(&self, terms: &[u32]) -> Vec<(usize, f32)> {
        let mut terms = terms.to_vec();
        terms.sort_unstable_by_key(|term| (self.postings[*term as usize].len(), *term));
        terms.dedup();
        let lists: Vec<(&[Posting], f32)> = terms
            .iter()
            .map(|term| &self.postings[*term as usize][..])
            .map(|list| (list, analyse::rarity(self.size(), list.len())))
            .collect();
        let (mut rare, mut walked) = (0, 0);
        let mut sums = FxHashMap::<usize, f32>::default();
        while walked < WALKED
            && let Some((list, rarity)) = lists.get(rare)
        {
            for posting in list.iter().take(4 * WALKED) {
                *sums.entry(posting.text as usize).or_default() += rarity * self.share(*posting);
            }
            walked += list.len();
            rare += 1;
        }
        let mut candidates = best(sums.into_iter().collect());
        let perfect: f32 = lists.iter().map(|(_, rarity)| rarity).sum();
        for (number, score) in &mut candidates {
            let earned = |(list, rarity): &(&[Posting], f32)| {
                let at = list.binary_search_by_key(number, |posting| posting.text as usize);
                Some(rarity * self.share(list[at.ok()?]))
            };
            *score = (*score + lists[rare..].iter().filter_map(earned).sum::<f32>()) / perfect;
        }
        best(candidates)
    }
}
