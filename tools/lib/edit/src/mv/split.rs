//! Making a page of one section.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Bundle, Claim, Page, Root};
use okf_stream::Refusal;
use okf_text::markdown::{self, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::Relinker;
use crate::front::render;
use crate::{Change, Plan, Stamp, cite, region};

/// Moves the section under `heading` to the new page `to`, with its citations and claims, and leaves a link in its place.
pub fn split(
    root: &Arc<Root>,
    from: &str,
    heading: &str,
    to: &str,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    ensure!(
        paths::is_concept(to),
        "{}: the format reserves this name",
        root.show(to)
    );
    crate::guard::ensure_linkable(to)?;
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    if plan.read(to)?.is_some() {
        bail!(Refusal(format!("{} exists already", root.show(to))));
    }
    let page = plan.page(from)?;
    let index = page.body().heading_named(heading)?;
    let index = index.with_context(|| format!("{}: no heading `{heading}`", root.show(from)))?;
    let anchors = anchors_of(&page, index).into_iter();
    let anchors = anchors.map(|(old, new)| ((from.to_owned(), old), (to.to_owned(), new)));
    let relinker = Relinker::new(&bundle, BTreeMap::new(), anchors.collect());
    relinker.repair_all(&mut plan, &[from])?;
    let (mut staying, mut leaving) = (plan.claims(from)?, plan.claims(to)?);

    let section = section_of(&page, index);
    let marks = page
        .body()
        .markers
        .iter()
        .filter(|it| section.contains(&it.span.start));
    let labels: Vec<String> = marks
        .map(|it| page.text[it.label.clone()].to_owned())
        .collect();
    let title = &page.body().headings[index].text;
    let as_moved = Page::parse(relinker.repair(&page, from, to)?);
    let new = new_page(
        &as_moved,
        section_of(&as_moved, index),
        title,
        &labels,
        stamp,
    );
    plan.write(
        to,
        text::with_newline(
            &crate::privacy::carried(new, &page, from, stamp)?,
            page.newline(),
        ),
    )?;
    let link = escape::link(title, paths::folder(from), to);
    let rest = without_section(
        &Page::parse(relinker.repair(&page, from, from)?),
        index,
        &link,
    );

    let (inside, outside): (Vec<_>, Vec<_>) = page
        .claimable()
        .into_iter()
        .partition(|it| section.contains(&it.span.start));
    let [inside, outside] = [inside, outside]
        .map(|all| BTreeSet::from_iter(all.iter().map(|it| text::statement_key(&it.text))));
    leaving.take_in(
        staying
            .all
            .iter()
            .filter(|it| inside.contains(&it.key()))
            .cloned()
            .collect(),
        &staying,
    );
    staying
        .all
        .retain(|it| !inside.contains(&it.key()) || outside.contains(&it.key()));
    // Ids are unique in a wiki, and a sentence that stands twice now has a claim on both pages.
    for claim in leaving
        .all
        .iter_mut()
        .filter(|it| outside.contains(&it.key()))
    {
        claim.id = Claim::new(to, &claim.statement, claim.author, claim.placement()).id;
    }
    let rest =
        cite::drop_unused(rest, &labels, &staying.all).and_then(|rest| stamp.generated(&rest));
    plan.write(from, rest.with_context(|| root.show(from))?)?;
    plan.save_claims(&staying)?;
    plan.save_claims(&leaving)?;
    Ok(plan.into_change(format!("split {} from {}", paths::id(to), paths::id(from))))
}

/// The section of a heading, less the footnotes that close the page, which belong to all of it.
fn section_of(page: &Page, heading: usize) -> Range<usize> {
    let section = page.body().section(heading, page.text.len());
    section.start..region::end_of_prose(page, section)
}

/// Each anchor in a section, with what it is on a page of its own.
fn anchors_of(page: &Page, heading: usize) -> Vec<(String, String)> {
    let alone = Page::plain(page.text[section_of(page, heading)].to_owned());
    let of_headings = page
        .body()
        .anchors()
        .into_iter()
        .skip(heading)
        .zip(alone.body().anchors());
    let last_words = alone
        .text
        .lines()
        .filter_map(|line| line.split_whitespace().next_back());
    let of_blocks = last_words
        .filter(|word| word.starts_with('^'))
        .map(text::fold_case);
    let of_tags = alone.body().html_ids.iter().map(|id| markdown::anchor(id));
    of_headings
        .chain(of_blocks.chain(of_tags).map(|id| (id.clone(), id)))
        .collect()
}

/// The page with a link in place of what stood under a heading. Definitions stay, since other sections may use them.
fn without_section(page: &Page, heading: usize, link: &str) -> String {
    let (gone, body) = (section_of(page, heading), page.body());
    let definitions = body.definitions.iter().map(|it| &it.span);
    let kept: String = definitions
        .chain(body.footnotes.iter().map(|it| &it.span))
        .filter(|span| gone.contains(&span.start))
        .map(|span| format!("{}\n\n", page.text[span.clone()].trim_end()))
        .collect();
    let heading = page.text[body.headings[heading].span.clone()].trim_end();
    let rest = text::splice(&page.text, vec![(gone.clone(), String::new())]);
    region::insert_blocks(
        &rest,
        gone.start,
        &format!("{heading}\n\nSee {link}.\n\n{kept}"),
    )
}

fn new_page(
    page: &Page,
    section: Range<usize>,
    title: &str,
    labels: &[String],
    stamp: &Stamp,
) -> String {
    let body = page.body();
    // A source that no mark cites speaks for the whole page, and so for this section too.
    let is_cited = |id: &str| {
        body.markers
            .iter()
            .any(|marker| page.text[marker.label.clone()] == *id)
    };
    let sources = page.sources().filter(|source| {
        source
            .id
            .is_none_or(|id| labels.iter().any(|label| label == id) || !is_cited(id))
    });
    let inherited = |key| (key, page.front.get(key).cloned().unwrap_or(Node::Null));
    let front = [
        (
            "type",
            page.concept_type()
                .filter(|it| *it != "Attested Computation")
                .unwrap_or("Concept")
                .into(),
        ),
        ("title", title.into()),
        ("tags", Node::texts(page.tags())),
        inherited("status"),
        inherited("stale_after"),
        (
            "sources",
            Node::List(sources.map(|source| source.entry.clone()).collect()),
        ),
        ("generated", stamp.node()),
    ];
    render::page(front, &with_definitions(page, section, labels))
}

/// The text of a section, with the footnotes and link definitions that it uses from elsewhere in its page.
fn with_definitions(page: &Page, section: Range<usize>, labels: &[String]) -> String {
    let (body, mut text) = (
        page.body(),
        page.text[section.clone()].trim_end().to_owned() + "\n",
    );
    let footnotes = body
        .footnotes
        .iter()
        .filter(|it| labels.contains(&it.label))
        .map(|it| it.span.clone());
    let is_used = |at: &Range<usize>| {
        body.links_in(section.clone())
            .iter()
            .any(|link| link.destination == *at)
    };
    let definitions = body
        .definitions
        .iter()
        .filter(|it| is_used(&it.destination))
        .map(|it| it.span.clone());
    text.extend(
        definitions
            .chain(footnotes)
            .filter(|span| !section.contains(&span.start))
            .map(|span| format!("\n{}\n", page.text[span].trim_end())),
    );
    text
}
