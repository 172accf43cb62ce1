//! For each statement of some pages, the statements that are nearest to it in the whole wiki.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use okf_bundle::{Bundle, Claims, Ledger, Page, PageRef, ledger};
use okf_cache::{Fact, Shelf};
use okf_evidence::Assessor;
use okf_rank::semantic::{self, Embedder};
use okf_stream::{Cache, Output, note, parallel, trouble};
use okf_text::analyse;
use okf_text::text;
use okf_text::vocabulary::Vocabulary;
use rustc_hash::FxHashSet;

use super::assertions::{Assertion, Assertions};
use super::choice::{self, FLOOR, Limits};
use super::inverted::{self, Inverted, Texts};
use super::subjects::{self, Placed, Subject};
use super::{Newer, Pair, Side, places_among};
use crate::holding;
use crate::likelihood::{Clues, Nearness};
use crate::said;
use crate::signals::{self, Signal};

/// The share of embeddings in a blended score. Sentences are short, so their words say less than a page's do.
const SEMANTIC_SHARE: f32 = 0.75;

/// So many candidates beyond those asked for are looked at, since the nearest may not be the likeliest to conflict.
const SPARE: usize = 9;

/// Of an import little but twins is asked or flagged, and those rank first.
const SPARE_OF_IMPORT: usize = 2;

/// So many of the nearest statements of its own page are looked at besides. They share a title, and would crowd others out.
const OF_OWN_PAGE: usize = 8;

/// The pairs of so many statements are held at once, within a budget.
const BATCH: usize = 20_000;

/// How pairs are looked for.
pub struct Search {
    /// The candidates for each statement.
    pub k: usize,
    pub embedder: Option<Embedder>,
    /// Only the pairs that are worth asking about, as many as a writer can judge within these.
    pub limits: Option<Limits>,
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
        concepts: asserting(bundle),
        pages: Cache::default(),
        replaced: Cache::default(),
        assessor: Assessor::new(jiff::Timestamp::UNIX_EPOCH),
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
    let pairs_of = |query: &Query| {
        let mut pairs = finder.pairs(query, &index, search.k);
        match search.limits {
            // It is then the likelihood that chooses, so the spare candidates compete too.
            Some(limits) => pairs.retain(|pair| pair.likelihood >= Some(limits.floor)),
            None => pairs.truncate(search.k),
        }
        pairs
    };
    match search.limits {
        Some(limits) => print_likeliest(&queries, pairs_of, limits, output),
        None => output.each(std::iter::once(queries), |query, records| {
            pairs_of(&query).iter().for_each(|pair| records.push(pair))
        }),
    }
    Ok(())
}

/// The concepts of a wiki, less the pages of the sources that a writer has read.
fn asserting(bundle: &Bundle) -> Vec<&str> {
    let pages = ledger::pages_with_ledgers(&bundle.root);
    let ledgers = Vec::from_iter(pages.iter().map(|page| ledger::file_of(page)));
    let ledgers = Vec::from_iter(ledgers.iter().map(String::as_str));
    let are_read = Shelf::open(&bundle.root.dir, "read", &ledgers).map(|at| {
        let ledger = Ledger::load(bundle, &pages[at]).map_err(trouble);
        Fact {
            value: ledger.as_ref().is_ok_and(holding::is_read),
            lasts: ledger.is_ok(),
        }
    });
    let read = pages.iter().zip(are_read).filter(|(_, is_read)| *is_read);
    let read: FxHashSet<&str> = read.map(|(page, _)| page.as_str()).collect();
    let mut concepts = bundle.concepts();
    concepts.retain(|file| !read.contains(file));
    concepts
}

fn print_likeliest(
    queries: &[Query],
    pairs_of: impl Fn(&Query) -> Vec<Pair> + Sync,
    limits: Limits,
    output: &mut Output,
) {
    let mut pairs = Vec::new();
    // Only the likeliest so far are held, since a large wiki has millions.
    for batch in queries.chunks(BATCH) {
        let found = parallel::map(batch.iter().collect(), &pairs_of);
        pairs.extend(found.into_iter().flatten());
        pairs = choice::likeliest(pairs, |pair| pair, limits);
    }
    note(format!(
        "{} worth asking about, of {}",
        text::count(pairs.len(), "pair"),
        text::count(queries.len(), "statement")
    ));
    for pair in &pairs {
        output.print(pair);
    }
}

