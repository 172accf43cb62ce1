//! Whether a reply does anything for its task. One that does not would be asked for again and again.

use anyhow::Result;
use okf_edit::Plan;
use okf_ingest::catalogue::Catalogue;
use okf_text::{analyse, text};

use super::Answer;
use super::findings::{Findings, IDLE};
use super::sources::Sources;
use crate::reply::{Kind, Part};
use crate::task::{Op, Task};
use crate::todo;
use crate::wiki::Wiki;

/// Refuses a repair or a judgement that leaves its task just as it was. Any other task that a reply leaves standing is
/// put away, as if declined.
pub fn check(
    answer: &Answer,
    sources: &Sources,
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    let Some(task) = answer.task.as_ref().filter(|_| answer.declined().is_none()) else {
        return Ok(());
    };
    let stands = stands(answer, task, sources, plan)?;
    match (task.op, task.pages.first()) {
        _ if !stands => {}
        (Op::Repair, _) => findings.add(IDLE, "", 1, "it mends none of the statements"),
        (Op::Judge, _) => findings.add(IDLE, "", 1, "it has no verdict"),
        _ if task
            .asked
            .as_ref()
            .is_some_and(|it| !has_any(answer.submission.reply, &it.expect)) =>
        {
            findings.add(IDLE, "", 1, "it has none of the words that are expected")
        }
        // Only recall on the pages as they are written can tell whether they answer a question.
        _ if task.asked.is_some() => answer.submission.queue().put_back(task)?,
        (_, Some(page)) => plan.edit_ledger(page, |it| {
            _ = it
                .declined
                .insert(task.task.clone(), "a reply left it so".into())
        })?,
        (_, None) => {}
    }
    Ok(())
}

/// Whether a task may be there still once the plan has landed.
fn stands(answer: &Answer, task: &Task, sources: &Sources, plan: &Plan) -> Result<bool> {
    let planned = || plan.preview(&answer.wiki.bundle);
    let is_verdict = |it: &Part| it.kind == Kind::Verdicts && it.lines().next().is_some();
    Ok(match task.op {
        Op::Repair => todo::repair::calls_for(&planned(), &sources.checker, task),
        Op::Judge => !answer.parts.iter().any(is_verdict),
        Op::Write if task.asked.is_some() => true,
        Op::Write if !task.code.is_empty() => false,
        Op::Write | Op::Merge | Op::Split => {
            let (bundle, sources) = (planned(), answer.submission.sources);
            let wiki = Wiki::of(Catalogue::of(&bundle)?, bundle, sources, answer.wiki.now)?;
            todo::find(&wiki, &task.task).is_some()
        }
        Op::Read | Op::Resolve | Op::Review => false,
    })
}

fn has_any(reply: &str, expected: &[String]) -> bool {
    let reply = text::fold(reply);
    expected.is_empty()
        || expected
            .iter()
            .any(|it| reply.contains(&text::fold(it)) || analyse::share_in(it, &reply) > 0.0)
}
