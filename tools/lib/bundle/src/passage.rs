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

impl Passage {
    /// The passage of which a search or recall has printed the record, if that was no page's.
    pub fn named_by(at: &PageRef) -> Option<Passage> {
        let record = at.record.as_ref()?;
        let is_of_source = record.text("from")? == "source";
        Some(Passage {
            lines: record.get("lines").filter(|_| is_of_source)?,
            text: record.text("text")?,
            at: at.clone(),
            title: record.text("title").unwrap_or_default(),
            heading: None,
            place: record.text("place"),
        })
    }
}
