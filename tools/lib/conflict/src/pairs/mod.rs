//! `okf-pairs`: for each statement, the others that are likeliest to conflict with it.

mod assertions;
pub(crate) mod choice;
mod code;
mod duplicates;
mod finder;
mod inverted;
mod subjects;

use okf_bundle::{Bundle, Page, PageRef, Place, contradiction};
use okf_text::period::Period;
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::signals::Signal;
pub use choice::{FLOOR, Limits};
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

impl Pair {
    /// A pair of which nothing is known but its score and its signals.
    fn new(bundle: &Bundle, [this, other]: [Side; 2], score: f64, signals: Vec<Signal>) -> Pair {
        Pair {
            root: bundle.root.shown.clone(),
            this,
            other,
            score,
            signals,
            likelihood: None,
            conflict: None,
            newer: None,
        }
    }
}

/// The side of a pair with the later date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Newer {
    This,
    Other,
}

impl Newer {
    /// None if one date lies within the other.
    fn of((own, theirs): (Period, Period)) -> Option<Newer> {
        let is_other = theirs.is_after(own).then_some(Newer::Other);
        own.is_after(theirs).then_some(Newer::This).or(is_other)
    }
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
    /// When it was said: the date of its cited lines, or else that of its page.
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

    /// One side of a flag. A flag with no statement is on the whole page.
    fn flagged(bundle: &Bundle, page: &Page, file: &str, statement: Option<String>) -> Side {
        let title = page.title(file);
        let whole = || page.description().unwrap_or(title).to_owned();
        let statement = statement.unwrap_or_else(whole);
        let key = text::statement_key(&statement);
        let mut statements = page.statements().into_iter();
        let standing = statements.find(|it| text::statement_key(&it.text) == key);
        let line = standing.map(|standing| page.line_of(standing.span.start));
        Side::new(bundle, file, title, line, &statement)
    }
}

/// The places of some pages among the sorted concepts of their wiki.
fn places_among(concepts: &[&str], pages: &[PageRef]) -> Vec<usize> {
    let place = |at: &PageRef| concepts.binary_search(&at.file.as_str()).ok();
    pages.iter().filter_map(place).collect()
}

/// The open flags of a page as pairs, for another review.
pub fn flagged(bundle: &Bundle, at: &PageRef) -> Vec<Pair> {
    let page = at.read();
    let mut pairs = Vec::new();
    for flag in contradiction::open_flags(&page) {
        let other = match &flag.with {
            Some(with) => bundle.flagged_page(&at.file, with),
            None => at.file.clone(),
        };
        let other_page = if bundle.position(&other).is_some() && paths::is_concept(&other) {
            bundle.read(&other)
        } else {
            Page::plain(String::new())
        };
        let sides = [
            Side::flagged(bundle, &page, &at.file, flag.statement),
            Side::flagged(bundle, &other_page, &other, flag.other_statement),
        ];
        let signals = vec![Signal::Flagged, Signal::Severity(flag.severity)];
        pairs.push(Pair::new(bundle, sides, 1.0, signals));
    }
    pairs
}
