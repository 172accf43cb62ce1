//! The pages in a brief: whole, by their titles, or by the statements that are in question.

use anyhow::{Result, ensure};
use okf_bundle::contradiction;
use okf_bundle::mentions::Mentionable;
use okf_evidence::{Claim, State};
use okf_text::hash::sha256;
use okf_text::markdown::escape;
use okf_text::{paths, text, tokens};

use super::reading::numbered;
use super::{Brief, related};
use crate::inline;
use crate::task::Task;

/// The most lines shown of one piece of evidence.
const EVIDENCE_LINES: usize = 30;

impl Brief<'_> {
    pub(super) fn add_page(&mut self, file: &str, most: usize) -> Result<bool> {
        let page = self.wiki.bundle.read(file);
        if page.body_text().len() / 8 > most {
            return Ok(false);
        }
        let claims = okf_evidence::claims_of(&self.checker, &self.wiki.bundle, file, Some(&page))?;
        let shown = escape::code_block("", &inline::page(self.wiki, file, &page, &claims));
        if !self.add_within(&shown, most) {
            return Ok(false);
        }
        self.shown.insert(file.to_owned(), sha256(&page.text));
        for (statement, successor) in
            okf_bundle::Ledger::load(self.wiki.root(), file)?.overtaken(&page)
        {
            let newer = self.wiki.bundle.read(&format!("{}.md", successor.page));
            let claims = okf_evidence::claims_of(
                &self.checker,
                &self.wiki.bundle,
                &format!("{}.md", successor.page),
                Some(&newer),
            )?;
            let claim = claims.iter().find(|it| {
                text::statement_key(&it.statement) == text::statement_key(&successor.statement)
            });
            let [old, new, there] =
                [&statement, &successor.statement, &successor.page].map(|it| escape::code(it));
            let item = format!(
                "This has been overtaken: {old}\nPut the present state first. Reword this as past, or move it under `History`. {there} now says: {new}\n"
            );
            self.add_within(
                &(item
                    + &claim.map_or(String::new(), |it| {
                        self.evidence(&format!("{}.md", successor.page), it)
                    })),
                self.room,
            );
        }
        let wanting: Vec<&Claim> = claims
            .iter()
            .filter(|claim| inline::needs_repair(&page, claim))
            .collect();
        for (at, claim) in wanting.iter().enumerate() {
            let how = if claim.sentence.is_none() {
                " It is no sentence of the page, so restate it there or retract it."
            } else {
                ""
            };
            let item = format!(
                "This claim needs mending: {}{how}\n{}",
                escape::code(&claim.statement),
                self.evidence(file, claim)
            );
            if !self.add_within(&item, self.room) {
                self.add(&format!(
                    "There is no room here for {} more.",
                    wanting.len() - at
                ));
                break;
            }
        }
        Ok(true)
    }

    /// The lines that a claim cites. Of changed ones, what they said and what stands around them now.
    fn evidence(&self, file: &str, claim: &Claim) -> String {
        let root = self.wiki.root();
        let ledger = okf_bundle::Ledger::load(root, file).unwrap_or_default();
        let mut shown = String::new();
        for piece in &claim.pieces {
            let name = escape::code(&inline::citation(self.wiki, piece, &ledger));
            let once = |part: String| {
                if self.text.contains(&part) {
                    format!("{name} is shown above.\n")
                } else {
                    part
                }
            };
            let symbol = inline::symbol_of(piece, &ledger);
            if let Some(changed) = self.changed_code(piece, &name, symbol) {
                shown += &once(changed);
                continue;
            }
            if symbol.is_some() && claim.pieces.iter().any(|it| it.found.state >= State::Stale) {
                shown += &format!("{name} is as it was.\n");
                continue;
            }
            let before = piece
                .pinned
                .as_ref()
                .filter(|_| piece.found.state >= State::Stale)
                .and_then(|it| self.checker.said_before(root, it));
            shown.extend(before.map(|before| {
                format!(
                    "{name} said:\n{}\n",
                    escape::code_block("", &text::shorten(&before, 1500))
                )
            }));
            let source = piece
                .found
                .path
                .as_ref()
                .and_then(|path| self.checker.source(root, path).ok()?.text(None));
            let margin = if piece.found.state == State::Stale {
                2
            } else {
                0
            };
            let lines = match (source, piece.found.lines.unwrap_or((1, EVIDENCE_LINES))) {
                (Some(text), (from, to)) if piece.found.state != State::Unresolved => {
                    format!(
                        "{name} says:\n{}\n",
                        numbered(
                            &text,
                            &[(
                                from.saturating_sub(margin),
                                to.min(from + EVIDENCE_LINES) + margin
                            )]
                        )
                    )
                }
                _ => format!(
                    "{name} cannot be read: {}.\n",
                    piece.found.reason.as_deref().unwrap_or("it is no file")
                ),
            };
            shown += &once(lines);
        }
        shown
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
                let page = self.wiki.bundle.read(file);
                let claims =
                    okf_evidence::claims_of(&self.checker, &self.wiki.bundle, file, Some(&page))?;
                let claim = claims.iter().find(|it| {
                    text::statement_key(&it.statement) == text::statement_key(statement)
                });
                item += &format!(
                    "\n{letter}{} says{date}: {}\n{}",
                    escape::code(paths::id(file)),
                    escape::code(statement),
                    claim.map_or(String::new(), |it| self.evidence(file, it))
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
