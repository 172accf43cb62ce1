//! What follows from an accepted reply: its sources are marked as read, and their pages and the indexes follow.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use okf_edit::Plan;
use okf_evidence::{Lines, State};
use okf_ingest::catalogue::Entry;
use okf_ingest::reference::{self, Entries, Recorded};
use okf_text::{paths, text};

use super::names::{self, Names};
use super::sources::{Sources, split_label};
use super::{Findings, Submission};
use crate::passages::{self, Passage};
use crate::reply::{Kind, Part};
use crate::task::{Op, Reading, Task};
use crate::wiki::Wiki;

/// So many bytes of a source in a row may go uncited without a word.
const LONGEST_UNCITED: usize = 3000;

/// What a reply has done to pages.
#[derive(Default)]
pub struct Written {
    pub pages: Vec<Entry>,
    pub removed: Vec<String>,
    /// The lines that those pages cite, each with its file.
    pub cited: Vec<(PathBuf, Lines)>,
    /// The lines that they have ceased to cite, each with its resource.
    pub given_up: Vec<(String, Lines)>,
}

/// Refuses a reply whose sources have changed since its task, or that another reply has read meanwhile.
pub fn check_still_due(
    wiki: &Wiki,
    reads: &[Reading],
    sources: &mut Sources,
    findings: &mut Findings,
) -> Result<()> {
    for reading in reads {
        let recorded = sources
            .open_source(&reading.found)
            .ok()
            .and_then(|at| sources.opened[at].recorded.as_ref());
        if recorded.is_none_or(|it| it.document.hash != reading.hash) {
            findings.add(
                "task-outdated",
                "",
                1,
                format!(
                    "{} has changed since the task was made",
                    reading.found.location()
                ),
            );
        } else if !crate::todo::is_due(wiki, reading)? {
            findings.add(
                "task-outdated",
                "",
                1,
                format!(
                    "{} has been read since the task was made",
                    reading.found.location()
                ),
            );
        }
    }
    Ok(())
}

