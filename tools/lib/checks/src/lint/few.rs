//! The lint of a few pages of a large wiki, which reads only the pages that bear on them.

use std::collections::BTreeMap;

use okf_bundle::Part;
use okf_cache::sketch::Sketches;
use okf_text::{paths, text};

use super::whole::{self, Tally};
use super::{Facts, Lint};
use crate::Finding;

/// Each page costs a pass over all the sketches, so for more it is quicker to read the wiki.
const MOST_PAGES: usize = 200;

impl Lint<'_> {
    /// The findings in what the input named, by all the rules.
    pub fn run_on(&self, part: &Part) -> Vec<Finding> {
        let covers = |file: &str| part.covers(file);
        let is_few = part.folders.is_empty() && part.files.len() <= MOST_PAGES;
        let Some(sketches) = is_few.then(|| Sketches::of(self.bundle)).flatten() else {
            return self.run(&covers, true);
        };
        let mut findings = self.gather(&covers, None);
        if whole::RULES.iter().any(|rule| self.settings.wants(rule)) {
            let around = self.tally_around(part, &sketches).findings();
            findings.extend(around.into_iter().filter(|it| covers(&it.file)));
        }
        self.settings.grade(findings)
    }

    /// The facts of just enough pages to tell whether concepts and indexes link to these files.
    fn read_linking<'s>(
        &self,
        files: impl Iterator<Item = &'s str>,
        sketches: &'s Sketches,
    ) -> BTreeMap<&'s str, Facts> {
        let mut read = BTreeMap::<&str, Facts>::new();
        let mut leads_to = |from, position: usize| {
            let facts_of = || self.page(from, false, false, &Default::default()).1;
            let facts = read.entry(from).or_insert_with(facts_of);
            facts.targets.contains(&position)
        };
        for file in files {
            let Some(position) = self.bundle.position(file) else {
                continue;
            };
            let linking = sketches.may_link_to(file).into_iter();
            let (indexes, others): (Vec<_>, Vec<_>) = linking.partition(|it| paths::is_index(it));
            // One link of each kind settles the matter.
            others.into_iter().any(|from| leads_to(from, position));
            let own_index = paths::join(paths::folder(file), "index.md");
            let has_own_index = self.bundle.position(&own_index).is_some();
            if !indexes.into_iter().any(|from| leads_to(from, position)) && !has_own_index {
                // Any index may list its neighbours.
                for (index, _) in sketches.traits().filter(|(it, _)| paths::is_index(it)) {
                    leads_to(index, position);
                }
            }
        }
        read
    }

    /// A tally that says of the named pages what one of all pages would.
    fn tally_around(&self, part: &Part, sketches: &Sketches) -> Tally<'_> {
        let is_named = |file: &str| part.covers(file) && paths::is_concept(file);
        let named = Vec::from_iter(sketches.traits().filter(|(file, _)| is_named(file)));
        let files = || named.iter().map(|(file, _)| *file);
        let mut read = self.read_linking(files(), sketches);
        let names = Vec::from_iter(files().map(|file| text::fold_case(paths::name(file))));
        let is_title = |key: &str| named.iter().any(|(_, own)| own.title_key == key);
        let mut tally = Tally::new(self.bundle);
        let mut others = 0;
        for (file, traits) in sketches.traits() {
            let name = paths::name(file);
            let is_twin = names.iter().any(|own| folds_to(name, own))
                || (!traits.title_key.is_empty() && is_title(&traits.title_key));
            // Two more concepts tell the tally that a page is not alone in the wiki.
            let is_company = others < 2 && paths::is_concept(file) && !traits.is_deprecated;
            others += usize::from(is_company);
            tally.links_by_name |= traits.links_by_name;
            if let Some(facts) = read.remove(file) {
                tally.add(file, facts);
            } else if is_twin || is_company {
                let (targets, traits) = (Vec::new(), traits.clone());
                tally.add(file, Facts { targets, traits });
            }
        }
        tally
    }
}

/// Most names are ASCII, and those are compared with no allocation.
fn folds_to(name: &str, folded: &str) -> bool {
    if name.is_ascii() {
        name.eq_ignore_ascii_case(folded)
    } else {
        text::fold_case(name) == folded
    }
}
