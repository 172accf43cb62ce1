//! The review page: the queue of `okf-todo`, as far as it is about published pages.

use anyhow::Result;
use minijinja::{Value, context};
use okf_compile::task::{Op, Task};
use okf_compile::todo;
use okf_compile::wiki::Wiki;
use okf_evidence::State;
use okf_text::{paths, text};

use crate::site::{Anchor, OWN, Site};
use crate::templates::Printer;
use crate::trust;

const MOST_TASKS: usize = 200;

pub fn write(printer: &Printer) -> Result<()> {
    let (site, from) = (printer.site, format!("{OWN}/review.html"));
    let wiki = Wiki::open(&site.bundle.root, &[], site.options.now)?;
    let tasks = Op::ALL.iter().flat_map(|(_, op)| todo::tasks(&wiki, *op));
    let mut items: Vec<Value> = tasks.filter_map(|task| item(site, &from, &task)).collect();
    let more = items.split_off(MOST_TASKS.min(items.len())).len();
    let view = context! { title => "Review", items, more };
    printer.print("review.html", &from, view)
}

/// The statements of each question, with their pages. A question is left out unless all of them may be shown.
fn questions(site: &Site, from: &str, task: &Task) -> Vec<Vec<(Anchor, String)>> {
    let side = |(file, statement): &(String, String)| {
        let number = site.number(file)?;
        let statement = site.entries[number].removed.quote(statement)?;
        Some((site.link(from, number), statement))
    };
    let shown = task.questions.iter().filter_map(|question| {
        let sides = [&question.this].into_iter().chain(&question.other);
        sides.map(side).collect()
    });
    shown.collect()
}

/// The first few statements of a page whose source has changed or gone.
fn changed_statements(site: &Site, number: usize) -> Vec<String> {
    let claims = site.claims(&site.entries[number]).into_iter();
    let changed = claims.filter(|claim| claim.state() >= State::Stale);
    changed.map(|it| it.claim.statement).take(5).collect()
}

fn item(site: &Site, from: &str, task: &Task) -> Option<Value> {
    let questions = questions(site, from, task);
    let pages = Vec::from_iter(task.pages.iter().filter_map(|file| site.number(file)));
    let are_all_published = pages.len() == task.pages.len();
    // A link to a missing page may stand in what was taken out.
    let is_wanted = |number: &usize| {
        let text = text::name_key(&site.entries[*number].page.text);
        let name = task.name.as_ref();
        name.is_some_and(|name| text.contains(&text::name_key(paths::name(name))))
    };
    let (heading, is_shown) = match task.op {
        Op::Resolve => ("Settle a contradiction", are_all_published),
        Op::Merge => ("Decide whether two pages are one", are_all_published),
        Op::Repair => ("Mend a page", !pages.is_empty()),
        Op::Split => ("Split a large page", !pages.is_empty()),
        Op::Review => ("Check a page", !pages.is_empty()),
        Op::Write => ("Write a missing page", pages.iter().any(is_wanted)),
        // Nobody has looked at it yet, so it is not named.
        Op::Read => ("Read a source", true),
        Op::Judge => ("Judge some statements", !questions.is_empty()),
    };
    let first = pages.first().copied().filter(|_| task.op != Op::Judge);
    let to_repair = first.filter(|_| task.op == Op::Repair);
    let changed = to_repair.map(|number| changed_statements(site, number));
    // However the wiki was named, a command is for the top of the project.
    let wiki = paths::between(&site.bundle.root.project, &site.bundle.root.dir);
    is_shown.then(|| {
        context! {
            worker => task.op.worker(),
            why => (task.op != Op::Judge).then_some(&task.why),
            pages => first.map(|_| pages.iter().take(5).map(|it| site.link(from, *it)).collect::<Vec<_>>()),
            disputes => first.filter(|_| task.op == Op::Resolve).map(|number| trust::disputes(site, number, from)),
            command => task.command(&wiki),
            heading, changed, questions,
        }
    })
}
