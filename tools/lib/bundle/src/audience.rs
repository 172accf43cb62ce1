//! Whether a page may be published, by the marks that Obsidian Publish, Quartz, Hugo, Jekyll and the Digital Garden
//! plugin know. A mark that is unclear keeps the page back.

use jiff::Timestamp;
use okf_text::paths;
use okf_text::text::{self, is_among};
use okf_text::time::parse_instant;
use okf_text::yaml::{self, Node};

use crate::{Page, wrapping};

/// Who may read a page, the most open first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    Everyone,
    /// Those who ask for drafts.
    Draft,
    Private,
}

/// Keys that keep a page back unless they are false. A site of ours has no passwords and no unlisted pages.
const KEEP_BACK: &str =
    "private confidential internal secret hidden unlisted dg-hide headless password";
/// Keys that keep it back unless they are true, or a date.
const LET_OUT: &str = "publish published dg-publish public";
/// Keys, and those of their values that keep it back.
const CLASSIFY: &str = "visibility access audience classification status";
const CLASSES: &str = "private confidential internal secret hidden unlisted unpublished restricted";

/// What a value says, also as `0`, `1` or a list of one, which is how Obsidian stores a property of that type.
fn truth(value: &Node) -> Option<bool> {
    match value.items() {
        [only] if only.text() == Some("0") => Some(false),
        [only] if only.text() == Some("1") => Some(true),
        [only] => only.flag(),
        _ => None,
    }
}

fn is_private_tag(tag: &str) -> bool {
    let outermost = tag.trim_start_matches('#').split('/').next();
    outermost.is_some_and(|it| is_among("private confidential", it))
}

/// What one key of frontmatter says. Hugo reads keys in any case.
fn of_entry(key: &str, value: &Node, now: Timestamp) -> Audience {
    let key = key.trim().to_lowercase().replace("dg_", "dg-");
    let date = value.text().and_then(|it| parse_instant(it).ok());
    let says = |words: &str| {
        value
            .words()
            .iter()
            .any(|it| is_among(words, it.trim_matches(['[', ']'])))
    };
    let is_private = match key.as_str() {
        _ if value.items().is_empty() => false,
        key if is_among(KEEP_BACK, key) => truth(value) != Some(false),
        // A clipping says when its article was `published`, in any form.
        "published" | "share" => truth(value) == Some(false) || says("never none"),
        key if is_among(LET_OUT, key) => truth(value) != Some(true) && date.is_none(),
        key if is_among(CLASSIFY, key) => says(CLASSES),
        "tags" | "tag" => value
            .words()
            .iter()
            .flat_map(|it| it.split(' '))
            .any(is_private_tag),
        "build" | "_build" => value.entries().iter().any(|(key, value)| {
            is_among("render list", key)
                && (truth(value) == Some(false)
                    || value.text().is_some_and(|it| is_among("never link", it)))
        }),
        "expirydate" | "unpublishdate" => date.is_none_or(|at| at <= now),
        "params" => return of_front(value, now),
        _ => false,
    };
    let is_draft = match key.as_str() {
        "draft" => !value.items().is_empty() && truth(value) != Some(false),
        "status" | "tags" => says("draft"),
        "publishdate" | "pubdate" | "published" | "date" => date.is_some_and(|at| at > now),
        _ => false,
    };
    match (is_private, is_draft) {
        (true, _) => Audience::Private,
        (_, true) => Audience::Draft,
        _ => Audience::Everyone,
    }
}

/// Of a key that is set twice, the stricter value counts.
fn of_front(front: &Node, now: Timestamp) -> Audience {
    let each = front
        .entries()
        .iter()
        .map(|(key, value)| of_entry(key, value, now));
    each.max().unwrap_or(Audience::Everyone)
}

/// The keys of Hugo's TOML frontmatter, as far as a line has a key and its value.
fn toml_front(block: &str) -> Node {
    let (mut top, mut table, mut lines) = (Vec::new(), None::<&str>, Vec::<String>::new());
    for line in block
        .lines()
        .map(|it| it.split(" #").next().unwrap_or_default().trim())
    {
        // A list may go on over several lines.
        match lines
            .last_mut()
            .filter(|it| it.matches('[').count() > it.matches(']').count())
        {
            Some(open) if open.len() < 4000 => *open += line,
            _ => lines.push(line.to_owned()),
        }
    }
    for line in &lines {
        if line.starts_with('[') && line.ends_with(']') {
            table = Some(line.trim_matches(['[', ']']));
        } else if let Some((key, value)) = line.split_once('=') {
            let value = yaml::parse_mapping(&format!("it: {}", value.replace('=', ":")))
                .ok()
                .and_then(|it| it.get("it").cloned());
            let path = table
                .into_iter()
                .chain([key.trim().trim_matches(['"', '\''])])
                .flat_map(|it| it.split('.'));
            let nested = path.rev().fold(value.unwrap_or(Node::Null), |inner, key| {
                Node::Map(vec![(key.to_owned(), inner)])
            });
            top.extend_from_slice(nested.entries());
        }
    }
    Node::Map(top)
}

