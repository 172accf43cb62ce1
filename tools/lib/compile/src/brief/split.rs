//! The brief of a page that has grown too large: its sections, each with its size and its first words.

use anyhow::{Result, ensure};
use okf_bundle::Page;
use okf_text::{paths, text};

use super::{Brief, fenced_under};
use crate::inline;

/// So much of a section's start says what it is about. With many sections there is room only for their headings.
const OPENINGS: [usize; 2] = [100, 0];

impl Brief<'_> {
    pub(super) fn split(&mut self, file: &str) -> Result<()> {
        let page = self.wiki.bundle.read(file);
        let head = format!(
            "{}\n{}",
            paths::id(file),
            text::shorten(&inline::front(&page), 1000)
        );
        let heading = "The page, by its sections";
        let outlines = OPENINGS.map(|opening| format!("{head}\n{}", outline(&page, opening)));
        let start = self.meter.opening(&outlines[1], self.room * 9 / 10);
        let mut shown = outlines.iter().map(String::as_str).chain([start]);
        ensure!(
            shown.any(|it| self.add_if_fits(&fenced_under(heading, it))),
            "{}: it does not fit this brief; raise --budget",
            self.wiki.root().show(file)
        );
        self.note_shown(file, &page);
        Ok(())
    }
}

fn outline(page: &Page, opening: usize) -> String {
    let (body, statements) = (page.body(), page.statements());
    let line = |at: usize| {
        let (heading, span) = (&body.headings[at], body.section(at, page.text.len()));
        let first = statements.get(statements.partition_point(|it| it.span.start < span.start));
        let first = first.filter(|it| opening > 0 && span.contains(&it.span.start));
        let first = first.map_or(String::new(), |it| {
            format!(": {}", text::shorten(&it.text, opening))
        });
        let marks = "#".repeat(heading.level);
        text::one_line(&format!(
            "{marks} {} ({} bytes){first}",
            heading.text,
            span.len()
        )) + "\n"
    };
    let titles = usize::from(page.opening_heading().is_some());
    (titles..body.headings.len()).map(line).collect()
}
