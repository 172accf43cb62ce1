//! What follows from an accepted reply: its sources are marked as read, and their pages and the indexes follow.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::resource::{ALL_LINES, overlap};
use okf_bundle::{Lines, Resource};
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_ingest::recorded::Recorded;
use okf_ingest::records::Format;
use okf_ingest::reference::{self, Contents, Recorder};
use okf_text::paths;

use super::Answer;
use super::findings::{Findings, MALFORMED, OUTDATED, SOURCE_UNCITED};
use super::pages::Written;
use super::sources::Sources;
use crate::code;
use crate::passages::{self, Passage};
use crate::task::{Reading, Task};

/// So many bytes of a source in a row may go uncited without a word.
const LONGEST_UNCITED: usize = 3000;

/// Refuses a reply whose sources have changed since its task, or that another reply has read meanwhile.
pub fn check_still_due(
    answer: &Answer,
    sources: &mut Sources,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    for reading in answer.reads() {
        let what = match sources.open_source(&reading.found) {
            Ok(source) if source.document.hash == reading.hash => {
                match crate::todo::is_due(answer.wiki, reading, plan.ledger(&source.page)?)? {
                    true => continue,
                    false => "has been read",
                }
            }
            _ => "has changed",
        };
        findings.add(
            OUTDATED,
            "",
            1,
            format!(
                "{} {what} since the task was made",
                reading.found.location()
            ),
        );
    }
    Ok(())
}

/// Plans all that follows from the pages which a reply has written.
pub fn all(
    answer: &Answer,
    written: &Written,
    sources: &Sources,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    let wiki = answer.wiki;
    let is_kept = |old: &&Entry| written.pages.iter().all(|it| it.file != old.file);
    let pages: Vec<&Entry> = wiki
        .catalogue
        .entries
        .iter()
        .filter(is_kept)
        .chain(&written.pages)
        .collect();
    let citing = |resource: &String| {
        Vec::from_iter(
            pages
                .iter()
                .copied()
                .filter(|it| it.cites.contains(resource)),
        )
    };
    let mut source_pages = wiki.catalogue.source_pages();
    source_pages.extend(
        sources
            .opened
            .iter()
            .map(|it| (it.document.found.file.clone(), it.page.clone())),
    );
    let has_code = sources
        .opened
        .iter()
        .any(|it| it.document.format == Format::Code);
    let code =
        okf_ingest::module::outlines(wiki.root(), wiki.catalogue.imports().filter(|_| has_code));
    let recorder = Recorder {
        pages: &source_pages,
        code: &code,
        stamp: answer.submission.stamp,
    };
    for source in &sources.opened {
        let reading = answer
            .reads()
            .iter()
            .find(|it| it.found.file == source.document.found.file);
        let source = SourceOfReply {
            answer,
            source,
            reading,
            passages: passages::of(&source.document.text),
            written,
        };
        source.warn_of_uncited(findings);
        source.record(&recorder, citing(&source.source.resource.file), plan)?;
    }
    // Code is cited without being opened as a source, and a page may have ceased to cite one that the reply does not name.
    for known in wiki
        .catalogue
        .references
        .values()
        .filter(|it| !it.is_gone && sources.pages().all(|page| *page != it.page))
    {
        let is_concerned = |resource: &&String| {
            written
                .pages
                .iter()
                .any(|it| it.cites.contains(resource) || known.listed.contains(&it.file))
        };
        known
            .resource
            .iter()
            .filter(is_concerned)
            .try_for_each(|it| reference::relist(plan, known, citing(it)))?;
    }
    forget_given_up(answer, &written.given_up, sources, plan)?;
    if let Some(task) = answer
        .task
        .as_ref()
        .filter(|it| !it.code.is_empty() && answer.declined().is_none())
    {
        match page_for_code(task, &written.pages) {
            Some(page) => {
                plan.edit_ledger(&page.file, |ledger| ledger.covers.extend(task.code.clone()))?
            }
            None => findings.add(
                MALFORMED,
                "",
                1,
                "no page of the reply cites the code that the task is about",
            ),
        }
    }
    indexes(&wiki.bundle, plan)
}

