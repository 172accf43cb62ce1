//! Which page a topic belongs on: one that has its name and means the same thing, or else a new one.

use std::sync::Arc;

use okf_bundle::{Root, sidecar};
use okf_text::{analyse, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Topic;
use crate::catalogue::{Catalogue, Entry};
use crate::records::{About, Format};
use crate::source::name_in_words;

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
    /// For each name in this run, the one source that uses it; none if several do.
    users: FxHashMap<String, Option<String>>,
}

fn key(name: &str) -> String {
    let key = text::name_key(name);
    key.strip_prefix("the-").map(str::to_owned).unwrap_or(key)
}

/// Whether a section speaks of the thing that its heading names. One that does not, as "Deployment: It runs in Dublin",
/// is about its document's subject, and its heading means something else in the next document.
fn names_its_subject(topic: &Topic) -> bool {
    let heading = analyse::terms(&topic.title);
    let has_heading = |claim: &crate::records::Claim| {
        let terms = analyse::terms(&claim.statement);
        heading.iter().all(|term| terms.contains(term))
    };
    topic.claims.first().is_some_and(has_heading)
}

/// A few words for a source, to tell its "Setup" from another's. The first of them that is not the heading itself.
fn short_name(source: &About, heading: &str) -> String {
    let lead = source
        .title
        .split([':', '(', '—', '|'])
        .next()
        .unwrap_or_default()
        .trim();
    let location = source
        .exported
        .as_ref()
        .map_or(&source.file, |(path, _)| path);
    let names = [
        Some(lead.to_owned()).filter(|it| (1..=40).contains(&it.chars().count())),
        Some(name_in_words(location)),
    ];
    let fitting = names
        .into_iter()
        .flatten()
        .find(|name| key(name) != key(heading));
    fitting.unwrap_or_else(|| source.file.trim_start_matches("../").to_owned())
}

impl Identities {
    pub fn new(root: &Arc<Root>, catalogue: Catalogue) -> Identities {
        let mut by_name = FxHashMap::<String, Vec<usize>>::default();
        for (at, entry) in catalogue.entries.iter().enumerate() {
            // A drafted page that has been given another title still has its first as its file name.
            let first_title = entry
                .is_drafted
                .then(|| paths::name(paths::id(&entry.file)));
            let names = entry
                .aliases
                .iter()
                .chain([&entry.title])
                .map(String::as_str)
                .chain(first_title);
            names.for_each(|name| by_name.entry(key(name)).or_default().push(at));
        }
        Identities {
            root: root.clone(),
            catalogue,
            by_name,
            terms: FxHashMap::default(),
            fed: FxHashSet::default(),
            users: FxHashMap::default(),
        }
    }

    /// The page that records a source.
    pub fn reference_page(&mut self, source: &About) -> String {
        self.catalogue.reference_page(&self.root, source)
    }

    /// Notes that a source will use a name, so that the first to use it is treated as the others are.
    pub fn expect(&mut self, name: &str, source: &About) {
        let user = self
            .users
            .entry(key(name))
            .or_insert_with(|| Some(source.file.clone()));
        *user = user.take().filter(|file| *file == source.file);
    }

