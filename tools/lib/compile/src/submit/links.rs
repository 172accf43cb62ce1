//! The `[[names]]` of a reply, as links in the wiki's own style.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::Result;
use okf_bundle::catalog::Disk;
use okf_bundle::links::{self, State};
use okf_bundle::{Bundle, Page};
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_text::markdown::{self, Link, Syntax};
use okf_text::{paths, text};

use super::draft::Draft;
use super::duplicates::name_keys;
use super::findings::{Findings, LINK_MISSING};
use super::prose::{Edit, Prose};
use crate::reply::lines_at_start;
use crate::wiki::Wiki;

/// So many pages are looked at to tell the style.
const SAMPLE: usize = 60;

/// How links are written: `[[page]]`, `[text](/folder/page.md)` or `[text](../page.md)`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    ByName,
    FromRoot,
    Relative,
}

/// Spells links among the pages as they will be.
pub struct Linker<'a> {
    wiki: &'a Wiki,
    /// In the order of their files.
    entries: Vec<&'a Entry>,
    /// Only those pages, so that no name means the page of a source.
    pages: Bundle,
    /// The pages of the sources that the reply cites, which may not be written yet.
    source_pages: Vec<String>,
    style: OnceCell<Style>,
}

impl<'a> Linker<'a> {
    pub fn new(
        wiki: &'a Wiki,
        mut entries: Vec<&'a Entry>,
        source_pages: Vec<String>,
    ) -> Linker<'a> {
        entries.sort_by_key(|it| &it.file);
        let files = entries.iter().map(|it| it.file.clone()).collect();
        let pages = Bundle::with_store(wiki.root(), files, Disk(wiki.root().clone()));
        pages.note_names(name_keys(&entries));
        Linker {
            wiki,
            entries,
            pages,
            source_pages,
            style: OnceCell::new(),
        }
    }

    fn style(&self) -> Style {
        *self.style.get_or_init(|| style_of(self.wiki))
    }

    /// The page that a link of the page `from` leads to.
    fn target(&self, link: &Link, from: &str) -> Option<&'a Entry> {
        let mut to_page = link.clone();
        to_page.href = links::split_href(&link.href, link.by_name).0.to_owned();
        let at = self.pages.resolve(from, &to_page)?.position?;
        Some(self.entries[at])
    }

    /// Whether a link leads to a page that is no source's, or out of the wiki.
    pub fn leads_to_page(&self, link: &Link, from: &str) -> bool {
        let (_, anchor) = links::split_href(&link.href, true);
        let is_to_lines = lines_at_start(anchor, false).is_some_and(|(_, rest)| rest.is_empty());
        link.href.starts_with("http") || (self.target(link, from).is_some() && !is_to_lines)
    }

    /// Whether a link leads to nothing at all in the wiki, not even to the page of a source.
    fn is_missing(&self, link: &Link, from: &str) -> bool {
        let target = self.wiki.bundle.resolve(from, link);
        target.is_some_and(|target| target.state == State::Missing)
    }

    /// The edits that spell the names in some prose. It warns of each new link that leads nowhere.
    pub fn spell_all(&self, prose: &Prose, draft: &Draft, findings: &mut Findings) -> Vec<Edit> {
        let from = &draft.file;
        let mut edits = Vec::new();
        for link in prose.page.body().links_in(0..prose.end) {
            let is_old = draft.before.text().contains(prose.written(&link.span));
            match self.target(link, from) {
                _ if is_in_footnote(&prose.page, link) => {}
                // Another spelling could change the words of a person.
                Some(_) if !link.by_name || is_old => {}
                Some(target) => edits.extend(self.spell(&prose.page, link, from, target)),
                None if is_old || !self.is_missing(link, from) => {}
                None => {
                    let why = format!("{} has no page yet", link.href);
                    findings.add(LINK_MISSING, from, prose.line(link.span.start), why);
                }
            }
        }
        edits
    }

    /// Where an earlier reply left `[[a name]]` that one of the `written` pages has, that becomes a link.
    pub fn spell_awaited(&self, written: &[Entry], plan: &mut Plan) -> Result<()> {
        let is_written = |entry: &&Entry| written.iter().any(|it| it.file == entry.file);
        let may_await = |entry: &&Entry| entry.links_by_name && !is_written(entry);
        for Entry { file: from, .. } in self.entries.iter().copied().filter(may_await) {
            if self.style() == Style::ByName || plan.ledger(from)?.written.is_empty() {
                continue;
            }
            let page = plan.page(from)?;
            let mut edits = Vec::new();
            for link in page.links() {
                // Its sentence is to keep its words, and so its claim.
                let is_name = link.by_name && !link.text.contains('/');
                if is_name && let Some(target) = self.target(link, from).filter(is_written) {
                    edits.extend(self.spell(&page, link, from, target));
                }
            }
            plan.write(from, text::splice(&page.text, edits))?;
        }
        Ok(())
    }

    /// The edit that writes a link by name in the wiki's style. An embed has no other spelling.
    fn spell(&self, page: &Page, link: &Link, from: &str, target: &Entry) -> Option<Edit> {
        if page.text[..link.span.start].ends_with('!') {
            return None;
        }
        let (_, rest) = links::split_href(&link.href, true);
        let label = self.label(link, target);
        let anchor = match rest.strip_prefix('#') {
            Some(heading) => format!("#{}", markdown::anchor(heading)),
            None => String::new(),
        };
        let file = &target.file;
        let spelled = match self.style() {
            _ if file == from && rest.is_empty() => label,
            Style::Relative => {
                let path = paths::relative(paths::folder(from), file);
                format!("[{label}]({}{anchor})", paths::encode(&path))
            }
            Style::FromRoot => format!("[{label}](/{}{anchor})", paths::encode(file)),
            Style::ByName => match self.shortest_name(file) {
                name if text::fold_case(name) == text::fold_case(&label) => {
                    format!("[[{label}{rest}]]")
                }
                name if is_in_table(page, link) => format!("[[{name}{rest}\\|{label}]]"),
                name => format!("[[{name}{rest}|{label}]]"),
            },
        };
        Some((link.span.clone(), spelled))
    }

    /// The words that a link by name shows.
    fn label(&self, link: &Link, target: &Entry) -> String {
        let (name, _) = links::split_href(&link.href, true);
        if link.text != link.href || name.is_empty() {
            return link.text.clone();
        }
        // A path is no word of a sentence.
        let is_path = name.contains('/') && paths::id(name) == paths::id(&target.file);
        if is_path && self.style() != Style::ByName {
            markdown::escape::prose(&target.title)
        } else {
            name.to_owned()
        }
    }

    /// Obsidian goes by the names of files, and knows nothing of titles.
    fn shortest_name<'f>(&self, file: &'f str) -> &'f str {
        let name = text::fold_case(paths::name(file));
        let present = self.wiki.bundle.files.iter();
        let mut all = present.chain(&self.pages.files).chain(&self.source_pages);
        let is_shared =
            all.any(|other| other != file && text::fold_case(paths::name(other)) == name);
        paths::id(if is_shared { file } else { paths::name(file) })
    }
}

