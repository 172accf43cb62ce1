//! A page in the form in which a writer reads and writes it: with its citations inline, and none of our bookkeeping.

use okf_bundle::{Ledger, Page, ledger};
use okf_edit::{cite, front};
use okf_evidence::{Claim, Lines, Piece, State};
use okf_stream::trouble;
use okf_text::markdown::BlockKind;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use crate::wiki::Wiki;

/// The keys that only the tools set.
pub const RESERVED: [&str; 9] = [
    "verified",
    "generated",
    "contradictions",
    "audit",
    "written_by",
    "drafted",
    "source_hash",
    "chunks",
    "x-okf-file-hash",
];

/// Whether a claim's evidence has changed or gone, or a judge has found that it does not bear the claim out.
pub fn needs_repair(page: &Page, claim: &Claim) -> bool {
    let is_lost = claim
        .pieces
        .iter()
        .any(|piece| piece.pinned.is_some() && piece.found.state >= State::Stale);
    is_lost
        || page
            .front
            .list("audit")
            .iter()
            .any(|entry| entry.text_of("statement") == Some(claim.statement.trim()))
}

/// The name of the symbol as which a piece of evidence was cited.
pub fn symbol_of<'a>(piece: &Piece, ledger: &'a Ledger) -> Option<&'a str> {
    ledger
        .symbols
        .get(&ledger::evidence_key(piece.pinned.as_ref()?))
        .map(String::as_str)
}

/// `handbook.md:12-14` or `core.py#Context`: where a piece of evidence is now, or else where it was.
pub fn citation(wiki: &Wiki, piece: &Piece, ledger: &Ledger) -> String {
    let now = piece
        .found
        .path
        .as_ref()
        .and_then(|path| okf_evidence::resource::spell(wiki.root(), path, None).ok());
    let name = wiki.resource_name(now.as_ref().unwrap_or(&piece.resource));
    match symbol_of(piece, ledger) {
        Some(symbol) => format!("{name}#{symbol}"),
        None => spell(name, piece.found.lines.or_else(|| recorded_lines(piece))),
    }
}

/// Where a piece of evidence was pinned, which is what a brief showed if it has moved since.
pub fn recorded_citation(wiki: &Wiki, piece: &Piece) -> String {
    spell(wiki.resource_name(&piece.resource), recorded_lines(piece))
}

fn recorded_lines(piece: &Piece) -> Option<Lines> {
    okf_evidence::resource::parse_lines(piece.resource.rsplit_once("#L")?.1)
}

/// A name with its lines, as a reply cites them.
pub fn spell(name: String, lines: Option<Lines>) -> String {
    match lines {
        Some((from, to)) if from == to => format!("{name}:{from}"),
        Some((from, to)) => format!("{name}:{from}-{to}"),
        None => name,
    }
}

/// The body, where each pinned sentence ends in `^[source:lines]` and the footnotes that this replaces are gone.
pub fn body(wiki: &Wiki, page: &Page, claims: &[Claim], ledger: &Ledger) -> String {
    let mut edits = Vec::new();
    let mut labels = Vec::new();
    for claim in claims.iter().filter(|claim| claim.problem.is_none()) {
        let Some(sentence) = claim
            .sentence
            .as_ref()
            .filter(|it| it.block.kind != BlockKind::Code)
        else {
            continue;
        };
        if text::statement_key(&sentence.text) != text::statement_key(&claim.statement) {
            continue;
        }
        let sign = if ledger
            .derived
            .contains(&ledger::statement_key(&claim.statement))
        {
            "~"
        } else {
            ""
        };
        let mut unplaced: Vec<&Piece> = claim
            .pieces
            .iter()
            .filter(|piece| piece.pinned.is_some())
            .collect();
        let spelled = |pieces: Vec<&Piece>| {
            format!(
                "^[{sign}{}]",
                pieces
                    .iter()
                    .map(|it| citation(wiki, it, ledger))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        let mut replaced = Vec::new();
        for marker in sentence.markers {
            let label = &page.text[marker.label.clone()];
            let listed = page
                .sources()
                .find(|source| source.id == Some(label))
                .and_then(|source| source.resource);
            let is_meant =
                |piece: &&Piece| !marker.is_footnote || piece.resource.split('#').next() == listed;
            let is_repeat = replaced.contains(&label);
            let pieces: Vec<&Piece> = unplaced
                .extract_if(.., |piece| is_meant(&&**piece))
                .collect();
            if !pieces.is_empty() || is_repeat {
                edits.push((
                    marker.span.clone(),
                    if pieces.is_empty() {
                        String::new()
                    } else {
                        spelled(pieces)
                    },
                ));
                replaced.push(label);
            }
        }
        labels.extend(replaced.into_iter().map(str::to_owned));
        if !unplaced.is_empty() {
            let end = sentence.end_of_words(&page.text);
            edits.push((end..end, spelled(unplaced)));
        }
    }
    let text = cite::drop_unused_footnotes(text::splice(&page.text, edits), &labels);
    text::with_newline(
        Page::parse(text).body_text().trim_matches(['\r', '\n']),
        "\n",
    ) + "\n"
}

/// The whole page, as a part of a reply.
pub fn page(wiki: &Wiki, file: &str, page: &Page, claims: &[Claim]) -> String {
    let ledger = Ledger::load(wiki.root(), file)
        .map_err(trouble)
        .unwrap_or_default();
    let shown = page
        .front
        .entries()
        .iter()
        .filter(|(key, _)| !RESERVED.contains(&key.as_str()) && key != "sources");
    let front = front::render::document(&Node::Map(shown.cloned().collect()));
    let fence = if front.is_empty() { "" } else { "---\n" };
    format!(
        "=== {}\n{fence}{front}{fence}{}",
        paths::id(file),
        body(wiki, page, claims, &ledger)
    )
}
