//! A page that a reply writes, from what it was to what is stored.
//!
//! The stored page is edited in place. Only what the reply sends is read for citations, and every other claim is
//! carried over as it is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::audience::Audience;
use okf_bundle::computation::Sanction;
use okf_bundle::{Claim, Page, Statement, contradiction};
use okf_edit::{Plan, front, prose};
use okf_text::text;
use okf_text::yaml::Node;
use rustc_hash::FxHashSet;

use super::before::Before;
use super::findings::{DESCRIPTION_MISSING, Findings, RESERVED, UNRESOLVED, quoting};
use super::prose::Prose;
use super::{moving, placing, sections};
use crate::inline;
use crate::reply::{self, Kind, Part, Step};

/// The claim of a sentence that a reply sends.
pub struct Sent {
    pub claim: Claim,
    /// The line of the sentence in the reply.
    pub line: usize,
}

/// A page that a reply writes.
pub struct Draft {
    pub file: String,
    /// The line of the reply at which its first part starts.
    pub line: usize,
    pub before: Before,
    /// The page as far as the reply has been applied.
    pub page: Page,
    /// Each sentence that the reply sends.
    pub sent: Vec<Sent>,
    /// The text of the footnote for each source that those cite, by its label.
    pub footnotes: BTreeMap<String, String>,
    /// The keys of the statements that the reply retracts, and the citations.
    pub retracted: BTreeSet<String>,
    /// The keys of the statements that it moves to the history.
    pub outdated: BTreeSet<String>,
    /// Whether the reply takes nothing from the page.
    pub only_adds: bool,
    /// Whether it replaces text other than by the sentence, and so could undo another writer's edit.
    pub rewrites: bool,
    /// Whether it changes the frontmatter.
    pub sets_fields: bool,
}

impl Draft {
    /// The page as it stands, or a blank one.
    pub fn open(plan: &mut Plan, file: &str, line: usize) -> Result<Draft> {
        let before = Before::read(plan, file)?;
        Ok(Draft {
            file: file.to_owned(),
            line,
            page: match &before.page {
                Some(page) if !page.text.contains('\r') => page.clone(),
                _ => Page::parse(text::with_newline(before.text(), "\n")),
            },
            before,
            sent: Vec::new(),
            footnotes: BTreeMap::new(),
            retracted: BTreeSet::new(),
            outdated: BTreeSet::new(),
            only_adds: true,
            rewrites: false,
            sets_fields: false,
        })
    }

    /// Changes the text of the page.
    pub fn edit(&mut self, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let text = edit(&self.page.text)?;
        if text != self.page.text {
            self.page = Page::parse(text);
        }
        Ok(())
    }

    /// Takes in the frontmatter that came with some prose. The keys that it does not mention are kept.
    pub fn set_fields(&mut self, given: &Page, part: &Part, findings: &mut Findings) -> Result<()> {
        for (key, value) in given.front.entries() {
            if self.page.front.get(key) == Some(value) {
                continue;
            }
            let within_part = part.text.lines().position(|line| line.starts_with(key));
            let line = part.line + 1 + within_part.unwrap_or(0);
            if inline::is_reserved(key) {
                let why = format!("a reply cannot set `{key}`");
                findings.add(RESERVED, &self.file, line, why);
            } else if value.text().is_some_and(reply::has_mark) {
                let why = format!("`{key}` cannot cite; say it in the text as well, and cite that");
                findings.add(UNRESOLVED, &self.file, line, why);
            } else {
                self.set_field(key, value)?;
                self.sets_fields = true;
            }
        }
        Ok(())
    }

    /// `sources` are only added to. Any other key is replaced, or removed by a null.
    fn set_field(&mut self, key: &str, value: &Node) -> Result<()> {
        if key == "sources" {
            for source in value.items() {
                self.edit(|page| front::add(page, key, source.clone()))?;
            }
            return Ok(());
        }
        let value = (*value != Node::Null).then_some(value);
        self.edit(|page| front::edit(page, &[front::Step::Key(key)], value))
    }

    /// Puts prose, whose citations are footnotes by now, where its part says.
    pub fn place(&mut self, prose: &Prose) -> Result<()> {
        let (page, kind) = (&self.page, &prose.part.kind);
        let exists = self.before.page.is_some() || !page.body_text().is_empty();
        ensure!(
            exists || matches!(kind, Kind::Page { .. }),
            "there is no such page yet, so write it whole"
        );
        let (text, is_added) = match kind {
            Kind::Section { heading, .. } => sections::with_section(page, heading, prose.text())?,
            Kind::Add { heading, .. } => (placing::added(page, heading, prose)?, true),
            Kind::Step {
                step: Step::TakeIn, ..
            } => (sections::with_sections(page, prose.text()), true),
            Kind::Step { step, .. } => return self.take_step(step, prose),
            _ => {
                let body = prose.text().trim_end();
                (
                    sections::with_body(page, body),
                    body.is_empty() && self.before.page.is_some(),
                )
            }
        };
        self.only_adds &= is_added;
        self.rewrites |= !is_added;
        self.page = Page::parse(text);
        Ok(())
    }

