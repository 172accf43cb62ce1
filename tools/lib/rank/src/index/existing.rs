//! The index that is there: which part of it is ours to write, and what people wrote that must be kept.

use std::ops::Range;

use anyhow::{Result, bail};
use okf_bundle::{Bundle, Page, links};
use okf_edit::region::{self, Region};
use okf_text::markdown::{Block, BlockKind, Link};
use okf_text::{paths, text};

use super::{Entry, FOLDERS, OTHERS};

pub const MARKER: &str = "okf:index";
const PLUGIN_MARKER: &str = "wiki:pages:auto";

pub struct Existing<'a> {
    bundle: &'a Bundle,
    file: &'a str,
    page: Page,
    /// The marked region, and whether the marker is our own.
    region: Result<Option<(Region, bool)>, String>,
}

/// The budget that the index of a folder remembers.
pub fn budget_on_disk(bundle: &Bundle, folder: &str) -> Option<usize> {
    Existing::read(bundle, &paths::join(folder, "index.md")).budget()
}

impl<'a> Existing<'a> {
    pub fn read(bundle: &'a Bundle, file: &'a str) -> Existing<'a> {
        let blank = || {
            Page::parse(if file == "index.md" {
                "---\nokf_version: \"0.2\"\n---\n".into()
            } else {
                String::new()
            })
        };
        let page = if bundle.store.has(file) {
            bundle.read(file)
        } else {
            blank()
        };
        let find = || {
            if let Some(error) = page.error.as_ref().filter(|error| error.unreadable) {
                bail!("{}", error.message);
            }
            match region::find(&page, MARKER)? {
                Some(ours) => Ok(Some((ours, true))),
                None => Ok(region::find(&page, PLUGIN_MARKER)?.map(|theirs| (theirs, false))),
            }
        };
        Existing {
            bundle,
            file,
            region: find().map_err(|error| error.to_string()),
            page,
        }
    }

    fn marked(&self) -> Option<&Region> {
        self.region
            .as_ref()
            .ok()?
            .as_ref()
            .map(|(region, _)| region)
    }

    pub fn is_marked(&self) -> bool {
        self.marked().is_some()
    }

    pub fn budget(&self) -> Option<usize> {
        let region = self.marked()?;
        let comments = self.page.text[region.opening.start..region.inner.end]
            .lines()
            .take(3)
            .filter(|line| line.starts_with("<!--"));
        comments
            .flat_map(str::split_whitespace)
            .find_map(|word| word.strip_prefix("budget=")?.parse().ok())
    }

    /// Whether nothing stands outside our own markers.
    pub fn is_only_ours(&self) -> bool {
        let Ok(Some((region, true))) = &self.region else {
            return false;
        };
        let text = &self.page.text;
        text[..region.opening.start].trim().is_empty()
            && text[region.inner.end..].trim().lines().count() == 1
    }

    /// Whether entries that someone else wrote are about to be written anew.
    pub fn is_taken_over(&self) -> bool {
        !self.is_marked() && self.ours().is_some() && !self.page.body().blocks.is_empty()
    }

    /// Whether the index is worth keeping in a folder with no concept.
    pub fn has_own_content(&self) -> bool {
        !self.is_only_ours()
            || self
                .written_by_hand()
                .iter()
                .any(|entry| entry.group == OTHERS)
    }

    /// The link that opens an entry.
    fn link_of(&self, block: &Block) -> Option<&Link> {
        self.page
            .body()
            .links_in(block.span.start..block.span.start + 1)
            .first()
            .filter(|_| matches!(block.kind, BlockKind::Item(_)) && block.depth == 1)
    }

    /// The part that is written again: the marked region, or the whole body if that is only headings and entries.
    fn ours(&self) -> Option<Range<usize>> {
        let is_only_entries = || {
            self.page
                .body()
                .blocks
                .iter()
                .all(|block| self.link_of(block).is_some())
                && self.page.body().footnotes.is_empty()
        };
        self.marked()
            .map(|region| region.inner.clone())
            .or_else(|| is_only_entries().then_some(self.page.body_start..self.page.text.len()))
    }

    /// What no page could give back: descriptions of folders, and entries for things that are no concept.
    pub fn written_by_hand(&self) -> Vec<Entry> {
        let entry = |block: &Block| {
            let link = self.link_of(block).filter(|link| {
                !link.by_name && !paths::is_concept(links::split_href(&link.href, false).0)
                    || links::has_scheme(&link.href)
            })?;
            let after = self.page.text[link.span.end.min(block.span.end)..block.span.end]
                .trim_start_matches([' ', '-', '–', '—', ':']);
            let (target, description) =
                (self.bundle.resolve(self.file, link)?, text::one_line(after));
            let is_count = description.split_once(' ').is_some_and(|(number, noun)| {
                number.parse::<usize>().is_ok() && matches!(noun, "page" | "pages")
            });
            let is_folder = paths::is_index(&target.file)
                || link.href.ends_with('/')
                || !self.bundle.below(&target.file).is_empty();
            match target.state {
                links::State::External => {
                    Some(Entry::new(OTHERS, &link.text, &link.href, description))
                }
                _ if is_folder && (is_count || description.is_empty()) => None,
                _ if paths::is_index(&target.file) => {
                    Some(Entry::new(FOLDERS, "", &target.file, description))
                }
                _ if is_folder => Some(Entry::new(
                    FOLDERS,
                    "",
                    &paths::join(&target.file, "index.md"),
                    description,
                )),
                _ if paths::is_concept(&target.file) => None,
                _ => Some(Entry::new(OTHERS, &link.text, &target.file, description)),
            }
        };
        self.ours().map_or(Vec::new(), |span| {
            self.page
                .body()
                .blocks_in(span)
                .iter()
                .filter_map(entry)
                .collect()
        })
    }

    /// The whole file, with a new listing.
    pub fn with(&self, listing: &str, budget: Option<usize>) -> Result<String> {
        let setting = budget.map_or(String::new(), |budget| format!(" budget={budget}"));
        let (opening, inner) = (
            format!("<!-- {MARKER}{setting} -->"),
            if listing.is_empty() {
                "\n".to_owned()
            } else {
                format!("\n\n{listing}\n")
            },
        );
        let replace = |span: Range<usize>, new: String| {
            text::splice(
                &self.page.text,
                vec![(span, text::with_newline(&new, self.page.newline()))],
            )
        };
        Ok(
            match self
                .region
                .as_ref()
                .map_err(|error| anyhow::anyhow!("{error}"))?
            {
                Some((region, true)) => {
                    replace(region.opening.start..region.inner.end, opening + &inner)
                }
                // The plugin looks for its own marker, letter for letter.
                Some((region, false)) => replace(
                    region.inner.clone(),
                    budget.map_or(String::new(), |it| {
                        format!("\n<!-- okf:budget budget={it} -->")
                    }) + &inner,
                ),
                None => {
                    let kept =
                        &self.page.text[..self.ours().map_or(self.page.text.len(), |span| {
                            self.title_end().unwrap_or(span.start)
                        })];
                    region::append(kept, MARKER, &format!("{opening}{inner}<!-- /{MARKER} -->"))?
                }
            },
        )
    }

    /// Where a first heading ends that has no entries of its own: it is the title of the index, and is kept.
    fn title_end(&self) -> Option<usize> {
        let (body, end) = (self.page.body(), self.page.text.len());
        let (first, next) = (
            body.headings.first()?,
            body.headings.get(1).map_or(end, |it| it.span.start),
        );
        body.blocks_in(0..next).is_empty().then_some(first.span.end)
    }
}
