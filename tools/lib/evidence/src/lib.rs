//! Claims, and the hashed lines that they are pinned to.
//!
//! [`claims_of`] joins the marks of a page with its pinned claims. A [`Checker`] says whether each piece of evidence still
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
mod checked;
mod checker;
pub mod code;
mod displaced;
mod history;
mod locate;
mod marks;
mod original;
pub mod overruled;
pub mod pin;
mod provenance;
pub mod quote;
pub mod report;
mod reworded;
mod sentences;

pub mod review;
pub mod seal;
mod setting;
mod source;
mod standing;
mod struck;
mod struck_claims;
pub mod support;
mod version;

pub use checked::{Checked, Piece, Problem, check, claims_of};
pub use checker::{Checker, Found, State};
pub use displaced::{as_changed, displaced};
pub use history::committed;
pub use marks::{Uncited, uncite};
pub use original::is_recorded_file;
pub use reworded::{is_rewording, reworded};
pub use sentences::detached;
pub use setting::About;
pub use source::Source;
pub use standing::{Assessor, Doubt, Standing};
pub use struck_claims::as_it_stands;
