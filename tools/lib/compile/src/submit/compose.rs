//! Putting the parts of a reply into their pages, which are still in the writer's form afterwards.

use anyhow::{Result, ensure};
use okf_bundle::audience::Audience;
use okf_bundle::{Ledger, Page, computation, contradiction};
use okf_edit::{front, region};
use okf_evidence::Claim;
use okf_ingest::catalogue::Entry;
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::findings::Findings;
use crate::inline::{self, RESERVED};
use crate::reply::{Kind, Part};
use crate::wiki::{self, Wiki};

/// A page that a reply writes.
pub struct Draft {
    pub file: String,
    pub old: Option<Page>,
    /// Its frontmatter, and its body with citations inline.
    pub text: String,
    /// The line of the reply at which its first part starts.
    pub line: usize,
    /// What the reply says may go: first words of sentences, and citations.
    pub retracted: Vec<String>,
    /// Whether the reply only adds sections, and so can undo nobody's edit.
    pub only_adds: bool,
}

/// Why a reply may not write this file.
pub fn why_reserved(wiki: &Wiki, file: &str) -> Option<String> {
    let root = wiki.root();
    let why = if paths::is_reserved(file) || wiki::is_conventions(file) {
        "it is the conventions, an index or a log"
    } else if file
        .split('/')
        .any(|part| part.starts_with('.') || paths::id(part).is_empty())
        || file.contains('\\')
    {
        "it is no plain path within the wiki"
    } else if wiki.catalogue.references.values().any(|it| it.page == file) {
        "it is the page of a source"
    } else if paths::is_within(file, &okf_edit::sources_folder(root))
        || !okf_bundle::walk::Listed::default().contains(root, file)
    {
        "the wiki leaves that place out"
    } else {
        return okf_edit::ensure_linkable(file)
            .and_then(|()| okf_edit::writable(root, file, false))
            .err()
            .map(|it| it.to_string());
    };
    Some(why.to_owned())
}

impl Draft {
    /// The page as it stands, with these claims, or a blank one.
    pub fn new(
        wiki: &Wiki,
        file: &str,
        old: Option<&Page>,
        claims: &[Claim],
        line: usize,
    ) -> Result<Draft> {
        let text = match old {
            Some(old) => {
                text::with_newline(&old.text[..old.body_start], "\n")
                    + &inline::body(wiki, old, claims, &Ledger::load(wiki.root(), file)?)
            }
            None => String::new(),
        };
        let old = old.map(|old| Page::parse(old.text.clone()).under(old.version));
        Ok(Draft {
            file: file.to_owned(),
            old,
            text,
            line,
            retracted: Vec::new(),
            only_adds: true,
        })
    }

    /// The page, as the catalogue will have it.
    pub fn entry(&self) -> Entry {
        Entry::read(&self.file, &Page::parse(self.text.clone()))
    }

    pub fn apply(&mut self, part: &Part, findings: &mut Findings) -> Result<()> {
        match &part.kind {
            Kind::Page { .. } => self.replace(part, findings)?,
            Kind::Section { heading, .. } => self.set_section(heading, &part.text)?,
            _ => {
                let words = |line: &str| {
                    line.trim()
                        .trim_start_matches("- ")
                        .trim_end_matches(['.', '…'])
                        .trim_matches(['"', '`'])
                        .to_owned()
                };
                self.retracted
                    .extend(part.text.lines().map(words).filter(|it| !it.is_empty()));
                self.only_adds = false;
            }
        }
        Ok(())
    }

    /// The keys that the reply does not mention are kept.
    fn replace(&mut self, part: &Part, findings: &mut Findings) -> Result<()> {
        let given =
            okf_edit::put::unwrap(&okf_bundle::wrapping::with_frontmatter_unfenced(&part.text))?;
        let present = Page::parse(self.text.clone());
        let mut front = present.text[..present.body_start].to_owned();
        for (key, value) in given
            .front
            .entries()
            .iter()
            .filter(|(key, value)| present.front.get(key) != Some(value))
        {
            if RESERVED.contains(&key.as_str()) || key.starts_with("x-okf-") {
                let at = part
                    .text
                    .lines()
                    .position(|line| line.starts_with(key.as_str()))
                    .unwrap_or(0);
                findings.add(
                    "field-reserved",
                    &self.file,
                    part.line + 1 + at,
                    format!("a reply cannot set `{key}`"),
                );
            } else if key == "sources" {
                front = value
                    .items()
                    .iter()
                    .try_fold(front, |front, item| front::add(&front, key, item.clone()))?;
            } else {
                front = front::edit(
                    &front,
                    &[front::Step::Key(key)],
                    Some(value).filter(|it| **it != Node::Null),
                )?;
            }
        }
        ensure!(
            !given.body_text().trim().is_empty() || self.old.is_some(),
            "the page has no text"
        );
        let body = if given.body_text().trim().is_empty() {
            &present
        } else {
            &given
        }
        .body_text();
        self.text = format!("{front}{}\n", body.trim_matches('\n'));
        self.only_adds = false;
        Ok(())
    }

