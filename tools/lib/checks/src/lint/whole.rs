//! Rules that only the whole bundle can answer.

use okf_bundle::{Bundle, sidecar};
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use crate::Finding;
use crate::rules::*;

pub(super) static RULES: [&Rule; 4] =
    [&ORPHAN, &INDEX_INCOMPLETE, &NAME_COLLISION, &SIDECAR_ORPHAN];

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
        facts
            .targets
            .into_iter()
            .for_each(|position| marks[position] = true);
        self.links_by_name |= facts.traits.links_by_name;
        let position = self
            .bundle
            .position(file)
            .filter(|_| paths::is_concept(file) && !facts.traits.is_deprecated);
        self.records
            .extend(position.filter(|_| facts.traits.is_record));
        self.concepts
            .extend(position.map(|position| (position, facts.traits.title_key)));
    }

    pub fn findings(self) -> Vec<Finding> {
        let files = &self.bundle.files;
        // A folder is meant to be listed if it has an index, or if an index above lists some of it.
        let listed = files
            .iter()
            .zip(&self.indexed)
            .filter(|(file, indexed)| paths::is_index(file) || **indexed);
        let listed_folders: FxHashSet<&str> = listed.map(|(file, _)| paths::folder(file)).collect();
        let (mut findings, mut first_with_name) =
            (Vec::new(), FxHashMap::<String, &str>::default());
        for (position, title) in &self.concepts {
            let (file, folder) = (files[*position].as_str(), paths::folder(&files[*position]));
            let is_entrance = ["readme.md", "overview.md", "conventions.md"]
                .iter()
                .any(|it| file.eq_ignore_ascii_case(it));
            if !self.linked[*position]
                && self.concepts.len() > 1
                && !is_entrance
                && !self.records.contains(position)
            {
                findings.push(ORPHAN.at(file, 1, "no other concept links here"));
            }
            if !self.indexed[*position] && listed_folders.contains(folder) {
                findings.push(INDEX_INCOMPLETE.at(file, 1, "no index lists this page"));
            }
            if self.records.contains(position) {
                continue;
            }
            // One name in two folders is a fault only where links go by name, or the pages claim one title too.
            let name = text::fold_case(paths::name(file));
            let names = [
                Some((
                    text::fold_case(file),
                    "differs only in case or accents from",
                )),
                Some((
                    format!("\0{name}\0{}", if self.links_by_name { "" } else { title }),
                    "has the same name as",
                ))
                .filter(|_| name != "readme.md"),
                (!title.is_empty())
                    .then(|| (format!("{folder}\0{title}"), "has the same title as")),
            ];
            let twins: Vec<_> = names
                .into_iter()
                .flatten()
                .map(|(key, how)| (*first_with_name.entry(key).or_insert(file), how))
                .collect();
            findings.extend(
                twins
                    .iter()
                    .find(|(first, _)| *first != file)
                    .map(|(first, how)| NAME_COLLISION.at(file, 1, format!("it {how} {first}"))),
            );
        }
        findings
    }
}

pub(super) fn orphaned_sidecars(bundle: &Bundle) -> impl Iterator<Item = Finding> {
    let pages = sidecar::pages_with_sidecars(&bundle.root).into_iter();
    let orphans =
        pages.filter(|page| !bundle.store.has(page) && bundle.store.has(&sidecar::file_of(page)));
    orphans.map(|page| {
        SIDECAR_ORPHAN.at(
            &sidecar::file_of(&page),
            1,
            format!("there is no page {page}"),
        )
    })
}
