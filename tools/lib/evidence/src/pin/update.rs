//! Pinning the unpinned, following the moved, and confirming or retracting the stale.

use std::ops::Range;

use anyhow::{Context, Result};
use okf_bundle::{Author, Bundle, Citation, Claims, Page, PageRef, Resource, Statement, sidecar};
use okf_edit::front::{self, Step};
use okf_edit::{Change, Plan, Stamp, cite, prose};
use okf_stream::note;
use okf_text::markdown::Marker;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::request::{Order, Request, Requests};
use crate::code::Lacking;
use crate::marks::Spelling;
use crate::{Checked, Checker, Found, Piece, State};

struct Update<'a> {
    checker: &'a Checker,
    bundle: &'a Bundle,
    at: &'a PageRef,
    page: &'a Page,
    claims: Claims,
    edits: Vec<(Range<usize>, String)>,
    removed: Vec<&'a Statement<'a>>,
    /// The labels of the marks that went.
    labels: Vec<String>,
    /// The files that evidence left, each with the one that it went to.
    renamed: Vec<(Resource, Resource)>,
}

/// The change that the requests make to one page and its claims.
pub fn update(
    checker: &Checker,
    bundle: &Bundle,
    (at, requests): &Requests,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let mut plan = Plan::new(&at.root);
    let page = plan.read(&at.file)?.map(Page::parse);
    let claims = plan.claims(&at.file)?;
    let checked = crate::check(checker, bundle, &claims, page.as_ref());
    let is_unknown = |request: &&Request| !checked.iter().any(|it| request.concerns(it));
    let mut unknown = requests.iter().filter(is_unknown);
    if let Some(name) = unknown.find_map(|request| request.claim.as_ref()) {
        anyhow::bail!("{}: no claim `{name}`", at.path());
    }
    let empty = Page::plain(String::new());
    let mut update = Update {
        checker,
        bundle,
        at,
        page: page.as_ref().unwrap_or(&empty),
        claims,
        edits: Vec::new(),
        removed: Vec::new(),
        labels: Vec::new(),
        renamed: Vec::new(),
    };
    for claim in &checked {
        update.answer(claim, &checked, requests);
    }
    if page.is_some() {
        plan.write(&at.file, update.text(stamp).with_context(|| at.path())?)?;
        plan.save_claims(&update.claims)?;
    } else if update.claims.all.iter().all(|it| it.citations.is_empty()) {
        plan.delete(&sidecar::file_of(&at.file))?;
    }
    Ok(plan.into_change(format!("update the claims of {}", at.id())))
}

/// Whether a claim cites, with no hash, the changed lines of one that has lost its sentence. It is then most likely
/// that sentence in other words, and as stale.
fn rewords_stale(claim: &Checked, all: &[Checked]) -> bool {
    let was_stale = |new: &Piece| {
        let detached = all.iter().filter(|other| other.problem.is_some());
        let mut pieces = detached.flat_map(|other| &other.pieces);
        pieces.any(|old| old.found.state == State::Stale && old.resource == new.resource)
    };
    let mut unpinned = claim.pieces.iter().filter(|piece| piece.pinned.is_none());
    unpinned.any(was_stale)
}

impl<'a> Update<'a> {
    /// Does what the last request for one of `all` the claims asks.
    fn answer(&mut self, claim: &'a Checked<'a>, all: &[Checked], requests: &[Request]) {
        let Some(request) = requests.iter().rfind(|it| it.concerns(claim)) else {
            return;
        };
        let text_of = |piece: &Piece| piece.text(self.checker, &self.at.root);
        let texts = claim.pieces.iter().filter_map(text_of);
        let leave = |why: &str| note(format!("{}: {why}: {}", self.at.path(), claim.statement));
        match request.order {
            _ if !request.shown.is_empty() && !texts.eq(request.shown.iter().cloned()) => {
                leave("left alone, its evidence has changed since it was read")
            }
            Order::Pin if rewords_stale(claim, all) => {
                leave("not pinned without --confirm, since its lines have changed")
            }
            Order::Retract => {
                let retractions = || requests.iter().filter(|own| own.order == Order::Retract);
                let stays = |other: &Checked| !retractions().any(|own| own.concerns(other));
                let mut sharing = all.iter().filter(|other| other.start() == claim.start());
                self.retract(claim, sharing.any(stays));
            }
            order => self.repin(claim, order),
        }
    }