fn is_in_footnote(page: &Page, link: &Link) -> bool {
    let mut footnotes = page.body().footnotes.iter();
    footnotes.any(|footnote| footnote.span.contains(&link.span.start))
}

fn is_in_table(page: &Page, link: &Link) -> bool {
    page.text[text::whole_lines(&page.text, link.span.clone())].starts_with('|')
}

/// The commonest way in which the wiki's pages link to each other.
fn style_of(wiki: &Wiki) -> Style {
    if wiki.bundle.store.has(".obsidian") {
        return Style::ByName;
    }
    let mut counts = BTreeMap::<Style, usize>::new();
    let step = wiki.catalogue.entries.len() / SAMPLE + 1;
    for entry in wiki.pages().step_by(step) {
        let page = wiki.bundle.read(&entry.file);
        for (link, target) in wiki.bundle.links(&entry.file, &page) {
            let style = match link.syntax {
                // A name with no page stays in brackets in any style, and a footnote's link is ours.
                _ if target.position.is_none() || is_in_footnote(&page, &link) => continue,
                _ if link.by_name => Style::ByName,
                Syntax::Markdown if link.href.starts_with('/') => Style::FromRoot,
                Syntax::Markdown => Style::Relative,
                _ => continue,
            };
            *counts.entry(style).or_default() += 1;
        }
    }
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    commonest.map_or(Style::Relative, |(style, _)| style)
}
