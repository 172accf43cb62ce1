//! The command line that the tools share: their common flags, their `main`, and their allocator.
//!
//! No other library knows of clap. Each set of flags here turns into the plain options of one library, so a Rust
//! program can use that library without any of this.
//!
//! ```
//! use clap::Parser;
//!
//! #[derive(Parser)]
//! struct Args {
//!     #[command(flatten)]
//!     output: okf_cli::OutputArgs,
//! }
//!
//! let args = Args::parse_from(["okf-example", "--limit", "3"]);
//! assert_eq!(args.output.options().limit, Some(3));
//! ```

mod entry;
mod flags;

pub use entry::{main, one_of};
pub use flags::{
    Clock, EditArgs, OutputArgs, PageArgs, RecordArgs, RootArgs, RuleArgs, SemanticArgs, Shard,
    queries,
};
