//! Finding the lines of a value in block-style YAML, and replacing just those.

use std::ops::Range;

use okf_text::text;
use okf_text::yaml::{self, Node};

use super::{Step, render};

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
    let edits = edits(yaml, 0..yaml.len(), path, wanted)?;
    Some(text::splice(
        yaml,
        edits
            .into_iter()
            .map(|(span, new)| (span, text::with_newline(&new, newline)))
            .collect(),
    ))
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
        let (here, is_anchor) = (
            column(yaml, start),
            content.starts_with('&') && !content.trim().contains(' '),
        );
        let in_block_text = entries
            .last()
            .is_some_and(|it| yaml[it.value.clone()].trim_start().starts_with(['|', '>']))
            && Some(here) > indent;
        if content.trim().is_empty()
            || (content.starts_with('#') && !in_block_text)
            || (is_anchor && entries.is_empty())
        {
            continue;
        }
        let is_sibling = here == *indent.get_or_insert(here) && !content.starts_with(['[', '{']);
        if is_sibling && is_item(content) && entries.first().is_none_or(|first| first.key.is_none())
        {
            entries.push(Entry {
                key: None,
                start,
                value: start + 1..end,
            });
        } else if let Some((key, rest)) =
            yaml::split_key(content).filter(|_| is_sibling && !is_item(content))
        {
            entries.push(Entry {
                key: Some(key),
                start,
                value: end - rest.len()..end,
            });
        } else {
            entries.last_mut()?.value.end = end;
        }
    }
    Some(entries)
}

fn edits(
    yaml: &str,
    span: Range<usize>,
    path: &[Step],
    wanted: &Node,
) -> Option<Vec<(Range<usize>, String)>> {
    let (step, rest) = path.split_first()?;
    let is_top = span.start == 0;
    let entries = entries(yaml, span.clone()).filter(|entries| is_top || !entries.is_empty())?;
    if entries
        .first()
        .is_some_and(|first| first.key.is_some() != matches!(step, Step::Key(_)))
    {
        return None;
    }
    let indent = entries.first().map_or(0, |first| column(yaml, first.start));
    let lines = |entry: &Entry| entry.start - column(yaml, entry.start)..entry.value.end;
    let append = |text: String| {
        let end = entries.last().map_or(span.end, |last| last.value.end);
        Some(vec![(end..end, " ".repeat(indent) + &text)])
    };
    let (entry, new) = match *step {
        Step::End => return append(render::item(wanted.items().last()?, indent)),
        Step::Index(at) if wanted.items().len() < entries.len() => {
            return Some(vec![(lines(entries.get(at)?), String::new())]);
        }
        Step::Index(at) => (entries.get(at)?, wanted.items().get(at)?),
        Step::Key(key) => {
            let mut same_key = entries.iter().filter(|entry| entry.key == Some(key));
            let Some((_, new)) = wanted.entries().iter().rfind(|(name, _)| name == key) else {
                return Some(
                    same_key
                        .map(|entry| (lines(entry), String::new()))
                        .collect(),
                );
            };
            match same_key.next_back() {
                Some(entry) => (entry, new),
                None => return append(render::entry(key, new, indent)),
            }
        }
    };
    let appended = || {
        append_in_brackets(yaml, entry.value.clone(), new)
            .or_else(|| append_to_mapping(yaml, entry.value.clone(), new, indent))
    };
    let within = || {
        if rest == [Step::End] {
            appended()
        } else {
            None
        }
    };
    within()
        .or_else(|| edits(yaml, entry.value.clone(), rest, new))
        .or_else(|| {
            let rendered = if entry.key.is_some() {
                render::value(new, indent)
            } else {
                render::item(new, indent).split_off(1)
            };
            let (first, others) = rendered.split_once('\n')?;
            Some(vec![(
                entry.value.clone(),
                format!(
                    "{first}{}\n{others}",
                    trailing_comment(&yaml[entry.value.clone()])
                ),
            )])
        })
}

/// The comment that ends the first line of a value, with the spaces before it.
fn trailing_comment(value: &str) -> &str {
    let line = value.lines().next().unwrap_or_default();
    let parse = |value: &str| yaml::parse_mapping(&format!("key:{value}")).ok();
    let is_comment = |at: &usize| {
        matches!(line[..*at].trim(), "[" | "{")
            || parse(&line[..*at]).is_some_and(|it| Some(it) == parse(line))
    };
    let start = line
        .match_indices(" #")
        .take(20)
        .map(|(at, _)| at)
        .find(is_comment);
    start.map_or("", |start| &line[line[..start].trim_end().len()..])
}

/// Makes a mapping, as it is written, the first item of `list`, and adds the second.
fn append_to_mapping(
    yaml: &str,
    value: Range<usize>,
    list: &Node,
    indent: usize,
) -> Option<Vec<(Range<usize>, String)>> {
    let ([_, added], (first, below)) = (
        list.items().as_array()?,
        yaml[value.clone()].split_once('\n')?,
    );
    let margin = below.len() - below.trim_start_matches(' ').len();
    let (lines, margin) = if first.trim_start().starts_with('{') && below.is_empty() {
        (
            format!("\n{}- {}\n", " ".repeat(indent + 2), first.trim()),
            indent + 2,
        )
    } else {
        entries(yaml, value.clone())?.first()?.key?;
        let inner: String = below.lines().map(|line| format!("  {line}\n")).collect();
        (
            format!(
                "{}\n{}- {}",
                first.trim_end(),
                " ".repeat(margin),
                inner.trim_start()
            ),
            margin,
        )
    };
    Some(vec![(
        value,
        lines + &" ".repeat(margin) + &render::item(added, margin),
    )])
}

/// Adds the last item of `list` to a `[flow, list]`.
fn append_in_brackets(
    yaml: &str,
    value: Range<usize>,
    list: &Node,
) -> Option<Vec<(Range<usize>, String)>> {
    let written = Some(&yaml[value.clone()]).filter(|it| it.trim_start().starts_with('['))?;
    let comment = if written.trim_end().contains('\n') {
        ""
    } else {
        trailing_comment(written)
    };
    let before = written
        .trim_end()
        .strip_suffix(comment.trim_end())?
        .rsplit_once(']')?
        .0
        .trim_end();
    let item = render::flow(list.items().last()?);
    let last_line = before.rsplit('\n').next()?;
    if let Some((code, _)) = last_line
        .split_once(" #")
        .filter(|it| !it.1.contains(['"', '\'']))
    {
        // The new item goes on a line of its own, so that the comment stays with the item that it is about.
        let (end, line_end) = (
            value.start + before.len() - last_line.len() + code.trim_end().len(),
            value.start + before.len(),
        );
        let comma = if code.trim_end().ends_with([',', '[']) || code.trim().is_empty() {
            ""
        } else {
            ","
        };
        return Some(vec![
            (end..end, comma.into()),
            (line_end..line_end, format!("\n  {item}")),
        ]);
    }
    let separator = if before.ends_with('[') {
        ""
    } else if before.ends_with(',') {
        " "
    } else {
        ", "
    };
    Some(vec![(
        value.start + before.len()..value.start + before.len(),
        format!("{separator}{item}"),
    )])
}
