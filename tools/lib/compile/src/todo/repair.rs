//! `repair` tasks: the statements of a page that have lost their evidence, or have been overtaken.

use std::path::PathBuf;

use okf_bundle::debt::Debt;
use okf_bundle::wordings::Wording;
use okf_bundle::{Bundle, Ledger, Resource, ledger, renames, sidecar};
use okf_cache::Cleared;
use okf_evidence::{Checker, Piece, State};
use okf_ingest::catalogue::Entry;
use okf_stream::{parallel, trouble};
use okf_text::text;

use crate::brief::WHOLE_TO_MEND;
use crate::task::{Op, Task};
use crate::wiki::Wiki;

/// About what one statement to mend adds to a brief, with its evidence.
const MEND_BYTES: usize = 800;

/// About as many as one brief shows, so that declining a task puts away none that nobody has seen.
const MOST_STATEMENTS: usize = 25;

pub fn tasks(wiki: &Wiki) -> Vec<Task> {
    let (root, checker) = (wiki.root(), Checker::of_copies());
    // What had lost its evidence before the wiki was adopted is the owner's to take up.
    let debt = Debt::load(root);
    let entries = &wiki.catalogue.entries;
    let cleared = Cleared::open(&root.dir, "repair", entries.len(), root.amendments());
    let task = |entry: &Entry| {
        let file = &entry.file;
        let beside = [sidecar::file_of(file), ledger::file_of(file)].map(|it| root.path(&it));
        // A correction also overrules lines that were never pinned.
        let has_claims = beside.iter().any(|it| it.exists())
            || !root.corrections().is_empty()
            || (!entry.cites.is_empty() && renames::former_name(root, file).is_some());
        if entry.is_deprecated || !has_claims {
            return None;
        }
        let cited = cited_by(wiki, entry);
        let own = beside.into_iter().chain([root.path(file)]);
        let stamp = cleared.stamp(file, own.chain(cited.iter().cloned()));
        if cleared.has(stamp) {
            return None;
        }
        let (tasks, pieces, has_names) = check(&wiki.bundle, &checker, &debt, file)
            .map_err(trouble)
            .ok()?;
        // Where other lines would be found, no stamp can tell.
        let is_in_place = |it: &Piece| {
            it.found.state == State::Fresh && it.found.path.iter().all(|path| cited.contains(path))
        };
        cleared.add(
            stamp.filter(|_| tasks.is_empty() && !has_names && pieces.iter().all(is_in_place)),
        );
        Some(tasks)
    };
    let tasks = parallel::map(entries.iter().collect(), task);
    tasks.into_iter().flatten().flatten().collect()
}

fn cited_by(wiki: &Wiki, entry: &Entry) -> Vec<PathBuf> {
    let path = |resource: &String| Resource::parse(resource).path(wiki.root()).ok();
    entry.cites.iter().filter_map(path).collect()
}

/// Whether a page, in a wiki that may be only planned, calls for this very task.
pub fn calls_for(bundle: &Bundle, checker: &Checker, task: &Task) -> bool {
    let debt = Debt::load(&bundle.root);
    let now = task
        .pages
        .first()
        .and_then(|file| check(bundle, checker, &debt, file).ok());
    now.is_some_and(|(tasks, ..)| tasks.iter().any(|it| it.task == task.task))
}

/// The tasks for a page, the pinned evidence of all its claims, and whether it names any code.
fn check(
    bundle: &Bundle,
    checker: &Checker,
    debt: &Debt,
    file: &str,
) -> anyhow::Result<(Vec<Task>, Vec<Piece>, bool)> {
    let (root, page) = (&bundle.root, bundle.read(file));
    let claims = okf_evidence::claims_of(checker, bundle, file, Some(&page))?;
    // The key of each statement to mend, with what tells this need from the next.
    let mut wanting: Vec<(String, String)> = Vec::new();
    for claim in claims
        .iter()
        .filter(|it| it.needs_repair() && !debt.has_claim(&it.id))
    {
        let stale = claim
            .pieces
            .iter()
            .filter(|piece| piece.found.state == State::Stale);
        let texts: String = stale
            .filter_map(|piece| piece.text(checker, root))
            .collect();
        let corrections = claim.pieces.iter().flat_map(|it| &it.found.correction);
        let corrections = String::from_iter(corrections.map(|it| it.key()));
        wanting.push((
            ledger::statement_key(&claim.statement),
            claim.id.clone() + &texts + &corrections,
        ));
    }
    let ledger = Ledger::load(bundle, file).unwrap_or_default();
    let overtaken = ledger.overtaken(&page).into_iter();
    wanting.extend(overtaken.map(|(statement, _)| (ledger::statement_key(&statement), statement)));
    for gone in checker.names_gone(&bundle.root, &ledger.names, &page) {
        let key = ledger::statement_key(&gone.statement);
        match wanting.iter_mut().find(|(own, _)| *own == key) {
            Some((_, need)) => *need += &gone.name,
            None => wanting.push((key, gone.statement + &gone.name)),
        }
    }
    let cause = match wanting.is_empty() {
        true => "that may have come from a source which has been withdrawn",
        false => "with evidence that has changed or been overtaken",
    };
    for key in ledger.suspects(file, &page).iter().map(Wording::key) {
        if wanting.iter().all(|(own, _)| *own != key) {
            wanting.push((key.clone(), key));
        }
    }

    let task = |some: &[(String, String)]| {
        let identity = file.to_owned() + &String::from_iter(some.iter().map(|(_, it)| it.as_str()));
        let statements = text::count(some.len(), "statement");
        let why = format!("{statements} to mend, {cause}");
        let bytes = page.text.len().min(WHOLE_TO_MEND) + MEND_BYTES * some.len();
        let mut task = Task::new(root, Op::Repair, &identity, why, bytes);
        let keys = some.iter().map(|(key, _)| key.clone());
        task.only = keys.filter(|_| some.len() < wanting.len()).collect();
        task.about(root, vec![file.to_owned()])
    };
    let mut tasks = Vec::from_iter(wanting.chunks(MOST_STATEMENTS).map(task));
    tasks.extend(super::objections::repair(root, file, &page, &ledger));
    let pieces = claims.into_iter().flat_map(|claim| claim.pieces);
    let pinned = pieces.filter(|it| it.pinned.is_some());
    Ok((tasks, pinned.collect(), !ledger.names.is_empty()))
}
