//! What a reply says may go: the lines under `=== !retract ID`.

use anyhow::{Context, Result, bail};
use okf_bundle::{Citation, Page};
use okf_text::{markdown, text};

use super::before::Before;
use super::sources::Sources;
use crate::inline;
use crate::reply::Cite;

/// What one line under `!retract` names: the key of the one statement that opens with its words, or a citation.
pub fn named(sources: &Sources, before: &Before, line: &str) -> Result<String> {
    let line = line.trim().trim_start_matches(['-', '*', ' ']);
    let line = line.trim_matches(['"', '“', '”', '`']);
    // The line may be read as Markdown, or letter for letter.
    let readings = [&spoken(line), line];
    let claims = before.claims.all.iter().map(|it| it.statement.clone());
    let statements: Vec<String> = claims.chain(before.markup()).collect();
    let whole = readings.map(text::statement_key);
    let mut keys = statements.iter().map(|it| text::statement_key(it));
    if let Some(key) = keys.find(|key| whole.contains(key)) {
        return Ok(key);
    }
    let first_words = readings.map(words_of);
    let opens = |statement: &&String| first_words.iter().any(|it| opens_with(statement, it));
    match Vec::from_iter(statements.iter().filter(opens))[..] {
        [only] if markdown::sentences(only).len() > 1 => {
            bail!("emphasis or a link holds that sentence together with others; give them all")
        }
        [only] => Ok(text::statement_key(only)),
        [] => citation_named(sources, before, line)
            .context("no sentence of the page opens with these words, and it has no such citation"),
        ref several => bail!(
            "{} sentences of the page open with these words; give more of them",
            several.len()
        ),
    }
}

/// What a line of Markdown says.
fn spoken(line: &str) -> String {
    let page = Page::plain(line.to_owned());
    let statements = page.statements().into_iter();
    Vec::from_iter(statements.map(|statement| statement.text)).join(" ")
}

/// Only the words, in lower case.
fn words_of(text: &str) -> String {
    Vec::from_iter(text::words(text).map(|(_, word)| text::fold_case(word))).join(" ")
}

fn opens_with(statement: &str, first_words: &str) -> bool {
    if first_words.is_empty() {
        return false;
    }
    let ends_word =
        |rest: &str| rest.is_empty() || rest.starts_with(|c| c == ' ' || text::is_unspaced(c));
    let words = words_of(statement);
    words.strip_prefix(first_words).is_some_and(ends_word)
}

/// The resource of the citation that a line spells, where that was pinned or where it is now.
fn citation_named(sources: &Sources, before: &Before, line: &str) -> Option<String> {
    let cites = Cite::parse(line.trim_start_matches("^[").trim_end_matches(']'));
    let is_meant = |citation: &&Citation| {
        let pinned = inline::as_pinned(sources.wiki, citation);
        let found = inline::as_found(sources.wiki, &sources.piece(citation));
        cites == [pinned] || cites == [found]
    };
    let mut citations = before.claims.all.iter().flat_map(|claim| &claim.citations);
    Some(citations.find(is_meant)?.resource.to_string())
}
