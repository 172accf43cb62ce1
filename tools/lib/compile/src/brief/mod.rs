//! `okf-brief`: all that one task needs, and no more.

mod code;
mod pages;
mod reading;
mod related;
mod symbols;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use okf_evidence::Checker;
use okf_stream::note;
use okf_text::markdown::escape;
use okf_text::{paths, secrets, tokens};

use crate::inline;
use crate::task::{Briefed, Op, Task};
use crate::wiki::Wiki;
pub(crate) use related::mentions;
use wording::{DATA, WRITING, ending, purpose};

/// The most tokens in a brief, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 12_000;
/// The most tokens of one page of conventions.
const CONVENTIONS: usize = 1000;

/// The text of each recorded source, by its name, as claims are pinned to it.
pub(crate) fn recorded_texts(wiki: &Wiki) -> Vec<(String, String)> {
    let checker = Checker::of_copies();
    let read = |resource: &String| {
        checker
            .source(
                wiki.root(),
                &okf_evidence::resource::parse(wiki.root(), resource).ok()?.0,
            )
            .ok()?
            .text(None)
    };
    let recorded = wiki
        .catalogue
        .references
        .iter()
        .filter(|(_, it)| !it.is_gone);
    recorded
        .filter_map(|(file, it)| {
            Some((
                wiki.source_name(file, &it.title),
                read(it.resource.as_ref()?)?,
            ))
        })
        .collect()
}

struct Brief<'a> {
    wiki: &'a Wiki,
    checker: Checker,
    text: String,
    /// The tokens that are left.
    room: usize,
    shown: BTreeMap<String, String>,
}

/// A page in the form of a reply, for a writer who wants to change it.
pub fn of_page(wiki: &Wiki, file: &str) -> Result<String> {
    let page = wiki.bundle.read(file);
    let claims = okf_evidence::claims_of(&Checker::of_copies(), &wiki.bundle, file, Some(&page))?;
    Ok(secrets::masked(inline::page(wiki, file, &page, &claims)))
}

/// The brief of a task, within `budget` tokens. What it showed is kept for `okf-submit`. A model is given no commands.
pub fn of_task(wiki: &Wiki, mut task: Task, budget: usize, is_for_shell: bool) -> Result<String> {
    let at = std::time::SystemTime::now();
    let ending = ending(wiki, &task, is_for_shell);
    let room = budget.saturating_sub(tokens::count(&ending));
    let mut brief = Brief {
        wiki,
        checker: Checker::of_copies(),
        text: String::new(),
        room,
        shown: BTreeMap::new(),
    };
    brief.add(&format!(
        "# Task {}\n\n{} {DATA}",
        task.task,
        purpose(&task)
    ));
    if !task.code.is_empty() {
        brief.add(wording::explaining(&task));
    } else if matches!(task.op, Op::Read | Op::Write | Op::Merge) {
        brief.add(WRITING);
    }
    let mut told = BTreeSet::new();
    brief.add_conventions(
        task.pages.first().map_or("page.md", String::as_str),
        &mut told,
    );
    match task.op {
        Op::Read => brief.read(&mut task.reads)?,
        Op::Write if task.is_overview() => brief.overview(),
        Op::Write if !task.code.is_empty() => brief.part(&task.code)?,
        Op::Write => brief.write(&task)?,
        Op::Judge => brief.judge(&mut task)?,
        Op::Resolve => brief.flags(&task.pages[0]),
        Op::Repair | Op::Merge | Op::Review => {
            for file in &task.pages {
                ensure!(
                    brief.add_page(file, brief.room)?,
                    "{}: it does not fit a brief of {budget} tokens; raise --budget",
                    wiki.root().show(file)
                );
            }
        }
    }
    for file in brief.shown.clone().keys() {
        brief.add_conventions(file, &mut told);
    }
    if !brief.shown.is_empty() && task.op != Op::Review {
        brief.add_mentions();
    }
    Briefed {
        task,
        shown: brief.shown,
        at,
    }
    .save(wiki.root())?;
    Ok(brief.text + &ending)
}

impl Brief<'_> {
    fn add(&mut self, part: &str) {
        // Sources come masked, and pages and the subjects of commits do not.
        let part = &secrets::mask(part);
        self.room = self.room.saturating_sub(tokens::count(part) + 1);
        self.text.extend([part.trim_end(), "\n\n"]);
    }

    /// Adds a part if it takes at most `most` of the tokens that are left.
    fn add_within(&mut self, part: &str, most: usize) -> bool {
        let fits = tokens::fits(part, most.min(self.room));
        if fits {
            self.add(part);
        }
        fits
    }

    /// The conventions of the folders above a page.
    fn add_conventions(&mut self, page: &str, told: &mut BTreeSet<String>) {
        let bundle = &self.wiki.bundle;
        for folder in paths::folders_above(page)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            let names = ["conventions.md", "INSTRUCTIONS.md", "WIKI.md"]
                .map(|name| paths::join(folder, name));
            let Some(file) = names
                .into_iter()
                .find(|file| bundle.position(file).is_some() && told.insert(file.clone()))
            else {
                continue;
            };
            let page = bundle.read(&file);
            let body = page.body_text().trim().trim_start_matches("# Conventions");
            let pieces = tokens::split(body.trim(), CONVENTIONS);
            let rest = if pieces.len() > 1 {
                "\n\n(The rest is left out.)"
            } else {
                ""
            };
            if !self.add_within(
                &format!(
                    "# The owner's conventions, from {}\n\n{}{rest}",
                    escape::code(&file),
                    pieces.first().unwrap_or(&"")
                ),
                self.room / 2,
            ) {
                note(format!(
                    "{}: no room for it in this brief",
                    bundle.root.show(&file)
                ));
            }
        }
    }
}
