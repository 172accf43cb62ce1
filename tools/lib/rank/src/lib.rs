//! Finding and arranging pages: search, context packs, indexes and groups.
//!
//! Everything is worked out from the files as they are now, so there is no index to build or to go out of date.
//!
//! ```
//! use okf_bundle::{Operands, Scope};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("sencha.md"), "A steamed green tea.")?;
//! std::fs::write(folder.path().join("assam.md"), "A black tea.")?;
//! let pages = Operands { paths: vec![folder.path().into()], ..Operands::default() }.stream(Scope::Concepts)?;
//! let hits = okf_rank::search::search(&["steaming".into()], pages, 10, None, okf_text::time::now())?;
//! assert_eq!(serde_json::to_value(&hits)?[0]["id"], "sencha");
//! # anyhow::Ok(())
//! ```

pub mod group;
pub mod index;
pub mod pack;
pub mod search;
pub mod semantic;
