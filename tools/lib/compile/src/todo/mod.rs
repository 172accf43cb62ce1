//! `okf-todo`: the work that the files call for. Each kind is worked out only when it is asked for.

mod read;

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Ledger, Page, contradiction, ledger, sidecar};
use okf_evidence::{Assessor, Checker, Doubt, State};
use okf_stream::{Cache, parallel, trouble};
use okf_text::{markdown, paths, text};

use crate::task::{Op, Question, Task};
use crate::wiki::Wiki;
pub(crate) use read::is_due;

/// The questions in one `judge` task.
const MOST_QUESTIONS: usize = 40;

/// The tasks of one kind, less those that were declined.
pub fn tasks(wiki: &Wiki, op: Op) -> Box<dyn Iterator<Item = Task> + '_> {
    let mut tasks = match op {
        Op::Read => return Box::new(read::tasks(wiki)),
        Op::Resolve => resolve(wiki),
        Op::Repair => repair(wiki),
        Op::Write => [crate::code::tasks(wiki), write(wiki)].concat(),
        Op::Merge => merge(wiki),
        Op::Judge => judge(wiki),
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
    Ledger::load(wiki.root(), page)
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
                Task::new(
                    wiki.root(),
                    Op::Resolve,
                    &identity,
                    wiki.root().show(file),
                    why,
                    0,
                )
                .about(vec![file.to_owned(), other])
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
            for claim in claims.iter().filter(|claim| {
                crate::inline::needs_repair(page, claim) && !debt.has_claim(&claim.id)
            }) {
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
                wiki.root().show(file),
                why,
                page.text.len() + 800 * count,
            );
            Vec::from_iter((count > 0).then(|| task.about(vec![file.to_owned()])))
        },
    )
}

/// A name that several pages link to, or that one links to and several sources mention.
fn write(wiki: &Wiki) -> Vec<Task> {
    let wanted = for_pages(
        wiki,
        |_| true,
        |file, page| {
            let missing = wiki.bundle.links(file, page).filter(|(link, target)| {
                let is_page = paths::extension(&target.file).is_none_or(|it| {
                    it == "md" || it.contains(' ') || !it.starts_with(char::is_alphabetic)
                });
                target.state == okf_bundle::links::State::Missing
                    && is_page
                    && (link.by_name || link.syntax == markdown::Syntax::Markdown)
                    && !paths::leaves(&target.file)
            });
            missing
                .map(|(_, target)| (paths::id(&target.file).to_owned(), file.to_owned()))
                .collect()
        },
    );
    let mut by_name = BTreeMap::<String, (String, BTreeSet<String>)>::new();
    for (name, file) in wanted {
        by_name
            .entry(text::name_key(&name))
            .or_insert((name, BTreeSet::new()))
            .1
            .insert(file);
    }
    let texts = std::cell::LazyCell::new(|| {
        crate::brief::recorded_texts(wiki)
            .into_iter()
            .map(|(_, text)| text::fold_case(&text))
            .collect::<Vec<_>>()
    });
    let is_spoken_of = |name: &str| {
        texts
            .iter()
            .filter(|text| crate::brief::mentions(text, &text::fold_case(name)) > 0)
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
        let pages: Vec<String> = pages.into_iter().collect();
        let task = Task::new(
            wiki.root(),
            Op::Write,
            &format!("{key}{pages:?}"),
            wiki.root().show(&pages[0]),
            why,
            6000,
        );
        Task {
            name: Some(name),
            ..task.about(pages)
        }
    };
    wanted.into_iter().map(task).collect()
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
                    Task::new(
                        wiki.root(),
                        Op::Merge,
                        key,
                        wiki.root().show(&page),
                        why,
                        bytes,
                    )
                    .about(vec![page.clone(), other]),
                );
            }
        }
    }
    tasks
}

fn judge(wiki: &Wiki) -> Vec<Task> {
    const FLAGGED: i64 = 2000;
    const DOUBTED: i64 = 1000;
    let statements = Cache::<String, BTreeMap<String, String>>::default();
    let statements_of = |file: &String| {
        let read = || {
            wiki.bundle
                .position(file)
                .map(|_| wiki.bundle.read(file))
                .iter()
                .flat_map(Page::statements)
                .map(|it| (ledger::statement_key(&it.text), it.text))
                .collect()
        };
        statements.get(file.clone(), read)
    };
    let mut found = for_pages(
        wiki,
        |_| true,
        |file, page| {
            let mild = contradiction::listed_flags(page)
                .into_iter()
                .filter(|flag| flag.open && flag.severity != contradiction::Severity::Hard);
            let question = |flag: contradiction::Flag| {
                let this = (file.to_owned(), flag.statement?);
                let other = (
                    wiki.bundle.flagged_page(file, &flag.with?),
                    flag.other_statement?,
                );
                let key = okf_conflict::queue::key_of([&this.1, &other.1]);
                (!ledger_of(wiki, file).verdicts.contains_key(&key)).then_some((
                    FLAGGED,
                    Question {
                        key,
                        this,
                        other: Some(other),
                        dates: None,
                    },
                ))
            };
            mild.filter_map(question).collect()
        },
    );
    for (page, ledger) in ledgers(wiki) {
        for key in ledger.doubtful {
            let statement = statements_of(&page).get(&key).cloned();
            found.extend(statement.map(|statement| {
                (
                    DOUBTED,
                    Question {
                        key,
                        this: (page.clone(), statement),
                        other: None,
                        dates: None,
                    },
                )
            }));
        }
        for (key, candidate) in ledger.candidates {
            let Some([own, theirs]) = candidate.statements else {
                continue;
            };
            found.push((
                candidate.score,
                Question {
                    key,
                    this: (page.clone(), own),
                    other: Some((format!("{}.md", candidate.with), theirs)),
                    dates: candidate.dates,
                },
            ));
        }
    }
    let stands = |(file, statement): &(String, String)| {
        statements_of(file).contains_key(&ledger::statement_key(statement))
    };
    let mut seen = BTreeSet::new();
    found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    found.retain(|(_, it)| {
        stands(&it.this) && it.other.iter().all(stands) && seen.insert(it.key.clone())
    });
    let task = |some: &[(i64, Question)]| {
        let questions: Vec<Question> = some.iter().map(|(_, question)| question.clone()).collect();
        let identity: String = questions.iter().map(|it| it.key.as_str()).collect();
        let why = format!(
            "{} may conflict with another, or need a second look at the evidence",
            text::count(questions.len(), "statement")
        );
        let page = questions[0].this.0.clone();
        Task {
            questions,
            ..Task::new(
                wiki.root(),
                Op::Judge,
                &identity,
                wiki.root().show(&page),
                why,
                900 * some.len(),
            )
            .about(vec![page])
        }
    };
    found.chunks(MOST_QUESTIONS).map(task).collect()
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
                    wiki.root().show(file),
                    why.to_owned(),
                    page.text.len(),
                )
            };
            Vec::from_iter(why.map(|why| task(why).about(vec![file.to_owned()])))
        },
    )
}
