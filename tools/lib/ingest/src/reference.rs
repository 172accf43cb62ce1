//! The page that records a source: where it came from, what is done of it, who draws on it, and perhaps its text.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::sources::{EXPORTED_IN, FILE_HASH};
use okf_bundle::{Page, Root, files, ledger};
use okf_edit::{Plan, Stamp, cite, front, region};
use okf_evidence::Lines;
use okf_stream::Record;
use okf_text::markdown::escape;
use okf_text::{limits, paths};

use crate::catalogue::{Entry, IMPORT, LISTING, Reference};
use crate::inert::SourcePages;
use crate::source::{self, Document, cut};

/// A source as it is now, with its page and the file that claims are pinned to.
pub struct Recorded {
    pub document: Document,
    pub page: String,
    /// A `repo://` resource.
    pub resource: String,
    /// Where the wiki keeps the text, if claims cannot be pinned to the source itself.
    pub copy: Option<String>,
    pub evidence: okf_evidence::Source,
}

/// What is written on the page of a source, besides what the source says of itself.
pub struct Entries<'a> {
    /// The hashes of the chunks that are done.
    pub done: Vec<&'a str>,
    pub is_complete: bool,
    /// The pages that cite it.
    pub citing: Vec<&'a Entry>,
    /// Whether the page is to hold the text. One that does already goes on doing so.
    pub imports: bool,
    /// The outlines of the sources that are code.
    pub code: &'a okf_outline::Repository,
}

impl Recorded {
    /// The source, to be recorded on `page`, which is `known` if it exists.
    pub fn new(
        root: &Root,
        document: Document,
        page: String,
        known: Option<&Reference>,
    ) -> Result<Recorded> {
        let kept = || known.and_then(|known| known.copy(root, &document.found.file));
        let copy = document
            .pinnable
            .is_none()
            .then(|| kept().unwrap_or_else(|| format!("{}.txt", paths::id(&page))));
        let resource = match &copy {
            Some(copy) => okf_evidence::resource::spell(root, &root.path(copy), None)?,
            None => sidecar::resource_of(&document.found.file),
        };
        Ok(Recorded {
            evidence: okf_evidence::Source::new(document.evidence()),
            document,
            page,
            resource,
            copy,
        })
    }

    /// Some lines, pinned as they are now.
    pub fn pin(&self, (from, to): Lines) -> Option<sidecar::Evidence> {
        Some(sidecar::Evidence::new(
            format!("{}#L{from}-L{to}", self.resource),
            self.evidence.pin(Some((from, to)))?,
        ))
    }

    /// Whether some evidence lies in this source.
    pub fn holds(&self, evidence: &sidecar::Evidence) -> bool {
        evidence.resource.split('#').next() == Some(&self.resource)
    }

    /// The hashes of all its chunks.
    pub fn chunk_hashes(&self, budget: usize) -> Vec<String> {
        cut::cut(&self.document, budget)
            .into_iter()
            .map(|piece| piece.hash)
            .collect()
    }

    /// Keeps, in the ledger of a page, the page or slide of each piece of its evidence in this source.
    pub fn note_places(&self, plan: &mut Plan, page: &str) -> Result<()> {
        let claims = plan.sidecar(page)?.claims;
        let pinned: Vec<&sidecar::Evidence> =
            claims.iter().flat_map(|claim| &claim.evidence).collect();
        let keys: BTreeSet<String> = pinned.iter().map(|it| ledger::evidence_key(it)).collect();
        let place = |it: &sidecar::Evidence| {
            self.document.place_of(okf_evidence::resource::parse_lines(
                it.resource.rsplit_once("#L")?.1,
            )?)
        };
        plan.edit_ledger(page, |ledger| {
            ledger.places.retain(|key, _| keys.contains(key));
            let ours = pinned.iter().filter(|it| self.holds(it));
            ledger
                .places
                .extend(ours.filter_map(|it| Some((ledger::evidence_key(it), place(it)?))));
        })
    }

