//! Which statements of a page claim to hold now. Only those are set against others, and only those keep a mild flag open.

use okf_bundle::{Ledger, Page, Statement, ledger};
use okf_edit::region;
use okf_ingest::catalogue::IMPORT;

/// What can be told from the page alone: not its history, and of the page of a source only the source's text.
pub(crate) fn by_page(page: &Page) -> Vec<Statement<'_>> {
    let within = match page.records_source() {
        _ if page.has_stepped_down() => None,
        // The outline of a module says what its code has, and states no fact.
        true if page.concept_type() == Some("Module") => None,
        true => region::find(page, IMPORT).ok().flatten().map(|it| it.inner),
        false => Some(0..page.text.len()),
    };
    let Some(within) = within else {
        return Vec::new();
    };
    let (mut statements, history) = (page.statements(), page.history());
    statements.retain(|it| within.contains(&it.span.start) && !history.contains(&it.span.start));
    statements
}

/// Whether a writer has read the source whose page has this ledger. The writer's pages then speak for it.
pub(crate) fn is_read(ledger: &Ledger) -> bool {
    !ledger.read.is_empty()
}

/// The statements of a page that claim to hold: not those of its history, nor those that have a successor, nor any of a
/// page that has stepped down or of an import that a writer has read.
pub fn statements<'a>(page: &'a Page, ledger: &Ledger) -> Vec<Statement<'a>> {
    if is_read(ledger) {
        return Vec::new();
    }
    let mut statements = by_page(page);
    if !ledger.superseded.is_empty() {
        statements.retain(|it| {
            !ledger
                .superseded
                .contains_key(&ledger::statement_key(&it.text))
        });
    }
    statements
}
