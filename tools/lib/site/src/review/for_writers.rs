//! The tasks that wait for a writer. A person sees what they are about, and need not answer.

use minijinja::{Value, context};
use okf_compile::task::{Op, Task};
use okf_evidence::State;
use okf_text::{paths, text};

use crate::evidence::{self, Evidence};
use crate::site::{Anchor, Site};

/// Of the pages of a task, and of its statements.
const MOST_SHOWN: usize = 5;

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
fn changed_statements(site: &Site, number: usize, from: &str) -> Vec<Evidence> {
    let claims = evidence::of_page(site, &site.entries[number], from).into_iter();
    let changed = claims.filter(|(claim, _)| claim.state() >= State::Stale);
    changed
        .map(|(_, evidence)| evidence)
        .take(MOST_SHOWN)
        .collect()
}

pub fn item(site: &Site, from: &str, task: &Task) -> Option<Value> {
    let questions = questions(site, from, task);
    let pages = Vec::from_iter(task.pages.iter().filter_map(|file| site.number(file)));
    // A link to a missing page may stand in what was taken out.
    let is_wanted = |number: &usize| {
        let text = text::name_key(&site.entries[*number].page.text);
        let name = task.name.as_ref();
        name.is_some_and(|name| text.contains(&text::name_key(paths::name(name))))
    };
    let (heading, is_shown) = match task.op {
        Op::Resolve | Op::Review => return None,
        Op::Merge => (
            "Decide whether two pages are one",
            pages.len() == task.pages.len(),
        ),
        Op::Repair => ("Mend a page", !pages.is_empty()),
        Op::Split => ("Split a large page", !pages.is_empty()),
        Op::Write => ("Write a missing page", pages.iter().any(is_wanted)),
        // Nobody has looked at it yet, so it is not named.
        Op::Read => ("Read a source", true),
        Op::Judge => ("Judge some statements", !questions.is_empty()),
    };
    let first = pages.first().copied().filter(|_| task.op != Op::Judge);
    let to_repair = first.filter(|_| task.op == Op::Repair && task.objections.is_empty());
    is_shown.then(|| {
        context! {
            why => (task.op != Op::Judge).then(|| super::sentence(&task.why)),
            pages => first.map(|_| Vec::from_iter(pages.iter().take(MOST_SHOWN).map(|it| site.link(from, *it)))),
            evidence => to_repair.map(|number| changed_statements(site, number, from)),
            heading, questions,
        }
    })
}
