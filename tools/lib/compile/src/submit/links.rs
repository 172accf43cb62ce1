//! The `[[names]]` of a reply, as links in the wiki's own style.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use okf_bundle::catalog::Disk;
use okf_bundle::links::{self, State};
use okf_bundle::{Bundle, Page};
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_text::markdown::{self, Link};
use okf_text::{paths, text};

use super::draft::Draft;
use super::findings::{Findings, LINK_MISSING};
use super::prose::Prose;
use crate::wiki::Wiki;

/// So many pages are looked at to tell the style.
const SAMPLE: usize = 60;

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
        pages.note_names(
            entries
                .iter()
                .map(|it| {
                    if it.is_deprecated {
                        Vec::new()
                    } else {
                        it.name_keys()
                    }
                })
                .collect(),
        );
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
        let href = links::split_href(&link.href, link.by_name).0.to_owned();
        Some(
            self.entries[self
                .pages
                .resolve(
                    from,
                    &Link {
                        href,
                        ..link.clone()
                    },
                )?
                .position?],
        )
    }

    /// Whether a link leads to a page that is no source's, or out of the wiki.
    pub fn leads_to_page(&self, link: &Link, from: &str) -> bool {
        let has_lines = crate::reply::lines_at_start(links::split_href(&link.href, true).1, false);
        link.href.starts_with("http")
            || (self.target(link, from).is_some()
                && has_lines.is_none_or(|(_, rest)| !rest.is_empty()))
    }

    /// The edits that spell the names in some prose. It warns of each new link that leads nowhere.
    pub fn spell_all(
        &self,
        prose: &Prose,
        draft: &Draft,
        findings: &mut Findings,
    ) -> Vec<(Range<usize>, String)> {
        let (page, mut edits) = (&prose.page, Vec::new());
        for link in page.body().links_in(0..prose.end) {
            let is_old = draft.before.text().contains(&page.text[link.span.clone()]);
            let is_missing = || {
                self.wiki
                    .bundle
                    .resolve(&draft.file, link)
                    .is_some_and(|it| it.state == State::Missing)
            };
            let is_in_footnote = page
                .body()
                .footnotes
                .iter()
                .any(|it| it.span.contains(&link.span.start));
            match self.target(link, &draft.file) {
                _ if is_in_footnote => {}
                Some(_) if !link.by_name || (is_old && self.style() == Style::ByName) => {}
                Some(target) => edits.extend(self.spell(page, link, &draft.file, target)),
                None if is_old || !is_missing() => {}
                None => findings.add(
                    LINK_MISSING,
                    &draft.file,
                    prose.line(link.span.start),
                    format!("{} has no page yet", link.href),
                ),
            }
        }
        edits
    }

    /// Where an earlier reply left `[[a name]]` that one of the `written` pages has, that becomes a link.
    pub fn spell_awaited(&self, written: &[Entry], plan: &mut Plan) -> Result<()> {
        let is_written = |entry: &&Entry| written.iter().any(|it| it.file == entry.file);
        for entry in self
            .entries
            .iter()
            .filter(|it| it.links_by_name && !is_written(it))
        {
            if self.style() == Style::ByName || plan.ledger(&entry.file)?.written.is_empty() {
                continue;
            }
            let (page, from) = (plan.page(&entry.file)?, &entry.file);
            // Its sentence is to keep its words, and so its claim.
            let awaited = page
                .links()
                .iter()
                .filter(|it| it.by_name && !it.text.contains('/'));
            let edits = awaited.filter_map(|link| {
                self.spell(
                    &page,
                    link,
                    from,
                    self.target(link, from).filter(is_written)?,
                )
            });
            plan.write(from, text::splice(&page.text, edits.collect()))?;
        }
        Ok(())
    }

    /// The edit that writes a link by name in the wiki's style. An embed has no other spelling.
    fn spell(
        &self,
        page: &Page,
        link: &Link,
        from: &str,
        target: &Entry,
    ) -> Option<(Range<usize>, String)> {
        (!page.text[..link.span.start].ends_with('!')).then_some(())?;
        let ((name, rest), file) = (links::split_href(&link.href, true), &target.file);
        let label = match link.text == link.href && !name.is_empty() {
            // A path is no word of a sentence.
            true if name.contains('/')
                && paths::id(name) == paths::id(file)
                && self.style() != Style::ByName =>
            {
                markdown::escape::prose(&target.title)
            }
            true => name.to_owned(),
            false => link.text.clone(),
        };
        let anchor = rest
            .strip_prefix('#')
            .map_or(String::new(), |it| format!("#{}", markdown::anchor(it)));
        let spelled = match self.style() {
            _ if file == from && rest.is_empty() => label,
            Style::Relative => format!(
                "[{label}]({}{anchor})",
                paths::encode(&paths::relative(paths::folder(from), file))
            ),
            Style::FromRoot => format!("[{label}](/{}{anchor})", paths::encode(file)),
            Style::ByName => {
                let is_in_table =
                    page.text[text::whole_lines(&page.text, link.span.clone())].starts_with('|');
                match (
                    self.shortest_name(file),
                    if is_in_table { "\\|" } else { "|" },
                ) {
                    (name, _) if text::fold_case(name) == text::fold_case(&label) => {
                        format!("[[{label}{rest}]]")
                    }
                    (name, bar) => format!("[[{name}{rest}{bar}{label}]]"),
                }
            }
        };
        Some((link.span.clone(), spelled))
    }

    /// Obsidian goes by the names of files, and knows nothing of titles.
    fn shortest_name<'f>(&self, file: &'f str) -> &'f str {
        let name = text::fold_case(paths::name(file));
        let mut all = self
            .wiki
            .bundle
            .files
            .iter()
            .chain(&self.pages.files)
            .chain(&self.source_pages);
        let is_shared =
            all.any(|other| other != file && text::fold_case(paths::name(other)) == name);
        paths::id(if is_shared { file } else { paths::name(file) })
    }
}

/// The commonest way in which the wiki's pages link to each other.
fn style_of(wiki: &Wiki) -> Style {
    if wiki.bundle.store.has(".obsidian") {
        return Style::ByName;
    }
    let mut counts = BTreeMap::<Style, usize>::new();
    for entry in wiki
        .pages()
        .step_by(wiki.catalogue.entries.len() / SAMPLE + 1)
    {
        let page = wiki.bundle.read(&entry.file);
        // A name with no page stays in brackets in any style, and a footnote's link is ours.
        let is_footnote = |link: &Link| {
            page.body()
                .footnotes
                .iter()
                .any(|it| it.span.contains(&link.span.start))
        };
        for (link, target) in wiki.bundle.links(&entry.file, &page) {
            let style = match link.syntax {
                _ if target.position.is_none() || is_footnote(&link) => continue,
                _ if link.by_name => Style::ByName,
                markdown::Syntax::Markdown if link.href.starts_with('/') => Style::FromRoot,
                markdown::Syntax::Markdown => Style::Relative,
                _ => continue,
            };
            *counts.entry(style).or_default() += 1;
        }
    }
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map_or(Style::Relative, |(style, _)| style)
}
