//! Claims, and the hashed lines that they are pinned to.

mod checker;
mod citations;
mod claims;
mod history;
mod locate;
pub mod pin;
pub mod quote;
pub mod report;
pub mod resource;
mod source;
mod version;

pub use checker::{Checker, Found, State};
pub use claims::{Claim, Piece, Problem, claims_of, detached};
pub use resource::Lines;
pub use source::Source;