    /// Plans the page, and the kept text.
    pub fn write(
        &self,
        plan: &mut Plan,
        entries: Entries,
        pages: &SourcePages,
        stamp: &Stamp,
    ) -> Result<()> {
        let old = plan.read(&self.page)?;
        let imports = entries.imports
            || old
                .as_ref()
                .is_some_and(|old| old.contains(&format!("<!-- {IMPORT} -->")));
        let file = &self.document.found.file;
        let outline = entries
            .code
            .file(file)
            .filter(|it| imports && it.has_grammar);
        let mut text = old.clone().unwrap_or_else(|| self.blank(imports, outline));
        text = with_listing(&text, &self.page, entries.citing.clone(), imports)?;
        let before = Page::parse(text.clone());
        let saved_as = self.saved_again(&before);
        for (key, value) in self.fields(&plan.root, &entries, &before) {
            text = match value {
                Some(value) => front::set(&text, key, value.as_str())?,
                None => front::unset(&text, key)?,
            };
        }
        plan.edit_ledger(&self.page, |ledger| ledger.saved_as = saved_as.cloned())?;
        // Its title and description are written once, and its origin is the user's own text.
        text = without_secrets(text)?;
        let mut sidecar = None;
        if imports {
            let (imported, mut claims) =
                crate::import::fill(&text, self, outline, pages, plan.sidecar(&self.page)?)?;
            // Laid out as Markdown, a value may come to stand by its label for the first time.
            for claim in &mut claims.claims {
                claim.statement = okf_text::secrets::mask(&claim.statement).into_owned();
            }
            (text, sidecar) = (without_secrets(imported)?, Some(claims));
        }
        if outline.is_some() {
            text = crate::module::with_neighbours(&text, file, entries.code, pages)?;
        }
        if old.as_ref() != Some(&text) {
            plan.write(&self.page, stamp.generated(&text)?)?;
        }
        if let Some(sidecar) = sidecar {
            plan.write_sidecar(&self.page, sidecar)?;
            self.note_places(plan, &self.page)?;
        }
        match &self.copy {
            Some(copy) => plan.write(copy, self.document.text.clone()),
            None => Ok(()),
        }
    }

    /// The hash of the file, if that has other bytes than its page says and the same text. Each export has such files,
    /// and their pages are to stay as they are.
    fn saved_again(&self, page: &Page) -> Option<&String> {
        let recorded = |key| Some(page.front.text_of(key)?.trim_start_matches("sha256:"));
        let (file_hash, old) = (self.document.file_hash.as_ref()?, recorded(FILE_HASH)?);
        (recorded("source_hash")? == self.document.hash && old != file_hash).then_some(file_hash)
    }

    fn blank(&self, imports: bool, outline: Option<&okf_outline::File>) -> String {
        let document = &self.document;
        let file = if document.found.exported.is_some() {
            &document.title
        } else {
            document.found.file.trim_start_matches("../")
        };
        let (title, description) = match imports {
            true => (
                document.title.clone(),
                outline
                    .map(crate::module::description)
                    .or_else(|| crate::import::description(document))
                    .unwrap_or_else(|| format!("The text of {file}.")),
            ),
            false => (
                format!("Source: {}", document.title),
                format!("The record of {file}, and the pages made from it."),
            ),
        };
        let fields = [
            (
                "type",
                if outline.is_some() {
                    "Module"
                } else {
                    "Source"
                }
                .into(),
            ),
            ("title", title.as_str().into()),
            ("description", description.as_str().into()),
        ];
        front::render::page(fields, &(escape::heading(1, &title) + "\n"))
    }

