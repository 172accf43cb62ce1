//! Contradiction flags, in our spelling and in those of other tools.

use jiff::Timestamp;
use okf_text::markdown::labels::{labelled, starts_with_word, unresolved_marks};
use okf_text::time::parse_instant;
use okf_text::yaml::Node;
use serde::{Deserialize, Serialize};

use crate::Page;

/// The frontmatter key of our own flags.
pub const KEY: &str = "contradictions";

/// How badly two statements disagree, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Soft,
    ScopeMismatch,
    Hard,
}

impl Severity {
    /// The name in pages and records.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Soft => "soft",
            Severity::ScopeMismatch => "scope-mismatch",
            Severity::Hard => "hard",
        }
    }

    /// A flag that does not say that it is mild counts as hard.
    fn read(text: Option<&str>) -> Severity {
        match text.map(str::to_lowercase) {
            Some(text) if text.starts_with("soft") => Severity::Soft,
            Some(text) if text.starts_with("scope") => Severity::ScopeMismatch,
            _ => Severity::Hard,
        }
    }
}

/// A flag on a page.
#[derive(Clone, Debug)]
pub struct Flag {
    pub line: usize,
    pub severity: Severity,
    pub open: bool,
    /// The other page, as written.
    pub with: Option<String>,
    pub statement: Option<String>,
    pub other_statement: Option<String>,
    pub at: Option<Timestamp>,
}

impl Flag {
    fn open(line: usize, severity: Severity, with: Option<&str>) -> Flag {
        Flag {
            line,
            severity,
            open: true,
            with: with.map(str::to_owned),
            statement: None,
            other_statement: None,
            at: None,
        }
    }
}

impl crate::Bundle {
    /// The page that a flag on `from` means by `with`: a path, an id or a name.
    pub fn flagged_page(&self, from: &str, with: &str) -> String {
        let name = with.trim_start_matches("[[").trim_end_matches("]]");
        let by_path = self.field(from, name).and_then(|target| target.position);
        let position = by_path.or_else(|| {
            self.find_by_name(okf_text::paths::folder(from), name)
                .map(|found| found.0)
        });
        position.map_or_else(
            || format!("{}.md", okf_text::paths::id(name.trim_start_matches('/'))),
            |position| self.files[position].clone(),
        )
    }
}

/// Our own flags, in the order of their list.
pub fn listed_flags(page: &Page) -> Vec<Flag> {
    let entries = page.front.list(KEY);
    let line = if entries.is_empty() {
        1
    } else {
        page.line_of_key(KEY)
    };
    let flag = |entry: &Node| Flag {
        open: match entry.text_of("status") {
            Some(status) if status.eq_ignore_ascii_case("resolved") => {
                entry.text_of("resolution").is_none()
            }
            // Some wikis list bare page names under this key, which say nothing of a state.
            status => {
                status.is_some() || entry.get("severity").is_some() || entry.get("with").is_some()
            }
        },
        statement: entry.text_of("statement").map(str::to_owned),
        other_statement: entry.text_of("other_statement").map(str::to_owned),
        at: entry.text_of("at").and_then(|at| parse_instant(at).ok()),
        ..Flag::open(
            line,
            Severity::read(entry.text_of("severity")),
            entry.text_of("with"),
        )
    };
    entries.iter().map(flag).collect()
}

/// The flags of a page that are not resolved, in every spelling.
pub fn open_flags(page: &Page) -> Vec<Flag> {
    let mut flags = listed_flags(page);
    flags.retain(|flag| flag.open);
    let mut severity = None;
    for (key, value) in page.front.entries() {
        if is_severity_key(key) {
            severity = value.text();
        }
    }
    for (key, value) in page.front.entries() {
        let says = |word: &str| {
            value
                .text()
                .is_some_and(|text| starts_with_word(text, word))
        };
        let line = || page.line_of_key(key);
        if (key == "contradiction-check" && says("failed"))
            || (key == "status" && says("contradicted"))
        {
            flags.push(Flag::open(line(), Severity::Hard, None));
        } else if key.eq_ignore_ascii_case("status") && says("unresolved") {
            flags.push(Flag::open(line(), Severity::read(severity), None));
        } else if key == "contradictedBy" {
            let line = line();
            flags.extend(
                value
                    .items()
                    .iter()
                    .filter_map(|it| it.text().or(it.text_of("slug")))
                    .map(|slug| Flag::open(line, Severity::Soft, Some(slug))),
            );
        }
    }
    flags.extend(body_flags(page));
    flags
}

fn is_severity_key(key: &str) -> bool {
    key.len() == 22
        && key
            .replace(['-', '_'], " ")
            .eq_ignore_ascii_case("contradiction severity")
}

fn body_flags(page: &Page) -> Vec<Flag> {
    let (text, start) = (page.body_text(), page.body_start);
    let is_live = |at: &usize| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(400))..*at];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let is_quoted = before.matches('"').count() % 2 == 1
            || before.matches('“').count() > before.matches('”').count()
            || before.ends_with(['\'', '‘']);
        let blocks = page.body().blocks_in(0..start + at + 1);
        !is_quoted
            && !page.body().hidden.contains(start + at)
            && !blocks
                .last()
                .is_some_and(|it| it.quoted && it.span.end > start + at)
    };
    if !unresolved_marks(text).any(|at| is_live(&at)) {
        return Vec::new();
    }
    let states = labelled(text, "status")
        .filter(|(_, it)| starts_with_word(it, "unresolved") || starts_with_word(it, "resolved"));
    let severities =
        labelled(text, "contradiction severity").map(|(at, value)| (at, Label::Severity(value)));
    let states = states.map(|(at, value)| {
        (
            at,
            Label::Status {
                open: starts_with_word(value, "unresolved"),
            },
        )
    });
    let mut labels: Vec<(usize, Label)> = states
        .chain(severities)
        .filter(|(at, _)| is_live(at))
        .collect();
    labels.sort_by_key(|(at, _)| *at);
    let section = |at: usize| {
        page.body()
            .headings
            .partition_point(|heading| heading.span.start <= start + at)
    };
    let mut flags = Vec::new();
    for labels in labels.chunk_by(|a, b| section(a.0) == section(b.0)) {
        // The entries of a section all have the severity before the status, or all after it.
        let side = if matches!(labels[0].1, Label::Severity(_)) {
            -1
        } else {
            1
        };
        for (index, (at, _)) in labels
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.1, Label::Status { open: true }))
        {
            let severity = match index
                .checked_add_signed(side)
                .and_then(|beside| labels.get(beside))
            {
                Some((_, Label::Severity(value))) => Some(&value[..value.floor_char_boundary(8)]),
                _ => None,
            };
            flags.push(Flag::open(
                page.line_of(start + at),
                Severity::read(severity),
                None,
            ));
        }
    }
    flags
}

enum Label<'a> {
    Severity(&'a str),
    Status { open: bool },
}
