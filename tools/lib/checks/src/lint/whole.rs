//! Rules that only the whole bundle can answer.

use okf_bundle::{Bundle, sidecar};
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use crate::Finding;
use crate::rules::*;

pub(super) static RULES: [&Rule; 4] =
    [&ORPHAN, &INDEX_INCOMPLETE, &NAME_COLLISION, &SIDECAR_ORPHAN];

/// The pages at which a reader starts, so that they need no link.
const ENTRANCES: [&str; 3] = ["readme.md", "overview.md", "conventions.md"];

pub(super) struct Tally<'a> {
    bundle: &'a Bundle,
    /// By the position of each file.
    linked: Vec<bool>,
    indexed: Vec<bool>,
    /// Each concept with its position and the key of its title. Deprecated ones are left out: nothing should lead there.
    concepts: Vec<(usize, String)>,
    pub links_by_name: bool,
    /// The pages of sources and tables. They share their names with what is compiled from them, and need no link before that.
    records: FxHashSet<usize>,
}

impl<'a> Tally<'a> {
    pub fn new(bundle: &'a Bundle) -> Tally<'a> {
        let none = vec![false; bundle.files.len()];
        Tally {
            bundle,
            linked: none.clone(),
            indexed: none,
            concepts: Vec::new(),
            links_by_name: false,
            records: FxHashSet::default(),
        }
    }

    pub fn add(&mut self, file: &str, facts: Facts) {
        let marks = if paths::is_index(file) {
            &mut self.indexed
        } else {
            &mut self.linked
        };
        for position in facts.targets {
            marks[position] = true;
        }
        let traits = facts.traits;
        self.links_by_name |= traits.links_by_name;
        if let Some(position) = self.bundle.position(file)
            && paths::is_concept(file)
            && !traits.is_deprecated
        {
            self.records.extend(traits.is_record.then_some(position));
            self.concepts.push((position, traits.title_key));
        }
    }

    /// A folder is meant to be listed if it has an index, or if an index above lists some of it.
    fn listed_folders(&self) -> FxHashSet<&str> {
        let files = self.bundle.files.iter().zip(&self.indexed);
        let listed = files.filter(|(file, indexed)| paths::is_index(file) || **indexed);
        listed.map(|(file, _)| paths::folder(file)).collect()
    }

    /// The keys that no other page should share with this one, each with what it means if one does.
    fn names(&self, file: &str, title: &str) -> [(Option<String>, &'static str); 3] {
        let name = text::fold_case(paths::name(file));
        // One name in two folders is a fault only where links go by name, or the pages claim one title too.
        let claimed = if self.links_by_name { "" } else { title };
        let by_path = Some(text::fold_case(file));
        let by_name = (name != "readme.md").then(|| format!("\0{name}\0{claimed}"));
        let by_title = (!title.is_empty()).then(|| format!("{}\0{title}", paths::folder(file)));
        [
            (by_path, "differs only in case or accents from"),
            (by_name, "has the same name as"),
            (by_title, "has the same title as"),
        ]
    }

    pub fn findings(self) -> Vec<Finding> {
        let listed_folders = self.listed_folders();
        let mut findings = Vec::new();
        let mut first_with_name = FxHashMap::<String, &str>::default();
        for (position, title) in &self.concepts {
            let file = self.bundle.files[*position].as_str();
            let is_entrance = ENTRANCES.iter().any(|it| file.eq_ignore_ascii_case(it));
            let is_record = self.records.contains(position);
            if !self.linked[*position] && self.concepts.len() > 1 && !is_entrance && !is_record {
                findings.push(ORPHAN.at(file, 1, "no other concept links here"));
            }
            if !self.indexed[*position] && listed_folders.contains(paths::folder(file)) {
                findings.push(INDEX_INCOMPLETE.at(file, 1, "no index lists this page"));
            }
            if is_record {
                continue;
            }
            // All its names are entered, though only the first collision is told.
            let owners = self
                .names(file, title)
                .map(|(key, how)| Some((*first_with_name.entry(key?).or_insert(file), how)));
            let twin = owners.iter().flatten().find(|(first, _)| *first != file);
            if let Some((first, how)) = twin {
                findings.push(NAME_COLLISION.at(file, 1, format!("it {how} {first}")));
            }
        }
        findings
    }
}

pub(super) fn orphaned_sidecars(bundle: &Bundle) -> impl Iterator<Item = Finding> {
    let pages = sidecar::pages_with_sidecars(&bundle.root).into_iter();
    let orphans =
        pages.filter(|page| !bundle.store.has(page) && bundle.store.has(&sidecar::file_of(page)));
    let is_adopted = |page: &String| bundle.root.renames().values().any(|old| old == page);
    orphans.filter(move |it| !is_adopted(it)).map(|page| {
        let message = format!("there is no page {page}");
        SIDECAR_ORPHAN.at(&sidecar::file_of(&page), 1, message)
    })
}
