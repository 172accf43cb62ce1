//! `okf-brief`: all that one task needs, and no more.

mod bearing;
mod code;
mod evidence;
mod excerpt;
mod judge;
mod key_lines;
mod mending;
mod meter;
mod pages;
mod reading;
mod related;
mod review;
mod split;
mod symbols;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use okf_bundle::{Resource, ledger};
use okf_evidence::Checker;
use okf_evidence::overruled::Overruled;
use okf_ingest::catalogue::Reference;
use okf_recall::DATA;
use okf_stream::{note, terminal};
use okf_text::markdown::escape;
use okf_text::{paths, secrets, tokens};

use crate::briefed::{Briefed, Numbered};
use crate::inline;
use crate::task::{Op, Task};
use crate::wiki::Wiki;
pub(crate) use bearing::BESIDE_DOCUMENTS;
pub(crate) use judge::item;
pub(crate) use mending::WHOLE_TO_MEND;
use meter::Meter;
pub(crate) use meter::SHELL_BYTES;
pub(crate) use related::mentions;
use wording::{WRITING, ending, purpose};

/// The most tokens in a brief, unless the user says otherwise.
pub const USUAL_BUDGET: usize = 12_000;
/// Enough to tell apart the few briefs that one task has.
const ID_DIGITS: usize = 6;
/// What is kept back, to say that there was no room for more.
const LAST_WORDS: usize = 20;
/// The most tokens of one page of conventions.
const CONVENTIONS: usize = 1000;

/// What a writer is told in front of a correction, where that stands in the place of some lines.
fn label(wiki: &Wiki, overruled: &Overruled) -> String {
    format!(
        "{}; cite {} for this",
        overruled.label(),
        inline::of_correction(wiki, &overruled.correction)
    )
}

/// The text of each recorded source, by its name, with its corrections.
pub(crate) fn recorded_texts(wiki: &Wiki) -> Vec<(String, String)> {
    let root = wiki.root();
    let checker = Checker::of_copies();
    let named_text = |(file, reference): (&String, &Reference)| {
        let resource = reference.resource.as_ref().filter(|_| !reference.is_gone)?;
        let path = Resource::parse(resource).path(root).ok()?;
        let text = checker.corrected_text(root, &path, &|it| label(wiki, it))?;
        Some((wiki.source_name(file, &reference.title), text))
    };
    let references = wiki.catalogue.references.iter();
    references.filter_map(named_text).collect()
}

struct Brief<'a> {
    wiki: &'a Wiki,
    checker: Checker,
    text: String,
    meter: Meter,
    /// What is left of the budget.
    room: usize,
    /// As in `Briefed`.
    shown: BTreeMap<String, String>,
    fronts: BTreeMap<String, String>,
    numbered: Vec<Numbered>,
    shown_whole: Vec<String>,
}

