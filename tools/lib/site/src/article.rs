//! The web page of one page of the wiki.

use anyhow::Result;
use minijinja::context;
use okf_evidence::{Checked, State};
use okf_text::markdown::BlockKind;
use okf_text::period::Period;
use okf_text::text;

use crate::body::Body;
use crate::entry::Entry;
use crate::evidence::{self, Evidence};
use crate::review::sheet::Sheet;
use crate::search::Visible;
use crate::site::{Anchor, href, own_address, tag_address};
use crate::templates::Printer;
use crate::{disputes, fields, html, lists, navigation, recent, trust};

const MOST_BACKLINKS: usize = 12;

/// What the home page needs to know of a page's claims.
pub struct Tally {
    pub claims: usize,
    /// Those whose source has changed or gone.
    pub changed: usize,
    /// The one with the latest source, if that has a date and the statement still holds.
    pub newest: Option<(Period, String)>,
}

impl Tally {
    fn of(entry: &Entry, claims: &[(Checked, Evidence)], now: jiff::Timestamp) -> Tally {
        let states = claims.iter().map(|(claim, _)| claim.state());
        let (history, standing) = (entry.page.history(), &entry.standing);
        let holds = |claim: &Checked| {
            let mut doubted = standing.overtaken.iter().chain(&standing.disputed);
            !claim.needs_repair()
                && claim.sentence.as_ref().is_some_and(|it| {
                    it.block.kind != BlockKind::Code && !history.contains(&it.span.start)
                })
                && !doubted.any(|it| text::statement_key(it) == claim.key())
        };
        let dated = claims.iter().filter_map(|(claim, evidence)| {
            let date = Period::of_field(claim.date()?).filter(|it| recent::has_begun(*it, now))?;
            holds(claim).then(|| (date, evidence.statement.clone()))
        });
        Tally {
            claims: claims.len(),
            changed: states.filter(|state| *state >= State::Stale).count(),
            newest: dated.rev().max_by_key(|(date, _)| *date),
        }
    }
}

/// Writes the list of a page's backlinks, if they are too many for the page itself. Gives the way to it.
fn write_backlinks(printer: &Printer, entry: &Entry) -> Result<Option<String>> {
    if entry.incoming.len() <= MOST_BACKLINKS {
        return Ok(None);
    }
    let address = own_address("backlinks", &entry.address);
    let title = format!("Pages that link to {}", entry.title);
    lists::write_pages(printer, &address, &title, &entry.incoming)?;
    Ok(Some(href(&entry.address, &address)))
}

pub fn write(printer: &Printer, number: usize) -> Result<(Visible, Tally)> {
    let site = printer.site;
    let entry = &site.entries[number];
    let (page, from) = (&entry.page, entry.address.as_str());
    let claims = evidence::of_page(site, entry, from);
    let tally = Tally::of(entry, &claims, site.options.now);
    let mut body = Body::new(printer, entry);
    let content = body.render(page.body_start..page.text.len(), &claims);
    let (lines, properties) = (html::lines(&content), fields::properties(site, &body, page));
    // Many a page opens with the very sentence that describes it.
    let is_said = |words: &str| {
        lines
            .iter()
            .any(|it| it.text.contains(words.trim_end_matches(['.', '…'])))
    };
    let description = page
        .description()
        .map(text::one_line)
        .filter(|it| !is_said(it));
    let mut visible = Visible::new(
        &entry.title,
        body.title_id.is_some(),
        description.as_deref(),
    );
    visible.add_body(&lines);
    let values = Vec::from_iter(
        properties
            .iter()
            .map(|(key, value)| (key, html::plain_text(value))),
    );
    values
        .iter()
        .map(|(_, it)| it.as_str())
        .chain(page.concept_type())
        .for_each(|it| visible.add_field(it));
    let authors = values
        .into_iter()
        .find(|(key, _)| text::is_among(fields::AUTHOR_KEYS, key));
    let tag = |tag: String| Anchor {
        href: href(from, &tag_address(&tag)),
        title: tag,
        ..Anchor::default()
    };
    let mut numbered = Vec::from_iter(
        body.numbers
            .of_claims
            .iter()
            .zip(claims.iter().map(|(_, it)| it)),
    );
    numbered.sort_by_key(|(number, _)| *number);
    let view = context! {
        title => entry.title,
        language => page.language_tag(&site.bundle.root, entry.language),
        title_id => body.title_id,
        kind => page.concept_type(),
        tags => page.tags().into_iter().map(tag).collect::<Vec<_>>(),
        remarks => trust::remarks(site, number, authors.map(|(_, names)| names), tally.changed > 0),
        disputes => disputes::of_page(site, number, from),
        computation => fields::contract(site, number),
        sheet => Sheet::of(printer, number),
        sources => fields::sources(site, &body, page),
        claims => numbered,
        changed => tally.changed,
        sections => body.sections,
        backlinks => entry.incoming.iter().take(MOST_BACKLINKS).map(|it| site.link(from, *it)).collect::<Vec<_>>(),
        backlink_count => entry.incoming.len(),
        all_backlinks => write_backlinks(printer, entry)?,
        graph => navigation::graph(site, number),
        own_row => entry.incoming.len().min(navigation::MOST_NEIGHBOURS),
        description, properties, content,
    };
    printer.print("page.html", from, view)?;
    Ok((visible, tally))
}
