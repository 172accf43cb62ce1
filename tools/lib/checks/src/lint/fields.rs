//! Rules about the frontmatter of a concept.

use okf_bundle::{Page, computation};
use okf_evidence::review::Reviews;
use okf_text::text;
use okf_text::time::parse_instant;
use okf_text::yaml::{self, Node};

use super::Lint;
use crate::finding::Findings;
use crate::rules::*;

pub(super) fn check(lint: &Lint, page: &Page, findings: &mut Findings) {
    let Some(span) = page.front_span.as_ref().filter(|_| page.error.is_none()) else {
        match &page.error {
            Some(error) => findings.add(&FRONTMATTER_INVALID, error.line, error.cause()),
            None => findings.add(&FRONTMATTER_MISSING, 1, "the page has no frontmatter"),
        };
        return;
    };
    if page.text[..span.start].matches('\n').count() > 1 {
        let message = "blank lines stand before the frontmatter, so other tools will not see it";
        findings.add(&FRONTMATTER_INVALID, 1, message);
    }
    for (key, line) in yaml::duplicate_keys(&page.front, page.front_text()) {
        let line = page.line_of(span.start) + line - 1;
        findings.add(&KEY_DUPLICATE, line, format!("`{key}` is set twice"));
    }
    concept_type(page, findings);
    sources(page, findings);
    trust(page, findings);
    lifecycle(page, findings);
    schemas(lint, page, findings);
    if page.front.get("verified").is_some() {
        let reviews = Reviews::of(&lint.bundle.root.page(findings.file), page, None);
        crate::stale::reviews(page, reviews.outdated(), findings);
    }
    if page.concept_type() == Some(okf_bundle::meta::COMPUTATION) {
        for (key, fault) in computation::faults(page) {
            findings.add(&COMPUTATION_INCOMPLETE, page.line_of_key(key), fault);
        }
    }
    audit(page, findings);
}

fn concept_type(page: &Page, findings: &mut Findings) {
    if page.concept_type().is_some() {
        return;
    }
    let is_given = |item: &Node| item.text().is_some() || !item.items().is_empty();
    let message = match page.front.list("type").iter().any(is_given) {
        true => "`type` must be one piece of text",
        false => NO_TYPE,
    };
    findings.add(&TYPE_MISSING, page.line_of_key("type"), message);
}

fn audit(page: &Page, findings: &mut Findings) {
    for doubt in page.front.list("audit") {
        if let Some(statement) = doubt.text_of("statement")
            && let Some(verdict) = doubt.text_of("verdict")
        {
            let shown = text::shorten(statement, 100);
            let message = format!("an audit said `{verdict}` of: {shown}");
            findings.add(&CLAIM_UNSUPPORTED, page.line_of_key("audit"), message);
        }
    }
}

/// Why a value is no instant.
fn time_fault(name: &str, value: Option<&Node>) -> Option<String> {
    let fault = match value?.text() {
        Some(text) => parse_instant(text).err()?,
        None => "it is not a date or time".to_owned(),
    };
    Some(format!("{name}: {fault}"))
}

fn window_faults(holder: &Node) -> impl Iterator<Item = String> {
    let faults = holder.get("usage_window").map(|window| {
        let (from, to) = (window.get("from"), window.get("to"));
        let is_open = from.is_none() || to.is_none();
        [
            is_open.then(|| "usage_window needs `from` and `to`".to_owned()),
            time_fault("usage_window.from", from),
            time_fault("usage_window.to", to),
        ]
    });
    faults.into_iter().flatten().flatten()
}

