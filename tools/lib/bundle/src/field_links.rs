//! The links in frontmatter.

use std::ops::Range;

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
                let words: Vec<&str> = inner.iter().filter_map(Node::text).collect();
                self.names(&format!("[[{}]]", words.join(", ")), true);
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
        for (at, _) in text.match_indices("[[") {
            if let Some(link) = markdown::wiki_link(text, at) {
                self.add(&link.href, true, "", must_stand);
            }
        }
    }

    /// Whether a span is a whole name or a whole value, and not a part of some other text.
    fn stands_alone(&self, span: &Range<usize>, by_name: bool, inner_key: &str) -> bool {
        let before = self.page.text[..span.start].trim_end_matches([' ', '"', '\'']);
        let after = self.page.text[span.end..].trim_start_matches(' ');
        if by_name {
            return before.ends_with("[[") && after.starts_with([']', '|']);
        }
        let key = match inner_key {
            "" => self.key,
            inner => inner,
        };
        let follows_key = before
            .strip_suffix(':')
            .is_some_and(|it| it.trim_end_matches(['"', '\'']).ends_with(key));
        (follows_key || before.ends_with(['-', '[', ',', '\n']))
            && after.starts_with(['\r', '\n', '"', '\'', ',', ']', '}', '#'])
    }

    /// Adds a link. One whose spelling is not found gets an empty span, or is left out if it `must_stand` in the text.
    fn add(&mut self, href: &str, by_name: bool, inner_key: &str, must_stand: bool) {
        let from = self.searched_to;
        let end = self.page.front_span.as_ref().map_or(0, |span| span.end);
        let find = |spelled: &str| {
            self.page.text[from..end]
                .match_indices(spelled)
                .map(|(at, _)| from + at..from + at + spelled.len())
                .find(|span| self.stands_alone(span, by_name, inner_key))
        };
        let found = find(href)
            .or_else(|| find(&href.replace('\'', "''")))
            .or_else(|| find(&href.replace('\\', "\\\\").replace('"', "\\\"")));
        if found.is_none() && must_stand {
            return;
        }
        let destination = found.unwrap_or(from..from);
        self.searched_to = destination.end;
        self.links.push(Link {
            span: destination.clone(),
            destination,
            href: href.to_owned(),
            text: self.key.to_owned(),
            syntax: Syntax::Field,
            by_name,
        });
    }
}
