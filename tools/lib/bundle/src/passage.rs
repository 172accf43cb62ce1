//! A part of a raw source, as it is searched beside the pages.

use crate::PageRef;

/// Some lines of a source's text.
pub struct Passage {
    /// The source's file, by its path from the wiki's root.
    pub at: PageRef,
    pub title: String,
    pub heading: Option<String>,
    pub lines: (usize, usize),
    /// The page, slide, sheet or time at which it stands in a converted file.
    pub place: Option<String>,
    pub text: String,
}
