//! A cup.

/// Its size in millilitres.
pub fn size() -> u32 {
    200
}
