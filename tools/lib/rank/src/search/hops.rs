//! Following the best hits to the pages that they link to or name, since an answer often lies one page on.

use std::collections::BTreeMap;

use okf_text::analyse;
use okf_text::markdown::Link;
use okf_text::mentions::Names;
use okf_text::text;
use okf_text::vocabulary::Vocabulary;
use rustc_hash::FxHashMap;

use super::collection::Collection;
use super::query::Query;

/// The hits that are followed at each hop.
const SEEDS: usize = 3;
/// The share of its score that a page passes to its only neighbour.
const SHARE: f32 = 0.8;

/// The pages of a collection, by the names under which prose may mention them.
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
            let mut rarity = 0.0;
            analyse::scan(words, |word, _| {
                let term = vocabulary
                    .number_of_word(word)
                    .filter(|it| query.terms.contains(it));
                rarity += term.map_or(0.0, |it| self.collection.rarity(it));
            });
            for &page in pages {
                scores[page] += rarity * (analyse::SATURATION + 1.0) * sureness(words, pages.len());
            }
        }
    }

    /// The pages whose names stand in a query, each with how surely it means them.
    pub fn named_by(&self, query: &str) -> BTreeMap<usize, f32> {
        let mut named = BTreeMap::new();
        for (span, pages) in self.names.find(query) {
            let sureness = sureness(&query[span], pages.len());
            named.extend(pages.iter().map(|page| (*page, sureness)));
        }
        named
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
        let page = corpus.read(number);
        let is_page = corpus.passage(number).is_none();
        let links = okf_bundle::field_links(&page);
        let links = links.iter().chain(page.links()).filter(|_| is_page);
        self.named_in(number, page.body_text(), links)
    }

    /// The same for some prose of a page, which has these links.
    pub fn named_in<'l>(
        &self,
        number: usize,
        prose: &str,
        links: impl IntoIterator<Item = &'l Link>,
    ) -> BTreeMap<usize, f32> {
        let mut neighbours = BTreeMap::<usize, f32>::new();
        for (span, pages) in self.names.find(prose) {
            let sureness = sureness(&prose[span], pages.len());
            // A page that uses its own name does not mean its namesakes.
            for &page in pages.iter().filter(|_| !pages.contains(&number)) {
                let surest = neighbours.entry(page).or_insert(sureness);
                *surest = surest.max(sureness);
            }
        }
        let (collection, at) = (self.collection, self.collection.corpus.at(number));
        let target = |link: &Link| collection.assessor.bundle(&at.root).resolve(&at.file, link);
        let targets = links.into_iter().filter_map(target);
        let linked = targets.filter_map(|it| collection.number_of(&at.root, &it.file));
        neighbours.extend(linked.filter(|it| *it != number).map(|it| (it, 1.0)));
        neighbours
    }
}
