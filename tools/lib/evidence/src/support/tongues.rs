//! Which languages a statement and its lines are in. Each is a few words, so each is told with the help of the other.

use okf_text::language::{Basis, Language, Usual};
use okf_text::text;

use super::{Fault, Grounds};

/// That of some lines, given what is `usual` in their source.
pub(super) fn language_of_lines(lines: &str, usual: Usual, statement: &str) -> Language {
    let mut own = usual.within(lines, None);
    if own.basis == Basis::Nothing && has_words_of(lines, statement) {
        own = own.within(&format!("{lines}\n{statement}"), None);
    }
    let are_both_strange = own.basis == Basis::Nothing && is_strange(statement);
    let is_unknown = own.basis != Basis::Set && own.language.is_english() && is_strange(lines);
    match is_unknown && (are_both_strange || share_no_word(lines, statement)) {
        true => Language::unknown(),
        false => own.language,
    }
}

/// The doubt about a statement that changes a word or two of a source which is too short to be sure of its language.
/// Those words may be a scale or a negation.
pub(super) fn doubt_of_language(statement: &str, grounds: &Grounds) -> Option<Fault> {
    let [said] = &grounds.said[..] else {
        return None;
    };
    let lines = said.text.as_str();
    let is_near = has_words_of(lines, statement) && has_words_of(statement, lines);
    (is_near && said.language.basis != Basis::Set && !lines.contains('|')).then_some(())?;
    let (own, known) = (words_of(statement), words_of(lines));
    let language = language_of_lines(lines, said.language, statement);
    let changed = own
        .iter()
        .chain(&known)
        .filter(|it| own.contains(it) != known.contains(it));
    let is_plain = |word: &String| {
        let mut all = text::words(lines).chain(text::words(statement));
        all.any(|(_, it)| !it.starts_with(char::is_uppercase) && text::fold(it) == *word)
    };
    let is_unread = |word: &String| is_plain(word) && !language.knows(word);
    let is_unsure = || language.is_unsure_of(&format!("{}\n{lines}\n{statement}", grounds.above));
    (changed.into_iter().any(is_unread) && is_unsure())
        .then(|| Fault::Unchecked(Language::unknown()))
}

/// That of a statement, given what is `usual` in its page, and its lines with their languages.
pub(super) fn language_of_statement(
    statement: &str,
    usual: Usual,
    lines: &[(String, Language)],
) -> Language {
    if usual.basis == Basis::Set {
        return usual.language;
    }
    // With the words of its lines it is likely in their language.
    let copied = lines.iter().find(|it| has_words_of(&it.0, statement));
    let other = copied.map(|it| it.1).filter(|it| *it != usual.language);
    let usual = other.map_or(usual, |language| Usual {
        language,
        basis: Basis::Nothing,
    });
    let language = usual.of(statement);
    let is_apart = !lines.is_empty() && lines.iter().all(|it| share_no_word(statement, &it.0));
    match language.is_english() && is_apart && is_strange(statement) {
        true => Language::unknown(),
        false => language,
    }
}

/// Whether a text would be English only for want of a sign. The cells of a table may well have no word that is known.
fn is_strange(text: &str) -> bool {
    !text.contains('|') && Language::ENGLISH.is_strange(text)
}

/// Its words, figures aside.
fn words_of(text: &str) -> Vec<String> {
    let words = text::words(text).flat_map(|(_, run)| text::syllables_apart(run));
    words
        .filter(|it| !it.contains(char::is_numeric))
        .map(text::fold)
        .collect()
}

fn share_no_word(one: &str, other: &str) -> bool {
    let known = words_of(other);
    !words_of(one).iter().any(|it| known.contains(it))
}

/// Whether some lines have most of the words of a statement.
fn has_words_of(lines: &str, statement: &str) -> bool {
    let (known, own) = (words_of(lines), words_of(statement));
    own.iter().filter(|it| known.contains(it)).count() * 2 > own.len()
}
