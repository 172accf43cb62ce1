//! Which language a text is in.
//!
//! The detector is sure of a paragraph, and seldom of one sentence. But a claim is one sentence, so there the words
//! that the tables know choose among the languages, and the usual one wins a tie.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use whatlang::{Detector, Lang, Script};

use super::{Language, List, cldr, phrases};
use crate::text;

/// So many bytes of a text are looked through, for so many words of prose.
const LOOKED_AT: usize = 8000;
const ENOUGH_WORDS: usize = 60;
/// From so many Han characters on, Japanese has some of its own among them.
const FEWEST_HAN: usize = 20;
/// As how many words the detector counts when it is sure.
const DETECTOR: f64 = 2.0;
/// By more than so many words a language must lead the usual one. It is more for one that cannot be checked, and less where
/// nothing speaks for the usual one.
const LEAD: f64 = 1.0;

/// What a text is taken to be in, where it does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usual {
    pub language: Language,
    pub basis: Basis,
}

/// Why a language is the usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Basis {
    /// Nothing has told another, so a little does.
    #[default]
    Nothing,
    /// It is that of the text around.
    Detected,
    /// A tag says so, and no detection is wanted.
    Set,
}

impl Usual {
    /// A language that was detected.
    pub fn detected(language: Language) -> Usual {
        Usual {
            language,
            basis: Basis::Detected,
        }
    }

    /// One that a tag has set.
    pub fn set(language: Language) -> Usual {
        Usual {
            language,
            basis: Basis::Set,
        }
    }

    /// The same for a text that the tag does not speak for.
    pub fn unset(self) -> Usual {
        if self.basis == Basis::Set {
            Usual::detected(self.language)
        } else {
            self
        }
    }

    /// The language of a text.
    pub fn of(self, text: &str) -> Language {
        self.within(text, None).language
    }

    /// What is usual within a text, which may have a tag of its own.
    pub fn within(self, text: &str, tag: Option<&str>) -> Usual {
        let own = tag.and_then(Language::tagged).map(Usual::set);
        let told = || Language::marking(text).or_else(|| Language::told(&Sample::of(text), self));
        match own {
            Some(own) => own,
            None if self.basis == Basis::Set => self,
            None => match told() {
                Some(it) if it.is_like(self.language) => Usual::detected(self.language),
                Some(it) => Usual::detected(it),
                None => self,
            },
        }
    }
}

/// Whether what stands between two spaces is an address, a path or a name in code.
fn is_code(token: &str) -> bool {
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    let is_dotted = (inner.contains('.') || inner.matches('-').count() > 2)
        && inner.ends_with(char::is_alphabetic);
    token.is_ascii() && (is_dotted || inner.contains(['/', '\\', '=', '@', '<', '{', '_', '(']))
}

fn bytes_beyond_ascii(bytes: &[u8]) -> usize {
    // Sums that fit a byte are added many at a time.
    let sums = bytes
        .chunks(192)
        .map(|it| it.iter().map(|byte| byte >> 7).sum::<u8>());
    sums.map(usize::from).sum()
}

/// The words of a text's prose that are in its main script.
struct Sample<'a> {
    words: Vec<&'a str>,
    /// Those that can be no names.
    plain: Vec<&'a str>,
}

