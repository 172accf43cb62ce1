//! A reply that takes out what may have come from a withdrawn source finishes that withdrawal, and leaves no trace either.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::wordings::Wording;
use okf_conflict::Quoted;
use okf_edit::Plan;
use okf_ingest::catalogue::Entry;
use okf_ingest::reference;
use okf_text::text;

use super::Answer;

/// Plans the wiki without any quotation of the suspects that these pages have lost. Says whether there were some.
/// Those that the reply confirms, or whose task it declines, cease to be suspects.
pub fn finish(answer: &Answer, written: &[Entry], plan: &mut Plan) -> Result<bool> {
    if let Some(task) = answer
        .task
        .as_ref()
        .filter(|_| answer.is_repair() && answer.declined().is_some())
    {
        let is_cleared = |key: &String| task.only.is_empty() || task.only.contains(key);
        task.pages.iter().try_for_each(|page| {
            plan.edit_ledger(page, |it| it.suspect.retain(|key| !is_cleared(key)))
        })?;
    }
    let (wiki, mut statements) = (answer.wiki, BTreeSet::new());
    for Entry { file, .. } in written
        .iter()
        .filter(|it| wiki.bundle.position(&it.file).is_some())
    {
        let ledger = plan.ledger(file)?;
        if ledger.suspect.is_empty() {
            continue;
        }
        let mut left = BTreeSet::from_iter(
            ledger
                .suspects(file, &plan.page(file)?)
                .iter()
                .map(Wording::key),
        );
        let before = ledger.suspects(file, &wiki.bundle.read(file)).into_iter();
        let gone = before.filter(|it| !left.contains(&it.key()) && !it.text.is_empty());
        statements.extend(gone.map(|it| text::statement_key(&it.text)));
        for confirmed in answer.confirmed.iter().filter(|it| it.file == *file) {
            left.remove(&okf_bundle::ledger::statement_key(&confirmed.statement));
        }
        plan.edit_ledger(file, |ledger| ledger.suspect = left)?;
    }
    if statements.is_empty() {
        return Ok(false);
    }
    Quoted {
        pages: &BTreeSet::new(),
        statements,
    }
    .forget(plan, &wiki.bundle)?;
    // The pages of sources list these by their titles.
    let all = Vec::from_iter(super::pages::untouched(wiki, written).chain(written));
    for known in wiki.catalogue.references.values() {
        if written.iter().any(|it| known.listed.contains(&it.file)) {
            let cites = |it: &&Entry| {
                known
                    .resource
                    .as_ref()
                    .is_some_and(|own| it.cites.contains(own))
            };
            reference::list(plan, known, all.iter().copied().filter(cites).collect())?;
        }
    }
    Ok(true)
}
