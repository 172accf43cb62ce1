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

/// Plans those parts.
pub fn apply(answer: &Answer, plan: &mut Plan, findings: &mut Findings) {
    let mut report = |line: usize, done: Result<()>| {
        _ = done.map_err(|error| findings.add(MALFORMED, "", line, format!("{error:#}")))
    };
    for part in answer.parts.iter().filter(|it| it.kind.page().is_none()) {
        match &part.kind {
            Kind::Decline { .. } => report(part.line, decline(answer, plan)),
            Kind::Merge { from, into } => report(part.line, merge(answer, [from, into], plan)),
            _ => {}
        }
        for (number, line) in part.lines() {
            let is_understood = match part.kind {
                Kind::Verdicts => {
                    report(number, verdict(answer, line, plan));
                    true
                }
                Kind::Skip { .. } => skipped_in(line).first().is_some_and(|it| {
                    it.lines.is_some()
                        || paths::extension(&it.name)
                            .is_some_and(|it| !it.is_empty() && !it.contains(' '))
                }),
                _ => !reply::has_mark(line) && !reply::is_field(line),
            };
            if !is_understood {
                report(
                    number,
                    Err(anyhow::anyhow!(
                        "this would be lost: the part that it stands in writes no page"
                    )),
                );
            }
        }
    }
}

/// The lines that a `!skip` part names.
pub fn skipped(part: &Part) -> Vec<Cite> {
    let Kind::Skip { first } = &part.kind else {
        return Vec::new();
    };
    [first.as_str()]
        .into_iter()
        .chain(part.lines().map(|(_, line)| line))
        .flat_map(skipped_in)
        .collect()
}

/// `file:40-90`, perhaps as an item or a mark, and with a reason after it.
fn skipped_in(line: &str) -> Vec<Cite> {
    let line = line
        .trim()
        .trim_start_matches(['-', '*', ' '])
        .trim_start_matches("^[");
    let end = [" - ", ": ", "]", " (", "—"]
        .iter()
        .filter_map(|it| line.find(it))
        .min();
    if reply::has_mark(line) {
        Vec::new()
    } else {
        Cite::parse(&line[..end.unwrap_or(line.len())])
    }
}

/// A `read` task needs nothing here: its lines are marked as read in any case.
fn decline(answer: &Answer, plan: &mut Plan) -> Result<()> {
    let task = answer
        .task
        .as_ref()
        .context("there is no task to decline")?;
    let reason = answer
        .declined()
        .filter(|it| !it.is_empty())
        .context("give a reason")?;
    ensure!(
        task.op != Op::Resolve,
        "a hard contradiction is settled by a person, with okf-flag --resolve"
    );
    let Some(page) = task.pages.first() else {
        ensure!(
            task.code.is_empty(),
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

/// `3 soft: the reason`.
fn verdict(answer: &Answer, line: &str, plan: &mut Plan) -> Result<()> {
    let (number, rest) = line
        .trim()
        .split_once(' ')
        .context("expected `NUMBER VERDICT: REASON`")?;
    let at = number
        .trim_end_matches(['.', ':', ')'])
        .parse::<usize>()
        .ok()
        .and_then(|it| it.checked_sub(1));
    let question = at.and_then(|at| answer.task.as_ref()?.questions.get(at));
    let question = question.context("the brief has no item of that number")?;
    let (named, reason) = rest
        .split_once(':')
        .or(rest.trim().split_once(' '))
        .unwrap_or((rest, ""));
    let (verdict, side) = named.trim().split_once(' ').unwrap_or((named.trim(), ""));
    let stamp = answer.submission.stamp;
    let Some(other) = &question.other else {
        ensure!(
            matches!(verdict, "supported" | "unsupported"),
            "a claim is `supported` or `unsupported`"
        );
        return plan.edit_claim(&question.this.0, &question.this.1, |claim| {
            (claim.verdicts.is_doubtful, claim.verdicts.judged) = (false, Some(verdict.to_owned()));
            if verdict == "unsupported" {
                claim.fail_audit(verdict, reason.trim(), &stamp.by);
            }
        });
    };
    let older = older_side(question, side.trim());
    ensure!(
        verdict != "superseded" || older.is_some(),
        "say which is out of date: `superseded A` or `superseded B`"
    );
    let ruling = Ruling::named(verdict, older)
        .context("a pair is `none`, `superseded`, `scope-mismatch`, `soft` or `hard`")?;
    let conflict = Conflict::ruled([question.this.clone(), other.clone()], ruling, reason);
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
