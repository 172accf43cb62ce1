//! What has changed in a page since it was last checked or sent back.

use std::ops::Range;

use okf_bundle::fingerprint::QUERY_KEY;
use okf_bundle::{Ledger, Page};
use okf_evidence::review;
use okf_text::markdown::{self, Block, BlockKind, Footnote, Link};
use okf_text::{text, time};
use serde::Serialize;

use crate::body::{Body, heading_words};
use crate::differences::{self, Change};
use crate::entry::Entry;
use crate::site::Site;
use crate::templates::Printer;
use crate::{clean, fields, html};

/// With more, it is quicker to read the page.
const MOST_CHANGES: usize = 30;
/// The keys whose values are not among the wordings. Those may name any page.
const ONLY_NAMED: &str = "status tags sources runtime computation executor attester superseded_by";

#[derive(Default, Serialize)]
pub struct Since {
    /// What the changes are counted from.
    event: &'static str,
    /// Whether the page as it was then may be shown.
    is_known: bool,
    pub changes: Vec<Change>,
    more: usize,
    /// What else has changed, and is only named.
    others: Vec<String>,
}

impl Since {
    /// None for a page that nobody has looked at.
    pub fn of(printer: &Printer, entry: &Entry) -> Option<Since> {
        let review = entry.page.foremost_verification();
        let event = match entry.standing.objections.last() {
            Some(_) => "it was sent back",
            None => review.as_ref().map(|_| "it was last checked")?,
        };
        let mut since = Since {
            event,
            ..Since::default()
        };
        if let Some(old) = earlier(printer.site, entry) {
            since.compare(printer, entry, &old);
        }
        let query = review.and_then(|it| it.entry.text_of(QUERY_KEY));
        if query.is_some() && query != review::query_fingerprint(&entry.at, &entry.page).as_deref()
        {
            since.others.push("its query".to_owned());
        }
        Some(since)
    }

    fn compare(&mut self, printer: &Printer, entry: &Entry, old: &Page) {
        let page = &entry.page;
        self.is_known = true;
        self.changes = differences::sentences(
            &wordings(printer, entry, old),
            &wordings(printer, entry, page),
        );
        self.more = self
            .changes
            .drain(MOST_CHANGES.min(self.changes.len())..)
            .count();
        let keys = ONLY_NAMED
            .split(' ')
            .filter(|key| old.front.get(key) != page.front.get(key));
        self.others
            .extend(keys.map(|key| format!("its {}", key.replace('_', " "))));
        let parts = unquoted(old).into_iter().zip(unquoted(page));
        self.others.extend(
            parts
                .filter(|(old, new)| old != new)
                .map(|((name, _), _)| name.to_owned()),
        );
        let leads_elsewhere = |link: &Link| {
            let mut same = old
                .links()
                .iter()
                .filter(|it| it.text == link.text && !it.text.is_empty())
                .peekable();
            same.peek().is_some()
                && same.all(|it| it.href != link.href && html::web_address(&it.href).is_none())
        };
        self.others.extend(
            page.links()
                .iter()
                .any(leads_elsewhere)
                .then(|| "where a link leads".to_owned()),
        );
        if self.others.is_empty()
            && self.changes.is_empty()
            && old.fingerprint() != page.fingerprint()
        {
            self.others.push("something in its markup".to_owned());
        }
    }
}

/// The page as it was then, if that may be published too.
fn earlier(site: &Site, entry: &Entry) -> Option<Page> {
    let (at, file) = (&entry.at, &entry.at.file);
    let (now, checker) = (site.bundle.read(file), site.assessor.checker());
    let (old, then) = match entry.standing.objections.last() {
        Some(it) => (
            review::with_fingerprint(at, &now, checker, &it.page)?,
            time::parse_instant(&it.at).ok(),
        ),
        None => {
            let then = now.foremost_verification()?.at;
            // Git may first have seen the review in one commit with the change that came after it.
            let is_old = |old: &Page| now.updated() <= then || old.updated() != now.updated();
            (review::as_reviewed(at, &now, checker).filter(is_old)?, then)
        }
    };
    let ledger = Ledger::load(site.bundle, file).ok()?;
    let is_let = !review::has_lost_words(at, [&old, &now], &ledger, then)
        && site.gate.reason_against(file, &old).is_none();
    let (old, removed) = is_let.then(|| clean::page(site.bundle, site.gate, file, old))?;
    (!entry.removed.hides_more_than(&removed)).then_some(old)
}

/// The parts of a page that are never quoted here, since they may quote a source or name a file. Each has its name.
fn unquoted(page: &Page) -> [(&'static str, Vec<String>); 3] {
    let (body, words) = (page.body(), |span: &Range<usize>| {
        text::one_line(&page.text[span.clone()])
    });
    let is_remark = |it: &&Footnote| page.source_with_id(&it.label).is_none();
    let html = body.blocks.iter().filter(|it| it.kind == BlockKind::Html);
    let shown = body.links.iter().filter(|it| it.is_shown_in(&page.text));
    [
        (
            "a footnote",
            body.footnotes
                .iter()
                .filter(is_remark)
                .map(|it| words(&it.span))
                .collect(),
        ),
        ("its HTML", html.map(|it| words(&it.span)).collect()),
        (
            "a picture or an embed",
            shown.map(|it| it.href.clone()).collect(),
        ),
    ]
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
    body.extend(
        page.body()
            .blocks
            .iter()
            .flat_map(|it| beside_sentences(page, it)),
    );
    body.sort_by_key(|(start, _)| *start);
    all.extend(
        body.into_iter()
            .map(|(_, words)| words)
            .filter(|it| !it.is_empty()),
    );
    all
}

/// What a block says that its sentences do not, with where that starts.
fn beside_sentences(page: &Page, block: &Block) -> Vec<(usize, String)> {
    let line = &page.text[text::whole_lines(&page.text, block.span.clone())];
    let is_done = line
        .split_once("] ")
        .is_some_and(|(mark, _)| mark.ends_with("[x") || mark.ends_with("[X"));
    let label = match block.kind {
        BlockKind::TableHead => Some("Head of a table"),
        BlockKind::TableRow if line.replace(' ', "").contains("||") => Some("Row"),
        BlockKind::Item(_) if is_done => Some("Done"),
        _ => None,
    };
    let words = || heading_words(&markdown::plain_text(&page.text[block.span.clone()]));
    let labelled = label.map(|label| (block.span.start, format!("{label}: {}", words())));
    let on_web = page
        .body()
        .links_in(block.span.clone())
        .iter()
        .filter(|it| html::web_address(&it.href).is_some());
    labelled
        .into_iter()
        .chain(on_web.map(|it| (it.span.start, format!("Link to {}", it.href))))
        .collect()
}
