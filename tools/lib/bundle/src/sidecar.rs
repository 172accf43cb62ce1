//! The file beside a page that holds its pinned claims, in OpenWiki's format.

use anyhow::{Context, Result, ensure};
use okf_stream::Record;
use okf_text::hash::sha256;
use okf_text::{limits, paths};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Root, files};

/// The folder of the sidecars, at the root.
pub const FOLDER: &str = ".claims";

/// The sidecar of a page, as a bundle path.
pub fn file_of(page: &str) -> String {
    format!("{FOLDER}/{}.json", paths::id(page))
}

/// The page whose sidecar or ledger this bundle path is.
pub fn page_of(file: &str) -> Option<String> {
    let inner = file.strip_prefix(FOLDER).or(file.strip_prefix(".ledger"))?;
    Some(format!(
        "{}.md",
        inner.strip_prefix('/')?.strip_suffix(".json")?
    ))
}

/// The `repo://` resource for a path from the project. Segments are encoded as JavaScript's `encodeURIComponent` does.
pub fn resource_of(path: &str) -> String {
    use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'!')
        .remove(b'~')
        .remove(b'*')
        .remove(b'\'')
        .remove(b'(')
        .remove(b')');
    format!(
        "repo://{}",
        percent_encoding::utf8_percent_encode(path, ENCODED)
    )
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
    let found = crate::walk::Walk::plain(&dir, &crate::walk::Ignores::above(&dir, &dir, &[]));
    found
        .filter_map(|file| Some(format!("{}.md", file.strip_suffix(".json")?)))
        .collect()
}

/// The pages below a folder that are gone, and have left their sidecars behind.
pub fn without_pages(folder: &crate::PageRef) -> Vec<crate::PageRef> {
    let below = pages_with_sidecars(&folder.root)
        .into_iter()
        .filter(|page| paths::is_within(page, &folder.file));
    below
        .filter(|page| files::is_missing(&folder.root.path(page)))
        .map(|page| folder.root.page(page))
        .collect()
}

/// Keys that a later version of the format added. They are written back as they came.
type Others = serde_json::Map<String, Value>;

/// The claims of one page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sidecar {
    schema_version: u32,
    page_version: String,
    pub claims: Vec<Claim>,
    #[serde(flatten)]
    others: Others,
}

/// A statement with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub id: String,
    pub statement: String,
    pub evidence: Vec<Evidence>,
    #[serde(flatten)]
    others: Others,
}

/// Lines of a file, and their hashes when they were pinned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub resource: String,
    pub version: String,
    #[serde(flatten)]
    others: Others,
}

impl Evidence {
    /// Evidence at a `repo://` resource.
    pub fn new(resource: String, version: String) -> Evidence {
        Evidence {
            resource,
            version,
            others: Others::new(),
        }
    }
}

/// How a claim stands to the text of its page. The format has no key for this, so the first digits of the id say it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    /// `okf-draft` wrote the sentence, and may replace it.
    Drafted,
    /// The sentence stood in the page when it was pinned, and is someone else's.
    Pinned,
    /// The statement stood in the page as a part of a sentence, or as several.
    Excerpt,
    /// The statement need not stand in the page.
    Loose,
}

impl Tie {
    fn prefix(self) -> &'static str {
        match self {
            Tie::Drafted => "claim_0cfd2af7",
            Tie::Pinned => "claim_0cf91ace",
            Tie::Excerpt => "claim_0cfe8ce2",
            Tie::Loose => "claim_",
        }
    }
}

impl Claim {
    /// The id that a statement gets on a page: the same each time, and different on every other page.
    pub fn id_for(tie: Tie, page: &str, statement: &str) -> String {
        let mut id = format!("{}{}", tie.prefix(), sha256(format!("{page}\0{statement}")));
        id.truncate("claim_".len() + 32);
        id
    }

    /// A new claim on `page`.
    pub fn new(tie: Tie, page: &str, statement: &str, evidence: Vec<Evidence>) -> Claim {
        Claim {
            id: Claim::id_for(tie, page, statement),
            statement: statement.to_owned(),
            evidence,
            others: Others::new(),
        }
    }

    /// How the claim stands to its page.
    pub fn tie(&self) -> Tie {
        [Tie::Drafted, Tie::Pinned, Tie::Excerpt]
            .into_iter()
            .find(|tie| self.id.starts_with(tie.prefix()))
            .unwrap_or(Tie::Loose)
    }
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
            let version = serde_json::from_str::<Record>(text)
                .ok()
                .and_then(|it| it.get::<u32>("schemaVersion"));
            anyhow::anyhow!(
                "not a claims sidecar{}: {error}",
                version.map_or(String::new(), |it| format!(
                    " of version {it} as we know it"
                ))
            )
        })?;
        ensure!(
            sidecar.schema_version == 1,
            "schemaVersion {} is not known to this release",
            sidecar.schema_version
        );
        Ok(sidecar)
    }

    /// The sidecar of a page on disk; an empty one if it has none.
    pub fn load(root: &Root, page: &str) -> Result<Sidecar> {
        let file = file_of(page);
        let path = root.path(&file);
        let read = || {
            if path.symlink_metadata()?.is_symlink() {
                root.permit(&path)?;
            }
            Sidecar::parse(&files::decode(files::read(&path, limits::LINE)?)?)
        };
        match read() {
            Err(error) if files::is_absent(&error) => Ok(Sidecar::default()),
            result => result.with_context(|| root.show(&file)),
        }
    }

    /// The text of the sidecar, for a page with this text.
    pub fn render(mut self, page_text: &str) -> Result<String> {
        self.page_version = format!("sha256:{}", sha256(page_text));
        Ok(serde_json::to_string_pretty(&self)? + "\n")
    }

    /// Drops the record that these claims were verified, for when they are no longer the same claims.
    /// Says whether there was one.
    pub fn void_verification(&mut self) -> bool {
        self.others.shift_remove("verification").is_some()
    }
}
