//! The text that one part of a reply gives a page.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::{Page, wrapping};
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
        let mut text = format!("{body}\n");
        if let Some(old) = old {
            for definition in &old.body().definitions {
                text.extend(["\n", old.text[definition.span.clone()].trim(), "\n"]);
            }
        }
        let prose = Prose {
            part,
            page: Page::plain(text),
            end: body.len(),
            first_line: part.line + 1 + above.matches('\n').count(),
        };
        Ok((prose, given))
    }

    /// Its own text.
    pub fn text(&self) -> &str {
        &self.page.text[..self.end]
    }

    /// The line of the reply that has this place.
    pub fn line(&self, offset: usize) -> usize {
        self.first_line + self.page.line_of(offset) - 1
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
