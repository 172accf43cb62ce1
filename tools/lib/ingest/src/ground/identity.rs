//! Which page a topic belongs on: one that has its name and means the same thing, or else a new one.

use std::sync::Arc;

use okf_bundle::{Root, sidecar};
use okf_text::{analyse, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Topic;
use crate::catalogue::{Catalogue, Entry, REFERENCES};
use crate::records::{About, Format};
use crate::source::name_in_words;

/// A heading of only these words names a part of a document, and means something else in the next one.
const PARTS_OF_DOCUMENTS: &str = "abstract acknowledgements action agenda appendix attendees background changelog citations composition conclusion configuration contact contents context \
    contributing decisions definitions description details discussion dr example faq features further getting goals history idea install installation introduction \
    items layout licence license lifecycle limitations links methods motivation next non notes options overview pages prerequisites purpose questions quick reading \
    readme references related requirements resources results scope see setup sources start started steps summary terminology tl todo tools \
    troubleshooting usage wiki works";

/// A section that opens with one of these goes on about the subject of its document.
const PRONOUNS: [&str; 4] = ["It", "Its", "He", "She"];
/// Types that no one thing has two of.
const EXCLUSIVE_TYPES: [&str; 5] = ["Person", "Organization", "Product", "Place", "Event"];

pub struct Identities {
    pub root: Arc<Root>,
    catalogue: Catalogue,
    by_name: FxHashMap<String, Vec<usize>>,
    /// The terms of each entry that has been looked at.
    terms: FxHashMap<usize, FxHashSet<String>>,
    /// The entries that each source has fed in this run.
    fed: FxHashSet<(usize, String)>,
}

fn key(name: &str) -> String {
    let key = text::name_key(name);
    key.strip_prefix("the-").map(str::to_owned).unwrap_or(key)
}

fn is_part_of_document(heading: &str) -> bool {
    static TERMS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| analyse::terms(PARTS_OF_DOCUMENTS));
    heading.is_ascii() && analyse::terms(heading).iter().all(|term| TERMS.contains(term)) && heading.len() > 2
}

/// A few words for a source, to tell its "Setup" from another's.
fn short_name(source: &About) -> String {
    let lead = source.title.split([':', '(', '—', '|']).next().unwrap_or_default().trim();
    let name = name_in_words(&source.file);
    match () {
        _ if lead.chars().count() <= 40 && !lead.is_empty() && !is_part_of_document(lead) => lead.to_owned(),
        _ if is_part_of_document(&name) => source.file.trim_start_matches("../").to_owned(),
        _ => name,
    }
}

impl Identities {
    pub fn new(root: &Arc<Root>, catalogue: Catalogue) -> Identities {
        let mut by_name = FxHashMap::<String, Vec<usize>>::default();
        for (at, entry) in catalogue.entries.iter().enumerate() {
            // A drafted page that has been given another title still has its first as its file name.
            let first_title = entry.is_drafted.then(|| paths::name(paths::id(&entry.file)));
            let names = entry.aliases.iter().chain([&entry.title]).map(String::as_str).chain(first_title);
            names.for_each(|name| by_name.entry(key(name)).or_default().push(at));
        }
        Identities { root: root.clone(), catalogue, by_name, terms: FxHashMap::default(), fed: FxHashSet::default() }
    }

    /// The page that records a source.
    pub fn reference_page(&mut self, source: &About) -> String {
        let name = if matches!(source.format, Format::Code | Format::Data) {
            source.title.clone()
        } else {
            name_in_words(&source.file)
        };
        let known = self.catalogue.references.get(&source.file).map(|reference| reference.page.clone());
        known.unwrap_or_else(|| self.catalogue.new_file(&self.root, REFERENCES, &name))
    }

