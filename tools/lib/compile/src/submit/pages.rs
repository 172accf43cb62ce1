//! The pages that a reply writes, from its parts to the plan.
//!
//! All pages take each step together, since one may link to another that is new, or take over its evidence.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use okf_bundle::Page;
use okf_edit::Plan;
use okf_evidence::Claim;
use okf_ingest::catalogue::Entry;
use okf_text::hash::sha256;
use okf_text::{markdown, paths, text};

use super::compose::{self, Draft};
use super::losses::Losses;
use super::names::{self, Names};
use super::pin::{Pinned, Pinning};
use super::record::{self, Written};
use super::sources::{self, Sources};
use super::{Findings, Submission};
use crate::reply::{Kind, Part};
use crate::task::Briefed;

/// The work on the pages of one reply.
pub struct Writing<'a, 'w> {
    pub submission: &'a Submission<'w>,
    pub briefed: Option<&'a Briefed>,
    /// The pages that the reply removes.
    pub removed: &'a [String],
    pub sources: &'a mut Sources<'w>,
    pub findings: &'a mut Findings,
}

/// A page as the reply has it, with the claims that it had before.
type Drafted<'a> = (Draft, Vec<Claim<'a>>);

impl Writing<'_, '_> {
    pub fn plan(mut self, parts: &[Part], plan: &mut Plan) -> Result<Written> {
        let wiki = self.submission.wiki;
        let by_file = self.by_file(parts);
        self.open_cited();
        let mut olds = Vec::new();
        for file in by_file.keys() {
            let text = plan.read(file)?;
            olds.push(text.map(|text| Page::parse(text).under(wiki.root().version())));
        }
        let mut drafts = Vec::new();
        for ((file, parts), old) in by_file.iter().zip(&olds) {
            drafts.extend(self.draft(file, parts, old.as_ref())?);
        }

        let entries: Vec<Entry> = drafts.iter().map(|(draft, _)| draft.entry()).collect();
        let is_untouched = |entry: &&Entry| {
            !by_file.contains_key(&entry.file) && !self.removed.contains(&entry.file)
        };
        let untouched: Vec<&Entry> = wiki.catalogue.entries.iter().filter(is_untouched).collect();
        self.check_duplicates(&drafts, &entries, &untouched);

        let recorded = wiki.catalogue.references.values().map(|it| &it.page);
        let names = Names::new(
            wiki,
            entries.iter().chain(untouched.iter().copied()),
            recorded.chain(self.sources.pages()),
        );
        let mut pinned = Vec::new();
        for drafted in &drafts {
            pinned.push(self.pin(drafted, &names)?);
        }

        let mut written = Written {
            cited: pinned.iter().flat_map(|it| it.cited.clone()).collect(),
            removed: self.removed.to_vec(),
            ..Written::default()
        };
        let standing = statement_keys(&pinned);
        for ((draft, before), pinned) in drafts.iter().zip(pinned) {
            let losses = Losses {
                wiki,
                draft,
                before,
                standing: &standing,
            };
            losses.check(&pinned.text, &mut written, self.findings)?;
            written.pages.push(self.store(draft, pinned, plan)?);
        }
        for entry in &written.pages {
            okf_conflict::flags::lapse(plan, &wiki.bundle, &entry.file, self.submission.stamp)?;
        }
        if !names.links_by_name() && !entries.is_empty() {
            record::awaited_links(&untouched, &names, &entries, plan)?;
        }
        Ok(written)
    }

