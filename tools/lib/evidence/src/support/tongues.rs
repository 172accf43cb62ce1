//! Which languages a statement and its lines are in. Each is a few words, so each is told with the help of the other.

use okf_text::language::{Basis, Language, Usual};
use okf_text::text;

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
