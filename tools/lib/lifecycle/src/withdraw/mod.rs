//! `okf-rm --source`: taking all that a source gave out of a wiki.
//!
//! `going.rs` says which files and words are the source's. `sentences.rs` takes its claims out of a page, `links.rs`
//! the links to the pages that go, and `suspects.rs` leaves to a writer what code cannot tell. `account.rs` tells the
//! owner.

mod account;
mod going;
mod links;
mod sentences;
mod suspects;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Page, Root, Roots, files, ledger};
use okf_compile::wiki::Wiki;
use okf_edit::{Change, Editor, Plan, Stamp, WITHDRAW, front};
use okf_evidence::Checker;
use okf_ingest::catalogue::{Entry, Reference};
use okf_ingest::reference;
use okf_ingest::source::{Document, Found};
use okf_stream::Exit;
use okf_text::{paths, text};

use crate::caches;
use account::Account;
use going::Going;

/// One withdrawal, in the making.
struct Withdrawal<'a> {
    wiki: &'a Wiki,
    going: &'a Going,
    stamp: &'a Stamp,
    checker: Checker,
    plan: Plan,
    /// The pages and the kept copies that go.
    doomed: BTreeSet<String>,
    /// The pages that drew on the source and stay, each with the keys of its statements that have lost some evidence.
    affected: BTreeMap<String, BTreeSet<String>>,
    account: Account,
}

/// Says what withdrawing the sources that some words name does. Then it prints that change, or applies it.
pub fn run(editor: Editor, root: &Arc<Root>, roots: &Roots, words: &[PathBuf]) -> Result<Exit> {
    let mut plan = Plan::new(root);
    let wiki = Wiki::settled(&mut plan, editor.stamp.at)?;
    let going = Going::named(&wiki, roots, words)?;
    let withdrawal = Withdrawal {
        wiki: &wiki,
        going: &going,
        stamp: &editor.stamp,
        checker: Checker::default(),
        plan,
        doomed: BTreeSet::new(),
        affected: BTreeMap::new(),
        account: Account::default(),
    };
    let (change, account) = withdrawal.plan()?;
    account.tell(&wiki, &going, editor.writes());
    match change {
        _ if !editor.writes() => editor.finish(change),
        Some(change) => caches::around(std::slice::from_ref(root), vec![change], |it| {
            editor.finish(it)
        }),
        // This finishes a withdrawal that was killed after it had landed.
        None => {
            okf_edit::journal::erase(root)?;
            caches::clear(root)?;
            editor.finish(None)
        }
    }
}

