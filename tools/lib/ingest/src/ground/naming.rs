//! The page of each section: the one that it has, or else a new one whose title says what it is about.
//!
//! Sections never share a page for sharing a name. "Simmering time" means one thing under Barley, and another under Quinoa.

use okf_bundle::Root;
use okf_text::{figures, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sections::section_key;
use crate::catalogue::{Catalogue, Entry, NewFiles};
use crate::import;
use crate::records::{About, Format, Section};
use crate::source::{name_in_words, path_as_title};

/// A longer title of a source is no help in the title of a page, and its file's name is taken instead.
const LONGEST_QUALIFIER: usize = 40;

/// A page, which need not exist yet.
pub struct Named {
    pub file: String,
    pub title: String,
    pub concept_type: String,
}

impl Named {
    fn of(entry: &Entry) -> Named {
        Named {
            file: entry.file.clone(),
            title: entry.title.clone(),
            concept_type: entry.concept_type.clone(),
        }
    }
}

/// Names the pages of one run.
pub struct Namer<'a> {
    root: &'a Root,
    catalogue: &'a Catalogue,
    files: NewFiles,
    by_section: FxHashMap<&'a str, &'a Entry>,
    /// The pages that lost their source before pages knew their sections.
    vacant: Vec<&'a Entry>,
    /// By their keys: the names that pages have, or have been given.
    taken: FxHashSet<String>,
    /// By their keys: how many sections of this run want each title.
    wanted: FxHashMap<String, usize>,
}

impl<'a> Namer<'a> {
    /// All that is coming must be known, so that the first section of a name is treated as the others are.
    pub fn new<'s>(
        root: &'a Root,
        catalogue: &'a Catalogue,
        coming: impl Iterator<Item = (&'s About, &'s [Section])>,
    ) -> Namer<'a> {
        let mut wanted = FxHashMap::default();
        for (source, sections) in coming {
            for section in sections.iter().filter(|it| !it.claims.is_empty()) {
                let key = text::name_key(&title(source, section, None));
                *wanted.entry(key).or_default() += 1;
            }
        }
        let entries = || catalogue.entries.iter();
        // Of two pages with one key, the current one comes last, and so counts.
        let (withdrawn, current) = (
            entries().filter(|it| it.is_deprecated),
            entries().filter(|it| !it.is_deprecated),
        );
        let by_section = withdrawn
            .chain(current)
            .filter_map(|entry| Some((entry.section.as_deref()?, entry)));
        let is_vacant =
            |it: &&Entry| it.is_section_page && it.cites.is_empty() && it.section.is_none();
        Namer {
            root,
            catalogue,
            files: catalogue.new_files(),
            by_section: by_section.collect(),
            vacant: entries().filter(is_vacant).collect(),
            taken: entries().flat_map(Entry::name_keys).collect(),
            wanted,
        }
    }

    /// The page that records a source.
    pub fn source_page(&mut self, source: &About) -> Named {
        let catalogue = self.catalogue;
        Named {
            file: catalogue.reference_page(self.root, source, &mut self.files),
            title: source.title.clone(),
            concept_type: "Source".into(),
        }
    }

    /// The page of each section of a source.
    pub fn section_pages(&mut self, source: &About, sections: &[Section]) -> Vec<Named> {
        let own = self.former_pages(source);
        let mut known = pages_by_opening(source, sections, &own);
        let mut used: FxHashSet<&str> = known.iter().flatten().map(|it| it.file.as_str()).collect();
        for ((at, section), known) in sections
            .iter()
            .enumerate()
            .zip(&mut known)
            .filter(|it| it.1.is_none())
        {
            let under_old_name = || {
                let old = source.moved_from.as_ref()?;
                let earlier = sections[..at]
                    .iter()
                    .filter(|it| it.headings == section.headings);
                self.by_section
                    .get(&*section_key(old, &section.headings, earlier.count()))
            };
            let by_key = self
                .by_section
                .get(&*section.key)
                .or_else(under_old_name)
                .copied();
            *known = by_key.filter(|entry| used.insert(&entry.file));
        }
        let mut pages = Vec::new();
        for (section, known) in sections.iter().zip(known) {
            // A page from format 0.1, or one whose section has moved under another heading, is known by its name.
            let name = text::name_key(name(source, section));
            let is_namesake = |entry: &&Entry| {
                // An alias is left by a person who has merged the page of this section into another.
                (!used.contains(&*entry.file) && is_called(entry, &name))
                    || entry.aliases.iter().any(|it| text::name_key(it) == name)
            };
            let entry = known.or_else(|| own.iter().copied().find(is_namesake));
            used.extend(entry.map(|entry| entry.file.as_str()));
            pages.push(entry.map_or_else(|| self.new_page(source, section), Named::of));
        }
        pages
    }

    /// The pages that may have been made for sections of a source. A new source has none.
    fn former_pages(&self, source: &About) -> Vec<&'a Entry> {
        let Some(reference) = self.catalogue.references.get(&source.file) else {
            return Vec::new();
        };
        let mut pages = self.catalogue.citing(reference);
        pages.retain(|page| page.is_section_page);
        pages.extend(&self.vacant);
        pages
    }

    fn new_page(&mut self, source: &About, section: &Section) -> Named {
        let (folder, concept_type) = match source.format {
            Format::Code => ("modules", "Module"),
            Format::Data => ("concepts", "Data"),
            Format::Markdown | Format::Text => ("concepts", "Concept"),
        };
        let mut title = self::title(source, section, None);
        let key = text::name_key(&title);
        // The title of code or data is its path, which no other has.
        if concept_type == "Concept"
            && (self.wanted.get(&key) > Some(&1) || !self.taken.insert(key))
        {
            let qualified = self::title(source, section, Some(&short_name(source, &title)));
            let numbered = (2..).map(|number| format!("{qualified} {number}"));
            let mut titles = [qualified.clone()].into_iter().chain(numbered);
            let free = titles.find(|title| self.taken.insert(text::name_key(title)));
            title = free.unwrap_or_default();
        }
        Named {
            file: self.files.take(self.root, folder, &title),
            title,
            concept_type: concept_type.to_owned(),
        }
    }
}

