//! Attested Computations: binding values, running the query, and proving that a figure came from it.
//!
//! One false accept shows a wrong figure with a badge on it, so whatever cannot be proved the same is refused.
//! [`bind`] makes a run, [`run`] adds its receipt, and [`attest`] compares the receipt with the page.
//!
//! ```
//! use okf_bundle::{RootOptions, Roots};
//!
//! let folder = tempfile::tempdir()?;
//! let page = "---\ntype: Attested Computation\nruntime: sqlite\nparameters: [{name: year, type: integer}]\n---\n\
//!             ## Computation\n\n    SELECT :year\n";
//! std::fs::write(folder.path().join("year.md"), page)?;
//! let at = Roots::new(&RootOptions::default())?.locate(folder.path().join("year.md"), None)?;
//! assert!(okf_sql::bind(&at, &["year=2026".into()]).is_ok());
//! assert!(okf_sql::bind(&at, &["year=1; DROP TABLE orders".into()]).is_err());
//! # anyhow::Ok(())
//! ```

pub mod attest;
mod bind;
mod compare;
mod contract;
pub mod dbt;
mod dialect;
mod figure;
mod instants;
pub mod lex;
mod period;
mod receipt;
pub mod report;
pub mod run;
pub mod script;
mod sqlite;
pub mod tables;
mod value;

pub use bind::{bind, check_values};
pub use dialect::Dialect;
