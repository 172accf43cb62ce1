//! The arguments and help of `okf-chunk`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::{RootArgs, Roots};
use okf_ingest::chunk::{self, ChunkArgs};
use okf_stream::{Exit, Output, OutputArgs};

/// Cut sources into the chunks that a wiki does not have yet
#[derive(Parser)]
#[command(after_help = "\
It reads Markdown, text, code, HTML and PDF, honours ignore files, and says what it skips. Sources are never changed.
Pipe into okf-ground, through okf-llm extract if you have a model. okf-ingest(7) has the whole pipeline.

Examples:
  okf-chunk --root wiki sources | okf-ground | okf-draft | okf-apply
  okf-chunk --root wiki --budget 300 --force --map .lines sources")]
struct Args {
    #[command(flatten)]
    chunk: ChunkArgs,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (Output::new(&args.output)?, Roots::new(&args.roots)?);
    let root = roots.for_new_pages()?;
    chunk::run(&args.chunk, &roots, &root, &mut output)?;
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_stream::main("okf-chunk", run)
}
