//! What some lines of a source stand under, and a reader of them would know: the title, the headings, a table's head.

use std::path::Path;

use okf_bundle::Page;
use okf_text::markdown::{self, BlockKind, Heading, plain};
use okf_text::paths;

/// The layout of one source.
pub(crate) struct Layout {
    /// Its name, title and date.
    about: String,
    /// It has the lines of the source.
    outline: Page,
    /// For a CSV file, the lines down to the one that names its columns.
    head: String,
}

impl Layout {
    /// `about` is what is known of the source from elsewhere.
    pub fn of(path: &Path, text: String, about: &str) -> Layout {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The text that a wiki keeps of a converted source is Markdown, though it is named as plain text.
        let is_plain = name.ends_with(".txt")
            && !text.lines().any(|line| {
                line.starts_with("# ") || line.starts_with("## ") || line.starts_with("| ")
            });
        let is_table = name.ends_with(".csv") || name.ends_with(".tsv");
        let above_head = text.lines().take(5).position(|line| {
            line.split([',', ';', '\t'])
                .filter(|it| !it.trim().is_empty())
                .count()
                > 1
        });
        let head = text
            .lines()
            .take(above_head.filter(|_| is_table).map_or(0, |at| at + 1))
            .collect::<Vec<_>>()
            .join("\n");
        let outline = match paths::extension(&name) {
            _ if is_plain => Page::plain(plain::as_markdown(&text, true)),
            Some("md" | "markdown" | "mdx" | "txt") => Page::parse(text),
            _ => Page::plain(String::new()),
        };
        let own = ["title", "date", "published", "created", "author"]
            .iter()
            .filter_map(|key| outline.front.text_of(key));
        let about = [about, name.as_ref()]
            .into_iter()
            .chain(own)
            .chain(outline.opening_heading())
            .collect::<Vec<_>>()
            .join("\n");
        Layout {
            about,
            outline,
            head,
        }
    }

    /// All that counts as part of the lines which start at `line`.
    pub fn setting(&self, line: usize) -> String {
        let body = self.outline.body();
        let is_above = |at: usize| self.outline.line_of(at) <= line;
        let above: &[Heading] =
            &body.headings[..body.headings.partition_point(|it| is_above(it.span.start))];
        let mut parts = vec![self.about.as_str(), &self.head];
        parts.extend(
            markdown::enclosing(above)
                .into_iter()
                .map(|heading| heading.text.as_str()),
        );
        let blocks = &body.blocks[..body.blocks.partition_point(|it| is_above(it.span.start))];
        let head = blocks
            .iter()
            .rfind(|it| it.kind != BlockKind::TableRow)
            .filter(|it| it.kind == BlockKind::TableHead);
        parts.extend(head.map(|it| &self.outline.text[it.span.clone()]));
        parts.join("\n")
    }
}
