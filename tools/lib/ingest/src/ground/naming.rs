//! The page of each section: the one that it has, or else a new one whose title says what it is about.
//!
//! Sections never share a page for sharing a name. "Simmering time" means one thing under Barley, and another under Quinoa.

use okf_bundle::Root;
use okf_text::{figures, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogue::{Catalogue, Entry, NewFiles};
use crate::records::{About, Format, Section};
use crate::source::name_in_words;

/// A longer title of a source is no help in the title of a page, and its file's name is taken instead.
const LONGEST_QUALIFIER: usize = 40;

/// A page, which need not exist yet.
pub struct Named {
    pub file: String,
    pub title: String,
    pub concept_type: String,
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
                *wanted
                    .entry(text::name_key(&title(source, section, None)))
                    .or_default() += 1;
            }
        }
        let entries = || catalogue.entries.iter();
        Namer {
            root,
            catalogue,
            files: catalogue.new_files(),
            by_section: entries()
                .filter_map(|it| Some((it.section.as_deref()?, it)))
                .collect(),
            vacant: entries()
                .filter(|it| it.is_section_page && it.cites.is_empty() && it.section.is_none())
                .collect(),
            taken: entries().flat_map(Entry::name_keys).collect(),
            wanted,
        }
    }

    /// The page that records a source.
    pub fn source_page(&mut self, source: &About) -> Named {
        Named {
            file: self
                .catalogue
                .reference_page(self.root, source, &mut self.files),
            title: source.title.clone(),
            concept_type: "Source".into(),
        }
    }

    /// The page of each section of a source.
    pub fn section_pages(&mut self, source: &About, sections: &[Section]) -> Vec<Named> {
        let known: Vec<Option<&Entry>> = sections
            .iter()
            .map(|it| self.by_section.get(&*it.key).copied())
            .collect();
        let reference = self.catalogue.references.get(&source.file);
        let citing = reference.map_or(Vec::new(), |it| self.catalogue.citing(it));
        let mut own: Vec<&Entry> = citing.into_iter().filter(|it| it.is_section_page).collect();
        own.extend(self.vacant.iter().filter(|_| reference.is_some()));
        let mut used: FxHashSet<&str> = known.iter().flatten().map(|it| it.file.as_str()).collect();
        let mut pages = Vec::new();
        for (section, known) in sections.iter().zip(known) {
            // A page from format 0.1, or one whose section has moved under another heading, is known by its name.
            let name = text::name_key(name(source, section));
            let is_namesake = |entry: &&&Entry| {
                let plain = entry
                    .title
                    .rsplit_once(" (")
                    .map_or(&*entry.title, |(plain, _)| plain);
                let names = [&entry.title, plain, paths::name(paths::id(&entry.file))];
                // An alias is left by a person who has merged the page of this section into another.
                (!used.contains(&*entry.file) && names.iter().any(|it| text::name_key(it) == name))
                    || entry.aliases.iter().any(|it| text::name_key(it) == name)
            };
            let entry = known.or_else(|| own.iter().find(is_namesake).copied());
            used.extend(entry.map(|it| it.file.as_str()));
            pages.push(match entry {
                Some(Entry {
                    file,
                    title,
                    concept_type,
                    ..
                }) => Named {
                    file: file.clone(),
                    title: title.clone(),
                    concept_type: concept_type.clone(),
                },
                None => self.new_page(source, section),
            });
        }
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
            title = titles
                .find(|it| self.taken.insert(text::name_key(it)))
                .unwrap_or_default();
        }
        let file = self.files.take(self.root, folder, &title);
        Named {
            file,
            title,
            concept_type: concept_type.to_owned(),
        }
    }
}

fn name<'a>(source: &'a About, section: &'a Section) -> &'a str {
    section
        .headings
        .last()
        .map_or(&source.title, |it| unnumbered(it))
}

/// The name of a section, with the headings that it stands under: "Simmering time (Barley)".
fn title(source: &About, section: &Section, of_source: Option<&str>) -> String {
    let above = section
        .headings
        .split_last()
        .map_or(&[][..], |(_, above)| above);
    let context: Vec<&str> = of_source
        .into_iter()
        .chain(above.iter().map(|it| unnumbered(it)))
        .collect();
    match context.is_empty() {
        true => name(source, section).to_owned(),
        false => format!("{} ({})", name(source, section), context.join(", ")),
    }
}

/// A few words for a source, to tell its "Setup" from another's. They are not the title that they qualify.
fn short_name(source: &About, title: &str) -> String {
    let lead = source
        .title
        .split([':', '(', '—', '|'])
        .next()
        .unwrap_or_default()
        .trim();
    let lead =
        Some(lead.to_owned()).filter(|it| (1..=LONGEST_QUALIFIER).contains(&it.chars().count()));
    let mut names = lead.into_iter().chain([name_in_words(source.location())]);
    let fitting = names.find(|name| text::name_key(name) != text::name_key(title));
    fitting.unwrap_or_else(|| source.file.trim_start_matches("../").to_owned())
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
