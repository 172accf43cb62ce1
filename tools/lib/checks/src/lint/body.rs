//! Rules about the text of a page, and about reserved files.

use okf_bundle::contradiction::{self, Severity};
use okf_bundle::sidecar::{self, Sidecar};
use okf_bundle::{Bundle, Claim, Ledger, Page, Root, files, ledger, wrapping};
use okf_text::text;
use okf_text::time::{self, parse_instant};

use super::Lint;
use crate::finding::Findings;
use crate::rules::*;

/// What the index at the root may have in its frontmatter. Any other may have nothing.
const ROOT_INDEX_KEYS: [&str; 4] = ["okf_version", "title", "description", "license"];
/// How long a soft contradiction may stay open, unless the settings say.
const SOFT_MAX_DAYS: u32 = 30;
/// How many of them a page may have open, unless the settings say.
const SOFT_MAX_OPEN: u32 = 5;

pub(super) fn concept(lint: &Lint, page: &Page, findings: &mut Findings) {
    if let Some(at) = wrapping::second_frontmatter(page) {
        let message = "a second frontmatter block follows the first";
        findings.add(&FRONTMATTER_REPEATED, page.line_of(at), message);
    }
    if wrapping::fenced_whole(page.body_text()).is_some() {
        let line = page.line_of(page.text.len() - page.body_text().trim_start().len());
        findings.add(&BODY_FENCED, line, "the whole body is inside a code fence");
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
    let ids = page.sources().filter_map(|source| source.id);
    let mut known: rustc_hash::FxHashSet<String> = ids.map(str::to_lowercase).collect();
    // A footnote that is itself a link names its source, unless the page keys its sources by id as the format asks.
    let is_keyed = !known.is_empty();
    let names_source = |it: &&okf_text::markdown::Footnote| {
        !is_keyed
            && (!body.links_in(it.span.clone()).is_empty()
                || page.text[it.span.clone()].contains("://"))
    };
    let sources = body.footnotes.iter().filter(names_source);
    known.extend(sources.map(|footnote| footnote.label.to_lowercase()));
    for marker in body.markers.iter().filter(|marker| marker.is_footnote) {
        let label = &page.text[marker.label.clone()];
        if known.insert(label.to_lowercase()) {
            let line = page.line_of(marker.span.start);
            let message = format!("`[^{label}]` is the id of no source");
            findings.add(&FOOTNOTE_UNSOURCED, line, message);
        }
    }
}

fn contradictions(lint: &Lint, page: &Page, findings: &mut Findings) {
    let flags = contradiction::open_flags(page).into_iter();
    let (hard, soft): (Vec<_>, Vec<_>) = flags.partition(|flag| flag.severity == Severity::Hard);
    let with = |flag: &contradiction::Flag| match &flag.with {
        Some(other) => format!(" with {other}"),
        None => String::new(),
    };
    for flag in &hard {
        let message = format!("a hard contradiction{} is unresolved", with(flag));
        findings.add(&CONTRADICTION_UNRESOLVED, flag.line, message);
    }
    let file = findings.file;
    let configs = || lint.settings.above(file).map(|layer| &layer.config);
    let days = configs().find_map(|config| config.soft_max_days);
    let days = days.unwrap_or(SOFT_MAX_DAYS);
    let span = std::time::Duration::from_secs(u64::from(days) * 86_400);
    for flag in &soft {
        if flag.at.is_some_and(|at| time::after(at, span) < lint.now) {
            let with = with(flag);
            let message = format!("a soft contradiction{with} has been open for over {days} days");
            findings.add(&CONTRADICTION_LINGERING, flag.line, message);
        }
    }
    let most = configs().find_map(|config| config.soft_max_open);
    let most = most.unwrap_or(SOFT_MAX_OPEN);
    if let Some(flag) = soft.get(most as usize) {
        let message = format!("more than {most} soft contradictions are open");
        findings.add(&CONTRADICTION_LINGERING, flag.line, message);
    }
}

pub(super) fn sidecar(bundle: &Bundle, page: &Page, findings: &mut Findings) {
    let is_there = |file: &str| bundle.store.has(file) && !bundle.root.path(file).is_symlink();
    let read = |file: &str| anyhow::Ok(files::decode(bundle.store.read(file)?)?);
    let ledger = ledger::file_of(findings.file);
    match is_there(&ledger).then(|| read(&ledger).and_then(|text| Ledger::parse(&text))) {
        Some(Err(error)) => _ = findings.add(&SIDECAR_INVALID, 1, format!("{ledger}: {error:#}")),
        Some(Ok(ledger)) if !ledger.suspects(findings.file, page).is_empty() => {
            findings.add(
                &crate::rules::WITHDRAWAL_UNFINISHED,
                1,
                "some of it may have come from a source that has been withdrawn",
            );
        }
        _ => {}
    }
    let file = sidecar::file_of(findings.file);
    if !is_there(&file) {
        return;
    }
    match read(&file).and_then(|text| Sidecar::parse(&text)) {
        Ok(sidecar) => claims(&bundle.root, page, &sidecar, &file, findings),
        Err(error) => _ = findings.add(&SIDECAR_INVALID, 1, format!("{file}: {error:#}")),
    }
}

/// Checks the claims of the sidecar that is in `file`.
fn claims(root: &Root, page: &Page, sidecar: &Sidecar, file: &str, findings: &mut Findings) {
    let statements = sidecar.claims.iter().map(|claim| &claim.statement);
    if let Some(secret) = statements.flat_map(|it| okf_text::secrets::find(it)).next() {
        findings.add(&SECRET, 1, format!("a claim in {file} has {}", secret.kind));
    }
    for (claim, heir) in okf_evidence::reworded(page, &sidecar.claims) {
        let shown = text::shorten(&claim.statement, 100);
        let mut message = format!("a pinned sentence is no longer in the page: {shown}");
        if let Some((heir, command)) = heir
            .as_ref()
            .and_then(|it| Some((it, correcting(root, claim, &it.text)?)))
        {
            let key = text::statement_key(&heir.text);
            message += &match root
                .corrections()
                .iter()
                .any(|it| text::statement_key(&it.statement) == key)
            {
                true => {
                    " Its correction is kept, and a repair task has the page cite that.".to_owned()
                }
                false => {
                    format!(" It was edited by hand. If its source is wrong too, run: {command}")
                }
            };
            findings.add(&CLAIM_DETACHED, page.line_of(heir.span.start), message);
        } else {
            findings.add(&CLAIM_DETACHED, 1, message);
        }
    }
}

/// The command that makes a correction of what a person has made of a claim.
fn correcting(root: &Root, claim: &Claim, edited: &str) -> Option<String> {
    let resource = &claim.citations.first()?.resource;
    let lines = resource
        .lines
        .map_or("LINES".to_owned(), okf_bundle::resource::spell_lines);
    let place = format!("{}:{lines}", root.show_path(&resource.path(root).ok()?));
    let [edited, wiki, place] =
        [&okf_text::secrets::mask(edited), &*root.shown, &place].map(text::shell_word);
    Some(format!(
        "printf '%s\\n' {edited} | okf-put --root {wiki} --correct {place} --by human:NAME -w"
    ))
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
    let is_allowed = |key: &str| is_root && ROOT_INDEX_KEYS.contains(&key);
    if let Some(error) = &page.error {
        findings.add(&INDEX_STRUCTURE, error.line, error.cause());
    } else if let Some((key, _)) = page.front.entries().iter().find(|it| !is_allowed(&it.0)) {
        let message = format!("an index has `{key}` in its frontmatter");
        findings.add(&INDEX_STRUCTURE, page.line_of_key(key), message);
    }
}

pub(super) fn log(page: &Page, findings: &mut Findings) {
    let is_day = |day: &&str| day.contains('-') && parse_instant(day).is_ok();
    let mut last_day: Option<&str> = None;
    for heading in page.body().headings.iter().filter(|it| it.level == 2) {
        let title = heading.text.trim_start_matches('[');
        let line = page.line_of(heading.span.start);
        match title.get(..10).filter(is_day) {
            // Logs with `## [day] operation | title` are appended to, and so run oldest first.
            Some(_) if heading.text.starts_with('[') => {}
            Some(day) if last_day.replace(day).is_some_and(|above| above < day) => {
                _ = findings.add(&LOG_ORDER, line, format!("{day} stands below an older day"))
            }
            None if title.contains(|c: char| c.is_ascii_digit()) => {
                let whole = &heading.text;
                let message = format!("the heading `{whole}` is not a date in the form YYYY-MM-DD");
                findings.add(&LOG_STRUCTURE, line, message);
            }
            _ => {}
        }
    }
}
