//! The pages that a reply writes, from its parts to the plan.
//!
//! All pages take each step together, since one may link to another that is new, or take over its sentences.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use okf_bundle::names::Names;
use okf_bundle::{Author, Citation, Claim, Page, Resource};
use okf_edit::Plan;
use okf_evidence::Piece;
use okf_ingest::catalogue::Entry;
use okf_text::{markdown, paths, text};

use super::cite::Citer;
use super::draft::Draft;
use super::findings::{DUPLICATE, Findings, MALFORMED, OUTDATED, RESERVED};
use super::links::Linker;
use super::lookalikes::Lookalikes;
use super::prose::Prose;
use super::sources::Sources;
use super::{Answer, losses};
use crate::reply::{Cite, Kind, Part};

/// What a reply has done to pages.
#[derive(Default)]
pub struct Written {
    pub pages: Vec<Entry>,
    /// What the sentences that it sent cite.
    pub cited: Vec<Resource>,
    /// What its pages have ceased to cite.
    pub given_up: Vec<Resource>,
}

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
    let mut opened = Vec::new();
    for (file, parts) in writing.by_file() {
        let mut draft = Draft::open(plan, &file, parts[0].line)?;
        let prose: Vec<_> = parts
            .iter()
            .filter_map(|part| writing.read(&mut draft, part))
            .collect();
        opened.push((draft, prose));
    }
    let entries: Vec<Entry> = opened
        .iter()
        .map(|(draft, prose)| as_it_will_be(draft, prose))
        .collect();
    let untouched = wiki
        .catalogue
        .entries
        .iter()
        .filter(|old| entries.iter().all(|it| it.file != old.file));
    let all: Vec<&Entry> = entries.iter().chain(untouched).collect();
    writing.check_duplicates(&Vec::from_iter(opened.iter().map(|(draft, _)| draft)), &all);
    let (linker, lookalikes) = (
        Linker::new(wiki, all, writing.sources.pages().cloned().collect()),
        Lookalikes::new(wiki),
    );
    let composed = opened
        .into_iter()
        .filter_map(|(draft, prose)| writing.compose(draft, prose, &linker, &lookalikes));
    let mut pages: Vec<(Draft, Vec<Claim>)> = composed.collect();
    keep_authors(&mut pages);
    let mut written = Written {
        cited: writing.cited(&pages),
        given_up: losses::check(wiki, &writing.sources.checker, &pages, writing.findings),
        pages: Vec::new(),
    };
    for (draft, claims) in pages.into_iter().filter(|_| !writing.findings.refuse()) {
        written.pages.push(store(answer, draft, claims, plan)?);
    }
    for entry in &written.pages {
        okf_conflict::flags::lapse(plan, &wiki.bundle, &entry.file, answer.submission.stamp)?;
    }
    linker.spell_awaited(&written.pages, plan)?;
    Ok(written)
}

