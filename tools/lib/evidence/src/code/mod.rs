//! Claims about code: what else they rest on, which changes leave them alone, and the names that they give.
//!
//! The state of a claim is told from hashes and indentation. What needs a grammar is done where a claim is pinned.

mod confirming;
mod growth;
pub mod implied;
pub mod names;
mod remarks;
mod said;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use okf_bundle::Root;
use okf_bundle::config::Config;
use okf_outline::Repository;
use okf_outline::tokens::Tokens;
use okf_stream::{Cache, note};
use okf_text::hash::fixed_hash;

pub use confirming::Lacking;
pub(crate) use growth::grown;

/// What `okf-code` has been asked.
#[derive(Default)]
pub(crate) struct Readings {
    tokens: Cache<u64, Tokens>,
    repositories: Cache<PathBuf, Repository>,
    line_counts: Cache<PathBuf, names::LineCounts>,
}

impl Readings {
    /// None unless there is a grammar for the file, and `okf-code` is at hand.
    fn tokens(&self, path: &Path, text: &str) -> Option<Arc<Tokens>> {
        let name = path.to_string_lossy();
        let read = || {
            let tokens = Tokens::read(&name, text);
            tokens
                .map_err(|it| note(format!("{it:#}")))
                .unwrap_or_default()
        };
        let is_code = okf_outline::kinds::is_code(&name);
        let key = || fixed_hash(&format!("{name}\0{text}"));
        let tokens = is_code.then(|| self.tokens.get(key(), read));
        tokens.filter(|it| it.outline.has_grammar)
    }

    /// All the code that a wiki is about.
    fn repository(&self, root: &Root) -> Arc<Repository> {
        self.repositories.get(root.dir.clone(), || {
            let config = Config::in_folder(&root.dir);
            let mut places = config.map(|it| it.sources).unwrap_or_default();
            places.extend(places.is_empty().then(|| ".".to_owned()));
            places.retain(|it| root.project.join(it).exists());
            Repository::read_or_note(&root.project, &places)
        })
    }
}
