//! `okf-draft`: laying the sections of each source out, on its own page or on a page each.

mod arrival;
mod overview;
mod replace;
mod section_page;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, Root, Roots, files};
use okf_edit::{Change, EditOptions, Editor, Plan};
use okf_stream::input::Lines;
use okf_stream::{Exit, parallel, trouble};
use okf_text::{paths, text};

use crate::catalogue::{Catalogue, Entry};
use crate::recorded::Recorded;
use crate::records::{self, Chunk, Concept, Format};
use crate::reference::{self, Contents, Recorder};
use crate::source::convert::Converters;
use crate::source::{Document, Skipped};
use crate::{migration, module};
use arrival::Arrival;
use section_page::SectionPage;

/// Drains its input, and makes a change for each source. With `whole` a source becomes one page, and its chunks will do
/// as input, which are then grounded here.
pub fn run(lines: Lines, roots: &mut Roots, options: &EditOptions, whole: bool) -> Result<Exit> {
    let mut by_root = BTreeMap::<String, (Vec<Chunk>, Vec<Concept>)>::new();
    for (origin, record) in lines.records() {
        let (chunks, concepts) = by_root
            .entry(record.text("root").unwrap_or_default())
            .or_default();
        let read = match whole && record.text("kind").as_deref() == Some("chunk") {
            true => records::read(&record, "chunk").map(|it| chunks.push(it)),
            false => records::read(&record, "concept").map(|it| concepts.push(it)),
        };
        read.with_context(|| origin.to_string())
            .unwrap_or_else(trouble);
    }
    by_root.retain(|_, (chunks, concepts)| !chunks.is_empty() || !concepts.is_empty());
    let wikis: Vec<Arc<Root>> = by_root
        .keys()
        .map(|it| roots.named(Some(it)))
        .collect::<Result<_>>()?;
    let editor = Editor::begin(options, "ingest", wikis.clone())?;
    let mut all = Vec::new();
    for (root, (chunks, mut concepts)) in wikis.iter().zip(by_root.into_values()) {
        let catalogue = Catalogue::read(root)?;
        concepts.extend(crate::ground::concepts(root, &catalogue, chunks));
        let mut arrivals = Arrival::gather(root, &catalogue, concepts, whole);
        arrivals.retain(|it| it.pages().any(|page| editor.chooses_file(&root.page(page))));
        all.extend(changes(&editor, root, &catalogue, &arrivals)?);
    }
    editor.finish(all)
}

fn changes(
    editor: &Editor,
    root: &Arc<Root>,
    catalogue: &Catalogue,
    arrivals: &[Arrival],
) -> Result<Vec<Change>> {
    let mut pages = catalogue.source_pages();
    pages.extend(
        arrivals
            .iter()
            .map(|it| (it.source.file.clone(), it.page.clone())),
    );
    let modules = || {
        arrivals
            .iter()
            .filter(|it| it.source.format == Format::Code)
    };
    let imported = catalogue.imports().filter(|_| modules().next().is_some());
    let code = module::outlines(root, modules().map(|it| &it.source.file).chain(imported));
    let drafter = Drafter {
        root,
        converters: Converters::downstream()?,
        recorder: Recorder {
            pages: &pages,
            code: &code,
            stamp: &editor.stamp,
        },
    };
    // Two changes cannot both replace one file, so the sources that may write on one page share a change.
    let (shared, alone): (Vec<_>, Vec<_>) = arrivals
        .iter()
        .partition(|it| it.citing.iter().any(|page| page.cites.len() > 1));
    let groups = alone
        .chunks(1)
        .chain(shared.chunks(shared.len().max(1)))
        .enumerate()
        .collect();
    let mut visible = std::fs::read_dir(&root.dir).into_iter().flatten().flatten();
    let is_new_wiki = visible.all(|it| it.file_name().to_string_lossy().starts_with('.'));
    let drafted = parallel::map(groups, |(at, group)| {
        drafter
            .change(group, is_new_wiki && at == 0)
            .map_err(trouble)
    });
    let (mut changes, entries): (Vec<_>, Vec<_>) = drafted.into_iter().flatten().unzip();
    changes.push(overview::change(
        root,
        catalogue,
        entries.into_iter().flatten().collect(),
        &editor.stamp,
    )?);
    changes.push(drafter.relink_modules(arrivals)?);
    Ok(changes.into_iter().flatten().collect())
}

struct Drafter<'a> {
    root: &'a Arc<Root>,
    converters: Converters,
    recorder: Recorder<'a>,
}

