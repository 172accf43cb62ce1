//! Records as aligned, coloured text for people.

use std::borrow::Cow;
use std::io::IsTerminal;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

/// A cell wider than this is not padded to, so that one long path does not push every row off the screen.
const WIDEST_ALIGNED: usize = 60;

fn steers(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The same JSON, with the control characters that JSON allows in a string written as escapes.
pub fn printable_json(json: &str) -> String {
    json.chars()
        .map(|c| {
            if steers(c) {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// Spells out control characters but for tab and newline, so that text cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    text.chars()
        .map(|c| {
            if steers(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// The colours in use, by their ANSI codes.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Colours `text` if stdout is a terminal and `NO_COLOR` is not set.
pub fn paint(text: &str, colour: Colour) -> String {
    static WANTED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        std::io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    });
    if *WANTED {
        format!("\x1b[{}m{text}\x1b[0m", colour as u8)
    } else {
        text.to_owned()
    }
}

/// Rows that wait to be aligned.
#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Row>,
    widths: Vec<usize>,
}

struct Row {
    cells: Vec<String>,
    below: Vec<String>,
}

impl Table {
    pub(crate) fn add(&mut self, line: &[u8]) {
        let value = serde_json::from_slice(line).unwrap_or(Value::Null);
        let mut row = row(&value).unwrap_or_else(|| {
            let text = value.as_str().map_or_else(
                || String::from_utf8_lossy(line).trim_end().to_owned(),
                Into::into,
            );
            Row {
                cells: vec![text],
                below: Vec::new(),
            }
        });
        if row.cells.len() > 1 {
            row.cells
                .iter_mut()
                .for_each(|cell| *cell = cell.replace(['\n', '\t'], " "));
        }
        row.cells
            .iter_mut()
            .chain(&mut row.below)
            .for_each(|text| *text = printable(text).into_owned());
        self.widths
            .resize(self.widths.len().max(row.cells.len()), 0);
        for (width, cell) in self.widths.iter_mut().zip(&row.cells) {
            *width = cell.width().min(WIDEST_ALIGNED).max(*width);
        }
        self.rows.push(row);
    }

    pub(crate) fn take(&mut self) -> String {
        let mut text = String::new();
        for row in self.rows.drain(..) {
            let mut line = String::new();
            for (column, (cell, width)) in row
                .cells
                .iter()
                .zip(&self.widths)
                .enumerate()
                .filter(|it| *it.1.1 > 0)
            {
                let colour = if column == 0 && row.cells.len() > 1 {
                    Some(Colour::Cyan)
                } else {
                    colour_of(cell)
                };
                line += &colour.map_or_else(|| cell.clone(), |colour| paint(cell, colour));
                line += &" ".repeat(width.saturating_sub(cell.width()) + 2);
            }
            text += line.trim_end();
            text.push('\n');
            text.extend(
                row.below
                    .iter()
                    .flat_map(|below| below.lines())
                    .map(|line| format!("    {line}\n")),
            );
        }
        text
    }
}

fn colour_of(word: &str) -> Option<Colour> {
    match word {
        "error" | "missing" | "missing-anchor" | "stale" | "unresolved" | "refused" => {
            Some(Colour::Red)
        }
        "warning" | "moved" | "unpinned" | "unverifiable" | "deprecated" | "draft" => {
            Some(Colour::Yellow)
        }
        "ok" | "fresh" | "attested" | "human-reviewed" => Some(Colour::Green),
        _ => None,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        Value::Object(map) => map
            .iter()
            .map(|(key, it)| format!("{key}={}", show(it)))
            .collect::<Vec<_>>()
            .join(" "),
        other => other.to_string(),
    }
}

fn place(record: &Value) -> String {
    match record["line"].as_u64().or(record["lines"][0].as_u64()) {
        Some(line) => format!("{}:{line}", show(&record["path"])),
        None => show(&record["path"]),
    }
}

fn row(record: &Value) -> Option<Row> {
    let kind = record.get("kind")?.as_str()?;
    let (columns, notes): (&[&str], &[&str]) = match kind {
        "page" => (
            &[
                "/op",
                "/score",
                "/group",
                "/type",
                "/trust",
                "/status",
                "/title",
                "/coverage",
                "/states",
                "/summary",
            ],
            &["query", "via", "snippet", "body"],
        ),
        "link" => (&["/state", "/count", "/href"], &["hint", "columns"]),
        "mention" => (&["/target", "/text"], &[]),
        "symbol" => (&["/sort", "/name"], &["doc"]),
        "import" => (&["/name", "/target"], &[]),
        "coverage" => (&["/summary"], &[]),
        "passage" => (&["/date", "/text"], &[]),
        "question" => (&["/answered", "/question"], &["missing"]),
        "finding" => (&["/severity", "/rule", "/message"], &["hint"]),
        "claim" => (
            &["/state", "/support", "/statement"],
            &["problem", "support_reason"],
        ),
        "task" => (&["/task", "/for", "/why"], &[]),
        "correction" => (&["/state", "/source", "/statement"], &["author"]),
        "pair" => (&["/statement"], &["signals"]),
        "chunk" => (&["/heading"], &[]),
        "concept" => (&["/type", "/title"], &[]),
        "entry" => (&["/by", "/op", "/message"], &["pages"]),
        "amount" => (&["/shown", "/text"], &[]),
        "run" if record["report"].is_string() => (&["/href", "/receipt/result"], &[]),
        "verdict" if record["shown"].is_array() => (&["/verdict", "/table", "/reason"], &[]),
        "verdict" if record["report"].is_string() => (&["/verdict", "/shown", "/reason"], &[]),
        "run" => (&["/values", "/receipt/result"], &[]),
        "verdict" => (&["/verdict", "/value", "/reason"], &["checks"]),
        _ => return None,
    };
    let mut cells = vec![if kind == "entry" {
        show(&record["at"])
    } else if let Some(report) = record["report"].as_str() {
        format!("{report}:{}", record["report_line"])
    } else {
        place(record)
    }];
    cells.extend(columns.iter().map(|pointer| match *pointer {
        "/table" => "(a table)".to_owned(),
        _ => record.pointer(pointer).map(show).unwrap_or_default(),
    }));
    if record["stale"] == true {
        cells.push("stale".into());
    }
    let mut below = Vec::new();
    if kind == "pair" {
        below.push(format!(
            "{}  {}",
            place(&record["other"]),
            show(&record["other"]["statement"])
        ));
    }
    for evidence in record["evidence"].as_array().into_iter().flatten() {
        let now = evidence["now"]
            .as_str()
            .map_or(String::new(), |now| format!(", now {now}"));
        let at = evidence["at"]
            .as_str()
            .map_or(String::new(), |at| format!(", {at}"));
        below.push(format!(
            "{}{at} ({}{now})",
            show(&evidence["resource"]),
            show(&evidence["state"])
        ));
        below.extend(
            ["before", "text"]
                .iter()
                .filter_map(|key| Some(format!("{key}: {}", evidence[key].as_str()?))),
        );
    }
    let notes = notes
        .iter()
        .chain(&["doubts", "answer", "error"])
        .map(|key| (key, show(&record[key])));
    below.extend(
        notes
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| format!("{key}: {text}")),
    );
    Some(Row { cells, below })
}
