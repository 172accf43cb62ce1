//! Contradiction flags, in our spelling and in those of other tools.

use jiff::Timestamp;
use okf_text::markdown::labels::{labelled, starts_with_word, unresolved_marks};
use okf_text::paths;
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
    /// Whether it is only a status of `Unresolved`, in a page that speaks of no contradiction. A ticket has that too.
    pub is_bare: bool,
}

impl Flag {
    /// Whether it puts only its statements in doubt, and not the whole page.
    pub fn is_of_statements(&self) -> bool {
        self.severity != Severity::Hard && self.statement.is_some()
    }

    fn open(line: usize, severity: Severity, with: Option<&str>) -> Flag {
        Flag {
            line,
            severity,
            open: true,
            with: with.map(str::to_owned),
            statement: None,
            other_statement: None,
            at: None,
            is_bare: false,
        }
    }

    /// The flag of another tool that says `Status: Unresolved`.
    fn unresolved(page: &Page, line: usize, severity: Severity) -> Flag {
        let text = page.text.to_ascii_lowercase();
        Flag {
            is_bare: !["contradict", "flagged for"]
                .iter()
                .any(|it| text.contains(it)),
            ..Flag::open(line, severity, None)
        }
    }

    /// What tells it from the other flags between its two pages. Its twin on the other page has the same.
    pub fn key(&self) -> String {
        let sides = [&self.statement, &self.other_statement];
        crate::ledger::pair_key(sides.map(|it| it.as_deref().unwrap_or_default()))
    }
}

/// One side of a flag. With no statement, it is the whole page.
pub struct Flagged {
    pub statement: Option<String>,
    /// The file of the other page.
    pub other: String,
    pub other_statement: Option<String>,
}

impl crate::Bundle {
    /// The statements of `file` that one of its flags names, each with the page and the statement that it is set against.
    /// A flag within one page is stored once, and names two.
    pub fn flagged_statements(&self, file: &str, flag: &Flag) -> Vec<Flagged> {
        let other = flag
            .with
            .as_ref()
            .map_or(file.to_owned(), |it| self.flagged_page(file, it));
        let is_within = other == file && flag.other_statement.is_some();
        let side = |own: &Option<String>, theirs: &Option<String>| Flagged {
            statement: own.clone(),
            other: other.clone(),
            other_statement: theirs.clone(),
        };
        let mut sides = vec![side(&flag.statement, &flag.other_statement)];
        sides.extend(is_within.then(|| side(&flag.other_statement, &flag.statement)));
        sides
    }

    /// The page that a flag on `from` means by `with`: a path, an id or a name.
    pub fn flagged_page(&self, from: &str, with: &str) -> String {
        let name = with.trim_start_matches("[[").trim_end_matches("]]");
        let by_path = self.field(from, name).and_then(|target| target.position);
        let by_name = || Some(self.find_by_name(paths::folder(from), name)?.0);
        match by_path.or_else(by_name) {
            Some(position) => self.files[position].clone(),
            None => format!("{}.md", paths::id(name.trim_start_matches('/'))),
        }
    }
}

/// Our own flags, in the order of their list.
pub fn listed_flags(page: &Page) -> Vec<Flag> {
    let entries = page.front.list(KEY);
    if entries.is_empty() {
        return Vec::new();
    }
    let line = page.line_of_key(KEY);
    let flag = |entry: &Node| Flag {
        line,
        severity: Severity::read(entry.text_of("severity")),
        open: is_open(entry),
        with: entry.text_of("with").map(str::to_owned),
        statement: entry.text_of("statement").map(str::to_owned),
        other_statement: entry.text_of("other_statement").map(str::to_owned),
        at: entry.text_of("at").and_then(|at| parse_instant(at).ok()),
        is_bare: false,
    };
    entries.iter().map(flag).collect()
}

