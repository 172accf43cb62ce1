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
use okf_text::paths;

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
        concepts(&root, &Catalogue::read(&root)?, chunks)
            .iter()
            .for_each(|it| output.print(it));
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
    let sources: Vec<(&[Chunk], Vec<Section>)> = parallel::map(by_source, read)
        .into_iter()
        .flatten()
        .collect();
    let mut namer = Namer::new(
        root,
        catalogue,
        sources
            .iter()
            .map(|(chunks, all)| (&chunks[0].source, &all[..])),
    );
    let of_source = |(chunks, sections)| concepts_of(root, chunks, sections, &mut namer);
    sources.into_iter().flat_map(of_source).collect()
}

/// A table or a code block may run through several chunks, so these are read as one text again.
fn sections_in(chunks: &[Chunk], code: &Repository) -> Result<Vec<Section>> {
    let Chunk {
        source,
        path,
        count,
        ..
    } = chunks.first().context("no chunk")?;
    let arrived = chunks.iter().filter(|it| it.index > 0).count();
    ensure!(
        arrived == *count,
        "{path}: not done: only {arrived} of its {count} chunks arrived; the next ingest takes it up"
    );
    let (mut text, mut line) = (String::new(), 1);
    for chunk in chunks {
        // The blank lines between two chunks belong to neither.
        let gap = chunk.lines.0.saturating_sub(line);
        okf_text::limits::PAGE
            .check(text.len().saturating_add(gap))
            .with_context(|| path.clone())?;
        text.extend(["\n".repeat(gap).as_str(), &chunk.text]);
        line += gap + chunk.text.matches('\n').count();
    }
    Ok(sections(&text, source, code))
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
    let last_headings = sections
        .pop_if(|it| it.claims.is_empty())
        .unwrap_or_default();
    let answer = |chunk: &Chunk| Answered {
        index: chunk.index,
        concepts: 0,
    };
    let mut answered: Vec<Answered> = chunks
        .iter()
        .filter(|it| it.index > 0)
        .map(answer)
        .collect();
    let mut concepts = Vec::new();
    for (page, section) in namer
        .section_pages(source, &sections)
        .into_iter()
        .zip(sections)
    {
        let at = chunks.partition_point(|it| it.lines.1 < section.lines.0);
        let part = answered.get_mut(at).map(|chunk| {
            chunk.concepts += 1;
            (chunk.index, chunk.concepts)
        });
        concepts.push(concept(page, section, part));
    }
    let closing = concept(namer.source_page(source), last_headings, None);
    concepts.push(Concept {
        answered: Some(answered),
        ..closing
    });
    concepts
}
