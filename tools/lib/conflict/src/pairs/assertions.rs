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
    fn of(page: &Page, statement: Statement) -> Assertion {
        let (start, headings) = (statement.span.start, &page.body().headings);
        let above = &headings[..headings.partition_point(|heading| heading.span.start < start)];
        let labels = statement.markers.iter().map(|marker| marker.label.clone());
        Assertion {
            line: page.line_of(start),
            cites: labels.map(|label| page.text[label].to_owned()).collect(),
            heading: above.last().map_or(String::new(), |own| own.text.clone()),
            is_prose: statement.block.kind != BlockKind::TableRow
                && statement.text.ends_with(['.', '。', '!', '"', '”', ')'])
                && !is_labelled(&statement.text),
            reading: OnceLock::new(),
            text: statement.text,
        }
    }

    pub fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| Reading::of(&self.text))
    }
}

/// As in "Retries: five at most", or an entry in a list of related pages.
fn is_labelled(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(50)];
    [": ", " – ", " — "].iter().any(|mark| start.contains(mark))
}

fn says_something(text: &str) -> bool {
    text.split(' ').nth(2).is_some()
        || text.contains(|c: char| text::is_unspaced(c) || c.is_ascii_digit())
}

/// Whether a statement is a link and nothing else.
fn is_link(page: &Page, Statement { span, .. }: &Statement) -> bool {
    let opening = page.body().links_in(span.start..span.start + 1);
    opening.iter().any(|link| link.span.end + 1 >= span.end)
}

impl Assertions {
    /// Pages that have stepped down assert nothing, and neither do those that only record a source, nor lists of links.
    pub fn of(page: &Page, file: &str) -> Assertions {
        if page.has_stepped_down() || page.records_source() {
            return Assertions::default();
        }
        let mut statements = page.statements();
        statements.retain(|it| says_something(&it.text) && !is_link(page, it));
        let assertions = statements.into_iter().map(|it| Assertion::of(page, it));
        let title = page.title(file);
        let is_named = page.front.get("title").is_some()
            || !page.body().headings.is_empty()
            || title.contains(char::is_alphabetic);
        let concept_type = page.concept_type().unwrap_or_default();
        Assertions {
            title: title.to_owned(),
            subject: if is_named { title } else { "" }.to_owned(),
            about: format!("{concept_type} {}", page.description().unwrap_or_default()),
            statements: assertions.collect(),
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
