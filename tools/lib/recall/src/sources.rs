//! The sources of some wikis: which there are, their index, and their passages on demand.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::absence::Absences;
use okf_bundle::sources::SourcePage;
use okf_bundle::sources::content;
use okf_bundle::{Resource, Root, files};
use okf_cache::postings::{self, Counter, Gathered};
use okf_cache::{Fact, Shelf};
use okf_ingest::source::convert::Converters;
use okf_ingest::source::places::{self, Use};
use okf_ingest::source::{self, Document, Found, Skipped};
use okf_stream::{Cache, note, trouble};
use okf_text::language::Language;
use okf_text::vocabulary::Vocabulary;
use okf_text::{hash, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::index::{self, Index, Kind, Traits};
use crate::passage::Passage;
use crate::source_text;

pub struct Source {
    pub root: Arc<Root>,
    pub found: Found,
    /// The files that claims on it may be pinned to: itself, the text that the wiki keeps, and its copies.
    pub resources: Vec<String>,
    /// The source that stands for it: another one with the same text, or itself.
    pub original: usize,
    /// Whether it is part of a body of code. Those come after all others, and have an index of their own.
    pub is_code: bool,
    /// Whether a page records it.
    is_recorded: bool,
}

/// A source, read.
#[derive(Default)]
pub struct Text {
    pub title: String,
    pub passages: Vec<Passage>,
    language: Language,
    hash: u64,
    /// Whether the reading had something to say, which the next one must say again.
    has_failed: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Facts {
    hash: u64,
    traits: Vec<Traits>,
}

pub struct Sources {
    pub all: Vec<Source>,
    pub index: Index,
    /// By the absolute path of each file that a claim may be pinned to.
    by_path: FxHashMap<PathBuf, usize>,
    converters: Converters,
    texts: Cache<usize, Text>,
}

/// The sources that `okf-todo` finds, given the pages that record some, and those that a search has hit.
pub fn find(
    root: &Arc<Root>,
    named: &[PathBuf],
    hit: impl Iterator<Item = PathBuf>,
    records: &[&SourcePage],
) -> Result<Vec<Source>> {
    for place in named {
        place.metadata().with_context(|| root.show_path(place))?;
    }
    let mut operands = match named {
        [] => source::usual_places(root)?,
        named => named.to_vec(),
    };
    operands.extend(hit.filter(|path| root.permit(path).is_ok()));
    let recorded = records
        .iter()
        .map(|it| (it.source.as_str(), it.exported_in.as_deref()));
    let pinned_to = records
        .iter()
        .filter_map(|it| Some((&it.source, it.resource.as_ref()?)));
    let mut pinned_to: FxHashMap<&String, &String> = pinned_to.collect();
    let (mut recorded, absences) = (BTreeMap::from_iter(recorded), Absences::default());
    let mut found = places::survey(root, &operands, &recorded);
    let seen = FxHashSet::from_iter(found.iter().map(|(it, _)| it.file.clone()));
    for record in records
        .iter()
        .filter(|it| !seen.contains(&it.source) && it.is_missing(root, &absences))
    {
        if let Some((new, resource)) = root
            .moves()
            .0
            .get(&record.source)
            .zip(record.resource.as_ref())
        {
            pinned_to.insert(&new.file, resource);
            recorded.extend((!seen.contains(&new.file)).then_some((new.file.as_str(), None)));
        }
    }
    if recorded.len() > records.len() {
        found = places::survey(root, &operands, &recorded);
    }
    let source = |(found, role): (Found, Use)| {
        let own = Resource::in_project(&found.file).file;
        let kept = pinned_to
            .get(&found.file)
            .copied()
            .filter(|it| **it != own)
            .cloned();
        Source {
            root: root.clone(),
            is_recorded: pinned_to.contains_key(&found.file),
            resources: kept.into_iter().chain([own]).collect(),
            found,
            original: 0,
            is_code: role == Use::Code,
        }
    };
    Ok(found
        .into_iter()
        .filter(|(_, own)| *own != Use::Accessory)
        .map(source)
        .collect())
}

impl Source {
    /// The path that opens it from the current directory.
    pub fn path(&self) -> String {
        self.root.show_path(&self.found.path(&self.root))
    }

    fn read(&self, converters: &Converters) -> Text {
        match Document::open(&self.root, &self.found, converters) {
            Ok(document) => {
                let messages = document.messages();
                let document = document.into_shown(&self.root, None);
                let name = paths::name(self.found.location());
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                let passages = source_text::passages(&document, &messages);
                let start = Vec::from_iter(passages.iter().take(30).map(|it| it.text.as_str()));
                Text {
                    language: self.root.language_of_sources().of(&start.join("\n")),
                    passages,
                    // The same words on another day are news.
                    hash: hash::fixed_hash(&format!("{} {:?}", document.hash, messages.date)),
                    title: format!("{} {stem}", document.title),
                    has_failed: false,
                }
            }
            Err(error) if error.is::<Skipped>() => Text::default(),
            Err(error) => {
                let say = if files::is_disk_failure(&error) {
                    trouble
                } else {
                    note
                };
                say(format!("{}: not searched: {error:#}", self.path()));
                Text {
                    has_failed: true,
                    ..Text::default()
                }
            }
        }
    }
}

/// Calls `work` for the documents of each wiki, with their shelf for facts of this kind and the number of the first.
fn by_shelf(all: &[Source], kind: &str, mut work: impl FnMut(&Shelf, usize)) {
    let mut start = 0;
    let documents = &all[..all.partition_point(|it| !it.is_code)];
    for sources in documents.chunk_by(|a, b| Arc::ptr_eq(&a.root, &b.root)) {
        let files: Vec<&str> = sources.iter().map(|it| it.found.location()).collect();
        let project = &sources[0].root.project;
        let kind = &format!("{kind} {:?}", sources[0].root.language());
        work(
            &Shelf::of_sources(project, kind, &files, Converters::state(&sources[0].root)),
            start,
        );
        start += sources.len();
    }
}

impl Sources {
    pub fn open(mut all: Vec<Source>, vocabulary: &Vocabulary) -> Result<Sources> {
        let converters = Converters::downstream()?;
        let mut gathered = Gathered::empty(vocabulary);
        all.sort_by_key(|it| it.is_code);
        by_shelf(&all, "passages", |shelf, first| {
            let describe = |at: usize, counter: &mut Counter| {
                let text = all[first + at].read(&converters);
                counter.speak(text.language);
                let traits = index::describe(&text.title, &text.passages, counter);
                Fact {
                    value: Facts {
                        hash: text.hash,
                        traits,
                    },
                    lasts: !text.has_failed,
                }
            };
            gathered.append(postings::gather(shelf, vocabulary, describe));
        });
        gathered.facts.resize_with(all.len(), Facts::default);
        note_copies(&mut all, &gathered.facts);
        let mut by_path = FxHashMap::default();
        for source in &all {
            let resources = source.resources.iter().map(|it| Resource::parse(it));
            let pinned = resources.filter_map(|it| it.path(&source.root).ok());
            by_path.extend(
                pinned
                    .chain([source.found.path(&source.root)])
                    .map(|path| (path, source.original)),
            );
        }
        let traits = gathered.facts.into_iter().map(|it| it.traits).collect();
        Ok(Sources {
            all,
            index: Index::new(Kind::Sources, traits, gathered.postings),
            by_path,
            converters,
            texts: Cache::default(),
        })
    }

    pub fn by_shelf(&self, kind: &str, work: impl FnMut(&Shelf, usize)) {
        by_shelf(&self.all, kind, work);
    }

    /// The source that lies at an absolute path, or of which the wiki keeps the text there.
    pub fn at(&self, path: &std::path::Path) -> Option<usize> {
        self.by_path
            .get(path)
            .copied()
            .filter(|it| !self.is_unfetched(*it))
    }

    /// Whether a source is only a pointer of Git LFS, so that its import is all that there is of it.
    pub fn is_unfetched(&self, number: usize) -> bool {
        let source = &self.all[number];
        self.index.files[number].is_empty()
            && !source.is_code
            && source
                .found
                .read(&source.root)
                .is_ok_and(|it| content::pointed_to(&it).is_some())
    }

    /// Reads a source, and does not hold on to it.
    pub fn read(&self, number: usize) -> Text {
        match self.index.files[number].is_empty() {
            true => Text::default(),
            false => self.all[number].read(&self.converters),
        }
    }

    /// The passage of this number in the index, with its source. None if that has changed since.
    pub fn passage(&self, number: usize) -> Option<(&Source, Passage)> {
        let (source, at) = self.index.place_of(number);
        let text = self.texts.get(source, || self.read(source));
        Some((&self.all[source], text.passages.get(at)?.clone()))
    }
}

/// Of sources with the same text, the one that a page records stands for all, or else the one with the shortest name:
/// `a (1).md` is the copy.
fn note_copies(all: &mut [Source], facts: &[Facts]) {
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|at| (!all[*at].is_recorded, all[*at].found.location().len()));
    let mut originals = FxHashMap::default();
    for at in order {
        let original = match facts[at].traits.is_empty() {
            true => at,
            false => *originals.entry(facts[at].hash).or_insert(at),
        };
        all[at].original = original;
        if original != at {
            let resources = all[at].resources.clone();
            all[original].resources.extend(resources);
        }
    }
}