impl<'a> Sample<'a> {
    fn of(text: &'a str) -> Sample<'a> {
        let text = &text[..text.floor_char_boundary(LOOKED_AT)];
        let prose = text.split("```").step_by(2);
        let prose = prose.flat_map(|it| it.split('`').step_by(2));
        // Footnotes name their sources, in any language.
        let prose = prose
            .flat_map(str::lines)
            .filter(|it| !it.starts_with("[^"));
        let (mut all, mut opens) = (Vec::new(), true);
        for token in prose.flat_map(str::split_whitespace) {
            if all.len() >= ENOUGH_WORDS {
                break;
            } else if token.bytes().all(|it| it.is_ascii_lowercase()) {
                all.push((token, true));
                opens = false;
                continue;
            }
            let token = token
                .split_once(']')
                .filter(|it| it.1.starts_with('('))
                .map_or(token, |it| it.0);
            if is_code(token) {
                continue;
            }
            opens |= token.starts_with('(');
            for run in token.split(|c: char| !text::is_word_char(c) || c.is_numeric()) {
                // The ending of "1er" is no word.
                let start = run.as_ptr().addr() - token.as_ptr().addr();
                let is_ending = run.len() <= 2 && token[..start].ends_with(char::is_numeric);
                for word in text::syllables_apart(run).filter(|_| !is_ending) {
                    all.push((word, opens || !word.starts_with(char::is_uppercase)));
                    opens = false;
                }
            }
            // A month or a scale may have a capital, and so may a cell of a table.
            let bare = token.trim_end_matches(['.', ',']);
            opens |= bare.ends_with(char::is_numeric)
                || token.ends_with('|')
                || token.ends_with(cldr::ends_sentence);
        }
        // Technical writing in any script is full of Latin names.
        let is_latin = |word: &str| word.starts_with(|c: char| c < '\u{250}');
        let others = all.iter().filter(|it| !is_latin(it.0)).count();
        let weight = |word: &str| {
            if Language::ENGLISH.is_stop_word(word) {
                4
            } else {
                1
            }
        };
        let latin = all
            .iter()
            .filter(|it| it.1 && is_latin(it.0))
            .map(|it| weight(it.0));
        let is_in_latin = others == 0 || others * 2 <= latin.sum();
        all.retain(|it| is_latin(it.0) == is_in_latin);
        Sample {
            words: all.iter().map(|it| it.0).collect(),
            plain: all.iter().filter(|it| it.1).map(|it| it.0).collect(),
        }
    }

    /// For each language, how many of the words it knows.
    fn votes(&self) -> Votes {
        let mut votes = Votes([0.0; 128]);
        for word in &self.plain {
            // One letter may as well be a label.
            let weight = if word.len() == 1 { 0.5 } else { 1.0 };
            for mut languages in knowing(word) {
                while languages != 0 {
                    votes.0[languages.trailing_zeros() as usize] += weight;
                    languages &= languages - 1;
                }
            }
        }
        votes
    }

    /// The language for which its words and the detector together speak the most.
    fn likeliest(&self, among: &[Language], votes: &Votes, has_accents: bool) -> Option<Language> {
        let (guess, confidence) = self.detected(among)?;
        // It knows the letters of each language too.
        let detected = DETECTOR * confidence + f64::from(has_accents) / 2.0;
        let worth = |it: &Language| {
            votes.of(*it) + f64::from(*it == guess) * detected + f64::from(it.is_checked()) / 4.0
        };
        let most = among.iter().map(worth).fold(0.0, f64::max);
        let best = Vec::from_iter(among.iter().copied().filter(|it| worth(it) == most));
        self.detected(&best)
            .map(|it| it.0)
            .or(best.first().copied())
    }

    /// The detector's choice among some languages, and how sure it is.
    fn detected(&self, among: &[Language]) -> Option<(Language, f64)> {
        // Names are of any language.
        let has_few_names = self.plain.len() * 2 > self.words.len();
        let prose = if has_few_names {
            &self.plain
        } else {
            &self.words
        }
        .join(" ");
        let codes = among
            .iter()
            .filter_map(|it| Lang::from_code(it.table().code));
        let info = Detector::with_allowlist(codes.collect()).detect(&prose)?;
        let best = among
            .iter()
            .find(|it| it.table().code == info.lang().code())?;
        // It may be sure of two or three words too, and then by chance.
        let length = self.plain.iter().filter(|it| it.len() > 2).count() as f64;
        Some((*best, info.confidence() * (length / 4.0).min(1.0)))
    }
}

struct Votes([f64; 128]);

impl Votes {
    fn of(&self, language: Language) -> f64 {
        self.0
            .get(usize::from(language.place))
            .map_or(0.0, |it| *it)
    }

