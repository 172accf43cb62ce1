//! `okf-draft`: from concepts to changes. It writes and withdraws only the sentences that its sidecars record.

mod blocks;
mod inert;
mod intake;
mod listing;
mod page;
mod weave;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::{Root, Roots};
use okf_edit::{Change, EditOptions, Editor, Plan};
use okf_stream::input::Lines;
use okf_stream::{Exit, trouble};
use okf_text::{paths, text};

use crate::catalogue::{Catalogue, Entry};
use crate::records::Format;
use inert::Mentions;
use intake::{Intake, Received};

/// Drains the concepts, and makes one change for each set of sources that share pages.
pub fn run(lines: Lines, roots: &mut Roots, options: &EditOptions) -> Result<Exit> {
    let mut by_root = BTreeMap::<String, (Arc<Root>, Vec<Received>)>::new();
    for (record, concept) in lines.typed::<crate::records::Concept>("concept") {
        let root = roots.named(Some(&concept.root))?;
        by_root.entry(root.shown.clone()).or_insert((root, Vec::new())).1.push(Received { record, concept });
    }
    let editor = Editor::begin(options, "ingest", by_root.values().map(|(root, _)| root.clone()).collect())?;
    let changes: Vec<Change> =
        by_root.into_values().flat_map(|(root, received)| changes(&editor, &root, received)).collect();
    editor.finish(changes)
}

fn changes(editor: &Editor, root: &Arc<Root>, mut received: Vec<Received>) -> Vec<Change> {
    received
        .retain(|it| it.concept.answered.is_some() || editor.chooses_file(&root.page(format!("{}.md", it.concept.id))));
    let catalogue = Catalogue::read(root);
    let intakes = intake::gather(root, &catalogue, received);
    let current = catalogue.entries.iter().filter(|entry| !entry.is_deprecated);
    let known = current
        .flat_map(|entry| entry.aliases.iter().chain([&entry.title]).map(|name| (name.as_str(), entry.file.as_str())));
    let coming = intakes.iter().flat_map(|intake| &intake.pages).map(|(file, it)| (it.title.as_str(), file.as_str()));
    let mentions = Mentions::new(known.chain(coming));
    let mut is_new_wiki = std::fs::read_dir(&root.dir)
        .into_iter()
        .flatten()
        .flatten()
        .all(|it| it.file_name().to_string_lossy().starts_with('.'));
    let mut change = |group: &Vec<&Intake>| -> Result<Option<Change>> {
        let mut plan = Plan::new(root);
        let mut drafted = BTreeMap::new();
        for file in group.iter().flat_map(|intake| intake.touched()).collect::<BTreeSet<_>>() {
            let concerned: Vec<&Intake> = group.iter().copied().filter(|intake| intake.touches(file)).collect();
            let page =
                page::draft(&mut plan, file, &concerned, &mentions, &editor.stamp).with_context(|| root.show(file))?;
            drafted.extend(page.map(|page| (file.as_str(), Entry::read(file, &page))));
        }
        group.iter().try_for_each(|intake| listing::reference(&mut plan, intake, &drafted, &editor.stamp))?;
        if group.iter().any(|intake| is_code(intake)) || drafted.values().any(|entry| entry.concept_type == "Module") {
            let untouched = catalogue.entries.iter().filter(|entry| !drafted.contains_key(entry.file.as_str()));
            listing::overview(&mut plan, untouched.chain(drafted.values()), &editor.stamp)?;
        }
        if std::mem::take(&mut is_new_wiki) {
            plan.write(okf_bundle::config::FILE, "root: true\n".into())?;
        }
        Ok(plan.into_change(match group.as_slice() {
            [only] => format!("{} {}", if only.is_gone() { "withdraw" } else { "ingest" }, only.about.file),
            _ => format!(
                "ingest {} and {}",
                paths::name(&group[0].about.file),
                text::count(group.len() - 1, "other source")
            ),
        }))
    };
    sharing_pages(&intakes, &catalogue)
        .iter()
        .filter_map(|group| change(group).map_err(trouble).ok().flatten())
        .collect()
}

fn is_code(intake: &Intake) -> bool {
    intake.about.format == Format::Code
}

/// Groups the sources so that no two groups write one file.
fn sharing_pages<'a>(intakes: &'a [Intake], catalogue: &Catalogue) -> Vec<Vec<&'a Intake>> {
    let modules: BTreeSet<&String> =
        catalogue.entries.iter().filter(|it| it.concept_type == "Module").map(|it| &it.file).collect();
    let mut leaders: Vec<usize> = (0..intakes.len()).collect();
    let leader = |leaders: &[usize], at: usize| {
        std::iter::successors(Some(at), |at| Some(leaders[*at]).filter(|it| it != at)).last().unwrap_or(at)
    };
    let mut first_writer = BTreeMap::<&str, usize>::new();
    for (at, intake) in intakes.iter().enumerate() {
        let overview =
            (is_code(intake) || intake.touched().any(|file| modules.contains(file))).then_some(listing::OVERVIEW);
        for file in intake.touched().map(String::as_str).chain(overview) {
            let (a, b) = (leader(&leaders, at), leader(&leaders, *first_writer.entry(file).or_insert(at)));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<&Intake>>::new();
    intakes.iter().enumerate().for_each(|(at, intake)| groups.entry(leader(&leaders, at)).or_default().push(intake));
    groups.into_values().collect()
}