    fn take_step(&mut self, step: &Step, prose: &Prose) -> Result<()> {
        let page = &self.page;
        let text = match step {
            Step::InsteadOf(old) | Step::After(old) => {
                let why = "another part of the reply has taken that statement out; send the new sentence there too";
                let stays = matches!(step, Step::After(_));
                let text = placing::beside(page, &old.find(page).context(why)?, prose, stays)?;
                self.retracted.extend((!stays).then(|| old.key()));
                self.only_adds &= stays;
                text
            }
            Step::Cut(places) => {
                (self.only_adds, self.rewrites) = (false, true);
                moving::without(page, self.before.page.as_ref().unwrap_or(page), places)?
            }
            Step::TakeIn | Step::Outdate(_) => return Ok(()),
        };
        self.page = Page::parse(text);
        Ok(())
    }

    /// Gives a new page what every concept needs, and refuses what only a person may change.
    pub fn complete(&mut self, now: jiff::Timestamp, findings: &mut Findings) -> Result<()> {
        if self.before.page.is_none() {
            self.complete_new(findings)?;
        }
        self.refuse_reserved(now, findings);
        Ok(())
    }

    fn complete_new(&mut self, findings: &mut Findings) -> Result<()> {
        let has_text = !self.page.body_text().trim().is_empty();
        ensure!(has_text, "the page has no text");
        if self.page.concept_type().is_none() {
            self.edit(|page| front::set(page, "type", "Concept"))?;
        }
        if self.page.description().is_none() {
            let why = "the page has no `description`, which indexes and briefs show";
            findings.add(DESCRIPTION_MISSING, &self.file, self.line, why);
        }
        Ok(())
    }

    fn refuse_reserved(&self, now: jiff::Timestamp, findings: &mut Findings) {
        let mut refuse = |what: &str| {
            let why = format!("a reply cannot {what}");
            findings.add(RESERVED, &self.file, self.line, why);
        };
        let is_private = |page: &Page| page.audience(now) == Audience::Private;
        let flags = |page: &Page| contradiction::open_flags(page).len();
        let (old, new) = (self.before.page.as_ref(), &self.page);
        if old.and_then(sanctioned) != sanctioned(new) {
            refuse("make or change a sanctioned query");
        }
        if old.is_some_and(is_private) && !is_private(new) {
            refuse("take away the mark of a private page");
        }
        if old.map_or(0, flags) != flags(new) {
            refuse("raise or close a contradiction flag");
        }
    }

    /// Takes out the sentences that the reply retracts and does not send again. Of one that stands in several places,
    /// the reply must show which is meant, by sending its section without it.
    pub fn remove_retracted(&mut self) -> Result<()> {
        let Some(old) = self
            .before
            .page
            .as_ref()
            .filter(|_| !self.retracted.is_empty())
        else {
            return Ok(());
        };
        let sent: FxHashSet<String> = self.sent.iter().map(|sent| sent.claim.key()).collect();
        let (old, new) = (old.claimable(), self.page.claimable());
        let mut going = Vec::new();
        for key in self.retracted.iter().filter(|key| !sent.contains(*key)) {
            let is_it = |sentence: &&Statement| text::statement_key(&sentence.text) == *key;
            let had = old.iter().filter(is_it).count();
            let left = Vec::from_iter(new.iter().filter(is_it));
            match left.first() {
                Some(first) if had > 1 && left.len() >= had => {
                    let why = format!(
                        "a retracted sentence stands {had} times; also send the section that is to lose it"
                    );
                    bail!(quoting(&why, &first.text))
                }
                _ if had > 1 => {}
                _ => going.extend(left),
            }
        }
        going.sort_by_key(|sentence| sentence.span.start);
        let removals = prose::removals(&self.page, &going);
        self.page = Page::parse(text::splice(&self.page.text, removals));
        Ok(())
    }
}

/// All that a person has sanctioned, if the page is a query.
fn sanctioned(page: &Page) -> Option<impl PartialEq + use<>> {
    page.is_computation().then(|| {
        let terms = ["executor", "attester", "unit"].map(|key| page.front.get(key).cloned());
        // The old page and the new are both read by one version of the format.
        (Sanction::of(&Page::parse(page.text.clone())), terms)
    })
}
