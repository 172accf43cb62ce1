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
    let input = input.trim_start_matches(['\u{feff}', '\r', '\n']);
    let mut page = Page::parse(input.to_owned());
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
        let line = page.line_of(at);
        bail!("stdin: line {line}: a second frontmatter block; join the two");
    }
    if !page.text.ends_with('\n') {
        page = Page::parse([&page.text, page.newline()].concat());
    }
    Ok(page)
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
    let (verb, page) = match &old {
        Some(old) => ("update", updated(at, old, &new, stamp)?),
        None => {
            guard::ensure_linkable(&at.file)?;
            ("create", stamped(at, new.text, stamp)?)
        }
    };
    if paths::is_concept(&at.file) && Page::parse(page.clone()).concept_type().is_none() {
        let path = at.path();
        note(format!("{path}: has no `type`, which every concept needs"));
    }
    plan.write(&at.file, page)?;
    Ok(plan.into_change(format!("{verb} {}", at.id())))
}

/// Marks a page as written now, unless it is an index or a log.
fn stamped(at: &PageRef, page: String, stamp: &Stamp) -> Result<String> {
    if paths::is_reserved(&at.file) {
        return Ok(page);
    }
    stamp.generated(&page).with_context(|| at.path())
}

/// The text of the new page, with all that it inherits from the old one.
fn updated(at: &PageRef, old: &Page, new: &Page, stamp: &Stamp) -> Result<String> {
    let mut page = if new.front_span.is_none() && old.front_span.is_some() {
        region::insert_blocks(&old.text[..old.body_start], old.body_start, &new.text)
    } else {
        new.text.clone()
    };
    page = text::with_newline(&page, old.newline());
    if old.text.starts_with('\u{feff}') && !page.starts_with('\u{feff}') {
        page.insert(0, '\u{feff}');
    }
    // New wrapping or a repaired link is no new content.
    if old.gist() != Page::parse(page.clone()).gist() {
        page = stamped(at, page, stamp)?;
    } else if !paths::is_reserved(&at.file)
        && let Some(generated) = old.front.get("generated")
    {
        page = front::set(&page, "generated", generated.clone())?;
    }
    // A flag ends with a resolution, and not because whoever rewrote the page did not know of it.
    if let Some(flags) = old.front.get(contradiction::KEY)
        && new.front.get(contradiction::KEY).is_none()
    {
        page = front::set(&page, contradiction::KEY, flags.clone())?;
    }
    // Nor does a page cease to be private, unless the new one has its own word on that.
    let mut marks = old.private_marks(stamp.at);
    if marks.any(|(key, _)| key != "tags" && new.front.get(key).is_some()) {
        return Ok(page);
    }
    privacy::carried(page, old, "", stamp)
}

/// Adds text at the end of a page, or of one of its sections. A section that is not there is made.
pub fn append(
    at: &PageRef,
    input: &str,
    section: Option<&str>,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let added = unwrap(input)?;
    let mut plan = Plan::new(&at.root);
    let exists = plan.read(&at.file)?.is_some();
    if added.front_span.is_some() {
        ensure!(
            !exists,
            "stdin: text to append cannot have frontmatter; okf-set changes that"
        );
        return replace(at, input, stamp);
    }
    let page = if exists {
        plan.page(&at.file)?
    } else {
        Page::plain(String::new())
    };
    let mut within = 0..page.text.len();
    let mut blocks = added.text;
    if let Some(name) = section {
        match page.body().heading_named(name).with_context(|| at.path())? {
            Some(index) => within = page.body().section(index, page.text.len()),
            None => {
                let heading = escape::heading(2, name.trim_start_matches(['#', ' ']));
                blocks = format!("{heading}\n\n{blocks}");
            }
        }
    }
    let text = with_blocks_at(&page, region::end_of_prose(&page, within), &blocks);
    plan.write(&at.file, stamped(at, text, stamp)?)?;
    Ok(plan.into_change(format!("append to {}", at.id())))
}

/// The page with some blocks at `end`. Items join a list of their kind that ends there.
fn with_blocks_at(page: &Page, end: usize, blocks: &str) -> String {
    let above = page.text[..end].trim_end();
    let last_line = above.lines().next_back().unwrap_or_default();
    let both_have = |bullet| blocks.starts_with(bullet) && last_line.starts_with(bullet);
    if !both_have("- ") && !both_have("* ") {
        return region::insert_blocks(&page.text, end, blocks);
    }
    let items = text::with_newline(&format!("\n{}", blocks.trim_end()), page.newline());
    text::splice(&page.text, vec![(above.len()..above.len(), items)])
}

/// Stores a raw source, and its origin beside it. Storing the same text again changes nothing.
pub fn source(
    mut plan: Plan,
    name: &str,
    input: Vec<u8>,
    origin: Option<&str>,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let file = format!("{}/{name}", okf_bundle::sources::sources_folder(&plan.root));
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
        let about = format!("{about:#}\n").into_bytes();
        plan.add_source(format!("{file}.meta.json"), about);
    }
    plan.add_source(file, input);
    Ok(plan.into_change(format!("store the source {name}")))
}
