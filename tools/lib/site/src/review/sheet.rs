//! What a reviewer is shown of one page: what others have said of it, what has changed, and the controls.

use okf_bundle::fingerprint::QUERY_KEY;
use okf_bundle::meta::Trust;
use okf_bundle::{Ledger, Page};
use okf_evidence::review;
use okf_text::markdown::{self, BlockKind};
use okf_text::{secrets, text, time};
use serde::Serialize;

use super::controls::Controls;
use crate::body::{Body, heading_words};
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
    /// What else has changed, and is only named.
    others: Vec<String>,
    pub controls: Controls,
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
        let mut changes = old.as_ref().map(|old| {
            // What has been put in a comment since is hidden from now on.
            let mut before = wordings(printer, entry, old);
            before.retain(|it| entry.removed.quote(it).is_some());
            differences::sentences(&before, &wordings(printer, entry, &entry.page))
        });
        let more_changes = changes
            .as_mut()
            .map_or(0, |it| it.drain(MOST_CHANGES.min(it.len())..).count());
        let mut others = Vec::from_iter(old.iter().flat_map(|old| other_fields(old, &entry.page)));
        let last = entry
            .page
            .verifications()
            .max_by_key(|it| (it.trust(), it.at));
        let query = last.and_then(|it| it.entry.text_of(QUERY_KEY));
        if query.is_some() && query != review::query_fingerprint(&entry.at, &entry.page).as_deref()
        {
            others.push("its query".to_owned());
        }
        let is_unexplained = others.is_empty() && changes.as_ref().is_some_and(Vec::is_empty);
        if is_unexplained && old.is_some_and(|old| old.fingerprint() != entry.page.fingerprint()) {
            others.push("something in its markup".to_owned());
        }
        Some(Sheet {
            others,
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
    let since = match entry.standing.objections.last() {
        Some(objection) => time::parse_instant(&objection.at).ok(),
        None => review::reviewed_at(&now),
    };
    let ledger = Ledger::load(site.bundle, file).ok()?;
    let is_withdrawn = review::has_lost_words(&entry.at, [&old, &now], &ledger, since);
    let is_let = !is_withdrawn && site.gate.reason_against(file, &old).is_none();
    is_let.then(|| clean::page(site.bundle, site.gate, file, old).0)
}

/// The keys of the frontmatter that differ, and whose values are not among the wordings. Those may name any page.
fn other_fields(old: &Page, page: &Page) -> Vec<String> {
    const KEYS: [&str; 8] = [
        "status",
        "tags",
        "sources",
        "runtime",
        "computation",
        "executor",
        "attester",
        "superseded_by",
    ];
    let changed = KEYS
        .iter()
        .filter(|key| old.front.get(key) != page.front.get(key));
    changed
        .map(|key| format!("its {}", key.replace('_', " ")))
        .collect()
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
    let mut body = Vec::from_iter(headings.map(|it| (it.span.start, heading_words(&it.text))));
    body.extend(
        page.claimable()
            .into_iter()
            .map(|it| (it.span.start, it.text)),
    );
    for block in &page.body().blocks {
        let written = &page.text[block.span.clone()];
        let line =
            &page.text[text::whole_lines(&page.text, block.span.clone()).start..block.span.end];
        let is_done = line
            .split_once("] ")
            .is_some_and(|(mark, _)| mark.ends_with("[x") || mark.ends_with("[X"));
        let label = match block.kind {
            BlockKind::TableHead => "Head of a table",
            BlockKind::Item(_) if is_done => "Done",
            _ => continue,
        };
        body.push((
            block.span.start,
            format!("{label}: {}", heading_words(&markdown::plain_text(written))),
        ));
    }
    let on_web = page
        .body()
        .links
        .iter()
        .filter(|it| html::web_address(&it.href).is_some());
    body.extend(on_web.map(|it| (it.span.start, format!("Link to {}", it.href))));
    body.sort_by_key(|(start, _)| *start);
    all.extend(body.into_iter().map(|(_, words)| words));
    all.retain(|it| !it.is_empty());
    all
}
