//! The words of one page or passage, field by field.

use std::hash::BuildHasher;

use okf_bundle::sources::SourcePage;
use okf_bundle::{Page, PageRef, Passage};
use okf_cache::Fact;
use okf_cache::postings::Counter;
use okf_text::language::Language;
use okf_text::period::Period;
use okf_text::yaml::Node;
use okf_text::{mentions, paths, sieve, text};
use serde::{Deserialize, Serialize};

use super::weights::{self, BODY, HEADING, Name, OTHER_FIELD, Weights};

/// What ranking needs to know of a page.
#[derive(Default, Serialize, Deserialize)]
pub struct Document {
    /// The words in its body.
    pub length: u32,
    /// Whether it says that it is deprecated or has been replaced.
    pub has_stepped_down: bool,
    /// Whether it says that it replaces another.
    pub supersedes: bool,
    pub title: u64,
    pub file_name: u64,
    pub aliases: Vec<u64>,
    /// The keys by which prose may mention it.
    pub mention_keys: Vec<u64>,
    /// The `resource_hash` of each of its `sources`.
    pub cites: Vec<u32>,
    /// The source that it is the page of.
    pub record: Option<Box<SourcePage>>,
    pub is_section_page: bool,
    pub date: Option<Period>,
    pub language: Language,
}

impl Document {
    /// The share of the best score that it earns if the query is just this name.
    pub fn bonus_for(&self, name: u64) -> f32 {
        Name::Title.bonus() * f32::from(self.title == name)
            + Name::File.bonus() * f32::from(self.file_name == name)
            + Name::Alias.bonus() * f32::from(self.aliases.contains(&name))
    }
}

/// The hash by which a query and a name are compared.
pub fn name_hash(name: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(text::name_key(&text::fold(name)))
}

/// The hash by which the addresses of files are compared.
pub fn resource_hash(resource: &str) -> u32 {
    let (file, _) = resource.split_once('#').unwrap_or((resource, ""));
    rustc_hash::FxBuildHasher.hash_one(file) as u32
}

/// Counts the words of a text.
pub fn count(counter: &mut Counter, field: &str, each: Weights) {
    weights::numbers(field, each, |word, weights| counter.add(word, weights));
    counter.sift(field, |counter, stretch| {
        weights::words(stretch, each, |word, weights| counter.add(word, weights));
    });
}

fn count_values(counter: &mut Counter, node: &Node) {
    match node {
        Node::List(items) => items.iter().for_each(|item| count_values(counter, item)),
        Node::Map(entries) => entries.iter().for_each(|it| count_values(counter, &it.1)),
        _ => count(counter, node.text().unwrap_or_default(), OTHER_FIELD),
    }
}

/// The lines that look like headings, which are found much faster than by a scan.
fn headings(body: &str) -> impl Iterator<Item = &str> {
    let hashes = memchr::memchr_iter(b'#', body.as_bytes());
    let starts = hashes.filter(|at| *at == 0 || body.as_bytes()[at - 1] == b'\n');
    let lines = starts.filter_map(|at| body[at..].lines().next());
    lines.filter_map(|line| line.trim_start_matches('#').strip_prefix(' '))
}

pub fn of_page(at: &PageRef, counter: &mut Counter) -> Fact<Document> {
    // `chunks` has only hashes.
    const COUNTED: [&str; 6] = ["title", "aliases", "alias", "tags", "description", "chunks"];
    let page = at.read().noting_unreadable(at).without_line_links();
    let (title, aliases, body) = (page.title(&at.file), page.aliases(), page.body_text());
    let file_name = paths::name(at.id());
    let names = aliases.iter().map(String::as_str).chain([title]);
    let document = Document {
        length: sieve::count_words(body),
        has_stepped_down: page.has_stepped_down(),
        supersedes: page.front.get("supersedes").is_some(),
        title: name_hash(title),
        file_name: name_hash(file_name),
        aliases: aliases.iter().map(|alias| name_hash(alias)).collect(),
        mention_keys: names.flat_map(mentions::keys).collect(),
        cites: page
            .sources()
            .filter_map(|it| it.resource)
            .map(resource_hash)
            .collect(),
        record: SourcePage::of(&at.file, &page).map(Box::new),
        is_section_page: page.is_section_page(),
        date: page.date(&at.file),
        language: page.language(at.root.language()).language,
    };
    counter.speak(document.language);
    count(counter, body, BODY);
    let other_name = Some(file_name).filter(|_| document.file_name != document.title);
    weights::head(&page, title, &aliases, other_name, |field, each| {
        count(counter, field, each)
    });
    for (key, value) in page.front.entries() {
        if !COUNTED.contains(&key.as_str()) {
            count_values(counter, value);
        }
    }
    for heading in headings(body) {
        count(counter, heading, HEADING);
    }
    counter.end_text();
    Fact {
        value: document,
        lasts: page.is_readable(),
    }
}

pub fn of_passage(passage: &Passage, counter: &mut Counter) -> Fact<Document> {
    let language = passage.at.root.language_of_sources().of(&passage.text);
    counter.speak(language);
    count(counter, &passage.text, BODY);
    let heading = passage.heading.as_deref().unwrap_or_default();
    count(counter, heading, HEADING);
    // Every passage of a source has its title, so that tells them from other sources' and not from each other.
    let names = format!("{} {}", passage.title, paths::name(&passage.at.file));
    count(counter, &names, OTHER_FIELD);
    counter.end_text();
    Fact::lasting(Document {
        length: sieve::count_words(&passage.text),
        language,
        ..Document::default()
    })
}

/// A passage in the shape of a page.
pub fn as_page(passage: &Passage) -> Page {
    Page::plain(passage.text.clone())
}
