//! `okf-search`: BM25F over the files as they are now. One pass counts the terms of all queries; only hits are read again.

mod document;
mod query;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::{Page, PageRef, Place, Root};
use okf_evidence::{Assessor, Standing};
use okf_stream::parallel;
use okf_text::analyse::{self, SATURATION, Vocabulary};
use okf_text::{text, tokens};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::semantic::{self, Embedder};
use document::Document;
use query::Query;

/// BM25's usual setting for how far length is evened out.
const LENGTH_SHARE: f32 = 0.75;
const DEPRECATED_SHARE: f32 = 0.5;
/// Small enough for the window of any embedding model in common use.
const PIECE_TOKENS: usize = 350;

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
    #[serde(flatten)]
    standing: Standing,
    #[serde(skip)]
    pub incoming: Option<okf_stream::Record>,
}

struct Collection {
    documents: Vec<Document>,
    /// For each term, the documents that have it, each with the term's count in the body and its weight elsewhere.
    postings: Vec<Vec<(u32, f32, f32)>>,
    total: usize,
    total_length: f64,
    /// A hash of the place of every page that was given, with or without a term.
    given: FxHashSet<u64>,
    /// The documents that have been replaced, each with its successor.
    successors: Vec<(usize, usize)>,
    assessor: Assessor,
}

fn place_hash(root: &Root, file: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (&root.shown, file))
}

/// The best `k` pages for each query, query by query.
pub fn search(
    queries: &[String],
    batches: impl Iterator<Item = Vec<PageRef>>,
    k: usize,
    embedder: Option<&Embedder>,
    now: Timestamp,
) -> Result<Vec<Hit>> {
    let mut vocabulary = Vocabulary::default();
    let queries: Vec<Query> = queries
        .iter()
        .map(|query| Query::parse(query, &mut vocabulary))
        .collect();
    let mut collection = Collection::read(&vocabulary, batches, embedder.is_some(), now);
    collection.find_successors();
    let cosines = match embedder {
        Some(embedder) if collection.total > 0 => {
            cosines(&queries, &collection.documents, embedder)?
        }
        _ => Vec::new(),
    };
    let answer = |(index, query): (usize, &Query)| {
        let mut scores = collection.scores(query);
        if let Some(cosines) = cosines.get(index) {
            semantic::blend(&mut scores, cosines, 0.5);
        }
        collection.hits(query, &scores, k, &vocabulary)
    };
    Ok(parallel::map(queries.iter().enumerate().collect(), answer)
        .into_iter()
        .flatten()
        .collect())
}

/// The score of each page that has a word of the query, by its bundle path.
pub fn scores(query: &str, pages: Vec<PageRef>, now: Timestamp) -> FxHashMap<String, f32> {
    let mut vocabulary = Vocabulary::default();
    let query = Query::parse(query, &mut vocabulary);
    let collection = Collection::read(&vocabulary, std::iter::once(pages), false, now);
    let scores = collection.scores(&query);
    collection
        .documents
        .into_iter()
        .map(|document| document.at.file)
        .zip(scores)
        .collect()
}

impl Collection {
    fn read(
        vocabulary: &Vocabulary,
        batches: impl Iterator<Item = Vec<PageRef>>,
        keep_all: bool,
        now: Timestamp,
    ) -> Collection {
        let mut collection = Collection {
            documents: Vec::new(),
            postings: vec![Vec::new(); vocabulary.size()],
            total: 0,
            total_length: 0.0,
            given: FxHashSet::default(),
            successors: Vec::new(),
            assessor: Assessor::new(now),
        };
        for batch in batches {
            let read: Vec<_> = batch
                .into_par_iter()
                .map_init(
                    || document::Counter::new(vocabulary),
                    |counter, at| counter.read(at),
                )
                .collect();
            for (document, counts) in read {
                collection.add(document, counts, keep_all);
            }
        }
        collection
    }
    fn add(&mut self, document: Document, counts: Vec<(u32, f32, f32)>, keep_all: bool) {
        self.total += 1;
        self.total_length += f64::from(document.length);
        self.given
            .insert(place_hash(&document.at.root, &document.at.file));
        if keep_all || !counts.is_empty() || document.supersedes {
            let number = self.documents.len() as u32;
            counts.into_iter().for_each(|(term, body, other)| {
                self.postings[term as usize].push((number, body, other))
            });
            self.documents.push(document);
        }
    }

    /// Ties each replaced page to its successor, if that was given too. The successor need not have a word of the query.
    fn find_successors(&mut self) {
        let mut superseding = BTreeMap::<&String, (&Arc<Root>, Vec<String>)>::new();
        for Document { at, supersedes, .. } in &self.documents {
            let (_, files) = superseding
                .entry(&at.root.shown)
                .or_insert((&at.root, Vec::new()));
            files.extend(supersedes.then(|| at.file.clone()));
        }
        let is_any_superseding = superseding.values().any(|(_, files)| !files.is_empty());
        for (root, files) in superseding.values() {
            self.assessor.note_successors(root, files);
        }
        let blank = Page::plain(String::new());
        let mut numbers = FxHashMap::default();
        for old in 0..self.documents.len() {
            let Document {
                at, is_superseded, ..
            } = &self.documents[old];
            let successor = match is_superseded {
                true => self.assessor.successor(at, &document::load(at)),
                false if is_any_superseding => self.assessor.successor(at, &blank),
                false => None,
            };
            let Some(successor) = successor.map(|file| at.root.page(file)) else {
                continue;
            };
            self.documents[old].is_superseded = true;
            let key = place_hash(&successor.root, &successor.file);
            if !self.given.contains(&key) {
                continue;
            }
            if numbers.is_empty() {
                numbers.extend(
                    self.documents
                        .iter()
                        .map(|it| place_hash(&it.at.root, &it.at.file))
                        .zip(0..),
                );
            }
            let new = *numbers.entry(key).or_insert_with(|| {
                self.documents.push(Document {
                    at: successor,
                    length: 0,
                    is_superseded: false,
                    supersedes: false,
                    names: Vec::new(),
                });
                self.documents.len() - 1
            });
            self.successors.push((old, new));
        }
    }