/// A page in the form of a reply, for a writer who wants to change it.
pub fn of_page(wiki: &Wiki, file: &str) -> Result<String> {
    let page = wiki.bundle.read(file);
    let claims = okf_evidence::claims_of(&Checker::of_copies(), &wiki.bundle, file, Some(&page))?;
    let body = inline::body(wiki, &page, &claims);
    Ok(secrets::masked(inline::page(file, &page, &body)))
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
    let sent_as = order.is_for_shell.then_some(&id);
    // Whoever raises the budget knows what their shell can show.
    let for_shell = Some(order.budget).filter(|it| order.is_for_shell && *it <= USUAL_BUDGET);
    let meter = Meter { for_shell };
    let kept_back = meter.cost(&ending(
        wiki,
        &task,
        sent_as,
        wiki.current_pages().next().is_some(),
    )) + LAST_WORDS;
    let mut brief = Brief {
        wiki,
        checker: Checker::of_copies(),
        text: String::new(),

        meter,
        room: order.budget.saturating_sub(kept_back),
        fronts: BTreeMap::new(),
        numbered: Vec::new(),
        shown_whole: Vec::new(),
        shown: BTreeMap::new(),
    };
    let shown_id = if order.is_for_shell { &id } else { &task.task };
    brief.add(&format!("# Task {shown_id}\n\n{} {DATA}", purpose(&task)));
    brief.add_task(&mut task)?;
    let ending = ending(wiki, &task, sent_as, !brief.numbered.is_empty());
    let briefed = Briefed {
        task,
        id: id.clone(),
        by: order.by.map(str::to_owned),
        shown: brief.shown,
        fronts: brief.fronts,
        numbered: brief.numbered,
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
        let is_writing = !matches!(task.op, Op::Judge | Op::Resolve | Op::Review);
        if is_writing {
            self.add(&wording::speaking(self.wiki));
            self.add_conventions(subject, &mut told);
        }
        self.objections(&task.objections);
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
            Op::Repair if !task.objections.is_empty() => {
                self.add_subject(&task.pages[0], self.room)?
            }
            Op::Repair => self.repair(&task.pages[0], &task.only)?,
            Op::Split => self.split(&task.pages[0])?,
            Op::Review if let Some(doubted) = &task.correction => {
                self.add(&fenced_under("The correction", &doubted.statement));
                let now = if doubted.now.is_empty() {
                    "(The lines are gone.)"
                } else {
                    &doubted.now
                };
                self.add(&fenced_under(
                    "What the source says there now",
                    self.meter.opening(now, self.room / 2),
                ));
            }
            Op::Review => self.review(&task.pages[0])?,
            Op::Merge => {
                let each = self.room / 2;
                task.pages
                    .iter()
                    .try_for_each(|file| self.add_subject(file, each))?;
            }
        }
        for file in self.shown.clone().keys() {
            self.add_conventions(file, &mut told);
        }
        if !self.shown_whole.is_empty() {
            self.add_mentions();
        }
        Ok(())
    }

    /// A part as it is printed. Sources come masked, and pages and the subjects of commits do not.
    fn printed(&self, part: &str) -> String {
        let masked = secrets::mask(part.trim_end());
        match self.meter.for_shell {
            Some(_) => terminal::printable(&masked).into_owned(),
            None => masked.into_owned(),
        }
    }

    fn add(&mut self, part: &str) {
        let part = self.printed(part);
        self.room = self.room.saturating_sub(self.meter.cost(&part));
        self.text.extend([&part, "\n\n"]);
    }

    /// Whether a part takes at most `most` of the room that is left.
    fn fits(&self, part: &str, most: usize) -> bool {
        self.meter.fits(&self.printed(part), most.min(self.room))
    }

    /// Adds a part if it does.
    fn add_within(&mut self, part: &str, most: usize) -> bool {
        let fits = self.fits(part, most);
        if fits {
            self.add(part);
        }
        fits
    }

    /// Adds a part if there is room for it.
    fn add_if_fits(&mut self, part: &str) -> bool {
        self.add_within(part, self.room)
    }

    /// The whole text of a file, with its corrections.
    fn text_at(&self, path: &Path) -> Option<String> {
        self.checker
            .corrected_text(self.wiki.root(), path, &|it| label(self.wiki, it))
    }

    /// The conventions of the folders above a page, less those that have been `told`.
    fn add_conventions(&mut self, page: &str, told: &mut BTreeSet<String>) {
        let bundle = &self.wiki.bundle;
        let folders: Vec<&str> = paths::folders_above(page).collect();
        for folder in folders.into_iter().rev() {
            let files = paths::CONVENTIONS.map(|name| paths::join(folder, name));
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
        let (body, first) = (
            body.trim(),
            tokens::split(body.trim(), CONVENTIONS).first().copied(),
        );
        let first = self.meter.opening(first.unwrap_or_default(), self.room / 4);
        let heading = format!("# The owner's conventions, from {}", escape::code(file));
        let rest = if first.len() < body.len() {
            "\n\n(The rest is left out.)"
        } else {
            ""
        };
        format!("{heading}\n\n{first}{rest}")
    }
}

/// Some text between fences, under a heading.
fn fenced_under(heading: &str, text: &str) -> String {
    format!("# {heading}\n\n{}", escape::code_block("", text))
}