    /// The keys to set or, with no value, to remove.
    fn fields(
        &self,
        root: &Root,
        entries: &Entries,
        old: &Page,
    ) -> Vec<(&'static str, Option<String>)> {
        let document = &self.document;
        let kept = |key| old.front.text_of(key).map(str::to_owned);
        let hash = |hash: &String| format!("sha256:{hash}");
        let stored_with = origin(&source::path_of(
            root,
            &format!("{}.meta.json", document.found.location()),
        ));
        // One text, since a list of hashes would take a line each.
        let chunks = if entries.done.is_empty() {
            "none".to_owned()
        } else {
            entries.done.join(", ")
        };
        let mut fields = vec![
            ("source", Some(document.found.file.clone())),
            ("resource", Some(self.resource.clone())),
            (
                "origin",
                stored_with
                    .or(document.facts.url.clone())
                    .or_else(|| kept("origin")),
            ),
            (
                "author",
                document.facts.author.clone().or_else(|| kept("author")),
            ),
            ("date", document.facts.date.clone().or_else(|| kept("date"))),
            (
                "source_hash",
                entries.is_complete.then(|| hash(&document.hash)),
            ),
            (
                FILE_HASH,
                self.saved_again(old)
                    .map_or(document.file_hash.as_ref().map(hash), |_| kept(FILE_HASH)),
            ),
            (
                EXPORTED_IN,
                document
                    .found
                    .exported
                    .clone()
                    .map(|(_, operand)| paths::relative("", &operand)),
            ),
            ("chunks", Some(chunks)),
        ];
        if old.is_deprecated() {
            fields.push(("status", None));
        }
        fields
    }
}

/// The page of a source with its words masked. Its other keys are the record of the import, and are never touched.
fn without_secrets(text: String) -> Result<String> {
    let page = Page::parse(text);
    let mut text =
        page.text[..page.body_start].to_owned() + &okf_text::secrets::mask(page.body_text());
    for key in ["title", "description", "origin", "author"] {
        if let Some(Cow::Owned(masked)) = page.front.text_of(key).map(okf_text::secrets::mask) {
            text = front::set(&text, key, masked.as_str())?;
        }
    }
    Ok(text)
}

/// The line by which a page is listed on another.
pub fn link(entry: &Entry, from: &str) -> String {
    format!(
        "- {}",
        escape::link(&entry.title, paths::folder(from), &entry.file)
    )
}

/// The page with these pages listed. Those that it lists already keep their order.
pub fn with_listing(
    text: &str,
    file: &str,
    mut citing: Vec<&Entry>,
    imports: bool,
) -> Result<String> {
    citing.sort_by_cached_key(|entry| text.find(&link(entry, file)).unwrap_or(usize::MAX));
    let links: String = citing
        .iter()
        .map(|entry| link(entry, file) + "\n")
        .collect();
    let page = Page::parse(text.to_owned());
    let listing = match (links.is_empty(), imports) {
        (true, true) if page.concept_type() == Some("Module") => String::new(),
        (true, true) => "No page draws on this source yet. Its text follows.".to_owned(),
        (true, false) => "No page draws on this source.".to_owned(),
        (false, _) => format!("Pages that draw on this source:\n\n{links}"),
    };
    region::fill(&page, LISTING, &listing)
}

/// Plans the page of a source that is gone. An import goes with its source, and so does the text kept for it, so that
/// the claims which rest on that come up for repair.
pub fn withdraw(plan: &mut Plan, source: &str, known: &Reference, stamp: &Stamp) -> Result<()> {
    let old = plan.page(&known.page)?;
    let mut text = region::fill(&old, LISTING, "This source is gone.")?;
    let is_compiled = !plan.ledger(&known.page)?.read.is_empty();
    if known.is_import {
        text = region::fill(&Page::parse(text), IMPORT, "")?;
        text = front::unset(
            &cite::drop_unused_footnotes(text, &[crate::import::LABEL.to_owned()]),
            "sources",
        )?;
        text = crate::module::without_neighbours(text)?;
        plan.write_sidecar(&known.page, Sidecar::default())?;
    }
    if let Some(copy) = known
        .copy(&plan.root, source)
        .filter(|_| known.is_import || is_compiled)
    {
        plan.delete(&copy)?;
    }
    for key in ["resource", "source_hash", FILE_HASH] {
        text = front::unset(&text, key)?;
    }
    text = front::set(
        &front::set(&text, "chunks", "none")?,
        "status",
        "deprecated",
    )?;
    text = without_secrets(text)?;
    plan.delete(&ledger::file_of(&known.page))?;
    if text == old.text {
        Ok(())
    } else {
        plan.write(&known.page, stamp.generated(&text)?)
    }
}

/// The `origin` that `okf-put --source` keeps beside a source.
fn origin(path: &Path) -> Option<String> {
    serde_json::from_str::<Record>(&files::read_text(path, limits::FRONTMATTER).ok()?)
        .ok()?
        .text("origin")
}