    fn rarity(&self, term: u32) -> f32 {
        analyse::rarity(self.total, self.postings[term as usize].len())
    }

    fn scores(&self, query: &Query) -> Vec<f32> {
        let mut scores = vec![0.0; self.documents.len()];
        let usual_length = (self.total_length / self.total.max(1) as f64).max(1.0) as f32;
        for &term in &query.terms {
            let rarity = self.rarity(term);
            for &(number, body, other) in &self.postings[term as usize] {
                let length = self.documents[number as usize].length as f32 / usual_length;
                let count = other + body / (1.0 - LENGTH_SHARE + LENGTH_SHARE * length);
                scores[number as usize] +=
                    rarity * count * (SATURATION + 1.0) / (count + SATURATION);
            }
        }
        // Whoever types the name of a page wants that page, however much the others say about it.
        let best = scores.iter().copied().fold(0.0, f32::max);
        for (score, document) in scores.iter_mut().zip(&self.documents) {
            *score += best
                * document
                    .names
                    .iter()
                    .filter(|(name, _)| *name == query.name && !document.is_superseded)
                    .map(|(_, bonus)| bonus)
                    .sum::<f32>();
        }
        scores
    }

    fn hits(&self, query: &Query, scores: &[f32], k: usize, vocabulary: &Vocabulary) -> Vec<Hit> {
        let has = |number: usize, term: &u32| {
            self.postings[*term as usize]
                .binary_search_by_key(&(number as u32), |it| it.0)
                .is_ok()
        };
        let mut scores = scores.to_vec();
        for &(old, new) in &self.successors {
            scores[new] = scores[new].max(scores[old]);
        }
        let weighed = scores.iter().zip(&self.documents).map(|(score, it)| {
            if it.is_superseded {
                score * DEPRECATED_SHARE
            } else {
                *score
            }
        });
        let mut ranked: Vec<(usize, f32)> = weighed
            .enumerate()
            .filter(|(number, score)| {
                *score > 0.0
                    && query
                        .phrases
                        .iter()
                        .flatten()
                        .all(|term| has(*number, term))
            })
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut matcher = vocabulary.matcher();
        let hit = |(number, score): (usize, f32)| {
            let at = &self.documents[number].at;
            let page = document::load(at);
            query.has_phrases(&page.text, &mut matcher).then(|| {
                let (line, snippet) =
                    query.best_line(&page, &mut matcher, |term| self.rarity(term));
                let (title, score) = (
                    page.title(&at.file).to_owned(),
                    (f64::from(score) * 1e4).round() / 1e4,
                );
                Hit {
                    place: at.place(),
                    title,
                    score,
                    line,
                    snippet,
                    query: query.text.clone(),
                    standing: self.assessor.standing(at, &page),
                    incoming: at.record.clone(),
                }
            })
        };
        ranked.into_iter().filter_map(hit).take(k).collect()
    }
}

/// For each query, its cosine with the nearest piece of each document.
fn cosines(
    queries: &[Query],
    documents: &[Document],
    embedder: &Embedder,
) -> Result<Vec<Vec<f32>>> {
    let (owners, owner) = std::sync::mpsc::channel();
    let pieces = documents.iter().enumerate().flat_map(|(number, it)| {
        pieces(&document::load(&it.at), &it.at.file)
            .into_iter()
            .map(move |piece| (number, piece))
    });
    let texts = queries
        .iter()
        .map(|query| query.text.clone())
        .chain(pieces.filter_map(move |(number, piece)| owners.send(number).ok().map(|()| piece)));
    let (mut wanted, mut cosines) = (
        Vec::<Vec<f32>>::new(),
        vec![vec![f32::MIN; documents.len()]; queries.len()],
    );
    embedder.embed(texts, |vector| {
        if wanted.len() < queries.len() {
            wanted.push(vector);
        } else if let Ok(number) = owner.recv() {
            wanted.iter().zip(&mut cosines).for_each(|(query, row)| {
                row[number] = row[number].max(semantic::dot(query, &vector))
            });
        }
    })?;
    Ok(cosines)
}

/// The pieces in which a page is embedded, each headed by its title. There is always one.
fn pieces(page: &Page, file: &str) -> Vec<String> {
    let title = text::shorten(page.title(file), 200);
    let prose = text::with_newline(
        &format!(
            "{}\n{}",
            page.description().unwrap_or_default(),
            page.body_text()
        ),
        "\n",
    );
    let pieces: Vec<String> = tokens::split(prose.trim(), PIECE_TOKENS)
        .iter()
        .map(|piece| format!("{title}\n{}", piece.trim()))
        .collect();
    if pieces.is_empty() {
        vec![title.into_owned()]
    } else {
        pieces
    }
}
