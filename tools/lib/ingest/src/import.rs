//! A whole source on its own page: its headings, lists and tables, with one citation for each section.

use anyhow::Result;
use okf_bundle::{Author, Claim, Claims, Page, Placement};
use okf_edit::{cite, front, region};
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;

use crate::catalogue::IMPORT;
use crate::inert::SourceLinks;
use crate::layout::{self, Laid};
use crate::recorded::Recorded;
use crate::records::{Format, Section, Sentence, Shape};

/// The label by which an import cites its source.
pub const LABEL: &str = "source";
const DESCRIPTION_LENGTH: usize = 160;
/// A description is looked for among so many sentences.
const OPENING: usize = 20;

/// The first real sentence, which says more of a text than a file's name does.
pub fn description<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Option<String> {
    let is_real = |it: &&Sentence| {
        matches!(
            it.shape,
            Shape::Paragraph | Shape::Continued | Shape::Quotation
        ) && it.statement.split(' ').count() >= 5
            && it.statement.ends_with(['.', '。'])
    };
    Some(short(&sentences.take(OPENING).find(is_real)?.statement))
}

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
    let top = sections
        .iter()
        .flat_map(|it| &it.opens)
        .map(|(level, _)| *level)
        .min()
        .unwrap_or(2);
    let (mut blocks, mut cited) = (Vec::new(), Vec::<Claim>::new());
    let mut places = FxHashMap::<String, usize>::default();
    for section in sections {
        let headings = section.opens.iter();
        blocks.extend(
            headings.map(|(level, title)| escape::heading((level - top).min(4) + 2, title)),
        );
        let (own, claim) = match source.document.format {
            Format::Code => of_module(section, links),
            _ => of_section(section, links),
        };
        blocks.extend(own);
        if let Some((statement, citation)) =
            claim.and_then(|(statement, lines)| Some((statement, source.pin(lines)?)))
        {
            let at = *places
                .entry(text::statement_key(&statement))
                .or_insert_with(|| {
                    cited.push(Claim::new(
                        &source.page,
                        &statement,
                        Author::Import,
                        Placement::Sentence,
                    ));
                    cited.len() - 1
                });
            cited[at].cite(citation);
        }
    }
    claims.all.retain(|it| it.author != Author::Import);
    claims.all.extend(cited);
    let markdown = blocks.join("\n\n");
    let text = region::fill(&Page::parse(page.to_owned()), IMPORT, &markdown)?;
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
type Imported = (Vec<String>, Option<(String, okf_bundle::Lines)>);

/// The last sentence carries the citation of the whole section.
fn of_section(section: &Section, links: &SourceLinks) -> Imported {
    let mut laid: Vec<Laid> = section
        .claims
        .iter()
        .map(|it| Laid::of(it, links))
        .collect();
    let says_something = |it: &Laid| !it.statements().is_empty();
    let last = laid
        .iter()
        .rposition(|it| it.is_prose() && says_something(it));
    let cited = last.or(laid.len().checked_sub(1)).and_then(|at| {
        let statement = laid[at].statements().pop()?;
        laid[at].mark(LABEL);
        Some((statement, section.lines))
    });
    (layout::blocks(&laid), cited)
}

/// Only the lead of a module is cited, so that most edits of its code leave the claim alone.
fn of_module(section: &Section, links: &SourceLinks) -> Imported {
    let is_lead = |it: &&Sentence| it.shape == Shape::Paragraph;
    let Some((lead, symbols)) = section
        .claims
        .split_first()
        .filter(|(first, _)| is_lead(first))
    else {
        return of_section(section, links);
    };
    let alone = Section {
        lines: lead.lines,
        claims: vec![lead.clone()],
        ..Section::default()
    };
    let (mut blocks, cited) = of_section(&alone, links);
    blocks.extend((!symbols.is_empty()).then(|| escape::heading(2, "Public symbols")));
    blocks.extend(layout::blocks(&Vec::from_iter(
        symbols.iter().map(|it| Laid::of(it, links)),
    )));
    (blocks, cited)
}
