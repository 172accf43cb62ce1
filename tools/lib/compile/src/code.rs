//! Which of a repository's code the wiki explains, and the `write` tasks for the rest.

use std::collections::BTreeSet;

use okf_bundle::{Ledger, Resource};
use okf_ingest::catalogue::Entry;
use okf_outline::parts::{self, Part};
use okf_stream::{parallel, trouble};
use okf_text::{paths, text};
use serde::Serialize;

use crate::task::{EVERYTHING, Op, Task};
use crate::wiki::Wiki;

/// About what the brief of a part costs at most, in bytes.
const BRIEF_BYTES: usize = 43_000;

/// What the written pages explain.
struct Explained {
    has_overview: bool,
    /// Places in the repository.
    files: BTreeSet<usize>,
}

/// The files of the project that a page cites.
pub(crate) fn cited_by(entry: &Entry) -> impl Iterator<Item = String> {
    entry.cites.iter().map(|it| Resource::parse(it).name())
}

pub(crate) fn is_overview(entry: &Entry) -> bool {
    entry.concept_type.eq_ignore_ascii_case("overview") || paths::name(&entry.file) == "overview.md"
}

impl Explained {
    /// A page that was written for some files explains those, and not the callers that it cites in passing. Any other
    /// page explains what it cites, and so does one whose files have been renamed.
    fn by(wiki: &Wiki) -> Explained {
        let repository = wiki.repository();
        let written: Vec<&Entry> = wiki
            .pages()
            .filter(|it| !it.is_deprecated && !it.is_section_page)
            .collect();
        let covers = parallel::map(written.clone(), |entry| {
            Ledger::load(&wiki.bundle, &entry.file)
                .map_err(trouble)
                .unwrap_or_default()
                .covers
        });
        let mut explained = Explained {
            has_overview: false,
            files: BTreeSet::new(),
        };
        for (entry, covers) in written.into_iter().zip(covers) {
            let there: Vec<usize> = covers
                .iter()
                .filter_map(|it| repository.position(it))
                .collect();
            if there.is_empty() && (covers.contains(EVERYTHING) || is_overview(entry)) {
                explained.has_overview = true;
            } else if there.len() * 2 <= covers.len() {
                explained
                    .files
                    .extend(cited_by(entry).filter_map(|it| repository.position(&it)));
            }
            explained.has_overview |= covers.contains(EVERYTHING);
            explained.files.extend(there);
        }
        explained
    }

    /// The rank of those among some files that are explained.
    fn rank_of(&self, wiki: &Wiki, files: &[usize]) -> f32 {
        files
            .iter()
            .filter(|at| self.files.contains(at))
            .map(|at| wiki.repository().files[*at].rank)
            .sum()
    }
}

/// How a part is spoken of: its folder, and its chief files if it has that folder in common with another.
pub(crate) fn name_of(wiki: &Wiki, part: &Part, all: &[Part]) -> String {
    const MOST: usize = 3;
    let is_alone = all
        .iter()
        .filter(|other| paths::is_within(&other.folder, &part.folder))
        .count()
        == 1;
    let folder = if part.folder.is_empty() {
        "the top folder"
    } else {
        &part.folder
    };
    if is_alone {
        return folder.to_owned();
    }
    let chief = part
        .files
        .iter()
        .take(MOST)
        .map(|at| paths::relative(&part.folder, &wiki.repository().files[*at].path));
    let rest = part
        .files
        .len()
        .checked_sub(MOST)
        .filter(|it| *it > 0)
        .map_or(String::new(), |it| format!(" and {it} more"));
    format!("{folder} ({}{rest})", chief.collect::<Vec<_>>().join(", "))
}

/// An overview first, and then each part of which less than half is explained, by rank.
pub(crate) fn tasks(wiki: &Wiki) -> Vec<Task> {
    let all = parts::of(wiki.repository());
    if all.is_empty() {
        return Vec::new();
    }
    let (explained, mut tasks) = (Explained::by(wiki), Vec::new());
    if !explained.has_overview {
        let why = "the code has no overview".to_owned();
        tasks.push(task(
            wiki,
            "overview".into(),
            "",
            vec![EVERYTHING.into()],
            why,
            BRIEF_BYTES / 2,
        ));
    }
    for part in all
        .iter()
        .filter(|it| explained.rank_of(wiki, &it.files) < it.rank / 2.0)
    {
        let files = || part.files.iter().map(|at| &wiki.repository().files[*at]);
        let name = name_of(wiki, part, &all);
        let why = format!(
            "no page covers the {} of {name}",
            text::count(part.files.len(), "file")
        );
        let (code, bytes) = (
            files().map(|it| it.path.clone()).collect(),
            files().map(|it| it.bytes).sum(),
        );
        tasks.push(task(wiki, name, &part.folder, code, why, bytes));
    }
    tasks
}

fn task(
    wiki: &Wiki,
    name: String,
    folder: &str,
    code: Vec<String>,
    why: String,
    bytes: usize,
) -> Task {
    // A task for code has no page of its own on which its being declined could be kept.
    let keeper = ["conventions.md", "overview.md"]
        .into_iter()
        .find(|it| wiki.bundle.position(it).is_some());
    let keeper = keeper.or_else(|| wiki.pages().next().map(|it| it.file.as_str()));
    let (root, identity) = (wiki.root(), format!("{:?}", BTreeSet::from_iter(&code)));
    Task {
        path: root.show_path(&okf_ingest::source::path_of(root, folder)),
        name: Some(name),
        pages: Vec::from_iter(keeper.map(str::to_owned)),
        code,
        ..Task::new(root, Op::Write, &identity, why, bytes.min(BRIEF_BYTES))
    }
}

/// A `coverage` record. Tests do not count.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "coverage")]
pub struct Coverage {
    path: String,
    /// From 0 to 1, where each file weighs as much as its rank.
    share: f32,
    files: usize,
    /// The files that no page covers, the highest in rank first.
    uncovered: Vec<String>,
    summary: String,
}

/// None for a wiki whose sources have no code.
pub fn coverage(wiki: &Wiki) -> Option<Coverage> {
    let all = &wiki.repository().files;
    let mut files: Vec<usize> = (0..all.len()).filter(|at| !all[*at].is_test()).collect();
    files.sort_by(|a, b| all[*b].rank.total_cmp(&all[*a].rank));
    files.first()?;
    let explained = Explained::by(wiki);
    let share =
        explained.rank_of(wiki, &files).abs() / files.iter().map(|at| all[*at].rank).sum::<f32>();
    let uncovered: Vec<String> = files
        .iter()
        .filter(|at| !explained.files.contains(at))
        .map(|at| all[*at].path.clone())
        .collect();
    let chief = uncovered
        .iter()
        .take(3)
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(", ");
    let summary = format!(
        "pages cover {:.0}% of the code by rank, {} of {}{}{chief}",
        (share * 100.0).floor(),
        files.len() - uncovered.len(),
        text::count(files.len(), "file"),
        if chief.is_empty() {
            ""
        } else {
            "; the chief gaps are "
        },
    );
    Some(Coverage {
        path: wiki.root().shown.clone(),
        share,
        files: files.len(),
        uncovered,
        summary,
    })
}
