//! A change in the making. Reading a file back gives what has been planned for it so far.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use okf_bundle::catalog::{Disk, Store};
use okf_bundle::claims::{AUDIT, audited_statement};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Bundle, Claim, Claims, Ledger, Page, Root, Statement, files, ledger, renames};
use okf_text::hash::sha256;
use okf_text::yaml::Node;
use okf_text::{limits, text};

use crate::change::{Action, Change, Edit};
use crate::{cite, front, guard};

/// All that one change does, with one edit for each file.
#[derive(Clone)]
pub struct Plan {
    pub root: Arc<Root>,
    files: BTreeMap<String, Planned>,
}

#[derive(Clone)]
struct Planned {
    /// The hash of the file when it was read.
    expect: Option<String>,
    from: Option<String>,
    action: Action,
}

impl Planned {
    fn new(expect: Option<String>, action: Action) -> Planned {
        Planned {
            expect,
            from: None,
            action,
        }
    }

    /// The text that the file will have, if it is written.
    fn text(&self) -> Option<String> {
        match &self.action {
            Action::Write { text } => Some(text.clone()),
            _ => None,
        }
    }

    fn alters_a_byte(&self) -> bool {
        match &self.action {
            Action::Write { text } => self.expect != Some(sha256(text)),
            Action::Delete => self.expect.is_some(),
            Action::Move | Action::Source { .. } | Action::BinarySource { .. } => true,
        }
    }
}

/// The disk as a plan will leave it.
struct Preview {
    disk: Disk,
    /// None for a file that goes.
    planned: BTreeMap<String, Option<String>>,
}

impl Store for Preview {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        match self.planned.get(file) {
            Some(Some(text)) => Ok(text.clone().into_bytes()),
            Some(None) => {
                Err(io::Error::new(io::ErrorKind::NotFound, "it is being deleted").into())
            }
            None => self.disk.read(file),
        }
    }

    fn has(&self, path: &str) -> bool {
        self.planned
            .get(path)
            .map_or_else(|| self.disk.has(path), Option::is_some)
    }
}

impl Plan {
    /// A plan that does nothing yet.
    pub fn new(root: &Arc<Root>) -> Plan {
        Plan {
            root: root.clone(),
            files: BTreeMap::new(),
        }
    }

    fn load(&self, file: &str) -> Result<Option<Vec<u8>>> {
        match files::read(&guard::writable(&self.root, file, false)?, limits::LINE) {
            Err(error) if files::is_absent(&error) => Ok(None),
            result => result.map(Some).with_context(|| self.root.show(file)),
        }
    }

    fn planned(&mut self, file: &str) -> Result<&mut Planned> {
        if !self.files.contains_key(file) {
            let bytes = self.load(file)?;
            let expect = bytes.as_ref().map(sha256);
            let text = bytes.map(files::decode).transpose();
            let text = text.with_context(|| self.root.show(file))?;
            let action = text.map_or(Action::Delete, |text| Action::Write { text });
            let planned = Planned::new(expect, action);
            self.files.insert(file.to_owned(), planned);
        }
        self.files.get_mut(file).context("no plan for the file")
    }

    /// The text of a file, if there is one.
    pub fn read(&mut self, file: &str) -> Result<Option<String>> {
        Ok(self.planned(file)?.text())
    }

    /// A page that must exist.
    pub fn page(&mut self, file: &str) -> Result<Page> {
        let Some(text) = self.read(file)? else {
            bail!("{}: no such page", self.root.show(file));
        };
        self.check_page_size(file, &text)?;
        Ok(Page::parse(text).under(self.root.version()))
    }

    fn check_page_size(&self, file: &str, text: &str) -> Result<()> {
        let checked = limits::PAGE.check(text.len());
        checked.with_context(|| self.root.show(file))
    }

    /// Creates or replaces a file.
    pub fn write(&mut self, file: &str, text: String) -> Result<()> {
        if file.ends_with(".md") {
            self.check_page_size(file, &text)?;
        }
        self.planned(file)?.action = Action::Write { text };
        Ok(())
    }

    /// Replaces a text that the caller has read itself, so that the change expects just what was read.
    pub fn replace(&mut self, file: &str, old: &str, text: String) {
        let fresh = || Planned::new(Some(sha256(old)), Action::Delete);
        let planned = self.files.entry(file.to_owned()).or_insert_with(fresh);
        planned.action = Action::Write { text };
    }

