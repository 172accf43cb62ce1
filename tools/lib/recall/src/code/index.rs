//! The symbols of some files by their words. `okf-code` is run only for files that the cache does not have.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use okf_bundle::Lines;
use okf_cache::postings::{self, Counter, Gathered, Posting};
use okf_cache::{Fact, Shelf};
use okf_evidence::Checker;
use okf_outline::{File, Repository};
use okf_stream::note;
use okf_text::vocabulary::Vocabulary;
use okf_text::{analyse, identifiers};
use serde::{Deserialize, Serialize};

use super::messages;
use crate::sources::{Source, Sources};

/// The second weight of a posting says where else than in its lines a passage has the word, by ranges that sums stay in.
pub const IN_OUTER: u16 = 1;
pub const IN_NAME: u16 = 32;
pub const IS_NAME: u16 = 1024;
/// The lines that belong to no symbol are cut into passages of so many.
const LOOSE_LINES: usize = 50;

/// What ranking needs to know of a passage.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Entry {
    from: u32,
    to: u32,
    pub length: u32,
}

impl Entry {
    pub fn lines(self) -> Lines {
        (self.from as usize, self.to as usize)
    }
}

/// The passages of one file. The first stands for its path, and has no lines.
#[derive(Default, Serialize, Deserialize)]
struct Facts {
    entries: Vec<Entry>,
    /// One line for each, which is empty unless it is a symbol.
    names: String,
}

pub struct Index {
    /// The number of the first file among the sources.
    pub first: usize,
    /// The passages of each file.
    pub files: Vec<Range<usize>>,
    pub entries: Vec<Entry>,
    pub postings: Vec<Vec<Posting>>,
    /// For each file, how much it has been worked on of late. That changes with no change to it, and is never kept.
    pub churn: Vec<f32>,
    names: Vec<String>,
}

