//! Markdown that is being put together, with the line at which each part starts.

use okf_ingest::source::convert::Converted;
use okf_text::markdown::{self, escape};
use okf_text::text;

#[derive(Default)]
pub struct Draft {
    pub converted: Converted,
    lines: usize,
    /// The name for the next block.
    place: Option<String>,
}

impl Draft {
    /// Says that the next block starts a page, a slide or the like.
    pub fn start(&mut self, place: impl Into<String>) {
        self.place = Some(place.into());
    }

    /// Adds blocks of Markdown, after a blank line.
    pub fn add(&mut self, blocks: &str) {
        let blocks = blocks.trim_start_matches('\n').trim_end();
        if blocks.is_empty() {
            return;
        }
        if self.lines > 0 {
            self.converted.text.push('\n');
            self.lines += 1;
        }
        self.converted
            .places
            .extend(self.place.take().map(|place| (self.lines + 1, place)));
        self.converted.text.extend([blocks, "\n"]);
        self.lines += blocks.lines().count();
    }

    /// Adds Markdown that is a document of its own, with its headings put below one of `level`.
    pub fn add_below(&mut self, level: usize, markdown: &str) {
        let body = markdown::Body::scan(markdown, 0);
        let deeper = |heading: &markdown::Heading| {
            (
                heading.span.clone(),
                escape::heading((heading.level + level).min(6), &heading.text) + "\n",
            )
        };
        let text = text::splice(markdown, body.headings.iter().map(deeper).collect());
        // A fence that is never closed would take in all that follows.
        let is_open = markdown::Body::scan(&format!("{text}\n\nx"), 0)
            .hidden
            .contains(text.len() + 2);
        self.add(&if is_open {
            escape::code_block("", markdown)
        } else {
            text
        });
    }
}
