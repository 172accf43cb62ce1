//! The sections of a source, whatever its format.

use okf_bundle::{Lines, Page};
use okf_outline::Repository;
use okf_text::markdown::{self, Body, Heading};
use okf_text::text;

use super::sentences::sentences;
use crate::records::{About, Format, Section, Sentence};
use crate::source::{outline_of, table::Table};

/// A heading between two `%%` is hidden in a page, and not in a source. This stands in for them, and keeps every offset.
const NO_COMMENT: &str = "\u{7f}\u{7f}";

/// Each section that says anything. Headings that nothing follows make a last one, with no claims.
pub fn sections(text: &str, source: &About, code: &Repository) -> Vec<Section> {
    let lines = (1, text.trim_end().lines().count());
    let claims = match (
        source.format,
        code.file(&source.file).filter(|it| it.has_grammar),
    ) {
        _ if text.trim().is_empty() => return Vec::new(),
        (Format::Markdown | Format::Text, _) => {
            return of_prose(&outline_of(text, source.format), source);
        }
        (Format::Code, Some(outline)) => crate::module::sentences(outline),
        (Format::Data, _) if Table::is_one(source.location()) => Table::parse(text).sentences(),
        _ => vec![Sentence::listing(text, source.location())],
    };
    let key = section_key(source, &[], 0);
    vec![Section {
        key,
        lines,
        claims,
        ..Section::default()
    }]
}

/// `earlier` is the number of sections before it that have the same headings.
fn section_key(source: &About, headings: &[String], earlier: usize) -> String {
    okf_bundle::ledger::key(&format!(
        "{}\0{}\0{earlier}",
        source.file,
        headings.join("\0")
    ))
}

fn of_prose(outline: &Page, source: &About) -> Vec<Section> {
    let body = Body::scan(&outline.text.replace("%%", NO_COMMENT), outline.body_start);
    let definitions = body
        .definitions
        .iter()
        .map(|it| format!("{}\n\n", outline.text[it.span.clone()].trim()));
    let definitions: String = definitions.collect();
    // The heading that gives the source its title opens no section of it.
    let title = body
        .headings
        .first()
        .filter(|it| text::name_key(&it.text) == text::name_key(&source.title));
    let counts = |it: &&Heading| {
        !it.text.trim().is_empty() && title.is_none_or(|title| title.span != it.span)
    };
    let words = |heading: &Heading| text::one_line(&heading.text.replace(NO_COMMENT, "%%"));
    let (mut sections, mut opens) = (Vec::new(), Vec::new());
    let mut seen = rustc_hash::FxHashMap::<Vec<String>, usize>::default();
    for at in 0..=body.headings.len() {
        let heading = body.headings[..at].last();
        let span = heading.map_or(outline.body_start..outline.body_start, |it| it.span.clone());
        let end = body
            .headings
            .get(at)
            .map_or(outline.text.len(), |next| next.span.start);
        let (start, last) = (
            span.end.min(end),
            outline.text[..end].trim_end().len().saturating_sub(1),
        );
        let lines: Lines = (
            outline.line_of(span.start),
            outline.line_of(last.max(span.start)),
        );
        let claims = sentences(
            &definitions,
            &outline.text[start..end],
            (outline.line_of(start), lines.1),
        );
        opens.extend(heading.filter(counts).map(|it| (it.level, words(it))));
        if !claims.is_empty() {
            let above = markdown::enclosing(&body.headings[..at])
                .into_iter()
                .filter(counts);
            let headings: Vec<String> = above.map(words).collect();
            let earlier = seen
                .entry(headings.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            let key = section_key(source, &headings, *earlier);
            sections.push(Section {
                key,
                headings,
                opens: std::mem::take(&mut opens),
                lines,
                claims,
            });
        }
    }
    sections.extend((!opens.is_empty()).then(|| Section {
        opens,
        ..Section::default()
    }));
    sections
}
