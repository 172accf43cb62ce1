//! `okf-todo`: the work that the files call for. Each kind is worked out only when it is asked for.

mod corrections;
mod coverage;
mod judge;
mod objections;
mod questions;
mod read;
pub(crate) mod repair;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::contradiction::{self, Flag, Severity};
use okf_bundle::{Ledger, Page, ledger};
use okf_evidence::{Assessor, Doubt};
use okf_ingest::catalogue::Entry;
use okf_stream::parallel;
use okf_text::{markdown, paths, text};

use crate::brief::{SHELL_BYTES, mentions, recorded_texts};
use crate::task::{Op, Task};
use crate::wiki::Wiki;
pub use coverage::{SourceCoverage, coverage};
pub(crate) use read::is_due;

/// About what a brief shows of a page that is to be split.
const OUTLINE_BYTES: usize = 4000;
/// About what a brief shows of a name that has no page.
const NAME_BYTES: usize = 6000;

/// The tasks of one kind, less those that were declined.
pub fn tasks(wiki: &Wiki, op: Op) -> Box<dyn Iterator<Item = Task> + '_> {
    let mut tasks = match op {
        Op::Read => return Box::new(read::tasks(wiki)),
        Op::Resolve => resolve(wiki),
        Op::Repair => repair::tasks(wiki),
        Op::Write => [
            crate::code::tasks(wiki),
            write(wiki),
            questions::tasks(wiki),
        ]
        .concat(),
        Op::Merge => merge(wiki),
        Op::Split => split(wiki),
        Op::Judge => judge::tasks(wiki),
        Op::Review => [corrections::tasks(wiki), review(wiki)].concat(),
    };
    tasks.retain(|task| {
        let ledger = task.pages.first().map(|page| wiki.ledger_or_empty(page));
        ledger.is_none_or(|ledger| !ledger.declined.contains_key(&task.task))
    });
    Box::new(tasks.into_iter())
}

/// The task with this id, if it is still to be done.
pub fn find(wiki: &Wiki, id: &str) -> Option<Task> {
    let kind = id.split('-').next()?;
    let (_, op) = Op::ALL.iter().find(|(name, _)| *name == kind)?;
    tasks(wiki, *op).find(|task| task.task == id)
}

/// What `work` gives for each page that is current.
fn for_pages<T: Send>(wiki: &Wiki, work: impl Fn(&str, &Page) -> Vec<T> + Sync) -> Vec<T> {
    let entries = wiki.catalogue.entries.iter();
    let current = entries.filter(|entry| !entry.is_deprecated);
    let files = current.map(|entry| entry.file.as_str()).collect();
    let each = parallel::map(files, |file| work(file, &wiki.bundle.read(file)));
    each.into_iter().flatten().collect()
}

/// One task for each pair of pages between which a hard contradiction is open.
fn resolve(wiki: &Wiki) -> Vec<Task> {
    let task = |file: &str, flag: Flag| {
        let other = match flag.with {
            Some(with) => wiki.bundle.flagged_page(file, &with),
            None => file.to_owned(),
        };
        let identity = format!("{:?}", BTreeSet::from([file, &other]));
        let why = format!("a hard contradiction with {} is open", paths::id(&other));
        let task = Task::new(wiki.root(), Op::Resolve, &identity, why, 0);
        task.about(wiki.root(), vec![file.to_owned(), other])
    };
    let mut tasks = for_pages(wiki, |file, page| {
        let open = contradiction::open_flags(page).into_iter();
        let hard = open.filter(|flag| flag.severity == Severity::Hard);
        hard.map(|flag| task(file, flag)).collect()
    });
    let mut seen = BTreeSet::new();
    tasks.retain(|task| seen.insert(task.task.clone()));
    tasks
}

