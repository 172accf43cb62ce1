//! `=== !move FROM into TO`: sections go to another page as they are, so that nobody has to type them again.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, contradiction};
use okf_edit::region;
use okf_evidence::{Checked, Checker};
use okf_text::markdown::{Link, escape};
use okf_text::{paths, text};

use super::Answer;
use super::composed::Composed;
use super::findings::{Findings, RESERVED, quoting};
use crate::brief::SHELL_BYTES;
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
    let (places, anchors) = (named(&page, part)?, linked_anchors(wiki));
    for span in places.iter().map(|at| section(&page, *at)) {
        ensure_settled(&page, span.clone(), &claims)?;
        ensure_movable(&page, span, &anchors)?;
    }
    let moved = as_moved(
        &Page::plain(inline::body(wiki, &page, &claims)),
        &from,
        &places,
    )?;
    let size: usize = places.iter().map(|at| section(&page, *at).len()).sum();
    let is_all = size * 10
        > region::end_of_prose(&page, 0..page.text.len()).saturating_sub(page.body_start) * 9;
    ensure!(
        size <= SHELL_BYTES || !is_all,
        "the new page would be as large as the old; move fewer sections"
    );
    let stubs = headings_in(&page, &places).filter(|it| anchors.contains(&text::name_key(it)));
    let (ids, link) = (
        [paths::id(&from), paths::id(&into)],
        link_to(wiki, &into, others),
    );
    Ok(steps(part.line, ids, (moved, &places), stubs, &link))
}

/// The parts that take some text in, cut its sections out, and leave a `link`: in the lead, and under each of the
/// headings that other links may lead to.
fn steps<'a>(
    line: usize,
    [from, into]: [&str; 2],
    (moved, places): (String, &[usize]),
    stubs: impl Iterator<Item = &'a str>,
    link: &str,
) -> Vec<Part> {
    let new = |kind: Kind, text: String| Part {
        kind,
        text,
        line,
        may_be_cut_off: false,
    };
    let step = |id: &str, step: Step| Kind::Step {
        id: id.to_owned(),
        step,
    };
    let add = |heading: String| Kind::Add {
        id: from.to_owned(),
        heading,
    };
    let mut parts = vec![
        new(step(into, Step::TakeIn), moved),
        new(step(from, Step::Cut(places.to_vec())), String::new()),
        new(add(String::new()), format!("More is in {link}.")),
    ];
    for heading in stubs {
        parts.push(new(
            add(heading.to_owned()),
            format!("{} is in {link}.", escape::inline(heading)),
        ));
    }
    parts
}

/// The text of some sections of a page in the form of a reply. A link to a heading that stays behind gains the page.
fn as_moved(written: &Page, file: &str, places: &[usize]) -> Result<String> {
    let count = written.body().headings.len();
    ensure!(
        places.iter().all(|at| *at < count),
        "its sections cannot be told apart"
    );
    let going = Vec::from_iter(headings_in(written, places).map(text::name_key));
    let stays = |link: &&Link| {
        link.href
            .strip_prefix('#')
            .is_some_and(|it| !going.contains(&text::name_key(&paths::decode(it))))
    };
    let with_page = |link: &Link| {
        let name = if link.by_name {
            paths::id(file).to_owned()
        } else {
            paths::encode(paths::name(file)).to_string()
        };
        let start = link.span.start + written.text[link.span.clone()].rfind('#')?;
        Some((start..start, name))
    };
    let linked = Page::plain(text::splice(
        &written.text,
        written
            .links()
            .iter()
            .filter(stays)
            .filter_map(with_page)
            .collect(),
    ));
    Ok(Vec::from_iter(
        places
            .iter()
            .map(|at| linked.text[section(&linked, *at)].trim_end()),
    )
    .join("\n\n"))
}

/// The headings of some sections and of their subsections.
fn headings_in<'p>(page: &'p Page, places: &[usize]) -> impl Iterator<Item = &'p str> {
    let spans = Vec::from_iter(places.iter().map(|at| section(page, *at)));
    let within = page
        .body()
        .headings
        .iter()
        .filter(move |it| spans.iter().any(|span| span.contains(&it.span.start)));
    within.map(|it| it.text.as_str())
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

/// Refuses a section that would mean something else in another page.
fn ensure_movable(page: &Page, span: Range<usize>, anchors: &[String]) -> Result<()> {
    let is_open = |end: usize| page.text[page.body_start..end].matches("%%").count() % 2 == 1;
    ensure!(
        !is_open(span.start) && !is_open(span.end),
        "a `%%` comment hides a part of that section, and moving would show it"
    );
    let mut ids = page.text[span]
        .lines()
        .filter_map(|line| line.trim_end().rsplit_once(" ^"));
    let is_linked = ids.any(|(_, id)| anchors.contains(&text::name_key(&format!("^{id}"))));
    ensure!(
        !is_linked,
        "a link leads to a block of that section, so it stays"
    );
    Ok(())
}

/// What the links of the wiki have after a `#`.
fn linked_anchors(wiki: &Wiki) -> Vec<String> {
    let mut anchors = Vec::new();
    for file in wiki.bundle.concepts() {
        let page = wiki.bundle.read(file);
        let fragments = page
            .links()
            .iter()
            .filter_map(|link| link.href.split_once('#'));
        anchors.extend(fragments.map(|(_, name)| text::name_key(&paths::decode(name))));
    }
    anchors
}

/// Refuses a move by which sections would be published, or become current again.
pub fn keep_marks(pages: &[Composed], answer: &Answer, findings: &mut Findings) {
    let draft_of = |part: &Part| {
        let file = super::file_of(&answer.wiki.bundle, part.kind.page()?);
        pages.iter().map(|it| &it.draft).find(|it| it.file == file)
    };
    let is_taken_in = |pair: &&[Part]| pair[0].kind.is_taken_in();
    for pair in answer.parts.windows(2).filter(is_taken_in) {
        let Some((into, from)) =
            draft_of(&pair[0]).zip(draft_of(&pair[1]).and_then(|it| it.before.page.as_ref()))
        else {
            continue;
        };
        let (into, now, expiry) = (&into.page, answer.wiki.now, from.front.get("stale_after"));
        let mark = match () {
            () if into.audience(now) < from.audience(now) => "is private or a draft",
            () if from.has_stepped_down() && !into.has_stepped_down() => {
                "is deprecated or superseded"
            }
            () if expiry.is_some() && expiry != into.front.get("stale_after") => {
                "has a `stale_after`"
            }
            () => continue,
        };
        findings.add(
            RESERVED,
            "",
            pair[0].line,
            format!("the old page {mark}, so the other needs that mark too"),
        );
    }
}
