//! An index that a formatter such as Prettier has been over is as current as it was.

use anyhow::Result;
use okf_bundle::{Bundle, Page};
use okf_edit::Plan;
use okf_text::markdown;

/// What an index says, whatever its bullets, wrapping and escapes: its words, and where its links lead.
pub fn content(index: &str) -> (String, Vec<String>) {
    let page = Page::parse(index.to_owned());
    let targets = page.links().iter().map(|link| link.href.clone());
    (markdown::gist(page.body_text()), targets.collect())
}

/// Plans an index. One that says this already keeps its bytes, and any other its bullets.
pub fn write(plan: &mut Plan, bundle: &Bundle, file: &str, new: String) -> Result<()> {
    let old = bundle.store.has(file).then(|| bundle.read(file).text);
    let text = match old.as_deref() {
        Some(old) if old == new || content(old) == content(&new) => old.to_owned(),
        Some(old) if old.contains("\n- [") && !old.contains("\n* [") => {
            new.replace("\n* [", "\n- [")
        }
        _ => new,
    };
    plan.write(file, text)
}
