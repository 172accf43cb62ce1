//! From sources to pages (`chunk`, `ground`, `draft`), and from judgements to flags (`flag`).

mod catalogue;
pub mod chunk;
pub mod draft;
pub mod flag;
pub mod ground;
mod records;
mod source;
