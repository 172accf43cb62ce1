//! A whole source on its own page: its headings, lists and tables, with one citation for each section.

use anyhow::Result;
use okf_bundle::{Author, Claim, Claims, Lines, Page, Placement};
use okf_edit::{cite, front, region};
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;

use crate::catalogue::IMPORT;
use crate::inert::SourceLinks;
use crate::layout::{self, Laid};
use crate::recorded::Recorded;
use crate::records::{Format, Section, Shape};

/// The label by which an import cites its source.
pub const LABEL: &str = "source";
/// A description is shortened to this.
const DESCRIPTION_LENGTH: usize = 160;

/// A statement as a description.
pub fn short(statement: &str) -> String {
    text::shorten(statement, DESCRIPTION_LENGTH).into_owned()
}

/// The page of a source with these sections as its text. Their claims replace the import's among `claims`.
pub fn fill(
    page: &str,
    source: &Recorded,
    sections: &[&Section],
    links: &SourceLinks,
    claims: &mut Claims,
) -> Result<String> {
    // The page's title is its one top heading.
    let headings = sections.iter().flat_map(|section| &section.opens);
    let top = headings.map(|(level, _)| *level).min().unwrap_or(2);
    let (mut blocks, mut cited) = (Vec::new(), Vec::new());
    for section in sections {
        for (level, title) in &section.opens {
            blocks.push(escape::heading((level - top).min(4) + 2, title));
        }
        let (own, statement) = match source.document.format {
            Format::Code => of_module(section, links),
            _ => of_section(section, links),
        };
        blocks.extend(own);
        cited.extend(statement);
    }
    claims.all.retain(|claim| claim.author != Author::Import);
    claims.all.extend(pinned(source, cited));
    with_import(page, source, &blocks.join("\n\n"))
}

/// The claims that some statements make, each pinned to its lines. One that is said twice has both citations.
fn pinned(source: &Recorded, statements: Vec<(String, Lines)>) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut places = FxHashMap::<String, usize>::default();
    for (statement, lines) in statements {
        let Some(citation) = source.pin(lines) else {
            continue;
        };
        let key = text::statement_key(&statement);
        let at = *places.entry(key).or_insert(claims.len());
        if at == claims.len() {
            claims.push(claim(&source.page, &statement));
        }
        claims[at].cite(citation);
    }
    claims
}

/// A claim of the import's, with no evidence yet.
pub fn claim(page: &str, statement: &str) -> Claim {
    Claim::new(page, statement, Author::Import, Placement::Sentence)
}

/// The page with this Markdown as the text of its source, and with what its citations need.
fn with_import(page: &str, source: &Recorded, markdown: &str) -> Result<String> {
    let text = region::fill(&Page::parse(page.to_owned()), IMPORT, markdown)?;
    let entry = Node::mapping([("id", LABEL), ("resource", &source.resource.file)]);
    let text = front::set(&text, "sources", Node::List(vec![entry]))?;
    if !markdown.contains(&format!("[^{LABEL}]")) {
        return Ok(text);
    }
    let (found, title) = (&source.document.found, &source.document.title);
    let name = if found.exported.is_some() {
        title
    } else {
        paths::name(&found.file)
    };
    Ok(cite::ensure_footnote(text, LABEL, &escape::inline(name)))
}

/// Some blocks, and the statement among them that is cited, with its lines.
type Imported = (Vec<String>, Option<(String, Lines)>);

/// The last sentence carries the citation of the whole section.
fn of_section(section: &Section, links: &SourceLinks) -> Imported {
    let mut laid = Laid::all(&section.claims, links);
    let can_be_cited = |sentence: &Laid| sentence.is_prose() && !sentence.statements().is_empty();
    let last = laid.iter().rposition(can_be_cited);
    let cited = last.or(laid.len().checked_sub(1)).and_then(|at| {
        let statement = laid[at].statements().pop()?;
        laid[at].mark(LABEL);
        Some((statement, section.lines))
    });
    (layout::blocks(&laid), cited)
}

/// Only the lead of a module is cited, so that most edits of its code leave the claim alone.
fn of_module(section: &Section, links: &SourceLinks) -> Imported {
    let (lead, symbols) = match section.claims.split_first() {
        Some((lead, symbols)) if lead.shape == Shape::Paragraph => (lead, symbols),
        _ => return of_section(section, links),
    };
    let alone = Section {
        lines: lead.lines,
        claims: vec![lead.clone()],
        ..Section::default()
    };
    let (mut blocks, cited) = of_section(&alone, links);
    blocks.extend((!symbols.is_empty()).then(|| escape::heading(2, "Public symbols")));
    blocks.extend(layout::blocks(&Laid::all(symbols, links)));
    (blocks, cited)
}
