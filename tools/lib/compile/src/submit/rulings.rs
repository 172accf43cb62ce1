//! The parts of a reply that decide something, and write no prose: verdicts, merges, skipping and declining.

use anyhow::{Context, Result, bail, ensure};
use okf_conflict::flags::Conflict;
use okf_conflict::lifecycle::Ruling;
use okf_edit::Plan;
use okf_text::paths;

use super::Answer;
use super::findings::{Findings, MALFORMED};
use crate::reply::{self, Cite, Kind, Part};
use crate::task::{Op, Question};

/// What parts the lines that are skipped from the reason for that.
const BEFORE_REASON: [&str; 5] = [" - ", ": ", "]", " (", "—"];

/// Plans those parts.
pub fn apply(answer: &Answer, plan: &mut Plan, findings: &mut Findings) {
    let mut report = |line: usize, done: Result<()>| {
        if let Err(error) = done {
            findings.add(MALFORMED, "", line, format!("{error:#}"));
        }
    };
    for part in answer.parts.iter().filter(|it| it.kind.page().is_none()) {
        match &part.kind {
            Kind::Decline { .. } => report(part.line, decline(answer, plan)),
            Kind::Merge { from, into } => report(part.line, merge(answer, [from, into], plan)),
            _ => {}
        }
        for (number, line) in part.lines() {
            report(number, take_line(answer, &part.kind, line, plan));
        }
    }
}

/// Plans a verdict. Any other line below such a head must have nothing that was meant for a page.
fn take_line(answer: &Answer, kind: &Kind, line: &str, plan: &mut Plan) -> Result<()> {
    let is_understood = match kind {
        Kind::Verdicts => return verdict(answer, line, plan),
        Kind::Skip { .. } => skipped_in(line).first().is_some_and(names_source),
        _ => !reply::has_mark(line) && !reply::is_field(line),
    };
    ensure!(
        is_understood,
        "this would be lost: the part that it stands in writes no page"
    );
    Ok(())
}

/// Any words are read as a citation, so only lines or an extension show that one was meant.
fn names_source(cite: &Cite) -> bool {
    let is_extension = |end: &str| !end.is_empty() && !end.contains(' ');
    cite.lines.is_some() || paths::extension(&cite.name).is_some_and(is_extension)
}

/// The lines that a `!skip` part names.
pub fn skipped(part: &Part) -> Vec<Cite> {
    let Kind::Skip { first } = &part.kind else {
        return Vec::new();
    };
    let mut cites = skipped_in(first);
    cites.extend(part.lines().flat_map(|(_, line)| skipped_in(line)));
    cites
}

/// `file:40-90`, perhaps as an item or a mark, and with a reason after it.
fn skipped_in(line: &str) -> Vec<Cite> {
    let line = line.trim().trim_start_matches(['-', '*', ' ']);
    let line = line.trim_start_matches("^[");
    if reply::has_mark(line) {
        return Vec::new();
    }
    let ends = BEFORE_REASON.iter().filter_map(|sign| line.find(sign));
    Cite::parse(&line[..ends.min().unwrap_or(line.len())])
}

/// A `read` task needs nothing here: its lines are marked as read in any case.
fn decline(answer: &Answer, plan: &mut Plan) -> Result<()> {
    let Some(task) = &answer.task else {
        bail!("there is no task to decline");
    };
    let reason = answer.declined().unwrap_or_default();
    ensure!(!reason.is_empty(), "give a reason");
    ensure!(
        task.op != Op::Resolve,
        "a hard contradiction is settled by a person, with okf-flag --resolve"
    );
    ensure!(
        task.correction.is_none(),
        "whether a correction still holds is for a person to say"
    );
    let Some(page) = task.pages.first() else {
        ensure!(
            task.code.is_empty() && task.asked.is_none(),
            "the wiki has no page yet with which to remember that"
        );
        return Ok(());
    };
    plan.edit_ledger(page, |ledger| {
        _ = ledger.declined.insert(task.task.clone(), reason)
    })
}