fn sources(page: &Page, findings: &mut Findings) {
    let mut ids = rustc_hash::FxHashSet::default();
    for source in page.sources() {
        let name = source.id.or(source.resource).unwrap_or_default();
        let is_wiki_link = matches!(source.entry, Node::List(_));
        let is_repeated = source.id.is_some_and(|id| !ids.insert(id));
        let count = source.entry.get("usage_count").map(Node::text);
        let is_miscounted =
            count.is_some_and(|text| text.is_none_or(|it| it.parse::<u64>().is_err()));
        let faults = [
            (source.resource.is_none() && !is_wiki_link).then(|| "it has no `resource`".to_owned()),
            is_repeated.then(|| "another source has the same id".to_owned()),
            time_fault("last_modified", source.entry.get("last_modified")),
            is_miscounted.then(|| "usage_count is no whole number".to_owned()),
        ];
        let faults = faults.into_iter().flatten();
        for fault in faults.chain(window_faults(source.entry)) {
            let line = page.line_of_value("sources", name);
            findings.add(&SOURCE_MALFORMED, line, format!("source `{name}`: {fault}"));
        }
    }
    for fault in window_faults(&page.front) {
        findings.add(&SOURCE_MALFORMED, page.line_of_key("usage_window"), fault);
    }
}

/// Why an entry under `generated` or `verified` does not say who acted, or when.
fn event_fault(key: &str, event: &Node) -> Option<String> {
    let Some(by) = event.text_of("by") else {
        return Some(format!("`{key}` names nobody in `by`"));
    };
    if !by.contains([':', '/'])
        || (by.to_lowercase().starts_with("human") && !by.starts_with("human:"))
    {
        return Some(format!(
            "`{by}` is no actor: write human:NAME, process:NAME or TOOL/VERSION"
        ));
    }
    (key == "verified" && event.get("at").is_none())
        .then(|| "a verification has no `at`".to_owned())
}

fn trust(page: &Page, findings: &mut Findings) {
    for key in ["generated", "verified"] {
        for event in page.front.list(key) {
            let of_time = time_fault(&format!("{key}.at"), event.get("at"));
            for fault in event_fault(key, event).into_iter().chain(of_time) {
                findings.add(&TRUST_MALFORMED, page.line_of_key(key), fault);
            }
        }
    }
}

fn lifecycle(page: &Page, findings: &mut Findings) {
    for key in ["stale_after", "timestamp"] {
        if let Some(fault) = time_fault(key, page.field(key)) {
            findings.add(&LIFECYCLE_MALFORMED, page.line_of_key(key), fault);
        }
    }
    // Wikis have statuses of their own. Only a slip in one of the three is a fault.
    let status = page.status();
    let is_slip = |known: &&str| {
        status.len() < 16
            && strsim::damerau_levenshtein(&status.to_lowercase(), known) <= known.len() / 5
    };
    let statuses = ["draft", "stable", "deprecated"];
    let is_known = statuses.iter().any(|it| status.eq_ignore_ascii_case(it));
    if !is_known && let Some(meant) = statuses.into_iter().find(is_slip) {
        let message = format!("status `{status}` is not `{meant}`");
        findings.add(&LIFECYCLE_MALFORMED, page.line_of_key("status"), message);
    }
}

fn schemas(lint: &Lint, page: &Page, findings: &mut Findings) {
    let front = std::cell::LazyCell::new(|| serde_json::to_value(&page.front).unwrap_or_default());
    for layer in lint.settings.above(findings.file) {
        let schemas = layer.schemas.iter();
        let fitting = schemas.filter(|(name, _)| name == "*" || page.concept_type() == Some(name));
        for error in fitting.flat_map(|(_, schema)| schema.iter_errors(&front)) {
            let pointer = error.instance_path().to_string();
            let key = pointer.split('/').nth(1).unwrap_or("type");
            let place = if pointer.is_empty() {
                String::new()
            } else {
                format!("{}: ", &pointer[1..])
            };
            let message = format!("{place}{}", text::shorten(&error.to_string(), 300));
            let hint = format!("the schema is in {}", lint.bundle.root.show(&layer.file));
            let finding = findings.add(&SCHEMA_FAILED, page.line_of_key(key), message);
            finding.hint = Some(hint);
        }
    }
}
