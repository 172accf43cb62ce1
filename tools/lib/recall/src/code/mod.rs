//! Recall in a body of code, where a passage is a symbol: its name, its path, its doc and its body.
//!
//! `index` has their words, `query` those of a question and `pointers` the places that it names outright. `ranking`
//! scores them, with what the wiki's statements lend, `places` picks those that an answer shows, and `blend` puts
//! them among its prose.

pub mod about;
mod blend;
mod churn;
mod excerpt;
mod index;
mod messages;
mod places;
mod pointers;
mod query;
mod ranking;
mod subjects;

pub use blend::Blend;
use index::Index;
pub use places::Places;
use query::Query;

/// With so many files, their index takes long enough for the tokenizer to be loaded beside it.
const MANY_FILES: usize = 300;

/// A wiki's code, opened for some questions.
pub struct Code {
    index: Index,
    vocabulary: okf_text::vocabulary::Vocabulary,
    queries: Vec<Query>,
}

impl Code {
    /// None if there is no code among the sources.
    pub fn open(sources: &crate::sources::Sources, questions: &[String]) -> Option<Code> {
        sources.all.last().filter(|it| it.is_code)?;
        if sources.all.len() > MANY_FILES {
            okf_text::tokens::load_meanwhile();
        }
        let mut vocabulary = Default::default();
        let queries = questions
            .iter()
            .map(|it| Query::parse(it, &mut vocabulary))
            .collect();
        Some(Code {
            index: Index::open(sources, &vocabulary),
            vocabulary,
            queries,
        })
    }

    /// Whether a word of a question stands anywhere in it.
    pub fn has(&self, word: &str) -> bool {
        let mut stands = false;
        let note = |term: u32| stands |= !self.index.postings[term as usize].is_empty();
        self.vocabulary.matcher().each_term(word, note);
        stands
    }
}
