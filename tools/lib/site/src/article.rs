//! The web page of one page of the wiki.

use anyhow::Result;
use minijinja::context;
use okf_bundle::{Page, computation, links};
use okf_evidence::{Checked, State};

use okf_text::markdown::{self, Link, Syntax};
use okf_text::text;
use okf_text::yaml::Node;

use crate::body::{self, Body, Leads};
use crate::evidence::without_folders;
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

/// A footnote that names no file is a remark, and stays a footnote.
fn is_remark(page: &Page, claim: &Checked) -> bool {
    let is_defined = |marker: &markdown::Marker| {
        page.body().footnotes.iter().any(|it| {
            it.label
                .eq_ignore_ascii_case(&page.text[marker.label.clone()])
        })
    };
    claim
        .pieces
        .iter()
        .all(|it| it.found.path.is_none() && it.pinned.is_none())
        && claim
            .sentence
            .as_ref()
            .is_some_and(|it| it.markers.iter().all(is_defined))
}

/// Writes the page. Gives the words that a reader sees in its body.
pub fn write(printer: &Printer, number: usize) -> Result<(String, Tally)> {
    let site = printer.site;
    let entry = &site.entries[number];
    let (page, from) = (&entry.page, entry.address.as_str());
    let claims = site
        .claims(entry)
        .into_iter()
        .filter(|it| !is_remark(page, it));
    let with_evidence = |claim| {
        let evidence = evidence::of_claim(site, entry, &claim);
        (claim, evidence)
    };
    let claims: Vec<_> = claims.map(with_evidence).collect();
    let tally = Tally {
        claims: claims.len(),
        changed: claims
            .iter()
            .filter(|(it, _)| it.state() >= State::Stale)
            .count(),
    };

    let mut body = Body::new(printer, entry);
    let content = body.render(page.body_start..page.text.len(), &claims);
    let properties = properties(site, &body, page);
    let words = properties
        .iter()
        .fold(html::plain_text(&content), |words, (_, value)| {
            words + " " + &html::plain_text(value)
        });
    let all_backlinks =
        (entry.incoming.len() > MOST_BACKLINKS).then(|| own_address("backlinks", from));
    if let Some(address) = &all_backlinks {
        lists::write_pages(
            printer,
            address,
            &format!("Pages that link to {}", entry.title),
            &entry.incoming,
        )?;
    }
    let tag = |tag: String| Anchor {
        href: href(from, &own_address("tags", &tag)),
        title: tag,
        ..Anchor::default()
    };
    let view = context! {
        title => entry.title,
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
        all_backlinks => all_backlinks.map(|address| href(from, &address)),
        graph => navigation::graph(site, number),
        own_row => entry.incoming.len().min(navigation::MOST_NEIGHBOURS),
        properties,
        content,
    };
    printer.print("page.html", from, view)?;
    Ok((words, tally))
}

/// A value of the frontmatter as HTML, unless it names a page that is withheld.
fn value_html(
    site: &Site,
    body: &Body,
    page: &Page,
    value: &str,
    words: Option<&str>,
) -> Option<String> {
    let wiki_link = value
        .starts_with("[[")
        .then(|| markdown::wiki_link(value, 0))
        .flatten()
        .filter(|it| it.span.end == value.len());
    let is_field_link = || {
        okf_bundle::field_links(page)
            .iter()
            .any(|it| it.href == value)
    };
    let link = wiki_link.or_else(|| {
        let (href, text) = (
            value.to_owned(),
            value.trim_start_matches("repo://").to_owned(),
        );
        let link = Link {
            span: 0..0,
            destination: 0..0,
            href,
            text,
            syntax: Syntax::Field,
            by_name: false,
        };
        (html::web_address(value).is_some() || is_field_link()).then_some(link)
    });
    let Some((target, link)) = link.and_then(|link| Some((body.resolve(&link)?, link))) else {
        return Some(escape(words.unwrap_or(without_folders(value))));
    };
    let title = site
        .number(&target.file)
        .filter(|_| !link.by_name)
        .map(|it| site.entries[it].title.as_str());
    let address = link
        .text
        .split_once("://")
        .map(|(_, rest)| text::shorten(rest.trim_start_matches("www."), 48));
    let words = words.or(title).or(address.as_deref()).unwrap_or(&link.text);
    match body.leads(&link) {
        _ if site.withholds(&target.file) => None,
        Leads::Withheld | Leads::Nowhere
            if !link.by_name && target.state != links::State::External =>
        {
            Some(escape(&evidence::source_name(
                site,
                value,
                &site.bundle.root.path(&target.file),
            )))
        }
        Leads::Withheld => Some(escape(without_folders(words))),
        leads => Some(leads.around(words)),
    }
}

fn properties(site: &Site, body: &Body, page: &Page) -> Vec<(String, String)> {
    let mut properties = Vec::new();
    for (key, value) in page.front.entries() {
        let is_link_list = key == "status"
            && value
                .items()
                .iter()
                .any(|it| it.text().is_some_and(|it| it.starts_with("[[")));
        // The page of a source has its path twice, and `resource` is the one that is shown without its folders.
        let is_bookkeeping =
            key.starts_with("x-okf-") || (key == "source" && page.records_source());
        if is_bookkeeping || (SHOWN_ELSEWHERE.split(' ').any(|it| it == key) && !is_link_list) {
            continue;
        }
        let values = value
            .items()
            .iter()
            .filter_map(Node::text)
            .filter_map(|it| value_html(site, body, page, it, None));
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
    entry
        .page
        .concept_type()
        .filter(|it| it.eq_ignore_ascii_case(okf_bundle::meta::COMPUTATION))?;
    let parameter = |node: &Node| {
        let is_required = node
            .get("required")
            .and_then(Node::flag)
            .unwrap_or(node.get("default").is_none());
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
