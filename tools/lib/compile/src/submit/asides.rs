//! What a model says to its user, or leaves for them to fill in, where the text of a page should be.

use okf_text::markdown::{self, BlockKind};
use okf_text::text;

use super::before::Before;
use super::prose::Prose;
use crate::reply::{self, Fault};

/// How a model turns from the page to its user.
const SMALL_TALK: &str = "let me know|i hope th|hope this helps|would you like me|do you want me|shall i |\
    is there anything else|feel free to ask|want me to|happy to revise|\
    summary of changes|i have updated|i've updated|i have added|i've added|i have created|i've created";
/// What a placeholder says of the text that it stands for.
const LEFT_OUT: &str = "unchanged omitted truncated same";
/// What it calls that text.
const PART: &str = "rest page section sections content text remaining existing";
/// Those that are written as sentences.
const BARE_PLACEHOLDERS: &str =
    "same as before|everything else stays the same|everything else is unchanged";
/// A placeholder has at most so many words.
const LONGEST_PLACEHOLDER: usize = 10;

/// Each new paragraph or comment that is not meant for the page. Dropping it would be a guess.
pub fn of(prose: &Prose, before: &Before) -> Vec<Fault> {
    let mut faults = Vec::new();
    for block in &prose.page.body().blocks {
        let written = prose.written(&block.span).trim();
        let is_free_text = matches!(block.kind, BlockKind::Paragraph | BlockKind::Html);
        if !is_free_text || block.quoted || reply::has_mark(written) {
            continue;
        }
        let is_last = block.span.end >= prose.end;
        let cites_below = || reply::has_mark(&prose.text()[block.span.end.min(prose.end)..]);
        let why = if is_placeholder(written) {
            "this stands for text that is left out; send all of the part, or only its sections that change"
        } else if (is_small_talk(written) && !cites_below()) || (is_last && is_scaffolding(written))
        {
            "this is not text of the page; end each part with its last sentence"
        } else {
            continue;
        };
        if prose.is_new(&block.span, before) {
            faults.push((prose.line(block.span.start), why));
        }
    }
    faults
}

/// `[...]` or `(rest of the page unchanged)`.
fn is_placeholder(written: &str) -> bool {
    let words = Vec::from_iter(text::words(written).map(|(_, word)| word));
    let count = |list| words.iter().filter(|it| text::is_among(list, it)).count();
    let is_bracketed = written.starts_with(['[', '(', '<', '.', '…'])
        && written.ends_with([']', ')', '>', '.', '…'])
        && !written.starts_with("[[")
        && !written.contains("](");
    let is_emphasised = written.starts_with(['*', '_']) && written.ends_with(['*', '_']);
    let has_dots = written.contains("...") || written.contains('…');
    let is_note =
        is_bracketed && written.starts_with('[') && count(PART) + count("insert here") > 0;
    let is_phrase = BARE_PLACEHOLDERS
        .split('|')
        .any(|it| it.eq_ignore_ascii_case(&words.join(" ")));
    let says_so = match (count(LEFT_OUT), count(PART)) {
        (0, parts) => has_dots && (words.is_empty() || (is_bracketed && parts > 0)),
        (_, 0) => is_bracketed && words.len() == 1,
        (_, parts) => is_bracketed || is_emphasised || (count("rest") > 0 && parts > 1),
    };
    (says_so || is_note || is_phrase) && words.len() <= LONGEST_PLACEHOLDER
}

fn is_small_talk(written: &str) -> bool {
    let said = text::fold_case(&markdown::plain_text(written)).replace('’', "'");
    SMALL_TALK.split('|').any(|words| said.starts_with(words))
}

/// What closes an answer, as `</reply>` and `[END]` do, or announces the next part.
fn is_scaffolding(written: &str) -> bool {
    let bare = written.trim_matches(|c: char| !c.is_alphanumeric());
    let closes = written.starts_with("</") && text::is_among("reply answer response output", bare);
    let is_token = written.starts_with("<|") || written == "===";
    let announces = written.ends_with(':')
        && text::words(written).any(|(_, word)| text::is_among("next now page", word));
    closes || is_token || announces || bare == "END"
}
