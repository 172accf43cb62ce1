//! The pages that a reply writes, from its parts to the plan.
//!
//! All pages take each step together, since one may link to another that is new, or take over its sentences.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use okf_bundle::{Author, Claim, Page, Resource};
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_text::{markdown, paths};
use rustc_hash::FxHashSet;

use super::cite::Citer;
use super::composed::Composed;
use super::draft::Draft;
use super::findings::{Findings, MALFORMED, OUTDATED, RESERVED};
use super::links::Linker;
use super::lookalikes::Lookalikes;
use super::numbering::Numbers;
use super::prose::Prose;
use super::sources::Sources;
use super::{Answer, duplicates, faults, history, losses, moving, retract, sections};
use crate::briefed::{Briefed, Numbered};
use crate::reply::{self, Cite, Kind, Part, Step};
use crate::wiki::Wiki;

/// What a reply has done to pages.
pub struct Written {
    pub pages: Vec<Entry>,
    /// What the sentences that it sent cite.
    pub cited: Vec<Resource>,
    /// What its pages have ceased to cite.
    pub given_up: Vec<Resource>,
    pub landed: Vec<Landed>,
}

/// A sentence that a reply has sent, with its page and its line in the reply.
pub struct Landed {
    pub file: String,
    pub line: usize,
    pub claim: Claim,
}

/// A draft that has taken in the frontmatter and the retractions of its parts, and not yet their prose.
struct Opened<'w> {
    draft: Draft,
    prose: Vec<Prose<'w>>,
    /// The statements that go to the history, each with the part that says so.
    outdated: Vec<(&'w Numbered, &'w Part)>,
}

/// What every step needs.
struct Writing<'a, 'w> {
    answer: &'a Answer<'w>,
    sources: &'a mut Sources<'w>,
    findings: &'a mut Findings,
}

/// Plans the pages of a reply, with their claims.
pub fn write<'w>(
    answer: &Answer<'w>,
    sources: &mut Sources<'w>,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<Written> {
    let wiki = answer.wiki;
    let mut writing = Writing {
        answer,
        sources,
        findings,
    };
    writing.open_cited();
    let opened = writing.open_drafts(plan)?;
    let entries: Vec<Entry> = opened.iter().map(Opened::as_it_will_be).collect();
    let all: Vec<&Entry> = entries.iter().chain(untouched(wiki, &entries)).collect();
    let drafts: Vec<&Draft> = opened.iter().map(|page| &page.draft).collect();
    duplicates::check(answer, &drafts, &all, writing.findings);

    let linker = Linker::new(wiki, all, writing.sources.pages().cloned().collect());
    let lookalikes = Lookalikes::new(wiki);
    let compose = |page| writing.compose(page, &linker, &lookalikes);
    let mut pages: Vec<Composed> = opened.into_iter().filter_map(compose).collect();
    keep_authors(&mut pages);

    let written = writing.store(pages, plan)?;
    linker.spell_awaited(&written.pages, plan)?;
    Ok(written)
}

/// The pages of the wiki, less those that a reply has `written`.
pub fn untouched<'a>(wiki: &'a Wiki, written: &[Entry]) -> impl Iterator<Item = &'a Entry> {
    let all = wiki.catalogue.entries.iter();
    all.filter(|old| written.iter().all(|new| new.file != old.file))
}

