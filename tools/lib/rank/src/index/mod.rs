//! `okf-index`: an `index.md` for every folder.

mod existing;
mod formatted;
mod shards;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Bundle, Page, PageRef, Part, Root};
use okf_cache::{Fact, Shelf};
use okf_edit::{Action, Change, Editor, Plan};
use okf_stream::{parallel, trouble};
use okf_text::markdown::escape;
use okf_text::paths::{self, SHARD_FOLDER};
use okf_text::{text, tokens};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use existing::Existing;
pub use existing::generated;

const FOLDERS: &str = "Subdirectories";
const OTHERS: &str = "Other resources";

/// One line of an index.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    /// The heading that it stands under: the type of a page.
    group: String,
    title: String,
    /// A bundle path, or a URL.
    target: String,
    /// Markdown.
    description: String,
    tags: Vec<String>,
    /// What it is sorted by.
    key: String,
}

impl Entry {
    fn new(group: &str, title: &str, target: &str, description: String) -> Entry {
        let (group, title) = (text::one_line(group), text::one_line(title));
        Entry {
            key: text::fold(&title),
            group,
            title,
            target: target.to_owned(),
            description,
            tags: Vec::new(),
        }
    }

    fn of_page(file: &str, page: &Page) -> Entry {
        let mut description =
            escape::prose(&text::one_line(page.description().unwrap_or_default()));
        if page.is_deprecated() {
            description = format!("(deprecated) {description}").trim_end().to_owned();
        }
        let group = page.concept_type().unwrap_or("Pages");
        Entry {
            tags: page.tags(),
            ..Entry::new(group, page.title(file), file, description)
        }
    }

    fn line(&self, folder: &str) -> String {
        let link = if self.group == OTHERS && okf_bundle::links::has_scheme(&self.target) {
            format!("[{}](<{}>)", escape::inline(&self.title), self.target)
        } else {
            escape::link(&self.title, folder, &self.target)
        };
        match self.description.as_str() {
            "" => format!("* {link}\n"),
            description => format!("* {link} - {description}\n"),
        }
    }
}

/// Sorted entries under their headings, as they stand in an index in `folder`.
fn listing(entries: &[Entry], folder: &str) -> String {
    let section = |entries: &[Entry]| {
        let lines = parallel::map(entries.iter().collect(), |entry| entry.line(folder));
        let heading = escape::heading(1, &entries[0].group);
        format!("{heading}\n\n{}", lines.concat())
    };
    let groups = entries.chunk_by(|a, b| a.group == b.group);
    groups.map(section).collect::<Vec<_>>().join("\n")
}

/// A folder that should have an index.
#[derive(Default)]
struct Folder<'a> {
    /// The concepts directly in it.
    pages: Vec<&'a str>,
    /// How many lie at or below it.
    total: usize,
    children: Vec<&'a str>,
}

struct Indexer<'a> {
    bundle: &'a Bundle,
    /// The pages that the bundle may have otherwise than the disk does.
    planned: &'a FxHashSet<String>,
    budget: Option<usize>,
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The folders that have an index, and nothing left for it to list.
    emptied: Vec<&'a str>,
}

/// One change for each folder whose index is out of date, among those that the selection touches and those above them.
pub fn changes(editor: &Editor, part: &Part, budget: Option<usize>) -> Result<Vec<Change>> {
    changes_in(&Bundle::open(&part.root), part, budget, &|index| {
        editor.chooses_file(index)
    })
}

/// Whether the root index is one that `okf-index` keeps.
pub fn is_kept(bundle: &Bundle) -> bool {
    bundle.position("index.md").is_some() && Existing::read(bundle, "index.md").is_marked()
}

/// Plans the indexes that a plan outdates, in a wiki where `okf-index` keeps them.
pub fn keep_true(bundle: &Bundle, plan: &mut Plan) -> Result<()> {
    renew(bundle, plan, Vec::new())
}

/// The same for all its indexes, also those that were out of date before.
pub fn make_all_true(bundle: &Bundle, plan: &mut Plan) -> Result<()> {
    renew(bundle, plan, vec![String::new()])
}

