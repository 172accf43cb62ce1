//! Moving an overtaken statement to the history of its page. Its words stay as they are, and so does its claim.

use anyhow::{Context, Result};
use okf_bundle::{Page, Statement};
use okf_edit::region;
use okf_text::language::Language;
use okf_text::markdown::{Body, escape};
use okf_text::text;

use super::draft::Draft;
use super::placing;
use super::sources::Sources;
use crate::briefed::Numbered;

/// Takes a statement from wherever it still stands, and lists it in the history, as replaced on some day.
pub fn put_by(
    draft: &mut Draft,
    old: &Numbered,
    replaced: Option<&str>,
    sources: &Sources,
) -> Result<()> {
    let (key, page) = (old.key(), &draft.page);
    let (all, history) = (page.statements(), page.history());
    let same = all.iter().filter(|it| text::statement_key(&it.text) == key);
    let (kept, going): (Vec<&Statement>, Vec<&Statement>) =
        same.partition(|it| history.contains(&it.span.start));
    let mut text = placing::without(page, &going)?;
    if kept.is_empty() {
        let before = draft
            .before
            .page
            .as_ref()
            .context("there is no such page")?;
        let mut entry = entry(
            before,
            &old.find(before).context("the page has no such statement")?,
        );
        let claim = draft.before.claims.find(&old.statement);
        let said = claim.as_ref().and_then(|it| it.date()).map(str::to_owned);
        // Its source was edited in place, and no longer shows what it once said.
        if let Some(claim) =
            claim.filter(|it| it.citations.iter().any(|it| sources.piece(it).is_lost()))
        {
            claim.citations.clear();
            let marks = Body::scan(&entry, 0).markers.into_iter();
            entry = text::splice(&entry, marks.map(|it| (it.span, String::new())).collect());
        }
        let language = before.language(sources.wiki.root().language()).language;
        let heading = heading(said.as_deref(), replaced, language);
        text = with_entry(&Page::parse(text), &heading, &entry, language);
    }
    draft.page = Page::parse(text);
    draft.retracted.remove(&key);
    draft.outdated.insert(key);
    draft.only_adds = false;
    Ok(())
}

/// The dates stand in a heading, since in the sentence they would be figures that its lines lack.
fn heading(said: Option<&str>, replaced: Option<&str>, language: Language) -> String {
    match (said, replaced) {
        // Other languages get signs, which need no table.
        (None, None) if !language.is_english() => "…".to_owned(),
        _ if !language.is_english() => {
            format!("{} → {}", said.unwrap_or("…"), replaced.unwrap_or("…"))
        }
        (Some(said), Some(replaced)) => format!("Said {said}, replaced {replaced}"),
        (Some(said), None) => format!("Said {said}, replaced since"),
        (None, Some(replaced)) => format!("Replaced {replaced}"),
        (None, None) => "Replaced".to_owned(),
    }
}

/// An item, or a row under the head of its table.
fn entry(page: &Page, statement: &Statement) -> String {
    let words = placing::unwrapped(page, statement);
    match page.body().head_of(statement.block) {
        Some(head) => {
            let lines = page.text[head.span.start..].lines().take(2).map(str::trim);
            Vec::from_iter(lines.chain([words.as_str()])).join("\n")
        }
        None => {
            format!(
                "- {}{words}",
                placing::box_of(page, statement.span.start).unwrap_or_default()
            )
        }
    }
}

/// The page with an entry at the end of its history, under a heading.
fn with_entry(page: &Page, heading: &str, entry: &str, language: Language) -> String {
    let history = page.history();
    let mut within = page
        .body()
        .headings
        .iter()
        .filter(|it| history.contains(&it.span.start));
    let Some(top) = within.next() else {
        let section = format!(
            "## {}\n\n{}\n\n{entry}",
            language.history_heading(),
            escape::heading(3, heading)
        );
        return region::insert_blocks(
            &page.text,
            region::end_of_prose(page, 0..page.text.len()),
            &section,
        );
    };
    let end = region::end_of_prose(page, history.clone());
    if within.next_back().is_none_or(|last| last.text != heading) {
        let section = format!(
            "{}\n\n{entry}",
            escape::heading((top.level + 1).min(6), heading)
        );
        return region::insert_blocks(&page.text, end, &section);
    }
    let above = page.text[..end].trim_end();
    let last = above.rsplit("\n\n").next().unwrap_or_default();
    let joining = match entry.rsplit_once('\n') {
        Some((head, row)) => last.starts_with(head).then_some(row),
        None => last.starts_with("- ").then_some(entry),
    };
    match joining {
        Some(line) => format!("{above}\n{line}{}", &page.text[above.len()..]),
        None => region::insert_blocks(&page.text, end, entry),
    }
}
