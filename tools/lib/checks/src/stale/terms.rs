//! Prose that describes as live what is not: retired systems, deprecated pages, and what a changelog says is gone.

use std::ops::Range;

use okf_bundle::{Page, Statement};
use okf_stream::parallel;
use okf_text::markdown::Syntax;
use okf_text::{mentions, paths, text};
use rustc_hash::FxHashSet;

use super::Stale;
use crate::finding::Findings;
use crate::rules::{CHANGELOG_DRIFT, RELIES_ON_DEPRECATED, RETIRED_TERM};

/// Words by which a sentence says that it speaks of the past.
const PAST: &[&str] = &[
    "retire",
    "deprecat",
    "decommission",
    "replace",
    "replacing",
    "supersed",
    "sunset",
    "discontinu",
    "obsolete",
    "legacy",
    "former",
    "previous",
    "no longer",
    "used to",
    "shut down",
    "phased out",
    "removed",
    "migrated",
    "moved from",
    "moved off",
    "switched from",
    "instead of",
    "historical",
    "dropped",
    "is gone",
    "predecessor",
    "successor",
    "end of life",
    "turned off",
    "switched off",
];
/// The names of a section or a page that lists past changes.
const CHANGELOG_HEADINGS: &[&str] = &[
    "changelog",
    "change log",
    "changes",
    "history",
    "release notes",
    "updates",
    "log",
    "timeline",
    "whats new",
];

pub(super) struct Retired<'a> {
    stale: &'a Stale<'a>,
    deprecated: FxHashSet<&'a str>,
    /// The names of deprecated pages that no current page has taken over.
    names: Vec<String>,
    index: mentions::Names,
    /// The pages that have a `supersedes`.
    pub superseding: Vec<String>,
}

/// The names of what a page is about. A page that only lost its source says nothing of whether its subject is gone.
fn subject_names(file: &str, page: &Page) -> Vec<String> {
    let is_sourceless = page.is_drafted() && page.sources().next().is_none();
    if page.is_deprecated() && (page.records_source() || is_sourceless) {
        return Vec::new();
    }
    [page.aliases(), vec![page.title(file).to_owned()]].concat()
}

/// Whether a page tells of the past as a whole, as a changelog or the minutes of a day do.
fn is_record(file: &str, page: &Page) -> bool {
    let stem = paths::name(paths::id(file));
    starts_with_date(stem)
        || is_changelog(stem)
        || page.concept_type().is_some_and(is_changelog)
        || page.is_deprecated()
        || page.records_source()
}

