//! `okf-llm compile --loop`: the writer's loop with a model as the writer. It runs the same tools as an agent does.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use okf_stream::{Output, Record, note, process, trouble};
use okf_text::text;
use serde_json::Value;

use crate::{Client, Prompt};

/// The tools have limits of their own, so this one only ends a hang.
const TOOL_TIME: Duration = Duration::from_secs(24 * 3600);
/// Each reply may call for more work. A model may do so for ever, so only this much of it is taken on for each source.
const FOLLOW_UPS: usize = 10;

/// What the loop works on.
pub struct Loop {
    pub root: PathBuf,
    /// The flags that `okf-todo` and `okf-submit` both get.
    pub flags: Vec<OsString>,
    /// The kinds of task to do, with commas between them; by default all that are for a writer.
    pub ops: Option<String>,
    /// The most tokens in a brief; by default what the model's window leaves.
    pub budget: Option<usize>,
}

impl Loop {
    /// Does tasks until none is left but those that it has given up on. Prints the pages written.
    pub fn run(&self, client: &Client, prompt: &Prompt, output: &mut Output) -> Result<()> {
        let budget = self.brief_budget(client)?;
        let mut tried = BTreeSet::new();
        let mut allowance = None;
        let (mut done, mut left) = (0, 0);
        while !client.is_stopped() {
            let first = self.tasks(allowance.is_some(), &tried)?;
            let allowance = allowance.get_or_insert(FOLLOW_UPS * (first.len() + 1));
            let Some(task) = first.into_iter().next() else {
                break;
            };
            if task.text("op").as_deref() != Some("read") {
                *allowance = allowance
                    .checked_sub(1)
                    .context("stopped, since the replies keep calling for more work")?;
            }
            let id = task.text("task").unwrap_or_default();
            let path = task.text("path").unwrap_or_default();
            tried.insert(id.clone());
            match self.work(client, prompt, &task, budget) {
                Ok(pages) => {
                    done += 1;
                    let files = text::count(pages.len(), "file");
                    note(format!("{id} {path}: {files} written"));
                    pages.iter().for_each(|page| output.print(page));
                    output.flush();
                }
                Err(error) => {
                    left += 1;
                    trouble(format!("{id} {path}: left open: {error:#}"));
                }
            }
        }
        if !client.is_dry_run() {
            let tasks = text::count(done, "task");
            note(format!("{tasks} done, {left} left open"));
        }
        client.close();
        Ok(())
    }

    /// The most tokens in a brief, if anything limits them.
    fn brief_budget(&self, client: &Client) -> Result<Option<usize>> {
        if client.is_dry_run() {
            return Ok(self.budget);
        }
        let window = client.window(client.server()?);
        let share = window.map(|window| (window / 2).min(12_000));
        Ok(self.budget.or(share))
    }

    /// The tasks that have not been tried, or only the first of them.
    fn tasks(&self, only_first: bool, tried: &BTreeSet<String>) -> Result<Vec<Record>> {
        let mut todo = process::sibling("okf-todo");
        todo.args(["--for", "writer", "--format", "json"]);
        todo.args(&self.flags).arg("--root").arg(&self.root);
        todo.args(self.ops.iter().map(|ops| format!("--op={ops}")));
        let ids = serde_json::json!(tried);
        let untried = format!(".task as $id | {ids} | index([$id]) | not");
        if only_first && untried.len() < 100_000 {
            todo.args(["--where", &untried, "--limit", "1"]);
        }
        let listed = process::run(&mut todo, Vec::new(), TOOL_TIME)?;
        let mut tasks = records(&listed.stdout)?;
        ensure!(
            listed.status.success() || !tasks.is_empty(),
            "okf-todo failed"
        );
        tasks.retain(|task| task.text("task").is_some_and(|id| !tried.contains(&id)));
        Ok(tasks)
    }

    fn work(
        &self,
        client: &Client,
        prompt: &Prompt,
        task: &Record,
        budget: Option<usize>,
    ) -> Result<Vec<Record>> {
        let mut brief = process::sibling("okf-brief");
        brief.args(["--format", "json"]);
        brief.args(budget.map(|budget| format!("--budget={budget}")));
        let finished = process::run(&mut brief, format!("{task}\n").into_bytes(), TOOL_TIME)?;
        let briefed = finished.success().context("okf-brief")?;
        let question = prompt.question(&briefed)?.context("the prompt skips it")?;
        // The record of the brief has its id, by which the reply is known to answer this one.
        let task = &Record::from_line(briefed.trim_end())?;
        let written = Cell::new(Vec::new());
        let submit = |answer: &Value| {
            self.submit(client, task, answer)
                .map(|pages| written.set(pages))
                .map_err(|error| format!("{error:#}"))
        };
        client.checked_answer(&question, &submit)?;
        Ok(written.take())
    }

    /// The pages written, or the findings in words for the model.
    fn submit(&self, client: &Client, task: &Record, answer: &Value) -> Result<Vec<Record>> {
        let mut answered = task.clone();
        answered.set("answer", answer);
        answered.set("model", &client.label);
        let mut submit = process::sibling("okf-submit");
        submit.args(["-w", "--format", "json"]).args(&self.flags);
        let finished = process::run(&mut submit, format!("{answered}\n").into_bytes(), TOOL_TIME)?;
        let printed = records(&finished.stdout)?;
        let in_words = |finding: &Record| {
            let [rule, message, hint] =
                ["rule", "message", "hint"].map(|key| finding.text(key).unwrap_or_default());
            let line = finding.get::<usize>("line").unwrap_or(1);
            format!("\n- line {line}: {rule}: {message} ({hint})")
        };
        let is_error = |it: &&Record| it.text("severity").as_deref() == Some("error");
        let errors = printed.iter().filter(is_error);
        ensure!(
            finished.status.success(),
            "okf-submit refused it{}",
            errors.map(in_words).collect::<String>()
        );
        Ok(printed)
    }
}

fn records(lines: &str) -> Result<Vec<Record>> {
    let records = lines.lines().map(serde_json::from_str);
    Ok(records.collect::<Result<_, _>>()?)
}
