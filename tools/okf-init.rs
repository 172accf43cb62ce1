//! The arguments and help of `okf-init`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_stream::Exit;

/// Start a wiki: folders, a Makefile, a commit hook and a guide for agents
#[derive(Parser)]
#[command(after_help = "\
It overwrites nothing, so it is safe in a repository that exists, and a second run changes nothing. Then put documents
in sources/, and run `make ingest`.

Examples:
  okf-init notes")]
struct Args {
    /// The folder of the project
    #[arg(value_name = "DIR")]
    project: PathBuf,
}

fn run(args: Args) -> Result<Exit> {
    okf_setup::init(&args.project).map(|()| Exit::Done)
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-init", run)
}
