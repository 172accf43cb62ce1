//! A page that a reply writes, from what it was to what is stored.
//!
//! The stored page is edited in place. Only what the reply sends is read for citations, and every other claim is
//! carried over as it is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use okf_bundle::audience::Audience;
use okf_bundle::{Author, Claim, Claims, Page, Placement, Statement, computation, contradiction};
use okf_edit::{Plan, cite, front, prose};
use okf_text::text;
use okf_text::yaml::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::{DESCRIPTION_MISSING, Findings, MALFORMED, RESERVED, UNRESOLVED};
use super::prose::Prose;
use super::sections;
use crate::inline;
use crate::reply::{self, Kind};

/// A page as it was before the reply.
pub struct Before {
    pub page: Option<Page>,
    pub claims: Claims,
    /// By their keys: the places of its claims.
    places: FxHashMap<String, usize>,
    /// By the key of each sentence: its marks, as they are written.
    pub marks: FxHashMap<String, Vec<String>>,
}

impl Before {
    fn read(plan: &mut Plan, file: &str) -> Result<Before> {
        let exists = plan.read(file)?.is_some();
        let page = if exists {
            plan.page(file)?
        } else {
            Page::plain(String::new())
        };
        let sentences = page.claimable();
        let mut claims = plan.claims_in(file, &page, &sentences)?;
        // A sidecar that an earlier page of this name has left behind says nothing of a new one.
        claims.all.retain(|_| exists);
        let keys = claims.all.iter().map(Claim::key);
        let places = keys.enumerate().rev().map(|(at, key)| (key, at)).collect();
        let mut marks = FxHashMap::<String, Vec<String>>::default();
        for sentence in sentences {
            let own = marks
                .entry(text::statement_key(&sentence.text))
                .or_default();
            own.extend(
                sentence
                    .markers
                    .iter()
                    .map(|mark| page.text[mark.span.clone()].to_owned()),
            );
        }
        Ok(Before {
            page: exists.then_some(page),
            claims,
            places,
            marks,
        })
    }

    /// The claim whose statement has this key.
    pub fn claim(&self, key: &str) -> Option<&Claim> {
        self.places.get(key).map(|at| &self.claims.all[*at])
    }

    /// Its text; none for a new page.
    pub fn text(&self) -> &str {
        self.page.as_ref().map_or("", |it| &it.text)
    }

    /// The labels of its footnotes, in their order.
    fn labels(&self) -> impl Iterator<Item = &str> {
        let footnotes = self.page.iter().flat_map(|page| &page.body().footnotes);
        footnotes.map(|footnote| footnote.label.as_str())
    }

    /// The definition of a footnote, from its label on.
    pub fn footnote(&self, label: &str) -> Option<&str> {
        let footnotes = &self.page.as_ref()?.body().footnotes;
        Some(self.text()[footnotes.iter().find(|it| it.label == label)?.span.clone()].trim())
    }
}

/// A page that a reply writes.
pub struct Draft {
    pub file: String,
    /// The line of the reply at which its first part starts.
    pub line: usize,
    pub before: Before,
    /// The page as far as the reply has been applied.
    pub page: Page,
    /// The claim of each sentence that the reply sends, with its line there.
    pub sent: Vec<(Claim, usize)>,
    /// The text of the footnote for each source that those cite, by its label.
    pub footnotes: BTreeMap<String, String>,
    /// The keys of the statements that the reply retracts, and the citations.
    pub retracted: BTreeSet<String>,
    /// Whether the reply only adds sections, and so can undo nobody's edit.
    pub only_adds: bool,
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
            only_adds: true,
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
    pub fn set_fields(
        &mut self,
        given: &Page,
        prose: &Prose,
        findings: &mut Findings,
    ) -> Result<()> {
        for (key, value) in given.front.entries() {
            let line = prose.part.line
                + 1
                + prose
                    .part
                    .text
                    .lines()
                    .position(|it| it.starts_with(key))
                    .unwrap_or(0);
            match key.as_str() {
                _ if self.page.front.get(key) == Some(value) => {}
                _ if inline::is_reserved(key) => findings.add(
                    RESERVED,
                    &self.file,
                    line,
                    format!("a reply cannot set `{key}`"),
                ),
                _ if value.text().is_some_and(reply::has_mark) => findings.add(
                    UNRESOLVED,
                    &self.file,
                    line,
                    format!("`{key}` cannot cite; say it in the text as well, and cite that"),
                ),
                "sources" => value
                    .items()
                    .iter()
                    .try_for_each(|it| self.edit(|page| front::add(page, key, it.clone())))?,
                _ => self.edit(|page| {
                    front::edit(
                        page,
                        &[front::Step::Key(key)],
                        Some(value).filter(|it| **it != Node::Null),
                    )
                })?,
            }
        }
        Ok(())
    }

