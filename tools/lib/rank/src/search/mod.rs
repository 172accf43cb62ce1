//! `okf-search`: BM25F over the files as they are now. One pass counts the terms of all queries; only hits are read again.

mod collection;
mod document;
mod hops;
mod near;
mod query;
pub mod vectors;
pub mod weights;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::{PageRef, Passage, Place, Resource, sources};
use okf_cache::Shelf;
use okf_evidence::Standing;
use okf_stream::parallel;
use okf_text::language::Language;
use okf_text::vocabulary::{Matcher, Vocabulary};
use okf_text::{analyse, markdown, text};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::semantic::{self, Embedder};
pub use collection::{Collection, Corpus};
pub use document::{Document, count, name_hash, resource_hash};
pub use hops::Hops;
pub use near::near_miss;
pub use query::Query;
use vectors::Compass;
pub use weights::WHOLE;
use weights::{DEPRECATED_SHARE, READ_SHARE};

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
    from: &'static str,
    lines: (usize, usize),
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    text: String,
}

/// The queries, and what the corpus has of their terms.
fn prepare<'a>(
    texts: &[String],
    corpus: &'a Corpus,
    now: Timestamp,
) -> (Vec<Query>, Vocabulary, Collection<'a>) {
    let mut vocabulary = Vocabulary::default();
    let usual = corpus.language();
    let parse = |text: &String| {
        // Its language only says which words to leave out, which is not worth the detector where all looks English.
        let is_plain = usual.is_english() && text.is_ascii();
        Query::parse(
            text,
            if is_plain {
                usual
            } else {
                Language::of(text, usual)
            },
            &mut vocabulary,
        )
    };
    let mut queries: Vec<Query> = texts.iter().map(parse).collect();
    let collection = Collection::read(corpus, &vocabulary, now);
    for query in &mut queries {
        query.fall_back(|term| collection.is_found(term));
    }
    (queries, vocabulary, collection)
}

impl Search {
    /// The best pages for each query.
    pub fn run(&self, texts: &[String], corpus: &Corpus) -> Result<Vec<Vec<Hit>>> {
        let (queries, vocabulary, collection) = prepare(texts, corpus, self.now);
        let cosines = match &self.embedder {
            Some(embedder) if !collection.documents.is_empty() => {
                let embedder = &embedder.speaking(corpus.language());
                let compass =
                    Compass::new(embedder, texts, Shelf::is_worthwhile(corpus.pages.len()))?;
                Some(vectors::of_documents(&compass, corpus)?)
            }
            _ => None,
        };
        let hops = (self.hops > 0).then(|| Hops::new(&collection));
        let answer = |(index, query): (usize, &Query)| {
            let mut scores = collection.scores(query);
            if let Some(hops) = &hops {
                hops.boost_named(query, &vocabulary, &mut scores);
            }
            if let Some(cosines) = &cosines {
                let of_query = cosines.iter().filter_map(|row| row.get(index).copied());
                semantic::blend(&mut scores, &Vec::from_iter(of_query), 0.5);
            }
            let via = match &hops {
                Some(hops) => hops.spread(&mut scores, self.hops),
                None => Default::default(),
            };
            let mut matcher = vocabulary.matcher();
            let ranked = ranked(&collection, query, scores).into_iter();
            let hits = ranked.filter_map(|(number, score)| {
                let mut hit = Hit::read(&collection, query, &mut matcher, number, score)?;
                let seed = via.get(&number);
                hit.via = seed.map(|seed| corpus.at(*seed).id().to_owned());
                Some(hit)
            });
            hits.take(self.k).collect()
        };
        Ok(parallel::map(queries.iter().enumerate().collect(), answer))
    }
}