impl<'w> Writing<'_, 'w> {
    /// The sources are opened first, so that old claims are checked against them as they are now.
    fn open_cited(&mut self) {
        let reply = self.answer.submission.reply;
        for marker in markdown::Body::scan(reply, 0).markers {
            // One that cannot be opened is reported where it is cited.
            Cite::parse(&reply[marker.label])
                .iter()
                .for_each(|it| _ = self.sources.open(&it.name));
        }
    }

    /// The parts for each page that the reply may write.
    fn by_file(&mut self) -> BTreeMap<String, Vec<&'w Part>> {
        let (wiki, mut by_file) = (self.answer.wiki, BTreeMap::<String, Vec<&Part>>::new());
        for (part, id) in self
            .answer
            .parts
            .iter()
            .filter_map(|it| Some((it, it.kind.page()?)))
        {
            let file = super::file_of(&wiki.bundle, id);
            let is_coming = self.sources.pages().any(|page| *page == file);
            match wiki
                .why_reserved(&file)
                .or(is_coming.then(|| "it is the page of a source".into()))
            {
                Some(why) => self.findings.add(
                    RESERVED,
                    "",
                    part.line,
                    format!("a reply cannot write {id}: {why}"),
                ),
                None => by_file.entry(file).or_default().push(part),
            }
        }
        by_file
    }

    /// Gives the value of a step, or else reports why it has none.
    fn or_malformed<T>(&mut self, draft: &Draft, line: usize, result: Result<T>) -> Option<T> {
        let why = |error: anyhow::Error| format!("{error:#}").replace("stdin: ", "");
        result
            .map_err(|error| self.findings.add(MALFORMED, &draft.file, line, why(error)))
            .ok()
    }

    /// Takes in the retractions or the frontmatter of a part, and gives its prose.
    fn read(&mut self, draft: &mut Draft, part: &'w Part) -> Option<Prose<'w>> {
        if matches!(part.kind, Kind::Retract { .. }) {
            for (number, line) in part.lines() {
                let named =
                    losses::retracted(self.answer.wiki, &self.sources.checker, &draft.before, line);
                let named = self.or_malformed(draft, number, named);
                draft.retracted.extend(named);
            }
            draft.only_adds = false;
            return None;
        }
        let mut read = || {
            ensure!(
                !part.may_be_cut_off || !part.text.trim().is_empty(),
                "the reply seems to be cut off here: the part is empty"
            );
            let (prose, given) = Prose::of(part, draft.before.page.as_ref())?;
            draft.set_fields(&given, &prose, self.findings)?;
            Ok(prose)
        };
        let prose = read();
        let prose = self.or_malformed(draft, part.line, prose)?;
        for (line, why) in prose.faults(draft.before.text()) {
            self.findings.add(MALFORMED, &draft.file, line, why);
        }
        Some(prose)
    }

    /// The page with all its prose in place, and its claims. None if the reply cannot be applied to it as it is now.
    fn compose(
        &mut self,
        mut draft: Draft,
        all: Vec<Prose>,
        linker: &Linker,
        lookalikes: &Lookalikes,
    ) -> Option<(Draft, Vec<Claim>)> {
        let (wiki, author) = (self.answer.wiki, self.answer.author());
        if all.is_empty() && draft.retracted.is_empty() {
            return None;
        }
        for mut prose in all {
            prose.edit(linker.spell_all(&prose, &draft, self.findings));
            lookalikes.check(&prose, &draft, linker, self.findings);
            let mut citer = Citer {
                wiki,
                author,
                draft: &mut draft,
                sources: self.sources,
                findings: self.findings,
            };
            prose.edit(citer.cite(&prose));
            let placed = draft.place(&prose);
            self.or_malformed(&draft, prose.part.line, placed)?;
        }
        draft.remove_retracted();
        let completed = draft.complete(wiki.now, self.findings);
        self.or_malformed(&draft, draft.line, completed)?;
        let was_shown = self
            .answer
            .briefs
            .iter()
            .any(|it| it.shown.contains_key(&draft.file));
        if (was_shown || !draft.only_adds)
            && self.has_changed(&draft.file, draft.before.page.as_ref())
        {
            self.findings.add(
                OUTDATED,
                &draft.file,
                draft.line,
                format!("{} has changed since the brief", paths::id(&draft.file)),
            );
            return None;
        }
        let claims = draft.claims(self.findings);
        Some((draft, claims))
    }

    /// What the sent sentences cite. A repair has also seen the lines of the claims that it leaves as they are.
    fn cited(&self, pages: &[(Draft, Vec<Claim>)]) -> Vec<Resource> {
        let (checker, root) = (&self.sources.checker, self.answer.wiki.root());
        let mut claims = Vec::new();
        for (draft, all) in pages {
            claims.extend(draft.sent.iter().map(|(claim, _)| claim));
            claims.extend(all.iter().filter(|_| self.answer.is_repair()));
        }
        let standing = |citation: &Citation| Piece::of(checker, root, citation).standing_at();
        claims
            .into_iter()
            .flat_map(|it| &it.citations)
            .filter_map(standing)
            .collect()
    }

    fn has_changed(&self, file: &str, page: Option<&Page>) -> bool {
        self.answer
            .briefs
            .iter()
            .any(|it| it.predates(self.answer.wiki.root(), file, page))
    }

    /// Only a name that a page did not have before counts. Of two new pages with one name, the later is at fault.
    /// `all` are the pages as they will be, those of the drafts first.
    fn check_duplicates(&mut self, drafts: &[&Draft], all: &[&Entry]) {
        let names = Names::new(
            all.iter()
                .map(|it| {
                    if it.is_deprecated {
                        Vec::new()
                    } else {
                        it.name_keys()
                    }
                })
                .collect(),
        );
        for (at, (draft, entry)) in drafts.iter().zip(all).enumerate() {
            let had = draft
                .before
                .page
                .as_ref()
                .map_or(Vec::new(), |old| old.name_keys(&draft.file));
            let new = entry
                .aliases
                .iter()
                .chain([&entry.title])
                .filter(|it| !had.contains(&text::name_key(it)));
            let comes_first = |other: &usize| {
                *other < at
                    || (*other > at && drafts.get(*other).is_none_or(|it| it.before.page.is_some()))
            };
            if let Some(twin) = new
                .flat_map(|name| names.all(name))
                .find(comes_first)
                .map(|other| &all[other].file)
            {
                let is_newer = self.has_changed(
                    twin,
                    Some(&self.answer.wiki.bundle.read(twin)).filter(|it| it.is_readable()),
                );
                let why = format!("{} has that title or alias already", paths::id(twin));
                self.findings.add(
                    if is_newer { OUTDATED } else { DUPLICATE },
                    &draft.file,
                    draft.line,
                    why,
                );
            }
        }
    }
}

