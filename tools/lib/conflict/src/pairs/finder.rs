//! For each statement of some pages, the statements that are nearest to it in the whole wiki.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use okf_bundle::{Bundle, Page, PageRef};
use okf_cache::{Fact, Shelf};
use okf_evidence::Assessor;
use okf_rank::semantic::{self, Embedder};
use okf_stream::{Cache, Output, note, parallel};
use okf_text::analyse::{self, Vocabulary};
use okf_text::text;

use super::assertions::{Assertion, Assertions};
use super::dates::{self, Dater};
use super::inverted::{self, Inverted, Texts};
use super::{Pair, Side, choice, places_among, subjects};
use crate::likelihood::Clues;
use crate::signals::{self, Signal};

/// The share of embeddings in a blended score. Sentences are short, so their words say less than a page's do.
const SEMANTIC_SHARE: f32 = 0.75;

/// So many candidates beyond those asked for are looked at, since the nearest may not be the likeliest to conflict.
const SPARE: usize = 5;

/// The pairs of so many statements are held at once, within a budget.
const BATCH: usize = 20_000;

/// How pairs are looked for.
pub struct Search {
    /// The candidates for each statement.
    pub k: usize,
    pub embedder: Option<Embedder>,
    /// Only the likeliest pairs, as many as a writer can judge in this many tokens.
    pub budget: Option<usize>,
}

/// A statement whose candidates are wanted.
struct Query {
    page: usize,
    /// Its place among the statements of its page.
    index: usize,
    terms: Vec<u32>,
}

/// All statements of the wiki, by their terms and perhaps their vectors.
struct Index {
    vocabulary: Vocabulary,
    inverted: Inverted,
    vectors: Vec<Vec<f32>>,
}

impl Index {
    fn rarity(&self, term: &str) -> f64 {
        let number = self.vocabulary.number(term);
        number.map_or(0.0, |term| self.inverted.rarity(term))
    }

    fn vector(&self, query: &Query) -> Option<&Vec<f32>> {
        let number = self.inverted.number(query.page, query.index);
        self.vectors.get(number)
    }

    /// The statements that are nearest to one, best first, each with its score.
    fn rank(&self, query: &Query) -> Vec<(usize, f32)> {
        let ranked = self.inverted.rank(&query.terms);
        let Some(vector) = self.vector(query) else {
            return ranked;
        };
        let cosines = self.vectors.iter().map(|it| semantic::dot(vector, it));
        let own = self.inverted.numbers_of(query.page);
        blended(&ranked, cosines.collect(), own)
    }
}

struct Finder<'a> {
    bundle: &'a Bundle,
    concepts: Vec<&'a str>,
    pages: Cache<usize, Assertions>,
    replaced: Cache<usize, bool>,
    assessor: Assessor,
    dater: Dater,
}

/// Prints the best candidates for each statement of `given`, from the whole bundle.
pub fn conflicts(
    bundle: &Bundle,
    given: &[PageRef],
    search: &Search,
    output: &mut Output,
) -> Result<()> {
    let finder = Finder {
        bundle,
        concepts: bundle.concepts(),
        pages: Cache::default(),
        replaced: Cache::default(),
        assessor: Assessor::new(jiff::Timestamp::UNIX_EPOCH),
        dater: Dater::default(),
    };
    let mut vocabulary = Vocabulary::default();
    let mut queries = finder.queries(given, &mut vocabulary);
    if queries.is_empty() {
        return Ok(());
    }
    let inverted = finder.read_all(&vocabulary);
    queries.retain(|query| !finder.is_replaced(query.page));
    let vectors = match &search.embedder {
        Some(embedder) => finder.embed_all(embedder, inverted.size())?,
        None => Vec::new(),
    };
    let index = Index {
        vocabulary,
        inverted,
        vectors,
    };
    // Within a budget it is the likelihood that chooses, so the spare candidates compete too.
    let kept = search.budget.map_or(search.k, |_| usize::MAX);
    let pairs_of = |query: &Query| {
        let mut pairs = finder.pairs(query, &index, search.k.saturating_add(SPARE));
        pairs.truncate(kept);
        pairs
    };
    match search.budget {
        Some(budget) => print_likeliest(&queries, pairs_of, budget, output),
        None => output.each(std::iter::once(queries), |query, records| {
            pairs_of(&query).iter().for_each(|pair| records.push(pair))
        }),
    }
    Ok(())
}

