//! Raw sources: finding them, getting their text whatever their format, and cutting it.

mod code;
pub mod convert;
pub mod cut;
mod document;
mod messages;
mod passages;
mod readings;
pub mod table;
mod usual;

pub use document::{Document, Skipped, name_in_words, path_as_title};
pub(crate) use document::{hash_of_text, outline_of};
pub use okf_bundle::sources::export::is_export_key;
pub use okf_bundle::sources::{Found, Survey, file_of, path_of};
pub use okf_text::messages::Messages;
pub use passages::passages;
pub use usual::usual_places;
pub mod places;
