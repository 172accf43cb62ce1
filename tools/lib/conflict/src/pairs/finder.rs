//! For each statement of some pages, the statements that are nearest to it in the whole wiki.

use anyhow::{Result, ensure};
use okf_bundle::{Bundle, PageRef};
use okf_cache::{Fact, Shelf};
use okf_evidence::Assessor;
use okf_rank::semantic::{self, Embedder};
use okf_stream::{Cache, Output, note, parallel};
use okf_text::analyse::{self, Vocabulary};
use okf_text::text;

use super::assertions::Assertions;
use super::dates::{self, Dater};
use super::inverted::{self, Inverted, Texts};
use super::{Pair, Side, choice, subjects};
use crate::likelihood::Clues;
use crate::signals;

/// The share of embeddings in a blended score. Sentences are short, so their words say less than a page's do.
const SEMANTIC_SHARE: f32 = 0.75;

/// So many candidates beyond those asked for are looked at, since the nearest may not be the likeliest to conflict.
const SPARE: usize = 5;

/// How pairs are looked for.
pub struct Search {
    /// The candidates for each statement.
    pub k: usize,
    pub embedder: Option<Embedder>,
    /// Only the likeliest pairs, as many as a writer can judge in this many tokens.
    pub budget: Option<usize>,
}

/// A statement whose candidates are wanted: its page, its place among the page's, and its terms.
type Query = (usize, usize, Vec<u32>);

/// All statements of the wiki, by their terms and perhaps their vectors.
struct Index {
    vocabulary: Vocabulary,
    inverted: Inverted,
    vectors: Vec<Vec<f32>>,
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
    let shelf = Shelf::open(&bundle.root.dir, "statements", &finder.concepts);
    let (inverted, supersedes) = Inverted::build(&shelf, &vocabulary, |file| {
        let page = bundle.read(file);
        let Assertions {
            subject,
            statements,
            ..
        } = Assertions::of(&page, file);
        let texts = statements.into_iter().map(|it| it.text).collect();
        let supersedes = page.front.get("supersedes").is_some();
        Fact {
            value: Texts {
                subject,
                texts,
                supersedes,
            },
            lasts: page.is_readable(),
        }
    });
    let superseding = finder.concepts.iter().zip(supersedes).filter(|(_, it)| *it);
    let superseding: Vec<String> = superseding.map(|(file, _)| (*file).to_owned()).collect();
    finder.assessor.note_successors(&bundle.root, &superseding);
    queries.retain(|(page, ..)| !finder.is_replaced(*page));
    let mut vectors = Vec::new();
    if let Some(embedder) = &search.embedder {
        let texts = finder
            .concepts
            .iter()
            .flat_map(|file| Assertions::of(&bundle.read(file), file).all_in_context());
        embedder.embed(texts, |vector| vectors.push(vector))?;
        ensure!(
            vectors.len() == inverted.size(),
            "the pages changed while they were being read"
        );
    }
    let index = Index {
        vocabulary,
        inverted,
        vectors,
    };
    // Within a budget it is the likelihood that chooses, so the spare candidates compete too.
    let kept = if search.budget.is_some() {
        usize::MAX
    } else {
        search.k
    };
    let pairs_of = |query: Query| {
        let mut pairs = finder.pairs(&query, &index, search.k.saturating_add(SPARE));
        pairs.truncate(kept);
        pairs
    };
    let Some(budget) = search.budget else {
        output.each(std::iter::once(queries), |query, records| {
            for pair in pairs_of(query) {
                records.push(&pair);
            }
        });
        return Ok(());
    };
    let mut pairs = Vec::new();
    // Only the likeliest so far are held, since a large wiki has millions.
    for some in queries.chunks(20_000) {
        pairs.extend(parallel::map(some.to_vec(), pairs_of).into_iter().flatten());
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
    Ok(())
}

impl Finder<'_> {
    fn page(&self, page: usize) -> std::sync::Arc<Assertions> {
        let file = self.concepts[page];
        self.pages
            .get(page, || Assertions::of(&self.bundle.read(file), file))
    }

    /// Whether another page says that it supersedes this one. A page that says so of itself asserts nothing already.
    fn is_replaced(&self, page: usize) -> bool {
        let at = || self.bundle.root.page(self.concepts[page]);
        *self.replaced.get(page, || {
            self.assessor
                .successor(&at(), &okf_bundle::Page::plain(String::new()))
                .is_some()
        })
    }

