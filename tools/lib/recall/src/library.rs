//! All that questions are answered from, opened once for all of them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use okf_bundle::resource::ALL_LINES;
use okf_bundle::sources::SourcePage;
use okf_bundle::{Lines, PageRef};
use okf_rank::search::{Collection, Document, Hops, resource_hash};
use okf_stream::{Cache, parallel};
use okf_text::vocabulary::Vocabulary;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extent::Extent;
use crate::page::Statements;
use crate::question::Word;
use crate::sources::{self, Sources};

/// About how many words of a page make a statement.
const STATEMENT_WORDS: usize = 20;

/// What a page is to a question.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has statements of its own.
    Own,
    /// An import made it from a source that is at hand. A person may have added to it.
    Import,
    /// It was not asked about, or only records a source.
    LeftOut,
}

impl Role {
    /// The role of a page, given whether a source that it records is at hand, and whether one that it cites is.
    fn of(document: &Document, records_one: bool, cites_one: bool) -> Role {
        match &document.record {
            Some(_) if records_one => Role::Import,
            // With its source out of reach, an import is all that is left of it. A bare record has nothing to say.
            Some(_) if document.has_stepped_down || document.cites.is_empty() => Role::LeftOut,
            None if document.is_section_page && cites_one => Role::Import,
            _ => Role::Own,
        }
    }
}

pub struct Library<'a> {
    pub extent: &'a Extent,
    pub collection: &'a Collection<'a>,
    pub hops: &'a Hops<'a>,
    pub vocabulary: &'a Vocabulary,
    pub sources: Sources,
    /// One for each page.
    pub roles: Vec<Role>,
    /// For each source, the pages that cite it and may be shown.
    pub citers: Vec<Vec<usize>>,
    /// If only some pages were named: the lines that were named with them, in the order of their sources.
    pub named_lines: Option<Vec<(usize, Lines)>>,
    /// About how many statements and passages of sources there are.
    pub passage_count: usize,
    pages: Cache<usize, Statements>,
}

impl<'a> Library<'a> {
    pub fn open(
        extent: &'a Extent,
        collection: &'a Collection,
        hops: &'a Hops,
        vocabulary: &'a Vocabulary,
    ) -> Result<Library<'a>> {
        let described = || extent.corpus.pages.iter().zip(&collection.documents);
        let mut found = Vec::new();
        for root in &extent.roots {
            let own = described().filter(|(at, _)| Arc::ptr_eq(&at.root, root));
            let records: Vec<&SourcePage> =
                own.filter_map(|(_, it)| it.record.as_deref()).collect();
            let named = extent
                .corpus
                .passages
                .iter()
                .map(|it| it.at.root.path(&it.at.file));
            found.extend(sources::find(root, &extent.places, named, &records)?);
        }
        let sources = Sources::open(found, vocabulary)?;
        let mut library = Library {
            extent,
            collection,
            hops,
            vocabulary,
            roles: Vec::new(),
            citers: vec![Vec::new(); sources.all.len()],
            named_lines: None,
            passage_count: sources.index.traits.len(),
            sources,
            pages: Cache::default(),
        };
        library.note_roles();
        Ok(library)
    }

    /// Finds the role of each page, and the sources that it cites or records.
    fn note_roles(&mut self) {
        let (extent, mut by_resource) = (self.extent, FxHashMap::default());
        for source in self
            .sources
            .all
            .iter()
            .filter(|it| !self.sources.is_unfetched(it.original))
        {
            let key = |resource: &String| (Arc::as_ptr(&source.root), resource_hash(resource));
            by_resource.extend(source.resources.iter().map(|it| (key(it), source.original)));
        }
        let mut named = Vec::new();
        let pages = extent.corpus.pages.iter().zip(&self.collection.documents);
        for (number, (at, document)) in pages.enumerate() {
            let source_of = |hash: &u32| by_resource.get(&(Arc::as_ptr(&at.root), *hash)).copied();
            let cited: FxHashSet<usize> = document.cites.iter().filter_map(source_of).collect();
            let record = document.record.as_ref();
            let recorded = record.and_then(|it| source_of(&resource_hash(it.resource.as_ref()?)));
            let role = match extent.has(at) {
                true => Role::of(document, recorded.is_some(), !cited.is_empty()),
                false => Role::LeftOut,
            };
            let is_named_section =
                role == Role::Import && record.is_none() && extent.named.is_some();
            for source in cited
                .into_iter()
                .filter(|_| role == Role::Own || is_named_section)
            {
                self.citers[source].push(number);
            }
            if role == Role::Own {
                self.passage_count += (document.length as usize).div_ceil(STATEMENT_WORDS);
            }
            named.extend(
                recorded
                    .filter(|_| role == Role::Import)
                    .map(|it| (it, ALL_LINES)),
            );
            self.roles.push(role);
        }
        self.note_named_lines(named);
    }

    /// Adds the lines that were named as such to those that were named by their imports.
    fn note_named_lines(&mut self, mut named: Vec<(usize, Lines)>) {
        let extent = self.extent;
        for hit in &extent.corpus.passages {
            let source = self.sources.at(&hit.at.root.path(&hit.at.file));
            named.extend(source.map(|it| (it, hit.lines)));
        }
        for source in &self.sources.all {
            let is_named = |place: &PathBuf| source.found.path(&source.root).starts_with(place);
            named.extend(
                extent
                    .named_places
                    .iter()
                    .any(is_named)
                    .then_some((source.original, ALL_LINES)),
            );
        }
        named.sort_unstable();
        self.named_lines = extent.named.as_ref().map(|_| named);
    }

    /// The pages with statements of their own that have a word, each with how often.
    pub fn pages_with<'w>(&'w self, word: &'w Word) -> impl Iterator<Item = (usize, usize)> + 'w {
        let mentions = word
            .terms
            .iter()
            .flat_map(|term| self.collection.mentions(*term));
        mentions.filter(|(page, _)| self.roles.get(*page) == Some(&Role::Own))
    }

    /// About how many passages have a word.
    pub fn passages_with(&self, word: &Word) -> usize {
        let in_pages: usize = self.pages_with(word).map(|(_, times)| times).sum();
        in_pages + self.sources.index.passages_with(word)
    }

    /// Whether there is nothing that could be shown.
    pub fn is_empty(&self) -> bool {
        let has_lines = self
            .named_lines
            .as_ref()
            .map_or(!self.sources.all.is_empty(), |it| !it.is_empty());
        !has_lines && self.roles.iter().all(|role| *role == Role::LeftOut)
    }

    pub fn page(&self, number: usize) -> Arc<Statements> {
        let at = &self.extent.corpus.pages[number];
        let read = || {
            Statements::read(
                at,
                self.roles[number] == Role::Import,
                &self.collection.assessor,
                &self.sources,
            )
        };
        self.pages.get(number, read)
    }

    pub fn pages(&self, numbers: &[usize]) -> Vec<Arc<Statements>> {
        parallel::map(numbers.to_vec(), |number| self.page(number))
    }

    /// The number of another page in the wiki of this one.
    pub fn beside(&self, at: &PageRef, file: &str) -> Option<usize> {
        self.collection.number_of(&at.root, file)
    }
}
