//! Making a page of one section.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use okf_bundle::{Bundle, Claim, Claims, Page, Root};
use okf_stream::Refusal;
use okf_text::markdown::{self, Footnote, Link, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::Relinker;
use crate::front::render;
use crate::{Change, Plan, Stamp, cite, privacy, region};

/// Moves the section under `heading` to the new page `to`, with its citations and claims, and leaves a link in its place.
pub fn split(
    root: &Arc<Root>,
    from: &str,
    heading: &str,
    to: &str,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    if !paths::is_concept(to) {
        bail!("{}: the format reserves this name", root.show(to));
    }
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
    let labels = labels_in(&page, &section);
    let title = &page.body().headings[index].text;
    let as_moved = Page::parse(relinker.repair(&page, from, to)?);
    let new = new_page(&as_moved, index, title, &labels, stamp);
    let new = privacy::carried(new, &page, from, stamp)?;
    plan.write(to, text::with_newline(&new, page.newline()))?;

    let link = escape::link(title, paths::folder(from), to);
    let as_left = Page::parse(relinker.repair(&page, from, from)?);
    let rest = without_section(&as_left, index, &link);
    move_claims(&page, &section, &mut staying, &mut leaving);
    let rest =
        cite::drop_unused(rest, &labels, &staying.all).and_then(|rest| stamp.generated(&rest));
    plan.write(from, rest.with_context(|| root.show(from))?)?;
    plan.save_claims(&staying)?;
    plan.save_claims(&leaving)?;
    Ok(plan.into_change(format!("split {} from {}", paths::id(to), paths::id(from))))
}

/// The labels of the marks in a section.
fn labels_in(page: &Page, section: &Range<usize>) -> Vec<String> {
    let marks = page.body().markers.iter();
    marks
        .filter(|mark| section.contains(&mark.span.start))
        .map(|mark| page.text[mark.label.clone()].to_owned())
        .collect()
}

/// Hands the claims that a section makes to its new page.
fn move_claims(page: &Page, section: &Range<usize>, staying: &mut Claims, leaving: &mut Claims) {
    let (mut inside, mut outside) = (BTreeSet::new(), BTreeSet::new());
    for statement in page.claimable() {
        let key = text::statement_key(&statement.text);
        if section.contains(&statement.span.start) {
            inside.insert(key);
        } else {
            outside.insert(key);
        }
    }
    let is_inside = |claim: &Claim| inside.contains(&claim.key());
    let is_outside = |claim: &Claim| outside.contains(&claim.key());
    let moving = staying.all.iter().filter(|claim| is_inside(claim));
    leaving.take_in(moving.cloned().collect(), staying);
    staying.all.retain(|it| !is_inside(it) || is_outside(it));
    // Ids are unique in a wiki, and a sentence that stands twice now has a claim on both pages.
    let to = &leaving.page;
    for claim in leaving.all.iter_mut().filter(|claim| is_outside(claim)) {
        claim.id = Claim::new(to, &claim.statement, claim.author, claim.placement()).id;
    }
}

/// The section of a heading, less the footnotes that close the page, which belong to all of it.
fn section_of(page: &Page, heading: usize) -> Range<usize> {
    let section = page.body().section(heading, page.text.len());
    section.start..region::end_of_prose(page, section)
}

/// Each anchor in a section, with what it is on a page of its own.
fn anchors_of(page: &Page, heading: usize) -> Vec<(String, String)> {
    let alone = Page::plain(page.text[section_of(page, heading)].to_owned());
    let old_anchors = page.body().anchors().into_iter().skip(heading);
    let of_headings = old_anchors.zip(alone.body().anchors());
    let lines = alone.text.lines();
    let of_blocks = lines
        .filter_map(|line| line.split_whitespace().next_back())
        .filter(|word| word.starts_with('^'))
        .map(text::fold_case);
    let of_tags = alone.body().html_ids.iter().map(|id| markdown::anchor(id));
    let unchanged = of_blocks.chain(of_tags).map(|id| (id.clone(), id));
    of_headings.chain(unchanged).collect()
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
    let stub = format!("{heading}\n\nSee {link}.\n\n{kept}");
    region::insert_blocks(&rest, gone.start, &stub)
}

/// The text of the page that the section under a heading becomes.
fn new_page(page: &Page, heading: usize, title: &str, labels: &[String], stamp: &Stamp) -> String {
    // A source that no mark cites speaks for the whole page, and so for this section too.
    let goes_along = |id: &str| labels.iter().any(|label| label == id) || !cite::has_mark(page, id);
    let sources = page.sources().filter(|it| it.id.is_none_or(goes_along));
    let sources = sources.map(|source| source.entry.clone()).collect();
    let concept_type = match page.concept_type() {
        None | Some("Attested Computation") => "Concept",
        Some(own) => own,
    };
    let inherited = |key| (key, page.front.get(key).cloned().unwrap_or(Node::Null));
    let front = [
        ("type", concept_type.into()),
        ("title", title.into()),
        ("tags", Node::texts(page.tags())),
        inherited("status"),
        inherited("stale_after"),
        ("sources", Node::List(sources)),
        ("generated", stamp.node()),
    ];
    let section = section_of(page, heading);
    render::page(front, &with_definitions(page, section, labels))
}

/// The text of a section, with the footnotes and link definitions that it uses from elsewhere in its page.
fn with_definitions(page: &Page, section: Range<usize>, labels: &[String]) -> String {
    let body = page.body();
    let links = body.links_in(section.clone());
    let is_used = |it: &&Link| links.iter().any(|link| link.destination == it.destination);
    let definitions = body.definitions.iter().filter(is_used).map(|it| &it.span);
    let is_marked = |footnote: &&Footnote| labels.contains(&footnote.label);
    let footnotes = body.footnotes.iter().filter(is_marked).map(|it| &it.span);
    let mut text = page.text[section.clone()].trim_end().to_owned() + "\n";
    for span in definitions.chain(footnotes) {
        if !section.contains(&span.start) {
            text += &format!("\n{}\n", page.text[span.clone()].trim_end());
        }
    }
    text
}
