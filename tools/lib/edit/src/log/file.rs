//! `log.md`: reading its entries, and adding to it without touching those that are there.

use std::ops::Range;

use anyhow::Result;
use okf_bundle::{Bundle, Page, PageRef, Part};
use okf_text::markdown::{BlockKind, Link, escape, plain_text};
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
    let rest = &heading[date.len()..];
    let after_time = || rest.split_once("] ").map_or(rest, |(_, after)| after);
    let rest = rest.strip_prefix(']').unwrap_or_else(after_time);
    Some((date, rest.trim()))
}

/// The words of a line of a log, less its operation, if it was rendered from git or the journal.
pub fn derived_words(line: &str) -> Option<&str> {
    let (entry, details) = line.rsplit_once(DETAILS)?;
    details
        .contains(" ref=")
        .then(|| entry.split_once("**: ").map_or(entry, |(_, words)| words))
}

/// The entries of every `log.md` that concern the selection.
pub(super) fn entries(part: &Part) -> Vec<Entry> {
    let bundle = Bundle::open(&part.root);
    let is_covered = |id: &String| part.covers(&format!("{id}.md"));
    let mut entries = Vec::new();
    for file in bundle.files.iter().filter(|it| paths::name(it) == "log.md") {
        let concerns = |entry: &Entry| part.covers(file) || entry.pages.iter().any(is_covered);
        entries.extend(read(&bundle, file).into_iter().filter(concerns));
    }
    entries
}

fn read(bundle: &Bundle, file: &str) -> Vec<Entry> {
    let page = bundle.read(file);
    let body = page.body();
    let mut entries = Vec::new();
    for (index, heading) in body.headings.iter().enumerate() {
        let Some((date, title)) = dated(&heading.text) else {
            continue;
        };
        let entry = |span: &Range<usize>, op: &str, message: &str| {
            let at = parse_instant(&detail(&page, span, "at=").unwrap_or_default());
            Entry {
                root: bundle.root.shown.clone(),
                at: at.or_else(|_| parse_instant(date)).unwrap_or_default(),
                by: detail(&page, span, "by="),
                op: op.trim_matches([' ', ':']).to_lowercase(),
                message: message.trim_start_matches([':', ' ']).to_owned(),
                pages: concepts_linked(bundle, file, body.links_in(span.clone())),
                from: "log",
                reference: detail(&page, span, "ref="),
            }
        };
        let section = body.section(index, page.text.len());
        if let Some((op, message)) = title.split_once('|') {
            entries.push(entry(&section, op, message));
            continue;
        }
        for block in body.blocks_in(section) {
            if matches!(block.kind, BlockKind::Item(_)) && block.depth == 1 {
                let written = &page.text[block.span.clone()];
                let bold = written
                    .strip_prefix("**")
                    .and_then(|it| it.split_once("**"));
                let (op, message) = bold.unwrap_or(("note", written));
                entries.push(entry(&block.span, &plain_text(op), &plain_text(message)));
            }
        }
    }
    entries
}

/// The value after `key` in the last comment of details within an entry.
fn detail(page: &Page, entry: &Range<usize>, key: &str) -> Option<String> {
    let mut comments = page.body().comments.overlapping(entry.clone()).iter().rev();
    let details = comments.find_map(|span| page.text[span.clone()].strip_prefix(DETAILS))?;
    let value = details.split(' ').find_map(|word| word.strip_prefix(key))?;
    Some(paths::decode(value).into_owned())
}

/// The ids of the concepts that some links of a log lead to.
fn concepts_linked(bundle: &Bundle, log: &str, links: &[Link]) -> Vec<String> {
    let targets = links.iter().filter_map(|link| bundle.resolve(log, link));
    let concepts = targets.filter(|target| paths::is_concept(&target.file));
    concepts.map(|it| paths::id(&it.file).to_owned()).collect()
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
    if entry.pages.len() > MOST_LINKS {
        pages.push(format!("and {} more", entry.pages.len() - MOST_LINKS));
    }
    if !pages.is_empty() {
        line += &format!(" ({})", pages.join(", "));
    }
    line += &format!(" {DETAILS}at={}", entry.at);
    for (key, value) in [("by", &entry.by), ("ref", &entry.reference)] {
        if let Some(value) = value {
            line += &format!(" {key}={}", utf8_percent_encode(value, ENCODED));
        }
    }
    line + " -->\n"
}

/// The bullets of one day, and where they go.
struct Insertion {
    at: usize,
    /// The day, if the log has no heading for it yet.
    new_day: Option<String>,
    bullets: String,
}

/// Entries go at the top of their day. A day that is not there goes before the first older one.
fn insertions(log: &PageRef, page: &Page, entries: &[Entry]) -> Vec<Insertion> {
    let headings = page.body().headings.iter();
    let days: Vec<_> = headings
        .filter_map(|heading| Some((dated(&heading.text)?, &heading.span)))
        .collect();
    let end = page.text.len();
    let insertion = |group: &[Entry]| {
        let date = day(group[0].at);
        let bullets = group.iter().map(|entry| bullet(entry, log)).collect();
        let (at, new_day) = match days.iter().find(|(dated, _)| *dated == (&date, "")) {
            Some((_, heading)) => (end - page.text[heading.end..].trim_start().len(), None),
            None => {
                let older = days.iter().find(|((day, _), _)| *day <= date.as_str());
                (older.map_or(end, |(_, heading)| heading.start), Some(date))
            }
        };
        Insertion {
            at,
            new_day,
            bullets,
        }
    };
    let groups = entries.chunk_by(|a, b| day(a.at) == day(b.at));
    groups.map(insertion).collect()
}

/// Adds entries, which come newest first.
fn insert(log: &PageRef, entries: &[Entry], summary: String) -> Result<Option<Change>> {
    let mut plan = Plan::new(&log.root);
    let old = plan.read(&log.file)?;
    let page = Page::parse(old.unwrap_or_else(|| "# Update log\n".into()));
    let mut insertions = insertions(log, &page, entries);
    insertions.sort_by_key(|insertion| insertion.at);
    let mut text = page.text.clone();
    // From the oldest day up: each insertion is at or above the last, so the places found above stay true.
    for insertion in insertions.into_iter().rev() {
        let (at, bullets) = (insertion.at, insertion.bullets);
        match (insertion.new_day, text[at..].get(..2)) {
            (Some(date), _) => {
                text = region::insert_blocks(&text, at, &format!("## {date}\n\n{bullets}"))
            }
            (None, Some(mark @ ("* " | "- "))) => {
                let with_mark = |line: &str| [mark, &line[2..], page.newline()].concat();
                let bullets: String = bullets.lines().map(with_mark).collect();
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
    let entry = Entry {
        root: log.root.shown.clone(),
        at: stamp.at,
        by: Some(stamp.by.clone()),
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
    let logged = read(&Bundle::open(&log.root), &log.file);
    let rendered: Vec<_> = logged.into_iter().map(|entry| entry.reference).collect();
    history.retain(|entry| entry.from != "log" && !rendered.contains(&entry.reference));
    insert(log, &history, format!("render {}", log.file))
}
