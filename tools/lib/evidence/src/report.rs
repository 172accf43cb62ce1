//! What `okf-claims` prints: claims, uncited prose, summaries and Make rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use okf_bundle::sources;
use okf_bundle::{Author, Lines, Page, PageRef, Place, Resource, Root, Statement};
use okf_text::text;
use serde::Serialize;

use crate::support::Support;
use crate::{Checked, Checker, Piece, Problem, State};

/// A `claim` record.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "claim")]
pub struct ClaimRecord<'a> {
    #[serde(flatten)]
    place: &'a Place,
    line: Option<usize>,
    claim: &'a str,
    statement: &'a str,
    author: Author,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<&'a str>,
    state: State,
    evidence: Vec<EvidenceRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<Problem>,
    /// The id under which the claim is still stored, if its page has been renamed without its sidecar.
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<&'a str>,
    #[serde(flatten)]
    support: Option<SupportRecord>,
}

#[derive(Serialize)]
struct SupportRecord {
    /// Null where there is no evidence to read.
    support: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    support_reason: Option<String>,
}

/// An item of a record's `evidence`.
#[derive(Serialize)]
pub struct EvidenceRecord<'a> {
    resource: &'a Resource,
    state: State,
    lines: Option<Lines>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    implied: bool,
    /// Its page, slide, sheet, message or time, in a source that was converted.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    now: Option<Resource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
}

impl<'a> EvidenceRecord<'a> {
    /// Given a checker, it has the cited text too.
    pub fn new(root: &Root, piece: &'a Piece, with_text: Option<&Checker>) -> EvidenceRecord<'a> {
        let found = &piece.found;
        let has_changed = matches!(found.state, State::Moved | State::Stale);
        let path = found.path.as_ref().filter(|_| has_changed);
        let now = path.and_then(|path| Resource::of(root, path, found.lines).ok());
        let lost = piece.pinned.as_ref().filter(|_| piece.is_lost());
        EvidenceRecord {
            resource: &piece.resource,
            state: found.state,
            lines: found.lines,
            symbol: piece.symbol(),
            implied: piece.is_implied(),
            at: piece.pinned.as_ref().and_then(|it| it.place.as_deref()),
            now: now.filter(|now| *now != piece.resource),
            reason: found.reason.as_deref(),
            text: with_text.and_then(|checker| piece.text(checker, root)),
            before: with_text.and_then(|checker| checker.said_before(root, lost?)),
        }
    }
}

impl<'a> ClaimRecord<'a> {
    /// The record of a claim. Given a checker, it has the cited text too.
    pub fn new(
        root: &Root,
        place: &'a Place,
        page: Option<&Page>,
        claim: &'a Checked,
        with_text: Option<&Checker>,
    ) -> ClaimRecord<'a> {
        let record = |piece| EvidenceRecord::new(root, piece, with_text);
        ClaimRecord {
            place,
            line: page.zip(claim.start()).map(|(page, at)| page.line_of(at)),
            claim: &claim.id,
            statement: &claim.statement,
            author: claim.author,
            date: claim.date(),
            state: claim.state(),
            evidence: claim.pieces.iter().map(record).collect(),
            problem: claim.problem,
            renamed_from: None,
            support: None,
        }
    }

    /// The record with `renamed_from` set, given the former file of its page.
    pub fn renamed_from(self, former: Option<&'a String>) -> ClaimRecord<'a> {
        ClaimRecord {
            renamed_from: former.map(|it| okf_text::paths::id(it)),
            ..self
        }
    }

    /// The record with `support` set.
    pub fn with_support(mut self, support: Option<Support>) -> ClaimRecord<'a> {
        let fault = support.as_ref().and_then(Support::fault);
        self.support = Some(SupportRecord {
            support: support.as_ref().map(Support::name),
            support_reason: fault.map(ToString::to_string),
        });
        self
    }
}

/// A `correction` record: one place that a correction overrules.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "correction")]
pub struct CorrectionRecord<'a> {
    root: &'a str,
    path: String,
    statement: &'a str,
    author: &'a Option<String>,
    date: &'a Option<String>,
    source: String,
    lines: Option<Lines>,
    state: State,
}

/// A record for each place that is overruled, or was until its lines went.
pub fn corrections<'a>(root: &'a Root, checker: &Checker) -> Vec<CorrectionRecord<'a>> {
    let show = |file: &str| match sources::export::is_export_key(file) {
        true => file.to_owned(),
        false => root.show_path(&sources::path_of(root, file)),
    };
    let record = |it: &'a std::sync::Arc<sources::corrections::Correction>| {
        let source = it
            .tie
            .overrules
            .resource
            .path(root)
            .and_then(|path| checker.source(root, &path));
        let place = source
            .ok()
            .and_then(|source| crate::overruled::Overruled::find(it, &source));
        CorrectionRecord {
            root: &root.shown,
            path: show(&it.tie.correction),
            statement: &it.statement,
            author: &it.author,
            date: &it.date,
            source: show(&it.tie.source),
            lines: place.as_ref().map(|it| it.lines),
            state: place.map_or(State::Unresolved, |it| {
                if it.has_changed {
                    State::Stale
                } else {
                    State::Fresh
                }
            }),
        }
    };
    root.corrections().iter().map(record).collect()
}

