//! All that arrived about one source, checked against the source as it is now.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, files, sidecar};
use okf_evidence::{Lines, resource};
use okf_stream::{Record, parallel, trouble};
use okf_text::paths;

use super::wording;
use crate::catalogue::Catalogue;
use crate::layout::Sentence;
use crate::records::{About, Concept};
use crate::reference::Recorded;
use crate::source::convert::Converters;
use crate::source::{self, Document, Found, cut};

pub struct Received {
    pub record: Record,
    pub concept: Concept,
}

/// What a source has to say on one page.
pub struct Contribution {
    pub title: String,
    pub concept_type: String,
    pub sentences: Vec<Sentence>,
    pub models: Vec<String>,
    /// Its place among the pages of the source.
    pub order: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// Done, and what the wiki has of it stands: it was not read again, or the new reading gave nothing.
    Done,
    /// Done in this run, by a reading that replaces the old one.
    Reread,
    Due,
}

pub struct Intake {
    pub about: About,
    /// The page that records the source.
    pub reference: String,
    /// The file that claims are pinned to, as a `repo://` resource.
    pub resource: String,
    /// The source as it is now; none if it is gone.
    pub recorded: Option<Recorded>,
    /// Whether it becomes one page, and not a page for each section.
    pub is_whole: bool,
    /// Each chunk of the source as it is now, with its hash.
    pub chunks: Vec<(Lines, String, Progress)>,
    pub pages: BTreeMap<String, Contribution>,
    /// The pages that cite it already.
    citing: BTreeSet<String>,
}

/// What becomes of evidence that was pinned earlier.
pub enum Fate {
    Keep(sidecar::Evidence),
    Drop,
}

/// The intake of each source. One that cannot be checked is trouble, and is left out.
pub fn gather(
    root: &Root,
    catalogue: &Catalogue,
    received: Vec<Received>,
    converters: &Converters,
    whole: bool,
) -> Vec<Intake> {
    let drafted_from: BTreeSet<&String> = catalogue
        .entries
        .iter()
        .filter(|it| it.is_drafted && !it.is_deprecated)
        .flat_map(|it| &it.cites)
        .collect();
    let mut by_source = BTreeMap::<String, Vec<Received>>::new();
    received.into_iter().for_each(|it| {
        by_source
            .entry(it.concept.source.file.clone())
            .or_default()
            .push(it)
    });
    let mut citing = BTreeMap::<&str, BTreeSet<String>>::new();
    for entry in &catalogue.entries {
        entry.cites.iter().for_each(|resource| {
            _ = citing
                .entry(resource)
                .or_default()
                .insert(entry.file.clone())
        });
    }
    let intake = |(file, received): (String, Vec<Received>)| {
        let shown = root.show_path(&source::path_of(root, &file));
        // A source that has its pages section by section keeps them, and they are kept true.
        let known = catalogue
            .references
            .get(&file)
            .and_then(|it| it.resource.as_ref());
        let is_grounded = received.iter().any(|it| it.concept.part.is_some());
        let is_whole = whole
            && !(is_grounded && known.is_some_and(|resource| drafted_from.contains(resource)));
        let mut intake = Intake::new(root, catalogue, received, converters, is_whole)
            .with_context(|| shown.clone())
            .map_err(trouble)
            .ok()?;
        intake.citing = citing
            .get(intake.resource.as_str())
            .cloned()
            .unwrap_or_default();
        if !intake.is_complete() {
            let due = intake
                .chunks
                .iter()
                .filter(|chunk| chunk.2 == Progress::Due)
                .count();
            trouble(format!(
                "{shown}: not done: {due} of its {} chunks did not arrive; the next ingest takes them up",
                intake.chunks.len()
            ));
        }
        Some(intake)
    };
    parallel::map(by_source.into_iter().collect(), intake)
        .into_iter()
        .flatten()
        .collect()
}