impl Drafter<'_> {
    /// The change for some sources, and the pages that draw on them as it leaves those.
    fn change(&self, group: &[&Arrival], marks_root: bool) -> Result<(Option<Change>, Vec<Entry>)> {
        let (mut plan, mut entries) = (Plan::new(self.root), Vec::new());
        let mut done = Vec::new();
        for arrival in group {
            let shown = self.root.show_path(&arrival.source.found().path(self.root));
            // A source that cannot be opened holds up no other, since nothing has been planned for it yet.
            if let Ok(opened) = self
                .open(arrival)
                .with_context(|| shown.clone())
                .map_err(trouble)
            {
                entries.extend(self.plan(arrival, opened, &mut plan).context(shown)?);
                done.push(&arrival.source);
            }
        }
        if marks_root && !done.is_empty() {
            plan.write(okf_bundle::config::FILE, "root: true\n".into())?;
        }
        let summary = match done[..] {
            [] => String::new(),
            [only] if only.hash.is_none() => format!("withdraw {}", only.file),
            [only] => format!("ingest {}", only.file),
            [first, ..] => format!(
                "ingest {} and {}",
                paths::name(&first.file),
                text::count(done.len() - 1, "other source")
            ),
        };
        Ok((plan.into_change(summary), entries))
    }

    /// The source, whose lines are needed to pin the claims. None if it is gone, or has not changed.
    fn open(&self, arrival: &Arrival) -> Result<Option<Recorded>> {
        if arrival.only_relists {
            return Ok(None);
        }
        let document = Document::open(self.root, &arrival.source.found(), &self.converters);
        if arrival.source.hash.is_none() {
            let is_gone =
                document.is_err_and(|it| files::is_absent(&it) || Skipped::is_for_secrets(&it));
            ensure!(
                is_gone && arrival.known.is_some(),
                "it is not gone; run okf-chunk again"
            );
            return Ok(None);
        }
        let document = document?;
        ensure!(
            arrival.source.hash.as_ref() == Some(&document.hash),
            "it has changed since it was cut; run okf-chunk again"
        );
        Recorded::new(self.root, document, arrival.page.clone(), arrival.known).map(Some)
    }

    /// Plans all that one source changes, and gives the pages of its sections.
    fn plan(
        &self,
        arrival: &Arrival,
        source: Option<Recorded>,
        plan: &mut Plan,
    ) -> Result<Vec<Entry>> {
        if let Some(known) = arrival.known.filter(|_| arrival.only_relists) {
            reference::relist(plan, known, arrival.citing.clone())?;
            return Ok(Vec::new());
        }
        source
            .iter()
            .try_for_each(|it| migration::carry_claims(plan, it, arrival.known, &arrival.citing))?;
        let old_resource = arrival.known.and_then(|it| it.resource.as_deref());
        let resource = source.as_ref().map(|it| it.resource.file.as_str());
        let mut entries = Vec::new();
        for (file, concepts) in arrival.section_pages() {
            let (recorder, source, file) = (&self.recorder, source.as_ref(), file.as_str());
            // A source that has come to be converted is cited by its copy from now on.
            let left = old_resource.filter(|old| Some(*old) != resource);
            let before = left.map(|resource| SectionPage {
                recorder,
                file,
                resource,
                source: None,
                concepts: Vec::new(),
            });
            let now = resource.map(|resource| SectionPage {
                recorder,
                file,
                resource,
                source,
                concepts,
            });
            before
                .iter()
                .chain(&now)
                .try_for_each(|it| it.renew(plan))
                .with_context(|| self.root.show(file))?;
            entries.extend(
                plan.read(file)?
                    .map(|text| Entry::read(file, &Page::parse(text))),
            );
        }
        let Some(source) = &source else {
            self.recorder.withdraw(
                plan,
                &arrival.source.file,
                arrival.known.context("it has no page")?,
            )?;
            return Ok(entries);
        };
        let holds_text = arrival.is_whole || arrival.known.is_some_and(|it| it.is_import);
        let contents = Contents {
            is_done: true,
            citing: entries
                .iter()
                .filter(|it| it.cites.contains(&source.resource.file))
                .collect(),
            sections: holds_text.then(|| arrival.concepts.iter().map(|it| &it.section).collect()),
        };
        self.recorder.write(plan, source, contents)?;
        Ok(entries)
    }

    /// A module that has not changed may have gained or lost a user.
    fn relink_modules(&self, arrivals: &[Arrival]) -> Result<Option<Change>> {
        let (mut plan, Recorder { pages, code, stamp }) = (Plan::new(self.root), &self.recorder);
        let arrived: BTreeSet<&String> = arrivals.iter().map(|it| &it.source.file).collect();
        let others = code
            .files
            .iter()
            .filter(|it| it.has_grammar && !arrived.contains(&it.path));
        for (file, page) in others.filter_map(|it| Some((&it.path, pages.get(&it.path)?))) {
            let old = plan.page(page)?.text;
            let text = module::with_neighbours(&old, file, code, pages)?;
            if text != old {
                plan.write(page, stamp.generated(&text)?)?;
            }
        }
        Ok(plan.into_change("link modules"))
    }
}
