//! The one place that knows a language. What it knows is data: the files in `languages/`, Snowball's stemmers and CLDR.
//!
//! ```
//! use okf_text::language::Language;
//!
//! let text = "Der Tunnel wurde am 3. März 2021 für 1,5 Mrd. Euro gebaut.";
//! let german = Language::of(text, Language::ENGLISH);
//! assert_eq!(german.tag(), "de");
//! assert_eq!(german.stem("Verträgen"), german.stem("Vertrag"));
//! assert!(german.gloss(text).text.contains("on 3 March 2021 für 1.5 billion euros"));
//! ```

mod atoms;
mod cldr;
mod detect;
mod finding;
mod gloss;
mod known;
mod lexicon;
mod numbers;
mod numerals;
mod phrases;
mod sample;
mod sum;
mod table;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::text;
pub use cldr::ends_sentence;
pub use detect::{Basis, Usual};
pub use gloss::Gloss;
use table::{Facts, Table};
pub use table::{List, Trait};

/// No word is longer, in bytes.
const LONGEST_WORD: usize = 80;

/// A language, as some country writes it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Language {
    /// Its place among the tables.
    place: u8,
    /// Whether a tag has named a country that has the other decimal mark, as Mexico and Switzerland do.
    swaps_marks: bool,
}

impl Language {
    /// The language into which the others are glossed, and that of a text which tells nothing.
    pub const ENGLISH: Language = Language::at(0);

    const fn at(place: usize) -> Language {
        Language {
            place: place as u8,
            swaps_marks: false,
        }
    }

    /// Every language that has a table.
    pub fn all() -> impl Iterator<Item = Language> {
        (0..table::all().len()).map(Language::at)
    }

    /// Those whose statements can be checked.
    pub fn checked() -> impl Iterator<Item = Language> {
        // They come first, so the tables of the others are not read.
        Language::all().take_while(|it| it.is_checked())
    }

    /// Whether its table has all that support needs.
    pub fn is_checked(self) -> bool {
        self.has(Trait::Checked)
    }

    /// The language of a BCP 47 tag. None if it is no tag.
    pub fn tagged(tag: &str) -> Option<Language> {
        let locale = cldr::locale(tag)?;
        let own = locale.id.language.as_str();
        let is_named = |it: &Language| it.tag() == own || it.table().code == own;
        let known = Language::all().find(is_named);
        let known = known.or_else(|| Language::all().find(|it| it.lists(List::Also, own)));
        let language = known.unwrap_or_else(Language::unknown);
        let swaps = || cldr::has_decimal_comma(&locale) != language.has_decimal_comma();
        Some(Language {
            swaps_marks: locale.id.region.is_some() && swaps(),
            ..language
        })
    }

