//! Tokens, keys and passwords in a text: finding them, and masking them so that every line keeps its number.
//!
//! A secret is known by its own form (`tokens.rs`), by the words in front of it (`labels.rs`, `following.rs`), or by
//! the head of its column (`columns.rs`). Every page of a lint passes through here, so there are no regular expressions
//! to compile, and most bytes are never looked at one by one.
//!
//! ```
//! use okf_text::secrets;
//!
//! assert_eq!(secrets::mask("The password is tea4two!now."), "The password is REDACTED.");
//! assert!(secrets::find("The password is <your password>.").is_empty());
//! ```

mod columns;
mod following;
mod labels;
mod tokens;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use columns::lists_passwords;
pub use tokens::is_private_key;

/// What stands in the place of a secret. It means nothing to Markdown, YAML, JSON, CSV or a shell.
pub const MASK: &str = "REDACTED";

/// A secret, or one line of one.
#[derive(Debug)]
pub struct Secret {
    pub span: Range<usize>,
    /// What it is, for a message that must not repeat it.
    pub kind: &'static str,
}

/// The secrets of a text, in order. None overlaps another, or holds a line end.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    tokens::find(text, &mut found);
    labels::find(text, &mut found);
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}

/// The text with [`MASK`] for each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    let found = find(text);
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let edits = found.into_iter().map(|it| (it.span, MASK.to_owned()));
    Cow::Owned(crate::text::splice(text, edits.collect()))
}

/// As [`mask`], without a copy where there is nothing to mask.
pub fn masked(text: String) -> String {
    match mask(&text) {
        Cow::Borrowed(_) => text,
        Cow::Owned(masked) => masked,
    }
}

/// Where the run of bytes that `belongs` accepts ends, from `start` on.
fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = &text.as_bytes()[start..];
    start + rest.iter().take_while(|byte| belongs(**byte)).count()
}
