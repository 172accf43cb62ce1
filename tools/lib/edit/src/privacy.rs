//! What is private stays so when an editor puts it somewhere else.

use anyhow::Result;
use okf_bundle::Page;
use okf_bundle::audience::{self, Audience};
use okf_text::yaml::Node;

use crate::{Stamp, front};

/// Whether a page is private, by its marks or by its folder.
pub fn is_private(page: &Page, file: &str, stamp: &Stamp) -> bool {
    page.audience(stamp.at).max(audience::of_path(file)) == Audience::Private
}

/// The text of a page that takes its content from another, marked private if that one is.
pub fn carried(mut text: String, from: &Page, file: &str, stamp: &Stamp) -> Result<String> {
    let lacks_mark = |text: &String| !is_private(&Page::parse(text.clone()), "", stamp);
    if !is_private(from, file, stamp) || !lacks_mark(&text) {
        return Ok(text);
    }
    for (key, value) in from.private_marks(stamp.at) {
        if key != "tags" {
            text = front::set(&text, key, value.clone())?;
        }
    }
    if lacks_mark(&text) {
        text = front::set(&text, "private", Node::plain("true"))?;
    }
    Ok(text)
}
