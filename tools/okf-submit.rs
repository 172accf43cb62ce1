//! The arguments and help of `okf-submit`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Parser;
use okf_bundle::{Roots, files};
use okf_cli::{EditArgs, RootArgs};
use okf_compile::submit::Submission;

use okf_stream::{Exit, Record, input, note, trouble};
use okf_text::limits;

/// Check a writer's reply, and turn it into cited pages
#[derive(Parser)]
#[command(
    after_help = r#"The reply is text, or the `answer` of a task. It lands whole; or nothing is written, every finding is printed, and the
exit code is 1. With no task it is free writing. See okf-loop(7).

Examples:
  printf '=== guides/support#Gift cards\nGift cards never expire.^[handbook.md]\n' | okf-submit --root wiki -w
  task=$(okf-todo --op read --limit 1 --map .task --format text wiki)
  okf-submit --root wiki --task "$task" --decline 'Nothing here is worth keeping.' -w"#
)]
struct Args {
    /// The reply, or answered tasks [default: stdin]
    file: Option<PathBuf>,
    /// The brief that it answers, by the id on its first line, or the task
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Put the task away until what it is about changes
    #[arg(
        long,
        value_name = "REASON",
        requires = "task",
        conflicts_with = "file"
    )]
    decline: Option<String>,
    /// Look for sources here [default: as in okf.yaml, or sources/]
    #[arg(long, value_name = "PATH")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

/// `record` is the task that came with the reply, or an empty one.
fn submit(args: &Args, roots: &mut Roots, record: &Record, reply: &str) -> Result<Exit> {
    let root = match record.text("root") {
        Some(root) => roots.named(Some(&root))?,
        None => roots.for_new_pages()?,
    };
    let editor = args.edit.begin("compile", vec![root.clone()])?;
    let sources: Vec<PathBuf> = args
        .sources
        .iter()
        .map(|path| roots.absolute(path))
        .collect();

    let task = args
        .task
        .clone()
        .or(record.text("brief_id"))
        .or(record.text("task"));
    let model = record.text("model");
    let submission = Submission {
        root: &root,
        sources: &sources,
        task: task.as_deref(),
        record: record.parse("task").ok(),
        reply,
        stamp: &editor.stamp,
        model: model.as_deref(),
    };
    let (change, findings) = submission.plan()?;
    if findings.refuse() {
        let mut output = args.edit.output.open()?;
        for finding in &findings.all {
            output.print(finding);
        }
        note("refused, so nothing was written; the line numbers are the reply's");
        return Ok(output.finish()?.refuse_if(true));
    }
    for warning in &findings.all {
        let line = (warning.path != "reply").then(|| format!("line {}: ", warning.line));
        note(format!(
            "{}{}: {}",
            line.unwrap_or_default(),
            warning.rule,
            warning.message
        ));
    }
    if change
        .as_ref()
        .is_none_or(|change| change.edits.iter().all(|edit| !edit.file.ends_with(".md")))
    {
        note("the reply is accepted, and changes no page");
    }
    if !editor.writes() {
        return editor.finish(change);
    }
    okf_lifecycle::caches::around(&[root], Vec::from_iter(change), |it| editor.finish(it))
}

fn run(args: Args) -> Result<Exit> {
    let mut roots = args.roots.open()?;
    if let Some(reason) = &args.decline {
        return submit(
            &args,
            &mut roots,
            &Record::default(),
            &format!("=== !decline {}", okf_text::text::one_line(reason)),
        );
    }
    if args.file.is_none() {
        input::require_stdin("pipe the reply in")?;
    }
    let file = args.file.clone().unwrap_or_else(|| "-".into());
    let text =
        files::read_stream(&file, limits::PAGE).with_context(|| file.display().to_string())?;
    if !text.starts_with('{') && (args.task.is_some() || !text.is_empty()) {
        return submit(&args, &mut roots, &Record::default(), &text);
    }
    let mut exit = Exit::Done;
    for (number, line) in (1..).zip(text.lines()) {
        let mut answered = || {
            let record = Record::from_line(line)?;
            if let Some(error) = record.error() {
                bail!("failed earlier: {error}");
            }
            submit(
                &args,
                &mut roots,
                &record,
                &record.text("answer").context("the task has no `answer`")?,
            )
        };
        match answered() {
            Ok(own) => exit = exit.refuse_if(own == Exit::Refused),
            Err(error) => trouble(format!("line {number}: {error:#}")),
        }
    }
    Ok(exit)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-submit", run)
}
