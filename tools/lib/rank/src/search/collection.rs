//! The pages and passages that are searched, and the BM25F score of each.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use okf_bundle::{Page, PageRef, Passage, Root};
use okf_cache::Shelf;
use okf_cache::postings::{self, Counter, Gathered};
use okf_evidence::Assessor;
use okf_stream::Cache;
use okf_text::analyse;
use okf_text::language::Language;
use okf_text::vocabulary::Vocabulary;

use super::document::{self, Document};
use super::query::Query;
use super::weights::{self, WHOLE};

/// What is searched. Documents are numbered through the pages, and then the passages.
#[derive(Default)]
pub struct Corpus {
    pub pages: Vec<PageRef>,
    pub passages: Vec<Passage>,
    /// Whether the pages are those of whole folders. A choice of pages is seldom made twice, so it gets no cache.
    pub is_of_folders: bool,
}

impl Corpus {
    /// Calls `work` for the documents of each wiki, and then the passages, with their shelf for facts of this kind.
    pub(super) fn by_shelf(&self, kind: &str, mut work: impl FnMut(&Shelf, Range<usize>)) {
        let mut start = 0;
        for pages in self.pages.chunk_by(|a, b| Arc::ptr_eq(&a.root, &b.root)) {
            let root = &pages[0].root;
            let files: Vec<&str> = pages.iter().map(|at| at.file.as_str()).collect();
            let shelf = match self.is_of_folders {
                true => Shelf::open(
                    &root.dir,
                    &format!("{kind} {:?} {:?}", root.version(), root.language()),
                    &files,
                ),
                false => Shelf::none(&files),
            };
            work(&shelf, start..start + pages.len());
            start += pages.len();
        }
        let files: Vec<&str> = self.passages.iter().map(|it| it.at.file.as_str()).collect();
        work(&Shelf::none(&files), start..start + files.len());
    }

    pub(super) fn gather(&self, vocabulary: &Vocabulary) -> Gathered<Document> {
        let mut all = Gathered::empty(vocabulary);
        self.by_shelf("words", |shelf, numbers| {
            let count = |at: usize, counter: &mut Counter| match self.passage(numbers.start + at) {
                Some(passage) => document::of_passage(passage, counter),
                None => document::of_page(&self.pages[numbers.start + at], counter),
            };
            all.append(postings::gather(shelf, vocabulary, count));
        });
        all
    }

    /// Spares each wiki the listing of its pages, when it is asked for its language.
    fn tell_languages(&self) {
        let wikis = self.pages.chunk_by(|a, b| Arc::ptr_eq(&a.root, &b.root));
        for pages in wikis.filter(|_| self.is_of_folders) {
            pages[0]
                .root
                .tell_language_by(pages.iter().map(|it| it.file.as_str()));
        }
    }

    /// What a query is taken to be in, if it does not tell.
    pub fn language(&self) -> Language {
        self.tell_languages();
        let first = self
            .pages
            .first()
            .or(self.passages.first().map(|it| &it.at));
        first
            .map(|it| it.root.language().language)
            .unwrap_or_default()
    }

    pub(super) fn passage(&self, number: usize) -> Option<&Passage> {
        self.passages.get(number.checked_sub(self.pages.len())?)
    }

    pub(super) fn at(&self, number: usize) -> &PageRef {
        self.passage(number)
            .map_or_else(|| &self.pages[number], |passage| &passage.at)
    }

    pub(super) fn read(&self, number: usize) -> Page {
        self.passage(number)
            .map_or_else(|| self.pages[number].read_masked(), document::as_page)
    }
}

/// What a corpus has of the terms of some queries.
pub struct Collection<'a> {
    pub corpus: &'a Corpus,
    pub documents: Vec<Document>,
    postings: Vec<Vec<postings::Posting>>,
    usual_length: f32,
    pub assessor: Assessor,
    is_any_superseding: bool,
    successors: Cache<usize, Option<String>>,
    /// The numbers of the pages, by their wikis and files.
    sorted: OnceLock<Vec<usize>>,
}

