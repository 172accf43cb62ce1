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

/// The region of an index that a tool writes, and whether its marker is our own.
pub fn generated(page: &Page) -> Result<Option<(Region, bool)>> {
    match region::find(page, MARKER)? {
        Some(ours) => Ok(Some((ours, true))),
        None => Ok(region::find(page, PLUGIN_MARKER)?.map(|theirs| (theirs, false))),
    }
}

/// The budget that the index of a folder remembers.
pub fn budget_on_disk(bundle: &Bundle, folder: &str) -> Option<usize> {
    Existing::read(bundle, &paths::join(folder, "index.md")).budget()
}

impl<'a> Existing<'a> {
    pub fn read(bundle: &'a Bundle, file: &'a str) -> Existing<'a> {
        let page = match file {
            _ if bundle.store.has(file) => bundle.read(file),
            "index.md" => Page::parse("---\nokf_version: \"0.2\"\n---\n".into()),
            _ => Page::parse(String::new()),
        };
        let find = || {
            if let Some(error) = page.error.as_ref().filter(|error| error.unreadable) {
                bail!("{}", error.message);
            }
            generated(&page)
        };
        Existing {
            bundle,
            file,
            region: find().map_err(|error| error.to_string()),
            page,
        }
    }

    fn marked(&self) -> Option<&Region> {
        let (region, _) = self.region.as_ref().ok()?.as_ref()?;
        Some(region)
    }

    pub fn is_marked(&self) -> bool {
        self.marked().is_some()
    }

    pub fn budget(&self) -> Option<usize> {
        let region = self.marked()?;
        let lines = self.page.text[region.opening.start..region.inner.end].lines();
        let comments = lines.take(3).filter(|line| line.starts_with("<!--"));
        let mut words = comments.flat_map(str::split_whitespace);
        words.find_map(|word| word.strip_prefix("budget=")?.parse().ok())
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
        let is_other = |entry: &Entry| entry.group == OTHERS;
        !self.is_only_ours() || self.written_by_hand().iter().any(is_other)
    }

    /// The link that opens an entry.
    fn link_of(&self, block: &Block) -> Option<&Link> {
        let is_entry = matches!(block.kind, BlockKind::Item(_)) && block.depth == 1;
        let start = block.span.start;
        let links = self.page.body().links_in(start..start + 1);
        links.first().filter(|_| is_entry)
    }

    /// The part that is written again: the marked region, or the whole body if that is only headings and entries.
    fn ours(&self) -> Option<Range<usize>> {
        if let Some(region) = self.marked() {
            return Some(region.inner.clone());
        }
        let body = self.page.body();
        let is_entry = |block| self.link_of(block).is_some();
        let is_only_entries = body.blocks.iter().all(is_entry) && body.footnotes.is_empty();
        is_only_entries.then_some(self.page.body_start..self.page.text.len())
    }

    /// What no page could give back: descriptions of folders, and entries for things that are no concept.
    pub fn written_by_hand(&self) -> Vec<Entry> {
        let Some(span) = self.ours() else {
            return Vec::new();
        };
        let blocks = self.page.body().blocks_in(span).iter();
        blocks
            .filter_map(|block| self.entry_by_hand(block))
            .collect()
    }

    fn entry_by_hand(&self, block: &Block) -> Option<Entry> {
        let link = self.link_of(block)?;
        let names_page = link.by_name || paths::is_concept(links::split_href(&link.href, false).0);
        if names_page && !links::has_scheme(&link.href) {
            return None;
        }
        let target = self.bundle.resolve(self.file, link)?;
        let after = &self.page.text[link.span.end.min(block.span.end)..block.span.end];
        let description = text::one_line(after.trim_start_matches([' ', '-', '–', '—', ':']));
        let is_count = description.split_once(' ').is_some_and(|(number, noun)| {
            number.parse::<usize>().is_ok() && matches!(noun, "page" | "pages")
        });
        let is_folder = paths::is_index(&target.file)
            || link.href.ends_with('/')
            || !self.bundle.below(&target.file).is_empty();
        let (group, title, target) = match target.state {
            links::State::External => (OTHERS, link.text.as_str(), link.href.clone()),
            _ if is_folder && (is_count || description.is_empty()) => return None,
            _ if paths::is_index(&target.file) => (FOLDERS, "", target.file),
            _ if is_folder => (FOLDERS, "", paths::join(&target.file, "index.md")),
            _ if paths::is_concept(&target.file) => return None,
            _ => (OTHERS, link.text.as_str(), target.file),
        };
        Some(Entry::new(group, title, &target, description))
    }

    /// The whole file, with a new listing.
    pub fn with(&self, listing: &str, budget: Option<usize>) -> Result<String> {
        let text = &self.page.text;
        let setting = budget.map_or(String::new(), |budget| format!(" budget={budget}"));
        let opening = format!("<!-- {MARKER}{setting} -->");
        let inner = match listing {
            "" => "\n".to_owned(),
            _ => format!("\n\n{listing}\n"),
        };
        let (span, new) = match &self.region {
            Err(error) => bail!("{error}"),
            Ok(Some((region, true))) => (region.opening.start..region.inner.end, opening + &inner),
            // The plugin looks for its own marker, letter for letter.
            Ok(Some((region, false))) => {
                let comment = budget.map(|_| format!("\n<!-- okf:budget{setting} -->"));
                (region.inner.clone(), comment.unwrap_or_default() + &inner)
            }
            Ok(None) => {
                let start = |ours: Range<usize>| self.title_end().unwrap_or(ours.start);
                let kept = &text[..self.ours().map_or(text.len(), start)];
                let marked = format!("{opening}{inner}<!-- /{MARKER} -->");
                return region::append(kept, MARKER, &marked);
            }
        };
        let new = text::with_newline(&new, self.page.newline());
        Ok(text::splice(text, vec![(span, new)]))
    }

    /// Where a first heading ends that has no entries of its own: it is the title of the index, and is kept.
    fn title_end(&self) -> Option<usize> {
        let (body, end) = (self.page.body(), self.page.text.len());
        let first = body.headings.first()?;
        let next = body.headings.get(1).map_or(end, |second| second.span.start);
        body.blocks_in(0..next).is_empty().then_some(first.span.end)
    }
}