impl Hit {
    /// Reads a document again. It is no hit if it lacks a phrase of the query.
    fn read(
        collection: &Collection,
        query: &Query,
        matcher: &mut Matcher,
        number: usize,
        score: f32,
    ) -> Option<Hit> {
        let corpus = collection.corpus;
        let (at, page) = (corpus.at(number), corpus.read(number));
        matcher.speak(collection.documents[number].language);
        if !query.has_phrases(&page.text, matcher) {
            return None;
        }
        let (line, snippet) = query.best_line(&page, matcher, |term| collection.rarity(term));
        let passage = corpus.passage(number);
        let standing = match passage {
            Some(_) => Standing::default(),
            None => collection.assessor.standing(at, &at.read()),
        };
        // Until a writer has mended a statement, its correction is shown in its place.
        let line_key = || {
            text::statement_key(&markdown::plain_text(
                page.text
                    .lines()
                    .nth(line.saturating_sub(1))
                    .unwrap_or_default(),
            ))
        };
        let corrected = standing.corrected.iter().find(|it| {
            line_key().contains(&text::statement_key(&it.statement))
                || analyse::share_in(&it.statement, &snippet) > 0.8
        });
        let snippet = corrected.map_or(snippet.clone(), |it| {
            format!("(Corrected) {}", text::shorten(&it.correction, 300))
        });
        let title = passage.map_or_else(|| page.title(&at.file), |passage| &passage.title);
        Some(Hit {
            place: at.place(),
            title: title.to_owned(),
            score: (f64::from(score) * 1e4).round() / 1e4,
            line: passage.map_or(line, |passage| passage.lines.0 + line - 1),
            snippet,
            query: query.text.clone(),
            via: None,
            passage: passage.map(|passage| Excerpt {
                from: "source",
                lines: passage.lines,
                place: passage.place.clone(),
                text: passage.text.clone(),
            }),
            standing,
            incoming: at.record.clone(),
        })
    }
}

/// The documents that may answer, best first. A replaced page hands its score to its successor, and keeps half.
fn ranked(collection: &Collection, query: &Query, mut scores: Vec<f32>) -> Vec<(usize, f32)> {
    for old in 0..scores.len() {
        if scores[old] > 0.0
            && let Some(file) = collection.successor(old)
            && let Some(new) = collection.number_of(&collection.corpus.at(old).root, &file)
        {
            scores[new] = scores[new].max(scores[old]);
        }
    }
    leave_imports_out(collection, &mut scores);
    put_sources_below(collection, &mut scores);
    let may_answer = |&(number, score): &(usize, f32)| {
        let mut needed = query.phrases.iter().flatten();
        score > 0.0 && needed.all(|term| collection.has(number, *term))
    };
    let mut ranked = Vec::from_iter(scores.into_iter().enumerate().filter(may_answer));
    for (number, score) in &mut ranked {
        if collection.is_superseded(*number) {
            *score *= DEPRECATED_SHARE;
        }
    }
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

/// The page of a source is no hit beside the passages of that source.
fn leave_imports_out(collection: &Collection, scores: &mut [f32]) {
    let files = collection
        .corpus
        .passages
        .iter()
        .map(|it| sources::file_of(&it.at.root, &it.at.root.path(&it.at.file)));
    let searched: FxHashSet<String> = files.collect();
    for (document, score) in collection.documents.iter().zip(scores) {
        if document
            .record
            .as_ref()
            .is_some_and(|it| searched.contains(&it.source))
        {
            *score = 0.0;
        }
    }
}

/// A source that has been read ranks below the pages made from it, if any of them fits at all.
fn put_sources_below(collection: &Collection, scores: &mut [f32]) {
    let (corpus, documents) = (collection.corpus, &collection.documents);
    let mut of_pages = FxHashMap::<u32, f32>::default();
    for (document, score) in documents
        .iter()
        .zip(&*scores)
        .filter(|(_, score)| **score > 0.0)
    {
        let is_written = document.record.is_none() && !document.is_section_page;
        for source in document.cites.iter().filter(|_| is_written) {
            let best = of_pages.entry(*source).or_default();
            *best = best.max(*score);
        }
    }
    if of_pages.is_empty() {
        return;
    }
    let records = documents.iter().filter_map(|it| it.record.as_deref());
    let kept: FxHashMap<&String, &String> = records
        .filter_map(|it| Some((&it.source, it.resource.as_ref()?)))
        .collect();
    for (number, score) in scores
        .iter_mut()
        .enumerate()
        .filter(|(_, score)| **score > 0.0)
    {
        let file = match (&documents[number].record, corpus.passage(number)) {
            (Some(record), _) => record.source.clone(),
            (_, Some(Passage { at, .. })) => sources::file_of(&at.root, &at.root.path(&at.file)),
            _ => continue,
        };
        let resource = kept
            .get(&file)
            .map_or_else(|| Resource::in_project(&file).file, |it| (*it).clone());
        if let Some(best) = of_pages.get(&resource_hash(&resource)) {
            *score = score.min(*best) * READ_SHARE;
        }
    }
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
