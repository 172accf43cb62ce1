//! The token that pins evidence, byte for byte as OpenWiki writes it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FILE: &str = "repo-file-v1:sha256:";
const LINES: &str = "repo-lines-v1:sha256:";
/// The lines of context on each side.
pub const CONTEXT: usize = 3;

pub type Hash = [u8; 32];

pub fn hash(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// A token, read as far as checking it in place needs.
pub enum Version<'a> {
    File(Hash),
    /// The hash of the lines, and their encoded surroundings.
    Lines(Hash, &'a str),
}

/// What finds a block again. The keys are in the order of the format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    pub selected_line_count: usize,
    #[serde(with = "hex")]
    pub first_selected_line_hash: Hash,
    #[serde(with = "hex")]
    pub last_selected_line_hash: Hash,
    pub preceding_context_line_count: usize,
    #[serde(with = "hex")]
    pub preceding_context_hash: Hash,
    pub following_context_line_count: usize,
    #[serde(with = "hex")]
    pub following_context_hash: Hash,
}

/// A pinned block of lines.
pub struct Block {
    pub hash: Hash,
    pub shape: Shape,
}

impl Version<'_> {
    pub fn parse(token: &str) -> Option<Version<'_>> {
        let decode = |digits: &str| <Hash as hex::FromHex>::from_hex(digits).ok();
        if let Some(digits) = token.strip_prefix(FILE) {
            return decode(digits).map(Version::File);
        }
        let (digits, shape) = token.strip_prefix(LINES)?.split_once(':')?;
        Some(Version::Lines(decode(digits)?, shape))
    }
}

impl Block {
    pub fn decode(hash: Hash, shape: &str) -> Option<Block> {
        let shape: Shape = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(shape).ok()?).ok()?;
        let is_sane = (1..1 << 30).contains(&shape.selected_line_count)
            && shape.preceding_context_line_count <= CONTEXT
            && shape.following_context_line_count <= CONTEXT;
        is_sane.then_some(Block { hash, shape })
    }

    /// The block that a token pins, unless that is a whole file.
    pub fn of(token: &str) -> Option<Block> {
        match Version::parse(token)? {
            Version::Lines(hash, shape) => Block::decode(hash, shape),
            Version::File(_) => None,
        }
    }

    /// The token that pins this block.
    pub fn token(&self) -> Option<String> {
        let shape = URL_SAFE_NO_PAD.encode(serde_json::to_vec(&self.shape).ok()?);
        Some(format!("{LINES}{}:{shape}", hex::encode(self.hash)))
    }
}

/// The token that pins a whole file.
pub fn file_token(hash: Hash) -> String {
    format!("{FILE}{}", hex::encode(hash))
}
