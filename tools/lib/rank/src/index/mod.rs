//! `okf-index`: an `index.md` for every folder.

mod existing;
mod shards;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Bundle, PageRef, Part, Root};
use okf_edit::{Action, Change, Editor, Plan};
use okf_stream::{parallel, trouble};
use okf_text::markdown::escape;
use okf_text::paths::{self, SHARD_FOLDER};
use okf_text::{text, tokens};

use existing::Existing;

const FOLDERS: &str = "Subdirectories";
const OTHERS: &str = "Other resources";

/// One line of an index.
#[derive(Clone)]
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

    fn line(&self, folder: &str) -> String {
        let link = if self.group == OTHERS && okf_bundle::links::has_scheme(&self.target) {
            format!("[{}](<{}>)", escape::inline(&self.title), self.target)
        } else {
            escape::link(&self.title, folder, &self.target)
        };
        format!(
            "* {link}{}{}\n",
            if self.description.is_empty() {
                ""
            } else {
                " - "
            },
            self.description
        )
    }
}

/// Sorted entries under their headings, as they stand in an index in `folder`.
fn listing(entries: &[Entry], folder: &str) -> String {
    let section = |entries: &[Entry]| {
        let lines = parallel::map(entries.iter().collect(), |entry| entry.line(folder));
        format!(
            "{}\n\n{}",
            escape::heading(1, &entries[0].group),
            lines.concat()
        )
    };
    entries
        .chunk_by(|a, b| a.group == b.group)
        .map(section)
        .collect::<Vec<_>>()
        .join("\n")
}

struct Indexer<'a> {
    bundle: &'a Bundle,
    budget: Option<usize>,
    /// The concepts directly in each folder that should have an index, and how many lie at or below it.
    folders: BTreeMap<&'a str, (Vec<&'a str>, usize)>,
    children: BTreeMap<&'a str, Vec<&'a str>>,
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
        edit.expect.is_some()
            && root
                .page(&edit.file)
                .read()
                .text
                .lines()
                .map(without_count)
                .eq(text.lines().map(without_count))
    })
}

/// As `changes`, for a bundle that may be only planned, and the indexes that `chooses` accepts.
pub fn changes_in(
    bundle: &Bundle,
    part: &Part,
    budget: Option<usize>,
    chooses: &(dyn Fn(&PageRef) -> bool + Sync),
) -> Result<Vec<Change>> {
    let mut indexer = Indexer {
        bundle,
        budget,
        folders: BTreeMap::new(),
        children: BTreeMap::new(),
    };
    for file in bundle.concepts() {
        paths::folders_above(file)
            .for_each(|folder| indexer.folders.entry(folder).or_default().1 += 1);
        indexer
            .folders
            .entry(paths::folder(file))
            .or_default()
            .0
            .push(file);
    }
    let indexes = bundle
        .files
        .iter()
        .filter(|file| paths::is_index(file) && !file.split('/').any(|part| part == SHARD_FOLDER));
    let (kept, emptied): (Vec<&String>, Vec<&String>) = indexes.partition(|file| {
        indexer.folders.contains_key(paths::folder(file))
            || Existing::read(bundle, file).has_own_content()
    });
    kept.iter()
        .flat_map(|file| paths::folders_above(file))
        .chain([""])
        .for_each(|folder| _ = indexer.folders.entry(folder).or_default());
    for folder in indexer.folders.keys().filter(|folder| !folder.is_empty()) {
        indexer
            .children
            .entry(paths::folder(folder))
            .or_default()
            .push(folder);
    }
    let named = part.files.iter().chain(&part.folders);
    let above: BTreeSet<&str> = named.flat_map(|file| paths::folders_above(file)).collect();
    let all = indexer
        .folders
        .keys()
        .copied()
        .chain(emptied.iter().map(|file| paths::folder(file)));
    let due = all
        .filter(|folder| above.contains(folder) || part.covers(folder))
        .collect::<BTreeSet<_>>();
    let refresh = |folder: &str| {
        let index = part.root.page(paths::join(folder, "index.md"));
        if !chooses(&index) {
            return None;
        }
        indexer
            .refresh(folder)
            .with_context(|| index.path())
            .unwrap_or_else(|error| {
                trouble(error);
                None
            })
    };
    let changes = parallel::map(due.into_iter().collect(), refresh)
        .into_iter()
        .flatten()
        .collect();
    bundle.ensure_all_read()?;
    Ok(changes)
}

