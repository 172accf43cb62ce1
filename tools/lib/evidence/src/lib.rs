//! Claims, and the hashed lines that they are pinned to.
//!
//! [`claims_of`] joins the citations of a page with its sidecar. A [`Checker`] says whether each piece of evidence still
//! stands, and follows it if it has moved. None of this needs a model.
//!
//! ```
//! use okf_evidence::Source;
//!
//! let token = Source::new(b"Tea\nShipping is free.\n".to_vec()).pin(Some((2, 2))).unwrap();
//! let edited = Source::new(b"Tea\nA new line.\nShipping is free.\n".to_vec());
//! assert_eq!(edited.find(&token, 2), Some((3, 3)));
//! ```

pub mod audit;
mod checker;
mod citations;
mod claims;
mod history;
mod locate;
mod original;
pub mod pin;
mod provenance;
pub mod quote;
pub mod report;
pub mod resource;
pub mod review;
mod setting;
mod source;
mod standing;
pub mod support;
mod version;

pub use checker::{Checker, Found, State};
pub use claims::{Claim, Piece, Problem, claims_of, detached, join};
pub use original::is_recorded_file;
pub use resource::Lines;
pub use source::Source;
pub use standing::{Assessor, Doubt, Standing};
