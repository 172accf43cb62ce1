//! `okf-draft`: from concepts to changes. It writes and withdraws only the sentences that its sidecars record.

mod intake;
mod overview;
mod page;
mod weave;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use okf_bundle::{Root, Roots};
use okf_edit::{Change, EditOptions, Editor, Plan, Stamp};
use okf_stream::input::Lines;
use okf_stream::{Exit, Record, parallel, trouble};
use okf_text::{paths, text};

use crate::catalogue::{Catalogue, Entry};
use crate::inert::{Mentions, SourcePages};
use crate::records::{Chunk, Concept, Format};
use crate::reference::{self, Entries};
use crate::source::convert::Converters;
use intake::{Intake, Progress, Received};

/// Drains the concepts, and makes one change for each set of sources that share pages. With `whole`, each source
/// becomes one page, for which its chunks will do as well.
pub fn run(lines: Lines, roots: &mut Roots, options: &EditOptions, whole: bool) -> Result<Exit> {
    let mut by_root = BTreeMap::<String, (Arc<Root>, Vec<Received>)>::new();
    for (origin, record) in lines.records() {
        match read(&record, whole) {
            Ok(concept) => {
                let root = roots.named(Some(&concept.root))?;
                by_root
                    .entry(root.shown.clone())
                    .or_insert((root, Vec::new()))
                    .1
                    .push(Received { record, concept });
            }
            Err(error) => trouble(format!("{origin}: {error:#}")),
        }
    }
    let editor = Editor::begin(
        options,
        "ingest",
        by_root.values().map(|(root, _)| root.clone()).collect(),
    )?;
    let mut all = Vec::new();
    for (root, received) in by_root.into_values() {
        all.extend(changes(&editor, &root, received, whole)?);
    }
    editor.finish(all)
}

fn read(record: &Record, whole: bool) -> Result<Concept> {
    if let Some(error) = record.error() {
        bail!("failed earlier: {error}");
    }
    if !whole || record.text("kind").as_deref() != Some("chunk") {
        return record.parse("concept");
    }
    let Chunk {
        root, path, source, ..
    } = record.parse("chunk")?;
    Ok(Concept {
        root,
        path,
        id: String::new(),
        concept_type: String::new(),
        title: String::new(),
        source,
        part: None,
        claims: Vec::new(),
        present: None,
        answered: Some(Vec::new()),
        extracted_by: None,
    })
}

fn changes(
    editor: &Editor,
    root: &Arc<Root>,
    mut received: Vec<Received>,
    whole: bool,
) -> Result<Vec<Change>> {
    received.retain(|it| {
        it.concept.answered.is_some()
            || editor.chooses_file(&root.page(format!("{}.md", it.concept.id)))
    });
    let mut catalogue = Catalogue::read(root)?;
    let mut allotted = BTreeMap::new();
    for Received { concept, .. } in received.iter_mut().filter(|it| it.concept.id.is_empty()) {
        let page = allotted
            .entry(concept.source.file.clone())
            .or_insert_with(|| catalogue.reference_page(root, &concept.source));
        concept.id = paths::id(page).to_owned();
    }
    let intakes = intake::gather(
        root,
        &catalogue,
        received,
        &Converters::downstream()?,
        whole,
    );

    let current = catalogue
        .entries
        .iter()
        .filter(|entry| !entry.is_deprecated);
    let known = current.flat_map(|entry| {
        entry
            .aliases
            .iter()
            .chain([&entry.title])
            .map(|name| (name.as_str(), entry.file.as_str()))
    });
    let coming = intakes
        .iter()
        .flat_map(|intake| &intake.pages)
        .map(|(file, it)| (it.title.as_str(), file.as_str()));
    let mut sources = catalogue.source_pages();
    sources.extend(
        intakes
            .iter()
            .map(|intake| (intake.about.file.clone(), intake.reference.clone())),
    );
    let arriving = || {
        intakes
            .iter()
            .filter(|it| it.is_whole && it.about.format == Format::Code)
            .map(|it| &it.about.file)
    };
    let imported = catalogue
        .references
        .iter()
        .filter(|(_, it)| it.is_import && arriving().next().is_some());
    let drafter = Drafter {
        root,
        code: crate::module::outlines(root, arriving().chain(imported.map(|(file, _)| file))),
        catalogue: &catalogue,
        mentions: Mentions::new(known.chain(coming)),
        sources,
        stamp: &editor.stamp,
    };

    let listing = std::fs::read_dir(&root.dir).into_iter().flatten().flatten();
    let is_new_wiki = listing
        .into_iter()
        .all(|it| it.file_name().to_string_lossy().starts_with('.'));
    let groups = sharing_pages(&intakes, &catalogue)
        .into_iter()
        .enumerate()
        .collect();
    let changes = parallel::map(groups, |(at, group)| {
        drafter
            .change(&group, is_new_wiki && at == 0)
            .map_err(trouble)
    });
    Ok(changes
        .into_iter()
        .flatten()
        .flatten()
        .chain(drafter.relink_modules(&intakes)?)
        .collect())
}

struct Drafter<'a> {
    root: &'a Arc<Root>,
    catalogue: &'a Catalogue,
    mentions: Mentions<'a>,
    sources: SourcePages,
    code: okf_outline::Repository,
    stamp: &'a Stamp,
}

