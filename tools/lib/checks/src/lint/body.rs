//! Rules about the text of a page, and about reserved files.

use okf_bundle::contradiction::{self, Severity};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Bundle, Ledger, Page, files, ledger, wrapping};
use okf_text::text;
use okf_text::time::{self, parse_instant};

use super::Lint;
use crate::finding::Findings;
use crate::rules::*;

const ROOT_INDEX_KEYS: [&str; 4] = ["okf_version", "title", "description", "license"];
const SOFT_MAX_DAYS: u32 = 30;
const SOFT_MAX_OPEN: u32 = 5;

pub(super) fn concept(lint: &Lint, page: &Page, findings: &mut Findings) {
    if let Some(at) = wrapping::second_frontmatter(page) {
        findings.add(
            &FRONTMATTER_REPEATED,
            page.line_of(at),
            "a second frontmatter block follows the first",
        );
    }
    if wrapping::fenced_whole(page.body_text()).is_some() {
        findings.add(
            &BODY_FENCED,
            page.line_of(page.text.len() - page.body_text().trim_start().len()),
            "the whole body is inside a code fence",
        );
    }
    footnotes(page, findings);
    contradictions(lint, page, findings);
}

fn footnotes(page: &Page, findings: &mut Findings) {
    // This spares most pages a full parse.
    if memchr::memmem::find(page.body_text().as_bytes(), b"[^").is_none() {
        return;
    }
    let body = page.body();
    let mut known: rustc_hash::FxHashSet<String> = page
        .sources()
        .filter_map(|source| source.id.map(str::to_lowercase))
        .collect();
    // A footnote that is itself a link names its source, unless the page keys its sources by id as the format asks.
    let is_keyed = !known.is_empty();
    let names_source = |it: &&okf_text::markdown::Footnote| {
        !is_keyed
            && (!body.links_in(it.span.clone()).is_empty()
                || page.text[it.span.clone()].contains("://"))
    };
    known.extend(
        body.footnotes
            .iter()
            .filter(names_source)
            .map(|footnote| footnote.label.to_lowercase()),
    );
    for marker in body.markers.iter().filter(|marker| marker.is_footnote) {
        let label = &page.text[marker.label.clone()];
        if known.insert(label.to_lowercase()) {
            findings.add(
                &FOOTNOTE_UNSOURCED,
                page.line_of(marker.span.start),
                format!("`[^{label}]` is the id of no source"),
            );
        }
    }
}

fn contradictions(lint: &Lint, page: &Page, findings: &mut Findings) {
    let (hard, soft): (Vec<_>, Vec<_>) = contradiction::open_flags(page)
        .into_iter()
        .partition(|flag| flag.severity == Severity::Hard);
    let with = |flag: &contradiction::Flag| {
        flag.with
            .as_ref()
            .map_or(String::new(), |other| format!(" with {other}"))
    };
    for flag in &hard {
        findings.add(
            &CONTRADICTION_UNRESOLVED,
            flag.line,
            format!("a hard contradiction{} is unresolved", with(flag)),
        );
    }
    let file = findings.file;
    let configs = || lint.settings.above(file).map(|layer| &layer.config);
    let days = configs()
        .find_map(|config| config.soft_max_days)
        .unwrap_or(SOFT_MAX_DAYS);
    let most = configs()
        .find_map(|config| config.soft_max_open)
        .unwrap_or(SOFT_MAX_OPEN);
    let span = std::time::Duration::from_secs(u64::from(days) * 86_400);
    for flag in soft
        .iter()
        .filter(|flag| flag.at.is_some_and(|at| time::after(at, span) < lint.now))
    {
        findings.add(
            &CONTRADICTION_LINGERING,
            flag.line,
            format!(
                "a soft contradiction{} has been open for over {days} days",
                with(flag)
            ),
        );
    }
    if let Some(flag) = soft.get(most as usize) {
        findings.add(
            &CONTRADICTION_LINGERING,
            flag.line,
            format!("more than {most} soft contradictions are open"),
        );
    }
}

