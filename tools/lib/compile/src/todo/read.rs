//! `read` tasks: the passages of each source that no writer has read, or whose citations have been lost.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::resource::{ALL_LINES, overlap};
use okf_bundle::sidecar::Sidecar;
use okf_bundle::{Citation, Ledger, Lines, files};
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
        let mut tasks: Vec<Task> = Vec::new();
        for found in &group {
            let known = wiki.catalogue.references.get(&found.file);
            let ledger = known.map_or(Ok(Ledger::default()), |it| {
                Ledger::load(&wiki.bundle, &it.page)
            });
            match ledger.and_then(|ledger| tasks_of(wiki, found, ledger, &citations)) {
                Ok(own) => tasks.extend(own),
                Err(error) if error.is::<Skipped>() => {}
                Err(error) if files::is_disk_failure(&error) => {
                    trouble(format!("{}: {error}", found.location()))
                }
                Err(error) => note(format!(
                    "{}: no task, since it cannot be read: {error:#}",
                    found.location()
                )),
            }
        }
        if group.len() > 1 && tasks.len() > 1 {
            vec![shared(wiki, tasks)]
        } else {
            tasks
        }
    })
}

/// Whether a source is read or not plays no part, so finishing one task changes no other.
fn groups(wiki: &Wiki) -> Vec<Vec<Found>> {
    let size = |found: &Found| {
        found
            .path(wiki.root())
            .metadata()
            .map_or(u64::MAX, |it| it.len())
    };
    let sized: Vec<(u64, Found)> = wiki
        .sources()
        .into_iter()
        .map(|found| (size(&found), found))
        .collect();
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
    let why = format!(
        "it and {} are new or changed",
        text::count(tasks.len() - 1, "other small source")
    );
    let task = Task::new(wiki.root(), Op::Read, &identity, why, PART / 2 + PAGES);
    Task {
        path: tasks[0].path.clone(),
        reads: tasks.into_iter().flat_map(|task| task.reads).collect(),
        ..task
    }
}

/// For each page that has been asked for, the citations of the sentences that still stand in it.
type Citations = okf_stream::Cache<String, Vec<Citation>>;

fn standing_citations(wiki: &Wiki, file: &str) -> Vec<Citation> {
    let claims = Sidecar::load(&wiki.bundle, file)
        .map_err(trouble)
        .unwrap_or_default()
        .claims;
    let detached = okf_evidence::detached(&wiki.bundle.read(file), &claims);
    claims
        .iter()
        .filter(|it| !detached.contains(it))
        .flat_map(|it| it.citations.clone())
        .collect()
}

/// What the wiki knows of the reading of one source.
struct Progress<'a> {
    wiki: &'a Wiki,
    known: Option<&'a Reference>,
    ledger: Ledger,
    citations: &'a Citations,
}

impl Progress<'_> {
    /// The passages of a text that nobody has read, or whose citations have been lost. `evidence` is that text as
    /// claims are pinned to it.
    fn due(&self, text: &str, evidence: Vec<u8>) -> Vec<Passage> {
        let (all, ledger) = (passages::of(text), &self.ledger);
        let (source, still_cited) = (okf_evidence::Source::new(evidence), OnceCell::new());
        let find_cited = || {
            let lines = self.cited_lines(&source);
            BTreeSet::from_iter(
                all.iter()
                    .filter(|it| it.is_within(&lines))
                    .map(|it| &it.key),
            )
        };
        let is_lost = |key: &String| {
            ledger.cited.contains(key) && !still_cited.get_or_init(find_cited).contains(key)
        };
        all.iter()
            .filter(|it| !ledger.read.contains(&it.key) || is_lost(&it.key))
            .cloned()
            .collect()
    }

    fn cited_lines(&self, source: &okf_evidence::Source) -> Vec<Lines> {
        let (Some(known), mut lines) = (self.known, Vec::new()) else {
            return Vec::new();
        };
        for page in self.wiki.catalogue.citing(known) {
            let citations = self.citations.get(page.file.clone(), || {
                standing_citations(self.wiki, &page.file)
            });
            let own = citations
                .iter()
                .filter(|it| Some(&it.resource.file) == known.resource.as_ref());
            // Evidence that has been edited is for a repair, and may have covered any passage.
            lines.extend(own.map(|it| {
                it.resource
                    .lines
                    .and_then(|(from, _)| source.find(&it.version, from))
                    .unwrap_or(ALL_LINES)
            }));
        }
        lines
    }
}

fn tasks_of(
    wiki: &Wiki,
    found: &Found,
    ledger: Ledger,
    citations: &Citations,
) -> Result<Vec<Task>> {
    let (root, known) = (wiki.root(), wiki.catalogue.references.get(&found.file));
    let (progress, bytes) = (
        Progress {
            wiki,
            known,
            ledger,
            citations,
        },
        Document::bytes(root, found)?,
    );
    // The text that the wiki keeps spares converting a file again, as long as nothing of it is to be read.
    let has_file = known.and_then(|it| it.has_file(root, &bytes));
    let kept = known
        .filter(|_| has_file == Some(true))
        .and_then(|it| it.copy(root, &found.file));
    let kept = kept.and_then(|copy| files::read_text(&root.path(&copy), limits::PAGE).ok());
    if kept.is_some_and(|text| progress.due(&text, text.clone().into_bytes()).is_empty()) {
        return Ok(Vec::new());
    }
    let document = Document::of(root, found, bytes, &wiki.converters)?;
    let (due, ledger) = (
        progress.due(&document.text, document.evidence()),
        &progress.ledger,
    );
    let why = match due.first() {
        _ if ledger.read.is_empty() => "it has not been read",
        Some(first) if ledger.read.contains(&first.key) => "what it gave the wiki has been lost",
        _ => "it has lines that have not been read",
    };
    let mut parts = parts_of(&due);
    // Where lines have only been cut, the kept text must still follow, so that the claims on them come up for repair.
    let has_changed =
        has_file == Some(false) || known.is_some_and(|it| it.hash.as_ref() != Some(&document.hash));
    if parts.is_empty() && document.pinnable.is_none() && has_changed && !ledger.read.is_empty() {
        parts.push(&[]);
    }
    let task = |part: &&[Passage]| {
        let state = |it: &Passage| {
            it.key.clone()
                + &ledger
                    .begun
                    .get(&it.key)
                    .map_or(String::new(), usize::to_string)
        };
        let identity = found.file.clone() + &part.iter().map(state).collect::<String>();
        let (lines, bytes) = (
            passages::ranges(*part),
            part.iter().map(|it| it.bytes).sum::<usize>(),
        );
        let why = match lines.first().zip(lines.last()).filter(|_| parts.len() > 1) {
            Some((first, last)) => format!("{why} (lines {}-{})", first.0, last.1),
            None => why.to_owned(),
        };
        let reading = Reading {
            found: found.clone(),
            hash: document.hash.clone(),
            lines,
            stops_at: None,
        };
        let task = Task::new(root, Op::Read, &identity, why, bytes + PAGES);
        Task {
            path: root.show_path(&found.path(root)),
            reads: vec![reading],
            ..task
        }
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
    let due: Vec<Reading> = tasks_of(wiki, &reading.found, ledger, &Citations::default())?
        .into_iter()
        .flat_map(|task| task.reads)
        .collect();
    let is_among = |lines: &Lines| {
        due.iter()
            .flat_map(|it| &it.lines)
            .any(|it| overlap(*it, *lines))
    };
    Ok(!due.is_empty() && reading.lines.iter().all(is_among))
}
