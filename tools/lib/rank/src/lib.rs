//! Finding and arranging pages: search, context packs, indexes, groups, and statements that may conflict.

pub mod analyse;
pub mod group;
pub mod index;
pub mod pack;
pub mod pairs;
pub mod search;
pub mod semantic;
