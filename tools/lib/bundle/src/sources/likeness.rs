//! Whether a file is an edited version of a source that the wiki has had.

use okf_text::hash::fixed_hash;
use okf_text::{analyse, limits, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{IMPORT, SourcePage, passages};
use crate::{Ledger, Page, Resource, Root, files, ledger};

/// What so many files have is a form that they fill in, and tells none of them apart.
const MANY_FILES: usize = 20;
/// An edit keeps this share of a text, as git has it too.
const KEPT: f32 = 0.5;
/// Two letters share a footer, and two invoices a form. So one with another title or date must have kept nearly all.
const KEPT_UNDER_OTHER_TITLE: f32 = 0.85;
/// A file that has stayed where it was may have kept less.
const KEPT_IN_PLACE: f32 = 0.2;
/// A long text has the few words of a short one by chance, so the short one must make up this share of it.
const LEAST_PART: f32 = 0.1;

/// The hashes by which texts are compared.
pub type Features = FxHashSet<u64>;

/// What the wiki has kept of a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    /// Its words, in a kept copy or an import.
    Words,
    /// Only the keys of the passages that a writer has read.
    Passages,
}

impl Memory {
    /// What is known of the text that a page records.
    pub fn of(root: &Root, record: &SourcePage) -> (Memory, Features) {
        if let Some(text) = kept_text(root, record) {
            return (Memory::Words, Memory::Words.features(&text));
        }
        let text = files::read_text(&root.path(&ledger::file_of(&record.page)), limits::LINE);
        let read = text
            .and_then(|it| Ledger::parse(&it))
            .unwrap_or_default()
            .read;
        (
            Memory::Passages,
            read.iter().map(|it| fixed_hash(it)).collect(),
        )
    }

    /// What a text has that such a memory can be held against.
    pub fn features(self, text: &str) -> Features {
        match self {
            Memory::Words => {
                let mut words = Vec::new();
                analyse::scan(text, |word, _| words.push(fixed_hash(word)));
                words
                    .windows(2)
                    .map(|it| it[0].rotate_left(1) ^ it[1])
                    .collect()
            }
            Memory::Passages => passages::of(text)
                .iter()
                .map(|it| fixed_hash(&it.key))
                .collect(),
        }
    }
}

/// The text of a source as the wiki last saw it: its kept copy, or else its import.
pub fn kept_text(root: &Root, record: &SourcePage) -> Option<String> {
    let read = |path: &std::path::Path| files::without_mark(root.read_named(path, limits::PAGE)?);
    let resource = Resource::parse(record.resource.as_ref()?);
    if resource.name() != record.source {
        return read(&resource.path(root).ok()?).ok();
    }
    let page = Page::parse(read(&root.path(&record.page)).ok()?);
    let (_, import) = page.body_text().split_once(&format!("<!-- {IMPORT} -->"))?;
    let (import, _) = import.rsplit_once(&format!("<!-- /{IMPORT} -->"))?;
    let title = page.title(&record.page);
    Some(format!("{title}\n{}", import.replace("[^source]", "")))
}

/// Whether a text has the title that a page records, and its date and author where the old text had those.
pub fn has_heading_of(root: &Root, record: &SourcePage, new: &str) -> bool {
    let page = Page::from_bytes(root.read_named(&root.path(&record.page), limits::PAGE));
    let (old, new) = (
        text::statement_key(&kept_text(root, record).unwrap_or_default()),
        text::statement_key(new),
    );
    let title = page.title(&record.page).trim_start_matches("Source: ");
    let stem = paths::name(&record.source)
        .rsplit_once('.')
        .map_or("", |(stem, _)| stem);
    let is_its_name = text::slug(title) == text::slug(stem) || record.source.ends_with(title);
    let facts = ["date", "author"]
        .iter()
        .filter_map(|key| page.front.text_of(key))
        .map(text::statement_key);
    let mut marks = facts
        .filter(|it| old.contains(it))
        .chain((!is_its_name).then(|| text::statement_key(title)));
    marks.all(|it| new.contains(&it))
}

/// Whether a new text has nearly all of the old one that a page records, under the same title, date and author.
pub fn is_version(root: &Root, record: &SourcePage, [old, new]: [&str; 2]) -> bool {
    let likeness = Likeness::of(&Memory::Words.features(old), &Memory::Words.features(new));
    likeness.share_of(likeness.old) >= KEPT_UNDER_OTHER_TITLE && has_heading_of(root, record, new)
}

/// What an old text and a new one have in common.
pub struct Likeness {
    shared: usize,
    old: usize,
    new: usize,
}

impl Likeness {
    pub fn of(old: &Features, new: &Features) -> Likeness {
        Likeness {
            shared: old.intersection(new).count(),
            old: old.len(),
            new: new.len(),
        }
    }

    /// From 0 to 1.
    pub fn score(&self) -> f32 {
        2.0 * self.shared as f32 / (self.old + self.new).max(1) as f32
    }

    fn share_of(&self, all: usize) -> f32 {
        self.shared as f32 / all.max(1) as f32
    }

    /// Whether the new one is the old one, edited in place.
    pub fn is_edit_in_place(&self) -> bool {
        self.share_of(self.old.min(self.new)) >= KEPT_IN_PLACE
    }

    /// Whether it is the old one, moved and edited. Under its old name it may also have been cut short.
    pub fn is_edit(&self, has_same_name: bool, has_same_heading: impl FnOnce() -> bool) -> bool {
        let kept = self.share_of(if has_same_name {
            self.old.min(self.new)
        } else {
            self.old
        });
        let is_alike = kept >= KEPT && self.share_of(self.new) >= LEAST_PART;
        is_alike && (self.share_of(self.old) >= KEPT_UNDER_OTHER_TITLE || has_same_heading())
    }
}

/// Some new texts, by their features.
pub struct Texts {
    having: FxHashMap<u64, Vec<usize>>,
    /// How many features each has that are not a form's.
    sizes: Vec<usize>,
}

impl Texts {
    pub fn new(all: Vec<Features>) -> Texts {
        let (mut having, mut sizes) = (FxHashMap::<u64, Vec<usize>>::default(), vec![0; all.len()]);
        for (at, features) in all.into_iter().enumerate() {
            features
                .into_iter()
                .for_each(|it| having.entry(it).or_default().push(at));
        }
        let telling = having.values().filter(|texts| texts.len() < MANY_FILES);
        telling.flatten().for_each(|at| sizes[*at] += 1);
        Texts { having, sizes }
    }

    /// The place of each text that has anything of an old one, with how alike they are.
    pub fn like(&self, old: &Features) -> Vec<(usize, Likeness)> {
        let having = old
            .iter()
            .map(|it| self.having.get(it).map_or(&[][..], Vec::as_slice));
        let telling = Vec::from_iter(having.filter(|texts| texts.len() < MANY_FILES));
        let mut counts = FxHashMap::<usize, usize>::default();
        for at in telling.iter().copied().flatten() {
            *counts.entry(*at).or_default() += 1;
        }
        let likeness = |at: usize, shared| Likeness {
            shared,
            old: telling.len(),
            new: self.sizes[at],
        };
        counts
            .into_iter()
            .map(|(at, shared)| (at, likeness(at, shared)))
            .collect()
    }
}