    /// The parts for each page that the reply may write.
    fn by_file<'p>(&mut self, parts: &'p [Part]) -> BTreeMap<String, Vec<&'p Part>> {
        let mut by_file = BTreeMap::<String, Vec<&Part>>::new();
        for part in parts {
            let (Kind::Page { id } | Kind::Section { id, .. } | Kind::Retract { id }) = &part.kind
            else {
                continue;
            };
            let file = self.submission.file_of(id);
            if let Some(why) = compose::why_reserved(self.submission.wiki, &file) {
                self.findings.add(
                    "field-reserved",
                    "",
                    part.line,
                    format!("a reply cannot write {id}: {why}"),
                );
                continue;
            }
            by_file.entry(file).or_default().push(part);
        }
        by_file
    }

    /// The sources are opened first, so that the old claims are checked against them as they are now.
    fn open_cited(&mut self) {
        let reply = self.submission.reply;
        for marker in markdown::Body::scan(reply, 0).markers {
            for sources::Named { name, .. } in
                sources::split_label(&reply[marker.label]).unwrap_or_default()
            {
                // One that cannot be opened is reported where it is cited.
                let _ = self.sources.open(name);
            }
        }
    }

    /// None if the parts cannot be applied to the page as it is now.
    fn draft<'p>(
        &mut self,
        file: &str,
        parts: &[&Part],
        old: Option<&'p Page>,
    ) -> Result<Option<Drafted<'p>>> {
        let wiki = self.submission.wiki;
        let before = match old {
            Some(_) => okf_evidence::claims_of(&self.sources.checker, &wiki.bundle, file, old)?,
            None => Vec::new(),
        };
        let mut draft = Draft::new(wiki, file, old, &before, parts[0].line)?;
        let applied = parts
            .iter()
            .try_for_each(|part| draft.apply(part, self.findings));
        if let Err(error) =
            applied.and_then(|()| draft.complete(self.submission.wiki.now, self.findings))
        {
            let why = format!("{error:#}").replace("stdin: ", "");
            self.findings.add("reply-malformed", file, draft.line, why);
            return Ok(None);
        }
        if self.is_outdated(&draft) {
            let why = format!("{} has changed since the brief", paths::id(file));
            self.findings.add("task-outdated", file, draft.line, why);
            return Ok(None);
        }
        Ok(Some((draft, before)))
    }

    /// Whether the reply would replace something that its brief did not show as it is.
    fn is_outdated(&self, draft: &Draft) -> bool {
        match self
            .briefed
            .and_then(|briefed| briefed.shown.get(&draft.file))
        {
            Some(hash) => draft
                .old
                .as_ref()
                .is_none_or(|old| sha256(&old.text) != *hash),
            None => !draft.only_adds && self.is_newer_than_brief(&draft.file),
        }
    }

    fn is_newer_than_brief(&self, file: &str) -> bool {
        let Some(briefed) = self.briefed else {
            return false;
        };
        let metadata = self.submission.wiki.root().path(file).metadata();
        metadata
            .and_then(|it| it.modified())
            .is_ok_and(|modified| modified > briefed.at)
    }

    /// Only a name that a page did not have before counts. Of two new pages with one name, the later is at fault.
    fn check_duplicates(&mut self, drafts: &[Drafted], entries: &[Entry], untouched: &[&Entry]) {
        for (at, (draft, _)) in drafts.iter().enumerate() {
            let old = draft.old.as_ref().map(|old| Entry::read(&draft.file, old));
            let had: Vec<String> = old.iter().flat_map(names::keys_of).collect();
            let new: Vec<String> = names::keys_of(&entries[at])
                .filter(|key| !had.contains(key))
                .collect();
            let comes_first =
                |other: &usize| *other < at || (*other > at && drafts[*other].0.old.is_some());
            let in_reply = (0..entries.len())
                .filter(comes_first)
                .map(|other| &entries[other]);
            let is_twin = |entry: &&Entry| {
                !entry.is_deprecated && names::keys_of(entry).any(|key| new.contains(&key))
            };
            let Some(twin) = untouched.iter().copied().chain(in_reply).find(is_twin) else {
                continue;
            };
            let rule = if self.is_newer_than_brief(&twin.file) {
                "task-outdated"
            } else {
                "page-duplicate"
            };
            let why = format!("{} has that title or alias already", paths::id(&twin.file));
            self.findings.add(rule, &draft.file, draft.line, why);
        }
    }

    fn pin(&mut self, (draft, before): &Drafted, names: &Names) -> Result<Pinned> {
        let Submission { wiki, reply, .. } = *self.submission;
        if self.sources.pages().any(|page| *page == draft.file) {
            self.findings.add(
                "field-reserved",
                &draft.file,
                draft.line,
                "that is where the page of a source goes",
            );
        }
        let pinning = Pinning {
            wiki,
            draft,
            before,
            names,
            sources: self.sources,
            findings: self.findings,
            reply,
        };
        pinning.run().with_context(|| wiki.root().show(&draft.file))
    }

    /// A page that says what it said before keeps its stamp.
    fn store(&self, draft: &Draft, pinned: Pinned, plan: &mut Plan) -> Result<Entry> {
        let page = Page::parse(pinned.text);
        let text = match &draft.old {
            Some(old) if old.fingerprint() == page.fingerprint() => page.text.clone(),
            _ => self
                .submission
                .stamp
                .by_model(&page.text, self.submission.model)?,
        };
        let newline = draft.old.as_ref().map_or("\n", Page::newline);
        plan.write(&draft.file, text::with_newline(&text, newline))?;
        plan.write_sidecar(&draft.file, pinned.sidecar)?;
        plan.edit_ledger(&draft.file, |ledger| {
            ledger.written = pinned.ledger.written;
            ledger.doubtful = pinned.ledger.doubtful;
            ledger.derived = pinned.ledger.derived;
            ledger.symbols = pinned.ledger.symbols;
            if let Some(old) = draft.old.as_ref().filter(|_| !ledger.superseded.is_empty()) {
                let unmended = left_in_place(old, &page);
                ledger.superseded.retain(|key, _| unmended.contains(key));
            }
        })?;
        Ok(Entry::read(&draft.file, &page))
    }
}

/// The keys of the statements that stand where they stood. One that is overtaken is mended by other words, or by a
/// move to another section, such as the history; a reply that merely keeps it has mended nothing.
fn left_in_place(old: &Page, new: &Page) -> BTreeSet<String> {
    let placed = |page: &Page| -> BTreeSet<(String, String)> {
        let headings = &page.body().headings;
        let under = |at: usize| {
            let above = headings
                .iter()
                .rfind(|it| it.span.start < at && it.level > 1);
            above.map_or(String::new(), |it| text::name_key(&it.text))
        };
        let statements = page.statements().into_iter();
        statements
            .map(|it| {
                (
                    okf_bundle::ledger::statement_key(&it.text),
                    under(it.span.start),
                )
            })
            .collect()
    };
    placed(old)
        .intersection(&placed(new))
        .map(|(key, _)| key.clone())
        .collect()
}

fn statement_keys(pages: &[Pinned]) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for pinned in pages {
        let page = Page::parse(pinned.text.clone());
        keys.extend(
            page.claimable()
                .iter()
                .map(|it| text::statement_key(&it.text)),
        );
    }
    keys
}
