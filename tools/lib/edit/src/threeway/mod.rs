//! Merging two branches' versions of a file, for git. What the tools keep is merged by its structure, so that only a
//! page's own text can conflict.

mod additions;
mod listings;
mod trees;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use okf_bundle::Page;
use okf_text::{paths, text};

use crate::{cite, region};

/// The base, ours and theirs.
pub type Versions<T> = [T; 3];

/// The merged text of a file of this name, and whether it has conflict markers.
pub fn merge(name: &str, versions: Versions<&str>) -> Result<(String, bool)> {
    let newline = text::newline_of(versions[1]);
    let unix = versions.map(|it| text::with_newline(it, "\n"));
    let versions = unix.each_ref().map(String::as_str);
    let structured = match paths::name(name) {
        json if json.ends_with(".json") => trees::json(versions).map(|text| (text, false)),
        "log.md" => Some(by_lines(versions, true)?),
        _ => page(paths::is_index(name), versions)?,
    };
    let (merged, has_conflict) = structured.map_or_else(|| by_lines(versions, false), Ok)?;
    Ok((text::with_newline(&merged, newline), has_conflict))
}

/// Git's own merge. With `keeps_both`, the lines of both sides stand where they would conflict.
fn by_lines(versions: Versions<&str>, keeps_both: bool) -> Result<(String, bool)> {
    // Without `--diff3`, a line that both sides have added is kept once, and one of their entries loses it.
    merge_file(
        versions,
        if keeps_both {
            &["--union", "--diff3"]
        } else {
            &[]
        },
    )
}

fn merge_file(versions: Versions<&str>, options: &[&str]) -> Result<(String, bool)> {
    let folder = tempfile::tempdir()?;
    for (name, text) in ["base", "ours", "theirs"].into_iter().zip(versions) {
        std::fs::write(folder.path().join(name), text)?;
    }
    let mut git = std::process::Command::new("git");
    git.current_dir(folder.path()).env_remove("GIT_DIR");
    git.args(["merge-file", "--stdout"]).args(options);
    git.args(["ours", "base", "theirs"]);
    let output = git.output().context("cannot run git")?;
    let conflicts = output.status.code().filter(|code| *code < 128);
    let conflicts = conflicts.context("git merge-file failed")?;
    Ok((String::from_utf8(output.stdout)?, conflicts > 0))
}

/// Frontmatter is merged key by key, a generated list entry by entry, footnotes by label, and the rest as text.
fn page(is_index: bool, versions: Versions<&str>) -> Result<Option<(String, bool)>> {
    let pages = versions.map(|it| Page::parse(it.to_owned()));
    if pages.iter().any(|page| page.error.is_some()) {
        return Ok(None);
    }
    let line_links = merged_set(pages.each_ref().map(cite::line_links_of));
    let pages = pages.map(Page::without_line_links);
    let fronts = pages.each_ref().map(|page| &page.text[..page.body_start]);
    let (front, front_conflicts) = trees::frontmatter(&pages)
        .map_or_else(|| by_lines(fronts, false), |front| Ok((front, false)))?;
    let marker = if is_index { "okf:index" } else { "okf:pages" };
    let region_of = |page| Some(region::find(page, marker).ok()??.inner);
    let regions = pages.each_ref().map(region_of);
    let listed = |at: usize| regions[at].clone().map_or("", |span| &pages[at].text[span]);
    let listing = listings::merge(std::array::from_fn(listed), is_index);
    let bodies = std::array::from_fn(|at| prose(&pages[at], regions[at].clone(), &listing));
    let (mut body, body_conflicts) = merged_prose(bodies.each_ref().map(String::as_str))?;
    let Some(definitions) = footnotes(&pages, &body) else {
        return Ok(None);
    };
    if !definitions.is_empty() {
        body += &format!("\n{definitions}");
    }
    let body = cite::with_line_links(&Page::plain(body), &line_links);
    Ok(Some((front + &body, front_conflicts || body_conflicts)))
}

/// What both sides have, and what either has added.
fn merged_set<T: Ord + Clone>([base, ours, theirs]: Versions<BTreeSet<T>>) -> BTreeSet<T> {
    let stays = |it: &&T| !base.contains(it) || (ours.contains(it) && theirs.contains(it));
    ours.union(&theirs).filter(stays).cloned().collect()
}

fn merged_prose(versions: Versions<&str>) -> Result<(String, bool)> {
    let (merged, has_conflict) = by_lines(versions, false)?;
    if has_conflict && let Some(both) = additions::merge(versions)? {
        return Ok((both, false));
    }
    Ok((merged, has_conflict))
}

/// The body of a page, less the footnotes that close it, and with `listing` in its generated region.
fn prose(page: &Page, generated: Option<Range<usize>>, listing: &str) -> String {
    let end = region::end_of_prose(page, 0..page.text.len());
    let mut edits = vec![
        (0..page.body_start, String::new()),
        (end..page.text.len(), String::new()),
    ];
    edits.extend(generated.map(|span| (span, listing.to_owned())));
    let prose = text::splice(&page.text, edits);
    if prose.is_empty() {
        return prose;
    }
    prose.trim_end().to_owned() + "\n"
}

/// The footnotes that close the merged `body`: those of both sides, less the unused ones that either has removed.
fn footnotes(pages: &Versions<Page>, body: &str) -> Option<String> {
    let [base, sides @ ..] = pages;
    let mut defined = BTreeMap::new();
    let mut definitions = String::new();
    for page in sides {
        let end = region::end_of_prose(page, 0..page.text.len());
        let footnotes = page.body().footnotes.iter();
        for footnote in footnotes.filter(|it| it.span.start >= end) {
            let definition = page.text[footnote.span.clone()].trim_end();
            let has_it = |page: &Page| page.text.contains(definition);
            let is_used = || body.contains(&format!("[^{}]", footnote.label));
            // One that only the other side has changed is taken from there.
            let has_other =
                |side: &Page| !has_it(side) && cite::has_footnote(side, &footnote.label);
            if has_it(base) && sides.iter().any(has_other) {
                continue;
            }
            match defined.insert(&footnote.label, definition) {
                None if is_used() || !has_it(base) || sides.iter().all(has_it) => {
                    definitions.extend([definition, "\n"])
                }
                // Two texts under one label are for a person to sort out.
                Some(other) if other != definition => return None,
                _ => {}
            }
        }
    }
    Some(definitions)
}
