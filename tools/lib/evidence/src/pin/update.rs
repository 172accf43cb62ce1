//! Pinning the unpinned, following the moved, and confirming, rewording or retracting the stale.

use std::ops::Range;

use anyhow::{Context, Result};
use okf_bundle::sidecar::{self, Sidecar, Tie};
use okf_bundle::{Bundle, Page, PageRef, Statement};
use okf_edit::{Change, Plan, Stamp, cite, front, prose};
use okf_stream::note;
use okf_text::markdown::{self, BlockKind, code_of, escape};
use okf_text::{paths, text};

use super::request::{Order, Requests};
use crate::citations::Spelling;
use crate::{Checker, Claim, Piece, State, claims, resource};

struct Update<'a> {
    checker: &'a Checker,
    bundle: &'a Bundle,
    at: &'a PageRef,
    page: &'a Page,
    sidecar: Sidecar,
    edits: Vec<(Range<usize>, String)>,
    removed: Vec<&'a Statement<'a>>,
    /// The labels of the marks that went.
    labels: Vec<String>,
    /// Old and new resources of files that evidence left.
    renamed: Vec<(String, String)>,
}

/// The change that the requests make to one page and its sidecar.
pub fn update(
    checker: &Checker,
    bundle: &Bundle,
    (at, requests): &Requests,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let mut plan = Plan::new(&at.root);
    let (page, sidecar) = (
        plan.read(&at.file)?.map(Page::parse),
        plan.sidecar(&at.file)?,
    );
    let claims = claims::join(checker, bundle, &at.file, page.as_ref(), sidecar.clone());
    if let Some(unknown) = requests.iter().find(|request| {
        request.claim.is_some() && !claims.iter().any(|claim| request.concerns(claim))
    }) {
        anyhow::bail!(
            "{}: no claim `{}`",
            at.path(),
            unknown.claim.as_deref().unwrap_or_default()
        );
    }
    let empty = Page::plain(String::new());
    let (edits, removed, labels, renamed) = Default::default();
    let mut update = Update {
        checker,
        bundle,
        at,
        page: page.as_ref().unwrap_or(&empty),
        sidecar,
        edits,
        removed,
        labels,
        renamed,
    };
    let mut rewritten_by = None;
    for claim in &claims {
        let Some(request) = requests.iter().rfind(|request| request.concerns(claim)) else {
            continue;
        };
        if !request.shown.is_empty()
            && !claim
                .pieces
                .iter()
                .filter_map(|piece| piece.text(checker, &at.root))
                .eq(request.shown.iter().cloned())
        {
            note(format!(
                "{}: left alone, its evidence has changed since it was read: {}",
                at.path(),
                claim.statement
            ));
            continue;
        }
        let is_reworded_stale = |piece: &Piece| {
            let detached = claims
                .iter()
                .filter(|it| it.problem.is_some())
                .flat_map(|it| &it.pieces);
            piece.pinned.is_none()
                && detached
                    .into_iter()
                    .any(|old| old.found.state == State::Stale && old.resource == piece.resource)
        };
        if request.order == Order::Pin && claim.pieces.iter().any(is_reworded_stale) {
            note(format!(
                "{}: not pinned without --confirm, since its lines have changed: {}",
                at.path(),
                claim.statement
            ));
        } else if request.order == Order::Retract {
            let start = |it: &Claim| it.sentence.as_ref().map(|sentence| sentence.span.start);
            let stays = |it: &Claim| {
                !requests
                    .iter()
                    .any(|request| request.order == Order::Retract && request.concerns(it))
            };
            update.retract(
                claim,
                request.model.is_some(),
                claims
                    .iter()
                    .any(|it| start(it) == start(claim) && stays(it)),
            )
        } else {
            update.repin(claim, &request.order)
        }
        if matches!(request.order, Order::Reword { .. })
            || (request.order == Order::Retract && !update.removed.is_empty())
        {
            rewritten_by = Some(request.model.as_deref());
        }
    }
    let (mut text, sidecar) = update.finish().with_context(|| at.path())?;
    if page.is_none() && sidecar.claims.is_empty() {
        plan.delete(&sidecar::file_of(&at.file))?;
    } else if page.is_some() {
        if let Some(model) = rewritten_by {
            text = stamp.by_model(&text, model).with_context(|| at.path())?;
        }
        plan.write(&at.file, text)?;
        plan.write_sidecar(&at.file, sidecar)?;
    }
    Ok(plan.into_change(format!("update the claims of {}", at.id())))
}

