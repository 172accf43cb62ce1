//! `log.md`: reading its entries, and adding to it without touching those that are there.

use std::ops::Range;

use anyhow::Result;
use okf_bundle::{Bundle, Page, PageRef, Part};
use okf_text::markdown::{BlockKind, escape, plain_text};
use okf_text::time::{day, parse_instant};
use okf_text::{paths, text};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Entry;
use crate::{Change, Plan, Stamp, region};

/// What prose has no place for is kept in a comment after it: `<!-- okf:entry at=… by=… ref=… -->`.
const DETAILS: &str = "<!-- okf:entry ";

/// The day of a heading such as `2026-05-22` or `[2026-05-22] ingest | title`, and what follows it.
fn dated(heading: &str) -> Option<(&str, &str)> {
    let heading = heading.trim_start_matches('[');
    let date = heading
        .get(..10)
        .filter(|date| date.contains('-') && parse_instant(date).is_ok())?;
    let rest = if heading[10..].starts_with(']') {
        &heading[11..]
    } else {
        heading[10..]
            .split_once("] ")
            .map_or(&heading[10..], |it| it.1)
    };
    Some((date, rest.trim()))
}

/// The entries of every `log.md` that concern the selection.
pub(super) fn entries(part: &Part) -> Vec<Entry> {
    let bundle = Bundle::open(&part.root);
    let logs = bundle
        .files
        .iter()
        .filter(|file| paths::name(file) == "log.md");
    let concerns = |file: &str, entry: &Entry| {
        part.covers(file)
            || entry
                .pages
                .iter()
                .any(|id| part.covers(&format!("{id}.md")))
    };
    logs.flat_map(|file| {
        read(&bundle, file)
            .into_iter()
            .filter(|entry| concerns(file, entry))
            .collect::<Vec<_>>()
    })
    .collect()
}

fn read(bundle: &Bundle, file: &str) -> Vec<Entry> {
    let page = bundle.read(file);
    let (body, mut entries) = (page.body(), Vec::new());
    for (index, heading) in body.headings.iter().enumerate() {
        let Some((date, title)) = dated(&heading.text) else {
            continue;
        };
        let entry = |span: Range<usize>, op: &str, message: &str| {
            let mut comments = body.comments.overlapping(span.clone()).iter().rev();
            let details = comments
                .find_map(|it| page.text[it.clone()].strip_prefix(DETAILS))
                .unwrap_or_default();
            let detail = |key: &str| {
                details
                    .split(' ')
                    .find_map(|word| word.strip_prefix(key))
                    .map(|value| paths::decode(value).into_owned())
            };
            let targets = body
                .links_in(span)
                .iter()
                .filter_map(|link| bundle.resolve(file, link))
                .filter(|it| paths::is_concept(&it.file));
            Entry {
                root: bundle.root.shown.clone(),
                at: parse_instant(&detail("at=").unwrap_or_default())
                    .or_else(|_| parse_instant(date))
                    .unwrap_or_default(),
                by: detail("by="),
                op: op.trim_matches([' ', ':']).to_lowercase(),
                message: message.trim_start_matches([':', ' ']).to_owned(),
                pages: targets
                    .map(|target| paths::id(&target.file).to_owned())
                    .collect(),
                from: "log",
                reference: detail("ref="),
            }
        };
        let section = body.section(index, page.text.len());
        if let Some((op, message)) = title.split_once('|') {
            entries.push(entry(section, op, message));
            continue;
        }
        for item in body
            .blocks_in(section)
            .iter()
            .filter(|block| matches!(block.kind, BlockKind::Item(_)) && block.depth == 1)
        {
            let written = &page.text[item.span.clone()];
            let (op, message) = written
                .strip_prefix("**")
                .and_then(|rest| rest.split_once("**"))
                .unwrap_or(("note", written));
            entries.push(entry(
                item.span.clone(),
                &plain_text(op),
                &plain_text(message),
            ));
        }
    }
    entries
}

