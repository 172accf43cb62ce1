//! The stream that joins all the tools: JSON lines in, JSON lines out, and three exit codes.
//!
//! A [`Record`] keeps the keys that a tool does not know, so any tool can follow any other. A failure on one item goes
//! to [`trouble`], and the work goes on. Threads and child processes are here too, since every tool streams through them.
//!
//! ```
//! use okf_stream::{Record, jq::Filter};
//!
//! let mut record: Record = serde_json::from_str(r#"{"path":"tea.md","price":1.10}"#)?;
//! record.set("title", "Tea");
//! assert_eq!(record.to_string(), r#"{"path":"tea.md","price":1.10,"title":"Tea"}"#);
//! assert!(Filter::compile(".price > 1")?.accepts(record.to_string().as_bytes())?);
//! # anyhow::Ok(())
//! ```

mod cache;
pub mod input;
pub mod jq;
pub mod json;
mod output;
pub mod parallel;
pub mod process;
mod record;
pub mod status;
pub mod terminal;
pub mod user_cache;

pub use cache::Cache;
pub use output::{Output, OutputOptions, Records};
pub use record::Record;
pub use status::{Exit, Refusal, note, trouble};
