//! The statements that a source bears on. Each of its passages is put to the pages as a question.
//!
//! Asked as a whole, a source would only find the pages on what it says most often, such as its standing items.

use okf_bundle::{Bundle, Page};
use okf_cache::postings::{self, Counter};
use okf_cache::{Fact, Shelf};
use okf_ingest::source::Document;
use okf_stream::parallel;
use okf_text::analyse::Vocabulary;
use okf_text::tokens;
use rustc_hash::FxHashMap;

use crate::index::{self, Index, Kind};
use crate::passage::{Passage, Shape};
use crate::question::Question;
use crate::{page_text, source_text};

/// A passage of more than about so many tokens tells of several things, and is asked piece by piece.
const PIECE: usize = 150;
/// How many pages are ranked in full for one passage, and how many of their statements are kept.
const MOST_PAGES: usize = 6;
const MOST_STATEMENTS: usize = 8;
/// What a statement is worth against the one that fits the same passage better.
const NEXT_SHARE: f32 = 0.85;

/// A statement that a source bears on.
#[derive(Clone, Copy)]
pub struct Bearing {
    /// The place of its page among those that were given.
    pub page: usize,
    /// Its place among the page's `claimable`. One beyond those is a field.
    pub statement: usize,
    /// The greater, the sooner a writer should see it.
    pub worth: f32,
}

/// The statements of some pages that the passages of some sources bear on, the worthiest first.
pub fn bearing(bundle: &Bundle, pages: &[&str], sources: &[Document]) -> Vec<Bearing> {
    let mut vocabulary = Vocabulary::default();
    let texts = sources.iter().flat_map(as_questions);
    let questions = Vec::from_iter(texts.map(|it| Question::parse(&it, &mut vocabulary)));
    let index = index_of(bundle, pages, &vocabulary);
    let mut best = FxHashMap::<(usize, usize), f32>::default();
    for it in parallel::map(questions, |it| answers(&index, it)).concat() {
        let worth = best.entry((it.page, it.statement)).or_default();
        *worth = worth.max(it.worth);
    }
    let mut all = Vec::from_iter(best);
    all.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let bearing = |((page, statement), worth)| Bearing {
        page,
        statement,
        worth,
    };
    all.into_iter().map(bearing).collect()
}

/// Each passage after what it stands under, without which "no longer" and "from May" say nothing.
fn as_questions(source: &Document) -> Vec<String> {
    let mut questions = Vec::new();
    for passage in source_text::passages(source, &source.messages()) {
        if passage.shape == Shape::Envelope {
            continue;
        }
        let head = passage.under.last().map_or("", |it| it.text.as_str());
        let pieces = tokens::split_roughly(&passage.text, PIECE).into_iter();
        questions.extend(pieces.map(|piece| format!("{head}\n{piece}")));
    }
    questions
}

fn index_of(bundle: &Bundle, pages: &[&str], vocabulary: &Vocabulary) -> Index {
    let describe = |number: usize, counter: &mut Counter| {
        let (file, page): (&str, Page) = (pages[number], bundle.read(pages[number]));
        let passages = page_text::passages(&page, file).into_iter();
        let passages: Vec<Passage> = passages.map(|(passage, _)| passage).collect();
        let names = [vec![page.title(file).to_owned()], page.aliases()].concat();
        Fact {
            value: index::describe(&names.join(", "), &passages, counter),
            lasts: page.is_readable(),
        }
    };
    let shelf = Shelf::of_sources(&bundle.root.dir, "bearing", pages, 0);
    let gathered = postings::gather(&shelf, vocabulary, describe);
    Index::new(Kind::Pages, gathered.facts, gathered.postings)
}

/// The statements that fit one passage best.
fn answers(index: &Index, question: Question) -> Vec<Bearing> {
    let question = question.weighed_in(index);
    let pages = index.best_files(&question, MOST_PAGES);
    let (index, question) = index.narrowed(&pages, question);
    let matches = index.matches(&question).into_iter().enumerate();
    let mut scored = Vec::from_iter(
        matches
            .filter(|(_, it)| it.near != 0)
            .map(|(at, it)| (at, it.score)),
    );
    // Of equals, the later in its page is likelier to be the present state.
    scored.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    scored.truncate(MOST_STATEMENTS);
    let best = scored.first().map_or(1.0, |(_, score)| *score);
    let bearing = |(rank, (at, score)): (i32, (usize, f32))| {
        let (page, statement) = index.place_of(at);
        Bearing {
            page: pages[page],
            statement,
            // A short line that overturns something must be able to compete with a long one that repeats it.
            worth: score / best.sqrt() * NEXT_SHARE.powi(rank),
        }
    };
    (0..).zip(scored).map(bearing).collect()
}
