//! Making a page of one section.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Bundle, Page, Root};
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
    let index = page
        .body()
        .heading_named(heading)?
        .with_context(|| format!("{}: no heading `{heading}`", root.show(from)))?;
    // Footnotes that close a page belong to all of it.
    let section_of = |page: &Page| {
        page.body().headings[index].span.start
            ..region::end_of_prose(page, page.body().section(index, page.text.len()))
    };
    let (title, section) = (page.body().headings[index].text.clone(), section_of(&page));
    let new_anchors = Page::plain(page.text[section.clone()].to_owned())
        .body()
        .anchors();
    let moved = page
        .body()
        .anchors()
        .into_iter()
        .skip(index)
        .zip(new_anchors);
    let last_words = page.text[section.clone()]
        .lines()
        .filter_map(|line| line.split_whitespace().next_back());
    let ids = Page::plain(page.text[section.clone()].to_owned())
        .body()
        .html_ids
        .clone();
    let kept = last_words
        .filter(|word| word.starts_with('^'))
        .map(text::fold_case)
        .chain(ids.iter().map(|id| markdown::anchor(id)));
    let anchors = moved
        .chain(kept.map(|id| (id.clone(), id)))
        .map(|(old, new)| ((from.to_owned(), old), (to.to_owned(), new)))
        .collect();
    let relinker = Relinker::new(&bundle, BTreeMap::new(), anchors);
    relinker.repair_all(&mut plan, &[from])?;

    let as_moved = Page::parse(relinker.repair(&page, from, to)?);
    let labels: Vec<String> = page
        .body()
        .markers
        .iter()
        .filter(|it| section.contains(&it.span.start))
        .map(|it| page.text[it.label.clone()].to_owned())
        .collect();
    let new = new_page(&as_moved, section_of(&as_moved), &title, &labels, stamp);
    let new = crate::privacy::carried(new, &page, from, stamp)?;
    plan.write(to, text::with_newline(&new, page.newline()))?;

    let staying = Page::parse(relinker.repair(&page, from, from)?);
    let (gone, body) = (section_of(&staying), staying.body());
    let definitions = body
        .definitions
        .iter()
        .map(|it| it.span.clone())
        .chain(body.footnotes.iter().map(|it| it.span.clone()));
    let kept: String = definitions
        .filter(|span| gone.contains(&span.start))
        .map(|span| format!("{}\n\n", staying.text[span].trim_end()))
        .collect();
    let pointer = format!(
        "{}\n\nSee {}.\n\n{kept}",
        staying.text[body.headings[index].span.clone()].trim_end(),
        escape::link(&title, paths::folder(from), to)
    );
    let rest = region::insert_blocks(
        &text::splice(&staying.text, vec![(gone.clone(), String::new())]),
        gone.start,
        &pointer,
    );
    plan.write(
        from,
        stamp
            .generated(&cite::drop_unused_footnotes(rest, &labels))
            .with_context(|| root.show(from))?,
    )?;

    let leaving: Vec<String> = page
        .claimable()
        .iter()
        .filter(|it| section.contains(&it.span.start))
        .map(|it| text::statement_key(&it.text))
        .collect();
    let (mut old, mut new) = (plan.sidecar(from)?, plan.sidecar(to)?);
    new.claims.extend(old.claims.extract_if(.., |claim| {
        leaving.contains(&text::statement_key(&claim.statement))
    }));
    plan.write_sidecar(from, old)?;
    plan.write_sidecar(to, new)?;
    let whole = plan.ledger(from)?;
    plan.edit_ledger(to, |ledger| ledger.inherit(&whole))?;
    Ok(plan.into_change(format!("split {} from {}", paths::id(to), paths::id(from))))
}

fn new_page(
    page: &Page,
    section: std::ops::Range<usize>,
    title: &str,
    labels: &[String],
    stamp: &Stamp,
) -> String {
    let (body, mut text) = (
        page.body(),
        page.text[section.clone()].trim_end().to_owned() + "\n",
    );
    let footnotes = body
        .footnotes
        .iter()
        .filter(|it| labels.contains(&it.label))
        .map(|it| it.span.clone());
    let is_used = |at: &std::ops::Range<usize>| {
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
    render::page(front, &text)
}
