//! Rules about the frontmatter of a concept.

use okf_bundle::{Page, computation};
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
        findings.add(
            &FRONTMATTER_INVALID,
            1,
            "blank lines stand before the frontmatter, so other tools will not see it",
        );
    }
    for (key, line) in yaml::duplicate_keys(&page.front, page.front_text()) {
        findings.add(
            &KEY_DUPLICATE,
            page.line_of(span.start) + line - 1,
            format!("`{key}` is set twice"),
        );
    }
    if page.concept_type().is_none() {
        let is_list = page
            .front
            .list("type")
            .iter()
            .any(|it| it.text().is_some() || !it.items().is_empty());
        findings.add(
            &TYPE_MISSING,
            page.line_of_key("type"),
            if is_list {
                "`type` must be one piece of text"
            } else {
                NO_TYPE
            },
        );
    }
    sources(page, findings);
    trust(page, findings);
    lifecycle(page, findings);
    schemas(lint, page, findings);
    if page.front.get("verified").is_some() {
        let reviews =
            okf_evidence::review::Reviews::of(&lint.bundle.root.page(findings.file), page, None);
        crate::stale::reviews(page, reviews.outdated(), findings);
    }
    if page.concept_type() == Some(okf_bundle::meta::COMPUTATION) {
        for (key, fault) in computation::faults(page) {
            findings.add(&COMPUTATION_INCOMPLETE, page.line_of_key(key), fault);
        }
    }
    for doubt in page
        .front
        .list("audit")
        .iter()
        .filter_map(|it| it.text_of("statement").zip(it.text_of("verdict")))
    {
        findings.add(
            &CLAIM_UNSUPPORTED,
            page.line_of_key("audit"),
            format!(
                "an audit said `{}` of: {}",
                doubt.1,
                text::shorten(doubt.0, 100)
            ),
        );
    }
}

/// Why a value is no instant.
fn time_fault(name: &str, value: Option<&Node>) -> Option<String> {
    let fault = value?
        .text()
        .map_or(Some("it is not a date or time".to_owned()), |text| {
            parse_instant(text).err()
        })?;
    Some(format!("{name}: {fault}"))
}

fn window_faults(holder: &Node) -> impl Iterator<Item = String> {
    let window = holder.get("usage_window");
    let shape = window
        .filter(|it| it.get("from").is_none() || it.get("to").is_none())
        .map(|_| "usage_window needs `from` and `to`".to_owned());
    shape.into_iter().chain(
        ["from", "to"]
            .into_iter()
            .filter_map(move |key| time_fault(&format!("usage_window.{key}"), window?.get(key))),
    )
}

fn sources(page: &Page, findings: &mut Findings) {
    let mut ids = rustc_hash::FxHashSet::default();
    for source in page.sources() {
        let name = source.id.or(source.resource).unwrap_or_default();
        let is_wiki_link = matches!(source.entry, Node::List(_));
        let faults = [
            (source.resource.is_none() && !is_wiki_link).then(|| "it has no `resource`".to_owned()),
            source
                .id
                .filter(|id| !ids.insert(*id))
                .map(|_| "another source has the same id".to_owned()),
            time_fault("last_modified", source.entry.get("last_modified")),
            source
                .entry
                .get("usage_count")
                .filter(|it| it.text().is_none_or(|it| it.parse::<u64>().is_err()))
                .map(|_| "usage_count is no whole number".to_owned()),
        ];
        for fault in faults
            .into_iter()
            .flatten()
            .chain(window_faults(source.entry))
        {
            findings.add(
                &SOURCE_MALFORMED,
                page.line_of_value("sources", name),
                format!("source `{name}`: {fault}"),
            );
        }
    }
    for fault in window_faults(&page.front) {
        findings.add(&SOURCE_MALFORMED, page.line_of_key("usage_window"), fault);
    }
}

fn trust(page: &Page, findings: &mut Findings) {
    for (key, event) in ["generated", "verified"]
        .into_iter()
        .flat_map(|key| page.front.list(key).iter().map(move |event| (key, event)))
    {
        let faults = [
            match event.text_of("by") {
                None => Some(format!("`{key}` names nobody in `by`")),
                Some(by)
                    if !by.contains([':', '/'])
                        || (by.to_lowercase().starts_with("human")
                            && !by.starts_with("human:")) =>
                {
                    Some(format!(
                        "`{by}` is no actor: write human:NAME, process:NAME or TOOL/VERSION"
                    ))
                }
                Some(_) if key == "verified" && event.get("at").is_none() => {
                    Some("a verification has no `at`".to_owned())
                }
                Some(_) => None,
            },
            time_fault(&format!("{key}.at"), event.get("at")),
        ];
        for fault in faults.into_iter().flatten() {
            findings.add(&TRUST_MALFORMED, page.line_of_key(key), fault);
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
    if !statuses
        .iter()
        .any(|known| status.eq_ignore_ascii_case(known))
        && let Some(meant) = statuses.into_iter().find(is_slip)
    {
        findings.add(
            &LIFECYCLE_MALFORMED,
            page.line_of_key("status"),
            format!("status `{status}` is not `{meant}`"),
        );
    }
}

fn schemas(lint: &Lint, page: &Page, findings: &mut Findings) {
    let front = std::cell::LazyCell::new(|| serde_json::to_value(&page.front).unwrap_or_default());
    for layer in lint.settings.above(findings.file) {
        let fitting = layer
            .schemas
            .iter()
            .filter(|(name, _)| name == "*" || page.concept_type() == Some(name));
        for error in fitting.flat_map(|(_, schema)| schema.iter_errors(&front)) {
            let pointer = error.instance_path().to_string();
            let key = pointer.split('/').nth(1).unwrap_or("type");
            let place = if pointer.is_empty() {
                String::new()
            } else {
                format!("{}: ", &pointer[1..])
            };
            let finding = findings.add(
                &SCHEMA_FAILED,
                page.line_of_key(key),
                format!("{place}{}", text::shorten(&error.to_string(), 300)),
            );
            finding.hint = Some(format!(
                "the schema is in {}",
                lint.bundle.root.show(&layer.file)
            ));
        }
    }
}
