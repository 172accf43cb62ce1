//! `okf-put`: a page, or a raw source, from stdin.

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Page, PageRef, contradiction, files, wrapping};
use okf_stream::{Refusal, input, note};
use okf_text::markdown::escape;
use okf_text::{limits, paths, text};

use crate::{Change, Plan, Stamp, front, guard, privacy, region};

/// All of stdin. A raw source keeps every byte, its byte-order mark too.
pub fn read_stdin(is_source: bool) -> Result<Vec<u8>> {
    use std::io::Read;
    let limit = if is_source {
        limits::STORED
    } else {
        limits::PAGE
    };
    input::require_stdin("pipe the text in")?;
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(limit.bytes as u64 + 1)
        .read_to_end(&mut bytes)?;
    limit.check(bytes.len()).context("stdin")?;
    ensure!(
        !bytes.trim_ascii().is_empty(),
        "stdin is empty, so nothing was written"
    );
    Ok(bytes)
}

/// Reads what a model or a person handed in, less any code fence around it or around its body.
pub fn unwrap(input: &str) -> Result<Page> {
    let mut page = Page::parse(
        input
            .trim_start_matches(['\u{feff}', '\r', '\n'])
            .to_owned(),
    );
    while let Some(inner) = wrapping::fenced_whole(page.body_text()).map(str::to_owned) {
        let front = &page.text[..page.body_start];
        page = Page::parse(if front.is_empty() {
            inner
        } else {
            [front, page.newline(), &inner].concat()
        });
    }
    if let Some(error) = &page.error {
        bail!("stdin: {}", error.message);
    }
    if let Some((key, line)) =
        okf_text::yaml::duplicate_keys(&page.front, page.front_text()).first()
    {
        bail!("stdin: line {}: `{key}` is set twice", line + 1);
    }
    if let Some(at) = wrapping::second_frontmatter(&page) {
        bail!(
            "stdin: line {}: a second frontmatter block; join the two",
            page.line_of(at)
        );
    }
    Ok(if page.text.ends_with('\n') {
        page
    } else {
        Page::parse([&page.text, page.newline()].concat())
    })
}

/// Creates or replaces a page. Input with no frontmatter keeps that of the page.
pub fn replace(at: &PageRef, input: &str, stamp: &Stamp) -> Result<Option<Change>> {
    ensure!(
        !paths::name(at.id()).is_empty(),
        "the id names a folder, not a page"
    );
    ensure!(
        !at.file.split('/').any(|part| part.starts_with('.')),
        "{}: refused, no part of an id can start with a dot",
        at.id()
    );
    let mut plan = Plan::new(&at.root);
    let new = unwrap(&wrapping::with_frontmatter_unfenced(input))?;
    let old = plan.read(&at.file)?.map(Page::parse);
    if old.is_none() {
        guard::ensure_linkable(&at.file)?;
    }
    let mut page = match old
        .as_ref()
        .filter(|old| new.front_span.is_none() && old.front_span.is_some())
    {
        Some(old) => region::insert_blocks(&old.text[..old.body_start], old.body_start, &new.text),
        None => new.text.clone(),
    };
    if let Some(old) = &old {
        let mark = if old.text.starts_with('\u{feff}') && !page.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        };
        page = mark.to_owned() + &text::with_newline(&page, old.newline());
    }
    // New wrapping or a repaired link is no new content.
    let written = Page::parse(page.clone());
    page = match old.as_ref().filter(|old| old.gist() == written.gist()) {
        _ if paths::is_reserved(&at.file) => page,
        Some(old) => old.front.get("generated").map_or(Ok(page.clone()), |it| {
            front::set(&page, "generated", it.clone())
        })?,
        None => stamp.generated(&page).with_context(|| at.path())?,
    };
    // A flag ends with a resolution, and not because whoever rewrote the page did not know of it.
    if let Some(flags) = old
        .as_ref()
        .and_then(|old| old.front.get(contradiction::KEY))
        .filter(|_| new.front.get(contradiction::KEY).is_none())
    {
        page = front::set(&page, contradiction::KEY, flags.clone())?;
    }
    // Nor does a page cease to be private, unless the new one has its own word on that.
    if let Some(old) = &old {
        let has_own_word = old
            .private_marks(stamp.at)
            .any(|(key, _)| key != "tags" && new.front.get(key).is_some());
        if !has_own_word {
            page = privacy::carried(page, old, "", stamp)?;
        }
    }
    if paths::is_concept(&at.file) && Page::parse(page.clone()).concept_type().is_none() {
        note(format!(
            "{}: has no `type`, which every concept needs",
            at.path()
        ));
    }
    plan.write(&at.file, page)?;
    Ok(plan.into_change(format!(
        "{} {}",
        if old.is_some() { "update" } else { "create" },
        at.id()
    )))
}