    /// The page for a topic, which is added to the catalogue if it is new.
    ///
    /// First the titles that the page may have are listed, the plainest first: "Mercury", then "Mercury (Planets)".
    /// Each page of such a title is a namesake. One that this source has fed before wins, then the one that shares the
    /// most words with the topic; a homonym, which shares none, drops out. With no namesake left, the first title that
    /// is free makes a new page. So a second reading of a source finds the pages of the first, and none is renamed.
    pub fn settle(&mut self, topic: &Topic, source: &About, is_named_by_model: bool) -> &Entry {
        let own = topic.title.clone();
        let qualified = format!("{own} ({})", short_name(source, &own));
        let opening = topic
            .claims
            .first()
            .and_then(|it| it.statement.split(' ').next())
            .unwrap_or_default();
        let leans_on_document = !is_named_by_model
            && own != source.title
            && PRONOUNS.contains(&opening)
            && !topic
                .claims
                .iter()
                .any(|it| text::fold(&it.statement).contains(&text::fold(&own)));
        let bearers = self.by_name.get(&key(&own)).map_or(&[][..], Vec::as_slice);
        // A page that has lost all its sources waits for them to return.
        let is_vacant =
            |entry: &Entry| entry.is_drafted && entry.is_deprecated && entry.cites.is_empty();
        let is_ours = bearers
            .iter()
            .any(|at| self.is_fed(*at, source) || is_vacant(&self.catalogue.entries[*at]));
        // A person who made a page of this name, or gave it as an alias, has said what the name means.
        let is_meant = bearers
            .iter()
            .map(|at| &self.catalogue.entries[*at])
            .any(|it| !it.is_drafted || key(&it.title) != key(&own));
        let is_part_of_document = !is_named_by_model && !is_meant && !names_its_subject(topic);
        let is_shared = !bearers.is_empty() || self.users.get(&key(&own)) == Some(&None);
        let has_qualified_page = self.by_name.contains_key(&key(&qualified));
        let (folder, concept_type, titles) = match source.format {
            Format::Code => ("modules", "Module", vec![source.title.clone()]),
            Format::Data if !is_named_by_model => ("concepts", "Data", vec![source.title.clone()]),
            _ if is_part_of_document
                || leans_on_document
                || (has_qualified_page && !is_ours && !is_named_by_model) =>
            {
                let keeps_name = is_ours || (!is_shared && !has_qualified_page);
                (
                    "concepts",
                    &*topic.concept_type,
                    vec![if keeps_name { own } else { qualified }],
                )
            }
            _ if is_named_by_model => (
                "concepts",
                &*topic.concept_type,
                vec![
                    own.clone(),
                    format!("{own} ({})", topic.concept_type.to_lowercase()),
                ],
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
                    && (source.format != Format::Code
                        || self.catalogue.entries[at].title == *title);
                let fit = self
                    .fit(at, topic, source, &terms, is_named_by_model)
                    .or(is_exact.then_some((false, 0)));
                namesakes.extend(
                    fit.filter(|_| is_exact || titles.len() > 1)
                        .map(|fit| (fit, std::cmp::Reverse(at))),
                );
            }
        }
        let at = namesakes
            .into_iter()
            .max()
            .map(|(_, at)| at.0)
            .unwrap_or_else(|| {
                let title = titles
                    .iter()
                    .find(|title| !self.by_name.contains_key(&key(title)))
                    .unwrap_or(&titles[0]);
                self.add(folder, concept_type, title)
            });
        self.terms.entry(at).or_default().extend(terms);
        self.fed.insert((at, source.file.clone()));
        &self.catalogue.entries[at]
    }

    fn is_fed(&self, at: usize, source: &About) -> bool {
        let known = self
            .catalogue
            .references
            .get(&source.file)
            .and_then(|it| it.resource.clone());
        self.catalogue.entries[at]
            .cites
            .contains(&known.unwrap_or_else(|| sidecar::resource_of(&source.file)))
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
            self.root
                .page(&entry.file)
                .read()
                .statements()
                .iter()
                .flat_map(|it| analyse::terms(&it.text))
                .collect()
        });
        let shared = terms.iter().filter(|term| known.contains(*term)).count();
        let is_other_kind = entry.concept_type != topic.concept_type
            && [&entry.concept_type, &topic.concept_type]
                .iter()
                .all(|it| EXCLUSIVE_TYPES.contains(&it.as_str()));
        let has_nothing_in_common = shared == 0 && terms.len().min(known.len()) >= 3;
        // A heading is a weaker name than one that a model or a person chose.
        let is_homonym = if is_named_by_model {
            is_other_kind && shared * 5 < terms.len()
        } else {
            entry.is_drafted && has_nothing_in_common && !is_fed && entry.aliases.is_empty()
        };
        let is_closed = entry.concept_type == okf_bundle::computation::TYPE
            || (entry.is_deprecated && !entry.is_drafted);
        (!is_homonym && !is_closed).then_some((is_fed, shared))
    }

    fn add(&mut self, folder: &str, concept_type: &str, title: &str) -> usize {
        let file = self.catalogue.new_file(
            &self.root,
            folder,
            title.strip_suffix(".md").map_or(title, paths::name),
        );
        let (aliases, description, cites) = Default::default();
        let (title, concept_type, at) = (
            title.to_owned(),
            concept_type.to_owned(),
            self.catalogue.entries.len(),
        );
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
            tags: Vec::new(),
            links_by_name: false,
        });
        at
    }
}
