//! The arguments and help of `okf-bind`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_cli::{OutputArgs, RootArgs};
use okf_stream::Exit;

/// Give values to the parameters of an Attested Computation
#[derive(Parser)]
#[command(after_help = "\
Each value is checked against its declared type, and travels beside the SQL, never in it. Pipe into okf-run.

Examples:
  okf-bind wiki/computations/revenue.md year=2026")]
struct Args {
    /// The page of the computation
    page: PathBuf,
    /// A value for each parameter
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<String>,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    output.print(&okf_sql::bind(
        &args.roots.open()?.locate_page(&args.page, None)?,
        &args.values,
    )?);
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-bind", run)
}
