//! `judge` and `audit` with a local model. It accuses too many true statements to be believed, so it gives no `answer`,
//! which `okf-flag` would record. It gives `conflict`, by which a writer's queue is ordered.

use anyhow::{Context, Result, ensure};
use okf_infer::Inference;
use okf_stream::Record;
use serde::Serialize;

use crate::Client;
use crate::budget::Usage;
use crate::local::Local;

/// What is added to a record.
#[derive(Serialize)]
pub struct Inferred {
    conflict: f64,
    inference: &'static str,
    model: String,
    revision: Option<String>,
}

/// A premise, and the hypothesis to be tried against it.
pub type Question = (String, String);

/// Of a pair, the other statement is the premise. Of a claim, its evidence is.
pub fn question(record: &Record) -> Result<Question> {
    let statement = record.text("statement").context("it has no `statement`")?;
    if let Some(other) = record.get::<Record>("other") {
        let premise = other
            .text("statement")
            .context("its `other` has no `statement`")?;
        return Ok((under_title(&other, premise), under_title(record, statement)));
    }
    let pieces = record.get::<Vec<Record>>("evidence").unwrap_or_default();
    let lines: Vec<String> = pieces
        .iter()
        .filter_map(|piece| piece.text("text"))
        .collect();
    ensure!(!lines.is_empty(), "its evidence cannot be read");
    Ok((lines.join("\n"), statement))
}

/// A statement may only say "it". A title with no word in it says no more.
fn under_title(side: &Record, statement: String) -> String {
    let adds = |title: &String| title.contains(char::is_alphabetic) && !statement.contains(title);
    match side.text("title").filter(adds) {
        Some(title) => format!("{title}: {statement}"),
        None => statement,
    }
}

impl Client {
    /// What the model makes of each question; nothing in a dry run.
    pub(crate) fn infer(
        &self,
        local: &Local,
        questions: &[&Question],
    ) -> Result<Vec<Result<Inferred>>> {
        let key = |(premise, hypothesis): &Question| format!("{premise}\0{hypothesis}");
        let cached = |question: &&Question| {
            serde_json::from_str::<Inference>(&self.cache.answer(&key(question))?).ok()
        };
        let known: Vec<Option<Inference>> = questions.iter().map(cached).collect();
        let unknown = questions.iter().zip(&known).filter(|(_, it)| it.is_none());
        let missing = Vec::from_iter(unknown.map(|((a, b), _)| (a.as_str(), b.as_str())));
        self.budget.count_cached(questions.len() - missing.len());
        let tokens = missing.iter().map(|(a, b)| (a.len() + b.len()) / 4).sum();
        let usage = Usage::of(tokens, 0);
        if self.is_dry_run() {
            self.budget.pretend(usage);
            return Ok(Vec::new());
        }
        let mut fresh = Vec::new().into_iter();
        if !missing.is_empty() {
            let inferences = self.locally(usage, || local.entailer()?.infer(&missing))?;
            fresh = inferences.into_iter();
        }
        let result = |(question, known): (&&Question, Option<Inference>)| {
            let inference = match known {
                Some(inference) => inference,
                None => {
                    let inference = fresh.next().context("the model gave too few results")??;
                    let json = serde_json::to_string(&inference)?;
                    self.cache.keep_answer(&key(question), &json);
                    inference
                }
            };
            Ok(Inferred {
                conflict: (f64::from(inference.conflict()) * 1e4).round() / 1e4,
                inference: inference.label(),
                model: self.label.clone(),
                revision: local.revision(),
            })
        };
        Ok(questions.iter().zip(known).map(result).collect())
    }
}
