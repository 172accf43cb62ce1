//! Raw sources as files: where they lie, in folders, archives and exports, and what each is known by.

pub mod archive;
pub mod export;
mod find;

pub use find::{Found, Survey, file_of, path_of};

/// What marks the page of a source.
pub const IS_RECORD: &str = "x-okf-source";
/// What marked it in format 0.1. The page loses this key when it is next written.
pub const CHUNKS: &str = "chunks";
/// On the page of a section: which section of which source it is.
pub const SECTION: &str = "x-okf-section";
/// On the page of a source: the hash of the file that its text was converted from.
pub const FILE_HASH: &str = "x-okf-file-hash";
/// On the page of an exported source: the operand under which it was found.
pub const EXPORTED_IN: &str = "x-okf-exported-in";

/// The folder of the pages that record sources. A vault's own `References` serves, since on many file systems the two
/// would be one.
pub fn references_folder(root: &crate::Root) -> &'static str {
    const USUAL: &str = "references";
    if root.path(USUAL).is_dir() || !root.path("References").is_dir() {
        USUAL
    } else {
        "References"
    }
}

/// What the page of a source says of where that is.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct SourcePage {
    /// What the source is known by.
    pub source: String,
    /// The `repo://` resource that claims are pinned to.
    pub resource: Option<String>,
    pub exported_in: Option<String>,
}

impl SourcePage {
    /// None for any other page.
    pub fn of(page: &crate::Page) -> Option<SourcePage> {
        let field = |key| page.front.text_of(key).map(str::to_owned);
        Some(SourcePage {
            source: page.records_source().then(|| field("source"))??,
            resource: field("resource"),
            exported_in: field(EXPORTED_IN),
        })
    }
}
