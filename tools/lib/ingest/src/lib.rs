//! From files to pages, with no writer: [`chunk`] cuts, [`ground`] ties claims to lines, and [`draft`] writes.
//!
//! The stages are separate programs, so that a model can stand between any two, and [`records`] is what passes between
//! them. [`source`] gives the text of a file, and [`reference`] keeps the page that records it.
//!
//! ```
//! use okf_ingest::source::table::Table;
//!
//! let table = Table::parse("Prices\n\ntea;euros\nSencha;4,50\n");
//! assert_eq!(table.as_markdown(1..=4), "Prices\n\n| tea | euros |\n|---|---|\n| Sencha | 4,50 |\n");
//! ```

pub mod catalogue;
pub mod chunk;
pub mod draft;
pub mod ground;
mod import;
mod inert;
mod layout;
pub mod module;
pub mod records;
pub mod reference;
mod sections;
pub mod source;