    /// The page for a topic, which is added to the catalogue if it is new.
    pub fn settle(&mut self, topic: &Topic, source: &About, is_named_by_model: bool) -> &Entry {
        let (qualified, own) = (format!("{} ({})", topic.title, short_name(source)), topic.title.clone());
        let opening = topic.claims.first().and_then(|it| it.statement.split(' ').next()).unwrap_or_default();
        let leans_on_document = !is_named_by_model
            && own != source.title
            && PRONOUNS.contains(&opening)
            && !topic.claims.iter().any(|it| text::fold(&it.statement).contains(&text::fold(&own)));
        let is_anothers =
            self.by_name.get(&key(&own)).is_some_and(|pages| !pages.iter().any(|at| self.is_fed(*at, source)));
        let (folder, concept_type, titles) = match source.format {
            Format::Code => ("modules", "Module", vec![source.title.clone()]),
            Format::Data if !is_named_by_model => ("concepts", "Data", vec![source.title.clone()]),
            _ if is_part_of_document(&own) || leans_on_document => {
                let keeps_name = !is_anothers
                    && (own == source.title || !is_part_of_document(&own))
                    && !self.by_name.contains_key(&key(&qualified));
                ("concepts", &*topic.concept_type, vec![if keeps_name { own } else { qualified }])
            }
            _ if is_named_by_model => (
                "concepts",
                &*topic.concept_type,
                vec![own.clone(), format!("{own} ({})", topic.concept_type.to_lowercase())],
            ),
            _ => ("concepts", &*topic.concept_type, vec![own, qualified]),
        };
        let name_terms = analyse::terms(&topic.title);
        let terms: FxHashSet<String> = topic
            .claims
            .iter()
            .flat_map(|it| analyse::terms(&it.statement))
            .filter(|it| !name_terms.contains(it))
            .collect();
        let mut namesakes = Vec::new();
        for (rank, title) in titles.iter().enumerate() {
            for at in self.by_name.get(&key(title)).cloned().unwrap_or_default() {
                // A qualified title already says which thing is meant.
                let is_exact = rank + 1 == titles.len()
                    && (source.format != Format::Code || self.catalogue.entries[at].title == *title);
                let fit = self.fit(at, topic, source, &terms, is_named_by_model).or(is_exact.then_some((false, 0)));
                namesakes.extend(fit.filter(|_| is_exact || titles.len() > 1).map(|fit| (fit, std::cmp::Reverse(at))));
            }
        }
        let at = namesakes.into_iter().max().map(|(_, at)| at.0).unwrap_or_else(|| {
            let title = titles.iter().find(|title| !self.by_name.contains_key(&key(title))).unwrap_or(&titles[0]);
            self.add(folder, concept_type, title)
        });
        self.terms.entry(at).or_default().extend(terms);
        self.fed.insert((at, source.file.clone()));
        &self.catalogue.entries[at]
    }

    fn is_fed(&self, at: usize, source: &About) -> bool {
        let known = self.catalogue.references.get(&source.file).and_then(|it| it.resource.clone());
        self.catalogue.entries[at].cites.contains(&known.unwrap_or_else(|| sidecar::resource_of(&source.file)))
            || self.fed.contains(&(at, source.file.clone()))
    }

    /// Whether a namesake already draws on this source, and how many terms they share. None for a homonym.
    fn fit(
        &mut self,
        at: usize,
        topic: &Topic,
        source: &About,
        terms: &FxHashSet<String>,
        is_named_by_model: bool,
    ) -> Option<(bool, usize)> {
        let (entry, is_fed) = (&self.catalogue.entries[at], self.is_fed(at, source));
        let known = self.terms.entry(at).or_insert_with(|| {
            self.root.page(&entry.file).read().statements().iter().flat_map(|it| analyse::terms(&it.text)).collect()
        });
        let shared = terms.iter().filter(|term| known.contains(*term)).count();
        let is_other_kind = entry.concept_type != topic.concept_type
            && [&entry.concept_type, &topic.concept_type].iter().all(|it| EXCLUSIVE_TYPES.contains(&it.as_str()));
        let has_nothing_in_common = shared == 0 && terms.len().min(known.len()) >= 3;
        // A heading is a weaker name than one that a model or a person chose.
        let is_homonym = if is_named_by_model {
            is_other_kind && shared * 5 < terms.len()
        } else {
            entry.is_drafted && has_nothing_in_common && !is_fed && entry.aliases.is_empty()
        };
        let is_closed =
            entry.concept_type == okf_bundle::computation::TYPE || (entry.is_deprecated && !entry.is_drafted);
        (!is_homonym && !is_closed).then_some((is_fed, shared))
    }

    fn add(&mut self, folder: &str, concept_type: &str, title: &str) -> usize {
        let file = self.catalogue.new_file(&self.root, folder, title.strip_suffix(".md").map_or(title, paths::name));
        let (aliases, description, cites) = Default::default();
        let (title, concept_type, at) = (title.to_owned(), concept_type.to_owned(), self.catalogue.entries.len());
        self.by_name.entry(key(&title)).or_default().push(at);
        self.catalogue.entries.push(Entry {
            file,
            title,
            aliases,
            concept_type,
            description,
            cites,
            is_deprecated: false,
            is_drafted: true,
        });
        at
    }
}
