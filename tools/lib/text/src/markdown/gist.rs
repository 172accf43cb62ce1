//! What a Markdown text says, less how it is laid out.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

/// A form of the text that no formatter changes: its blocks and their words, its code, and its web addresses.
///
/// Wrapping, bullets, emphasis, the padding of tables and the paths of local links are left out. So
/// `* See\n  _the_ [rules](a.md)` and `- See *the* [rules](b/a.md)` have one gist.
pub fn gist(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let mut gist = String::new();
    let mut words = String::new();
    let mut is_in_code = false;
    for event in TextMergeStream::new(Parser::new_ext(markdown, options)) {
        match event {
            Event::Text(code) if is_in_code => gist.extend(
                code.trim_end()
                    .lines()
                    .flat_map(|line| [line.trim_end(), "\n"]),
            ),
            Event::Text(piece)
            | Event::Code(piece)
            | Event::Html(piece)
            | Event::InlineHtml(piece) => words += &piece,
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::TaskListMarker(is_done) => words += if is_done { "[x] " } else { "[ ] " },
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if dest_url.contains("://") =>
            {
                words += &format!("<{dest_url}>");
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            boundary => {
                is_in_code = matches!(boundary, Event::Start(Tag::CodeBlock(_)));
                let line = crate::text::one_line(&std::mem::take(&mut words));
                if !line.is_empty() {
                    gist.extend([&line, "\n"]);
                }
                if matches!(boundary, Event::End(TagEnd::TableCell)) {
                    gist.push('|');
                }
            }
        }
    }
    gist
}
