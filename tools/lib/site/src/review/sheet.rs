//! What a reviewer is shown of one page: what others have said of it, what has changed, and the controls.

use okf_bundle::meta::Trust;
use okf_bundle::{Ledger, Page};
use okf_evidence::review;
use okf_text::{secrets, time};
use serde::Serialize;

use super::controls::Controls;
use crate::body::Body;
use crate::differences::{self, Change};
use crate::entry::Entry;
use crate::templates::Printer;
use crate::{clean, fields, html, trust};

/// With more, it is quicker to read the page.
const MOST_CHANGES: usize = 30;

#[derive(Serialize)]
pub struct Sheet {
    /// Who sent it back and when, with the note.
    objections: Vec<(String, String)>,
    /// What the changes are counted from.
    since: Option<&'static str>,
    /// None if the page as it was then cannot be shown.
    pub changes: Option<Vec<Change>>,
    more_changes: usize,
    controls: Controls,
}

impl Sheet {
    /// None unless the site is built for a review, and a person can answer for this page.
    pub fn of(printer: &Printer, number: usize) -> Option<Sheet> {
        let (site, entry) = (printer.site, &printer.site.entries[number]);
        let controls = Controls::of_page(site, number)?;
        let objections = &entry.standing.objections;
        let told = objections.iter().map(|it| {
            let when = time::parse_instant(&it.at).map(|at| format!(" on {}", trust::day(at)));
            let head = format!(
                "{} sent it back{}",
                trust::who(&it.by),
                when.unwrap_or_default()
            );
            (head, secrets::mask(&it.note).into_owned())
        });
        let since = match objections.last() {
            Some(_) => Some("it was sent back"),
            None => entry
                .page
                .verifications()
                .next()
                .map(|_| "it was last checked"),
        };
        let old = since.and_then(|_| earlier(printer, entry));
        let mut changes = old.map(|old| {
            // What has been put in a comment since is hidden from now on.
            let mut before = wordings(printer, entry, &old);
            before.retain(|it| entry.removed.quote(it).is_some());
            differences::sentences(&before, &wordings(printer, entry, &entry.page))
        });
        let more_changes = changes
            .as_mut()
            .map_or(0, |it| it.drain(MOST_CHANGES.min(it.len())..).count());
        Some(Sheet {
            objections: told.collect(),
            since,
            changes,
            more_changes,
            controls,
        })
    }
}

/// The page as it was when it was last sent back or reviewed, if that may be published too.
fn earlier(printer: &Printer, entry: &Entry) -> Option<Page> {
    let (site, file) = (printer.site, &entry.at.file);
    let (now, checker) = (site.bundle.read(file), site.assessor.checker());
    let old = match entry.standing.objections.last() {
        Some(objection) => review::with_fingerprint(&entry.at, &now, checker, &objection.page),
        None => review::as_reviewed(&entry.at, &now, checker),
    }?;
    // A page may say that it has changed since a review which git first saw in the same commit as that change.
    let is_told_by_date = entry.standing.objections.is_empty()
        && now.updated() > now.last_verified(Trust::Unverified);
    if is_told_by_date && old.updated() == now.updated() {
        return None;
    }
    let is_withdrawn = review::has_lost_words(&now, &Ledger::load(site.bundle, file).ok()?);
    let is_let = !is_withdrawn && site.gate.reason_against(file, &old).is_none();
    is_let.then(|| clean::page(site.bundle, site.gate, file, old).0)
}

/// All that a page says, in the order in which it is shown.
fn wordings(printer: &Printer, entry: &Entry, page: &Page) -> Vec<String> {
    let head = [
        ("Title", Some(page.title(&entry.at.file))),
        ("Description", page.description()),
        ("Type", page.concept_type()),
    ];
    let mut all = Vec::from_iter(
        head.iter()
            .filter_map(|(key, value)| Some(format!("{key}: {}", (*value)?))),
    );
    let properties = fields::properties(printer.site, &Body::new(printer, entry), page);
    all.extend(
        properties
            .iter()
            .map(|(key, value)| format!("{key}: {}", html::plain_text(value))),
    );
    all.extend(
        fields::parameters(page)
            .iter()
            .map(|it| format!("Parameter {}: {}", it.name, it.terms)),
    );
    let headings = page.body().headings.iter();
    let mut body =
        Vec::from_iter(headings.map(|it| (it.span.start, crate::body::heading_words(&it.text))));
    body.extend(
        page.claimable()
            .into_iter()
            .map(|it| (it.span.start, it.text)),
    );
    body.sort_by_key(|(start, _)| *start);
    all.extend(body.into_iter().map(|(_, words)| words));
    all.retain(|it| !it.is_empty());
    all
}
