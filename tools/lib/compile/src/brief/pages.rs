//! The pages in a brief: whole, by their titles, or by the statements that are in question.

use std::ops::Range;

use anyhow::{Result, ensure};
use okf_bundle::ledger::Successor;
use okf_bundle::mentions::{Mention, Mentionable};
use okf_bundle::{Ledger, Page, contradiction};
use okf_evidence::{Checked, Piece, State};
use okf_ingest::catalogue::Entry;
use okf_text::hash::sha256;
use okf_text::markdown::escape;
use okf_text::{paths, text, tokens};

use super::reading::numbered;
use super::symbols::former;
use super::{Brief, fenced_under, related};
use crate::inline;
use crate::task::{Op, Question, Task};

/// The most lines shown of one piece of evidence.
const EVIDENCE_LINES: usize = 30;

impl Brief<'_> {
    /// Adds a page that a task is about. Of one that leaves no room for the evidence, a repair gets the sections to mend.
    pub(super) fn add_subject(&mut self, file: &str, op: Op) -> Result<()> {
        let is_shown = match op {
            Op::Repair => self.add_page(file, self.room * 2 / 3)? || self.add_sections(file)?,
            _ => self.add_page(file, self.room)?,
        };
        let path = self.wiki.root().show(file);
        ensure!(
            is_shown,
            "{path}: it does not fit this brief; raise --budget"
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
        let written = inline::page(self.wiki, file, &page, &claims);
        let fits = self.add_within(&escape::code_block("", &written), most);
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
        let overtaken = Ledger::load(&self.wiki.bundle, file)?.overtaken(&page);
        let wanting = claims.iter().filter(|claim| claim.needs_repair());
        let mut waiting: Vec<String> = wanting.map(|claim| claim.key()).collect();
        waiting.extend(overtaken.iter().map(|(old, _)| text::statement_key(old)));
        let written = Page::plain(inline::body(self.wiki, &page, &claims));
        let sentences = written.claimable();
        for (anchor, span) in sections_of(&written) {
            let inside = sentences.iter().filter(|it| span.contains(&it.span.start));
            let keys = inside.map(|sentence| text::statement_key(&sentence.text));
            let here: Vec<String> = keys.filter(|key| waiting.contains(key)).collect();
            if here.is_empty() {
                continue;
            }
            let section = written.text[span].trim_matches('\n');
            let part = format!("=== {}#{anchor}\n{section}\n", paths::id(file));
            if self.add_within(&escape::code_block("", &part), self.room * 3 / 4) {
                self.shown.insert(file.to_owned(), sha256(&page.text));
                let is_here = |statement: &str| here.contains(&text::statement_key(statement));
                self.add_to_mend(file, &page, &claims, is_here)?;
                waiting.retain(|key| !here.contains(key));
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
        let overtaken = Ledger::load(&self.wiki.bundle, file)?.overtaken(page);
        for (statement, successor) in overtaken.iter().filter(|(old, _)| is_shown(old)) {
            self.add_if_fits(&self.overtaken(statement, successor)?);
        }
        let is_wanting = |claim: &&Checked| claim.needs_repair() && is_shown(&claim.statement);
        let wanting: Vec<&Checked> = claims.iter().filter(is_wanting).collect();
        for (at, claim) in wanting.iter().enumerate() {
            if !self.add_if_fits(&self.to_mend(claim)) {
                let rest = wanting.len() - at;
                self.add_if_fits(&format!("There is no room here for {rest} more."));
                break;
            }
        }
        Ok(())
    }

    /// What a writer is told of a statement that a later one has replaced.
    fn overtaken(&self, statement: &str, successor: &Successor) -> Result<String> {
        let [old, new, there] =
            [statement, &successor.statement, &successor.page].map(escape::code);
        let evidence = self.evidence_of(&format!("{}.md", successor.page), &successor.statement)?;
        let mend = "Put the present state first. Reword this as past, or move it under `History`.";
        Ok(format!(
            "This has been overtaken: {old}\n{mend} {there} now says: {new}\n{evidence}"
        ))
    }

    /// What a writer is told of a claim that needs repair.
    fn to_mend(&self, claim: &Checked) -> String {
        let how = match claim.sentence {
            Some(_) => "",
            None => " It is no sentence of the page, so restate it there or retract it.",
        };
        let statement = escape::code(&claim.statement);
        let evidence = self.evidence(claim);
        format!("This claim needs mending: {statement}{how}\n{evidence}")
    }

    /// The lines that a statement of a page cites.
    fn evidence_of(&self, file: &str, statement: &str) -> Result<String> {
        let page = self.wiki.bundle.read(file);
        let claims = self.claims(file, &page)?;
        let key = text::statement_key(statement);
        let claim = claims.iter().find(|claim| claim.key() == key);
        Ok(claim.map_or(String::new(), |claim| self.evidence(claim)))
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
        let found = &piece.found;
        let lost = piece.pinned.as_ref().filter(|_| piece.is_lost());
        let before = lost.and_then(|pinned| self.checker.said_before(self.wiki.root(), pinned));
        let before = before.map_or(String::new(), |it| {
            format!("{name} said:\n{}\n", former(&it))
        });
        let is_resolved = found.state != State::Unresolved;
        let path = found.path.as_ref().filter(|_| is_resolved);
        let Some(text) = path.and_then(|path| self.text_at(path)) else {
            let why = found.reason.as_deref().unwrap_or("it is no file");
            return format!("{before}{name} cannot be read: {why}.\n");
        };
        let (from, to) = found.lines.unwrap_or((1, EVIDENCE_LINES));
        let to = to.min(from + EVIDENCE_LINES);
        let margin = if found.state == State::Stale { 2 } else { 0 };
        let lines = (from.saturating_sub(margin), to + margin);
        format!("{before}{name} says:\n{}\n", numbered(&text, &[lines]))
    }

    /// Adds the questions of a task. The task is left with those that there was room for.
    pub(super) fn judge(&mut self, task: &mut Task) -> Result<()> {
        let mut fitting = 0;
        for (number, question) in (1..).zip(&task.questions) {
            if !self.add_if_fits(&self.question(number, question)?) {
                break;
            }
            fitting = number;
        }
        ensure!(fitting > 0, "not one item fits this brief; raise --budget");
        task.questions.truncate(fitting);
        Ok(())
    }

    /// One item for a judge: a statement or a pair of them, each with its evidence.
    fn question(&self, number: usize, question: &Question) -> Result<String> {
        let (kind, letters) = match question.other {
            Some(_) => ("Do these conflict?", ["A. ", "B. "]),
            None => ("Do its lines bear this out?", ["", ""]),
        };
        let mut item = format!("## {number}. {kind}\n");
        let sides = [&question.this].into_iter().chain(&question.other);
        let dates = question.dates.clone().unwrap_or_default();
        for (((file, statement), letter), date) in sides.zip(letters).zip(dates) {
            let date = date.map_or(String::new(), |it| {
                format!(" as of {}", escape::inline(&it))
            });
            let [id, said] = [paths::id(file), statement].map(escape::code);
            let evidence = self.evidence_of(file, statement)?;
            item += &format!("\n{letter}{id} says{date}: {said}\n{evidence}");
        }
        Ok(item)
    }

    pub(super) fn flags(&mut self, file: &str) {
        let id = escape::code(paths::id(file));
        for flag in contradiction::open_flags(&self.wiki.bundle.read(file)) {
            let [own, with, theirs] = [flag.statement, flag.with, flag.other_statement]
                .map(|it| escape::code(&it.unwrap_or("?".into())));
            let severity = flag.severity.name();
            self.add(&format!(
                "- {id} says {own}, and {with} says {theirs} ({severity})."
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
        let for_pages = tokens::count(about).max(3000);
        let kept_back = self.room.saturating_sub(for_pages).max(self.room / 4);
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
        let files = self.shown.keys();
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
        const WITH_SECTIONS: usize = 12;
        let is_unseen = |entry: &&Entry| !self.shown.contains_key(&entry.file);
        let mut lines = Vec::new();
        for (at, entry) in related.iter().copied().filter(is_unseen).enumerate() {
            let mut line = format!("{}: {}", paths::id(&entry.file), entry.title);
            if at < WITH_SECTIONS {
                line += &format!(". {}", text::shorten(&entry.description, 120));
                let page = self.wiki.bundle.read(&entry.file);
                let sections = page.body().headings.iter().filter(|it| it.level == 2);
                for section in sections.take(8) {
                    line += &format!(" #{}", section.text);
                }
            }
            lines.push(text::one_line(&line));
        }
        let heading = "Other pages, to link by title or to add a section to";
        while !lines.is_empty() && !self.add_if_fits(&fenced_under(heading, &lines.join("\n"))) {
            lines.truncate(lines.len() * 3 / 4);
        }
    }
}

/// The anchor and the span of each section of a page. What stands above the first has the empty anchor.
fn sections_of(page: &Page) -> Vec<(String, Range<usize>)> {
    let (body, end) = (page.body(), page.text.len());
    let titles = usize::from(page.opening_heading().is_some());
    let lead_start = body.headings[..titles].last().map_or(0, |it| it.span.end);
    let lead_end = body.headings.get(titles).map_or(end, |it| it.span.start);
    let mut sections = vec![(String::new(), lead_start..lead_end)];
    for (at, anchor) in body.anchors().into_iter().enumerate().skip(titles) {
        let span = body.headings[at].span.end..body.section(at, end).end;
        sections.push((anchor, span));
    }
    // The smallest first, so that a subsection is shown rather than the section around it.
    sections.sort_by_key(|(_, span)| span.len());
    sections
}
