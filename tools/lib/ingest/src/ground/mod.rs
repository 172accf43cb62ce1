//! `okf-ground`: from chunks to concepts, each with its page settled and its claims tied to lines.

mod code;
mod identity;
mod import;
mod quotes;

use std::collections::BTreeMap;

use anyhow::Result;
use okf_bundle::Roots;
use okf_stream::input::Lines;
use okf_stream::{Output, Record, parallel, trouble};
use okf_text::{paths, tokens};

use crate::catalogue::Catalogue;
use crate::records::{Answered, Chunk, Claim, Concept, Format};
use identity::Identities;

/// So that no prompt for `write` grows with a page.
const MOST_CLAIMS: usize = 20;
const PRESENT_TOKENS: usize = 250;

/// What a chunk says of one thing, before that has a page.
struct Topic {
    title: String,
    concept_type: String,
    claims: Vec<Claim>,
}

/// A chunk with its topics, or why it has none; and the model that named them.
struct Reading {
    chunk: Chunk,
    topics: Result<Vec<Topic>, String>,
    model: Option<String>,
    /// A chunk of code that no model has read gets its topics once its whole file has been parsed.
    awaits_outline: bool,
}

/// Reads all chunks before it prints, in the order of their sources, so that it does not matter how workers shared them.
pub fn run(lines: Lines, roots: &mut Roots, output: &mut Output) -> Result<()> {
    let read = |(origin, record): (_, Record)| {
        let chunk: Chunk = record
            .parse("chunk")
            .map_err(|error| trouble(format!("{origin}: {error:#}")))
            .ok()?;
        let topics = match (record.error(), record.raw("answer")) {
            (Some(error), _) => Err(error),
            (None, Some(answer)) => quotes::topics(&chunk, answer.get()),
            (None, None) if chunk.source.format == Format::Code => Ok(Vec::new()),
            (None, None) => Ok(import::topics(&chunk, None)),
        };
        let awaits_outline =
            chunk.source.format == Format::Code && topics.is_ok() && record.raw("answer").is_none();
        Some(Reading {
            topics,
            awaits_outline,
            model: record.text("model"),
            chunk,
        })
    };
    let mut by_root = BTreeMap::<String, BTreeMap<_, Reading>>::new();
    for reading in lines
        .record_batches()
        .flat_map(|batch| parallel::map(batch, read))
        .flatten()
    {
        let Chunk {
            root,
            source,
            index,
            ..
        } = &reading.chunk;
        by_root
            .entry(root.clone())
            .or_default()
            .insert((source.file.clone(), source.hash.clone(), *index), reading);
    }
    for (root, readings) in by_root {
        let root = roots.named(Some(&root))?;
        let mut identities = Identities::new(&root, Catalogue::read(&root)?);
        let mut readings: Vec<Reading> = readings.into_values().collect();
        read_code(&root, &mut readings);
        for reading in &readings {
            for topic in reading
                .topics
                .iter()
                .flatten()
                .filter(|topic| !topic.claims.is_empty())
            {
                identities.expect(&topic.title, &reading.chunk.source);
            }
        }
        for readings in readings.chunk_by(|a, b| a.chunk.source == b.chunk.source) {
            print_source(readings, &mut identities, output);
        }
    }
    Ok(())
}

fn read_code(root: &okf_bundle::Root, readings: &mut [Reading]) {
    let awaiting = readings
        .iter()
        .filter(|it| it.awaits_outline && it.chunk.index > 0);
    let code = crate::module::outlines(root, awaiting.map(|it| &it.chunk.source.file));
    for Reading { chunk, topics, .. } in readings.iter_mut().filter(|it| it.awaits_outline) {
        *topics = Ok(import::topics(
            chunk,
            code.file(&chunk.source.file).filter(|it| it.has_grammar),
        ));
    }
}

/// The concepts of one source, then the source itself. If that last record is lost, nothing counts as done.
fn print_source(readings: &[Reading], identities: &mut Identities, output: &mut Output) {
    let (root, source) = (identities.root.clone(), &readings[0].chunk.source);
    let concept = |file: &str, concept_type: &str, title: &str| Concept {
        root: root.shown.clone(),
        path: root.show(file),
        id: paths::id(file).to_owned(),
        concept_type: concept_type.to_owned(),
        title: title.to_owned(),
        source: source.clone(),
        part: None,
        claims: Vec::new(),
        present: None,
        answered: None,
        extracted_by: None,
    };
    let reference = identities.reference_page(source);
    let mut answered = Vec::new();
    for Reading {
        chunk,
        topics,
        model,
        ..
    } in readings.iter().filter(|it| it.chunk.index > 0)
    {
        let topics = match topics {
            Ok(topics) => topics,
            Err(error) => {
                trouble(format!(
                    "{}:{}: not done: {error}",
                    chunk.path, chunk.lines.0
                ));
                let mut failed = Record::of(&Concept {
                    part: Some((chunk.index, 0)),
                    ..concept(&reference, "Source", &source.title)
                });
                failed.set("error", error);
                output.print(&failed);
                continue;
            }
        };
        let mut parts = 0;
        for topic in topics.iter().filter(|topic| !topic.claims.is_empty()) {
            let page = identities.settle(topic, source, model.is_some());
            let at = root.page(&page.file);
            let prose = root.path(&at.file).is_file().then(|| {
                at.read()
                    .statements()
                    .into_iter()
                    .take(40)
                    .map(|it| it.text + " ")
                    .collect::<String>()
            });
            let present = prose.and_then(|prose| {
                tokens::split(&prose, PRESENT_TOKENS)
                    .first()
                    .map(|start| start.trim().to_owned())
            });
            for claims in topic.claims.chunks(MOST_CLAIMS) {
                parts += 1;
                let (part, claims, present, extracted_by) = (
                    Some((chunk.index, parts)),
                    claims.to_vec(),
                    present.clone(),
                    model.clone(),
                );
                output.print(&Concept {
                    part,
                    claims,
                    present,
                    extracted_by,
                    ..concept(&page.file, &page.concept_type, &page.title)
                });
            }
        }
        answered.push(Answered {
            index: chunk.index,
            concepts: parts,
        });
    }
    if !answered.is_empty()
        && answered.iter().all(|it| it.concepts == 0)
        && readings.iter().any(|it| it.model.is_some())
    {
        okf_stream::note(format!(
            "{}: the model's answers gave no claim",
            readings[0].chunk.path
        ));
    }
    output.print(&Concept {
        answered: Some(answered),
        ..concept(&reference, "Source", &source.title)
    });
}
