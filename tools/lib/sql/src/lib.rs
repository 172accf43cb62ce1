//! Attested Computations: binding values, running the query, and proving that a figure came from it.
//!
//! One false accept shows a wrong figure with a badge on it, so whatever cannot be proved the same is refused.

pub mod attest;
mod compare;
mod contract;
mod dbt;
mod dialect;
mod figure;
mod lex;
pub mod run;
mod sqlite;
mod value;

pub use contract::bind;
