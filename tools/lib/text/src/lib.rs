//! Text, YAML and Markdown: everything that can be known from a string, with no file, process or wiki.
//!
//! Whatever is parsed here keeps its place in the text, so that an editor can change one span and leave every other
//! byte alone. Whatever is written here goes through [`markdown::escape`], and so stays text.
//!
//! ```
//! use okf_text::markdown::{Body, escape};
//!
//! let text = "See [[Sencha]], but not `[[this]]`.";
//! let body = Body::scan(text, 0);
//! assert_eq!(body.links.len(), 1);
//! assert_eq!(&text[body.links[0].destination.clone()], "Sencha");
//! assert!(Body::scan(&escape::inline(text), 0).links.is_empty());
//! ```

pub mod analyse;
pub mod days;
pub mod encoding;
pub mod figures;
pub mod hash;
pub mod identifiers;
pub mod language;
pub mod limits;
pub mod markdown;
pub mod mentions;
pub mod messages;
pub mod negation;
pub mod paths;
pub mod period;
pub mod relative;
pub mod secrets;
pub mod sieve;
pub mod text;
pub mod time;
pub mod tokens;
pub mod vocabulary;
pub mod yaml;
