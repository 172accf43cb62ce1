//! `read` tasks: the passages of each source that no writer has read, or whose citations have been lost.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use okf_bundle::resource::{ALL_LINES, overlap};
use okf_bundle::sidecar::Sidecar;
use okf_bundle::{Citation, Ledger, Lines, files};
use okf_evidence::Source;
use okf_ingest::catalogue::Reference;
use okf_ingest::source::{Document, Found, Skipped};
use okf_stream::{note, trouble};
use okf_text::{limits, text};

use crate::passages::{self, Passage};
use crate::task::{Op, Reading, Task};
use crate::wiki::Wiki;

/// The most bytes of source in one task: about 5,000 tokens.
const PART: usize = 20_000;
/// Files of up to this size may share a task, where there are more than a few of them.
const SMALL: u64 = 4000;
const FEW: usize = 12;
/// About what the pages in a brief add to its source.
const PAGES: usize = 8000;

/// Lazily, so that asking for one task converts one source.
pub fn tasks(wiki: &Wiki) -> impl Iterator<Item = Task> {
    let citations = Citations::default();
    groups(wiki).into_iter().flat_map(move |group| {
        let of_source = |found| tasks_or_note(wiki, found, &citations);
        let tasks: Vec<Task> = group.iter().flat_map(of_source).collect();
        if group.len() > 1 && tasks.len() > 1 {
            vec![shared(wiki, tasks)]
        } else {
            tasks
        }
    })
}

/// The tasks of one source. If it cannot be read there are none, and the user is told why.
fn tasks_or_note(wiki: &Wiki, found: &Found, citations: &Citations) -> Vec<Task> {
    let ledger = match wiki.catalogue.references.get(&found.file) {
        Some(known) => Ledger::load(&wiki.bundle, &known.page),
        None => Ok(Ledger::default()),
    };
    let name = found.location();
    match ledger.and_then(|ledger| tasks_of(wiki, found, ledger, citations)) {
        Ok(tasks) => return tasks,
        Err(error) if error.is::<Skipped>() => {}
        Err(error) if files::is_disk_failure(&error) => trouble(format!("{name}: {error}")),
        Err(error) => note(format!(
            "{name}: no task, since it cannot be read: {error:#}"
        )),
    }
    Vec::new()
}

/// Whether a source is read or not plays no part, so finishing one task changes no other.
fn groups(wiki: &Wiki) -> Vec<Vec<Found>> {
    let with_size = |found: Found| {
        let metadata = found.path(wiki.root()).metadata();
        (metadata.map_or(u64::MAX, |it| it.len()), found)
    };
    let sized: Vec<(u64, Found)> = wiki.sources().into_iter().map(with_size).collect();
    let may_share = sized.iter().filter(|(size, _)| *size <= SMALL).count() > FEW;
    let mut groups: Vec<Vec<Found>> = Vec::new();
    let mut room = 0;
    for (size, found) in sized {
        let is_small = may_share && size <= SMALL;
        match groups.last_mut() {
            Some(last) if is_small && size <= room && last.len() < FEW => last.push(found),
            _ => {
                groups.push(vec![found]);
                room = if is_small { PART as u64 / 2 } else { 0 };
            }
        }
        room = room.saturating_sub(size);
    }
    groups
}

fn shared(wiki: &Wiki, tasks: Vec<Task>) -> Task {
    let identity: String = tasks.iter().map(|task| task.task.as_str()).collect();
    let others = text::count(tasks.len() - 1, "other small source");
    let why = format!("it and {others} are new or changed");
    let task = Task::new(wiki.root(), Op::Read, &identity, why, PART / 2 + PAGES);
    Task {
        path: tasks[0].path.clone(),
        reads: tasks.into_iter().flat_map(|task| task.reads).collect(),
        ..task
    }
}

/// For each page that has been asked for, the citations of the sentences that still stand in it.
pub(super) type Citations = okf_stream::Cache<String, Vec<Citation>>;

/// The citations of a source by the sentences that still stand, each with the lines that it has now. Those of one
/// whose evidence has been edited are not known.
pub(super) fn cited_lines(
    wiki: &Wiki,
    known: &Reference,
    source: &Source,
    citations: &Citations,
) -> Vec<Option<Lines>> {
    let is_own = |it: &&Citation| Some(&it.resource.file) == known.resource.as_ref();
    let now = |citation: &Citation| source.find(&citation.version, citation.resource.lines?.0);
    let mut lines = Vec::new();
    for page in wiki.catalogue.citing(known) {
        let load = || standing_citations(wiki, &page.file);
        let citations = citations.get(page.file.clone(), load);
        lines.extend(citations.iter().filter(is_own).map(now));
    }
    lines
}

fn standing_citations(wiki: &Wiki, file: &str) -> Vec<Citation> {
    let sidecar = Sidecar::load(&wiki.bundle, file);
    let claims = sidecar.map_err(trouble).unwrap_or_default().claims;
    let detached = okf_evidence::detached(&wiki.bundle.read(file), &claims);
    let standing = claims.iter().filter(|claim| !detached.contains(claim));
    standing.flat_map(|claim| claim.citations.clone()).collect()
}

/// What the wiki knows of the reading of one source.
struct Progress<'a> {
    wiki: &'a Wiki,
    found: &'a Found,
    known: Option<&'a Reference>,
    ledger: Ledger,
    citations: &'a Citations,
}