fn merge(answer: &Answer, ids: [&String; 2], plan: &mut Plan) -> Result<()> {
    ensure!(answer.parts.len() == 1, "a merge is a reply of its own");
    let [from, into] = ids.map(|id| super::file_of(&answer.wiki.bundle, id));
    for file in [&from, &into] {
        if let Some(why) = answer.wiki.why_reserved(file) {
            bail!("{}: {why}", paths::id(file));
        }
        ensure!(
            !plan.page(file)?.is_computation(),
            "a sanctioned query is not merged by a reply"
        );
    }
    let change = okf_edit::mv::merge(&plan.root, &from, &into, answer.submission.stamp)?;
    change.map_or(Ok(()), |change| plan.absorb(change))
}

/// One line of a `!verdict` part: `3 soft: the reason`, or `4 superseded A: the reason`.
struct Verdict<'a> {
    question: &'a Question,
    name: &'a str,
    /// The letter of one of a pair, if it has one.
    side: &'a str,
    reason: &'a str,
}

impl<'a> Verdict<'a> {
    fn read(line: &'a str, questions: &'a [Question]) -> Result<Verdict<'a>> {
        let Some((number, rest)) = line.trim().split_once(' ') else {
            bail!("expected `NUMBER VERDICT: REASON`");
        };
        let number: Option<usize> = number.trim_end_matches(['.', ':', ')']).parse().ok();
        let question = number.and_then(|number| questions.get(number.checked_sub(1)?));
        let parted = rest.split_once(':').or(rest.trim().split_once(' '));
        let (named, reason) = parted.unwrap_or((rest, ""));
        let (name, side) = named.trim().split_once(' ').unwrap_or((named.trim(), ""));
        Ok(Verdict {
            question: question.context("the brief has no item of that number")?,
            name,
            side: side.trim(),
            reason,
        })
    }

    /// Plans it as a verdict on whether the evidence of a claim bears that out.
    fn judge_claim(&self, by: &str, plan: &mut Plan) -> Result<()> {
        ensure!(
            matches!(self.name, "supported" | "unsupported"),
            "a claim is `supported` or `unsupported`"
        );
        let (page, statement) = &self.question.this;
        plan.edit_claim(page, statement, |claim| {
            claim.verdicts.is_doubtful = false;
            claim.verdicts.judged = Some(self.name.to_owned());
            if self.name == "unsupported" {
                claim.fail_audit(self.name, self.reason.trim(), by);
            }
        })
    }

    /// What it says of a pair of statements.
    fn ruling(&self) -> Result<Ruling> {
        let older = older_side(self.question, self.side);
        ensure!(
            self.name != "superseded" || older.is_some(),
            "say which is out of date: `superseded A` or `superseded B`"
        );
        Ruling::named(self.name, older)
            .context("a pair is `none`, `said`, `superseded`, `scope-mismatch`, `soft` or `hard`")
    }
}

fn verdict(answer: &Answer, line: &str, plan: &mut Plan) -> Result<()> {
    let questions = answer.task.as_ref().map_or(&[][..], |task| &task.questions);
    let verdict = Verdict::read(line, questions)?;
    let lines = answer
        .parts
        .iter()
        .filter(|it| it.kind == Kind::Verdicts)
        .flat_map(Part::lines);
    let all = lines.filter_map(|(_, line)| Verdict::read(line, questions).ok());
    let mut same = all.filter(|it| it.question.key == verdict.question.key);
    ensure!(
        same.all(|it| (it.name, it.side) == (verdict.name, verdict.side)),
        "this item has two verdicts"
    );
    let stamp = answer.submission.stamp;
    let Some(other) = &verdict.question.other else {
        return verdict.judge_claim(&stamp.by, plan);
    };
    let pair = [verdict.question.this.clone(), other.clone()];
    let conflict = Conflict::ruled(pair, verdict.ruling()?, verdict.reason);
    conflict.record_in(plan, &answer.wiki.bundle, stamp)?;
    conflict.keep_verdict(plan)
}

/// The side that a verdict names by its letter, or else the one with the earlier date.
fn older_side(question: &Question, letter: &str) -> Option<usize> {
    match (letter, &question.dates) {
        ("A" | "a", _) => Some(0),
        ("B" | "b", _) => Some(1),
        (_, Some([Some(own), Some(theirs)])) if own != theirs => Some(usize::from(own > theirs)),
        _ => None,
    }
}
