//! The web page of one page of the wiki.

use anyhow::Result;
use minijinja::context;
use okf_bundle::{Page, computation, links};
use okf_evidence::{Checked, Piece, State};

use okf_text::markdown::{self, Link, Syntax};
use okf_text::text;
use okf_text::yaml::Node;

use crate::body::{self, Body, Leads};
use crate::evidence::{Evidence, without_folders};
use crate::html::{self, escape};
use crate::site::{Anchor, Entry, Site, href, own_address};
use crate::templates::Printer;
use crate::{evidence, lists, navigation, trust};

const MOST_BACKLINKS: usize = 12;
/// The fields that are shown in another place, or are only for the tools.
const SHOWN_ELSEWHERE: &str = "type title description summary tags status generated verified stale_after sources \
    contradictions contradictedBy superseded_by parameters runtime computation executor attester chunks source_hash \
    file_hash drafted timestamp updated updatedAt audit cssclasses written_by";

/// The cited sentences of a page, and those of them whose source has changed or gone.
pub struct Tally {
    pub claims: usize,
    pub changed: usize,
}

impl Tally {
    fn of(claims: &[(Checked, Evidence)]) -> Tally {
        let states = claims.iter().map(|(claim, _)| claim.state());
        Tally {
            claims: claims.len(),
            changed: states.filter(|state| *state >= State::Stale).count(),
        }
    }
}

/// A footnote that names no file is a remark, and stays a footnote.
fn is_remark(page: &Page, claim: &Checked) -> bool {
    let is_defined = |marker: &markdown::Marker| {
        let label = &page.text[marker.label.clone()];
        let mut footnotes = page.body().footnotes.iter();
        footnotes.any(|footnote| footnote.label.eq_ignore_ascii_case(label))
    };
    let names_file = |piece: &Piece| piece.found.path.is_some() || piece.pinned.is_some();
    let sentence = claim.sentence.as_ref();
    !claim.pieces.iter().any(names_file)
        && sentence.is_some_and(|sentence| sentence.markers.iter().all(is_defined))
}

