//! The title and the description of the page of a source. What was taken from the source does not outlive its words.

use anyhow::Result;
use okf_bundle::Page;
use okf_edit::front;
use okf_text::markdown::escape;
use okf_text::text;

use crate::recorded::Recorded;
use crate::{import, source};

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

fn of_gone(name: &str) -> String {
    format!("{RECORD}{name}, which is gone.")
}

/// Whether a description is one of those.
pub fn is_placeholder(description: &str) -> bool {
    description.starts_with(RECORD) || description.starts_with(TEXT)
}

/// Whether the description of a page is one of its own sentences, as the import chooses it.
fn quotes_text(page: &Page) -> bool {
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

/// The page of a source with the correction of its title, or with its own title again once that is taken back. A title
/// that a person has given it stays.
pub fn with_corrected_title(page: String, source: &Recorded) -> Result<String> {
    let old = Page::parse(page.clone()).title(&source.page).to_owned();
    let (bare, own) = (old.trim_start_matches(PREFIX), &source.document.title);
    let new = source.document.corrected_title(&source.overruled());
    match bare != new && (bare == own || bare.starts_with(source::CORRECTED)) {
        true => with_title(page, &old.replacen(bare, &new, 1)),
        false => Ok(page),
    }
}

/// The page of a source that is gone, with its name in place of the title and the description that it gave.
pub fn without_words_of(source: &str, old: &Page, text: String) -> Result<String> {
    let name = source::path_as_title(source);
    let is_module = old.concept_type() == Some("Module");
    let title = if is_module || source::is_export_key(source) {
        name.to_owned()
    } else {
        source::name_in_words(source)
    };
    let text = with_title(text, &title)?;
    match is_module || quotes_text(old) || old.description().is_some_and(is_placeholder) {
        true => front::set(&text, "description", of_gone(name).as_str()),
        false => Ok(text),
    }
}

/// The page of a source with the description of a `blank` one, if its own quoted words that it no longer has. One whose
/// source has come back gets its title back too.
pub fn described_anew(old: &Page, text: String, blank: impl FnOnce() -> String) -> Result<String> {
    let is_back = old.is_deprecated() && old.front.get("resource").is_none();
    let is_outdated = quotes_text(old) && !quotes_text(&Page::parse(text.clone()));
    if !is_back && !is_outdated {
        return Ok(text);
    }
    let blank = Page::parse(blank());
    let text = if is_back {
        with_title(text, blank.title(""))?
    } else {
        text
    };
    match is_outdated || old.description().is_some_and(is_placeholder) {
        true => front::set(
            &text,
            "description",
            blank.description().unwrap_or_default(),
        ),
        false => Ok(text),
    }
}
