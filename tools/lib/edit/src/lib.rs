//! Changes to a wiki. Editors plan them; the writer alone applies them.

mod change;
pub mod cite;
pub mod diff;
mod editor;
pub mod front;
mod guard;
pub mod init;
mod journal;
pub mod log;
pub mod mv;
mod plan;
pub mod prose;
pub mod put;
pub mod region;
pub mod rm;
pub mod set;
mod transaction;
mod writer;

pub use change::Change;
pub use editor::{EditArgs, Editor, Stamp, WRITERS};
pub use plan::Plan;
pub use writer::{Outcome, Writer};