impl Index {
    pub fn open(sources: &Sources, vocabulary: &Vocabulary) -> Index {
        let first = sources.all.partition_point(|it| !it.is_code);
        let mut gathered = Gathered::empty(vocabulary);
        for own in sources.all[first..].chunk_by(|a, b| Arc::ptr_eq(&a.root, &b.root)) {
            gathered.append(gather(own, vocabulary));
        }
        let (mut files, mut entries, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for facts in gathered.facts {
            files.push(entries.len()..entries.len() + facts.entries.len());
            entries.extend(facts.entries);
            names.push(facts.names);
        }
        Index {
            first,
            churn: super::churn::of(&sources.all[first..]),
            files,
            entries,
            postings: gathered.postings,
            names,
        }
    }

    pub fn file_of(&self, passage: usize) -> usize {
        self.files.partition_point(|it| it.end <= passage)
    }

    /// The passages of a file, each with its name.
    pub fn named(&self, file: usize) -> impl Iterator<Item = (usize, &str)> {
        self.files[file]
            .clone()
            .zip(self.names[file].lines())
            .skip(1)
    }

    pub fn name_of(&self, passage: usize) -> Option<&str> {
        let own = self.named(self.file_of(passage)).find(|it| it.0 == passage);
        own.map(|(_, name)| name).filter(|it| !it.is_empty())
    }

    /// The smallest passage of a file that has these lines, or else one that has the first of them.
    pub fn around(&self, file: usize, (from, to): Lines) -> Option<usize> {
        let has = |last: usize| {
            let holds = move |at: &usize| {
                self.entries[*at].lines().0 <= from && last <= self.entries[*at].lines().1
            };
            let all = self.files[file].clone().skip(1).filter(holds);
            all.min_by_key(|at| self.entries[*at].to - self.entries[*at].from)
        };
        has(to).or_else(|| has(from))
    }
}

/// The files of one wiki.
fn gather(sources: &[Source], vocabulary: &Vocabulary) -> Gathered<Facts> {
    let root = &sources[0].root;
    let files = Vec::from_iter(sources.iter().map(|it| it.found.location()));
    let shelf = Shelf::of_sources(&root.project, "symbols", &files, root.amendments());
    let repository = OnceLock::new();
    let read = || {
        Repository::read(&root.project, &files)
            .map_err(|it| note(format!("{it:#}; code is searched by its lines")))
    };
    postings::gather(&shelf, vocabulary, |at, counter| {
        let repository = repository.get_or_init(read).as_ref().ok();
        // One that `okf-code` leaves out is generated, or it has said why it cannot be read.
        let outline = repository.map_or(Some(None), |it| it.file(files[at]).map(Some));
        let text =
            outline.and_then(|_| super::excerpt::text_of(&Checker::of_copies(), &sources[at]));
        let facts = text.map(|text| describe(files[at], &text, outline.flatten(), counter));
        Fact {
            value: facts.unwrap_or_default(),
            lasts: repository.is_some(),
        }
    })
}

fn count(counter: &mut Counter, text: &str, weights: [u16; 2]) -> u32 {
    let mut length = 0;
    identifiers::each_word(text, |word| {
        length += 1;
        counter.add(word, weights);
    });
    length
}

fn count_line(counter: &mut Counter, line: &str) -> u32 {
    for message in messages::quoted_in(line) {
        messages::each_pair(message, |pair| counter.add(pair, [1, 0]));
    }
    count(counter, line, [1, 0])
}

/// Gives the words of a file to a counter. Each line counts for the innermost symbol that has it.
fn describe(path: &str, text: &str, outline: Option<&File>, counter: &mut Counter) -> Facts {
    let lines = Vec::from_iter(text.lines());
    let mut passages = Vec::from_iter(
        outline
            .into_iter()
            .flat_map(File::chief_symbols)
            .map(|it| (it.name.as_str(), it.span())),
    );
    // Overloads that stand together are one.
    passages.dedup_by(|next, kept| {
        let is_overload = next.0 == kept.0;
        kept.1.1 = if is_overload { next.1.1 } else { kept.1.1 };
        is_overload
    });
    let mut owners = vec![None; lines.len()];
    for (at, (_, (from, to))) in passages.iter().enumerate() {
        owners
            .iter_mut()
            .take(*to)
            .skip(from.saturating_sub(1))
            .for_each(|it| *it = Some(at));
    }
    for at in (0..lines.len()).filter(|at| !lines[*at].trim().is_empty()) {
        if owners[at].is_none() {
            let loose = owners[at..]
                .iter()
                .take(LOOSE_LINES)
                .take_while(|it| it.is_none())
                .count();
            owners[at..at + loose].fill(Some(passages.len()));
            passages.push(("", (at + 1, at + loose)));
        }
    }
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    count(counter, folder, [0, IN_OUTER]);
    count(counter, okf_outline::kinds::stem(name), [0, IN_NAME]);
    counter.end_text();
    let mut facts = Facts {
        entries: vec![Entry::default()],
        names: "\n".to_owned(),
    };
    for (at, (name, (from, to))) in passages.into_iter().enumerate() {
        let own =
            (from.saturating_sub(1)..to.min(lines.len())).filter(|line| owners[*line] == Some(at));
        let length = own.map(|line| count_line(counter, lines[line])).sum();
        let (outer, last) = name.rsplit_once('.').unwrap_or(("", name));
        count(counter, outer, [0, IN_OUTER]);
        count(counter, last, [0, IN_NAME]);
        // The whole name is the last word that a scan of it gives.
        let mut whole = String::new();
        analyse::scan(last, |word, _| word.clone_into(&mut whole));
        if !whole.is_empty() {
            counter.add(&whole, [0, IS_NAME]);
        }
        counter.end_text();
        facts.entries.push(Entry {
            from: from as u32,
            to: to as u32,
            length,
        });
        facts.names.extend([&name.replace(['\n', '\r'], " "), "\n"]);
    }
    facts
}
