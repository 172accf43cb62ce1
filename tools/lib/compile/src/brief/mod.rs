//! `okf-brief`: all that one task needs, and no more.

mod code;
mod pages;
mod reading;
mod related;
mod symbols;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use okf_bundle::{Resource, ledger};
use okf_evidence::Checker;
use okf_ingest::catalogue::Reference;
use okf_recall::DATA;
use okf_stream::note;
use okf_text::markdown::escape;
use okf_text::{paths, secrets, tokens};

use crate::briefed::Briefed;
use crate::inline;
use crate::task::{Op, Task};
use crate::wiki::Wiki;
pub(crate) use related::mentions;
use wording::{WRITING, ending, purpose};

/// The most tokens in a brief, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 12_000;
/// Enough to tell apart the few briefs that one task has.
const ID_DIGITS: usize = 6;
/// The most tokens of one page of conventions.
const CONVENTIONS: usize = 1000;
/// The names of a folder's page of conventions, the preferred first.
const CONVENTION_FILES: [&str; 3] = ["conventions.md", "INSTRUCTIONS.md", "WIKI.md"];

/// The text of each recorded source, by its name, as claims are pinned to it.
pub(crate) fn recorded_texts(wiki: &Wiki) -> Vec<(String, String)> {
    let root = wiki.root();
    let checker = Checker::of_copies();
    let named_text = |(file, reference): (&String, &Reference)| {
        let resource = reference.resource.as_ref().filter(|_| !reference.is_gone)?;
        let path = Resource::parse(resource).path(root).ok()?;
        let text = checker.source(root, &path).ok()?.text(None)?;
        Some((wiki.source_name(file, &reference.title), text))
    };
    let references = wiki.catalogue.references.iter();
    references.filter_map(named_text).collect()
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

/// What a brief is made for.
pub struct Order<'a> {
    /// The most tokens in it.
    pub budget: usize,
    /// Whether it goes to a writer at a shell. A model is given no commands, and no id to send back.
    pub is_for_shell: bool,
    /// Who asks for it, if that is known.
    pub by: Option<&'a str>,
}

/// The id and the text of a brief of a task. What it showed is kept for `okf-submit`.
pub fn of_task(wiki: &Wiki, mut task: Task, order: &Order) -> Result<(String, String)> {
    let at = std::time::SystemTime::now();
    // Two briefs with one id are the same brief, since the wiki and the room were the same.
    let digest = &wiki.catalogue.digest;
    let state = ledger::key(&format!("{digest} {} {}", order.budget, order.is_for_shell));
    let id = format!("{}.{}", task.task, &state[..ID_DIGITS]);
    let ending = ending(wiki, &task, order.is_for_shell.then_some(&id));
    let mut brief = Brief {
        wiki,
        checker: Checker::of_copies(),
        text: String::new(),
        room: order.budget.saturating_sub(tokens::count(&ending)),
        shown: BTreeMap::new(),
    };
    let shown_id = if order.is_for_shell { &id } else { &task.task };
    brief.add(&format!("# Task {shown_id}\n\n{} {DATA}", purpose(&task)));
    brief.add_task(&mut task)?;
    let briefed = Briefed {
        task,
        id: id.clone(),
        by: order.by.map(str::to_owned),
        shown: brief.shown,
        at,
        is_spent: false,
    };
    briefed.save(wiki.root())?;
    Ok((id, brief.text + &ending))
}

impl Brief<'_> {
    /// Adds what a task needs. The task is left with as much as there was room for.
    fn add_task(&mut self, task: &mut Task) -> Result<()> {
        if !task.code.is_empty() {
            self.add(wording::explaining(task));
        } else if matches!(task.op, Op::Read | Op::Write | Op::Merge) {
            self.add(WRITING);
        }
        let mut told = BTreeSet::new();
        let subject = task.pages.first().map_or("page.md", String::as_str);
        self.add_conventions(subject, &mut told);
        match task.op {
            Op::Read => self.read(&mut task.reads)?,
            Op::Write if task.is_overview() => self.overview(),
            Op::Write if !task.code.is_empty() => self.part(&task.code)?,
            Op::Write => match &task.asked {
                Some(asked) => self.answer(asked)?,
                None => self.write(task)?,
            },
            Op::Judge => self.judge(task)?,
            Op::Resolve => self.flags(&task.pages[0]),
            Op::Repair | Op::Merge | Op::Review => {
                for file in &task.pages {
                    self.add_subject(file, task.op)?;
                }
            }
        }
        for file in self.shown.clone().keys() {
            self.add_conventions(file, &mut told);
        }
        if !self.shown.is_empty() && task.op != Op::Review {
            self.add_mentions();
        }
        Ok(())
    }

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

    /// Adds a part if there is room for it.
    fn add_if_fits(&mut self, part: &str) -> bool {
        self.add_within(part, self.room)
    }

    /// The whole text of a file.
    fn text_at(&self, path: &Path) -> Option<String> {
        self.checker.source(self.wiki.root(), path).ok()?.text(None)
    }

    /// The conventions of the folders above a page, less those that have been `told`.
    fn add_conventions(&mut self, page: &str, told: &mut BTreeSet<String>) {
        let bundle = &self.wiki.bundle;
        let folders: Vec<&str> = paths::folders_above(page).collect();
        for folder in folders.into_iter().rev() {
            let files = CONVENTION_FILES.map(|name| paths::join(folder, name));
            let is_new =
                |file: &String| bundle.position(file).is_some() && told.insert(file.clone());
            let Some(file) = files.into_iter().find(is_new) else {
                continue;
            };
            if !self.add_within(&self.conventions(&file), self.room / 3) {
                let shown = bundle.root.show(&file);
                note(format!("{shown}: no room for it in this brief"));
            }
        }
    }

    /// One page of conventions, or the start of a long one.
    fn conventions(&self, file: &str) -> String {
        let page = self.wiki.bundle.read(file);
        let body = page.body_text().trim().trim_start_matches("# Conventions");
        let pieces = tokens::split(body.trim(), CONVENTIONS.min(self.room / 4).max(1));
        let heading = format!("# The owner's conventions, from {}", escape::code(file));
        match pieces[..] {
            [first, _, ..] => format!("{heading}\n\n{first}\n\n(The rest is left out.)"),
            _ => format!("{heading}\n\n{}", pieces.concat()),
        }
    }
}

/// Some text between fences, under a heading.
fn fenced_under(heading: &str, text: &str) -> String {
    format!("# {heading}\n\n{}", escape::code_block("", text))
}

/// As much of the start of a text as fits in so many tokens.
fn opening(text: &str, budget: usize) -> &str {
    tokens::split(text, budget).first().unwrap_or(&"")
}
