//! With a model: it names the concepts and quotes its evidence, and code finds the lines.

use okf_bundle::Page;
use okf_evidence::quote::Quotable;
use okf_evidence::support::{self, Grounds};
use okf_stream::note;
use okf_text::{analyse, markdown, text};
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

/// Some lines, after the start of the sentence that they open in. A wrapped "not" may stand on the line above.
fn whole_sentences(lines: &[&str], from: usize, to: usize) -> Option<String> {
    let goes_on =
        |line: &&&str| line.trim_end().ends_with(char::is_alphabetic) && !line.starts_with('#');
    let is_wrapped = lines
        .get(from - 1)?
        .trim_start()
        .starts_with(char::is_lowercase);
    let above = lines[..from - 1]
        .iter()
        .rev()
        .take(usize::from(is_wrapped))
        .take_while(goes_on)
        .count();
    Some(lines.get(from - 1 - above..to)?.join("\n"))
}

pub fn topics(chunk: &Chunk, answer: &str) -> Result<Vec<Topic>, String> {
    let extracted: Extracted = serde_json::from_str(answer)
        .map_err(|error| format!("not an answer of okf-llm extract: {error}"))?;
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
        let places = forms
            .iter()
            .map(|form| form.find(&claim.quote))
            .find(|places| !places.is_empty())
            .unwrap_or_default();
        // A quote that stands twice is meant where the most words of the statement are.
        let terms = analyse::terms(&claim.statement);
        let fit = |(from, to): &(usize, usize)| {
            let there = analyse::terms(&lines.get(from - 1..*to).unwrap_or_default().join(" "));
            terms.iter().filter(|term| there.contains(term)).count()
        };
        let Some((from, to)) = places.into_iter().rev().max_by_key(fit) else {
            dropped(format!(
                "its quote is not in the source (\"{}\")",
                text::shorten(&text::one_line(&claim.quote), 60)
            ));
            return None;
        };
        let about = [&chunk.source.title, &chunk.lead]
            .into_iter()
            .chain(&chunk.source.date)
            .chain(&chunk.heading)
            .chain(&chunk.headings);
        let grounds = Grounds {
            lines: whole_sentences(&lines, from, to)?,
            setting: about.map(|it| format!("{it}\n")).collect(),
            is_code: false,
        };
        if let Err(fault) =
            support::check(&markdown::plain_text(&claim.statement), &grounds).accepted()
        {
            dropped(fault.to_string());
            return None;
        }
        let statement = text::one_line(if claim.statement.contains(char::is_alphanumeric) {
            &claim.statement
        } else {
            &claim.quote
        });
        Some(Claim::new(
            statement,
            (chunk.lines.0 + from - 1, chunk.lines.0 + to - 1),
            Shape::Continued,
        ))
    };
    let topic = |named: &Named| {
        let title = Some(text::one_line(&named.title))
            .filter(|title| title.contains(char::is_alphanumeric));
        // A computation is something that people approve, and no answer makes one.
        let is_plain =
            named.concept_type.len() <= 30 && named.concept_type.chars().all(char::is_alphabetic);
        Topic {
            title: text::shorten(
                &title
                    .or(chunk.heading.clone())
                    .unwrap_or_else(|| chunk.source.title.clone()),
                120,
            )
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
