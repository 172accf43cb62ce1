//! Calls to language models: one record, one short call, one validated answer.

mod ask;
mod budget;
mod cache;
mod client;
mod doctor;
mod embed;
mod endpoint;
mod failure;
mod http;
mod pool;
mod prompt;
mod protocol;
mod subject;
mod tasks;

pub use ask::{AskArgs, ask};
pub use client::{Client, ModelArgs};
pub use doctor::doctor;
pub use prompt::{Prompt, PromptArgs};
pub use tasks::{Task, answer_records, embed_records};
