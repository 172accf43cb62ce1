//! `judge` tasks: statements that may conflict, and claims whose support is doubtful.

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::{Page, contradiction, ledger};
use okf_stream::Cache;
use okf_text::text;

use super::{for_pages, ledger_of, ledgers};
use crate::task::{Op, Question, Task};
use crate::wiki::Wiki;

/// The questions in one task.
const MOST_QUESTIONS: usize = 40;
/// About what one question adds to a brief.
const QUESTION_BYTES: usize = 900;
/// A scan scores its pairs up to 1,000. An open flag comes before all of those, and so does a doubt.
const FLAGGED: i64 = 2000;
const DOUBTED: i64 = 1000;

pub fn tasks(wiki: &Wiki) -> Vec<Task> {
    let statements = Cache::<String, BTreeMap<String, String>>::default();
    let statements_of =
        |file: &String| statements.get(file.clone(), || statements_by_key(wiki, file));
    let mut found = for_pages(wiki, |_| true, |file, page| flagged(wiki, file, page));
    for (page, ledger) in ledgers(wiki) {
        for key in ledger.doubtful {
            let this = statements_of(&page)
                .get(&key)
                .map(|it| (page.clone(), it.clone()));
            found.extend(this.map(|this| {
                (
                    DOUBTED,
                    Question {
                        key,
                        this,
                        other: None,
                        dates: None,
                    },
                )
            }));
        }
        for (
            key,
            ledger::Candidate {
                with,
                statements,
                dates,
                score,
            },
        ) in ledger.candidates
        {
            let sides = statements
                .map(|[own, theirs]| ((page.clone(), own), Some((format!("{with}.md"), theirs))));
            found.extend(sides.map(|(this, other)| {
                (
                    score,
                    Question {
                        key,
                        this,
                        other,
                        dates,
                    },
                )
            }));
        }
    }
    found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let stands = |(file, statement): &(String, String)| {
        statements_of(file).contains_key(&ledger::statement_key(statement))
    };
    let (mut questions, mut seen) = (
        Vec::from_iter(found.into_iter().map(|(_, it)| it)),
        BTreeSet::new(),
    );
    questions.retain(|it| {
        stands(&it.this) && it.other.iter().all(stands) && seen.insert(it.key.clone())
    });
    questions
        .chunks(MOST_QUESTIONS)
        .map(|some| task(wiki, some))
        .collect()
}

fn statements_by_key(wiki: &Wiki, file: &str) -> BTreeMap<String, String> {
    let page = wiki.bundle.position(file).map(|_| wiki.bundle.read(file));
    page.iter()
        .flat_map(Page::statements)
        .map(|it| (ledger::statement_key(&it.text), it.text))
        .collect()
}

/// The open flags of a page that are not hard, and that no writer has judged.
fn flagged(wiki: &Wiki, file: &str, page: &Page) -> Vec<(i64, Question)> {
    let question = |flag: contradiction::Flag| {
        let this = (file.to_owned(), flag.statement?);
        let other = (
            wiki.bundle.flagged_page(file, &flag.with?),
            flag.other_statement?,
        );
        let key = okf_conflict::queue::key_of([&this.1, &other.1]);
        let is_judged = ledger_of(wiki, file).verdicts.contains_key(&key);
        (!is_judged).then_some((
            FLAGGED,
            Question {
                key,
                this,
                other: Some(other),
                dates: None,
            },
        ))
    };
    let flags = contradiction::listed_flags(page).into_iter();
    flags
        .filter(|it| it.open && it.severity != contradiction::Severity::Hard)
        .filter_map(question)
        .collect()
}

fn task(wiki: &Wiki, questions: &[Question]) -> Task {
    let identity: String = questions.iter().map(|it| it.key.as_str()).collect();
    let count = text::count(questions.len(), "statement");
    let why = format!("{count} may conflict with another, or need a second look at the evidence");
    let task = Task::new(
        wiki.root(),
        Op::Judge,
        &identity,
        why,
        QUESTION_BYTES * questions.len(),
    );
    let task = task.about(wiki.root(), vec![questions[0].this.0.clone()]);
    Task {
        questions: questions.to_vec(),
        ..task
    }
}
