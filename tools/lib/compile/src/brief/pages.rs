//! The pages in a brief: whole, in part, or by their titles.

use anyhow::{Result, ensure};
use okf_bundle::mentions::{Mention, Mentionable};
use okf_bundle::{Page, contradiction};
use okf_evidence::Checked;
use okf_ingest::catalogue::Entry;
use okf_text::hash::sha256;
use okf_text::markdown::escape;
use okf_text::{paths, text};

use super::excerpt::Excerpt;
use super::{Brief, fenced_under};
use crate::briefed::Numbered;
use crate::inline;

const IN_PART: &str = "Of these pages only some statements are shown, each with its number, below the date on which it was said:";
/// So many bytes may go to the titles of pages that are not shown, and then so many to their descriptions and sections.
const TITLES: usize = 1200;
const DETAILS: usize = 600;

impl Brief<'_> {
    pub(super) fn claims<'p>(&self, file: &str, page: &'p Page) -> Result<Vec<Checked<'p>>> {
        okf_evidence::claims_of(&self.checker, &self.wiki.bundle, file, Some(page))
    }

    /// A page in the form of a reply. Its statements are added to those that have numbers.
    pub(super) fn whole(
        &self,
        file: &str,
        page: &Page,
        numbered: &mut Vec<Numbered>,
    ) -> Result<String> {
        let written = Page::plain(inline::body(self.wiki, page, &self.claims(file, page)?));
        let (sentences, mut numbers) = (written.statements(), Vec::new());
        for (at, sentence) in sentences.iter().enumerate() {
            numbered.push(Numbered::at(file, &sentences, at));
            let end = sentence.end_of_words(&written.text);
            numbers.push((end..end, format!(" {{{}}}", numbered.len())));
        }
        Ok(inline::page(
            file,
            page,
            &text::splice(&written.text, numbers),
        ))
    }

    /// Adds the pages of some excerpts whole, and others in part, if all of that takes at most `most` of the room.
    pub(super) fn add_shown(
        &mut self,
        heading: &str,
        whole: &[Excerpt],
        partial: &[Excerpt],
        most: usize,
    ) -> Result<bool> {
        let (mut parts, mut numbered) = (vec![format!("# {heading}")], self.numbered.clone());
        for Excerpt { file, page, .. } in whole {
            parts.push(escape::code_block(
                "",
                &self.whole(file, page, &mut numbered)?,
            ));
        }
        if !partial.is_empty() {
            let each = Vec::from_iter(partial.iter().map(|it| it.render(&mut numbered)));
            parts.extend([IN_PART.to_owned(), escape::code_block("", &each.join("\n"))]);
        }
        if !self.add_within(&parts.join("\n\n"), most) {
            return Ok(false);
        }
        self.numbered = numbered;
        self.shown_whole
            .extend(whole.iter().map(|it| it.file.clone()));
        for Excerpt { file, page, .. } in whole.iter().chain(partial) {
            self.note_shown(file, page);
        }
        Ok(true)
    }

    pub(super) fn note_shown(&mut self, file: &str, page: &Page) {
        self.shown.insert(file.to_owned(), sha256(&page.text));
        self.fronts
            .insert(file.to_owned(), sha256(inline::front(page)));
    }

    /// Adds a page that a task is about, in at most `most` of the room. Of one too large, the lead and the headings.
    pub(super) fn add_subject(&mut self, file: &str, most: usize) -> Result<()> {
        let excerpt = [Excerpt::of(&self.wiki.bundle, file)?];
        let may_fit = excerpt[0].page.body_text().len() / 2 <= self.meter.bytes_in(most);
        let is_shown = (may_fit && self.add_shown("The page", &excerpt, &[], most)?)
            || self.add_shown("The page", &[], &excerpt, self.room)?;
        let path = self.wiki.root().show(file);
        ensure!(
            is_shown,
            "{path}: it does not fit this brief; raise --budget"
        );
        Ok(())
    }

    pub(super) fn flags(&mut self, file: &str) {
        let id = escape::code(paths::id(file));
        for flag in contradiction::open_flags(&self.wiki.bundle.read(file)) {
            let [own, with, theirs] = [flag.statement, flag.with, flag.other_statement]
                .map(|it| escape::code(&it.unwrap_or("?".into())));
            let severity = flag.severity.name();
            self.add_if_fits(&format!(
                "- {id} says {own}, and {with} says {theirs} ({severity})."
            ));
        }
    }

    /// The pages that those shown whole name, and do not link to.
    pub(super) fn add_mentions(&mut self) {
        const MOST: usize = 12;
        let bundle = &self.wiki.bundle;
        let entries = self
            .wiki
            .catalogue
            .entries
            .iter()
            .filter(|it| !it.has_stepped_down);
        let names = entries.flat_map(|it| {
            it.aliases
                .iter()
                .chain([&it.title])
                .map(|name| (name, &it.file))
        });
        let names = Mentionable::named(bundle, names);
        let files = self.shown_whole.iter();
        let unlinked = files.flat_map(|file| names.unlinked(bundle, file, &bundle.read(file)));
        let line = |it: Mention| {
            format!(
                "{}: \"{}\" could link to {}",
                it.place.id, it.text, it.target
            )
        };
        let lines: Vec<String> = unlinked.take(MOST).map(line).collect();
        if !lines.is_empty() {
            let heading = "Unlinked mentions, to link if you send that page anyway";
            self.add_if_fits(&fenced_under(heading, &lines.join("\n")));
        }
    }

    /// Lists the pages that have not been shown, as far as they fit. The first few get a description and their sections.
    pub(super) fn add_titles(&mut self, related: &[&Entry]) {
        let is_unseen = |entry: &&Entry| !self.shown.contains_key(&entry.file);
        let (mut lines, mut titles, mut details) = (Vec::new(), 0, 0);
        for entry in related.iter().copied().filter(is_unseen) {
            let mut line = format!(
                "{}: {}",
                paths::id(&entry.file),
                text::shorten(&entry.title, 120)
            );
            titles += line.len();
            if details < DETAILS {
                let detail = self.detail_of(entry);
                details += detail.len();
                line += &detail;
            }
            lines.extend((titles <= TITLES).then(|| text::one_line(&line)));
        }
        let heading = "Other pages, to link by title or to add to";
        while !lines.is_empty() && !self.add_if_fits(&fenced_under(heading, &lines.join("\n"))) {
            lines.truncate(lines.len() * 3 / 4);
        }
    }

    fn detail_of(&self, entry: &Entry) -> String {
        let page = self.wiki.bundle.read(&entry.file);
        let sections = page.body().headings.iter().filter(|it| it.level == 2);
        let sections: String = sections
            .take(8)
            .map(|it| format!(" #{}", text::shorten(&it.text, 60)))
            .collect();
        format!(". {}{sections}", text::shorten(&entry.description, 120))
    }
}