    fn repin(&mut self, checked: &Checked, order: Order) {
        let (checker, root) = (self.checker, &self.at.root);
        let now = |piece: &Piece| match checker.unharmed(root, checked, piece) {
            Some(found) => piece.at(found),
            None if order == Order::Confirm && piece.found.state == State::Stale => {
                piece.at(Found {
                    lines: checker.lines_now(root, piece),
                    ..piece.found.clone()
                })
            }
            None => piece.clone(),
        };
        let pieces = Vec::from_iter(checked.pieces.iter().map(now));
        if let Some(sentence) = checked
            .sentence
            .as_ref()
            .filter(|_| order == Order::Confirm)
            && let Lacking { left, .. } =
                checker.names_lacking(root, (self.page, sentence), &checked.pieces, &pieces)
            && !left.is_empty()
        {
            let (page, names) = (self.at.path(), left.join(", "));
            note(format!(
                "{page}: not confirmed, since its lines no longer have {names}: {}",
                checked.statement
            ));
            return self.repin(checked, Order::Follow);
        }
        let citations: Vec<Citation> = pieces
            .iter()
            .filter_map(|it| self.citation(it, order))
            .collect();
        if let Some(claim) = self.claims.all.iter_mut().find(|it| it.id == checked.id) {
            claim.citations.clear();
            citations.into_iter().for_each(|it| claim.cite(it));
        }
    }

    /// What an order makes of a piece of evidence.
    fn citation(&mut self, piece: &Piece, order: Order) -> Option<Citation> {
        let (found, confirms) = (&piece.found, order == Order::Confirm);
        let is_wanted = match found.state {
            State::Moved => true,
            State::Fresh | State::Unpinned => piece.pinned.is_none() && order != Order::Follow,
            // A quotation in the page that is not in the source stays wrong, whatever is pinned.
            State::Stale => confirms && piece.pinned.is_some() && found.reason.is_none(),
            State::Unresolved => false,
        };
        if confirms && found.state >= State::Stale && !is_wanted {
            let mend = match (found.state, &found.reason) {
                (_, Some(reason)) if found.correction.is_some() || piece.is_struck() => {
                    reason.clone()
                }
                (State::Stale, Some(reason)) => format!("{reason}, so import it first"),
                _ => "pin the claim anew, or retract it".to_owned(),
            };
            let (page, cited) = (self.at.path(), &piece.resource);
            note(format!("{page}: cannot confirm {cited}; {mend}"));
        }
        let path = found.path.as_deref().filter(|_| is_wanted);
        let pinned = path.map(|path| self.checker.pin(&self.at.root, path, found.lines));
        let Some(new) = pinned.and_then(|pinned| pinned.map_err(note).ok()) else {
            return piece.pinned.clone();
        };
        self.follow(piece, &new.resource);
        Some(match &piece.pinned {
            Some(old) => {
                let mut citation = old.repinned(new);
                citation.symbol = self.checker.name_now(&self.at.root, piece);
                citation
            }
            None => new,
        })
    }

    /// Makes the page cite a piece of evidence where it is `now`.
    fn follow(&mut self, piece: &Piece, now: &Resource) {
        self.edits.extend(self.corrected_lines(piece));
        if now.file != piece.resource.file {
            self.edits.extend(self.corrected_name(piece));
            self.renamed.push((piece.resource.clone(), now.clone()));
        }
    }

