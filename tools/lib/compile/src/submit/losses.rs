//! What a reply would take from a page, and what it says may go.
//!
//! Evidence that stands may move to another sentence or page, and a person's sentence to another page. Neither may
//! just go.

use std::cell::LazyCell;

use anyhow::{Result, bail};
use okf_bundle::resource::{ALL_LINES, overlap};

use okf_bundle::{Author, Citation, Claim, Page, Placement, Resource};
use okf_evidence::{Checked, Checker, Piece};
use okf_text::markdown::BlockKind;
use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Before, Draft};
use super::findings::{Findings, LOST};
use crate::inline;
use crate::reply::Cite;
use crate::wiki::Wiki;

/// The blocks of a page that hold no statement, such as embeds, each on one line.
fn markup_of(page: &Page) -> Vec<String> {
    let spoken: FxHashSet<usize> = page
        .claimable()
        .iter()
        .map(|it| it.block.span.start)
        .collect();
    let blocks = page
        .body()
        .blocks
        .iter()
        .filter(|it| it.kind != BlockKind::TableHead && !spoken.contains(&it.span.start));
    blocks
        .map(|it| text::one_line(&page.text[it.span.clone()]))
        .collect()
}

/// What one line under `!retract` names: the key of the one statement that opens with its words, or a citation.
pub fn retracted(wiki: &Wiki, checker: &Checker, before: &Before, line: &str) -> Result<String> {
    let line = line
        .trim()
        .trim_start_matches(['-', '*', ' '])
        .trim_matches(['"', '“', '”', '`']);
    let page = Page::plain(line.to_owned());
    let spoken = Vec::from_iter(page.statements().into_iter().map(|it| it.text)).join(" ");
    let words = |text: &str| {
        Vec::from_iter(text::words(text).map(|(_, word)| text::fold_case(word))).join(" ")
    };
    let claims = before.claims.all.iter().map(|it| it.statement.clone());
    let statements: Vec<String> = claims
        .chain(before.page.iter().flat_map(markup_of))
        .collect();
    let (whole, first_words) = (
        [&spoken, line].map(text::statement_key),
        [&spoken, line].map(words),
    );
    if let Some(key) = statements
        .iter()
        .map(|it| text::statement_key(it))
        .find(|it| whole.contains(it))
    {
        return Ok(key);
    }
    let ends_word =
        |rest: &str| rest.is_empty() || rest.starts_with(|c| c == ' ' || text::is_unspaced(c));
    let opens = |statement: &&String| {
        first_words.iter().any(|it| {
            !it.is_empty()
                && words(statement)
                    .strip_prefix(it.as_str())
                    .is_some_and(ends_word)
        })
    };
    let cites = Cite::parse(line.trim_start_matches("^[").trim_end_matches(']'));
    let spellings = |it: &Citation| {
        [
            inline::as_pinned(wiki, it),
            inline::as_found(wiki, &Piece::of(checker, wiki.root(), it)),
        ]
    };
    let mut citations = before.claims.all.iter().flat_map(|it| &it.citations);
    match Vec::from_iter(statements.iter().filter(opens))[..] {
        [only] => Ok(text::statement_key(only)),
        [] if let Some(cited) =
            citations.find(|it| spellings(it).iter().any(|own| cites == [own.clone()])) =>
        {
            Ok(cited.resource.to_string())
        }
        [] => bail!("no sentence of the page opens with these words, and it has no such citation"),
        ref several => bail!(
            "{} sentences of the page open with these words; give more of them",
            several.len()
        ),
    }
}

/// Reports each loss that the reply does not own up to, and gives the lines that it ceases to cite. Each page comes
/// with the claims that it has now.
pub fn check(
    wiki: &Wiki,
    checker: &Checker,
    pages: &[(Draft, Vec<Claim>)],
    findings: &mut Findings,
) -> Vec<Resource> {
    let now = || pages.iter().flat_map(|(_, claims)| claims);
    let standing: FxHashSet<String> = now().map(Claim::key).collect();
    let piece = |citation: &Citation| Piece::of(checker, wiki.root(), citation);
    let cited = LazyCell::new(|| Vec::from_iter(now().flat_map(|it| &it.citations).map(piece)));
    let is_given_up = |old: &&Piece| {
        let overlaps = |new: &Piece| {
            let [old_lines, new_lines] = [old, new].map(|it| it.found.lines.unwrap_or(ALL_LINES));
            new.found.path == old.found.path
                && new.standing_at().is_some()
                && overlap(old_lines, new_lines)
        };
        old.standing_at().is_some() && !cited.iter().any(overlaps)
    };
    let mut given_up = Vec::new();
    for (draft, claims) in pages.iter().filter(|(draft, _)| !draft.only_adds) {
        for claim in changed(draft, claims) {
            let old = Checked {
                claim: claim.clone(),
                sentence: None,
                pieces: claim.citations.iter().map(piece).collect(),
                problem: None,
            };
            let dropped: Vec<&Piece> = old.pieces.iter().filter(is_given_up).collect();
            given_up.extend(dropped.iter().filter_map(|it| it.standing_at()));
            // A task to repair a claim is leave to change its sentence, whoever wrote that.
            let may_go = old.author == Author::Import
                || old.needs_repair()
                || draft.retracted.contains(&old.key());
            let is_persons = old.author == Author::Person
                && old.verdicts.successor.is_none()
                && draft.before.marks.contains_key(&old.key());
            let why = match dropped
                .iter()
                .find(|it| !draft.retracted.contains(&it.resource.to_string()))
            {
                _ if may_go => continue,
                Some(piece) => format!(
                    "nothing cites {} any more, which backed",
                    inline::as_found(wiki, piece)
                ),
                None if is_persons && !standing.contains(&old.key()) => {
                    "it drops or changes what a person wrote".to_owned()
                }
                None => continue,
            };
            findings.add(
                LOST,
                &draft.file,
                draft.line,
                format!("{why}: {}", text::shorten(&old.statement, 120)),
            );
        }
        let new_text = LazyCell::new(|| text::one_line(&draft.page.text));
        let is_lost = |it: &String| {
            !new_text.contains(it) && !draft.retracted.contains(&text::statement_key(it))
        };
        for markup in draft.before.page.iter().flat_map(markup_of).filter(is_lost) {
            findings.add(
                LOST,
                &draft.file,
                draft.line,
                format!(
                    "it drops or changes what a person wrote: {}",
                    text::shorten(&markup, 120)
                ),
            );
        }
    }
    given_up
}

/// The old claims of a page that are gone from its `claims`, or have lost a citation. One that had lost its sentence
/// before the reply is not the reply's loss.
fn changed<'a>(draft: &'a Draft, claims: &[Claim]) -> Vec<&'a Claim> {
    let now: FxHashMap<String, &Claim> = claims.iter().map(|it| (it.key(), it)).collect();
    let has_changed = |old: &&Claim| match now.get(&old.key()) {
        Some(new) => !old
            .citations
            .iter()
            .all(|it| new.citations.iter().any(|own| own.is_same_pin(it))),
        None => {
            old.placement() != Placement::Sentence || draft.before.marks.contains_key(&old.key())
        }
    };
    draft.before.claims.all.iter().filter(has_changed).collect()
}
