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

/// Whether a value has one of some words, which have spaces between them.
fn says(value: &Node, words: &str) -> bool {
    let is_one = |word: &String| is_among(words, word.trim_matches(['[', ']']));
    value.words().iter().any(is_one)
}

/// Whether one of Hugo's build options keeps a page from being rendered or listed.
fn stops_build((key, value): &(String, Node)) -> bool {
    let is_never = value.text().is_some_and(|it| is_among("never link", it));
    is_among("render list", key) && (truth(value) == Some(false) || is_never)
}

/// What one key of frontmatter says. Hugo reads keys in any case.
fn of_entry(key: &str, value: &Node, now: Timestamp) -> Audience {
    let key = key.trim().to_lowercase().replace("dg_", "dg-");
    let date = value.text().and_then(|it| parse_instant(it).ok());
    let has_private_tag = |tags: &String| tags.split(' ').any(is_private_tag);
    let is_private = match key.as_str() {
        _ if value.items().is_empty() => false,
        key if is_among(KEEP_BACK, key) => truth(value) != Some(false),
        // A clipping says when its article was `published`, in any form.
        "published" | "share" => truth(value) == Some(false) || says(value, "never none"),
        key if is_among(LET_OUT, key) => truth(value) != Some(true) && date.is_none(),
        key if is_among(CLASSIFY, key) => says(value, CLASSES),
        "tags" | "tag" => value.words().iter().any(has_private_tag),
        "build" | "_build" => value.entries().iter().any(stops_build),
        "expirydate" | "unpublishdate" => date.is_none_or(|at| at <= now),
        "params" => return of_front(value, now),
        _ => false,
    };
    let is_draft = match key.as_str() {
        "draft" => !value.items().is_empty() && truth(value) != Some(false),
        "status" | "tags" => says(value, "draft"),
        "publishdate" | "pubdate" | "published" | "date" => date.is_some_and(|at| at > now),
        _ => false,
    };
    match (is_private, is_draft) {
        (true, _) => Audience::Private,
        (_, true) => Audience::Draft,
        _ => Audience::Everyone,
    }
}

fn strictest(audiences: impl Iterator<Item = Audience>) -> Audience {
    audiences.max().unwrap_or(Audience::Everyone)
}

/// Of a key that is set twice, the stricter value counts.
fn of_front(front: &Node, now: Timestamp) -> Audience {
    let entries = front.entries().iter();
    strictest(entries.map(|(key, value)| of_entry(key, value, now)))
}

/// The lines of some TOML, without comments. A list that goes on over several is made one.
fn toml_lines(block: &str) -> Vec<String> {
    let is_open = |line: &str| line.matches('[').count() > line.matches(']').count();
    let mut lines = Vec::<String>::new();
    for line in block.lines() {
        let line = line.split(" #").next().unwrap_or_default().trim();
        match lines.last_mut() {
            Some(last) if is_open(last) && last.len() < 4000 => *last += line,
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

/// The keys of Hugo's TOML frontmatter, as far as a line has a key and its value.
fn toml_front(block: &str) -> Node {
    let mut top = Vec::new();
    let mut table = None;
    for line in &toml_lines(block) {
        if line.starts_with('[') && line.ends_with(']') {
            table = Some(line.trim_matches(['[', ']']));
        } else if let Some((key, value)) = line.split_once('=') {
            let parsed = yaml::parse_mapping(&format!("it: {}", value.replace('=', ":")));
            let value = parsed.ok().and_then(|front| front.get("it").cloned());
            let key = key.trim().trim_matches(['"', '\'']);
            let path = table.into_iter().chain([key]).flat_map(|it| it.split('.'));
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
    strictest(paths::folder(file).split('/').map(|folder| match folder {
        folder if is_among("private _private", folder) => Audience::Private,
        "_drafts" => Audience::Draft,
        _ => Audience::Everyone,
    }))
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

    /// Whether it opens with another tool's kind of frontmatter, which ours would push down into the text.
    pub fn has_other_header(&self) -> bool {
        let first = self
            .text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['\u{feff}', '-', ' ']);
        let is_property = first
            .split_once(":: ")
            .is_some_and(|(key, _)| !key.contains(' '));
        self.front_span.is_none() && (is_property || self.other_front().is_some())
    }

    /// The `key:: value` lines that Dataview and Logseq take for properties.
    fn inline_fields(&self) -> Node {
        let field = |line: &str| {
            let (key, value) = line.trim_start_matches(['-', ' ']).split_once(":: ")?;
            Some((key.to_owned(), Node::plain(value.trim()))).filter(|(_, it)| it.flag().is_some())
        };
        let body = self.body_text();
        if !body.contains(":: ") {
            return Node::Map(Vec::new());
        }
        Node::Map(body.lines().filter_map(field).collect())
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

    /// Whether the body has a tag such as `#private`, outside code.
    fn has_private_tag(&self) -> bool {
        let is_tag = |at: usize| {
            let ahead = &self.text[at..self.text.floor_char_boundary(at + 20)];
            let ends_tag = |c: char| !text::is_word_char(c) && !"#/-_".contains(c);
            ahead.split(ends_tag).next().is_some_and(is_private_tag)
                && (at == self.body_start || self.text[..at].ends_with(char::is_whitespace))
                && (!self.body().hidden.contains(at) || self.body().comments.contains(at))
        };
        let mut signs = self.body_text().match_indices('#');
        signs.any(|(at, _)| is_tag(self.body_start + at))
    }

    /// Who may read the page, by its own marks.
    pub fn audience(&self, now: Timestamp) -> Audience {
        if self.has_private_tag() {
            return Audience::Private;
        }
        let (other, inline) = (self.other_front(), self.inline_fields());
        let fronts = [&self.front, &inline].into_iter().chain(&other);
        strictest(fronts.map(|front| of_front(front, now)))
    }

    /// What a section's `_index.md` hands down to the pages below it, in Hugo.
    pub fn cascaded_audience(&self, now: Timestamp) -> Audience {
        let other = self.other_front();
        let fronts = [&self.front].into_iter().chain(&other);
        let cascades = fronts
            .flat_map(Node::entries)
            .filter(|(key, _)| key == "cascade")
            .flat_map(|(_, value)| value.items());
        strictest(cascades.map(|cascade| of_front(cascade, now)))
    }

    /// The keys that make the page private.
    pub fn private_marks(&self, now: Timestamp) -> impl Iterator<Item = &(String, Node)> {
        let is_mark =
            move |(key, value): &&(String, Node)| of_entry(key, value, now) == Audience::Private;
        self.front.entries().iter().filter(is_mark)
    }
}
