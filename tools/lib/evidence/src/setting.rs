//! What some lines of a source stand under, and a reader of them would know: the title, the headings, a table's head.

use std::path::Path;

use okf_bundle::Page;
use okf_text::markdown::{self, BlockKind, plain};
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
        let is_markup = |line: &str| ["# ", "## ", "| "].iter().any(|it| line.starts_with(it));
        let is_plain = name.ends_with(".txt") && !text.lines().any(is_markup);
        let is_table = name.ends_with(".csv") || name.ends_with(".tsv");
        let head = if is_table {
            head_of(&text)
        } else {
            String::new()
        };
        let outline = match paths::extension(&name) {
            _ if is_plain => Page::plain(plain::as_markdown(&text, true)),
            Some("md" | "markdown" | "mdx" | "txt") => Page::parse(text),
            _ => Page::plain(String::new()),
        };
        let mut facts = vec![about, &name];
        let keys = ["title", "date", "published", "created", "author"];
        facts.extend(keys.iter().filter_map(|key| outline.front.text_of(key)));
        facts.extend(outline.opening_heading());
        let about = facts.join("\n");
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
        let above = &body.headings[..body.headings.partition_point(|it| is_above(it.span.start))];
        let mut parts = vec![self.about.as_str(), &self.head];
        for heading in markdown::enclosing(above) {
            parts.push(&heading.text);
        }
        let blocks = &body.blocks[..body.blocks.partition_point(|it| is_above(it.span.start))];
        let above_rows = blocks.iter().rfind(|it| it.kind != BlockKind::TableRow);
        let head = above_rows.filter(|block| block.kind == BlockKind::TableHead);
        parts.extend(head.map(|head| &self.outline.text[head.span.clone()]));
        parts.join("\n")
    }
}

/// The lines of a CSV file down to the first with several cells, if that is near the top.
fn head_of(table: &str) -> String {
    let is_filled = |cell: &&str| !cell.trim().is_empty();
    let has_cells = |line: &&str| line.split([',', ';', '\t']).filter(is_filled).count() > 1;
    let top: Vec<&str> = table.lines().take(5).collect();
    let head = top.iter().position(has_cells);
    head.map_or(String::new(), |at| top[..=at].join("\n"))
}
