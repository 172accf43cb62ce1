//! Folding a duplicate into its twin.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Bundle, Page, Root};
use okf_text::hash::sha256;
use okf_text::markdown::{Footnote, Link, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::relink::{Relinker, Spot};
use crate::{Change, Plan, Splice, Stamp, cite, front, privacy, region};

/// Appends the page `from` to the page `to`, with its sources, claims and names, and removes it.
pub fn merge(root: &Arc<Root>, from: &str, to: &str, stamp: &Stamp) -> Result<Option<Change>> {
    ensure!(
        from != to && paths::is_concept(from) && paths::is_concept(to),
        "--merge takes two different concepts"
    );
    let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
    let (duplicate, twin) = (plan.page(from)?, plan.page(to)?);
    if let Some(error) = &duplicate.error {
        bail!("{}: {}", root.show(from), error.message);
    }
    if privacy::is_private(&duplicate, from, stamp) && !privacy::is_private(&twin, to, stamp) {
        let (from, to) = (root.show(from), root.show(to));
        bail!(okf_stream::Refusal(format!(
            "{from} is private and {to} is not; mark both alike first"
        )));
    }
    let heading = match duplicate.body_text().trim_start().starts_with('#') {
        true => String::new(),
        false => escape::heading(2, duplicate.title(from)) + "\n\n",
    };
    let joined = [twin.body_text(), "\n\n", &heading, duplicate.body_text()].concat();
    let anchors = moved_anchors(&duplicate, from, &Page::plain(joined), to);
    let moves = BTreeMap::from([(from.to_owned(), to.to_owned())]);
    let relinker = Relinker::new(&bundle, moves, anchors);
    relinker.repair_all(&mut plan, &[from, to])?;
    let repaired = |page, file| {
        let text = relinker.repair(page, file, to);
        text.map(Page::parse).with_context(|| root.show(file))
    };
    let (duplicate, twin) = (repaired(&duplicate, from)?, repaired(&twin, to)?);

    let (mut claims, folded) = (plan.claims(to)?, plan.claims(from)?);
    let page = appended(&duplicate, &twin, heading).with_context(|| root.show(to))?;
    let names = [duplicate.title(from), paths::name(paths::id(from))];
    let page = with_aliases(page, twin.title(to), names)?;
    plan.write(to, stamp.generated(&page)?)?;
    claims.take_in(folded.all.clone(), &folded);
    plan.save_claims(&claims)?;
    let merged = plan.page(to)?;
    for objection in plan.ledger(from)?.open_objections(&duplicate) {
        let objection = objection.carried_to(&merged);
        plan.edit_ledger(to, |it| {
            _ = it.objections.insert(objection.key(), objection)
        })?;
    }
    plan.delete_page(from)?;
    Ok(plan.into_change(format!("merge {} into {}", paths::id(from), paths::id(to))))
}

/// Where each heading of the duplicate will be. They are the last ones of the joined page.
fn moved_anchors(duplicate: &Page, from: &str, joined: &Page, to: &str) -> BTreeMap<Spot, Spot> {
    let spots = |page: &Page, file: &str| -> Vec<Spot> {
        let anchors = page.body().anchors().into_iter().rev();
        anchors.map(|anchor| (file.to_owned(), anchor)).collect()
    };
    std::iter::zip(spots(duplicate, from), spots(joined, to)).collect()
}

/// The twin with all that the duplicate says, below `heading`.
fn appended(duplicate: &Page, twin: &Page, heading: String) -> Result<String> {
    let duplicate = Page::parse(with_labels_apart(duplicate, twin)?);
    let is_lost = |it: &&str| {
        twin.description().is_some_and(|own| own != *it) && !duplicate.body_text().contains(it)
    };
    let mut added = heading + duplicate.body_text().trim_matches(['\r', '\n']);
    if let Some(description) = duplicate.description().filter(is_lost) {
        added += &format!("\n\n{}", escape::line_start(&escape::prose(description)));
    }
    let end = region::end_of_prose(twin, 0..twin.text.len());
    let page = region::insert_blocks(&twin.text, end, &added);
    with_fields_of(page, &duplicate, twin)
}

fn with_aliases(mut page: String, title: &str, names: [&str; 2]) -> Result<String> {
    let mut known = vec![text::name_key(title)];
    for name in names {
        if !known.contains(&text::name_key(name)) {
            page = front::add(&page, "aliases", name)?;
            known.push(text::name_key(name));
        }
    }
    Ok(page)
}

/// Adds the duplicate's keys that the twin lacks, and the items of its lists.
fn with_fields_of(mut page: String, duplicate: &Page, twin: &Page) -> Result<String> {
    let nodes = |texts: Vec<String>| texts.iter().map(|text| text.as_str().into()).collect();
    let has_source = |id: &str| twin.source_with_id(id).is_some();
    for (key, value) in duplicate.front.entries() {
        let items = match key.as_str() {
            // These speak of a page that is no more; nobody has checked the merged one.
            "title" | "generated" | "verified" | "status" => continue,
            "tags" => nodes(duplicate.tags()),
            "aliases" => nodes(duplicate.aliases()),
            _ if twin.front.get(key).is_none() => {
                page = front::set(&page, key, value.clone())?;
                continue;
            }
            _ if key == "sources" || matches!(value, Node::List(_)) => value.items().to_vec(),
            _ => {
                if key != "description" && twin.front.get(key) != Some(value) {
                    let dropped = front::render::flow(value);
                    okf_stream::note(format!("the pages differ in `{key}`; dropped: {dropped}"));
                }
                continue;
            }
        };
        for item in items {
            if key != "sources" || !item.text_of("id").is_some_and(has_source) {
                page = front::add(&page, key, item)?;
            }
        }
    }
    Ok(page)
}

/// The duplicate, with new labels for the sources, footnotes and link definitions that mean something else in the twin.
fn with_labels_apart(duplicate: &Page, twin: &Page) -> Result<String> {
    let mut edits = footnotes_apart(duplicate, twin);
    edits.extend(definitions_apart(duplicate, twin));
    let mut page = text::splice(&duplicate.text, edits);
    for (index, source) in duplicate.front.list("sources").iter().enumerate() {
        if let Some(id) = source.text_of("id")
            && let Some(label) = new_label(id, duplicate, twin)
        {
            page = cite::set_source_id(&page, index, &label)?;
        }
    }
    Ok(page)
}

/// What a label stands for in a page: the resource of a source, or else the text of a footnote.
fn meaning<'a>(page: &'a Page, label: &str) -> Option<&'a str> {
    if let Some(source) = page.source_with_id(label) {
        return Some(source.resource.unwrap_or_default());
    }
    let mut footnotes = page.body().footnotes.iter();
    let footnote = footnotes.find(|it| it.label.eq_ignore_ascii_case(label))?;
    Some(page.text[footnote.span.clone()].trim())
}

