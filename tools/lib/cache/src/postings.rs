//! Which texts have which words.
//!
//! With no shelf, only the words that are wanted are counted. A shelf stores all words as they are spelled, in slots by
//! the first two bytes of their spellings and of their stems. So a query reads few slots, and matches their words just as
//! it would in the pages.

use std::sync::Mutex;

use okf_text::language::Language;
use okf_text::vocabulary::{self, Matcher, Vocabulary};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Fact, Run, Shelf};

const WORD_SLOTS: usize = 251;

/// A text that has a term, and how much of it in each of two fields.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Posting {
    pub text: u32,
    pub weights: [u16; 2],
}

type Numbers = FxHashMap<Box<str>, u32>;

/// Takes the words of some texts.
pub struct Counter<'a, 'v> {
    /// Without one, every word is counted.
    wanted: Option<&'a mut Matcher<'v>>,
    /// That of the present text.
    language: Language,
    /// For the words of that language, the places of their lists.
    numbers: Numbers,
    /// The same for each other language that has been met.
    others: FxHashMap<Language, Numbers>,
    lists: Vec<Vec<Posting>>,
    text: u32,
}

fn note(list: &mut Vec<Posting>, posting: Posting) {
    match list.last_mut().filter(|last| last.text == posting.text) {
        Some(last) => {
            last.weights = [0, 1].map(|it| last.weights[it].saturating_add(posting.weights[it]))
        }
        None => list.push(posting),
    }
}

impl Counter<'_, '_> {
    /// Takes the words from here on to be of a language.
    pub fn speak(&mut self, language: Language) {
        if language != self.language {
            let numbers = self.others.remove(&language).unwrap_or_default();
            let numbers = std::mem::replace(&mut self.numbers, numbers);
            self.others
                .insert(std::mem::replace(&mut self.language, language), numbers);
        }
    }

    /// Each word that has been counted, with its language and its postings.
    fn words(&self) -> impl Iterator<Item = (Language, &str, &[Posting])> {
        let all = self.others.iter().chain([(&self.language, &self.numbers)]);
        all.flat_map(move |(language, numbers)| {
            numbers
                .iter()
                .map(|(word, number)| (*language, &**word, &self.lists[*number as usize][..]))
        })
    }

    /// Counts a word of the present text.
    #[inline]
    pub fn add(&mut self, word: &str, weights: [u16; 2]) {
        let posting = Posting {
            text: self.text,
            weights,
        };
        match &mut self.wanted {
            Some(matcher) => {
                let lists = &mut self.lists;
                matcher.each_term_in(self.language, word, |term| {
                    note(&mut lists[term as usize], posting)
                })
            }
            None => self.add_any(word, posting),
        }
    }

    /// Calls `count` with each stretch of a text that may have a word to be counted.
    pub fn sift(&mut self, text: &str, mut count: impl FnMut(&mut Self, &str)) {
        let wanted = self.wanted.as_ref().filter(|_| self.language.is_english());
        match wanted.map(|matcher| matcher.vocabulary()) {
            Some(vocabulary) => vocabulary.sieve.sift(text, |stretch| count(self, stretch)),
            None => count(self, text),
        }
    }

    fn add_any(&mut self, word: &str, posting: Posting) {
        let number = self.numbers.get(word).copied().unwrap_or_else(|| {
            self.numbers.insert(word.into(), self.lists.len() as u32);
            self.lists.push(Vec::new());
            self.lists.len() as u32 - 1
        });
        note(&mut self.lists[number as usize], posting);
    }

    /// Ends a text. Texts are numbered from 0, through all the files.
    pub fn end_text(&mut self) {
        self.text += 1;
    }

    /// The rows that hold all the words.
    fn rows(&self) -> postcard::Result<Vec<(u32, Vec<u8>)>> {
        let mut slots = vec![Vec::new(); WORD_SLOTS + 1];
        let mut encoded = Vec::new();
        for (language, word, list) in self.words() {
            encoded.clear();
            encoded = postcard::to_extend(list, encoded)?;
            let [first, second] = vocabulary::starts_of(word, language).map(slot_of);
            let twins = [(first, 0), (second, first)];
            for (slot, twin) in twins.into_iter().filter(|(slot, twin)| slot != twin) {
                let (postings, row) = (&encoded, &mut slots[slot as usize]);
                let entry = Entry {
                    word,
                    other: Some((language, twin)).filter(|it| *it != Default::default()),
                    postings,
                };
                *row = postcard::to_extend(&entry, std::mem::take(row))?;
            }
        }
        Ok((0..)
            .zip(slots)
            .filter(|(_, bytes)| !bytes.is_empty())
            .collect())
    }
}

fn slot_of(start: usize) -> u32 {
    (start % WORD_SLOTS) as u32 + 1
}

/// A word in a slot. Its postings are decoded only if it is wanted.
#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    word: &'a str,
    /// Unless it is an English word that has one slot: its language, and the slot in which it stands too, or 0.
    other: Option<(Language, u32)>,
    postings: &'a [u8],
}

/// Slot 0 of a run.
#[derive(Serialize, Deserialize)]
struct Head<T> {
    facts: Vec<T>,
    texts: u32,
    slots: Vec<u32>,
    languages: Vec<Language>,
}

/// What some files say.
pub struct Gathered<T> {
    /// One for each file.
    pub facts: Vec<T>,
    /// For each term of the vocabulary, the texts that have it, in order.
    pub postings: Vec<Vec<Posting>>,
    texts: u32,
}

impl<T> Gathered<T> {
    /// What no files say.
    pub fn empty(vocabulary: &Vocabulary) -> Gathered<T> {
        Gathered {
            facts: Vec::new(),
            postings: vec![Vec::new(); vocabulary.size()],
            texts: 0,
        }
    }