    /// The edit that gives a mark the lines which its evidence has now, spelled as it spelled the old ones.
    fn corrected_lines(&self, piece: &Piece) -> Option<(Range<usize>, String)> {
        let mark = piece.mark.as_ref()?;
        let (from, to) = piece.found.lines.filter(|now| mark.lines != Some(*now))?;
        let span = mark.lines_span.clone()?;
        let written = &self.page.text[span.clone()];
        let first = if written.starts_with('L') { "L" } else { "" };
        let second = if written.contains("-L") { "L" } else { "" };
        match from == to && !written.contains('-') {
            true => Some((span, format!("{first}{from}"))),
            false => Some((span, format!("{first}{from}-{second}{to}"))),
        }
    }

    /// The edit that gives a mark the name of the file in which its evidence is now.
    fn corrected_name(&self, piece: &Piece) -> Option<(Range<usize>, String)> {
        let root = &self.at.root;
        let (span, spelling) = piece.mark.as_ref()?.name_span.clone()?;
        let file = paths::between(&root.dir, piece.found.path.as_ref()?);
        let name = match spelling {
            Spelling::Source => {
                let mut folders = self.bundle.source_folders().iter().cloned();
                let folder = folders.find(|folder| paths::is_within(&file, folder));
                let folder = folder.unwrap_or_else(|| self.bundle.project_folder());
                root.way(&folder, &file)
            }
            Spelling::Link => paths::encode(&root.way(paths::folder(&self.at.file), &file)),
            Spelling::WikiLink => paths::name(paths::id(&file)).to_owned(),
        };
        Some((span, name))
    }

    /// The import's sentence goes with its claim. Anyone else's only loses its marks, unless another claim shares it.
    fn retract(&mut self, checked: &'a Checked<'a>, is_sentence_shared: bool) {
        for claim in self.claims.all.iter_mut().filter(|it| it.id == checked.id) {
            claim.citations.clear();
            (claim.is_derived, claim.verdicts.is_doubtful) = (false, false);
        }
        let Some(sentence) = checked.sentence.as_ref().filter(|_| !is_sentence_shared) else {
            return;
        };
        let label = |marker: &Marker| self.page.text[marker.label.clone()].to_owned();
        self.labels.extend(sentence.markers.iter().map(label));
        if checked.author == Author::Import && checked.own_sentence().is_some() {
            self.removed.push(sentence);
        } else {
            let removal = |marker: &Marker| (marker.span.clone(), String::new());
            self.edits.extend(sentence.markers.iter().map(removal));
        }
    }

    /// The page with all the edits.
    fn text(&self, stamp: &Stamp) -> Result<String> {
        let mut edits = self.edits.clone();
        edits.extend(prose::removals(self.page, &self.removed));
        let edited = text::splice(&self.page.text, edits);
        let mut text = cite::drop_unused(edited, &self.labels, &self.claims.all)?;
        for (old, new) in &self.renamed {
            text = self.with_source_renamed(text, old, new)?;
        }
        if self.removed.is_empty() {
            Ok(text)
        } else {
            stamp.generated(&text)
        }
    }

    /// The entry under `sources` follows its evidence, unless some is left in the old file.
    fn with_source_renamed(&self, text: String, old: &Resource, new: &Resource) -> Result<String> {
        let old_path = old.path(&self.at.root)?;
        let names_old = |entry: &Node| {
            let resource = entry.text_of("resource");
            let target = resource.and_then(|resource| self.bundle.field(&self.at.file, resource));
            target.is_some_and(|it| self.at.root.path(&it.file) == old_path)
        };
        let page = Page::parse(text);
        let Some(at) = page.front.list("sources").iter().position(names_old) else {
            return Ok(page.text);
        };
        if self.claims.all.iter().any(|claim| claim.cites(&old.file)) {
            return Ok(cite::ensure_source(&page.text, &new.file, None)?.0);
        }
        let path = [Step::Key("sources"), Step::Index(at), Step::Key("resource")];
        front::edit(&page.text, &path, Some(&new.file.as_str().into()))
    }
}
