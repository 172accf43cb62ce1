//! The parts of a reply that decide something, and write no prose: verdicts, merges, removals, and declining.

use anyhow::{Context, Result, anyhow, bail, ensure};
use okf_bundle::{Statement, computation, sidecar};
use okf_conflict::flags::Conflict;
use okf_conflict::lifecycle::Ruling;
use okf_edit::{Plan, front};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::{Findings, Submission};
use crate::reply::{Kind, Part};
use crate::task::{Op, Question, Task};

/// Plans those parts, and gives the pages that go.
pub fn apply(
    submission: &Submission,
    task: Option<&Task>,
    parts: &[Part],
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    for part in parts {
        let done = match &part.kind {
            Kind::Decline { reason } => decline(task, reason, plan),
            Kind::Remove { id } => {
                remove(submission, &submission.file_of(id), plan).map(|file| removed.push(file))
            }
            Kind::Merge { .. } if parts.len() > 1 => Err(anyhow!("a merge is a reply of its own")),
            Kind::Merge { from, into } => merge(
                submission,
                &submission.file_of(from),
                &submission.file_of(into),
                plan,
            ),
            Kind::Verdicts => {
                for (number, line) in (part.line + 1..)
                    .zip(part.text.lines())
                    .filter(|(_, line)| !line.trim().is_empty())
                {
                    if let Err(error) = verdict(
                        submission,
                        task.map_or(&[], |task| &task.questions),
                        line,
                        plan,
                    ) {
                        findings.add("reply-malformed", "", number, format!("{error:#}"));
                    }
                }
                Ok(())
            }
            Kind::Unknown => Err(anyhow!(
                "the parts with a `!` are retract, skip, verdict, merge, remove and decline"
            )),
            _ => Ok(()),
        };
        if let Err(error) = done {
            findings.add("reply-malformed", "", part.line, format!("{error:#}"));
        }
    }
    Ok(removed)
}

/// A `read` task needs nothing here: its lines are marked as read in any case.
fn decline(task: Option<&Task>, reason: &str, plan: &mut Plan) -> Result<()> {
    let task = task.context("there is no task to decline")?;
    ensure!(!reason.is_empty(), "give a reason");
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
        _ = ledger.declined.insert(task.task.clone(), reason.to_owned())
    })
}

fn remove(submission: &Submission, file: &str, plan: &mut Plan) -> Result<String> {
    let page = plan.page(file)?;
    let claims = plan.sidecar(file)?.claims;
    let is_drafted = |it: &Statement| {
        claims.iter().any(|claim| {
            claim.tie() == sidecar::Tie::Drafted
                && text::statement_key(&claim.statement) == text::statement_key(&it.text)
        })
    };
    ensure!(
        page.is_drafted() && page.claimable().iter().all(is_drafted),
        "only a page that okf-draft wrote alone can be removed by a reply"
    );
    let links_there = |other: &&okf_ingest::catalogue::Entry| {
        let bundle = &submission.wiki.bundle;
        !other.is_drafted
            && bundle
                .links(&other.file, &bundle.read(&other.file))
                .any(|(_, target)| target.file == file)
    };
    if let Some(other) = submission.wiki.pages().find(links_there) {
        bail!(
            "{} links to it; write it anew in its place",
            paths::id(&other.file)
        );
    }
    plan.delete_page(file)?;
    Ok(file.to_owned())
}

fn merge(submission: &Submission, from: &str, into: &str, plan: &mut Plan) -> Result<()> {
    for file in [from, into] {
        if let Some(why) = super::compose::why_reserved(submission.wiki, file) {
            bail!("{}: {why}", paths::id(file));
        }
        ensure!(
            plan.page(file)?.concept_type() != Some(computation::TYPE),
            "a sanctioned query is not merged by a reply"
        );
    }
    let change = okf_edit::mv::merge(&plan.root, from, into, submission.stamp)?;
    change.map_or(Ok(()), |change| plan.absorb(change))
}

/// `3 soft: the reason`.
fn verdict(
    submission: &Submission,
    questions: &[Question],
    line: &str,
    plan: &mut Plan,
) -> Result<()> {
    let (number, rest) = line
        .trim()
        .split_once(' ')
        .context("expected `NUMBER VERDICT: REASON`")?;
    let number = number
        .trim_end_matches(['.', ':', ')'])
        .parse::<usize>()
        .ok()
        .and_then(|it| it.checked_sub(1));
    let question = number
        .and_then(|at| questions.get(at))
        .context("the brief has no item of that number")?;
    let (named, reason) = rest
        .split_once(':')
        .or(rest.trim().split_once(' '))
        .unwrap_or((rest, ""));
    let (verdict, side) = named.trim().split_once(' ').unwrap_or((named.trim(), ""));
    let (page, statement) = &question.this;
    let Some(other) = &question.other else {
        ensure!(
            matches!(verdict, "supported" | "unsupported"),
            "a claim is `supported` or `unsupported`"
        );
        if verdict == "unsupported" {
            let entry = Node::mapping([
                ("statement", statement.as_str()),
                ("verdict", verdict),
                ("reason", reason.trim()),
                ("by", &submission.stamp.by),
            ]);
            let text = front::add(&plan.page(page)?.text, "audit", entry)?;
            plan.write(page, text)?;
        }
        return plan.edit_ledger(page, |ledger| {
            ledger.doubtful.remove(&question.key);
            ledger
                .verdicts
                .insert(question.key.clone(), verdict.to_owned());
        });
    };
    let older = match (side.trim(), &question.dates) {
        ("A" | "a", _) => Some(0),
        ("B" | "b", _) => Some(1),
        (_, Some([Some(own), Some(theirs)])) if own != theirs => Some(usize::from(own > theirs)),
        _ => None,
    };
    ensure!(
        verdict != "superseded" || older.is_some(),
        "say which is out of date: `superseded A` or `superseded B`"
    );
    let ruling = Ruling::named(verdict, older)
        .context("a pair is `none`, `superseded`, `scope-mismatch`, `soft` or `hard`")?;
    let conflict = Conflict::ruled([question.this.clone(), other.clone()], ruling, reason);
    conflict.record_in(plan, &submission.wiki.bundle, submission.stamp)?;
    conflict.keep_verdict(plan)
}