impl Withdrawal<'_> {
    fn plan(mut self) -> Result<(Option<Change>, Account)> {
        let (wiki, going) = (self.wiki, self.going);
        let shown = |file: &str| wiki.bundle.root.show(file);
        going.leave_hashes(&mut self.plan)?;
        self.restore_corrected()?;
        for (source, known) in going.records(wiki) {
            self.remove_record(source, known)
                .with_context(|| shown(&known.page))?;
        }
        self.doomed.extend(going.stray_copies.clone());
        let pages = Vec::from_iter(
            wiki.catalogue
                .entries
                .iter()
                .map(|it| &it.file)
                .filter(|it| !going.has(&wiki.bundle.root.path(it))),
        );
        for file in &pages {
            self.remove_claims(file).with_context(|| shown(file))?;
        }
        self.remove_stray_sidecars()?;
        let statements = self
            .account
            .removed
            .iter()
            .map(|(_, it)| text::statement_key(it));
        let quoted = okf_conflict::Quoted {
            pages: &self.doomed,
            statements: statements.collect(),
        };
        let forgotten = quoted.forget(&mut self.plan, &wiki.bundle)?;
        self.account.resolutions = forgotten.resolutions;
        for (file, key) in forgotten.standing_again {
            let history = wiki.bundle.read(&file).keys_in_history();
            if history.iter().any(|it| ledger::key(it) == key) {
                self.affected.entry(file).or_default().insert(key);
            }
        }
        self.relist()?;
        self.remove_links()?;
        self.find_suspects(&pages)?;
        for file in &self.doomed {
            match file.ends_with(".md") {
                true => self.plan.delete_page(file)?,
                false => self.plan.delete(file)?,
            }
        }
        okf_rank::index::make_all_true(&wiki.bundle, &mut self.plan)?;
        wiki.bundle.ensure_all_read()?;
        self.name_other_files()?;
        self.account.files = self.doomed;
        // The summary goes into a saved change, and so does not name the source.
        let change = self.plan.into_change(format!(
            "withdraw {}",
            text::count(going.sources.len(), "source")
        ));
        Ok((
            change.map(|it| Change {
                op: WITHDRAW.into(),
                ..it
            }),
            self.account,
        ))
    }

    /// The page of a source shows its corrections, so it is imported again without those that go.
    fn restore_corrected(&mut self) -> Result<()> {
        let (wiki, root) = (self.wiki, self.plan.root.clone());
        let goes = |file: &String| self.going.sources.contains_key(file);
        let (going, staying): (Vec<_>, Vec<_>) = root
            .corrections()
            .iter()
            .cloned()
            .partition(|it| goes(&it.tie.correction));
        let is_restored = |found: &&Found| {
            !goes(&found.file) && going.iter().any(|it| it.tie.source == found.file)
        };
        let open = |found: &Found| {
            Document::open(&root, found, &wiki.converters)
                .with_context(|| found.location().to_owned())
        };
        let documents: Vec<Document> = wiki
            .every_source()
            .filter(is_restored)
            .map(open)
            .collect::<Result<_>>()?;
        self.plan.root = root.with_corrections(staying);
        okf_ingest::draft::import(&mut self.plan, &wiki.catalogue, documents, self.stamp).map(drop)
    }

    /// The page of a source goes, with its kept copy. What a person has added to it gets a page of its own.
    fn remove_record(&mut self, source: &str, known: &Reference) -> Result<()> {
        self.doomed.insert(known.page.clone());
        self.doomed.extend(
            going::copy_of(&self.plan.root, source, known)
                .filter(|it| self.plan.root.path(it).exists()),
        );
        let notes = reference::own_notes(&self.plan.page(&known.page)?)?;
        let statements = Page::plain(notes.clone()).claimable().len();
        if statements > 0 {
            let name = format!("notes-{}", ledger::key(source));
            let file = self.wiki.catalogue.new_files().take(
                &self.plan.root,
                paths::folder(&known.page),
                &name,
            );
            // The page that they stood on was as private as its source.
            let fields = [
                ("type", "Note".into()),
                ("title", "Notes on a source that was withdrawn".into()),
                ("private", okf_text::yaml::Node::plain("true")),
            ];
            self.plan
                .write(&file, front::render::page(fields, &notes))?;
            let page = self.plan.page(&file)?;
            page.claimable()
                .iter()
                .for_each(|it| self.account.keep(&file, it.text.clone()));
        }
        Ok(())
    }

    /// A page that was deleted in an editor has left its sentences in its sidecar.
    fn remove_stray_sidecars(&mut self) -> Result<()> {
        for page in sidecar::pages_with_sidecars(&self.plan.root) {
            let file = sidecar::file_of(&page);
            let is_stray = self.wiki.bundle.position(&page).is_none()
                && files::is_missing(&self.plan.root.path(&page));
            let Some(text) = is_stray
                .then(|| self.plan.read(&file))
                .transpose()?
                .flatten()
            else {
                continue;
            };
            let claims = Sidecar::parse(&text)
                .with_context(|| self.plan.root.show(&file))?
                .claims;
            if claims
                .iter()
                .flat_map(|it| &it.citations)
                .any(|it| self.is_going(it))
            {
                self.doomed.insert(file);
                self.plan.delete(&ledger::file_of(&page))?;
            }
        }
        Ok(())
    }

    /// Takes the pages that go out of the lists on the pages of other sources.
    fn relist(&mut self) -> Result<()> {
        let catalogue = &self.wiki.catalogue;
        for known in catalogue
            .references
            .values()
            .filter(|it| !self.doomed.contains(&it.page))
        {
            if known.listed.iter().any(|it| self.doomed.contains(it)) {
                let stays = |it: &&Entry| !self.doomed.contains(&it.file);
                reference::list(
                    &mut self.plan,
                    known,
                    catalogue.citing(known).into_iter().filter(stays).collect(),
                )?;
            }
        }
        Ok(())
    }
}
