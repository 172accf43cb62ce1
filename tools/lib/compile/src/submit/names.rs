//! The `[[names]]` of a reply, as links in the wiki's own style.

use std::collections::{BTreeMap, BTreeSet};

use okf_ingest::catalogue::Entry;
use okf_text::markdown::{self, Link};
use okf_text::{paths, text};

use crate::wiki::Wiki;

/// So many pages are looked at to tell the style.
const SAMPLE: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    ByName,
    FromRoot,
    Relative,
}

/// The pages as they will be, by every name that they have.
pub struct Names {
    files: BTreeMap<String, Vec<String>>,
    /// By the file of each.
    titles: BTreeMap<String, String>,
    style: Style,
    /// The file names of the pages of sources, which a bare name might mean instead.
    source_pages: BTreeSet<String>,
}

/// What a page is called: its title and its aliases.
pub fn keys_of(entry: &Entry) -> impl Iterator<Item = String> {
    entry
        .aliases
        .iter()
        .chain([&entry.title])
        .map(|name| text::name_key(name))
}

impl Names {
    pub fn new<'a>(
        wiki: &Wiki,
        pages: impl Iterator<Item = &'a Entry>,
        source_pages: impl Iterator<Item = &'a String>,
    ) -> Names {
        let source_pages = source_pages
            .map(|file| text::fold_case(paths::name(paths::id(file))))
            .collect();
        let mut files = BTreeMap::<String, Vec<String>>::new();
        let mut pages: Vec<&Entry> = pages.collect();
        pages.sort_by_key(|entry| (entry.is_deprecated, entry.is_drafted));
        for entry in &pages {
            for key in keys_of(entry).chain([text::name_key(paths::id(&entry.file))]) {
                files.entry(key).or_default().push(entry.file.clone());
            }
        }
        for entry in &pages {
            files
                .entry(text::name_key(paths::name(paths::id(&entry.file))))
                .or_default()
                .push(entry.file.clone());
        }
        Names {
            titles: pages
                .iter()
                .map(|it| (it.file.clone(), markdown::escape::prose(&it.title)))
                .collect(),
            files,
            source_pages,
            style: style_of(wiki),
        }
    }

    pub fn page(&self, name: &str) -> Option<&str> {
        Some(self.files.get(&text::name_key(paths::id(name)))?.first()?)
    }

    /// The link as it is written in the page `from`; none if no page has the name.
    pub fn spell(&self, link: &Link, from: &str, is_in_table: bool) -> Option<String> {
        let (name, rest) = okf_bundle::links::split_href(&link.href, true);
        let file = if name.is_empty() {
            from
        } else {
            self.page(name)?
        };
        let label = if link.text == link.href && !name.is_empty() {
            // A path is no word of a sentence.
            let is_path = name.contains('/')
                && paths::id(name) == paths::id(file)
                && self.style != Style::ByName;
            self.titles
                .get(file)
                .filter(|_| is_path)
                .map_or(name, String::as_str)
        } else {
            &link.text
        };
        if file == from && rest.is_empty() {
            return Some(label.to_owned());
        }
        let anchor = rest.strip_prefix('#').map_or(String::new(), |heading| {
            format!("#{}", markdown::anchor(heading))
        });
        Some(match self.style {
            Style::Relative => {
                format!(
                    "[{label}]({}{anchor})",
                    paths::encode(&paths::relative(paths::folder(from), file))
                )
            }
            Style::FromRoot => format!("[{label}](/{}{anchor})", paths::encode(file)),
            // Obsidian goes by file names, and knows nothing of titles.
            Style::ByName => {
                let stem = paths::name(paths::id(file));
                let is_unique = self
                    .files
                    .get(&text::name_key(stem))
                    .is_some_and(|all| all.iter().all(|it| it == file));
                let target = if is_unique && !self.source_pages.contains(&text::fold_case(stem)) {
                    stem
                } else {
                    paths::id(file)
                };
                let bar = if is_in_table { "\\|" } else { "|" };
                if text::fold_case(target) == text::fold_case(label) {
                    format!("[[{label}{rest}]]")
                } else {
                    format!("[[{target}{rest}{bar}{label}]]")
                }
            }
        })
    }

    /// Whether links by name are what this wiki writes.
    pub fn links_by_name(&self) -> bool {
        self.style == Style::ByName
    }
}

/// The commonest way in which the wiki's pages link to each other.
fn style_of(wiki: &Wiki) -> Style {
    if wiki.bundle.store.has(".obsidian") {
        return Style::ByName;
    }
    let mut counts = BTreeMap::<Style, usize>::new();
    for entry in wiki
        .pages()
        .step_by(wiki.catalogue.entries.len() / SAMPLE + 1)
    {
        let page = wiki.bundle.read(&entry.file);
        // A name with no page stays in brackets in any style, and a footnote's link is ours.
        let is_footnote = |link: &Link| {
            page.body()
                .footnotes
                .iter()
                .any(|it| it.span.contains(&link.span.start))
        };
        for (link, _) in wiki
            .bundle
            .links(&entry.file, &page)
            .filter(|(link, target)| target.position.is_some() && !is_footnote(link))
        {
            let style = if link.by_name {
                Style::ByName
            } else if link.href.starts_with('/') {
                Style::FromRoot
            } else {
                Style::Relative
            };
            *counts.entry(style).or_default() +=
                usize::from(link.by_name || link.syntax == markdown::Syntax::Markdown);
        }
    }
    counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .max_by_key(|(_, count)| *count)
        .map_or(Style::Relative, |(style, _)| style)
}