/// Whether a claim cites one of these files, or a file below one of these folders.
pub fn cites_any(root: &Root, claim: &Checked, sources: &BTreeSet<PathBuf>) -> bool {
    let paths_of = |piece: &Piece| [piece.found.path.clone(), piece.resource.path(root).ok()];
    let mut paths = claim.pieces.iter().flat_map(paths_of).flatten();
    paths.any(|path| path.ancestors().any(|above| sources.contains(above)))
}

/// A `finding` for a statement that cites nothing.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "finding")]
pub struct Uncited<'a> {
    #[serde(flatten)]
    place: &'a Place,
    line: usize,
    rule: &'static str,
    severity: &'static str,
    message: String,
    hint: &'static str,
    statement: String,
}

/// The statements of a page that no claim stands for. A line that is only a link asserts nothing.
pub fn uncited<'a>(place: &'a Place, page: &Page, claims: &[Checked]) -> Vec<Uncited<'a>> {
    let cited: BTreeSet<String> = claims
        .iter()
        .filter_map(|claim| Some(text::statement_key(&claim.sentence.as_ref()?.text)))
        .collect();
    let is_link = |span: &std::ops::Range<usize>| {
        let opening = page.body().links_in(span.start..span.start + 1);
        opening.iter().any(|link| link.span == *span)
    };
    let finding = |statement: Statement| Uncited {
        place,
        line: page.line_of(statement.span.start),
        rule: "uncited",
        severity: "note",
        message: statement.text.clone(),
        hint: "cite a source with okf-pin",
        statement: statement.text,
    };
    let mut statements = page.statements();
    statements.retain(|it| !cited.contains(&text::statement_key(&it.text)) && !is_link(&it.span));
    statements.into_iter().map(finding).collect()
}

/// A `page` record with the counts of its claims.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "page")]
pub struct Summary<'a> {
    #[serde(flatten)]
    place: &'a Place,
    claims: usize,
    uncited: usize,
    /// The share of its statements that are cited; null for a page with none.
    coverage: Option<f64>,
    states: BTreeMap<State, usize>,
}

impl<'a> Summary<'a> {
    /// Counts the claims of a page.
    pub fn new(place: &'a Place, page: &Page, claims: &[Checked]) -> Summary<'a> {
        use State::{Fresh, Moved, Stale, Unpinned, Unresolved};
        let all = [Fresh, Moved, Unpinned, Stale, Unresolved];
        let mut states = BTreeMap::from(all.map(|state| (state, 0)));
        for claim in claims {
            *states.entry(claim.state()).or_default() += 1;
        }
        let cited = BTreeSet::from_iter(claims.iter().filter_map(Checked::start)).len();
        let uncited = uncited(place, page, claims).len();
        let coverage = (cited + uncited > 0)
            .then(|| (1000.0 * cited as f64 / (cited + uncited) as f64).round() / 1000.0);
        Summary {
            place,
            claims: claims.len(),
            uncited,
            coverage,
            states,
        }
    }
}

/// A Make rule by which a page depends on its evidence. Each source also gets an empty rule, as with `cc -MP`,
/// so that deleting one does not stop Make.
pub fn make_rule(at: &PageRef, claims: &[Checked]) -> anyhow::Result<String> {
    let pieces = claims.iter().flat_map(|claim| &claim.pieces);
    let paths = pieces.filter_map(|piece| piece.found.path.as_ref());
    let mut sources: BTreeSet<String> = paths.map(|path| at.root.show_path(path)).collect();
    sources.remove(&at.path());
    if sources.is_empty() {
        return Ok(String::new());
    }
    let mut rule = format!("{}:", make_word(&at.path(), true)?);
    let mut empty_rules = String::new();
    for source in &sources {
        rule += &format!(" {}", make_word(source, false)?);
        empty_rules += &format!("{}:\n", make_word(source, true)?);
    }
    Ok(format!("{rule}\n{empty_rules}"))
}

fn make_word(path: &str, is_target: bool) -> anyhow::Result<String> {
    let is_archive_member = path.ends_with(')') && path.contains('(');
    let is_special = path.starts_with('~')
        || (path.starts_with('.') && path[1..].starts_with(char::is_uppercase))
        || path.ends_with('&');
    anyhow::ensure!(
        !path.contains(|c: char| c.is_control() || ";\\".contains(c))
            && !is_archive_member
            && !is_special,
        "{path}: Make has no way to spell this name"
    );
    let spell = |c: char| match c {
        '$' => "$$".to_owned(),
        '=' => "$(strip =)".to_owned(),
        ' ' | '#' | ':' | '*' | '?' | '[' => format!("\\{c}"),
        '%' if is_target => "\\%".to_owned(),
        '|' if !is_target => "\\|".to_owned(),
        _ => c.to_string(),
    };
    Ok(path.chars().map(spell).collect())
}
