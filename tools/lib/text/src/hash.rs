//! Hashes that are the same in every release and on every machine.

use sha2::{Digest, Sha256};

/// Lowercase hexadecimal SHA-256.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A number for a text, to choose among texts in a way that never changes.
pub fn fixed_hash(text: &str) -> u64 {
    Sha256::digest(text)
        .iter()
        .take(8)
        .fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}
