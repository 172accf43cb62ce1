//! Where two branches have each added to a page at one place, which git takes for a conflict.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::Page;
use okf_text::markdown::BlockKind;
use okf_text::text;

use super::{Versions, merge_file};

/// The length of conflict markers that no line of a page is mistaken for.
const MARKER_SIZE: usize = 101;

/// How closely a piece of an addition belongs to the text above it. Closer ones stand first, so that one side's row
/// stays in its table and out of the other side's new section.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    SameLine,
    SameParagraph,
    /// A row or an item. The deeper it is, the lower the number.
    NextLine(isize),
    NextBlock(isize),
    /// The same for the level of a heading.
    Section(isize),
}

/// Both sides' text, if every conflict is only of where their additions go, and no statement suffers.
pub fn merge(versions: Versions<&str>) -> Result<Option<String>> {
    let [open, middle, divide, close] = ["<", "|", "=", ">"].map(|it| it.repeat(MARKER_SIZE));
    let has_marker = |text: &&str| {
        [&open, &middle, &divide, &close]
            .iter()
            .any(|it| text.contains(*it))
    };
    // Two pages that were each written from nothing have no text in common to add to.
    if versions[0].trim().is_empty() || versions.iter().any(has_marker) {
        return Ok(None);
    }
    let size = format!("--marker-size={MARKER_SIZE}");
    let (marked, _) = merge_file(versions, &["--diff3", &size])?;
    let (mut merged, mut hunk, mut side) = (String::new(), Versions::<String>::default(), None);
    for line in marked.split_inclusive('\n') {
        match side {
            _ if line.starts_with(&open) => side = Some(1),
            _ if line.starts_with(&middle) => side = Some(0),
            _ if line.starts_with(&divide) => side = Some(2),
            _ if line.starts_with(&close) => {
                let Some(longer) = resolved(&merged, &std::mem::take(&mut hunk)) else {
                    return Ok(None);
                };
                (merged, side) = (longer, None);
            }
            Some(side) => hunk[side] += line,
            None => merged += line,
        }
    }
    Ok(keeps_statements(versions, &merged).then_some(merged))
}

/// The text `above` a conflict, with what both sides have there.
fn resolved(above: &str, hunk: &Versions<String>) -> Option<String> {
    let [base, ours, theirs] = hunk.each_ref().map(|lines| format!("{above}{lines}"));
    let (kept, own, other) = match [&ours, &theirs].map(|it| it.strip_prefix(base.trim_end())) {
        [Some(own), Some(other)] => (base.trim_end(), own, other),
        [None, Some(other)] => beside_sections(&ours, above, &hunk[0], other)?,
        [Some(own), None] => {
            let (kept, other, own) = beside_sections(&theirs, above, &hunk[0], own)?;
            (kept, own, other)
        }
        [None, None] => return None,
    };
    let (mut all, mut others) = (pieces(own), pieces(other));
    others.retain(|(_, piece)| all.iter().all(|(_, own)| own.trim() != piece.trim()));
    let [own_topics, other_topics] = [&all, &others].map(|it| topics(kept, it));
    if !own_topics.is_disjoint(&other_topics) {
        return None;
    }
    all.extend(others);
    all.sort_by_key(|(distance, _)| *distance);
    let mut merged = kept.to_owned();
    for (distance, piece) in all {
        let is_block = kept.is_empty() || distance >= Distance::NextBlock(isize::MIN);
        if is_block && !merged.is_empty() {
            merged.extend(["\n\n", piece.trim_start_matches('\n')]);
        } else {
            merged += piece;
        }
    }
    let [own_end, other_end] = [&ours, &theirs].map(|it| &it[it.trim_end().len()..]);
    Some(merged + std::cmp::max_by_key(own_end, other_end, |it| it.len()))
}

