//! The brief of a review: what has changed since the last one, with its evidence.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::objection::Objection;
use okf_bundle::{Page, Statement};
use okf_evidence::review;
use okf_text::markdown::escape;
use okf_text::text;

use super::{Brief, fenced_under};
use crate::inline;

/// So much of a statement or a field is quoted.
const LONGEST_QUOTE: usize = 1000;

impl Brief<'_> {
    /// The notes with which a page was sent back.
    pub(super) fn objections(&mut self, all: &[Objection]) {
        for Objection { by, note, .. } in all {
            self.add_if_fits(&fenced_under(
                &format!("The note of {}", escape::code(by)),
                note,
            ));
        }
    }

    pub(super) fn review(&mut self, file: &str) -> Result<()> {
        let page = self.wiki.bundle.read(file);
        let at = self.wiki.root().page(file);
        match review::as_reviewed(&at, &page, &self.checker) {
            Some(old) if old.fingerprint() != page.fingerprint() => {
                self.add_changes(file, &old, &page)?
            }
            None if page.front.get("verified").is_some() => {
                self.add_if_fits("Neither git nor the journal has the page as it was reviewed, so check all of it.");
            }
            _ => {}
        }
        let whole = inline::page(
            file,
            &page,
            &inline::body(self.wiki, &page, &self.claims(file, &page)?),
        );
        if !self.add_if_fits(&fenced_under("The page", &whole)) {
            let path = text::shell_word(&self.wiki.root().show(file));
            self.add_if_fits(&format!(
                "{} prints the whole page.",
                escape::code(&format!("okf-brief {path}"))
            ));
        }
        Ok(())
    }

    fn add_changes(&mut self, file: &str, old: &Page, page: &Page) -> Result<()> {
        self.add_if_fits("# What has changed since the review");
        let (claims, mut left_out) = (self.claims(file, page)?, 0);
        let quote = |it: &str| escape::code(&text::shorten(&text::one_line(it), LONGEST_QUOTE));
        let added = only_in(page, old);
        for statement in &added {
            let claim = claims
                .iter()
                .find(|it| it.key() == text::statement_key(&statement.text));
            let evidence = claim.map_or("It cites nothing.".into(), |it| self.evidence(it));
            left_out += usize::from(
                !self.add_if_fits(&format!("New: {}\n{evidence}", quote(&statement.text))),
            );
        }
        let was_history = old.keys_in_history();
        let is_put_by = |it: &Statement| {
            page.history().contains(&it.span.start)
                && !was_history.contains(&text::statement_key(&it.text))
        };
        let put_by = page.statements().into_iter().filter(is_put_by);
        let mut others =
            Vec::from_iter(put_by.map(|it| format!("Now history: {}", quote(&it.text))));
        let gone = only_in(old, page);
        let ledger = self.wiki.ledger_or_empty(file);
        let (at, reviewed) = (
            self.wiki.root().page(file),
            page.foremost_verification().and_then(|it| it.at),
        );
        match review::has_lost_words(&at, [old, page], &ledger, reviewed) && !gone.is_empty() {
            true => others.push(format!(
                "Gone: {}, not shown since a source was withdrawn.",
                text::count(gone.len(), "statement")
            )),
            false => others.extend(gone.iter().map(|it| format!("Gone: {}", quote(&it.text)))),
        }
        let [before, now] = [old, page].map(inline::front);
        let fields = now
            .lines()
            .filter(|line| !before.lines().any(|it| it == *line));
        others.extend(fields.map(|line| format!("In the frontmatter: {}", quote(line))));
        if others.is_empty() && added.is_empty() {
            others.push("No statement: only headings, links, fields or the order.".into());
        }
        left_out += others.iter().filter(|line| !self.add_if_fits(line)).count();
        if left_out > 0 {
            // The form of the answer was kept room for, and a reviewer must not take a part for the whole.
            self.add(&format!("There is no room here for {left_out} more."));
        }
        Ok(())
    }
}

/// The statements of a page that another lacks.
fn only_in<'p>(page: &'p Page, other: &Page) -> Vec<Statement<'p>> {
    let known = BTreeSet::from_iter(other.claimable().into_iter().map(|it| it.text));
    let mut own = page.claimable();
    own.retain(|it| !known.contains(&it.text));
    own
}
