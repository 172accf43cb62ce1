//! Rules about the query of a computation, and about the figures that call on one.

use std::sync::OnceLock;

use okf_bundle::figure::Address;
use okf_bundle::{Bundle, Page};
use okf_sql::tables::{Catalogue, FaultKind, Query};

use crate::finding::Findings;
use crate::rules::{COLUMN_UNKNOWN, FIGURE_INVALID, PARAMETER_UNDECLARED, TABLE_UNKNOWN};

pub(super) fn check(
    bundle: &Bundle,
    catalogue: &OnceLock<Catalogue>,
    page: &Page,
    findings: &mut Findings,
) {
    let query = Query::of(bundle, findings.file, page).filter(|_| !page.is_deprecated());
    let catalogue = || catalogue.get_or_init(|| Catalogue::of(bundle));
    for fault in query.iter().flat_map(|query| query.faults(catalogue())) {
        let rule = match fault.kind {
            FaultKind::Parameter => &PARAMETER_UNDECLARED,
            FaultKind::Table => &TABLE_UNKNOWN,
            FaultKind::Column => &COLUMN_UNKNOWN,
        };
        let finding = findings.add(rule, fault.line, fault.message);
        finding.hint = fault.hint.or(finding.hint.take());
    }
    figures(bundle, page, findings);
}

fn figures(bundle: &Bundle, page: &Page, findings: &mut Findings) {
    for link in page.links().iter().filter(|link| link.has_form_of_figure()) {
        let target = bundle.resolve(findings.file, link);
        let Some(target) = target.filter(|it| it.position.is_some() && it.file.ends_with(".md"))
        else {
            continue;
        };
        let linked = Page::from_bytes(bundle.store.read(&target.file)).under(bundle.root.version());
        if linked.is_computation() || link.is_table_mark() {
            let bound = Address::read(&link.href).and_then(|it| {
                okf_sql::check_values(&bundle.root.page(target.file), linked, &it.values)
            });
            if let Err(error) = bound {
                let message = format!("`{}` cannot be run: {error:#}", link.href);
                findings.add(&FIGURE_INVALID, page.line_of(link.span.start), message);
            }
        }
    }
}
