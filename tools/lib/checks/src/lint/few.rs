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
            findings.extend(
                self.tally_around(part, &sketches)
                    .findings()
                    .into_iter()
                    .filter(|it| covers(&it.file)),
            );
        }
        self.settings.grade(findings)
    }

    /// A tally that says of the named pages what one of all pages would.
    fn tally_around(&self, part: &Part, sketches: &Sketches) -> Tally<'_> {
        let mut read = BTreeMap::<&str, Facts>::new();
        let mut leads_to = |from, position: usize| {
            read.entry(from)
                .or_insert_with(|| self.page(from, false, false, &Default::default()).1)
                .targets
                .contains(&position)
        };
        let named: Vec<_> = sketches
            .traits()
            .filter(|(file, _)| part.covers(file) && paths::is_concept(file))
            .collect();
        for (file, _) in &named {
            let Some(position) = self.bundle.position(file) else {
                continue;
            };
            let (indexes, others): (Vec<&str>, Vec<&str>) = sketches
                .may_link_to(file)
                .into_iter()
                .partition(|it| paths::is_index(it));
            // One link of each kind settles the matter.
            others.into_iter().any(|from| leads_to(from, position));
            let has_own_index = self
                .bundle
                .position(&paths::join(paths::folder(file), "index.md"))
                .is_some();
            if !indexes.into_iter().any(|from| leads_to(from, position)) && !has_own_index {
                // Any index may list its neighbours.
                for (index, _) in sketches.traits().filter(|(it, _)| paths::is_index(it)) {
                    leads_to(index, position);
                }
            }
        }
        let names: Vec<String> = named
            .iter()
            .map(|(file, _)| text::fold_case(paths::name(file)))
            .collect();
        let (mut tally, mut others) = (Tally::new(self.bundle), 0);
        for (file, traits) in sketches.traits() {
            let name = paths::name(file);
            let is_namesake = |own: &String| {
                if name.is_ascii() {
                    name.eq_ignore_ascii_case(own)
                } else {
                    text::fold_case(name) == *own
                }
            };
            let is_twin = names.iter().any(is_namesake)
                || (!traits.title_key.is_empty()
                    && named
                        .iter()
                        .any(|(_, own)| own.title_key == traits.title_key));
            // Two more concepts tell the tally that a page is not alone in the wiki.
            let is_company = others < 2 && paths::is_concept(file) && !traits.is_deprecated;
            others += usize::from(is_company);
            tally.links_by_name |= traits.links_by_name;
            match read.remove(file) {
                Some(facts) => tally.add(file, facts),
                None if is_twin || is_company => tally.add(
                    file,
                    Facts {
                        targets: Vec::new(),
                        traits: traits.clone(),
                    },
                ),
                None => {}
            }
        }
        tally
    }
}
