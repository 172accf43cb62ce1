//! Counting the wanted terms in one page, field by field.

use std::hash::BuildHasher;

use okf_bundle::{Page, PageRef, files};
use okf_stream::trouble;
use okf_text::analyse::{self, Matcher, Part, Vocabulary};
use okf_text::{limits, paths, text};

/// What one mention is worth, beside one in the body.
const TITLE: f32 = 3.0;
const ALIAS: f32 = 2.0;
const TAG: f32 = 2.0;
const DESCRIPTION: f32 = 1.5;
const HEADING: f32 = 1.0;

/// What ranking needs to know of a page.
pub struct Document {
    pub at: PageRef,
    /// The words in its body.
    pub length: u32,
    /// Whether it is deprecated or has been replaced.
    pub is_superseded: bool,
    /// Whether it says that it replaces another.
    pub supersedes: bool,
    /// The hashes of its names, each with the share of the best score that a query of just that name earns.
    pub names: Vec<(u64, f32)>,
}

/// The hash by which a query and a name are compared.
pub fn name_hash(name: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(text::name_key(&text::fold(name)))
}

/// Reads a page, or a raw source of any text format.
pub fn load(at: &PageRef) -> Page {
    let page = if at.file.ends_with(".md") {
        at.read()
    } else {
        let text = files::read(&at.root.path(&at.file), limits::PAGE)
            .and_then(|bytes| Ok(files::decode(bytes)?));
        if let Some(error) = text
            .as_ref()
            .err()
            .filter(|error| files::is_disk_failure(error))
        {
            trouble(format!("{}: {error}", at.path()));
        }
        text.map_or_else(|error| Page::from_bytes(Err(error)), Page::plain)
    };
    page.noting_unreadable(at)
}

pub struct Counter<'a> {
    matcher: Matcher<'a>,
    counts: rustc_hash::FxHashMap<u32, (f32, f32)>,
}

impl Counter<'_> {
    pub fn new(vocabulary: &Vocabulary) -> Counter<'_> {
        Counter {
            matcher: vocabulary.matcher(),
            counts: Default::default(),
        }
    }

    /// The document, and for each term in it the count in its body and the weight in its other fields.
    pub fn read(&mut self, at: PageRef) -> (Document, Vec<(u32, f32, f32)>) {
        let page = load(&at);
        let (title, aliases, body) = (page.title(&at.file), page.aliases(), page.body_text());
        self.count(title, TITLE);
        self.count(&aliases.join("\n"), ALIAS);
        self.count(&page.tags().join("\n"), TAG);
        self.count(page.description().unwrap_or_default(), DESCRIPTION);
        let hashes = memchr::memchr_iter(b'#', body.as_bytes())
            .filter(|at| *at == 0 || body.as_bytes()[at - 1] == b'\n');
        for heading in hashes.filter_map(|at| {
            body[at..]
                .lines()
                .next()?
                .trim_start_matches('#')
                .strip_prefix(' ')
        }) {
            self.count(heading, HEADING);
        }
        let mut length = 0u32;
        analyse::scan(body, |word, part| {
            length += u32::from(part == Part::Word);
            if let Some(term) = self.matcher.term(word) {
                self.counts.entry(term).or_default().0 += 1.0;
            }
        });
        let aliases = aliases.iter().map(|alias| (alias.as_str(), 0.3));
        let names = if self.counts.is_empty() {
            Vec::new()
        } else {
            [(title, 1.0), (paths::name(at.id()), 0.2)]
                .into_iter()
                .chain(aliases)
                .map(|(name, bonus)| (name_hash(name), bonus))
                .collect()
        };
        let counts = self
            .counts
            .drain()
            .map(|(term, (body, other))| (term, body, other))
            .collect();
        (
            Document {
                length,
                is_superseded: page.has_stepped_down(),
                supersedes: page.front.get("supersedes").is_some(),
                names,
                at,
            },
            counts,
        )
    }

    fn count(&mut self, field: &str, weight: f32) {
        analyse::scan(field, |word, _| {
            if let Some(term) = self.matcher.term(word) {
                self.counts.entry(term).or_default().1 += weight;
            }
        });
    }
}
