//! Findings about a wiki: what is malformed (`okf-lint`), and what has been overtaken (`okf-stale`).
//!
//! [`rules`] names every kind of finding, and [`Settings`] gives each its level. [`staged`] runs either check on git's
//! index and keeps only what a commit brings in. Nothing here mends anything.
//!
//! ```
//! use okf_bundle::{Bundle, RootOptions, Roots};
//! use okf_checks::{RuleChoice, Settings, lint::Lint};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("tea.md"), "---\ntype: Note\n---\nSee [[Sencha]].\n")?;
//! let bundle = Bundle::open(&Roots::new(&RootOptions::default())?.of(folder.path(), None)?);
//! let settings = Settings::load(&bundle, &RuleChoice::default())?;
//! let findings = Lint { bundle: &bundle, settings: &settings, now: okf_text::time::now() }.run(&|_| true, true);
//! assert_eq!(findings[0].rule.name, "link-missing");
//! # anyhow::Ok(())
//! ```

mod finding;
pub mod formats;
pub mod lint;
pub mod rules;
mod settings;
pub mod staged;
pub mod stale;

pub use finding::{Finding, FindingRecord};
pub use rules::Severity;
pub use settings::{RuleChoice, Settings, parse_level, parse_rule};