    /// Adds files whose texts are numbered on from these.
    pub fn append(&mut self, more: Gathered<T>) {
        for (list, more) in self.postings.iter_mut().zip(more.postings) {
            list.extend(more.into_iter().map(|it| Posting {
                text: it.text + self.texts,
                ..it
            }));
        }
        self.facts.extend(more.facts);
        self.texts += more.texts;
    }
}

/// The postings of a vocabulary's terms. `describe` gives the words of a file to the counter, and returns its facts.
pub fn gather<T>(
    shelf: &Shelf,
    vocabulary: &Vocabulary,
    describe: impl Fn(usize, &mut Counter) -> Fact<T> + Sync,
) -> Gathered<T>
where
    T: Serialize + DeserializeOwned + Send,
{
    let mut wanted: Vec<u32> = vocabulary.starts().map(slot_of).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let of_run = |matcher: &mut Matcher, run: &Run| {
        if let Some(stored) = stored(shelf, run, &wanted, matcher) {
            return stored;
        }
        let is_kept = shelf.keeps(run);
        let mut counter = Counter {
            lists: vec![Vec::new(); if is_kept { 0 } else { vocabulary.size() }],
            wanted: (!is_kept).then_some(&mut *matcher),
            language: Language::ENGLISH,
            numbers: Numbers::default(),
            others: FxHashMap::default(),
            text: 0,
        };
        let facts: Vec<Fact<T>> = run
            .files
            .clone()
            .map(|file| describe(file, &mut counter))
            .collect();
        let lasts = facts.iter().all(|fact| fact.lasts);
        let (facts, texts) = (
            facts.into_iter().map(|fact| fact.value).collect(),
            counter.text,
        );
        if !is_kept {
            return Gathered {
                facts,
                postings: counter.lists,
                texts,
            };
        }
        let mut head = Head {
            facts,
            texts,
            slots: Vec::new(),
            languages: counter
                .others
                .keys()
                .copied()
                .chain([counter.language])
                .collect(),
        };
        if lasts && let Ok(mut rows) = counter.rows() {
            head.slots = rows.iter().map(|(slot, _)| *slot).collect();
            rows.extend(postcard::to_allocvec(&head).map(|bytes| (0, bytes)));
            shelf.put(run, &rows);
        }
        let counter = Counter {
            wanted: None,
            ..counter
        };
        let mut postings = vec![Vec::new(); vocabulary.size()];
        for (language, word, list) in counter.words() {
            matcher.each_term_in(language, word, |term| postings[term as usize].extend(list));
        }
        Gathered {
            facts: head.facts,
            postings: in_order(postings),
            texts,
        }
    };
    // A matcher remembers the stems that it has worked out, so there are no more of them than threads.
    let idle = Mutex::new(Vec::new());
    let with_matcher = |run: &Run| {
        let mut matcher = idle
            .lock()
            .ok()
            .and_then(|mut it| it.pop())
            .unwrap_or_else(|| vocabulary.matcher());
        let gathered = of_run(&mut matcher, run);
        if let Ok(mut idle) = idle.lock() {
            idle.push(matcher);
        }
        gathered
    };
    let mut all = Gathered::empty(vocabulary);
    // Each run has a list for every term, so only some runs are held at a time.
    for runs in shelf
        .runs()
        .chunks(if vocabulary.size() > 5000 { 16 } else { 512 })
    {
        let parts: Vec<Gathered<T>> = match runs {
            [only] => vec![with_matcher(only)],
            _ => runs.par_iter().map(with_matcher).collect(),
        };
        parts.into_iter().for_each(|part| all.append(part));
    }
    all
}

fn stored<T: DeserializeOwned>(
    shelf: &Shelf,
    run: &Run,
    wanted: &[u32],
    matcher: &mut Matcher,
) -> Option<Gathered<T>> {
    let Head {
        facts,
        texts,
        mut slots,
        languages,
    } = postcard::from_bytes(&shelf.get(run, &[0])?[0]).ok()?;
    let others = languages.into_iter().filter(|it| !it.is_english());
    let more = others.flat_map(|it| matcher.vocabulary().starts_in(it));
    let more = FxHashSet::from_iter(more.map(slot_of));
    slots.retain(|slot| wanted.binary_search(slot).is_ok() || more.contains(slot));
    let mut postings = vec![Vec::new(); matcher.vocabulary().size()];
    for row in shelf.get(run, &slots)? {
        let mut rest = row.as_slice();
        while !rest.is_empty() {
            let entry: Entry;
            (entry, rest) = postcard::take_from_bytes(rest).ok()?;
            let (language, twin) = entry.other.unwrap_or_default();
            if twin != 0 && slots.contains(&twin) {
                continue;
            }
            matcher.each_term_in(language, entry.word, |term| {
                postings[term as usize].extend(
                    postcard::from_bytes::<Vec<Posting>>(entry.postings).unwrap_or_default(),
                );
            });
        }
    }
    Some(Gathered {
        facts,
        postings: in_order(postings),
        texts,
    })
}

/// Makes one list, for each term, of the lists of its spellings.
fn in_order(mut postings: Vec<Vec<Posting>>) -> Vec<Vec<Posting>> {
    for list in postings
        .iter_mut()
        .filter(|list| !list.is_sorted_by(|a, b| a.text < b.text))
    {
        let mut spelled = std::mem::take(list);
        spelled.sort_by_key(|posting| posting.text);
        spelled.into_iter().for_each(|posting| note(list, posting));
    }
    postings
}
