//! The hashes of the sources that have been withdrawn, by which they are not taken in again.
//!
//! Each withdrawal has a file of its own, so that two branches never conflict.

use std::collections::BTreeMap;

use okf_text::hash::sha256;
use okf_text::{limits, text};

use super::{Found, content};
use crate::{Root, files, ledger};

/// The folder of those files, at the root.
pub const FOLDER: &str = ".withdrawn";

/// For each hash, the file that has it, as a bundle path.
#[derive(Debug, Default, Hash)]
pub struct Withdrawn(BTreeMap<String, String>);

/// The file for the withdrawal of the source that was known by this name.
pub fn file_for(source: &str) -> String {
    format!("{FOLDER}/{}", ledger::key(source))
}

/// The hash of a text, however it is wrapped or spaced.
pub fn hash_of_words(text: &str) -> String {
    sha256(text::one_line(text))
}

impl Withdrawn {
    pub(crate) fn load(root: &Root) -> Withdrawn {
        let mut hashes = BTreeMap::new();
        for (file, text) in files::texts_in(root, FOLDER, limits::FRONTMATTER) {
            let own = text
                .lines()
                .filter_map(|it| it.trim().strip_prefix("sha256:"));
            hashes.extend(own.map(|hash| (hash.to_owned(), file.clone())));
        }
        Withdrawn(hashes)
    }

    /// The withdrawal that keeps out a file with these bytes.
    pub fn of_file(&self, bytes: &[u8]) -> Option<&String> {
        let hashes = (!self.0.is_empty()).then(|| content::hashes_of(bytes))?;
        hashes.iter().find_map(|it| self.0.get(it))
    }

    /// Whether one keeps out this file.
    pub fn keeps_out(&self, root: &Root, found: &Found) -> bool {
        !self.0.is_empty() && found.read(root).is_ok_and(|it| self.of_file(&it).is_some())
    }

    /// Whether no source has been withdrawn.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The withdrawal that keeps out a text with this hash, also if it has been saved anew.
    pub fn of_text(&self, text: &str, hash: &str) -> Option<&String> {
        let by_words = || (!self.0.is_empty()).then(|| self.0.get(&hash_of_words(text)))?;
        self.0.get(hash).or_else(by_words)
    }
}
