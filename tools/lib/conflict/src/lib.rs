//! Contradictions: finding the statements that may conflict, and keeping the flags that say so.
//!
//! [`pairs`] finds candidates, [`signals`] says how two statements differ, and [`lifecycle`] alone decides what becomes
//! of a flag. [`flags`] writes that into both pages. Reading flags is `okf_bundle::contradiction`, since every checker does.
//!
//! ```
//! use okf_conflict::signals::{self, Signal};
//!
//! let found = signals::of("Refunds take 30 days.", "Refunds take fourteen days.");
//! assert_eq!(found, [Signal::Number, Signal::NearIdentical]);
//! ```

pub mod flags;
pub mod holding;
pub mod judgements;
pub mod lifecycle;
mod likelihood;
pub mod pairs;
pub mod queue;
mod quoted;
mod reading;
mod said;
pub mod settling;
pub mod signals;
mod telling;

pub use quoted::Quoted;
