//! `okf-search`: BM25F over the files as they are now. One pass counts the terms of all queries; only hits are read again.

mod collection;
mod document;
mod hops;
mod near;
mod query;
mod vectors;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::{PageRef, Place};
use okf_evidence::Standing;
use okf_stream::parallel;
use okf_text::analyse::Vocabulary;

use serde::Serialize;

use crate::semantic::{self, Embedder};
use collection::Collection;
pub use collection::Corpus;
use hops::Hops;
pub use near::near_miss;
use query::Query;

const DEPRECATED_SHARE: f32 = 0.5;

/// How a search is made.
#[derive(Default)]
pub struct Search {
    /// The hits for each query.
    pub k: usize,
    /// How many links or mentions are followed from the best hits.
    pub hops: usize,
    pub embedder: Option<Embedder>,
    pub now: Timestamp,
}

/// A hit, as a `page` record.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "page")]
pub struct Hit {
    #[serde(flatten)]
    place: Place,
    title: String,
    score: f64,
    line: usize,
    snippet: String,
    query: String,
    /// The id of the page that led to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    #[serde(flatten)]
    passage: Option<Excerpt>,
    #[serde(flatten)]
    standing: Standing,
    #[serde(skip)]
    pub incoming: Option<okf_stream::Record>,
}

/// What a hit in a source has besides.
#[derive(Serialize)]
struct Excerpt {
    lines: (usize, usize),
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    text: String,
}

/// The queries, and what the corpus has of their terms.
fn prepare<'a>(
    queries: &[String],
    corpus: &'a Corpus,
    now: Timestamp,
) -> (Vec<Query>, Vocabulary, Collection<'a>) {
    let mut vocabulary = Vocabulary::default();
    let mut queries: Vec<Query> = queries
        .iter()
        .map(|query| Query::parse(query, &mut vocabulary))
        .collect();
    let collection = Collection::read(corpus, &vocabulary, now);
    queries
        .iter_mut()
        .for_each(|query| query.fall_back(|term| collection.is_found(term)));
    (queries, vocabulary, collection)
}

impl Search {
    /// The best pages for each query.
    pub fn run(&self, texts: &[String], corpus: &Corpus) -> Result<Vec<Vec<Hit>>> {
        let (queries, vocabulary, collection) = prepare(texts, corpus, self.now);
        let embedder = self
            .embedder
            .as_ref()
            .filter(|_| !collection.documents.is_empty());
        let cosines = embedder
            .map(|it| vectors::cosines(texts, corpus, it))
            .transpose()?;
        let hops = (self.hops > 0).then(|| Hops::new(&collection));
        let answer = |(index, query): (usize, &Query)| {
            let mut scores = collection.scores(query);
            if let Some(hops) = &hops {
                hops.boost_named(query, &vocabulary, &mut scores);
            }
            if let Some(cosines) = &cosines {
                let cosines: Vec<f32> = cosines
                    .iter()
                    .filter_map(|it| it.get(index).copied())
                    .collect();
                semantic::blend(&mut scores, &cosines, 0.5);
            }
            let via = hops
                .as_ref()
                .map(|hops| hops.spread(&mut scores, self.hops))
                .unwrap_or_default();
            let mut matcher = vocabulary.matcher();
            let hit = |(number, score): (usize, f32)| {
                let (at, page, passage) = (
                    corpus.at(number),
                    corpus.read(number),
                    corpus.passage(number),
                );
                if !query.has_phrases(&page.text, &mut matcher) {
                    return None;
                }
                let (line, snippet) =
                    query.best_line(&page, &mut matcher, |term| collection.rarity(term));
                Some(Hit {
                    place: at.place(),
                    title: passage
                        .map_or_else(|| page.title(&at.file), |it| &it.title)
                        .to_owned(),
                    score: (f64::from(score) * 1e4).round() / 1e4,
                    line: passage.map_or(line, |it| it.lines.0 + line - 1),
                    snippet,
                    query: query.text.clone(),
                    via: via
                        .get(&number)
                        .map(|seed| corpus.at(*seed).id().to_owned()),
                    passage: passage.map(|it| Excerpt {
                        lines: it.lines,
                        place: it.place.clone(),
                        text: it.text.clone(),
                    }),
                    standing: passage.map_or_else(
                        || collection.assessor.standing(at, &page),
                        |_| Standing::default(),
                    ),
                    incoming: at.record.clone(),
                })
            };
            ranked(&collection, query, scores)
                .into_iter()
                .filter_map(hit)
                .take(self.k)
                .collect()
        };
        Ok(parallel::map(queries.iter().enumerate().collect(), answer))
    }
}

/// The documents that may answer, best first. A replaced page hands its score to its successor, and keeps half.
fn ranked(collection: &Collection, query: &Query, mut scores: Vec<f32>) -> Vec<(usize, f32)> {
    for old in 0..scores.len() {
        let successor = (scores[old] > 0.0)
            .then(|| collection.successor(old))
            .flatten();
        if let Some(new) =
            successor.and_then(|file| collection.number_of(&collection.corpus.at(old).root, &file))
        {
            scores[new] = scores[new].max(scores[old]);
        }
    }
    let may_answer = |(number, score): &(usize, f32)| {
        *score > 0.0
            && query
                .phrases
                .iter()
                .flatten()
                .all(|term| collection.has(*number, *term))
    };
    let weighed = |(number, score)| {
        (
            number,
            if collection.is_superseded(number) {
                score * DEPRECATED_SHARE
            } else {
                score
            },
        )
    };
    let mut ranked: Vec<(usize, f32)> = scores
        .into_iter()
        .enumerate()
        .filter(may_answer)
        .map(weighed)
        .collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

/// The score of each page for a query, with one hop.
pub fn scores(query: &str, pages: Vec<PageRef>, now: Timestamp) -> Vec<(PageRef, f32)> {
    let corpus = Corpus {
        pages,
        ..Corpus::default()
    };
    let (queries, vocabulary, collection) = prepare(&[query.to_owned()], &corpus, now);
    let mut scores = collection.scores(&queries[0]);
    let hops = Hops::new(&collection);
    hops.boost_named(&queries[0], &vocabulary, &mut scores);
    hops.spread(&mut scores, 1);
    corpus.pages.iter().cloned().zip(scores).collect()
}
