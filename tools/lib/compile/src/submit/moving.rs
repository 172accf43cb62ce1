//! `=== !move FROM into TO`: sections go to another page as they are, so that nobody has to type them again.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, contradiction};
use okf_edit::region;
use okf_evidence::{Checked, Checker};
use okf_text::markdown::escape;
use okf_text::{paths, text};

use super::findings::quoting;
use crate::inline;
use crate::reply::{Kind, Part, Step};
use crate::wiki::Wiki;

/// The parts that a move comes to.
pub fn parts(wiki: &Wiki, part: &Part, ids: [&String; 2], others: &[Part]) -> Result<Vec<Part>> {
    let [from, into] = ids.map(|id| super::file_of(&wiki.bundle, id));
    ensure!(
        wiki.bundle.position(&from).is_some(),
        "there is no page {}",
        paths::id(&from)
    );
    // Links are written from the folder of their page.
    ensure!(
        from != into && paths::folder(&from) == paths::folder(&into),
        "sections move to another page of the same folder"
    );
    let page = wiki.bundle.read(&from);
    let claims = okf_evidence::claims_of(&Checker::of_copies(), &wiki.bundle, &from, Some(&page))?;
    let places = named(&page, part)?;
    for at in &places {
        ensure_settled(&page, section(&page, *at), &claims)?;
    }
    let written = Page::plain(inline::body(wiki, &page, &claims));
    ensure!(
        written.body().headings.len() == page.body().headings.len(),
        "its sections cannot be told apart"
    );
    let moved = Vec::from_iter(
        places
            .iter()
            .map(|at| written.text[section(&written, *at)].trim_end()),
    );
    let link = link_to(wiki, &into, others);
    let (from, into) = (paths::id(&from).to_owned(), paths::id(&into).to_owned());
    let new = |kind: Kind, text: String| Part {
        kind,
        text,
        line: part.line,
        may_be_cut_off: false,
    };
    let mut parts = vec![
        new(
            Kind::Step {
                id: into.clone(),
                step: Step::TakeIn,
            },
            moved.join("\n\n"),
        ),
        new(
            Kind::Step {
                id: from.clone(),
                step: Step::Cut(places.clone()),
            },
            String::new(),
        ),
        new(
            Kind::Add {
                id: from.clone(),
                heading: String::new(),
            },
            format!("More is in {link}."),
        ),
    ];
    for heading in linked_to(wiki, &page, &places) {
        let text = format!("{} is in {link}.", escape::inline(&heading));
        parts.push(new(
            Kind::Add {
                id: from.clone(),
                heading,
            },
            text,
        ));
    }
    Ok(parts)
}

/// A link by the title of a page, which one of the reply's `others` parts may be giving it.
fn link_to(wiki: &Wiki, file: &str, others: &[Part]) -> String {
    let is_it = |part: &&Part| matches!(&part.kind, Kind::Page { id } if super::file_of(&wiki.bundle, id) == file);
    let page = match others.iter().find(is_it) {
        Some(part) if wiki.bundle.position(file).is_none() => {
            Page::parse(part.text.trim_start().to_owned())
        }
        _ => wiki.bundle.read(file),
    };
    let title = text::one_line(
        &page
            .title(file)
            .replace(['[', ']', '|', '^', '<', '*', '`'], " "),
    );
    format!("[[{}|{title}]]", paths::id(file))
}

/// A page less the sections that stood at these places `before` the reply, whose other parts may have added some.
pub fn without(page: &Page, before: &Page, places: &[usize]) -> Result<String> {
    let mut edits = Vec::new();
    for at in places {
        let old = before.text[section(before, *at)].trim();
        let is_it =
            |at: &usize| text::with_newline(old, "\n") == page.text[section(page, *at)].trim();
        let mut likely = [*at]
            .into_iter()
            .chain(0..)
            .take(page.body().headings.len() + 1);
        let now = likely.find(|at| *at < page.body().headings.len() && is_it(at));
        let now = now.context("another part of the reply changes a section that is to move")?;
        edits.push((section(page, now), String::new()));
    }
    Ok(text::splice(&page.text, edits))
}

/// A heading with all that stands under it.
fn section(page: &Page, at: usize) -> Range<usize> {
    let span = page.body().section(at, page.text.len());
    span.start..region::end_of_prose(page, span)
}

/// The places of the headings that the lines of a part name, in the order of the page, and none within another.
fn named(page: &Page, part: &Part) -> Result<Vec<usize>> {
    let mut places = Vec::new();
    for (_, line) in part.lines() {
        let name = line.trim().trim_start_matches(['#', '-', '*', ' ']);
        let name = name
            .rsplit_once(" (")
            .filter(|(_, size)| size.contains(" bytes)"))
            .map_or(name, |(name, _)| name);
        let at = page
            .body()
            .heading_named(name)?
            .filter(|at| *at > 0 || page.opening_heading().is_none());
        places.push(at.with_context(|| format!("the page has no section `{name}`"))?);
    }
    ensure!(
        !places.is_empty(),
        "name each section on a line below this head"
    );
    places.sort_unstable();
    places.dedup_by(|inner, outer| section(page, *outer).contains(&section(page, *inner).start));
    Ok(places)
}

/// What is known against a statement is kept with its page, and would be lost on the way.
fn ensure_settled(page: &Page, span: Range<usize>, claims: &[Checked]) -> Result<()> {
    let flags = contradiction::open_flags(page).into_iter();
    let flagged = Vec::from_iter(
        flags
            .flat_map(|it| it.statement.into_iter().chain(it.other_statement))
            .map(|it| text::statement_key(&it)),
    );
    let is_within = |claim: &&Checked| {
        claim
            .sentence
            .as_ref()
            .is_some_and(|it| span.contains(&it.span.start))
    };
    for claim in claims.iter().filter(is_within) {
        let is_settled = !claim.needs_repair()
            && claim.verdicts.successor.is_none()
            && !flagged.contains(&claim.key());
        ensure!(
            is_settled,
            quoting(
                "a section stays while a statement of it is stale, overtaken or flagged",
                &claim.statement
            )
        );
    }
    Ok(())
}

/// The headings among some sections that a link may lead to. They stay, with a pointer.
fn linked_to(wiki: &Wiki, page: &Page, places: &[usize]) -> Vec<String> {
    let mut anchors = Vec::new();
    for file in wiki.bundle.concepts() {
        let other = wiki.bundle.read(file);
        let fragments = other
            .links()
            .iter()
            .filter_map(|link| link.href.split_once('#'));
        anchors.extend(fragments.map(|(_, name)| text::name_key(&paths::decode(name))));
    }
    let spans = Vec::from_iter(places.iter().map(|at| section(page, *at)));
    let moved = page
        .body()
        .headings
        .iter()
        .filter(|it| spans.iter().any(|span| span.contains(&it.span.start)));
    moved
        .filter(|it| anchors.contains(&text::name_key(&it.text)))
        .map(|it| it.text.clone())
        .collect()
}