/// Plans the page and the ledger of each source that was read, cited or given up.
pub fn sources(
    submission: &Submission,
    reads: &[Reading],
    parts: &[Part],
    written: &Written,
    sources: &Sources,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    let wiki = submission.wiki;
    let is_kept = |entry: &&Entry| {
        !written.removed.contains(&entry.file)
            && written.pages.iter().all(|it| it.file != entry.file)
    };
    let pages: Vec<&Entry> = wiki
        .catalogue
        .entries
        .iter()
        .filter(is_kept)
        .chain(&written.pages)
        .collect();
    let citing = |resource: &String| {
        pages
            .iter()
            .copied()
            .filter(|entry| entry.cites.contains(resource))
            .collect::<Vec<_>>()
    };
    let mut source_pages = wiki.catalogue.source_pages();
    let opened = sources
        .opened
        .iter()
        .filter_map(|it| Some((&it.path, it.recorded.as_ref()?)));
    source_pages.extend(
        opened
            .clone()
            .map(|(_, it)| (it.document.found.file.clone(), it.page.clone())),
    );
    let imported = wiki
        .catalogue
        .references
        .iter()
        .filter(|(_, it)| it.is_import)
        .map(|(file, _)| file);
    let has_code = opened
        .clone()
        .any(|(_, it)| it.document.format == okf_ingest::records::Format::Code);
    let code = okf_ingest::module::outlines(wiki.root(), imported.filter(|_| has_code));
    for (path, source) in opened.clone() {
        let all = passages::of(&source.document.text);
        let reading = reads
            .iter()
            .find(|it| it.found.file == source.document.found.file);
        let read: Vec<&Passage> = all
            .iter()
            .filter(|it| {
                reading.is_some_and(|reading| {
                    reading
                        .lines
                        .iter()
                        .any(|lines| passages::overlap(*lines, it.lines))
                })
            })
            .collect();
        let is_cited = |it: &Passage| {
            written
                .cited
                .iter()
                .any(|(cited, lines)| cited == path && passages::overlap(*lines, it.lines))
        };
        let declined = parts.iter().find_map(|part| {
            if let Kind::Decline { reason } = &part.kind {
                Some(reason)
            } else {
                None
            }
        });
        if declined.is_none() {
            warn_of_uncited(wiki, source, &read, &is_cited, parts, findings);
        }
        let present: BTreeSet<&String> = all.iter().map(|it| &it.key).collect();
        // A repair that cites every line of an edited passage has read it.
        let is_repair = reading.is_none()
            && submission
                .task
                .is_some_and(|id| id.starts_with(Op::Repair.name()));
        let is_covered = |line: usize| {
            written
                .cited
                .iter()
                .any(|(cited, lines)| cited == path && passages::overlap(*lines, (line, line)))
        };
        let repaired = all
            .iter()
            .filter(|it| is_repair && (it.lines.0..=it.lines.1).all(is_covered));
        plan.edit_ledger(&source.page, |ledger| {
            ledger.read.extend(
                read.iter()
                    .copied()
                    .chain(repaired)
                    .map(|it| it.key.clone()),
            );
            ledger.read.retain(|key| present.contains(key));
            ledger
                .cited
                .retain(|key| present.contains(key) && read.iter().all(|it| it.key != *key));
            ledger.cited.extend(
                all.iter()
                    .filter(|it| is_cited(it))
                    .map(|it| it.key.clone()),
            );
            ledger.declined.extend(
                submission
                    .task
                    .zip(declined)
                    .map(|(task, reason)| (task.to_owned(), reason.clone())),
            );
        })?;
        // A source that a writer has read needs no import, and one that has an import keeps it up to date.
        let known = wiki.catalogue.references.get(&source.document.found.file);
        let is_complete = known
            .is_some_and(|it| it.is_import || it.hash.as_ref() == Some(&source.document.hash))
            || plan.ledger(&source.page)?.read.len() == present.len();
        let hashes = source.chunk_hashes(okf_ingest::chunk::USUAL_BUDGET);
        let done = hashes
            .iter()
            .filter(|hash| is_complete || known.is_some_and(|it| it.chunks.contains(*hash)))
            .map(String::as_str)
            .collect();
        source.write(
            plan,
            Entries {
                done,
                is_complete,
                citing: citing(&source.resource),
                imports: false,
                code: &code,
            },
            &source_pages,
            submission.stamp,
        )?;
        for entry in citing(&source.resource) {
            follow_moved(wiki, sources, source, &entry.file, plan)?;
            source.note_places(plan, &entry.file)?;
        }
    }
    for known in wiki.catalogue.references.values().filter(|it| !it.is_gone) {
        let Some(resource) = &known.resource else {
            continue;
        };
        let given_up: Vec<Lines> = written
            .given_up
            .iter()
            .filter(|(it, _)| it == resource)
            .map(|(_, lines)| *lines)
            .collect();
        if !given_up.is_empty() {
            let path = okf_evidence::resource::parse(wiki.root(), resource)?.0;
            let all = passages::of(
                &sources
                    .checker
                    .source(wiki.root(), &path)?
                    .text(None)
                    .unwrap_or_default(),
            );
            let is_given_up = |key: &String| {
                all.iter().any(|it| {
                    it.key == *key
                        && given_up
                            .iter()
                            .any(|lines| passages::overlap(*lines, it.lines))
                })
            };
            plan.edit_ledger(&known.page, |ledger| {
                ledger.cited.retain(|key| !is_given_up(key))
            })?;
        }
        let has_left = |page: &String| {
            written.removed.contains(page)
                || written
                    .pages
                    .iter()
                    .any(|it| it.file == *page && !it.cites.contains(resource))
        };
        // Code is cited without being opened as a source, so its page has not been written above.
        let has_come = |it: &Entry| it.cites.contains(resource) && !known.listed.contains(&it.file);
        if known.listed.iter().any(has_left) || written.pages.iter().any(has_come) {
            let text = reference::with_listing(
                &plan.page(&known.page)?.text,
                &known.page,
                citing(resource),
                known.is_import,
            )?;
            plan.write(&known.page, text)?;
        }
    }
    Ok(())
}

