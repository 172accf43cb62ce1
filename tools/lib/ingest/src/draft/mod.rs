//! `okf-draft`: laying the sections of each source out, on its own page or on a page each.

mod arrival;
mod drafter;
mod overview;
mod replace;
mod section_page;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Bundle, Root, Roots};
use okf_edit::{Change, EditOptions, Editor, Plan, Stamp};
use okf_evidence::overruled::Overruled;
use okf_outline::Repository;
use okf_stream::input::Lines;
use okf_stream::{Exit, trouble};

use crate::catalogue::Catalogue;
use crate::recorded::Recorded;
use crate::records::{self, About, Chunk, Concept, Format};
use crate::reference::Recorder;
use crate::source::Document;
use crate::{chunk, module, moving};
use arrival::Arrival;
use drafter::{Drafter, summary};

/// Drains its input, and makes a change for each source. With `whole` a source becomes one page, and its chunks will do
/// as input, which are then grounded here.
pub fn run(lines: Lines, roots: &mut Roots, options: &EditOptions, whole: bool) -> Result<Exit> {
    let by_root = read_by_root(lines, whole);
    let wikis = by_root.keys().map(|root| roots.named(Some(root)));
    let wikis: Vec<Arc<Root>> = wikis.collect::<Result<_>>()?;
    let editor = Editor::begin(options, "ingest", wikis.clone())?;
    let mut all = Vec::new();
    for (root, (chunks, concepts)) in wikis.iter().zip(by_root.into_values()) {
        all.extend(changes(&editor, root, chunks, concepts, whole)?);
    }
    editor.finish(all)
}

/// Plans the import of sources that the caller has read, as `--whole` does. Gives them with their pages.
pub fn import(
    plan: &mut Plan,
    catalogue: &Catalogue,
    documents: Vec<Document>,
    stamp: &Stamp,
) -> Result<Vec<Recorded>> {
    let root = plan.root.clone();
    let chunks = documents.iter().flat_map(|document| {
        let copies = catalogue
            .current(&document.found.file)
            .map(|it| it.copies.clone());
        let about = About {
            copies: copies.unwrap_or_default(),
            ..document.about(usize::from(u16::MAX))
        };
        let corrected = document.corrected(&document.overruled(&root, None), &Overruled::label);
        chunk::chunks_of(&root, corrected.as_ref().unwrap_or(document), about)
    });
    let concepts = crate::ground::concepts(&root, catalogue, chunks.collect());
    let arrivals = Arrival::gather(&root, catalogue, concepts, true);
    let (pages, code) = (
        source_pages(catalogue, &arrivals),
        outlines(&root, catalogue, &arrivals),
    );
    let drafter = Drafter::new(
        &root,
        catalogue,
        &arrivals,
        Recorder {
            pages: &pages,
            code: &code,
            stamp,
        },
    )?;
    let take_in = |document: Document| {
        let arrival = arrivals
            .iter()
            .find(|it| it.source.file == document.found.file);
        let arrival =
            arrival.with_context(|| format!("{}: it cannot be imported", document.found.file))?;
        let source = Recorded::new(&root, document, arrival.page.clone(), arrival.known)?;
        drafter.plan(arrival, Some(&source), plan)?;
        Ok(source)
    };
    documents.into_iter().map(take_in).collect()
}

/// The chunks and the concepts of each wiki. A record that is neither is trouble.
fn read_by_root(lines: Lines, takes_chunks: bool) -> BTreeMap<String, (Vec<Chunk>, Vec<Concept>)> {
    let mut by_root = BTreeMap::<String, (Vec<Chunk>, Vec<Concept>)>::new();
    for (origin, record) in lines.records() {
        let root = record.text("root").unwrap_or_default();
        let (chunks, concepts) = by_root.entry(root).or_default();
        let read = match takes_chunks && record.text("kind").as_deref() == Some("chunk") {
            true => records::read(&record, "chunk").map(|chunk| chunks.push(chunk)),
            false => records::read(&record, "concept").map(|concept| concepts.push(concept)),
        };
        read.with_context(|| origin.to_string())
            .unwrap_or_else(trouble);
    }
    by_root.retain(|_, (chunks, concepts)| !chunks.is_empty() || !concepts.is_empty());
    by_root
}