    /// Replaces a section with its subsections, or adds it at the end.
    fn set_section(&mut self, heading: &str, text: &str) -> Result<()> {
        ensure!(
            !self.text.is_empty(),
            "there is no such page yet, so write it whole"
        );
        let page = Page::parse(self.text.clone());
        if heading.is_empty() {
            self.set_lead(&page, text);
            return Ok(());
        }
        let given = Page::plain(text.to_owned());
        let repeated = given.body().headings.first().filter(|it| {
            text[..it.span.start].trim().is_empty()
                && text::name_key(&it.text) == text::name_key(heading)
        });
        let content = text[repeated.map_or(0, |it| it.span.end)..].trim_matches('\n');
        self.text = match page.body().heading_named(heading)? {
            Some(index) => {
                self.only_adds = false;
                let start = page.body().headings[index].span.end;
                let end = region::end_of_prose(&page, page.body().section(index, page.text.len()));
                region::insert_blocks(
                    &text::splice(&page.text, vec![(start..end, String::new())]),
                    start,
                    content,
                )
            }
            None => {
                let section = format!("{}\n\n{content}", escape::heading(2, heading));
                // Writers are asked to put the present state first, so a new section goes above the history.
                let history = page
                    .body()
                    .headings
                    .iter()
                    .rfind(|it| it.level <= 2)
                    .filter(|it| it.text == "History");
                let at = history.map_or_else(
                    || region::end_of_prose(&page, 0..page.text.len()),
                    |it| it.span.start,
                );
                region::insert_blocks(&page.text, at, &section)
            }
        };
        Ok(())
    }

    /// Replaces what stands between the title and the first section.
    fn set_lead(&mut self, page: &Page, text: &str) {
        let mut headings = page.body().headings.iter();
        let title = page.opening_heading().and_then(|_| headings.next());
        let start = title.map_or(page.body_start, |it| it.span.end);
        let end = headings.next().map_or_else(
            || region::end_of_prose(page, start..page.text.len()),
            |it| it.span.start,
        );
        self.text = region::insert_blocks(
            &text::splice(&page.text, vec![(start..end, String::new())]),
            start,
            text,
        );
        self.only_adds = false;
    }

    /// Gives a new page what every concept needs, and refuses what only a person may change.
    pub fn complete(&mut self, now: jiff::Timestamp, findings: &mut Findings) -> Result<()> {
        let page = Page::parse(self.text.clone());
        if self.old.is_none() && page.concept_type().is_none() {
            self.text = front::set(&self.text, "type", "Concept")?;
        }
        if self.old.is_none() && page.description().is_none() {
            findings.add(
                "description-missing",
                &self.file,
                self.line,
                "the page has no `description`, which indexes and briefs show",
            );
        }
        let sanctioned = |page: &Page| {
            let terms = ["executor", "attester", "unit"].map(|key| page.front.get(key).cloned());
            computation::Sanction::of(page).map(|sanction| (sanction, terms))
        };
        if sanctioned(&page)
            != self
                .old
                .as_ref()
                .and_then(|old| sanctioned(&Page::parse(old.text.clone())))
        {
            findings.add(
                "field-reserved",
                &self.file,
                self.line,
                "a reply cannot make or change a sanctioned query",
            );
        }
        let is_private = |page: &Page| page.audience(now) == Audience::Private;
        if self.old.as_ref().is_some_and(is_private) && !is_private(&page) {
            findings.add(
                "field-reserved",
                &self.file,
                self.line,
                "a reply cannot take away the mark of a private page",
            );
        }
        let flags = |page: &Page| contradiction::open_flags(page).len();
        if flags(&page) != self.old.as_ref().map_or(0, flags) {
            findings.add(
                "field-reserved",
                &self.file,
                self.line,
                "a reply cannot raise or close a contradiction flag",
            );
        }
        Ok(())
    }

    /// Whether the reply has said that a sentence, or a citation, may go.
    pub fn retracts(&self, statement: &str) -> bool {
        let key = text::statement_key(statement);
        let wanted = self
            .retracted
            .iter()
            .map(|words| text::statement_key(words.trim_start_matches("^[").trim_end_matches(']')));
        wanted
            .filter(|words| !words.is_empty())
            .any(|words| key.starts_with(&words) || (key.len() > 20 && words.starts_with(&key)))
    }
}
