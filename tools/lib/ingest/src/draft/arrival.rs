//! All the records that arrived of one source.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use okf_bundle::Root;
use okf_stream::trouble;
use okf_text::paths;

use crate::catalogue::{Catalogue, Entry, Reference};
use crate::records::{About, Answered, Concept};

pub struct Arrival<'a> {
    pub source: About,
    /// The page that records it.
    pub page: String,
    pub known: Option<&'a Reference>,
    /// The pages that cite it already.
    pub citing: Vec<&'a Entry>,
    /// Its sections in order, and last the record of the source itself.
    pub concepts: Vec<Concept>,
    /// Whether it becomes one page, and not a page for each section.
    pub is_whole: bool,
    /// Whether it is as it was, and only the pages that cite it have changed.
    pub only_relists: bool,
}

impl<'a> Arrival<'a> {
    /// The arrival of each source. One that lacks a record is trouble, and is left out.
    pub fn gather(
        root: &Root,
        catalogue: &'a Catalogue,
        concepts: Vec<Concept>,
        whole: bool,
    ) -> Vec<Arrival<'a>> {
        let mut by_source = BTreeMap::<String, Vec<Concept>>::new();
        for concept in concepts {
            let file = concept.source.file.clone();
            by_source.entry(file).or_default().push(concept);
        }
        let arrival = |(file, concepts): (String, _)| {
            let shown = || root.show_path(&crate::source::path_of(root, &file));
            let arrival = Arrival::new(catalogue, concepts, whole).with_context(shown);
            arrival.map_err(trouble).ok()
        };
        by_source.into_iter().filter_map(arrival).collect()
    }

    fn new(
        catalogue: &'a Catalogue,
        mut concepts: Vec<Concept>,
        whole: bool,
    ) -> Result<Arrival<'a>> {
        concepts.sort_by_key(|it| (it.answered.is_some(), it.part));
        concepts.dedup_by(|a, b| a.part == b.part && a.source == b.source);
        let cut_short = "not done: the stream ended before this source did";
        let last = concepts.last().context(cut_short)?;
        let answered = last.answered.as_ref().context(cut_short)?;
        let Concept { source, id, .. } = last;
        ensure_complete(&concepts, source, answered)?;
        let known = catalogue.references.get(&source.file);
        let citing = known.map_or(Vec::new(), |known| catalogue.citing(known));
        let is_current_section = |page: &&Entry| page.is_section_page && !page.is_deprecated;
        let is_unchanged = source.hash.is_some() && known.is_some_and(|it| it.hash == source.hash);
        Ok(Arrival {
            source: source.clone(),
            page: known.map_or(format!("{id}.md"), |known| known.page.clone()),
            // A source that has its pages section by section keeps them, and they are kept true.
            is_whole: whole && !citing.iter().any(is_current_section),
            only_relists: answered.is_empty() && is_unchanged,
            known,
            citing,
            concepts,
        })
    }

    /// Plans its page with the names of its copies, if those have changed.
    pub fn name_copies(&self, plan: &mut okf_edit::Plan) -> Result<()> {
        if self.source.copies == self.known.map_or(&[][..], |it| &it.copies) {
            return Ok(());
        }
        crate::reference::name_copies(plan, &self.page, &self.source.copies)
    }

    /// Whether a page that cites it cites something else too.
    pub fn shares_page(&self) -> bool {
        self.citing.iter().any(|page| page.cites.len() > 1)
    }

    /// The sections that are to have pages of their own, each after its page.
    fn sections(&self) -> impl Iterator<Item = (String, &Concept)> {
        let has_page = |concept: &&Concept| concept.answered.is_none() && !self.is_whole;
        let sections = self.concepts.iter().filter(has_page);
        sections.map(|concept| (format!("{}.md", concept.id), concept))
    }

    /// The pages that it is to have.
    pub fn pages(&self) -> impl Iterator<Item = String> {
        let of_sections = self.sections().map(|(page, _)| page);
        of_sections.chain([self.page.clone()])
    }

    /// The pages that it may write on, in its own order, each with the sections that belong there.
    pub fn section_pages(&self) -> Vec<(String, Vec<&Concept>)> {
        let mut by_page = BTreeMap::<String, Vec<&Concept>>::new();
        for (page, concept) in self.sections() {
            by_page.entry(page).or_default().push(concept);
        }
        for page in &self.citing {
            by_page.entry(page.file.clone()).or_default();
        }
        let mut pages = Vec::from_iter(by_page);
        pages.sort_by_key(|(_, concepts)| concepts.first().map(|first| first.part));
        pages
    }
}

/// Fails unless these are all the records of one version of a source, and each names a page that may be written.
fn ensure_complete(concepts: &[Concept], source: &About, answered: &[Answered]) -> Result<()> {
    ensure!(
        concepts.iter().all(|concept| concept.source == *source),
        "it arrived in two versions; run okf-chunk again"
    );
    let arrived = concepts.len() - 1;
    let counts = answered.iter().map(|chunk| chunk.concepts);
    let expected = counts.fold(0, usize::saturating_add);
    ensure!(
        arrived == expected,
        "not done: only {arrived} of its {expected} sections arrived; the next ingest takes it up"
    );
    for Concept { id, .. } in concepts {
        let is_hidden = id.split('/').any(|part| part.starts_with('.'));
        let is_plain = paths::is_concept(&format!("{id}.md")) && !is_hidden;
        ensure!(is_plain, "`{id}` cannot be the id of a page");
    }
    Ok(())
}
