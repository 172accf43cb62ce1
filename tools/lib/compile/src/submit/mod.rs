//! `okf-submit`: checking a reply, and planning the one change that it makes.

mod compose;
mod findings;
mod names;
mod pin;
mod record;
mod rulings;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use okf_bundle::{Ledger, Page, ledger};
use okf_bundle::sidecar::{Tie, self};
use okf_edit::{Change, Plan, Stamp};
use okf_evidence::{Claim, State};
use okf_ingest::catalogue::Entry;
use okf_text::{paths, text};
use okf_text::hash::sha256;
use okf_text::markdown::{BlockKind, self};

use compose::Draft;
use crate::{inline, passages};
use crate::reply::{Kind, self};
use crate::task::{Briefed, Op, Task};
use crate::wiki::Wiki;
use names::Names;
use pin::{Pinned, Pinning};
use sources::Sources;
pub use findings::{Finding, Findings};

/// A reply, and what it answers.
pub struct Submission<'a> {
    pub wiki: &'a Wiki,
    /// The id of the task; none for free writing.
    pub task: Option<&'a str>,
    /// The task itself, if it came with the reply.
    pub record: Option<Task>,
    pub reply: &'a str,
    pub stamp: &'a Stamp,
    /// The model that wrote it, if one did.
    pub model: Option<&'a str>,
}

impl<'a> Submission<'a> {
    /// The change, unless a finding refuses the reply.
    pub fn plan(self) -> Result<(Option<Change>, Findings)> {
        let mut findings = Findings::new(self.wiki.root());
        let change = self.check(&mut findings)?.filter(|_| !findings.refuse());
        findings.all.sort_by_key(|finding| finding.line);
        Ok((change, findings))
    }

