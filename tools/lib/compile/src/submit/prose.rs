//! The text that one part of a reply gives a page.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::{Page, wrapping};
use okf_text::markdown::BlockKind;
use okf_text::text;

use super::before::Before;
use crate::reply::{Kind, Part};

/// A span of a text, and what is to stand there instead.
pub type Edit = (Range<usize>, String);

/// The body of a part, parsed on its own, so that each of its sentences is known by its line in the reply.
pub struct Prose<'a> {
    pub part: &'a Part,
    /// Its text, and below that the link definitions of the page that it goes into.
    pub page: Page,
    /// Where its own text ends.
    pub end: usize,
    first_line: usize,
    /// A table's head was put above bare rows, so that they are read as rows.
    has_lent_head: bool,
}

/// A head for the text of a small edit, if that opens with rows that have none.
pub fn head_for(text: &str) -> String {
    let is_table = || {
        Page::plain(text.to_owned())
            .body()
            .blocks
            .first()
            .is_some_and(|it| it.kind == BlockKind::TableHead)
    };
    if !text.starts_with('|') || is_table() {
        return String::new();
    }
    let cells = super::placing::cells(text.lines().next().unwrap_or_default());
    format!("{}|\n{}|\n", "|x".repeat(cells), "|-".repeat(cells))
}

impl<'a> Prose<'a> {
    /// The prose of a part for the page `old`, and the frontmatter that came with it.
    pub fn of(part: &'a Part, old: Option<&Page>) -> Result<(Prose<'a>, Page)> {
        let given = okf_edit::put::unwrap(&wrapping::with_frontmatter_unfenced(&part.text))?;
        let is_page = matches!(part.kind, Kind::Page { .. });
        ensure!(
            is_page || given.front_span.is_none(),
            "a section has no frontmatter; `=== ID` changes that"
        );
        let body = given.body_text().trim_start_matches('\n').trim_end();
        let above = &part.text[..part.text.rfind(body).unwrap_or(0)];
        let is_small = matches!(part.kind, Kind::Add { .. } | Kind::Step { .. });
        let head = if is_small {
            head_for(body)
        } else {
            String::new()
        };
        let mut text = format!("{head}{body}\n");
        if let Some(old) = old {
            for definition in &old.body().definitions {
                text.extend(["\n", old.text[definition.span.clone()].trim(), "\n"]);
            }
        }
        let prose = Prose {
            part,
            page: Page::plain(text),
            end: head.len() + body.len(),
            has_lent_head: !head.is_empty(),
            first_line: part.line + 1 + above.matches('\n').count(),
        };
        Ok((prose, given))
    }

    /// Its own text.
    pub fn text(&self) -> &str {
        &self.page.text[..self.end]
    }

    /// Whether it is rows with no head.
    pub fn is_bare_rows(&self) -> bool {
        self.has_lent_head
    }

    /// If it is one table: its head, unless it came with none, and its rows.
    pub fn as_table(&self) -> Option<(Option<&str>, &str)> {
        let body = self.page.body();
        let (head, rows) = body.blocks_in(0..self.end).split_first()?;
        let is_table =
            body.headings.is_empty() && rows.iter().all(|it| it.kind == BlockKind::TableRow);
        let start = rows.first().filter(|_| is_table)?.span.start;
        Some((
            (!self.is_bare_rows()).then(|| self.written(&head.span)),
            self.text()[start..].trim_end(),
        ))
    }

    /// Its words on one line, if it is one paragraph or one item.
    pub fn as_one_block(&self) -> Option<String> {
        let [only] = self.page.body().blocks_in(0..self.end) else {
            return None;
        };
        let is_words =
            matches!(only.kind, BlockKind::Paragraph | BlockKind::Item(_)) && !only.quoted;
        let lines = self.written(&only.span).lines().map(str::trim);
        (is_words && self.page.body().headings.is_empty()).then(|| Vec::from_iter(lines).join(" "))
    }

    /// The line of the reply that has this place.
    pub fn line(&self, offset: usize) -> usize {
        let lent = if self.is_bare_rows() { 2 } else { 0 };
        self.first_line + self.page.line_of(offset).saturating_sub(1 + lent)
    }

    /// What stands at a span.
    pub fn written(&self, span: &Range<usize>) -> &str {
        &self.page.text[span.clone()]
    }

    /// Whether the page did not have what stands at a span. What it had is no fault of the reply's.
    pub fn is_new(&self, span: &Range<usize>, before: &Before) -> bool {
        !before.text().contains(self.written(span).trim())
    }

    /// Makes edits within its own text.
    pub fn edit(&mut self, mut edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        for (span, _) in &mut edits {
            *span = span.start.min(self.end)..span.end.min(self.end);
        }
        let (own, below) = self.page.text.split_at(self.end);
        let own = text::splice(own, edits);
        self.end = own.len();
        self.page = Page::plain(own + below);
    }
}
