//! The arguments and help of `okf-apply`.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Parser;
use okf_bundle::{Root, Roots};
use okf_cli::{Clock, OutputArgs, RecordArgs, RootArgs};
use okf_edit::{Change, Writer, diff};
use okf_stream::{Exit, note};

/// Apply changes, each whole or not at all
#[derive(Parser)]
#[command(mut_arg("filter", |arg| arg.help("Apply only the changes for which this jq filter is true")))]
#[command(mut_arg("limit", |arg| arg.help("Apply at most N changes")))]
#[command(
    after_help = r#"A change whose files are no longer as it expects is a conflict: it is left out, and the exit code is 1. What was
replaced is kept in .okf-state/. See okf-edits(7).

Examples:
  okf-set status=draft wiki/metrics > changes.jsonl
  okf-apply --diff changes.jsonl
  okf-apply --where '.summary | contains("revenue")' changes.jsonl
  okf-apply --undo wiki"#
)]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    /// Show the changes, and apply nothing
    #[arg(long, group = "mode")]
    diff: bool,
    /// Ask about each change
    #[arg(short, long, group = "mode")]
    interactive: bool,
    /// Revert the last run in the wiki named
    #[arg(long, group = "mode", conflicts_with_all = ["filter", "limit"])]
    undo: bool,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn chosen(args: &Args, roots: &mut Roots) -> Result<Vec<(Arc<Root>, Change)>> {
    let (filter, mut changes) = (args.output.options().compile_filter()?, Vec::new());
    for (record, change) in args.input.open()?.typed::<Change>("change") {
        if filter
            .as_ref()
            .map_or(Ok(true), |filter| {
                filter.accepts(record.to_string().as_bytes())
            })
            .context("--where")?
        {
            let root = roots.named(Some(&change.root))?;
            if !root.dir.is_dir() && change.edits.iter().any(|edit| edit.expect.is_some()) {
                bail!(
                    "no wiki at {}: apply the changes where they were made, or pass --root",
                    root.shown
                );
            }
            changes.push((
                root.clone(),
                Change {
                    root: root.shown.clone(),
                    ..change
                },
            ));
        }
    }
    if let Some(limit) = args.output.limit.filter(|limit| *limit < changes.len()) {
        note(format!(
            "stopped at --limit {limit}; {} more left out",
            changes.split_off(limit).len()
        ));
    }
    if args.interactive {
        diff::choose(changes, |(root, change)| diff::render(root, change))
    } else {
        Ok(changes)
    }
}

fn run(args: Args) -> Result<Exit> {
    let mut roots = args.roots.open()?;
    let mut output = OutputArgs {
        filter: None,
        limit: None,
        ..args.output.clone()
    }
    .open()?;
    if args.undo {
        let root = match args.input.files.as_slice() {
            [] => roots.for_new_pages()?,
            [folder] if folder.is_dir() => roots.of(folder, None)?,
            _ => bail!("--undo takes the folder of one wiki"),
        };
        return Writer::lock(&[root])?
            .undo(args.clock.now())?
            .report(output);
    }
    let changes = chosen(&args, &mut roots)?;
    if args.diff {
        changes
            .iter()
            .for_each(|(root, change)| output.print_as(change, &diff::render(root, change)));
        return output.finish();
    }
    let (mut roots, changes): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    roots.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let writer = Writer::lock(&roots)?;
    okf_lifecycle::caches::around(&roots, changes, |it| {
        writer.apply(it, args.clock.now()).report(output)
    })
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-apply", run)
}
