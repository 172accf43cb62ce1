//! Finding and arranging pages: search, context packs, indexes and groups.
//!
//! Everything is worked out from the files as they are now. A large wiki's words are cached, which changes no result.
//!
//! ```
//! use okf_bundle::{Operands, Scope};
//! use okf_rank::search::{Corpus, Search};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("sencha.md"), "A steamed green tea.")?;
//! std::fs::write(folder.path().join("assam.md"), "A black tea.")?;
//! let pages = Operands { paths: vec![folder.path().into()], ..Operands::default() }.drain(Scope::Concepts)?.pages();
//! let hits = Search { k: 10, ..Search::default() }.run(&["steaming".into()], &Corpus { pages, ..Corpus::default() })?;
//! assert_eq!(serde_json::to_value(&hits)?[0][0]["id"], "sencha");
//! # anyhow::Ok(())
//! ```

pub mod group;
pub mod index;
pub mod pack;
pub mod search;
pub mod semantic;
mod symbols;