/// A name that several pages link to, or that one links to and several sources mention.
fn write(wiki: &Wiki) -> Vec<Task> {
    let mut by_key = BTreeMap::<String, (String, BTreeSet<String>)>::new();
    for (name, file) in for_pages(wiki, |file, page| wanted_by(wiki, file, page)) {
        let key = text::name_key(&name);
        let (_, pages) = by_key.entry(key).or_insert((name, BTreeSet::new()));
        pages.insert(file);
    }
    let texts = LazyCell::new(|| {
        let recorded = recorded_texts(wiki);
        Vec::from_iter(recorded.iter().map(|(_, text)| text::fold_case(text)))
    });
    let is_spoken_of = |name: &str| {
        let name = text::fold_case(name);
        let mut speaking = texts.iter().filter(|text| mentions(text, &name) > 0);
        speaking.nth(1).is_some()
    };
    by_key.retain(|_, (name, pages)| pages.len() > 1 || is_spoken_of(name));
    let mut tasks = Vec::new();
    for (key, (name, pages)) in by_key {
        let linking = text::count(pages.len(), "page");
        let why = format!("{name} has no page, and is linked from {linking}");
        let pages = Vec::from_iter(pages);
        let identity = format!("{key}{pages:?}");
        let mut task = Task::new(wiki.root(), Op::Write, &identity, why, NAME_BYTES);
        task.name = Some(name);
        tasks.push(task.about(wiki.root(), pages));
    }
    tasks.sort_by_key(|task| std::cmp::Reverse(task.pages.len()));
    tasks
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

/// Each page that has a ledger, with that.
fn ledgers(wiki: &Wiki) -> impl Iterator<Item = (String, Ledger)> {
    ledger::pages_with_ledgers(wiki.root())
        .into_iter()
        .filter(|page| wiki.bundle.position(page).is_some())
        .map(|page| (page.clone(), wiki.ledger_or_empty(&page)))
}

fn merge(wiki: &Wiki) -> Vec<Task> {
    let (root, bundle) = (wiki.root(), &wiki.bundle);
    let mut tasks = Vec::new();
    for (page, ledger) in ledgers(wiki) {
        for (key, candidate) in &ledger.candidates {
            let is_of_pages = candidate.statements.is_none();
            let other = format!("{}.md", candidate.with);
            if is_of_pages && bundle.position(&other).is_some() && other != page {
                let why = format!("it and {} may be about one thing", candidate.with);
                let bytes = bundle.read(&page).text.len() + bundle.read(&other).text.len();
                let task = Task::new(root, Op::Merge, key, why, bytes);
                tasks.push(task.about(root, vec![page.clone(), other]));
            }
        }
    }
    tasks
}

/// The pages that writers have made too large for a brief. One that was declined comes back at twice the size.
fn split(wiki: &Wiki) -> Vec<Task> {
    let is_grown = |entry: &&Entry| {
        entry.bytes > SHELL_BYTES && !wiki.ledger_or_empty(&entry.file).written.is_empty()
    };
    let task = |entry: &Entry| {
        let identity = format!("{} {}", entry.file, (entry.bytes / SHELL_BYTES).ilog2());
        let why = format!(
            "it has {} kB, which is more than a brief can show",
            entry.bytes / 1000
        );
        let task = Task::new(wiki.root(), Op::Split, &identity, why, OUTLINE_BYTES);
        task.about(wiki.root(), vec![entry.file.clone()])
    };
    wiki.current_pages().filter(is_grown).map(task).collect()
}

fn review(wiki: &Wiki) -> Vec<Task> {
    let assessor = Assessor::new(wiki.now);
    let sent_back = BTreeMap::from_iter(ledgers(wiki).filter(|it| !it.1.objections.is_empty()));
    for_pages(wiki, |file, page| {
        let ledger = sent_back.get(file);
        Vec::from_iter(
            match ledger.filter(|it| !it.open_objections(page).is_empty()) {
                Some(ledger) => objections::review(wiki.root(), file, page, ledger),
                None => review_of(wiki, &assessor, file, page),
            },
        )
    })
}

/// The task for a page, if it has expired or its review is outdated.
fn review_of(wiki: &Wiki, assessor: &Assessor, file: &str, page: &Page) -> Option<Task> {
    if !page.is_stale(wiki.now) && page.front.get("verified").is_none() {
        return None;
    }
    let standing = assessor.standing_in(&wiki.bundle, file, page);
    let has_expired = standing.doubts.contains(&Doubt::Expired);
    let outdated = standing.reviews.outdated();
    let why = outdated.or(has_expired.then_some("it has expired"))?;
    let stale_after = page.front.get("stale_after");
    let identity = format!("{file}{}{stale_after:?}", page.fingerprint());
    let bytes = page.text.len();
    let task = Task::new(wiki.root(), Op::Review, &identity, why.to_owned(), bytes);
    Some(task.about(wiki.root(), vec![file.to_owned()]))
}