impl Progress<'_> {
    /// The passages of a text that nobody has read, or whose citations have been lost. `evidence` is that text as
    /// claims are pinned to it.
    fn due(&self, text: &str, evidence: Vec<u8>) -> Vec<Passage> {
        let all = passages::of(text);
        let source = Source::new(evidence);
        let still_cited = LazyCell::new(|| {
            let lines = self.cited_lines(&source);
            let cited = all.iter().filter(|passage| passage.is_within(&lines));
            BTreeSet::from_iter(cited.map(|passage| &passage.key))
        });
        let is_lost = |key: &String| self.ledger.cited.contains(key) && !still_cited.contains(key);
        let mut counts = BTreeMap::<&String, usize>::new();
        for passage in &all {
            *counts.entry(&passage.key).or_default() += 1;
        }
        let mut follows_due = false;
        let is_due = |Passage { key, .. }: &&Passage| {
            // "Not for children" has been read under one drug, and is news under the next.
            let is_repeat = follows_due && counts[key] > 1;
            follows_due = is_repeat || !self.ledger.read.contains(key) || is_lost(key);
            follows_due
        };
        all.iter().filter(is_due).cloned().collect()
    }

    fn cited_lines(&self, source: &Source) -> Vec<Lines> {
        let cited = |known| cited_lines(self.wiki, known, source, self.citations);
        let lines = self.known.into_iter().flat_map(cited);
        // Evidence that has been edited is for a repair, and may have covered any passage.
        lines.map(|now| now.unwrap_or(ALL_LINES)).collect()
    }

    /// Whether the wiki keeps a text of the source, of which nothing is to be read.
    fn has_read_copy(&self) -> bool {
        let (root, file) = (self.wiki.root(), &self.found.file);
        let copy = self.known.and_then(|known| known.copy(root, file));
        let kept = copy.and_then(|copy| files::read_text(&root.path(&copy), limits::PAGE).ok());
        kept.is_some_and(|text| self.due(&text, text.clone().into_bytes()).is_empty())
    }

    /// Why these passages are to be read.
    fn why(&self, due: &[Passage]) -> &'static str {
        let read = &self.ledger.read;
        match due.first() {
            _ if read.is_empty() => "it has not been read",
            Some(first) if read.contains(&first.key) => "what it gave the wiki has been lost",
            _ => "it has lines that have not been read",
        }
    }

    /// The task of reading one part of the source, whose text has this hash.
    fn task(&self, part: &[Passage], hash: &str, why: String) -> Task {
        let (root, found) = (self.wiki.root(), self.found);
        let mut identity = found.file.clone();
        for passage in part {
            identity += &passage.key;
            identity.extend(self.ledger.begun.get(&passage.key).map(usize::to_string));
        }
        let bytes: usize = part.iter().map(|passage| passage.bytes).sum();
        let reading = Reading {
            found: found.clone(),
            hash: hash.to_owned(),
            lines: passages::ranges(part),
            stops_at: None,
        };
        Task {
            path: root.show_path(&found.path(root)),
            reads: vec![reading],
            ..Task::new(root, Op::Read, &identity, why, bytes + PAGES)
        }
    }
}

fn tasks_of(
    wiki: &Wiki,
    found: &Found,
    ledger: Ledger,
    citations: &Citations,
) -> Result<Vec<Task>> {
    let root = wiki.root();
    let known = wiki.catalogue.references.get(&found.file);
    let was_read = !ledger.read.is_empty();
    let progress = Progress {
        wiki,
        found,
        known,
        ledger,
        citations,
    };
    let bytes = Document::bytes(root, found)?;
    // The text that the wiki keeps spares converting a file again, as long as nothing of it is to be read.
    let has_file = known.and_then(|known| known.has_file(root, &bytes));
    if has_file == Some(true) && progress.has_read_copy() {
        return Ok(Vec::new());
    }
    let document = Document::of(root, found, bytes, &wiki.converters)?;
    let due = progress.due(&document.text, document.evidence());
    let mut parts = parts_of(&due);
    // Where lines have only been cut, the kept text must still follow, so that the claims on them come up for repair.
    let has_changed =
        has_file == Some(false) || known.is_some_and(|it| it.hash.as_ref() != Some(&document.hash));
    if parts.is_empty() && document.pinnable.is_none() && has_changed && was_read {
        parts.push(&[]);
    }
    let task = |part: &&[Passage]| {
        let mut why = progress.why(&due).to_owned();
        if let Some((first, last)) = part.first().zip(part.last()).filter(|_| parts.len() > 1) {
            why += &format!(" (lines {}-{})", first.lines.0, last.lines.1);
        }
        progress.task(part, &document.hash, why)
    };
    Ok(parts.iter().map(task).collect())
}

/// Cuts from the front, so that reading one part leaves the later ones as they are.
fn parts_of(mut due: &[Passage]) -> Vec<&[Passage]> {
    let mut parts = Vec::new();
    while !due.is_empty() {
        let mut bytes = 0;
        let fits = |passage: &&Passage| {
            bytes += passage.bytes;
            bytes <= PART
        };
        let (part, rest) = due.split_at(due.iter().take_while(fits).count().max(1));
        parts.push(part);
        due = rest;
    }
    parts
}

/// Whether some lines of a source, which has this ledger, are still to be read.
pub fn is_due(wiki: &Wiki, reading: &Reading, ledger: Ledger) -> Result<bool> {
    let tasks = tasks_of(wiki, &reading.found, ledger, &Citations::default())?;
    let due: Vec<Reading> = tasks.into_iter().flat_map(|task| task.reads).collect();
    let due_lines = || due.iter().flat_map(|reading| &reading.lines);
    let is_among = |lines: &Lines| due_lines().any(|due| overlap(*due, *lines));
    Ok(!due.is_empty() && reading.lines.iter().all(is_among))
}