impl Intake {
    fn new(
        root: &Root,
        catalogue: &Catalogue,
        mut received: Vec<Received>,
        converters: &Converters,
        is_whole: bool,
    ) -> Result<Intake> {
        let closing = received
            .iter()
            .position(|it| it.concept.answered.is_some())
            .context("not done: the stream ended before this source did")?;
        let Concept {
            source: about,
            id,
            answered,
            ..
        } = received.swap_remove(closing).concept;
        let known = catalogue.references.get(&about.file);
        let reference = known.map_or(format!("{id}.md"), |known| known.page.clone());
        let resource = known
            .and_then(|known| known.resource.clone())
            .unwrap_or_default();
        let (chunks, pages, citing) = Default::default();
        let mut intake = Intake {
            about,
            reference,
            resource,
            recorded: None,
            is_whole,
            chunks,
            pages,
            citing,
        };
        let found = Found {
            file: intake.about.file.clone(),
            exported: intake.about.exported.clone(),
        };
        if intake.is_gone() {
            ensure!(
                known.is_some()
                    && Document::open(root, &found, converters).is_err_and(|error| {
                        files::is_absent(&error) || crate::source::Skipped::is_for_secrets(&error)
                    }),
                "it is not gone; run okf-chunk again"
            );
            return Ok(intake);
        }
        let document = Document::open(root, &found, converters)?;
        ensure!(
            intake.about.hash.as_ref() == Some(&document.hash),
            "it has changed since it was cut; run okf-chunk again"
        );
        received.retain(|it| {
            it.concept.source == intake.about && it.concept.part.is_some() && !is_whole
        });
        received.sort_by_key(|it| it.concept.part);
        received.dedup_by_key(|it| it.concept.part);
        let mut arrived = BTreeMap::<usize, usize>::new();
        received
            .iter()
            .flat_map(|it| it.concept.part)
            .for_each(|(chunk, _)| *arrived.entry(chunk).or_default() += 1);
        let has_arrived = |it: &&crate::records::Answered| {
            arrived.get(&it.index).copied().unwrap_or(0) == it.concepts
        };
        let whole: BTreeSet<usize> = answered
            .iter()
            .flatten()
            .filter(has_arrived)
            .map(|it| it.index)
            .collect();
        for (at, piece) in cut::cut(&document, intake.about.budget.max(16))
            .into_iter()
            .enumerate()
        {
            let was_done =
                known.is_some_and(|known| !known.is_gone && known.chunks.contains(&piece.hash));
            let progress = match whole.contains(&(at + 1)) {
                true if arrived.contains_key(&(at + 1)) => Progress::Reread,
                false if !was_done && !is_whole => Progress::Due,
                _ => Progress::Done,
            };
            intake.chunks.push((piece.lines, piece.hash, progress));
        }
        received.retain(|it| {
            it.concept
                .part
                .is_some_and(|(chunk, _)| whole.contains(&chunk))
        });
        received.into_iter().try_for_each(|it| intake.take(it))?;
        let recorded = Recorded::new(root, document, intake.reference.clone(), known)?;
        intake.resource = recorded.resource.clone();
        intake.recorded = Some(recorded);
        Ok(intake)
    }

    fn take(&mut self, Received { record, concept }: Received) -> Result<()> {
        let (file, order) = (format!("{}.md", concept.id), self.pages.len());
        ensure!(
            paths::is_concept(&file) && !file.split('/').any(|part| part.starts_with('.')),
            "`{}` cannot be the id of a page",
            concept.id
        );
        let sentences =
            wording::sentences(&concept, record.raw("answer").map(|answer| answer.get()))?;
        let (title, concept_type) = (concept.title, concept.concept_type);
        let page = self.pages.entry(file).or_insert(Contribution {
            title,
            concept_type,
            sentences: Vec::new(),
            models: Vec::new(),
            order,
        });
        page.sentences.extend(sentences);
        page.models
            .extend(concept.extracted_by.into_iter().chain(record.text("model")));
        page.models.dedup();
        Ok(())
    }

    fn find(&self, evidence: &sidecar::Evidence, hint: usize) -> Option<Lines> {
        self.recorded
            .as_ref()?
            .evidence
            .find(&evidence.version, hint)
    }

    pub fn is_gone(&self) -> bool {
        self.about.hash.is_none()
    }

    pub fn is_complete(&self) -> bool {
        self.chunks.iter().all(|chunk| chunk.2 != Progress::Due)
    }

    /// The pages that it adds to, or may be withdrawn from.
    pub fn touched(&self) -> impl Iterator<Item = &String> {
        self.pages.keys().chain(
            self.citing
                .iter()
                .filter(|file| !self.pages.contains_key(*file)),
        )
    }

    pub fn is_source_of(&self, evidence: &sidecar::Evidence) -> bool {
        evidence.resource.split('#').next() == Some(&self.resource)
    }

    /// Whether this is evidence in the source, whose lines are no longer there.
    pub fn has_lost(&self, evidence: &sidecar::Evidence) -> bool {
        self.is_source_of(evidence) && self.find(evidence, 0).is_none()
    }

    pub fn pin(&self, lines: Lines) -> Option<sidecar::Evidence> {
        self.recorded.as_ref()?.pin(lines)
    }

    /// Evidence in a chunk that has just been read again gives way to the new reading. Evidence that is not found
    /// stays, stale, for as long as a chunk that may replace it is due.
    pub fn fate(&self, evidence: &sidecar::Evidence) -> Fate {
        let hint = evidence
            .resource
            .rsplit_once("#L")
            .and_then(|(_, lines)| resource::parse_lines(lines))
            .unwrap_or_default();
        let Some((from, to)) = self.find(evidence, hint.0) else {
            return if self.is_complete() {
                Fate::Drop
            } else {
                Fate::Keep(evidence.clone())
            };
        };
        let mut around = self.chunks[self.chunks.partition_point(|(lines, ..)| lines.1 < from)..]
            .iter()
            .take_while(|(lines, ..)| lines.0 <= to);
        if around.all(|chunk| chunk.2 == Progress::Reread) {
            Fate::Drop
        } else {
            self.pin((from, to)).map_or(Fate::Drop, Fate::Keep)
        }
    }
}