fn print_likeliest(
    queries: &[Query],
    pairs_of: impl Fn(&Query) -> Vec<Pair> + Sync,
    budget: usize,
    output: &mut Output,
) {
    let mut pairs = Vec::new();
    // Only the likeliest so far are held, since a large wiki has millions.
    for batch in queries.chunks(BATCH) {
        let found = parallel::map(batch.iter().collect(), &pairs_of);
        pairs.extend(found.into_iter().flatten());
        pairs = choice::likeliest(pairs, |pair| pair, budget);
    }
    note(format!(
        "the {} of {} that are likeliest to conflict",
        text::count(pairs.len(), "pair"),
        text::count(queries.len(), "statement")
    ));
    for pair in &pairs {
        output.print(pair);
    }
}

impl Finder<'_> {
    fn read(&self, file: &str) -> Assertions {
        Assertions::of(&self.bundle.read(file), file)
    }

    fn page(&self, page: usize) -> Arc<Assertions> {
        self.pages.get(page, || self.read(self.concepts[page]))
    }

    /// Indexes the statements of the whole wiki, and learns on the way which pages supersede others.
    fn read_all(&self, vocabulary: &Vocabulary) -> Inverted {
        let bundle = self.bundle;
        let shelf = Shelf::open(&bundle.root.dir, "statements", &self.concepts);
        let texts_of = |file: &str| texts_of(&bundle.read(file), file);
        let (inverted, supersedes) = Inverted::build(&shelf, vocabulary, texts_of);
        let superseding = self.concepts.iter().zip(supersedes).filter(|(_, it)| *it);
        let superseding: Vec<String> = superseding.map(|(file, _)| (*file).to_owned()).collect();
        self.assessor.note_successors(&bundle.root, &superseding);
        inverted
    }

    /// The vector of each statement of the wiki, of which `count` have been indexed.
    fn embed_all(&self, embedder: &Embedder, count: usize) -> Result<Vec<Vec<f32>>> {
        let pages = self.concepts.iter().map(|file| self.read(file));
        let texts = pages.flat_map(|page| page.all_in_context());
        let mut vectors = Vec::new();
        embedder.embed(texts, |vector| vectors.push(vector))?;
        ensure!(
            vectors.len() == count,
            "the pages changed while they were being read"
        );
        Ok(vectors)
    }

    /// Whether another page says that it supersedes this one. A page that says so of itself asserts nothing already.
    fn is_replaced(&self, page: usize) -> bool {
        *self.replaced.get(page, || {
            let at = self.bundle.root.page(self.concepts[page]);
            let blank = Page::plain(String::new());
            self.assessor.successor(&at, &blank).is_some()
        })
    }

    fn queries(&self, given: &[PageRef], vocabulary: &mut Vocabulary) -> Vec<Query> {
        let terms_of = |page| {
            let statements = self.page(page).all_in_context();
            let terms = statements.iter().map(|text| analyse::terms(text));
            (page, Vec::from_iter(terms))
        };
        let mut queries = Vec::new();
        for (page, statements) in parallel::map(places_among(&self.concepts, given), terms_of) {
            for (index, terms) in statements.into_iter().enumerate() {
                let terms = terms.into_iter().map(|term| vocabulary.add(term)).collect();
                queries.push(Query { page, index, terms });
            }
        }
        queries
    }

    fn side(&self, page: usize, statement: &Assertion) -> Side {
        let (file, title) = (self.concepts[page], &self.page(page).title);
        let line = Some(statement.line);
        Side {
            date: self.dater.date(self.bundle, file, statement),
            ..Side::new(self.bundle, file, title, line, &statement.text)
        }
    }

    /// The first `most` candidates for a statement.
    fn pairs(&self, query: &Query, index: &Index, most: usize) -> Vec<Pair> {
        let own = self.page(query.page);
        let this = &own.statements[query.index];
        let side = self.side(query.page, this);
        let vector = index.vector(query);
        let pair = |(number, score): (usize, f32)| {
            let (other_page, other_index) = index.inverted.place(number);
            let others = self.page(other_page);
            let other = others.statements.get(other_index)?;
            let is_one_page = other_page == query.page;
            if !may_disagree(this, other, is_one_page) || self.is_replaced(other_page) {
                return None;
            }
            let signals = signals_between((&own, this), (&others, other));
            let clues = Clues {
                readings: [this.reading(), other.reading()],
                signals: &signals,
                is_prose: this.is_prose && other.is_prose,
                cosine: vector.map(|vector| semantic::dot(vector, &index.vectors[number])),
            };
            let other_side = self.side(other_page, other);
            let score = (f64::from(score) * 1e3).round() / 1e3;
            Some(Pair {
                newer: dates::newer(&side, &other_side),
                likelihood: Some(clues.likelihood(|term| index.rarity(term))),
                ..Pair::new(self.bundle, [side.clone(), other_side], score, signals)
            })
        };
        let candidates = index.rank(query).into_iter().filter_map(pair);
        let mut pairs: Vec<Pair> = candidates.take(most).collect();
        subjects::set_templates_apart(&mut pairs);
        // A near twin is the best candidate there is, even where the titles of the pages pull others ahead of it.
        pairs.sort_by_key(|pair| !signals::is_conflict(&pair.signals));
        pairs
    }
}

