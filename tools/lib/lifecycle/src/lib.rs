//! What an owner does to the sources of a wiki: adds a [`note`], has some lines [`correct`]ed, or [`withdraw`]s one.
//! And what a reviewer answers on its site: [`review`].
//!
//! Each is one change, with the pages of the sources and the indexes in it. Moves are no command, and are followed by
//! the import.

pub mod caches;
mod correction;
mod naming;
mod own_source;
pub mod review;
pub mod withdraw;

pub use correction::correct;
pub use own_source::note;
