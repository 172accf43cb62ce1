//! All the records that arrived of one source.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use okf_bundle::Root;
use okf_stream::trouble;
use okf_text::paths;

use crate::catalogue::{Catalogue, Entry, Reference};
use crate::records::{About, Concept};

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
            by_source
                .entry(concept.source.file.clone())
                .or_default()
                .push(concept);
        }
        let arrival = |(file, concepts): (String, _)| {
            let shown = || root.show_path(&crate::source::path_of(root, &file));
            Arrival::new(catalogue, concepts, whole)
                .with_context(shown)
                .map_err(trouble)
                .ok()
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
        let Some(Concept {
            source,
            id,
            answered: Some(answered),
            ..
        }) = concepts.last()
        else {
            anyhow::bail!("not done: the stream ended before this source did");
        };
        ensure!(
            concepts.iter().all(|it| it.source == *source),
            "it arrived in two versions; run okf-chunk again"
        );
        let (arrived, expected) = (
            concepts.len() - 1,
            answered
                .iter()
                .map(|it| it.concepts)
                .fold(0, usize::saturating_add),
        );
        ensure!(
            arrived == expected,
            "not done: only {arrived} of its {expected} sections arrived; the next ingest takes it up"
        );
        for Concept { id, .. } in &concepts {
            let is_plain = paths::is_concept(&format!("{id}.md"))
                && !id.split('/').any(|it| it.starts_with('.'));
            ensure!(is_plain, "`{id}` cannot be the id of a page");
        }
        let known = catalogue.references.get(&source.file);
        let citing = known.map_or(Vec::new(), |it| catalogue.citing(it));
        Ok(Arrival {
            source: source.clone(),
            page: known.map_or(format!("{id}.md"), |it| it.page.clone()),
            // A source that has its pages section by section keeps them, and they are kept true.
            is_whole: whole
                && !citing
                    .iter()
                    .any(|it| it.is_section_page && !it.is_deprecated),
            only_relists: answered.is_empty()
                && source.hash.is_some()
                && known.is_some_and(|it| it.hash == source.hash),
            known,
            citing,
            concepts,
        })
    }

    /// The pages that it is to have.
    pub fn pages(&self) -> impl Iterator<Item = String> {
        let sections = self
            .concepts
            .iter()
            .filter(|it| it.answered.is_none() && !self.is_whole);
        sections
            .map(|it| format!("{}.md", it.id))
            .chain([self.page.clone()])
    }

    /// The pages that it may write on, in its own order, each with the sections that belong there.
    pub fn section_pages(&self) -> Vec<(String, Vec<&Concept>)> {
        let mut by_page = BTreeMap::<String, Vec<&Concept>>::new();
        for concept in self
            .concepts
            .iter()
            .filter(|it| it.answered.is_none() && !self.is_whole)
        {
            by_page
                .entry(format!("{}.md", concept.id))
                .or_default()
                .push(concept);
        }
        self.citing
            .iter()
            .for_each(|it| _ = by_page.entry(it.file.clone()).or_default());
        let mut pages = Vec::from_iter(by_page);
        pages.sort_by_key(|(_, concepts)| concepts.first().map(|it| it.part));
        pages
    }
}