/// A source that a reply has read or cited.
struct SourceOfReply<'a> {
    answer: &'a Answer<'a>,
    source: &'a Recorded,
    reading: Option<&'a Reading>,
    passages: Vec<Passage>,
    written: &'a Written,
}

impl SourceOfReply<'_> {
    fn is_cited(&self, lines: Lines) -> bool {
        let mut cited = self
            .written
            .cited
            .iter()
            .filter(|it| it.file == self.source.resource.file);
        cited.any(|it| overlap(it.lines.unwrap_or(ALL_LINES), lines))
    }

    /// The passages that the brief showed.
    fn shown(&self) -> Vec<&Passage> {
        self.passages
            .iter()
            .filter(|it| {
                self.reading
                    .is_some_and(|reading| it.is_within(&reading.lines))
            })
            .collect()
    }

    fn warn_of_uncited(&self, findings: &mut Findings) {
        let document = &self.source.document;
        let name = self
            .answer
            .wiki
            .source_name(&document.found.file, &document.title);
        let skipped = self
            .answer
            .parts
            .iter()
            .flat_map(super::rulings::skipped)
            .filter(|it| it.name.ends_with(&name));
        let skipped: Vec<Lines> = skipped.map(|it| it.lines.unwrap_or(ALL_LINES)).collect();
        for stretch in self
            .shown()
            .split(|it| self.is_cited(it.lines) || it.is_within(&skipped))
        {
            if stretch.iter().map(|it| it.bytes).sum::<usize>() > LONGEST_UNCITED
                && self.answer.declined().is_none()
            {
                let (from, to) = (stretch[0].lines.0, stretch[stretch.len() - 1].lines.1);
                findings.add(
                    SOURCE_UNCITED,
                    "",
                    1,
                    format!("nothing cites {name}:{from}-{to}"),
                );
            }
        }
    }

    /// Notes in the ledger of the source what has been read and cited. Says whether all of it has been read now.
    fn mark_read(&self, plan: &mut Plan) -> Result<bool> {
        let task = self.answer.task.as_ref();
        // A repair that cites every line of an edited passage has read it.
        let is_repair = self.answer.is_repair();
        let is_repaired = |it: &&Passage| {
            is_repair && (it.lines.0..=it.lines.1).all(|line| self.is_cited((line, line)))
        };
        let present: BTreeSet<&String> = self.passages.iter().map(|it| &it.key).collect();
        let shown: BTreeSet<String> = self.shown().iter().map(|it| it.key.clone()).collect();
        let mut is_all_read = false;
        plan.edit_ledger(&self.source.page, |ledger| {
            ledger
                .begun
                .retain(|key, _| present.contains(key) && !shown.contains(key));
            match self.reading.and_then(|it| it.stops_at) {
                Some(bytes) => ledger
                    .begun
                    .extend(shown.iter().map(|key| (key.clone(), bytes))),
                None => ledger.read.extend(shown.iter().cloned()),
            }
            ledger.read.extend(
                self.passages
                    .iter()
                    .filter(is_repaired)
                    .map(|it| it.key.clone()),
            );
            ledger.read.retain(|key| present.contains(key));
            ledger
                .cited
                .retain(|key| present.contains(key) && !shown.contains(key));
            ledger.cited.extend(
                self.passages
                    .iter()
                    .filter(|it| self.is_cited(it.lines))
                    .map(|it| it.key.clone()),
            );
            ledger
                .declined
                .extend(task.map(|it| it.task.clone()).zip(self.answer.declined()));
            is_all_read = ledger.read.len() == present.len();
        })?;
        Ok(is_all_read)
    }

    /// Plans its ledger and its page, and has the claims on it follow their lines if those may have moved.
    fn record(&self, recorder: &Recorder, citing: Vec<&Entry>, plan: &mut Plan) -> Result<()> {
        let (source, catalogue) = (self.source, &self.answer.wiki.catalogue);
        let known = catalogue.references.get(&source.document.found.file);
        let is_read_again =
            self.answer.task.is_some() && !plan.ledger(&source.page)?.read.is_empty();
        let is_all_read = self.mark_read(plan)?;
        let has_same_text = known
            .and_then(|it| it.hash.as_ref())
            .map(|it| *it == source.document.hash);
        okf_ingest::migration::carry_claims(plan, source, known, &citing)?;
        if has_same_text == Some(false) || is_read_again {
            citing
                .iter()
                .try_for_each(|page| source.repin(plan, &page.file, |it| source.find(it)))?;
        }
        if let Some(known) = known
            .filter(|it| has_same_text == Some(true) && it.file_hash == source.document.file_hash)
        {
            return reference::relist(plan, known, citing);
        }
        // A source that has an import keeps it up to date, and one that a writer has read needs none. The pages of its
        // sections are the import's to renew.
        let is_import = known.is_some_and(|it| it.is_import);
        let has_sections = citing.iter().any(|it| it.is_section_page);
        let is_done = has_same_text == Some(true) || (!has_sections && (is_import || is_all_read));
        let sections = is_import.then(|| recorder.sections(source));
        recorder.write(
            plan,
            source,
            Contents {
                is_done,
                citing,
                sections: sections.as_ref().map(|all| all.iter().collect()),
            },
        )
    }
}

