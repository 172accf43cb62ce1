//! Folding a duplicate into its twin.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Bundle, Page, Root};
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::Relinker;
use crate::{Change, Plan, Stamp, cite, front, privacy, region};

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
    let added = match duplicate.body_text().trim_start().starts_with('#') {
        true => String::new(),
        false => escape::heading(2, duplicate.title(from)) + "\n\n",
    };
    let joined = Page::plain(format!(
        "{}\n\n{added}{}",
        twin.body_text(),
        duplicate.body_text()
    ));
    let [old_anchors, new_anchors] =
        [&duplicate, &joined].map(|page| page.body().anchors().into_iter().rev());
    let anchors = old_anchors
        .zip(new_anchors)
        .map(|(old, new)| ((from.to_owned(), old), (to.to_owned(), new)));
    let moves = BTreeMap::from([(from.to_owned(), to.to_owned())]);
    let relinker = Relinker::new(&bundle, moves, anchors.collect());
    relinker.repair_all(&mut plan, &[from, to])?;
    let repaired = |page, file| {
        relinker
            .repair(page, file, to)
            .map(Page::parse)
            .with_context(|| root.show(file))
    };
    let (duplicate, twin) = (repaired(&duplicate, from)?, repaired(&twin, to)?);

    let (mut claims, folded) = (plan.claims(to)?, plan.claims(from)?);
    let page = appended(&duplicate, &twin, added).with_context(|| root.show(to))?;
    let page = with_aliases(
        page,
        twin.title(to),
        [duplicate.title(from), paths::name(paths::id(from))],
    )?;
    plan.write(to, stamp.generated(&page)?)?;
    claims.take_in(folded.all.clone(), &folded);
    plan.save_claims(&claims)?;
    plan.delete_page(from)?;
    Ok(plan.into_change(format!("merge {} into {}", paths::id(from), paths::id(to))))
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
    with_fields_of(
        region::insert_blocks(&twin.text, end, &added),
        &duplicate,
        twin,
    )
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
    for (key, value) in duplicate.front.entries() {
        let items = match key.as_str() {
            // These speak of a page that is no more; nobody has checked the merged one.
            "title" | "generated" | "verified" | "status" => continue,
            "tags" => duplicate
                .tags()
                .iter()
                .map(|tag| tag.as_str().into())
                .collect(),
            "aliases" => duplicate
                .aliases()
                .iter()
                .map(|alias| alias.as_str().into())
                .collect(),
            _ if twin.front.get(key).is_none() => {
                page = front::set(&page, key, value.clone())?;
                continue;
            }
            _ if key == "sources" || matches!(value, Node::List(_)) => value.items().to_vec(),
            _ => {
                if key != "description" && twin.front.get(key) != Some(value) {
                    okf_stream::note(format!(
                        "the pages differ in `{key}`; dropped: {}",
                        front::render::flow(value)
                    ));
                }
                continue;
            }
        };
        for item in items {
            if item
                .text_of("id")
                .is_none_or(|id| key != "sources" || twin.sources().all(|own| own.id != Some(id)))
            {
                page = front::add(&page, key, item)?;
            }
        }
    }
    Ok(page)
}

/// The duplicate, with new labels for the sources, footnotes and link definitions that mean something else in the twin.
fn with_labels_apart(duplicate: &Page, twin: &Page) -> Result<String> {
    let meaning = |page: &Page, label: &str| {
        let source = page
            .sources()
            .find(|source| source.id == Some(label))
            .map(|source| source.resource.unwrap_or_default());
        let footnote = page
            .body()
            .footnotes
            .iter()
            .find(|it| it.label.eq_ignore_ascii_case(label));
        source
            .or(footnote.map(|it| page.text[it.span.clone()].trim()))
            .map(str::to_owned)
    };
    let new_label = |label: &str| {
        meaning(twin, label)
            .filter(|theirs| Some(theirs) != meaning(duplicate, label).as_ref())
            .map(|_| cite::free_label(label, &[duplicate, twin]))
    };
    let (body, mut edits) = (duplicate.body(), Vec::new());
    let marks = body.markers.iter().filter(|marker| marker.is_footnote);
    edits.extend(marks.filter_map(|it| {
        Some((
            it.label.clone(),
            new_label(&duplicate.text[it.label.clone()])?,
        ))
    }));
    for footnote in &body.footnotes {
        let start = footnote.span.start
            + duplicate.text[footnote.span.clone()]
                .find("[^")
                .unwrap_or(0)
            + 2;
        match new_label(&footnote.label) {
            Some(label) if duplicate.text[start..].starts_with(&footnote.label) => {
                edits.push((start..start + footnote.label.len(), label))
            }
            _ if twin
                .body()
                .footnotes
                .iter()
                .any(|own| own.label == footnote.label) =>
            {
                edits.push((footnote.span.clone(), String::new()))
            }
            _ => {}
        }
    }
    edits.extend(definitions_apart(duplicate, twin));
    let mut page = text::splice(&duplicate.text, edits);
    for (index, source) in duplicate.front.list("sources").iter().enumerate() {
        if let Some(label) = source.text_of("id").and_then(new_label) {
            let path = [
                front::Step::Key("sources"),
                front::Step::Index(index),
                front::Step::Key("id"),
            ];
            page = front::edit(&page, &path, Some(&label.as_str().into()))?;
        }
    }
    Ok(page)
}

/// The edits that give new labels to the link definitions which mean something else in the twin.
fn definitions_apart(duplicate: &Page, twin: &Page) -> Vec<(std::ops::Range<usize>, String)> {
    let (body, mut edits) = (duplicate.body(), Vec::new());
    let clashes = |label: &str, href: &str| {
        twin.body()
            .definitions
            .iter()
            .any(|own| own.text.eq_ignore_ascii_case(label) && own.href != href)
    };
    for definition in body
        .definitions
        .iter()
        .filter(|it| clashes(&it.text, &it.href))
    {
        let label = format!(
            "{} {}",
            definition.text,
            &okf_text::hash::sha256(&definition.href)[..4]
        );
        edits.push((
            definition.span.start
                ..definition.destination.start
                    - usize::from(duplicate.text[..definition.destination.start].ends_with('<')),
            format!("[{label}]: "),
        ));
        for link in body
            .links
            .iter()
            .filter(|link| link.destination == definition.destination)
        {
            let written = &duplicate.text[link.span.clone()];
            edits.push((
                link.span.start + written.rfind("][").map_or(written.len(), |at| at + 1)
                    ..link.span.end,
                format!("[{label}]"),
            ));
        }
    }
    edits
}
