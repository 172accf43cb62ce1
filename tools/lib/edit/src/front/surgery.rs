//! Finding the lines of a value in block-style YAML, and replacing just those.

use std::ops::Range;

use okf_text::text;
use okf_text::yaml::{self, Node};

use super::{Step, render};
use crate::Splice;

/// A key with its value, or an item of a list.
struct Entry<'a> {
    /// None for an item.
    key: Option<&'a str>,
    start: usize,
    /// From after the colon or dash to the end of the last line.
    value: Range<usize>,
}

/// The YAML with the value at `path` made what it is in `wanted`, the whole new tree.
pub(super) fn rewrite(yaml: &str, path: &[Step], wanted: &Node, newline: &str) -> Option<String> {
    let mut edits = edits(yaml, 0..yaml.len(), path, wanted)?;
    for (_, new) in &mut edits {
        *new = text::with_newline(new, newline);
    }
    Some(text::splice(yaml, edits))
}

fn column(yaml: &str, at: usize) -> usize {
    at - yaml[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn is_item(content: &str) -> bool {
    content
        .strip_prefix('-')
        .is_some_and(|rest| rest.starts_with([' ', '\r', '\n']))
}

/// The entries of the block collection within `span`; none if that is not what is there.
fn entries(yaml: &str, span: Range<usize>) -> Option<Vec<Entry<'_>>> {
    let (mut entries, mut indent) = (Vec::<Entry>::new(), None);
    for (at, line) in text::lines_with_offsets(&yaml[..span.end], span.start) {
        let content = line.trim_start_matches([' ', '\t']);
        let (start, end) = (at + line.len() - content.len(), at + line.len());
        let here = column(yaml, start);
        let is_anchor = content.starts_with('&') && !content.trim().contains(' ');
        let is_block_text =
            |it: &Entry| yaml[it.value.clone()].trim_start().starts_with(['|', '>']);
        let in_block_text = entries.last().is_some_and(is_block_text) && Some(here) > indent;
        if content.trim().is_empty()
            || (content.starts_with('#') && !in_block_text)
            || (is_anchor && entries.is_empty())
        {
            continue;
        }
        let is_sibling = here == *indent.get_or_insert(here) && !content.starts_with(['[', '{']);
        let may_be_list = entries.first().is_none_or(|first| first.key.is_none());
        let (key, value) = if is_sibling && is_item(content) && may_be_list {
            (None, start + 1..end)
        } else if is_sibling
            && !is_item(content)
            && let Some((key, rest)) = yaml::split_key(content)
        {
            (Some(key), end - rest.len()..end)
        } else {
            entries.last_mut()?.value.end = end;
            continue;
        };
        entries.push(Entry { key, start, value });
    }
    Some(entries)
}

/// The edits that make the value at `path`, within the collection at `span`, what it is in `wanted`.
fn edits(yaml: &str, span: Range<usize>, path: &[Step], wanted: &Node) -> Option<Vec<Splice>> {
    let (step, rest) = path.split_first()?;
    let is_top = span.start == 0;
    let entries = entries(yaml, span.clone()).filter(|entries| is_top || !entries.is_empty())?;
    let needs_keys = matches!(step, Step::Key(_));
    let is_other_kind = |first: &Entry| first.key.is_some() != needs_keys;
    if entries.first().is_some_and(is_other_kind) {
        return None;
    }
    let indent = entries.first().map_or(0, |first| column(yaml, first.start));
    let removal = |entry: &Entry| {
        let line_start = entry.start - column(yaml, entry.start);
        (line_start..entry.value.end, String::new())
    };
    let append = |text: String| {
        let end = entries.last().map_or(span.end, |last| last.value.end);
        Some(vec![(end..end, " ".repeat(indent) + &text)])
    };
    let (entry, new) = match *step {
        Step::End => return append(render::item(wanted.items().last()?, indent)),
        Step::Index(at) if wanted.items().len() < entries.len() => {
            return Some(vec![removal(entries.get(at)?)]);
        }
        Step::Index(at) => (entries.get(at)?, wanted.items().get(at)?),
        Step::Key(key) => {
            let mut same_key = entries.iter().filter(|entry| entry.key == Some(key));
            let Some((_, new)) = wanted.entries().iter().rfind(|(name, _)| name == key) else {
                return Some(same_key.map(removal).collect());
            };
            match same_key.next_back() {
                Some(entry) => (entry, new),
                None => return append(render::entry(key, new, indent)),
            }
        }
    };
    let value = &entry.value;
    if rest == [Step::End] {
        let appended = append_in_brackets(yaml, value.clone(), new)
            .or_else(|| append_to_mapping(yaml, value.clone(), new, indent));
        if appended.is_some() {
            return appended;
        }
    }
    edits(yaml, value.clone(), rest, new).or_else(|| replace_value(yaml, entry, new, indent))
}

/// Writes the whole value of an entry anew. The comment on its first line stays.
fn replace_value(yaml: &str, entry: &Entry, new: &Node, indent: usize) -> Option<Vec<Splice>> {
    let rendered = match entry.key {
        Some(_) => render::value(new, indent),
        None => render::item(new, indent).split_off(1),
    };
    let (first, others) = rendered.split_once('\n')?;
    let comment = trailing_comment(&yaml[entry.value.clone()]);
    let text = format!("{first}{comment}\n{others}");
    Some(vec![(entry.value.clone(), text)])
}

/// The comment that ends the first line of a value, with the spaces before it.
fn trailing_comment(value: &str) -> &str {
    let line = value.lines().next().unwrap_or_default();
    let parse = |value: &str| yaml::parse_mapping(&format!("key:{value}")).ok();
    let is_comment = |at: &usize| {
        matches!(line[..*at].trim(), "[" | "{")
            || parse(&line[..*at]).is_some_and(|it| Some(it) == parse(line))
    };
    let candidates = line.match_indices(" #").take(20);
    let start = candidates.map(|(at, _)| at).find(is_comment);
    start.map_or("", |start| &line[line[..start].trim_end().len()..])
}

/// Makes a mapping, as it is written, the first item of `list`, and adds the second.
fn append_to_mapping(
    yaml: &str,
    value: Range<usize>,
    list: &Node,
    indent: usize,
) -> Option<Vec<Splice>> {
    let [_, added] = list.items().as_array()?;
    let (first, below) = yaml[value.clone()].split_once('\n')?;
    let (comment, margin, mapping) = if first.trim_start().starts_with('{') && below.is_empty() {
        ("", indent + 2, format!("{}\n", first.trim()))
    } else {
        entries(yaml, value.clone())?.first()?.key?;
        let margin = below.len() - below.trim_start_matches(' ').len();
        let inner: String = below.lines().map(|line| format!("  {line}\n")).collect();
        (first.trim_end(), margin, inner.trim_start().to_owned())
    };
    let added = render::item(added, margin);
    let margin = " ".repeat(margin);
    let items = format!("{comment}\n{margin}- {mapping}{margin}{added}");
    Some(vec![(value, items)])
}

/// Adds the last item of `list` to a `[flow, list]`.
fn append_in_brackets(yaml: &str, value: Range<usize>, list: &Node) -> Option<Vec<Splice>> {
    let written = Some(&yaml[value.clone()]).filter(|it| it.trim_start().starts_with('['))?;
    let comment = if written.trim_end().contains('\n') {
        ""
    } else {
        trailing_comment(written)
    };
    let list_text = written.trim_end().strip_suffix(comment.trim_end())?;
    let before = list_text.rsplit_once(']')?.0.trim_end();
    let end = value.start + before.len();
    let item = render::flow(list.items().last()?);
    let last_line = before.rsplit('\n').next()?;
    if let Some((code, remark)) = last_line.split_once(" #")
        && !remark.contains(['"', '\''])
    {
        // The new item goes on a line of its own, so that the comment stays with the item that it is about.
        let code = code.trim_end();
        let code_end = end - last_line.len() + code.len();
        let needs_comma = !code.is_empty() && !code.ends_with([',', '[']);
        let comma = if needs_comma { "," } else { "" };
        return Some(vec![
            (code_end..code_end, comma.into()),
            (end..end, format!("\n  {item}")),
        ]);
    }
    let separator = match before.chars().next_back() {
        Some('[') => "",
        Some(',') => " ",
        _ => ", ",
    };
    Some(vec![(end..end, format!("{separator}{item}"))])
}