    fn queries(&self, given: &[PageRef], vocabulary: &mut Vocabulary) -> Vec<Query> {
        let given: Vec<usize> = given
            .iter()
            .filter_map(|at| self.concepts.binary_search(&at.file.as_str()).ok())
            .collect();

        let terms_of = |page| {
            self.page(page)
                .all_in_context()
                .iter()
                .map(|it| analyse::terms(it))
                .collect::<Vec<_>>()
        };
        let mut queries = Vec::new();
        for (page, statements) in given.iter().zip(parallel::map(given.clone(), terms_of)) {
            for (index, terms) in statements.into_iter().enumerate() {
                queries.push((
                    *page,
                    index,
                    terms.into_iter().map(|term| vocabulary.add(term)).collect(),
                ));
            }
        }
        queries
    }

    fn side(&self, page: usize, index: usize) -> Side {
        let assertions = self.page(page);
        let statement = &assertions.statements[index];
        let side = Side::new(
            self.bundle,
            self.concepts[page],
            &assertions.title,
            Some(statement.line),
            &statement.text,
        );
        Side {
            date: self.dater.date(self.bundle, self.concepts[page], statement),
            ..side
        }
    }

    fn pairs(
        &self,
        (page, index, terms): &Query,
        Index {
            vocabulary,
            inverted,
            vectors,
        }: &Index,
        most: usize,
    ) -> Vec<Pair> {
        let rarity = |term: &str| {
            vocabulary
                .number(term)
                .map_or(0.0, |term| inverted.rarity(term))
        };
        let vector = vectors.get(inverted.number(*page, *index));
        let mut ranked = inverted.rank(terms);
        if let Some(vector) = vector {
            let cosines: Vec<f32> = vectors
                .iter()
                .map(|other| semantic::dot(vector, other))
                .collect();
            ranked = blended(&ranked, &cosines, inverted.numbers_of(*page));
        }
        let own = self.page(*page);
        let this = &own.statements[*index];

        let side = self.side(*page, *index);
        let mut pairs = Vec::new();
        for (number, score) in ranked {
            if pairs.len() >= most {
                break;
            }
            let (other_page, other_index) = inverted.place(number);
            let others = self.page(other_page);
            let Some(other) = others.statements.get(other_index) else {
                continue;
            };
            // Within one page, only what two different sources say can disagree unnoticed.
            let is_apart = other_page != *page
                || (!this.cites.is_empty() && !other.cites.is_empty() && this.cites != other.cites);
            if !is_apart
                || text::statement_key(&other.text) == text::statement_key(&this.text)
                || self.is_replaced(other_page)
            {
                continue;
            }
            let mut signals = signals::between(this.reading(), other.reading());
            if signals::is_conflict(&signals) && subjects::differ((&own, this), (&others, other)) {
                signals::set_apart(&mut signals);
            }
            let clues = Clues {
                readings: [this.reading(), other.reading()],
                signals: &signals,
                is_prose: this.is_prose && other.is_prose,
                cosine: vector.map(|vector| semantic::dot(vector, &vectors[number])),
            };
            let other_side = self.side(other_page, other_index);
            pairs.push(Pair {
                root: self.bundle.root.shown.clone(),
                newer: dates::newer(&side, &other_side),
                this: side.clone(),
                other: other_side,
                score: (f64::from(score) * 1e3).round() / 1e3,
                likelihood: Some(clues.likelihood(rarity)),
                conflict: None,
                signals,
            });
        }
        subjects::set_templates_apart(&mut pairs);
        // A near twin is the best candidate there is, even where the titles of the pages pull others ahead of it.
        pairs.sort_by_key(|pair| !signals::is_conflict(&pair.signals));

        pairs
    }
}

fn blended(
    ranked: &[(usize, f32)],
    cosines: &[f32],
    own: std::ops::Range<usize>,
) -> Vec<(usize, f32)> {
    let (mut scores, mut cosines) = (vec![0.0; cosines.len()], cosines.to_vec());
    // The statement itself would set the top of both scales.
    ranked
        .iter()
        .filter(|(number, _)| !own.contains(number))
        .for_each(|(number, score)| scores[*number] = *score);
    let best_other = cosines
        .iter()
        .enumerate()
        .filter(|(number, _)| !own.contains(number))
        .fold(0.0, |best, (_, it)| it.max(best));
    cosines[own]
        .iter_mut()
        .for_each(|it| *it = it.min(best_other));
    semantic::blend(&mut scores, &cosines, SEMANTIC_SHARE);
    inverted::best(scores.into_iter().enumerate().collect())
}
