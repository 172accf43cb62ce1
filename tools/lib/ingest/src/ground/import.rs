//! With no model: a section is a concept, and its statements are the claims.

use okf_bundle::Page;
use okf_text::markdown::plain;
use okf_text::text;

use super::{Topic, code};
use crate::chunk::language;
use crate::records::{Chunk, Claim, Format, Shape};
use crate::sections;

/// `outline` is that of the chunk's file, if it is code with a grammar.
pub fn topics(chunk: &Chunk, outline: Option<&okf_outline::File>) -> Vec<Topic> {
    let of_code = || match outline {
        Some(file) => code::of_symbols(file, chunk.lines),
        None => code::claims(&chunk.text, chunk.lines.0),
    };
    let as_listing = || {
        vec![Claim::new(
            chunk.text.trim_end().to_owned(),
            chunk.lines,
            Shape::Code {
                language: language(&chunk.source.file),
            },
        )]
    };
    let claims = match chunk.source.format {
        Format::Code => Some(of_code())
            .filter(|claims| !claims.is_empty() || chunk.count > 1)
            .unwrap_or_else(as_listing),
        Format::Data => as_listing(),
        Format::Markdown if chunk.lines.0 == 1 && is_frontmatter(&chunk.text) => Vec::new(),
        Format::Markdown => sections::claims(&chunk.lead, &chunk.text, chunk.lines),
        Format::Text => {
            let (first, rest) = chunk.text.split_once('\n').unwrap_or((&chunk.text, ""));
            let is_heading = chunk.heading.as_deref()
                == Some(&text::one_line(first.trim_start_matches(['#', ' '])));
            let text = if is_heading {
                format!("\n{rest}")
            } else {
                chunk.text.clone()
            };
            sections::claims(&chunk.lead, &plain::as_markdown(&text, false), chunk.lines)
        }
    };
    let title = chunk
        .heading
        .as_deref()
        .map(unnumbered)
        .filter(|title| !title.is_empty())
        .unwrap_or(&chunk.source.title);
    vec![Topic {
        title: text::one_line(title),
        concept_type: "Concept".into(),
        claims,
    }]
}

fn is_frontmatter(text: &str) -> bool {
    let page = Page::parse(text.to_owned());
    !page.front.entries().is_empty() && page.body_text().trim().is_empty()
}

/// A heading without the `4.1` in front of it. A year stays, and so does a quantity, after which no sentence starts.
fn unnumbered(heading: &str) -> &str {
    let is_number = |word: &str| {
        word.contains(['.', ')'])
            && word
                .split(['.', ')'])
                .all(|part| part.len() <= 2 && part.bytes().all(|it| it.is_ascii_digit()))
    };
    let is_quantity = |number: &str, rest: &str| {
        let has_unit = okf_text::figures::read(heading)
            .first()
            .is_some_and(|it| it.unit.is_some() && it.span.len() > number.len());
        has_unit || rest.starts_with(char::is_lowercase)
    };
    heading
        .split_once(' ')
        .filter(|(first, rest)| {
            is_number(first) && (first.ends_with(['.', ')']) || !is_quantity(first, rest))
        })
        .map_or(heading, |(_, rest)| rest.trim())
}
