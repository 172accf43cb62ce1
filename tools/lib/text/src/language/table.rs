//! The files in `languages/`, whose README has their format. A block is read when it is first needed.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashSet;
use whatlang::Script;

use super::cldr;
use super::lexicon::Lexicon;

macro_rules! files {
    ($($name:literal),*) => {
        concat!($("\n", include_str!(concat!("../../languages/", $name, ".txt"))),*)
    };
}

/// English is first, then come the others that are checked, and "any other language" is last.
const LANGUAGES: &str = files!(
    "en", "de", "fr", "es", "pt", "it", "nl", "ru", "zh", "ja", "ko", "others"
);
const SHARED: &str = files!("shared");

const DAY_FIRST: &str = "day-first";

/// The lists of words that a language may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    With,
    Also,
    Name,
    Traits,
    Stop,
    Asking,
    Common,
    Markers,
    Endings,
    Letters,
    TellingLetters,
    History,
    Short,
    ShortBeforeDigits,
    BeforeOrdinals,
    AfterOrdinals,
    BeforeNames,
    Joints,
    Fillers,
    Prefixes,
    Of,
    Point,
}

/// Their keys, in the same order.
const KEYS: [&str; 22] = [
    "with",
    "also",
    "name",
    "traits",
    "stop",
    "asking",
    "common",
    "markers",
    "endings",
    "letters",
    "telling letters",
    "history",
    "short",
    "short before digits",
    "before ordinals",
    "after ordinals",
    "before names",
    "joints",
    "fillers",
    "prefixes",
    "of",
    "point",
];

/// What sets some languages apart.
#[derive(Clone, Copy)]
pub enum Trait {
    /// Its table has all that support needs.
    Checked,
    /// A capital within a sentence marks a name.
    Names,
    Compounds,
    Twenties,
    Elides,
    Dotless,
}

impl Trait {
    pub(super) fn name(self) -> &'static str {
        match self {
            Trait::Checked => "checked",
            Trait::Names => "names",
            Trait::Compounds => "compounds",
            Trait::Twenties => "twenties",
            Trait::Elides => "elides",
            Trait::Dotless => "dotless",
        }
    }
}

/// The block of one language.
pub(super) struct Table {
    pub tag: &'static str,
    /// Its name in the detector.
    pub code: &'static str,
    scripts: &'static str,
    block: &'static str,
    facts: OnceLock<Facts>,
    has_decimal_comma: OnceLock<bool>,
    lexicon: OnceLock<Lexicon>,
}

/// What every word of a text may ask of its language.
pub(super) struct Facts {
    lists: [&'static str; KEYS.len()],
    pub stop: FxHashSet<&'static str>,
    pub longest_stop_word: usize,
    pub stemmer: Option<frostem::Algorithm>,
}

impl Facts {
    pub fn list(&self, list: List) -> &'static str {
        self.lists[list as usize]
    }
}

/// The blocks of a file that open with a word, each less that word.
fn blocks(file: &'static str, opening: &str) -> Vec<&'static str> {
    let starts = Vec::from_iter(memchr::memmem::find_iter(file.as_bytes(), opening));
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    let block = |(start, end): (&usize, usize)| &file[start + opening.len()..end];
    starts.iter().zip(ends).map(block).collect()
}

pub(super) fn all() -> &'static [Table] {
    static ALL: LazyLock<Vec<Table>> = LazyLock::new(|| {
        let all = blocks(LANGUAGES, "\nlanguage: ");
        all.into_iter().map(Table::of).collect()
    });
    &ALL
}

