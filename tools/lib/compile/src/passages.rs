//! The passages of a source, as a ledger knows them. Those of a large one are cached.

use okf_bundle::Root;
pub use okf_bundle::sources::passages::{Passage, of, ranges, unread};
use okf_cache::{Fact, Shelf};
use okf_ingest::source::Document;
use okf_text::hash::fixed_hash;

/// From this size on, a text is cut once and not for each of its many tasks.
const LARGE: usize = 200_000;

pub fn of_source(root: &Root, document: &Document) -> Vec<Passage> {
    let Document {
        text, found, hash, ..
    } = document;
    if text.len() < LARGE {
        return of(text);
    }
    let files = [found.location()];
    let shelf = Shelf::of_large(&root.project, "passages", &files, fixed_hash(hash));
    shelf
        .map(|_| Fact::lasting(of(text)))
        .pop()
        .unwrap_or_default()
}
