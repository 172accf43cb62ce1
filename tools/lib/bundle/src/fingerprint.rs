//! A hash of what a page says, by which a review knows whether it still holds.

use std::collections::BTreeMap;

use okf_text::yaml::Node;
use okf_text::{markdown, text};

use crate::{Page, field_links};

/// The key of a `verified` entry that holds the fingerprint of the page.
pub const PAGE_KEY: &str = "x-okf-page";
/// The key that holds the fingerprint of the file named in `computation`.
pub const QUERY_KEY: &str = "x-okf-query";

/// Keys that tell how a page is kept, and not what it says.
const BOOKKEEPING: &str = "alias aliases audit computation contradictions drafted generated sources stale_after status \
    superseded_by supersedes tags timestamp types updated updatedAt verified written_by";

/// The fingerprint of a text.
pub fn of(text: &str) -> String {
    format!("sha256:{}", &okf_text::hash::sha256(text)[..24])
}

/// The fingerprint of a query, whatever its line ends.
pub fn of_query(query: &str) -> String {
    let query = query.trim_start_matches('\u{feff}').trim();
    let lines: Vec<&str> = query.lines().map(str::trim_end).collect();
    of(&lines.join("\n"))
}

impl Page {
    /// A hash of the page's words and fields, which formatting, citing and repairing a path leave alone.
    pub fn fingerprint(&self) -> String {
        let paths: Vec<String> = field_links(self)
            .into_iter()
            .filter(|link| !link.by_name && !link.href.contains(':'))
            .map(|link| link.href)
            .collect();
        let mut said = String::new();
        let mut fields: Vec<_> = self.front.entries().iter().collect();
        fields.sort_by_key(|(key, _)| key);
        for (key, value) in fields {
            if !BOOKKEEPING.split(' ').any(|it| it == key) {
                said += &format!("{key}={}\n", spelled(value, &paths));
            }
        }
        of(&(said + &self.gist()))
    }

    /// What the body says, without its citations.
    pub fn gist(&self) -> String {
        if !self.line_links().is_empty() {
            return self.clone().without_line_links().bare_gist();
        }
        self.bare_gist()
    }

    fn bare_gist(&self) -> String {
        let body = self.body();
        let is_source = |label: &str| self.source_with_id(label).is_some();
        let mut dropped = vec![(0..self.body_start, String::new())];
        for marker in &body.markers {
            // An inline footnote is prose, where a citation has a file's name and no more.
            let label = &self.text[marker.label.clone()];
            if marker.is_footnote || label.split(", ").all(|part| !part.contains(' ')) {
                dropped.push((marker.span.clone(), String::new()));
            }
        }
        for footnote in body.footnotes.iter().filter(|it| is_source(&it.label)) {
            let first_line = footnote.span.start..self.end_of_first_line(footnote);
            dropped.push((first_line, String::new()));
        }
        // `[[tea|Tea]]` reads "Tea", wherever it leads.
        for link in body.links.iter().filter(|link| link.by_name) {
            dropped.push((link.span.clone(), link.text.clone()));
        }
        markdown::gist(&text::splice(&self.text, dropped))
    }
}

/// A value, whatever its quoting and the order of its keys.
fn spelled(node: &Node, paths: &[String]) -> String {
    match node {
        Node::List(items) => {
            serde_json::Value::from_iter(items.iter().map(|item| spelled(item, paths))).to_string()
        }
        Node::Map(entries) => {
            let sorted: BTreeMap<_, _> = entries
                .iter()
                .map(|(key, value)| (key, spelled(value, paths)))
                .collect();
            serde_json::json!(sorted).to_string()
        }
        scalar => match scalar.text() {
            Some(text) if !paths.iter().any(|path| path == text) => text::one_line(text),
            _ => String::new(),
        },
    }
}