impl Finder<'_> {
    fn page(&self, page: usize) -> Arc<Assertions> {
        self.pages.get(page, || {
            let file = self.concepts[page];
            let page = self.bundle.read(file);
            let claims = Claims::load(self.bundle, file, Some(&page)).map_err(trouble);
            Assertions::of(&page, file, claims.ok().as_ref())
        })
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
        let read = |file: &&str| Assertions::of(&self.bundle.read(file), file, None);
        let pages = self.concepts.iter().map(read);
        let texts = pages.flat_map(|page| page.all_in_context());
        let mut vectors = Vec::new();
        let embedder = embedder.speaking(self.bundle.root.language().language);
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
            date: statement.date.map(|date| date.to_string()),
            ..Side::new(self.bundle, file, title, line, &statement.text)
        }
    }

    /// A statement with one of the others, if the two can disagree.
    fn pair(&self, query: &Query, index: &Index, (number, score): (usize, f32)) -> Option<Pair> {
        let (other_page, other_index) = index.inverted.place(number);
        let (own, others) = (self.page(query.page), self.page(other_page));
        let this = &own.statements[query.index];
        let other = others.statements.get(other_index)?;
        let is_same = text::statement_key(&this.text) == text::statement_key(&other.text);
        if is_same
            || this.code.is_apart_from(&other.code)
            || other.has_successor
            || self.is_replaced(other_page)
        {
            return None;
        }
        let cosine = index
            .vector(query)
            .map(|it| semantic::dot(it, &index.vectors[number]));
        let placed = [(&*own, this), (&*others, other)];
        let (signals, likelihood) = weigh(placed, other_page == query.page, cosine, index);
        let sides = [self.side(query.page, this), self.side(other_page, other)];
        let score = (f64::from(score) * 1e3).round() / 1e3;
        Some(Pair {
            newer: this.date.zip(other.date).and_then(Newer::of),
            likelihood: Some(likelihood),
            ..Pair::new(self.bundle, sides, score, signals)
        })
    }

    /// The first `k` candidates for a statement from other pages and some to spare, and those of its own that are worth asking about.
    fn pairs(&self, query: &Query, index: &Index, k: usize) -> Vec<Pair> {
        let page = self.page(query.page);
        let this = &page.statements[query.index];
        if this.has_successor {
            return Vec::new();
        }
        // What news has overtaken need have no word of it.
        let is_news = this.date.is_some() && page.said(this).telling.is_change;
        let (spare, of_own_page) = match (page.is_import, is_news) {
            (true, _) => (SPARE_OF_IMPORT, SPARE_OF_IMPORT + 2),
            (false, true) => (SPARE, usize::MAX),
            (false, false) => (SPARE, OF_OWN_PAGE),
        };
        let own = index.inverted.numbers_of(query.page);
        let ranked = index.rank(query).into_iter();
        let (beside, elsewhere): (Vec<_>, Vec<_>) = ranked.partition(|it| own.contains(&it.0));
        let pair = |candidate| self.pair(query, index, candidate);
        let beside = beside.into_iter().filter_map(pair).take(of_own_page);
        let mut pairs = Vec::from_iter(beside.filter(|it| it.likelihood >= Some(FLOOR)));
        pairs.extend(
            elsewhere
                .into_iter()
                .filter_map(pair)
                .take(k.saturating_add(spare)),
        );
        subjects::set_templates_apart(&mut pairs);
        // A near twin is the best candidate there is, even where the titles of the pages pull others ahead of it.
        let is_twin = |pair: &Pair| signals::is_conflict(&pair.signals);
        pairs.sort_by(|a, b| {
            is_twin(b)
                .cmp(&is_twin(a))
                .then(b.score.total_cmp(&a.score))
        });
        pairs
    }
}

fn texts_of(page: &Page, file: &str) -> Fact<Texts> {
    let assertions = Assertions::of(page, file, None);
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

fn nearness([a, b]: [Placed; 2], is_one_page: bool) -> Nearness {
    let (is_import, a, b) = (a.0.is_import, a.1, b.1);
    match is_one_page {
        false => Nearness::TwoPages,
        true if a.date == b.date && (is_import || a.cites == b.cites) => Nearness::OneHand,
        true => Nearness::OnePage,
    }
}

/// How two statements differ, each read with its page, and how likely a conflict is.
fn weigh(
    placed @ [a, b]: [Placed; 2],
    is_one_page: bool,
    cosine: Option<f32>,
    index: &Index,
) -> (Vec<Signal>, f64) {
    let sides = placed.map(|(page, statement)| page.said(statement));
    let mut signals = match said::date_one_event(sides) {
        true => vec![Signal::Date, Signal::NearIdentical],
        false => signals::between(sides[0].reading, sides[1].reading),
    };
    signals.extend((a.0.is_import || b.0.is_import).then_some(Signal::Imported));
    let likelihood = if signals::is_conflict(&signals) {
        let subject = Subject::of(a, b, is_one_page);
        if subject != Subject::Same {
            signals::set_apart(&mut signals);
        }
        subject.likelihood()
    } else {
        signals.extend(said::is_news(sides).then_some(Signal::Change));
        let clues = Clues {
            sides,
            signals: &signals,
            nearness: nearness(placed, is_one_page),
            is_prose: a.1.is_prose && b.1.is_prose,
            is_page_short: signals.contains(&Signal::Change)
                && is_one_page
                && sides.iter().any(|it| it.is_lead)
                && (placed.iter()).all(|(page, it)| page.has_few_states_before(it)),
            cosine,
        };
        let likelihood = clues.likelihood(|term| index.rarity(term));
        if clues.is_prose && said::differ_in_one_word(sides) {
            signals.push(Signal::OneWord);
            likelihood.max(Subject::of(a, b, is_one_page).likelihood_of_one_word())
        } else {
            likelihood
        }
    };
    (signals, likelihood)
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
