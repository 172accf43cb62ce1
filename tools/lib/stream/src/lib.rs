//! The stream that joins all the tools: JSON lines in, JSON lines out, and three exit codes.

mod cli;
pub mod input;
pub mod jq;
pub mod limits;
mod output;
pub mod parallel;
pub mod process;
mod record;
mod status;
pub mod terminal;
pub mod time;

pub use cli::main;
pub use output::{Output, OutputArgs, Records};
pub use record::Record;
pub use status::{Exit, Refusal, note, trouble};
