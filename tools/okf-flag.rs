//! The arguments and help of `okf-flag`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_bundle::{RootArgs, Roots};
use okf_edit::{EditArgs, Editor};
use okf_ingest::flag;
use okf_stream::Exit;
use okf_stream::input::RecordArgs;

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
    /// Close the open flags between two pages
    #[arg(long, num_args = 2, value_names = ["PAGE", "OTHER"], requires = "because", conflicts_with = "files")]
    resolve: Option<Vec<PathBuf>>,
    /// The explanation to record
    #[arg(long, value_name = "TEXT", requires = "resolve", allow_hyphen_values = true)]
    because: Option<String>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut roots = Roots::new(&args.roots)?;
    let Some([page, other]) = args.resolve.as_deref() else {
        return flag::run(args.input.open()?, &mut roots, &args.edit, args.notify.as_deref());
    };
    let page = roots.locate_page(page, None)?;
    let other = roots.locate_page(other, Some(&page.root.shown))?;
    let editor = Editor::begin(&args.edit, "resolve", vec![page.root.clone()])?;
    let change = flag::resolve(&page, &other, &args.because.unwrap_or_default(), &editor.stamp)?;
    editor.finish(change)
}

fn main() -> std::process::ExitCode {
    okf_stream::main("okf-flag", run)
}
