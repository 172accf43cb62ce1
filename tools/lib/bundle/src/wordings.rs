//! All the words that a page has of its own: its name, its fields, its headings, its sentences and its markup.

use std::collections::BTreeSet;

use okf_text::markdown::BlockKind;
use okf_text::paths;
use okf_text::yaml::Node;

use crate::{Page, ledger};

/// The fields that tools write, and that say nothing of a page's subject.
const BOOKKEEPING: [&str; 9] = [
    "type",
    "status",
    "sources",
    "generated",
    "verified",
    "written_by",
    "drafted",
    "audit",
    "contradictions",
];

/// Where in a page some words stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Spot {
    Name,
    Title,
    Description,
    Field,
    Heading,
    Sentence,
    /// Where a link to the web leads.
    Address,
    /// A comment, a block of HTML, or a footnote that is no source's.
    Markup,
}

impl Spot {
    /// What a brief calls it.
    pub fn name(self) -> &'static str {
        match self {
            Spot::Name => "name of the file",
            Spot::Title => "title",
            Spot::Description => "description",
            Spot::Field => "value in the frontmatter",
            Spot::Heading => "heading",
            Spot::Sentence => "sentence",
            Spot::Address => "address of a link",
            Spot::Markup => "markup",
        }
    }
}

/// Some words of a page.
pub struct Wording {
    pub spot: Spot,
    /// Empty for the description of a page that has none.
    pub text: String,
}

impl Wording {
    /// What a ledger knows it by.
    pub fn key(&self) -> String {
        match self.spot {
            Spot::Sentence => ledger::statement_key(&self.text),
            spot => ledger::key(&format!("{}\0{}", spot.name(), self.text)),
        }
    }
}

fn values<'a>(node: &'a Node, found: &mut Vec<&'a str>) {
    match node {
        Node::List(items) => items.iter().for_each(|it| values(it, found)),
        Node::Map(entries) => entries.iter().for_each(|(_, it)| values(it, found)),
        _ => found.extend(node.text()),
    }
}

impl Page {
    /// Its wordings, if it lies at `file`.
    pub fn wordings(&self, file: &str) -> Vec<Wording> {
        let mut all = vec![
            (Spot::Name, paths::name(paths::id(file))),
            (Spot::Description, self.description().unwrap_or_default()),
        ];
        for (key, value) in self.front.entries() {
            let spot = match key.as_str() {
                "title" => Spot::Title,
                "description" | "summary" => continue,
                key if BOOKKEEPING.contains(&key) || key.starts_with("x-okf-") => continue,
                _ => Spot::Field,
            };
            let mut found = Vec::new();
            values(value, &mut found);
            all.extend(found.into_iter().map(|it| (spot, it)));
        }
        let body = self.body();
        all.extend(
            body.headings
                .iter()
                .map(|it| (Spot::Heading, it.text.trim())),
        );
        let on_web = body
            .links
            .iter()
            .filter(|it| crate::links::has_scheme(&it.href));
        all.extend(on_web.map(|it| (Spot::Address, it.href.as_str())));
        let html = body
            .blocks
            .iter()
            .filter(|it| it.kind == BlockKind::Html)
            .map(|it| &it.span);
        let remarks = body
            .footnotes
            .iter()
            .filter(|it| self.sources().all(|source| source.id != Some(&it.label)));
        let spans = html
            .chain(body.comments.overlapping(0..self.text.len()))
            .chain(remarks.map(|it| &it.span));
        let markup = BTreeSet::from_iter(spans.map(|it| self.text[it.clone()].trim()));
        all.extend(
            markup
                .into_iter()
                .filter(|it| !it.starts_with("<!-- okf:") && !it.starts_with("<!-- /okf:"))
                .map(|it| (Spot::Markup, it)),
        );
        let others = all.into_iter().map(|(spot, text)| Wording {
            spot,
            text: text.to_owned(),
        });
        let sentences = self.claimable().into_iter().map(|it| Wording {
            spot: Spot::Sentence,
            text: it.text,
        });
        others.chain(sentences).collect()
    }
}