/// The changes to one wiki: those for its sources, for the overview, and for the links between modules.
fn changes(
    editor: &Editor,
    root: &Arc<Root>,
    chunks: Vec<Chunk>,
    mut concepts: Vec<Concept>,
    whole: bool,
) -> Result<Vec<Change>> {
    let bundle = root.dir.is_dir().then(|| Bundle::open(root));
    let mut catalogue = bundle
        .as_ref()
        .map(Catalogue::of)
        .transpose()?
        .unwrap_or_default();
    let sources = || {
        chunks
            .iter()
            .map(|it| &it.source)
            .chain(concepts.iter().map(|it| &it.source))
    };
    let mut moves = catalogue.moves_in(sources());
    moves
        .0
        .retain(|old, _| editor.chooses_file(&root.page(&catalogue.references[old].page)));
    catalogue.follow(&moves);
    let root = &moves.carry_corrections(root);
    let mut followed = None;
    if let Some(bundle) = bundle.filter(|_| !moves.0.is_empty()) {
        let plan = followed.insert(Plan::new(root));
        moving::follow(plan, &bundle, &catalogue, &moves)?;
        // Only a source that has changed or gone needs to know which pages cite it by its new name.
        let has_text = chunks.iter().any(|it| it.count > 0)
            || concepts
                .iter()
                .any(|it| it.answered.as_ref().is_some_and(|it| !it.is_empty()));
        if has_text || sources().any(|it| it.hash.is_none()) {
            catalogue = Catalogue::of(&plan.preview(&bundle))?;
        }
    }
    concepts.extend(crate::ground::concepts(root, &catalogue, chunks));
    let mut arrivals = Arrival::gather(root, &catalogue, concepts, whole);
    arrivals.retain(|it| it.pages().any(|page| editor.chooses_file(&root.page(page))));
    draft(root, &catalogue, &arrivals, followed, &editor.stamp)
}

/// The page of each source, those that have just arrived included.
fn source_pages(catalogue: &Catalogue, arrivals: &[Arrival]) -> BTreeMap<String, String> {
    let mut pages = catalogue.source_pages();
    pages.extend(
        arrivals
            .iter()
            .map(|it| (it.source.file.clone(), it.page.clone())),
    );
    pages
}

/// The changes for some arrivals. Where moves have been `followed`, any page may be in that plan, so all go into it.
fn draft(
    root: &Arc<Root>,
    catalogue: &Catalogue,
    arrivals: &[Arrival],
    followed: Option<Plan>,
    stamp: &Stamp,
) -> Result<Vec<Change>> {
    let (pages, code) = (
        source_pages(catalogue, arrivals),
        outlines(root, catalogue, arrivals),
    );
    let drafter = Drafter::new(
        root,
        catalogue,
        arrivals,
        Recorder {
            pages: &pages,
            code: &code,
            stamp,
        },
    )?;
    if let Some(mut plan) = followed {
        let (done, drafted) = drafter.plan_all(&Vec::from_iter(arrivals), &mut plan)?;
        drafter.relink_modules(arrivals, &mut plan)?;
        let overview = overview::change(root, catalogue, drafted, stamp)?;
        return Ok(plan
            .into_change(summary(&done))
            .into_iter()
            .chain(overview)
            .collect());
    }
    let (mut changes, drafted) = drafter.change_each(arrivals);
    changes.push(overview::change(root, catalogue, drafted, stamp)?);
    let mut plan = Plan::new(root);
    drafter.relink_modules(arrivals, &mut plan)?;
    changes.push(plan.into_change("link modules"));
    Ok(changes.into_iter().flatten().collect())
}

/// The outlines of the code that has arrived and, if there is any, of the code that was imported before.
fn outlines(root: &Root, catalogue: &Catalogue, arrivals: &[Arrival]) -> Repository {
    let sources = arrivals.iter().map(|arrival| &arrival.source);
    let modules = sources.filter(|source| source.format == Format::Code);
    let has_modules = modules.clone().next().is_some();
    let imported = catalogue.imports().filter(|_| has_modules);
    module::outlines(root, modules.map(|source| &source.file).chain(imported))
}
