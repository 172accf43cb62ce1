//! Raw sources: finding them, getting their text whatever their format, and cutting it.

mod archive;
pub(crate) mod code;
pub mod convert;
pub mod cut;
mod document;
mod export;
mod find;
mod passages;
pub mod table;

pub use document::{Document, Skipped, name_in_words, path_as_title};
pub use export::is_export_key;
pub use find::{Found, Survey, file_of, path_of, usual_places};
pub use passages::passages;
pub mod places;
