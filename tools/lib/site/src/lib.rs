//! `okf-site`: some pages of a wiki as plain files that any browser can read, with their evidence.
//!
//! `gate.rs` says which pages, pictures and lines of sources may be published, and `clean.rs` takes out of a page what
//! may not. All that is written is made from what those two let in. The templates, the style and the script are under
//! `assets/`.
//!
//! ```
//! use okf_bundle::{Operands, Scope};
//!
//! let (wiki, out) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(wiki.path().join("sencha.md"), "A *steamed* tea.")?;
//! let pages = Operands { paths: vec![wiki.path().into()], ..Operands::default() }.drain(Scope::Concepts)?.pages();
//! okf_site::build(pages, out.path(), &okf_site::Options::default())?;
//! assert!(std::fs::read_to_string(out.path().join("sencha.html"))?.contains("<em>steamed</em>"));
//! # anyhow::Ok(())
//! ```

mod article;
mod attachments;
mod badge;
mod body;
mod clean;
mod comments;
mod differences;
mod disputes;
mod entry;
mod evidence;
mod fields;
mod gate;
mod health;
mod home;
mod html;
mod lists;
mod navigation;
mod out;
mod recent;
mod reserved;
mod review;
mod search;
mod site;
mod templates;
mod trust;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use okf_bundle::{Bundle, PageRef};
use okf_evidence::Assessor;
use okf_stream::jq::Filter;
use okf_stream::{note, parallel};

use gate::Gate;
use out::Out;
use site::Site;
use templates::Printer;

/// What is published.
#[derive(Default)]
pub struct Options {
    /// The name of the site; by default that of the project's folder.
    pub title: Option<String>,
    /// The address at which the site will stand, for the feed.
    pub url: Option<String>,
    pub review: bool,
    pub no_evidence: bool,
    /// Whether pages that hold a whole source are published.
    pub imports: bool,
    pub drafts: bool,
    /// Chooses among the pages, as `okf-front --standing` prints them.
    pub filter: Option<Filter>,
    /// The most pages to publish.
    pub limit: Option<usize>,
    pub now: jiff::Timestamp,
}

/// Writes the site. Gives each page that is in it, with its file there.
pub fn build(
    pages: Vec<PageRef>,
    folder: &Path,
    options: &Options,
) -> Result<Vec<(PageRef, String)>> {
    let root = pages.first().map(|at| at.root.clone());

    let Some(root) = root else {
        note("no page was given, so the site is empty");
        return Out::open(folder, None)?.finish().map(|()| Vec::new());
    };
    ensure!(
        pages.iter().all(|at| Arc::ptr_eq(&at.root, &root)),
        "a site is of one wiki; name its folder with --root"
    );
    let (bundle, assessor) = (Bundle::open(&root), Assessor::new(options.now));
    let gate = Gate::new(&bundle, assessor.checker(), options)?;
    let out = Out::open(folder, Some(&root))?;
    // The libraries for formulas and diagrams recurse as deep as their input is nested.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(64 << 20);
    pool.build()?.install(|| {
        let site = Site::read(&bundle, &assessor, &gate, pages);
        write(&site, &out)?;
        gate.account();
        let published = site.entries.into_iter();
        Ok(published.map(|entry| (entry.at, entry.address)).collect())
    })
}

fn write(site: &Site, out: &Out) -> Result<()> {
    let printer = Printer::new(site, out)?;
    let numbers = (0..site.entries.len()).collect();
    let written = parallel::map(numbers, |number| article::write(&printer, number));
    let (texts, tallies): (Vec<_>, Vec<_>) = written.into_iter().collect::<Result<_>>()?;
    search::write(site, &texts, out)?;
    lists::write_all(&printer)?;
    home::write(&printer, &tallies)?;
    if site.options.review {
        review::write(&printer)?;
    }
    out.finish()
}
