//! When each side of a pair held. Most conflicts in a living wiki are updates.
//!
//! The time at which a page was written plays no part: a page of today may be compiled from a source of last year.

use okf_bundle::{Bundle, Page};
use okf_stream::Cache;
use okf_text::figures::{self, Figure, first_date};
use okf_text::period::Period;
use okf_text::text;

use super::assertions::Assertion;
use super::{Newer, Side};

/// The words after which a date says when a statement holds.
const SINCE: [&str; 4] = ["as of", "since", "from", "effective"];
/// The keys of an entry in `sources` that may give its date away, when nothing states it.
const HINTS: [&str; 3] = ["last_modified", "title", "resource"];

/// The dates of one page.
#[derive(Default)]
struct Dates {
    own: Option<String>,
    /// Each with the label by which the source is cited.
    of_sources: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Dater(Cache<String, Dates>);

impl Dater {
    /// The date from which a statement says that it holds; else that of its newest source; else its page's `date`.
    pub fn date(&self, bundle: &Bundle, file: &str, statement: &Assertion) -> Option<String> {
        let dates = self.0.get(file.to_owned(), || Dates::of(bundle, file));
        let sources = dates.of_sources.iter();
        let cited = sources.filter(|(label, _)| statement.cites.contains(label));
        stated(&statement.text)
            .or_else(|| cited.map(|(_, date)| date.clone()).max())
            .or_else(|| dates.own.clone())
    }
}

impl Dates {
    fn of(bundle: &Bundle, file: &str) -> Dates {
        let page = bundle.read(file);
        let mut of_sources = Vec::new();
        for source in page.sources() {
            let Some(label) = source.id else { continue };
            let given = |key: &str| first_date(source.entry.text_of(key)?);
            let exact = |key: &str| Some(Period::in_name(source.entry.text_of(key)?)?.to_string());
            let date = given("date")
                .or_else(|| recorded(bundle, file, &page, label))
                .or_else(|| HINTS.into_iter().find_map(exact))
                .or_else(|| HINTS.into_iter().find_map(given));
            of_sources.extend(date.map(|date| (label.to_owned(), date)));
        }
        Dates {
            own: page.front.text_of("date").and_then(first_date),
            of_sources,
        }
    }
}

/// The `date` on the page that a footnote leads to, which is the page of its source.
fn recorded(bundle: &Bundle, file: &str, page: &Page, label: &str) -> Option<String> {
    let footnote = page.body().footnotes.iter().find(|it| it.label == label)?;
    let link = page.body().links_in(footnote.span.clone()).first()?;
    let target = bundle
        .resolve(file, link)
        .filter(|it| it.position.is_some() && it.file.ends_with(".md"))?;
    first_date(bundle.read(&target.file).front.text_of("date")?)
}

/// A date counts if it says when the statement holds. In "The fair opens on 3 March" it is what is stated.
fn stated(statement: &str) -> Option<String> {
    let says_when = |figure: &&Figure| {
        let before = statement[..figure.span.start].trim_end().to_lowercase();
        text::words(&before).count() <= 1 || SINCE.iter().any(|words| before.ends_with(words))
    };
    let figures = figures::read(statement);
    let mut dates = figures.iter().filter(says_when);
    dates.find_map(|figure| figure.as_date(statement))
}

/// None if a date is lacking, or one lies within the other.
pub fn newer(this: &Side, other: &Side) -> Option<Newer> {
    let (own, theirs) = this.date.as_ref().zip(other.date.as_ref())?;
    match own > theirs {
        _ if own.starts_with(theirs) || theirs.starts_with(own) => None,
        true => Some(Newer::This),
        false => Some(Newer::Other),
    }
}
