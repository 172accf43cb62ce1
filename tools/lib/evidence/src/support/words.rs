//! The quotations of a statement that its lines do not bear out.

use okf_bundle::Page;
use okf_text::{language, text};

use super::Fault;
use crate::quote::Quotable;
use crate::struck;

pub(super) fn quotation_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    /// Where there are no spaces, a term has fewer characters.
    const LONG: usize = 8;
    let (quotations, true) = language::quotations(statement) else {
        return Vec::new();
    };
    // What is struck is out already, and tildes that are left are text.
    let quotable =
        std::cell::LazyCell::new(|| Quotable::of_page(&Page::plain(struck::escaped(evidence))));
    let is_mark =
        |c: char| c.is_whitespace() || ",;:，；：".contains(c) || language::ends_sentence(c);
    let quotations = quotations
        .into_iter()
        .map(|words| words.trim_matches(is_mark));
    let is_missing = |words: &&str| {
        let lacks = |form: &Quotable| form.find_shortened(words).is_empty();
        words.contains(char::is_alphanumeric) && quotable.iter().all(lacks)
    };
    // One word in quotation marks is a name or a term, more than a quotation.
    let fault = |words: &str| {
        if words.contains(' ') || words.matches(text::is_unspaced).count() >= LONG {
            Fault::Quotation(words.to_owned())
        } else {
            Fault::Name(words.to_owned())
        }
    };
    quotations.filter(is_missing).map(fault).collect()
}