    /// Deletes a file of any kind, if there is one. Gives what was planned for it.
    fn take(&mut self, file: &str) -> Result<Action> {
        if let Some(planned) = self.files.get_mut(file) {
            return Ok(std::mem::replace(&mut planned.action, Action::Delete));
        }
        let expect = self.load(file)?.map(sha256);
        let was = match expect {
            Some(_) => Action::Move,
            None => Action::Delete,
        };
        let planned = Planned::new(expect, Action::Delete);
        self.files.insert(file.to_owned(), planned);
        Ok(was)
    }

    /// Deletes a file, if there is one.
    pub fn delete(&mut self, file: &str) -> Result<()> {
        self.take(file).map(drop)
    }

    /// Moves a file of any kind, if there is one, to where there is none.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let action = self.take(from)?;
        if action != Action::Delete {
            if self.take(to)? != Action::Delete {
                bail!(okf_stream::Refusal(format!(
                    "{} exists already; --merge folds one page into another",
                    self.root.show(to)
                )));
            }
            let planned = self.planned(to)?;
            (planned.from, planned.action) = (Some(from.to_owned()), action);
        }
        Ok(())
    }

    /// Adds a raw source, at a path that `guard` allows for one.
    pub fn add_source(&mut self, file: String, bytes: Vec<u8>) {
        let action = match String::from_utf8(bytes) {
            Ok(text) => Action::Source { text },
            Err(error) => Action::BinarySource {
                base64: BASE64_STANDARD.encode(error.as_bytes()),
            },
        };
        self.files.insert(file, Planned::new(None, action));
    }

    /// A claim for each sentence of a page, and each other that its sidecar has. The page may be gone.
    pub fn claims(&mut self, file: &str) -> Result<Claims> {
        let page = Page::parse(self.read(file)?.unwrap_or_default());
        self.claims_in(file, &page, &page.claimable())
    }

    /// The same, for a caller that has read the page through this plan, and has its sentences.
    pub fn claims_in(
        &mut self,
        file: &str,
        page: &Page,
        sentences: &[Statement],
    ) -> Result<Claims> {
        self.reunite(file)?;
        let sidecar = self.parsed(&sidecar::file_of(file), Sidecar::parse)?;
        Ok(Claims::of(file, Some(page), sidecar, self.ledger(file)?).with_unpinned(sentences))
    }

    /// Stores the claims of a page, after the page itself. Its ledger must not have been edited since they were read.
    pub fn save_claims(&mut self, claims: &Claims) -> Result<()> {
        self.store_claims(claims, true)
    }

    /// The same. A page that is about to move has the links of its new place, so its footnotes must be left as they are.
    pub(crate) fn store_claims(&mut self, claims: &Claims, renews_footnotes: bool) -> Result<()> {
        let file = &claims.page;
        let verdicts = claims.all.iter().map(|claim| &claim.verdicts);
        let audits: Vec<&Node> = verdicts.flat_map(|it| &it.failed_audit).collect();
        let mut page = self.read(file)?.unwrap_or_default();
        if !page.is_empty() && (!audits.is_empty() || page.contains(AUDIT)) {
            let is_settled =
                |entry: &Node| audited_statement(entry).is_some() && !audits.contains(&entry);
            page = front::remove(&page, AUDIT, is_settled)?;
            for audit in audits {
                page = front::add(&page, AUDIT, audit.clone())?;
            }
            self.write(file, page.clone())?;
        }
        let changed = claims.changed_sidecar();
        if renews_footnotes && page.contains("[^") {
            let parsed = Page::parse(page);
            // A page with no links to lines gets them only along with a change of its claims.
            page = match changed.is_some() || !parsed.line_links().is_empty() {
                true => cite::with_cited_lines(parsed, &self.root, claims),
                false => parsed.text,
            };
            self.write(file, page.clone())?;
        }
        if let Some(sidecar) = changed {
            let stored = sidecar::file_of(file);
            let newline = text::newline_of(&self.read(&stored)?.unwrap_or_default());
            let json = text::with_newline(&sidecar.render(&page)?, newline);
            self.write(&stored, json)?;
        }
        self.edit_ledger(file, |ledger| *ledger = claims.ledger())
    }

    /// Changes the claim with this statement, if the page makes it.
    pub fn edit_claim(
        &mut self,
        file: &str,
        statement: &str,
        edit: impl FnOnce(&mut Claim),
    ) -> Result<()> {
        let mut claims = self.claims(file)?;
        claims.find(statement).map(edit);
        self.save_claims(&claims)
    }

    /// The ledger of a page; an empty one if it has none.
    pub fn ledger(&mut self, page: &str) -> Result<Ledger> {
        self.reunite(page)?;
        self.parsed(&ledger::file_of(page), Ledger::parse)
    }

    /// Gives a page that was renamed in an editor the sidecar and the ledger that it left behind.
    fn reunite(&mut self, page: &str) -> Result<()> {
        let root = self.root.clone();
        let Some(former) = renames::former_name(&root, page) else {
            return Ok(());
        };
        for file_of in [sidecar::file_of, ledger::file_of] {
            if let Some(text) = self.read(&file_of(former))? {
                self.delete(&file_of(former))?;
                self.write(&file_of(page), text)?;
            }
        }
        Ok(())
    }

    /// What a sidecar or a ledger holds; nothing if there is no such file.
    fn parsed<T: Default>(&mut self, file: &str, parse: fn(&str) -> Result<T>) -> Result<T> {
        match self.read(file)? {
            Some(text) => parse(&text).with_context(|| self.root.show(file)),
            None => Ok(T::default()),
        }
    }

    /// Changes the ledger of a page. One that is left empty goes.
    pub fn edit_ledger(&mut self, page: &str, edit: impl FnOnce(&mut Ledger)) -> Result<()> {
        let old = self.ledger(page)?;
        let mut new = old.clone();
        edit(&mut new);
        if new == old {
            Ok(())
        } else if new == Ledger::default() {
            self.delete(&ledger::file_of(page))
        } else {
            self.write(&ledger::file_of(page), new.render()?)
        }
    }

    /// Deletes a page, with its sidecar and its ledger.
    pub fn delete_page(&mut self, page: &str) -> Result<()> {
        self.reunite(page)?;
        self.delete(page)?;
        self.delete(&sidecar::file_of(page))?;
        self.delete(&ledger::file_of(page))
    }

    /// Takes in the edits of a change that was planned on the files as this plan leaves them, or on others.
    pub fn absorb(&mut self, change: Change) -> Result<()> {
        for edit in change.edits {
            match edit.action {
                Action::Write { text } => self.write(&edit.file, text)?,
                Action::Delete => self.delete(&edit.file)?,
                _ => bail!("{}: cannot be part of this change", edit.file),
            }
        }
        Ok(())
    }

    /// Plans all that `work` does or, if it fails, none of it.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Plan) -> Result<T>) -> Result<T> {
        let before = self.clone();
        work(self).inspect_err(|_| *self = before)
    }

    /// The files that have been read or written through this plan.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    /// The wiki as it will be once this plan has landed.
    pub fn preview(&self, now: &Bundle) -> Bundle {
        let mut files = now.files.clone();
        files.retain(|file| !self.files.contains_key(file));
        let mut planned = BTreeMap::new();
        for (file, plan) in &self.files {
            let text = plan.text();
            if text.is_some() && !file.starts_with('.') {
                files.push(file.clone());
            }
            planned.insert(file.clone(), text);
        }
        let disk = Disk(self.root.clone());
        Bundle::with_store(&self.root, files, Preview { disk, planned })
    }

    /// The change, unless it would leave every byte as it is.
    pub fn into_change(self, summary: impl Into<String>) -> Option<Change> {
        let altered = self.files.into_iter().filter(|(_, it)| it.alters_a_byte());
        let edit = |(file, planned): (String, Planned)| Edit {
            path: self.root.show(&file),
            file,
            expect: planned.expect,
            from: planned.from,
            action: planned.action,
        };
        let edits: Vec<Edit> = altered.map(edit).collect();
        (!edits.is_empty()).then_some(Change {
            root: self.root.shown.clone(),
            summary: summary.into(),
            op: String::new(),
            by: String::new(),
            edits,
        })
    }
}
