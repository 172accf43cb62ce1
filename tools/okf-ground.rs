//! The arguments and help of `okf-ground`.

use anyhow::Result;
use clap::Parser;
use okf_cli::{OutputArgs, RecordArgs, RootArgs};
use okf_stream::Exit;

/// Turn chunks into concepts, with each claim tied to its lines
#[derive(Parser)]
#[command(after_help = "\
With no model, a section is a concept and its statements are the claims. After okf-llm extract, each quote is looked
up, and a claim whose quote is not there is dropped with a message. A concept joins the page that has its title or
alias. Pipe into okf-draft, through okf-llm write if you have a model.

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
