//! Following the best hits to the pages that they link to or name, since an answer often lies one page on.

use std::collections::BTreeMap;

use okf_text::analyse::{self, Vocabulary};
use okf_text::mentions::Names;
use okf_text::text;
use rustc_hash::FxHashMap;

use super::collection::Collection;
use super::query::Query;

/// The hits that are followed at each hop.
const SEEDS: usize = 3;
/// The share of its score that a page passes to its only neighbour.
const SHARE: f32 = 0.8;

pub struct Hops<'a> {
    collection: &'a Collection<'a>,
    names: Names,
}

/// How sure it is that some words mean one page of this name. A common noun is more often just a word.
fn sureness(words: &str, namesakes: usize) -> f32 {
    let is_one_word = text::words(words).nth(1).is_none() && !words.contains(text::is_unspaced);
    let is_lower_case = words.contains(char::is_lowercase) && !words.contains(char::is_uppercase);
    let halved = |holds: bool| if holds { 0.5 } else { 1.0 };
    halved(is_one_word) * halved(is_lower_case) / (namesakes as f32).sqrt()
}

impl<'a> Hops<'a> {
    pub fn new(collection: &'a Collection<'a>) -> Hops<'a> {
        let documents = collection.documents.iter().enumerate();
        let names = documents
            .flat_map(|(number, it)| it.mention_keys.iter().map(move |key| (*key, number)));
        Hops {
            collection,
            names: names.collect(),
        }
    }

    /// Raises the pages whose names stand in the query, each by as much as those words can give.
    pub fn boost_named(&self, query: &Query, vocabulary: &Vocabulary, scores: &mut [f32]) {
        for (span, pages) in self.names.find(&query.text) {
            let words = &query.text[span];
            let terms = analyse::terms(words);
            let known = terms.iter().filter_map(|term| vocabulary.number(term));
            let rarity: f32 = known.map(|term| self.collection.rarity(term)).sum();
            for &page in pages {
                scores[page] += rarity * (analyse::SATURATION + 1.0) * sureness(words, pages.len());
            }
        }
    }

    /// Passes scores on, `hops` times. Gives the page by which each came that owes most of its score to another.
    pub fn spread(&self, scores: &mut [f32], hops: usize) -> FxHashMap<usize, usize> {
        let (own, mut via) = (scores.to_vec(), FxHashMap::default());
        let mut reached: Vec<usize> = (0..scores.len()).filter(|it| scores[*it] > 0.0).collect();
        let mut followed = Vec::new();
        for _ in 0..hops {
            reached.retain(|it| !followed.contains(it));
            reached.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
            let best = reached.drain(..).take(SEEDS);
            let seeds: Vec<(usize, f32)> = best.map(|seed| (seed, scores[seed])).collect();
            if seeds.is_empty() {
                break;
            }
            for (seed, score) in seeds {
                followed.push(seed);
                let neighbours = self.neighbours(seed);
                // A page that leads everywhere says little about any one place.
                let share = SHARE / neighbours.values().sum::<f32>().max(1.0).powf(0.25);
                for (page, strength) in neighbours {
                    // It closes a part of the gap, so a page never passes the one that led to it.
                    let raised = own[page] + (score - own[page]) * share * strength;
                    if raised > scores[page] && score > own[page] {
                        scores[page] = raised;
                        reached.push(page);
                        via.extend((raised > 2.0 * own[page]).then_some((page, seed)));
                    }
                }
            }
            reached.sort_unstable();
            reached.dedup();
        }
        via
    }

    /// The given pages that one links to or names, each with how surely it does.
    fn neighbours(&self, number: usize) -> BTreeMap<usize, f32> {
        let corpus = self.collection.corpus;
        let (at, page) = (corpus.at(number), corpus.read(number));
        let mut neighbours = BTreeMap::<usize, f32>::new();
        for (span, pages) in self.names.find(page.body_text()) {
            let sureness = sureness(&page.body_text()[span], pages.len());
            // A page that uses its own name does not mean its namesakes.
            for &page in pages.iter().filter(|_| !pages.contains(&number)) {
                let surest = neighbours.entry(page).or_insert(sureness);
                *surest = surest.max(sureness);
            }
        }
        let has_links = !page.links().is_empty() || !okf_bundle::field_links(&page).is_empty();
        if has_links && corpus.passage(number).is_none() {
            let bundle = self.collection.assessor.bundle(&at.root);
            let linked = bundle
                .links(&at.file, &page)
                .filter_map(|(_, it)| self.collection.number_of(&at.root, &it.file));
            neighbours.extend(linked.filter(|it| *it != number).map(|it| (it, 1.0)));
        }
        neighbours
    }
}
