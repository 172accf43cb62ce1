//! The sentences for a concept: a model's where they hold to the claims, and else the claims as they are.

use anyhow::{Context, Result};
use okf_evidence::support::{self, Grounds};
use okf_stream::note;
use okf_text::markdown::{self, escape};
use okf_text::{analyse, text};
use serde::Deserialize;

use crate::layout::Sentence;
use crate::records::{Claim, Concept, Shape};

/// A model's sentences are set in paragraphs of this many.
const PARAGRAPH: usize = 5;

/// The answer of `okf-llm write`.
#[derive(Deserialize)]
struct Written {
    sentences: Vec<Cited>,
}

#[derive(Deserialize)]
struct Cited {
    text: String,
    claims: Vec<i64>,
}

pub fn sentences(concept: &Concept, answer: Option<&str>) -> Result<Vec<Sentence>> {
    let written = answer
        .map(serde_json::from_str::<Written>)
        .transpose()
        .context("not an answer of okf-llm write")?;
    let (mut sentences, mut is_told) = (Vec::new(), vec![false; concept.claims.len()]);
    for cited in written.iter().flat_map(|written| &written.sentences) {
        match check(concept, cited) {
            Err(why) => note(format!(
                "{}: dropped a sentence, {why}: {}",
                concept.path,
                text::shorten(&cited.text, 100)
            )),
            Ok(numbers) => {
                numbers.iter().for_each(|at| is_told[*at] = true);
                let evidence = numbers.iter().map(|at| concept.claims[*at].lines).collect();
                sentences.push(Sentence {
                    text: closed(&without_citations(&cited.text)),
                    evidence,
                    shape: Shape::Continued,
                });
            }
        }
    }
    let is_by_model = written.is_some() || concept.extracted_by.is_some();
    // What the model left out, or got wrong, is still known.
    for (claim, _) in concept
        .claims
        .iter()
        .zip(is_told)
        .filter(|(claim, is_told)| !is_told || !is_prose(claim))
    {
        let text = claim.as_markdown();
        let text = if is_by_model && is_prose(claim) {
            closed(&text)
        } else {
            text
        };
        sentences.push(Sentence {
            text,
            evidence: vec![claim.lines],
            shape: claim.shape.clone(),
        });
    }
    if is_by_model {
        sentences
            .iter_mut()
            .step_by(PARAGRAPH)
            .filter(|it| it.shape == Shape::Continued)
            .for_each(|it| it.shape = Shape::Paragraph);
    }
    Ok(sentences)
}

fn is_prose(claim: &Claim) -> bool {
    !matches!(claim.shape, Shape::Code { .. } | Shape::Row { .. })
}

/// The claims that a sentence cites, counted from 0, if it may stand.
fn check(concept: &Concept, cited: &Cited) -> Result<Vec<usize>, String> {
    let index = |number: &i64| {
        usize::try_from(*number)
            .ok()?
            .checked_sub(1)
            .filter(|at| *at < concept.claims.len())
    };
    let numbers: Vec<usize> = cited
        .claims
        .iter()
        .map(index)
        .collect::<Option<_>>()
        .ok_or("it cites a claim that it was not given")?;
    if numbers.is_empty() {
        return Err("it cites no claim".into());
    }
    let said: Vec<&str> = numbers
        .iter()
        .map(|at| concept.claims[*at].statement.as_str())
        .collect();
    let grounds = Grounds {
        lines: said.join("\n\n"),
        setting: concept.title.clone(),
        is_code: false,
    };
    // The claims can stand in its place, so here a doubt is enough to drop it.
    let words = markdown::plain_text(&without_citations(&cited.text));
    if let Some(fault) = support::check(&words, &grounds).fault() {
        return Err(fault.to_string());
    }
    let known = analyse::terms(&format!("{} {}", grounds.setting, grounds.lines));
    let own = analyse::terms(&words);
    let is_about_them =
        own.iter().filter(|term| known.contains(term)).count() * 2 >= own.len().max(1);
    if is_about_them {
        Ok(numbers)
    } else {
        Err("most of its words are not in its claims".into())
    }
}

/// Models add `[1]` and `[^1]` unasked, and write links to pages that they imagine. The words stay.
fn without_citations(sentence: &str) -> String {
    let page = okf_bundle::Page::plain(text::one_line(sentence));
    let links = page
        .body()
        .links
        .iter()
        .map(|link| (link.span.clone(), escape::inline(&link.text)));
    let marks = page
        .body()
        .markers
        .iter()
        .map(|marker| (marker.span.clone(), String::new()));
    let numbers = page.text.match_indices(" [").filter_map(|(at, _)| {
        let (inner, _) = page.text[at + 2..].split_once(']')?;
        inner
            .split(',')
            .all(|it| it.trim().parse::<u8>().is_ok())
            .then(|| (at..at + inner.len() + 3, String::new()))
    });
    text::splice(&page.text, links.chain(marks).chain(numbers).collect())
}

/// Without its full stop a sentence would run into the next.
fn closed(sentence: &str) -> String {
    let sentence = sentence.trim().trim_end_matches([':', ',', ';']);
    let is_closed = sentence
        .trim_end_matches(['"', '”', '\'', '’', ')', '*'])
        .ends_with(['.', '!', '?', '。', '！', '？']);
    format!("{sentence}{}", if is_closed { "" } else { "." })
}
