//! The tasks of a page that a person has sent back: first a writer's, and then a person's again.

use okf_bundle::objection::Objection;
use okf_bundle::{Ledger, Page, Root};
use okf_text::text;

use crate::task::{Op, Task};

fn task(
    root: &Root,
    op: Op,
    file: &str,
    page: &Page,
    why: String,
    objections: Vec<Objection>,
) -> Task {
    let keys = String::from_iter(objections.iter().map(Objection::key));
    let identity = format!("{file}{}{keys}", page.fingerprint());
    let task = Task::new(root, op, &identity, why, page.text.len());
    Task { objections, ..task }.about(root, vec![file.to_owned()])
}

/// The `repair` task, for as long as the page is as it was sent back.
pub fn repair(root: &Root, file: &str, page: &Page, ledger: &Ledger) -> Option<Task> {
    let mut unheeded = ledger.open_objections(page);
    unheeded.retain(|it| it.is_unheeded(page));
    let why = format!(
        "it was sent back, with {}",
        text::count(unheeded.len(), "note")
    );
    (!unheeded.is_empty()).then(|| task(root, Op::Repair, file, page, why, unheeded))
}

/// The `review` task, once the page has changed or a writer has declined to change it.
pub fn review(root: &Root, file: &str, page: &Page, ledger: &Ledger) -> Option<Task> {
    let why = match repair(root, file, page, ledger) {
        Some(task) => {
            let reason = ledger.declined.get(&task.task)?.trim_end_matches('.');
            format!("it was sent back, and the writer has declined: {reason}")
        }
        None => "it was sent back, and has been changed since".to_owned(),
    };
    Some(task(
        root,
        Op::Review,
        file,
        page,
        why,
        ledger.open_objections(page),
    ))
}