/// A passage whose citation was given up on purpose is not lost, and does not come back as a task.
fn forget_given_up(
    answer: &Answer,
    given_up: &[Resource],
    sources: &Sources,
    plan: &mut Plan,
) -> Result<()> {
    let root = answer.wiki.root();
    for of_file in given_up.chunk_by(|a, b| a.file == b.file) {
        if let Some((_, known)) = answer.wiki.catalogue.source_of(&of_file[0]) {
            let text = sources
                .checker
                .source(root, &of_file[0].path(root)?)
                .ok()
                .and_then(|it| it.text(None));
            let lines: Vec<Lines> = of_file
                .iter()
                .map(|it| it.lines.unwrap_or(ALL_LINES))
                .collect();
            let passages = passages::of(&text.unwrap_or_default())
                .into_iter()
                .filter(|it| it.is_within(&lines));
            plan.edit_ledger(&known.page, |ledger| {
                passages.for_each(|it| _ = ledger.cited.remove(&it.key))
            })?;
        }
    }
    Ok(())
}

/// The page of a reply that was written for the code of its task.
fn page_for_code<'a>(task: &Task, pages: &'a [Entry]) -> Option<&'a Entry> {
    if task.is_overview() {
        return pages
            .iter()
            .find(|it| code::is_overview(it))
            .or(pages.first());
    }
    let files_cited = |entry: &Entry| {
        code::cited_by(entry)
            .filter(|it| task.code.contains(it))
            .count()
    };
    pages
        .iter()
        .filter(|it| files_cited(it) > 0)
        .max_by_key(|it| (!code::is_overview(it), files_cited(it)))
}

/// Keeps the indexes true, in a wiki where `okf-index` keeps them.
fn indexes(bundle: &okf_bundle::Bundle, plan: &mut Plan) -> Result<()> {
    if !okf_rank::index::is_kept(bundle) {
        return Ok(());
    }
    let files = plan
        .files()
        .filter(|it| paths::is_concept(it))
        .cloned()
        .collect();
    let part = okf_bundle::Part {
        root: plan.root.clone(),
        folders: Vec::new(),
        files,
    };
    let changes = okf_rank::index::changes_in(&plan.preview(bundle), &part, None, &|_| true)?;
    changes
        .into_iter()
        .try_for_each(|change| plan.absorb(change))
}