fn renew(bundle: &Bundle, plan: &mut Plan, folders: Vec<String>) -> Result<()> {
    if !is_kept(bundle) {
        return Ok(());
    }
    let concepts = plan
        .files()
        .filter(|file| paths::is_concept(file) && !paths::leaves(file));
    let part = Part {
        root: plan.root.clone(),
        folders,
        files: concepts.cloned().collect(),
    };
    for change in changes_in(&plan.preview(bundle), &part, None, &|_| true)? {
        plan.absorb(change)?;
    }
    Ok(())
}

/// Whether a change does no more than correct how many pages folders have. Two branches that each add a page write the
/// same count, so git sees nothing to merge.
pub fn only_recounts(root: &Arc<Root>, change: &Change) -> bool {
    fn without_count(line: &str) -> &str {
        let counted = line.strip_suffix(" pages").or(line.strip_suffix(" page"));
        counted.map_or(line, |it| it.trim_end_matches(|c: char| c.is_ascii_digit()))
    }
    change.edits.iter().all(|edit| {
        let Action::Write { text } = &edit.action else {
            return false;
        };
        edit.expect.is_some() && {
            let old = root.page(&edit.file).read().text;
            let [(old, old_targets), (new, targets)] =
                [&old, text].map(|it| formatted::content(it));
            let new = new.lines().map(without_count);
            old_targets == targets && old.lines().map(without_count).eq(new)
        }
    })
}

/// As `changes`, for a bundle in which the files of `part` may be only planned, and the indexes that `chooses` accepts.
pub fn changes_in(
    bundle: &Bundle,
    part: &Part,
    budget: Option<usize>,
    chooses: &(dyn Fn(&PageRef) -> bool + Sync),
) -> Result<Vec<Change>> {
    let indexer = Indexer::new(bundle, &part.files, budget);
    let named = part.files.iter().chain(&part.folders);
    let above: BTreeSet<&str> = named.flat_map(|file| paths::folders_above(file)).collect();
    let all = indexer.folders.keys().chain(&indexer.emptied).copied();
    let is_due = |folder: &&str| above.contains(folder) || part.covers(folder);
    let due: BTreeSet<&str> = all.filter(is_due).collect();
    let refresh = |folder: &str| {
        let index = part.root.page(paths::join(folder, "index.md"));
        if !chooses(&index) {
            return None;
        }
        let change = indexer.refresh(folder).with_context(|| index.path());
        change.map_err(trouble).ok()?
    };
    let changes = parallel::map(due.into_iter().collect(), refresh);
    bundle.ensure_all_read()?;
    Ok(changes.into_iter().flatten().collect())
}

