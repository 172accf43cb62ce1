//! `read` tasks: the passages of each source that no writer has read, or whose citations have been lost.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use okf_bundle::sidecar::{self, Evidence, Sidecar};
use okf_bundle::{Ledger, files};
use okf_evidence::Lines;
use okf_ingest::source::{Document, Found, Skipped};
use okf_stream::{note, parallel, trouble};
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
    let evidence = std::cell::LazyCell::new(|| standing_evidence(wiki));
    groups(wiki).into_iter().flat_map(move |group| {
        let mut tasks: Vec<Task> = Vec::new();
        for found in &group {
            match tasks_of(wiki, found, &|| &evidence) {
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
    let task = Task::new(
        wiki.root(),
        Op::Read,
        &identity,
        tasks[0].path.clone(),
        why,
        PART / 2 + PAGES,
    );
    Task {
        reads: tasks.into_iter().flat_map(|task| task.reads).collect(),
        ..task
    }
}

/// The evidence of the sentences that still stand in their pages, by the resource of its file.
type ByResource = BTreeMap<String, Vec<Evidence>>;

fn standing_evidence(wiki: &Wiki) -> ByResource {
    let pinned: BTreeSet<String> = sidecar::pages_with_sidecars(wiki.root())
        .into_iter()
        .collect();
    let pages = wiki
        .catalogue
        .entries
        .iter()
        .filter(|entry| pinned.contains(&entry.file))
        .collect();
    let standing = parallel::map(pages, |entry| {
        let sidecar = Sidecar::load(wiki.root(), &entry.file)
            .map_err(trouble)
            .unwrap_or_default();
        let detached = okf_evidence::detached(&wiki.bundle.read(&entry.file), &sidecar);
        let standing = sidecar
            .claims
            .iter()
            .filter(|claim| !detached.contains(claim));
        standing
            .flat_map(|claim| claim.evidence.clone())
            .collect::<Vec<_>>()
    });
    let mut by_resource = ByResource::new();
    for evidence in standing.into_iter().flatten() {
        by_resource
            .entry(
                evidence
                    .resource
                    .split('#')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            )
            .or_default()
            .push(evidence);
    }
    by_resource
}

fn tasks_of<'a>(
    wiki: &Wiki,
    found: &Found,
    evidence: &dyn Fn() -> &'a ByResource,
) -> Result<Vec<Task>> {
    let root = wiki.root();
    let known = wiki.catalogue.references.get(&found.file);
    let ledger = known
        .map(|known| Ledger::load(root, &known.page))
        .transpose()?
        .unwrap_or_default();
    let bytes = Document::bytes(root, found)?;
    // The text that the wiki keeps spares converting a file again, as long as nothing of it is to be read.
    let has_file = known.and_then(|it| it.has_file(root, &bytes));
    let kept = known
        .filter(|_| has_file == Some(true))
        .and_then(|it| it.copy(root, &found.file));
    let kept = kept.and_then(|copy| files::read_text(&root.path(&copy), limits::PAGE).ok());
    let due_in = |text: &str, pinned_to: Vec<u8>| {
        let source = okf_evidence::Source::new(pinned_to);
        let citations = known
            .filter(|_| !ledger.cited.is_empty())
            .and_then(|it| evidence().get(it.resource.as_ref()?));
        let place = |it: &Evidence| {
            let recorded = okf_evidence::resource::parse_lines(it.resource.rsplit_once("#L")?.1)?;
            // Evidence that has been edited is for a repair, and may have covered any passage.
            Some(
                source
                    .find(&it.version, recorded.0)
                    .unwrap_or((1, usize::MAX)),
            )
        };
        let cited: Vec<Lines> = citations.into_iter().flatten().filter_map(place).collect();
        let all = passages::of(text);
        let is_cited = |passage: &&Passage| {
            cited
                .iter()
                .any(|lines| passages::overlap(*lines, passage.lines))
        };
        let still_cited: BTreeSet<String> = all
            .iter()
            .filter(is_cited)
            .map(|it| it.key.clone())
            .collect();
        let is_lost = |passage: &Passage| {
            ledger.cited.contains(&passage.key) && !still_cited.contains(&passage.key)
        };
        all.into_iter()
            .filter(|passage| !ledger.read.contains(&passage.key) || is_lost(passage))
            .collect::<Vec<_>>()
    };
    if kept.is_some_and(|text| due_in(&text, text.clone().into_bytes()).is_empty()) {
        return Ok(Vec::new());
    }
    let document = Document::of(root, found, bytes, &wiki.converters)?;
    let due = due_in(&document.text, document.evidence());
    let why = match due.first() {
        _ if ledger.read.is_empty() => "it has not been read",
        Some(first) if ledger.read.contains(&first.key) => "what it gave the wiki has been lost",
        _ => "it has lines that have not been read",
    };
    let mut parts = parts_of(&due);
    // Where lines have only been cut, the kept text must still follow, so that the claims on them come up for repair.
    let is_copy_outdated = document.pinnable.is_none()
        && (has_file == Some(false)
            || known.is_some_and(|it| it.hash.as_ref() != Some(&document.hash)));
    if parts.is_empty() && is_copy_outdated && !ledger.read.is_empty() {
        parts.push(&[]);
    }
    let task = |part: &&[Passage]| {
        let identity = part.iter().fold(found.file.clone(), |identity, passage| {
            identity + &passage.key
        });
        let lines = passages::ranges(*part);
        let which = lines
            .first()
            .zip(lines.last())
            .filter(|_| parts.len() > 1)
            .map_or(String::new(), |(first, last)| {
                format!(" (lines {}-{})", first.0, last.1)
            });
        let bytes = part.iter().map(|it| it.bytes).sum::<usize>() + PAGES;
        let task = Task::new(
            root,
            Op::Read,
            &identity,
            root.show_path(&found.path(root)),
            format!("{why}{which}"),
            bytes,
        );
        Task {
            reads: vec![Reading {
                found: found.clone(),
                hash: document.hash.clone(),
                lines,
            }],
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

/// Whether some lines of a source are still to be read.
pub fn is_due(wiki: &Wiki, reading: &Reading) -> Result<bool> {
    let evidence = std::cell::LazyCell::new(|| standing_evidence(wiki));
    let due: Vec<Reading> = tasks_of(wiki, &reading.found, &|| &evidence)?
        .into_iter()
        .flat_map(|task| task.reads)
        .collect();
    let is_among = |lines: &Lines| {
        due.iter()
            .flat_map(|it| &it.lines)
            .any(|it| passages::overlap(*it, *lines))
    };
    Ok(!due.is_empty() && reading.lines.iter().all(is_among))
}