/// What a path says: Quartz leaves out a folder called `private`, and Jekyll keeps its drafts in `_drafts`.
pub fn of_path(file: &str) -> Audience {
    let each = paths::folder(file).split('/').map(|folder| match folder {
        folder if is_among("private _private", folder) => Audience::Private,
        "_drafts" => Audience::Draft,
        _ => Audience::Everyone,
    });
    each.max().unwrap_or(Audience::Everyone)
}

impl Page {
    /// Where frontmatter stands that other tools open with `+++`, `---toml` or `---yaml`, and that is body text to us.
    pub fn foreign_header(&self) -> Option<std::ops::Range<usize>> {
        let mut lines = text::lines_with_offsets(&self.text, self.body_start)
            .filter(|(_, it)| !it.trim().is_empty());
        let (start, opening) = lines
            .next()
            .filter(|(_, it)| ["+++", "---toml", "---yaml"].contains(&it.trim_end()))?;
        let closing = lines.find(|(_, it)| it.trim_end() == &opening[..3]);
        Some(start..closing.map_or(self.text.len(), |(at, line)| at + line.len()))
    }

    /// The `key:: value` lines that Dataview and Logseq take for properties.
    fn inline_fields(&self) -> Node {
        let field = |line: &str| {
            let (key, value) = line.trim_start_matches(['-', ' ']).split_once(":: ")?;
            Some((key.to_owned(), Node::plain(value.trim()))).filter(|(_, it)| it.flag().is_some())
        };
        let has_any = self.body_text().contains(":: ");
        Node::Map(
            self.body_text()
                .lines()
                .take_while(|_| has_any)
                .filter_map(field)
                .collect(),
        )
    }

    /// A header that is body text to us: one in TOML or JSON, or a second one in YAML.
    fn other_front(&self) -> Option<Node> {
        let body = self.body_text().trim_start();
        if let Some(header) = self.foreign_header() {
            let (opening, block) = self.text[header].trim_start().split_once('\n')?;
            return Some(match opening.trim_end() {
                "---yaml" => Page::parse(format!("---\n{block}")).front,
                _ => toml_front(block),
            });
        }
        if body.starts_with('{') {
            let first = serde_json::Deserializer::from_str(body)
                .into_iter::<serde_json::Value>()
                .next()?;
            return yaml::parse_mapping(&first.ok()?.to_string()).ok();
        }
        let second = wrapping::second_frontmatter(self)?;
        Some(Page::parse(self.text[second..].to_owned()).front)
    }

    /// Who may read the page, by its own marks.
    pub fn audience(&self, now: Timestamp) -> Audience {
        let is_tag = |at: usize| {
            let tag = self.text[at..self.text.floor_char_boundary(at + 20)]
                .split(|c: char| !text::is_word_char(c) && !"#/-_".contains(c))
                .next();
            tag.is_some_and(is_private_tag)
                && (at == self.body_start || self.text[..at].ends_with(char::is_whitespace))
                && (!self.body().hidden.contains(at) || self.body().comments.contains(at))
        };
        if self
            .body_text()
            .match_indices('#')
            .any(|(at, _)| is_tag(self.body_start + at))
        {
            return Audience::Private;
        }
        let other = self
            .other_front()
            .map_or(Audience::Everyone, |it| of_front(&it, now));
        of_front(&self.front, now)
            .max(other)
            .max(of_front(&self.inline_fields(), now))
    }

    /// What a section's `_index.md` hands down to the pages below it, in Hugo.
    pub fn cascaded_audience(&self, now: Timestamp) -> Audience {
        let other = self.other_front();
        let entries = [&self.front]
            .into_iter()
            .chain(&other)
            .flat_map(Node::entries);
        let cascades = entries
            .filter(|(key, _)| key == "cascade")
            .flat_map(|(_, it)| it.items());
        cascades
            .map(|it| of_front(it, now))
            .max()
            .unwrap_or(Audience::Everyone)
    }

    /// The keys that make the page private.
    pub fn private_marks(&self, now: Timestamp) -> impl Iterator<Item = &(String, Node)> {
        let is_mark =
            move |(key, value): &&(String, Node)| of_entry(key, value, now) == Audience::Private;
        self.front.entries().iter().filter(is_mark)
    }
}