/// Adds text at the end of a page, or of one of its sections. A section that is not there is made.
pub fn append(
    at: &PageRef,
    input: &str,
    section: Option<&str>,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let (mut plan, added) = (Plan::new(&at.root), unwrap(input)?);
    let exists = plan.read(&at.file)?.is_some();
    ensure!(
        added.front_span.is_none() || !exists,
        "stdin: text to append cannot have frontmatter; okf-set changes that"
    );
    if added.front_span.is_some() {
        return replace(at, input, stamp);
    }
    let page = if exists {
        plan.page(&at.file)?
    } else {
        Page::plain(String::new())
    };
    let found = section
        .map(|name| page.body().heading_named(name).with_context(|| at.path()))
        .transpose()?;
    let (within, blocks) = match (found.flatten(), section) {
        (Some(index), _) => (page.body().section(index, page.text.len()), added.text),
        (None, Some(name)) => (
            0..page.text.len(),
            format!(
                "{}\n\n{}",
                escape::heading(2, name.trim_start_matches(['#', ' '])),
                added.text
            ),
        ),
        (None, None) => (0..page.text.len(), added.text),
    };
    let end = region::end_of_prose(&page, within);
    let above = page.text[..end].trim_end();
    let is_item = |line: &str| line.starts_with("- ") || line.starts_with("* ");
    let text = if is_item(&blocks)
        && above
            .lines()
            .next_back()
            .is_some_and(|last| last.starts_with(&blocks[..2]))
    {
        let items = text::with_newline(&format!("\n{}", blocks.trim_end()), page.newline());
        text::splice(&page.text, vec![(above.len()..above.len(), items)])
    } else {
        region::insert_blocks(&page.text, end, &blocks)
    };
    plan.write(
        &at.file,
        if paths::is_reserved(&at.file) {
            text
        } else {
            stamp.generated(&text).with_context(|| at.path())?
        },
    )?;
    Ok(plan.into_change(format!("append to {}", at.id())))
}

/// Stores a raw source, and its origin beside it. Storing the same text again changes nothing.
pub fn source(
    mut plan: Plan,
    name: &str,
    input: Vec<u8>,
    origin: Option<&str>,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let file = format!("{}/{name}", guard::sources_folder(&plan.root));
    let path = guard::writable(&plan.root, &file, true)?;
    match files::read(&path, limits::STORED) {
        Ok(bytes) if bytes == input => return Ok(None),
        Err(error) if files::is_absent(&error) => {}
        _ => bail!(Refusal(format!(
            "{} exists already, and a raw source is never replaced",
            plan.root.show(&file)
        ))),
    }
    if let Some(origin) = origin {
        let about = serde_json::json!({ "origin": origin, "savedAt": stamp.at.to_string() });
        plan.add_source(
            format!("{file}.meta.json"),
            format!("{about:#}\n").into_bytes(),
        );
    }
    plan.add_source(file, input);
    Ok(plan.into_change(format!("store the source {name}")))
}
