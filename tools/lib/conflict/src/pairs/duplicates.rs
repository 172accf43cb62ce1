//! Two pages for one thing.

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Bundle, Page, PageRef};
use okf_cache::{Fact, Shelf};
use okf_stream::parallel;
use okf_text::analyse;
use okf_text::text;
use okf_text::vocabulary::Vocabulary;

use super::inverted::{Inverted, Texts};
use super::{Pair, Side, places_among};
use crate::signals::{self, Signal};

/// What may close the name of a company.
const LEGAL_FORMS: [&str; 12] = [
    "llc",
    "inc",
    "ltd",
    "gmbh",
    "corp",
    "plc",
    "llp",
    "co",
    "sa",
    "ag",
    "corporation",
    "limited",
];
/// The share of their terms that two pages need in common: to be twins by text alone, or to back up a likeness of names.
const SAME_TEXT: f64 = 0.7;
const LIKE_TEXT: f64 = 0.2;
/// A name that more pages share is a kind of page, such as "Overview".
const MOST_NAMESAKES: usize = 20;
/// Twins share most of their rare terms, and looking up the common ones would take longer with every page.
const TELLING_TERMS: usize = 24;
/// So many of the pages with the likest text are compared with a page.
const LIKEST: usize = 10;
/// So many pages are held at once.
const BATCH: usize = 4096;

/// What a page is compared by.
struct Profile {
    title: String,
    about: String,
    is_titled: bool,
    concept_type: String,
    /// The keys of the title, then of the aliases.
    names: Vec<String>,
    resource: Option<String>,
    terms: Vec<u32>,
}

impl Profile {
    fn of(file: &str, page: &Page, terms: BTreeSet<u32>) -> Profile {
        let title = page.title(file).to_owned();
        let about = page.description().map(|said| format!("{title}: {said}"));
        let names = std::iter::once(title.clone()).chain(page.aliases());
        let resource = page.front.text_of("resource");
        Profile {
            about: about.unwrap_or_else(|| title.clone()),
            is_titled: page.front.get("title").is_some() || page.opening_heading().is_some(),
            concept_type: page.concept_type().unwrap_or_default().to_lowercase(),
            names: names.map(|it| text::name_key(&text::fold(&it))).collect(),
            resource: resource.map(|resource| resource.trim_end_matches('/').to_owned()),
            terms: Vec::from_iter(terms),
            title,
        }
    }

    /// What a twin may share with it: a name, the first word of a name, or its resource.
    fn keys(&self) -> Vec<String> {
        let first_words = self.names.iter().filter_map(|name| name.split('-').next());
        let mut keys = self.names.clone();
        keys.extend(first_words.map(|word| format!("{word}…")));
        keys.extend(self.resource.clone());
        keys
    }
}

/// A page, if it is one that may have a twin.
fn read_prose(bundle: &Bundle, file: &str) -> Option<Page> {
    let page = bundle.read(file);
    // Two tables are two, however alike their columns are.
    (!page.is_deprecated() && !page.records_source() && !page.records_table()).then_some(page)
}

/// The pages of a wiki, by their names and by their text.
struct Index {
    /// For each concept; none for one that can have no twin.
    profiles: Vec<Option<Profile>>,
    by_key: BTreeMap<String, Vec<usize>>,
    bodies: Inverted,
}

impl Index {
    fn of(bundle: &Bundle, concepts: &[&str]) -> Index {
        let mut vocabulary = Vocabulary::default();
        let profiles = profiles(bundle, concepts, &mut vocabulary);
        let shelf = Shelf::open(&bundle.root.dir, "bodies", concepts);
        let (bodies, _) = Inverted::build(&shelf, &vocabulary, |file| {
            let page = read_prose(bundle, file);
            let mut value = Texts::default();
            value
                .texts
                .push(page.as_ref().map_or("", Page::body_text).to_owned());
            let lasts = page.is_none_or(|page| page.is_readable());
            Fact { value, lasts }
        });
        let mut by_key = BTreeMap::<String, Vec<usize>>::new();
        for (page, profile) in profiles.iter().enumerate() {
            for key in profile.iter().flat_map(Profile::keys) {
                by_key.entry(key).or_default().push(page);
            }
        }
        Index {
            profiles,
            by_key,
            bodies,
        }
    }

    /// The pages that are worth comparing with one. It may be among them itself.
    fn candidates(&self, own: &Profile) -> BTreeSet<usize> {
        let namesakes = own.keys().into_iter().map(|key| &self.by_key[&key]);
        let by_name = namesakes.filter(|pages| pages.len() <= MOST_NAMESAKES);
        let telling = self.bodies.rarest_shared(&own.terms, TELLING_TERMS);
        let likest = self.bodies.rank(&telling).into_iter().take(LIKEST);
        let by_text = likest.map(|(page, _)| page);
        by_name.flatten().copied().chain(by_text).collect()
    }
}

