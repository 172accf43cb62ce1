//! The token that pins evidence, byte for byte as OpenWiki writes it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Lines;
use crate::source::Form;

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
        match token.strip_prefix(FILE) {
            Some(digits) => decode(digits).map(Version::File),
            None => token
                .strip_prefix(LINES)?
                .split_once(':')
                .and_then(|(digits, shape)| Some(Version::Lines(decode(digits)?, shape))),
        }
    }
}

impl Block {
    pub fn decode(hash: Hash, shape: &str) -> Option<Block> {
        let shape: Shape = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(shape).ok()?).ok()?;
        let is_sane = (1..1 << 30).contains(&shape.selected_line_count)
            && shape.preceding_context_line_count.max(shape.following_context_line_count) <= CONTEXT;
        is_sane.then_some(Block { hash, shape })
    }
}

/// The token for some lines of a file, or for all of it. None if the file has no such lines.
pub fn token(file: &Form, lines: Option<Lines>) -> Option<String> {
    let Some((from, end)) = lines else { return Some(format!("{FILE}{}", hex::encode(file.whole_hash()))) };
    let start = from.checked_sub(1).filter(|start| *start < end)?;
    let (before, after) = (start.min(CONTEXT), file.len().checked_sub(end)?.min(CONTEXT));
    let shape = Shape {
        selected_line_count: end - start,
        first_selected_line_hash: file.hash(start..from)?,
        last_selected_line_hash: file.hash(end - 1..end)?,
        preceding_context_line_count: before,
        preceding_context_hash: file.hash(start - before..start)?,
        following_context_line_count: after,
        following_context_hash: file.hash(end..end + after)?,
    };
    Some(format!(
        "{LINES}{}:{}",
        hex::encode(file.hash(start..end)?),
        URL_SAFE_NO_PAD.encode(serde_json::to_vec(&shape).ok()?)
    ))
}