fn claims_with_evidence<'e>(site: &Site, entry: &'e Entry) -> Vec<(Checked<'e>, Evidence)> {
    let mut claims = Vec::new();
    for claim in site.claims(entry) {
        if !is_remark(&entry.page, &claim) {
            let evidence = evidence::of_claim(site, entry, &claim);
            claims.push((claim, evidence));
        }
    }
    claims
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

/// Writes the page. Gives the words that a reader sees in its body.
pub fn write(printer: &Printer, number: usize) -> Result<(String, Tally)> {
    let site = printer.site;
    let entry = &site.entries[number];
    let (page, from) = (&entry.page, entry.address.as_str());
    let claims = claims_with_evidence(site, entry);
    let tally = Tally::of(&claims);
    let mut body = Body::new(printer, entry);
    let content = body.render(page.body_start..page.text.len(), &claims);
    let properties = properties(site, &body, page);
    let mut words = html::plain_text(&content);
    for (_, value) in &properties {
        words.extend([" ", &html::plain_text(value)]);
    }
    let all_backlinks = write_backlinks(printer, entry)?;
    let tag = |tag: String| Anchor {
        href: href(from, &own_address("tags", &tag)),
        title: tag,
        ..Anchor::default()
    };
    let view = context! {
        title => entry.title,
        language => page.language_tag(&site.bundle.root),
        title_id => body.title_id,
        kind => page.concept_type(),
        // Many a page opens with the very sentence that describes it.
        description => page.description().filter(|it| !words.contains(it.trim_end_matches(['.', '…']))),
        tags => page.tags().into_iter().map(tag).collect::<Vec<_>>(),
        remarks => trust::remarks(site, number),
        disputes => trust::disputes(site, number, from),
        computation => contract(site, entry),
        sources => sources(site, &body, page),
        claims => claims.iter().map(|(_, evidence)| evidence).collect::<Vec<_>>(),
        changed => tally.changed,
        sections => body.sections,
        backlinks => entry.incoming.iter().take(MOST_BACKLINKS).map(|it| site.link(from, *it)).collect::<Vec<_>>(),
        backlink_count => entry.incoming.len(),
        all_backlinks,
        graph => navigation::graph(site, number),
        own_row => entry.incoming.len().min(navigation::MOST_NEIGHBOURS),
        properties,
        content,
    };
    printer.print("page.html", from, view)?;
    Ok((words, tally))
}

/// The link that a value of the frontmatter is, if all of it is one.
fn link_in(page: &Page, value: &str) -> Option<Link> {
    if value.starts_with("[[")
        && let Some(link) = markdown::wiki_link(value, 0)
        && link.span.end == value.len()
    {
        return Some(link);
    }
    let is_link = html::web_address(value).is_some()
        || okf_bundle::field_links(page)
            .iter()
            .any(|link| link.href == value);
    is_link.then(|| Link {
        text: value.trim_start_matches("repo://").to_owned(),
        syntax: Syntax::Field,
        ..body::standard_link(value)
    })
}

/// A value of the frontmatter as HTML, unless it names a page that is withheld.
fn value_html(
    site: &Site,
    body: &Body,
    page: &Page,
    value: &str,
    words: Option<&str>,
) -> Option<String> {
    let link = link_in(page, value);
    let Some((target, link)) = link.and_then(|link| Some((body.resolve(&link)?, link))) else {
        return Some(escape(words.unwrap_or(without_folders(value))));
    };
    let number = site.number(&target.file).filter(|_| !link.by_name);
    let title = number.map(|number| site.entries[number].title.as_str());
    let address = link.text.split_once("://");
    let address = address.map(|(_, rest)| text::shorten(rest.trim_start_matches("www."), 48));
    let words = words.or(title).or(address.as_deref()).unwrap_or(&link.text);
    let is_path = !link.by_name && target.state != links::State::External;
    match body.leads(&link) {
        _ if site.withholds(&target.file) => None,
        Leads::Withheld | Leads::Nowhere if is_path => {
            let path = site.bundle.root.path(&target.file);
            Some(escape(&evidence::source_name(site, value, &path)))
        }
        Leads::Withheld => Some(escape(without_folders(words))),
        leads => Some(leads.around(words)),
    }
}

fn properties(site: &Site, body: &Body, page: &Page) -> Vec<(String, String)> {
    let mut properties = Vec::new();
    for (key, value) in page.front.entries() {
        let texts = || value.items().iter().filter_map(Node::text);
        let is_link_list = key == "status" && texts().any(|text| text.starts_with("[["));
        // The page of a source has its path twice, and `resource` is the one that is shown without its folders.
        let is_bookkeeping =
            key.starts_with("x-okf-") || (key == "source" && page.records_source());
        if is_bookkeeping || (SHOWN_ELSEWHERE.split(' ').any(|it| it == key) && !is_link_list) {
            continue;
        }
        let values = texts().filter_map(|text| value_html(site, body, page, text, None));
        let values = values.collect::<Vec<_>>().join(", ");
        properties.extend((!values.is_empty()).then(|| (key.replace(['_', '-'], " "), values)));
    }
    properties
}

fn sources(site: &Site, body: &Body, page: &Page) -> Vec<String> {
    page.sources()
        .filter_map(|it| value_html(site, body, page, it.resource?, it.entry.text_of("title")))
        .collect()
}

/// The parameters of an attested computation, and its query if the body does not show that.
fn contract(site: &Site, entry: &Entry) -> Option<minijinja::Value> {
    let front = &entry.page.front;
    let kind = entry.page.concept_type()?;
    if !kind.eq_ignore_ascii_case(okf_bundle::meta::COMPUTATION) {
        return None;
    }
    let parameter = |node: &Node| {
        let stated = node.get("required").and_then(Node::flag);
        let is_required = stated.unwrap_or(node.get("default").is_none());
        context! { name => node.text_of("name"), kind => node.text_of("type"), default => node.text_of("default"), is_required }
    };
    let is_let = |named: &&str| {
        computation::query_path(&entry.at, named).is_ok_and(|it| site.gate.lets_file(&it))
    };
    let query = front.text_of("computation").filter(is_let);
    let query = query.and_then(|named| computation::read_query(&entry.at, named).ok());
    Some(context! {
        runtime => front.text_of("runtime"),
        parameters => front.list("parameters").iter().map(parameter).collect::<Vec<_>>(),
        query => query.map(|it| body::code_block("sql", &okf_text::secrets::mask(&it))),
    })
}
