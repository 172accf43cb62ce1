//! The links in frontmatter.

use okf_text::markdown::{self, Link, Syntax};
use okf_text::yaml::Node;

use crate::Page;

/// The links in frontmatter: path-valued fields, and `[[names]]` in any value.
pub fn field_links(page: &Page) -> Vec<Link> {
    let mut finder = FieldFinder {
        page,
        key: "",
        searched_to: page.front_span.as_ref().map_or(0, |span| span.start),
        links: Vec::new(),
    };
    for (key, value) in page.front.entries() {
        finder.key = key;
        let is_path: &dyn Fn(&str) -> bool = match key.as_str() {
            "resource" | "computation" | "superseded_by" | "supersedes" => {
                &|inner| inner.is_empty()
            }
            "executor" | "attester" => &|inner| inner == "resource",
            "sources" => &|inner| matches!(inner, "" | "resource" | "file" | "path"),
            "contradictions" => &|inner| inner == "with",
            "contradictedBy" => &|inner| matches!(inner, "" | "slug"),
            _ => &|_| false,
        };
        finder.visit(value, "", is_path);
    }
    finder.links
}

struct FieldFinder<'a> {
    page: &'a Page,
    key: &'a str,
    /// Values are visited in the order of the file, so each is searched for after the last.
    searched_to: usize,
    links: Vec<Link>,
}

impl FieldFinder<'_> {
    fn visit(&mut self, node: &Node, inner_key: &str, is_path: &dyn Fn(&str) -> bool) {
        match node {
            // Unquoted, `[[Home]]` is a list in a list.
            Node::List(outer)
                if let [Node::List(inner)] = outer.as_slice()
                    && self.page.front_text().contains("[[") =>
            {
                let name = inner
                    .iter()
                    .filter_map(Node::text)
                    .collect::<Vec<_>>()
                    .join(", ");
                self.names(&format!("[[{name}]]"), true);
            }
            Node::List(items) => items
                .iter()
                .for_each(|item| self.visit(item, inner_key, is_path)),
            Node::Map(entries) => entries
                .iter()
                .for_each(|(key, value)| self.visit(value, key, is_path)),
            // Text that we quote from elsewhere only shows links.
            Node::Text(_)
                if matches!(
                    self.key,
                    "title" | "description" | "contradictions" | "audit"
                ) && !is_path(inner_key) => {}
            Node::Text(_) if self.key == "sources" && inner_key == "title" => {}
            Node::Text(text) if text.contains("[[") => self.names(text, false),
            Node::Text(text) if is_path(inner_key) && !text.trim().is_empty() => {
                self.add(text.trim(), false, inner_key, false)
            }
            _ => {}
        }
    }

    fn names(&mut self, text: &str, must_stand: bool) {
        for link in text
            .match_indices("[[")
            .filter_map(|(at, _)| markdown::wiki_link(text, at))
        {
            self.add(&link.href, true, "", must_stand);
        }
    }

    fn add(&mut self, href: &str, by_name: bool, inner_key: &str, must_stand: bool) {
        let (text, end) = (
            &self.page.text,
            self.page.front_span.as_ref().map_or(0, |span| span.end),
        );
        let stands_alone = |span: &std::ops::Range<usize>| {
            let (before, after) = (
                text[..span.start].trim_end_matches([' ', '"', '\'']),
                text[span.end..].trim_start_matches(' '),
            );
            if by_name {
                return before.ends_with("[[") && after.starts_with([']', '|']);
            }
            let key = if inner_key.is_empty() {
                self.key
            } else {
                inner_key
            };
            let follows_key = before
                .strip_suffix(':')
                .is_some_and(|it| it.trim_end_matches(['"', '\'']).ends_with(key));
            (follows_key || before.ends_with(['-', '[', ',', '\n']))
                && after.starts_with(['\r', '\n', '"', '\'', ',', ']', '}', '#'])
        };
        let from = self.searched_to;
        let find = |spelled: &str| {
            text[from..end]
                .match_indices(spelled)
                .map(|(at, _)| from + at..from + at + spelled.len())
                .find(stands_alone)
        };
        let within_quotes = || {
            find(&href.replace('\'', "''"))
                .or_else(|| find(&href.replace('\\', "\\\\").replace('"', "\\\"")))
        };
        let Some(destination) = find(href)
            .or_else(within_quotes)
            .or((!must_stand).then_some(from..from))
        else {
            return;
        };
        self.searched_to = destination.end;
        let (href, text) = (href.to_owned(), self.key.to_owned());
        self.links.push(Link {
            span: destination.clone(),
            destination,
            href,
            text,
            syntax: Syntax::Field,
            by_name,
        });
    }
}
