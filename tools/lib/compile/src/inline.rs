//! A page in the form in which a writer reads and writes it: with its citations inline, and none of our bookkeeping.

use std::ops::Range;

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
    let lines = citation
        .resource
        .lines
        .filter(|_| citation.symbol.is_none());
    Cite {
        name: wiki.resource_name(&citation.resource),
        lines,
        symbol: citation.symbol.clone(),
    }
}

/// Where a piece of evidence is now, or else where it was.
pub fn as_found(wiki: &Wiki, piece: &Piece) -> Cite {
    let now = piece
        .found
        .path
        .as_ref()
        .and_then(|path| Resource::of(wiki.root(), path, None).ok());
    let symbol = piece.symbol().map(str::to_owned);
    Cite {
        name: wiki.resource_name(now.as_ref().unwrap_or(&piece.resource)),
        lines: piece
            .found
            .lines
            .or(piece.resource.lines)
            .filter(|_| symbol.is_none()),
        symbol,
    }
}

/// The body, where each pinned sentence has `^[source:lines]` and the footnotes that this replaces are gone.
pub fn body(wiki: &Wiki, page: &Page, claims: &[Checked]) -> String {
    let is_shown = |it: &&Statement| it.block.kind != BlockKind::Code;
    let cited = claims
        .iter()
        .filter_map(|claim| Some((claim, claim.own_sentence().filter(is_shown)?)));
    let edits =
        cited.flat_map(|(claim, sentence)| with_citations_inline(wiki, page, claim, sentence));
    let labels = page
        .body()
        .markers
        .iter()
        .map(|it| page.text[it.label.clone()].to_owned());
    let text = cite::drop_unused_footnotes(
        text::splice(&page.text, edits.collect()),
        &Vec::from_iter(labels),
    );
    text::with_newline(
        Page::parse(text).body_text().trim_matches(['\r', '\n']),
        "\n",
    ) + "\n"
}

/// The edits that put the pinned citations of a claim in place of the marks of its sentence.
fn with_citations_inline(
    wiki: &Wiki,
    page: &Page,
    claim: &Checked,
    sentence: &Statement,
) -> Vec<(Range<usize>, String)> {
    let spelled = |pieces: Vec<&Piece>| {
        let cites: Vec<String> = pieces
            .iter()
            .map(|it| as_found(wiki, it).to_string())
            .collect();
        let sign = if claim.is_derived { "~" } else { "" };
        if cites.is_empty() {
            String::new()
        } else {
            format!("^[{sign}{}]", cites.join(", "))
        }
    };
    let mut unplaced: Vec<&Piece> = claim
        .pieces
        .iter()
        .filter(|it| it.pinned.is_some())
        .collect();
    let (mut edits, mut replaced) = (Vec::new(), Vec::new());
    for marker in sentence.markers {
        let label = &page.text[marker.label.clone()];
        let listed = page
            .sources()
            .find(|it| it.id == Some(label))
            .and_then(|it| it.resource);
        let is_meant =
            |piece: &mut &Piece| !marker.is_footnote || listed == Some(&piece.resource.file);
        let pieces: Vec<&Piece> = unplaced.extract_if(.., is_meant).collect();
        if !pieces.is_empty() || replaced.contains(&label) {
            edits.push((marker.span.clone(), spelled(pieces)));
            replaced.push(label);
        }
    }
    let end = sentence.end_of_words(&page.text);
    edits.push((end..end, spelled(unplaced)));
    edits
}

/// The whole page, as a part of a reply.
pub fn page(wiki: &Wiki, file: &str, page: &Page, claims: &[Checked]) -> String {
    let shown = page
        .front
        .entries()
        .iter()
        .filter(|(key, _)| !is_reserved(key) && key != "sources");
    let front = front::render::document(&Node::Map(shown.cloned().collect()));
    let fence = if front.is_empty() { "" } else { "---\n" };
    format!(
        "=== {}\n{fence}{front}{fence}{}",
        paths::id(file),
        body(wiki, page, claims)
    )
}
