//! `okf-ground`: from the chunks of a source to its sections, with each sentence tied to its lines.

mod naming;
mod sections;
mod sentences;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, Roots};
use okf_outline::Repository;
use okf_stream::input::Lines;
use okf_stream::{Output, parallel, trouble};
use okf_text::{limits, paths};

use crate::catalogue::Catalogue;
use crate::records::{self, Answered, Chunk, Concept, Format, Section};
use naming::{Named, Namer};
pub(crate) use sections::sections;

/// Reads all chunks before it prints, so that it does not matter how workers shared them.
pub fn run(lines: Lines, roots: &mut Roots, output: &mut Output) -> Result<()> {
    let mut by_root = BTreeMap::<String, Vec<Chunk>>::new();
    for (origin, record) in lines.records() {
        match records::read::<Chunk>(&record, "chunk") {
            Ok(chunk) => by_root.entry(chunk.root.clone()).or_default().push(chunk),
            Err(error) => trouble(format!("{origin}: {error:#}")),
        }
    }
    for (root, chunks) in by_root {
        let root = roots.named(Some(&root))?;
        let mut catalogue = Catalogue::read(&root)?;
        catalogue.follow(&catalogue.moves_in(chunks.iter().map(|it| &it.source)));
        for concept in concepts(&root, &catalogue, chunks) {
            output.print(&concept);
        }
    }
    Ok(())
}

/// For each source, a concept for each of its sections and then one for itself. A source that lacks a chunk is trouble.
pub(crate) fn concepts(root: &Root, catalogue: &Catalogue, mut chunks: Vec<Chunk>) -> Vec<Concept> {
    chunks.sort_by_cached_key(|it| (it.source.file.clone(), it.source.hash.clone(), it.index));
    chunks.dedup_by(|a, b| a.source == b.source && a.index == b.index);
    let of_code = chunks.iter().filter(|it| it.source.format == Format::Code);
    let code = crate::module::outlines(root, of_code.map(|it| &it.source.file));
    let by_source: Vec<&[Chunk]> = chunks.chunk_by(|a, b| a.source == b.source).collect();
    let read = |chunks| Some((chunks, sections_in(chunks, &code).map_err(trouble).ok()?));
    let complete = parallel::map(by_source, read).into_iter().flatten();
    let sources: Vec<(&[Chunk], Vec<Section>)> = complete.collect();
    let coming = sources
        .iter()
        .map(|(chunks, sections)| (&chunks[0].source, &sections[..]));
    let mut namer = Namer::new(root, catalogue, coming);
    let of_source = |(chunks, sections)| concepts_of(root, chunks, sections, &mut namer);
    sources.into_iter().flat_map(of_source).collect()
}

/// A table or a code block may run through several chunks, so these are read as one text again.
fn sections_in(chunks: &[Chunk], code: &Repository) -> Result<Vec<Section>> {
    let first = chunks.first().context("no chunk")?;
    let (path, count) = (&first.path, first.count);
    let arrived = chunks.iter().filter(|it| it.index > 0).count();
    ensure!(
        arrived == count,
        "{path}: not done: only {arrived} of its {count} chunks arrived; the next ingest takes it up"
    );
    let (mut text, mut line) = (String::new(), 1);
    for chunk in chunks {
        // The blank lines between two chunks belong to neither.
        let gap = chunk.lines.0.saturating_sub(line);
        let size = text.len().saturating_add(gap);
        limits::PAGE.check(size).with_context(|| path.clone())?;
        text.extend(["\n".repeat(gap).as_str(), &chunk.text]);
        line += gap + chunk.text.matches('\n').count();
    }
    Ok(sections(&text, &first.source, code))
}

fn concepts_of(
    root: &Root,
    chunks: &[Chunk],
    mut sections: Vec<Section>,
    namer: &mut Namer,
) -> Vec<Concept> {
    let source = &chunks[0].source;
    let concept = |page: Named, section, part| Concept {
        root: root.shown.clone(),
        path: root.show(&page.file),
        id: paths::id(&page.file).to_owned(),
        concept_type: page.concept_type,
        title: page.title,
        source: source.clone(),
        part,
        section,
        answered: None,
    };
    let last_headings = sections.pop_if(|section| section.claims.is_empty());
    let indexes = chunks.iter().map(|it| it.index).filter(|index| *index > 0);
    let answer = |index| Answered { index, concepts: 0 };
    let mut answered: Vec<Answered> = indexes.map(answer).collect();
    let pages = namer.section_pages(source, &sections);
    let mut concepts = Vec::new();
    for (page, section) in pages.into_iter().zip(sections) {
        let at = chunks.partition_point(|it| it.lines.1 < section.lines.0);
        let part = answered.get_mut(at).map(|chunk| {
            chunk.concepts += 1;
            (chunk.index, chunk.concepts)
        });
        concepts.push(concept(page, section, part));
    }
    let page = namer.source_page(source);
    let mut closing = concept(page, last_headings.unwrap_or_default(), None);
    closing.answered = Some(answered);
    concepts.push(closing);
    concepts
}
