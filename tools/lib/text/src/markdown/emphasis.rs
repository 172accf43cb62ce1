//! Emphasis beside the punctuation of Chinese, Japanese and Korean.
//!
//! CommonMark takes `**` between a punctuation mark and a letter for no emphasis, since English would have a space
//! there. These scripts have none: `**注意：**周日`. So the parser is shown a letter on the side of the mark.

use std::borrow::Cow;

use crate::text;

/// Unicode keeps it for a program's own use. To the parser it is neither a space nor punctuation.
const PAD: char = '\u{fdd0}';

/// Markdown in which such emphasis is seen. What is made of it must be `unpadded`.
pub fn padded(markdown: &str) -> Cow<'_, str> {
    if markdown.is_ascii() {
        return markdown.into();
    }
    let is_mark = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '\\';
    let is_wide = |c: char| {
        text::is_syllable(c) || matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}')
    };
    let (mut pads, mut end) = (Vec::new(), 0);
    for (start, _) in markdown.match_indices(['*', '~']) {
        if start < end {
            continue;
        }
        end = markdown.len() - markdown[start..].trim_start_matches(['*', '~']).len();
        let around = (
            markdown[..start].chars().next_back(),
            markdown[end..].chars().next(),
        );
        let (Some(before), Some(after)) = around else {
            continue;
        };
        let at = match () {
            () if !is_wide(before) && !is_wide(after) || &markdown[start..end] == "~" => continue,
            () if is_mark(before) && after.is_alphanumeric() => start,
            () if before.is_alphanumeric() && is_mark(after) => end,
            () => continue,
        };
        pads.push((at..at, PAD.to_string()));
    }
    match pads.is_empty() {
        true => markdown.into(),
        false => text::splice(markdown, pads).into(),
    }
}

/// A text without what was added for the parser.
pub fn unpadded(text: &str) -> String {
    text.replace(PAD, "")
}