pub(super) fn sidecar(bundle: &Bundle, page: &Page, findings: &mut Findings) {
    let ledger = ledger::file_of(findings.file);
    let read_ledger = || Ledger::parse(&files::decode(bundle.store.read(&ledger)?)?);
    if bundle.store.has(&ledger)
        && !bundle.root.path(&ledger).is_symlink()
        && let Err(error) = read_ledger()
    {
        findings.add(&SIDECAR_INVALID, 1, format!("{ledger}: {error:#}"));
    }
    let file = sidecar::file_of(findings.file);
    if !bundle.store.has(&file) || bundle.root.path(&file).is_symlink() {
        return;
    }
    match bundle
        .store
        .read(&file)
        .and_then(|bytes| Sidecar::parse(&files::decode(bytes)?))
    {
        Ok(sidecar) => {
            let mut secrets = sidecar
                .claims
                .iter()
                .flat_map(|it| okf_text::secrets::find(&it.statement));
            if let Some(secret) = secrets.next() {
                findings.add(&SECRET, 1, format!("a claim in {file} has {}", secret.kind));
            }
            for claim in okf_evidence::detached(page, &sidecar.claims) {
                findings.add(
                    &CLAIM_DETACHED,
                    1,
                    format!(
                        "a pinned sentence is no longer in the page: {}",
                        text::shorten(&claim.statement, 100)
                    ),
                );
            }
        }
        Err(error) => _ = findings.add(&SIDECAR_INVALID, 1, format!("{file}: {error:#}")),
    }
}

/// The message never repeats the secret, since it may go to a public log.
pub(super) fn secrets(page: &Page, findings: &mut Findings) {
    let mut last = 0;
    for secret in okf_text::secrets::find(&page.text) {
        let line = page.line_of(secret.span.start);
        if std::mem::replace(&mut last, line) != line {
            findings.add(&SECRET, line, format!("it has {}", secret.kind));
        }
    }
}

pub(super) fn merge_markers(page: &Page, findings: &mut Findings) {
    let starts = memchr::memmem::find_iter(page.text.as_bytes(), "<<<<<<< ")
        .filter(|at| *at == 0 || page.text.as_bytes()[at - 1] == b'\n');
    for at in starts.filter(|at| !page.body().hidden.contains(*at)) {
        findings.add(&MERGE_MARKER, page.line_of(at), "an unfinished merge");
    }
}

pub(super) fn index(page: &Page, findings: &mut Findings) {
    let is_root = findings.file == "index.md";
    if let Some(error) = &page.error {
        findings.add(&INDEX_STRUCTURE, error.line, error.cause());
    } else if let Some((key, _)) = page
        .front
        .entries()
        .iter()
        .find(|(key, _)| !is_root || !ROOT_INDEX_KEYS.contains(&key.as_str()))
    {
        findings.add(
            &INDEX_STRUCTURE,
            page.line_of_key(key),
            format!("an index has `{key}` in its frontmatter"),
        );
    }
}

pub(super) fn log(page: &Page, findings: &mut Findings) {
    let mut last_day: Option<&str> = None;
    for heading in page
        .body()
        .headings
        .iter()
        .filter(|heading| heading.level == 2)
    {
        let (title, line) = (
            heading.text.trim_start_matches('['),
            page.line_of(heading.span.start),
        );
        match title
            .get(..10)
            .filter(|day| day.contains('-') && parse_instant(day).is_ok())
        {
            // Logs with `## [day] operation | title` are appended to, and so run oldest first.
            Some(_) if heading.text.starts_with('[') => {}
            Some(day) if last_day.replace(day).is_some_and(|above| above < day) => {
                _ = findings.add(&LOG_ORDER, line, format!("{day} stands below an older day"))
            }
            None if title.contains(|c: char| c.is_ascii_digit()) => {
                findings.add(
                    &LOG_STRUCTURE,
                    line,
                    format!(
                        "the heading `{}` is not a date in the form YYYY-MM-DD",
                        heading.text
                    ),
                );
            }
            _ => {}
        }
    }
}
