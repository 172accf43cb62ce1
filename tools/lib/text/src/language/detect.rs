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
/// By more than so many words a language must lead the usual one, and by twice that if it cannot be checked.
const LEAD: f64 = 1.0;

/// What a text is taken to be in, where it does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usual {
    pub language: Language,
    /// Whether somebody has said so, and wants no detection.
    pub is_set: bool,
}

impl Usual {
    /// A language that was detected.
    pub fn guessed(language: Language) -> Usual {
        Usual {
            language,
            is_set: false,
        }
    }

    /// One that a tag has set.
    pub fn set(language: Language) -> Usual {
        Usual {
            language,
            is_set: true,
        }
    }

    /// The language of a text.
    pub fn of(self, text: &str) -> Language {
        match self.is_set {
            true => self.language,
            false => Language::of(text, self.language),
        }
    }

    /// What is usual within a text, which may have a tag of its own.
    pub fn within(self, text: &str, tag: Option<&str>) -> Usual {
        let own = tag.and_then(Language::tagged).map(Usual::set);
        own.unwrap_or_else(|| Usual {
            language: self.of(text),
            ..self
        })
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
            for run in token.split(|c: char| !text::is_word_char(c) || c.is_numeric()) {
                // The ending of "1er" is no word.
                let start = run.as_ptr().addr() - token.as_ptr().addr();
                let is_ending = run.len() <= 2 && token[..start].ends_with(char::is_numeric);
                for word in text::syllables_apart(run).filter(|_| !is_ending) {
                    all.push((word, opens || !word.starts_with(char::is_uppercase)));
                    opens = false;
                }
            }
            // A month or a scale may have a capital.
            let bare = token.trim_end_matches(['.', ',']);
            opens |= bare.ends_with(char::is_numeric) || token.ends_with(cldr::ends_sentence);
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
            let mut knowing = KNOWN.get(&*text::fold_case(word)).copied().unwrap_or(0);
            while knowing != 0 {
                // One letter may as well be a label.
                votes.0[knowing.trailing_zeros() as usize] +=
                    if word.len() == 1 { 0.5 } else { 1.0 };
                knowing &= knowing - 1;
            }
        }
        votes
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

/// The words of the tables, each with a bit for every language that has it.
static KNOWN: LazyLock<FxHashMap<Cow<str>, u128>> = LazyLock::new(|| {
    let mut known = FxHashMap::<Cow<str>, u128>::default();
    let checked = Vec::from_iter(Language::checked());
    known.reserve(12_000);
    for language in Language::all() {
        let bit = 1u128.checked_shl(language.place.into()).unwrap_or(0);
        let mut add = |word| *known.entry(word).or_default() |= bit;
        let table = language.table();
        let is_listed = checked.contains(&language) || table.fact(List::Stop).is_none();
        let listed = stop_words::lookup(table.tag).filter(|_| is_listed);
        let listed = listed.unwrap_or_default().iter().copied();
        let own =
            [List::Stop, List::Asking, List::Common].map(|it| table.fact(it).unwrap_or_default());
        listed
            .chain(own.into_iter().flat_map(str::split_whitespace))
            .for_each(|it| add(it.into()));
        if checked.contains(&language) {
            let spellings = table
                .entries()
                .filter_map(|it| phrases::plain_word(it.1))
                .filter(|it| it.len() > 2);
            spellings.for_each(|it| add(it.into()));
            let months = cldr::months(table.tag, &["MMMM"]).into_iter();
            months.for_each(|it| add(it.1.to_lowercase().into()));
        }
        if language.is_english() {
            crate::figures::words().for_each(|it| add(it.into()));
        }
    }
    known
});

impl Language {
    /// The language of a text, or the `usual` one if it is too short to tell.
    pub fn of(text: &str, usual: Language) -> Language {
        let told = Language::marking(text).or_else(|| Language::told(&Sample::of(text), usual));
        told.filter(|it| !it.is_like(usual)).unwrap_or(usual)
    }

    /// The same by the tables alone, among the languages that are checked. It is quick enough for every line of a text.
    pub fn by_words(text: &str) -> Language {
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
            let language = Language::of(text, Language::ENGLISH);
            language.is_evident_in(text).then_some(language)
        };
        let each = Vec::from_iter(texts.iter().filter_map(|it| told(it)));
        let count = |language: &&Language| each.iter().filter(|it| it == language).count();
        let commonest = each.iter().rev().max_by_key(count).copied();
        commonest.or_else(|| told(&texts.join("\n")))
    }

    /// Whether a text that is taken to be in this language shows it. English is also what is taken for want of a sign.
    pub fn is_evident_in(self, text: &str) -> bool {
        !self.is_english() || text::words(text).any(|(_, it)| it.len() > 1 && self.is_stop_word(it))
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

    /// None if the sample tells no other language than the usual one.
    fn told(sample: &Sample, usual: Language) -> Option<Language> {
        let script = super::script_of(Some(&sample.words.concat()).filter(|it| !it.is_empty())?)?;
        let written_so =
            Vec::from_iter(Language::all().filter(|it| it.table().is_written_in(script)));
        let (votes, may_be_usual) = (sample.votes(), usual.table().is_written_in(script));
        let leaders = votes.leaders(written_so.iter().copied());
        let is_plainly = votes.of(usual) * 5.0 >= sample.plain.len().max(4) as f64;
        // The detector is sure that any few Han characters are Chinese, and they may be Japanese.
        let is_few = script == Script::Mandarin && sample.words.len() < FEWEST_HAN;
        if leaders.iter().any(|it| it.is_like(usual)) && (is_plainly || is_few) {
            return None;
        }
        let (guess, confidence) = sample
            .detected(&written_so)
            .unwrap_or((*leaders.first()?, 0.0));
        let has_accents = sample.plain.concat().contains(|c| c > 'µ');
        let worth = |it: Language| {
            // It knows the letters of each language too.
            let detected = DETECTOR * confidence + f64::from(has_accents) / 2.0;
            votes.of(it)
                + f64::from(it == guess && !is_few) * detected
                + f64::from(it.is_checked()) / if may_be_usual { 4.0 } else { 2.0 }
        };
        let most = written_so
            .iter()
            .map(|it| worth(*it))
            .fold(f64::MIN, f64::max);
        let best = Vec::from_iter(written_so.into_iter().filter(|it| worth(*it) == most));
        let best = sample.detected(&best).map_or(*best.first()?, |it| it.0);
        if !may_be_usual || is_few {
            return Some(best);
        }
        let duel = sample.detected(&[best, usual]);
        let duel = duel.map_or(
            0.0,
            |(it, confidence)| if it == best { confidence } else { -confidence },
        );
        let lead = votes.of(best) - votes.of(usual) + DETECTOR * duel + f64::from(has_accents);
        // The detector alone takes a list of English terms for French.
        let has_sign = votes.of(best) > 0.0 || has_accents || best.is_english();
        (has_sign && lead > if best.is_checked() { LEAD } else { 2.0 * LEAD }).then_some(best)
    }
}
