//! A page in the form in which a writer reads and writes it: with its citations inline, and none of our bookkeeping.

use std::ops::Range;

use okf_bundle::sources::corrections::Correction;
use okf_bundle::{Citation, Page, Resource, Statement};
use okf_edit::{cite, front};
use okf_evidence::{Checked, Piece};
use okf_text::markdown::BlockKind;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use crate::reply::Cite;
use crate::wiki::Wiki;

const RESERVED: &str =
    "verified generated contradictions audit written_by drafted source_hash chunks";

/// Whether only the tools set a key of frontmatter.
pub fn is_reserved(key: &str) -> bool {
    RESERVED.split(' ').any(|it| it == key) || key.starts_with("x-okf-")
}

/// A citation as a writer would spell it, with the lines to which it was pinned.
pub fn as_pinned(wiki: &Wiki, citation: &Citation) -> Cite {
    let resource = &citation.resource;
    Cite {
        name: wiki.resource_name(resource),
        lines: resource.lines.filter(|_| citation.symbol.is_none()),
        symbol: citation.symbol.clone(),
    }
}

/// The statement of a correction, as a writer would cite it.
pub fn of_correction(wiki: &Wiki, correction: &Correction) -> Cite {
    Cite {
        name: wiki.source_name(&correction.tie.correction, "correction"),
        lines: Some(correction.lines),
        symbol: None,
    }
}

/// Where a piece of evidence is now, or else where it was.
pub fn as_found(wiki: &Wiki, piece: &Piece) -> Cite {
    let path = piece.found.path.as_ref();
    let now = path.and_then(|path| Resource::of(wiki.root(), path, None).ok());
    let lines = piece.found.lines.or(piece.resource.lines);
    let symbol = piece.symbol().map(str::to_owned);
    Cite {
        name: wiki.resource_name(now.as_ref().unwrap_or(&piece.resource)),
        lines: lines.filter(|_| symbol.is_none()),
        symbol,
    }
}

/// The body, where each pinned sentence has `^[source:lines]` and the footnotes that this replaces are gone.
pub fn body(wiki: &Wiki, page: &Page, claims: &[Checked]) -> String {
    let is_prose = |sentence: &&Statement| sentence.block.kind != BlockKind::Code;
    let mut edits = Vec::new();
    for claim in claims {
        if let Some(sentence) = claim.own_sentence().filter(is_prose) {
            edits.extend(with_citations_inline(wiki, page, claim, sentence));
        }
    }
    let markers = page.body().markers.iter();
    let labels = Vec::from_iter(markers.map(|marker| page.text[marker.label.clone()].to_owned()));
    let cited = text::splice(&page.text, edits);
    let written = Page::parse(cite::drop_unused_footnotes(cited, &labels));
    text::with_newline(written.body_text().trim_matches(['\r', '\n']), "\n") + "\n"
}

/// The edits that put the pinned citations of a claim in place of the marks of its sentence.
fn with_citations_inline(
    wiki: &Wiki,
    page: &Page,
    claim: &Checked,
    sentence: &Statement,
) -> Vec<(Range<usize>, String)> {
    let pinned = claim
        .pieces
        .iter()
        .filter(|piece| piece.pinned.is_some() && !piece.is_implied());
    let mut unplaced: Vec<&Piece> = pinned.collect();
    let (mut edits, mut replaced) = (Vec::new(), Vec::new());
    for marker in sentence.markers {
        let label = &page.text[marker.label.clone()];
        let source = page.source_with_id(label);
        let listed = source.and_then(|source| source.resource);
        let is_meant =
            |piece: &mut &Piece| !marker.is_footnote || listed == Some(&piece.resource.file);
        let pieces: Vec<&Piece> = unplaced.extract_if(.., is_meant).collect();
        if !pieces.is_empty() || replaced.contains(&label) {
            edits.push((marker.span.clone(), mark_of(wiki, claim, &pieces)));
            replaced.push(label);
        }
    }
    let end = sentence.end_of_words(&page.text);
    edits.push((end..end, mark_of(wiki, claim, &unplaced)));
    edits
}

/// The `^[source:lines]` that cites some pieces of a claim. With no pieces there is no mark.
fn mark_of(wiki: &Wiki, claim: &Checked, pieces: &[&Piece]) -> String {
    if pieces.is_empty() {
        return String::new();
    }
    let cites = Vec::from_iter(pieces.iter().map(|piece| as_found(wiki, piece).to_string()));
    let sign = if claim.is_derived { "~" } else { "" };
    format!("^[{sign}{}]", cites.join(", "))
}

/// The keys that a reply may set, as YAML.
pub fn front(page: &Page) -> String {
    let entries = page.front.entries().iter();
    let shown = entries.filter(|(key, _)| !is_reserved(key) && key != "sources");
    front::render::document(&Node::Map(shown.cloned().collect()))
}

/// The whole page with this body, as a part of a reply.
pub fn page(file: &str, page: &Page, body: &str) -> String {
    let front = front(page);
    let fence = if front.is_empty() { "" } else { "---\n" };
    format!("=== {}\n{fence}{front}{fence}{body}", paths::id(file))
}