impl Indexer<'_> {
    fn refresh(&self, folder: &str) -> Result<Option<Change>> {
        let (file, mut plan) = (
            paths::join(folder, "index.md"),
            Plan::new(&self.bundle.root),
        );
        let existing = Existing::read(self.bundle, &file);
        let old_shards: Vec<&String> = self
            .bundle
            .below(&paths::join(folder, SHARD_FOLDER))
            .iter()
            .filter(|it| paths::is_index(it))
            .collect();
        old_shards
            .iter()
            .filter(|shard| Existing::read(self.bundle, shard).is_only_ours())
            .try_for_each(|shard| plan.delete(shard))?;
        if !self.folders.contains_key(folder) {
            plan.delete(&file)?;
            return Ok(
                plan.into_change(format!("remove the index of {folder}, which has no pages"))
            );
        }
        if existing.is_taken_over() {
            okf_stream::note(format!(
                "{}: taken over; its entries for pages now come from the pages",
                self.bundle.root.show(&file)
            ));
        }
        let entries = self.entries(folder, &existing, &old_shards);
        let remembered = || {
            existing.budget().or_else(|| {
                paths::folders_above(folder)
                    .find_map(|it| existing::budget_on_disk(self.bundle, it))
                    .filter(|_| !existing.is_marked())
            })
        };
        let budget = self.budget.or_else(remembered).filter(|budget| *budget > 0);
        let mut text = existing.with(&listing(&entries, folder), budget)?;
        if let Some(budget) = budget.filter(|budget| !tokens::fits(&text, *budget)) {
            let room = budget.saturating_sub(tokens::count(&existing.with("", Some(budget))?));
            let (top, shards) = shards::lay_out(folder, entries, room, budget)?;
            text = existing.with(&listing(&top, folder), Some(budget))?;
            shards
                .into_iter()
                .try_for_each(|(file, text)| plan.write(&file, text))?;
        }
        plan.write(&file, text)?;
        Ok(plan.into_change(format!("index {}", self.bundle.root.show(folder))))
    }

    fn entries(&self, folder: &str, existing: &Existing, old_shards: &[&String]) -> Vec<Entry> {
        let mut entries = parallel::map(self.folders[folder].0.clone(), |file| {
            let page = self.bundle.read(file);
            let description =
                escape::prose(&text::one_line(page.description().unwrap_or_default()));
            let description = if page.is_deprecated() {
                format!("(deprecated) {description}").trim_end().to_owned()
            } else {
                description
            };
            Entry {
                tags: page.tags(),
                ..Entry::new(
                    page.concept_type().unwrap_or("Pages"),
                    page.title(file),
                    file,
                    description,
                )
            }
        });
        let mut written = existing.written_by_hand();
        written.extend(
            old_shards
                .iter()
                .flat_map(|shard| Existing::read(self.bundle, shard).written_by_hand()),
        );
        for child in self.children.get(folder).into_iter().flatten() {
            let target = format!("{child}/index.md");
            let described = written
                .iter()
                .find(|entry| entry.target == target)
                .map(|entry| entry.description.clone());
            entries.push(Entry::new(
                FOLDERS,
                paths::name(child),
                &target,
                described.unwrap_or_else(|| text::count(self.folders[child].1, "page")),
            ));
        }
        entries.extend(written.into_iter().filter(|entry| entry.group == OTHERS));
        let rank = |entry: &Entry| (entry.group == OTHERS, entry.group == FOLDERS);
        entries.sort_by(|a, b| {
            (rank(a), &a.group, &a.key, &a.target).cmp(&(rank(b), &b.group, &b.key, &b.target))
        });
        entries
    }
}