    fn check(&self, findings: &mut Findings) -> Result<Option<Change>> {
        let wiki = self.wiki;
        let briefed = self.task.and_then(|id| Briefed::load(wiki.root(), id));
        // A brief may have had room for only a part of its task, and then only that part is done.
        let known = briefed.as_ref().map(|it| it.task.clone()).or(self.record.clone());
        let task = match self.task {
            Some(id) if id.starts_with(Op::Read.name()) && known.is_some() => known,
            Some(id) => crate::todo::find(wiki, id).map(|found| known.unwrap_or(found)),
            None => None,
        };
        if let (Some(id), None) = (self.task, &task) {
            findings.add("task-outdated", "", 1, format!("{id} is not to be done: it is done already, or what it was about has changed"));
            return Ok(None);
        }
        let parts = reply::parse(self.reply);
        if parts.is_empty() {
            findings.add("reply-malformed", "", 1, "no line of the reply starts with `=== `");
        }
        let reads = task.as_ref().map_or(&[][..], |task| &task.reads);
        let mut sources = Sources::new(wiki, reads.iter().map(|it| it.found.clone()));
        record::check_still_due(wiki, reads, &mut sources, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        let mut plan = Plan::new(wiki.root());
        let summary = match &task {
            Some(task) if task.op == Op::Read => format!("read {}", reads.iter().map(|it| it.found.file.as_str()).collect::<Vec<_>>().join(", ")),
            Some(task) => format!("{} {}", task.op.name(), task.name.as_deref().or(task.pages.first().map(|it| paths::id(it))).unwrap_or_default()),
            None => "write pages".to_owned(),
        };
        let removed = rulings::apply(self, task.as_ref(), &parts, &mut plan, findings)?;
        let written = self.write_pages(&parts, briefed.as_ref(), &removed, &mut sources, &mut plan, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        record::sources(self, reads, &parts, &written, &sources, &mut plan, findings)?;
        record::indexes(wiki, &mut plan)?;
        Ok(plan.into_change(summary))
    }

    fn write_pages(&self, parts: &[reply::Part], briefed: Option<&Briefed>, removed: &[String], sources: &mut Sources<'a>, plan: &mut Plan, findings: &mut Findings) -> Result<record::Written> {
        let wiki = self.wiki;
        let mut by_file = BTreeMap::<String, Vec<&reply::Part>>::new();
        for part in parts {
            let (Kind::Page { id } | Kind::Section { id, .. } | Kind::Retract { id }) = &part.kind else { continue };
            let file = self.file_of(id);
            match compose::why_reserved(wiki, &file) {
                Some(why) => _ = findings.add("field-reserved", "", part.line, format!("a reply cannot write {id}: {why}")),
                None => by_file.entry(file).or_default().push(part),
            }
        }
        // The sources are opened first, so that the old claims are checked against them as they are now.
        for marker in markdown::Body::scan(self.reply, 0).markers {
            for (name, _) in sources::split_label(&self.reply[marker.label]).unwrap_or_default() {
                // One that cannot be opened is reported where it is cited.
                let _ = sources.open(name);
            }
        }
        let olds: Vec<Option<Page>> = by_file.keys().map(|file| Ok(plan.read(file)?.map(|text| Page::parse(text).under(wiki.root().version())))).collect::<Result<_>>()?;
        let mut drafts: Vec<(Draft, Vec<Claim>)> = Vec::new();
        for ((file, parts), old) in by_file.iter().zip(&olds) {
            let before = if old.is_some() { okf_evidence::claims_of(&sources.checker, &wiki.bundle, file, old.as_ref())? } else { Vec::new() };
            let mut draft = Draft::new(wiki, file, old.as_ref(), &before, parts[0].line)?;
            let applied = parts.iter().try_for_each(|part| draft.apply(part, findings)).and_then(|()| draft.complete(findings));
            match applied {
                Err(error) => _ = findings.add("reply-malformed", file, draft.line, format!("{error:#}").replace("stdin: ", "")),
                Ok(()) if briefed.is_some_and(|briefed| is_outdated(wiki, &draft, briefed)) => {
                    findings.add("task-outdated", file, draft.line, format!("{} has changed since the brief", paths::id(file)));
                }
                Ok(()) => drafts.push((draft, before)),
            }
        }
        let entries: Vec<Entry> = drafts.iter().map(|(draft, _)| Entry::read(&draft.file, &Page::parse(draft.text.clone()))).collect();
        let untouched: Vec<&Entry> = wiki.catalogue.entries.iter().filter(|it| !by_file.contains_key(&it.file) && !removed.contains(&it.file)).collect();
        let drafted: Vec<&Draft> = drafts.iter().map(|(draft, _)| draft).collect();
        self.check_duplicates(&drafted, &entries, &untouched, briefed, findings);
        let source_pages = wiki.catalogue.references.values().map(|it| &it.page).chain(sources.opened.iter().filter_map(|it| Some(&it.recorded.as_ref()?.page)));
        let names = Names::new(wiki, entries.iter().chain(untouched.iter().copied()), source_pages);
        let mut pinned: Vec<Pinned> = Vec::new();
        for (draft, before) in &drafts {
            if sources.opened.iter().any(|it| it.recorded.as_ref().is_some_and(|it| it.page == draft.file)) {
                findings.add("field-reserved", &draft.file, draft.line, "that is where the page of a source goes");
            }
            pinned.push(Pinning { wiki, draft, before, names: &names, sources, findings, reply: self.reply }.run().with_context(|| wiki.root().show(&draft.file))?);
        }
        let mut written = record::Written { cited: pinned.iter().flat_map(|it| it.cited.clone()).collect(), removed: removed.to_vec(), ..Default::default() };
        let standing: BTreeSet<String> = pinned.iter().flat_map(|it| Page::parse(it.text.clone()).claimable().iter().map(|it| text::statement_key(&it.text)).collect::<Vec<_>>()).collect();
        for ((draft, before), pinned) in drafts.iter().zip(pinned) {
            self.check_losses(draft, before, &pinned, &standing, &mut written, findings)?;
            let page = Page::parse(pinned.text);
            let is_same = draft.old.as_ref().is_some_and(|old| old.fingerprint() == page.fingerprint());
            let text = if is_same { page.text.clone() } else { self.stamp.by_model(&page.text, self.model)? };
            plan.write(&draft.file, text::with_newline(&text, draft.old.as_ref().map_or("\n", Page::newline)))?;
            plan.write_sidecar(&draft.file, pinned.sidecar)?;
            plan.edit_ledger(&draft.file, |ledger| {
                (ledger.written, ledger.doubtful, ledger.derived) = (pinned.ledger.written, pinned.ledger.doubtful, pinned.ledger.derived);
            })?;
            written.pages.push(Entry::read(&draft.file, &page));
        }
        if !names.links_by_name() && !entries.is_empty() {
            record::awaited_links(&untouched, &names, &entries, plan)?;
        }
        Ok(written)
    }

    /// The file for an id. A writer may put the wiki's folder in front, or use another case for a page that exists.
    fn file_of(&self, id: &str) -> String {
        let root = self.wiki.root();
        let inner = id.strip_prefix(&format!("{}/", root.shown)).filter(|_| !root.dir.join(&root.shown).is_dir() || root.shown.starts_with('/'));
        let file = format!("{}.md", inner.unwrap_or(id));
        let same = || self.wiki.bundle.files.iter().find(|it| it.eq_ignore_ascii_case(&file)).cloned();
        if self.wiki.bundle.position(&file).is_some() { file } else { same().unwrap_or(file) }
    }

    fn check_duplicates(&self, drafts: &[&Draft], entries: &[Entry], untouched: &[&Entry], briefed: Option<&Briefed>, findings: &mut Findings) {
        for (at, (draft, entry)) in drafts.iter().zip(entries).enumerate() {
            let had: Vec<String> = draft.old.iter().flat_map(|old| names::keys_of(&Entry::read(&draft.file, old)).collect::<Vec<_>>()).collect();
            let new: Vec<String> = names::keys_of(entry).filter(|key| !had.contains(key)).collect();
            let others = untouched.iter().copied().chain(entries.iter().enumerate().filter(|(other, _)| *other < at || (*other > at && drafts[*other].old.is_some())).map(|(_, it)| it));
            if let Some(twin) = others.filter(|it| !it.is_deprecated).find(|it| names::keys_of(it).any(|key| new.contains(&key))) {
                let rule = if briefed.is_some_and(|briefed| is_newer(self.wiki, &twin.file, briefed)) { "task-outdated" } else { "page-duplicate" };
                findings.add(rule, &draft.file, draft.line, format!("{} has that title or alias already", paths::id(&twin.file)));
            }
        }
    }

    /// Evidence that stands may move to another sentence or page, and a person's sentence to another page. Neither may just go.
    fn check_losses(&self, draft: &Draft, before: &[Claim], pinned: &Pinned, standing: &BTreeSet<String>, written: &mut record::Written, findings: &mut Findings) -> Result<()> {
        let Some(old) = &draft.old else { return Ok(()) };
        let root = self.wiki.root();
        let drafted: BTreeSet<String> = sidecar::Sidecar::load(root, &draft.file)?.claims.iter().filter(|it| it.tie() == Tie::Drafted).map(|it| text::statement_key(&it.statement)).collect();
        let mut told = BTreeSet::new();
        for claim in before.iter().filter(|claim| claim.problem.is_none()) {
            let may_go = drafted.contains(&text::statement_key(&claim.statement)) || inline::needs_repair(old, claim) || draft.retracts(&claim.statement);
            for piece in claim.pieces.iter().filter(|piece| piece.pinned.is_some() && piece.found.state <= State::Moved) {
                let Some(path) = &piece.found.path else { continue };
                let lines = piece.found.lines.unwrap_or((1, usize::MAX));
                if written.cited.iter().any(|(cited, at)| cited == path && passages::overlap(*at, lines)) {
                    continue;
                }
                let citation = inline::citation(self.wiki, piece);
                written.given_up.push((piece.resource.split('#').next().unwrap_or_default().to_owned(), lines));
                if !may_go && !draft.retracts(&citation) && told.insert(text::statement_key(&claim.statement)) {
                    findings.add("claim-lost", &draft.file, draft.line, format!("nothing cites {citation} any more, which backed: {}", text::shorten(&claim.statement, 120)));
                }
            }
        }
        let ours = Ledger::load(root, &draft.file)?.written;
        // A task to repair a claim is leave to change its sentence, whoever wrote that.
        let is_being_repaired = |key: &String| before.iter().any(|it| inline::needs_repair(old, it) && it.sentence.as_ref().is_some_and(|it| text::statement_key(&it.text) == *key));
        let statements = old.claimable();
        let is_markup = |block: &&markdown::Block| block.kind != BlockKind::TableHead && !statements.iter().any(|it| it.block.span == block.span);
        let markup = old.body().blocks.iter().filter(is_markup).map(|block| text::one_line(&old.text[block.span.clone()]));
        let now = text::one_line(&pinned.text);
        let gone = statements.iter().map(|it| it.text.clone()).filter(|it| !standing.contains(&text::statement_key(it))).chain(markup.filter(|it| !now.contains(it)));
        for statement in gone {
            let key = text::statement_key(&statement);
            let is_ours = ours.contains(&ledger::statement_key(&statement)) || drafted.contains(&key);
            if !is_ours && !draft.retracts(&statement) && !is_being_repaired(&key) && told.insert(key) {
                findings.add("claim-lost", &draft.file, draft.line, format!("it drops or changes what someone else wrote: {}", text::shorten(&statement, 120)));
            }
        }
        Ok(())
    }
}

/// Whether the reply would replace something that its brief did not show as it is.
fn is_outdated(wiki: &Wiki, draft: &Draft, briefed: &Briefed) -> bool {
    match briefed.shown.get(&draft.file) {
        Some(hash) => draft.old.as_ref().is_none_or(|old| sha256(&old.text) != *hash),
        None => !draft.only_adds && is_newer(wiki, &draft.file, briefed),
    }
}

fn is_newer(wiki: &Wiki, file: &str, briefed: &Briefed) -> bool {
    wiki.root().path(file).metadata().and_then(|it| it.modified()).is_ok_and(|modified| modified > briefed.at)
}
