//! All of YAML, through `serde_yaml`. No other module names that crate.
//!
//! Asked for any value, it turns `1.10` into a float and forgets the spelling; asked for a string, it gives the
//! spelling but fails on a list. So a document is read twice: once for its shape, then for the text of its scalars.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{Error, Node};
use crate::limits;

pub(super) fn parse(text: &str) -> Result<Node, Error> {
    refuse_runaway_brackets(text)?;
    let read = |shape: Option<&Node>| {
        let reader = Reader {
            shape,
            depth: 0,
            size: &Cell::new(0),
        };
        reader
            .deserialize(serde_yaml::Deserializer::from_str(text))
            .map_err(describe)
    };
    let shape = read(None)?;
    Ok(finish(read(Some(&shape))?))
}

/// The scanner takes quadratic time in the depth of brackets, before any visitor could stop it.
fn refuse_runaway_brackets(text: &str) -> Result<(), Error> {
    let (mut depth, mut line) = (0usize, 1);
    for byte in text.bytes() {
        match byte {
            b'\n' => line += 1,
            b'[' | b'{' if depth > 16 * limits::NESTING => {
                return Err(Error {
                    line,
                    message: limits::too_deep(),
                });
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn describe(error: serde_yaml::Error) -> Error {
    let full = error.to_string();
    // Its own line numbers count from the top of the YAML, not of the file.
    let cause = full.split(" at line ").next().unwrap_or_default();
    let message = match cause.find("past the ") {
        Some(at) => cause[at..].to_owned(),
        None if cause.contains("repetition limit") => limits::FRONTMATTER
            .check(usize::MAX)
            .err()
            .map(|it| it.to_string())
            .unwrap_or_default(),
        None if cause.contains("mapping values are not allowed") => {
            format!("invalid YAML: {cause} (quote a value that has a colon)")
        }
        None => format!("invalid YAML: {cause}"),
    };
    // A key with no colon, or an open quote, is noticed only further down.
    let opened = full
        .split_once("while scanning a")
        .and_then(|(_, rest)| rest.split_once(" at line "));
    let line = opened.and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    Error {
        line: line.or(error.location().map(|at| at.line())).unwrap_or(1),
        message,
    }
}

/// While reading, a mapping is a list of this marker, then keys and values in turn: a key can be any value.
const MAPPING: Node = Node::Map(Vec::new());

/// Builds the mappings, and applies `<<` merges.
fn finish(node: Node) -> Node {
    let Node::List(items) = node else { return node };
    let is_mapping = items.first() == Some(&MAPPING);
    let mut items = items.into_iter().skip(usize::from(is_mapping)).map(finish);
    if !is_mapping {
        return Node::List(items.collect());
    }
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match key {
            Node::Text(key) if key == "<<" => {
                merged.extend(value.items().iter().flat_map(Node::entries).cloned())
            }
            Node::Text(key) | Node::Literal(key) => entries.push((key, value)),
            other => entries.push((serde_json::to_string(&other).unwrap_or_default(), value)),
        }
    }
    let mut own: rustc_hash::FxHashSet<String> =
        entries.iter().map(|(key, _)| key.clone()).collect();
    entries.extend(
        merged
            .into_iter()
            .filter(|(key, _)| own.insert(key.clone())),
    );
    Node::Map(entries)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    /// What the first reading found here.
    shape: Option<&'a Node>,
    depth: usize,
    /// Bytes so far, with aliases expanded.
    size: &'a Cell<usize>,
}

impl<'a> Reader<'a> {
    fn count<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.size.set(self.size.get() + bytes);
        limits::FRONTMATTER
            .check(self.size.get())
            .map_err(E::custom)
    }

    fn child(self, index: usize) -> Reader<'a> {
        Reader {
            shape: self.shape.and_then(|shape| shape.items().get(index)),
            depth: self.depth + 1,
            ..self
        }
    }

    fn check_depth<E: de::Error>(self) -> Result<(), E> {
        if self.depth < limits::NESTING {
            Ok(())
        } else {
            Err(E::custom(limits::too_deep()))
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.count(1)?;
        match self.shape {
            Some(Node::Literal(_)) => Ok(Node::plain(
                &<String as serde::Deserialize>::deserialize(deserializer)?,
            )),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! visit_literals {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<Node, E> {
            Ok(Node::Literal(String::new()))
        })*
    };
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    visit_literals!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.count(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        self.check_depth()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.child(items.len()))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        self.check_depth()?;
        let mut items = vec![MAPPING];
        while let Some(key) = map.next_key_seed(self.child(items.len()))? {
            items.push(key);
            items.push(map.next_value_seed(self.child(items.len()))?);
        }
        Ok(Node::List(items))
    }

    /// A `!tag` is dropped and its value kept.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        tagged
            .variant::<de::IgnoredAny>()?
            .1
            .newtype_variant_seed(self)
    }
}
