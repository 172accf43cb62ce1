//! Sources of every kind, cut into passages for a search.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Passage, Root};
use okf_stream::{note, parallel, trouble};
use okf_text::paths;

use super::convert::Converters;
use super::{Document, Found, Survey, cut};

const TOKENS: usize = 300;

/// The passages of the sources that some operands name or hold. A file that cannot be read as text is named on stderr.
pub fn passages(root: &Arc<Root>, operands: &[PathBuf]) -> Result<Vec<Passage>> {
    let mut survey = Survey::new(root, &|_| false, false);
    for operand in operands {
        operand
            .metadata()
            .with_context(|| operand.display().to_string())?;
        survey.add(&paths::normalise(&std::path::absolute(operand)?));
    }
    let converters = Converters::downstream()?;
    let of_source = |found: &Found| {
        let at = root.page(paths::between(&root.dir, &found.path(root)));
        let document = Document::open(root, found, &converters).map_err(|error| {
            let say = if okf_bundle::files::is_disk_failure(&error) {
                trouble
            } else {
                note
            };
            say(format!("{}: {error:#}", at.path()));
        });
        let Ok(document) = document else {
            return Vec::new();
        };
        let passage = |piece: cut::Piece| Passage {
            at: at.clone(),
            title: document.title.clone(),
            place: document.place_of(piece.lines),
            heading: piece.heading,
            lines: piece.lines,
            text: piece.text,
        };
        cut::cut(&document, TOKENS)
            .into_iter()
            .map(passage)
            .collect()
    };
    Ok(parallel::map(survey.sources().collect(), of_source)
        .into_iter()
        .flatten()
        .collect())
}
