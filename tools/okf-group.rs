//! The arguments and help of `okf-group`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{OutputArgs, PageArgs};
use okf_stream::Exit;

/// Propose folders for a flat wiki, from its links and tags
#[derive(Parser)]
#[command(after_help = "\
Each page gets one `group`; those that belong with no others get `misc`. Nothing is moved until you pipe into okf-mv.

Examples:
  okf-group wiki/metrics
  okf-group wiki/metrics | okf-mv --by-group -w")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, pages) = (
        args.output.open()?,
        args.pages.drain(Scope::Concepts)?.pages(),
    );
    let grouped = pages.iter().zip(okf_rank::group::groups(&pages)).collect();
    output.each(std::iter::once(grouped), |(at, group), records| {
        records.push_onto(at.record.as_ref(), &group)
    });
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-group", run)
}
