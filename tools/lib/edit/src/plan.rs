//! A change in the making. Reading a file back gives what has been planned for it so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use okf_bundle::catalog::{Disk, Store};
use okf_bundle::claims::{AUDIT, audited_statement};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Bundle, Claim, Claims, Ledger, Page, Root, Statement, files, ledger};
use okf_text::hash::sha256;
use okf_text::yaml::Node;
use okf_text::{limits, text};

use crate::change::{Action, Change, Edit};
use crate::{front, guard};

/// All that one change does, with one edit for each file.
pub struct Plan {
    pub root: Arc<Root>,
    files: BTreeMap<String, Planned>,
}

struct Planned {
    /// The hash of the file when it was read.
    expect: Option<String>,
    from: Option<String>,
    action: Action,
}

struct Preview {
    disk: Disk,
    /// None for a file that goes.
    planned: BTreeMap<String, Option<String>>,
}

impl Store for Preview {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        match self.planned.get(file) {
            Some(text) => Ok(text.clone().context("it is being deleted")?.into_bytes()),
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
            let text = bytes
                .map(files::decode)
                .transpose()
                .with_context(|| self.root.show(file))?;
            let action = text.map_or(Action::Delete, |text| Action::Write { text });
            self.files.insert(
                file.to_owned(),
                Planned {
                    expect,
                    from: None,
                    action,
                },
            );
        }
        self.files.get_mut(file).context("no plan for the file")
    }

    /// The text of a file, if there is one.
    pub fn read(&mut self, file: &str) -> Result<Option<String>> {
        Ok(
            if let Action::Write { text } = &self.planned(file)?.action {
                Some(text.clone())
            } else {
                None
            },
        )
    }

    /// A page that must exist.
    pub fn page(&mut self, file: &str) -> Result<Page> {
        let text = self
            .read(file)?
            .with_context(|| format!("{}: no such page", self.root.show(file)))?;
        limits::PAGE
            .check(text.len())
            .with_context(|| self.root.show(file))?;
        Ok(Page::parse(text).under(self.root.version()))
    }

    /// Creates or replaces a file.
    pub fn write(&mut self, file: &str, text: String) -> Result<()> {
        if file.ends_with(".md") {
            limits::PAGE
                .check(text.len())
                .with_context(|| self.root.show(file))?;
        }
        self.planned(file)?.action = Action::Write { text };
        Ok(())
    }

    /// Replaces a text that the caller has read itself, so that the change expects just what was read.
    pub fn replace(&mut self, file: &str, old: &str, text: String) {
        let fresh = || Planned {
            expect: Some(sha256(old)),
            from: None,
            action: Action::Delete,
        };
        self.files
            .entry(file.to_owned())
            .or_insert_with(fresh)
            .action = Action::Write { text };
    }

    /// Deletes a file of any kind, if there is one. Gives what was planned for it.
    fn take(&mut self, file: &str) -> Result<Action> {
        if let Some(planned) = self.files.get_mut(file) {
            return Ok(std::mem::replace(&mut planned.action, Action::Delete));
        }
        let expect = self.load(file)?.map(sha256);
        let was = if expect.is_some() {
            Action::Move
        } else {
            Action::Delete
        };
        self.files.insert(
            file.to_owned(),
            Planned {
                expect,
                from: None,
                action: Action::Delete,
            },
        );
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
    pub(crate) fn add_source(&mut self, file: String, bytes: Vec<u8>) {
        let action = match String::from_utf8(bytes) {
            Ok(text) => Action::Source { text },
            Err(error) => Action::BinarySource {
                base64: base64::Engine::encode(&base64::prelude::BASE64_STANDARD, error.as_bytes()),
            },
        };
        self.files.insert(
            file,
            Planned {
                expect: None,
                from: None,
                action,
            },
        );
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
        let stored = sidecar::file_of(file);
        let sidecar = self
            .read(&stored)?
            .map_or(Ok(Sidecar::default()), |text| Sidecar::parse(&text));
        let sidecar = sidecar.with_context(|| self.root.show(&stored))?;
        Ok(Claims::of(file, Some(page), sidecar, self.ledger(file)?).with_unpinned(sentences))
    }

    /// Stores the claims of a page, after the page itself. Its ledger must not have been edited since they were read.
    pub fn save_claims(&mut self, claims: &Claims) -> Result<()> {
        let file = &claims.page;
        let audits: Vec<&Node> = claims
            .all
            .iter()
            .flat_map(|it| &it.verdicts.failed_audit)
            .collect();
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
        if let Some(sidecar) = claims.changed_sidecar() {
            let stored = sidecar::file_of(file);
            let newline = text::newline_of(&self.read(&stored)?.unwrap_or_default());
            self.write(
                &stored,
                text::with_newline(&sidecar.render(&page)?, newline),
            )?;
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
        let file = ledger::file_of(page);
        let parsed = self
            .read(&file)?
            .map(|text| Ledger::parse(&text))
            .transpose();
        Ok(parsed
            .with_context(|| self.root.show(&file))?
            .unwrap_or_default())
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

    /// The files that have been read or written through this plan.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    /// The wiki as it will be once this plan has landed.
    pub fn preview(&self, now: &Bundle) -> Bundle {
        let text_of = |planned: &Planned| {
            if let Action::Write { text } = &planned.action {
                Some(text.clone())
            } else {
                None
            }
        };
        let planned: BTreeMap<String, Option<String>> = self
            .files
            .iter()
            .map(|(file, it)| (file.clone(), text_of(it)))
            .collect();
        let kept = now.files.iter().filter(|file| !planned.contains_key(*file));
        let written = planned
            .iter()
            .filter(|(file, text)| text.is_some() && !file.starts_with('.'))
            .map(|(file, _)| file);
        let files = kept.chain(written).cloned().collect();
        Bundle::with_store(
            &self.root,
            files,
            Preview {
                disk: Disk(self.root.clone()),
                planned,
            },
        )
    }

    /// The change, unless it would leave every byte as it is.
    pub fn into_change(self, summary: impl Into<String>) -> Option<Change> {
        let alters = |planned: &Planned| match &planned.action {
            Action::Write { text } => planned.expect != Some(sha256(text)),
            Action::Delete => planned.expect.is_some(),
            Action::Move | Action::Source { .. } | Action::BinarySource { .. } => true,
        };
        let edit = |(
            file,
            Planned {
                expect,
                from,
                action,
            },
        ): (String, Planned)| Edit {
            path: self.root.show(&file),
            file,
            expect,
            from,
            action,
        };
        let edits: Vec<Edit> = self
            .files
            .into_iter()
            .filter(|(_, planned)| alters(planned))
            .map(edit)
            .collect();
        let (root, summary) = (self.root.shown.clone(), summary.into());
        (!edits.is_empty()).then_some(Change {
            root,
            summary,
            op: String::new(),
            by: String::new(),
            edits,
        })
    }
}