/// Each wiki, with those of its files that say that they replace another.
fn superseding<'a>(
    pages: &'a [PageRef],
    documents: &[Document],
) -> Vec<(&'a Arc<Root>, Vec<String>)> {
    let mut wikis = Vec::<(&Arc<Root>, Vec<String>)>::new();
    for (at, document) in pages.iter().zip(documents) {
        let file = document.supersedes.then(|| at.file.clone());
        match wikis.iter_mut().find(|wiki| Arc::ptr_eq(wiki.0, &at.root)) {
            Some((_, files)) => files.extend(file),
            None => wikis.push((&at.root, Vec::from_iter(file))),
        }
    }
    wikis
}

impl<'a> Collection<'a> {
    pub fn read(corpus: &'a Corpus, vocabulary: &Vocabulary, now: Timestamp) -> Collection<'a> {
        let gathered = corpus.gather(vocabulary);
        let documents = gathered.facts;
        let assessor = Assessor::new(now);
        for (root, files) in superseding(&corpus.pages, &documents) {
            assessor.note_successors(root, &files);
        }
        let total_length: f64 = documents.iter().map(|it| f64::from(it.length)).sum();
        Collection {
            corpus,
            usual_length: (total_length / documents.len().max(1) as f64).max(1.0) as f32,
            is_any_superseding: documents.iter().any(|it| it.supersedes),
            documents,
            postings: gathered.postings,
            assessor,
            successors: Cache::default(),
            sorted: OnceLock::new(),
        }
    }

    /// The number of a page, if it was given.
    pub fn number_of(&self, root: &Arc<Root>, file: &str) -> Option<usize> {
        let key = |number: &usize| {
            let at = &self.corpus.pages[*number];
            (Arc::as_ptr(&at.root), at.file.as_str())
        };
        let sorted = self.sorted.get_or_init(|| {
            let mut numbers: Vec<usize> = (0..self.corpus.pages.len()).collect();
            numbers.sort_by_key(key);
            numbers
        });
        let place = sorted.binary_search_by_key(&(Arc::as_ptr(root), file), key);
        Some(sorted[place.ok()?])
    }

    /// The file of the page that has replaced this one.
    pub fn successor(&self, number: usize) -> Option<String> {
        let has_stepped_down = self.documents[number].has_stepped_down;
        if !has_stepped_down && !self.is_any_superseding {
            return None;
        }
        let at = self.corpus.pages.get(number)?;
        let find = || match has_stepped_down {
            true => self.assessor.successor(at, &at.read()),
            false => self.assessor.successor(at, &Page::plain(String::new())),
        };
        (*self.successors.get(number, find)).clone()
    }

    pub fn is_superseded(&self, number: usize) -> bool {
        self.documents[number].has_stepped_down || self.successor(number).is_some()
    }

    pub fn is_found(&self, term: u32) -> bool {
        !self.postings[term as usize].is_empty()
    }

    pub fn has(&self, number: usize, term: u32) -> bool {
        self.postings[term as usize]
            .binary_search_by_key(&(number as u32), |it| it.text)
            .is_ok()
    }

    /// The documents that have a term, each with about how often.
    pub fn mentions(&self, term: u32) -> impl Iterator<Item = (usize, usize)> {
        let times = |it: &postings::Posting| usize::from(it.weights[0] / WHOLE).max(1);
        let postings = self.postings[term as usize].iter();
        postings.map(move |it| (it.text as usize, times(it)))
    }

    pub fn rarity(&self, term: u32) -> f32 {
        analyse::rarity(self.documents.len(), self.postings[term as usize].len())
    }

    pub fn scores(&self, query: &Query) -> Vec<f32> {
        let mut scores = vec![0.0; self.documents.len()];
        for &term in &query.terms {
            let rarity = self.rarity(term);
            for posting in &self.postings[term as usize] {
                let number = posting.text as usize;
                let length = self.documents[number].length as f32 / self.usual_length;
                scores[number] += rarity * weights::score(posting.weights, length);
            }
        }
        // Whoever types the name of a page wants that page, however much the others say about it. So does whoever
        // asks what it is.
        let is_title = self.documents.iter().any(|it| it.title == query.name);
        let best = scores.iter().copied().fold(0.0, f32::max);
        let numbered = scores.iter_mut().enumerate();
        for (number, score) in numbered.filter(|(_, score)| **score > 0.0) {
            let [whole, subject] =
                [query.name, query.subject].map(|it| self.documents[number].bonus_for(it));
            let bonus = if is_title { whole } else { whole.max(subject) };
            if bonus > 0.0 && !self.is_superseded(number) {
                *score += best * bonus;
            }
        }
        scores
    }
}
