//! The title and the description of the page of a source. What was taken from the source does not outlive its words.

use anyhow::Result;
use okf_bundle::Page;
use okf_edit::front;
use okf_text::markdown::escape;
use okf_text::text;

use crate::import;

/// What stands before the title of a source whose page does not hold its text.
pub const PREFIX: &str = "Source: ";
/// How the descriptions start that only name the file.
const RECORD: &str = "The record of ";
const TEXT: &str = "The text of ";

pub fn of_record(name: &str) -> String {
    format!("{RECORD}{name}, and the pages made from it.")
}

pub fn of_text(name: &str) -> String {
    format!("{TEXT}{name}.")
}

pub fn of_gone(name: &str) -> String {
    format!("{RECORD}{name}, which is gone.")
}

/// Whether a description is one of those.
pub fn is_placeholder(description: &str) -> bool {
    description.starts_with(RECORD) || description.starts_with(TEXT)
}

/// Whether the description of a page is one of its own sentences, as the import chooses it.
pub fn quotes_text(page: &Page) -> bool {
    let is_quoted = |said: &str| {
        let key = text::statement_key(said.trim_end_matches('…'));
        let mut statements = page.statements().into_iter();
        statements.any(|it| import::short(&it.text) == said || text::statement_key(&it.text) == key)
    };
    page.description().is_some_and(is_quoted)
}

/// A page with another title, also in the heading that repeats it.
pub fn with_title(page: String, title: &str) -> Result<String> {
    let page = Page::parse(page);
    let repeats =
        |it: &&okf_text::markdown::Heading| Some(it.text.trim()) == page.front.text_of("title");
    let heading = page.body().headings.first().filter(repeats);
    let end = |span: &std::ops::Range<usize>| page.text[..span.end].trim_end().len();
    let edit = heading.map(|it| (it.span.start..end(&it.span), escape::heading(1, title)));
    front::set(
        &text::splice(&page.text, Vec::from_iter(edit)),
        "title",
        title,
    )
}