fn warn_of_uncited(
    wiki: &Wiki,
    source: &Recorded,
    read: &[&Passage],
    is_cited: &dyn Fn(&Passage) -> bool,
    parts: &[Part],
    findings: &mut Findings,
) {
    let name = wiki.source_name(&source.document.found.file, &source.document.title);
    let named = parts
        .iter()
        .filter(|part| part.kind == Kind::Skip)
        .flat_map(|part| part.text.lines());
    let labels = named.filter_map(|line| {
        split_label(
            line.trim()
                .trim_start_matches("- ")
                .trim_start_matches("^[")
                .split([']', '('])
                .next()?,
        )
    });
    let skipped: Vec<Lines> = labels
        .flatten()
        .filter(|it| it.name.ends_with(&name))
        .map(|it| it.lines.unwrap_or((1, usize::MAX)))
        .collect();
    for stretch in read.split(|it| {
        is_cited(it)
            || skipped
                .iter()
                .any(|lines| passages::overlap(*lines, it.lines))
    }) {
        if stretch.iter().map(|it| it.bytes).sum::<usize>() > LONGEST_UNCITED {
            let (from, to) = (stretch[0].lines.0, stretch[stretch.len() - 1].lines.1);
            findings.add(
                "source-uncited",
                "",
                1,
                format!("nothing cites {name}:{from}-{to}"),
            );
        }
    }
}

/// Pins the evidence in a source that has only moved to its new lines.
fn follow_moved(
    wiki: &Wiki,
    sources: &Sources,
    source: &Recorded,
    page: &str,
    plan: &mut Plan,
) -> Result<()> {
    let mut sidecar = plan.sidecar(page)?;
    for evidence in sidecar
        .claims
        .iter_mut()
        .flat_map(|claim| &mut claim.evidence)
        .filter(|it| source.holds(it))
    {
        let found = sources.checker.check(wiki.root(), evidence);
        if let Some(path) = found.path.filter(|_| found.state == State::Moved) {
            let moved = sources.checker.pin(wiki.root(), &path, found.lines)?;
            if source.holds(&moved) {
                *evidence = moved;
            }
        }
    }
    plan.write_sidecar(page, sidecar)
}

/// Where an earlier reply left `[[a name]]` that now has its page, that becomes a link.
pub fn awaited_links(
    others: &[&Entry],
    names: &Names,
    written: &[Entry],
    plan: &mut Plan,
) -> Result<()> {
    let keys: Vec<String> = written
        .iter()
        .flat_map(|it| names::keys_of(it).chain([text::name_key(paths::name(paths::id(&it.file)))]))
        .collect();
    for entry in others.iter().filter(|entry| entry.links_by_name) {
        if plan.ledger(&entry.file)?.written.is_empty() {
            continue;
        }
        let page = plan.page(&entry.file)?;
        let awaited = page
            .links()
            .iter()
            .filter(|link| link.by_name && keys.contains(&text::name_key(&link.href)));
        let edits = awaited
            .filter_map(|link| Some((link.span.clone(), names.spell(link, &entry.file, false)?)))
            .collect();
        plan.write(&entry.file, text::splice(&page.text, edits))?;
    }
    Ok(())
}

/// Notes which code the pages of a reply were written for.
pub fn covered(
    task: &Task,
    written: &Written,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    let cites_part =
        |entry: &&Entry| crate::code::cited_by(entry).any(|file| task.code.contains(&file));
    let (overviews, others): (Vec<&Entry>, Vec<&Entry>) = written
        .pages
        .iter()
        .partition(|it| crate::code::is_overview(it));
    let files_cited = |entry: &&Entry| {
        crate::code::cited_by(entry)
            .filter(|file| task.code.contains(file))
            .count()
    };
    let page = match task.is_overview() {
        true => overviews.iter().chain(&others).next().copied(),
        false => overviews
            .into_iter()
            .chain(others)
            .filter(cites_part)
            .max_by_key(|it| (!crate::code::is_overview(it), files_cited(it))),
    };
    match page {
        Some(page) => plan.edit_ledger(&page.file, |ledger| {
            ledger.covers.extend(task.code.iter().cloned())
        })?,
        None => {
            _ = findings.add(
                "reply-malformed",
                "",
                1,
                "no page of the reply cites the code that the task is about",
            )
        }
    }
    Ok(())
}

/// Keeps the indexes true, in a wiki where `okf-index` keeps them.
pub fn indexes(wiki: &Wiki, plan: &mut Plan) -> Result<()> {
    if !okf_rank::index::is_kept(&wiki.bundle) {
        return Ok(());
    }
    let part = okf_bundle::Part {
        root: plan.root.clone(),
        folders: Vec::new(),
        files: plan
            .files()
            .filter(|file| paths::is_concept(file))
            .cloned()
            .collect(),
    };
    let changes = okf_rank::index::changes_in(&plan.preview(&wiki.bundle), &part, None, &|_| true)?;
    changes
        .into_iter()
        .try_for_each(|change| plan.absorb(change))
}
