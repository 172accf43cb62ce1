//! What a reply would take from a page.
//!
//! Evidence that stands may move to another sentence or page, and a person's sentence to another page. Neither may
//! just go.

use std::cell::{LazyCell, OnceCell};

use okf_bundle::resource::{ALL_LINES, overlap};
use okf_bundle::{Author, Citation, Claim, Ledger, Placement, Resource};
use okf_evidence::{Checked, Piece};
use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alterations;
use super::composed::Composed;
use super::draft::Draft;
use super::findings::{Findings, LOST, quoting};
use super::sources::Sources;
use crate::inline;

/// Why a sentence, or markup, may not go.
const PERSONS_WORDS: &str = "it drops or changes what a person wrote";

/// Reports each loss that the reply does not own up to, and gives the lines that it ceases to cite.
pub fn check(sources: &Sources, pages: &[Composed], findings: &mut Findings) -> Vec<Resource> {
    let remaining = Remaining::new(sources, pages);
    let mut given_up = Vec::new();
    for page in pages.iter().filter(|page| !page.draft.only_adds) {
        let draft = &page.draft;
        let mut report = |why: &str, statement: &str| {
            findings.add(LOST, &draft.file, draft.line, quoting(why, statement))
        };
        // A name that is gone is leave to change its sentence, as lost evidence is.
        let bundle = &sources.wiki.bundle;
        let gone = draft.before.page.as_ref().map_or_else(Vec::new, |before| {
            let ledger = Ledger::load(bundle, &draft.file).unwrap_or_default();
            sources
                .checker
                .names_gone(&bundle.root, &ledger.names, before)
        });
        let has_its_names = |claim: &&Claim| {
            gone.iter()
                .all(|it| text::statement_key(&it.statement) != claim.key())
        };
        for claim in changed(page).into_iter().filter(has_its_names) {
            let old = sources.checked(claim);
            let is_dropped = |it: &&Piece| !it.is_implied() && remaining.lacks(it);
            let dropped: Vec<&Piece> = old.pieces.iter().filter(is_dropped).collect();
            given_up.extend(dropped.iter().filter_map(|piece| piece.standing_at()));
            if let Some(why) = remaining.why_lost(draft, &old, &dropped) {
                report(&why, &old.statement);
            }
        }
        for claim in alterations::of(&sources.wiki.bundle, draft) {
            if !sources.checked(claim).needs_repair() && !draft.before.is_overtaken(claim) {
                report(PERSONS_WORDS, &claim.statement);
            }
        }
        for markup in lost_markup(draft, pages) {
            report(PERSONS_WORDS, &markup);
        }
    }
    given_up
}

/// What all the pages of a reply have between them now.
struct Remaining<'a> {
    sources: &'a Sources<'a>,
    claims: Vec<&'a Claim>,
    keys: FxHashSet<String>,
    /// Their evidence, which is looked for only once a piece may have been given up.
    pieces: OnceCell<Vec<Piece>>,
}

impl<'a> Remaining<'a> {
    fn new(sources: &'a Sources, pages: &'a [Composed]) -> Remaining<'a> {
        let claims: Vec<&Claim> = pages.iter().flat_map(|page| &page.claims).collect();
        Remaining {
            sources,
            keys: claims.iter().map(|claim| claim.key()).collect(),
            claims,
            pieces: OnceCell::new(),
        }
    }

    fn pieces(&self) -> &[Piece] {
        self.pieces.get_or_init(|| {
            let citations = self.claims.iter().flat_map(|claim| &claim.citations);
            citations.map(|it| self.sources.piece(it)).collect()
        })
    }

    /// Whether a piece of evidence stands, and none of its lines is cited any more.
    fn lacks(&self, old: &Piece) -> bool {
        let stands = |piece: &Piece| piece.standing_at().is_some();
        let lines = |piece: &Piece| piece.found.lines.unwrap_or(ALL_LINES);
        let overlaps = |new: &Piece| {
            new.found.path == old.found.path && stands(new) && overlap(lines(old), lines(new))
        };
        stands(old) && !self.pieces().iter().any(overlaps)
    }

    /// Why a claim may not change as it has, with these pieces of its evidence `dropped`. None if it may.
    fn why_lost(&self, draft: &Draft, old: &Checked, dropped: &[&Piece]) -> Option<String> {
        let key = old.key();
        // A task to repair a claim is leave to change its sentence, whoever wrote that.
        if old.author == Author::Import || old.needs_repair() || draft.retracted.contains(&key) {
            return None;
        }
        let is_retracted = |piece: &Piece| draft.retracted.contains(&piece.resource.to_string());
        if let Some(piece) = dropped.iter().find(|piece| !is_retracted(piece)) {
            let cite = inline::as_found(self.sources.wiki, piece);
            return Some(format!("nothing cites {cite} any more, which backed"));
        }
        let is_persons = old.author == Author::Person
            && !draft.before.is_overtaken(old)
            && draft.before.has_sentence(old);
        (is_persons && !self.keys.contains(&key)).then(|| PERSONS_WORDS.to_owned())
    }
}

/// The old claims of a page that are gone from its `claims`, or have lost a citation. One that had lost its sentence
/// before the reply is not the reply's loss.
fn changed(Composed { draft, claims }: &Composed) -> Vec<&Claim> {
    let now: FxHashMap<String, &Claim> = claims.iter().map(|it| (it.key(), it)).collect();
    let has_pin = |new: &Claim, pin: &Citation| new.citations.iter().any(|it| it.is_same_pin(pin));
    let has_changed = |old: &&Claim| match now.get(&old.key()) {
        Some(new) => !old.citations.iter().all(|pin| has_pin(new, pin)),
        None => old.placement() != Placement::Sentence || draft.before.has_sentence(old),
    };
    draft.before.claims.all.iter().filter(has_changed).collect()
}

/// The markup that a page had, and that is neither in a page of the reply nor retracted.
fn lost_markup(draft: &Draft, pages: &[Composed]) -> Vec<String> {
    let new_text = LazyCell::new(|| {
        String::from_iter(pages.iter().map(|it| text::one_line(&it.draft.page.text)))
    });
    let is_retracted = |block: &str| draft.retracted.contains(&text::statement_key(block));
    let mut markup = draft.before.markup();
    markup.retain(|block| !new_text.contains(block) && !is_retracted(block));
    markup
}
