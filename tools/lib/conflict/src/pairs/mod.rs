//! `okf-pairs`: for each statement, the others that are likeliest to conflict with it.

mod assertions;
pub(crate) mod choice;
mod dates;
mod duplicates;
mod finder;
mod inverted;
mod subjects;

use okf_bundle::{Bundle, Page, PageRef, Place, contradiction};
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::signals::Signal;
pub use duplicates::duplicates;
pub use finder::{Search, conflicts};

/// A `pair` record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename = "pair")]
pub struct Pair {
    #[serde(default)]
    pub root: String,
    #[serde(flatten)]
    pub this: Side,
    pub other: Side,
    #[serde(default)]
    pub score: f64,
    #[serde(default)]
    pub signals: Vec<Signal>,
    /// How much it is worth a reader's time, by what code can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likelihood: Option<f64>,
    /// What a local model has added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflict: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newer: Option<Newer>,
}

/// The side of a pair with the later date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Newer {
    This,
    Other,
}

/// One of the two statements.
#[derive(Clone, Serialize, Deserialize)]
pub struct Side {
    pub path: String,
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub line: Option<usize>,
    pub statement: String,
    /// When it held, as far as it or its source says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Side {
    fn new(bundle: &Bundle, file: &str, title: &str, line: Option<usize>, statement: &str) -> Side {
        let Place { path, id, .. } = bundle.root.page(file).place();
        Side {
            path,
            id,
            title: title.to_owned(),
            line,
            statement: statement.to_owned(),
            date: None,
        }
    }
}

/// The open flags of a page as pairs, for another review.
pub fn flagged(bundle: &Bundle, at: &PageRef) -> Vec<Pair> {
    let page = at.read();
    let side = |page: &Page, file: &str, statement: Option<String>| {
        let statement =
            statement.unwrap_or_else(|| page.description().unwrap_or(page.title(file)).to_owned());
        let standing = page
            .statements()
            .into_iter()
            .find(|it| text::statement_key(&it.text) == text::statement_key(&statement));
        Side::new(
            bundle,
            file,
            page.title(file),
            standing.map(|it| page.line_of(it.span.start)),
            &statement,
        )
    };
    let pair = |flag: contradiction::Flag| {
        let other = flag
            .with
            .as_deref()
            .map_or(at.file.clone(), |with| bundle.flagged_page(&at.file, with));
        let other_page = if bundle.position(&other).is_some() && paths::is_concept(&other) {
            bundle.read(&other)
        } else {
            Page::plain(String::new())
        };
        let signals = vec![Signal::Flagged, Signal::Severity(flag.severity)];
        Pair {
            root: bundle.root.shown.clone(),
            this: side(&page, &at.file, flag.statement),
            other: side(&other_page, &other, flag.other_statement),
            score: 1.0,
            likelihood: None,
            conflict: None,
            newer: None,
            signals,
        }
    };
    contradiction::open_flags(&page)
        .into_iter()
        .map(pair)
        .collect()
}
