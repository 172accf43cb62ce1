//! The tasks that a person settles: each with its question, what has changed, the evidence and the controls.

use minijinja::{Value, context};
use okf_bundle::{Resource, sources};
use okf_compile::task::{Doubted, Op, Task};
use okf_compile::wiki::Wiki;
use okf_text::{secrets, text};

use super::controls::Controls;
use super::sentence;
use super::sheet::Sheet;
use crate::disputes::{self, Dispute};
use crate::evidence::{self, Evidence};
use crate::site::Site;
use crate::templates::Printer;
use crate::{comments, fields};

/// The statements of a task whose evidence is shown. That of the others is on their page.
const MOST_STATEMENTS: usize = 8;

/// The evidence of the statements of a page that `is_wanted` picks.
fn evidence_of(
    site: &Site,
    number: usize,
    from: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Evidence> {
    let claims = evidence::of_page(site, &site.entries[number], from).into_iter();
    let wanted = claims.filter(|(claim, _)| is_wanted(&text::statement_key(&claim.statement)));
    wanted.map(|(_, evidence)| evidence).collect()
}

/// Each contradiction in which a side can be chosen, the hard ones first. A writer may judge a mild one too.
pub fn contradictions(printer: &Printer, from: &str) -> impl Iterator<Item = Value> {
    let site = printer.site;
    let mut seen = rustc_hash::FxHashSet::default();
    let of_page = |number| {
        disputes::of_page(site, number, from)
            .into_iter()
            .map(move |it| (number, it))
    };
    let mut all = Vec::from_iter((0..site.entries.len()).flat_map(of_page));
    all.retain(|(_, it)| it.controls.is_some() && seen.insert(it.key.clone()));
    all.sort_by_key(|(_, it)| !it.is_hard);
    all.into_iter().map(move |(number, dispute): (usize, Dispute)| {
        let sides = [(Some(number), &dispute.own), (dispute.other_number, &dispute.theirs)];
        let evidence = sides.map(|(page, statement)| {
            let (page, key) = page.zip(statement.as_deref().map(text::statement_key))?;
            evidence_of(site, page, from, |it| it == key).pop()
        });
        context! { question => "Which of these is right?", page => site.link(from, number), dispute, sides => evidence }
    })
}

/// The question of a task about a page, and its reason.
fn asked(task: &Task, has_dispute: bool) -> (&'static str, String) {
    const BARE: &str = "It has the status “Unresolved”, which the tools take for an open contradiction. Only an edit of the \
        page ends that.";
    const FOR_OWNER: &str = "It has an open contradiction that only the wiki's owner can close, since its other side is not \
        here or another tool raised it. You can send the page back.";
    match task.op {
        Op::Resolve if has_dispute => (
            "What should the writer do about this?",
            FOR_OWNER.to_owned(),
        ),
        Op::Resolve => ("Is this still open?", BARE.to_owned()),
        _ if task.objections.is_empty() => ("Is it still right?", sentence(&task.why)),
        _ => ("Is it right now?", sentence(&secrets::mask(&task.why))),
    }
}

/// None for a task that is about what is not published, or that is among the [`contradictions`].
pub fn item(printer: &Printer, wiki: &Wiki, from: &str, task: &Task) -> Option<Value> {
    let site = printer.site;
    if let Some(doubted) = &task.correction {
        return correction(site, wiki, doubted);
    }
    let number = site.number(task.pages.first()?)?;
    let mut disputes = disputes::of_page(site, number, from);
    let is_settled_above = |it: &Dispute| {
        it.controls.is_some() && it.other_number == site.number(&task.pages[task.pages.len() - 1])
    };
    if task.op == Op::Resolve && disputes.iter().any(is_settled_above) {
        return None;
    }
    disputes.retain(|it| task.op == Op::Resolve && it.controls.is_none());
    let (question, why) = asked(task, !disputes.is_empty());
    let mut sheet = Sheet::of(printer, number);
    if let Some(sheet) = sheet.as_mut().filter(|_| task.op == Op::Resolve) {
        sheet.controls.without_approval();
    }
    let changes = sheet
        .iter()
        .flat_map(|it| &it.since)
        .flat_map(|it| &it.changes);
    let new = Vec::from_iter(
        changes
            .flat_map(|it| &it.sentences)
            .map(|it| text::statement_key(it)),
    );
    let mut evidence = evidence_of(site, number, from, |key| {
        new.is_empty() || new.iter().any(|it| it == key)
    });
    let more = evidence
        .drain(MOST_STATEMENTS.min(evidence.len())..)
        .count();
    Some(context! {
        page => site.item(from, number),
        computation => fields::contract(site, number),
        is_of_new => !new.is_empty(),
        question, why, disputes, sheet, evidence, more,
    })
}

/// A correction whose source has changed there. Its words and the lines are shown only if the source is listed.
fn correction(site: &Site, wiki: &Wiki, doubted: &Doubted) -> Option<Value> {
    let root = &site.bundle.root;
    let resource = wiki
        .catalogue
        .references
        .get(&doubted.source)?
        .resource
        .as_ref();
    let path = resource.and_then(|it| Resource::parse(it).path(root).ok());
    let path = path.unwrap_or_else(|| sources::path_of(root, &doubted.source));
    let question = "Does this correction still hold?";
    if site.gate.lines_of(&path).is_none() {
        let why = "A source has changed in lines that were corrected. This site does not publish that source, so the wiki's owner must answer.";
        return Some(context! { question, why });
    }
    let statement = comments::without(&doubted.statement);
    let whole = site
        .assessor
        .checker()
        .source(root, &path)
        .ok()?
        .text(None)?;
    let blanked = comments::blanked(&whole);
    let now = doubted
        .lines
        .map(|(from, to)| Vec::from_iter(blanked.lines().take(to).skip(from - 1)).join("\n"));
    Some(context! {
        why => format!("{} has changed in the lines that were corrected.", site.gate.name_of(&path)),
        correction => context! {
            controls => doubted.lines.and_then(|lines| Controls::of_lines(site, &path, lines, Some(&statement))),
            statement, now,
        },
        question,
    })
}