fn bullet(entry: &Entry, log: &PageRef) -> String {
    const MOST_LINKS: usize = 5;
    const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'<').add(b'>');
    let op = text::one_line(&entry.op);
    let (first, others) = op.split_at(op.ceil_char_boundary(1));
    let mut line = format!(
        "* **{}**: {}",
        escape::inline(&(first.to_uppercase() + others)),
        escape::inline(&text::one_line(&entry.message))
    );
    let name = |id: &String| {
        let file = format!("{id}.md");
        if log.root.path(&file).is_file() {
            escape::link(id, paths::folder(&log.file), &file)
        } else {
            escape::inline(id)
        }
    };
    let mut pages: Vec<String> = entry.pages.iter().take(MOST_LINKS).map(name).collect();
    pages.extend(
        (entry.pages.len() > MOST_LINKS)
            .then(|| format!("and {} more", entry.pages.len() - MOST_LINKS)),
    );
    if !pages.is_empty() {
        line += &format!(" ({})", pages.join(", "));
    }
    let details = [("by", &entry.by), ("ref", &entry.reference)].map(|(key, value)| {
        value
            .as_ref()
            .map(|it| format!(" {key}={}", utf8_percent_encode(it, ENCODED)))
    });
    format!(
        "{line} {DETAILS}at={}{} -->\n",
        entry.at,
        details.into_iter().flatten().collect::<String>()
    )
}

/// Puts entries, newest first, at the top of their days. A day that is not there goes before the first older one.
fn insert(log: &PageRef, entries: &[Entry], summary: String) -> Result<Option<Change>> {
    let mut plan = Plan::new(&log.root);
    let page = Page::parse(
        plan.read(&log.file)?
            .unwrap_or_else(|| "# Update log\n".into()),
    );
    let days: Vec<_> = page
        .body()
        .headings
        .iter()
        .filter_map(|heading| Some((dated(&heading.text)?, heading.span.clone())))
        .collect();
    let mut text = page.text.clone();
    // From the oldest day up: each insertion is at or above the last, so the places found above stay true.
    let mut places = Vec::new();
    for group in entries.chunk_by(|a, b| day(a.at) == day(b.at)) {
        let (date, bullets) = (
            day(group[0].at),
            group
                .iter()
                .map(|entry| bullet(entry, log))
                .collect::<String>(),
        );
        places.push(
            match days
                .iter()
                .find(|((day, title), _)| *day == date && title.is_empty())
            {
                Some((_, heading)) => (
                    page.text.len() - page.text[heading.end..].trim_start().len(),
                    None,
                    bullets,
                ),
                None => (
                    days.iter()
                        .find(|((day, _), _)| *day <= date.as_str())
                        .map_or(page.text.len(), |it| it.1.start),
                    Some(date),
                    bullets,
                ),
            },
        );
    }
    places.sort_by_key(|(at, ..)| *at);
    for (at, new_day, bullets) in places.into_iter().rev() {
        match (new_day, text[at..].get(..2)) {
            (Some(date), _) => {
                text = region::insert_blocks(&text, at, &format!("## {date}\n\n{bullets}"))
            }
            (None, Some(mark @ ("* " | "- "))) => {
                let bullets: String = bullets
                    .lines()
                    .map(|line| [mark, &line[2..], page.newline()].concat())
                    .collect();
                text.insert_str(at, &bullets);
            }
            (None, _) => text = region::insert_blocks(&text, at, &bullets),
        }
    }
    plan.write(&log.file, text)?;
    Ok(plan.into_change(summary))
}

/// Records what git cannot know, such as a query or a decision.
pub fn add(log: &PageRef, op: &str, message: &str, stamp: &Stamp) -> Result<Option<Change>> {
    anyhow::ensure!(
        !op.trim().is_empty(),
        "--add needs an operation, such as `query` or `decision`"
    );
    let (root, by) = (log.root.shown.clone(), Some(stamp.by.clone()));
    let entry = Entry {
        root,
        at: stamp.at,
        by,
        op: op.to_owned(),
        message: message.to_owned(),
        pages: Vec::new(),
        from: "log",
        reference: None,
    };
    insert(log, &[entry], format!("log {op}"))
}

/// Adds the derived entries that the log does not have yet.
pub fn render(log: &PageRef, mut history: Vec<Entry>) -> Result<Option<Change>> {
    let rendered: Vec<Option<String>> = read(&Bundle::open(&log.root), &log.file)
        .into_iter()
        .map(|entry| entry.reference)
        .collect();
    history.retain(|entry| entry.from != "log" && !rendered.contains(&entry.reference));
    insert(log, &history, format!("render {}", log.file))
}
