//! The text that one part of a reply gives a page, and the signs that it is not what its writer meant.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::{Page, wrapping};
use okf_text::markdown::{self, Block, BlockKind};
use okf_text::{analyse, text};

use crate::reply::{self, Fault, Kind, Part};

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
        let definitions = old.iter().flat_map(|old| {
            old.body()
                .definitions
                .iter()
                .map(|it| &old.text[it.span.clone()])
        });
        let text = definitions.fold(format!("{body}\n"), |text, definition| {
            text + "\n" + definition.trim() + "\n"
        });
        let first_line = part.line + 1 + above.matches('\n').count();
        Ok((
            Prose {
                part,
                page: Page::plain(text),
                end: body.len(),
                first_line,
            },
            given,
        ))
    }

    /// Its own text.
    pub fn text(&self) -> &str {
        &self.page.text[..self.end]
    }

    /// The line of the reply that has this place.
    pub fn line(&self, offset: usize) -> usize {
        self.first_line + self.page.line_of(offset) - 1
    }

    /// Makes edits within its own text.
    pub fn edit(&mut self, edits: Vec<(Range<usize>, String)>) {
        if !edits.is_empty() {
            let (own, below) = self.page.text.split_at(self.end);
            let within = |(span, new): (Range<usize>, String)| {
                (span.start.min(own.len())..span.end.min(own.len()), new)
            };
            let own = text::splice(own, edits.into_iter().map(within).collect());
            (self.end, self.page) = (own.len(), Page::plain(own + below));
        }
    }

    /// Where it holds another part, or stops short. What the page has already, as `old`, is no fault of the reply's.
    pub fn faults(&self, old: &str) -> Vec<Fault> {
        let (body, mut faults) = (self.page.body(), Vec::new());
        let is_new = |span: &Range<usize>| !old.contains(self.page.text[span.clone()].trim());
        let lines: Vec<&str> = self.text().lines().collect();
        for (number, (at, line)) in text::lines_with_offsets(self.text(), 0).enumerate() {
            let is_below_rule = number == 0 || lines[number - 1].trim() == "---";
            let goes_on = lines
                .get(number + 1)
                .is_some_and(|it| it.contains(": ") || *it == "---");
            let why = match line {
                _ if body.hidden.contains(at) => continue,
                _ if reply::is_head(line) => "this head is within the fence of another part",
                _ if is_below_rule && reply::is_field(line) && goes_on => {
                    "frontmatter stands right below a head, between two lines `---`"
                }
                _ => continue,
            };
            faults.extend(is_new(&(at..at + line.len())).then(|| (self.line(at), why)));
        }
        for block in body
            .blocks
            .iter()
            .filter(|it| it.kind == BlockKind::Code && is_new(&it.span))
        {
            let (language, code) = markdown::code_of(&self.page.text, block);
            let is_wrapper = block.span.start == 0 && text::is_among("markdown md", &language);
            if is_wrapper || reply::holds_part(&code) {
                faults.push((
                    self.line(block.span.start),
                    "this code fence has the text of a page in it",
                ));
            }
        }
        let end = self.text().rsplit('\n').next().unwrap_or_default().trim();
        if self.part.may_be_cut_off && self.stops_short() && !old.lines().any(|it| it.trim() == end)
        {
            faults.push((
                self.line(self.end),
                "the reply seems to be cut off here; if it is whole, end it with a full stop",
            ));
        }
        faults
    }

    /// Whether it ends with a heading, or within a sentence or a row.
    fn stops_short(&self) -> bool {
        let body = self.page.body();
        let ends_here = |span: &Range<usize>| span.start < self.end && span.end >= self.end;
        let Some((last, above)) = body
            .blocks
            .split_last()
            .filter(|(last, _)| ends_here(&last.span))
        else {
            return body.headings.last().is_some_and(|it| ends_here(&it.span));
        };
        let written = |block: &Block| self.page.text[block.span.clone()].trim_end();
        let (text, before) = (
            written(last),
            above
                .last()
                .filter(|it| it.kind != BlockKind::Paragraph)
                .map(written),
        );
        let last_word = text.rsplit(' ').next().unwrap_or_default();
        let is_open = |text: &str| {
            text.ends_with(|c: char| c.is_alphanumeric() || ",;:([-–—^|$€£/&".contains(c))
        };
        let has_open_bracket = [('[', ']'), ('(', ')')]
            .iter()
            .any(|(open, close)| text.rfind(*open) > text.rfind(*close));
        match last.kind {
            BlockKind::TableRow => {
                before.is_some_and(|above| above.matches('|').count() > text.matches('|').count())
            }
            BlockKind::TableHead => true,
            BlockKind::Code | BlockKind::Html => false,
            _ if has_open_bracket => true,
            // An address takes no full stop, and neither does Thai.
            _ if last_word.contains("://")
                || text.ends_with(|c| ('\u{e00}'..='\u{e7f}').contains(&c)) =>
            {
                false
            }
            // Nor do the items of many lists.
            BlockKind::Item(_)
                if before.map_or(text.split(' ').count() < 3, |it| {
                    is_open(it) || it.ends_with("]]")
                }) =>
            {
                is_open(text)
                    && (analyse::is_stop_word(last_word)
                        && last_word.starts_with(char::is_lowercase)
                        || text.ends_with(','))
            }
            _ => is_open(text),
        }
    }
}