impl<'a> Retired<'a> {
    pub fn gather(stale: &'a Stale<'a>) -> Retired<'a> {
        let pages = parallel::map(stale.bundle.concepts(), |file| {
            let page = stale.bundle.read(file);
            let supersedes = page.front.get("supersedes").is_some();
            let subjects = subject_names(file, &page);
            (file, page.is_deprecated(), supersedes, subjects)
        });
        let (mut deprecated, mut superseding) = (FxHashSet::default(), Vec::new());
        let (mut names, mut live) = (Vec::new(), Vec::new());
        for (file, is_deprecated, supersedes, subjects) in pages {
            superseding.extend(supersedes.then(|| file.to_owned()));
            deprecated.extend(is_deprecated.then_some(file));
            if is_deprecated { &mut names } else { &mut live }.extend(subjects);
        }
        if !names.is_empty() {
            let live: FxHashSet<String> = live.iter().map(|name| text::name_key(name)).collect();
            names.retain(|name| !live.contains(&text::name_key(name)));
        }
        let keys = names.iter().enumerate();
        let index = keys.flat_map(|(at, name)| mentions::keys(name).map(move |key| (key, at)));
        Retired {
            stale,
            deprecated,
            index: index.collect(),
            names,
            superseding,
        }
    }

    pub fn check(&self, page: &Page, findings: &mut Findings) {
        let file = findings.file;
        let layers = self.stale.settings.above(file);
        let listed: Vec<&String> = layers.flat_map(|layer| &layer.config.retired).collect();
        let past_sections = past_sections(page);
        let is_idle = listed.is_empty() && self.deprecated.is_empty() && past_sections.is_empty();
        if is_idle || is_record(file, page) {
            return;
        }
        let is_entry = |statement: &Statement| {
            let start = statement.span.start;
            past_sections.iter().any(|section| section.contains(&start))
                || starts_with_date(&page.text[statement.block.span.clone()])
        };
        let (entries, mut live): (Vec<Statement>, Vec<Statement>) =
            page.statements().into_iter().partition(is_entry);
        live.retain(|statement| !says_past(&statement.text));
        let replaced = Vec::from_iter(entries.iter().filter_map(|it| replaced_thing(&it.text)));
        let is_live = |description: &&str| !says_past(description) && !page.is_drafted();
        let description = page.description().filter(is_live);
        let description = description.map(|it| (page.line_of_key("description"), it));
        let sentences = live
            .iter()
            .map(|it| (page.line_of(it.span.start), it.text.as_str()));
        for (line, sentence) in description.into_iter().chain(sentences) {
            let shown = || text::shorten(sentence, 100);
            if let Some(term) = self.retired_term(sentence, &listed) {
                let message = format!("{term} is retired, but: {}", shown());
                findings.add(&RETIRED_TERM, line, message);
            }
            if let Some(thing) = replaced.iter().find(|thing| has_term(sentence, thing)) {
                let message = format!("the changelog says that {thing} is gone, but: {}", shown());
                findings.add(&CHANGELOG_DRIFT, line, message);
            }
        }
        if !self.deprecated.is_empty() && !paths::leaves(file) {
            self.reliance(page, &live, findings);
        }
    }

    /// The first term in a sentence that the settings list as retired, or that names a deprecated page.
    fn retired_term<'t>(&'t self, sentence: &str, listed: &[&'t String]) -> Option<&'t String> {
        let found = self.index.find(sentence).into_iter();
        let named = found.flat_map(|(_, positions)| positions);
        let mut terms = listed
            .iter()
            .copied()
            .chain(named.map(|at| &self.names[*at]));
        terms.find(|term| has_term(sentence, term))
    }

    fn reliance(&self, page: &Page, live: &[Statement], findings: &mut Findings) {
        let mut told = FxHashSet::default();
        for (link, target) in self.stale.bundle.links(findings.file, page) {
            let is_reliance = match link.syntax {
                Syntax::Field => matches!(
                    link.text.as_str(),
                    "sources" | "computation" | "executor" | "attester"
                ),
                _ => live
                    .get(live.partition_point(|it| it.span.end <= link.span.start))
                    .is_some_and(|it| it.span.start <= link.span.start),
            };
            if is_reliance
                && self.deprecated.contains(target.file.as_str())
                && told.insert(target.file.clone())
            {
                let message = format!("it relies on {}, which is deprecated", target.file);
                findings.add(
                    &RELIES_ON_DEPRECATED,
                    page.line_of(link.span.start),
                    message,
                );
            }
        }
    }
}

fn says_past(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let mut found = PAST.iter().flat_map(|word| lower.match_indices(word));
    found.any(|(at, _)| !lower[..at].ends_with(char::is_alphabetic))
}

fn is_changelog(name: &str) -> bool {
    let words = text::name_key(name).replace('-', " ");
    let bare = match words.split_once(' ') {
        Some(("recent" | "latest" | "revision" | "version" | "update" | "change", rest)) => rest,
        _ => &words,
    };
    CHANGELOG_HEADINGS.contains(&bare) || words.contains("changelog")
}

/// Whether a text opens with `2026-05`, `May 2026` or `5 May 2026`, markup aside.
fn starts_with_date(text: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(40)];
    let first: Vec<&str> = text::words(opening).take(3).map(|(_, word)| word).collect();
    let is_number = |word: &str, digits: Range<usize>| {
        digits.contains(&word.len()) && word.bytes().all(|it| it.is_ascii_digit())
    };
    match first.as_slice() {
        [year, month, ..] if is_number(year, 4..5) && is_number(month, 2..3) => true,
        [first, rest @ ..] => {
            (text::is_month(first) || is_number(first, 1..3))
                && text::words(text).take(2).any(|it| text::is_month(it.1))
                && rest.iter().any(|it| is_number(it, 4..5))
        }
        [] => false,
    }
}

