//! `okf-pin`: adding claims, and keeping them on their evidence.

mod add;
mod request;
mod update;

pub use add::{Wanted, add};
pub use request::{Order, requests};
pub use update::update;
