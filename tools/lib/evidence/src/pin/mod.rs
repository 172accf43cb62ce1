//! `okf-pin`: adding claims, and keeping them on their evidence.

mod add;
mod update;

pub use add::{Wanted, add};
pub use update::{Order, Request, Requests, update};