fn profiles(
    bundle: &Bundle,
    concepts: &[&str],
    vocabulary: &mut Vocabulary,
) -> Vec<Option<Profile>> {
    let read = |file| read_prose(bundle, file).map(|page| (analyse::terms(page.body_text()), page));
    let mut profiles = Vec::new();
    for batch in concepts.chunks(BATCH) {
        for (file, read) in batch.iter().zip(parallel::map(batch.to_vec(), read)) {
            profiles.push(read.map(|(terms, page)| {
                let terms = terms.into_iter().map(|term| vocabulary.add(term));
                Profile::of(file, &page, terms.collect())
            }));
        }
    }
    profiles
}

/// The `k` likeliest twins of each given page. A pair of two given pages comes once.
pub fn duplicates(bundle: &Bundle, given: &[PageRef], k: usize) -> Vec<Pair> {
    let concepts = bundle.concepts();
    let index = Index::of(bundle, &concepts);
    let given = BTreeSet::from_iter(places_among(&concepts, given));
    let side = |page: usize, Profile { title, about, .. }: &Profile| {
        Side::new(bundle, concepts[page], title, Some(1), about)
    };
    let twins_of = |page: usize| {
        let Some(own) = &index.profiles[page] else {
            return Vec::new();
        };
        let pair = |other: usize| {
            let is_paired_here = other > page || !given.contains(&other);
            let twin = index.profiles[other].as_ref().filter(|_| is_paired_here)?;
            let (signals, score) = compare(own, twin)?;
            let sides = [side(page, own), side(other, twin)];
            Some(Pair::new(bundle, sides, score, signals))
        };
        let mut pairs: Vec<Pair> = index.candidates(own).into_iter().filter_map(pair).collect();
        pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
        pairs.truncate(k);
        pairs
    };
    let twins = parallel::map(given.iter().copied().collect(), twins_of);
    twins.into_iter().flatten().collect()
}

/// Whether the keys of two names differ in a number or a sign, as those of C and C++ or of two years' fairs do.
fn are_numbered_apart(a: &str, b: &str) -> bool {
    fn marks(key: &str) -> Vec<&str> {
        let is_mark = |part: &&str| {
            part.contains(|c: char| c.is_ascii_digit()) || ["plus", "minus", "sharp"].contains(part)
        };
        key.split('-').filter(is_mark).collect()
    }
    marks(a) != marks(b)
}

/// Whether the titles of two pages name one thing, given the `likeness` of their text.
fn have_one_name(a: &Profile, b: &Profile, likeness: f64) -> bool {
    let is_alike = likeness >= LIKE_TEXT;
    let is_short_for = |short: &str, long: &str| {
        let rest = long.strip_prefix(short).and_then(|it| it.strip_prefix('-'));
        let last_word = rest.and_then(|rest| rest.rsplit('-').next());
        last_word.is_some_and(|last| {
            LEGAL_FORMS.contains(&last) || (a.concept_type == b.concept_type && is_alike)
        })
    };
    let (a, b) = (&a.names[0], &b.names[0]);
    let is_same = analyse::terms(a) == analyse::terms(b)
        && (a == b || a.len().abs_diff(b.len()) <= 4 && is_alike);
    is_same || is_short_for(a, b) || is_short_for(b, a)
}

/// What speaks for two pages being twins, and their score. None if nothing does.
fn compare(a: &Profile, b: &Profile) -> Option<(Vec<Signal>, f64)> {
    let is_shared = |term: &&u32| b.terms.binary_search(term).is_ok();
    let shared = a.terms.iter().filter(is_shared).count();
    let likeness = shared as f64 / (a.terms.len() + b.terms.len() - shared).max(1) as f64;
    let names_both = |name| b.names.contains(name);
    // Copies of one note differ in the numbers of their files.
    let are_copies = !a.is_titled && !b.is_titled && a.terms == b.terms;
    let are_apart = are_numbered_apart(&a.names[0], &b.names[0]) && !are_copies;
    if are_apart && !a.names.iter().any(names_both) {
        return None;
    }
    let has_alias = a.names[1..].iter().any(names_both) || b.names[1..].contains(&a.names[0]);
    let has_one_resource = a.resource.is_some() && a.resource == b.resource;
    let mut found = signals::holding([
        (Signal::Name, have_one_name(a, b, likeness)),
        (Signal::Alias, has_alias),
        (Signal::Resource, has_one_resource),
        (Signal::Text, likeness >= SAME_TEXT && shared >= 8),
    ]);
    if found.is_empty() {
        return None;
    }
    let score = ((found.len() as f64 + likeness) * 200.0).round() / 1000.0;
    found.push(Signal::Duplicate);
    Some((found, score))
}
