//! Taking out the links to the pages that go with a source.

use anyhow::{Context, Result};
use okf_bundle::Page;
use okf_edit::{front, log, rm};
use okf_text::markdown::{BlockKind, Link, Syntax};
use okf_text::{paths, text};

use super::Withdrawal;

impl Withdrawal<'_> {
    /// In prose such a link becomes its words. An entry of an index or a log, and a field, go with it.
    pub(super) fn remove_links(&mut self) -> Result<()> {
        let bundle = &self.wiki.bundle;
        for file in bundle.pages() {
            let stays = !self.doomed.contains(file) && !self.going.has(&bundle.root.path(file));
            if stays
                && (paths::name(file) == "log.md"
                    || !self.links_in(file, &bundle.read(file)).is_empty())
            {
                self.unlink(file).with_context(|| bundle.root.show(file))?;
            }
        }
        Ok(())
    }

    fn links_in(&self, file: &str, page: &Page) -> Vec<Link> {
        let links = self.wiki.bundle.links(file, page);
        let doomed = links
            .filter(|(_, target)| target.position.is_some() && self.doomed.contains(&target.file));
        doomed.map(|(link, _)| link.into_owned()).collect()
    }

    /// A page. If it is a log, the entries that a tool wrote go where they lead to what goes, or have its words.
    fn without_derived_entries(&mut self, file: &str) -> Result<Page> {
        let page = self.plan.page(file)?;
        let doomed = self.links_in(file, &page);
        let is_about_it = |(at, line): &(usize, &str)| {
            let has_link = doomed
                .iter()
                .any(|it| (*at..at + line.len()).contains(&it.span.start));
            log::derived_words(line).is_some_and(|words| has_link || self.going.is_told_by(words))
        };
        let lines = text::lines_with_offsets(&page.text, 0).filter(is_about_it);
        let edits = lines.map(|(at, _)| (text::whole_lines(&page.text, at..at + 1), String::new()));
        Ok(Page::parse(text::splice(&page.text, edits.collect())))
    }

    fn unlink(&mut self, file: &str) -> Result<()> {
        let page = self.without_derived_entries(file)?;
        let (fields, links): (Vec<_>, Vec<_>) = self
            .links_in(file, &page)
            .into_iter()
            .partition(|it| it.syntax == Syntax::Field);
        let entry_of = |link: &Link| {
            let block = page.body().blocks_in(0..link.span.start + 1).last()?;
            let is_entry = matches!(block.kind, BlockKind::Item(_))
                && page.body().links_in(block.span.clone()).len() == 1;
            (is_entry && paths::is_reserved(file)).then(|| {
                (
                    text::whole_lines(&page.text, block.span.clone()),
                    String::new(),
                )
            })
        };
        let mut edits = Vec::from_iter(
            links
                .iter()
                .map(|it| entry_of(it).unwrap_or_else(|| rm::unlinked(file, &page, it))),
        );
        let leads_there = |it: &&Link| {
            self.wiki
                .bundle
                .resolve(file, it)
                .is_some_and(|it| self.doomed.contains(&it.file))
        };
        let definitions = page.body().definitions.iter().filter(leads_there);
        edits.extend(definitions.map(|it| {
            (
                text::whole_lines(&page.text, it.span.clone()),
                String::new(),
            )
        }));
        let mut text = text::splice(&page.text, edits);
        for link in &fields {
            let names_it =
                |node: &okf_text::yaml::Node| front::render::flow(node).contains(&link.href);
            text = front::remove(&text, &link.text, names_it)?;
        }
        self.plan.write(file, text)
    }
}