impl<'a> Indexer<'a> {
    fn new(
        bundle: &'a Bundle,
        planned: &'a FxHashSet<String>,
        budget: Option<usize>,
    ) -> Indexer<'a> {
        let mut folders = BTreeMap::<&str, Folder>::new();
        for file in bundle.concepts() {
            for folder in paths::folders_above(file) {
                folders.entry(folder).or_default().total += 1;
            }
            let folder = folders.entry(paths::folder(file)).or_default();
            folder.pages.push(file);
        }
        let is_in_shard = |file: &str| file.split('/').any(|name| name == SHARD_FOLDER);
        let files = bundle.files.iter().map(String::as_str);
        let indexes = files.filter(|file| paths::is_index(file) && !is_in_shard(file));
        let (kept, emptied): (Vec<&str>, Vec<&str>) = indexes.partition(|file| {
            folders.contains_key(paths::folder(file))
                || Existing::read(bundle, file).has_own_content()
        });
        for folder in kept.into_iter().flat_map(paths::folders_above).chain([""]) {
            folders.entry(folder).or_default();
        }
        let names = folders.keys().copied().filter(|name| !name.is_empty());
        for child in Vec::from_iter(names) {
            let parent = folders.entry(paths::folder(child)).or_default();
            parent.children.push(child);
        }
        let emptied = emptied.into_iter().map(paths::folder).collect();
        Indexer {
            bundle,
            planned,
            budget,
            folders,
            emptied,
        }
    }

    fn refresh(&self, folder: &str) -> Result<Option<Change>> {
        let root = &self.bundle.root;
        let mut plan = Plan::new(root);
        let file = paths::join(folder, "index.md");
        let existing = Existing::read(self.bundle, &file);
        let below = self.bundle.below(&paths::join(folder, SHARD_FOLDER));
        let old_shards: Vec<&String> = below.iter().filter(|file| paths::is_index(file)).collect();
        for shard in &old_shards {
            if Existing::read(self.bundle, shard).is_only_ours() {
                plan.delete(shard)?;
            }
        }
        if !self.folders.contains_key(folder) {
            plan.delete(&file)?;
            let summary = format!("remove the index of {folder}, which has no pages");
            return Ok(plan.into_change(summary));
        }
        if existing.is_taken_over() {
            okf_stream::note(format!(
                "{}: taken over; its entries for pages now come from the pages",
                root.show(&file)
            ));
        }
        let entries = self.entries(folder, &existing, &old_shards);
        let budget = self.budget_for(folder, &existing);
        let mut text = existing.with(&listing(&entries, folder), budget)?;
        if let Some(budget) = budget.filter(|budget| !tokens::fits(&text, *budget)) {
            let room = budget.saturating_sub(tokens::count(&existing.with("", Some(budget))?));
            let (top, shards) = shards::lay_out(folder, entries, room, budget, &root.dir)?;
            text = existing.with(&listing(&top, folder), Some(budget))?;
            for (file, text) in shards {
                formatted::write(&mut plan, self.bundle, &file, text)?;
            }
        }
        formatted::write(&mut plan, self.bundle, &file, text)?;
        Ok(plan.into_change(format!("index {}", root.show(folder))))
    }

    /// The budget that was asked for, or else the one that the index remembers. A new index takes that of one above it.
    fn budget_for(&self, folder: &str, existing: &Existing) -> Option<usize> {
        let inherited = || {
            let mut above = paths::folders_above(folder);
            let budget = above.find_map(|folder| existing::budget_on_disk(self.bundle, folder));
            budget.filter(|_| !existing.is_marked())
        };
        let budget = self.budget.or_else(|| existing.budget()).or_else(inherited);
        budget.filter(|budget| *budget > 0)
    }

    /// The entries of the pages of a folder. Of a large one, only the pages that have changed are read.
    fn of_pages(&self, folder: &str) -> Vec<Entry> {
        let pages = self.folders[folder].pages.iter().copied();
        let (planned, stored): (Vec<&str>, Vec<&str>) =
            pages.partition(|it| self.planned.contains(*it));
        let read = |file: &str| {
            let page = self.bundle.read(file);
            Fact {
                value: Entry::of_page(file, &page),
                lasts: page.is_readable(),
            }
        };
        let shelf = Shelf::of_sources(
            &self.bundle.root.dir,
            &format!("entries of {folder}"),
            &stored,
            0,
        );
        let mut entries = shelf.map(|at| read(stored[at]));
        entries.extend(parallel::map(planned, |file| read(file).value));
        entries
    }

    fn entries(&self, folder: &str, existing: &Existing, old_shards: &[&String]) -> Vec<Entry> {
        let mut entries = self.of_pages(folder);
        let folder = &self.folders[folder];
        let mut written = existing.written_by_hand();
        for shard in old_shards {
            written.extend(Existing::read(self.bundle, shard).written_by_hand());
        }
        for child in &folder.children {
            let target = format!("{child}/index.md");
            let description = match written.iter().find(|entry| entry.target == target) {
                Some(entry) => entry.description.clone(),
                None => text::count(self.folders[child].total, "page"),
            };
            let title = paths::name(child);
            entries.push(Entry::new(FOLDERS, title, &target, description));
        }
        entries.extend(written.into_iter().filter(|entry| entry.group == OTHERS));
        let rank = |entry: &Entry| (entry.group == OTHERS, entry.group == FOLDERS);
        entries.sort_by(|a, b| {
            (rank(a), &a.group, &a.key, &a.target).cmp(&(rank(b), &b.group, &b.key, &b.target))
        });
        entries
    }
}