/// A new section does not depend on the words above it, which the other side may have `changed`. Gives those words, the
/// sections which that side has after them, and the `added` ones.
fn beside_sections<'a>(
    changed: &'a str,
    above: &str,
    base: &str,
    added: &'a str,
) -> Option<(&'a str, &'a str, &'a str)> {
    let is_section = matches!(pieces(added).first(), Some((Distance::Section(_), _)));
    if !is_section || !headings(base).is_empty() {
        return None;
    }
    let own = headings(&changed[above.len()..]);
    let end = own
        .first()
        .map_or(changed.len(), |(at, _)| above.len() + at);
    let (kept, sections) = changed.split_at(changed[..end].trim_end().len());
    Some((kept, sections, added))
}

/// Where each heading starts, and its level.
fn headings(markdown: &str) -> Vec<(usize, usize)> {
    let page = Page::plain(markdown.to_owned());
    let headings = page.body().headings.iter();
    headings.map(|it| (it.span.start, it.level)).collect()
}

/// An addition, cut wherever it gets further from the text above. Each piece has the white space before it.
fn pieces(added: &str) -> Vec<(Distance, &str)> {
    let headings = headings(added);
    let mut starts = Vec::<(Distance, usize)>::new();
    for (at, line) in text::lines_with_offsets(added, 0).filter(|(_, it)| !it.trim().is_empty()) {
        let start = added[..at].trim_end().len();
        let depth = -((line.len() - line.trim_start().len()) as isize);
        let is_entry = |c: char| c.is_ascii_digit() || "-*+|".contains(c);
        let heading = headings.iter().find(|(start, _)| *start == at);
        let distance = match (heading, added[start..at].matches('\n').count()) {
            (Some((_, level)), _) => Distance::Section(-(*level as isize)),
            (None, 0) => Distance::SameLine,
            (None, 1) if line.trim_start().starts_with(is_entry) => Distance::NextLine(depth),
            (None, 1) => Distance::SameParagraph,
            (None, _) => Distance::NextBlock(depth),
        };
        let is_section = matches!(distance, Distance::Section(_));
        let starts_piece =
            |(last, _): &(Distance, usize)| distance > *last || (distance == *last && is_section);
        if starts.last().is_none_or(starts_piece) {
            starts.push((distance, start));
        }
    }
    let ends = starts.iter().skip(1).map(|(_, at)| *at);
    let spans = starts.iter().zip(ends.chain([added.trim_end().len()]));
    let piece = |(&(distance, start), end)| (distance, &added[start..end]);
    spans.map(piece).collect()
}

/// What some pieces speak of: the heading of a section, the first cell of a row, and a sentence less its digits. If
/// both sides speak of one thing, they may disagree.
fn topics(above: &str, pieces: &[(Distance, &str)]) -> BTreeSet<String> {
    let (mut topics, mut text) = (BTreeSet::new(), above.to_owned());
    for (distance, piece) in pieces {
        match distance {
            Distance::Section(_) => topics.extend(piece.trim().lines().next().map(text::name_key)),
            _ => text += piece,
        }
    }
    let page = Page::plain(text);
    for added in page
        .statements()
        .iter()
        .filter(|it| it.span.end > above.len())
    {
        topics.insert(text::statement_key(&match added.block.kind {
            BlockKind::TableRow => added.text.split('|').next().unwrap_or_default().to_owned(),
            _ => added.text.replace(|c: char| c.is_ascii_digit(), ""),
        }));
    }
    topics
}

/// Whether the merged text has just the statements that neither side has taken out. It has not if both went on with one
/// sentence, or added to one block of code.
fn keeps_statements(versions: Versions<&str>, merged: &str) -> bool {
    let keys = |markdown: &str| {
        let page = Page::plain(markdown.to_owned());
        BTreeSet::from_iter(
            page.claimable()
                .iter()
                .map(|it| text::statement_key(&it.text)),
        )
    };
    super::merged_set(versions.map(keys)) == keys(merged)
}
