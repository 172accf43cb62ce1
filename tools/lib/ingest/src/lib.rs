//! From sources to pages, chunk by chunk: [`chunk`] cuts, [`ground`] ties claims to lines, and [`draft`] writes.
//!
//! The stages are separate programs, so that a model can stand between any two. [`records`] is what passes between them.
//!
//! ```
//! let claim = r#"{"statement": "Shipping is free.", "lines": [3, 3]}"#;
//! let claim: crate::records::Claim = serde_json::from_str(claim)?;
//! assert_eq!(claim.shape, crate::records::Shape::Paragraph);
//! # anyhow::Ok(())
//! ```

mod catalogue;
pub mod chunk;
pub mod draft;
pub mod ground;
pub mod records;
mod source;