impl<'a> Update<'a> {
    fn repin(&mut self, claim: &'a Claim<'a>, order: &Order) {
        let accepts = matches!(order, Order::Confirm | Order::Reword { .. });
        let mut evidence = Vec::new();
        for piece in &claim.pieces {
            let wanted = match piece.found.state {
                State::Moved => true,
                State::Fresh | State::Unpinned => piece.pinned.is_none() && *order != Order::Follow,
                // A quotation in the page that is not in the source stays wrong, whatever is pinned.
                State::Stale => accepts && piece.pinned.is_some() && piece.found.reason.is_none(),
                State::Unresolved => false,
            };
            if accepts && piece.found.state >= State::Stale && !wanted {
                let mend = match (piece.found.state, &piece.found.reason) {
                    (State::Stale, Some(reason)) => format!("{reason}, so import it first"),
                    _ => "pin the claim anew, or retract it".to_owned(),
                };
                note(format!(
                    "{}: cannot confirm {}; {mend}",
                    self.at.path(),
                    piece.resource
                ));
            }
            let path = piece.found.path.as_ref().filter(|_| wanted);
            let new = path.and_then(|path| {
                self.checker
                    .pin(&self.at.root, path, piece.found.lines)
                    .map_err(note)
                    .ok()
            });
            if let Some(new) = &new {
                self.correct_citation(piece, new);
            }
            evidence.extend(
                new.or(piece.pinned.clone())
                    .filter(|it| !evidence.contains(it)),
            );
        }
        let reworded = match order {
            Order::Reword { statement } if statement.contains(char::is_alphanumeric) => {
                Some(self.reword(claim, statement))
            }
            _ => None,
        };
        let entries = &mut self.sidecar.claims;
        if !evidence.is_empty() && entries.iter().all(|entry| entry.id != claim.id) {
            entries.push(sidecar::Claim::new(
                Tie::Pinned,
                &self.at.file,
                &claim.statement,
                Vec::new(),
            ));
        }
        if let Some(entry) = entries.iter_mut().find(|entry| entry.id == claim.id) {
            entry.evidence = evidence;
            entry.statement = reworded.unwrap_or_else(|| claim.statement.clone());
        }
    }

    fn correct_citation(&mut self, piece: &Piece, new: &sidecar::Evidence) {
        let file_of = |resource: &str| resource.split('#').next().unwrap_or_default().to_owned();
        let (old_file, new_file) = (file_of(&piece.resource), file_of(&new.resource));
        if let Some((citation, (from, to))) = piece.citation.as_ref().zip(piece.found.lines)
            && let Some(span) = citation
                .lines_span
                .clone()
                .filter(|_| citation.lines != piece.found.lines)
        {
            let written = &self.page.text[span.clone()];
            let (first, second) = (
                if written.starts_with('L') { "L" } else { "" },
                if written.contains("-L") { "L" } else { "" },
            );
            self.edits.push((
                span,
                if from == to && !written.contains('-') {
                    format!("{first}{from}")
                } else {
                    format!("{first}{from}-{second}{to}")
                },
            ));
        }
        if old_file != new_file {
            if let Some(((span, spelling), path)) = piece
                .citation
                .as_ref()
                .and_then(|it| it.name_span.clone())
                .zip(piece.found.path.as_ref())
            {
                let file = paths::between(&self.at.root.dir, path);
                let folder = self
                    .bundle
                    .source_folders()
                    .iter()
                    .find(|folder| paths::is_within(&file, folder))
                    .cloned();
                let name = match spelling {
                    Spelling::Source => self.at.root.way(
                        &folder.unwrap_or_else(|| self.bundle.project_folder()),
                        &file,
                    ),
                    Spelling::Link => {
                        paths::encode(&self.at.root.way(paths::folder(&self.at.file), &file))
                    }
                    Spelling::WikiLink => paths::name(paths::id(&file)).to_owned(),
                };
                self.edits.push((span, name));
            }
            self.renamed.push((old_file, new_file));
        }
    }

