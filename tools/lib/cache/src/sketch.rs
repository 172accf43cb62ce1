//! Enough of every page to tell which few must be read for a question about one.

use okf_bundle::links::split_href;
use okf_bundle::{Bundle, Page, field_links};
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Fact, Shelf};

/// What the rules about the whole wiki ask of a page, besides where its links lead.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Traits {
    /// The key of the title in its frontmatter.
    pub title_key: String,
    pub links_by_name: bool,
    pub is_deprecated: bool,
    /// Whether a tool made it as the record of a source or a table.
    pub is_record: bool,
}

impl Traits {
    /// The traits of a page. `links_by_name` is left to whoever goes through its links.
    pub fn of(page: &Page) -> Traits {
        let title = page.front.text_of("title").unwrap_or_default();
        // In the path of a file every mark counts: `_utils.py` is not `utils.py`.
        let is_path =
            !title.contains(' ') && paths::extension(title).is_some() && title.contains(['/', '_']);
        let title_key = if is_path {
            text::fold_case(title)
        } else {
            text::name_key(title)
        };
        Traits {
            title_key,
            links_by_name: false,
            is_deprecated: page.is_deprecated(),
            is_record: page.records_source() || page.records_table(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Sketch {
    traits: Traits,
    /// The keys of its title and aliases.
    names: Vec<String>,
    /// The hashes of the names that its links end in. Where a link leads depends on other files, so that is not kept.
    leads: Vec<u32>,
    is_unreadable: bool,
}

fn lead(name: &str) -> u32 {
    xxh3_64(text::name_key(name).trim_end_matches("-md").as_bytes()) as u32
}

fn sketch(page: &Page, file: &str) -> Sketch {
    let (mut traits, mut leads) = (Traits::of(page), Vec::new());
    for link in field_links(page).iter().chain(page.links()) {
        traits.links_by_name |= link.by_name;
        let (written, _) = split_href(&link.href, link.by_name);
        let decoded = paths::decode(written);
        for path in [written]
            .into_iter()
            .chain((decoded != written).then_some(&*decoded))
        {
            leads.push(lead(paths::name(&paths::join("", path))));
            // A title may have a slash in it.
            leads.extend(
                (path.contains('/') && (link.by_name || !path.ends_with(".md")))
                    .then(|| lead(path)),
            );
        }
    }
    let is_unreadable = !page.is_readable();
    Sketch {
        traits,
        names: page.name_keys(file),
        leads,
        is_unreadable,
    }
}

/// The sketches of all pages of a bundle.
pub struct Sketches<'a> {
    bundle: &'a Bundle,
    pages: Vec<&'a str>,
    sketches: Vec<Sketch>,
}

impl<'a> Sketches<'a> {
    /// None for a wiki that is too small for a cache. The bundle is told the titles, so that it need not read them.
    pub fn of(bundle: &'a Bundle) -> Option<Sketches<'a>> {
        let pages = Some(bundle.pages()).filter(|pages| Shelf::is_worthwhile(pages.len()))?;
        let shelf = Shelf::open(
            &bundle.root.dir,
            &format!("links {:?}", bundle.root.version()),
            &pages,
        );
        let mut sketches = shelf.map(|at| {
            let value = sketch(&bundle.read(pages[at]), pages[at]);
            Fact {
                lasts: !value.is_unreadable,
                value,
            }
        });
        let mut names = sketches.iter_mut().map(|it| std::mem::take(&mut it.names));
        let of_file = |file: &String| {
            file.ends_with(".md")
                .then(|| names.next())
                .flatten()
                .unwrap_or_default()
        };
        bundle.note_names(bundle.files.iter().map(of_file).collect());
        Some(Sketches {
            bundle,
            pages,
            sketches,
        })
    }

    /// Every page with its traits, in order.
    pub fn traits(&self) -> impl Iterator<Item = (&'a str, &Traits)> {
        self.pages
            .iter()
            .copied()
            .zip(self.sketches.iter().map(|it| &it.traits))
    }

    /// The pages that may link to a concept, in order. No other page does.
    pub fn may_link_to(&self, concept: &str) -> Vec<&'a str> {
        let names = self.bundle.read(concept).name_keys(concept);
        let wanted: Vec<u32> = names
            .iter()
            .map(String::as_str)
            .chain([paths::name(concept)])
            .map(lead)
            .collect();
        let may_link = |(file, sketch): &(&&str, &Sketch)| {
            **file == concept
                || sketch.is_unreadable
                || sketch.leads.iter().any(|lead| wanted.contains(lead))
        };
        self.pages
            .iter()
            .zip(&self.sketches)
            .filter(may_link)
            .map(|(file, _)| *file)
            .collect()
    }
}
