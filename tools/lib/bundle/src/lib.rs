//! Reading a wiki: where it is, which files are its pages, and what they say.

pub mod catalog;
pub mod computation;
pub mod config;
pub mod contradiction;
pub mod files;
pub mod git;
pub mod graph;
pub mod links;
pub mod markdown;
pub mod meta;
mod names;
pub mod narrow;
mod page;
pub mod paths;
mod root;
mod select;
pub mod sidecar;
pub mod text;
pub mod tokens;
pub mod walk;
pub mod yaml;

pub use catalog::{Bundle, Bundles};
pub use page::{Page, PageError, PageRef, Place};
pub use root::{Root, RootArgs, Roots, is_root};
pub use select::{PageArgs, Part, Scope, Selection};
