//! What the frontmatter of a page shows: its properties, its sources, and the contract of a computation.

use minijinja::context;
use okf_bundle::{Page, computation, links};
use okf_text::markdown::{self, Link, Syntax};
use okf_text::text;
use okf_text::yaml::Node;
use serde::Serialize;

use crate::body::{self, Body, Leads};
use crate::evidence::{self, without_folders};
use crate::html::{self, escape};
use crate::site::Site;
use crate::trust;

pub const AUTHOR_KEYS: &str = "author authors";
/// The fields that are shown in another place, or are only for the tools.
const SHOWN_ELSEWHERE: &str = "type title description summary tags status generated verified stale_after sources \
    contradictions contradictedBy superseded_by parameters runtime computation executor attester chunks source_hash \
    file_hash drafted timestamp updated updatedAt audit cssclasses written_by";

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

/// Each with its value as HTML.
pub fn properties(site: &Site, body: &Body, page: &Page) -> Vec<(String, String)> {
    let mut properties = Vec::new();
    for (key, value) in page.front.entries() {
        let texts = || {
            value.items().iter().filter_map(|it| {
                it.text().or(it
                    .text_of("name")
                    .filter(|_| text::is_among(AUTHOR_KEYS, key)))
            })
        };
        // The head of a page tells only of the format's own.
        let is_own_status = key == "status"
            && texts().any(|it| !text::is_among("stable draft deprecated superseded", it));
        // The page of a source has its path twice, and `resource` is the one that is shown without its folders.
        let is_bookkeeping =
            key.starts_with("x-okf-") || (key == "source" && page.records_source());
        if is_bookkeeping || (SHOWN_ELSEWHERE.split(' ').any(|it| it == key) && !is_own_status) {
            continue;
        }
        let values = texts().filter_map(|text| value_html(site, body, page, text, None));
        let values = values.collect::<Vec<_>>().join(", ");
        properties.extend((!values.is_empty()).then(|| (key.replace(['_', '-'], " "), values)));
    }
    properties
}

pub fn sources(site: &Site, body: &Body, page: &Page) -> Vec<String> {
    page.sources()
        .filter_map(|it| value_html(site, body, page, it.resource?, it.entry.text_of("title")))
        .collect()
}

#[derive(Serialize)]
pub struct Parameter {
    pub name: String,
    /// Its type, whether it is required, and its default.
    pub terms: String,
}

pub fn parameters(page: &Page) -> Vec<Parameter> {
    let parameter = |node: &Node| {
        let stated = node.get("required").and_then(Node::flag);
        let need = if stated.unwrap_or(node.get("default").is_none()) {
            "required"
        } else {
            "optional"
        };
        let default = node.text_of("default").map(|it| format!("by default {it}"));
        let terms = [node.text_of("type"), Some(need), default.as_deref()];
        Parameter {
            name: node.text_of("name").unwrap_or_default().to_owned(),
            terms: Vec::from_iter(terms.into_iter().flatten()).join(", "),
        }
    };
    page.front
        .list("parameters")
        .iter()
        .map(parameter)
        .collect()
}

/// The parameters of an attested computation, and its query if the body does not show that.
pub fn contract(site: &Site, number: usize) -> Option<minijinja::Value> {
    let entry = Some(&site.entries[number]).filter(|it| it.page.is_computation())?;
    let front = &entry.page.front;
    let is_let = |named: &&str| {
        computation::query_path(&entry.at, named).is_ok_and(|it| site.gate.lets_file(&it))
    };
    let query = front.text_of("computation").filter(is_let);
    let query = query.and_then(|named| computation::read_query(&entry.at, named).ok());
    Some(context! {
        is_approved => trust::is_approved(site, number),
        expires => site.expiry_to_come(entry).map(|it| it.to_string()),
        runtime => front.text_of("runtime"),
        parameters => parameters(&entry.page),
        query => query.map(|it| body::code_block("sql", &okf_text::secrets::mask(&it))),
    })
}
