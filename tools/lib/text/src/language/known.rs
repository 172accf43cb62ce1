//! Which languages have a word, going by their tables.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Language, List, cldr, phrases};
use crate::text;

/// Some languages, with a bit for each.
type Languages = u128;

/// The words of the tables, each with the languages that have it, and those in which a check hangs on it.
static KNOWN: LazyLock<FxHashMap<Cow<str>, [Languages; 2]>> = LazyLock::new(|| {
    let mut known = FxHashMap::<Cow<str>, [Languages; 2]>::default();
    let checked = Vec::from_iter(Language::checked());
    known.reserve(7000);
    for language in Language::all() {
        let bit = bit_of(language);
        let mut add = |word: Cow<'static, str>, is_checked: bool| {
            // A short word is of several languages, also of those that are not known to have it.
            let is_telling = is_checked && word.len() > 3;
            let entry = known.entry(word).or_default();
            *entry = [entry[0] | bit, entry[1] | if is_telling { bit } else { 0 }];
        };
        let table = language.table();
        let is_listed = language.is_english() || table.fact(List::Stop).is_none();
        let listed = stop_words::lookup(table.tag).filter(|_| is_listed);
        listed
            .unwrap_or_default()
            .iter()
            .for_each(|it| add((*it).into(), false));
        table
            .words_of([List::Stop, List::Asking, List::Common])
            .for_each(|it| add(it.1.into(), false));
        if checked.contains(&language) {
            for (section, spelling, meaning) in table.entries() {
                let is_checked = section == "[negations]"
                    || (section == "[scales]" && !meaning.starts_with('2'));
                let word = phrases::plain_word(spelling).filter(|it| it.chars().count() > 2);
                word.into_iter().for_each(|it| add(it.into(), is_checked));
            }
            let months = cldr::months(table.tag, &["MMMM"]).into_iter();
            let names = months.map(|it| it.1).chain(cldr::weekdays(table.tag));
            names.for_each(|it| add(it.to_lowercase().into(), true));
        }
        if language.is_english() {
            crate::figures::words()
                .for_each(|it| add(it.into(), crate::figures::scale_named(it).is_some()));
        }
    }
    known
});

/// The letters that few languages have, each with those.
static LETTERS: LazyLock<FxHashMap<&str, Languages>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for language in Language::all() {
        for (_, letter) in language.table().words_of([List::TellingLetters]) {
            *all.entry(letter).or_default() |= bit_of(language);
        }
    }
    all
});

pub(super) fn bit_of(language: Language) -> Languages {
    Languages::checked_shl(1, language.place.into()).unwrap_or(0)
}

/// What is `KNOWN` of a word, or else of its root in English, or of its letters.
pub(super) fn knowing(word: &str) -> [Languages; 2] {
    let lower = text::fold_case(word);
    let [all, checking] = KNOWN.get(&*lower).copied().unwrap_or_default();
    let is_english =
        |root: &str| root.len() > 2 && KNOWN.get(root).is_some_and(|it| it[0] & 1 == 1);
    let mut roots = Language::ENGLISH
        .list(List::Endings)
        .filter_map(|it| lower.strip_suffix(it));
    let is_form = roots.any(|it| is_english(it) || is_english(&format!("{it}e")));
    let letters = lower.matches(|c: char| !c.is_ascii()).filter(|_| all == 0);
    let by_letters = letters
        .filter_map(|it| LETTERS.get(it).copied())
        .reduce(|a, b| a & b);
    [
        all | Languages::from(is_form) | by_letters.unwrap_or(0),
        checking,
    ]
}