/// A page, as the catalogue will have it. Its title may stand in its body.
fn as_it_will_be(draft: &Draft, prose: &[Prose]) -> Entry {
    match prose
        .iter()
        .rfind(|it| matches!(it.part.kind, Kind::Page { .. }))
    {
        Some(whole) => Entry::read(
            &draft.file,
            &Page::parse(super::sections::with_body(&draft.page, whole.text())),
        ),
        None => Entry::read(&draft.file, &draft.page),
    }
}

/// A person's sentence stays theirs when a reply moves it to another page.
fn keep_authors(pages: &mut [(Draft, Vec<Claim>)]) {
    let before = pages
        .iter()
        .filter(|_| pages.len() > 1)
        .flat_map(|(draft, _)| &draft.before.claims.all);
    let of_people: rustc_hash::FxHashSet<String> = before
        .filter(|it| it.author == Author::Person)
        .map(Claim::key)
        .collect();
    for (draft, claims) in pages.iter_mut().filter(|_| !of_people.is_empty()) {
        let arrived = claims
            .iter_mut()
            .filter(|it| of_people.contains(&it.key()) && draft.before.claim(&it.key()).is_none());
        arrived.for_each(|it| it.author = Author::Person);
    }
}

/// The heading under which a claim stands.
fn heading_of(page: &Page, claim: &Claim) -> Option<String> {
    let sentence = page
        .statements()
        .into_iter()
        .find(|it| text::statement_key(&it.text) == claim.key())?;
    let above = page
        .body()
        .headings
        .iter()
        .rfind(|it| it.span.start < sentence.span.start && it.level > 1);
    Some(text::name_key(&above?.text))
}

fn store(
    answer: &Answer,
    mut draft: Draft,
    mut claims: Vec<Claim>,
    plan: &mut Plan,
) -> Result<Entry> {
    draft.settle_citations(&claims)?;
    let (page, old) = (&draft.page, draft.before.page.as_ref());
    // A statement that has been overtaken is mended by a move to another section, such as the history.
    for claim in claims
        .iter_mut()
        .filter(|it| it.verdicts.successor.is_some())
    {
        if old.is_some_and(|old| heading_of(old, claim) != heading_of(page, claim)) {
            claim.verdicts.successor = None;
        }
    }
    // A page that says what it said before keeps its stamp.
    let says_more = draft
        .sent
        .iter()
        .any(|(it, _)| draft.before.claim(&it.key()).is_none());
    let text = match !says_more && old.is_some_and(|old| old.fingerprint() == page.fingerprint()) {
        true => page.text.clone(),
        false => answer
            .submission
            .stamp
            .by_model(&page.text, answer.submission.model)?,
    };
    plan.write(
        &draft.file,
        text::with_newline(&text, old.map_or("\n", Page::newline)),
    )?;
    draft.before.claims.all = claims;
    plan.save_claims(&draft.before.claims)?;
    Ok(Entry::read(&draft.file, page))
}