    fn table(self) -> &'static Table {
        let all = table::all();
        all.get(usize::from(self.place)).unwrap_or(&all[0])
    }

    fn facts(self) -> &'static Facts {
        self.table().facts()
    }

    /// Its BCP 47 tag.
    pub fn tag(self) -> &'static str {
        self.table().tag
    }

    /// What it is called in English.
    pub fn name(self) -> Option<&'static str> {
        let detected = || Some(whatlang::Lang::from_code(self.table().code)?.eng_name());
        self.table().fact(List::Name).or_else(detected)
    }

    /// Whether it is English, of any country.
    #[inline]
    pub fn is_english(self) -> bool {
        self.place == 0
    }

    /// Whether the two have the same words.
    pub fn is_like(self, other: Language) -> bool {
        self.place == other.place
    }

    /// Whether its table gives it a trait.
    pub fn has(self, which: Trait) -> bool {
        self.lists(List::Traits, which.name())
    }

    /// The words of one of its lists.
    pub fn list(self, list: List) -> impl Iterator<Item = &'static str> {
        self.facts().list(list).split_ascii_whitespace()
    }

    /// Whether one of its lists has a word, which is in lower case.
    pub fn lists(self, list: List, word: &str) -> bool {
        self.list(list).any(|it| it == word)
    }

    /// Whether it writes one and a half as `1,5`.
    pub fn has_decimal_comma(self) -> bool {
        self.table().has_decimal_comma() != self.swaps_marks
    }

    /// Whether it writes the third of April as `03/04`.
    pub fn puts_day_first(self) -> bool {
        self.table().puts_day_first()
    }

    /// The language for one word of a text in this one: that of the word's own script, if this is not written in it.
    pub fn for_word(self, word: &str) -> Language {
        if self.is_english() && word.is_ascii() {
            return self;
        }
        let foreign = script_of(word).filter(|it| !self.table().is_written_in(*it));
        foreign.and_then(Language::usual_in).unwrap_or(self)
    }

    fn usual_in(script: whatlang::Script) -> Option<Language> {
        Language::all().find(|it| it.table().is_written_in(script))
    }

    /// A word in lower case.
    pub fn lower(self, word: &str) -> String {
        if word.contains(['I', 'İ']) && self.has(Trait::Dotless) {
            return word.replace('I', "ı").replace('İ', "i").to_lowercase();
        }
        text::fold_case(word)
    }

    /// A word without the marks that this language takes for accents.
    fn fold(self, lower: &str) -> String {
        let letters = self.facts().list(List::Letters);
        if lower.is_ascii() || !lower.contains(|c| c != ' ' && letters.contains(c)) {
            return text::fold(lower);
        }
        let folded = |c: char| match letters.contains(c) {
            true => c.to_string(),
            false => text::fold(c.encode_utf8(&mut [0; 4])),
        };
        lower.chars().map(folded).collect()
    }

    /// The term for a word: what all its forms share.
    pub fn stem(self, word: &str) -> String {
        let language = self.for_word(word);
        let lower = match word.is_ascii() && language.is_english() {
            true => word.to_ascii_lowercase(),
            // Its stemmer knows no accents, where the others need them.
            false if language.is_english() => text::fold(word),
            false => language.lower(&text::without_vowel_marks(word.nfkc().collect())),
        };
        let is_word = lower.len() <= LONGEST_WORD && !lower.contains('_');
        let stemmer = language.facts().stemmer.filter(|_| is_word);
        let stem = stemmer.map_or(Cow::from(&lower), |it| {
            frostem::Stemmer::new(it).stem(&lower)
        });
        language.fold(if stem.is_empty() { &lower } else { &stem })
    }

    /// Whether a word is too common to tell texts apart.
    pub fn is_stop_word(self, word: &str) -> bool {
        let language = self.for_word(word);
        let facts = language.facts();
        word.len() <= facts.longest_stop_word && facts.stop.contains(&*language.lower(word))
    }

    /// Those words, in lower case and in no order.
    pub fn stop_words(self) -> impl Iterator<Item = &'static str> {
        self.facts().stop.iter().copied()
    }

    /// Whether a word only puts a question, and is no part of what that asks for.
    pub fn only_asks(self, word: &str) -> bool {
        let language = self.for_word(word);
        self.is_stop_word(word) || language.lists(List::Asking, &language.lower(word))
    }

    /// A question less the words at both ends that only put it: "metastore", of "what is a metastore".
    pub fn subject_of(self, question: &str) -> &str {
        let mut telling = text::words(question)
            .flat_map(|(span, run)| {
                text::syllables_apart(run).scan(span.start, |end, word| {
                    *end += word.len();
                    Some((*end - word.len()..*end, word))
                })
            })
            .filter(|(_, word)| !self.only_asks(word))
            .map(|(span, _)| span);
        let first = telling.next().unwrap_or(0..question.len());
        let end = telling.last().map_or(first.end, |it| it.end);
        // The signs of `C++` are part of its name.
        let rest = question[end..].trim_start_matches(['+', '#']);
        &question[first.start..question.len() - rest.len()]
    }

    /// Where a text has negations.
    pub fn negations(self, text: &str) -> Vec<Range<usize>> {
        self.table().lexicon().negations(text)
    }

    /// Whether a word in lower case is a negation by itself.
    pub fn negates(self, word: &str) -> bool {
        self.table().lexicon().negating.contains(word)
    }

    /// Whether a text has its word for a month.
    pub fn names_a_month_in(self, text: &str) -> bool {
        let months = &self.table().lexicon().months;
        text::words(text).any(|(_, word)| months.of_word(word).is_some())
    }

    /// The heading under which a page in this language keeps its history.
    pub fn history_heading(self) -> &'static str {
        let own = self.history_headings().next();
        own.or(Language::ENGLISH.history_headings().next())
            .unwrap_or_default()
    }

    fn history_headings(self) -> impl Iterator<Item = &'static str> {
        let all = self.table().fact(List::History).unwrap_or_default();
        all.split(',').map(str::trim).filter(|it| !it.is_empty())
    }
}

fn script_of(word: &str) -> Option<whatlang::Script> {
    match word.is_ascii() {
        true => Some(whatlang::Script::Latin),
        false => whatlang::detect_script(word),
    }
}

impl std::str::FromStr for Language {
    type Err = &'static str;

    fn from_str(tag: &str) -> Result<Language, &'static str> {
        Language::tagged(tag).ok_or("expected a tag such as `de` or `pt-BR`")
    }
}

/// Whether a heading is that of a page's history, in any language.
pub fn is_history(heading: &str) -> bool {
    static ALL: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let all = Language::all().flat_map(Language::history_headings);
        all.map(text::fold_case).collect()
    });
    heading.len() <= LONGEST_WORD && ALL.contains(&text::fold_case(heading.trim()))
}

/// Whether any other language than English has a word in one of the lists about its points.
pub fn any_lists(list: List, word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<(List, &str)>> = LazyLock::new(|| {
        let lists = [
            List::Short,
            List::ShortBeforeDigits,
            List::BeforeOrdinals,
            List::AfterOrdinals,
        ];
        let tables = table::all().iter().skip(1);
        tables.flat_map(|it| it.words_of(lists)).collect()
    });
    ALL.contains(&(list, word))
}

/// The quotations of a text without their marks, and whether no mark is left open.
pub fn quotations(text: &str) -> (Vec<&str>, bool) {
    /// Each mark that may open one, with those that may then close it.
    const MARKS: [(char, &str); 8] = [
        ('"', "\"”“"),
        ('“', "”\"“"),
        ('”', "”\"“"),
        ('„', "“”\""),
        ('«', "»"),
        ('»', "«»"),
        ('「', "」"),
        ('『', "』"),
    ];
    let (mut all, mut open) = (Vec::new(), None::<(usize, &str)>);
    for (at, c) in text.char_indices() {
        match open {
            Some((start, closers)) if closers.contains(c) => {
                all.push(&text[start..at]);
                open = None;
            }
            Some(_) => {}
            // With spaces around it, this is the arrow of "File » Open".
            None if c == '»' && text[at + c.len_utf8()..].starts_with(' ') => {}
            None => {
                let mark = MARKS.iter().find(|it| it.0 == c);
                open = mark.map(|it| (at + c.len_utf8(), it.1));
            }
        }
    }
    (all, open.is_none())
}