    /// Puts prose, whose citations are footnotes by now, where its part says.
    pub fn place(&mut self, prose: &Prose) -> Result<()> {
        let (text, is_added) = match &prose.part.kind {
            Kind::Section { heading, .. } => {
                let exists = self.before.page.is_some() || !self.page.body_text().is_empty();
                ensure!(exists, "there is no such page yet, so write it whole");
                sections::with_section(&self.page, heading, prose.text())?
            }
            _ => (
                sections::with_body(&self.page, prose.text().trim_end()),
                false,
            ),
        };
        self.only_adds &= is_added;
        self.page = Page::parse(text);
        Ok(())
    }

    /// Gives a new page what every concept needs, and refuses what only a person may change.
    pub fn complete(&mut self, now: jiff::Timestamp, findings: &mut Findings) -> Result<()> {
        if self.before.page.is_none() {
            ensure!(
                !self.page.body_text().trim().is_empty(),
                "the page has no text"
            );
            if self.page.concept_type().is_none() {
                self.edit(|page| front::set(page, "type", "Concept"))?;
            }
            if self.page.description().is_none() {
                findings.add(
                    DESCRIPTION_MISSING,
                    &self.file,
                    self.line,
                    "the page has no `description`, which indexes and briefs show",
                );
            }
        }
        let sanctioned = |page: &Page| {
            let terms = ["executor", "attester", "unit"].map(|key| page.front.get(key).cloned());
            // Both are read by one version of the format.
            page.is_computation().then(|| {
                (
                    computation::Sanction::of(&Page::parse(page.text.clone())),
                    terms,
                )
            })
        };
        let is_private = |page: &Page| page.audience(now) == Audience::Private;
        let flags = |page: &Page| contradiction::open_flags(page).len();
        let (old, new) = (self.before.page.as_ref(), &self.page);
        let changes = [
            (
                old.and_then(sanctioned) != sanctioned(new),
                "make or change a sanctioned query",
            ),
            (
                old.is_some_and(is_private) && !is_private(new),
                "take away the mark of a private page",
            ),
            (
                old.map_or(0, flags) != flags(new),
                "raise or close a contradiction flag",
            ),
        ];
        for (_, what) in changes.into_iter().filter(|(is_made, _)| *is_made) {
            findings.add(
                RESERVED,
                &self.file,
                self.line,
                format!("a reply cannot {what}"),
            );
        }
        Ok(())
    }

    /// Takes out the sentences that the reply retracts and does not send again.
    pub fn remove_retracted(&mut self) {
        if !self.retracted.is_empty() {
            let sent: FxHashSet<String> = self.sent.iter().map(|(it, _)| it.key()).collect();
            let goes = |key: String| self.retracted.contains(&key) && !sent.contains(&key);
            let sentences = self.page.claimable();
            let going: Vec<&Statement> = sentences
                .iter()
                .filter(|it| goes(text::statement_key(&it.text)))
                .collect();
            self.page = Page::parse(text::splice(
                &self.page.text,
                prose::removals(&self.page, &going),
            ));
        }
    }

