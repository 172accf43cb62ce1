//! YAML as a tree in which every scalar keeps its spelling.

mod common;
mod full;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::limits;

/// A YAML value.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Null,
    /// An unquoted number or boolean, as typed: `1.10` is not `1.1`.
    Literal(String),
    Text(String),
    List(Vec<Node>),
    /// Entries in order. A key that was written twice is here twice, and the later one counts.
    Map(Vec<(String, Node)>),
}

/// Why some YAML could not be read. The line counts from the first line of the YAML.
#[derive(Debug)]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// Reads YAML that should be a mapping. An empty document is an empty one.
pub fn parse_mapping(text: &str) -> Result<Node, Error> {
    limits::FRONTMATTER
        .check(text.len())
        .map_err(|error| Error {
            line: 1,
            message: error.to_string(),
        })?;
    match common::parse(text).map_or_else(|| full::parse(text), Ok)? {
        Node::Null => Ok(Node::Map(Vec::new())),
        map @ Node::Map(_) => Ok(map),
        _ => Err(Error {
            line: 1,
            message: "expected `key: value` lines, with a plain space after each colon".into(),
        }),
    }
}

impl Node {
    /// What an unquoted scalar stands for.
    pub fn plain(text: &str) -> Node {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Node::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => {
                Node::Literal(text.to_owned())
            }
            _ if is_json_number(text) => Node::Literal(text.to_owned()),
            _ => Node::Text(text.to_owned()),
        }
    }

    /// A mapping of texts.
    pub fn mapping<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Node {
        Node::Map(
            entries
                .into_iter()
                .map(|(key, text)| (key.to_owned(), text.into()))
                .collect(),
        )
    }

    /// A list of texts.
    pub fn texts<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> Node {
        Node::List(items.into_iter().map(|item| item.as_ref().into()).collect())
    }

    /// The entries of a mapping; none for any other value.
    pub fn entries(&self) -> &[(String, Node)] {
        if let Node::Map(entries) = self {
            entries
        } else {
            &[]
        }
    }

    /// The items of a list. Any other value but null is a list of one.
    pub fn items(&self) -> &[Node] {
        match self {
            Node::Null => &[],
            Node::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// The value of `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, value)| value)
            .filter(|it| !matches!(it, Node::Null))
    }

    /// The items under `key`.
    pub fn list(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// A scalar as it was typed, trimmed, unless it is blank.
    pub fn text(&self) -> Option<&str> {
        match self {
            Node::Literal(text) | Node::Text(text) => {
                Some(text.trim()).filter(|text| !text.is_empty())
            }
            _ => None,
        }
    }

    /// The text under `key`.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// A boolean, in any of the ways in which people write one.
    pub fn flag(&self) -> Option<bool> {
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// A list of names, also where it was written as one text: `a, b` or `"[a, b]"`.
    pub fn words(&self) -> Vec<String> {
        let Some(text) = self.text() else {
            return self
                .items()
                .iter()
                .filter_map(Node::text)
                .map(str::to_owned)
                .collect();
        };
        let list = text
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
            .filter(|it| !it.starts_with('['));
        let words = list
            .unwrap_or(text)
            .split(',')
            .map(|word| word.trim().trim_matches(['"', '\'']));
        words
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Node {
        Node::Text(text.to_owned())
    }
}

fn is_json_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
        && serde_json::from_str::<serde_json::Number>(text).is_ok()
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Node::Null => serializer.serialize_none(),
            Node::Text(text) => serializer.serialize_str(text),
            Node::Literal(text) => RawValue::from_string(text.to_lowercase())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
            Node::List(items) => serializer.collect_seq(items),
            Node::Map(entries) => {
                let overridden = overridden(entries);
                let kept = entries
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| overridden.binary_search(at).is_err());
                serializer.collect_map(kept.map(|(_, (key, value))| (key, value)))
            }
        }
    }
}

/// The positions, in order, of the entries whose key comes again later.
fn overridden(entries: &[(String, Node)]) -> Vec<usize> {
    if entries.len() <= 16 {
        return (0..entries.len())
            .filter(|&at| entries[at + 1..].iter().any(|it| it.0 == entries[at].0))
            .collect();
    }
    let last: rustc_hash::FxHashMap<&str, usize> = entries
        .iter()
        .enumerate()
        .map(|(at, it)| (it.0.as_str(), at))
        .collect();
    (0..entries.len())
        .filter(|&at| last[entries[at].0.as_str()] != at)
        .collect()
}

/// Splits a line that starts with a key into the key and what follows its colon.
pub fn split_key(line: &str) -> Option<(&str, &str)> {
    let ends_key = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']);
    if let Some(quote) = line.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        let (key, rest) = line[1..].split_once(quote)?;
        return Some((
            key,
            rest.trim_start()
                .strip_prefix(':')
                .filter(|rest| ends_key(rest))?,
        ));
    }
    let colon = memchr::memchr_iter(b':', line.as_bytes()).find(|at| ends_key(&line[at + 1..]))?;
    Some((
        line[..colon].trim_end_matches([' ', '\t']),
        &line[colon + 1..],
    ))
}

/// The last line, from 1, that sets a top-level key.
pub fn line_of_key(text: &str, key: &str) -> Option<usize> {
    let lines = text
        .lines()
        .enumerate()
        .filter(|(_, line)| split_key(line).is_some_and(|(name, _)| name == key));
    lines.last().map(|(index, _)| index + 1)
}

/// The first few keys that a mapping at any depth has twice, each with the line of the repeat.
pub fn duplicate_keys(node: &Node, text: &str) -> Vec<(String, usize)> {
    fn visit<'a>(node: &'a Node, seen: &mut Vec<&'a str>, found: &mut Vec<(&'a str, usize)>) {
        if let Node::List(items) = node {
            items.iter().for_each(|item| visit(item, seen, found));
        }
        let repeated: Vec<&str> = overridden(node.entries())
            .iter()
            .take(10)
            .map(|&at| node.entries()[at].0.as_str())
            .collect();
        for (at, (key, value)) in node.entries().iter().enumerate() {
            if found.len() < 10
                && repeated.contains(&key.as_str())
                && node.entries()[..at].iter().any(|it| it.0 == *key)
            {
                found.push((key, seen.iter().filter(|it| *it == key).count()));
            }
            seen.push(key);
            visit(value, seen, found);
        }
    }
    let mut found = Vec::new();
    visit(node, &mut Vec::new(), &mut found);
    let line = |key: &str, earlier: usize| {
        let keys = text
            .lines()
            .enumerate()
            .flat_map(|(index, line)| line.split(['{', ',']).map(move |piece| (index, piece)));
        let mut same = keys.filter(|(_, piece)| {
            split_key(piece.trim_start_matches([' ', '-'])).is_some_and(|it| it.0 == key)
        });
        same.nth(earlier).map_or(1, |(index, _)| index + 1)
    };
    found
        .into_iter()
        .map(|(key, earlier)| (key.to_owned(), line(key, earlier)))
        .collect()
}
