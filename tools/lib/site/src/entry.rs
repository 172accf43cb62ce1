//! A page that is published, and the steps by which it comes to be.

use okf_bundle::meta::PageRecord;
use okf_bundle::{Bundle, Page, PageRef};
use okf_evidence::{Assessor, Doubt, Standing, seal};
use okf_stream::trouble;
use okf_text::language::Language;
use okf_text::{paths, text};

use crate::clean::{self, Removed};
use crate::gate::{Gate, Reason};
use crate::site::OWN;
use crate::{Options, reserved};

/// A published page.
pub struct Entry {
    pub at: PageRef,
    /// As it may be published, and not as it is on disk.
    pub page: Page,
    pub removed: Removed,
    pub title: String,
    /// Its file in the site.
    pub address: String,
    pub standing: Standing,
    pub language: Language,
    /// That of the page on disk, if it can be reviewed here.
    pub seal: Option<String>,
    /// The published pages that it links to, and those that link to it.
    pub outgoing: Vec<usize>,
    pub incoming: Vec<usize>,
}

impl Entry {
    pub fn is_superseded(&self) -> bool {
        self.standing.doubts.contains(&Doubt::Superseded)
    }
}

/// Whether the site can have a page at this path.
pub fn has_place_for(at: &PageRef) -> bool {
    let is_taken = paths::is_within(&at.file, OWN);
    if is_taken {
        trouble(format!(
            "{}: left out, since the site keeps its own files in `{OWN}/`",
            at.path()
        ));
    }
    at.file.ends_with(".md") && !is_taken
}

/// Whether `--where` chooses a page. It sees all that `okf-front --standing` prints, or a filter such as
/// `.type != "Memo"` would be true of every page.
fn is_chosen(options: &Options, at: &PageRef, page: &Page, standing: &Standing) -> bool {
    options.filter.as_ref().is_none_or(|filter| {
        let record = at.record.clone().unwrap_or_default();
        let record = standing.onto(record.with(&PageRecord::new(at, page, options.now)));
        let chosen = filter.accepts(record.to_string().as_bytes());
        chosen
            .map_err(|error| trouble(format!("{}: --where: {error:#}", at.path())))
            .unwrap_or(false)
    })
}

/// A page as it is published, or else why it is not, with its path.
pub fn admit(
    at: PageRef,
    page: Page,
    bundle: &Bundle,
    assessor: &Assessor,
    gate: &Gate,
) -> Result<Entry, (Reason, String)> {
    let pass_gate = |page: &Page| match gate.reason_against(&at.file, page) {
        Some(reason) => Err((reason, at.path())),
        None => Ok(()),
    };
    pass_gate(&page)?;
    if paths::is_reserved(&at.file) && !paths::is_index(&at.file) && reserved::is_log(&page) {
        return Err((Reason::Log, at.path()));
    }
    let standing = assessor.standing_in(bundle, &at.file, &page);
    if !is_chosen(gate.options, &at, &page, &standing) {
        return Err((Reason::NotChosen, at.path()));
    }
    let is_reviewed =
        gate.options.review && paths::is_concept(&at.file) && !page.has_other_header();
    let seal = is_reviewed.then(|| seal::of_page(bundle, &at.file, &page));
    let had_front = page.front_span.is_some();
    let (page, removed) = clean::page(bundle, gate, &at.file, page);
    // Frontmatter below a comment becomes frontmatter only now.
    if !had_front {
        pass_gate(&page)?;
    }
    Ok(Entry {
        title: text::one_line(page.title(&at.file)),
        address: format!("{}.html", at.id()),
        language: page.language(bundle.root.language()).language,
        seal,
        outgoing: Vec::new(),
        incoming: Vec::new(),
        at,
        page,
        removed,
        standing,
    })
}