    /// The sentence of a claim, if it says the claim and nothing more.
    fn own_sentence(claim: &'a Claim<'a>) -> Option<&'a Statement<'a>> {
        claim.sentence.as_ref().filter(|sentence| {
            text::statement_key(&sentence.text) == text::statement_key(&claim.statement)
        })
    }

    /// Gives the statement as it will stand.
    fn reword(&mut self, claim: &'a Claim<'a>, statement: &str) -> String {
        let line = text::one_line(statement);
        let Some(sentence) = Update::own_sentence(claim) else {
            return line;
        };
        // The statement is recorded as it will be read back: its code spans are markup.
        let safe = escape::prose_with_code(&line);
        let line = markdown::plain_text(&safe);
        let marks: String = sentence
            .markers
            .iter()
            .map(|marker| &self.page.text[marker.span.clone()])
            .collect();
        let (new, statement) = match sentence.block.kind {
            BlockKind::Code => (
                escape::code_block(&code_of(&self.page.text, sentence.block).0, statement),
                statement.trim_end().to_owned(),
            ),
            BlockKind::TableRow => (format!("| {}{marks} |", safe.replace(" \\| ", " | ")), line),
            _ => (escape::line_start(&safe) + &marks, line),
        };
        // Corrected line numbers lie within the marks, which are written again.
        let span = sentence.span.start
            ..sentence.span.start + self.page.text[sentence.span.clone()].trim_end().len();
        let mut new = text::with_newline(&new, self.page.newline());
        for (inner, numbers) in self
            .edits
            .extract_if(.., |(inner, _)| span.contains(&inner.start))
        {
            let old = &self.page.text[inner];
            if let Some(at) = new.rfind(old) {
                new.replace_range(at..at + old.len(), &numbers);
            }
        }
        self.edits.push((span, new));
        statement
    }

    fn retract(&mut self, claim: &'a Claim<'a>, is_judged_false: bool, is_sentence_shared: bool) {
        let is_drafted = self
            .sidecar
            .claims
            .iter()
            .any(|entry| entry.id == claim.id && entry.tie() == Tie::Drafted);
        self.sidecar.claims.retain(|entry| entry.id != claim.id);
        let Some(sentence) = claim.sentence.as_ref().filter(|_| !is_sentence_shared) else {
            return;
        };
        self.labels.extend(
            sentence
                .markers
                .iter()
                .map(|marker| self.page.text[marker.label.clone()].to_owned()),
        );
        match Update::own_sentence(claim).filter(|_| is_drafted || is_judged_false) {
            Some(sentence) => self.removed.push(sentence),
            None => self.edits.extend(
                sentence
                    .markers
                    .iter()
                    .map(|marker| (marker.span.clone(), String::new())),
            ),
        }
    }

    fn finish(mut self) -> Result<(String, Sidecar)> {
        self.edits.extend(prose::removals(self.page, &self.removed));
        let mut text =
            cite::drop_unused_footnotes(text::splice(&self.page.text, self.edits), &self.labels);
        let is_cited = |file: &str| {
            self.sidecar
                .claims
                .iter()
                .flat_map(|it| &it.evidence)
                .any(|it| it.resource.split('#').next() == Some(file))
        };
        for (old, new) in &self.renamed {
            let page = Page::parse(text.clone());
            let old_path = resource::parse(&self.at.root, old)?.0;
            let names_old = |entry: &okf_text::yaml::Node| {
                entry
                    .text_of("resource")
                    .and_then(|it| self.bundle.field(&self.at.file, it))
                    .is_some_and(|it| self.at.root.path(&it.file) == old_path)
            };
            text = match page.front.list("sources").iter().position(names_old) {
                Some(at) if !is_cited(old) => front::edit(
                    &text,
                    &[
                        front::Step::Key("sources"),
                        front::Step::Index(at),
                        front::Step::Key("resource"),
                    ],
                    Some(&new.as_str().into()),
                )?,
                Some(_) => cite::ensure_source(&text, new, None)?.0,
                None => text,
            };
        }
        Ok((text, self.sidecar))
    }
}