    /// The claims that the page has now, in its order. A sentence that was sent and is not there refuses the reply.
    pub fn claims(&self, findings: &mut Findings) -> Vec<Claim> {
        let mut sent = FxHashMap::<String, Vec<&(Claim, usize)>>::default();
        self.sent
            .iter()
            .for_each(|it| sent.entry(it.0.key()).or_default().push(it));
        let (mut times, mut order) = (FxHashMap::<String, usize>::default(), Vec::new());
        for sentence in self.page.claimable() {
            let key = text::statement_key(&sentence.text);
            order.extend((!times.contains_key(&key)).then(|| key.clone()));
            *times.entry(key).or_default() += 1;
        }
        if let Some((claim, line)) = self
            .sent
            .iter()
            .find(|(it, _)| !times.contains_key(&it.key()))
        {
            let why = format!(
                "a later part replaces this, or an open comment hides it: {}",
                text::shorten(&claim.statement, 120)
            );
            findings.add(MALFORMED, &self.file, *line, why);
        }
        let claim = |key: &String| {
            let own = sent.get(key).map_or(&[][..], Vec::as_slice);
            // A sentence may stand twice, and be sent in only one of its places.
            let unsent = self.before.claim(key).filter(|_| times[key] > own.len());
            let mut all = own.iter().map(|(claim, _)| claim).chain(unsent);
            let mut claim = all.next()?.clone();
            all.flat_map(|it| &it.citations)
                .for_each(|it| claim.cite(it.clone()));
            Some(claim)
        };
        let mut claims: Vec<Claim> = order.iter().filter_map(claim).collect();
        claims.extend(
            self.unspoken()
                .into_iter()
                .filter(|it| !times.contains_key(&it.key())),
        );
        claims
    }

    /// The claims that are no sentence of the page, such as OpenWiki's, and still hold. No writer is asked to repeat those.
    fn unspoken(&self) -> Vec<Claim> {
        let is_unspoken = |it: &&Claim| {
            it.placement() != Placement::Sentence && !self.before.marks.contains_key(&it.key())
        };
        let all = self.before.claims.all.iter().filter(is_unspoken);
        let mut all: Vec<Claim> = all
            .filter(|it| !self.retracted.contains(&it.key()))
            .cloned()
            .collect();
        if !all.is_empty() {
            let detached: Vec<String> = okf_evidence::detached(&self.page, &all)
                .iter()
                .map(|it| it.id.clone())
                .collect();
            all.retain(|it| !detached.contains(&it.id));
        }
        all
    }

    /// Gives each mark its footnote, and drops the footnotes and `sources` that only claims which are gone brought in.
    pub fn settle_citations(&mut self, claims: &[Claim]) -> Result<()> {
        let marks = &self.page.body().markers;
        let marked: BTreeSet<&str> = marks
            .iter()
            .map(|mark| &self.page.text[mark.label.clone()])
            .collect();
        let (mut wanted, mut unused) = (Vec::new(), Vec::new());
        for label in self.before.labels() {
            match marked.contains(label) || self.is_own_remark(label, claims) {
                true => wanted.extend(
                    self.before
                        .footnote(label)
                        .map(|it| (label, text::with_newline(it, "\n"))),
                ),
                false => unused.push(label.to_owned()),
            }
        }
        for (label, link) in &self.footnotes {
            if marked.contains(label.as_str()) && self.before.footnote(label).is_none() {
                wanted.push((label, format!("[^{label}]: {link}")));
            }
        }
        let defined = &self.page.body().footnotes;
        wanted.retain(|(label, _)| defined.iter().all(|it| it.label != *label));
        let missing: Vec<String> = wanted.into_iter().map(|(_, line)| line).collect();
        if !missing.is_empty() {
            self.page = Page::parse(cite::with_footnotes(&self.page, &missing.join("\n")));
        }
        if !unused.is_empty() {
            self.edit(|page| cite::drop_unused(page.to_owned(), &unused, claims))?;
        }
        // A page is its source's own words, and as private as those, for as long as one of them is left.
        if !self.only_adds && claims.iter().all(|claim| claim.author != Author::Import) {
            self.edit(|page| front::unset(page, "drafted"))?;
        }
        Ok(())
    }

    /// Whether an old footnote is someone's own text, which only goes with the sentences that it belonged to.
    fn is_own_remark(&self, label: &str, claims: &[Claim]) -> bool {
        let mark = format!("[^{label}]");
        let keys: Vec<&String> = self
            .before
            .marks
            .iter()
            .filter(|(_, all)| all.contains(&mark))
            .map(|(key, _)| key)
            .collect();
        self.page.sources().all(|it| it.id != Some(label))
            && (keys.is_empty() || claims.iter().any(|it| keys.contains(&&it.key())))
    }
}
