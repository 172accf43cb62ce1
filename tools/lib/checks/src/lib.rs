//! Findings about a wiki: what is malformed (`okf-lint`), and what has been overtaken (`okf-stale`).

mod finding;
pub mod formats;
pub mod lint;
pub mod rules;
mod settings;
pub mod staged;
pub mod stale;

pub use finding::{Finding, FindingRecord, Severity};
pub use settings::{RuleArgs, Settings};
