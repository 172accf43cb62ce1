//! What a page asserts.

use std::sync::OnceLock;

use okf_bundle::{Page, Statement};
use okf_text::markdown::BlockKind;
use okf_text::text;

use crate::reading::Reading;

#[derive(Default)]
pub struct Assertions {
    pub title: String,
    /// The title, if the page has one that says what its statements are about.
    pub subject: String,
    /// What the page says that its subject is: its type and description.
    pub about: String,
    pub statements: Vec<Assertion>,
}

pub struct Assertion {
    pub line: usize,
    pub text: String,
    /// The labels of the sources that it cites.
    pub cites: Vec<String>,
    /// The heading that it stands under.
    pub heading: String,
    /// Whether it is a whole sentence, and not a row, a label, or what leads into a list.
    pub is_prose: bool,
    reading: OnceLock<Reading>,
}

impl Assertion {
    pub fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| Reading::of(&self.text))
    }
}

/// As in "Retries: five at most", or an entry in a list of related pages.
fn is_labelled(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(50)];
    [": ", " – ", " — "].iter().any(|mark| start.contains(mark))
}

impl Assertions {
    /// Pages that have stepped down assert nothing, and neither do those that only record a source, nor lists of links.
    pub fn of(page: &Page, file: &str) -> Assertions {
        if page.has_stepped_down() || page.records_source() {
            return Assertions::default();
        }
        let body = page.body();
        let is_link = |it: &Statement| {
            body.links_in(it.span.start..it.span.start + 1)
                .iter()
                .any(|link| link.span.end + 1 >= it.span.end)
        };
        let says_something = |text: &str| {
            text.split(' ').nth(2).is_some()
                || text.contains(|c: char| text::is_unspaced(c) || c.is_ascii_digit())
        };
        let assertion = |it: Statement| Assertion {
            line: page.line_of(it.span.start),
            cites: it
                .markers
                .iter()
                .map(|marker| page.text[marker.label.clone()].to_owned())
                .collect(),
            heading: body.headings[..body
                .headings
                .partition_point(|heading| heading.span.start < it.span.start)]
                .last()
                .map_or(String::new(), |it| it.text.clone()),
            is_prose: it.block.kind != BlockKind::TableRow
                && it.text.ends_with(['.', '。', '!', '"', '”', ')'])
                && !is_labelled(&it.text),
            reading: OnceLock::new(),
            text: it.text,
        };
        let statements = page
            .statements()
            .into_iter()
            .filter(|it| says_something(&it.text) && !is_link(it));
        let title = page.title(file).to_owned();
        let is_named = page.front.get("title").is_some()
            || !body.headings.is_empty()
            || title.contains(char::is_alphabetic);
        Assertions {
            subject: if is_named {
                title.clone()
            } else {
                String::new()
            },
            about: format!(
                "{} {}",
                page.concept_type().unwrap_or_default(),
                page.description().unwrap_or_default()
            ),
            title,
            statements: statements.map(assertion).collect(),
        }
    }

    /// Each statement with its subject in front, since it may only say "it".
    pub fn all_in_context(&self) -> Vec<String> {
        let colon = if self.subject.is_empty() { "" } else { ": " };
        self.statements
            .iter()
            .map(|it| format!("{}{colon}{}", self.subject, it.text))
            .collect()
    }
}
