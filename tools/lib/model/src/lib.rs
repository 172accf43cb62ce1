//! Calls to language models: one record, one call, one validated answer.
//!
//! A [`Prompt`] is filled from a record. A [`Client`] sends it to a server or a command, within its [`Caps`], and asks
//! again until the reply fits the schema. This is the only crate that uses the network.
//!
//! ```
//! use okf_model::{Prompt, Task};
//!
//! let prompt = Prompt::parse(Task::Judge.prompt_file().unwrap())?;
//! let pair = r#"{"statement": "Tea is free.", "other": {"statement": "Tea costs 2 euros."}}"#;
//! assert!(prompt.question(pair)?.unwrap().user.contains("Tea costs 2 euros."));
//! # anyhow::Ok(())
//! ```

mod ask;
mod budget;
mod cache;
mod client;
mod compile;
mod doctor;
mod embed;
mod endpoint;
mod failure;
mod http;
mod hub;
mod inference;
mod local;
mod pool;
mod prompt;
mod protocol;
mod quirks;
mod records;
mod room;
mod subject;
mod task;

pub use ask::{AskOptions, ask};
pub use budget::Caps;
pub use client::{Client, ModelOptions};
pub use compile::Loop;
pub use doctor::doctor;
pub use prompt::{Prompt, Question};
pub use records::{answer_records, embed_records};
pub use task::Task;
