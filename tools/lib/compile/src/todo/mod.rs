//! `okf-todo`: the work that the files call for. Each kind is worked out only when it is asked for.

mod judge;
mod read;

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Ledger, Page, contradiction, ledger, sidecar};
use okf_evidence::{Assessor, Checker, Doubt, State};
use okf_stream::{parallel, trouble};
use okf_text::{markdown, paths, text};

use crate::task::{Op, Task};
use crate::wiki::Wiki;
pub(crate) use read::is_due;

/// The tasks of one kind, less those that were declined.
pub fn tasks(wiki: &Wiki, op: Op) -> Box<dyn Iterator<Item = Task> + '_> {
    let mut tasks = match op {
        Op::Read => return Box::new(read::tasks(wiki)),
        Op::Resolve => resolve(wiki),
        Op::Repair => repair(wiki),
        Op::Write => [crate::code::tasks(wiki), write(wiki)].concat(),
        Op::Merge => merge(wiki),
        Op::Judge => judge::tasks(wiki),
        Op::Review => review(wiki),
    };
    tasks.retain(|task| {
        task.pages
            .first()
            .is_none_or(|page| !ledger_of(wiki, page).declined.contains_key(&task.task))
    });
    Box::new(tasks.into_iter())
}

/// The task with this id, if it is still to be done.
pub fn find(wiki: &Wiki, id: &str) -> Option<Task> {
    let (_, op) = Op::ALL
        .iter()
        .find(|(name, _)| id.split('-').next() == Some(name))?;
    tasks(wiki, *op).find(|task| task.task == id)
}

fn ledger_of(wiki: &Wiki, page: &str) -> Ledger {
    Ledger::load(&wiki.bundle, page)
        .map_err(trouble)
        .unwrap_or_default()
}

/// What `work` gives for each page that is current.
fn for_pages<T: Send>(
    wiki: &Wiki,
    among: impl Fn(&okf_ingest::catalogue::Entry) -> bool,
    work: impl Fn(&str, &Page) -> Vec<T> + Sync,
) -> Vec<T> {
    let chosen = wiki
        .catalogue
        .entries
        .iter()
        .filter(|entry| !entry.is_deprecated && among(entry))
        .collect();
    parallel::map(chosen, |entry| {
        work(&entry.file, &wiki.bundle.read(&entry.file))
    })
    .into_iter()
    .flatten()
    .collect()
}

fn resolve(wiki: &Wiki) -> Vec<Task> {
    let mut seen = BTreeSet::new();
    let mut tasks = for_pages(
        wiki,
        |_| true,
        |file, page| {
            let hard = contradiction::open_flags(page)
                .into_iter()
                .filter(|flag| flag.severity == contradiction::Severity::Hard);
            let task = |flag: contradiction::Flag| {
                let other = flag.with.map_or(file.to_owned(), |with| {
                    wiki.bundle.flagged_page(file, &with)
                });
                let identity = format!("{:?}", BTreeSet::from([file, &other]));
                let why = format!("a hard contradiction with {} is open", paths::id(&other));
                Task::new(wiki.root(), Op::Resolve, &identity, why, 0)
                    .about(wiki.root(), vec![file.to_owned(), other])
            };
            hard.map(task).collect()
        },
    );
    tasks.retain(|task| seen.insert(task.task.clone()));
    tasks
}

fn repair(wiki: &Wiki) -> Vec<Task> {
    let checker = Checker::of_copies();
    // What had lost its evidence before the wiki was adopted is the owner's to take up.
    let debt = okf_bundle::debt::Debt::load(wiki.root());
    let pinned: BTreeSet<String> = sidecar::pages_with_sidecars(wiki.root())
        .into_iter()
        .chain(ledger::pages_with_ledgers(wiki.root()))
        .collect();
    for_pages(
        wiki,
        |entry| pinned.contains(&entry.file),
        |file, page| {
            let claims = okf_evidence::claims_of(&checker, &wiki.bundle, file, Some(page))
                .map_err(trouble)
                .unwrap_or_default();
            let mut identity = file.to_owned();
            let mut count = 0;
            for claim in claims
                .iter()
                .filter(|claim| claim.needs_repair() && !debt.has_claim(&claim.id))
            {
                count += 1;
                identity += &claim.id;
                identity.extend(
                    claim
                        .pieces
                        .iter()
                        .filter(|it| it.found.state == State::Stale)
                        .filter_map(|it| it.text(&checker, wiki.root())),
                );
            }
            for (statement, _) in ledger_of(wiki, file).overtaken(page) {
                count += 1;
                identity += &statement;
            }
            let why = format!(
                "{} to mend, with evidence that has changed or been overtaken",
                text::count(count, "statement")
            );
            let task = Task::new(
                wiki.root(),
                Op::Repair,
                &identity,
                why,
                page.text.len() + 800 * count,
            );
            Vec::from_iter((count > 0).then(|| task.about(wiki.root(), vec![file.to_owned()])))
        },
    )
}