/// The lines of a block, each with those that go on from it.
fn lines(mut block: &'static str) -> impl Iterator<Item = &'static str> {
    let all = std::iter::from_fn(move || {
        let mut ends = memchr::memchr_iter(b'\n', block.as_bytes());
        let end = ends.find(|at| !block[at + 1..].starts_with(' '));
        let line;
        (line, block) = block.split_at(end.map_or(block.len(), |it| it + 1));
        (!line.is_empty()).then(|| line.trim())
    });
    all.filter(|it| !it.starts_with('#'))
}

impl Table {
    fn of(block: &'static str) -> Table {
        let mut head = block.lines().next().unwrap_or_default().splitn(3, ' ');
        let mut next = || head.next().unwrap_or_default();
        Table {
            tag: next(),
            code: next(),
            scripts: next(),
            block,
            facts: OnceLock::new(),
            has_decimal_comma: OnceLock::new(),
            lexicon: OnceLock::new(),
        }
    }

    pub fn is_written_in(&self, script: Script) -> bool {
        self.scripts == script.name() || self.scripts.split(' ').any(|it| it == script.name())
    }

    /// The lines before its first section.
    fn facts_as_written(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let facts = lines(self.block).take_while(|it| !it.starts_with('['));
        facts.filter_map(|it| it.split_once(':'))
    }

    pub fn fact(&self, list: List) -> Option<&'static str> {
        let mut facts = self.facts_as_written();
        Some(facts.find(|it| it.0 == KEYS[list as usize])?.1.trim())
    }

    /// The words of some lists, each after its list.
    pub fn words_of<const N: usize>(
        &self,
        lists: [List; N],
    ) -> impl Iterator<Item = (List, &'static str)> + use<N> {
        self.facts_as_written().flat_map(move |(key, words)| {
            let list = lists.into_iter().find(|it| KEYS[*it as usize] == key);
            list.into_iter()
                .flat_map(|list| words.split_whitespace().map(move |it| (list, it)))
        })
    }

    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| {
            let mut lists = [None; KEYS.len()];
            for (key, words) in self.facts_as_written() {
                if let Some(at) = KEYS.iter().position(|it| *it == key) {
                    lists[at] = Some(words.trim());
                }
            }
            let stop = match lists[List::Stop as usize] {
                Some(own) => FxHashSet::from_iter(own.split_whitespace()),
                None => {
                    let listed = stop_words::lookup(self.tag).unwrap_or_default();
                    listed.iter().copied().collect()
                }
            };
            Facts {
                lists: lists.map(Option::unwrap_or_default),
                // A capital may take a byte more.
                longest_stop_word: stop.iter().map(|it| it.len() + 1).max().unwrap_or(0),
                stop,
                stemmer: frostem::Algorithm::from_name(self.tag).ok(),
            }
        })
    }

    pub fn has_decimal_comma(&self) -> bool {
        let look_up = || cldr::locale(self.tag).is_some_and(|it| cldr::has_decimal_comma(&it));
        *self.has_decimal_comma.get_or_init(look_up)
    }

    pub fn has_sections(&self) -> bool {
        self.block.contains("\n[")
    }

    /// Whether its dates in digits start with the day.
    pub fn puts_day_first(&self) -> bool {
        self.facts().list(List::With) == DAY_FIRST || !self.has_sections()
    }

    /// Each spelling in its sections and in those that it shares: the section, the spelling and its meaning.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        let with = if self.has_sections() {
            self.facts().list(List::With)
        } else {
            DAY_FIRST
        };
        let mut shared = blocks(SHARED, "\nshared: ").into_iter();
        let shared = shared.find(|it| it.lines().next() == Some(with));
        let mut section = "";
        let all = lines(self.block).chain(lines(shared.unwrap_or_default()));
        all.flat_map(move |line| {
            section = if line.starts_with('[') { line } else { section };
            let (spellings, meaning) = line.split_once('=').unwrap_or_default();
            let spellings = spellings.split(',').map(str::trim);
            let spellings = spellings.filter(|it| !it.is_empty());
            spellings.map(move |it| (section, it, meaning.trim()))
        })
    }

    pub fn lexicon(&self) -> &Lexicon {
        self.lexicon.get_or_init(|| Lexicon::of(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_every_table_is_understood() {
        for table in all() {
            let sections = lines(table.block).skip_while(|it| !it.starts_with('['));
            for line in sections.filter(|it| !it.starts_with('[') && !it.is_empty()) {
                assert!(line.contains(" = "), "{}: {line}", table.tag);
            }
            for (key, _) in table.facts_as_written() {
                assert!(KEYS.contains(&key), "{}: {key}", table.tag);
            }
            let is_detected = whatlang::Lang::from_code(table.code).is_some();
            assert_eq!(is_detected, table.code != "-", "{}", table.tag);
            let known = Script::all().iter().filter(|it| table.is_written_in(**it));
            assert_eq!(known.count(), table.scripts.split_whitespace().count());
        }
    }

    #[test]
    fn each_language_of_snowball_and_of_the_detector_has_a_table() {
        for stemmer in frostem::Algorithm::all() {
            let is_its = |it: &Table| it.facts().stemmer == Some(*stemmer);
            assert!(all().iter().any(is_its), "{stemmer:?}");
        }
        for language in whatlang::Lang::all() {
            assert!(
                all().iter().any(|it| it.code == language.code()),
                "{language}"
            );
        }
    }
}
