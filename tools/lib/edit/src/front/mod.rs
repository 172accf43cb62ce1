//! Editing frontmatter. Bytes that an edit does not concern stay as they are.
//!
//! Each edit is made twice: on the tree, which is easy to get right, and on the text. The new text is parsed again,
//! and used only if it gives that tree.

pub mod render;
mod surgery;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use okf_bundle::Page;
use okf_text::yaml::{self, Node};
use okf_text::{limits, text};

/// One step on the way to a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
    /// The place after the last item of a list.
    End,
}

/// Sets a top-level key.
pub fn set(page: &str, key: &str, value: impl Into<Node>) -> Result<String> {
    edit(page, &[Step::Key(key)], Some(&value.into()))
}

/// Removes a top-level key.
pub fn unset(page: &str, key: &str) -> Result<String> {
    edit(page, &[Step::Key(key)], None)
}

/// Adds an item to a top-level list, unless it is there. A single value becomes a list.
pub fn add(page: &str, key: &str, item: impl Into<Node>) -> Result<String> {
    let item = item.into();
    let front = Page::parse(page.to_owned()).front;
    let is_same = |it: &Node| *it == item || (it.text().is_some() && it.text() == item.text());
    match front.get(key) {
        // `tags: a, b` is a list of two to every reader, and must not become one tag.
        Some(words @ Node::Text(_)) if matches!(key, "tags" | "aliases") => {
            add(&set(page, key, Node::texts(words.words()))?, key, item)
        }
        _ if front.list(key).iter().any(is_same) => Ok(page.to_owned()),
        _ => edit(page, &[Step::Key(key), Step::End], Some(&item)),
    }
}

/// Removes the items of a top-level list for which `unwanted` holds, and the key with the last of them.
pub fn remove(page: &str, key: &str, unwanted: impl Fn(&Node) -> bool) -> Result<String> {
    let front = Page::parse(page.to_owned()).front;
    let items = front.list(key);
    if !items.is_empty() && items.iter().all(&unwanted) {
        return unset(page, key);
    }
    let mut doomed = (0..items.len())
        .rev()
        .filter(|index| unwanted(&items[*index]));
    doomed.try_fold(page.to_owned(), |page, index| {
        edit(&page, &[Step::Key(key), Step::Index(index)], None)
    })
}

/// Sets the value at a path, or with none removes it. A page with no frontmatter gets some.
pub fn edit(page: &str, path: &[Step], value: Option<&Node>) -> Result<String> {
    let page = Page::parse(page.to_owned());
    if let Some(error) = &page.error {
        bail!("cannot edit its frontmatter: {}", error.message);
    }
    ensure!(
        path.len() + value.map_or(0, depth) <= limits::NESTING,
        limits::too_deep()
    );
    let old = Node::Map(page.front.entries().to_vec());
    let wanted = edited(&old, path, value)?;
    if wanted == old {
        return Ok(page.text);
    }
    let (yaml, newline) = (page.front_text(), page.newline());
    let is_right =
        |yaml: &String| yaml::parse_mapping(yaml).is_ok_and(|found| is_same(&found, &wanted));
    // Failing the finest cut, the whole top-level value is written again; and a `{flow}` document, all of it.
    let mut attempts = [path.len(), 1]
        .into_iter()
        .filter_map(|depth| surgery::rewrite(yaml, &path[..depth], &wanted, newline));
    let whole = || {
        yaml.trim_start()
            .starts_with('{')
            .then(|| text::with_newline(&render::document(&wanted), newline))
    };
    let Some(yaml) = attempts.find(is_right).or_else(|| whole().filter(is_right)) else {
        bail!(
            "cannot make this edit without changing other keys (does a YAML anchor tie them together?)"
        );
    };
    let start = page.body_start;
    let (span, yaml) = match page.front_span.clone() {
        Some(span) => (span, yaml),
        None => (start..start, format!("---{newline}{yaml}---{newline}")),
    };
    Ok(text::splice(&page.text, vec![(span, yaml)]))
}

fn depth(node: &Node) -> usize {
    match node {
        Node::List(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Node::Map(entries) => 1 + entries.iter().map(|(_, it)| depth(it)).max().unwrap_or(0),
        _ => 0,
    }
}

fn edited(node: &Node, path: &[Step], value: Option<&Node>) -> Result<Node> {
    let Some((step, rest)) = path.split_first() else {
        return Ok(value.cloned().unwrap_or(Node::Null));
    };
    let removes = rest.is_empty() && value.is_none();
    if let Step::Key(key) = *step {
        if !matches!(node, Node::Map(_) | Node::Null) {
            bail!("cannot reach `{key}`: the value above it is not a mapping");
        }
        let mut entries = node.entries().to_vec();
        match entries.iter().rposition(|(name, _)| name == key) {
            Some(_) if removes => entries.retain(|(name, _)| name != key),
            Some(at) => entries[at].1 = edited(&entries[at].1, rest, value)?,
            None if value.is_none() => return Ok(node.clone()),
            None => entries.push((key.to_owned(), edited(&Node::Null, rest, value)?)),
        }
        return Ok(Node::Map(entries));
    }
    let mut items = node.items().to_vec();
    match *step {
        Step::Index(at) if at < items.len() && removes => _ = items.remove(at),
        Step::Index(at) if at < items.len() => items[at] = edited(&items[at], rest, value)?,
        _ => items.push(edited(&Node::Null, rest, value)?),
    }
    Ok(Node::List(items))
}

/// Equality but for the order of keys, which a `<<` merge disturbs.
fn is_same(a: &Node, b: &Node) -> bool {
    match (a, b) {
        _ if a == b => true,
        (Node::Map(x), Node::Map(y)) => {
            let sorted = |entries: &[(String, Node)]| BTreeMap::from_iter(entries.to_vec());
            let (x, y) = (sorted(x), sorted(y));
            x.keys().eq(y.keys()) && x.values().zip(y.values()).all(|(a, b)| is_same(a, b))
        }
        (Node::List(x), Node::List(y)) => {
            x.len() == y.len() && x.iter().zip(y).all(|(a, b)| is_same(a, b))
        }
        _ => false,
    }
}