fn texts_of(page: &Page, file: &str) -> Fact<Texts> {
    let assertions = Assertions::of(page, file);
    let statements = assertions.statements.into_iter();
    let value = Texts {
        subject: assertions.subject,
        texts: statements.map(|statement| statement.text).collect(),
        supersedes: page.front.get("supersedes").is_some(),
    };
    Fact {
        value,
        lasts: page.is_readable(),
    }
}

/// Within one page, only what two different sources say can disagree unnoticed.
fn may_disagree(a: &Assertion, b: &Assertion, is_one_page: bool) -> bool {
    let have_other_sources = !a.cites.is_empty() && !b.cites.is_empty() && a.cites != b.cites;
    (!is_one_page || have_other_sources)
        && text::statement_key(&a.text) != text::statement_key(&b.text)
}

/// How two statements differ, each read with its page.
fn signals_between(a: subjects::Placed, b: subjects::Placed) -> Vec<Signal> {
    let mut signals = signals::between(a.1.reading(), b.1.reading());
    if signals::is_conflict(&signals) && subjects::differ(a, b) {
        signals::set_apart(&mut signals);
    }
    signals
}

/// A ranking by words, blended with the cosines of all statements. `own` are those of the page that asks.
fn blended(ranked: &[(usize, f32)], mut cosines: Vec<f32>, own: Range<usize>) -> Vec<(usize, f32)> {
    let mut scores = vec![0.0; cosines.len()];
    // The statement itself would set the top of both scales.
    for (number, score) in ranked.iter().filter(|(number, _)| !own.contains(number)) {
        scores[*number] = *score;
    }
    let others = cosines[..own.start].iter().chain(&cosines[own.end..]);
    let best_other = others.fold(0.0, |best, cosine| cosine.max(best));
    for cosine in &mut cosines[own] {
        *cosine = cosine.min(best_other);
    }
    semantic::blend(&mut scores, &cosines, SEMANTIC_SHARE);
    inverted::best(scores.into_iter().enumerate().collect())
}
