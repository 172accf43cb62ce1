//! Changes to a wiki. Editors plan them, and the writer alone applies them.
//!
//! An editor reads through a [`Plan`], which remembers the hash of each file, and ends with a [`Change`]. The
//! [`Writer`] lands a change whole or not at all, and keeps what it replaced. Edits are splices, so the bytes that they
//! do not concern stay as they are.
//!
//! ```
//! use okf_bundle::{RootOptions, Roots};
//! use okf_edit::{Plan, Writer, front};
//!
//! let folder = tempfile::tempdir()?;
//! let root = Roots::new(&RootOptions::default())?.of(folder.path(), None)?;
//! let mut plan = Plan::new(&root);
//! plan.write("tea.md", front::set("---\ntype: Note # kept\n---\n", "title", "Tea")?)?;
//! let change = plan.into_change("create tea");
//! Writer::lock(&[root.clone()])?.apply(change.into_iter().collect(), okf_text::time::now());
//! assert_eq!(std::fs::read_to_string(root.path("tea.md"))?, "---\ntype: Note # kept\ntitle: Tea\n---\n");
//! # anyhow::Ok(())
//! ```

mod change;
pub mod cite;
pub mod diff;
mod editor;
pub mod front;
mod guard;

pub mod journal;
pub mod log;
pub mod mv;
mod plan;
mod privacy;
pub mod prose;
pub mod put;
pub mod region;
pub mod rm;
pub mod set;
pub mod threeway;
mod transaction;
mod writer;

pub use change::{Action, Change, WITHDRAW};
pub use editor::{EditOptions, Editor, Stamp};
pub use guard::{ensure_linkable, writable};
pub use plan::Plan;
pub use writer::{Outcome, Writer};

/// A span of a text, and what takes its place.
type Splice = (std::ops::Range<usize>, String);
