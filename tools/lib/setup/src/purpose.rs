//! The purpose of a wiki: who reads it and what to keep. It stands in the conventions, which every brief quotes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use okf_bundle::language::PURPOSE;
use okf_bundle::{Page, files};
use okf_edit::region;
use okf_text::markdown::escape;
use okf_text::{limits, paths, secrets, text};

use crate::installer::{Installer, PLAIN};

/// A brief quotes only the start of the conventions, and there must be room for more than this.
const LONGEST: usize = 2000;

/// The paragraph that says a purpose.
pub fn paragraph(purpose: &str) -> Result<String> {
    let purpose = text::one_line(purpose);
    ensure!(
        !purpose.is_empty(),
        "--purpose needs some words: who reads the wiki, and what to keep"
    );
    ensure!(
        purpose.len() <= LONGEST,
        "--purpose has more than {LONGEST} bytes; write the rest into the conventions"
    );
    ensure!(
        secrets::find(&purpose).is_empty(),
        "--purpose has a secret in it"
    );
    Ok(format!("{PURPOSE}{}", escape::inline(&purpose)))
}

/// Puts that paragraph into the conventions of the wiki in `root`, which are started from `blank` if there are none.
pub fn record(root: &Path, paragraph: &str, blank: &str, installer: &mut Installer) -> Result<()> {
    let mut files = paths::CONVENTIONS.iter().map(|name| root.join(name));
    let path = files
        .find(|it| it.exists())
        .unwrap_or(root.join(paths::CONVENTIONS[0]));
    let shown = || path.display().to_string();
    ensure!(
        !path.is_symlink(),
        "{}: refused, it is a symbolic link",
        shown()
    );
    let old = match path.exists() {
        true => files::read_text(&path, limits::PAGE).with_context(shown)?,
        false => blank.to_owned(),
    };
    let page = Page::parse(old);
    let mut blocks = page.body().blocks.iter();
    let new = match blocks.find(|it| page.text[it.span.clone()].starts_with(PURPOSE)) {
        Some(own) => {
            let end = page.text[..own.span.end].trim_end().len();
            text::splice(
                &page.text,
                vec![(own.span.start..end, paragraph.to_owned())],
            )
        }
        None => {
            let title = page.opening_heading().and(page.body().headings.first());
            region::insert_blocks(
                &page.text,
                title.map_or(page.body_start, |it| it.span.end),
                paragraph,
            )
        }
    };
    if new != page.text {
        installer.write(&path, &new, PLAIN)?;
    }
    Ok(())
}