fn past_sections(page: &Page) -> Vec<Range<usize>> {
    let headings = page.body().headings.iter().enumerate();
    headings
        .filter(|(_, it)| is_changelog(&it.text) || starts_with_date(&it.text))
        .map(|(at, _)| page.body().section(at, page.text.len()))
        .collect()
}

/// Whether a term stands in a sentence as whole words. One word with a capital is a name, so `Ghost` is not `ghost`.
fn has_term(sentence: &str, term: &str) -> bool {
    let is_whole = |sentence: &str, term: &str| {
        let joins = |c: char| text::is_word_char(c) && !text::is_unspaced(c);
        sentence.match_indices(term).any(|(at, _)| {
            !sentence[..at].ends_with(joins) && !sentence[at + term.len()..].starts_with(joins)
        })
    };
    if term.contains(' ') || !term.contains(char::is_uppercase) {
        is_whole(&sentence.to_lowercase(), &term.to_lowercase())
    } else {
        is_whole(sentence, term)
    }
}

/// The verbs of `replaced X` and `X was retired`.
const GONE: &[&str] = &[
    "replaced",
    "retired",
    "removed",
    "dropped",
    "decommissioned",
    "superseded",
    "deprecated",
];
/// The verbs of `moved from X`.
const MOVED: &[&str] = &["migrated", "moved", "switched", "migration", "changed"];
/// The words at which the name of a thing ends.
const ENDS: &[&str] = &[
    "with", "by", "to", "for", "in", "on", "as", "and", "from", "after", "because", "at", "-", "—",
];
/// The words around the name of a thing that are no part of it.
const FILLERS: &[&str] = &[
    "the", "a", "an", "our", "old", "was", "were", "is", "are", "has", "been",
];

/// Whether a word is in a list, case and punctuation aside.
fn is_among(word: &str, list: &[&str]) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '-' && c != '—');
    list.contains(&bare.to_lowercase().as_str())
}

fn closes_phrase(word: &str) -> bool {
    word.ends_with([':', ',', ';', '.', ')'])
}

fn first_phrase<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let end = words.iter().position(|word| is_among(word, ENDS));
    let run = &words[..end.unwrap_or(words.len())];
    let last = run.iter().position(|word| closes_phrase(word));
    last.map_or(run, |at| &run[..=at])
}

fn last_phrase<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let is_bound = |it: &&str| closes_phrase(it) || is_among(it, ENDS) || starts_with_date(it);
    let bound = words.iter().rposition(is_bound);
    bound.map_or(words, |at| &words[at + 1..])
}

/// The words of a changelog entry that its verb says are gone.
fn gone_phrase<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let find =
        |list: &[&str], from: usize| (from..words.len()).find(|at| is_among(words[*at], list));
    if let Some(verb) = find(GONE, 0) {
        let object = first_phrase(&words[verb + 1..]);
        if object.is_empty() || closes_phrase(words[verb]) {
            return Some(last_phrase(&words[..verb]));
        }
        return Some(object);
    }
    let moved_from = || find(&["from", "off"], find(MOVED, 0)?);
    let at = find(&["replaces", "supersedes"], 0).or_else(moved_from)?;
    Some(first_phrase(&words[at + 1..]))
}

/// What a changelog entry says is gone: the X of `replaced X with Y`, `moved from X to Y` or `X was retired`.
fn replaced_thing(entry: &str) -> Option<String> {
    let words: Vec<&str> = entry.split(' ').collect();
    let kept: Vec<&str> = gone_phrase(&words)?
        .iter()
        .filter(|word| !is_among(word, FILLERS))
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .collect();
    // In `the Redis cache` it is the name that other sentences will use.
    let names: Vec<&str> = kept
        .iter()
        .copied()
        .skip_while(|word| !word.contains(char::is_uppercase))
        .take_while(|word| word.contains(|c: char| c.is_uppercase() || c.is_ascii_digit()))
        .collect();
    let thing = if names.is_empty() { kept } else { names };
    Some(thing.join(" ")).filter(|it| thing.len() <= 4 && it.contains(char::is_alphabetic))
}
