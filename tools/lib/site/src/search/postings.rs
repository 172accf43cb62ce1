//! Which pages have each term, what it earns there, and where it stands.

use std::collections::BTreeSet;

use okf_rank::search::name_hash;
use okf_rank::search::weights::{self, Name, Weights};
use okf_stream::parallel;
use okf_text::analyse::{self, Part};
use okf_text::language::Language;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;

use super::Visible;
use crate::entry::Entry;
use crate::site::Site;

/// A word is stemmed once for so many pages.
const BATCH: usize = 512;
/// Nobody types a longer word, and a hash or a line of base64 would only fill the dictionary.
const LONGEST_WORD: usize = 80;
/// The places of the words of one piece start at a multiple of this. No piece has as many words.
const PLACES_IN_PIECE: usize = 1 << 13;

/// A page that has a term.
#[derive(Default)]
pub struct Posting {
    pub page: usize,
    pub score: f32,
    /// The piece of the page in which its body first has the term.
    pub piece: Option<usize>,
    /// Its numbers among the words of the page.
    pub places: Vec<u32>,
    weights: Weights,
}

#[derive(Default)]
pub struct Term {
    /// How it is spelled, without case and accents.
    pub forms: BTreeSet<String>,
    /// In the order of the pages.
    pub postings: Vec<Posting>,
}

#[derive(Default)]
pub struct Postings {
    /// By their stems.
    pub terms: FxHashMap<String, Term>,
    /// The pages that are called so, each with its bonus for a score.
    pub names: FxHashMap<String, Vec<Posting>>,
    /// The wiki's own, and those of the other scripts that its pages are in.
    pub languages: BTreeSet<Language>,
}

/// The words of a name, as `parseQuery` in the script joins them.
fn name_key(name: &str) -> String {
    let mut words = Vec::new();
    analyse::scan(name, |word, part| {
        words.extend((part == Part::Word).then(|| text::fold(word)))
    });
    words.join(" ")
}

impl Postings {
    pub fn of(site: &Site, pages: &[Visible]) -> Postings {
        let total: f32 = pages.iter().map(|it| it.length as f32).sum();
        let usual_length = (total / pages.len().max(1) as f32).max(1.0);
        let usual = site.bundle.root.language().language;
        let count = |first: usize| {
            let mut batch = Batch::default();
            for (number, page) in pages.iter().enumerate().skip(first).take(BATCH) {
                batch.count(number, &site.entries[number], page);
            }
            for posting in batch.terms.iter_mut().flat_map(|it| &mut it.postings) {
                let length = pages[posting.page].length as f32 / usual_length;
                posting.score = weights::score(posting.weights, length);
            }
            batch
        };
        let mut all = Postings::default();
        for mut batch in parallel::map((0..pages.len()).step_by(BATCH).collect(), count) {
            for (stem, at) in batch.stems {
                let (term, more) = (all.terms.entry(stem).or_default(), &mut batch.terms[at]);
                term.forms.extend(std::mem::take(&mut more.forms));
                term.postings.append(&mut more.postings);
            }
        }
        all.languages.insert(usual);
        for (number, entry) in site.entries.iter().enumerate() {
            all.languages.insert(usual.for_word(&entry.title));
            all.add_names(number, entry);
        }
        all
    }

    fn add_names(&mut self, page: usize, entry: &Entry) {
        if entry.is_superseded() {
            return;
        }
        let aliases = BTreeSet::from_iter(entry.page.aliases().iter().map(|it| name_key(it)));
        let own = [
            (name_key(&entry.title), Name::Title),
            (name_key(paths::name(entry.at.id())), Name::File),
        ];
        for (key, name) in own
            .into_iter()
            .chain(aliases.into_iter().map(|it| (it, Name::Alias)))
        {
            posting_of(self.names.entry(key).or_default(), page).score += name.bonus();
        }
    }
}

/// That of the page which is being counted.
fn posting_of(postings: &mut Vec<Posting>, page: usize) -> &mut Posting {
    if postings.last().is_none_or(|it| it.page != page) {
        postings.push(Posting {
            page,
            ..Posting::default()
        });
    }
    let last = postings.len() - 1;
    &mut postings[last]
}

/// The terms of some pages.
#[derive(Default)]
struct Batch {
    terms: Vec<Term>,
    /// Their places in that list, by stem and by spelling.
    stems: FxHashMap<String, usize>,
    spellings: FxHashMap<Language, FxHashMap<Box<str>, usize>>,
}

impl Batch {
    fn posting(&mut self, word: &str, language: Language, page: usize) -> Option<&mut Posting> {
        if word.len() > LONGEST_WORD {
            return None;
        }
        let spellings = self.spellings.entry(language).or_default();
        let at = spellings.get(word).copied().unwrap_or_else(|| {
            let at = *self
                .stems
                .entry(language.stem(word))
                .or_insert(self.terms.len());
            self.terms.resize_with(self.stems.len(), Term::default);
            self.terms[at].forms.insert(text::fold(word));
            spellings.insert(word.into(), at);
            at
        });
        Some(posting_of(&mut self.terms[at].postings, page))
    }

    fn weigh(
        &mut self,
        field: &str,
        each: Weights,
        (language, page): (Language, usize),
        piece: Option<usize>,
    ) {
        let mut add = |word: &str, weights: Weights| {
            if let Some(it) = self.posting(word, language, page) {
                it.weights = [0, 1].map(|at| it.weights[at].saturating_add(weights[at]));
                it.piece = it.piece.or(piece);
            }
        };
        weights::numbers(field, each, &mut add);
        weights::words(field, each, &mut add);
    }

    fn count(&mut self, number: usize, entry: &Entry, page: &Visible) {
        let whose = (entry.language, number);
        let (title, file_name) = (entry.page.title(&entry.at.file), paths::name(entry.at.id()));
        let other_name = Some(file_name).filter(|it| name_hash(it) != name_hash(title));
        weights::head(
            &entry.page,
            title,
            &entry.page.aliases(),
            other_name,
            |field, each| self.weigh(field, each, whose, None),
        );
        for (piece, lines) in page.pieces.iter().enumerate() {
            let mut places = (piece * PLACES_IN_PIECE) as u32 + 1..;
            for line in lines {
                self.weigh(&line.text, line.weights, whose, Some(piece));
                analyse::scan(&line.text, |word, part| {
                    if part == Part::Word
                        && let Some(place) = places.next()
                        && let Some(it) = self.posting(word, entry.language, number)
                    {
                        it.places.push(place);
                    }
                });
                // No phrase runs from one line into the next.
                places.next();
            }
        }
    }
}
