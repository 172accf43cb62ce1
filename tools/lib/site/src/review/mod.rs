//! The review page: the queue of `okf-todo`, as far as it is about published pages. What is for a person comes first, and
//! can be answered there. `assets/review.js` keeps the answers, and `okf-review` lands them.

pub mod controls;
mod for_people;
mod for_writers;
pub mod sheet;
mod since;

use anyhow::Result;
use minijinja::{Value, context};
use okf_bundle::meta::Trust;
use okf_compile::task::{Op, Task};
use okf_compile::todo;
use okf_compile::wiki::Wiki;

use crate::site::{OWN, href, own_address};
use crate::templates::Printer;
use crate::{health, lists};

/// For people, and again for writers.
const MOST_TASKS: usize = 200;
const UNCHECKED_SHOWN: usize = 8;

/// The reason of a task as a sentence.
fn sentence(why: &str) -> String {
    let mut letters = why.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

/// The first few of some tasks, and how many more there are.
fn first(mut all: impl Iterator<Item = Value>) -> Value {
    let shown = Vec::from_iter(all.by_ref().take(MOST_TASKS));
    context! { shown, more => all.count() }
}

pub fn write(printer: &Printer) -> Result<()> {
    let (site, from) = (printer.site, &format!("{OWN}/review.html"));
    let wiki = Wiki::open(&site.bundle.root, &[], site.options.now)?;
    let tasks = Op::ALL.iter().flat_map(|(_, op)| todo::tasks(&wiki, *op));
    let (of_people, of_writers): (Vec<Task>, _) = tasks.partition(|it| it.op.worker() == "person");
    let asked = of_people
        .iter()
        .filter_map(|task| for_people::item(printer, &wiki, from, task));
    let view = context! {
        title => "Review",
        for_people => first(for_people::contradictions(printer, from).chain(asked)),
        for_writers => first(of_writers.iter().filter_map(|task| for_writers::item(site, from, task))),
        unchecked => unchecked(printer, from, &of_people)?,
        expiring => health::expiring(printer, from)?,
    };
    printer.print("review.html", from, view)
}

/// The pages that no person has checked and that are in no task, the most linked first.
fn unchecked(printer: &Printer, from: &str, tasks: &[Task]) -> Result<Value> {
    let site = printer.site;
    let asked = rustc_hash::FxHashSet::from_iter(
        tasks
            .iter()
            .filter(|it| it.op == Op::Review)
            .flat_map(|it| &it.pages),
    );
    let is_unchecked = |number: &usize| {
        let entry = &site.entries[*number];
        entry.seal.is_some()
            && entry.page.is_open_to_writers()
            && entry.standing.reviews.trust() < Trust::HumanReviewed
            && entry.standing.objections.is_empty()
            && !asked.contains(&entry.at.file)
    };
    let mut pages = Vec::from_iter((0..site.entries.len()).filter(is_unchecked));
    let address = own_address("health", "unchecked");
    let has_more = pages.len() > UNCHECKED_SHOWN;
    if has_more {
        lists::write_pages(printer, &address, "Not checked by a person", &pages)?;
    }
    pages.sort_by_key(|it| std::cmp::Reverse(site.entries[*it].incoming.len()));
    Ok(context! {
        count => pages.len(),
        shown => Vec::from_iter(pages.iter().take(UNCHECKED_SHOWN).map(|it| site.item(from, *it))),
        all => has_more.then(|| href(from, &address)),
    })
}
