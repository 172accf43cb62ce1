//! The pages in a brief: whole, by their titles, or by the statements that are in question.

use anyhow::{Result, ensure};
use okf_bundle::mentions::Mentionable;
use okf_bundle::{Ledger, Page, contradiction};
use okf_evidence::{Checked, Piece, State};
use okf_text::hash::sha256;
use okf_text::markdown::escape;
use okf_text::{paths, text, tokens};

use super::reading::numbered;
use super::{Brief, related};
use crate::inline;
use crate::task::{Op, Task};

/// The most lines shown of one piece of evidence.
const EVIDENCE_LINES: usize = 30;

impl Brief<'_> {
    /// Adds a page that a task is about. Of one that leaves no room for the evidence, a repair gets the sections to mend.
    pub(super) fn add_subject(&mut self, file: &str, op: Op) -> Result<()> {
        let is_shown = match op {
            Op::Repair => self.add_page(file, self.room * 2 / 3)? || self.add_sections(file)?,
            _ => self.add_page(file, self.room)?,
        };
        ensure!(
            is_shown,
            "{}: it does not fit this brief; raise --budget",
            self.wiki.root().show(file)
        );
        Ok(())
    }

    fn claims<'p>(&self, file: &str, page: &'p Page) -> Result<Vec<Checked<'p>>> {
        okf_evidence::claims_of(&self.checker, &self.wiki.bundle, file, Some(page))
    }

    /// Adds a page if it takes at most `most` tokens, with what needs mending in it.
    fn add_page(&mut self, file: &str, most: usize) -> Result<bool> {
        let page = self.wiki.bundle.read(file);
        if page.body_text().len() / 8 > most {
            return Ok(false);
        }
        let claims = self.claims(file, &page)?;
        let fits = self.add_within(
            &escape::code_block("", &inline::page(self.wiki, file, &page, &claims)),
            most,
        );
        if fits {
            self.shown.insert(file.to_owned(), sha256(&page.text));
            self.add_to_mend(file, &page, &claims, |_| true)?;
        }
        Ok(fits)
    }

    /// Adds the sections of a page in which something needs mending, as far as they fit. The others stay for the next task.
    fn add_sections(&mut self, file: &str) -> Result<bool> {
        let page = self.wiki.bundle.read(file);
        let claims = self.claims(file, &page)?;
        let overtaken = Ledger::load(&self.wiki.bundle, file)?
            .overtaken(&page)
            .into_iter()
            .map(|(it, _)| text::statement_key(&it));
        let mut waiting: Vec<String> = claims
            .iter()
            .filter(|it| it.needs_repair())
            .map(|it| it.key())
            .chain(overtaken)
            .collect();
        let written = Page::plain(inline::body(self.wiki, &page, &claims));
        let (body, sentences) = (written.body(), written.claimable());
        let keys_in = |span: std::ops::Range<usize>| {
            sentences
                .iter()
                .filter(move |it| span.contains(&it.span.start))
                .map(|it| text::statement_key(&it.text))
        };
        let titles = usize::from(written.opening_heading().is_some());
        let lead = body.headings[..titles].last().map_or(0, |it| it.span.end)
            ..body
                .headings
                .get(titles)
                .map_or(written.text.len(), |it| it.span.start);
        let sections = (body.anchors().into_iter().enumerate().skip(titles)).map(|(at, anchor)| {
            (
                anchor,
                body.headings[at].span.end..body.section(at, written.text.len()).end,
            )
        });
        // The smallest first, so that a subsection is shown rather than the section around it.
        let mut sections: Vec<_> = [(String::new(), lead)]
            .into_iter()
            .chain(sections)
            .collect();
        sections.sort_by_key(|(_, span)| span.len());
        for (anchor, span) in sections {
            let here: Vec<String> = keys_in(span.clone())
                .filter(|it| waiting.contains(it))
                .collect();
            let part = format!(
                "=== {}#{anchor}\n{}\n",
                paths::id(file),
                written.text[span].trim_matches('\n')
            );
            if !here.is_empty()
                && self.add_within(&escape::code_block("", &part), self.room * 3 / 4)
            {
                self.shown.insert(file.to_owned(), sha256(&page.text));
                self.add_to_mend(file, &page, &claims, |it| {
                    here.contains(&text::statement_key(it))
                })?;
                waiting.retain(|it| !here.contains(it));
            }
        }
        Ok(self.shown.contains_key(file))
    }

    /// Says which of the statements that have been shown are overtaken or have lost their evidence.
    fn add_to_mend(
        &mut self,
        file: &str,
        page: &Page,
        claims: &[Checked],
        is_shown: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for (statement, successor) in Ledger::load(&self.wiki.bundle, file)?
            .overtaken(page)
            .iter()
            .filter(|(it, _)| is_shown(it))
        {
            let [old, new, there] =
                [statement, &successor.statement, &successor.page].map(|it| escape::code(it));
            let evidence =
                self.evidence_of(&format!("{}.md", successor.page), &successor.statement)?;
            let mend =
                "Put the present state first. Reword this as past, or move it under `History`.";
            self.add_within(
                &format!(
                    "This has been overtaken: {old}\n{mend} {there} now says: {new}\n{evidence}"
                ),
                self.room,
            );
        }
        let wanting: Vec<&Checked> = claims
            .iter()
            .filter(|it| it.needs_repair() && is_shown(&it.statement))
            .collect();
        for (at, claim) in wanting.iter().enumerate() {
            let how = claim.sentence.as_ref().map_or(
                " It is no sentence of the page, so restate it there or retract it.",
                |_| "",
            );
            let item = format!(
                "This claim needs mending: {}{how}\n{}",
                escape::code(&claim.statement),
                self.evidence(claim)
            );
            if !self.add_within(&item, self.room) {
                self.add_within(
                    &format!("There is no room here for {} more.", wanting.len() - at),
                    self.room,
                );
                break;
            }
        }
        Ok(())
    }

    /// The lines that a statement of a page cites.
    fn evidence_of(&self, file: &str, statement: &str) -> Result<String> {
        let (page, key) = (self.wiki.bundle.read(file), text::statement_key(statement));
        let claims = self.claims(file, &page)?;
        Ok(claims
            .iter()
            .find(|it| it.key() == key)
            .map_or(String::new(), |it| self.evidence(it)))
    }

    /// The lines that a claim cites. Of changed ones, what they said and what stands around them now.
    fn evidence(&self, claim: &Checked) -> String {
        let shown = |piece: &Piece| {
            let name = escape::code(&inline::as_found(self.wiki, piece).to_string());
            let shown = match self.changed_code(piece, &name) {
                Some(changed) => changed,
                None if piece.symbol().is_some() && claim.state() >= State::Stale => {
                    return format!("{name} is as it was.\n");
                }
                None => self.lines_of(piece, &name),
            };
            if self.text.contains(&shown) {
                format!("{name} is shown above.\n")
            } else {
                shown
            }
        };
        claim.pieces.iter().map(shown).collect()
    }

    fn lines_of(&self, piece: &Piece, name: &str) -> String {
        let (root, found) = (self.wiki.root(), &piece.found);
        let before = piece
            .pinned
            .as_ref()
            .filter(|_| piece.is_lost())
            .and_then(|it| self.checker.said_before(root, it));
        let before = before.map(|it| {
            format!(
                "{name} said:\n{}\n",
                escape::code_block("", &text::shorten(&it, 1500))
            )
        });
        let path = found
            .path
            .as_ref()
            .filter(|_| found.state != State::Unresolved);
        let ((from, to), margin) = (
            found.lines.unwrap_or((1, EVIDENCE_LINES)),
            if found.state == State::Stale { 2 } else { 0 },
        );
        let lines = (
            from.saturating_sub(margin),
            to.min(from + EVIDENCE_LINES) + margin,
        );
        before.unwrap_or_default()
            + &match path.and_then(|it| self.checker.source(root, it).ok()?.text(None)) {
                Some(text) => format!("{name} says:\n{}\n", numbered(&text, &[lines])),
                None => format!(
                    "{name} cannot be read: {}.\n",
                    found.reason.as_deref().unwrap_or("it is no file")
                ),
            }
    }

    pub(super) fn judge(&mut self, task: &mut Task) -> Result<()> {
        let mut fitting = 0;
        for (number, question) in (1..).zip(&task.questions) {
            let kind = if question.other.is_some() {
                "Do these conflict?"
            } else {
                "Do its lines bear this out?"
            };
            let mut item = format!("## {number}. {kind}\n");
            for (side, (file, statement)) in [&question.this]
                .into_iter()
                .chain(&question.other)
                .enumerate()
            {
                let letter = question.other.as_ref().map_or("", |_| ["A. ", "B. "][side]);
                let date = question
                    .dates
                    .as_ref()
                    .and_then(|dates| dates[side].as_ref());
                let date = date.map_or(String::new(), |date| {
                    format!(" as of {}", escape::inline(date))
                });
                item += &format!(
                    "\n{letter}{} says{date}: {}\n{}",
                    escape::code(paths::id(file)),
                    escape::code(statement),
                    self.evidence_of(file, statement)?
                );
            }
            if !self.add_within(&item, self.room) {
                break;
            }
            fitting = number;
        }
        ensure!(fitting > 0, "not one item fits this brief; raise --budget");
        task.questions.truncate(fitting);
        Ok(())
    }

    pub(super) fn flags(&mut self, file: &str) {
        for flag in contradiction::open_flags(&self.wiki.bundle.read(file)) {
            let [own, with, theirs] = [flag.statement, flag.with, flag.other_statement]
                .map(|it| escape::code(&it.unwrap_or("?".into())));
            self.add(&format!(
                "- {} says {own}, and {with} says {theirs} ({}).",
                escape::code(paths::id(file)),
                flag.severity.name()
            ));
        }
    }

    /// The likeliest pages whole, for about as many tokens as the source took, and then titles.
    pub(super) fn add_related(&mut self, about: &str, resources: &[String]) -> Result<()> {
        const MOST_PAGES: usize = 6;
        let related = related::pages(self.wiki, about, resources)?;
        if related.is_empty() {
            self.add("# The wiki\n\nIt has no page on any of this yet.");
            return Ok(());
        }
        self.add("# Pages that this may bear on");
        let kept_back = self
            .room
            .saturating_sub(tokens::count(about).max(3000))
            .max(self.room / 4);
        for entry in related.iter().take(MOST_PAGES) {
            self.add_page(&entry.file, self.room.saturating_sub(kept_back))?;
        }
        self.add_titles(&related);
        Ok(())
    }

    /// The pages that those shown name, and do not link to.
    pub(super) fn add_mentions(&mut self) {
        const MOST: usize = 12;
        let bundle = &self.wiki.bundle;
        let names = Mentionable::of(bundle);
        let unlinked = self
            .shown
            .keys()
            .flat_map(|file| names.unlinked(bundle, file, &bundle.read(file)));
        let lines: Vec<String> = unlinked
            .take(MOST)
            .map(|it| {
                format!(
                    "{}: \"{}\" could link to {}",
                    it.place.id, it.text, it.target
                )
            })
            .collect();
        if !lines.is_empty() {
            let list = escape::code_block("", &lines.join("\n"));
            self.add_within(
                &format!("# Unlinked mentions, to link if you send that page anyway\n\n{list}"),
                self.room,
            );
        }
    }

    pub(super) fn add_titles(&mut self, related: &[&okf_ingest::catalogue::Entry]) {
        const WITH_SECTIONS: usize = 12;
        let mut lines = Vec::new();
        for (at, entry) in related
            .iter()
            .filter(|entry| !self.shown.contains_key(&entry.file))
            .enumerate()
        {
            let mut line = format!("{}: {}", paths::id(&entry.file), entry.title);
            if at < WITH_SECTIONS {
                let page = self.wiki.bundle.read(&entry.file);
                let sections: String = page
                    .body()
                    .headings
                    .iter()
                    .filter(|it| it.level == 2)
                    .take(8)
                    .map(|it| format!(" #{}", it.text))
                    .collect();
                line += &format!(". {}{sections}", text::shorten(&entry.description, 120));
            }
            lines.push(text::one_line(&line));
        }
        while !lines.is_empty() {
            let list = escape::code_block("", &lines.join("\n"));
            if self.add_within(
                &format!("# Other pages, to link by title or to add a section to\n\n{list}"),
                self.room,
            ) {
                break;
            }
            lines.truncate(lines.len() * 3 / 4);
        }
    }
}
