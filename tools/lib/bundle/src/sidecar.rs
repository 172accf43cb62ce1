//! The file beside a page that holds its pinned claims, in OpenWiki's format.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use okf_stream::{Record, note};
use okf_text::hash::sha256;
use okf_text::paths;
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Others};
use crate::walk::{Ignores, Walk};
use crate::{Bundle, PageRef, Root, files};

/// The folder of the sidecars, at the root.
pub const FOLDER: &str = ".claims";
/// What OpenWiki records of a sidecar's claims as a whole. It refuses a sidecar in which these no longer fit them.
const OF_ALL_CLAIMS: [&str; 3] = ["verification", "sections", "bindings"];

/// The sidecar of a page, as a bundle path.
pub fn file_of(page: &str) -> String {
    format!("{FOLDER}/{}.json", paths::id(page))
}

/// The page whose sidecar or ledger this bundle path is.
pub fn page_of(file: &str) -> Option<String> {
    let inner = file.strip_prefix(FOLDER).or(file.strip_prefix(".ledger"))?;
    let id = inner.strip_prefix('/')?.strip_suffix(".json")?;
    Some(format!("{id}.md"))
}

/// The sidecars on disk, each by the page that it belongs to.
pub fn pages_with_sidecars(root: &Root) -> Vec<String> {
    pages_under(root, FOLDER)
}

/// The pages that have a JSON file in a folder that mirrors the wiki.
pub(crate) fn pages_under(root: &Root, folder: &str) -> Vec<String> {
    let dir = root.path(folder);
    if !dir.is_dir() {
        return Vec::new();
    }
    let found = Walk::plain(&dir, &Ignores::above(&dir, &dir, &[]));
    found
        .filter_map(|file| Some(format!("{}.md", file.strip_suffix(".json")?)))
        .collect()
}

/// The pages below a folder that are gone, and have left their sidecars behind.
pub fn without_pages(folder: &PageRef) -> Vec<PageRef> {
    let root = &folder.root;
    let mut pages = pages_with_sidecars(root);
    pages
        .retain(|page| paths::is_within(page, &folder.file) && files::is_missing(&root.path(page)));
    pages.retain(|page| !root.renames().values().any(|old| old == page));
    pages.into_iter().map(|page| root.page(page)).collect()
}

/// The sidecar or the ledger of a page, as `file_of` names those, if it has one. That may lie under a former name.
pub fn stored(root: &Root, page: &str, file_of: fn(&str) -> String) -> Option<String> {
    let existing = |page: &str| Some(file_of(page)).filter(|it| !files::is_missing(&root.path(it)));
    existing(page).or_else(|| existing(crate::renames::former_name(root, page)?))
}

/// What the sidecar or the ledger of a page holds; nothing if there is no such file.
pub(crate) fn load_beside<T: Default>(
    bundle: &Bundle,
    page: &str,
    file_of: fn(&str) -> String,
    parse: fn(&str) -> Result<T>,
) -> Result<T> {
    let Some(file) = &stored(&bundle.root, page, file_of) else {
        return Ok(T::default());
    };
    let path = bundle.root.path(file);
    let load = || {
        let mut below_root = path.ancestors().take(file.split('/').count());
        if below_root.any(Path::is_symlink) {
            bundle.root.permit(&path)?;
        }
        // A plan may have given it the page's own name.
        let bytes = bundle
            .store
            .read(file)
            .or_else(|error| bundle.store.read(&file_of(page)).map_err(|_| error));
        match bytes {
            // Or may delete it.
            Err(error) if files::is_absent(&error) => Ok(T::default()),
            bytes => parse(&files::decode(bytes?)?),
        }
    };
    load().with_context(|| bundle.root.show(file))
}

/// The stored form of the pinned claims of one page. Only [`Claims`](crate::Claims) changes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sidecar {
    schema_version: u32,
    page_version: String,
    pub claims: Vec<Claim>,
    #[serde(flatten)]
    others: Others,
}

impl Default for Sidecar {
    fn default() -> Sidecar {
        Sidecar {
            schema_version: 1,
            page_version: String::new(),
            claims: Vec::new(),
            others: Others::new(),
        }
    }
}

impl Sidecar {
    /// Reads the text of a sidecar.
    pub fn parse(text: &str) -> Result<Sidecar> {
        let text = text.trim_start_matches('\u{feff}');
        let sidecar: Sidecar = serde_json::from_str(text).map_err(|error| {
            let record = serde_json::from_str::<Record>(text).ok();
            match record.and_then(|record| record.get::<u32>("schemaVersion")) {
                Some(version) => {
                    anyhow!("not a claims sidecar of version {version} as we know it: {error}")
                }
                None => anyhow!("not a claims sidecar: {error}"),
            }
        })?;
        ensure!(
            sidecar.schema_version == 1,
            "schemaVersion {} is not known to this release",
            sidecar.schema_version
        );
        Ok(sidecar)
    }

    /// The sidecar of a page; an empty one if it has none.
    pub fn load(bundle: &Bundle, page: &str) -> Result<Sidecar> {
        load_beside(bundle, page, file_of, Sidecar::parse)
    }

    /// The text of the sidecar, for a page with this text.
    pub fn render(mut self, page_text: &str) -> Result<String> {
        self.page_version = format!("sha256:{}", sha256(page_text));
        Ok(serde_json::to_string_pretty(&self)? + "\n")
    }

    /// The sidecar of `page` with these claims; none if it has them already.
    pub(crate) fn with_claims(&self, page: &str, claims: Vec<&Claim>) -> Option<Sidecar> {
        let pairs = || self.claims.iter().zip(&claims);
        let says_the_same = self.claims.len() == claims.len()
            && pairs().all(|(old, new)| old.id == new.id && old.statement == new.statement);
        let cites_the_same = |(old, new): (&Claim, &&Claim)| {
            let mut pairs = old.citations.iter().zip(&new.citations);
            old.citations.len() == new.citations.len()
                && pairs.all(|(old, new)| old.is_same_pin(new))
        };
        if says_the_same && pairs().all(cites_the_same) {
            return None;
        }
        let mut others = self.others.clone();
        for key in OF_ALL_CLAIMS.into_iter().filter(|_| !says_the_same) {
            if others.shift_remove(key).is_some() {
                note(format!(
                    "{page}: its claims change, so OpenWiki's `{key}` goes; OpenWiki may ask for it anew"
                ));
            }
        }
        let claims = claims.into_iter().cloned().collect();
        Some(Sidecar {
            claims,
            others,
            ..Sidecar::default()
        })
    }
}