impl<'w> Writing<'_, 'w> {
    /// The sources are opened first, so that old claims are checked against them as they are now.
    fn open_cited(&mut self) {
        let reply = self.answer.submission.reply;
        for marker in markdown::Body::scan(reply, 0).markers {
            for cite in Cite::parse(&reply[marker.label]) {
                // One that cannot be opened is reported where it is cited.
                _ = self.sources.open(&cite.name);
            }
        }
    }

    fn open_drafts(&mut self, plan: &mut Plan) -> Result<Vec<Opened<'w>>> {
        let mut opened = Vec::new();
        for (file, parts) in self.by_file() {
            let mut draft = Draft::open(plan, &file, parts[0].line)?;
            let (mut prose, mut outdated) = (Vec::new(), Vec::new());
            for part in parts {
                match &part.kind {
                    Kind::Retract { .. } => self.retract(&mut draft, part),
                    Kind::Step {
                        step: Step::Outdate(old),
                        ..
                    } => outdated.push((old, part)),
                    _ => prose.extend(self.read(&mut draft, part)),
                }
            }
            opened.push(Opened {
                draft,
                prose,
                outdated,
            });
        }
        Ok(opened)
    }

    /// The parts for each page that the reply may write.
    fn by_file(&mut self) -> BTreeMap<String, Vec<&'w Part>> {
        let wiki = self.answer.wiki;
        let mut by_file = BTreeMap::<String, Vec<&Part>>::new();
        for part in self.answer.parts {
            let Some(id) = part.kind.page() else { continue };
            let file = super::file_of(&wiki.bundle, id);
            // On some disks, two names that differ only in case are one file.
            let twin = by_file
                .keys()
                .find(|other| other.eq_ignore_ascii_case(&file));
            let file = twin.cloned().unwrap_or(file);
            let is_coming = self.sources.pages().any(|page| *page == file);
            let coming = is_coming.then(|| "it is the page of a source".into());
            if let Some(why) = wiki.why_reserved(&file).or(coming) {
                let message = format!("a reply cannot write {id}: {why}");
                self.findings.add(RESERVED, "", part.line, message);
            } else if wiki.bundle.position(&file).is_none() && !reply::is_plain_id(id) {
                let why = "a new page needs a plain id, such as `policies/returns`";
                self.findings.add(MALFORMED, "", part.line, why);
            } else {
                by_file.entry(file).or_default().push(part);
            }
        }
        by_file
    }

    /// Gives the value of a step, or else reports why it has none.
    fn or_malformed<T>(&mut self, draft: &Draft, line: usize, result: Result<T>) -> Option<T> {
        if let Err(error) = &result {
            let why = format!("{error:#}").replace("stdin: ", "");
            self.findings.add(MALFORMED, &draft.file, line, why);
        }
        result.ok()
    }

    /// Takes in the retractions of a part.
    fn retract(&mut self, draft: &mut Draft, part: &Part) {
        for (number, line) in part.lines() {
            let named = retract::named(self.sources, &draft.before, line);
            let named = self.or_malformed(draft, number, named);
            draft.retracted.extend(named);
        }
        (draft.only_adds, draft.rewrites) = (false, true);
    }

    /// Takes in the frontmatter of a part, and gives its prose.
    fn read(&mut self, draft: &mut Draft, part: &'w Part) -> Option<Prose<'w>> {
        let prose = self.try_read(draft, part);
        let prose = self.or_malformed(draft, part.line, prose)?;
        for (line, why) in faults::of(&prose, &draft.before) {
            self.findings.add(MALFORMED, &draft.file, line, why);
        }
        Some(prose)
    }

    fn try_read(&mut self, draft: &mut Draft, part: &'w Part) -> Result<Prose<'w>> {
        ensure!(
            !part.may_be_cut_off || !part.text.trim().is_empty(),
            "the reply seems to be cut off here: the part is empty"
        );
        let (prose, given) = Prose::of(part, draft.before.page.as_ref())?;
        draft.set_fields(&given, part, self.findings)?;
        Ok(prose)
    }

    /// The page with all its prose in place, and its claims. None if the reply cannot be applied to it as it is now.
    fn compose(
        &mut self,
        page: Opened,
        linker: &Linker,
        lookalikes: &Lookalikes,
    ) -> Option<Composed> {
        let mut draft = page.draft;
        if page.prose.is_empty() && page.outdated.is_empty() && draft.retracted.is_empty() {
            return None;
        }
        for mut prose in page.prose {
            prose.edit(linker.spell_all(&prose, &draft, self.findings));
            // What only moves is no writing of the reply's.
            if !prose.part.kind.is_taken_in() {
                lookalikes.check(&prose, &draft, linker, self.findings);
            }
            self.cite(&mut prose, &mut draft);
            let placed = draft.place(&prose);
            self.or_malformed(&draft, prose.part.line, placed)?;
        }
        for (old, part) in page.outdated {
            let date = self.date_of(&part.text);
            let moved = history::put_by(&mut draft, old, date.as_deref(), self.sources);
            self.or_malformed(&draft, part.line, moved)?;
        }
        let removed = draft.remove_retracted();
        let completed = removed.and_then(|()| draft.complete(self.answer.wiki.now, self.findings));
        self.or_malformed(&draft, draft.line, completed)?;
        if self.is_outdated(&draft) {
            let why = format!("{} has changed since the brief", paths::id(&draft.file));
            self.findings.add(OUTDATED, &draft.file, draft.line, why);
            return None;
        }
        Some(Composed::new(draft, self.findings))
    }

    /// The date of the newest lines that a text cites.
    fn date_of(&mut self, text: &str) -> Option<String> {
        let marks = markdown::Body::scan(text, 0).markers.into_iter();
        let cites = marks.flat_map(|mark| Cite::parse(&text[mark.label]));
        cites
            .filter_map(|cite| self.sources.pin(&cite).ok()?.date)
            .max()
    }

    /// Makes footnotes of the citations in some prose.
    fn cite(&mut self, prose: &mut Prose, draft: &mut Draft) {
        let citer = Citer {
            wiki: self.answer.wiki,
            author: self.answer.author(),
            numbers: Numbers(self.answer.briefs),
            prose,
            draft,
            sources: self.sources,
            findings: self.findings,
        };
        let edits = citer.cite();
        prose.edit(edits);
    }

    /// Whether the reply could undo a change that was made since the brief. Adding cannot, and neither can changing a
    /// statement that still stands.
    fn is_outdated(&self, draft: &Draft) -> bool {
        let old = draft.before.page.as_ref();
        let has_front =
            |brief: &Briefed| old.is_some_and(|old| brief.has_front_of(&draft.file, old));
        let may_undo =
            draft.rewrites || (draft.sets_fields && !self.answer.briefs.iter().all(has_front));
        may_undo && self.answer.has_changed(&draft.file, old)
    }

    /// Checks what the pages would lose, and plans them unless a finding refuses the reply.
    fn store(&mut self, pages: Vec<Composed>, plan: &mut Plan) -> Result<Written> {
        let Answer {
            submission, wiki, ..
        } = self.answer;
        let mut written = Written {
            cited: self.cited(&pages),
            given_up: losses::check(self.sources, &pages, self.findings),
            pages: Vec::new(),
            landed: pages.iter().flat_map(|it| landed(&it.draft)).collect(),
        };
        moving::keep_marks(&pages, self.answer, self.findings);
        if self.findings.refuse() {
            return Ok(written);
        }
        for page in pages {
            written.pages.push(page.store(submission, plan)?);
        }
        for entry in &written.pages {
            okf_conflict::flags::lapse(plan, &wiki.bundle, &entry.file, submission.stamp)?;
        }
        Ok(written)
    }

    /// What the sent sentences cite. A repair has also seen the lines of the claims that it leaves as they are.
    fn cited(&self, pages: &[Composed]) -> Vec<Resource> {
        let mut seen = Vec::new();
        for Composed { draft, claims } in pages {
            seen.extend(draft.sent.iter().map(|sent| &sent.claim));
            if self.answer.is_repair() {
                seen.extend(claims);
            }
        }
        let citations = seen.into_iter().flat_map(|claim| &claim.citations);
        let pieces = citations.map(|citation| self.sources.piece(citation));
        pieces.filter_map(|piece| piece.standing_at()).collect()
    }
}

impl Opened<'_> {
    /// The page, as the catalogue will have it. Its title may stand in its body.
    fn as_it_will_be(&self) -> Entry {
        let Draft { file, page, .. } = &self.draft;
        let is_whole = |prose: &&Prose| matches!(prose.part.kind, Kind::Page { .. });
        match self.prose.iter().rfind(is_whole) {
            Some(whole) => Entry::read(file, &Page::parse(sections::with_body(page, whole.text()))),
            None => Entry::read(file, page),
        }
    }
}

fn landed(draft: &Draft) -> impl Iterator<Item = Landed> {
    draft.sent.iter().map(|sent| Landed {
        file: draft.file.clone(),
        line: sent.line,
        claim: sent.claim.clone(),
    })
}

/// A person's sentence stays theirs when a reply moves it to another page.
fn keep_authors(pages: &mut [Composed]) {
    if pages.len() < 2 {
        return;
    }
    let before = pages.iter().flat_map(|page| &page.draft.before.claims.all);
    let of_people = before.filter(|claim| claim.author == Author::Person);
    let of_people: FxHashSet<String> = of_people.map(Claim::key).collect();
    if of_people.is_empty() {
        return;
    }
    for Composed { draft, claims } in pages {
        for claim in claims {
            let key = claim.key();
            if of_people.contains(&key) && draft.before.claim(&key).is_none() {
                claim.author = Author::Person;
            }
        }
    }
}
