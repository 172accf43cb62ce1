//! The arguments and help of `okf-draft`.

use anyhow::Result;
use clap::Parser;
use okf_cli::{EditArgs, RecordArgs, RootArgs};
use okf_stream::Exit;

/// Import sources, with a page for each section or for each source
#[derive(Parser)]
#[command(after_help = "\
It replaces only the sentences that it wrote, and keeps what a person wrote. A page that loses its section is
deprecated, never deleted. Pipe the changes into okf-apply, or save them for review.

Examples:
  okf-chunk --root wiki sources | okf-ground | okf-draft > changes.jsonl
  okf-chunk --root wiki sources | okf-draft --whole -w")]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    /// Make one page of each source, cited by section; chunks will do as input
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(args: Args) -> Result<Exit> {
    okf_ingest::draft::run(
        args.input.open()?,
        &mut args.roots.open()?,
        &args.edit.options(),
        args.whole,
    )
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-draft", run)
}
