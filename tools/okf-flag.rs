//! The arguments and help of `okf-flag`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_cli::{EditArgs, RecordArgs, RootArgs};
use okf_conflict::{judgements, settling};
use okf_stream::Exit;

/// Record contradictions and audits in the pages that they are about
#[derive(Parser)]
#[command(after_help = "\
It reads pairs from okf-pairs or okf-llm judge, and claims from okf-llm audit. With no model, it raises a soft flag on
statements that differ only in a number, a date or a negation. An open hard contradiction is exit 1.

Examples:
  okf-pairs wiki | okf-flag -w --notify 'cat >> alerts.jsonl'
  okf-flag --resolve wiki/policies/refunds.md wiki/guides/support.md --because 'The policy holds.' -w")]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    /// Run this for each new hard contradiction, with the pair on its stdin
    #[arg(long, value_name = "CMD")]
    notify: Option<String>,
    /// Keep likely pairs that nobody has judged, as tasks for a writer
    #[arg(long)]
    queue: bool,
    /// The most tokens that those may cost the writer
    #[arg(long, value_name = "TOKENS", requires = "queue", default_value_t = okf_conflict::queue::USUAL_BUDGET)]
    budget: usize,
    /// Close the open flags between two pages
    #[arg(long, num_args = 2, value_names = ["PAGE", "OTHER"], requires = "because", conflicts_with = "files")]
    resolve: Option<Vec<PathBuf>>,
    /// The explanation to record
    #[arg(
        long,
        value_name = "TEXT",
        requires = "resolve",
        allow_hyphen_values = true
    )]
    because: Option<String>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut roots = args.roots.open()?;
    let Some([page, other]) = args.resolve.as_deref() else {
        return judgements::record(
            args.input.open()?,
            &mut roots,
            &args.edit.options(),
            args.notify.as_deref(),
            args.queue.then_some(args.budget),
        );
    };
    let page = roots.locate_page(page, None)?;
    let other = roots.locate_page(other, Some(&page.root.shown))?;
    let editor = args.edit.begin("resolve", vec![page.root.clone()])?;
    let change = settling::resolve(
        &page,
        &other,
        &args.because.unwrap_or_default(),
        &editor.stamp,
    )?;
    editor.finish(change)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-flag", run)
}
