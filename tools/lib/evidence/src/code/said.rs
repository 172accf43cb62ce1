//! The words that a sentence and some code may have in common.

use okf_text::{analyse, identifiers, text};
use rustc_hash::FxHashSet;

/// What nearly all code has, and nearly every sentence about it.
const IDLE: &str = "self this def fn func function method class let var const pub public private static return returns \
    else call calls called use uses used get gets set sets new t";

pub type Terms = FxHashSet<String>;

/// The terms that tell one text from another, with the parts of each name.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    identifiers::each_word(text, |word| {
        let is_idle = analyse::is_stop_word(word) || text::is_among(IDLE, word);
        terms.extend((!is_idle).then(|| analyse::stem(word)));
    });
    terms
}

/// The same, each once.
pub fn set_of(text: &str) -> Terms {
    terms(text).into_iter().collect()
}

/// Whether a text has a name as a whole word. A flag, such as `--force`, does not end at a hyphen.
pub fn has_name(text: &str, name: &str) -> bool {
    match name.starts_with('-') {
        true => flags(text).any(|it| it == name),
        false => identifiers::has_name(text, name),
    }
}

/// The flags of a command line that a text has.
pub fn flags(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    words.filter(|it| {
        it.starts_with('-') && it.trim_start_matches('-').starts_with(char::is_alphabetic)
    })
}
