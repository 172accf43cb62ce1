//! The words by which the language of a text is told, and what the tables and the detector make of them.

use whatlang::{Detector, Lang};

use super::known::knowing;
use super::{Language, cldr};
use crate::text;

/// So many bytes of a text are looked through, for so many words of prose.
const LOOKED_AT: usize = 8000;
const ENOUGH_WORDS: usize = 60;
/// As how many words the detector counts when it is sure.
pub(super) const DETECTOR: f64 = 2.0;

/// Whether what stands between two spaces is an address, a path or a name in code.
fn is_code(token: &str) -> bool {
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    let is_dotted = (inner.contains('.') || inner.matches('-').count() > 2)
        && inner.ends_with(char::is_alphabetic);
    token.is_ascii() && (is_dotted || inner.contains(['/', '\\', '=', '@', '<', '{', '_', '(']))
}

/// The words of a text's prose that are in its main script.
pub(super) struct Sample<'a> {
    pub words: Vec<&'a str>,
    /// Those that can be no names.
    pub plain: Vec<&'a str>,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a str) -> Sample<'a> {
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
    pub fn votes(&self) -> Votes {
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
    pub fn likeliest(
        &self,
        among: &[Language],
        votes: &Votes,
        has_accents: bool,
    ) -> Option<Language> {
        let (guess, confidence) = self.detected(among)?;
        // It knows the letters of each language too.
        let detected = DETECTOR * confidence + f64::from(has_accents) / 2.0;
        let worth = |it: &Language| {
            votes.of(*it) + f64::from(*it == guess) * detected + f64::from(it.is_checked()) / 4.0
        };
        let most = among.iter().map(worth).fold(0.0, f64::max);
        let best = Vec::from_iter(among.iter().copied().filter(|it| worth(it) == most));
        let of_tie = (best.len() > 1).then(|| self.detected(&best)).flatten();
        of_tie.map(|it| it.0).or(best.first().copied())
    }

    /// The detector's choice among some languages, and how sure it is.
    pub fn detected(&self, among: &[Language]) -> Option<(Language, f64)> {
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

pub(super) struct Votes([f64; 128]);

impl Votes {
    pub fn of(&self, language: Language) -> f64 {
        self.0
            .get(usize::from(language.place))
            .map_or(0.0, |it| *it)
    }

    pub fn leaders(&self, among: impl Iterator<Item = Language>) -> Vec<Language> {
        let mut all = Vec::from_iter(among);
        let most = all.iter().map(|it| self.of(*it)).fold(0.0, f64::max);
        all.retain(|it| self.of(*it) == most);
        all
    }
}