fn is_open(entry: &Node) -> bool {
    match entry.text_of("status") {
        Some(status) if status.eq_ignore_ascii_case("resolved") => {
            entry.text_of("resolution").is_none()
        }
        Some(_) => true,
        // Some wikis list bare page names under this key, which say nothing of a state.
        None => entry.get("severity").is_some() || entry.get("with").is_some(),
    }
}

/// The flags of a page that are not resolved, in every spelling.
pub fn open_flags(page: &Page) -> Vec<Flag> {
    let mut flags = listed_flags(page);
    flags.retain(|flag| flag.open);
    let entries = page.front.entries();
    let severity = entries.iter().rfind(|(key, _)| is_severity_key(key));
    let severity = severity.and_then(|(_, value)| value.text());
    for (key, value) in entries {
        let says = |word: &str| value.text().is_some_and(|it| starts_with_word(it, word));
        let line = || page.line_of_key(key);
        if (key == "contradiction-check" && says("failed"))
            || (key == "status" && says("contradicted"))
        {
            flags.push(Flag::open(line(), Severity::Hard, None));
        } else if key.eq_ignore_ascii_case("status") && says("unresolved") {
            flags.push(Flag::unresolved(page, line(), Severity::read(severity)));
        } else if key == "contradictedBy" {
            let line = line();
            let items = value.items().iter();
            let slugs = items.filter_map(|item| item.text().or(item.text_of("slug")));
            flags.extend(slugs.map(|slug| Flag::open(line, Severity::Soft, Some(slug))));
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

/// Whether the words at an offset of the body are the page's own: not quoted, not code and not a comment.
fn is_live(page: &Page, at: usize) -> bool {
    let text = page.body_text();
    let before = &text[text.floor_char_boundary(at.saturating_sub(400))..at];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let is_quoted = before.matches('"').count() % 2 == 1
        || before.matches('“').count() > before.matches('”').count()
        || before.ends_with(['\'', '‘']);
    let at = page.body_start + at;
    let block = page.body().blocks_in(0..at + 1).last();
    let is_in_block_quote = block.is_some_and(|block| block.quoted && block.span.end > at);
    !is_quoted && !is_in_block_quote && !page.body().hidden.contains(at)
}

/// The live labels of status and severity, in order, each with its offset in the body.
fn labels(page: &Page) -> Vec<(usize, Label<'_>)> {
    let text = page.body_text();
    let mut labels = Vec::new();
    for (at, value) in labelled(text, "status") {
        let open = starts_with_word(value, "unresolved");
        if open || starts_with_word(value, "resolved") {
            labels.push((at, Label::Status { open }));
        }
    }
    for (at, value) in labelled(text, "contradiction severity") {
        labels.push((at, Label::Severity(value)));
    }
    labels.retain(|(at, _)| is_live(page, *at));
    labels.sort_by_key(|(at, _)| *at);
    labels
}

fn body_flags(page: &Page) -> Vec<Flag> {
    if !unresolved_marks(page.body_text()).any(|at| is_live(page, at)) {
        return Vec::new();
    }
    let start = page.body_start;
    let headings = &page.body().headings;
    let section = |at: usize| headings.partition_point(|it| it.span.start <= start + at);
    let mut flags = Vec::new();
    for labels in labels(page).chunk_by(|a, b| section(a.0) == section(b.0)) {
        // The entries of a section all have the severity before the status, or all after it.
        let side = match labels[0].1 {
            Label::Severity(_) => -1,
            Label::Status { .. } => 1,
        };
        for (index, (at, label)) in labels.iter().enumerate() {
            if !matches!(label, Label::Status { open: true }) {
                continue;
            }
            let beside = index.checked_add_signed(side).and_then(|it| labels.get(it));
            let severity = Severity::read(match beside {
                Some((_, Label::Severity(value))) => Some(&value[..value.floor_char_boundary(8)]),
                _ => None,
            });
            flags.push(Flag::unresolved(page, page.line_of(start + at), severity));
        }
    }
    flags
}

enum Label<'a> {
    Severity(&'a str),
    Status { open: bool },
}