/// For each section, the one page of its name that opens as it does. That tells apart sections under one heading,
/// whatever their order.
fn pages_by_opening<'a>(
    source: &About,
    sections: &[Section],
    own: &[&'a Entry],
) -> Vec<Option<&'a Entry>> {
    let mut by_description = FxHashMap::<&str, Vec<&Entry>>::default();
    for entry in own {
        by_description
            .entry(&entry.description)
            .or_default()
            .push(entry);
    }
    let page_of = |section: &Section| {
        let name = text::name_key(name(source, section));
        let is_its_page =
            |pages: &Vec<&Entry>| matches!(pages[..], [only] if is_called(only, &name));
        let mut openings = section.claims.iter().map(|it| import::short(&it.statement));
        let opening = openings.find(|it| by_description.get(&**it).is_some_and(is_its_page))?;
        by_description.remove(&*opening)?.pop()
    };
    sections.iter().map(page_of).collect()
}

/// Whether a name with this key is that of a page's file, or its title with or without the words in brackets.
fn is_called(Entry { title, file, .. }: &Entry, key: &str) -> bool {
    let plain = title.rsplit_once(" (").map_or(&**title, |(plain, _)| plain);
    let names = [title, plain, paths::name(paths::id(file))];
    names.iter().any(|name| text::name_key(name) == key)
}

fn name<'a>(source: &'a About, section: &'a Section) -> &'a str {
    let own = section.headings.last();
    own.map_or(&source.title, |heading| unnumbered(heading))
}

/// The name of a section, with the headings that it stands under: "Simmering time (Barley)".
fn title(source: &About, section: &Section, of_source: Option<&str>) -> String {
    let above = &section.headings[..section.headings.len().saturating_sub(1)];
    let above = above.iter().map(|heading| unnumbered(heading));
    let context: Vec<&str> = of_source.into_iter().chain(above).collect();
    match context.is_empty() {
        true => name(source, section).to_owned(),
        false => format!("{} ({})", name(source, section), context.join(", ")),
    }
}

/// A few words for a source, to tell its "Setup" from another's. They are not the title that they qualify.
fn short_name(source: &About, title: &str) -> String {
    let lead = source.title.split([':', '(', '—', '|']).next();
    let lead = lead.unwrap_or_default().trim();
    let is_short = (1..=LONGEST_QUALIFIER).contains(&lead.chars().count());
    let lead = is_short.then(|| lead.to_owned());
    let mut names = lead.into_iter().chain([name_in_words(source.location())]);
    let fitting = names.find(|name| text::name_key(name) != text::name_key(title));
    fitting.unwrap_or_else(|| path_as_title(&source.file).to_owned())
}

/// A heading without the `4.1` in front of it. A year stays, and so does a quantity, after which no sentence starts.
fn unnumbered(heading: &str) -> &str {
    let Some((number, rest)) = heading.split_once(' ') else {
        return heading;
    };
    let is_short_number =
        |part: &str| part.len() <= 2 && part.bytes().all(|it| it.is_ascii_digit());
    let is_number = number.contains(['.', ')']) && number.split(['.', ')']).all(is_short_number);
    let has_unit = || {
        figures::read(heading)
            .first()
            .is_some_and(|it| it.unit.is_some() && it.span.len() > number.len())
    };
    let is_quantity =
        || !number.ends_with(['.', ')']) && (rest.starts_with(char::is_lowercase) || has_unit());
    if is_number && !is_quantity() {
        rest.trim()
    } else {
        heading
    }
}
