//! The arguments and help of `okf-ls`.

#[path = "okf-ls/narrow.rs"]
mod narrow;

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_bundle::meta::ListedPage;
use okf_cli::{OutputArgs, PageArgs};
use okf_stream::{Exit, input};

use narrow::NarrowArgs;

/// List the pages of a wiki
#[derive(Parser)]
#[command(after_help = "\
With no operand and nothing piped in, it lists the current directory. No page is opened; okf-front reads them.

Examples:
  okf-ls wiki
  okf-ls --since HEAD wiki | okf-lint
  okf-ls --since 2026-01-01 wiki
  okf-ls --shard 1/4 wiki | okf-claims")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Also list indexes, their shards, and logs
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    narrow: NarrowArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(mut args: Args) -> Result<Exit> {
    if args.pages.paths.is_empty() && input::require_stdin("").is_err() {
        args.pages
            .paths
            .push(args.pages.roots.root.clone().unwrap_or_else(|| ".".into()));
    }
    let mut output = args.output.open()?;
    let pages = args.pages.stream(if args.all {
        Scope::All
    } else {
        Scope::Concepts
    })?;
    output.each(args.narrow.apply(pages), |at, records| {
        records.push_onto(at.record.as_ref(), &ListedPage { place: at.place() })
    });
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-ls", run)
}
