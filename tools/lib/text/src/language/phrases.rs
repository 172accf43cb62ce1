//! The spellings of a table, and finding the longest that stands at a place.

use rustc_hash::FxHashMap;

use super::atoms::{self, Atom, Kind};

/// The most letters that a `*` stands for.
const LONGEST_ENDING: usize = 4;

enum Piece {
    Whole(String),
    Start(String),
    Edge,
    /// Its name, without the braces.
    Blank(String),
}

struct Phrase {
    pieces: Vec<Piece>,
    meaning: String,
}

/// Some spellings, by their first characters. Those that start with a blank have none.
#[derive(Default)]
pub(super) struct Phrases(FxHashMap<Option<char>, Vec<Phrase>>);

/// A phrase that stands in a text.
pub(super) struct Found {
    /// The place of the atom after it.
    pub end: usize,
    /// With its blanks filled.
    pub meaning: String,
}

/// What fills a blank: where it ends, and its English under each name that a meaning may use.
pub(super) type Filling = (usize, Vec<(&'static str, String)>);

/// Each way to take the choices of a spelling.
pub(super) fn expanded(spelling: &str) -> Vec<String> {
    let Some((before, rest)) = spelling.split_once('(') else {
        return vec![spelling.to_owned()];
    };
    let (choices, after) = rest.split_once(')').unwrap_or((rest, ""));
    let ends = expanded(after);
    let with = |choice| ends.iter().map(move |end| format!("{before}{choice}{end}"));
    choices.split('|').flat_map(with).collect()
}

/// A spelling, if it is one word.
pub(super) fn plain_word(spelling: &str) -> Option<&str> {
    let word = spelling
        .strip_suffix("(.|)")
        .or(spelling.strip_suffix('*'))
        .unwrap_or(spelling);
    word.bytes()
        .all(|it| it.is_ascii_alphabetic() || !it.is_ascii())
        .then_some(word)
}

fn pieces(spelling: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for part in spelling.split_inclusive('}') {
        let (plain, blank) = part.split_once('{').unwrap_or((part, ""));
        for atom in atoms::of(plain) {
            let piece = match (atom.text.as_str(), pieces.last()) {
                ("_", _) => Piece::Edge,
                ("*", Some(Piece::Whole(start))) => {
                    let start = Piece::Start(start.clone());
                    pieces.pop();
                    start
                }
                _ => Piece::Whole(atom.text),
            };
            pieces.push(piece);
        }
        pieces.extend(blank.strip_suffix('}').map(|it| Piece::Blank(it.into())));
    }
    pieces
}

impl Phrase {
    fn at(
        &self,
        atoms: &[Atom],
        mut at: usize,
        fill: &mut impl FnMut(&str, usize) -> Option<Filling>,
    ) -> Option<Found> {
        let mut filled = Vec::new();
        for piece in &self.pieces {
            let text = atoms.get(at).map(|it| it.text.as_str());
            at = match piece {
                Piece::Whole(word) => (text? == word).then_some(at + 1)?,
                Piece::Start(start) => {
                    let ending = text?.strip_prefix(start.as_str())?;
                    (ending.chars().count() <= LONGEST_ENDING).then_some(at + 1)?
                }
                Piece::Edge => atoms::is_edge(atoms, at).then_some(at)?,
                Piece::Blank(name) if name == "w" => {
                    (atoms.get(at)?.kind == Kind::Word).then_some(at + 1)?
                }
                Piece::Blank(name) => {
                    let (end, names) = fill(name, at)?;
                    filled.extend(names);
                    end
                }
            };
        }
        let fill = |all: String, (name, english): &(&str, String)| {
            all.replace(&format!("{{{name}}}"), english)
        };
        Some(Found {
            end: at,
            meaning: filled.iter().fold(self.meaning.clone(), fill),
        })
    }
}

impl Phrases {
    pub fn add(&mut self, spelling: &str, meaning: &str) {
        for pieces in expanded(spelling).iter().map(|it| pieces(it)) {
            let first = match pieces.iter().find(|it| !matches!(it, Piece::Edge)) {
                Some(Piece::Whole(word) | Piece::Start(word)) => word.chars().next(),
                Some(_) => None,
                None => continue,
            };
            let phrase = Phrase {
                pieces,
                meaning: meaning.to_owned(),
            };
            self.0.entry(first).or_default().push(phrase);
        }
    }

    /// The longest at a place, and of those the first. `fill` reads what a blank stands for.
    pub fn at(
        &self,
        atoms: &[Atom],
        at: usize,
        mut fill: impl FnMut(&str, usize) -> Option<Filling>,
    ) -> Option<Found> {
        let first = atoms.get(at)?.text.chars().next();
        let phrases = [first, None].into_iter().filter_map(|it| self.0.get(&it));
        let found = phrases
            .flatten()
            .filter_map(|it| it.at(atoms, at, &mut fill));
        found.rev().max_by_key(|it| it.end)
    }

    /// The same among those that have no blank.
    pub fn plain_at(&self, atoms: &[Atom], at: usize) -> Option<Found> {
        self.at(atoms, at, |_, _| None)
    }

    /// The meaning of one word.
    pub fn of_word(&self, word: &str) -> Option<String> {
        Some(self.plain_at(&atoms::of(word), 0)?.meaning)
    }
}
