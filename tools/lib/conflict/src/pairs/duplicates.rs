//! Two pages for one thing.

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Bundle, PageRef};
use okf_cache::{Fact, Shelf};
use okf_stream::parallel;
use okf_text::analyse::{self, Vocabulary};
use okf_text::text;

use super::inverted::{Inverted, Texts};
use super::{Pair, Side};
use crate::signals::{self, Signal};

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

/// The `k` likeliest twins of each given page. A pair of two given pages comes once.
pub fn duplicates(bundle: &Bundle, given: &[PageRef], k: usize) -> Vec<Pair> {
    let (concepts, mut vocabulary) = (bundle.concepts(), Vocabulary::default());
    let prose = |file: &str| {
        // Two tables are two, however alike their columns are.
        Some(bundle.read(file))
            .filter(|page| !page.is_deprecated() && !page.records_source() && !page.records_table())
    };
    let mut profiles = Vec::new();
    for batch in concepts.chunks(4096) {
        for (file, read) in batch.iter().zip(parallel::map(batch.to_vec(), |file| {
            prose(file).map(|page| (analyse::terms(page.body_text()), page))
        })) {
            profiles.push(read.map(|(terms, page)| {
                let title = page.title(file).to_owned();
                Profile {
                    about: page
                        .description()
                        .map_or(title.clone(), |it| format!("{title}: {it}")),
                    is_titled: page.front.get("title").is_some()
                        || page.opening_heading().is_some(),
                    concept_type: page.concept_type().unwrap_or_default().to_lowercase(),
                    names: [title.clone()]
                        .iter()
                        .chain(&page.aliases())
                        .map(|name| text::name_key(&text::fold(name)))
                        .collect(),
                    resource: page
                        .front
                        .text_of("resource")
                        .map(|it| it.trim_end_matches('/').to_owned()),
                    terms: terms
                        .into_iter()
                        .map(|term| vocabulary.add(term))
                        .collect::<BTreeSet<_>>()
                        .into_iter()
                        .collect(),
                    title,
                }
            }));
        }
    }
    let shelf = Shelf::open(&bundle.root.dir, "bodies", &concepts);
    let (inverted, _) = Inverted::build(&shelf, &vocabulary, |file| {
        let page = prose(file);
        let lasts = page.as_ref().is_none_or(|page| page.is_readable());
        let texts = vec![
            page.map(|page| page.body_text().to_owned())
                .unwrap_or_default(),
        ];
        Fact {
            value: Texts {
                texts,
                ..Texts::default()
            },
            lasts,
        }
    });
    let keys_of = |profile: &Profile| -> Vec<String> {
        let first_words = profile
            .names
            .iter()
            .filter_map(|name| name.split('-').next())
            .map(|word| format!("{word}…"));
        profile
            .names
            .iter()
            .cloned()
            .chain(first_words)
            .chain(profile.resource.clone())
            .collect()
    };
    let mut by_key = BTreeMap::<String, Vec<usize>>::new();
    for (page, profile) in profiles.iter().enumerate() {
        profile
            .iter()
            .flat_map(keys_of)
            .for_each(|key| by_key.entry(key).or_default().push(page));
    }
    let given: BTreeSet<usize> = given
        .iter()
        .filter_map(|at| concepts.binary_search(&at.file.as_str()).ok())
        .collect();
    let twins_of = |page: usize| {
        let Some(own) = &profiles[page] else {
            return Vec::new();
        };
        let by_name = keys_of(own).into_iter().flat_map(|key| {
            Some(&by_key[&key])
                .filter(|it| it.len() <= MOST_NAMESAKES)
                .into_iter()
                .flatten()
                .copied()
        });
        let candidates: BTreeSet<usize> = by_name
            .chain(
                inverted
                    .rank(&inverted.rarest_shared(&own.terms, TELLING_TERMS))
                    .into_iter()
                    .take(10)
                    .map(|(number, _)| number),
            )
            .collect();
        let side = |page: usize, profile: &Profile| {
            Side::new(
                bundle,
                concepts[page],
                &profile.title,
                Some(1),
                &profile.about,
            )
        };
        let pair = |other: usize| {
            let twin = profiles[other]
                .as_ref()
                .filter(|_| other > page || !given.contains(&other) && other != page)?;
            let (signals, score) = compare(own, twin);
            (!signals.is_empty()).then(|| Pair {
                root: bundle.root.shown.clone(),
                this: side(page, own),
                other: side(other, twin),
                score,
                signals,
                likelihood: None,
                conflict: None,
                newer: None,
            })
        };
        let mut pairs: Vec<Pair> = candidates.into_iter().filter_map(pair).collect();
        pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
        pairs.truncate(k);
        pairs
    };
    parallel::map(given.iter().copied().collect(), twins_of)
        .into_iter()
        .flatten()
        .collect()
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

fn compare(a: &Profile, b: &Profile) -> (Vec<Signal>, f64) {
    let shared = a
        .terms
        .iter()
        .filter(|term| b.terms.binary_search(term).is_ok())
        .count();
    let likeness = shared as f64 / (a.terms.len() + b.terms.len() - shared).max(1) as f64;
    let is_short_for = |short: &str, long: &str| {
        let rest = long
            .strip_prefix(short)
            .and_then(|rest| rest.strip_prefix('-'));
        let is_company = |rest: &str| {
            rest.rsplit('-')
                .next()
                .is_some_and(|last| LEGAL_FORMS.contains(&last))
        };
        rest.is_some_and(|rest| {
            is_company(rest) || (a.concept_type == b.concept_type && likeness >= LIKE_TEXT)
        })
    };
    let (name_a, name_b) = (&a.names[0], &b.names[0]);
    let is_same_name = analyse::terms(name_a) == analyse::terms(name_b)
        && (name_a == name_b || name_a.len().abs_diff(name_b.len()) <= 4 && likeness >= LIKE_TEXT);
    // Copies of one note differ in the numbers of their files.
    let are_copies = !a.is_titled && !b.is_titled && a.terms == b.terms;
    if are_numbered_apart(name_a, name_b)
        && !are_copies
        && a.names.iter().all(|name| !b.names.contains(name))
    {
        return (Vec::new(), 0.0);
    }
    let mut found = signals::holding([
        (
            Signal::Name,
            is_same_name || is_short_for(name_a, name_b) || is_short_for(name_b, name_a),
        ),
        (
            Signal::Alias,
            a.names[1..].iter().any(|it| b.names.contains(it)) || b.names[1..].contains(name_a),
        ),
        (
            Signal::Resource,
            a.resource.is_some() && a.resource == b.resource,
        ),
        (Signal::Text, likeness >= SAME_TEXT && shared >= 8),
    ]);
    let score = ((found.len() as f64 + likeness) * 200.0).round() / 1000.0;
    if !found.is_empty() {
        found.push(Signal::Duplicate);
    }
    (found, score)
}
