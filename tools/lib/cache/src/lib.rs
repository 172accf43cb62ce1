//! What was worked out from files, kept in the user's cache folder for as long as they do not change.
//!
//! A [`Shelf`] cuts a sorted list of files into runs, and stamps each run with the sizes, times and inodes of its
//! files. Whatever is stored for a run is given back only under the same stamp. A shelf that is off, missing, corrupt or
//! busy has nothing, so the same code does the work with and without it.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let shelf = okf_cache::Shelf::open(folder.path(), "lengths", &["a.md", "tea.md"]);
//! assert_eq!(shelf.map(|file| okf_cache::Fact::lasting(shelf.files()[file].len())), [4, 6]);
//! # anyhow::Ok(())
//! ```

mod cleared;
mod database;
mod memo;
pub mod postings;
mod shelf;
pub mod sketch;

pub use cleared::{Cleared, Stamp};
pub use memo::Memo;
pub use shelf::{Fact, Run, Shelf};