    fn leaders(&self, among: impl Iterator<Item = Language>) -> Vec<Language> {
        let mut all = Vec::from_iter(among);
        let most = all.iter().map(|it| self.of(*it)).fold(0.0, f64::max);
        all.retain(|it| self.of(*it) == most);
        all
    }
}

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

fn bit_of(language: Language) -> Languages {
    Languages::checked_shl(1, language.place.into()).unwrap_or(0)
}

/// What is `KNOWN` of a word, or else of its root in English, or of its letters.
fn knowing(word: &str) -> [Languages; 2] {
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

impl Language {
    /// The language of a text, or the `usual` one if it is too short to tell.
    pub fn of(text: &str, usual: Language) -> Language {
        Usual::detected(usual).of(text)
    }

    /// The same by the tables alone, among the languages that are checked. It is quick enough for every line of a text.
    pub fn by_words(text: &str) -> Language {
        let is_marker = |word| Language::ENGLISH.lists(List::Markers, word);
        if text.is_ascii() && text.split(' ').any(is_marker) {
            return Language::ENGLISH;
        }
        let sample = Sample::of(text);
        let stray = || Language::ENGLISH.for_word(&sample.words.concat());
        let votes = sample.votes();
        let leader = votes.leaders(Language::checked()).into_iter().next();
        leader
            .filter(|it| votes.of(*it) >= 1.0)
            .unwrap_or_else(stray)
    }

    /// The language of most of some texts. None if they tell nothing.
    pub fn commonest(texts: &[String]) -> Option<Language> {
        let told = |text: &str| {
            let told = Usual::default().within(text, None);
            (told.basis != Basis::Nothing).then_some(told.language)
        };
        let each = Vec::from_iter(texts.iter().filter_map(|it| told(it)));
        let count = |language: &&Language| each.iter().filter(|it| it == language).count();
        let commonest = each.iter().rev().max_by_key(count).copied();
        commonest.or_else(|| told(&texts.join("\n")))
    }

    /// Whether a text has several words that are no names, and none that this language is known to have.
    pub fn is_strange(self, text: &str) -> bool {
        let sample = Sample::of(text);
        let long = sample.plain.iter().filter(|it| it.len() > 2);
        long.count() > 1 && sample.votes().of(self) < 1.0
    }

    /// Whether so few of the words of a short text are known that it may as well be in a language with no table.
    pub fn is_unsure_of(self, text: &str) -> bool {
        const LONG: usize = 25;
        let mut sample = Sample::of(text);
        sample
            .plain
            .retain(|it| it.len() > 1 && !it.starts_with(text::is_syllable));
        sample.plain.sort_unstable();
        sample.plain.dedup();
        let (known, all) = (sample.votes().of(self), sample.plain.len());
        let is_outvoted = || {
            let guess = sample.detected(&Vec::from_iter(Language::all()));
            guess.is_none_or(|(it, _)| !it.is_like(self))
        };
        (3..LONG).contains(&all) && known < 3.0 && known * 5.0 <= all as f64 * 2.0 && is_outvoted()
    }

    /// Whether its table has a word.
    pub fn knows(self, word: &str) -> bool {
        knowing(word)[0] & bit_of(self) != 0
    }

    /// The language that stands for all which are not known.
    pub fn unknown() -> Language {
        Language::all().last().unwrap_or_default()
    }

    /// Most pages of a large English wiki are told here, at next to no cost.
    fn marking(text: &str) -> Option<Language> {
        /// The first so many bytes must have so many markers.
        const ENOUGH: [(usize, usize); 2] = [(1000, 3), (3000, 7)];
        static MARKERS: LazyLock<Vec<Finder>> = LazyLock::new(|| {
            let finder = |word| Finder::new(&format!(" {word} ")).into_owned();
            Language::ENGLISH.list(List::Markers).map(finder).collect()
        });
        let has_enough = |(length, count): (usize, usize)| {
            let start = &text.as_bytes()[..text.len().min(length)];
            let mut found = MARKERS.iter().flat_map(|it| it.find_iter(start));
            // In a line or two, they may all be in one title that is quoted.
            let count = if text.len() < 300 { count + 1 } else { count };
            found.nth(count - 1).is_some() && bytes_beyond_ascii(start) * 10 < start.len()
        };
        ENOUGH
            .into_iter()
            .any(has_enough)
            .then_some(Language::ENGLISH)
    }

    /// None if the sample tells nothing, or too little to leave the usual language.
    fn told(sample: &Sample, usual: Usual) -> Option<Language> {
        let script = super::script_of(Some(&sample.words.concat()).filter(|it| !it.is_empty())?)?;
        if !usual.language.table().is_written_in(script) {
            let language = Language::usual_in(script)?;
            return Language::told(
                sample,
                Usual {
                    language,
                    basis: Basis::Nothing,
                },
            )
            .or(Some(language));
        }
        let (
            Usual {
                language: usual,
                basis,
            },
            votes,
        ) = (usual, sample.votes());
        let written_so =
            Vec::from_iter(Language::all().filter(|it| it.table().is_written_in(script)));
        let is_ahead = written_so.iter().all(|it| votes.of(*it) <= votes.of(usual));
        let is_plainly = votes.of(usual) * 5.0 >= sample.plain.len().max(4) as f64;
        // The detector is sure that any few Han characters are Chinese, and they may be Japanese.
        let is_few = script == Script::Mandarin && sample.words.len() < FEWEST_HAN;
        if is_ahead && (is_plainly || is_few) {
            return Some(usual);
        } else if is_few {
            return votes.leaders(written_so.into_iter()).first().copied();
        }
        let has_accents = script == Script::Latin && sample.plain.concat().contains(|c| c > 'µ');
        let best = sample.likeliest(&written_so, &votes, has_accents)?;
        let duel = sample.detected(&[best, usual]);
        let duel = duel.map_or(
            0.0,
            |(it, confidence)| if it == best { confidence } else { -confidence },
        );
        let lead = votes.of(best) - votes.of(usual) + DETECTOR * duel + f64::from(has_accents);
        // The detector alone takes a list of English terms for French.
        let has_sign =
            votes.of(best) > 0.0 || has_accents || best.is_english() || script != Script::Latin;
        let needed = match (basis, best.is_checked()) {
            _ if best.is_like(usual) => return (votes.of(usual) >= 1.0).then_some(usual),
            (Basis::Nothing, true) if has_sign => LEAD / 2.0,
            (Basis::Nothing, false) if has_sign => LEAD,
            (Basis::Nothing, _) => LEAD * 1.5,
            _ if !has_sign => return None,
            (_, true) => LEAD,
            (_, false) => LEAD * 2.0,
        };
        (lead > needed).then_some(best)
    }
}
