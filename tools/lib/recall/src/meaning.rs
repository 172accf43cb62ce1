//! `--semantic`: how near each passage is to a question by embeddings, which then counts as one more word.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::Result;
use okf_rank::search::vectors::{self, Compass};
use okf_rank::semantic::{self, Embedder};
use okf_text::text;
use rustc_hash::FxHashMap;

use crate::index::{Index, Match};
use crate::library::Library;
use crate::page::Statements;
use crate::passage::Passage;
use crate::question::Question;

/// The nearest passage gains this share of what all the words of the question weigh.
const SHARE: f32 = 0.8;
/// The higher, the less is gained by those that are only somewhat near.
const SHARPNESS: f32 = 1.5;
/// From this share of the nearest on, a passage counts as if it had the words.
const NEAR: f32 = 0.3;
/// Among few passages the usual cosine says little, so it is taken to be at least this far below the highest.
const LEAST_RANGE: f32 = 0.05;
/// The range is that of the sources, and a statement may be nearer than any of them, by up to this much.
const FARTHEST: f32 = 1.2;
/// The characters of a passage that are embedded, which any model in common use has room for.
const LONGEST: usize = 1000;

/// Cosines, with those of one text to all questions side by side.
pub struct Meaning<'a> {
    compass: Compass<'a>,
    questions: usize,
    of_pages: Vec<Vec<f32>>,
    of_sources: Vec<f32>,
    /// By the path of each page that has been read.
    of_statements: RefCell<FxHashMap<String, Vec<f32>>>,
}

/// The same for one question.
pub struct Nearness<'a> {
    meaning: &'a Meaning<'a>,
    question: usize,
    /// The usual cosine and the highest. Models differ in both, so only the place between them counts.
    range: std::cell::OnceCell<(f32, f32)>,
}

/// A model takes a greeting by name to be near any question about that person. Who speaks is matched by words.
fn without_speakers(question: &Question) -> String {
    let is_speaker = |word: &str| {
        question
            .words
            .iter()
            .any(|it| it.is_speaker && it.is_name && it.spelled == word)
    };
    let names = text::words(&question.text).filter(|(_, word)| is_speaker(word));
    text::splice(
        &question.text,
        names.map(|(span, _)| (span, String::new())).collect(),
    )
}

fn embedded(title: &str, passage: &Passage) -> String {
    let heads = passage.under.iter().map(|it| it.text.as_str());
    let lines = Vec::from_iter([title].into_iter().chain(heads).chain([&*passage.text]));
    text::shorten(lines.join("\n").trim(), LONGEST).into_owned()
}

impl<'a> Meaning<'a> {
    pub fn of(
        embedder: &'a Embedder,
        questions: &[Question],
        library: &Library,
    ) -> Result<Meaning<'a>> {
        let texts: Vec<String> = questions.iter().map(without_speakers).collect();
        let compass = Compass::new(embedder, &texts, true)?;
        let of_pages = vectors::of_documents(&compass, &library.extent.corpus)?;
        let (sources, mut of_sources, mut outcome) = (&library.sources, Vec::new(), Ok(()));
        sources.by_shelf(&compass.kind("passage vectors"), |shelf, first| {
            let pieces = |at: usize| {
                sources
                    .read(first + at)
                    .passages
                    .iter()
                    .map(|it| embedded("", it))
                    .collect()
            };
            match compass.cosines(shelf, &pieces) {
                Ok(cosines) => of_sources.extend(cosines.into_iter().flatten()),
                Err(error) => outcome = Err(error),
            }
        });
        outcome?;
        Ok(Meaning {
            compass,
            questions: questions.len(),
            of_pages,
            of_sources,
            of_statements: RefCell::default(),
        })
    }

    pub fn to_question(&'a self, question: usize) -> Nearness<'a> {
        Nearness {
            meaning: self,
            question,
            range: Default::default(),
        }
    }
}

impl Nearness<'_> {
    fn own(&self, cosines: &[f32]) -> Vec<f32> {
        cosines
            .iter()
            .copied()
            .skip(self.question)
            .step_by(self.meaning.questions)
            .collect()
    }

    pub fn of_sources(&self) -> Vec<f32> {
        self.own(&self.meaning.of_sources)
    }

    pub fn of_statements(&self, pages: &[Arc<Statements>]) -> Result<Vec<f32>> {
        let mut known = self.meaning.of_statements.borrow_mut();
        let new = Vec::from_iter(pages.iter().filter(|it| !known.contains_key(&it.at.path())));
        let files: Vec<&str> = new.iter().map(|it| it.at.file.as_str()).collect();
        let pieces = |at: usize| {
            new[at]
                .passages
                .iter()
                .map(|it| embedded(&new[at].title, it))
                .collect()
        };
        let cosines = self
            .meaning
            .compass
            .cosines(&okf_cache::Shelf::none(&files), &pieces)?;
        known.extend(new.iter().map(|it| it.at.path()).zip(cosines));
        Ok(pages
            .iter()
            .flat_map(|it| self.own(&known[&it.at.path()]))
            .collect())
    }

    /// Mixes the nearness of whole pages into their scores.
    pub fn blend_pages(&self, scores: &mut [f32]) {
        let cosines = self
            .meaning
            .of_pages
            .iter()
            .map(|all| all[self.question].max(0.0));
        semantic::blend(scores, &Vec::from_iter(cosines), 0.5);
    }

    pub fn add(&self, index: &Index, question: &Question, cosines: &[f32], matches: &mut [Match]) {
        if cosines.is_empty() {
            return;
        }
        let (usual, highest) = *self.range.get_or_init(|| {
            let highest = cosines.iter().copied().fold(f32::MIN, f32::max);
            let usual = cosines.iter().sum::<f32>() / cosines.len() as f32;
            (usual.min(highest - LEAST_RANGE), highest)
        });
        let value = |cosine: &f32| {
            ((cosine - usual) / (highest - usual))
                .clamp(0.0, FARTHEST)
                .powf(SHARPNESS)
        };
        let values: Vec<f32> = cosines.iter().map(value).collect();
        let weight = SHARE * question.weight_of(question.needed());
        for (at, found) in matches.iter_mut().enumerate() {
            let (value, _) = index.with_neighbours(&values, at);
            found.score += weight * value;
            found.needs_no_words |= value >= NEAR;
        }
    }
}
