//! The wiki on disk: where it is, which files are its pages, what they say, and where their links lead.
//!
//! [`Roots`] finds a [`Root`] from an operand, a [`Bundle`] lists the files below it, and a [`Page`] is one of them,
//! parsed as far as is asked. A bundle can also be read from git's index. Nothing here writes, or judges.
//!
//! ```
//! let page = okf_bundle::Page::parse("---\ntags: green, japan\n---\n# Sencha\n\nIt is steamed. It is rolled.\n".into());
//! assert_eq!(page.title("sencha.md"), "Sencha");
//! assert_eq!(page.tags(), ["green", "japan"]);
//! assert_eq!(page.statements()[1].text, "It is rolled.");
//! ```

pub mod absence;
mod anchors;
pub mod audience;
pub mod catalog;
mod claim;
pub mod claims;
pub mod computation;
pub mod config;
pub mod contradiction;
pub mod debt;
mod field_links;
pub mod figure;
pub mod files;
pub mod fingerprint;
pub mod git;
pub mod graph;
pub mod language;
pub mod ledger;
mod line_links;
pub mod links;
mod lookup;
pub mod mentions;
pub mod meta;
pub mod names;
pub mod objection;
mod page;
mod passage;
mod place;
pub mod renames;
pub mod resource;
mod root;
mod roots;
mod select;
pub mod sidecar;
pub mod sources;
mod statements;
pub mod table;
pub mod walk;
pub mod wordings;
pub mod wrapping;

pub use anchors::Anchors;
pub use catalog::{Bundle, Bundles};
pub use claim::{Author, Citation, Claim, Placement, Verdicts};
pub use claims::Claims;
pub use field_links::field_links;
pub use ledger::Ledger;
pub use line_links::LineLink;
pub use lookup::Matched;
pub use page::{Page, PageError, Version};
pub use passage::Passage;
pub use place::{PageRef, Place};
pub use resource::{Lines, Resource};
pub use root::{Root, STATE_FOLDER};
pub use roots::{RootOptions, Roots, is_marked, is_root};
pub use select::{Operands, Part, Scope, Selection};
pub use statements::Statement;
