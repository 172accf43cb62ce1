//! What a reply would take from a page.
//!
//! Evidence that stands may move to another sentence or page, and a person's sentence to another page. Neither may
//! just go.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::sidecar::{Sidecar, Tie};
use okf_bundle::{Ledger, Page, ledger};
use okf_evidence::{Claim, State};
use okf_text::markdown::{Block, BlockKind};
use okf_text::text;

use super::Findings;
use super::compose::Draft;
use super::record::Written;
use crate::wiki::Wiki;
use crate::{inline, passages};

/// One page, before and after a reply.
pub struct Losses<'a> {
    pub wiki: &'a Wiki,
    pub draft: &'a Draft,
    pub before: &'a [Claim<'a>],
    /// The keys of the statements in all the pages that the reply writes.
    pub standing: &'a BTreeSet<String>,
}

impl Losses<'_> {
    /// Reports each loss that the reply does not own up to, and notes in `written` the lines that it ceases to cite.
    pub fn check(
        &self,
        new_text: &str,
        written: &mut Written,
        findings: &mut Findings,
    ) -> Result<()> {
        let Some(old) = &self.draft.old else {
            return Ok(());
        };
        let file = &self.draft.file;
        let mut drafted = Sidecar::load(self.wiki.root(), file)?.claims;
        drafted.retain(|claim| claim.tie() == Tie::Drafted);
        let drafted: BTreeSet<String> = drafted
            .iter()
            .map(|it| text::statement_key(&it.statement))
            .collect();
        let ledger = Ledger::load(self.wiki.root(), file)?;

        let mut lost = self.evidence(old, &ledger, written);
        for statement in self.statements(old, new_text) {
            let key = ledger::statement_key(&statement);
            if !ledger.written.contains(&key) && !ledger.superseded.contains_key(&key) {
                lost.push((
                    statement,
                    "it drops or changes what someone else wrote".to_owned(),
                ));
            }
        }
        // A task to repair a claim is leave to change its sentence, whoever wrote that.
        let wanting = self
            .before
            .iter()
            .filter(|claim| inline::needs_repair(old, claim));
        let mut excused = drafted;
        excused.extend(
            wanting.filter_map(|claim| Some(text::statement_key(&claim.sentence.as_ref()?.text))),
        );
        for (statement, why) in lost {
            // A statement is told of once, even if it has lost several things.
            if !self.draft.retracts(&statement) && excused.insert(text::statement_key(&statement)) {
                findings.add(
                    "claim-lost",
                    file,
                    self.draft.line,
                    format!("{why}: {}", text::shorten(&statement, 120)),
                );
            }
        }
        Ok(())
    }

    /// The statements whose evidence stands and is no longer cited, each with a message.
    fn evidence(
        &self,
        old: &Page,
        ledger: &Ledger,
        written: &mut Written,
    ) -> Vec<(String, String)> {
        let mut lost = Vec::new();
        for claim in self.before.iter().filter(|claim| claim.problem.is_none()) {
            for piece in &claim.pieces {
                let stands = piece.pinned.is_some() && piece.found.state <= State::Moved;
                let Some(path) = piece.found.path.as_ref().filter(|_| stands) else {
                    continue;
                };
                let lines = piece.found.lines.unwrap_or((1, usize::MAX));
                if written
                    .cited
                    .iter()
                    .any(|(cited, at)| cited == path && passages::overlap(*at, lines))
                {
                    continue;
                }
                let resource = piece.resource.split('#').next().unwrap_or_default();
                written.given_up.push((resource.to_owned(), lines));
                let citation = inline::citation(self.wiki, piece, ledger);
                if !inline::needs_repair(old, claim) && !self.draft.retracts(&citation) {
                    lost.push((
                        claim.statement.clone(),
                        format!("nothing cites {citation} any more, which backed"),
                    ));
                }
            }
        }
        lost
    }

    /// The statements that are gone, and the blocks with no statement in them, such as embeds, that are.
    fn statements(&self, old: &Page, new_text: &str) -> Vec<String> {
        let statements = old.claimable();
        let mut gone: Vec<String> = statements.iter().map(|it| it.text.clone()).collect();
        gone.retain(|statement| !self.standing.contains(&text::statement_key(statement)));
        let is_markup = |block: &&Block| {
            block.kind != BlockKind::TableHead
                && statements.iter().all(|it| it.block.span != block.span)
        };
        let new_text = text::one_line(new_text);
        for block in old.body().blocks.iter().filter(is_markup) {
            let markup = text::one_line(&old.text[block.span.clone()]);
            if !new_text.contains(&markup) {
                gone.push(markup);
            }
        }
        gone
    }
}