/// A name that several pages link to, or that one links to and several sources mention.
fn write(wiki: &Wiki) -> Vec<Task> {
    let mut by_name = BTreeMap::<String, (String, BTreeSet<String>)>::new();
    for (name, file) in for_pages(wiki, |_| true, |file, page| wanted_by(wiki, file, page)) {
        by_name
            .entry(text::name_key(&name))
            .or_insert((name, BTreeSet::new()))
            .1
            .insert(file);
    }
    let texts = std::cell::LazyCell::new(|| {
        Vec::from_iter(
            crate::brief::recorded_texts(wiki)
                .iter()
                .map(|(_, it)| text::fold_case(it)),
        )
    });
    let is_spoken_of = |name: &str| {
        texts
            .iter()
            .filter(|it| crate::brief::mentions(it, &text::fold_case(name)) > 0)
            .nth(1)
            .is_some()
    };
    let mut wanted: Vec<_> = by_name
        .into_iter()
        .filter(|(_, (name, pages))| pages.len() > 1 || is_spoken_of(name))
        .collect();
    wanted.sort_by_key(|(_, (_, pages))| std::cmp::Reverse(pages.len()));
    let task = |(key, (name, pages)): (String, (String, BTreeSet<String>))| {
        let why = format!(
            "{name} has no page, and is linked from {}",
            text::count(pages.len(), "page")
        );
        let pages = Vec::from_iter(pages);
        let task = Task::new(
            wiki.root(),
            Op::Write,
            &format!("{key}{pages:?}"),
            why,
            6000,
        );
        Task {
            name: Some(name),
            ..task.about(wiki.root(), pages)
        }
    };
    wanted.into_iter().map(task).collect()
}

/// The id of each missing page that a page links to, with the page.
fn wanted_by(wiki: &Wiki, file: &str, page: &Page) -> Vec<(String, String)> {
    let is_no_extension =
        |it: &str| it == "md" || it.contains(' ') || !it.starts_with(char::is_alphabetic);
    let missing = wiki.bundle.links(file, page).filter(|(link, target)| {
        target.state == okf_bundle::links::State::Missing
            && paths::extension(&target.file).is_none_or(is_no_extension)
            && (link.by_name || link.syntax == markdown::Syntax::Markdown)
            && !paths::leaves(&target.file)
    });
    missing
        .map(|(_, target)| (paths::id(&target.file).to_owned(), file.to_owned()))
        .collect()
}

fn ledgers(wiki: &Wiki) -> impl Iterator<Item = (String, Ledger)> {
    let pages = ledger::pages_with_ledgers(wiki.root())
        .into_iter()
        .filter(|page| wiki.bundle.position(page).is_some());
    pages.map(|page| (page.clone(), ledger_of(wiki, &page)))
}

fn merge(wiki: &Wiki) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (page, ledger) in ledgers(wiki) {
        for (key, candidate) in ledger
            .candidates
            .iter()
            .filter(|(_, it)| it.statements.is_none())
        {
            let other = format!("{}.md", candidate.with);
            if wiki.bundle.position(&other).is_some() && other != page {
                let why = format!("it and {} may be about one thing", candidate.with);
                let bytes =
                    wiki.bundle.read(&page).text.len() + wiki.bundle.read(&other).text.len();
                tasks.push(
                    Task::new(wiki.root(), Op::Merge, key, why, bytes)
                        .about(wiki.root(), vec![page.clone(), other]),
                );
            }
        }
    }
    tasks
}

fn review(wiki: &Wiki) -> Vec<Task> {
    let assessor = Assessor::new(wiki.now);
    for_pages(
        wiki,
        |_| true,
        |file, page| {
            if !page.is_stale(wiki.now) && page.front.get("verified").is_none() {
                return Vec::new();
            }
            let standing = assessor.standing_in(&wiki.bundle, file, page);
            let why = standing.reviews.outdated().or(standing
                .doubts
                .contains(&Doubt::Expired)
                .then_some("it has expired"));
            let identity = format!(
                "{file}{}{:?}",
                page.fingerprint(),
                page.front.get("stale_after")
            );
            let task = |why: &str| {
                Task::new(
                    wiki.root(),
                    Op::Review,
                    &identity,
                    why.to_owned(),
                    page.text.len(),
                )
            };
            Vec::from_iter(why.map(|why| task(why).about(wiki.root(), vec![file.to_owned()])))
        },
    )
}
