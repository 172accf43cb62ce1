//! What follows from an accepted reply: its sources are marked as read, and their pages and the indexes follow.

use anyhow::Result;
use okf_bundle::resource::ALL_LINES;
use okf_bundle::{Lines, Resource};
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_ingest::records::Format;
use okf_ingest::reference::{self, Recorder};

use super::Answer;
use super::findings::{Findings, MALFORMED, OUTDATED, SOURCE_UNCITED};
use super::pages::{self, Written};
use super::reading::SourceOfReply;
use super::sources::Sources;
use crate::task::Task;
use crate::{code, passages, todo};

/// So many of the passages that a reply has left are named, the longest first.
const MOST_LEFT: usize = 6;

/// Refuses a reply whose sources have changed since its task, or that another reply has read meanwhile.
pub fn check_still_due(
    answer: &Answer,
    sources: &mut Sources,
    findings: &mut Findings,
) -> Result<()> {
    for reading in answer.reads() {
        let what = match sources.open_source(&reading.found) {
            Ok(source) if source.document.hash == reading.hash => {
                if todo::is_due(
                    answer.wiki,
                    &source.document,
                    reading,
                    answer.wiki.reading_of(&source.document)?,
                )? {
                    continue;
                }
                "has been read"
            }
            _ => "has changed",
        };
        let source = reading.found.location();
        let why = format!("{source} {what} since the task was made");
        findings.add(OUTDATED, "", 1, why);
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
    let untouched = pages::untouched(answer.wiki, &written.pages);
    let recording = Recording {
        answer,
        written,
        sources,
        pages: untouched.chain(&written.pages).collect(),
    };
    recording.record_opened(plan, findings)?;
    recording.relist_unopened(plan)?;
    recording.forget_given_up(plan)?;
    recording.cover_code(plan, findings)?;
    super::code::list_names(sources, &written.pages, plan)?;
    okf_rank::index::keep_true(&answer.wiki.bundle, plan)
}

/// What every step needs.
struct Recording<'a> {
    answer: &'a Answer<'a>,
    written: &'a Written,
    sources: &'a Sources<'a>,
    /// All the pages of the wiki, as they will be.
    pages: Vec<&'a Entry>,
}

impl Recording<'_> {
    /// The pages that will cite a file.
    fn citing(&self, file: &String) -> Vec<&Entry> {
        let pages = self.pages.iter().copied();
        pages.filter(|page| page.cites.contains(file)).collect()
    }

    /// Plans the ledger and the page of each source that the reply has read or cited.
    fn record_opened(&self, plan: &mut Plan, findings: &mut Findings) -> Result<()> {
        let wiki = self.answer.wiki;
        let opened = &self.sources.opened;
        let mut source_pages = wiki.catalogue.source_pages();
        for source in opened {
            source_pages.insert(source.document.found.file.clone(), source.page.clone());
        }
        let has_code = opened.iter().any(|it| it.document.format == Format::Code);
        let imports = wiki.catalogue.imports().filter(|_| has_code);
        let recorder = Recorder {
            pages: &source_pages,
            code: &okf_ingest::module::outlines(wiki.root(), imports),
            stamp: self.answer.submission.stamp,
        };
        let mut left = Vec::new();
        for source in opened {
            let of_reply = SourceOfReply::new(self.answer, source, self.written);
            left.extend(of_reply.left());
            of_reply.record(&recorder, self.citing(&source.resource.file), plan)?;
            // The writer's pages now speak for an import.
            okf_conflict::flags::lapse(plan, &wiki.bundle, &source.page, recorder.stamp)?;
        }
        left.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
        for (_, passage) in left.iter().take(MOST_LEFT) {
            findings.add(SOURCE_UNCITED, "", 1, format!("nothing cites {passage}"));
        }
        Ok(())
    }

    /// Code is cited without being opened as a source, and a page may have ceased to cite one that the reply does not name.
    fn relist_unopened(&self, plan: &mut Plan) -> Result<()> {
        for known in self.answer.wiki.catalogue.references.values() {
            let Some(file) = &known.resource else {
                continue;
            };
            if known.is_gone || self.sources.pages().any(|page| *page == known.page) {
                continue;
            }
            let concerns =
                |page: &Entry| page.cites.contains(file) || known.listed.contains(&page.file);
            if self.written.pages.iter().any(concerns) {
                reference::relist(plan, known, self.citing(file))?;
            }
        }
        Ok(())
    }

    /// A passage whose citation was given up on purpose is not lost, and does not come back as a task.
    fn forget_given_up(&self, plan: &mut Plan) -> Result<()> {
        let wiki = self.answer.wiki;
        let lines_of = |resource: &Resource| resource.lines.unwrap_or(ALL_LINES);
        for of_file in self.written.given_up.chunk_by(|a, b| a.file == b.file) {
            let Some((_, known)) = wiki.catalogue.source_of(&of_file[0]) else {
                continue;
            };
            let path = of_file[0].path(wiki.root())?;
            let source = self.sources.checker.source(wiki.root(), &path).ok();
            let text = source.and_then(|source| source.text(None));
            let passages = passages::of(&text.unwrap_or_default());
            let lines: Vec<Lines> = of_file.iter().map(lines_of).collect();
            plan.edit_ledger(&known.page, |ledger| {
                for passage in passages.iter().filter(|passage| passage.is_within(&lines)) {
                    ledger.cited.remove(&passage.key);
                }
            })?;
        }
        Ok(())
    }

    /// Notes which page explains the code of the task, if that is about code and is not declined.
    fn cover_code(&self, plan: &mut Plan, findings: &mut Findings) -> Result<()> {
        let task = match &self.answer.task {
            Some(task) if !task.code.is_empty() && self.answer.declined().is_none() => task,
            _ => return Ok(()),
        };
        let Some(page) = page_for_code(task, &self.written.pages) else {
            let why = "no page of the reply cites the code that the task is about";
            findings.add(MALFORMED, "", 1, why);
            return Ok(());
        };
        let mut overviews = self
            .pages
            .iter()
            .filter(|it| code::is_overview(it) && !it.is_deprecated);
        if let Some(overview) = overviews
            .find(|it| it.file != page.file)
            .filter(|_| !task.is_overview())
        {
            super::code::link_from_overview(self.answer.wiki, overview, page, plan)?;
        }
        plan.edit_ledger(&page.file, |ledger| ledger.covers.extend(task.code.clone()))
    }
}

/// The page of a reply that was written for the code of its task.
fn page_for_code<'a>(task: &Task, pages: &'a [Entry]) -> Option<&'a Entry> {
    if task.is_overview() {
        let overview = pages.iter().find(|page| code::is_overview(page));
        return overview.or(pages.first());
    }
    let files_cited = |page: &Entry| {
        let cited = code::cited_by(page);
        cited.filter(|file| task.code.contains(file)).count()
    };
    let citing = pages.iter().filter(|page| files_cited(page) > 0);
    citing.max_by_key(|page| (!code::is_overview(page), files_cited(page)))
}