impl Drafter<'_> {
    fn change(&self, group: &[&Intake], marks_root: bool) -> Result<Option<Change>> {
        let mut plan = Plan::new(self.root);
        let mut concerned = BTreeMap::<&str, Vec<&Intake>>::new();
        for intake in group {
            for file in intake.touched() {
                concerned.entry(file).or_default().push(intake);
            }
        }
        let mut drafted = BTreeMap::new();
        for (file, intakes) in concerned {
            let page = page::draft(
                &mut plan,
                file,
                &intakes,
                &self.mentions,
                &self.sources,
                self.stamp,
            );
            if let Some(page) = page.with_context(|| self.root.show(file))? {
                drafted.insert(file, Entry::read(file, &page));
            }
        }
        for intake in group {
            self.record(&mut plan, intake, &drafted)
                .with_context(|| self.root.show(&intake.reference))?;
        }
        if group.iter().any(|intake| makes_module(intake))
            || drafted.values().any(|entry| entry.concept_type == "Module")
        {
            let untouched = self
                .catalogue
                .entries
                .iter()
                .filter(|entry| !drafted.contains_key(entry.file.as_str()));
            overview::overview(&mut plan, untouched.chain(drafted.values()), self.stamp)?;
        }
        if marks_root {
            plan.write(okf_bundle::config::FILE, "root: true\n".into())?;
        }
        Ok(plan.into_change(match group {
            [only] => format!(
                "{} {}",
                if only.is_gone() { "withdraw" } else { "ingest" },
                only.about.file
            ),
            _ => format!(
                "ingest {} and {}",
                paths::name(&group[0].about.file),
                text::count(group.len() - 1, "other source")
            ),
        }))
    }

    /// A module that has not changed may have gained or lost a user.
    fn relink_modules(&self, intakes: &[Intake]) -> Result<Option<Change>> {
        let mut plan = Plan::new(self.root);
        let arrived: BTreeSet<&String> = intakes.iter().map(|it| &it.about.file).collect();
        for file in self
            .code
            .files
            .iter()
            .filter(|it| it.has_grammar && !arrived.contains(&it.path))
        {
            let Some(page) = self.sources.get(&file.path) else {
                continue;
            };
            let old = plan.page(page)?.text;
            let text = crate::module::with_neighbours(&old, &file.path, &self.code, &self.sources)?;
            if text != old {
                plan.write(page, self.stamp.generated(&text)?)?;
            }
        }
        Ok(plan.into_change("link modules"))
    }

    /// Plans the page of a source.
    fn record(
        &self,
        plan: &mut Plan,
        intake: &Intake,
        drafted: &BTreeMap<&str, Entry>,
    ) -> Result<()> {
        let Some(recorded) = &intake.recorded else {
            let known = self
                .catalogue
                .references
                .get(&intake.about.file)
                .context("it has no page")?;
            return reference::withdraw(plan, &intake.about.file, known, self.stamp);
        };
        let touched = intake
            .touched()
            .filter_map(|file| drafted.get(file.as_str()));
        let mut citing: Vec<&Entry> = touched
            .filter(|entry| entry.cites.contains(&intake.resource))
            .collect();
        citing.sort_by_key(|entry| intake.pages.get(&entry.file).map(|it| it.order));
        let done = intake
            .chunks
            .iter()
            .filter(|chunk| chunk.2 != Progress::Due)
            .map(|chunk| chunk.1.as_str())
            .collect();
        let entries = Entries {
            done,
            is_complete: intake.is_complete(),
            citing,
            imports: intake.is_whole,
            code: &self.code,
        };
        recorded.write(plan, entries, &self.sources, self.stamp)
    }
}

fn makes_module(intake: &Intake) -> bool {
    intake.about.format == Format::Code && !intake.is_whole
}

/// Groups the sources so that no two groups write one file. Each source points to an earlier one of its group, and
/// the first of a group to itself.
fn sharing_pages<'a>(intakes: &'a [Intake], catalogue: &Catalogue) -> Vec<Vec<&'a Intake>> {
    fn leader(leaders: &mut [usize], mut at: usize) -> usize {
        while leaders[at] != at {
            leaders[at] = leaders[leaders[at]];
            at = leaders[at];
        }
        at
    }
    let modules: BTreeSet<&String> = catalogue
        .entries
        .iter()
        .filter(|it| it.concept_type == "Module")
        .map(|it| &it.file)
        .collect();
    let mut leaders: Vec<usize> = (0..intakes.len()).collect();
    let mut first_writer = BTreeMap::<&str, usize>::new();
    for (at, intake) in intakes.iter().enumerate() {
        let writes_overview =
            makes_module(intake) || intake.touched().any(|file| modules.contains(file));
        for file in intake
            .touched()
            .map(String::as_str)
            .chain(writes_overview.then_some(overview::OVERVIEW))
        {
            let own = leader(&mut leaders, at);
            let other = leader(&mut leaders, *first_writer.entry(file).or_insert(at));
            leaders[own.max(other)] = own.min(other);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<&Intake>>::new();
    for (at, intake) in intakes.iter().enumerate() {
        groups
            .entry(leader(&mut leaders, at))
            .or_default()
            .push(intake);
    }
    groups.into_values().collect()
}
