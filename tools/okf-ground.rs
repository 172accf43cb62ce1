//! The arguments and help of `okf-ground`.

use anyhow::Result;
use clap::Parser;
use okf_cli::{OutputArgs, RecordArgs, RootArgs};
use okf_stream::Exit;

/// Turn chunks into sections, with each sentence tied to its lines
#[derive(Parser)]
#[command(after_help = "\
It prints a concept for each section, with the page that the section would have, and then one for the source. It needs
all the chunks of a source. Pipe into okf-draft; see okf-ingest(7).

Examples:
  okf-chunk --root wiki sources | okf-ground --map '[.id, (.claims | length)]'")]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    okf_ingest::ground::run(args.input.open()?, &mut args.roots.open()?, &mut output)?;
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-ground", run)
}
