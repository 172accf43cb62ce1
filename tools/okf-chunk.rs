//! The arguments and help of `okf-chunk`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_cli::{OutputArgs, RootArgs};
use okf_ingest::chunk::{self, ChunkOptions};
use okf_stream::Exit;

/// Cut sources into the chunks that a wiki does not have yet
#[derive(Parser)]
#[command(after_help = "\
It reads Markdown, text, code, HTML and PDF, honours ignore files, and says what it skips. Sources are never changed.
Pipe into okf-ground, through okf-llm extract if you have a model. okf-ingest(7) has the whole pipeline.

Examples:
  okf-chunk --root wiki sources | okf-ground | okf-draft | okf-apply
  okf-chunk --root wiki --budget 300 --force --map .lines sources")]
struct Args {
    /// Folders or files [default: paths on stdin]
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The most tokens in a chunk
    #[arg(long, value_name = "TOKENS", default_value_t = 800, value_parser = clap::value_parser!(u32).range(16..))]
    budget: u32,
    /// Print the chunks that are done too
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (args.output.open()?, args.roots.open()?);
    let root = roots.for_new_pages()?;
    let options = ChunkOptions { sources: args.sources, budget: args.budget, force: args.force };
    chunk::run(&options, &roots, &root, &mut output)?;
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-chunk", run)
}
