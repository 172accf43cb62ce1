//! With a model: it names the concepts and quotes its evidence, and code finds the lines.

use okf_bundle::Page;
use okf_evidence::quote::Quotable;
use okf_stream::note;
use okf_text::text;
use serde::Deserialize;

use super::Topic;
use crate::records::{Chunk, Claim, Shape};

/// The answer of `okf-llm extract`.
#[derive(Deserialize)]
struct Extracted {
    concepts: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    title: String,
    #[serde(default, rename = "type")]
    concept_type: String,
    claims: Vec<Quoted>,
}

#[derive(Deserialize)]
struct Quoted {
    quote: String,
    statement: String,
}

pub fn topics(chunk: &Chunk, answer: &str) -> Result<Vec<Topic>, String> {
    let extracted: Extracted =
        serde_json::from_str(answer).map_err(|error| format!("not an answer of okf-llm extract: {error}"))?;
    let forms = Quotable::of_page(&Page::plain(chunk.text.clone()));
    let lines: Vec<&str> = chunk.text.lines().collect();
    let ground = |claim: &Quoted| {
        let dropped = |why: String| {
            note(format!(
                "{}:{}: dropped a claim, {why}: {}",
                chunk.path,
                chunk.lines.0,
                text::shorten(&claim.statement, 100)
            ))
        };
        let Some((from, to)) = forms.iter().find_map(|form| form.find(&claim.quote).first().copied()) else {
            dropped(format!(
                "its quote is not in the source (\"{}\")",
                text::shorten(&text::one_line(&claim.quote), 60)
            ));
            return None;
        };
        let evidence =
            format!("{} {}", chunk.heading.as_deref().unwrap_or_default(), lines.get(from - 1..to)?.join(" "));
        if let Some(number) =
            okf_conflict::signals::invented_numbers(&claim.statement, &format!("{} {evidence}", chunk.source.title))
                .first()
        {
            dropped(format!("its evidence does not say {number}"));
            return None;
        }
        let statement = text::one_line(if claim.statement.contains(char::is_alphanumeric) {
            &claim.statement
        } else {
            &claim.quote
        });
        Some(Claim::new(statement, (chunk.lines.0 + from - 1, chunk.lines.0 + to - 1), Shape::Continued))
    };
    let topic = |named: &Named| {
        let title = Some(text::one_line(&named.title)).filter(|title| title.contains(char::is_alphanumeric));
        // A computation is something that people approve, and no answer makes one.
        let is_plain = named.concept_type.len() <= 30 && named.concept_type.chars().all(char::is_alphabetic);
        Topic {
            title: text::shorten(&title.or(chunk.heading.clone()).unwrap_or_else(|| chunk.source.title.clone()), 120)
                .into_owned(),
            concept_type: if is_plain && !named.concept_type.is_empty() {
                named.concept_type.clone()
            } else {
                "Concept".into()
            },
            claims: named.claims.iter().filter_map(ground).collect(),
        }
    };
    Ok(extracted.concepts.iter().map(topic).collect())
}