/// A label in place of one of the duplicate's, if that means something else in the twin.
fn new_label(label: &str, duplicate: &Page, twin: &Page) -> Option<String> {
    let clashes = Some(meaning(twin, label)?) != meaning(duplicate, label);
    clashes.then(|| cite::free_label(label, &[duplicate, twin]))
}

/// The edits that give new labels to the footnotes which mean something else in the twin, and drop those that it has.
fn footnotes_apart(duplicate: &Page, twin: &Page) -> Vec<Splice> {
    let (text, body) = (&duplicate.text, duplicate.body());
    let mut edits = Vec::new();
    for mark in body.markers.iter().filter(|mark| mark.is_footnote) {
        if let Some(label) = new_label(&text[mark.label.clone()], duplicate, twin) {
            edits.push((mark.label.clone(), label));
        }
    }
    for Footnote { label, span, .. } in &body.footnotes {
        let start = span.start + text[span.clone()].find("[^").unwrap_or(0) + 2;
        match new_label(label, duplicate, twin) {
            Some(new) if text[start..].starts_with(label) => {
                edits.push((start..start + label.len(), new))
            }
            _ if cite::has_footnote(twin, label) => edits.push((span.clone(), String::new())),
            _ => {}
        }
    }
    edits
}

/// The edits that give new labels to the link definitions which mean something else in the twin.
fn definitions_apart(duplicate: &Page, twin: &Page) -> Vec<Splice> {
    let (text, body) = (&duplicate.text, duplicate.body());
    let clashes = |other: &&Link| {
        let mut own = twin.body().definitions.iter();
        own.any(|own| own.text.eq_ignore_ascii_case(&other.text) && own.href != other.href)
    };
    let mut edits = Vec::new();
    for definition in body.definitions.iter().filter(clashes) {
        let label = format!("{} {}", definition.text, &sha256(&definition.href)[..4]);
        let destination = &definition.destination;
        let label_end = destination.start - usize::from(text[..destination.start].ends_with('<'));
        edits.push((definition.span.start..label_end, format!("[{label}]: ")));
        for link in body
            .links
            .iter()
            .filter(|it| it.destination == *destination)
        {
            let written = &text[link.span.clone()];
            let start = link.span.start + written.rfind("][").map_or(written.len(), |at| at + 1);
            edits.push((start..link.span.end, format!("[{label}]")));
        }
    }
    edits
}
