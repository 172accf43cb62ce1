//! The arguments and help of `okf-init`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_stream::Exit;

/// Start a wiki: folders, a Makefile, a commit hook and a guide for agents
#[derive(Parser)]
#[command(after_help = "\
It overwrites nothing, so it is safe in a repository that exists, and a second run changes nothing. An Obsidian vault or
another tool's wiki is adopted where it lies. Then put documents in sources/, and run `make ingest`.

Examples:
  okf-init notes
  okf-init --purpose 'A memory of our chats, to ask later.' notes
  okf-init --update notes")]
struct Args {
    /// The folder of the project
    #[arg(value_name = "DIR", required_unless_present_any = ["update", "purpose"])]
    project: Option<PathBuf>,
    /// Renew what an earlier release wrote; show a diff for what has been edited
    #[arg(long)]
    update: bool,
    /// Who reads the wiki and what to keep; it goes into the conventions, which every brief quotes
    #[arg(long, value_name = "TEXT")]
    purpose: Option<String>,
}

fn run(args: Args) -> Result<Exit> {
    okf_setup::init(
        &args.project.unwrap_or_else(|| ".".into()),
        args.update,
        args.purpose.as_deref(),
    )
    .and_then(|diffs| okf_stream::Output::only_text(&diffs))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-init", run)
}
