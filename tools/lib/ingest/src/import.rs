//! A whole source as one page: its own headings, lists and tables, with one citation for each section.

use anyhow::Result;
use okf_bundle::Page;
use okf_bundle::sidecar::{self, Sidecar, Tie};
use okf_edit::{cite, front, region};
use okf_evidence::Lines;
use okf_text::markdown::{BlockKind, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogue::IMPORT;
use crate::inert::{Mentions, Scribe, SourcePages};
use crate::layout::{self, Sentence};
use crate::records::{Format, Shape};
use crate::reference::Recorded;
use crate::sections;
use crate::source::Document;

/// The label by which an import cites its source.
pub const LABEL: &str = "source";
const DESCRIPTION_LENGTH: usize = 160;

/// The first real sentence of a source, which says more of it than its file's name does.
pub fn description(document: &Document) -> Option<String> {
    let is_sentence = |it: &okf_bundle::Statement| {
        it.block.kind == BlockKind::Paragraph
            && it.text.split(' ').count() >= 5
            && it.text.ends_with(['.', '。'])
    };
    let first = document
        .outline
        .statements()
        .into_iter()
        .take(20)
        .find(is_sentence)?;
    Some(text::shorten(&first.text, DESCRIPTION_LENGTH).into_owned())
}

/// A heading with what stands below it.
struct Section {
    heading: Option<(usize, String)>,
    lines: Lines,
    sentences: Vec<Sentence>,
}

fn sections_of(document: &Document) -> Vec<Section> {
    let last_line = document.text.lines().count();
    let sentence = |claim: crate::records::Claim| Sentence {
        text: claim.as_markdown(),
        evidence: Vec::new(),
        shape: claim.shape,
    };
    let whole = |sentences| {
        vec![Section {
            heading: None,
            lines: (1, last_line),
            sentences,
        }]
    };
    if let Some(table) = &document.table {
        return whole(
            sections::claims("", &table.as_markdown(1..=last_line), (1, last_line))
                .into_iter()
                .map(sentence)
                .collect(),
        );
    }
    if matches!(document.format, Format::Code | Format::Data) {
        let shape = Shape::Code {
            language: crate::chunk::language(document.found.location()),
        };
        return whole(vec![Sentence {
            text: document.text.clone(),
            evidence: Vec::new(),
            shape,
        }]);
    }
    let outline = &document.outline;
    // A heading between two `%%` is hidden in a page, and not in a source. The stand-in keeps every offset.
    const STAND_IN: &str = "\u{7f}\u{7f}";
    let body =
        okf_text::markdown::Body::scan(&outline.text.replace("%%", STAND_IN), outline.body_start);
    let definitions: String = body
        .definitions
        .iter()
        .map(|it| format!("{}\n\n", outline.text[it.span.clone()].trim()))
        .collect();
    let mut sections = Vec::new();
    for (at, heading) in [None]
        .into_iter()
        .chain(body.headings.iter().map(Some))
        .enumerate()
    {
        let start = heading.map_or(outline.body_start, |it| it.span.start);
        let end = body
            .headings
            .get(at)
            .map_or(outline.text.len(), |next| next.span.start);
        let prose = &outline.text[heading.map_or(start, |it| it.span.end).min(end)..end];
        let lines = (
            outline.line_of(start),
            outline.line_of(
                outline.text[..end]
                    .trim_end()
                    .len()
                    .saturating_sub(1)
                    .max(start),
            ),
        );
        let sentences = sections::claims(&definitions, prose, lines)
            .into_iter()
            .map(sentence)
            .collect();
        let is_title = at == 1
            && heading
                .is_some_and(|it| text::name_key(&it.text) == text::name_key(&document.title));
        let heading = heading
            .filter(|it| !is_title && !it.text.trim().is_empty())
            .map(|it| (it.level, it.text.replace(STAND_IN, "%%")));
        sections.push(Section {
            heading,
            lines,
            sentences,
        });
    }
    sections
}

/// The doc and the public symbols of a file of code, with one claim.
fn of_module(source: &Recorded, file: &okf_outline::File, sidecar: &mut Sidecar) -> String {
    let lead = crate::module::lead(file).and_then(|(lead, lines)| {
        let statement = Page::plain(lead.clone()).claimable().pop()?.text;
        sidecar.claims.push(sidecar::Claim::new(
            Tie::Drafted,
            &source.page,
            &statement,
            vec![source.pin(lines)?],
        ));
        Some(format!("{lead}[^{LABEL}]\n\n"))
    });
    lead.unwrap_or_default() + &crate::module::listing(file)
}

/// The text of a document, with a claim for each section.
fn of_document(source: &Recorded, pages: &SourcePages, sidecar: &mut Sidecar) -> String {
    let document = &source.document;
    let sections = sections_of(document);
    // The page's title is its one top heading.
    let top = sections
        .iter()
        .filter_map(|it| Some(it.heading.as_ref()?.0))
        .min()
        .unwrap_or(2);
    let mentions = Mentions::new(std::iter::empty());
    let mut scribe = Scribe {
        mentions: &mentions,
        file: &source.page,
        linked: FxHashSet::default(),
        source: (pages, &document.found.file),
    };
    let mut markdown = String::new();
    let mut places = FxHashMap::<String, usize>::default();

    for Section {
        heading,
        lines,
        sentences,
    } in sections
    {
        if let Some((level, title)) = heading {
            markdown += &format!("\n\n{}", escape::heading((level + 2 - top).min(6), &title));
        }
        let mut blocks = layout::blocks(&sentences, "", &mut scribe);
        // The mark closes the last sentence of the section. Code cannot carry one, and is cited in the sidecar alone.
        let last = blocks
            .iter()
            .rposition(|it| !it.units.is_empty() && !matches!(it.shape, Shape::Code { .. }));
        let cited = last
            .or(blocks.len().checked_sub(1))
            .and_then(|at| blocks[at].units.last_mut());
        if let Some((unit, evidence)) = cited.zip(source.pin(lines)) {
            if last.is_some() {
                let end = unit
                    .markdown
                    .strip_suffix(" |")
                    .unwrap_or(&unit.markdown)
                    .len();
                unit.markdown.insert_str(end, &format!("[^{LABEL}]"));
            }
            let at = *places.entry(unit.key.clone()).or_insert_with(|| {
                sidecar.claims.push(sidecar::Claim::new(
                    Tie::Drafted,
                    &source.page,
                    &unit.statement,
                    Vec::new(),
                ));
                sidecar.claims.len() - 1
            });
            sidecar.claims[at].evidence.push(evidence);
        }
        markdown += &layout::render_all(&blocks);
    }
    markdown
}

/// The page with its source as it is now, and the page's claims. Code that has an `outline` is shown by that.
pub fn fill(
    page: &str,
    source: &Recorded,
    outline: Option<&okf_outline::File>,
    pages: &SourcePages,
    mut sidecar: Sidecar,
) -> Result<(String, Sidecar)> {
    let document = &source.document;
    sidecar.claims.retain(|claim| claim.tie() != Tie::Drafted);
    let markdown = match outline {
        Some(file) => of_module(source, file, &mut sidecar),
        None => of_document(source, pages, &mut sidecar),
    };
    let text = region::fill(
        &Page::parse(page.to_owned()),
        IMPORT,
        markdown.trim_start_matches('\n'),
    )?;
    let text = front::set(
        &text,
        "sources",
        Node::List(vec![Node::mapping([
            ("id", LABEL),
            ("resource", &source.resource),
        ])]),
    )?;
    let name = if document.found.exported.is_some() {
        &document.title
    } else {
        paths::name(&document.found.file)
    };
    let text = if markdown.contains(&format!("[^{LABEL}]")) {
        cite::ensure_footnote(text, LABEL, &escape::inline(name))
    } else {
        text
    };
    Ok((text, sidecar))
}
